"""Hypothesis strategies for plans that are well typed by construction."""

from hypothesis import strategies as st

LEAVES = {
    "Int": ["0", "1", "2", "3", "7", "-1"],
    "Number": ["0.5", "2.25", "pi", "1e-3", "-1.5"],
    "Length": ["2mm", "5mm", "1cm", "0.25in", "12mm", "0mm", "-3mm"],
    "Angle": ["30deg", "90deg", "1rad", "0.5turn", "0deg"],
    "Bool": ["true", "false"],
    "Text": ['"a"', '""'],
    "Point2": ["(0, 0)", "(3, 1)", "(-2mm, 4)"],
    "Point": ["(0, 0, 0)", "(1, 2, 3)", "(4mm, 0, -1)"],
    "Direction": ["X", "Y", "Z", "(-Z)"],
    "Query": ["edges()", "edges(along=Z)", "faces(side=Z)", "holes()", 'edges(kind="circle")'],
    "Sketch": ["circle(d=6)", "rect(u=8, v=4)", "ngon(5, d=9)"],
    "Curve": ["line((0, 0, 0), (0, 0, 9))", "outline(circle(d=20))"],
    "Surface": ["place(rect(u=8, v=4), z=2)"],
    "Solid": ["box(x=10, y=8, z=6)", "cylinder(d=5, z=-2..9)", "sphere(d=9)"],
    "[Length]": ["[1mm, 2mm]", "linspace(1mm, 9mm, 3)"],
    "[Point2]": ["[(1, 1), (-2, 0)]", "ring(3, d=4)"],
    "[Solid]": ["cylinder(d=1, z=9, at=ring(2, d=4))"],
}
# Each `{Type}` is a place for any expression of that type.
FORMS = {
    "Int": [
        *("({Int} + {Int})", "({Int} * {Int})", "({Int} // {Int})", "({Int} % {Int})", "floor({Number})"),
        *("len({[Point2]})", "({Length} // {Length})", "count({Solid}, {Query})", "len(pieces({Solid}))"),
    ],
    "Number": [
        *("({Int} / {Int})", "({Length} / {Length})", "sin({Angle})", "tan({Angle})", "sqrt({Number})"),
        *("({Number} ** {Number})", "random({Int})", "{Direction}.x", "(volume({Solid}) / 1cm3)"),
    ],
    "Length": [
        *("({Length} + {Number})", "({Length} * {Number})", "({Length} - {Length})", "max({Length}, {Int})"),
        *("{Point}.y", "{[Length]}[{Int}]", "sum({[Length]})", "size({Solid}).z", "sqrt(area({Sketch}))"),
        *("distance({Solid}, {Point})", "length({Curve})", "({Length} if {Bool} else {Length})"),
        "remap({Number}, 0..1, {Length}..{Length})",
    ],
    "Angle": ["({Angle} + {Angle})", "({Angle} * {Number})", "atan2({Length}, {Length})", "acos({Number})"],
    "Bool": [
        "({Length} < {Length})",
        "({Point} ~= {Point})",
        "(not {Bool})",
        "({Bool} and {Bool})",
        "contains({Solid}, {Point})",
    ],
    "Text": ["str({Length})", "str({Point})", "({Text} + {Text})"],
    "Point2": ["({Length}, {Length})", "polar({Length}, {Angle})", "({Point2} - {Point2})", "centroid({Sketch})"],
    "Point": [
        *("({Length}, {Length}, {Length})", "({Point} + {Point2})", "({Direction} * {Length})", "centroid({Solid})"),
        *("rotate({Point}, {Angle}, axis={Direction})", "point_at({Curve}, {Number})", "bounds({Sketch}).max"),
    ],
    "Direction": ["(-{Direction})", "tangent_at({Curve}, 0.5)", "normal_at({Surface}, 0.5, 0.5)"],
    "Query": [
        "faces(facing={Direction})",
        "edges(near={Point})",
        "edges(z={Length})",
        "({Query} - {Query})",
        "edges(on={Solid})",
    ],
    "Sketch": [
        *("circle(r={Length}, at={Point2})", "rect(u={Length}, v={Length}, round={Length})", "polygon({[Point2]})"),
        *("({Sketch} + {Sketch})", "({Sketch} - {Sketch})", "({Sketch} & {Sketch})", "rotate({Sketch}, {Angle})"),
        *("offset({Sketch}, by={Length})", "section({Solid}, z={Length})", "fillet({Sketch}, r={Length})"),
        *("slot(from={Point2}, to={Point2}, d={Length})", "mirror({Sketch}, x={Length})", "sketch({Curve})"),
    ],
    "Curve": [
        *("line({Point}, {Point})", "path([{Point}, {Point}, {Point}], round={Length})", "spline({[Point2]})"),
        *("path([{Point}, arc_to({Point}, through={Point})])", "outline({Sketch})", "extend({Curve}, by={Length})"),
    ],
    "Surface": [
        "place({Sketch}, y={Length})",
        "extrude({Curve}, by={Point})",
        "flip({Surface})",
        "({Surface} - {Solid})",
    ],
    "Solid": [
        *("box(x={Length}, y={Length}, z={Length}, at={Point})", "cylinder(d={Length}, from={Point}, to={Point})"),
        *(
            "cone(d1={Length}, d2={Length}, y={Length})",
            "extrude({Sketch}, x={Length})",
            "revolve({Sketch}, angle={Angle})",
        ),
        *("({Solid} + {Solid})", "({Solid} - {Solid})", "({Solid} & {Solid})", "({Solid} - {[Solid]})"),
        *("move({Solid}, by={Point})", "rotate({Solid}, {Angle}, axis={Direction})", "scale({Solid}, {Number})"),
        *("drill({Solid}, d={Length}, at={[Point2]}, toward={Direction})", "fillet({Solid}, {Query}, r={Length})"),
        *("chamfer({Solid}, {Query}, size={Length})", "shell({Solid}, wall={Length})", "pipe({Curve}, d={Length})"),
        *("thicken({Surface}, by={Length})", "loft([{Surface}, {Surface}])", "union({[Solid]})", "{[Solid]}[{Int}]"),
    ],
    "[Length]": ["[{Length} * i for i in range({Int})]", "({[Length]} + {[Length]})", "{[Length]}[{Int}:]"],
    "[Point2]": ["grid({Int}, {Int}, dx={Length}, dy={Length})", "[{Point2}, {Point2}, {Point2}]"],
    "[Solid]": ["around({Solid}, {Int})", "sphere(d={Length}, at={[Point2]})", "split({Solid}, by=plane(x={Length}))"],
}
OUTPUTS = [of_type for of_type in LEAVES if of_type != "Query"]


@st.composite
def expressions(draw, of_type, names, depth):
    """As a list of text and of (type, expression) pairs, so that one place can be changed."""
    plain = LEAVES[of_type] + [name for name, found in names.items() if found == of_type] * 3
    if depth == 0 or not draw(st.integers(0, 3)):
        return [draw(st.sampled_from(plain))]
    head, *places = draw(st.sampled_from(FORMS[of_type])).split("{")
    parts = [head]
    for wanted, after in (place.split("}") for place in places):
        parts += [(wanted, draw(expressions(wanted, names, depth - 1))), after]
    return parts


def written(parts):
    return "".join(part if isinstance(part, str) else written(part[1]) for part in parts)


@st.composite
def steps(draw):
    names, made = {}, []
    for index in range(draw(st.integers(1, 4))):
        of_type = draw(st.sampled_from([*OUTPUTS, "Solid", "Solid", "Solid"]))
        made += [
            f"s{index}: {of_type} = ",
            (of_type, draw(expressions(of_type, dict(names), 2))),
            f"\noutput s{index}\n",
        ]
        names[f"s{index}"] = of_type
    return made


def places(parts):
    """Every list and index at which there is a typed expression."""
    for index, part in enumerate(parts):
        if not isinstance(part, str):
            yield parts, index
            yield from places(part[1])
