"""Sample data and simulators. `trip serve` never imports this package."""
