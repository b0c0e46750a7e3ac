"""A variant's picture, drawn in its worker."""

from __future__ import annotations

from base64 import b64encode
from typing import TYPE_CHECKING

from pacdsl.dsl.diagnostics import Fault

if TYPE_CHECKING:
    from pacdsl.runtimes.messages import Product
    from pacdsl.runtimes.run import Run

SIZE = (176, 124)
# A part that fails an `expect` is worth seeing too.
PRODUCT: Product = {"function": f"{__name__}:draw", "despite_errors": True}


def draw(run: Run) -> str | None:
    """A PNG file, in base 64. Having nothing to draw is no fault of the variant's."""
    from pacdsl.runtimes.formats.picture.sheet import png_bytes, thumbnail
    from pacdsl.runtimes.messages import Progress
    from pacdsl.runtimes.report.outputs import shown_parts

    if not (items := tuple(part.item for part in shown_parts(run.outputs))):
        return None
    run.on_progress(Progress("the picture for the contact sheet", None, 0, 0))
    try:
        return b64encode(png_bytes(thumbnail(run.model._replace(items=items), SIZE))).decode()
    except Fault:
        return None
