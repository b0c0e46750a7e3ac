"""Large and curved models against an expert's CadQuery script, and against themselves.

python benchmarks/large_models.py [MODE] [NAME...]

With no mode, the flat models are timed. The modes are:

--curved      the curved models, which pacdsl wasn't tuned on, with manifold3d's time for a mesh beside them
--scaling     the flat models at ten times the size
--edit        `pacdsl run` after changing one feature of a curved model, against running its script again
--plans TREE  the plans in slow/, against the pacdsl of another checkout
"""

import json
import os
import resource
import sys
import time
from pathlib import Path
from statistics import geometric_mean, median
from typing import NamedTuple

from measuring import HERE, PACDSL, check_volumes, scratch, timed


class Model(NamedTuple):
    """`small` is the size for warming up. `within` is how far the volumes may differ. `spot` lies on the surface."""

    folder: str
    size: int
    small: int
    within: float = 1e-4
    spot: tuple | None = None


# The two sides draw different splines through the same points, and CadQuery measures them less exactly.
SPLINES = 1e-2
MODELS = {
    "plate": Model("large", 1024, 16),
    "attractor": Model("large", 2000, 16),
    "heat_sink": Model("large", 400, 16),
    "facade": Model("large", 1000, 16),
    "tower": Model("large", 40, 4),
    "lampshade": Model("curved", 6, 1, 1e-3, (0, 110.5, 4)),
    "golf_ball": Model("curved", 110, 8, 1e-3, (0, 21.35, 0)),
    "strainer": Model("curved", 6, 1, 1e-3, (0, 77.5, -20)),
    "tray": Model("curved", 8, 1, spot=(115, 0, 7)),
    "planters": Model("curved", 24, 1, SPLINES),
    "canopy": Model("curved", 6, 1, SPLINES, (0, 100, 2)),
    "cladding": Model("curved", 120, 2, SPLINES),
    "grip": Model("curved", 20, 6, 1e-3, (0, 10, 40)),
    "roller": Model("curved", 10, 1, 1e-3, (0, 10, 0)),
    "drum": Model("curved", 5, 1, 1e-3, (0, 50, 4)),
}
PHASES = ("build", "step", "stl")
# The slow plans that output no solid, or more than an STL file can hold.
STEP_ONLY = ("trimmed_roof", "waffle")


def path_of(name, suffix):
    return HERE / MODELS[name].folder / f"{name}{suffix}"


def ours(name, size):
    """In a process of its own. Imports are left out, as they are from the baselines."""
    import scipy.sparse.csgraph
    import scipy.spatial  # noqa: F401

    from pacdsl.runtimes.run import execute

    request = {"plan": str(path_of(name, ".pac")), "files": ["ours.step", "ours.stl"], "timeout": 3600}
    execute({**request, "parameters": {"n": str(MODELS[name].small)}})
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


def mesh_seconds(name, volume):
    printed = timed(sys.executable, HERE / "curved" / "meshes.py", name, MODELS[name].size).output.split()
    if not printed:
        return "-"
    check_volumes(name, volume, float(printed[0]), within=0.02)
    return f"{float(printed[1]):.2f}"


def against_cadquery(names):
    print("model      pacdsl s (build, STEP, STL)   MB  CadQuery s    MB  faster  without isValid  manifold3d s")
    ratios = []
    for name in names:
        model = MODELS[name]
        mine = run_ours(name, model.size)
        try:
            theirs = timed(sys.executable, path_of(name, ".py"), model.size)
            validating, volume, seconds = map(float, theirs.output.split()[-3:])
            check_volumes(name, mine["volume"], volume, model.within)
        except SystemExit as failure:
            print(f"{name:<10} {mine['total']:6.2f}, left out of the means: {failure}", flush=True)
            continue
        ratios.append((seconds / mine["total"], (seconds - validating) / mine["total"]))
        phases = ", ".join(f"{mine[phase]:.2f}" for phase in PHASES)
        print(f"{name:<10} {mine['total']:6.2f} ({phases}) {mine['megabytes']:5.0f}", end="")
        print(f" {seconds:11.2f} {theirs.megabytes:5.0f} {ratios[-1][0]:6.1f}x {ratios[-1][1]:15.1f}x", end="")
        print(f" {mesh_seconds(name, volume):>13}", flush=True)
    for label, column in zip(("with isValid", "without"), zip(*ratios, strict=True), strict=False):
        print(f"{label}: geometric mean of {len(column)} is {geometric_mean(column):.1f}x, least {min(column):.1f}x")


def against_themselves(names):
    print("at ten times the size: seconds and growth; peak memory, and its growth above the idle process")
    for name in names:
        small, large = run_ours(name, MODELS[name].size), run_ours(name, 10 * MODELS[name].size)
        times = "  ".join(f"{phase} {large[phase]:5.1f} s {large[phase] / small[phase]:4.1f}x" for phase in PHASES)
        peak, above = (
            large["megabytes"] / small["megabytes"],
            [run["megabytes"] - run["idle"] for run in (small, large)],
        )
        print(f"{name:<10} {times}  {large['megabytes']:5.0f} MB {peak:.1f}x ({above[1] / above[0]:.1f}x)", flush=True)


def after_an_edit(names):
    """Whole processes, by the clock. The feature is a dent, which the script is spared."""
    print("changing one feature: pacdsl s, the script's s, faster")
    ratios = []
    for name in (name for name in names if MODELS[name].spot):
        text, seconds = path_of(name, ".pac").read_text().replace("output part =", "undented ="), []
        for turn in range(4):
            dent = f"sphere(d={1.5 + turn / 8}, at={MODELS[name].spot})"
            Path("edited.pac").write_text(f"{text}output part = undented - {dent}\n")
            size = f"n={MODELS[name].size}"
            seconds.append(timed(PACDSL, "run", "edited.pac", "-p", size, "-o", "ours.step", "-o", "ours.stl").seconds)
        mine, theirs = median(seconds[1:]), timed(sys.executable, path_of(name, ".py"), MODELS[name].size).seconds
        ratios.append(theirs / mine)
        print(f"{name:<10} {mine:6.2f} {theirs:6.2f} {ratios[-1]:6.1f}x", flush=True)
    print(f"geometric mean {geometric_mean(ratios):.1f}x, least {min(ratios):.1f}x")


def plan_seconds(tree, name):
    """In a process of its own, with the pacdsl of that checkout."""
    sys.path.insert(0, tree)
    from pacdsl.runtimes.run import execute

    plan = HERE / "slow" / f"{name}.pac"
    files = ["ours.step"] if name in STEP_ONLY else ["ours.step", "ours.stl"]
    execute({"source": "output part = box(x=9, y=9, z=9) - sphere(d=10)", "files": files})
    started = time.perf_counter()
    if name.endswith("_check"):
        os.environ["PYTHONPATH"] = tree
        timed(sys.executable, "-m", "pacdsl", "check", plan)
    else:
        report = execute({"plan": str(plan), "files": files, "timeout": 3600})
        assert report["ok"], report["diagnostics"]
    print(time.perf_counter() - started)


def against_checkout(tree, names):
    print("plan           this s  other s  share of the time")
    for name in names or sorted(plan.stem for plan in (HERE / "slow").glob("*.pac")):
        runs = (timed(sys.executable, __file__, "--plan", checkout, name) for checkout in (HERE.parent, tree))
        mine, theirs = (float(run.output.split()[-1]) for run in runs)
        print(f"{name:<14} {mine:6.2f} {theirs:8.2f} {mine / theirs:8.2f}", flush=True)


def main(mode, given):
    if mode == "--ours":
        return ours(*given)
    if mode == "--plan":
        return plan_seconds(*given)
    tree = Path(given[0]).resolve() if mode == "--plans" else None
    folder = "curved" if mode in ("--curved", "--edit") else "large"
    names = given or [name for name, model in MODELS.items() if model.folder == folder]
    with scratch():
        if tree:
            return against_checkout(tree, given[1:])
        return {"--scaling": against_themselves, "--edit": after_an_edit}.get(mode, against_cadquery)(names)


if __name__ == "__main__":
    modes = [word for word in sys.argv[1:] if word.startswith("--")]
    main(modes[0] if modes else None, [word for word in sys.argv[1:] if word not in modes])
