"""Building on a dask.distributed cluster that shares no disk with this computer."""

from __future__ import annotations

import logging
import os
import warnings
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import CancelledError
from importlib.metadata import version
from itertools import islice
from pathlib import Path
from queue import Empty, SimpleQueue
from time import monotonic
from typing import Any
from uuid import uuid4

from pacdsl.apps.batch import remote
from pacdsl.apps.batch.plan import Plan
from pacdsl.apps.batch.variants import Variant
from pacdsl.dsl.diagnostics import Fault
from pacdsl.runtimes.messages import Report, Request, bare_report

_CONNECT_SECONDS = 10
_TICK_SECONDS = 1.0
_RESUME = "run the same command again to go on from here"


def pack(plan: Plan) -> remote.Bundle:
    """The files keep their places around the plan, so that `../lib/x.pac` is found there too."""
    files = {}
    for name, path in plan.host.named.items():
        if Path(name).anchor:
            hint = "write the path from the plan's folder, so that the file can travel with it"
            raise Fault("cluster", f"the plan names `{name}`, an absolute path that other machines don't have", hint)
        if plan.digests[name]:
            files[_from_root(plan.folder / name)] = path.read_bytes()
    return remote.Bundle(uuid4().hex, version("pacdsl"), _from_root(plan.folder), files)


def _from_root(path: Path) -> str:
    return "/".join(Path(os.path.normpath(path)).parts[1:])


def build_there(
    work: Iterable[tuple[Variant, Request]], drafts: Path, plan: Plan, address: str, say: Callable[[str], None]
) -> Generator[tuple[Variant, Report], None, None]:
    """As `local.build_here`. The scheduler gives a lost worker's variants to another, and each comes back once."""
    try:
        import distributed
    except ImportError:
        raise Fault("missing-library", "`--scheduler` needs dask", "install `pacdsl[cluster]`") from None
    # Its client has no types.
    dask: Any = distributed
    # It logs tracebacks for a lost connection, which is reported below.
    for name in ("distributed", "distributed.client"):
        logging.getLogger(name).setLevel(logging.CRITICAL)
    bundle = pack(plan)
    try:
        client = dask.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError) as problem:
        hint = "give the address that `dask scheduler` printed, such as tcp://10.0.0.5:8786"
        raise Fault("cluster", f"no scheduler answers at `{address}`: {problem}", hint) from None
    with client:
        with warnings.catch_warnings():
            # Scattered data would be lost with the worker that holds it; a task stays on the scheduler.
            warnings.filterwarnings("ignore", "Sending large graph")
            shipped = client.submit(_constant(bundle), key=f"pacdsl-files-{bundle.key}")
        waiting = iter(work)
        running: dict[str, tuple[Variant, Any]] = {}
        done: SimpleQueue[Any] = SimpleQueue()
        threads, counted = -1, -_TICK_SECONDS
        while True:
            if monotonic() - counted >= _TICK_SECONDS:
                before, threads, counted = threads, _threads(client), monotonic()
                if before and not threads:
                    say("the cluster has no workers; waiting for one")
            for variant, request in islice(waiting, max(0, 2 * threads + 2 - len(running))):
                future = client.submit(remote.build, shipped, request, key=f"pacdsl-variant-{uuid4().hex}")
                running[future.key] = variant, future
                future.add_done_callback(done.put)
            if not running:
                return
            try:
                future = done.get(timeout=_TICK_SECONDS)
            except Empty:
                continue
            try:
                # Its worker may have died since it finished: then this waits for it to be built again.
                report, contents = future.result()
            except dask.KilledWorker:
                message = "each dask worker that was given this variant died"
                report, contents = bare_report([Fault("cluster", message, "see the workers' logs").at(None)]), []
            except CancelledError:
                raise _lost() from None
            except Exception as problem:
                hint = f"the scheduler and every worker need the same pacdsl as this computer; then {_RESUME}"
                raise Fault("cluster", f"the cluster couldn't build a variant: {problem!r}", hint) from None
            for name, content in zip(report.get("files", []), contents, strict=True):
                (drafts / Path(name).name).write_bytes(content)
            yield running.pop(future.key)[0], report


def _constant(bundle: remote.Bundle) -> Callable[[], remote.Bundle]:
    """As an argument, dask would take the bundle apart to look for tasks in it."""
    return lambda: bundle


def _threads(client: Any) -> int:
    try:
        return sum(client.nthreads().values())
    except Exception:  # which one depends on how far the client has got in closing down
        raise _lost() from None


def _lost() -> Fault:
    return Fault("cluster", "the connection to the scheduler was lost", _RESUME)
