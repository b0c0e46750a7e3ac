"""The stand-in server's endpoints, on plain CadQuery. Where Rhino's ways are uncertain, they take the awkward one.

Each says what its signs, senses and empty results rest on. "The reference" is RhinoCommon's, as compute-rhino3d 0.12
carries it in its docstrings. "Captures" were made on Rhino 8.32 for dllu/viboceros, whose paths are given.
"""

from collections import Counter
from itertools import combinations
from math import degrees, radians

import cadquery as cq
import rhino3dm as r3
from cadquery import func as f
from OCP.BRepOffsetAPI import BRepOffsetAPI_MakeOffsetShape, BRepOffsetAPI_MakePipe, BRepOffsetAPI_ThruSections
from OCP.GeomAbs import GeomAbs_Arc, GeomAbs_Intersection
from OCP.TopAbs import TopAbs_EDGE

from pacdsl.runtimes.occt.explore import uses
from pacdsl.runtimes.rhino.read import from_rhino
from pacdsl.runtimes.rhino.write import to_brep, to_rhino

UNSET = (-1.23432101234321e308,) * 3
ENDPOINTS = {}


def endpoint(url):
    return lambda function: ENDPOINTS.setdefault(url, function)


def shape(geometry):
    return cq.Shape.cast(from_rhino(geometry))


def vector(point):
    return cq.Vector(point.X, point.Y, point.Z)


def breps(shapes):
    return [to_brep(each.wrapped) for each in shapes]


def solid(brep):
    """An inside-out solid would give Rhino's booleans the wrong answer. Here it raises."""
    assert orientation(brep) == 1
    return shape(brep)


def skin(body):
    return cq.Compound.makeCompound(body.Shells())


def same(one, other):
    return (one.Center() - other.Center()).Length < 1e-6 and not (one.cut(other).Solids() or other.cut(one).Solids())


def cross(one, other):
    """Whether their surfaces meet."""
    pokes_out = one.isInside(other.Center()) and not all(one.isInside(each.Center()) for each in other.Vertices())
    return (pokes_out and other.isInside(other.Center())) or skin(one).distance(skin(other)) < 1e-4


@endpoint("brep/getsolidorientation-brep")
def orientation(brep):
    """BrepSolidOrientation, in RhinoCommon's source: 1 outward, -1 inward, 0 not a solid."""
    if not brep.IsSolid:
        return 0
    face, body = brep.Faces[0], shape(brep)
    own = body.Faces()[0]
    steps = [step / 8 for step in range(1, 8)]
    domains = face.Domain(0), face.Domain(1)
    grid = [[each.T0 + share * (each.T1 - each.T0) for share in steps] for each in domains]
    target = own.positionAt(*(sum(own._uvBounds()[at : at + 2]) / 2 for at in (0, 2)))
    at = min(((u, v) for u in grid[0] for v in grid[1]), key=lambda uv: (vector(face.PointAt(*uv)) - target).Length)
    agrees = vector(face.NormalAt(*at)).dot(own.normalAt(vector(face.PointAt(*at)))) > 0
    return 1 if agrees != face.OrientationIsReversed else -1


@endpoint("brep/getvolume-brep")
def volume(brep):
    """Signed, as in the captures of docs/cap-compound-orientation.md."""
    return shape(brep).Volume() * (orientation(brep) or 1)


@endpoint("brep/createbooleanunion-breparray_double")
def union(inputs, tolerance):
    """Captures (docs/convex-booleans.md): null for equal solids, but a result for those apart or one within another."""
    solids = [solid(each) for each in inputs]
    if any(same(*pair) for pair in combinations(solids[:8], 2)):
        return None
    return breps(solids[0].fuse(*solids[1:]).Solids())


@endpoint("brep/createbooleandifference-breparray_breparray_double")
def difference(targets, tools, tolerance):
    """Captures (docs/convex-booleans.md): an empty array for a tool that is apart from its target, or within it."""
    (target,), tools = map(solid, targets), [solid(each) for each in tools]
    result = target.cut(*tools)
    made_a_cavity = len(result.Shells()) - len(result.Solids()) > len(target.Shells()) - 1
    # Asking of each of many tools would take longer than the boolean.
    if made_a_cavity or not all(cross(target, tool) for tool in tools[:8]):
        return []
    return breps(result.Solids())


@endpoint("brep/createbooleanintersection-breparray_breparray_double")
def intersection(firsts, seconds, tolerance):
    """Captures (docs/convex-booleans.md): null for equal solids, and an empty array for one within the other."""
    (first,), (second,) = map(solid, firsts), map(solid, seconds)
    if same(first, second):
        return None
    return breps(first.intersect(second).Solids()) if cross(first, second) else []


@endpoint("brep/createbooleansplit-brep_brep_double")
def split(brep, cutter, tolerance):
    """The reference: an empty array on failure. Captures (docs/commands/boolean-split.md): a miss is a failure."""
    pieces = solid(brep).split(shape(cutter)).Solids()
    return breps(pieces) if len(pieces) > 1 else []


@endpoint("brep/createfilletedges-brep_intarray_doublearray_doublearray_blendtype_railtype_double")
def fillet(brep, indices, starts, ends, blend, rail, tolerance):
    """BlendType and RailType are numbered as in RhinoCommon's source. No capture of this call was found."""
    assert len(indices) == len(starts) and starts == ends and (blend, rail) in ((0, 0), (1, 1))
    body, edges = solid(brep), []
    for edge in (brep.Edges[index] for index in indices):
        middle = f.vertex(vector(edge.PointAt((edge.Domain.T0 + edge.Domain.T1) / 2)))
        edges.append(min(body.Edges(), key=middle.distance))
    try:
        result = body.fillet(starts[0], edges) if blend else body.chamfer(starts[0], None, edges)
        return breps(result.Solids()) if result.isValid() else []
    except Exception:
        return []


@endpoint("brep/createshell-brep_intarray_double_double")
def shell(brep, faces, distance, tolerance):
    """A positive distance goes inward: McNeel's sample ex_boxshell.cs, and captures with both signs
    (docs/shell-native-validation.json). The reference: null on failure.
    """
    body = solid(brep)
    openings = [body.Faces()[index] for index in faces]
    return breps(body.hollow(openings, -distance, kind="intersection").Solids()) if faces else None


@endpoint("brep/createoffsetbrep-brep_double_bool_bool_double_breparray_breparray")
def offset(brep, distance, thicken, extend, tolerance):
    """The reference: the distance is along the normals, `extend` keeps corners sharp, and success is one Brep."""
    if thicken:
        return [breps(f.offset(shape(brep), distance).Solids()), [], []]
    maker = BRepOffsetAPI_MakeOffsetShape()
    maker.PerformByJoin(solid(brep).wrapped, distance, 1e-6, Join=GeomAbs_Intersection if extend else GeomAbs_Arc)
    return [[to_brep(maker.Shape())], [], []]


@endpoint("brep/joinbreps-breparray_double")
def join(inputs, tolerance):
    """The reference promises no orientation, so a closed result is inside out."""
    joined = to_brep(f.shell([face for each in inputs for face in shape(each).Faces()], tol=tolerance).wrapped)
    if orientation(joined) > 0:
        joined.Flip()
    return [joined]


@endpoint("surface/createextrusion-curve_vector3d")
def extrusion(curve, direction):
    """The reference: the vector gives the direction and the length, and the result is a bare surface."""
    near, far = curve.ToNurbsCurve(), curve.ToNurbsCurve()
    far.Translate(r3.Vector3d(*direction))
    return r3.NurbsSurface.CreateRuledSurface(near, far)


@endpoint("brep/capplanarholes-brep_double")
def cap(brep, tolerance):
    """The reference: null on failure. It promises no orientation, so here the result is always inside out."""
    walls = shape(brep)
    used = Counter(cq.Edge(edge) for edge in uses(walls.wrapped, TopAbs_EDGE))
    naked = [edge for edge in walls.Edges() if used[edge] == 1]
    lids = [cq.Face.makeFromWires(wire) for wire in cq.Wire.combine(naked, tolerance)]
    closed = cq.Shell.makeShell(walls.Faces() + lids)
    capped = to_brep(from_rhino(to_brep(closed.wrapped)))
    capped.Flip()
    return capped if capped.IsSolid else None


@endpoint("brep/createfromloft-curvearray_point3d_point3d_lofttype_bool")
def loft(curves, start, end, style, closed):
    """The reference: it neither sorts the curves nor moves their seams. It makes no caps. A closed one goes on
    past the last curve to the first, and needs three curves.
    """
    assert start == end == UNSET and len(curves) >= 2 + closed
    maker = BRepOffsetAPI_ThruSections(False, style == 3)
    maker.CheckCompatibility(False)
    wires = [shape(curve).wrapped for curve in curves]
    for wire in wires + wires[:closed]:
        maker.AddWire(wire)
    return [to_brep(maker.Shape())]


@endpoint("brep/createfromsweep-curve_curvearray_bool_double")
def sweep(rail, sections, closed, tolerance):
    """The reference says nothing of how a section turns, so only paths on which that is plain are sent."""
    (section,) = sections
    assert closed == rail.IsClosed
    return breps(cq.Shape.cast(BRepOffsetAPI_MakePipe(shape(rail).wrapped, shape(section).wrapped).Shape()).Faces())


@endpoint("brep/createfromtaperedextrude-curve_double_vector3d_point3d_double_extrudecornertype_double_double")
def taper(curve, distance, direction, base, angle, corners, tolerance, angle_tolerance):
    """The reference gives no sign, and in the captures (docs/commands/extrude-crv-tapered.md) it turns with the axis.
    Here it depends on which way the curve runs.
    """
    assert direction[:2] == (0, 0) and base[2] == 0 and 0 < angle_tolerance < radians(5)
    lean = degrees(angle) * (1 if curve.ClosedCurveOrientation() == r3.CurveOrientation.Clockwise else -1)
    face = cq.Face.makeFromWires(shape(curve))
    face = face if face.normalAt().z > 0 else cq.Face(face.wrapped.Reversed())
    body = cq.Solid.extrudeLinear(face, cq.Vector(0, 0, distance), lean)
    body = body if direction[2] * body.Center().z > 0 else body.mirror("XY")
    return breps(each for each in body.Faces() if each.BoundingBox().zlen > distance / 2)


@endpoint("intersect/intersection/brepplane-brep_plane_double_curvearray_point3darray")
def plane_section(brep, plane, tolerance):
    """The reference: a flag, the curves and the points, of an endless plane."""
    origin, _, _, normal = plane
    cut = shape(brep).intersect(cq.Face.makePlane(1e4, 1e4, origin, normal))
    return [True, [curve for wire in cut.Wires() for curve in to_rhino(wire.wrapped)], []]


@endpoint("brep/createplanarbreps-curvearray_double")
def planar(curves, tolerance):
    """The reference promises no direction, so here they face down."""
    regions = []
    for disc in sorted((cq.Face.makeFromWires(shape(curve)) for curve in curves), key=lambda each: -each.Area()):
        around = next((at for at, region in enumerate(regions) if region.distance(disc) < tolerance), None)
        if around is None:
            regions.append(disc)
        else:
            regions[around] = regions[around].cut(disc).Faces()[0]
    return breps(each if each.normalAt().z < 0 else cq.Face(each.wrapped.Reversed()) for each in regions)


@endpoint("nurbscurve/createspiral-point3d_vector3d_point3d_double_double_double_double")
def spiral(start, axis, toward, pitch, turns, first_radius, last_radius):
    """The reference: positive turns run counter-clockwise, and turns times pitch is the height."""
    assert (start, axis, toward) == ((0, 0, 0), (0, 0, 1), (first_radius, 0, 0)) and first_radius == last_radius
    return to_rhino(cq.Wire.makeHelix(pitch, pitch * turns, first_radius).wrapped)[0]


@endpoint("curve/extend-curve_curveend_double_curveextensionstyle")
def extend(curve, end, length, style):
    """The reference: `length` is added at the end. No evidence says whether both ends share it: `doctor` checks."""
    assert (end, style) == (3, 0)
    before = vector(curve.PointAtStart) - vector(curve.TangentAtStart) * length
    after = vector(curve.PointAtEnd) + vector(curve.TangentAtEnd) * length
    longer = r3.PolyCurve()
    longer.Append(r3.LineCurve(r3.Point3d(*before.toTuple()), curve.PointAtStart))
    longer.Append(curve)
    longer.Append(r3.LineCurve(curve.PointAtEnd, r3.Point3d(*after.toTuple())))
    return longer
