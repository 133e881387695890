"""Text only: customer wording and model prompts."""
