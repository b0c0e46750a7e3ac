"""A family of parts with `pacdsl batch`, against one CadQuery process for each variant. Needs Linux and two cores.

python benchmarks/batch.py [PART [COUNT]]

Both sides validate, measure, and write STEP and STL; pacdsl also draws its contact sheet and plot. Each batch starts
with an empty cache. The scripts run two at a time, on a sample of the variants, and their time is scaled up.
"""

import csv
import os
import re
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import psutil
from measuring import HERE, PACDSL, check_volumes, scratch, timed

BASELINE_SAMPLE = 12


def sizes(plan, count):
    """All different, so that no variant is another's cached result."""
    usual = float(re.search(r"= ([\d.]+)", plan.read_text())[1])
    return [round(usual * (1 + n / count / 2), 6) for n in range(count)]


def batch(plan, count, cores):
    """The seconds, the peak megabytes of the command and its workers together, and each variant's volume."""
    for folder in ("out", "cache"):
        shutil.rmtree(folder, ignore_errors=True)
    Path("sizes.csv").write_text("\n".join(["size", *map(str, sizes(plan, count))]))
    os.sched_setaffinity(0, cores)
    command = [PACDSL, "batch", plan, "--table", "sizes.csv", "--out", "out", "--format", "step,stl"]
    started, peak = time.perf_counter(), 0
    with Path("log").open("w") as log, ThreadPoolExecutor(1) as aside:
        process = subprocess.Popen(command, stdout=log, stderr=log)
        ended = aside.submit(lambda: (process.wait(), time.perf_counter()))
        while not ended.done():
            with suppress(psutil.Error):
                top = psutil.Process(process.pid)
                peak = max(peak, sum(process.memory_info().rss for process in (top, *top.children())))
            time.sleep(0.5)
    status, finished = ended.result()
    if status:
        raise SystemExit(f"the batch failed:\n{Path('log').read_text()[-2000:]}")
    with Path("out/results.csv").open(newline="") as file:
        return finished - started, peak / 2**20, [float(row["volume"]) for row in csv.DictReader(file)]


def baseline(plan, count, volumes):
    """The seconds that all the variants would take."""
    chosen = list(zip(sizes(plan, count), volumes, strict=True))[:: max(count // BASELINE_SAMPLE, 1)][:BASELINE_SAMPLE]

    def script(size, volume):
        theirs = timed(sys.executable, plan.with_suffix(".py"), size)
        check_volumes(plan.stem, volume, float(theirs.output.split()[-2]))

    script(*chosen[0])
    started = time.perf_counter()
    with ThreadPoolExecutor(2) as threads:
        list(threads.map(script, *zip(*chosen, strict=True)))
    return (time.perf_counter() - started) / len(chosen) * count, len(chosen)


def main(part="finned_base", count=200):
    plan, count = HERE / "parts" / f"{part}.pac", int(count)
    cores = sorted(os.sched_getaffinity(0))[:2]
    if len(cores) < 2:
        raise SystemExit("this needs two cores")
    one, _, _ = batch(plan, count, cores[:1])
    two, memory, volumes = batch(plan, count, cores)
    theirs, sampled = baseline(plan, count, volumes)
    print(f"{count} variants of {part}, on two cores: {two:.1f} s")
    print(f"  one CadQuery process each, from {sampled} of them: {theirs:.0f} s, so {theirs / two:.1f}x faster")
    print(f"  on one core: {one:.1f} s, so {one / two:.2f}x faster on two", flush=True)
    long, more, _ = batch(plan, 10 * count, cores)
    print(f"{10 * count} variants: {long:.0f} s")
    print(f"  peak memory {more:.0f} MB against {memory:.0f} MB for {count}, so {more / memory:.2f}x")


if __name__ == "__main__":
    with scratch():
        main(*sys.argv[1:])
