"""Timing whole processes."""

import os
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).resolve().parent
PACDSL = str(Path(sys.executable).with_name("pacdsl"))


class Timed(NamedTuple):
    seconds: float
    megabytes: float
    output: str


def timed(*command):
    """Peak memory is that of the process itself, and needs Linux."""
    started = time.perf_counter()
    process = subprocess.Popen(list(map(str, command)), stdout=subprocess.PIPE, text=True)
    with process.stdout:
        output = process.stdout.read()
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = status
    if status:
        raise SystemExit(f"{command} failed:\n{output[-2000:]}")
    return Timed(time.perf_counter() - started, usage.ru_maxrss / 1024, output)


@contextmanager
def scratch():
    """An empty working folder, cache and resident worker, and compiled bytecode as in an installed package."""
    subprocess.run([sys.executable, "-m", "compileall", "-q", str(HERE.parent / "pacdsl")], check=True)
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        os.environ.update(PACDSL_CACHE_DIR=str(Path(folder, "cache")), PYTHONPATH=str(HERE))
        try:
            yield Path(folder)
        finally:
            timed(PACDSL, "daemon", "stop")
            os.chdir(HERE)


def check_volumes(name, ours, theirs, within=1e-4):
    if abs(ours / theirs - 1) > within:
        raise SystemExit(f"{name}: pacdsl built {ours} mm3, and its baseline {theirs}")
