"""The part of a request that comes from the user's environment."""

from __future__ import annotations

import os
from pathlib import Path

from pacdsl.runtimes.messages import Request
from pacdsl.runtimes.storage.folders import cache_folder

RUNTIMES = ("cadquery", "rhino")
_RHINO_SETTINGS = ("RHINO_COMPUTE_URL", "RHINO_COMPUTE_KEY")


def base_request(runtime: str = RUNTIMES[0], *, cache: bool = True, timeout: float | None = None) -> Request:
    if runtime not in RUNTIMES:
        raise ValueError(f"the runtime is {' or '.join(RUNTIMES)}, not {runtime!r}")
    request: Request = {"runtime": runtime, "cache": str(cache_folder()) if cache else None}
    if runtime == "rhino":
        request["runtime_settings"] = {name: os.environ[name] for name in _RHINO_SETTINGS if name in os.environ}
        if authorities := os.environ.get("REQUESTS_CA_BUNDLE"):
            # A worker may have another working folder.
            request["runtime_settings"]["REQUESTS_CA_BUNDLE"] = str(Path(authorities).absolute())
    if timeout is not None:
        request["timeout"] = timeout
    return request
