"""The part of the judge that runs in the worker."""

from base64 import b64encode
from io import BytesIO


def step_shapes(run):
    """A Product: the solid of each step up to the first that has an error, in OpenCASCADE's binary form."""
    builder, shapes = run.plan_builder, []
    values = {binding.name: value for binding, value in run.evaluation.values.items()}
    while builder and (node := getattr(values.get(f"s{len(shapes)}"), "node", None)):
        builder.settle([node])
        if not builder.sound(node):
            break
        builder.body(node).shape.exportBin(data := BytesIO())
        shapes.append(b64encode(data.getvalue()).decode())
    return shapes
