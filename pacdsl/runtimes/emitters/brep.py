"""Shapes on their way from a worker to the Python API."""

from __future__ import annotations

from base64 import b64encode
from io import BytesIO
from typing import TYPE_CHECKING

from pacdsl.runtimes.kernel.mesh_body import MeshBody

if TYPE_CHECKING:
    from pacdsl.runtimes.run import Run


def breps(run: Run) -> dict[str, list[str]]:
    """A Product: each output's members, in OpenCASCADE's binary form, or a mesh's as NumPy arrays."""
    found: dict[str, list[str]] = {}
    for output in run.outputs:
        found[output.binding.name] = []
        for item in output.items:
            if isinstance(item.body, MeshBody):
                found[output.binding.name].append(b64encode(item.body.dump()).decode())
                continue
            item.body.as_brep().shape.exportBin(data := BytesIO())
            found[output.binding.name].append(b64encode(data.getvalue()).decode())
    return found
