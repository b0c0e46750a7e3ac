"""What a slider move in `pacdsl view` costs the server and its worker: `python benchmarks/viewer.py`."""

import json
import statistics
import subprocess
import sys
import tempfile
import time
from os import environ
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

import psutil

EXAMPLES = Path(__file__).parents[1] / "examples"
MOVES = [
    ("bracket.pac", "bore", [f"{22 + step / 10}mm" for step in range(10)]),
    ("enclosure.pac", "lift", [f"{35 + step}mm" for step in range(10)]),
    ("enclosure.pac", "height", [f"{32 + step}mm" for step in range(4)]),
    ("sun_facade.pac", "latitude", [f"{48 - step}deg" for step in range(4)]),
]


def cpu_seconds(server):
    return sum(sum(process.cpu_times()[:2]) for process in (server, *server.children(recursive=True)))


def measure(plan, name, values, cache):
    """The first value only warms the worker."""
    command = [sys.executable, "-m", "pacdsl", "view", str(plan), "--no-browser"]
    with psutil.Popen(command, stdout=subprocess.PIPE, text=True, env={**environ, "PACDSL_CACHE_DIR": cache}) as server:
        try:
            url = server.stdout.readline().partition(" is at ")[2].split()[0]
            known, moves = [], []
            for value in values:
                question = {"text": plan.read_text("utf-8"), "values": {name: value}, "known": known}
                cpu, wall = cpu_seconds(server), time.perf_counter()
                reply = build_opener(ProxyHandler({})).open(url + "api/build", json.dumps(question).encode()).read()
                moves.append((cpu_seconds(server) - cpu, time.perf_counter() - wall, len(reply)))
                built = json.loads(reply)
                assert built["ok"], built["diagnostics"]
                known = [layer["key"] for layer in built["layers"]]
            return map(statistics.median, zip(*moves[1:], strict=True))
        finally:
            server.terminate()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        for plan, name, values in MOVES:
            cpu, wall, size = measure(EXAMPLES / plan, name, values, folder)
            print(f"{plan:16} {name:10} {cpu:5.2f} s of CPU  {wall:5.2f} s elapsed  {size / 1000:5.0f} kB")
