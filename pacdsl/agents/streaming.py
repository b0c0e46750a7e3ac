"""A model's reply, put together from the events of its stream."""

from __future__ import annotations

from collections import defaultdict
from contextlib import suppress
from typing import Any

from pydantic import BaseModel
from pydantic_core import from_json

# By the type of a delta: the field that holds its piece.
_PIECES = {
    "text_delta": "text",
    "thinking_delta": "thinking",
    "signature_delta": "signature",
    "input_json_delta": "partial_json",
}


class Usage(BaseModel):
    input_tokens: int | None = None
    output_tokens: int | None = None
    cache_read_input_tokens: int | None = None
    cache_creation_input_tokens: int | None = None


class ContentBlock(BaseModel, extra="allow"):
    type: str
    text: str = ""


class Message(BaseModel):
    """The SDK doesn't validate what it is sent, and its own assembling needs fields that local servers leave out."""

    content: list[ContentBlock]
    stop_reason: str | None = None
    stop_details: dict[str, Any] | None = None
    usage: Usage = Usage()


class _Event(BaseModel):
    type: str
    index: int = 0
    message: Message | None = None
    content_block: dict[str, Any] = {}
    delta: dict[str, Any] = {}
    usage: Usage = Usage()


class Incoming:
    """What has arrived of one reply. Its methods raise a ValueError for what no Messages API would send."""

    def __init__(self) -> None:
        self.usage = Usage()
        self.doing = "waiting for the model"
        self.ended = False
        self._blocks: dict[int, dict[str, Any]] = {}
        self._pieces: defaultdict[tuple[int, str], list[str]] = defaultdict(list)
        self._ending: dict[str, Any] = {}

    def add(self, data: Any) -> None:
        """Events and deltas of unknown types are passed over, as the API's documentation asks."""
        event = _Event.model_validate(data)
        if event.type == "message_start" and event.message:
            self.usage = event.message.usage
        elif event.type == "content_block_start":
            self._blocks[event.index] = event.content_block
            self.doing = "still thinking" if event.content_block.get("type") == "thinking" else "still writing"
        elif event.type == "content_block_delta" and (field := _PIECES.get(str(event.delta.get("type")))):
            if event.index not in self._blocks or not isinstance(piece := event.delta.get(field), str):
                raise ValueError("a delta fits no block")
            self._pieces[event.index, field].append(piece)
        elif event.type == "message_delta":
            self._ending |= event.delta
            # These counts are totals, and one that is left out stays as it was.
            self.usage = self.usage.model_copy(update=event.usage.model_dump(exclude_none=True))
        elif event.type == "message_stop":
            self.ended = True

    def whole(self, body: bytes) -> Message:
        """For a server or a proxy that doesn't stream."""
        message = Message.model_validate_json(body)
        self.usage, self.ended = message.usage, True
        return message

    def message(self) -> Message:
        for (index, field), pieces in self._pieces.items():
            block = self._blocks[index]
            if field != "partial_json":
                block[field] = "".join([str(block.get(field) or ""), *pieces])
                continue
            # A call that was cut off keeps its empty input, which no tool accepts.
            with suppress(ValueError):
                block["input"] = from_json("".join(pieces))
        blocks = [self._blocks[index] for index in sorted(self._blocks)]
        content = [{"input": {}} | block if block.get("type") == "tool_use" else block for block in blocks]
        return Message.model_validate({**self._ending, "content": content, "usage": self.usage})
