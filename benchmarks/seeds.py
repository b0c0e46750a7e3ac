"""Judges seeded cases in a process that is replaced whenever the kernel takes it down."""

import argparse
import json
import multiprocessing
import sys
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path
from textwrap import indent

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


def _stopwatch(process):
    """Gives the lesser of CPU time and time by the clock, so neither a busy machine nor a second core adds any."""
    cpu, clock = _cpu_seconds(process), time.perf_counter()
    return lambda: max(min(_cpu_seconds(process) - cpu, time.perf_counter() - clock), 0.0)


def _next_verdict(pipe, process, seconds):
    """A verdict, what to say of it, the product's time, and whether the process is lost."""
    if_lost = product = None
    while True:
        elapsed = _stopwatch(process)
        try:
            while not pipe.poll(0.5):
                if (spent := elapsed()) > seconds:
                    return *(if_lost or ("hung", f"over {seconds} s")), product or spent, True
            kind, *verdict = pipe.recv()
        except EOFError:
            return *(if_lost or ("crashed", "")), product or 0.0, True
        product = elapsed() if product is None else product
        if kind == "verdict":
            return *verdict, product, False
        if_lost = verdict


def results(make_judge, seeds, seconds):
    """For each seed: its verdict, what to say of it, the product's time, and the CPU time of all the work.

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
            seed, *seeds = seeds
            before = _cpu_seconds(watched)
            verdict, detail, product, lost = _next_verdict(mine, watched, seconds)
            cpu = max(_cpu_seconds(watched) - before, product)
            yield {"seed": seed, "verdict": verdict, "detail": detail, "product": product, "cpu": cpu}
        process.kill()
        process.join()


def _options(description):
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("count", type=int, nargs="?", default=0)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument(
        "--results",
        type=Path,
        metavar="FOLDER",
        help="keep each result and each bad plan there, skip the seeds that it has, and sum up all of them;\n"
        "several runs may share a folder",
    )
    parser.add_argument("--again", nargs="+", default=[], metavar="VERDICT", help="redo the seeds with these verdicts")
    return parser.parse_args()


def _saved(folder):
    """The latest result of each seed. A run that was killed may have left half a line."""
    files = sorted(folder.glob("*.jsonl"))
    lines = (line for path in files for line in path.read_text().splitlines(keepends=True) if line.endswith("\n"))
    return {result["seed"]: result for result in map(json.loads, lines)}


def _summed_up(found, names):
    counts = Counter(dict.fromkeys(names, 0))
    counts.update(result["verdict"] for result in found)
    figures = ", ".join(f"{count} {name}" for name, count in counts.items())
    print(f"{len(found)} in {sum(result['cpu'] for result in found):.0f} s of CPU: {figures}", flush=True)
    if times := sorted(result["product"] for result in found):
        shares = ", ".join(f"{share}% in {times[(len(times) - 1) * share // 100]:.1f} s" for share in (50, 90, 99, 100))
        print(f"pacdsl answered {shares}", flush=True)
    return counts


def tally(description, make_judge, names, seconds, plan=lambda seed, verdict: ""):
    """Runs the seeds that the command line asks for, and gives how many had each verdict.

    `names` are the verdicts, the best first. `plan` gives the text to print and keep under any other.
    """
    options = _options(description)
    folder = options.results
    if folder:
        folder.mkdir(parents=True, exist_ok=True)
    found = _saved(folder) if folder else {}
    seeds = [seed for seed in range(options.first, options.first + options.count) if seed not in found]
    seeds += [seed for seed, result in sorted(found.items()) if result["verdict"] in options.again]
    log = f"{time.time_ns()}.jsonl"
    for result in results(make_judge, seeds, seconds):
        seed, verdict = result["seed"], result["verdict"]
        found[seed], text = result, plan(seed, verdict) if verdict != names[0] else ""
        if verdict != names[0]:
            print(f"seed {seed}: {verdict}: {result['detail']} [{result['product']:.1f} s]", flush=True)
            print(indent(text, "    "), end="", flush=True)
        if folder:
            with (folder / log).open("a") as file:
                print(json.dumps(result), file=file)
            (folder / f"{seed}.pac").unlink(missing_ok=True)
            if text:
                (folder / f"{seed}.pac").write_text(f"# {verdict}: {result['detail']}\n{text}")
    return _summed_up(list((_saved(folder) if folder else found).values()), names)
