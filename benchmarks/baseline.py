"""The end of every baseline script: the same job as `pacdsl run`, at the same tolerances."""

import math
import sys
import time


def finish(shape, started=None):
    """Validates, measures, and writes STEP and STL to the current folder.

    Prints the seconds that validating took, the volume, and the whole time if begun.
    """
    before = time.perf_counter()
    assert shape.isValid()
    validating = time.perf_counter() - before
    volume, _, _, box = shape.Volume(), shape.Area(), shape.Center(), shape.BoundingBox()
    shape.exportStep("baseline.step")
    # The rule of pacdsl.runtimes.geometry.mesh, which a baseline must not spend time importing.
    chord = min(max(0.02, box.DiagonalLength / 5000), box.DiagonalLength / 1000)
    shape.exportStl("baseline.stl", tolerance=chord, angularTolerance=math.radians(15), relative=False)
    print("\n", validating, volume, time.perf_counter() - started if started else 0)


def argument():
    return float(sys.argv[1])
