"""Where in the space of its parameters a plan passed and failed."""

from __future__ import annotations

import warnings
from collections import Counter
from collections.abc import Callable, Sequence
from importlib import import_module
from itertools import combinations, pairwise
from pathlib import Path
from random import Random
from typing import TYPE_CHECKING, Any, NamedTuple

from pacdsl.apps.batch import lettering
from pacdsl.apps.batch.plan import Plan, in_plan
from pacdsl.apps.batch.results import Outcome, as_text
from pacdsl.apps.batch.variants import Variant
from pacdsl.dsl.shortening import abridged
from pacdsl.dsl.units import shown_unit

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.axis import Axis

_MOST_PARAMETERS = 5
_MOST_LEVELS = 12
_BINS = 8
# One for each of the commonest errors; the last is for all the rest.
_STYLES = (("X", lettering.FAILED), ("^", "#1c2430"), ("s", "#e69f00"), ("D", "#a23b9c"))


class _Scale(NamedTuple):
    """`places` has each variant's place along it. `levels` are the labelled places, if there are only a few."""

    label: str
    places: list[float]
    levels: dict[float, str]


# A label, a marker, a colour, and the variants drawn with them.
_Group = tuple[str, str, str, list[int]]


def load_library() -> None:
    """It takes half a second, which is better spent while the variants are built."""
    import_module("matplotlib.figure")
    import_module("matplotlib.backends.backend_agg")


class Plot:
    """A panel for each pair of the parameters that vary."""

    def __init__(self, plan: Plan, variants: Sequence[Variant]) -> None:
        self._plan = plan
        self.varied = [name for name in plan.inputs if len({variant.values.get(name) for variant in variants}) > 1]
        self._values: dict[str, list[Any]] = {name: [] for name in self.varied}
        self._errors: list[str | None] = []

    def add(self, outcome: Outcome) -> None:
        for name, values in self._values.items():
            values.append(outcome.parameters.get(name))
        error = outcome.first_error
        where = error and in_plan(error)
        self._errors.append(error and error.code + (f", line {where.line}" if where else ""))

    def draw(self, path: Path) -> None:
        from matplotlib.figure import Figure

        scales = self._scales()
        side = len(scales) - 1
        width, height = (
            (8.0, 5.6 if len(self.varied) > 1 else 3.6) if side == 1 else (1.4 + 3.0 * side, 1.6 + 2.5 * side)
        )
        figure = Figure((width, height), dpi=110)
        grid = figure.add_gridspec(
            side, side, left=1.15 / width, right=1 - 0.3 / width, bottom=0.75 / height, top=1 - 1.25 / height,
            wspace=0.06, hspace=0.06,
        )  # fmt: skip
        groups, count = self._groups(), len(self._errors)
        if side > 1 or count > 100 or len(set(zip(*(scale.places for scale in scales), strict=True))) < count:
            scales = [scale._replace(places=_spread(scale, seed)) for seed, scale in enumerate(scales)]
        size = max(2.4, min(8.0, (110 if side == 1 else 70) / count**0.5))
        for across, up in combinations(range(len(scales)), 2):
            panel = figure.add_subplot(grid[up - 1, across])
            _scatter(panel, scales[across], scales[up], groups, size)
            _label(panel.xaxis, panel.set_xlim, scales[across], shown=up == side)
            if sum(map(len, scales[across].levels.values())) > 28:
                panel.xaxis.set_tick_params(labelrotation=30, labelsize=7)
            _label(panel.yaxis, panel.set_ylim, scales[up], shown=across == 0)
        passed = self._errors.count(None)
        title = f"{_short(' '.join(self._plan.program.title.split()), 40)}: {passed:,} of {len(self._errors):,} ok"
        figure.text(0.3 / width, 1 - 0.2 / height, title, va="top", size=14, weight="bold", parse_math=False)
        if len(self.varied) > _MOST_PARAMETERS:
            which = "that best tell failures apart" if passed < len(self._errors) else "that come first"
            note = f"The {_MOST_PARAMETERS} of {len(self.varied)} parameters {which}"
            figure.text(1 - 0.3 / width, 1 - 0.25 / height, note, ha="right", va="top", color=lettering.GREY)
        handles, labels = panel.get_legend_handles_labels()
        corner = (0.2 / width, 1 - 0.5 / height)
        legend = figure.legend(handles, labels, loc="upper left", bbox_to_anchor=corner, ncols=3, frameon=False)
        for handle in legend.legend_handles:
            if handle:
                handle.set(markersize=7, alpha=1)
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing")
            figure.savefig(path, pil_kwargs={"compress_level": 1})

    def _scales(self) -> list[_Scale]:
        scales = [self._scale(name) for name in self.varied]
        if len(scales) > _MOST_PARAMETERS:
            scales = sorted(scales, key=self._separation, reverse=True)[:_MOST_PARAMETERS]
        if not scales:
            scales.append(_Scale("variant", [float(row + 1) for row in range(len(self._errors))], {}))
        if len(scales) == 1:
            levels = {0.0: "error", 1.0: "ok"}
            scales.append(_Scale("", [float(error is None) for error in self._errors], levels))
        return scales

    def _scale(self, name: str) -> _Scale:
        of_type, values = self._plan.inputs[name].binding.type, self._values[name]
        if not of_type.is_numeric:
            texts = [" ".join(as_text(value, of_type, 4).split()) for value in values]
            places = {text: float(place) for place, text in enumerate(dict.fromkeys(texts))}
            labelled = list(places.items())[:: (len(places) - 1) // _MOST_LEVELS + 1]
            return _Scale(name, [places[text] for text in texts], {place: _short(text) for text, place in labelled})
        unit = shown_unit(of_type.dimension, self._plan.unit)[1].replace("2", "²").replace("3", "³")
        label = f"{name} ({unit})" if unit else name
        distinct = {value for value in values if value is not None}
        few = of_type.name == "Int" and distinct and max(distinct) - min(distinct) < _MOST_LEVELS
        levels = {float(value): str(value) for value in sorted(distinct)} if few else {}
        return _Scale(label, [float("nan") if value is None else value for value in values], levels)

    def _separation(self, scale: _Scale) -> float:
        """Larger the more the share of failures differs along it."""
        ranks = {place: rank for rank, place in enumerate(sorted(set(scale.places)))}
        bins = [ranks[place] * _BINS // len(ranks) for place in scale.places]
        failed = Counter(bin_index for bin_index, error in zip(bins, self._errors, strict=True) if error)
        return sum(failed[bin_index] ** 2 / count for bin_index, count in Counter(bins).items())

    def _groups(self) -> list[_Group]:
        """Failures come last, so that they are drawn on top."""
        common = [error for error, _ in Counter(filter(None, self._errors)).most_common()]
        named = common if len(common) <= len(_STYLES) else common[: len(_STYLES) - 1]
        rows: dict[str, list[int]] = {label: [] for label in ("ok", *named)}
        for row, error in enumerate(self._errors):
            label = "ok" if error is None else error if error in named else "other errors"
            rows.setdefault(label, []).append(row)
        styles = (("o", lettering.PASSED), *_STYLES)
        return [
            (f"{label} ({len(points):,})", *style, points)
            for (label, points), style in zip(rows.items(), styles, strict=False)
        ]


def _scatter(panel: Axes, across: _Scale, up: _Scale, groups: list[_Group], size: float) -> None:
    for label, marker, color, rows in groups:
        points = [across.places[row] for row in rows], [up.places[row] for row in rows]
        wide = size * (1 if marker == "o" else 1.2)
        panel.plot(*points, marker, color=color, markersize=wide, markeredgewidth=0, alpha=0.85, label=label)
    panel.margins(0.07)
    panel.grid(color="#eceff2")
    panel.set_axisbelow(True)
    for spine in panel.spines.values():
        spine.set_color("#c5ccd4")


def _short(text: str, most: int = 10) -> str:
    return abridged(text, most)


def _spread(scale: _Scale, seed: int) -> list[float]:
    """Variants at one of a few values would hide each other, so each is moved a little."""
    distinct = sorted(set(scale.places))
    if not 1 < len(distinct) <= 2 * _MOST_LEVELS:
        return scale.places
    reach = 0.5 * min(high - low for low, high in pairwise(distinct))
    dice = Random(seed)
    return [place + (dice.random() - 0.5) * reach for place in scale.places]


def _label(axis: Axis, set_limits: Callable[[tuple[float, float]], object], scale: _Scale, *, shown: bool) -> None:
    from matplotlib.ticker import MaxNLocator

    if scale.levels:
        axis.set_ticks(list(scale.levels), list(scale.levels.values()), parse_math=False)
        set_limits((min(*scale.levels, *scale.places) - 0.3, max(*scale.levels, *scale.places) + 0.3))
    else:
        axis.set_major_locator(MaxNLocator(6, min_n_ticks=3, steps=[1, 2, 5, 10]))
    axis.set_tick_params(label1On=shown, length=0, labelsize=9)
    if shown:
        axis.set_label_text(scale.label)
