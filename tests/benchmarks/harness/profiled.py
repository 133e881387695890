"""`trip` under cProfile, which runs only between SIGUSR1 and SIGUSR2: `profiled.py FILE ARGS`.

Before Python 3.12 it sees the event loop's thread alone, and not the database's.
"""

import cProfile
import signal
import sys

from orchestrator.cli import main

if __name__ == "__main__":
    path, profile = sys.argv.pop(1), cProfile.Profile()
    signal.signal(signal.SIGUSR1, lambda *_: profile.enable())
    signal.signal(signal.SIGUSR2, lambda *_: profile.dump_stats(path))
    sys.exit(main())
