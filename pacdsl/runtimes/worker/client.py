"""Runs plans in the resident worker. Every `pacdsl run` imports this, so it imports little."""

from __future__ import annotations

import os
import socket
from contextlib import suppress
from pathlib import Path
from typing import Any

from pacdsl.runtimes.messages import OnProgress, Progress, Report, Request
from pacdsl.runtimes.worker.connection import GREETING_SECONDS, Address, Connection, address_file, connect, read_address
from pacdsl.runtimes.worker.lines import decode, with_directory

STOP_SECONDS = 15.0


def run_resident(request: Request, on_progress: OnProgress | None = None) -> Report:
    """Starts the resident worker if need be. If it can't start, or ends during the run, a private one does the job."""
    connection = None
    with suppress(OSError, EOFError):
        path = address_file()
        connection = connect(read_address(path)) or connect(_start_daemon(path))
    if connection and (report := _run(connection, request, on_progress)):
        return report
    from pacdsl.runtimes.worker.process import Worker

    with Worker() as worker:
        return worker.run(request, on_progress)


def status() -> dict[str, Any] | None:
    """None if this installation has no resident worker.

    Else `pid`, `runs` (finished), `active`, `workers`, `memory` (bytes), `uptime` and `idle` (seconds).
    """
    with suppress(OSError, EOFError):
        if connection := connect(read_address(address_file())):
            with connection:
                connection.send("status")
                found: dict[str, Any] = connection.receive(GREETING_SECONDS)[1]
                return found
    return None


def stop() -> bool:
    """Stops the resident worker, and any of other installations, and waits for them. False if there was none."""
    stopped = False
    with suppress(OSError):
        for path in address_file().parent.glob(f"{socket.gethostname()}.*"):
            if connection := connect(read_address(path)):
                with connection, suppress(OSError):
                    connection.send("stop")
                    connection.hang_up(STOP_SECONDS)
                stopped = True
    return stopped


def _run(connection: Connection, request: Request, on_progress: OnProgress | None) -> Report | None:
    umask = os.umask(0o077)
    os.umask(umask)
    order = [with_directory(request), umask]
    with connection:
        try:
            connection.send("run", order)
            while (reply := connection.receive())[0] == "progress":
                if on_progress:
                    on_progress(Progress(*reply[1]))
        except (ConnectionError, EOFError):
            return None
        except BaseException:
            # Once Ctrl-C has returned the prompt, no file may still appear.
            connection.hang_up(1.0)
            raise
    report: Report = reply[1]
    return report


def _start_daemon(path: Path) -> Address:
    import threading

    from pacdsl.runtimes.worker.launch import start_module

    daemon = start_module("pacdsl.runtimes.worker.daemon", str(path))
    threading.Thread(target=daemon.wait, daemon=True).start()
    assert daemon.stdin and daemon.stdout
    with daemon.stdin, daemon.stdout:
        address: Address = decode(next((line for line in daemon.stdout if line.startswith(b"address ")), b""))[1]
    return address
