"""Reading the page's requests."""

from __future__ import annotations

import json
import re
from collections.abc import Callable
from typing import Any

from starlette.exceptions import HTTPException
from starlette.requests import Request

from pacdsl.dsl.limits import NUMBER_SIZE


def _text(value: Any) -> bool:
    return isinstance(value, str)


def _index(value: Any) -> bool:
    return isinstance(value, int) and 0 <= value < 2**31


def _point(value: Any) -> bool:
    numbers = isinstance(value, list) and all(isinstance(coordinate, int | float) for coordinate in value)
    return numbers and len(value) == 3 and all(abs(coordinate) < NUMBER_SIZE for coordinate in value)


def _objects(value: Any, *fields: str) -> bool:
    return isinstance(value, list) and all(_has(member, name) for member in value for name in fields)


def _has(body: Any, name: str) -> bool:
    return isinstance(body, dict) and _FIELDS[name](body.get(name))


def _base64(value: Any) -> bool:
    return _text(value) and len(value) % 4 == 0 and bool(re.fullmatch(r"[A-Za-z0-9+/]*={0,2}", value))


_FIELDS: dict[str, Callable[[Any], bool]] = {
    **dict.fromkeys(("text", "revision", "id", "layer", "key", "extension"), _text),
    "values": lambda value: isinstance(value, dict) and all(map(_text, value.values())),
    **dict.fromkeys(("known", "outputs"), lambda value: isinstance(value, list) and all(map(_text, value))),
    **dict.fromkeys(("name", "typed", "trigger", "words", "before", "theirs"), _text),
    **dict.fromkeys(("item", "index", "line", "character"), _index),
    "picks": lambda value: _objects(value, "layer", "key", "item", "index", "near") and len(value) == 2,
    "pictures": lambda value: _objects(value, "name", "data"),
    "data": _base64,
    "near": _point,
    **dict.fromkeys(("plan", "units", "guid"), _text),
    "tolerance": lambda value: isinstance(value, int | float) and 0 < value < NUMBER_SIZE,
    "selected": lambda value: _objects(value, "guid", "name", "layer") and bool(value),
    "blocks": lambda value: _objects(value, "guid"),
}


async def read_question(request: Request, *names: str) -> dict[str, Any]:
    """Just those fields of a JSON object."""
    try:
        body = await request.json()
        # JSON can spell half a character, which no file can hold.
        json.dumps(body, ensure_ascii=False).encode()
    except (ValueError, RecursionError):
        raise HTTPException(400, "the request is not JSON in UTF-8") from None
    for name in names:
        if not _has(body, name):
            raise HTTPException(400, f"the request's `{name}` is missing or malformed")
    return {name: body[name] for name in names}
