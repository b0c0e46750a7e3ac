"""Times `voronoi` and `nest` at one and ten times the size, in CPU seconds within one process.

python benchmarks/layouts.py

Each time is of a whole run: the plan is checked, and every cell or part is built, guarded and measured.
"""

from __future__ import annotations

from time import process_time

from pacdsl.runtimes.messages import Report
from pacdsl.runtimes.run import execute

CELLS = """
points = [(1000 * random(2 * i), 1000 * random(2 * i + 1)) for i in range({count})]
output cells = voronoi(points, inside=rect(u=0..1000, v=0..1000, round=20))
"""
# No two parts are alike: a third are brackets, a third triangles and a third rings.
PARTS = """
fn part(i: Int, a: Length, b: Length) -> Sketch {{
  bracket = polygon([(0, 0), (a, 0), (a, 30), (30, 30), (30, b), (0, b)])
  return bracket if i % 3 == 0 else polygon([(0, 0), (a, 0), (20, b)]) if i % 3 == 1 else circle(d=a) - circle(d=a / 2)
}}
parts = [part(i, 50 + 150 * random(2 * i), 50 + 150 * random(2 * i + 1)) for i in range({count})]
output cut = [row.part for row in nest(parts, sheet=(1200, 600), gap=3)]
"""


def timed(plan: str, count: int) -> tuple[float, Report]:
    started = process_time()
    report = execute({"source": plan.format(count=count)})
    assert report["ok"], report["diagnostics"]
    return process_time() - started, report


def main() -> None:
    print("| Job | Time | Ten times as many | Ratio | Sheets, and their mean use |\n" + "|---" * 5 + "|")
    for label, plan, count in (("cells", CELLS, 1000), ("nested parts", PARTS, 300)):
        timed(plan, 10)
        (small, first), (large, second) = timed(plan, count), timed(plan, 10 * count)
        used = [[row["used"] for row in report["sheets"]] for report in (first, second) if "sheets" in report]
        sheets = "; ".join(f"{len(shares)} at {sum(shares) / len(shares):.0%}" for shares in used)
        print(f"| {count:,} {label} | {small:.1f} s | {large:.1f} s | {large / small:.1f} | {sheets} |", flush=True)


if __name__ == "__main__":
    main()
