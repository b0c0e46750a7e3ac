"""Making a term fit the type that is wanted, or saying why it doesn't."""

from __future__ import annotations

import re
from functools import lru_cache

from pacdsl.dsl import types
from pacdsl.dsl.diagnostics import Fix, replacement
from pacdsl.dsl.scope import Scope
from pacdsl.dsl.signatures import Signature
from pacdsl.dsl.terms import Convert, Invalid, Term
from pacdsl.dsl.types import Type, a

_HINTS = {
    ("Sketch", "Solid"): "give the sketch a thickness: `extrude(sketch, z=10)`",
    ("Sketch", "Surface"): "say where the sketch lies: `place(sketch, z=10)`",
    ("Sketch", "Curve"): "take its boundary: `outline(sketch)`",
    ("Curve", "Sketch"): "fill a closed curve with `sketch(curve)`",
    ("Curve", "Solid"): "give the curve a body: `pipe(curve, d=5)` or `sweep(sketch, curve)`",
    ("Surface", "Solid"): "give the surface a thickness: `thicken(surface, by=2)`",
    ("Solid", "Mesh"): "take its triangles: `mesh(solid)`",
    ("Surface", "Mesh"): "take its triangles: `mesh(surface)`",
    ("Mesh", "Solid"): "a mesh has no exact faces: work on a solid, and then combine them with `+`, `-` or `&`",
    ("Mesh", "Surface"): "a mesh has no exact faces, but `section` and `project` give curves on it",
    ("Solid", "Sketch"): "cut through it: `section(solid, z=5)`",
    ("Point", "Point2"): "a sketch has two coordinates: `(p.x, p.y)`",
    ("Direction", "Point"): "say how far: `Z * 10mm`",
    ("Direction", "Plane"): "write `plane(at=(0, 0, 0), normal=Z)`",
    ("Text", "Direction"): "write `X`, `Y`, `Z` or `-Z`, without quotes",
    ("Text", "Query"): "write a query, such as `faces(side=Z)` or `edges(along=Z)`",
    ("Direction", "Query"): "write a query, such as `faces(side=Z)` or `edges(along=Z)`",
    ("Query", "Plane"): "take the frame of its one match: `frame(shape, query)`",
    ("Text", "Length"): 'a length has no quotes: `6mm`. For the hole of a screw, write `drill(screw="M6")`',
    **{(size, "Point"): "say which way too: `(10, 0, 0)` or `X * 10`" for size in ("Int", "Number", "Length")},
    ("Number", "Int"): "make it whole with `round(x)`, `floor(x)` or `//`",
    ("Int", "Bool"): "compare it: `n > 0`",
    ("Int", "Text"): "write `str(n)`",
    ("Number", "Text"): "write `str(x)`",
    ("Length", "Text"): "write `str(x)`",
    ("Angle", "Number"): "divide by a unit: `angle / 1deg`",
    ("Length * Angle", "Length"): "an arc's length is `r * angle / 1rad`",
    ("[Int]", "Point"): "a point has round brackets: `(10, 0, 5)`",
    ("[Number]", "Point"): "a point has round brackets: `(10, 0, 5)`",
    ("[Length]", "Point"): "a point has round brackets: `(10, 0, 5)`",
    ("[Int]", "Direction"): "a direction has round brackets: `(1, 1, 0)`",
    ("[Point]", "Curve"): "join the points: `path(points)` or `spline(points)`",
    ("[Point2]", "Sketch"): "join the points: `polygon(points)`",
    ("[Solid]", "Solid"): "unite them with `union(list)`, or take one with `list[0]`",
    ("[Sketch]", "Sketch"): "unite them with `union(list)`, or take one with `list[0]`",
    ("Point2", "Range"): "a range is written `0..10`",
}


@lru_cache(maxsize=4096)
def _route(actual: Type, wanted: Type, merging: bool) -> tuple[bool, Type | None]:
    """Whether it fits, and the type to convert it to, if any."""
    wanted = types.best_option(actual, wanted, merging=merging)
    cost = types.conversion_cost(actual, wanted, merging=merging)
    return cost is not None, None if actual.is_error or wanted.is_error or cost == 0 else wanted


def converted(scope: Scope, term: Term, wanted: Type, *, merging: bool = False) -> Term:
    """For a term that is known to fit."""
    _, target = _route(term.type, wanted, merging)
    return Convert(term.span, target, term, scope.unit_size) if target else term


def fitted(
    scope: Scope, term: Term, wanted: Type, what: str, *, merging: bool = False, form: Signature | None = None
) -> Term:
    """`what` names the place in the message: "`z` of `box`". A call's `form` is the hint if there is no better."""
    fits, target = _route(term.type, wanted, merging)
    if fits:
        return Convert(term.span, target, term, scope.unit_size) if target else term
    return _mismatch(scope, term, wanted, f"{what} must be {a(wanted)}, but this is {a(term.type)}", form)


def _mismatch(scope: Scope, term: Term, wanted: Type, message: str, form: Signature | None = None) -> Term:
    code, hint, fix = _advice(scope, term, wanted)
    scope.fail(code, message, term.span, hint or (form and f"the form is `{form}`"), fix)
    return Invalid(term.span, types.ERROR, (term,))


def _advice(scope: Scope, term: Term, wanted: Type) -> tuple[str, str | None, Fix | None]:
    for option in wanted.options or (wanted,):
        actual = term.type
        while True:
            if hint := _HINTS.get((str(actual), str(option))):
                return "type-mismatch", hint, None
            if not (actual.item and option.item):
                break
            actual, option = actual.item, option.item
        if actual.fields and option.fields:
            return "type-mismatch", _field_advice(dict(actual.fields), dict(option.fields)), None
        if actual.is_bare and option in (types.MASS, types.DENSITY):
            return "dimension-mismatch", "a mass carries its unit, as in `250g`; a density is `7.85g / 1cm3`", None
        if actual.is_bare and option == types.ANGLE:
            text = term.span.text
            if re.fullmatch(r"-?[\d.]+", text) and ".." not in text:
                return "bare-angle", f"an angle carries its unit: `{text}deg`", replacement(term.span, text + "deg")
            return "bare-angle", "an angle carries its unit: write `360deg / n`, or multiply by `1deg` or `1rad`", None
        if actual.is_numeric and option.is_numeric:
            hint = f"divide by a unit to get a bare number: `w / 1{scope.unit}`" if option.is_bare else None
            return "dimension-mismatch", hint, None
        if option.name == "List" and types.conversion_cost(actual, option.element) is not None:
            return "type-mismatch", "put it in square brackets to make a list", None
    if term.type.name == "List" and types.conversion_cost(term.type.element, wanted) is not None:
        return "type-mismatch", "do this to each item with `[... for item in list]`, or take one with `list[0]`", None
    return "type-mismatch", None, None


def _field_advice(given: dict[str, Type], wanted: dict[str, Type]) -> str:
    advice = [f"add the field `{name}`" for name in wanted if name not in given]
    for name, of_type in given.items():
        if name not in wanted:
            advice.append(f"leave out `{name}`")
        elif types.conversion_cost(of_type, wanted[name]) is None:
            advice.append(f"`{name}` must be {a(wanted[name])}, not {a(of_type)}")
    return "; ".join(advice[:5])


def joined(scope: Scope, terms: list[Term], what: str) -> tuple[Type, list[Term]]:
    """The terms converted to their common type. `what` names them in the message: "a list's items"."""
    common = types.join_all(term.type for term in terms)
    if common is not None:
        return common, [converted(scope, term, common) for term in terms]
    first = next(term for term in terms if term.type != types.ZERO)
    odd = next((term for term in terms if types.join(first.type, term.type) is None), terms[-1])
    if first.type.is_bare and odd.type == types.ANGLE:
        first, odd = odd, first
    _mismatch(scope, odd, first.type, f"{what} must be of one type, but this is {a(odd.type)} beside {a(first.type)}")
    return types.ERROR, terms
