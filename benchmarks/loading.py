"""Times `load` and `parts` against CadQuery's importers, in CPU seconds within one process.

    python benchmarks/loading.py [FILE.step ...]

Both sides read the file, check its solids, and measure their volume, area, centroid and bounds. CadQuery's time for the
reading alone is shown too. Besides the files given, it makes two assemblies of 1,000 parts.
"""

from __future__ import annotations

import sys
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from time import process_time

import cadquery as cq

from pacdsl.runtimes.run import execute


def assembly_file(path: Path, instances: int, different: int) -> Path:
    parts = [cq.Workplane().box(10, 8, 2 + n / different).faces(">Z").hole(3).val() for n in range(different)]
    whole = cq.Assembly(name="whole")
    for n in range(instances):
        place = cq.Location(x=n % 32 * 15, y=n // 32 * 15, rz=n % 4 * 90)
        whole.add(parts[n % different], name=f"part {n}", loc=place, color=cq.Color("orange"))
    whole.export(str(path))
    return path


def seconds(job: Callable[[], object]) -> float:
    started = process_time()
    job()
    return process_time() - started


def cadquery_job(path: Path) -> object:
    solids = cq.importers.importStep(str(path)).solids().vals()
    return [(solid.isValid(), solid.Volume(), solid.Area(), solid.Center(), solid.BoundingBox()) for solid in solids]


def pacdsl_job(call: str, path: Path, folder: Path) -> None:
    # A copy under a new name, since a file that has been read is remembered.
    copy = folder / f"{call}-{path.stem}.step"
    copy.write_bytes(path.read_bytes())
    report = execute({"source": f'output x = {call}("{copy.name}")', "directory": str(folder)})
    assert report["ok"], report["diagnostics"]


def times(path: Path, folder: Path) -> list[float]:
    return [
        seconds(lambda: cq.importers.importStep(str(path))),
        seconds(lambda: cadquery_job(path)),
        seconds(lambda: pacdsl_job("load", path, folder)),
        seconds(lambda: pacdsl_job("parts", path, folder)),
    ]


def main() -> None:
    with TemporaryDirectory() as name:
        folder = Path(name)
        times(assembly_file(folder / "warm-up.step", 2, 2), folder)
        cases = {
            "1,000 instances of 30 parts": [assembly_file(folder / "repeated.step", 1000, 30)],
            "1,000 different parts": [assembly_file(folder / "different.step", 1000, 1000)],
            f"{len(sys.argv) - 1} files given": [Path(given) for given in sys.argv[1:]],
        }
        print(
            "| Files | CadQuery, reading alone | CadQuery | `load` | `parts` | `load` ÷ CadQuery |\n" + "|---" * 6 + "|"
        )
        for label, paths in cases.items():
            if totals := [sum(column) for column in zip(*(times(path, folder) for path in paths), strict=True)]:
                print(f"| {label} | {' | '.join(f'{total:.2f} s' for total in totals)} | {totals[2] / totals[1]:.2f} |")


if __name__ == "__main__":
    main()
