"""A suite's scores, summed up by tier and by length of plan."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from statistics import fmean, median
from typing import Any

from pacdsl.agents.scoring.comparing import METRICS
from pacdsl.agents.scoring.suite import Score

_LENGTHS = {"1-5": 1, "6-15": 6, "16+": 16}


def summary(scores: Sequence[Score]) -> dict[str, Any]:
    tiers: dict[str, list[Score]] = {}
    lengths: dict[str, list[Score]] = {name: [] for name in (*_LENGTHS, "unknown")}
    for score in scores:
        tiers.setdefault(score.tier, []).append(score)
        reached = [name for name, least in _LENGTHS.items() if (score.operations or 0) >= least]
        lengths[reached[-1] if reached else "unknown"].append(score)
    return {
        "all": _totals(scores),
        "by_tier": {name: _totals(tiers[name]) for name in sorted(tiers)},
        "by_length": {name: _totals(members) for name, members in lengths.items() if members},
    }


def _totals(scores: Sequence[Score]) -> dict[str, Any]:
    """A task with no plan counts against the shares, so that leaving a plan out can't raise them."""
    compared = [score.metrics for score in scores if score.metrics]
    return {
        "tasks": len(scores),
        "plans": sum(score.plan is not None for score in scores),
        **{name: _share(getattr(score, name) for score in scores) for name in ("built", "right", "first_attempt")},
        **{name: _spread(getattr(score, name) for score in scores) for name in ("rounds", "tokens")},
        "compared": len(compared),
        **{name: _spread(metrics[name] for metrics in compared) for name in METRICS},
    }


def _share(answers: Iterable[bool | None]) -> dict[str, float] | None:
    known = [answer for answer in answers if answer is not None]
    return {"count": sum(known), "of": len(known), "share": fmean(known)} if known else None


def _spread(values: Iterable[float | None]) -> dict[str, float] | None:
    if not (known := [value for value in values if value is not None]):
        return None
    return {"of": len(known), "mean": fmean(known), "median": median(known), "min": min(known), "max": max(known)}
