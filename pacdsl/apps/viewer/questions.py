"""Reading the page's requests."""

from __future__ import annotations

import json
from collections.abc import Callable
from typing import Any

from starlette.exceptions import HTTPException
from starlette.requests import Request

from pacdsl.dsl.limits import NUMBER_SIZE


def _text(value: Any) -> bool:
    return isinstance(value, str)


def _index(value: Any) -> bool:
    return isinstance(value, int) and value >= 0


def _point(value: Any) -> bool:
    numbers = isinstance(value, list) and all(isinstance(each, int | float) for each in value)
    return numbers and len(value) == 3 and all(abs(each) < NUMBER_SIZE for each in value)


_FIELDS: dict[str, Callable[[Any], bool]] = {
    **dict.fromkeys(("text", "revision", "id", "layer", "key", "extension"), _text),
    "values": lambda value: isinstance(value, dict) and all(map(_text, value.values())),
    "known": lambda value: isinstance(value, list) and all(map(_text, value)),
    "item": _index,
    "index": _index,
    "near": _point,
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
        if not (isinstance(body, dict) and _FIELDS[name](body.get(name))):
            raise HTTPException(400, f"the request's `{name}` is missing or malformed")
    return {name: body[name] for name in names}
