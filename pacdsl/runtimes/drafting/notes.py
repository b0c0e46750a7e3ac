"""The notes that say what a drawing's views leave out."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import groupby

from pacdsl.compiler.display import show
from pacdsl.dsl import types
from pacdsl.dsl.units import show_point
from pacdsl.runtimes.analysis.dimensions.model import Dimension, Unfixed


def as_note(dimension: Dimension, number: Callable[[float], str]) -> str:
    """A dimension that no view shows, with its place in the model."""
    text, places = " ".join(dimension.wording.text(number).splitlines()), list(map(show_point, dimension.points))
    if dimension.kind == "linear":
        direction = show(dimension.direction, types.DIRECTION)
        return f"NOT DRAWN: {text} between {places[0]} and {places[1]}, along {direction}."
    return f"NOT DRAWN: {text} at {places[0]}." if places else text


def not_dimensioned(unfixed: Sequence[Unfixed]) -> str:
    groups = (f"{faces.what} at {show_point(round(part, 1) for part in faces.at)}" for faces in unfixed)
    return f"NOT DIMENSIONED, SO MAKE TO THE 3D MODEL: {'; '.join(groups)}."


def without_balloons(items: Sequence[int]) -> str:
    """Items that follow each other are written as a range."""
    runs = ([item for _, item in run] for _, run in groupby(enumerate(items), lambda pair: pair[1] - pair[0]))
    ranges = (f"{run[0]} TO {run[-1]}" if run[2:] else ", ".join(map(str, run)) for run in runs)
    return f"ITEMS WITHOUT A BALLOON: {', '.join(ranges)}"
