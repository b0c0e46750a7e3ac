"""Asking a model through the Messages API. Every way in which that fails becomes a Fault."""

from __future__ import annotations

import json
import os
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future, wait
from functools import cached_property
from time import monotonic
from typing import TYPE_CHECKING, Any, NamedTuple
from urllib.parse import urlsplit

from pydantic_core import from_json

from pacdsl.agents import limits
from pacdsl.agents.failures import Passing, ServerError, too_long
from pacdsl.agents.record import Call
from pacdsl.agents.settings import Role, Settings
from pacdsl.agents.streaming import Incoming, Message, Usage
from pacdsl.dsl.diagnostics import Fault

if TYPE_CHECKING:
    import anthropic
    import httpx2

Block = dict[str, Any]
CACHED = {"cache_control": {"type": "ephemeral"}}
_CHARACTERS_PER_TOKEN = 3
_TOKENS_PER_IMAGE = 2000
_LEAST_REPLY_TOKENS = 1000
_CONNECT_SECONDS = 10.0
_FIRST_WAIT_SECONDS = 1.0
_LONGEST_WAIT_SECONDS = 60.0
_TICK_SECONDS = 0.1
_NEWS_SECONDS = 30.0
_CHECK_THE_ADDRESS = "check the connection, and `--base-url` or ANTHROPIC_BASE_URL"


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
        return "\n".join(block["text"] for block in self.content if block["type"] == "text")

    @property
    def tool_calls(self) -> list[Block]:
        return [block for block in self.content if block["type"] == "tool_use"]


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
    """Adds each call to `calls`, and then tells `on_call`. `tell` hears of each long wait, and of each time that a
    model is asked again. Setting `stop` ends the call that is under way."""

    def __init__(
        self,
        settings: Settings,
        server: Server,
        calls: list[Call],
        on_call: Callable[[], None] = lambda: None,
        *,
        tell: Callable[[str], None] = lambda news: None,
        stop: threading.Event | None = None,
    ) -> None:
        self._settings, self._server, self._calls, self._on_call = settings, server, calls, on_call
        self.tell, self._stop = tell, stop or threading.Event()
        # By model: the longest reply that its server hasn't refused.
        self._longest: dict[str, int] = {}

    @cached_property
    def _client(self) -> anthropic.Anthropic:
        key: dict[str, Any] = credential()
        address = self._server.base_url or os.environ.get("ANTHROPIC_BASE_URL")
        if address is not None and not _is_web_address(address):
            hint = "set `--base-url` or ANTHROPIC_BASE_URL to one such as http://localhost:8080"
            raise Fault("model-unreachable", "the model server's address is not an http or https URL", hint)
        import anthropic

        # The SDK's own retries are silent, and would start a slow reply all over again.
        return anthropic.Anthropic(
            **key,
            base_url=address,
            http_client=self._server.http_client,
            timeout=anthropic.Timeout(self._settings.reply_timeout, connect=_CONNECT_SECONDS),
            max_retries=0,
        )

    @property
    def _host(self) -> str:
        return self._client.base_url.netloc.decode()

    def close(self) -> None:
        if "_client" in vars(self) and self._server.http_client is None:
            self._client.close()

    def ask(self, role: Role, system: str, messages: Sequence[Block], tools: Sequence[Block] = ()) -> Reply:
        model = self._settings.planner_model if role == "planner" else self._settings.critic_model
        request: dict[str, Any] = {"model": model, "system": [text_block(system) | CACHED], "messages": list(messages)}
        request |= {"tools": list(tools)} if tools else {}
        request |= {"output_config": {"effort": self._settings.effort}} if self._settings.effort else {}
        message, allowance = self._persist(role, request)
        if message.stop_reason == "refusal":
            why = (message.stop_details or {}).get("explanation")
            words = f"the {role.title()} declined the request" + (f": {why}" if why else "")
            raise Fault("model-refused", words, "word the request another way")
        if message.stop_reason == "model_context_window_exceeded":
            raise too_long(model)
        content = [
            block.model_dump(exclude_unset=True) for block in message.content if block.type != "text" or block.text
        ]
        reply = Reply(content, message.stop_reason == "max_tokens")
        if reply.truncated and allowance < self._longest[model]:
            raise self._over_budget(role)
        if reply.truncated and not (reply.text or reply.tool_calls):
            words = f"the {role.title()} was still thinking when its reply was cut off"
            raise Fault("model-truncated", words, "lower `--effort`, or give a local model a longer context")
        return reply

    def _persist(self, role: Role, request: dict[str, Any]) -> tuple[Message, int]:
        """The reply, and the tokens that it was allowed."""
        model, failures = request["model"], 0
        while True:
            allowance = min(self._tokens_left(role, request), self._longest.setdefault(model, limits.REPLY_TOKENS))
            try:
                return self._call(role, request | {"max_tokens": allowance}), allowance
            except ServerError as error:
                # A local server can't be asked for its limit, and a refused request costs nothing.
                if error.wants_a_shorter_reply and allowance // 2 >= _LEAST_REPLY_TOKENS:
                    self._longest[model] = allowance // 2
                    self.tell(f"{model} allows no reply of {allowance:,} tokens; asking for half")
                    continue
                fault = error.fault(role, model, self._host, *credential().values())
            except Passing as passing:
                fault = passing
            if not isinstance(fault, Passing) or failures == limits.RETRIES:
                raise fault
            if (seconds := fault.wait or _FIRST_WAIT_SECONDS * 2**failures) > _LONGEST_WAIT_SECONDS:
                raise fault
            failures += 1
            self.tell(f"{fault.message}; asking again in {seconds:.0f} s")
            self._stop.wait(seconds)

    def _tokens_left(self, role: Role, request: dict[str, Any]) -> int:
        left = self._settings.budget - sum(call.tokens for call in self._calls) - _estimate(request)
        if left < _LEAST_REPLY_TOKENS:
            raise self._over_budget(role)
        return left

    def _over_budget(self, role: Role) -> Fault:
        spent, budget = sum(call.tokens for call in self._calls), self._settings.budget
        message = f"{spent:,} of the budget of {budget:,} tokens are spent, which leaves too few for the {role.title()}"
        return Fault("token-budget", message, "allow more with `--budget TOKENS`")

    def _call(self, role: Role, request: dict[str, Any]) -> Message:
        """The reply is read on a thread, so that a silent server holds up neither the time limit nor a stop."""
        client, incoming, abandoned = self._client, Incoming(), threading.Event()
        reply: Future[Message] = Future()

        def read() -> None:
            try:
                reply.set_result(self._read(client, request, incoming, abandoned))
            except BaseException as problem:
                reply.set_exception(problem)

        self._heed_stop()
        threading.Thread(target=read, daemon=True).start()
        started = told = monotonic()
        try:
            while not wait([reply], _TICK_SECONDS).done:
                self._heed_stop()
                if monotonic() - started > self._settings.reply_timeout:
                    raise self._too_slow()
                if monotonic() - told > _NEWS_SECONDS:
                    told = monotonic()
                    self.tell(f"{role.title()}, {incoming.doing} after {told - started:.0f} s")
            return reply.result()
        finally:
            abandoned.set()
            # A reply that broke off has been paid for too.
            if incoming.ended or incoming.usage != Usage():
                self._record(role, request["model"], incoming.usage, monotonic() - started)

    def _read(
        self, client: anthropic.Anthropic, request: dict[str, Any], incoming: Incoming, abandoned: threading.Event
    ) -> Message:
        import anthropic
        import httpx2

        try:
            with client.messages.with_streaming_response.create(**request, stream=True) as streamed:
                response = streamed.http_response
                if "text/event-stream" not in response.headers.get("content-type", ""):
                    return incoming.whole(response.read())
                for event in anthropic.Stream.raw_events(response):
                    data = from_json(event.data or '{"type": "ping"}')
                    if event.event == "error" or (isinstance(data, dict) and "error" in data):
                        raise ServerError(data)
                    incoming.add(data)
                    if incoming.ended:
                        return incoming.message()
                    if abandoned.is_set():
                        break
        except anthropic.APIStatusError as problem:
            raise ServerError(problem.body, problem.status_code, problem.response.headers) from None
        except (anthropic.APIConnectionError, httpx2.RequestError) as problem:
            if any(isinstance(cause, httpx2.ReadTimeout) for cause in (problem, problem.__cause__)):
                raise self._too_slow() from None
            if isinstance(problem, anthropic.APIConnectionError):
                message = f"the model server at {self._host} can't be reached"
                raise Passing("model-unreachable", message, _CHECK_THE_ADDRESS) from None
        except ValueError:
            hint = "`--base-url` or ANTHROPIC_BASE_URL must name a server that speaks the Messages API"
            raise Fault("model-nonsense", f"what {self._host} sent back is not a model's reply", hint) from None
        raise Passing("model-unreachable", f"the reply from {self._host} broke off", _CHECK_THE_ADDRESS)

    def _heed_stop(self) -> None:
        if self._stop.is_set():
            raise Fault("cancelled", "the run was stopped")

    def _too_slow(self) -> Fault:
        message = f"the model at {self._host} didn't answer in time: {self._settings.reply_timeout:g} s are allowed"
        return Fault("model-unreachable", message, "allow more with `--reply-timeout SECONDS`, or lower `--effort`")

    def _record(self, role: Role, model: str, usage: Usage, seconds: float) -> None:
        self._calls.append(
            Call(
                role=role,
                model=model,
                input_tokens=usage.input_tokens or 0,
                output_tokens=usage.output_tokens or 0,
                cache_read_tokens=usage.cache_read_input_tokens or 0,
                cache_write_tokens=usage.cache_creation_input_tokens or 0,
                seconds=round(seconds, 3),
            )
        )
        self._on_call()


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
