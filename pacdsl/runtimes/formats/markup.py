"""Users' text and colours in XML."""

from __future__ import annotations

import re
from collections.abc import Sequence
from html import escape

NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def text(value: str) -> str:
    """The text escaped for an element's content, or for a value in double quotes."""
    # lib3mf, which many programs read 3MF with, refuses the numeric reference that `escape` makes of an apostrophe.
    return escape(NOT_IN_XML.sub("\ufffd", value), quote=False).replace('"', "&quot;")


def hex_color(channels: Sequence[float]) -> str:
    return "#" + "".join(f"{round(channel * 255):02X}" for channel in channels)
