"""With this folder on PYTHONPATH, the real kernel's worker crashes or hangs for certain values of `w`.

Each variant that it starts is noted in the file BATCH_LOG. One of 33mm waits until that file's twin, `.go`, exists.
"""

import ctypes
import os
import sys
import time
from pathlib import Path

if "pacdsl.runtimes.worker.child" in sys.argv:
    from pacdsl.runtimes.worker import child

    def load(real=child.load_kernel):
        execute = real()

        def misbehave(request, on_progress):
            w, log = request["parameters"].get("w"), Path(os.environ["BATCH_LOG"])
            with log.open("a") as file:
                file.write(f"{w} {os.getppid()}\n")
            if w == "13mm":
                ctypes.string_at(0)
            while w == "33mm" and not log.with_suffix(".go").exists():
                time.sleep(0.02)
            return execute(request, on_progress)

        return misbehave

    child.load_kernel = load
