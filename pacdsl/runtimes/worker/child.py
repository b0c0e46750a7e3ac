"""The worker process itself: requests in, progress and reports out."""

from __future__ import annotations

import os
from pathlib import Path

from pacdsl.dsl.diagnostics import Diagnostic, Fault
from pacdsl.runtimes.messages import Progress
from pacdsl.runtimes.worker.lines import decode, encode


def main() -> None:
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    # OpenCASCADE prints to standard output.
    nowhere = os.open(os.devnull, os.O_RDWR)
    os.dup2(nowhere, 0)
    os.dup2(nowhere, 1)

    def send(line: bytes) -> None:
        replies.write(line)
        replies.flush()

    def on_progress(progress: Progress) -> None:
        send(encode("progress", progress))

    try:
        from pacdsl.runtimes import run

        run.warm_up()
    except Exception as error:
        send(encode("failed", _explain(error).to_json()))
        return
    send(encode("ready", os.getpid()))

    for line in requests:
        _, (request, umask) = decode(line)
        if umask is not None:
            os.umask(umask)
        try:
            send(encode("report", run.execute(request, on_progress)))
        except Exception as error:
            send(encode("failed", _explain(error).to_json()))
    # Unloading the kernel takes a good part of a second, and does nothing for anyone.
    os._exit(0)


def _explain(error: Exception) -> Diagnostic:
    if isinstance(error, Fault):
        return error.at(None)
    if isinstance(error, MemoryError):
        return Fault("limit", "the machine ran out of memory", "make the model smaller or simpler").at(None)
    if isinstance(error, ImportError):
        hint = "reinstall pacdsl with its dependencies"
        if any(library in str(error) for library in ("libGL", "libX")):
            hint = (
                "install the system's OpenGL and X11 libraries: `apt install libgl1 libx11-6 libxrender1` on Debian "
                "or Ubuntu, `dnf install mesa-libGL libX11 libXrender` on Fedora"
            )
        return Fault("missing-library", f"a library that pacdsl needs can't be loaded: {error}", hint).at(None)
    import traceback

    frame = traceback.extract_tb(error.__traceback__)[-1]
    cause = f"{type(error).__name__}: {error} ({Path(frame.filename).name}:{frame.lineno})"
    hint = "this is a fault in pacdsl, not in the plan; please report it, with the plan"
    return Fault("internal-error", f"pacdsl failed unexpectedly with {cause}", hint).at(None)
