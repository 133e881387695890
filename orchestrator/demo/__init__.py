"""Sample data and simulators. `trip serve` never imports this package."""

NOBODYS_NUMBER = "5511900000000"  # for WhatsApp links that must reach no one
