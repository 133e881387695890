"""Everything around the machine that does I/O."""

import os

# The A2A SDK reads this on import. Its deprecated tracing warns, and costs CPU on every call.
os.environ.setdefault("OTEL_INSTRUMENTATION_A2A_SDK_ENABLED", "false")
