"""A human desk: Chatwoot, through an API inbox."""
