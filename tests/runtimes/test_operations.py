"""Walks the table of operations, so that a part which a new one lacks is a failure and not a silence."""

import inspect
from importlib import import_module
from pathlib import Path
from pkgutil import walk_packages
from typing import get_type_hints

import pytest

import pacdsl.compiler
from pacdsl.compiler.checking import check
from pacdsl.compiler.graph import Op
from pacdsl.compiler.instructions import MEASUREMENTS
from pacdsl.runtimes import cadquery, guards, lowering
from pacdsl.runtimes.analysis.measures import MEASURES
from pacdsl.runtimes.cadquery.registry import STRATEGIES
from pacdsl.runtimes.compute.lowering import LOWERINGS
from pacdsl.runtimes.guards import registry
from pacdsl.runtimes.host import LocalHost

DECLARED = [
    value
    for module in walk_packages(pacdsl.compiler.__path__, "pacdsl.compiler.")
    for value in vars(import_module(module.name)).values()
    if isinstance(value, Op)
]
OPERATIONS = list(dict.fromkeys(DECLARED))
each_operation = pytest.mark.parametrize("op", OPERATIONS, ids=repr)


def is_lowered(op):
    """Whether a lowering always answers for it, as its return type says."""
    hooks = (registry.on_meshes if op.makes_mesh else registry.shortcut).functions[op]
    return any(inspect.signature(hook).return_annotation == "Built" for hook in hooks)


def test_names_are_distinct():
    names = [op.name for op in OPERATIONS] + list(MEASUREMENTS)
    assert len(names) == len(set(names)) > 40


@each_operation
def test_it_has_a_cadquery_function_or_a_lowering(op):
    assert None in STRATEGIES[op] or is_lowered(op)


@each_operation
def test_it_has_a_guard_or_a_reason_for_none(op):
    guarded = bool(registry.before.functions[op] or registry.after.functions[op])
    assert guarded != bool(op.unguarded)


@each_operation
def test_rhino_builds_it_or_it_is_marked_local(op):
    remote = any(lowered is op for lowered, _ in LOWERINGS)
    assert [remote, op.local, is_lowered(op)].count(True) == 1


@each_operation
def test_its_strategies_take_its_arguments(op):
    arguments = dict.fromkeys(get_type_hints(op.args))
    assert not op.selects or op.selects in arguments
    for name, (function, done) in STRATEGIES[op].items():
        signature = inspect.signature(function)
        about = dict.fromkeys({"op", "kind"} & set(signature.parameters))
        shapes = [None for each in signature.parameters.values() if each.annotation == "Shape"]
        signature.bind(*shapes, **arguments, **about)
        assert bool(name) == bool(done), "a rescue has a name and a sentence, and the usual strategy neither"


@pytest.mark.parametrize("plan", sorted(Path(__file__).parents[2].glob("examples/*.pac")), ids=lambda plan: plan.stem)
def test_nodes_have_the_arguments_that_are_declared(plan):
    host = LocalHost(str(plan.parent))
    nodes = list(check(host.plan(plan.name, None), host, None, to_build=True).evaluation.uses.of)
    assert nodes
    for node in (node for node in nodes if node.kind != "value"):
        assert {node.op.selects if name == "query" else name for name in node.args} == set(get_type_hints(node.op.args))


def test_each_measurement_has_a_function():
    assert MEASURES.keys() == MEASUREMENTS.keys()


@pytest.mark.parametrize("package", [cadquery, guards, lowering], ids=lambda package: package.__name__)
def test_each_module_that_registers_something_is_listed(package):
    decorators = tuple(
        f"@{name}("
        for name in ("operation", "prepare", "before", "shortcut", "on_meshes", "after", "detour", "explain")
    )
    root = Path(package.__file__).parent
    for file in root.rglob("*.py"):
        if any(line.startswith(decorators) for line in file.read_text(encoding="utf-8").splitlines()):
            listing = package
            for name in file.relative_to(root).with_suffix("").parts:
                assert name in listing.__all__, file
                listing = getattr(listing, name)
