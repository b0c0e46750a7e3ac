"""Opening a surface where two of its own corners meet in one vertex."""

from __future__ import annotations

from OCP.BRep import BRep_Builder, BRep_Tool
from OCP.BRepTools import BRepTools_ReShape, BRepTools_WireExplorer
from OCP.ShapeBuild import ShapeBuild_Edge
from OCP.TopAbs import TopAbs_EDGE, TopAbs_FACE, TopAbs_FORWARD, TopAbs_REVERSED, TopAbs_VERTEX, TopAbs_WIRE
from OCP.TopExp import TopExp
from OCP.TopoDS import TopoDS, TopoDS_Shape, TopoDS_Vertex

from pacdsl.runtimes.cadquery.explore import distinct, indexed, uses
from pacdsl.runtimes.grouping import linked


def unpinched(surface: TopoDS_Shape) -> TopoDS_Shape:
    """A strip that winds once round a tower ends at the corner where it began. Each end gets a vertex of its own."""
    edges = [TopoDS.Edge(edge.Oriented(TopAbs_FORWARD)) for edge in distinct(surface, TopAbs_EDGE)]
    # Edge i has the ends 2i and 2i + 1.
    ends = [end for edge in edges for end in (TopExp.FirstVertex_s(edge), TopExp.LastVertex_s(edge))]
    corners = linked(len(ends), _corners(surface))
    vertices = indexed(surface, TopAbs_VERTEX)
    if len(corners) <= vertices.Extent():
        return surface
    seen, changed = set(), set()
    for corner in corners:
        old = ends[corner[0]]
        if vertices.FindIndex(old) in seen:
            new = TopoDS_Vertex()
            BRep_Builder().MakeVertex(new, BRep_Tool.Pnt_s(old), BRep_Tool.Tolerance_s(old))
            for end in corner:
                ends[end] = new
                changed.add(end // 2)
        seen.add(vertices.FindIndex(old))
    reshaper = BRepTools_ReShape()
    for index in changed:
        edge = ShapeBuild_Edge().CopyReplaceVertices(edges[index], ends[2 * index], ends[2 * index + 1])
        edge.Closed(ends[2 * index].IsSame(ends[2 * index + 1]))
        reshaper.Replace(edges[index], edge)
    return reshaper.Apply(surface)


def _corners(surface: TopoDS_Shape) -> list[tuple[int, int]]:
    """The pairs of edge ends that follow each other round some face."""
    numbers, pairs = indexed(surface, TopAbs_EDGE), []
    for face in distinct(surface, TopAbs_FACE):
        face = TopoDS.Face(face.Oriented(TopAbs_FORWARD))
        for wire in uses(face, TopAbs_WIRE):
            starts, explorer = [], BRepTools_WireExplorer(TopoDS.Wire(wire), face)
            while explorer.More():
                edge = explorer.Current()
                starts.append(2 * (numbers.FindIndex(edge) - 1) + (edge.Orientation() == TopAbs_REVERSED))
                explorer.Next()
            pairs += [(starts[index - 1] ^ 1, start) for index, start in enumerate(starts)]
    return pairs
