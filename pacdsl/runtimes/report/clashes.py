"""Says which solids overlap, and where, when an `expect` about their `overlap` fails."""

from __future__ import annotations

from contextlib import suppress

import numpy as np

from pacdsl.compiler.evaluator import Evaluation
from pacdsl.compiler.graph import Node
from pacdsl.compiler.uses import Use
from pacdsl.compiler.values import indexed
from pacdsl.dsl.diagnostics import Diagnostic, Fault
from pacdsl.dsl.shortening import shortened
from pacdsl.dsl.units import show_length, show_point
from pacdsl.runtimes.analysis.interference import manifold_of, surface_of, worst_pair
from pacdsl.runtimes.analysis.screws import Screws
from pacdsl.runtimes.builder.plan import PlanBuilder
from pacdsl.runtimes.formats.model import paths_of
from pacdsl.runtimes.report.outputs import item_of


def with_clash(found: Diagnostic, evaluation: Evaluation, plan_builder: PlanBuilder) -> Diagnostic:
    """The diagnostic, with the worst pair of the `overlap` that failed its claim, if one did."""
    failed = (expected for expected in evaluation.expectations.values() if expected.blamed)
    blamed = {expected.blamed for expected in failed if expected.claim.condition.span.location() == found.location}
    uses = [(node, use) for node, use in plan_builder.uses.of.items() if node.key in blamed and use.op == "overlap"]
    # Equal measurements may be made in several places, and the claim's own has the names that it uses.
    uses.sort(key=lambda pair: not (found.location and found.location.holds(pair[1].span.location())))
    for node, use in uses[:1]:
        with suppress(Fault):
            if evaluation.machine.answers[node.key]:
                return _described(found, node, use, plan_builder)
    return found


def _described(found: Diagnostic, overlap: Node, use: Use, plan_builder: PlanBuilder) -> Diagnostic:
    bodies = [plan_builder.body(node) for node in overlap.inputs]
    _, pairs = worst_pair(bodies, **overlap.args)
    if not pairs:
        return found
    one, other = pairs[0]
    names = _names(use, plan_builder)
    a = names[overlap.inputs[one]][0]
    # One shape may be in a list twice.
    b = names[overlap.inputs[other]][-1]
    others = f" (one of {len(pairs):,} such pairs)" * (len(pairs) > 1)
    screws = Screws(bodies, **{label: value for label, value in overlap.args.items() if label != "first"})
    if overrun := screws.overrun(one, other):
        screw, part = (a, b) if overrun.screw == one else (b, a)
        words = (
            f"`{screw}` goes {show_length(overrun.reach)} into `{part}`, whose thread ends "
            f"{show_length(overrun.depth)} in, at {show_point(overrun.place)}{others}: "
            "use a shorter screw, or tap deeper"
        )
        return _hinted(found, words)._replace(place=overrun.place)
    shared = manifold_of(bodies[one].mesh()) ^ manifold_of(bodies[other].mesh())
    for sleeve, matrix in screws.sleeves(one, other):
        shared -= manifold_of(sleeve.moved(matrix).mesh())
    lumps = shared.decompose()
    if not lumps:
        return _hinted(found, f"`{a}` and `{b}` overlap most{others}")
    lump = max(lumps, key=lambda lump: lump.volume())
    corners = surface_of(lump).vertices
    low, high = corners.min(axis=0), corners.max(axis=0)
    # The mesh is good to about a thousandth of a part, and more digits would be noise.
    digits = 2 - int(np.floor(np.log10(max(float((high - low).max()), 1e-9))))
    ends = [show_point((corner.round(digits) + 0.0).tolist()) for corner in (low, high)]
    x, y, z = ((low + high) / 2).tolist()
    words = f"`{a}` and `{b}` overlap most from about {ends[0]} to {ends[1]}{others}"
    return _hinted(found, words)._replace(place=(x, y, z))


def _hinted(found: Diagnostic, words: str) -> Diagnostic:
    return found._replace(hint=f"{found.hint}; {words}" if found.hint else words)


def _names(use: Use, plan_builder: PlanBuilder) -> dict[Node, list[str]]:
    """What to call the solids that were measured: those of an assembly by their paths, and others by their steps."""
    names: dict[Node, list[str]] = {}
    for term, value in (argument for label, argument in use.arguments.items() if label != "ignore"):
        written = shortened(term.span.one_line, 60)
        members = [(plan_builder.uses.names.get(shape.node) or written + at, shape) for at, shape in indexed(value)]
        items = [item_of(name, "", shape, plan_builder.body(shape.node)) for name, shape in members]
        for (name, shape), path in zip(members, paths_of(items), strict=True):
            names.setdefault(shape.node, []).append(path if shape.style.groups else name)
    return names
