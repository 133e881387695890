import os
import subprocess
import sys
from pathlib import Path

import pytest

from orchestrator.cli import COMMANDS, main


def test_trip_alone_lists_its_commands(capsys):
    with pytest.raises(SystemExit, match="2"):
        main([])
    assert set(COMMANDS) <= set(capsys.readouterr().err.split())


def test_a_reader_that_leaves_early_causes_no_traceback():
    reader, writer = os.pipe()
    os.close(reader)
    command = [Path(sys.executable).with_name("trip"), "diagram"]
    done = subprocess.run(command, stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (1, b"")
