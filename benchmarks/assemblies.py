"""Times an assembly of 1,000 instances of 30 parts, in CPU seconds within one process.

    python benchmarks/assemblies.py

It writes STEP beside CadQuery's `Assembly`, measures `overlap` at several sizes, and moves a joint.
"""

from __future__ import annotations

from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from time import process_time

import cadquery as cq

from pacdsl.compiler.instructions import TRANSFORM
from pacdsl.runtimes.analysis.interference import overlap
from pacdsl.runtimes.formats.export import export
from pacdsl.runtimes.host import LocalHost
from pacdsl.runtimes.messages import Request
from pacdsl.runtimes.run import Run

# Each unit is a block with a pin that fills its bore, so every unit has one touching pair.
PLAN = """
param units: Int = 500
param turn: Angle = 0deg
blocks = [box(x=20, y=14, z=6 + k) |> drill(d=4 + k / 4) |> style(name="block " + str(k)) for k in range(15)]
pins = [cylinder(d=4 + k / 4, z=25) |> chamfer(edges(side=Z), size=1) |> style(name="p" + str(k)) for k in range(15)]
kinds = [assembly("unit " + str(k), [blocks[k], pins[k]]) for k in range(15)]
row = [kinds[n % 15] |> rotate(turn if n == 0 else 0deg) |> move(x=n % 25 * 30, y=n // 25 * 30) for n in range(units)]
output machine = assembly("machine", concat(row))
"""


def seconds(job: Callable[[], object]) -> float:
    started = process_time()
    job()
    return process_time() - started


def built(cache: str | None = None, **parameters: str) -> Run:
    request = Request(source=PLAN, parameters=parameters)
    if cache:
        request["cache"] = cache
    run = Run(request, LocalHost(), lambda progress: None)
    with ExitStack() as resources:
        assert run.carry_out(resources)["ok"], run.diagnostics
    return run


def step_files(folder: Path) -> None:
    model = built().model
    whole, shared = cq.Assembly(name="machine"), dict[str, cq.Shape]()
    for number, item in enumerate(model.items):
        shape = item.body.as_brep().shape
        whole.add(shared.setdefault(item.name, shape.located(cq.Location())), name=str(number), loc=shape.location())
    ours = min(seconds(lambda: export(model, [folder / "ours.step"])) for _ in range(3))
    theirs = min(seconds(lambda: whole.export(str(folder / "theirs.step"))) for _ in range(3))
    print(f"STEP of {len(model.items):,} instances: {ours:.3f} s; CadQuery {theirs:.3f} s; ratio {ours / theirs:.2f}")


def clash_check(units: int) -> None:
    bodies = [item.body.as_brep() for item in built(units=str(units)).model.items]
    first, again = (seconds(lambda: overlap(bodies, None)) for _ in range(2))
    print(f"overlap of {len(bodies):,} instances, {units:,} touching pairs: {first:.3f} s; again {again:.3f} s")


def joint(folder: Path) -> None:
    cold = seconds(lambda: built(str(folder)))
    started = process_time()
    run = built(str(folder), turn="20deg")
    moved = process_time() - started
    assert run.plan_builder
    done = run.plan_builder.builder.seconds
    moves = sum(node.op is TRANSFORM and node.key in done for node in run.plan_builder.built_as.values())
    print(f"a joint: first run {cold:.2f} s; moved {moved:.2f} s, by {moves} moves and {len(done) - moves} others")


if __name__ == "__main__":
    with TemporaryDirectory() as name:
        step_files(Path(name))
        for count in (125, 500, 2000):
            clash_check(count)
        joint(Path(name))
