"""Times each keystroke of a line typed into the middle of a 1,000-line plan, with a real client and `pacdsl lsp`.

    python benchmarks/keystroke.py

Each row has the time that the client waited, and the server's CPU time, which a busy machine changes less.
"""

import statistics
import sys
import tempfile
import time
from collections import defaultdict
from contextlib import contextmanager
from pathlib import Path

import psutil
from lsprotocol import types as lsp

sys.path.insert(0, str(Path(__file__).parents[1]))

HEAD = """# Ninety-nine brackets, with ten lines each.
plan "Brackets"

param wall: Length = 3mm in 2mm..5mm  "Wall"
param bolts: Int = 4 in 3..8

fn boss(d: Length, h: Length = 6mm) -> Solid {
  return cylinder(d=d + 2 * wall, z=0..h)
}

"""
PART = """# Bracket {n}
w{n} = 40mm + {n}mm / 4
plate{n} = box(x=w{n}, y=w{n} - 4, z=0..wall)
rib{n} = extrude(polygon([(0, 0), (12, 0), (0, 5.5)]), y=centered(2))
part{n} = plate{n} + rib{n} + boss(d=10)
  |> drill(d=3.2, at=ring(bolts, d=w{n} - 12))
  |> fillet(edges(along=Z, convex=true), r=0.5)
expect count(part{n}, holes(d=3.2)) == bolts
output placed{n} = part{n} |> move(x={n} * 80)

"""
PLAN = HEAD + "".join(PART.format(n=n) for n in range(99))
TYPED = "output extra = part49 |> drill(d=2, at=(wall, 0))"


def main():
    from tests.apps.lsp.editor import CURSOR, Editor

    waits, work = defaultdict(list), defaultdict(list)
    above, middle, below = PLAN.partition("# Bracket 50\n")
    with tempfile.TemporaryDirectory() as folder:
        editor = Editor(Path(folder))
        server = psutil.Process(editor.process.pid)

        @contextmanager
        def timed(row):
            started, spent = time.perf_counter(), sum(server.cpu_times()[:2])
            yield
            waits[row].append(1000 * (time.perf_counter() - started))
            work[row].append(1000 * (sum(server.cpu_times()[:2]) - spent))

        try:
            editor.type(PLAN)
            editor.diagnostics([])
            for count in range(1, len(TYPED) + 1):
                with timed("keystroke to diagnostics"):
                    at = editor.type(above + TYPED[:count] + CURSOR + "\n" + middle + below)
                    editor.diagnostics()
                # A hover waits for the values.
                with timed("then values, and a hover"):
                    editor.ask(lsp.TEXT_DOCUMENT_HOVER, lsp.HoverParams(**at))
                with timed("then completion"):
                    editor.ask(lsp.TEXT_DOCUMENT_COMPLETION, lsp.CompletionParams(**at))
            editor.diagnostics([])
        finally:
            editor.quit()
    print(f"{len(PLAN.splitlines())} lines, {len(PLAN):,} characters, {len(TYPED)} keystrokes; times in ms")
    print(f"{'':26}{'median wait':>12}{'longest':>9}{'mean CPU':>10}")
    for row, times in waits.items():
        print(f"{row:26}{statistics.median(times):12.0f}{max(times):9.0f}{statistics.mean(work[row]):10.0f}")


if __name__ == "__main__":
    main()
