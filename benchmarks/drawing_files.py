"""CPU time to load DXF drawings as sketches, against ezdxf's reading alone and against CadQuery's importer.

Usage: python benchmarks/drawing_files.py [ENTITIES] [--cadquery]
"""

import math
import sys
import tempfile
import time
from itertools import pairwise
from pathlib import Path

import cadquery
import ezdxf

from pacdsl.runtimes.cadquery.importers.drawing import load_drawing


def holes(space, count):
    for index in range(count):
        space.add_circle((index % 100 * 10, index // 100 * 10), 3)


def slots(space, count):
    for index in range(count // 4):
        x, y = index % 50 * 20, index // 50 * 20
        space.add_line((x, y), (x + 8, y))
        space.add_line((x, y + 4), (x + 8, y + 4))
        space.add_arc((x, y + 2), 2, 90, 270)
        space.add_arc((x + 8, y + 2), 2, 270, 90)


def lines(space, count):
    angles = [math.tau * index / count for index in range(count)]
    radii = [400 + 20 * math.sin(50 * angle) for angle in angles]
    points = [(500 + r * math.cos(angle), 500 + r * math.sin(angle)) for r, angle in zip(radii, angles, strict=True)]
    for start, end in pairwise([*points, points[0]]):
        space.add_line(start, end)


def seconds(function, *arguments):
    started = time.process_time()
    function(*arguments)
    return time.process_time() - started


def main():
    count = next((int(word) for word in sys.argv[1:] if word.isdigit()), 10_000)
    for draw in (holes, slots, lines):
        drawing = ezdxf.new(units=ezdxf.units.MM)
        top = max(1000, count / 10) + 20
        drawing.modelspace().add_lwpolyline([(-9, -9), (1010, -9), (1010, top), (-9, top)], close=True)
        draw(drawing.modelspace(), count)
        with tempfile.TemporaryDirectory() as folder:
            drawing.saveas(path := str(Path(folder, "plate.dxf")))
            ours = seconds(load_drawing, path, "", (), None, "sketch")
            row = f"{count} {draw.__name__}: {ours:.2f} s, {ours / seconds(ezdxf.readfile, path):.1f}× ezdxf's reading"
            if "--cadquery" in sys.argv:
                row += f", {ours / seconds(cadquery.importers.importDXF, path):.2f}× CadQuery's importer"
        print(row, flush=True)


if __name__ == "__main__":
    main()
