"""Reading a customer's Portuguese with no model and no key."""

from orchestrator.understanding.rules.reader import Rules

__all__ = ["Rules"]
