"""Large and curved models against an expert's CadQuery script, and against themselves.

python benchmarks/large_models.py [MODE] [NAME...]

With no mode, the flat models are timed. The modes are:

--untuned     curved models that pacdsl wasn't tuned on, with manifold3d's time for a mesh beside them
--curved      likewise, the curved models that it was tuned on
--scaling     the flat models at ten times the size
--edit        `pacdsl run` after changing one feature of a curved model, against running its script again
--sliders     the same change by a slider, in the viewer and in Hops
--plans TREE  the plans in slow/, against the pacdsl of another checkout
"""

import json
import os
import re
import resource
import sys
import time
from pathlib import Path
from statistics import geometric_mean, median
from typing import NamedTuple

import hops
import viewer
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
    # CadQuery's volume is 0.1% more than manifold3d's and pacdsl's.
    "knob": Model("curved", 7, 1, 2e-3),
    "shower_head": Model("curved", 11, 2, 1e-3),
    "sparger": Model("curved", 48, 2, 1e-3),
    "palette": Model("curved", 4, 1, 1e-3),
    "keypad": Model("curved", 5, 1, 1e-3),
    "rotor": Model("curved", 17, 2, SPLINES),
    "barrel": Model("curved", 20, 1, 1e-3),
    "header": Model("curved", 24, 1, 1e-3),
    "balusters": Model("curved", 40, 1, SPLINES),
    "vault": Model("curved", 8, 1, SPLINES),
    "burner": Model("untuned", 36, 3, 1e-3),
    "massage_ball": Model("untuned", 90, 6, 1e-3),
    "isogrid": Model("untuned", 6, 1, 1e-3),
    "louvres": Model("untuned", 36, 2, SPLINES),
    "roof": Model("untuned", 6, 1, SPLINES),
    "helical_gear": Model("untuned", 40, 12, 1e-3),
    "flexible_duct": Model("untuned", 30, 2, 1e-3),
    "tube_bundle": Model("untuned", 8, 1, 1e-3),
    "bottle": Model("untuned", 6, 1, SPLINES),
    "valve_block": Model("untuned", 16, 1, 1e-3),
}
DENTS = (1.5, 1.625, 1.75, 1.875)
PHASES = ("build", "step", "stl")
# The slow plans that output no solid, or more than an STL file can hold.
STEP_ONLY = ("trimmed_roof", "waffle")


def path_of(name, suffix):
    return HERE / MODELS[name].folder / f"{name}{suffix}"


def ours(name, size):
    """In a process of its own, set up as a worker is. Imports are left out, as they are from the baselines."""
    import scipy.sparse.csgraph
    import scipy.spatial  # noqa: F401

    from pacdsl.runtimes.worker.child import load_kernel

    execute = load_kernel()
    from pacdsl.runtimes.occt.memo import forget

    request = {"plan": str(path_of(name, ".pac")), "files": ["ours.step", "ours.stl"], "timeout": 3600}
    execute({**request, "parameters": {"n": str(MODELS[name].small)}})
    forget()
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
    printed = timed(sys.executable, HERE / "manifold_models.py", name, MODELS[name].size).output.split()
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


def dented(name):
    """The model's plan with one more feature at its end, a dent whose size is a parameter."""
    model = MODELS[name]
    text = re.sub(r"(?m)^param n: Int = .*", f"n = {model.size}", path_of(name, ".pac").read_text())
    dent = f"output part = undented - sphere(d=dent, at={model.spot})\noutput bulk = volume(part)\n"
    (plan := Path(f"{name}.pac").resolve()).write_text(
        f"param dent: Length = 1mm in 1mm..3mm\n{text.replace('output part =', 'undented =')}{dent}"
    )
    return plan


def script_seconds(name):
    """The whole process, by the clock, and the same without the time of `isValid`. The script is spared the dent."""
    script = timed(sys.executable, path_of(name, ".py"), MODELS[name].size)
    return script.seconds, script.seconds - float(script.output.split()[-3])


def by_run(plan):
    runs = [timed(PACDSL, "run", plan, "-p", f"dent={dent}", "-o", "ours.step", "-o", "ours.stl") for dent in DENTS]
    return median(run.seconds for run in runs[1:])


def by_viewer(plan):
    return list(viewer.measure(plan, "dent", [f"{dent}mm" for dent in DENTS], str(plan.with_name("cache"))))[1]


def by_hops(plan):
    with hops.serving(str(plan.parent)) as (_, connection):
        return median([hops.move(connection, dent, plan.stem, "dent")[0] for dent in DENTS][1:])


def after_an_edit(names, ways):
    """Every way is timed by the clock, and its first dent only warms it. A `run` is a whole process, as a script is."""
    print("model      script s" + "".join(f"  {way:>8} s  faster  without isValid" for way in ways))
    ratios = {way: [] for way in ways}
    for name in (name for name in names if MODELS[name].spot):
        plan, theirs = dented(name), script_seconds(name)
        print(f"{name:<10} {theirs[0]:8.2f}", end="")
        for way, seconds in ways.items():
            mine = seconds(plan)
            ratios[way].append([whole / mine for whole in theirs])
            print(f" {mine:11.2f} {theirs[0] / mine:6.1f}x {theirs[1] / mine:15.1f}x", end="")
        print(flush=True)
    for way, rows in ratios.items():
        full, bare = zip(*rows, strict=True)
        print(f"{way}: geometric mean {geometric_mean(full):.1f}x, least {min(full):.1f}x", end="")
        print(f"; without isValid {geometric_mean(bare):.1f}x")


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
    folder = {None: "large", "--scaling": "large", "--untuned": "untuned"}.get(mode, "curved")
    names = given or [name for name, model in MODELS.items() if model.folder == folder]
    with scratch():
        if tree:
            return against_checkout(tree, given[1:])
        if ways := {"--edit": {"run": by_run}, "--sliders": {"viewer": by_viewer, "Hops": by_hops}}.get(mode):
            return after_an_edit(names, ways)
        return (against_themselves if mode == "--scaling" else against_cadquery)(names)


if __name__ == "__main__":
    modes = [word for word in sys.argv[1:] if word.startswith("--")]
    main(modes[0] if modes else None, [word for word in sys.argv[1:] if word not in modes])
