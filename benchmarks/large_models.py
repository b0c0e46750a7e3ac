"""Large models against an expert's CadQuery script, and against themselves at ten times the size.

python benchmarks/large_models.py [--scaling] [NAME...]
"""

import json
import math
import resource
import sys
import time

from measuring import HERE, check_volumes, scratch, timed

SIZES = {"plate": 1024, "attractor": 2000, "heat_sink": 400, "facade": 1000, "tower": 40}
PHASES = ("build", "step", "stl")


def ours(name, size):
    """In a process of its own. Imports are left out, as they are from the baselines."""
    from pacdsl.runtimes.run import execute

    request = {"plan": str(HERE / "large" / f"{name}.pac"), "files": ["ours.step", "ours.stl"], "timeout": 3600}
    execute({**request, "parameters": {"n": "4" if name == "tower" else "16"}})
    idle, marks = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024, [time.perf_counter()]
    report = execute(
        {**request, "parameters": {"n": size}},
        lambda progress: marks.append(time.perf_counter()) if progress.doing.startswith("the export") else None,
    )
    json.dumps(report)
    marks.append(time.perf_counter())
    assert report["ok"], report["diagnostics"]
    phases = {phase: end - start for phase, start, end in zip(PHASES, marks, marks[1:], strict=False)}
    print(json.dumps({"volume": report["outputs"][0]["volume"], "idle": idle, **phases}))


def run_ours(name, size):
    run = timed(sys.executable, __file__, "--ours", name, size)
    found = json.loads(run.output)
    return {**found, "total": sum(found[phase] for phase in PHASES), "megabytes": run.megabytes}


def against_cadquery(names):
    print("model      pacdsl s (build, STEP, STL)   MB  CadQuery s    MB  faster")
    ratios = []
    for name in names:
        mine, theirs = run_ours(name, SIZES[name]), timed(sys.executable, HERE / "large" / f"{name}.py", SIZES[name])
        volume, seconds = map(float, theirs.output.split()[-2:])
        check_volumes(name, mine["volume"], volume)
        ratios.append(seconds / mine["total"])
        phases = ", ".join(f"{mine[phase]:.2f}" for phase in PHASES)
        print(f"{name:<10} {mine['total']:6.2f} ({phases}) {mine['megabytes']:5.0f}", end="")
        print(f" {seconds:11.2f} {theirs.megabytes:5.0f} {ratios[-1]:6.1f}x", flush=True)
    print(f"geometric mean {math.prod(ratios) ** (1 / len(ratios)):.1f}x, least {min(ratios):.1f}x")


def against_themselves(names):
    print("at ten times the size: seconds and growth; peak memory, and its growth above the idle process")
    for name in names:
        small, large = run_ours(name, SIZES[name]), run_ours(name, 10 * SIZES[name])
        times = "  ".join(f"{phase} {large[phase]:5.1f} s {large[phase] / small[phase]:4.1f}x" for phase in PHASES)
        peak, above = (
            (large["megabytes"] / small["megabytes"]),
            [each["megabytes"] - each["idle"] for each in (small, large)],
        )
        print(f"{name:<10} {times}  {large['megabytes']:5.0f} MB {peak:.1f}x ({above[1] / above[0]:.1f}x)", flush=True)


if __name__ == "__main__":
    if "--ours" in sys.argv:
        ours(*sys.argv[2:])
    else:
        with scratch():
            chosen = [each for each in sys.argv[1:] if each in SIZES] or list(SIZES)
            (against_themselves if "--scaling" in sys.argv else against_cadquery)(chosen)
