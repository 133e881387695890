"""Everything around the machine that does I/O."""
