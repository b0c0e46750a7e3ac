"""What a standalone script needs besides the recipes. It gets a copy of this module."""

from __future__ import annotations

import os
import sys
import zlib
from base64 import b64decode, b64encode
from collections.abc import Callable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import rhino3dm
from compute_rhino3d import Brep

from pacdsl.runtimes.compute.calls import Recipe, ask, cook, every, point, together
from pacdsl.runtimes.compute.client import Compute, Failed, ServerError
from pacdsl.runtimes.rhino.document import Document


class Output(NamedTuple):
    """`volume` is what pacdsl measured, in mm³, or 0 if it isn't a solid."""

    name: str
    guid: str
    geometry: list[Any]
    volume: float
    layer: str | None
    color: Sequence[float] | None
    data: Sequence[tuple[str, str]]


def line(start: Sequence[float], end: Sequence[float]) -> Any:
    return rhino3dm.LineCurve(point(start), point(end))


def polyline(*corners: Sequence[float]) -> Any:
    return rhino3dm.PolylineCurve([point(corner) for corner in corners])


def arc(start: Sequence[float], middle: Sequence[float], end: Sequence[float]) -> Any:
    return rhino3dm.ArcCurve.CreateFromArc(rhino3dm.Arc(point(start), point(middle), point(end)))


def circle(start: Sequence[float], second: Sequence[float], third: Sequence[float]) -> Any:
    whole = rhino3dm.Arc(point(start), point(second), point(third))
    whole.AngleDegrees = 360
    return rhino3dm.ArcCurve.CreateFromArc(whole)


def chain(*segments: Any) -> Any:
    whole = rhino3dm.PolyCurve()
    for segment in segments:
        whole.Append(segment)
    if whole.PointAtStart.DistanceTo(whole.PointAtEnd) < 1e-6 and not whole.IsClosed:
        whole.SetEndPoint(whole.PointAtStart)
    return whole


def stored(archive3dm: int, opennurbs: int, packed: str) -> Any:
    """Geometry that pacdsl built, for want of an endpoint."""
    data = b64encode(zlib.decompress(b64decode(packed))).decode()
    return rhino3dm.CommonObject.Decode(
        {"version": 10000, "archive3dm": archive3dm, "opennurbs": opennurbs, "data": data}
    )


def only(pieces: Sequence[Any]) -> Any:
    if len(pieces) != 1:
        raise Failed(f"made {len(pieces)} pieces where pacdsl made one")
    return pieces[0]


def piece(solids: Sequence[Any], count: int, low: Sequence[float], high: Sequence[float]) -> Any:
    """Rhino returns pieces in no fixed order. This is the one whose edges span the box most like this one."""
    if len(solids) != count:
        raise Failed(f"made {len(solids)} pieces where pacdsl made {count}")

    def unlikeness(solid: Any) -> float:
        places = [
            edge.PointAt(edge.Domain.T0 + (edge.Domain.T1 - edge.Domain.T0) * step / 8)
            for edge in solid.Edges
            for step in range(9)
        ]
        columns = zip(*((place.X, place.Y, place.Z) for place in places), strict=True)
        return float(
            sum(abs(min(column) - a) + abs(max(column) - b) for column, a, b in zip(columns, low, high, strict=True))
        )

    return min(solids, key=unlikeness)


def _check(compute: Compute, outputs: Sequence[Output]) -> None:
    """The script has none of pacdsl's guards, so each solid must at least have the volume that pacdsl found."""
    solids = [(output, geometry) for output in outputs if output.volume for geometry in output.geometry]
    totals = {id(output): 0.0 for output, _ in solids}
    volumes = cook(compute, together([ask(Brep.GetVolume, geometry) for _, geometry in solids]))
    for (output, _), volume in zip(solids, volumes, strict=True):
        if isinstance(volume, Failed):
            raise volume
        totals[id(output)] += volume
    for output in outputs:
        if output.volume and abs((found := totals.get(id(output), 0.0)) / output.volume - 1) > 1e-3:
            raise Failed(f"made `{output.name}` with {found:.6g} mm3, where pacdsl measured {output.volume:.6g} mm3")


def main(build: Callable[[Callable[..., list[Any]]], list[Output]], unit: str) -> None:
    """Builds the plan, and writes the .3dm file named on the command line."""
    path = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(sys.argv[0]).with_suffix(".3dm")

    def run(*recipes: Recipe) -> list[Any]:
        return list(cook(compute, every(recipes)))

    try:
        compute = Compute(os.environ)
        outputs = build(run)
        _check(compute, outputs)
        document = Document(unit)
        for output in outputs:
            for geometry in (piece.Duplicate() for piece in output.geometry):
                geometry.Scale(document.scale)
                document.add(geometry, output.name, output.guid, output.layer, output.color, output.data)
        with TemporaryDirectory(dir=path.parent) as folder:
            document.save(str(Path(folder, path.name)))
            Path(folder, path.name).replace(path)
    except Failed as failure:
        sys.exit(f"error: Rhino.Compute {failure}")
    except (ServerError, OSError) as error:
        sys.exit(f"error: {error}")
    print(f"wrote {path}")
