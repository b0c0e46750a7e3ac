"""Judges seeded cases in a process that is replaced whenever the kernel takes it down."""

import argparse
import multiprocessing
import sys
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

import psutil

sys.path.insert(0, str(Path(__file__).parents[1]))


def _judge_seeds(make_judge, seeds, pipe):
    judge = make_judge(lambda verdict, detail: pipe.send(("if lost", verdict, detail)))
    pipe.send("ready")
    for seed in seeds:
        pipe.send(("verdict", *judge(seed)))


def _cpu_seconds(process):
    """Its own, and that of all the processes that it has started."""
    total = 0.0
    with suppress(psutil.NoSuchProcess):
        for member in (process, *process.children(recursive=True)):
            with suppress(psutil.NoSuchProcess):
                total += sum(member.cpu_times()[:4])
    return total


def _next_verdict(pipe, process, seconds):
    """A verdict, what to say of it, and whether the process is lost.

    A hang is judged by CPU time, so that a busy machine doesn't look like one.
    """
    if_lost = None
    while True:
        limit = _cpu_seconds(process) + seconds
        try:
            while not pipe.poll(0.5):
                if _cpu_seconds(process) > limit:
                    return *(if_lost or ("hung", f"over {seconds} s")), True
            kind, *verdict = pipe.recv()
        except EOFError:
            return *(if_lost or ("crashed", "")), True
        if kind == "verdict":
            return *verdict, False
        if_lost = verdict


def verdicts(make_judge, seeds, seconds):
    """Each seed with its verdict, what to say of it, and the CPU time that it took.

    `make_judge(if_lost)` gives a function from a seed to the first two. When that moves on to work whose crash or hang
    isn't the product's, it calls `if_lost(verdict, detail)`, which also starts the `seconds` again.
    """
    context = multiprocessing.get_context("spawn")
    while seeds:
        mine, theirs = context.Pipe()
        process = context.Process(target=_judge_seeds, args=(make_judge, seeds, theirs), daemon=True)
        process.start()
        theirs.close()
        watched = psutil.Process(process.pid)
        mine.recv()
        lost = False
        while seeds and not lost:
            before = _cpu_seconds(watched)
            verdict, detail, lost = _next_verdict(mine, watched, seconds)
            yield seeds[0], verdict, detail, max(_cpu_seconds(watched) - before, 0.0)
            seeds = seeds[1:]
        process.kill()
        process.join()


def tally(description, make_judge, names, seconds, show=lambda seed, verdict: ""):
    """Runs the seeds that the command line asks for, and gives how many had each verdict.

    `names` are the verdicts, the best first. `show` gives more to print under any other.
    """
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("count", type=int)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    options = parser.parse_args()
    started, spent = time.perf_counter(), 0.0
    counts = Counter(dict.fromkeys(names, 0))
    for seed, verdict, detail, cpu in verdicts(
        make_judge, range(options.first, options.first + options.count), seconds
    ):
        counts[verdict] += 1
        spent += cpu
        if verdict != names[0]:
            print(f"seed {seed}: {verdict}: {detail} [{cpu:.1f} s]{show(seed, verdict)}", flush=True)
        if counts.total() % 500 == 0 or counts.total() == options.count:
            figures = ", ".join(f"{count} {name}" for name, count in counts.items())
            took = f"{time.perf_counter() - started:.0f} s ({spent:.0f} s of CPU)"
            print(f"{counts.total()} in {took}: {figures}", flush=True)
    return counts
