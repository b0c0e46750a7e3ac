"""A Brep's topology as openNURBS stores it: tables whose records refer to each other by position."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeVar

from pacdsl.compiler.instructions import Vec
from pacdsl.runtimes.rhino.archive import (
    EMPTY_BOX,
    UNSET,
    Chunk,
    Cursor,
    anonymous,
    archived,
    class_data,
    counted,
    decoded,
    doubles,
    ints,
    version,
)

T = TypeVar("T")
Interval = tuple[float, float]
BOUNDARY, MATED, SEAM, SINGULAR = 1, 2, 3, 4
OUTER, INNER = 1, 2


class Piece(NamedTuple):
    """The part of a table's curve that an edge or a trim uses."""

    curve: int
    part: Interval
    backwards: bool = False


class VertexRecord(NamedTuple):
    point: Vec
    edges: list[int]
    tolerance: float


class EdgeRecord(NamedTuple):
    piece: Piece
    vertices: tuple[int, int]
    trims: list[int]
    tolerance: float


class TrimRecord(NamedTuple):
    """One use of an edge by a face. A singular trim, at a pole, has edge -1."""

    piece: Piece
    edge: int
    vertices: tuple[int, int]
    against_edge: bool
    role: int
    iso: int
    loop: int


class LoopRecord(NamedTuple):
    trims: list[int]
    role: int
    face: int


class FaceRecord(NamedTuple):
    loops: list[int]
    surface: int
    flipped: bool


@dataclass
class Tables:
    curves_2d: list[Chunk] = field(default_factory=list)
    curves_3d: list[Chunk] = field(default_factory=list)
    surfaces: list[Chunk] = field(default_factory=list)
    vertices: list[VertexRecord] = field(default_factory=list)
    edges: list[EdgeRecord] = field(default_factory=list)
    trims: list[TrimRecord] = field(default_factory=list)
    loops: list[LoopRecord] = field(default_factory=list)
    faces: list[FaceRecord] = field(default_factory=list)


def pack_tables(tables: Tables) -> Chunk:
    no_meshes = anonymous(bytes(len(tables.faces)))
    return archived(
        "Brep",
        version(3, 2),
        *map(_objects, (tables.curves_2d, tables.curves_3d, tables.surfaces)),
        _records(
            doubles(*vertex.point) + counted(vertex.edges) + doubles(vertex.tolerance) for vertex in tables.vertices
        ),
        _records(map(_edge_bytes, tables.edges)),
        _records(map(_trim_bytes, tables.trims)),
        _records(counted(loop.trims) + ints(loop.role, loop.face) for loop in tables.loops),
        _records(counted(face.loops) + ints(face.surface, face.flipped, 0) for face in tables.faces),
        EMPTY_BOX,
        no_meshes,
        no_meshes,
        ints(0),  # openNURBS works out for itself whether it is a solid
    )


def _objects(objects: list[Chunk]) -> Chunk:
    return anonymous(version(1, 0), ints(len(objects)), *(part for chunk in objects for part in (ints(1), chunk)))


def _records(records: Iterable[bytes]) -> Chunk:
    numbered = [ints(index) + record for index, record in enumerate(records)]
    return anonymous(version(1, 0), ints(len(numbered)), *numbered)


def _edge_bytes(edge: EdgeRecord) -> bytes:
    curve, part, backwards = edge.piece
    ends = ints(*edge.vertices)
    return ints(curve, backwards) + doubles(*part) + ends + counted(edge.trims) + doubles(edge.tolerance, *part)


def _trim_bytes(trim: TrimRecord) -> bytes:
    curve, part, backwards = trim.piece
    links = ints(trim.edge, *trim.vertices, trim.against_edge, trim.role, trim.iso, trim.loop)
    flags = bytes([backwards]).ljust(32, b"\0")
    return ints(curve) + doubles(*part) + links + doubles(0, 0, *part) + flags + doubles(UNSET, UNSET)


def unpack_tables(brep: Any) -> Tables:
    data = class_data(brep)

    def table(record: Callable[[Cursor], T]) -> list[T]:
        rows = data.inside()
        return [record(rows) for _ in range(rows.take("<Bi")[1])]

    return Tables(
        table(_object),
        table(_object),
        table(_object),
        table(lambda row: VertexRecord(row.take("<4x3d"), row.integers(), *row.take("<d"))),
        table(_edge),
        table(_trim),
        table(_loop),
        table(_face),
    )


def with_tolerances(brep: Any) -> Any:
    """rhino3dm can't measure an edge's tolerance. Where a profile's ends differ in the last bit, it leaves that of an
    extrusion's edges unset, and then calls its own Brep invalid."""
    valid, log = brep.IsValidWithLog
    if valid or "m_tolerance" not in log:
        return brep
    tables = unpack_tables(brep)
    tables.edges = [edge._replace(tolerance=max(edge.tolerance, 0.0)) for edge in tables.edges]
    return decoded(pack_tables(tables))


def _object(row: Cursor) -> Chunk:
    return row.chunk() if row.integer() else Chunk()


def _edge(row: Cursor) -> EdgeRecord:
    curve, backwards, low, high, start, end = row.take("<4x2i2d2i")
    return EdgeRecord(Piece(curve, (low, high), bool(backwards)), (start, end), row.integers(), *row.take("<d16x"))


def _trim(row: Cursor) -> TrimRecord:
    curve, low, high, edge, start, end, against, role, iso, loop, backwards = row.take("<4xi2d7i32x?47x")
    return TrimRecord(Piece(curve, (low, high), backwards), edge, (start, end), bool(against), role, iso, loop)


def _loop(row: Cursor) -> LoopRecord:
    row.integer()
    return LoopRecord(row.integers(), *row.take("<2i"))


def _face(row: Cursor) -> FaceRecord:
    row.integer()
    loops = row.integers()
    surface, flipped = row.take("<2i4x")
    return FaceRecord(loops, surface, bool(flipped))
