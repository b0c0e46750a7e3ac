"""Times sketch constructions, features, direct edits and sheet metal against plain CadQuery or OCP.

    python benchmarks/features.py [--sizes 10 1000] [--limit 15] [NAME ...]

Each is done on a part with about that many faces, or a sketch with that many edges. Times are CPU time in one process.
pacdsl's is that of a plan with the step, less that of the plan without it. The plain side chooses its faces, does the
operation and measures the result, and checks nothing. What pacdsl remembers of faces is forgotten before each try. A
try that passes the limit is stopped, and shown as a bound.
"""

import argparse
import faulthandler
import math
import os
import time
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from functools import cache, partial
from pathlib import Path
from timeit import timeit

import cadquery as cq
from cadquery import func
from OCP.BRepAlgoAPI import BRepAlgoAPI_Defeaturing
from OCP.BRepFilletAPI import BRepFilletAPI_MakeFillet
from OCP.BRepLib import BRepLib
from OCP.BRepOffset import BRepOffset_MakeOffset, BRepOffset_Mode
from OCP.BRepOffsetAPI import BRepOffsetAPI_DraftAngle
from OCP.GeomAbs import GeomAbs_Intersection
from OCP.gp import gp_Ax2, gp_Dir, gp_Pln, gp_Pnt
from OCP.HLRAlgo import HLRAlgo_Projector
from OCP.HLRBRep import HLRBRep_Algo, HLRBRep_HLRToShape
from OCP.StdFail import StdFail_NotDone

from pacdsl.runtimes.occt import memo
from pacdsl.runtimes.run import execute

CASES = {}


class Inputs:
    """A drilled plate, its sketch, and a polygon, as a plan has them and as CadQuery does."""

    def __init__(self, size):
        self.count = count = round(math.sqrt(size - 6))
        self.side, self.sides = 10 * count + 10, size - 2
        self.centres = [(10 * i - 5 * count + 5, 10 * j - 5 * count + 5) for i in range(count) for j in range(count)]
        spots = f"grid({count}, {count}, dx=10, dy=10)"
        self.discs = [cq.Wire.makeCircle(2, (x, y, 0), (0, 0, 1)) for x, y in self.centres]
        self.outline = cq.Face.makeFromWires(func.rect(self.side, self.side), self.discs)
        self.plate = func.extrude(self.outline, (0, 0, 5))
        self.texts = {
            "discs": f"circle(d=4, at={spots})",
            "outline": f"(rect(u={self.side}, v={self.side}) - circle(d=4, at={spots}))",
            "plate": f"drill(box(x={self.side}, y={self.side}, z=5), d=4, at={spots})",
            "ngon": f"ngon({self.sides}, d={4 * self.sides})",
        }
        border = f"outline(rect(u={self.side}, v={self.side}))"
        self.texts["curves"] = f"([outline(disc) for disc in {self.texts['discs']}] + [{border}])"

    def ngon(self, sides=None, scale=1.0):
        return cq.Workplane().polygon(sides or self.sides, 4 * self.sides * scale).val()


def case(step, given=None, kind="volume"):
    """`step` and `given` have the names of `Inputs.texts` in braces. `given` is the part that isn't timed."""

    def register(plain):
        CASES[plain.__name__] = step, given, kind, plain
        return plain

    return register


@case("hull({discs})", "{discs}", "area")
def hull(inputs):
    sketch = cq.Sketch()
    for centre in inputs.centres:
        sketch.arc(centre, 2, 0, 360)
    return sketch.hull().val()


@case("polygon([via(p, d=2) for p in ring({half}, d={wide})])", None, "area")
def via(inputs):
    return (face := func.face(inputs.ngon(inputs.sides // 2))).fillet2D(1, face.Vertices())


@case("chamfer({ngon}, size=1)", "{ngon}", "area")
def sketch_chamfer(inputs):
    return (face := func.face(inputs.ngon())).chamfer2D(1, face.Vertices())


@case('text("{word}", height=10, align="left")', None, "area")
def text(inputs):
    return func.text(_word(inputs), 14, "DejaVu Sans", kind="bold", halign="left")


@case("sketch(find({plate}, faces(side=Z))[0])", "{plate}", "area")
def sketch_of_face(inputs):
    return inputs.plate.faces(">Z").moved(z=-5)


@case("sketch({curves})", "{curves}", "area")
def sketch_of_curves(inputs):
    return cq.Face.makeFromWires(func.rect(inputs.side, inputs.side), inputs.discs)


@case("shadow({plate})", "{plate}", "area")
def shadow(inputs):
    """Hidden line removal gives the edges. On this plate they are all of the outline, so they need only be joined."""
    finder = HLRBRep_Algo()
    finder.Add(inputs.plate.wrapped)
    finder.Projector(HLRAlgo_Projector(gp_Ax2(gp_Pnt(), gp_Dir(0, 0, 1))))
    finder.Update()
    finder.Hide()
    BRepLib.BuildCurves3d_s(edges := HLRBRep_HLRToShape(finder).VCompound())
    *holes, border = sorted(cq.Wire.combine(cq.Shape.cast(edges).Edges()), key=cq.Wire.Length)
    return cq.Face.makeFromWires(border, holes)


@case("extrude({outline}, on=plane(normal=(1, 1, 1)), by=5)", "{outline}")
def extrude_on(inputs):
    return func.extrude(inputs.outline.moved(cq.Plane((0, 0, 0), normal=(1, 1, 1)).location), (3, 3, 3))


@case("extrude(circle(d=3), on=plane(z=-9), until={plate})", "{plate}")
def extrude_until(inputs):
    column = cq.Solid.makeCylinder(1.5, 16, (0, 0, -9))
    return min(column.cut(inputs.plate).Solids(), key=lambda piece: piece.Center().z)


@case('extrude({ngon}, z=5, taper=-3deg, corners="sharp")', "{ngon}")
def sharp_taper(inputs):
    prism = func.extrude(func.face(inputs.ngon()), (0, 0, 5))
    return _drafted(prism, prism.faces("#Z").Faces())


def _drafted(solid, faces):
    maker = BRepOffsetAPI_DraftAngle(solid.wrapped)
    for face in faces:
        maker.Add(face.wrapped, gp_Dir(0, 0, 1), math.radians(3), gp_Pln())
    return cq.Shape.cast(maker.Shape())


@case("draft({plate}, faces(side=X), angle=3deg, at=(0, 0, 0))", "{plate}")
def draft_one(inputs):
    return _drafted(inputs.plate, [inputs.plate.faces(">X")])


@case("draft({plate}, angle=3deg, at=(0, 0, 0))", "{plate}")
def draft_all(inputs):
    return _drafted(inputs.plate, [face for face in inputs.plate.Faces() if abs(face.normalAt().z) < 0.5])


@case("fillet({plate}, edges(side=Z) & edges(side=X), r=[1, 2], start=(0, -9999, 0))", "{plate}")
def variable_fillet(inputs):
    maker = BRepFilletAPI_MakeFillet(inputs.plate.wrapped)
    maker.Add(1.0, 2.0, inputs.plate.faces(">X").edges(">Z").wrapped)
    return cq.Shape.cast(maker.Shape())


@case("chamfer({plate}, edges(side=Z) & edges(side=X), size=1, face=faces(side=Z), size2=2)", "{plate}")
def uneven_chamfer(inputs):
    return inputs.plate.chamfer(1, 2, [inputs.plate.faces(">X").edges(">Z")])


@case("shell({plate}, wall=1, open=faces(side=Z), outward=true)", "{plate}")
def outward_shell(inputs):
    return inputs.plate.hollow([inputs.plate.faces(">Z")], 1)


@case(
    "sweep(sections=[{ngon}, scale({ngon}, 0.5)], "
    "path=path([(0, 0, 0), arc_to(({wide}, 0, {wide}), center=({wide}, 0, 0))]))"
)
def sweep_sections(inputs):
    wide = 4 * inputs.sides
    path = cq.Wire.assembleEdges([cq.Edge.makeTangentArc((0, 0, 0), (0, 0, 1), (wide, 0, wide))])
    return cq.Solid.sweep_multi([inputs.ngon(), inputs.ngon(scale=0.5).moved(wide, 0, wide, 0, 90, 0)], path)


@case("sweep(path(ring({sides}, d=20)[0:{half}]), rails=[{rails}])", None, "area")
def sweep_rails(inputs):
    """CadQuery has no such sweep, so it lofts between the sections at each end."""
    turns = [math.tau * step / inputs.sides for step in range(inputs.sides // 2)]
    return func.loft(
        [func.polyline(*((r * math.cos(t), r * math.sin(t), z) for t in turns)) for r, z in ((10, 0), (20, 50))]
    )


@case("loft(around(place(move({ngon}, x={wide}), y=0), 8), closed=true)", "{ngon}")
def closed_loft(inputs):
    """CadQuery's ends at a copy of the first section, with a kink there."""
    section = inputs.ngon().moved(4 * inputs.sides, 0, 0, 90, 0, 0)
    return cq.Solid.makeLoft([section.rotate((0, 0, 0), (0, 0, 1), 45 * step) for step in range(9)])


@case("remove({plate}, holes(near=(5, 5, 0)))", "{plate}")
def remove(inputs):
    maker = BRepAlgoAPI_Defeaturing()
    maker.SetShape(inputs.plate.wrapped)
    maker.AddFaceToRemove(inputs.plate.faces("%CYLINDER").Faces()[0].wrapped)
    maker.Build()
    return cq.Shape.cast(maker.Shape())


@case("push({plate}, faces(side=X), by=3)", "{plate}")
def push(inputs):
    maker = BRepOffset_MakeOffset()
    maker.Initialize(inputs.plate.wrapped, 0, 1e-5, BRepOffset_Mode.BRepOffset_Skin, False, False, GeomAbs_Intersection)
    maker.SetOffsetOnFace(inputs.plate.faces(">X").wrapped, 3)
    maker.MakeOffsetShape()
    return cq.Shape.cast(maker.Shape())


@case("scale({plate}, x=1.5)", "{plate}")
def uneven_scale(inputs):
    return inputs.plate.transformGeometry(cq.Matrix([[1.5, 0, 0, 0], [0, 1.0, 0, 0], [0, 0, 1.0, 0]]))


@case("count({plate}, faces(facing=-Z, tilt=45deg))", "{plate}", "")
def overhangs(inputs):
    """CadQuery looks at one normal of each face."""
    return func.compound([face for face in inputs.plate.Faces() if face.normalAt().z < -0.7])


@case("min_draft({plate})", "{plate}", "")
def min_draft(inputs):
    """CadQuery can't, so this is its time to mesh the part."""
    inputs.plate.copy().tessellate(0.03)
    return func.compound([])


@case('flange({plate}, edges(z=5, kind="line"), length=20)', "{plate}")
def flange(inputs):
    half = math.sqrt(0.5)
    wall = (
        cq.Workplane("XZ", origin=(inputs.side / 2, inputs.side / 2, 5))
        .threePointArc((5 * half, 5 - 5 * half), (5, 5))
        .polyline([(5, 25), (10, 25), (10, 5)], includeCurrent=True)
        .threePointArc((10 * half, 5 - 10 * half), (0, -5))
        .close()
        .extrude(inputs.side)
        .val()
    )
    return inputs.plate.fuse(*(wall.rotate((0, 0, 0), (0, 0, 1), 90 * turn) for turn in range(4)))


@case("unfold({bent}).blank", "{bent}", "area")
def unfold(inputs):
    """CadQuery can't, so this is its time for the flanges."""
    return flange(inputs)


def _word(inputs):
    return "PACDSL " * (inputs.sides // 70) + "P"


def seconds(job, *arguments):
    """The least of a few tries, if they are quick. Like a worker, `timeit` holds off the garbage collector."""
    times = []
    while len(times) < 5 and sum(times) < 0.5:
        memo.forget()
        times.append(timeit(partial(job, *arguments), timer=time.process_time, number=1))
    return min(times)


def run(*values):
    report = execute({"source": "\n".join(f"output found{index} = {value}" for index, value in enumerate(values))})
    assert report["ok"], report["diagnostics"]


def plan_value(template, inputs):
    ends = f"ring({inputs.sides}, d=20)[0]", f"ring({inputs.sides}, d=20)[{inputs.sides // 2 - 1}]"
    names = inputs.texts | {"side": inputs.side, "sides": inputs.sides, "half": inputs.sides // 2}
    names |= {"wide": 4 * inputs.sides, "word": _word(inputs), "bent": CASES["flange"][0].format(**names)}
    names["rails"] = ", ".join(f"line({end}, (2 * {end}.x, 2 * {end}.y, 50))" for end in ends)
    return template.format(**names)


def preamble(name, inputs):
    """A measurement that has the given part built. Both plans make it, so that its time cancels."""
    given = CASES[name][1] or "circle(d=1)"
    if given == "{curves}":
        return plan_value("sum([length(curve) for curve in {curves}])", inputs)
    return plan_value(f"{'volume' if given in ('{plate}', '{bent}') else 'area'}({given})", inputs)


def with_step(name, inputs):
    step, _, kind, _ = CASES[name]
    run(preamble(name, inputs), plan_value(f"{kind}({step})", inputs))


def without_step(name, inputs):
    run(preamble(name, inputs))


def plainly(name, inputs):
    *_, kind, plain = CASES[name]
    shape = plain(inputs)
    return shape.Volume() if kind == "volume" else shape.Area()


inputs_of = cache(Inputs)


def timed(side, name, size, limit):
    """Seconds, or NaN if the plain side fails. A kernel can't be interrupted, so at the limit this process ends."""
    inputs = inputs_of(size)
    with Path(os.devnull).open("w") as nowhere:
        try:
            # This loads the modules.
            side(name, inputs_of(12))
            faulthandler.dump_traceback_later(limit, exit=True, file=nowhere)
            return seconds(side, name, inputs)
        except StdFail_NotDone:
            return math.nan
        finally:
            faulthandler.cancel_dump_traceback_later()


class Timer:
    """Times each side in another process, and starts a new one when that has ended."""

    def __init__(self, limit):
        self.limit, self._pool = limit, ProcessPoolExecutor(1)

    def close(self):
        self._pool.shutdown()

    def _timed(self, *case):
        """Infinite if it was stopped, and NaN if it crashed."""
        started = time.monotonic()
        try:
            return self._pool.submit(timed, *case, self.limit).result()
        except BrokenProcessPool:
            self.close()
            self._pool = ProcessPoolExecutor(1)
            return math.inf if time.monotonic() - started > self.limit else math.nan

    def cells(self, name, size):
        before, after, plain = (self._timed(side, name, size) for side in (without_step, with_step, plainly))
        if not math.isfinite(before) or math.isnan(after):
            return "–", "–"
        ours, over, under = min(after, self.limit) - before, "over " * math.isinf(after), "under " * math.isinf(plain)
        if math.isnan(plain) or (over and under):
            return f"{over}{1000 * ours:,.0f}", "–"
        ratio = float(f"{ours / min(plain, self.limit):.2g}")
        return f"{over}{1000 * ours:,.0f}", f"{over}{under}{ratio:g}"


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("names", nargs="*", default=list(CASES), metavar="NAME", help=", ".join(CASES))
    parser.add_argument("--sizes", nargs="+", type=int, default=[10, 1000])
    parser.add_argument("--limit", type=float, default=15, help="seconds by the clock for each side of a case")
    options = parser.parse_args()
    if unknown := set(options.names) - set(CASES):
        parser.error(f"there is no case {min(unknown)}")
    timer = Timer(options.limit)
    print("| Operation |" + "".join(f" {size:,}: ms | ÷ plain |" for size in options.sizes))
    print("|---" * (1 + 2 * len(options.sizes)) + "|", flush=True)
    for name in options.names:
        cells = (cell for size in options.sizes for cell in timer.cells(name, size))
        print(f"| {name.replace('_', ' ')} | {' | '.join(cells)} |", flush=True)
    timer.close()


if __name__ == "__main__":
    main()
