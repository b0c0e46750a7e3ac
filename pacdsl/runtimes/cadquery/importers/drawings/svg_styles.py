"""The styles, lengths and colours of SVG elements. Text that makes no sense raises a ValueError."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator
from typing import Any

import cssselect2
import tinycss2
from tinycss2.color4 import Color, parse_color

from pacdsl.dsl.shortening import shortened

NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
_PIXELS = {"": 1.0, "px": 1.0, "in": 96.0, "cm": 96 / 2.54, "mm": 96 / 25.4, "q": 24 / 25.4, "pt": 96 / 72, "pc": 16.0}
_PIXELS_IN_EM = 16.0

Style = dict[str, str]


def styles_in(root: Any) -> dict[Any, Style]:
    """Each element's attributes, overridden by style sheets and by its `style`. Nothing is inherited yet."""
    matcher = cssselect2.Matcher()
    for sheet in root.iter("{*}style"):
        for rule in _rules(sheet.text or "") if _is_for_screens(sheet.get("media", "all")) else ():
            for selector in cssselect2.compile_selector_list(rule.prelude):
                matcher.add_selector(selector, list(_declared(rule.content)))
    found = {}
    for wrapper in cssselect2.ElementWrapper.from_xml_root(root).iter_subtree():
        element = wrapper.etree_element
        declared = [declaration for *_, declarations in matcher.match(wrapper) for declaration in declarations]
        declared += _declared(element.get("style")) if element.get("style") else []
        style = {**element.attrib, **{name: value for _, name, value in sorted(declared, key=lambda row: row[0])}}
        found[element] = {name: value.strip() for name, value in style.items() if value.strip() not in ("", "inherit")}
    return found


def _rules(sheet: Any) -> Iterator[Any]:
    waiting = _parsed_backward(sheet)
    while waiting:
        if (rule := waiting.pop()).type == "qualified-rule":
            yield rule
        elif rule.type == "at-rule" and rule.lower_at_keyword == "media":
            waiting += _parsed_backward(rule.content or []) if _is_for_screens(tinycss2.serialize(rule.prelude)) else []


def _parsed_backward(sheet: Any) -> list[Any]:
    return list(reversed(tinycss2.parse_stylesheet(sheet, skip_comments=True, skip_whitespace=True)))


def _is_for_screens(media: str) -> bool:
    """A query with a condition, such as a dark theme, is taken not to hold."""
    return any(query.lower().split() in ([], ["all"], ["screen"], ["only", "screen"]) for query in media.split(","))


def _declared(content: Any) -> Iterator[tuple[bool, str, str]]:
    for part in tinycss2.parse_blocks_contents(content, skip_comments=True):
        if part.type == "declaration":
            yield part.important, part.lower_name, tinycss2.serialize(part.value)


def numbers(text: str) -> list[float]:
    if re.sub(rf"{NUMBER}|[\s,]", "", text):
        raise ValueError(f"`{shortened(text, 40)}` isn't a list of numbers")
    found = [float(number) for number in re.findall(NUMBER, text)]
    if not all(map(math.isfinite, found)):
        raise ValueError(f"`{shortened(text, 40)}` has a number that is too large")
    return found


def pixels(text: str, whole: float) -> float:
    """A length, where 100% is `whole`."""
    units = _PIXELS | {"%": whole / 100, "em": _PIXELS_IN_EM}
    match = re.fullmatch(rf"({NUMBER})\s*(\D*)", text.lower())
    if not match or match[2] not in units:
        raise ValueError(f"`{shortened(text, 40)}` isn't a length")
    return float(match[1]) * units[match[2]]


def is_clear(opacity: str) -> bool:
    return bool(re.fullmatch(r"(0+\.?0*|\.0+)%?", opacity))


def color_of(style: Style, part: str, default: str) -> str | None:
    """The colour of the `fill` or the `stroke` as #rrggbb, or None if it isn't painted. A gradient counts as black."""
    text = style.get(part, default)
    if text.lower() == "none" or is_clear(style.get(f"{part}-opacity", "1")):
        return None
    color = parse_color(style.get("color", "black") if text.lower() == "currentcolor" else text)
    if not isinstance(color, Color) or color.space not in ("srgb", "hsl", "hwb"):
        return "#000000"
    levels = (round(255 * min(max(level or 0, 0), 1)) for level in color.to("srgb").coordinates)
    return "#" + "".join(f"{level:02x}" for level in levels) if color.alpha else None
