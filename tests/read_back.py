"""Solids read from files, and measured, by programs that had no part in writing them."""

import cadquery as cq
import trimesh
from OCP.BRepGProp import BRepGProp
from OCP.GProp import GProp_GProps


def read_step(path):
    return cq.Compound.makeCompound(cq.importers.importStep(str(path)).vals())


def exact_volume(shape):
    """OpenCASCADE's default quadrature can be 1% off on splines, so this asks for its adaptive one."""
    found = GProp_GProps()
    BRepGProp.VolumePropertiesGK_s(shape.wrapped, found, 1e-5, False, True)
    return found.Mass()


def read_solid(path):
    """Whether the file holds a sound solid, and its volume."""
    if path.suffix == ".step":
        shape = read_step(path)
        return bool(shape.Solids()) and shape.isValid(), exact_volume(shape)
    mesh = trimesh.load_mesh(path)
    mesh.apply_translation(-mesh.bounds[0])
    return mesh.is_volume, mesh.volume
