"""How long each part takes to draw, how complete its sheets are, and whether any text lies over anything.

    python benchmarks/drawings.py [PLAN...]

With no plans, it draws the examples and the T2 and T3 reference parts. Times are CPU seconds with no cache, for the
sheets and their PDF, and leave out the building of the solids, which is given beside them.
"""

import re
import sys
from pathlib import Path
from statistics import median
from time import process_time

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT))

from pacdsl.dsl.diagnostics import Fault  # noqa: E402
from pacdsl.runtimes.formats.drawing import pdf  # noqa: E402
from pacdsl.runtimes.formats.drawing.sheet import Measure  # noqa: E402
from tests.runtimes.drafting.reading import built, overlaps, sheets_of, texts  # noqa: E402


def main() -> None:
    usual = [*sorted(ROOT.glob("tests/parts/T[23]_*.pac")), *sorted(ROOT.glob("examples/*.pac"))]
    pdf.encode(sheets_of("output part = box(x=9, y=8, z=7) |> drill(d=2, depth=3)"))
    print(f"{'plan':<24}  build   draw sheets  width, scale  dimensions  undrawn  unfixed  overlaps")
    times, complete, clean = [], 0, 0
    for plan in [Path(name).resolve() for name in sys.argv[1:]] or usual:
        started = process_time()
        run = built(plan)
        ready = process_time()
        if not run.model.drawings.every:
            continue
        try:
            pdf.encode(sheets := sheets_of(run))
        except Fault as refusal:
            print(f"{plan.stem[:23]:<24}{ready - started:7.2f}{process_time() - ready:7.2f}  {refusal.message}")
            continue
        seconds = process_time() - ready
        words = " ".join(text for sheet in sheets for text in texts(sheet))
        undrawn, unfixed = words.count("NOT DRAWN"), len(re.findall("NOT DIMENSIONED", words))
        clashes = [text for sheet in sheets for text in overlaps(sheet)]
        count = sum(isinstance(mark, Measure) for sheet in sheets for mark in sheet.marks)
        first = f"{sheets[0].size.real:.0f} mm, {sheets[0].scale:g}"
        print(
            f"{plan.stem[:23]:<24}{ready - started:7.2f}{seconds:7.2f}{len(sheets):7}  {first:<14}"
            f"{count:10}{undrawn:9}{unfixed:9}{len(clashes):10}  {', '.join(clashes[:3])}",
            flush=True,
        )
        times.append(seconds / len(sheets))
        complete, clean = complete + (not undrawn and not unfixed), clean + (not clashes)
    print(f"\nSeconds a sheet: median {median(times):.2f}, worst {max(times):.2f}.")
    print(f"Of {len(times)} plans, {complete} are complete and {clean} have no overlap.")


if __name__ == "__main__":
    main()
