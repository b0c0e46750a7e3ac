"""A seeded few of the random feature chains, and proof that their judge sees faults."""

import re
from random import Random

import pytest
import trimesh

from pacdsl.runtimes.run import execute
from tests.feature_chains import blends, booleans, constructions, face_edits, sheets, starts, uneven, walls
from tests.feature_chains.chains import STARTS, plan_of, random_chain
from tests.feature_chains.judge import judge


@pytest.mark.parametrize("seed", [1, 2, 3, 8, 13, 16, 18, 19])
def test_a_random_chain_is_right(seed):
    chain = random_chain(seed)
    assert judge(chain, execute) == ("right", ""), plan_of(chain)


def chain_with(operation, pattern):
    """The first chain that ends in this operation, on a block, and whose last step has the pattern."""
    for seed in range(1000):
        random = Random(seed)
        if operation in STARTS:
            chain = [operation(random)[0]]
        else:
            first, stock = starts.extrude(random)
            chain = [first, operation(random, stock)]
            if not re.fullmatch(r"extrude\(rect\([^(]*\), z=\d\d\)", first.text):
                continue
        if re.search(pattern, chain[-1].text):
            return chain
    raise LookupError(pattern)


def building(chain):
    """A runner that builds this chain, whatever it is asked for."""
    return lambda request: execute({**request, "source": plan_of(chain)})


@pytest.mark.parametrize("error", [-0.4, 0, 0.4])
@pytest.mark.parametrize(
    ("operation", "before_size"),
    [
        (starts.extrude, r"z="),
        (starts.taper, r"z=2\d, taper="),
        (starts.revolve, r"\(0, 0\), \("),
        (starts.loft, r"^loft\(\[place\(rect\(u=(?!.*circle)"),
        (starts.sweep, r"round=(?=\d\d)"),
        (booleans.boss, r"circle\(d="),
        (booleans.pocket, r"z="),
        (booleans.text, r"height="),
        (booleans.drill, r"cbore_depth="),
        (booleans.mirror, r"\+ mirror.*x=(?!0)"),
        (blends.fillet, r"r=(?=[12])"),
        (blends.chamfer, r"size=(?=[12])"),
        (walls.shell, r"wall="),
        (walls.offset, r"by="),
        (face_edits.push, r"by="),
        (face_edits.draft, r"angle="),
        (constructions.constructed, r"hull\(\[circle\(r="),
        (sheets.flanged, r"length="),
        (sheets.unfolded, r"r="),
        (walls.outward_shell, r"wall="),
        (uneven.variable_fillet, r"r=\[(?=[23])"),
        (uneven.uneven_chamfer, r"size2="),
        (uneven.scale, r"z="),
        (uneven.post, r"circle\(d="),
    ],
    ids=lambda value: getattr(value, "__name__", ""),
)
def test_the_judge_sees_a_size_that_is_off(operation, before_size, error):
    pattern = rf"({before_size})(-?\d+(?:\.\d+)?)"
    *earlier, last = chain = chain_with(operation, pattern)
    # A bend, an angle or one end's radius that is off moves the surface by much less, and a factor by much more.
    gentle = operation in (starts.sweep, starts.taper, face_edits.draft, uneven.variable_fillet)
    error *= 3 if gentle else 0.1 if operation is uneven.scale else 1
    text = re.sub(pattern, lambda found: f"{found[1]}{float(found[2]) + error:g}", last.text, count=1)
    verdict, detail = judge(chain, building([*earlier, last._replace(text=text)]))
    assert (verdict, detail[:2]) == (("wrong", f"s{len(earlier)}") if error else ("right", ""))


def test_the_judge_sees_corners_that_should_be_round():
    first, last = chain = chain_with(walls.offset, r"by=1\)")
    sharp = last._replace(text=last.text.replace(")", ', corners="sharp")'))
    assert judge(chain, building([first, sharp]))[0] == "wrong"


def another_step_file(request, _):
    execute({"source": "output block = box(x=50, y=30, z=10)", "files": request["files"][:1]})


def moved_stl(request, _):
    trimesh.load_mesh(request["files"][1]).apply_translation((0.2, 0, 0)).export(request["files"][1])


def open_stl(request, _):
    mesh = trimesh.load_mesh(request["files"][1])
    trimesh.Trimesh(mesh.vertices, mesh.faces[1:]).export(request["files"][1])


def wrong_volume(_, report):
    report["outputs"][0]["volume"] *= 1.001


@pytest.mark.parametrize("spoil", [another_step_file, moved_stl, open_stl, wrong_volume])
def test_the_judge_sees_a_wrong_file_or_figure(spoil):
    def run(request):
        spoil(request, report := execute(request))
        return report

    assert judge(chain_with(booleans.drill, "depth"), run)[0] == "wrong"


@pytest.mark.parametrize("operation", [booleans.drill, blends.fillet, blends.chamfer, walls.shell, walls.offset])
def test_the_judge_knows_what_plain_cadquery_builds(operation):
    first, last = chain = chain_with(operation, "")
    refused = last._replace(text="{0} - box(x=1, y=1, z=500..501)")
    assert judge(chain, building([first, refused]))[0] == "refused though possible"
