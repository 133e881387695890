"""Scoring Trip on simulated customers."""
