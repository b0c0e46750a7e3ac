"""What was probably meant by a name that doesn't exist."""

from __future__ import annotations

import re
from collections.abc import Iterable

# Names from Python, CadQuery and OpenSCAD that are simply spelled another way here.
VALUES = {"True": "true", "False": "false", "TRUE": "true", "FALSE": "false", "PI": "pi"}
TYPES = {
    **dict.fromkeys(("int", "Integer"), "Int"),
    **dict.fromkeys(("float", "Float", "Real", "double"), "Number"),
    **dict.fromkeys(("str", "String", "string"), "Text"),
    **dict.fromkeys(("Boolean", "boolean"), "Bool"),
    **dict.fromkeys(("Vector", "Axis"), "Direction"),
    **dict.fromkeys(("Shape", "Body", "Part", "Workplane", "Brep"), "Solid"),
    **dict.fromkeys(("Wire", "Path"), "Curve"),
    **dict.fromkeys(("Point3", "Point3d"), "Point"),
    "Face": "Surface",
}
LABELS = {
    "radius": "r",
    "diameter": "d",
    "dia": "d",
    "radius1": "r1",
    "radius2": "r2",
    "diameter1": "d1",
    "diameter2": "d2",
    "colour": "color",
}
# These are likely, but may not mean quite the same.
LABEL_GUESSES = {
    **dict.fromkeys(("h", "height", "length", "distance", "amount"), ("z", "v", "by", "size", "depth")),
    **dict.fromkeys(("w", "width"), ("u", "x")),
    **dict.fromkeys(("center", "centre", "position", "pos", "origin", "location"), ("at", "center")),
    **dict.fromkeys(("thickness", "t"), ("wall", "by", "z")),
    **dict.fromkeys(("radius", "r", "fillet", "d"), ("round", "size", "r")),
    **dict.fromkeys(("direction", "dir", "axis"), ("toward", "along", "axis", "normal")),
    "x": ("u",),
    "y": ("v",),
    "start": ("from",),
    "end": ("to",),
    "count": ("n",),
    "draft": ("taper",),
}
# These have no label here, but can be had another way.
LABEL_NOTES = dict.fromkeys(
    ("opacity", "alpha", "transparency"), 'give the colour an alpha: `style(color="#4682b466")` is translucent'
)
FUNCTIONS = {
    **dict.fromkeys(("cube", "Box"), "box(x=60, y=40, z=5)"),
    **dict.fromkeys(("square", "rectangle"), "rect(u=60, v=40)"),
    **dict.fromkeys(("translate", "moveTo"), "shape |> move(x=10)"),
    **dict.fromkeys(("difference", "cut", "subtract"), "shape - tool"),
    **dict.fromkeys(("intersection", "intersect"), "a & b"),
    **dict.fromkeys(("fuse", "add", "combine"), "a + b"),
    **dict.fromkeys(("hole", "cboreHole", "cskHole"), "solid |> drill(d=5, at=(10, 0))"),
    **dict.fromkeys(("linear_extrude", "twistExtrude"), "extrude(sketch, z=10)"),
    **dict.fromkeys(("polyline",), "path([a, b, c])"),
    **dict.fromkeys(("show_object", "show", "print", "echo", "export"), "output name"),
    **dict.fromkeys(("radians", "degrees"), "45deg, or angle / 1deg for the number"),
    **dict.fromkeys(("zip", "enumerate"), "[... for a, b in zip(xs, ys)] or [... for i, x in enumerate(xs)]"),
    **dict.fromkeys(("flatten", "flat", "chain"), "concat(lists)"),
    **dict.fromkeys(("mass", "weight"), "volume(part) / 1cm3 * grams_per_cm3"),
    **dict.fromkeys(("import_step", "importStep", "import_dxf"), 'load("motor.step")'),
    **dict.fromkeys(("interference", "clash", "collides"), "overlap(a, b)"),
    "clearance": "distance(a, b) to measure one, or part - offset(mate, by=0.2) to make one",
    "sorted": "sort(list)",
    "rotate_extrude": "revolve(sketch)",
    "pow": "x ** 2",
    "atan": "atan2(y, x)",
    "hypot": "sqrt(a**2 + b**2)",
    "int": "floor(x) or round(x)",
    "float": "the number itself: an Int widens to a Number",
    "rarray": "grid(3, 2, dx=10, dy=10)",
    "polarArray": "ring(6, d=40)",
    "Workplane": "box(x=60, y=40, z=0..5)",
}


def nearest(word: str, known: Iterable[str]) -> str | None:
    from difflib import get_close_matches

    folded = {name.casefold(): name for name in known}
    word = word[:100].casefold()
    alike = get_close_matches(word, folded, n=5, cutoff=0.6)
    return next((folded[name] for name in alike if _is_likely_slip(word, name)), None)


def _is_likely_slip(word: str, name: str) -> bool:
    """Whether one is the other cut short, with a word added or moved, or with a few keys wrong for its length."""
    short, long = sorted((word, name), key=len)
    few, many = (set(re.split(r"[\W_]+", text)) for text in (short, long))
    if long.startswith(short) or few <= many:
        return True
    # People seldom get the first letter wrong.
    allowed = 1 + len(long) // 8 + (len(long) >= 5 and word[0] == name[0])
    return _slips(word, name) <= allowed


def _slips(word: str, name: str) -> int:
    """How many letters must be added, dropped, changed or swapped with the next (the Damerau-Levenshtein distance)."""
    rows = [list(range(len(name) + 1))]
    for i, letter in enumerate(word):
        row = [i + 1]
        for j, other in enumerate(name):
            row.append(min(row[j] + 1, rows[i][j + 1] + 1, rows[i][j] + (letter != other)))
            if i and j and (letter, other) == (name[j - 1], word[i - 1]):
                row[-1] = min(row[-1], rows[i - 1][j - 1] + 1)
        rows.append(row)
    return rows[-1][-1]


def listed(words: Iterable[str], conjunction: str = "and", most: int = 24) -> str:
    """`a`, `b` and `c`."""
    quoted = [f"`{word}`" for word in words]
    if len(quoted) > most:
        quoted[most:] = [f"{len(quoted) - most} more"]
    return f"{', '.join(quoted[:-1])} {conjunction} {quoted[-1]}" if len(quoted) > 1 else "".join(quoted)
