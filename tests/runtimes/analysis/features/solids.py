"""The inventory and the dimensions of a plan's first output."""

from contextlib import ExitStack
from pathlib import Path

from pacdsl.runtimes.analysis.dimensions.scheme import dimension_scheme
from pacdsl.runtimes.analysis.features.inventory import Inventory
from pacdsl.runtimes.host import LocalHost
from pacdsl.runtimes.report.holes import threads_and_fits
from pacdsl.runtimes.run import Run

PARTS = Path(__file__).parents[3] / "parts"


def built(text, directory=PARTS):
    """The body, and what its holes remember. A text with no `output` is one expression."""
    source = text if "output " in text else f"output part = {text}"
    run = Run({"source": source}, LocalHost(directory), lambda progress: None)
    with ExitStack() as resources:
        report = run.carry_out(resources)
        assert report["ok"], [diagnostic["message"] for diagnostic in report["diagnostics"]]
        part = run.outputs[0].parts[0]
        return part.item.body, threads_and_fits(part.shape.node, run.plan_builder)


def inventory_of(text):
    return Inventory(*built(text))


def scheme_of(text, directory=PARTS):
    return dimension_scheme(*built(text, directory))


def texts(scheme):
    """All that the sheet would say, in no particular order."""
    rows = (row for table in scheme.tables for row in table.rows)
    return sorted(
        [
            *(dimension.wording.text() for dimension in scheme.dimensions),
            *(f"{row.place[0]:.3f} {row.place[1]:.3f} {row.wording.text()}" for row in rows),
        ]
    )
