"""The worker process itself: requests in, progress and reports out."""

from __future__ import annotations

import gc
import os
import sys
import threading
from collections.abc import Callable
from queue import SimpleQueue
from types import ModuleType
from typing import Any, BinaryIO

from pacdsl.dsl.diagnostics import Diagnostic, Fault
from pacdsl.runtimes import cache
from pacdsl.runtimes.kernel.errors import own_fault
from pacdsl.runtimes.kernel.watch import WATCH, Watch
from pacdsl.runtimes.messages import OnProgress, Report, Request
from pacdsl.runtimes.storage.version import source_hash
from pacdsl.runtimes.worker.lines import decode, encode, take_standard_streams


def main() -> None:
    requests, replies = take_standard_streams()
    waiting: SimpleQueue[bytes] = SimpleQueue()
    closed = threading.Event()

    def send(kind: str, content: Any) -> None:
        replies.write(encode(kind, content))
        replies.flush()

    try:
        execute = load_kernel()
        # Not before: on Windows, a library that is loading can wait for ever on a pipe that is being read.
        threading.Thread(target=_read, args=[requests, waiting, closed], daemon=True).start()
        for line in iter(waiting.get, b""):
            _, (request, umask, lost, patience, failed) = decode(line)
            WATCH.set(Watch(lost, patience, failed, lambda attempt: send("attempt", attempt)))
            if umask is not None:
                os.umask(umask)
            send("started", os.getpid())
            send("report", execute(request, lambda progress: send("progress", progress)))
            cache.flush(give_way=lambda: not waiting.empty() and not closed.is_set())
    except Exception as error:
        send("failed", _explain(error).to_json())
    # Unloading the kernel takes time, and does nothing for anyone.
    os._exit(0)


def _read(requests: BinaryIO, waiting: SimpleQueue[bytes], closed: threading.Event) -> None:
    for line in requests:
        waiting.put(line)
    closed.set()
    waiting.put(b"")


def load_kernel() -> Callable[[Request, OnProgress], Report]:
    # Taken now, so that it describes the code that is loaded, whatever is edited later.
    source_hash()
    # What imports make is kept for good, so searching it for garbage is wasted, now and during runs.
    gc.disable()
    # OCP imports the whole of VTK, over a quarter of CadQuery's import time, and uses no name from it.
    sys.modules["vtk"] = ModuleType("vtk")
    from pacdsl.runtimes.run import execute, warm_up

    warm_up()
    del sys.modules["vtk"]
    gc.freeze()
    # A large model makes millions of small objects, and few of them are in cycles.
    gc.set_threshold(50_000, 2, 2)
    gc.enable()
    return execute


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
    if isinstance(error, OSError) and error.strerror:
        about = f" for {error.filename}" if error.filename else ""
        message = f"the system refused what pacdsl asked of it{about}: {error.strerror.lower()}"
        return Fault("internal-error", message, "mend that and run the plan again").at(None)
    return own_fault(error).at(None)
