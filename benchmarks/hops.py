"""Times a slider move in Hops against rerunning a CadQuery script for the same part.

    python benchmarks/hops.py [--moves 40] [--scripts 5]

A move is one `POST /solve` to `pacdsl serve`, until its Brep is decoded. Each has a value that the server hasn't seen,
and changes every step of the part. The exit status is 1 if the two disagree on a volume.
"""

import argparse
import json
import math
import os
import re
import subprocess
import sys
import tempfile
import time
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from pathlib import Path
from statistics import median

import psutil
import rhino3dm

TARGET = 20
PLAN = """
param bearing_d: Length = 22mm in 16mm..35mm

boss_d = bearing_d + 8
base = cylinder(d=boss_d + 24, z=0..5)
boss = cylinder(d=boss_d, z=5..14)

mount = base + boss
  |> fillet(edges(on=[base, boss], count=1), r=2)
  |> drill(d=bearing_d, depth=7)
  |> drill(d=bearing_d - 4)
  |> drill(d=4.5, at=ring(4, d=boss_d + 14))

expect count(mount, holes(d=4.5, through=true)) == 4
output mount
output bulk = volume(mount)
"""
SCRIPT = """
import sys, time
import cadquery as cq

bearing_d = float(sys.argv[1])
boss_d = bearing_d + 8
mount = cq.Workplane().circle(boss_d / 2 + 12).extrude(5).faces(">Z").workplane().circle(boss_d / 2).extrude(9)
mount = mount.edges(cq.selectors.RadiusNthSelector(0)).edges("<Z").fillet(2)
mount = mount.faces(">Z").workplane().cboreHole(bearing_d - 4, bearing_d, 7)
mount = mount.faces(">Z").workplane().polarArray(boss_d / 2 + 7, 0, 360, 4).hole(4.5)
print(mount.val().Volume(), time.process_time())
"""


@contextmanager
def serving(folder):
    command = [sys.executable, "-m", "pacdsl", "serve", folder, "--port", "0"]
    environment = {**os.environ, "PACDSL_CACHE_DIR": str(Path(folder, "cache")), "PACDSL_KEY": ""}
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment) as started:
        server = psutil.Process(started.pid)
        try:
            address = re.search(r"http://(\S+)", started.stdout.readline())[1]
            with closing(HTTPConnection(address, timeout=100)) as connection:
                yield server, connection
        finally:
            family = [*server.children(recursive=True), server]
            for process in family:
                process.terminate()
            psutil.wait_procs(family, timeout=10)


def move(connection, value, plan="mount", name="bearing_d"):
    """The seconds taken, and the volume. The plan outputs a solid and its volume."""
    started = time.perf_counter()
    tree = {"{0}": [{"type": "System.Double", "data": repr(value)}]}
    body = {"pointer": plan, "modelunits": "Millimeters", "values": [{"ParamName": name, "InnerTree": tree}]}
    connection.request("POST", "/solve", json.dumps(body).encode())
    reply = json.loads(connection.getresponse().read())
    if reply["errors"]:
        sys.exit("\n".join(reply["errors"]))
    brep, volume = (json.loads(output["InnerTree"]["{0}"][0]["data"]) for output in reply["values"])
    if not rhino3dm.CommonObject.Decode(brep).IsSolid:
        sys.exit(f"the Brep for {value} isn't a solid")
    return time.perf_counter() - started, volume


def rerun(value):
    """The seconds taken, those of CPU, and the volume."""
    started = time.perf_counter()
    printed = subprocess.run([sys.executable, "-c", SCRIPT, repr(value)], capture_output=True, check=True).stdout
    volume, cpu = map(float, printed.split())
    return time.perf_counter() - started, cpu, volume


def cpu_seconds(server):
    return time.process_time() + sum(
        sum(process.cpu_times()[:2]) for process in [server, *server.children(recursive=True)]
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--moves", type=int, default=40)
    parser.add_argument("--scripts", type=int, default=5)
    options = parser.parse_args()
    values = [17 + 17 * (index + 0.5) / options.moves for index in range(options.moves)]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "mount.pac").write_text(PLAN)
        with serving(folder) as (server, connection):
            first, _ = move(connection, 16.0)
            before = cpu_seconds(server)
            times, volumes = zip(*(move(connection, value) for value in values), strict=True)
            cpu = (cpu_seconds(server) - before) / len(values)
    script_times, script_cpus, script_volumes = zip(*map(rerun, values[: options.scripts]), strict=True)
    print(f"first answer after starting: {first:.2f} s")
    print(f"slider move: {median(times) * 1e3:.0f} ms, slowest {max(times) * 1e3:.0f} ms; CPU {cpu * 1e3:.0f} ms")
    print(f"CadQuery script: {median(script_times) * 1e3:.0f} ms; CPU {median(script_cpus) * 1e3:.0f} ms")
    ratio, cpu_ratio = median(script_times) / median(times), median(script_cpus) / cpu
    print(f"ratio: {ratio:.1f}x; by CPU {cpu_ratio:.1f}x; target {TARGET}x")
    if not all(math.isclose(*pair, rel_tol=1e-6) for pair in zip(volumes, script_volumes, strict=False)):
        sys.exit(f"the volumes differ: {volumes[: len(script_volumes)]} and {script_volumes}")


if __name__ == "__main__":
    main()
