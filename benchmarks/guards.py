"""What the guards add to the builds of the reference parts, by CPU time.

    python benchmarks/guards.py [REPEATS]

Each plan is run with no cache, in turn with and without the checks around operations and the diagnosis of outputs.
The least time of each counts. The product has no such switch: this script takes the hooks out for itself.
"""

import sys
from contextlib import ExitStack
from pathlib import Path
from statistics import median
from time import process_time
from unittest.mock import patch

from pacdsl.runtimes.builder import perform
from pacdsl.runtimes.guards import registry
from pacdsl.runtimes.report import outputs
from pacdsl.runtimes.run import execute

PLANS = sorted((Path(__file__).parents[1] / "tests" / "parts").glob("T*.pac"))


def timed(plan: Path, guarded: bool) -> tuple[float, list[float]]:
    """Seconds, and the volumes built."""
    with ExitStack() as removed:
        if not guarded:
            for hook in (registry.before, registry.after):
                removed.enter_context(patch.dict(hook.functions, clear=True))
            removed.enter_context(patch.object(perform, "check_solid", lambda job, built: None))
            removed.enter_context(patch.object(outputs, "judge_output", lambda name, body, parts: []))
        started = process_time()
        report = execute({"plan": str(plan)})
        return process_time() - started, [round(output["volume"], 3) for output in report["outputs"]]


def main(repeats: int) -> None:
    rows = []
    for plan in PLANS:
        runs = [(timed(plan, guarded=True), timed(plan, guarded=False)) for _ in range(repeats)]
        (on, right), (off, unchecked) = (min(timings) for timings in zip(*runs, strict=True))
        if right == unchecked:
            rows.append((on / off - 1, on, off, plan.stem))
        else:
            print(f"{plan.stem}: left out, since it is wrong without guards")
    rows.sort(reverse=True)
    for share, on, off, name in rows[:10]:
        print(f"{name}: {off * 1000:.0f} ms bare, {on * 1000:.0f} ms guarded, {share:+.0%}")
    shares, guarded, bare, _ = zip(*rows, strict=True)
    print(
        f"{len(rows)} parts: median {median(shares):+.0%}, worst {shares[0]:+.0%}, "
        f"in all {sum(guarded) / sum(bare) - 1:+.0%}; {sum(share > 0.5 for share in shares)} over 50%"
    )


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 3)
