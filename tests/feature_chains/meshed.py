"""Where a solid is, by OpenCASCADE's own mesher, Embree's rays and VTK's nearest points. None of it is pacdsl's."""

from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory

import cadquery as cq
import numpy as np
import trimesh
from embreex.mesh_construction import TriangleMesh
from embreex.rtcore import EmbreeDevice
from embreex.rtcore_scene import EmbreeScene
from OCP.BRep import BRep_Tool
from OCP.BRepClass3d import BRepClass3d_SolidClassifier
from OCP.BRepExtrema import BRepExtrema_DistShapeShape
from OCP.BRepMesh import BRepMesh_IncrementalMesh
from OCP.gp import gp_Pnt
from OCP.StlAPI import StlAPI_Writer
from OCP.TopAbs import TopAbs_IN
from OCP.TopLoc import TopLoc_Location
from vtkmodules.util.numpy_support import numpy_to_vtk, numpy_to_vtkIdTypeArray
from vtkmodules.vtkCommonCore import reference, vtkPoints
from vtkmodules.vtkCommonDataModel import vtkCellArray, vtkGenericCell, vtkPolyData, vtkStaticCellLocator

# How far a mesh may stray from its solid, in mm.
CHORD = 0.015
_RAYS = trimesh.unitize([(0.31, 0.52, 0.79), (-0.83, 0.37, -0.41), (0.23, -0.91, -0.33)])
_EMBREE = EmbreeDevice()
_STL_RECORD = np.dtype([("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("spare", "<u2")])


class Unmeshable(Exception):
    pass


class Triangles:
    """`corners` is (count, 3, 3), and `faces` says which face each triangle is of."""

    def __init__(self, corners, faces):
        self.corners, self.faces = corners, faces
        doubled = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
        self.areas = np.linalg.norm(doubled, axis=1) / 2 + 1e-30
        self.normals = doubled / (2 * self.areas[:, None])
        self.volume = float((corners[:, 0] * doubled).sum() / 6)
        self.bounds = corners.min(axis=(0, 1)), corners.max(axis=(0, 1))

    def holds(self, points):
        """A point is inside if most rays from it first meet the back of a triangle."""
        rays = np.tile(_RAYS, (len(points), 1))
        met = self._scene.run(np.repeat(points, len(_RAYS), axis=0).astype(np.float32), rays.astype(np.float32))
        leaving = (met >= 0) & ((self.normals[met] * rays).sum(axis=1) > 0)
        return leaving.reshape(-1, len(_RAYS)).sum(axis=1) >= 2

    def nearest(self, points):
        found, cell, unused = np.empty_like(points), vtkGenericCell(), (reference(0), reference(0), reference(0.0))
        for row, point in enumerate(points.tolist()):
            self._locator.FindClosestPoint(point, place := [0.0, 0.0, 0.0], cell, *unused)
            found[row] = place
        return found

    def distances(self, points):
        return np.linalg.norm(self.nearest(points) - points, axis=1)

    def beside(self, count, nearest, furthest):
        """Points whose height above the surface is in that range. Half go by area, and half evenly to each face."""
        random = np.random.default_rng(len(self.areas) + count)
        shares = self.areas / np.bincount(self.faces, self.areas)[self.faces]
        chosen = random.choice(len(shares), count, p=(self.areas / self.areas.sum() + shares / shares.sum()) / 2)
        points = np.einsum("ij,ijk->ik", random.dirichlet((1, 1, 1), count), self.corners[chosen])
        return points + self.normals[chosen] * random.uniform(nearest, furthest, (count, 1))

    def without(self, dropped):
        return Triangles(self.corners[~dropped], self.faces[~dropped])

    @cached_property
    def mesh(self):
        return trimesh.Trimesh(
            self.corners.reshape(-1, 3), np.arange(self.corners.size // 3).reshape(-1, 3), process=False
        )

    @cached_property
    def _scene(self):
        TriangleMesh(scene := EmbreeScene(_EMBREE), self.corners.astype(np.float32))
        return scene

    @cached_property
    def _locator(self):
        points, cells, surface, locator = vtkPoints(), vtkCellArray(), vtkPolyData(), vtkStaticCellLocator()
        points.SetData(numpy_to_vtk(self.corners.reshape(-1, 3), deep=True))
        cells.SetData(3, numpy_to_vtkIdTypeArray(np.arange(self.corners.size // 3), deep=True))
        surface.SetPoints(points)
        surface.SetPolys(cells)
        locator.SetDataSet(surface)
        locator.BuildLocator()
        return locator


class Meshed(Triangles):
    """A CadQuery shape and its triangles."""

    def __init__(self, shape, chord=CHORD):
        self.shape = shape
        copy = shape.copy()
        BRepMesh_IncrementalMesh(copy.wrapped, chord, False, 0.7, False)
        meshes = [BRep_Tool.Triangulation_s(face.wrapped, TopLoc_Location()) for face in copy.Faces()]
        if not meshes or None in meshes:
            raise Unmeshable("OpenCASCADE's mesher left a face out")
        # A file is much the quickest way to get the triangles into an array.
        with TemporaryDirectory() as folder:
            writer, path = StlAPI_Writer(), Path(folder, "mesh.stl")
            writer.ASCIIMode = False
            writer.Write(copy.wrapped, str(path))
            corners = np.frombuffer(path.read_bytes(), _STL_RECORD, offset=84)["corners"].astype(float)
        faces = np.repeat(np.arange(len(meshes)), [mesh.NbTriangles() for mesh in meshes])
        super().__init__(corners, np.resize(faces, len(corners)))


class Exact(Meshed):
    """The mesher can stray by a millimetre in a turned or extruded face. This asks the shape itself, which is slow."""

    def holds(self, points):
        solids = [BRepClass3d_SolidClassifier(solid.wrapped) for solid in self.shape.Solids()]

        def inside(solid, point):
            solid.Perform(gp_Pnt(*point), 1e-7)
            return solid.State() == TopAbs_IN

        return np.array([any(inside(solid, point) for solid in solids) for point in points.tolist()], bool)

    def nearest(self, points):
        faces = cq.Compound.makeCompound(self.shape.Faces()).wrapped
        found = (BRepExtrema_DistShapeShape(faces, cq.Vertex.makeVertex(*point).wrapped) for point in points.tolist())
        return np.reshape([gap.PointOnShape1(1).Coord() for gap in found], (-1, 3))

    def without(self, dropped):
        faces = self.shape.Faces()
        return Exact(cq.Compound.makeCompound([faces[index] for index in np.unique(self.faces[~dropped])]))
