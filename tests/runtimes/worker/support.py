import time
from pathlib import Path

import psutil

STAND_IN = Path(__file__).parent / "stand_in"


def eventually(condition, seconds=20):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)
    return found


def is_gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def spinner(marker):
    """The process that the stand-in's `spin` is running in."""
    return int(eventually(lambda: marker.exists() and marker.read_text()))


def only_diagnostic(report):
    assert not report["ok"]
    (found,) = report["diagnostics"]
    return found
