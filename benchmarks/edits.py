"""From an edit to its result, as whole processes, against CadQuery scripts. Each pair is timed in turns.

python benchmarks/edits.py [check] [parts] [first] [last]
"""

import json
import re
import shutil
import sys
from pathlib import Path
from statistics import median

from measuring import HERE, PACDSL, check_volumes, scratch, timed

TURNS = 5
FILES = ("-o", "ours.step", "-o", "ours.stl")


def show(what, ours, theirs):
    ratios = f"{theirs / ours:5.2f}x faster, {ours / theirs:.2f}x the time"
    print(f"{what:<44} {ours:6.3f} s against {theirs:6.3f} s: {ratios}", flush=True)


def long_plan(last=3.0):
    """A housing of 100 steps, each made from the one before it."""
    lines = ["param wall: Length = 8mm in 6mm..12mm", "param pitch: Length = 30mm in 28mm..34mm"]
    lines.append("s0 = box(x=6 * pitch, y=6 * pitch, z=wall) |> fillet(edges(along=Z), r=6)")
    for n in range(1, 100):
        at = f"({(n - 1) // 4 % 5 - 2} * pitch, {(n - 1) // 20 - 2} * pitch"
        step = [
            f"+ cone(d1=20, d2={14 + n % 3}, z=wall..wall + {6 + n % 5}, at={at}))",
            f"|> drill(d={5 + n % 4}, at={at}))",
            f"|> fillet(edges(near={at} + 10, wall)), r=1.5)",
            f"- box(x=2, y=16, z=-1..{last if n == 99 else 3}, at={at}))",
        ][3 if n == 99 else (n - 1) % 4]
        lines.append(f"s{n} = s{n - 1} {step}")
    return "\n".join([*lines, "output s99", ""])


def check():
    Path("long.pac").write_text(long_plan())
    timed(PACDSL, "check", "long.pac")
    pairs = [(timed(PACDSL, "check", "long.pac"), timed(sys.executable, "-c", "import cadquery")) for _ in range(TURNS)]
    show(
        "check, 100 lines, against `import cadquery`",
        *(median(timing.seconds for timing in side) for side in zip(*pairs, strict=True)),
    )


def both(plan, turn):
    size = float(re.search(r"= ([\d.]+)", plan.read_text())[1]) + turn / 8
    ours = timed(PACDSL, "run", plan, "-p", f"size={size}", *FILES, "--json")
    theirs = timed(sys.executable, plan.with_suffix(".py"), size)
    check_volumes(plan.stem, json.loads(ours.output)["outputs"][0]["volume"], float(theirs.output.split()[-2]))
    return ours.seconds, theirs.seconds


def parts():
    found = []
    for plan in sorted((HERE / "parts").glob("*.pac")):
        _, *pairs = (both(plan, turn) for turn in range(4))
        found.append([median(side) for side in zip(*pairs, strict=True)])
        show(f"  {plan.stem}", *found[-1])
    show("run after a change, median of ten parts", *map(median, zip(*found, strict=True)))


def first():
    pairs = []
    for plan in sorted((HERE / "parts").glob("*.pac"))[::2]:
        timed(PACDSL, "daemon", "stop")
        shutil.rmtree("cache", ignore_errors=True)
        pairs.append(both(plan, 0))
    show("first run, nothing warm or cached", *map(median, zip(*pairs, strict=True)))


def last():
    pairs = []
    for turn in range(4):
        Path("long.pac").write_text(long_plan(2 + turn / 8))
        pairs.append([timed(PACDSL, "run", "long.pac", *FILES, *option).seconds for option in ([], ["--no-cache"])])
    show("last of 100 steps, against our full rebuild", *map(median, zip(*pairs[1:], strict=True)))


if __name__ == "__main__":
    with scratch():
        for benchmark in (check, parts, first, last):
            if benchmark.__name__ in sys.argv or len(sys.argv) == 1:
                benchmark()
