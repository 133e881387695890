"""A reader that is trained on example messages."""
