"""Runs a chain as a user would, and judges each of its steps and files by means that share no code with the guards."""

from base64 import b64decode
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory

import cadquery as cq
import numpy as np
import trimesh

from tests.feature_chains.chains import plan_of
from tests.feature_chains.meshed import CHORD, Exact, Meshed, Triangles, Unmeshable
from tests.feature_chains.steps import Rule, both_sides, confirmed, sides, wrong_points
from tests.read_back import exact_volume, read_step

_STEP_SHAPES = {"function": "tests.feature_chains.product:step_shapes", "despite_errors": True}
# How far pacdsl's STL may stray from the solid.
_STL_CHORD = 0.03


def judge(chain, run, if_lost=lambda verdict, detail: None):
    """A verdict, and what to say of it. `run` takes a request and gives its report."""
    with TemporaryDirectory() as folder:
        files = [Path(folder, "part.step"), Path(folder, "part.stl")]
        report = run({"source": plan_of(chain), "files": list(map(str, files)), "products": {"steps": _STEP_SHAPES}})
        if_lost("unjudged", "the judge crashed or hung")
        errors = [
            f"{found['code']}: {found['message']}" for found in report["diagnostics"] if found["severity"] == "error"
        ]
        if "products" not in report:
            return "crashed", errors[0]
        shapes = [cq.Shape.importBin(BytesIO(b64decode(data))) for data in report["products"]["steps"]]
        try:
            solid, problem = _first_wrong_step(chain, shapes)
            if not problem and not errors and len(shapes) == len(chain):
                problem = wrong_output(solid, report["outputs"][0]["volume"], *files)
        # OpenCASCADE's exceptions share no base class.
        except Exception as failure:
            return "unjudged", repr(failure)
    if problem:
        return "wrong", problem
    if len(shapes) < len(chain):
        detail = f"s{len(shapes)}: {errors[0] if errors else 'refused on its own'}"
        if_lost("refused", f"{detail} (plain CadQuery crashed or hung)")
        return "refused though possible" if _plain_builds(chain[len(shapes)], solid) else "refused", detail
    if errors:
        return "refused though possible" if _is_manifold(solid) else "refused", f"the output: {errors[0]}"
    return "right", ""


def _first_wrong_step(chain, shapes):
    """The last solid that was judged, and what is wrong with it."""
    solid = None
    for index, (step, shape) in enumerate(zip(chain, shapes, strict=False)):
        before, solid = solid, Meshed(shape)
        if problem := wrong_step(step, before, solid):
            return solid, f"s{index} {problem}"
    return solid, None


def wrong_step(step, before, result):
    if not result.shape.isValid():
        return "isn't valid"
    if not len(wrong_points(step.rule(before), result)):
        return None
    # The mesher sometimes strays further than it was asked to, so finer meshes look again, and then the shapes do.
    before, result = (solid and Meshed(solid.shape, CHORD / 5) for solid in (before, result))
    if not len(suspects := wrong_points(step.rule(before), result)):
        return None
    for solid in filter(None, (before, result)):
        if abs(solid.volume - exact_volume(solid.shape)) > 2 * CHORD * solid.areas.sum():
            raise Unmeshable("OpenCASCADE's mesh doesn't hold the solid's volume")
    before, result = (solid and Exact(solid.shape) for solid in (before, result))
    if place := confirmed(step.rule(before), result, suspects):
        return f"{'has material' if result.holds(np.array([place]))[0] else 'lacks material'} at {place}"
    return None


def wrong_output(solid, measured, step_file, stl_file):
    area = solid.areas.sum()
    if abs(solid.volume - measured) > CHORD * area and not _close(exact_volume(solid.shape), measured):
        return f"it measures {measured:.2f}, not {exact_volume(solid.shape):.2f}"
    back = read_step(step_file)
    if not back.isValid() or len(back.Solids()) != len(solid.shape.Solids()):
        return "its STEP file doesn't read back as valid solids"
    # OpenCASCADE measures some offset faces 0.2% off, but it does so alike in the solid and in a true copy.
    offset = any(face.geomType() == "OFFSET" for face in back.Faces())
    alike = _close(back.Volume(), measured) or (offset and _close(back.Volume(), solid.shape.Volume()))
    if not alike and not _close(exact_volume(back), measured):
        return f"its STEP file holds {exact_volume(back):.2f}, not {measured:.2f}"
    mesh = trimesh.load_mesh(stl_file)
    if not mesh.is_volume:
        return "its STL file isn't watertight"
    if abs(mesh.volume - measured) > _STL_CHORD * area:
        return f"its STL file holds {mesh.volume:.2f}, not {measured:.2f}"
    written = Triangles(np.asarray(mesh.triangles), np.zeros(len(mesh.faces), int))

    def as_in(truth):
        return Rule(lambda points: sides(truth.holds(points)), both_sides(truth, 500))

    suspects = wrong_points(as_in(solid), written)
    place = len(suspects) and confirmed(as_in(Exact(solid.shape)), written, suspects)
    return f"its STL file is wrong at {place}" if place else None


def _close(volume, other):
    return abs(volume - other) < 2e-4 * other


def _plain_builds(step, before):
    try:
        made = Meshed(step.plain(before and before.shape))
        sound = made.shape.Solids() and abs(made.volume - made.shape.Volume()) < 2 * CHORD * made.areas.sum()
        return bool(sound) and _is_manifold(made) and not wrong_step(step, before, made)
    except Exception:
        return False


def _is_manifold(solid):
    mesh = solid.mesh.copy()
    mesh.merge_vertices(digits_vertex=5)
    mesh.update_faces(np.diff(np.sort(mesh.faces), axis=1).all(axis=1))
    return mesh.is_volume
