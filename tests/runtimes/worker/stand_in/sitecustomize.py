"""With this folder on PYTHONPATH, workers run the stand-in below in place of `pacdsl.runtimes.run`.

A request's `source` names what it does. It starts in milliseconds, and can misbehave to order.
"""

import ctypes
import os
import re
import sys
import time
import types
from pathlib import Path

LOCATION = ["part.pac", 7, 3, 7, 9, "a = b + c"]
kept = []


def warm_up():
    time.sleep(float(os.environ.get("STAND_IN_LOAD_SECONDS", 0)))
    if missing := os.environ.get("STAND_IN_MISSING"):
        raise ImportError(f"{missing}: cannot open shared object file: No such file or directory")
    if os.environ.get("STAND_IN_LOAD_CRASH"):
        os._exit(3)


def execute(request, on_progress):
    action, _, argument = request.get("source", "").partition(" ")
    on_progress(("`first`", ["part.pac", 1, 1, 1, 2, "b"], 0, 2))
    on_progress(("`a`", LOCATION, 1, 2))
    if action == "segfault":
        ctypes.string_at(0)
    elif action == "spin":
        if argument:
            Path(argument).write_text(f"{os.getpid()}\n")
        re.match(r"(a+)+b", "a" * 100)  # never lets another thread run, like the kernel
    elif action == "grow":
        kept.append(b"x" * 100 * 2**20)
        time.sleep(float(argument))
    elif action == "sleep":
        time.sleep(float(argument))
    elif action == "raise":
        raise KeyError("surprise")
    elif action == "print":
        os.write(1, b'report {"ok": false}\nand half a line')
        os.write(2, b"noise\n")
    elif action == "write":
        Path(request["directory"], argument).write_text("made")
    elif action == "once" and not Path(argument).exists():
        execute({"source": f"spin {argument}"}, on_progress)
    elif action == "try":
        return {"ok": True, "diagnostics": [], "pid": os.getpid(), "tried": list(each_in_turn(argument.split(", ")))}
    elif action == "meet":
        Path(argument, str(os.getpid())).touch()
        while len(list(Path(argument).iterdir())) < 2:
            time.sleep(0.01)
    return {"ok": True, "diagnostics": [], "pid": os.getpid(), "parent": os.getppid(), "request": request}


def each_in_turn(actions):
    """Does each action as an attempt with a short limit, and says how it ended."""
    from pacdsl.dsl.diagnostics import Fault
    from pacdsl.runtimes.kernel.watch import WATCH

    watch = WATCH.get()
    for number, action in enumerate(actions):
        try:
            with watch.attempt(f"{number} {action}", "do it", 0.2 * watch.patience):
                execute({"source": action}, lambda progress: None)
        except Fault as fault:
            yield fault.message
        else:
            yield "done"


run = sys.modules["pacdsl.runtimes.run"] = types.ModuleType("pacdsl.runtimes.run")
run.warm_up, run.execute = warm_up, execute
if sys.flags.safe_path:
    print("what a site hook says", end="", flush=True)

if idle_seconds := os.environ.get("STAND_IN_IDLE_SECONDS"):
    from pacdsl.runtimes.worker import daemon

    daemon.IDLE_SECONDS = daemon.CHECK_SECONDS = float(idle_seconds)
