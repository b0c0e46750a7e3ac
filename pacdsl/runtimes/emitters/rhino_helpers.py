"""What a standalone Rhino script may need besides the recipes. It gets a copy of the functions that it uses."""

from __future__ import annotations

import json
import math
import os
import sys
import zlib
from base64 import b64decode, b64encode
from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import requests
import rhino3dm
from compute_rhino3d import Brep, Util

from pacdsl.runtimes.compute.calls import ask, extrude, point
from pacdsl.runtimes.compute.client import REPLY_SECONDS, Failed
from pacdsl.runtimes.rhino.document import Document

# The script has its own, of the geometry that Rhino.Compute has no call to make.
STORED: dict[str, str] = {}


def box(x: float, y: float, z: float) -> Any:
    """It stands on z=0, about the origin."""
    return extrude([polygon((-x / 2, -y / 2), (x / 2, -y / 2), (x / 2, y / 2), (-x / 2, y / 2))], z)


def cylinder(d: float, h: float) -> Any:
    """It stands on z=0, about the origin."""
    return extrude([circle((0, 0), d / 2)], h)


def line(start: Sequence[float], end: Sequence[float]) -> Any:
    return rhino3dm.LineCurve(point(*start), point(*end))


def lines(*corners: Sequence[float]) -> list[Any]:
    return [line(start, end) for start, end in pairwise(corners)]


def polyline(*corners: Sequence[float]) -> Any:
    return rhino3dm.PolylineCurve([point(*corner) for corner in corners])


def polygon(*corners: Sequence[float]) -> Any:
    return polyline(*corners, corners[0])


def arc(start: Sequence[float], middle: Sequence[float], end: Sequence[float]) -> Any:
    """Its ends are exactly those given, as an ArcCurve's need not be. An extrusion of a chain with gaps is invalid."""
    curve = rhino3dm.Arc(point(*start), point(*middle), point(*end)).ToNurbsCurve()
    curve.SetStartPoint(point(*start))
    curve.SetEndPoint(point(*end))
    return curve


def circle(centre: Sequence[float], r: float, clockwise: bool = False) -> Any:
    curve = rhino3dm.ArcCurve.CreateFromCircle(rhino3dm.Circle(point(*centre), r))
    if clockwise:
        curve.Reverse()
    return curve


def circle_through(start: Sequence[float], second: Sequence[float], third: Sequence[float]) -> Any:
    whole = rhino3dm.Arc(point(*start), point(*second), point(*third))
    whole.AngleDegrees = 360
    return rhino3dm.ArcCurve.CreateFromArc(whole)


def chain(*segments: Any) -> Any:
    whole = rhino3dm.PolyCurve()
    for segment in segments:
        whole.Append(segment)
    if whole.PointAtStart.DistanceTo(whole.PointAtEnd) < 1e-6 and not whole.IsClosed:
        whole.SetEndPoint(whole.PointAtStart)
    return whole


def moved(shape: Any, x: float = 0, y: float = 0, z: float = 0, rx: float = 0, ry: float = 0, rz: float = 0) -> Any:
    """A copy that is turned about X, then Y, then Z, in degrees, and then shifted."""
    copy = shape.Duplicate()
    for angle, axis in ((rx, (1, 0, 0)), (ry, (0, 1, 0)), (rz, (0, 0, 1))):
        if angle:
            copy.Rotate(math.radians(angle), rhino3dm.Vector3d(*axis), point(0, 0, 0))
    copy.Translate(rhino3dm.Vector3d(x, y, z))
    return copy


def stored(name: str) -> list[Any]:
    shapes = json.loads(zlib.decompress(b64decode(STORED[name])))
    return [rhino3dm.CommonObject.Decode(shape) for shape in shapes]


def packed(shapes: Sequence[Any]) -> str:
    """What `stored` reads."""
    return b64encode(zlib.compress(json.dumps([shape.Encode() for shape in shapes]).encode(), 9)).decode()


def one(pieces: Sequence[Any]) -> Any:
    if len(pieces) != 1:
        raise Failed(f"made {len(pieces)} pieces where pacdsl made one")
    return pieces[0]


def piece(solids: Sequence[Any], of: int, low: Sequence[float], high: Sequence[float]) -> Any:
    """Rhino returns pieces in no fixed order. This is the one whose edges span the box most like this one."""
    if len(solids) != of:
        raise Failed(f"made {len(solids)} pieces where pacdsl made {of}")

    def unlikeness(solid: Any) -> float:
        places = [
            edge.PointAt(edge.Domain.T0 + (edge.Domain.T1 - edge.Domain.T0) * step / 8)
            for edge in solid.Edges
            for step in range(9)
        ]
        columns = zip(*((place.X, place.Y, place.Z) for place in places), strict=True)
        spans = zip(columns, low, high, strict=True)
        return float(sum(abs(min(column) - start) + abs(max(column) - end) for column, start, end in spans))

    return min(solids, key=unlikeness)


def side_by_side(function: Callable[[Any], Any], items: Iterable[Any]) -> list[Any]:
    return [function(item) for item in items]


def answer(wrapper: Callable[..., Any], *arguments: Any) -> Any:
    # compute-rhino3d's own transport has a public server as its default, and lets a redirect take the key elsewhere.
    Util.ComputeFetch = _post
    return wrapper(*arguments)


def _post(endpoint: str, arguments: Sequence[Any]) -> Any:
    if not (url := os.environ.get("RHINO_COMPUTE_URL", "").strip().rstrip("/")):
        raise ConnectionError("RHINO_COMPUTE_URL isn't set")
    headers = {"RhinoComputeKey": os.environ.get("RHINO_COMPUTE_KEY", "").strip(), "Content-Type": "application/json"}
    body = json.dumps(arguments, default=lambda shape: shape.Encode())
    with requests.Session() as session:
        session.trust_env, session.verify = False, os.environ.get("REQUESTS_CA_BUNDLE") or True
        reply = session.post(f"{url}/{endpoint}", body, headers=headers, timeout=REPLY_SECONDS, allow_redirects=False)
    if reply.status_code == 500:
        raise Failed(f"raised an exception in `{endpoint}`")
    if reply.status_code != 200:
        raise ConnectionError(f"Rhino.Compute answered `{endpoint}` with HTTP {reply.status_code} {reply.reason}")
    return reply.json()


def save(path: Path, shapes: Sequence[Any], objects: Sequence[dict[str, Any]], unit: str) -> None:
    """Each solid must have the volume that pacdsl measured, since this script has none of pacdsl's other checks."""
    document = Document(unit)
    for shape, attributes in zip(shapes, map(dict, objects), strict=True):
        pieces, volume = shape if isinstance(shape, list) else [shape], attributes.pop("volume", 0)
        if volume and abs((found := sum(ask(Brep.GetVolume, solid) for solid in pieces)) / volume - 1) > 1e-3:
            raise Failed(f"made `{attributes['name']}` with {found:.6g} mm3, where pacdsl measured {volume:.6g} mm3")
        for copy in (geometry.Duplicate() for geometry in pieces):
            copy.Scale(document.scale)
            document.add(copy, **attributes)
    with TemporaryDirectory(dir=path.parent) as folder:
        document.save(str(Path(folder, path.name)))
        Path(folder, path.name).replace(path)


def main(build: Callable[[], list[Any]], objects: Sequence[dict[str, Any]], unit: str) -> None:
    path = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(sys.argv[0]).with_suffix(".3dm")
    try:
        save(path, build(), objects, unit)
    except Failed as failure:
        sys.exit(f"error: Rhino.Compute {failure}")
    except OSError as error:
        sys.exit(f"error: {error}")
    print(f"wrote {path}")
