"""Erasing people, on request or by age, and hiding their details."""
