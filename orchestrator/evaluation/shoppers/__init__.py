"""Scoring how Trip sells one shop's catalogue."""
