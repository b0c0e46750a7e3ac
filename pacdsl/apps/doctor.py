"""What is missing on this computer, and how to get it."""

from __future__ import annotations

import math
import os
import platform
from collections.abc import Iterator
from importlib import metadata
from typing import Literal, NamedTuple

from pacdsl.runtimes.storage.folders import cache_folder, private_folder
from pacdsl.runtimes.worker.process import Worker
from pacdsl.runtimes.worker.settings import base_request


class Finding(NamedTuple):
    """`absent` is for what only some commands need."""

    subject: str
    state: Literal["ok", "absent", "failed"]
    detail: str


def examine(runtime: str) -> Iterator[Finding]:
    with Worker() as worker:
        yield Finding("pacdsl", "ok", f"{metadata.version('pacdsl')} on Python {platform.python_version()}")
        yield _packages()
        yield _cache()
        yield _kernel(worker)
        yield _key()
        yield _cluster()
        if runtime == "rhino":
            from pacdsl.runtimes.compute.conformance import conform

            for name, problems in conform(worker.run, base_request("rhino")["runtime_settings"]):
                yield Finding(
                    f"Rhino: {name}", "failed" if problems else "ok", "; ".join(problems) or "agrees with CadQuery"
                )
        elif os.environ.get("RHINO_COMPUTE_URL"):
            yield Finding(
                "Rhino.Compute", "ok", "an address is set; test the server with `pacdsl doctor --runtime rhino`"
            )
        else:
            yield Finding(
                "Rhino.Compute", "absent", "for `--runtime rhino`, set RHINO_COMPUTE_URL to your server's address"
            )


def _version(package: str) -> str | None:
    try:
        return metadata.version(package)
    except metadata.PackageNotFoundError:
        return None


def _packages() -> Finding:
    needed = [
        requirement.partition("<")[0].partition(">")[0]
        for requirement in metadata.requires("pacdsl") or ()
        if ";" not in requirement
    ]
    if missing := [package for package in needed if not _version(package)]:
        return Finding("packages", "failed", f"run `pip install {' '.join(missing)}`")
    return Finding(
        "packages", "ok", ", ".join(f"{package} {_version(package)}" for package in ("cadquery", "rhino3dm"))
    )


def _cache() -> Finding:
    folder = cache_folder()
    try:
        usable = os.access(private_folder(folder), os.W_OK)
    except OSError:
        usable = False
    if usable:
        return Finding("cache", "ok", str(folder))
    return Finding(
        "cache", "absent", f"runs are slower, since {folder} isn't yours alone to write; set PACDSL_CACHE_DIR"
    )


def _kernel(worker: Worker) -> Finding:
    report = worker.run({"source": "output part = box(x=10, y=10, z=10) |> drill(d=2)"})
    if not report["ok"]:
        problem = report["diagnostics"][0]
        return Finding("kernel", "failed", "; ".join(filter(None, (problem["message"], problem["hint"]))))
    if not math.isclose(volume := report["outputs"][0]["volume"], 1000 - 10 * math.pi):
        return Finding("kernel", "failed", f"a test part has the wrong volume, {volume}; install CadQuery again")
    return Finding("kernel", "ok", "builds a test part")


def _key() -> Finding:
    from pacdsl.agents.models import credential
    from pacdsl.dsl.diagnostics import Fault

    try:
        credential()
    except Fault as fault:
        return Finding("model key", "absent", f"for `make`, `revise` and `critique`, {fault.hint}")
    return Finding("model key", "ok", "is set; it was not tried")


def _cluster() -> Finding:
    if version := _version("distributed"):
        return Finding("cluster", "ok", f"dask.distributed {version}")
    return Finding("cluster", "absent", 'for `batch --scheduler`, run `pip install "dask[distributed]"`')
