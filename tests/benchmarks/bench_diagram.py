"""`trip diagram`, as a command from start to exit. Run it inside the git repository."""

import subprocess
import sys
import time
from pathlib import Path

TRIP = Path(sys.executable).with_name("trip")

if __name__ == "__main__":
    for arguments in ("", "--view m4 --format svg", "--diff HEAD", "--check"):
        started = time.perf_counter()
        done = subprocess.run([TRIP, "diagram", *arguments.split()], capture_output=True)
        seconds = time.perf_counter() - started
        print(f"trip diagram {arguments}".rstrip() + f": {seconds:.2f} s, exit {done.returncode}")
