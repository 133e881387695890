"""Errors that several packages raise."""


class SetupError(Exception):
    """Something the operator must mend. The command line prints it as one line and exits 2."""
