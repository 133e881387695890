"""The conversation machine: pure, synchronous and free of I/O."""
