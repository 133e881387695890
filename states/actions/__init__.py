"""What transitions do. Each public docstring is the diagram's wording for that action."""
