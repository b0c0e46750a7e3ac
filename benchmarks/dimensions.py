"""How the time to list a solid's features and to choose its dimensions grows with its faces.

    python benchmarks/dimensions.py

Each figure is CPU time, and includes reading the faces and edges from the kernel. The last column compares the
dimensions with building the solid.
"""

import time
from contextlib import ExitStack

from pacdsl.runtimes.analysis.dimensions.scheme import dimension_scheme
from pacdsl.runtimes.analysis.features.inventory import Inventory
from pacdsl.runtimes.analysis.features.listing import listing
from pacdsl.runtimes.cadquery.body import OcctBody
from pacdsl.runtimes.host import LocalHost
from pacdsl.runtimes.run import Run

SCATTERED = "[p + (0.3mm * sin(p.y / 1mm * 37deg), 0.3mm * sin(p.x / 1mm * 91deg)) for p in grid({n}, {n}, dx=8, dy=8)]"
PLANS = {
    "grid of holes": ("drill(box(x={n} * 8mm, y={n} * 8mm, z=3), d=4, at=grid({n}, {n}, dx=8, dy=8))", (7, 22, 70)),
    "scattered holes": ("drill(box(x={n} * 8mm, y={n} * 8mm, z=3), d=4, at=" + SCATTERED + ")", (7, 22, 70)),
    "pockets": (
        "box(x={n} * 8mm, y={n} * 8mm, z=6) - box(x=5, y=4, z=2..6, at=grid({n}, {n}, dx=8, dy=8))",
        (3, 10, 32),
    ),
    "teeth": (
        "extrude(polygon([({n} + 2 * (i % 2)) * (1mm * cos(i * 180deg / {n}), 1mm * sin(i * 180deg / {n}))"
        " for i in range(2 * {n})]), z=5)",
        (25, 250, 2500),
    ),
}


def built(expression):
    run = Run({"source": f"output part = {expression}"}, LocalHost("."), lambda progress: None)
    with ExitStack() as resources:
        if not run.carry_out(resources)["ok"]:
            raise SystemExit(run.report["diagnostics"][0]["message"])
        return run.outputs[0].items[0].body


def timed(work, *arguments):
    started = time.process_time()
    result = work(*arguments)
    return result, time.process_time() - started


def main():
    print(f"{'':16} {'faces':>6} {'listing':>8} {'scheme':>8} {'ms a face':>10} {'of building':>12}")
    for name, (plan, sizes) in PLANS.items():
        for n in sizes:
            body, building = timed(built, plan.format(n=n))
            # A new body knows nothing of its topology yet.
            _, listed = timed(lambda fresh: listing(Inventory(fresh)), OcctBody(body.shape, "solid"))
            _, chosen = timed(dimension_scheme, OcctBody(body.shape, "solid"))
            faces = body.counts.faces
            ratios = f"{1e3 * chosen / faces:10.2f} {chosen / building:11.1f}x"
            print(f"{name:16} {faces:6} {listed:7.2f}s {chosen:7.2f}s {ratios}", flush=True)


if __name__ == "__main__":
    main()
