"""The conditions on the machine's transitions. Each docstring is the diagram's label."""
