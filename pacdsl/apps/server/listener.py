"""Listening, and stopping cleanly."""

from __future__ import annotations

import asyncio
import errno
import socket
from collections.abc import Sequence
from ipaddress import ip_address
from typing import NamedTuple

import uvicorn
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import BaseRoute

from pacdsl.apps.server.accounts import PeerProtocol
from pacdsl.apps.server.gate import MOST_BYTES, Gate, Keyless, refusal
from pacdsl.apps.server.runner import Runner
from pacdsl.dsl.diagnostics import Fault

_GRACE_SECONDS = 3


class Address(NamedTuple):
    """Port 0 is any free one. `names` are further host names that clients may use."""

    host: str = "127.0.0.1"
    port: int = 0
    key: str | None = None
    names: Sequence[str] = ()


class Server(uvicorn.Server):
    """Has its port once it is made, or raises a Fault. `serve_forever` ends on Ctrl-C, or when `should_exit` is set.

    A route refuses a request by raising `HTTPException`.
    """

    def __init__(
        self,
        routes: Sequence[BaseRoute],
        runner: Runner,
        address: Address,
        *,
        keyless: Keyless | None = None,
    ) -> None:
        self._runner = runner
        self._socket = _bind(address)
        bound, port = self._socket.getsockname()[:2]
        host = socket.gethostname() if ip_address(bound).is_unspecified else address.host
        self.url = f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
        app = Starlette(routes=routes, exception_handlers={HTTPException: _refused, ClientDisconnect: _refused})
        gate = Gate(
            RequestBodyLimitMiddleware(app, MOST_BYTES),
            loopback=ip_address(bound).is_loopback,
            names=[address.host, *address.names],
            key=address.key,
            keyless=keyless,
        )
        super().__init__(
            uvicorn.Config(
                gate,
                http=PeerProtocol,
                lifespan="off",
                ws="none",
                log_level="error",
                proxy_headers=False,
                server_header=False,
                headers=[("X-Content-Type-Options", "nosniff"), ("X-Frame-Options", "DENY")],
                timeout_graceful_shutdown=_GRACE_SECONDS,
            )
        )

    def serve_forever(self) -> None:
        with self._socket:
            try:
                self._runner.warm_up()
                self.run([self._socket])
            finally:
                self._runner.close()

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        await asyncio.to_thread(self._runner.close)
        await super().shutdown(sockets)


def _refused(request: Request, problem: Exception) -> Response:
    if isinstance(problem, HTTPException):
        return refusal(problem.status_code, problem.detail)
    return refusal(400, "the request was cut short")


def _bind(address: Address) -> socket.socket:
    try:
        family, *_, place = socket.getaddrinfo(address.host, address.port, type=socket.SOCK_STREAM)[0]
        if not address.key and not ip_address(place[0]).is_loopback:
            raise Fault(
                "key-needed",
                f"other computers can reach {address.host}, so the server needs a key",
                "set PACDSL_KEY to a long random text, or leave out `--host`",
            )
        listener = socket.create_server(place, family=family)
    except UnicodeError:
        raise Fault("cannot-listen", f"{address.host!r} is not a host name") from None
    except OSError as problem:
        if problem.errno == errno.EADDRINUSE:
            hint = "stop the program that has it, or choose another with `--port`"
            raise Fault("cannot-listen", f"port {address.port} is in use", hint) from None
        reason = (problem.strerror or str(problem)).partition(" (while")[0]
        raise Fault("cannot-listen", f"can't listen on {address.host}, port {address.port}: {reason}") from None
    # asyncio sets this only on sockets made with an explicit protocol; without it each reply can wait 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
