"""Numbers and text"""

import math
from collections.abc import Callable
from hashlib import blake2b
from typing import Annotated, Any, cast

from pacdsl.compiler import vectors
from pacdsl.compiler.declare import POSITIVE, Angle, Context, Q, R, Rule, T, builtin, declared_type
from pacdsl.compiler.display import show
from pacdsl.compiler.operators import bounded, divided, snapped
from pacdsl.compiler.values import Range
from pacdsl.compiler.vectors import Point, Point2
from pacdsl.dsl import limits, types
from pacdsl.dsl.diagnostics import Fault
from pacdsl.dsl.shortening import shortened
from pacdsl.dsl.signatures import KnownArguments
from pacdsl.dsl.types import Type
from pacdsl.dsl.units import show_number

Ratio = Annotated[float, Rule(lambda value: abs(value) <= 1 + 1e-9, "in -1..1", "not-a-number")]


def fractional(label: str) -> Callable[[KnownArguments], Type]:
    """A result rule: the type of that argument, or of a range's ends, but never an Int."""

    def rule(call: KnownArguments) -> Type:
        found = call.types[label].item or call.types[label]
        return types.NUMBER if found.name == "Int" else found

    return rule


def _root_type(call: KnownArguments) -> Type:
    found = call.types["x"]
    if any(power % 2 for power in found.dimension):
        raise Fault(
            "dimension-mismatch", f"{types.a(found)} has no square root", "divide it by a unit first: `sqrt(w / 1mm)`"
        )
    return types.quantity(*(power // 2 for power in found.dimension))


@builtin("expect abs(-3mm) == 3mm")
def abs_(x: Q) -> Q:
    """The size, without the sign."""
    return cast(Q, abs(x))


@builtin("expect sqrt(3mm * 3mm + 4mm * 4mm) == 5mm", result_rule=_root_type)
def sqrt(x: Annotated[Q, Rule(lambda value: value >= -1e-9, "0 or more", "not-a-number")]) -> float:
    """The square root. That of an Area is a Length."""
    return math.sqrt(x) if x > 0 else 0.0


@builtin("expect floor(47mm / 10mm) == 4")
def floor(x: float) -> int:
    """The whole number at or below."""
    return math.floor(snapped(x))


@builtin("expect ceil(4.1) == 5")
def ceil(x: float) -> int:
    """The whole number at or above."""
    return math.ceil(snapped(x))


@builtin("expect round(2.5) == 3")
def round_(x: float) -> int:
    """The nearest whole number. Halves go away from zero.

    It takes a plain number. To round a Length or an Angle, give `to=`."""
    return floor(abs(x) + 0.5) * (-1 if x < 0 else 1)


@builtin("expect round(pi, 2) == 3.14", "round")
def round_to(
    x: float, digits: Annotated[int, Rule(lambda digits: abs(digits) <= 15, "in -15..15", "out-of-range")]
) -> float:
    """Rounds to that many decimal places."""
    return float(round_(x * 10.0**digits) / 10.0**digits)


@builtin("expect round(47mm, to=10mm) == 50mm and round(37, to=5) == 35", "round")
def round_to_multiple(x: Q, *, to: Annotated[Q, POSITIVE]) -> Q:
    """Rounds to the nearest multiple."""
    return cast(Q, round_(divided(x, to)) * to)


@builtin("expect exp(1) ~= 2.71828")
def exp(x: float) -> float:
    """e to the power x."""
    # Any greater power is past the limit on numbers, and might overflow.
    return float(bounded(math.exp(min(x, 100.0))))


@builtin("expect log(exp(2)) == 2")
def log(x: Annotated[float, Rule(lambda value: value > 0, "positive", "not-a-number")]) -> float:
    """The natural logarithm."""
    return math.log(x)


@builtin("expect clamp(12mm, 0, 10) == 10mm")
def clamp(x: Q, lo: Q, hi: Q) -> Q:
    """`x`, kept between `lo` and `hi`."""
    if lo > hi + 1e-9:
        raise Fault("descending-range", "`lo` of `clamp` is above its `hi`")
    return min(max(x, lo), hi)


@builtin("expect lerp(10mm, 20mm, 0.25) == 12.5mm", result_rule=fractional("a"))
def lerp(a: Q, b: Q, t: float) -> Q:
    """From `a` at t = 0 to `b` at t = 1."""
    between: Q = bounded(a + (b - a) * t)
    return between


@builtin("expect lerp((0, 0), (10, 20), 0.5) ~= (5, 10)", "lerp")
def lerp_flat(a: Point2, b: Point2, t: float) -> Point2:
    """Between two points of a sketch."""
    return Point2(lerp(a.x, b.x, t), lerp(a.y, b.y, t))


@builtin("expect lerp((0, 0, 0), (10, 20, 30), 0.5) ~= (5, 10, 15)", "lerp")
def lerp_points(a: Point, b: Point, t: float) -> Point:
    """Between two points."""
    return Point(lerp(a.x, b.x, t), lerp(a.y, b.y, t), lerp(a.z, b.z, t))


@builtin("expect remap(5, 0..10, 2mm..4mm) == 3mm", result_rule=fractional("to"))
def remap(
    x: Q,
    from_: Annotated[Range, types.range_of(declared_type(Q))],
    to: Annotated[Range, types.range_of(declared_type(R))],
) -> Annotated[float, declared_type(R)]:
    """As far through `to` as `x` is through `from`. It isn't clamped.

    It carries a value from one range to another: `remap(x, 0..10, 2mm..4mm)` is 2mm when `x` is 0, and 4mm when it is
    10. A value outside the first range gives one outside the second."""
    return lerp(to.min, to.max, divided(x - from_.min, from_.max - from_.min))


@builtin("expect sin(30deg) == 0.5")
def sin(angle: Angle) -> float:
    """The sine."""
    return vectors.cos_sin(angle)[1]


@builtin("expect cos(60deg) == 0.5")
def cos(angle: Angle) -> float:
    """The cosine."""
    return vectors.cos_sin(angle)[0]


@builtin("expect tan(45deg) == 1")
def tan(angle: Angle) -> float:
    """The tangent."""
    if not cos(angle):
        raise Fault("not-a-number", "a right angle has no tangent")
    return sin(angle) / cos(angle)


@builtin("expect asin(0.5) == 30deg")
def asin(x: Ratio) -> Angle:
    """The angle with this sine."""
    return math.asin(clamp(x, -1.0, 1.0))


@builtin("expect acos(0.5) == 60deg")
def acos(x: Ratio) -> Angle:
    """The angle with this cosine."""
    return math.acos(clamp(x, -1.0, 1.0))


@builtin("expect atan2(5mm, 5mm) == 45deg")
def atan2(y: Q, x: Q) -> Angle:
    """The angle of (x, y) from +x."""
    return math.atan2(y + 0.0, x + 0.0)


@builtin("expect 0 <= random(7) < 1 and random(7) != random(8)")
def random(seed: float) -> float:
    """A number in 0..1. The same seed gives the same one on every machine."""
    digest = blake2b(f"{seed + 0.0:.15g}".encode(), digest_size=8).digest()
    return (int.from_bytes(digest) >> 11) / 2**53


@builtin('expect "M" + str(8) + " x " + str(2cm) == "M8 x 20mm" and str(pi, digits=2) == "3.14"')
def str_(
    context: Context,
    x: T,
    digits: Annotated[int, Rule(lambda digits: 0 <= digits <= 15, "in 0..15", "out-of-range")] | None = None,
) -> str:
    """As text, with its unit. `digits` is decimal places.

    A quantity is shown in the plan's unit. Without `digits`, a number of up to 10 significant digits is shown whole,
    and any other to six."""
    return as_text(x, context.type_of("x"), digits)


def as_text(x: Any, of_type: Type, digits: int | None = None) -> str:
    if isinstance(x, str):
        return x
    number = _all_its_digits if digits is None else lambda value: f"{round_to(value, digits) + 0.0:.{digits}f}"
    return shortened(show(x, of_type, whole=True, number=number), limits.TEXT_LENGTH)


def _all_its_digits(value: float) -> str:
    usual, longer = str(value) if isinstance(value, int) else show_number(value), f"{value:.10g}"
    exact = [text for text in (usual, longer) if math.isclose(float(text), value, rel_tol=1e-14)]
    return exact[0] if exact else usual
