"""Who may speak to the server. Any web page can send requests to loopback, or point a name of its own at it."""

from __future__ import annotations

import socket
from collections.abc import Callable, Iterable
from hmac import compare_digest
from ipaddress import ip_address
from urllib.parse import urlsplit

from starlette.requests import HTTPConnection
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send

KEY_HEADER = "RhinoComputeKey"
MOST_BYTES = 50 * 2**20
Keyless = Callable[[HTTPConnection], bool]


def refusal(status: int, message: str) -> JSONResponse:
    """In the shape that Hops shows on its component."""
    return JSONResponse({"errors": [message]}, status)


class Gate:
    """`names` are further host names of this server. Requests that `keyless` accepts need no key.

    With no key, it serves only the account that runs it.
    """

    def __init__(
        self, app: ASGIApp, *, loopback: bool, names: Iterable[str], key: str | None, keyless: Keyless | None
    ) -> None:
        self._app = app
        self._loopback = loopback
        own = [] if loopback else [socket.gethostname(), socket.gethostname() + ".local"]
        self._names = {host.lower() for host in ("localhost", *own, *names)}
        self._key = key
        self._keyless = keyless

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await (self._refusal(HTTPConnection(scope)) or self._app)(scope, receive, send)

    def _refusal(self, request: HTTPConnection) -> JSONResponse | None:
        headers = request.headers
        host = headers.get("host", "")
        if not self._is_own(host):
            return refusal(403, f"this server isn't known as {host!r}: use its address, or add `--allow-host NAME`")
        if headers.get("origin", f"http://{host}").lower() not in (f"http://{host}".lower(), f"https://{host}".lower()):
            return refusal(403, "pages from other sites may not use this server")
        # A browser sends no Origin for an image or a script.
        if headers.get("sec-fetch-site", "").endswith("-site") and headers.get("sec-fetch-dest") != "document":
            return refusal(403, "pages from other sites may not use this server")
        given = headers.get(KEY_HEADER, "").encode("latin-1")
        if self._key and not (compare_digest(given, self._key.encode()) or (self._keyless and self._keyless(request))):
            return refusal(401, f"the server's key is {'wrong' if given else 'missing'} in the {KEY_HEADER} header")
        if not self._key and not request.state.peer.is_own(request.scope["client"], request.scope["server"]):
            return refusal(403, "this server is for the account that started it: to share it, start it with PACDSL_KEY")
        if (length := headers.get("content-length", "")).isdecimal() and int(length) > MOST_BYTES:
            return refusal(413, f"the request has {int(length):,} bytes; the limit is {MOST_BYTES:,}")
        return None

    def _is_own(self, host: str) -> bool:
        try:
            name = urlsplit(f"//{host}").hostname or ""
            return name in self._names or ip_address(name).is_loopback or not self._loopback
        except ValueError:
            return False
