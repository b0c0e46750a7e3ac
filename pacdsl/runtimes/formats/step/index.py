"""What can be learned of a STEP file quickly and with no kernel: its names, and the files that it refers to."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

from pacdsl.dsl.host import StepIndex

_NAMED = (b"PRODUCT", b"NEXT_ASSEMBLY_USAGE_OCCURRENCE", b"_BREP", b"BREP_WITH_VOIDS", b"SHELL_BASED_SURFACE_MODEL")
_REFERRING = (b"DOCUMENT", b"DOCUMENT_FILE", b"APPLIED_EXTERNAL_IDENTIFICATION_ASSIGNMENT")
_TEXT = rb"\s*(?:'((?:[^']|'')*)'|\$)\s*"
_FIRST_TEXTS = rb"\s*\(" + _TEXT + rb"(?:," + _TEXT + rb")?"
_ESCAPE = re.compile(r"\\X([24])\\([0-9A-F]*)\\X0\\|\\X\\([0-9A-F]{2})|\\S\\(.)|''|\\\\")


@lru_cache(maxsize=64)
def step_index(path: Path, digest: str) -> StepIndex:
    data = path.read_bytes()
    files = [text for text in _texts(data, _REFERRING) if text.lower().endswith((".step", ".stp"))]
    return StepIndex(tuple(dict.fromkeys(_texts(data, _NAMED))), tuple(dict.fromkeys(files)))


def _texts(data: bytes, keywords: tuple[bytes, ...]) -> Iterator[str]:
    """The first two fields of each such record, where they are text."""
    for keyword in keywords:
        for record in re.finditer(keyword + _FIRST_TEXTS, data):
            for field in filter(None, record.groups()):
                yield _ESCAPE.sub(_unescaped, re.sub(r"[\r\n]", "", field.decode(errors="replace"))).strip()


def _unescaped(escape: re.Match[str]) -> str:
    width, digits, byte, shifted = escape.groups()
    if width:
        return bytes.fromhex(digits[: len(digits) // 2 * 2]).decode(f"utf-{8 * int(width)}-be", errors="replace")
    return chr(int(byte, 16)) if byte else chr(ord(shifted) % 128 + 128) if shifted else escape[0][0]
