"""How many mistakes are caught with no model at all: `python benchmarks/seeded_faults.py`.

Each of eight correct plans has an `expect` for the dimensions and counts that its request states, and is given five
mistakes, one at a time. Each is run with the expectations and without them. The plans and the mistakes are
model-written, and the mistakes were chosen before any was run.
"""

import re
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from pacdsl.agents.actor import Actor
from pacdsl.agents.record import Attempt
from pacdsl.agents.settings import Settings
from pacdsl.runtimes.run import execute


class Case(NamedTuple):
    """Each mistake is its name, the right text and the wrong text."""

    plan: str
    mistakes: list[tuple[str, str, str]]


CASES = {
    "flange": Case(
        """
# A flange 90 across and 8 thick, with a hub 40 across and 20 high on top, a 24 bore, and six 7 holes on a 70 circle.
param bolts: Int = 6
param bore: Length = 24mm
disc = cylinder(d=90, z=0..8)
hub = cylinder(d=40, z=8..28)
part = disc + hub
  |> drill(d=bore)
  |> drill(d=7, at=ring(bolts, d=70))
expect size(part) ~= (90, 90, 28)
expect size(section(part, z=20)).x ~= 40
expect count(part, holes(d=bore, through=true)) == 1
expect count(part, holes(d=7, depth=8, through=true)) == bolts
expect count(part, holes(d=7, x=31.5..38.5)) == 1
output part
""",
        [
            ("a hole missing", "ring(bolts, d=70)", "ring(bolts, d=70)[1:]"),
            ("a radius for a diameter", "ring(bolts, d=70)", "ring(bolts, r=70)"),
            ("the hub floats", "z=8..28", "z=8.5..28"),
            ("the bore is blind", "drill(d=bore)", "drill(d=bore, depth=20)"),
            ("the request misread in a parameter", "= 24mm", "= 26mm"),
        ],
    ),
    "frame": Case(
        """
# A drone frame 4 thick: a hub 40 across, four arms 10 wide, motor pads 24 across at 80 from the centre,
# each with a 5 hole at its centre.
hub = cylinder(d=40, z=4)
arm = box(x=15..80, y=10, z=4)
pad = cylinder(d=24, z=4, at=(80, 0))
part = hub + around(arm + pad, 4)
  |> drill(d=5, at=ring(4, r=80))
expect size(part) ~= (184, 184, 4)
expect size(section(part, x=40)).x ~= 10
expect count(part, faces(kind="cylinder", d=40)) == 4
expect count(part, faces(kind="cylinder", d=24)) == 4
expect count(part, holes(d=5, through=true)) == 4
output part
""",
        [
            ("loose arms", "x=15..80", "x=21..80"),
            ("arms that only touch", "x=15..80", "x=20..80"),
            ("arms that barely hold", "x=15..80", "x=19.98..80"),
            ("three arms", "arm + pad, 4", "arm + pad, 3"),
            ("holes off the pads' centres", "ring(4, r=80)", "ring(4, r=76)"),
        ],
    ),
    "enclosure": Case(
        """
# A box 80 x 50 x 30, open on top, with 2 walls, corners of radius 5, and a 12 x 6 port in the +X wall, 8 up.
body = box(x=80, y=50, z=30) |> fillet(edges(along=Z), r=5)
port = box(x=35..45, y=12, z=8..14)
part = body
  |> shell(wall=2, open=faces(side=Z))
  - port
expect size(part) ~= (80, 50, 30)
expect min_wall(part) ~= 2
expect not contains(part, (0, 0, 29))
expect count(part, faces(kind="cylinder", r=5)) == 4
expect count(part, edges(x=40, along=Y, length=12, z=8..14)) == 2
expect count(part, edges(x=40, along=Z, length=6)) == 2
output part
""",
        [
            ("a cut that misses", "x=35..45", "x=45..55"),
            ("the wrong face opened", "side=Z", "side=-Z"),
            ("a wrong wall", "wall=2", "wall=3"),
            ("a cut that stops short", "x=35..45", "x=39..45"),
            ("the wrong edges rounded", "edges(along=Z), r", "edges(along=X), r"),
        ],
    ),
    "bracket": Case(
        """
# An L bracket 40 wide and 5 thick, with legs 60 long and 45 high, an inside fillet of 4, and two 6 holes in each leg.
foot = box(x=0..60, y=40, z=0..5)
wall = box(x=0..5, y=40, z=0..45)
part = foot + wall
  |> fillet(edges(convex=false), r=4)
  |> drill(d=6, at=[(45, -10), (45, 10)])
  |> drill(d=6, at=[(-10, 30), (10, 30)], toward=-X)
expect size(part) ~= (60, 40, 45)
expect count(part, faces(kind="cylinder", r=4)) == 1
expect count(part, holes(d=6, along=Z, depth=5)) == 2
expect count(part, holes(d=6, along=X, depth=5)) == 2
output part
""",
        [
            ("a wrong size", "z=0..45", "z=5..50"),
            ("coordinates swapped", "[(-10, 30), (10, 30)]", "[(30, -10), (30, 10)]"),
            ("a fillet forgotten", "  |> fillet(edges(convex=false), r=4)\n", ""),
            ("a hole breaks out of the edge", "(45, 10)", "(45, 18)"),
            ("holes out of line", "(45, 10)", "(35, 10)"),
        ],
    ),
    "shaft": Case(
        """
# A shaft 20 across and 60 long, then 14 across for 25, with a keyway 6 wide, 3 deep and 20 long,
# and a 1 chamfer at the tip.
body = cylinder(d=20, z=0..60)
tip = cylinder(d=14, z=60..85)
keyway = box(x=7..11, y=6, z=20..40)
part = body + tip - keyway
  |> chamfer(edges(side=Z), size=1)
expect size(part) ~= (20, 20, 85)
expect count(part, faces(kind="cylinder", d=14, z=60..84)) == 1
expect count(part, faces(facing=X, x=7)) == 1
expect size(find(part, faces(facing=X))) ~= (0, 6, 20)
expect count(part, faces(kind="cone", z=84..85)) == 1
output part
""",
        [
            ("a wrong diameter", "d=14, z=60..85", "d=16, z=60..85"),
            ("a cut too deep", "x=7..11", "x=4..11"),
            ("a step left out", " - keyway", ""),
            ("the wrong end chamfered", "side=Z", "side=-Z"),
            ("a chamfer that can't fit", "size=1", "size=10"),
        ],
    ),
    "elbow": Case(
        """
# A 90 degree elbow, 20 outside with a 2 wall and a bend radius of 30, whose ends are 50 from the corner.
route = path([(0, 0, 0), (0, 0, 50), (50, 0, 50)], round=30)
part = pipe(route, d=20, wall=2)
expect size(part) ~= (60, 20, 60)
expect min_wall(part) ~= 2
expect count(part, holes(d=16, depth=50 - 30)) == 2
output part
""",
        [
            ("solid, not hollow", ", wall=2", ""),
            ("a bend tighter than the pipe", "round=30", "round=8"),
            ("a wrong bend radius", "round=30", "round=20"),
            ("the bore taken for the outside", "d=20, wall", "d=24, wall"),
            ("a wrong angle", "(50, 0, 50)", "(50, 0, 70)"),
        ],
    ),
    "heat sink": Case(
        """
# A heat sink: a base 50 x 40 x 4 with eight fins, 2 thick and 20 high, at a pitch of 6, centred on it.
param fins: Int = 8
base = box(x=50, y=40, z=4)
blades = box(x=2, y=40, z=4..24, at=grid(fins, 1, dx=6, dy=1))
part = base + blades
expect size(part) ~= (50, 40, 24)
expect count(part, faces(side=Z)) == fins
expect size(section(part, z=10)).x ~= (fins - 1) * 6 + 2
expect area(section(part, z=10)) ~= fins * 2 * 40
output part
""",
        [
            ("a fin missing", "grid(fins,", "grid(fins - 1,"),
            ("fins off the base", "dx=6", "dx=8"),
            ("a wrong unit", "x=2, y=40", "x=2cm, y=40"),
            ("fins off centre", "dy=1)", "dy=1, at=(2, 0))"),
            ("a count misread in a parameter", "Int = 8", "Int = 7"),
        ],
    ),
    "stair": Case(
        """
# A spiral stair in one piece: a column 0.3 m across and 3 m high, with 15 treads 0.04 thick that reach 1 m
# and turn 24 degrees each, counter-clockwise.
units m
column = cylinder(d=0.3, z=3)
tread = box(x=0..1, y=0.25, z=0.16..0.2)
treads = [tread |> rotate(i * 24deg) |> move(z=i * 0.2) for i in range(15)]
part = column + treads
expect size(part).z ~= 3
expect bounds(part).max.x ~= 1 within 1pct
expect count(part, faces(facing=-Z, z=0.1..3)) == 15
expect min_wall(part) ~= 0.04
expect contains(part, (0.9 * cos(24deg), 0.9 * sin(24deg), 0.38))
output part
""",
        [
            ("an angle with no unit", "i * 24deg", "i * 24"),
            ("treads that miss the column", "x=0..1,", "x=0.2..1,"),
            ("off by one", "range(15)", "range(1, 15)"),
            ("treads that don't rise", " |> move(z=i * 0.2)", ""),
            ("it turns the wrong way", "i * 24deg", "-i * 24deg"),
        ],
    ),
}


def tried(text: str) -> Attempt:
    attempt = Attempt(text=text, author="person", brief=0, round=0)
    actor = Actor(Path("plan.pac"), None, Settings(), lambda request: execute(request | {"cache": None}))
    actor.check(attempt)
    if attempt.checked:
        actor.build(attempt)
    return attempt


def caught_by(attempt: Attempt) -> tuple[str, str]:
    if not attempt.errors:
        return ("a warning only", attempt.found[0].code) if attempt.found else ("nothing", "")
    others = [error for error in attempt.errors if not (error.location and error.location.excerpt.startswith("expect"))]
    if not others:
        return "an expect", attempt.errors[0].code
    return "a guard" if attempt.built else "the checker", others[0].code


def main() -> None:
    totals = {"with expectations": Counter[str](), "without": Counter[str]()}
    for name, case in CASES.items():
        right = tried(case.plan)
        assert not right.found, (name, right.found)
        for mistake, old, new in case.mistakes:
            assert old in case.plan, (name, mistake)
            wrong = case.plan.replace(old, new, 1)
            attempts = tried(wrong), tried(re.sub(r"(?m)^expect .*\n", "", wrong))
            results = [caught_by(attempt) for attempt in attempts]
            for total, (catcher, _) in zip(totals.values(), results, strict=True):
                total[catcher] += 1
            print(f"{name:10} {mistake:36}", *(f"{catcher:15} {code:20}" for catcher, code in results))
    for label, total in totals.items():
        print(f"{label}:", ", ".join(f"{count} by {catcher}" for catcher, count in total.most_common()))


if __name__ == "__main__":
    main()
