"""Small .3dm files made with rhino3dm alone."""

from uuid import UUID

import rhino3dm as r3

P = r3.Point3d


def block(x0, x1, y0, y1, z0, z1):
    return r3.Brep.CreateFromBoundingBox(r3.BoundingBox(x0, y0, z0, x1, y1, z1))


def outline(*corners):
    return r3.PolylineCurve([P(x, y, 0) for x, y in (*corners, corners[0])])


def triangle_mesh():
    mesh = r3.Mesh()
    for corner in ((0, 0, 0), (1, 0, 0), (0, 1, 0)):
        mesh.Vertices.Add(*corner)
    mesh.Faces.AddFace(0, 1, 2)
    return mesh


class File:
    def __init__(self, unit="Millimeters"):
        self.model = r3.File3dm()
        self.model.Settings.ModelUnitSystem = getattr(r3.UnitSystem, unit)
        self.layers = {}

    def layer(self, path):
        if path not in self.layers:
            layer = r3.Layer()
            parent, _, layer.Name = path.rpartition("::")
            if parent:
                layer.ParentLayerId = self.model.Layers.FindIndex(self.layer(parent)).Id
            self.layers[path] = self.model.Layers.Add(layer)
        return self.layers[path]

    def add(self, geometry, name="", layer="Default", guid=None, color=None, **user_text):
        attributes = r3.ObjectAttributes()
        attributes.Name, attributes.LayerIndex = name, self.layer(layer)
        if color:
            attributes.ObjectColor, attributes.ColorSource = color, r3.ObjectColorSource.ColorFromObject
        for key, text in user_text.items():
            attributes.SetUserString(key, text)
        if guid:
            attributes.Id = UUID(guid)
        self.model.Objects.Add(geometry, attributes)
        return self

    def definition(self, *geometry):
        """A function that makes an instance of this block from a transform."""
        table, attributes = self.model.InstanceDefinitions, tuple(r3.ObjectAttributes() for _ in geometry)
        guid = table.FindIndex(table.Add(f"block {len(table)}", "", "", "", P(0, 0, 0), geometry, attributes)).Id
        return lambda transform: r3.InstanceReference(guid, transform)

    def save(self, path):
        assert self.model.Write(str(path), 6)
