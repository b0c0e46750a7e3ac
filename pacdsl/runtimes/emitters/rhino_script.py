"""A plan as a standalone script of Rhino.Compute calls.

The plan is built once with the local kernel, which needs no server. That settles what the script can't: which edges a
query means, how deep a hole starts, which tools miss. Each call is then written as the recipes that would do it.
"""

from __future__ import annotations

from pacdsl.runtimes.compute import calls, client
from pacdsl.runtimes.emitters import rhino_helpers
from pacdsl.runtimes.emitters.definitions import Definitions
from pacdsl.runtimes.emitters.recording import record
from pacdsl.runtimes.emitters.rhino_steps import Translator, moved
from pacdsl.runtimes.emitters.script_layout import WIDTH, wrapped
from pacdsl.runtimes.emitters.script_lines import BuildFunction, Dialect, Nodes, leaves_of, plan_shapes
from pacdsl.runtimes.formats.model import Item
from pacdsl.runtimes.rhino import archive, document
from pacdsl.runtimes.run import Run

_HEAD = '''"""A pacdsl plan as Rhino.Compute calls, in millimetres.

    pip install rhino3dm compute-rhino3d
    python SCRIPT [OUTPUT.3dm]

It reads the server's address from RHINO_COMPUTE_URL and its key from RHINO_COMPUTE_KEY.
The numbers are those of one set of parameters.
"""

from __future__ import annotations'''
_HELPERS_HEAD = "# The helpers that the steps above use.\n"


def script(run: Run) -> str:
    """A `Product`."""
    assert run.plan_builder
    named, outputs = plan_shapes(run)
    roots = [part.shape.node for output in run.outputs for part in output.parts]
    recording = record(run.plan_builder, roots)
    translator = Translator(
        recording, {recording.bodies[node] for node in leaves_of(list(named.values())) if node in recording.bodies}
    )
    results = [translator.translate(recording.bodies[root]) for root in roots]

    def translated(nodes: Nodes) -> Nodes:
        return list(map(translated, nodes)) if isinstance(nodes, list) else translator.nodes[recording.bodies[nodes]]

    steps = {
        name: translated(nodes)
        for name, nodes in (named | outputs).items()
        if all(recording.bodies.get(node) in translator.nodes for node in leaves_of(nodes))
    }
    helpers = Definitions([rhino_helpers, calls, client, document, archive])
    function = BuildFunction(translator.steps, results, Dialect({"member", *helpers.names}, moved))
    function.write_plan(run, steps, ())
    build = function.source(wrapped("return ", function.expression(list(results))))
    objects = "".join(f"    {line}\n" for item in run.model.items for line in _attributes(item))
    ending = f'if __name__ == "__main__":\n    main(build, OBJECTS, unit={run.model.unit!a})'
    imports, definitions = helpers.used_by("\n".join([*build, ending]))
    parts = [
        f"{_HEAD}\n\n{imports}",
        *build,
        f"# What each of those shapes is in the file. Volumes are in mm3.\nOBJECTS = [\n{objects}]",
        _HELPERS_HEAD + "\n\n\n".join(definitions),
        *function.stored_source(),
        ending,
    ]
    return "\n\n\n".join(parts) + "\n"


def _attributes(item: Item) -> list[str]:
    color = item.color and tuple(round(channel, 4) for channel in item.color)
    # A mesh is stored whole, so there is nothing for the script to check.
    volume = 0.0 if item.kind == "mesh" else float(f"{item.body.mass.volume:.7g}")
    fields = {"volume": volume, "layer": item.layer, "color": color, "data": item.data}
    others = "".join(f", {key}={value!a}" for key, value in fields.items() if value)
    line = f"dict(name={item.name!a}, guid={item.guid!a}"
    return (
        [f"{line}{others}),"] if len(line + others) < WIDTH - 6 or not others else [f"{line},", f"    {others[2:]}),"]
    )
