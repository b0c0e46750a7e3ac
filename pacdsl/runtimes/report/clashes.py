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
from pacdsl.dsl.units import show_point
from pacdsl.runtimes.analysis.interference import manifold_of, surface_of
from pacdsl.runtimes.builder.plan import PlanBuilder
from pacdsl.runtimes.geometry import boxes

# This is only for a hint, so it mustn't take as long as the measurement did.
_MOST_PAIRS = 500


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
                return _described(found, use, plan_builder)
    return found


def _described(found: Diagnostic, use: Use, plan_builder: PlanBuilder) -> Diagnostic:
    parties = [
        [
            (_name(each.node, term.span.text + at, plan_builder), plan_builder.body(each.node))
            for at, each in indexed(value)
        ]
        for term, value in use.arguments.values()
    ]
    these, those = ([each for each in party if each[1].counts.pieces] for party in (parties[0], parties[-1]))
    meeting = boxes.meeting([body.bounds for _, body in these], [body.bounds for _, body in those], -1e-7)
    pairs = [(these[i], those[j]) for i, j in meeting if len(parties) == 2 or i < j][:_MOST_PAIRS]
    meshes = {body: manifold_of(body.mesh()) for body in {body for pair in pairs for _, body in pair}}
    lumps = [(lump, a, b) for (a, one), (b, other) in pairs for lump in (meshes[one] ^ meshes[other]).decompose()]
    if not lumps:
        return found
    lump, a, b = max(lumps, key=lambda each: each[0].volume())
    corners = surface_of(lump).vertices
    low, high = corners.min(axis=0), corners.max(axis=0)
    # The mesh is good to about a thousandth of a part, and more digits would be noise.
    digits = 2 - int(np.floor(np.log10(max(float((high - low).max()), 1e-9))))
    ends = [show_point((each.round(digits) + 0.0).tolist()) for each in (low, high)]
    words = f"`{a}` and `{b}` overlap most from about {ends[0]} to {ends[1]}"
    x, y, z = ((low + high) / 2).tolist()
    return found._replace(hint=f"{found.hint}; {words}" if found.hint else words, place=(x, y, z))


def _name(node: Node, written: str, plan_builder: PlanBuilder) -> str:
    return plan_builder.uses.names.get(node) or shortened(" ".join(written.split()), 60)
