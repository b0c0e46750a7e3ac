"""The Rhino.Compute client.

compute-rhino3d's wrappers give each call its URL and argument order, and this module sends it.
"""

from __future__ import annotations

import json
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from threading import Lock
from time import monotonic
from typing import Any, NamedTuple
from urllib.parse import urlsplit

import requests
from compute_rhino3d import Util
from requests.adapters import HTTPAdapter
from urllib3.exceptions import ReadTimeoutError
from urllib3.util import Retry


class _Retry(Retry):
    def increment(self, *arguments: Any, **named: Any) -> Any:
        """A call that took too long would only take too long again."""
        if isinstance(named.get("error"), ReadTimeoutError):
            raise named["error"]
        return super().increment(*arguments, **named)


CONNECT_SECONDS = 5.0
# The server gives up by itself after this long, unless it is set up otherwise.
SERVER_SECONDS = 100.0
REPLY_SECONDS = SERVER_SECONDS + 10
LARGEST_REQUEST = 52_428_800
# Every call is pure, so it is safe to repeat one whose connection broke or whose server was busy.
RETRIES = _Retry(
    total=2,
    backoff_factor=0.2,
    allowed_methods=None,
    status_forcelist=(429, 502, 503),
    raise_on_status=False,
    respect_retry_after_header=False,
)
_ONE_CALLER = Lock()


class ServerError(Exception):
    """The server can't be used at all."""

    def __init__(self, code: str, message: str, hint: str) -> None:
        super().__init__(f"{message}; {hint}")
        self.code, self.message, self.hint = code, message, hint


class Failed(Exception):
    """Rhino couldn't do one thing. The text goes on from "Rhino.Compute"."""


class _Raised(Failed):
    """HTTP 500, which the server also sends when it has no Rhino to pass the call to."""


class Ask(NamedTuple):
    """One of compute-rhino3d's wrappers, and its arguments."""

    wrapper: Callable[..., Any]
    arguments: tuple[Any, ...]


class Compute:
    def __init__(self, settings: Mapping[str, str]) -> None:
        """`settings` are the environment's RHINO_COMPUTE_URL, RHINO_COMPUTE_KEY and REQUESTS_CA_BUNDLE."""
        url, key = settings.get("RHINO_COMPUTE_URL", ""), settings.get("RHINO_COMPUTE_KEY", "")
        self._url, self._key = url.strip().rstrip("/") + "/", key.strip()
        try:
            parts = urlsplit(self._url)
            # Encoding refuses a name with an empty or overlong label.
            host = (parts.hostname or "").encode("idna")
            usable = parts.scheme in ("http", "https") and host and parts.port != 0
        except ValueError:
            usable = False
        if not usable or "@" in parts.netloc or parts.query or parts.fragment:
            problem = "isn't a plain http or https address" if url.strip() else "isn't set"
            hint = "set it to your Rhino.Compute server's address, such as http://localhost:6500"
            raise ServerError("rhino-settings", f"RHINO_COMPUTE_URL {problem}", hint)
        if not (self._key.isascii() and self._key.isprintable()):
            hint = "set it to the key that the server was started with"
            raise ServerError("rhino-settings", "RHINO_COMPUTE_KEY has characters that HTTP can't carry", hint)
        self._session = requests.Session()
        # No proxy or password from the environment: the key goes to this server and nowhere else.
        self._session.trust_env = False
        if parts.scheme == "https" and (authorities := settings.get("REQUESTS_CA_BUNDLE")):
            if not Path(authorities).exists():
                hint = "set it to the file of certificates that vouches for the server, or unset it"
                raise ServerError("rhino-settings", f"REQUESTS_CA_BUNDLE is {authorities}, which doesn't exist", hint)
            self._session.verify = authorities
        self._session.mount(f"{parts.scheme}://", HTTPAdapter(max_retries=RETRIES))
        self._session.headers["User-Agent"] = "pacdsl"
        if self._key:
            self._session.headers["RhinoComputeKey"] = self._key

    def close(self) -> None:
        self._session.close()

    def version(self) -> str:
        """The server's version. Unlike /healthcheck, this request reaches Rhino itself."""
        try:
            found = self._request("version", None)
            return f"Rhino {found['rhino']}, Compute {found['compute']}"
        except _Raised:
            message = f"Rhino.Compute at {self._url} is running, but its Rhino won't start (HTTP 500)"
            hint = "look at the server's log, and check that Rhino is installed and licensed there"
            raise ServerError("rhino-unreachable", message, hint) from None
        except (Failed, KeyError, TypeError):
            raise self._strange("didn't give its version") from None

    def answer(self, asks: Sequence[Ask]) -> list[Any]:
        """Each call's result, or its Failed. Calls to one endpoint travel in one request."""
        answers: dict[int, Any] = {}
        for wrapper in dict.fromkeys(ask.wrapper for ask in asks):
            alike = [index for index, ask in enumerate(asks) if ask.wrapper is wrapper]
            answers.update(zip(alike, self._batch(wrapper, [asks[index].arguments for index in alike]), strict=True))
        return [answers[index] for index in range(len(asks))]

    def _batch(self, wrapper: Callable[..., Any], rows: list[tuple[Any, ...]]) -> list[Any]:
        outcome = self._attempt(wrapper, rows)
        if isinstance(outcome, _Raised):
            # This raises if it is Rhino that has gone, and not a call that it couldn't do.
            self.version()
        return self._narrowed(wrapper, rows, outcome)

    def _narrowed(
        self, wrapper: Callable[..., Any], rows: list[tuple[Any, ...]], outcome: list[Any] | Failed
    ) -> list[Any]:
        """One exception fails a whole batch, as does its size. Halving finds the call that is to blame."""
        if not isinstance(outcome, Failed):
            return outcome
        if len(rows) == 1:
            return [outcome]
        parts = [rows[: len(rows) // 2], rows[len(rows) // 2 :]]
        outcomes = [self._attempt(wrapper, part) for part in parts]
        if len(rows) > 2 and all(isinstance(half, _Raised) for half in outcomes):
            # With several to blame, halving on would take up to two requests for each call.
            parts = [[row] for row in rows]
            outcomes = [self._attempt(wrapper, part) for part in parts]
        return [result for pair in zip(parts, outcomes, strict=True) for result in self._narrowed(wrapper, *pair)]

    def _attempt(self, wrapper: Callable[..., Any], rows: list[tuple[Any, ...]]) -> list[Any] | Failed:
        try:
            # A batch of one isn't unwrapped by the server, and gets an empty reply.
            if len(rows) == 1:
                return [self._call(wrapper, rows[0])]
            results = self._call(wrapper, tuple(zip(*rows, strict=True)), multiple=True)
        except Failed as failure:
            return failure
        if not isinstance(results, list) or len(results) != len(rows):
            raise self._strange(f"didn't answer each of {len(rows)} calls of {wrapper.__name__}")
        return results

    def _call(self, wrapper: Callable[..., Any], arguments: tuple[Any, ...], multiple: bool = False) -> Any:
        # The wrappers know only a module-wide transport, whose own default is a public host.
        with _ONE_CALLER:
            theirs, Util.ComputeFetch = Util.ComputeFetch, self._post
            try:
                return wrapper(*arguments, multiple=multiple)
            except (KeyError, TypeError, ValueError, RuntimeError):
                raise self._strange(f"answered {wrapper.__name__} with something that isn't geometry") from None
            finally:
                Util.ComputeFetch = theirs

    def _post(self, endpoint: str, arguments: list[Any]) -> Any:
        body = json.dumps(arguments, default=lambda geometry: geometry.Encode()).encode()
        if len(body) > LARGEST_REQUEST:
            raise Failed(f"takes requests of up to 50 MB, and this one is {len(body) / 2**20:.0f} MB")
        return self._request(endpoint, body)

    def _request(self, endpoint: str, body: bytes | None) -> Any:
        started = monotonic()
        try:
            reply = self._session.request(
                "GET" if body is None else "POST",
                self._url + endpoint,
                data=body,
                headers={"Content-Type": "application/json"},
                timeout=(CONNECT_SECONDS, REPLY_SECONDS),
                allow_redirects=False,
            )
        except requests.RequestException as error:
            hint = "check that it is running, and that RHINO_COMPUTE_URL is its address"
            raise ServerError("rhino-unreachable", f"Rhino.Compute at {self._url} {_silence(error)}", hint) from None
        self._check(reply, endpoint, monotonic() - started)
        try:
            return json.loads(reply.content)
        except ValueError:
            what = "something that isn't JSON" if reply.content.strip() else "an empty reply"
            raise self._strange(f"answered `{endpoint}` with {what}") from None

    def _check(self, reply: requests.Response, endpoint: str, seconds: float) -> None:
        status = reply.status_code
        if status in (401, 403):
            problem = "refused the key" if self._key else "needs a key"
            hint = "set RHINO_COMPUTE_KEY to the key that the server was started with"
            raise ServerError("rhino-key", f"Rhino.Compute at {self._url} {problem}", hint)
        method = endpoint.rpartition("/")[2].partition("-")[0]
        # Older servers report their own time-out as an exception, which they name only in debug mode.
        timed_out = status == 500 and (seconds > 0.95 * SERVER_SECONDS or b"HttpClient.Timeout" in reply.content)
        if timed_out or status in (408, 504):
            message = f"Rhino.Compute at {self._url} gave up on `{method}` after {seconds:.0f} s (HTTP {status})"
            hint = "make the step simpler, or use `--runtime cadquery`"
            raise ServerError("rhino-unreachable", message, hint)
        if status in (429, 502, 503):
            message = f"Rhino.Compute at {self._url} is too busy (HTTP {status})"
            raise ServerError("rhino-unreachable", message, "try again, or look at the server's log")
        if status == 413:
            raise Failed("found the request too large")
        if status == 500:
            raise _Raised(f"raised an exception in `{method}`")
        if status != 200:
            raise self._strange(
                f"has no `{endpoint}`" if status == 404 else f"answered `{endpoint}` with HTTP {status}"
            )

    def _strange(self, what: str) -> ServerError:
        hint = "check that RHINO_COMPUTE_URL is the root address of a Rhino.Compute 8 server"
        return ServerError("rhino-protocol", f"the server at {self._url} {what}", hint)


def _silence(error: requests.RequestException) -> str:
    if isinstance(error, requests.exceptions.SSLError):
        return "has no certificate that this machine trusts (REQUESTS_CA_BUNDLE can name its authority)"
    return f"didn't reply within {REPLY_SECONDS:g} s" if isinstance(error, requests.ReadTimeout) else "doesn't answer"
