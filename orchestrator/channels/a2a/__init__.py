"""Inbound A2A: other agents search the catalogue through the same persisted machine."""
