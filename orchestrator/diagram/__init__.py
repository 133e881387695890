"""Pictures and tables of the machine, drawn from the machine itself."""
