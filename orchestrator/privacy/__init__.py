"""Erasing people, on request or by age."""
