"""What a model server's errors mean: whether to ask again, and what to tell the person."""

from __future__ import annotations

import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from pacdsl.agents.settings import Role
from pacdsl.dsl.diagnostics import Fault
from pacdsl.dsl.shortening import shortened

# An error inside a stream has only its type to go by.
_STATUSES = {
    "invalid_request_error": 400,
    "authentication_error": 401,
    "billing_error": 402,
    "permission_error": 403,
    "not_found_error": 404,
    "rate_limit_error": 429,
    "overloaded_error": 529,
}
_ABOUT_THE_ALLOWANCE = re.compile(r"max_(completion_)?tokens|maximum context length")
_ABOUT_IMAGES = re.compile(r"image input is not supported|does not support images")
_SHORTEST_SECRET = 8


class Passing(Fault):
    """A failure that may be gone in a moment. `wait` is how many seconds the server asked for, if it did."""

    def __init__(self, code: str, message: str, hint: str, wait: float | None = None) -> None:
        super().__init__(code, message, hint)
        self.wait = wait


class ServerError(Exception):
    """An error as the server sent it. It has no `status` if it came inside a stream."""

    def __init__(self, body: Any, status: int | None = None, headers: Mapping[str, str] | None = None) -> None:
        # In a stream, llama.cpp sends the inner object alone.
        error = body.get("error", body) if isinstance(body, dict) else {}
        self._error: dict[str, Any] = error if isinstance(error, dict) else {"message": error}
        self._said, self._type = str(self._error.get("message") or ""), str(self._error.get("type"))
        self._status = status or _STATUSES.get(self._type, 500)
        self._headers = headers or {}

    @property
    def wants_a_shorter_reply(self) -> bool:
        return self._status == 400 and bool(_ABOUT_THE_ALLOWANCE.search(self._said))

    def fault(self, role: Role, model: str, host: str, key: str) -> Fault:
        status = self._status
        # A short stand-in for a key, such as "x", is no secret, and would be found in ordinary words.
        said = shortened(self._said.replace(key, "[the key]") if len(key) >= _SHORTEST_SECRET else self._said, 300)
        detail = f" (HTTP {status}{': ' * bool(said)}{said})"
        rejected = f"{host} rejected the {role.title()}'s request to {model}{detail}"
        # llama.cpp may give these two the status 500, though asking again can't help.
        if _ABOUT_IMAGES.search(said):
            hint = "pass `--no-vision`, and no `--image`" if role == "critic" else "leave out `--image`"
            return Fault("model-rejected", rejected, f"{hint}, or choose a `--{role}-model` that takes images")
        if self._type == "exceed_context_size_error" and {"n_prompt_tokens", "n_ctx"} <= self._error.keys():
            needed, context = self._error["n_prompt_tokens"], self._error["n_ctx"]
            message = f"the {role.title()}'s request has {needed} tokens, and the context at {host} holds {context}"
            return Fault("model-context", message, "start the server with a longer context, as with `--ctx-size 65536`")
        if status in (400, 403) and "retention" in said:
            hint = f"turn on 30-day data retention for your organisation, or choose another `--{role}-model`"
            return Fault("model-rejected", rejected, hint)
        if status in (401, 403):
            return Fault("model-key", f"{host} refused the API key{detail}", "check ANTHROPIC_API_KEY")
        if status == 413 or (status == 400 and ("too long" in said or "context" in said)):
            return too_long(model, detail)
        if status == 429:
            hint = f"wait {self._wait:g} s" if self._wait else "wait a little"
            return Passing("model-rate-limit", f"the rate limit at {host} was reached{detail}", hint, self._wait)
        if status >= 500 or status in (408, 409):
            message = f"the model server at {host} is failing or overloaded{detail}"
            return Passing("model-unreachable", message, "try later", self._wait)
        if status == 404:
            return Fault("model-rejected", rejected, f"check `--{role}-model` and `--base-url`")
        return Fault("model-rejected", rejected, "try another `--effort`, or none" if "effort" in said else None)

    @property
    def _wait(self) -> float | None:
        for name, seconds in (("retry-after-ms", 0.001), ("retry-after", 1.0)):
            with suppress(KeyError, ValueError):
                return max(0.0, float(self._headers[name]) * seconds)
        return None


def too_long(model: str, detail: str = "") -> Fault:
    hint = "use a model with a longer context, or move part of the plan into a library"
    return Fault("model-context", f"the plan and what goes with it are too long for {model}{detail}", hint)
