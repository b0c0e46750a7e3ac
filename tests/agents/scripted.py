"""A stand-in for the Messages API that gives prepared replies, and refuses requests that the real one would."""

import json
import threading
from base64 import b64decode
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from io import BytesIO
from itertools import count

import httpx2
from PIL import Image

from pacdsl.agents.models import Server
from pacdsl.agents.runs import Surroundings
from pacdsl.runtimes.run import execute

KEY = "made-up-key-for-tests"
NOWHERE = "http://127.0.0.1:9"
TOKENS_PER_CALL = 1110
_ids = count()

PLATE = """\
plan "Plate"
# Assumed: the holes are 40 mm apart.
param thickness: Length = 5mm in 2mm..10mm
param bolts: Int = 2 in 2..4
blank = box(x=60, y=30, z=thickness)
plate = blank |> drill(d=5, at=grid(bolts, 1, dx=40 / (bolts - 1), dy=1))
expect size(plate) ~= (60, 30, thickness)
expect count(plate, holes(d=5)) == 2
output plate
"""


def plate(**changes):
    """The plate with each keyword's first value replaced by its second."""
    text = PLATE
    for old, new in changes.values():
        assert old in text
        text = text.replace(old, new)
    return text


def reply(*content, stop="end_turn", **more):
    usage = {"input_tokens": 100, "output_tokens": 10, "cache_read_input_tokens": 1000}
    blocks = [{"type": "text", "text": part} if isinstance(part, str) else part for part in content]
    message = {"id": "msg", "type": "message", "role": "assistant", "model": "m", "content": blocks}
    return 200, {**message, "stop_reason": stop, "usage": usage, **more}


def plan(text, note=""):
    return reply(f"{note}\n```pac\n{text}```")


def edit(old, new, note=""):
    return reply(f"{note}\n```edit\n<<<<<<< OLD\n{old}\n=======\n{new}\n>>>>>>> NEW\n```")


def call(name, **given):
    return {"type": "tool_use", "id": f"toolu_{next(_ids)}", "name": name, "input": given}


def tools(*calls):
    return reply(*calls, stop="tool_use")


def verdict(decision="continue", score=5, problem=None, **more):
    scores = dict.fromkeys(("correctness", "consistency", "quality", "coherence"), score)
    findings = [{"step": "plate", "aspect": "correctness", "severity": "major", "problem": problem}] if problem else []
    return tools(
        call("verdict", decision=decision, summary=f"I say {decision}.", scores=scores, findings=findings, **more)
    )


def failure(status, message="no"):
    return status, {"type": "error", "error": {"type": "api_error", "message": message}}


def events_of(message):
    """A reply as the documented stream: blocks start empty, and arrive in pieces that may end anywhere."""
    usage = message.get("usage", {})
    opening = {**message, "content": [], "stop_reason": None, "usage": {**usage, "output_tokens": 1}}
    yield {"type": "message_start", "message": opening}
    for index, block in enumerate(message["content"]):
        kind, field, whole, empty = {
            "text": ("text_delta", "text", block.get("text"), {"text": ""}),
            "thinking": ("thinking_delta", "thinking", block.get("thinking"), {"thinking": "", "signature": ""}),
            "tool_use": ("input_json_delta", "partial_json", json.dumps(block.get("input")), {"input": {}}),
        }[block["type"]]
        yield {"type": "content_block_start", "index": index, "content_block": block | empty}
        yield {"type": "ping"}
        deltas = [{"type": kind, field: whole[start : start + 97]} for start in range(0, len(whole), 97)]
        deltas += [{"type": "signature_delta", "signature": block["signature"]}] if "signature" in block else []
        yield from ({"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas)
        yield {"type": "content_block_stop", "index": index}
    ending = {name: message.get(name) for name in ("stop_reason", "stop_sequence", "stop_details")}
    yield {"type": "message_delta", "delta": ending, "usage": {"output_tokens": usage.get("output_tokens", 0)}}
    yield {"type": "message_stop"}


def blocks_of(request):
    for message in request["messages"]:
        content = message["content"]
        for block in [{"type": "text", "text": content}] if isinstance(content, str) else content:
            yield block
            if block["type"] == "tool_result":
                yield from block["content"]


def text_of(request):
    return "\n".join(block["text"] for block in blocks_of(request) if block["type"] == "text")


def images_of(request):
    return [block["source"] for block in blocks_of(request) if block["type"] == "image"]


def _check(request):
    messages = request["messages"]
    assert request["stream"] is True
    assert [message["role"] for message in messages] == ["user", "assistant"] * (len(messages) // 2) + ["user"]
    assert all(block["text"].strip() for block in blocks_of(request) if block["type"] == "text")
    assert sum("cache_control" in block for block in [*request["system"], *blocks_of(request)]) <= 4
    # The limits on images are those of the API's guide to vision.
    sent = images_of(request)
    assert len(sent) <= 100 and len(json.dumps(request)) <= 32e6
    for source in sent:
        image = Image.open(BytesIO(b64decode(source["data"])))
        assert image.get_format_mimetype() == source["media_type"] and len(source["data"]) <= 5e6
        assert max(image.size) <= (2000 if len(sent) > 20 else 8000)
    for said, answer in zip(messages[1::2], messages[2::2], strict=True):
        asked = [block["id"] for block in blocks_of({"messages": [said]}) if block["type"] == "tool_use"]
        assert [result["tool_use_id"] for result in answer["content"][: len(asked)]] == asked


class Script:
    """A reply is a status and a body, an exception to raise, or a function that gives one of those.

    A body is a message, which is streamed; an error; bytes; or the events of a stream.
    """

    def __init__(self, *replies):
        self.replies, self.requests = list(replies), []

    @property
    def roles(self):
        return "".join("C" if "tools" in request else "P" for request in self.requests)

    def answer(self, body):
        self.requests.append(json.loads(body))
        _check(self.requests[-1])
        assert self.replies, f"one call too many: {self.roles}"
        answer = self.replies.pop(0)
        answer = answer() if callable(answer) else answer
        if isinstance(answer, BaseException):
            raise answer
        status, content = answer
        if isinstance(content, bytes):
            return status, _HEADERS, [content]
        if isinstance(content, dict) and content.get("type") != "message":
            return status, _HEADERS, [json.dumps(content).encode()]
        events = events_of(content) if isinstance(content, dict) else content
        stream = (f"event: {event['type']}\ndata: {json.dumps(event)}\n\n".encode() for event in events)
        return status, {"content-type": "text/event-stream; charset=utf-8"}, stream

    def around(self, **more):
        """Through the real SDK, and with the kernel in this process."""

        def handle(request):
            status, headers, chunks = self.answer(request.content)
            return httpx2.Response(status, content=iter(chunks), headers=headers)

        server = Server(NOWHERE, httpx2.Client(transport=httpx2.MockTransport(handle)))
        return Surroundings(**{"server": server, "runner": execute, **more})

    @contextmanager
    def serving(self):
        """Gives its address on loopback."""
        script = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                status, headers, chunks = script.answer(self.rfile.read(int(self.headers["content-length"])))
                head = "".join(f"{name}: {value}\r\n" for name, value in headers.items())
                with suppress(ConnectionError):
                    self.wfile.write(f"HTTP/1.0 {status} -\r\n{head}\r\n".encode())
                    for chunk in chunks:
                        self.wfile.write(chunk)

        with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
            threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
            try:
                yield f"http://127.0.0.1:{server.server_port}"
            finally:
                server.shutdown()


_HEADERS = {"content-type": "application/json", "retry-after-ms": "1"}


def made_up_environment(monkeypatch):
    """So that no test can reach a real server, or use a real key."""
    for name in ("ANTHROPIC_AUTH_TOKEN", "PACDSL_PLANNER_MODEL", "PACDSL_CRITIC_MODEL"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("ANTHROPIC_BASE_URL", NOWHERE)
    monkeypatch.setenv("ANTHROPIC_API_KEY", KEY)
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
