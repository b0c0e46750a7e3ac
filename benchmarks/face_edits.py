"""Times `remove`, `push` and `draft`, with their queries and guards, against the bare OpenCASCADE algorithms."""

import time

import cadquery as cq
from OCP.BRepAlgoAPI import BRepAlgoAPI_Defeaturing
from OCP.BRepOffset import BRepOffset_MakeOffset, BRepOffset_Mode
from OCP.BRepOffsetAPI import BRepOffsetAPI_DraftAngle
from OCP.GeomAbs import GeomAbs_Intersection
from OCP.gp import gp_Dir, gp_Pln

from pacdsl.runtimes.run import execute


def remove(plate):
    maker = BRepAlgoAPI_Defeaturing()
    maker.SetShape(plate.val().wrapped)
    maker.AddFaceToRemove(plate.faces("%CYLINDER").val().wrapped)
    maker.Build()


def push(plate):
    maker = BRepOffset_MakeOffset()
    maker.Initialize(plate.val().wrapped, 0, 1e-5, BRepOffset_Mode.BRepOffset_Skin, False, False, GeomAbs_Intersection)
    maker.SetOffsetOnFace(plate.faces(">X").val().wrapped, 3)
    maker.MakeOffsetShape()


def draft(plate):
    maker = BRepOffsetAPI_DraftAngle(plate.val().wrapped)
    maker.Add(plate.faces(">X").val().wrapped, gp_Dir(0, 0, 1), 0.035, gp_Pln())
    maker.Build()


STEPS = {
    remove: "remove(plate, holes(near=(0, 0, 0)))",
    push: "push(plate, faces(side=X), by=3)",
    draft: "draft(plate, faces(side=X), angle=2deg, at=(0, 0, 0))",
}


def seconds(function, *arguments):
    started = time.process_time()
    function(*arguments)
    return time.process_time() - started


def run(source):
    assert execute({"source": source})["ok"]


def main():
    for row, count in enumerate((2, 2, 14)):
        side, thickness = 10 * count, 5 + row
        centres = [(10 * i + 5, 10 * j + 5) for i in range(count) for j in range(count)]
        outline = cq.Workplane().rect(side, side, centered=False)
        plate = outline.pushPoints(centres).circle(2).extrude(thickness)
        start = f"plate = box(x=0..{side}, y=0..{side}, z={thickness}) |> drill(d=4, at={centres})\n"
        run(start + "output v = volume(plate)")
        for bare, step in STEPS.items():
            ours, theirs = seconds(run, f"{start}output v = volume({step})"), seconds(bare, plate)
            # The first round loads the modules.
            if row:
                print(f"{bare.__name__:6} {count**2 + 6:5} faces {ours:7.3f} s {theirs:7.3f} s {ours / theirs:6.2f}x")


if __name__ == "__main__":
    main()
