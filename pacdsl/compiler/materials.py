"""Materials, and the densities of shapes."""

from __future__ import annotations

from collections.abc import Sequence

from pacdsl.compiler.values import Shape, Style
from pacdsl.dsl import spelling
from pacdsl.dsl.diagnostics import Fault

# Typical figures, in g/cm3. A grade or a filament may differ by a few percent.
DENSITIES = {
    "steel": 7.85,
    "stainless": 8.0,
    "stainless steel": 8.0,
    "cast iron": 7.2,
    "aluminium": 2.7,
    "aluminum": 2.7,
    "brass": 8.5,
    "bronze": 8.8,
    "copper": 8.96,
    "titanium": 4.5,
    "abs": 1.04,
    "pla": 1.24,
    "petg": 1.27,
    "nylon": 1.14,
    "acetal": 1.41,
    "acrylic": 1.19,
    "polycarbonate": 1.2,
    "concrete": 2.4,
    "glass": 2.5,
}


def density_of_material(material: str) -> float:
    """In g/mm3."""
    if (name := material.strip().casefold()) in DENSITIES:
        return DENSITIES[name] / 1000
    close = spelling.nearest(name, DENSITIES)
    hint = f'write "{close}", or ' * bool(close) + "add a density such as `density=0.7g / 1cm3`, or choose from "
    raise Fault("no-density", f'the density of "{material}" isn\'t known', hint + ", ".join(DENSITIES))


def densities_of(shapes: Sequence[Shape]) -> tuple[float, ...] | None:
    """It is None unless every shape has one."""
    known = tuple(shape.style.density for shape in shapes if shape.style.density)
    return known if len(known) == len(shapes) else None


def mixed(style: Style, operands: Sequence[Shape]) -> Style:
    """The style of a union. If its operands differ in density it has none, since no one figure gives its mass."""
    given = [shape.style for shape in operands if shape.style.density or shape.style.material]
    if len({own.density for own in given}) < 2:
        return style
    names = dict.fromkeys(name for own in given for name in (own.material or "unnamed").split(" + "))
    return style._replace(material=" + ".join(names), density=None)
