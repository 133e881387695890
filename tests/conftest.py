import orchestrator  # noqa: F401 - turns the A2A SDK's tracing off before a test imports the SDK
