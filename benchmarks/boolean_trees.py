"""Builds random trees of booleans, and compares each volume with manifold3d's.

    python benchmarks/boolean_trees.py 500 [--first 0]

A tree is agreed, rescued (and agreed), refused with a diagnostic, or wrong. One that crashes or hangs the kernel is
counted apart: the product's worker turns that into a diagnostic. The exit status is 1 if any tree was wrong.
"""

import argparse
import multiprocessing
import sys
import time
from collections import Counter
from pathlib import Path
from random import Random

import psutil

sys.path.insert(0, str(Path(__file__).parents[1]))

SECONDS_EACH = 60


def judge_seeds(seeds, pipe):
    from tests.boolean_trees import judge, random_tree

    pipe.send("ready")
    for seed in seeds:
        pipe.send(judge(random_tree(Random(seed))))


def next_verdict(pipe, process):
    """A hang is judged by CPU time, so that a busy machine doesn't look like one."""
    try:
        limit = process.cpu_times().user + SECONDS_EACH
        while not pipe.poll(1):
            if process.cpu_times().user > limit:
                return "hung", f"over {SECONDS_EACH} s"
        return pipe.recv()
    except (EOFError, psutil.NoSuchProcess):
        return "crashed", ""


def verdicts(seeds):
    """From a process that is replaced whenever the kernel takes it down."""
    context = multiprocessing.get_context("spawn")
    while seeds:
        mine, theirs = context.Pipe()
        process = context.Process(target=judge_seeds, args=(seeds, theirs), daemon=True)
        process.start()
        theirs.close()
        watched = psutil.Process(process.pid)
        mine.recv()
        verdict = ("", "")
        while seeds and verdict[0] not in ("crashed", "hung"):
            verdict = next_verdict(mine, watched)
            yield seeds[0], *verdict
            seeds = seeds[1:]
        process.kill()
        process.join()


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("count", type=int)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    options = parser.parse_args()
    started = time.perf_counter()
    counts = Counter(dict.fromkeys(("agreed", "rescued", "refused", "wrong", "crashed", "hung"), 0))
    for seed, verdict, detail in verdicts(range(options.first, options.first + options.count)):
        counts[verdict] += 1
        if verdict != "agreed":
            print(f"seed {seed}: {verdict}: {detail}", flush=True)
        if counts.total() % 500 == 0 or counts.total() == options.count:
            tally = ", ".join(f"{count} {name}" for name, count in counts.items())
            print(f"{counts.total()} trees in {time.perf_counter() - started:.0f} s: {tally}", flush=True)
    return 1 if counts["wrong"] else 0


if __name__ == "__main__":
    sys.exit(main())
