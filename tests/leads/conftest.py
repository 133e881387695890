from tests.support.operator import trip  # noqa: F401
