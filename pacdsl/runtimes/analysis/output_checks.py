"""Judging an output solid: is it one piece, with thickness everywhere and joints that hold?"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from math import dist
from typing import NamedTuple
from weakref import WeakSet

from pacdsl.compiler.instructions import Matrix, Vec
from pacdsl.compiler.vectors import add, apply
from pacdsl.dsl.diagnostics import Fault
from pacdsl.dsl.units import show_length, show_point
from pacdsl.runtimes.analysis.non_manifold import Pinch, find_pinches, is_knife_edge, lumps
from pacdsl.runtimes.analysis.queries import lying_on
from pacdsl.runtimes.analysis.thin_joints import ThinJoint, find_necks, inside_edges, thin_joints
from pacdsl.runtimes.geometry import boxes
from pacdsl.runtimes.geometry.analytic import Analytic
from pacdsl.runtimes.geometry.vectors import halfway
from pacdsl.runtimes.kernel.body import BrepBody, at_home
from pacdsl.runtimes.kernel.topology import Gap

Parts = Sequence[tuple[str, BrepBody]]
Sources = Sequence[tuple[BrepBody, Matrix]]

_MOST_TOLD = 3
_MOST_PARTS_TRIED = 300
_MOST_PROBES = 12
_ON = 1e-4

# So that a thousand moved copies of a shape are judged once.
_UNPINCHED: WeakSet[BrepBody] = WeakSet()
_NECKLESS: WeakSet[BrepBody] = WeakSet()


class _Piece(NamedTuple):
    body: BrepBody
    name: str | None

    @property
    def words(self) -> str:
        if self.name:
            return f"`{self.name}`"
        return f"the piece of {show_length(self.body.mass.volume, 3)} around {show_point(self.body.mass.centroid)}"


def judge_output(
    name: str, body: BrepBody, parts: Callable[[], Parts] | None, sources: Callable[[], Sources] = list
) -> list[Fault]:
    """The faults of one output solid.

    `parts` builds the named operands of the unions that made it, and is called only once something looks wrong. None
    says that there are none, which saves looking for thin joints. `sources` gives the imported solids that it was made
    from, each with its move since. A flaw that one of them had is only a warning.
    """
    if body.counts.pieces > 1:
        return [_disconnected(name, body, _named(parts))]
    original = at_home(body)
    warnings = []
    if original not in _UNPINCHED:
        pinches = find_pinches(body.topology)
        new = _not_inherited(pinches, sources()) if pinches else []
        if grave := [pinch for pinch in new if not is_knife_edge(body.topology, pinch)]:
            return [_pinched(name, body, grave, parts)]
        if pinches:
            warnings.append(_knife_edge(name, new[0]) if new else _inherited(name, pinches[0]))
        else:
            _UNPINCHED.add(original)
    if parts and original not in _NECKLESS:
        joints = inside_edges(body)
        if necks := find_necks(body, joints):
            named = _named(parts)
            warnings += _thin_joint(name, named, thin_joints(necks, joints, [part for _, part in named]))
        else:
            _NECKLESS.add(original)
    return warnings


def _not_inherited(pinches: Sequence[Pinch], sources: Sources) -> list[Pinch]:
    """The pinches that lie along none of the sources' own."""
    old = []
    for source, matrix in sources:
        for pinch in source.topology.derived(find_pinches):
            low, high = boxes.around([(point, point) for point in (apply(matrix, point) for point in pinch.points)])
            # A curved line bulges between its samples.
            margin = 10 * _ON + dist(low, high) / 50
            old.append((add(low, (1, 1, 1), -margin), add(high, (1, 1, 1), margin)))
    middles = [pinch.points[len(pinch.points) // 2] for pinch in pinches]
    inherited = {at for at, _ in boxes.meeting([(middle, middle) for middle in middles], old)}
    return [pinch for at, pinch in enumerate(pinches) if at not in inherited]


def _inherited(name: str, pinch: Pinch) -> Fault:
    message = f"`{name}` has zero thickness {_where(pinch.points)}, as it had in the file that it came from"
    return Fault("imported-flaw", message, place=pinch.points[len(pinch.points) // 2], severity="warning")


def _named(parts: Callable[[], Parts] | None) -> Parts:
    return [(name, part) for name, part in (parts() if parts else ()) if part.kind == "solid" and part.counts.pieces]


def _disconnected(name: str, body: BrepBody, parts: Parts) -> Fault:
    pieces = body.members
    extents = [piece.bounds for piece in pieces]
    names = _piece_names(pieces, parts)
    largest = max(range(len(pieces)), key=lambda index: round(pieces[index].mass.volume, 6))
    # The first operand is what the rest were meant to join.
    main = next(iter(names), largest)
    strays = [index for index in dict.fromkeys([*names, *range(len(pieces))]) if index != main]
    told: list[tuple[str, Gap]] = []
    pairs = set()
    for index in strays[:_MOST_TOLD]:
        nearest, gap = _nearest_piece(pieces, extents, index)
        if (nearest, index) not in pairs:
            pairs.add((index, nearest))
            one, other = (
                _Piece(pieces[at], _name_at(names.get(at, ()), point))
                for at, point in ((index, gap.here), (nearest, gap.there))
            )
            told.append((_apart(one, other, gap), gap))
    more = f"; and {len(strays) - _MOST_TOLD} more" if len(strays) > _MOST_TOLD else ""
    remedy = "let each part reach into the one that it should join" if len(names) > 1 else "leave material between them"
    gap = told[0][1]
    return Fault(
        "disconnected",
        f"`{name}` is in {len(pieces)} pieces: {'; '.join(words for words, _ in told)}{more}",
        f"{remedy}, or output `pieces({name})` if they are meant to be apart",
        place=halfway(gap.here, gap.there),
    )


def _piece_names(pieces: Sequence[BrepBody], parts: Parts) -> dict[int, list[tuple[str, BrepBody]]]:
    """For the index of each piece, the names of the parts that lie in it and in no other, in the parts' order."""
    parts = parts[:_MOST_PARTS_TRIED]
    probes = [_points_inside(part) for _, part in parts]
    homes: dict[int, list[int]] = {}
    for at, index in boxes.meeting([part.bounds for _, part in parts], [piece.bounds for piece in pieces]):
        if any(pieces[index].contains(probes[at])):
            homes.setdefault(at, []).append(index)
    names: dict[int, list[tuple[str, BrepBody]]] = {}
    for at, indices in homes.items():
        if len(indices) == 1:
            names.setdefault(indices[0], []).append(parts[at])
    return names


def _points_inside(part: BrepBody) -> list[Vec]:
    feet = (
        brep_face.foot(point)
        for brep_face in part.topology.brep_faces[:_MOST_PROBES]
        for point in brep_face.samples[::4]
    )
    return [add(point, normal, -10 * _ON) for point, normal in feet]


def _name_at(parts: Parts, point: Vec) -> str | None:
    found = boxes.nearest_first(
        (point, point), [part.bounds for _, part in parts], lambda at: parts[at][1].gap(point).distance
    )
    return parts[min(found)[1]][0] if parts else None


def _nearest_piece(pieces: Sequence[BrepBody], extents: Sequence[boxes.Box], index: int) -> tuple[int, Gap]:
    others = [at for at in range(len(pieces)) if at != index]
    gaps: dict[int, Gap] = {}

    def distance(at: int) -> float:
        gaps[at] = pieces[index].gap(pieces[others[at]])
        return gaps[at].distance

    _, at = min(boxes.nearest_first(extents[index], [extents[at] for at in others], distance))
    return others[at], gaps[at]


def _apart(one: _Piece, other: _Piece, gap: Gap) -> str:
    first, second = one.words, other.words
    if gap.distance > 0:
        return f"{first} is {show_length(gap.distance)} from {second}, at {show_point(gap.here)}"
    contact = [gap.here]
    for this, that in (one.body, other.body), (other.body, one.body):
        brep_faces = [
            this.topology.brep_faces[at]
            for at, _ in boxes.meeting([brep_face.box for brep_face in this.topology.brep_faces], [that.bounds], _ON)
        ]
        if any(that.contains([brep_face.point for brep_face in brep_faces])) and any(
            sum(that.contains(brep_face.samples)) > 4 for brep_face in brep_faces
        ):
            return f"{first} is a separate solid that lies against or in {second}, at {show_point(gap.here)}"
        points = [
            point
            for brep_face in brep_faces
            for index in brep_face.brep_edges
            for point in this.topology.brep_edges[index].samples
        ]
        contact += [point for point, on in zip(points, lying_on(that, points, _ON / 10), strict=True) if on]
    return f"{first} touches {second} only {_where(contact)}"


def _where(points: Sequence[Vec]) -> str:
    low, high = boxes.around([(point, point) for point in points])
    if dist(low, high) < 10 * _ON:
        return f"at a point, {show_point(points[0])}"
    ends = zip(*(show_point(corner)[1:-1].split(", ") for corner in (low, high)), strict=True)
    return f"along a line, at ({', '.join('..'.join(dict.fromkeys(pair)) for pair in ends)})"


def _pinched(name: str, body: BrepBody, pinches: Sequence[Pinch], parts: Callable[[], Parts] | None) -> Fault:
    skins = lumps(body.topology)
    skin_of = {brep_face: index for index, skin in enumerate(skins) for brep_face in skin}
    between = [
        pinch
        for pinch in pinches
        if len({skin_of[brep_face] for brep_face in pinch.brep_faces if brep_face in skin_of}) > 1
    ]
    pinch = (between or pinches)[0]
    place = pinch.points[len(pinch.points) // 2]
    analytics = [body.topology.brep_faces[index].analytic for index in pinch.brep_faces]
    hollow = next((analytic for analytic in analytics if analytic.concave and analytic.kind == "cylinder"), None)
    names = [] if hollow else [f"`{part}`" for part, solid in _named(parts) if lying_on(solid, [place], _ON)[0]]
    if between:
        who = f"{names[1]} touches {names[0]}" if len(names) > 1 else "they touch"
        hint = "let them overlap, or move them apart and output `pieces(...)`"
        return Fault(
            "disconnected", f"`{name}` is in {len(skins)} pieces: {who} only {_where(pinch.points)}", hint, place=place
        )
    message = f"`{name}` has zero thickness {_where(pinch.points)}"
    if hollow:
        message += f", where a hole of d={show_length(2 * hollow.radius)} just touches {_other_side(hollow, analytics)}"
        hint = "move or resize the hole, so that it either leaves a wall or breaks through"
    else:
        message += (
            f", where {names[1]} just touches {names[0]}" if len(names) > 1 else ", where its surface touches itself"
        )
        hint = "change a size or a position, so that there is either material or a gap there"
    return Fault("zero-thickness", message, hint, place=place)


def _knife_edge(name: str, pinch: Pinch) -> Fault:
    message = f"in `{name}`, a slot meets the bore only {_where(pinch.points)}, which leaves knife edges between them"
    hint = "start the slot inside the bore, so that it opens into it across its whole width"
    return Fault("knife-edge", message, hint, place=pinch.points[len(pinch.points) // 2], severity="warning")


def _other_side(hollow: Analytic, analytics: Sequence[Analytic]) -> str:
    others = [analytic for analytic in analytics if not analytic.continues(hollow)]
    if any(analytic.concave for analytic in others):
        return "another hole"
    return "a flat face" if all(analytic.kind == "plane" for analytic in others) else "a curved face"


def _thin_joint(name: str, parts: Parts, found: Sequence[ThinJoint]) -> list[Fault]:
    if not found:
        return []
    neck, (one, other) = found[0]
    message = (
        f"in `{name}`, `{parts[other][0]}` joins `{parts[one][0]}` by a neck only {show_length(neck.width)} wide,"
        f" at {show_point(neck.middle)}"
    )
    if len(found) > 1:
        rest = [f"`{parts[joint.parts[1]][0]}`" for joint in found[1:]]
        more = f" and {len(rest) - _MOST_TOLD} more" if len(rest) > _MOST_TOLD else ""
        message += f"; so too {', '.join(rest[:_MOST_TOLD])}{more}"
    hint = "let it reach further in, until the joint is as wide as the part"
    return [Fault("thin-joint", message, hint, place=neck.middle, severity="warning")]
