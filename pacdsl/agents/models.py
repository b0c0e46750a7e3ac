"""Asking a model through the Messages API. Every way in which that fails becomes a Fault."""

from __future__ import annotations

import json
import os
from collections.abc import Callable, Sequence
from functools import cached_property
from time import monotonic
from typing import TYPE_CHECKING, Any, NamedTuple
from urllib.parse import urlsplit

from pydantic import BaseModel, ValidationError

from pacdsl.agents import limits
from pacdsl.agents.record import Call
from pacdsl.agents.settings import Role, Settings
from pacdsl.dsl.diagnostics import Fault
from pacdsl.dsl.shortening import shortened

if TYPE_CHECKING:
    import anthropic
    import httpx2

Block = dict[str, Any]
CACHED = {"cache_control": {"type": "ephemeral"}}
_CHARACTERS_PER_TOKEN = 3
_TOKENS_PER_IMAGE = 2000
_LEAST_REPLY_TOKENS = 1000


class Server(NamedTuple):
    """Without a `base_url`, the SDK takes ANTHROPIC_BASE_URL or its own."""

    base_url: str | None = None
    http_client: httpx2.Client | None = None


class Reply(NamedTuple):
    """`content` is as it came, thinking included, since it must go back unchanged with a tool's result."""

    content: list[Block]
    truncated: bool

    @property
    def text(self) -> str:
        return "\n".join(each["text"] for each in self.content if each["type"] == "text")

    @property
    def tool_calls(self) -> list[Block]:
        return [each for each in self.content if each["type"] == "tool_use"]


def text_block(text: str) -> Block:
    return {"type": "text", "text": text}


def credential() -> dict[str, str]:
    """The client's argument for the key that is set."""
    for argument in ("api_key", "auth_token"):
        name = f"ANTHROPIC_{argument.upper()}"
        if key := os.environ.get(name, "").strip():
            if not (key.isascii() and key.isprintable()):
                raise Fault("model-key", f"{name} holds characters that no key has", "copy the key again")
            return {argument: key}
    hint = "set ANTHROPIC_API_KEY; for a local server that needs none, set it to any word"
    raise Fault("model-key", "there is no API key", hint)


class Models:
    """Adds each call to `calls`, and then tells `on_call`."""

    def __init__(
        self, settings: Settings, server: Server, calls: list[Call], on_call: Callable[[], None] = lambda: None
    ) -> None:
        self._settings, self._server, self._calls, self._on_call = settings, server, calls, on_call

    @cached_property
    def _client(self) -> anthropic.Anthropic:
        key: dict[str, Any] = credential()
        address = self._server.base_url or os.environ.get("ANTHROPIC_BASE_URL")
        if address is not None and not _is_web_address(address):
            hint = "set `--base-url` or ANTHROPIC_BASE_URL to one such as http://localhost:8080"
            raise Fault("model-unreachable", "the model server's address is not an http or https URL", hint)
        import anthropic

        return anthropic.Anthropic(
            **key,
            base_url=address,
            http_client=self._server.http_client,
            timeout=anthropic.Timeout(limits.REPLY_SECONDS, connect=10.0),
        )

    def close(self) -> None:
        if "_client" in vars(self) and self._server.http_client is None:
            self._client.close()

    def ask(self, role: Role, system: str, messages: Sequence[Block], tools: Sequence[Block] = ()) -> Reply:
        model = self._settings.planner_model if role == "planner" else self._settings.critic_model
        request: dict[str, Any] = {"system": [text_block(system) | CACHED], "messages": list(messages)}
        request |= {"tools": list(tools)} if tools else {}
        allowance = self._allowance(role, request)
        client, started = self._client, monotonic()
        message = self._send(client, role, {"model": model, "max_tokens": allowance, **request})
        usage = message.usage
        self._calls.append(
            Call(
                role=role,
                model=model,
                input_tokens=usage.input_tokens or 0,
                output_tokens=usage.output_tokens or 0,
                cache_read_tokens=usage.cache_read_input_tokens or 0,
                cache_write_tokens=usage.cache_creation_input_tokens or 0,
                seconds=round(monotonic() - started, 3),
            )
        )
        self._on_call()
        if message.stop_reason == "refusal":
            why = (message.stop_details or {}).get("explanation")
            words = f"the {role.title()} declined the request" + (f": {why}" if why else "")
            raise Fault("model-refused", words, "word the request another way")
        if message.stop_reason == "model_context_window_exceeded":
            raise _too_long(model)
        if message.stop_reason == "max_tokens" and allowance < limits.REPLY_TOKENS:
            raise self._over_budget(role)
        content = [each.model_dump(exclude_unset=True) for each in message.content if each.type != "text" or each.text]
        return Reply(content, message.stop_reason == "max_tokens")

    def _allowance(self, role: Role, request: dict[str, Any]) -> int:
        left = self._settings.budget - sum(each.tokens for each in self._calls) - _estimate(request)
        if left < _LEAST_REPLY_TOKENS:
            raise self._over_budget(role)
        return min(left, limits.REPLY_TOKENS)

    def _over_budget(self, role: Role) -> Fault:
        spent, budget = sum(each.tokens for each in self._calls), self._settings.budget
        message = f"{spent:,} of the budget of {budget:,} tokens are spent, which leaves too few for the {role.title()}"
        return Fault("token-budget", message, "allow more with `--budget TOKENS`")

    def _send(self, client: anthropic.Anthropic, role: Role, request: dict[str, Any]) -> _Message:
        import anthropic

        host = client.base_url.netloc.decode()
        try:
            return _Message.model_validate_json(
                client.messages.with_raw_response.create(**request).http_response.content
            )
        except anthropic.APIStatusError as problem:
            raise _rejection(problem, role, request["model"], host) from None
        except anthropic.APIConnectionError as problem:
            what = "didn't answer in time" if isinstance(problem, anthropic.APITimeoutError) else "can't be reached"
            hint = "check the connection, and `--base-url` or ANTHROPIC_BASE_URL"
            raise Fault("model-unreachable", f"the model server at {host} {what}", hint) from None
        except ValidationError:
            hint = "`--base-url` or ANTHROPIC_BASE_URL must name a server that speaks the Messages API"
            raise Fault("model-nonsense", f"what {host} sent back is not a model's reply", hint) from None


class _Usage(BaseModel):
    input_tokens: int | None = None
    output_tokens: int | None = None
    cache_read_input_tokens: int | None = None
    cache_creation_input_tokens: int | None = None


class _Block(BaseModel, extra="allow"):
    type: str
    text: str = ""


class _Message(BaseModel):
    """The SDK doesn't validate what it is sent, and its strict mode refuses what local servers leave out."""

    content: list[_Block]
    stop_reason: str | None = None
    stop_details: dict[str, Any] | None = None
    usage: _Usage = _Usage()


def _is_web_address(address: str) -> bool:
    try:
        parts = urlsplit(address)
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0 and address.isprintable()
    except ValueError:
        return False


def _estimate(part: Any) -> int:
    """Of the tokens in a request, on the high side."""
    if isinstance(part, dict):
        return _TOKENS_PER_IMAGE if part.get("type") == "image" else sum(map(_estimate, part.values()))
    if isinstance(part, list):
        return sum(map(_estimate, part))
    return len(json.dumps(part)) // _CHARACTERS_PER_TOKEN


def _too_long(model: str) -> Fault:
    hint = "use a model with a longer context, or move part of the plan into a library"
    return Fault("model-context", f"the plan and what goes with it are too long for {model}", hint)


def _rejection(problem: anthropic.APIStatusError, role: Role, model: str, host: str) -> Fault:
    status = problem.status_code
    (key,) = credential().values()
    said = str(problem.api_message or "")
    # A short stand-in for a key, such as "x", is no secret, and would be found in ordinary words.
    said = shortened(said.replace(key, "[the key]") if len(key) >= 8 else said, 300)
    detail = f" (HTTP {status}{': ' * bool(said)}{said})"
    if status in (401, 403):
        return Fault("model-key", f"{host} refused the API key{detail}", "check ANTHROPIC_API_KEY")
    if status == 429:
        wait = problem.response.headers.get("retry-after", "")
        hint = f"wait {wait} s" if wait.isdecimal() else "wait a little"
        return Fault("model-rate-limit", f"the rate limit at {host} was reached{detail}", hint)
    if status == 413 or (status == 400 and ("too long" in said or "context" in said)):
        return _too_long(model)
    if status >= 500 or status == 408:
        return Fault("model-unreachable", f"the model server at {host} is failing or overloaded{detail}", "try later")
    advice = f"check `--{role}-model` and `--base-url`" if status == 404 else None
    return Fault("model-rejected", f"{host} rejected the {role.title()}'s request to {model}{detail}", advice)
