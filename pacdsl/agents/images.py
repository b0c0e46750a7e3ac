"""A person's sketches and photographs."""

from __future__ import annotations

import warnings
from base64 import b64encode
from collections.abc import Iterable, Mapping
from io import BytesIO
from pathlib import Path
from typing import Any

from pacdsl.agents import limits
from pacdsl.agents.record import digest
from pacdsl.dsl.diagnostics import Fault

# Enough to read a dimension written on a sketch, and far below the API's limit on an image's size.
_LONGEST_SIDE = 1568


def prepare(paths: Iterable[str | Path]) -> dict[str, bytes]:
    """Upright, opaque JPEGs without metadata, under names made from their content."""
    return {f"{digest(content)[:16]}.jpg": content for content in (_prepared(Path(each)) for each in paths)}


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
        each
        for number, content in enumerate(images.values(), start=1)
        for each in captioned(f"Image {number} from the person:", b64encode(content).decode(), "image/jpeg")
    ]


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
            picture = (upright.point(lambda level: level / 257) if upright.mode == "I;16" else upright).convert("RGBA")
    except Image.DecompressionBombError:
        raise too_large from None
    except (OSError, ValueError, SyntaxError) as problem:
        why = getattr(problem, "strerror", None) or "it is damaged, or not an image"
        hint = "give a PNG, JPEG, GIF, WebP, BMP or TIFF file"
        raise Fault("image-unreadable", f"{path} can't be read: {why}", hint) from None
    picture.thumbnail((_LONGEST_SIDE, _LONGEST_SIDE))
    # Dark lines on nothing would otherwise come out as a black page.
    page = Image.new("RGB", picture.size, "white")
    page.paste(picture, mask=picture)
    stream = BytesIO()
    page.save(stream, "JPEG", quality=92)
    return stream.getvalue()
