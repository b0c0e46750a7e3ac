"""The views, the section and the size that a user asks for. This module is light, so that a client may import it."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, cast

from pacdsl.compiler.instructions import Vec
from pacdsl.dsl import spelling
from pacdsl.dsl.diagnostics import Fault
from pacdsl.dsl.shortening import shortened
from pacdsl.dsl.units import LENGTH_UNITS
from pacdsl.runtimes.formats.targets import Target
from pacdsl.runtimes.messages import Picture, Request

# The direction from the model to the eye.
VIEWS: dict[str, Vec] = {
    "iso": (1.0, -1.0, 1.0),
    "front": (0.0, -1.0, 0.0),
    "top": (0.0, 0.0, 1.0),
    "right": (1.0, 0.0, 0.0),
    "back": (0.0, 1.0, 0.0),
    "bottom": (0.0, 0.0, -1.0),
    "left": (-1.0, 0.0, 0.0),
    "iso-back": (-1.0, 1.0, 1.0),
    "iso-below": (1.0, -1.0, -1.0),
}
View = str | Vec
USUAL_SIZE = (1400, 900)
_SIDE_PIXELS = range(16, 4097)
_MOST_VIEWS = 16
_LENGTH = re.compile(rf"(.*?)\s*({'|'.join(LENGTH_UNITS)})?")


class Section(NamedTuple):
    """Takes away what lies on the side that `normal` points to."""

    point: Vec
    normal: Vec


def named_view(name: str) -> Vec:
    if name not in VIEWS:
        meant = spelling.nearest(name, VIEWS)
        hint = f"did you mean `{meant}`? " * bool(meant) + f"The views are {', '.join(VIEWS)}, or a direction: 1,-2,0.5"
        raise Fault("picture-invalid", f"there is no view named {shortened(name, 40)!r}", hint)
    return VIEWS[name]


def check_limits(views: int, size: tuple[int, int]) -> None:
    if any(side not in _SIDE_PIXELS for side in size):
        sides = f"{_SIDE_PIXELS[0]} to {_SIDE_PIXELS[-1]}"
        raise Fault("picture-invalid", f"a picture can't be {size[0]}×{size[1]}", f"each side may be {sides} pixels")
    if views > _MOST_VIEWS:
        raise Fault("picture-invalid", f"a picture can't have {views} views", f"the most is {_MOST_VIEWS}")


def picture_of(
    views: str | Iterable[str | Sequence[float]],
    section: str | Sequence[Sequence[float]] | None,
    size: str | Sequence[int] | None,
    hidden_lines: bool,
    bare: bool,
) -> Picture:
    """What was chosen, with any numbers written as they are on the command line."""

    def written(value: Any, separator: str = ",") -> str:
        return separator.join(map(written, value)) if isinstance(value, tuple | list) else str(value)

    chosen = {
        "views": [written(view) for view in ([views] if isinstance(views, str) else views)],
        "section": section is not None and written(section, ":"),
        "size": size is not None and written(size, "x"),
        "hidden_lines": hidden_lines,
        "bare": bare,
    }
    return cast(Picture, {name: value for name, value in chosen.items() if value not in (False, [])})


def check_picture(request: Request) -> None:
    """Finds what can be found before the plan is built."""
    if not (picture := request.get("picture")):
        return
    if not any(Target.of(name).extension == ".png" for name in request.get("files", ())):
        option = next(iter(picture)).replace("_", "-").replace("views", "view")
        raise Fault("picture-invalid", f"`--{option}` is for a picture, and none is written", "add `-o NAME.png`")
    check_limits(len(views_in(picture)), size_in(picture))
    section_in(picture, "mm", (0.0, 0.0, 0.0))


def views_in(picture: Picture) -> list[View]:
    views: list[View] = []
    for text in picture.get("views", ()):
        if re.search(r"\d", text):
            views.append(_direction(text, "a view"))
        else:
            for name in text.lower().replace(",", " ").split() or [text]:
                named_view(name)
                views.append(name)
    return views


def size_in(picture: Picture) -> tuple[int, int]:
    if "size" not in picture:
        return USUAL_SIZE
    if not (found := re.fullmatch(r"\s*([0-9]{1,9})\s*[xX×,]\s*([0-9]{1,9})\s*", picture["size"])):
        message = f"{shortened(picture['size'], 40)!r} is no size for a picture"
        raise Fault("picture-invalid", message, "give its width and height in pixels: 1920x1080")
    return int(found[1]), int(found[2])


def section_in(picture: Picture, unit: str, middle: Vec) -> Section | None:
    """A plane that is square to an axis takes away the side that the first view looks at."""
    if "section" not in picture:
        return None
    text = picture["section"].strip().lower()
    point, colon, normal = text.partition(":")
    if colon and (place := _numbers(point, 3, unit)):
        return Section((place[0], place[1], place[2]), _direction(normal, "a section"))
    name, equals, level = (part.strip() for part in text.partition("="))
    if name not in ("x", "y", "z") or (equals and not _numbers(level, 1, unit)):
        hint = "write `y=0`, `z=1.2m`, `x` for the middle, or a point and a normal: `0,0,5:1,-1,0`"
        raise Fault("picture-invalid", f"{shortened(picture['section'], 40)!r} is no plane for a section", hint)
    axis = "xyz".index(name)
    eyes = [named_view(view) if isinstance(view, str) else view for view in (*views_in(picture), "iso")]
    side = next(math.copysign(1, eye[axis]) for eye in eyes if eye[axis])
    at = _numbers(level, 1, unit)[0] if equals else middle[axis]
    return Section(_with(middle, axis, at), _with((0.0, 0.0, 0.0), axis, side))


def _with(vector: Vec, axis: int, value: float) -> Vec:
    x, y, z = (value if at == axis else part for at, part in enumerate(vector))
    return x, y, z


def _direction(text: str, of: str) -> Vec:
    if not any(numbers := _numbers(text, 3, "mm")):
        message = f"{shortened(text, 40)!r} is no direction for {of}"
        raise Fault("picture-invalid", message, "give three numbers, not all 0: 1,-2,0.5")
    return numbers[0], numbers[1], numbers[2]


def _numbers(text: str, count: int, unit: str) -> Sequence[float]:
    """That many lengths in mm, or none if the text is anything else."""
    parts = [_LENGTH.fullmatch(part.strip()) for part in text.strip().strip("()[]").split(",")]
    try:
        numbers = [float(part[1]) * LENGTH_UNITS[part[2] or unit] if part else math.nan for part in parts]
    except ValueError:
        return ()
    return numbers if len(numbers) == count and all(map(math.isfinite, numbers)) else ()
