"""Playing fixture conversations through the real product, and making fixtures from stored ones."""
