"""Starts our own helper processes, apart from the user's terminal and working directory."""

import os
import subprocess
import sys

from pacdsl.runtimes.storage.version import PACKAGE

_RUN_MAIN = """\
import importlib, sys
if sys.argv[1] not in sys.path:
    sys.path.insert(0, sys.argv[1])
importlib.import_module(sys.argv[2]).main(*sys.argv[3:])
"""

# A thread can't do this job: the kernel holds the interpreter's lock while it spins. On Windows any number terminates.
_KILL_AT_END_OF_INPUT = "import os, sys; os.read(0, 1); os.kill(int(sys.argv[1]), 9)"


def start_module(name: str, *arguments: str) -> subprocess.Popen[bytes]:
    """Calls the module's `main`, from this same copy of pacdsl."""
    return _start_python("-P", "-c", _RUN_MAIN, str(PACKAGE.parent), name, *arguments, stdout=subprocess.PIPE)


def start_watchdog(pid: int) -> subprocess.Popen[bytes]:
    """Kills `pid` when this process ends, however it ends."""
    return _start_python("-I", "-S", "-c", _KILL_AT_END_OF_INPUT, str(pid), stdout=subprocess.DEVNULL)


def _start_python(*arguments: str, stdout: int) -> subprocess.Popen[bytes]:
    flags = 0
    if sys.platform == "win32":
        flags = subprocess.CREATE_NEW_PROCESS_GROUP | subprocess.CREATE_NO_WINDOW
    return subprocess.Popen(
        [sys.executable, *arguments],
        stdin=subprocess.PIPE,
        stdout=stdout,
        stderr=subprocess.DEVNULL,
        cwd=PACKAGE.anchor,
        # Our matrices are tiny: threads for them only spin, and slow the start.
        env={**os.environ, "OPENBLAS_NUM_THREADS": "1"},
        start_new_session=True,
        creationflags=flags,
    )
