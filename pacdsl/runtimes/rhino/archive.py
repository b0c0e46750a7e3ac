"""The bytes of openNURBS objects.

rhino3dm can neither build trims nor read their curves, but it decodes and encodes whole objects. So a Brep is written,
and read, as archive bytes: nested little-endian chunks.
"""

from __future__ import annotations

import struct
from base64 import b64decode, b64encode
from collections.abc import Sequence
from functools import cache
from typing import Any
from uuid import UUID
from zlib import crc32

import rhino3dm

UNSET = -1.23432101234321e308
EMPTY_BOX = struct.pack("<6d", 1, 0, 0, -1, 0, 0)

_HEADER = struct.Struct("<Iq")
_OBJECT, _CLASS_ID, _CLASS_DATA, _OBJECT_END, _ANONYMOUS = 0x00027FFA, 0x0002FFFB, 0x0002FFFC, 0x80027FFF, 0x40008000
_HAS_CRC, _HAS_NO_BODY = 0x8000, 0x80000000
_CLASSES = {
    "Brep": UUID("60B5DBC5-E660-11D3-BFE4-0010830122F0").bytes_le,
    "LineCurve": UUID("4ED7D4DB-E947-11D3-BFE5-0010830122F0").bytes_le,
    "ArcCurve": UUID("CF33BE2A-09B4-11D4-BFFB-0010830122F0").bytes_le,
    "NurbsCurve": UUID("4ED7D4DD-E947-11D3-BFE5-0010830122F0").bytes_le,
    "NurbsSurface": UUID("4ED7D4DE-E947-11D3-BFE5-0010830122F0").bytes_le,
    "PlaneSurface": UUID("4ED7D4DF-E947-11D3-BFE5-0010830122F0").bytes_le,
    "RevSurface": UUID("A16220D3-163B-11D4-8000-0010830122F0").bytes_le,
}


class Chunk(bytes):
    """A finished chunk. The checksum of the chunk around it leaves it out."""


def ints(*values: int) -> bytes:
    return struct.pack(f"<{len(values)}i", *values)


def doubles(*values: float) -> bytes:
    return struct.pack(f"<{len(values)}d", *values)


def counted(values: Sequence[int]) -> bytes:
    return ints(len(values), *values)


def version(major: int, minor: int) -> bytes:
    return bytes([major * 16 + minor])


def _chunk(code: int, parts: Sequence[bytes]) -> Chunk:
    body = b"".join(parts)
    if code & _HAS_CRC:
        body += crc32(b"".join([part for part in parts if type(part) is not Chunk])).to_bytes(4, "little")
    return Chunk(_HEADER.pack(code, len(body)) + body)


def anonymous(*parts: bytes) -> Chunk:
    return _chunk(_ANONYMOUS, parts)


@cache
def _class_id(name: str) -> Chunk:
    return _chunk(_CLASS_ID, [_CLASSES[name]])


def archived(class_name: str, *data: bytes) -> Chunk:
    return _chunk(_OBJECT, [_class_id(class_name), _chunk(_CLASS_DATA, data), Chunk(_HEADER.pack(_OBJECT_END, 0))])


@cache
def _envelope() -> dict[str, Any]:
    return {**rhino3dm.Point(rhino3dm.Point3d(0, 0, 0)).Encode(), "archive3dm": 60}


def decoded(data: bytes) -> Any:
    """The rhino3dm object, or None if openNURBS can't read it."""
    return rhino3dm.CommonObject.Decode({**_envelope(), "data": b64encode(data).decode()})


class Cursor:
    def __init__(self, data: bytes, position: int = 0) -> None:
        self._data = data
        self._position = position

    def take(self, layout: str) -> tuple[Any, ...]:
        values = struct.unpack_from(layout, self._data, self._position)
        self._position += struct.calcsize(layout)
        return values

    def integer(self) -> int:
        return int(self.take("<i")[0])

    def integers(self) -> list[int]:
        return list(self.take(f"<{self.integer()}i"))

    def inside(self) -> Cursor:
        """Steps over the next chunk, and gives a cursor at the start of its body."""
        code, length = self.take(_HEADER.format)
        body = Cursor(self._data, self._position)
        self._position += 0 if code & _HAS_NO_BODY else length
        return body

    def chunk(self) -> Chunk:
        start = self._position
        self.inside()
        return Chunk(self._data[start : self._position])


def class_data(geometry: Any) -> Cursor:
    """A cursor just past the version byte of an object's own data."""
    whole = Cursor(b64decode(geometry.Encode()["data"])).inside()
    whole.inside()
    data = whole.inside()
    data.take("<B")
    return data
