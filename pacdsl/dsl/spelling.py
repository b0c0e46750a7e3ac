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
# What to write for an argument that a builtin lacks. The label "" stands for one that is given without a label.
CALL_NOTES = {
    (function, label): note
    for functions, labels, note in (
        (
            ("style",),
            ("opacity", "alpha", "transparency"),
            'give the colour an alpha: `style(color="#4682b466")` is translucent',
        ),
        (("box", "cylinder", "extrude"), ("centered", "both"), "to centre it on an axis, write `z=centered(10)`"),
        (("box", "cylinder", "extrude"), ("center",), "`at=` places it, and `z=centered(10)` centres it on that axis"),
        (("cylinder", "cone", "extrude"), ("axis", "along"), "its one extent names its axis: `x=30` runs along X"),
        (("cone",), ("d", "r"), "give the diameter at each end: `cone(d1=10, d2=0, z=5)`"),
        (("extrude",), ("",), "name the axis: `extrude(sketch, z=5)`; a curve, a surface or a mesh takes `by=`"),
        (("drill",), ("through",), "leave it out: a hole goes right through unless it has a `depth=`"),
        (("rotate",), ("x", "y", "z"), "give the angle, and then the axis: `rotate(shape, 45deg, axis=X)`"),
        (("mirror",), ("", "axis", "plane"), "name the mirror's plane: `mirror(shape, x=0)`, or `on=` a Plane"),
        (("repeat",), ("x", "y", "z", "dx", "dy", "dz", "spacing"), "give the step as a point: `by=(10, 0, 0)`"),
        (("split",), ("x", "y", "z"), "give a plane: `split(shape, by=plane(z=5))`"),
        (("slot",), ("length",), "give the centres of its ends: `slot(from=(-10, 0), to=(10, 0), d=5)`"),
        (("line_to",), ("",), "for a straight leg to a point, write the point alone: `[(0, 0), (10, 0)]`"),
        (("mass", "inertia"), ("material",), 'give the shape its material: `shape |> style(material="steel")`'),
        (("flange",), ("height",), "write `outside=` for the overall height, or `length=` for the flat part alone"),
    )
    for function in functions
    for label in labels
}
# What to write for a word that is often used without being defined.
NAME_NOTES = dict.fromkeys(
    ("top", "bottom", "up", "down", "left", "right", "front", "back"),
    "a direction is `X`, `Y` or `Z`, or its negative: the top is `side=Z`, and the front is `side=-Y`",
)
FUNCTIONS = {
    **dict.fromkeys(("cube", "Box"), "box(x=60, y=40, z=5)"),
    **dict.fromkeys(("square", "rectangle"), "rect(u=60, v=40)"),
    **dict.fromkeys(("translate", "moveTo"), "shape |> move(x=10)"),
    **dict.fromkeys(("difference", "cut", "subtract"), "shape - tool"),
    **dict.fromkeys(("fuse", "add", "combine"), "a + b"),
    **dict.fromkeys(("hole", "cboreHole", "cskHole"), "solid |> drill(d=5, at=(10, 0))"),
    **dict.fromkeys(("linear_extrude", "twistExtrude"), "extrude(sketch, z=10)"),
    **dict.fromkeys(("show_object", "show", "print", "echo", "export"), "output name"),
    **dict.fromkeys(("radians", "degrees"), "45deg, or angle / 1deg for the number"),
    **dict.fromkeys(("zip", "enumerate"), "[... for a, b in zip(xs, ys)] or [... for i, x in enumerate(xs)]"),
    **dict.fromkeys(("flatten", "flat", "chain"), "concat(lists)"),
    **dict.fromkeys(("import_step", "importStep", "import_dxf"), 'load("motor.step")'),
    **dict.fromkeys(("interference", "clash", "collides"), "overlap(a, b)"),
    "clearance": "distance(a, b) to measure one, or part - offset(mate, by=0.2) to make one",
    "intersection": "a & b",
    "polyline": "path([a, b, c])",
    "weight": "mass(part)",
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
