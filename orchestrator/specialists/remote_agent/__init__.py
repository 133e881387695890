"""Another agent as the specialist, reached over A2A."""
