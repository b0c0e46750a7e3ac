import csv
import math
import subprocess
import sys
from pathlib import Path

from click.testing import CliRunner

from pacdsl.apps.batch.plan import Plan
from pacdsl.apps.cli import main

MISBEHAVING = Path(__file__).parent / "misbehaving"
PLATE = """
param w: Length = 20mm in 10mm..60mm "Plate width"
param d: Length = 4mm in 1mm..50mm
output plate = box(x=w, y=20, z=5) - cylinder(d=d, z=5)
output half = w / 2
"""


def plate_volume(w, d):
    return 5 * (20 * w - math.pi * d**2 / 4)


def plan_of(text, **fixed):
    Path("part.pac").write_text(text, encoding="utf-8")
    plan = Plan(Path("part.pac"), fixed)
    assert not plan.errors
    return plan


def batch(*arguments):
    return CliRunner().invoke(main, ["batch", *arguments], catch_exceptions=False)


def start(*arguments):
    command = [sys.executable, "-m", "pacdsl", "batch", *arguments]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)


def results(folder="out"):
    with Path(folder, "results.csv").open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def listing(folder="out"):
    return sorted(file.name for file in Path(folder).iterdir() if file.is_file())
