"""How alike two solids are: the CADSmith benchmark's sampled metrics, and IoU by booleans."""

from __future__ import annotations

from contextlib import suppress
from itertools import product

import numpy as np
from scipy.spatial import KDTree
from trimesh.registration import icp

from pacdsl.agents.scoring.specimens import Specimen
from pacdsl.compiler.instructions import Matrix
from pacdsl.dsl.diagnostics import Fault
from pacdsl.runtimes.analysis.interference import overlap, surface_of
from pacdsl.runtimes.geometry import rays
from pacdsl.runtimes.geometry.arrays import Floats
from pacdsl.runtimes.geometry.mesh import Mesh

SAMPLES = 10_000
_F1_MM = 1.0
_VOXEL_MM, _MOST_VOXELS = 1.0, 100
# Faces tend to lie at round coordinates. Were the voxels' centres there too, noise would decide whole layers.
_VOXEL_PHASE = 0.37
_ICP_STEPS, _ICP_GAIN_MM2 = 30, 1e-4
_SKEW = np.array([0.36, 0.48, 0.8])


def metrics(one: Specimen, other: Specimen) -> dict[str, float | None]:
    """An IoU is None where a mesh isn't closed. All but the last have both centred on their bounding boxes."""
    shift = other.middle - one.middle
    these, those = samples(one.mesh, 0) - one.middle, samples(other.mesh, 1) - other.middle
    motion, aligned, _ = icp(  # type: ignore[no-untyped-call]
        these, those, threshold=_ICP_GAIN_MM2, max_iterations=_ICP_STEPS, reflection=False, scale=False
    )
    chamfer, f1 = nearness(aligned, those)
    voxels = centred = in_place = None
    if one.solid is not None and other.solid is not None:
        voxels = voxel_iou(
            surface_of(one.solid).moved(motion @ _shifting(-one.middle)),
            surface_of(other.solid).moved(_shifting(-other.middle)),
        )
        in_place = exact_iou(one, other, np.zeros(3))
        centred = exact_iou(one, other, shift) if np.abs(shift).max() > 1e-6 else in_place
    return {"chamfer": chamfer, "f1": f1, "voxel_iou": voxels, "exact_iou": centred, "exact_iou_in_place": in_place}


def samples(mesh: Mesh, seed: int) -> Floats:
    """At random, as in the benchmark: even ones would be less noisy, and so not comparable with its figures."""
    fractions = np.random.default_rng(seed).random((SAMPLES, 3))
    triangles = rays.by_area(np.linalg.norm(mesh.area_vectors, axis=1), fractions[:, 0])
    return rays.points_in(mesh, triangles, fractions[:, 1:])


def nearness(these: Floats, those: Floats) -> tuple[float, float]:
    """Chamfer distance in mm², and F1."""
    there, back = KDTree(those).query(these)[0], KDTree(these).query(those)[0]
    precision, recall = float(np.mean(there <= _F1_MM)), float(np.mean(back <= _F1_MM))
    return float(np.mean(there**2) + np.mean(back**2)), 2 * precision * recall / (precision + recall or 1.0)


def voxel_iou(one: Mesh, other: Mesh) -> float | None:
    """A voxel is filled if its centre is. None if neither fills any."""
    corners = np.concatenate([one.vertices, other.vertices])
    pitch = max(_VOXEL_MM, *(float(np.ptp(mesh.vertices, axis=0).max()) / _MOST_VOXELS for mesh in (one, other)))
    xs, ys, zs = (
        (np.arange(np.floor(low / pitch), np.ceil(high / pitch)) + _VOXEL_PHASE) * pitch
        for low, high in zip(corners.min(axis=0), corners.max(axis=0), strict=True)
    )
    layer = np.array(list(product([0.0], ys, zs)))
    scenes, ways = (rays.Scene(one), rays.Scene(other)), np.tile(_SKEW, (len(layer), 1))
    both = either = 0
    for x in xs:
        layer[:, 0] = x
        these, those = (scene.cast(layer, ways).leaving for scene in scenes)
        both, either = both + int((these & those).sum()), either + int((these | those).sum())
    return both / either if either else None


def exact_iou(one: Specimen, other: Specimen, shift: Floats) -> float:
    """With the first shifted. By the kernel if each is one exact solid; it takes minutes over assemblies."""
    if len(one.bodies) == len(other.bodies) == 1:
        (this,), (that,) = one.bodies, other.bodies
        motion: Matrix = tuple(map(tuple, _shifting(shift)[:3].tolist()))
        with suppress(Fault):
            return _ratio(overlap([this.moved(motion), that], 1), this.mass.volume, that.mass.volume)
    shared = (one.solid.translate(shift.tolist()) ^ other.solid).volume()
    return _ratio(shared, one.solid.volume(), other.solid.volume())


def _ratio(shared: float, one: float, other: float) -> float:
    return min(max(shared / (one + other - shared), 0.0), 1.0)


def _shifting(shift: Floats) -> Floats:
    matrix = np.eye(4)
    matrix[:3, 3] = shift
    return matrix
