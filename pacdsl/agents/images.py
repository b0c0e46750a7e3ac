"""A person's sketches and photographs."""

from __future__ import annotations

import math
import warnings
from base64 import b64encode
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pacdsl.agents import limits
from pacdsl.agents.record import digest
from pacdsl.dsl.diagnostics import Fault

if TYPE_CHECKING:
    from PIL import Image

# The Messages API scales down a longer one, for some models.
_LONGEST_SENT = 1568
# An A2 sheet scanned at 300 dots an inch, for zooming into.
_LONGEST_KEPT = 7016
_MOST_ENLARGEMENT = 4
EXTENSIONS = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".bmp", ".tif", ".tiff")


def prepare(paths: Iterable[str | Path]) -> dict[str, bytes]:
    """Upright, opaque JPEGs without metadata, under names made from their content."""
    return {f"{digest(content)[:16]}.jpg": content for content in (_prepared(Path(path)) for path in paths)}


def saved(folder: Path, names: Iterable[str]) -> dict[str, bytes]:
    try:
        return {name: (folder / name).read_bytes() for name in names}
    except OSError as problem:
        message = f"the saved image {problem.filename} can't be read: {problem.strerror}"
        raise Fault("image-unreadable", message, "put it back, or delete the saved runs that use it") from None


def within_limit(images: dict[str, bytes]) -> dict[str, bytes]:
    if len(images) > limits.IMAGES:
        raise Fault("limit", f"a request has {len(images)} images, and the limit is {limits.IMAGES}")
    return images


def blocks(images: Mapping[str, bytes]) -> list[dict[str, Any]]:
    return [
        block
        for number, content in enumerate(images.values(), start=1)
        for block in jpeg_blocks(f"Image {number} from the person:", _reduced(content))
    ]


def jpeg_blocks(caption: str, content: bytes) -> list[dict[str, Any]]:
    return captioned(caption, b64encode(content).decode(), "image/jpeg")


def enlarged(content: bytes, region: Sequence[float], turn: int) -> bytes:
    """`region` is the left, top, right and bottom as fractions. `turn` is in degrees clockwise."""
    from PIL import Image

    whole = Image.open(BytesIO(content))
    left, top, right, bottom = (share * side for share, side in zip(region, whole.size * 2, strict=True))
    part = whole.crop((int(left), int(top), math.floor(right - 1e-9) + 1, math.floor(bottom - 1e-9) + 1))
    factor = min(_LONGEST_SENT / max(*part.size, 1), _MOST_ENLARGEMENT)
    size = (max(round(part.width * factor), 1), max(round(part.height * factor), 1))
    return _jpeg(part.resize(size, Image.Resampling.LANCZOS).rotate(-turn, expand=True))


@lru_cache(limits.IMAGES)
def _reduced(content: bytes) -> bytes:
    from PIL import Image

    if max((picture := Image.open(BytesIO(content))).size) <= _LONGEST_SENT:
        return content
    picture.thumbnail((_LONGEST_SENT, _LONGEST_SENT))
    return _jpeg(picture)


def captioned(caption: str, base64: str, media_type: str = "image/png") -> list[dict[str, Any]]:
    return [
        {"type": "text", "text": caption},
        {"type": "image", "source": {"type": "base64", "media_type": media_type, "data": base64}},
    ]


def _prepared(path: Path) -> bytes:
    from PIL import Image, ImageOps

    too_large = Fault(
        "limit",
        f"{path} is past the limit for an image: {limits.IMAGE_BYTES:,} bytes and {limits.IMAGE_PIXELS:,} pixels",
    )
    try:
        if path.stat().st_size > limits.IMAGE_BYTES:
            raise too_large
        with (
            warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning),
            Image.open(path, formats=("PNG", "JPEG", "GIF", "WEBP", "BMP", "TIFF")) as given,
        ):
            if given.width * given.height > limits.IMAGE_PIXELS:
                raise too_large
            upright = ImageOps.exif_transpose(given)
            # Converting a 16-bit scan would clip nearly all of it to white.
            if upright.mode.startswith("I;16"):
                upright = upright.convert("I").point(lambda level: level / 257)
            picture = upright.convert("RGBA")
    except Image.DecompressionBombError:
        raise too_large from None
    except (OSError, ValueError, SyntaxError) as problem:
        why = getattr(problem, "strerror", None) or "it is damaged, or not an image"
        hint = "give a PNG, JPEG, GIF, WebP, BMP or TIFF file"
        raise Fault("image-unreadable", f"{path} can't be read: {why}", hint) from None
    picture.thumbnail((_LONGEST_KEPT, _LONGEST_KEPT))
    # Dark lines on nothing would otherwise come out as a black page.
    page = Image.new("RGB", picture.size, "white")
    page.paste(picture, mask=picture)
    return _jpeg(page)


def _jpeg(picture: Image.Image) -> bytes:
    stream = BytesIO()
    picture.save(stream, "JPEG", quality=92)
    return stream.getvalue()
