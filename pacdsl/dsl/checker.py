"""The type pass over statements and libraries. It covers untaken branches and uncalled functions."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from pathlib import PurePath

from pacdsl.dsl import limits, spelling, syntax, types
from pacdsl.dsl.conversions import fitted
from pacdsl.dsl.dependencies import CALLED, definitions, reached
from pacdsl.dsl.diagnostics import Diagnostic, Fault, error, has_errors, warning
from pacdsl.dsl.expressions import check, check_as
from pacdsl.dsl.host import Host
from pacdsl.dsl.operators import literal
from pacdsl.dsl.parser import parse, parse_expression
from pacdsl.dsl.scope import Plans, Scope
from pacdsl.dsl.signatures import Builtins, Parameter, Signature
from pacdsl.dsl.source import Source, Span
from pacdsl.dsl.terms import (
    Binding,
    Claim,
    Constant,
    Define,
    Function,
    Input,
    Instruction,
    Invalid,
    Program,
    Result,
    Term,
)
from pacdsl.dsl.types import ERROR, Type, a
from pacdsl.dsl.units import LENGTH_UNITS

_OUTPUTS = ("Int", "Quantity", "Bool", "Text", "Point", "Point2", "Direction", "Error", "Nothing")
_MOST_PLANS = 1000


class _Libraries:
    """Each library of a plan, and each plan that it builds, checked once."""

    def __init__(self, builtins: Builtins, host: Host) -> None:
        self.builtins = builtins
        self.host = host
        self.checked: dict[Source, _File] = {}
        self.plans: dict[Source, Function] = {}
        # The errors of the plans that are built.
        self.problems: list[Diagnostic] = []
        self.open: list[Source] = []

    def load(self, name: str, user: Source) -> _File:
        source = self._source(name, user)
        if source not in self.checked:
            self.checked[source] = _File(source, self, {})
        return self.checked[source]

    def plan(self, name: str, place: Span) -> Function:
        source = self._source(name, place.source)
        if source not in self.plans:
            file = _File(source, self, {})
            where = f" (in the plan that {place.source.path} builds on line {place.location().line})"
            errors = [found for found in file.problems if found.severity == "error"]
            self.problems += [found._replace(message=found.message + where) for found in errors]
            if not errors and not file.outputs:
                raise Fault("no-output", f"`{name}` has no output, so there is nothing to build", "add one to it")
            self.plans[source] = _as_function(file.program((), ()), sound=not errors)
        return self.plans[source]

    def _source(self, name: str, user: Source) -> Source:
        source = self.host.library(name, user)
        if source in self.open:
            cycle = " -> ".join(
                PurePath(library.path).name for library in [*self.open[self.open.index(source) :], source]
            )
            raise Fault("cycle", f"these files use each other: {cycle}", "move what they share into a third file")
        is_new = source not in self.checked and source not in self.plans
        if is_new and len(self.checked) + len(self.open) > limits.LIBRARY_FILES:
            raise Fault("limit", f"a plan uses at most {limits.LIBRARY_FILES} libraries")
        if is_new and len(self.plans) >= _MOST_PLANS:
            raise Fault("limit", f"a plan builds at most {_MOST_PLANS:,} others")
        return source


def plans_for(builtins: Builtins, host: Host) -> Plans:
    """For checking an expression on its own, as an editor does."""
    return _Libraries(builtins, host).plan


def _as_function(plan: Program, *, sound: bool) -> Function:
    """The plan as `build` calls it: its parameters by name, and a record of its outputs."""
    outputs = {line.binding.name: line.binding for line in plan.instructions if isinstance(line, Result)}
    result = types.record_of({name: output.type for name, output in outputs.items()}) if sound else ERROR
    parameters = [
        Parameter(line.binding.name, line.binding.type, False, False, default=line.statement.default.span.text)
        for line in plan.inputs
    ]
    # The space keeps this name apart from any parameter's.
    signature = Signature("build", (Parameter("plan file", types.TEXT, True), *parameters), result)
    binding = Binding("build", "function", plan.module.source.whole._replace(end=0), result)
    binding.measured = any(output.measured for output in outputs.values())
    return Function(signature, binding, (), (), Invalid(plan.module.source.whole, result, ()), plan)


class _File:
    def __init__(self, source: Source, libraries: _Libraries, overrides: Mapping[str, str]) -> None:
        self.module, self.problems = parse(source)
        self.libraries = libraries
        self.overrides = overrides
        self.title = self._once(syntax.Title, "plan")
        self.scope = Scope(self.module, self._unit(), libraries.builtins, libraries.host, libraries.plan)
        self.instructions: list[Instruction] = []
        self.own_functions: dict[str, Function | None] = {}
        self.outputs: set[str] = set()
        # What outputs and expectations read, and the steps and parameters that had better be among it.
        self.needed: set[Binding] = set()
        self.named: list[Binding] = []
        libraries.open.append(source)
        for statement in self.module.statements:
            self._statement(statement)
        libraries.open.pop()
        self.problems += self.scope.diagnostics

    def program(self, constants: Sequence[Define], diagnostics: Sequence[Diagnostic]) -> Program:
        module, scope = self.module, self.scope
        title = self.title.text if isinstance(self.title, syntax.Title) else PurePath(module.source.path).stem
        functions = {name: function for name, function in scope.functions.items() if function}
        instructions, mentions = (*constants, *self.instructions), tuple(scope.mentions)
        return Program(module, title, scope.unit, instructions, functions, self.unused, mentions, tuple(diagnostics))

    @property
    def unused(self) -> frozenset[Binding]:
        return frozenset(self.named) - reached(self.needed)

    def _once(self, kind: type[syntax.Statement], keyword: str) -> syntax.Statement | None:
        found = [statement for statement in self.module.statements if isinstance(statement, kind)]
        self.problems += [
            error("rebinding", f"a file has one `{keyword}` line", statement.span, "remove this one")
            for statement in found[1:]
        ]
        return found[0] if found else None

    def _unit(self) -> str:
        statement = self._once(syntax.Units, "units")
        if not isinstance(statement, syntax.Units):
            return "mm"
        if statement.unit.text not in LENGTH_UNITS:
            hint = f"write {spelling.listed(LENGTH_UNITS, 'or')}"
            self.problems.append(
                error("unknown-name", f"`{statement.unit.text}` is not a unit", statement.unit.span, hint)
            )
            return "mm"
        return statement.unit.text

    def _statement(self, statement: syntax.Statement) -> None:
        scope = self.scope
        name = getattr(statement, "name", None)
        scope.defining = name.text + CALLED * isinstance(statement, syntax.Function) if name else ""
        scope.reads = set()
        match statement:
            case syntax.Use():
                self._use(statement)
            case syntax.Param():
                self.instructions.append(self._parameter(statement))
            case syntax.Function():
                self._function(statement)
            case syntax.Output():
                self._output(statement)
            case syntax.Broken(keyword="fn", name=syntax.Name(text=text)):
                scope.functions[text] = self.own_functions[text] = None
            case syntax.Broken(keyword="use"):
                scope.has_missing_library = True
            case syntax.Step() | syntax.Require() | syntax.Expect() | syntax.Broken():
                self.instructions.extend(self._body([statement]))
                if isinstance(statement, syntax.Expect):
                    self.needed |= scope.reads

    def _body(
        self, statements: Iterable[syntax.Step | syntax.Require | syntax.Expect | syntax.Broken]
    ) -> list[Define | Claim]:
        scope = self.scope
        made: list[Define | Claim] = []
        for statement in statements:
            if isinstance(statement, syntax.Step):
                made.append(self._step(statement.name, statement.type, statement.value))
            elif isinstance(statement, syntax.Broken):
                if statement.name and statement.name.text not in scope.values.maps[0]:
                    made.append(Define(scope.bind(statement.name, "step", ERROR), Invalid(statement.span, ERROR, ())))
            else:
                condition = check_as(scope, statement.condition, types.BOOL, "a condition")
                message = check_as(scope, statement.message, types.TEXT, "a message") if statement.message else None
                made.append(
                    Claim(
                        "require" if isinstance(statement, syntax.Require) else "expect",
                        condition,
                        message,
                        statement.span,
                    )
                )
        return made

    def _step(self, name: syntax.Name, declared: syntax.TypeName | None, expr: syntax.Expr) -> Define:
        scope = self.scope
        around, scope.reads, measurements = scope.reads, set(), scope.measurements
        if declared:
            scope.declared[expr.span] = scope.named_type(declared)
        value = check(scope, expr)
        wanted = scope.declared[expr.span] if declared else value.type
        if wanted == types.QUERY and value.type.name == "Query":
            # It stays known whether this one is of faces or of edges.
            wanted = value.type
        value = fitted(scope, value, wanted, f"`{name.text}`")
        binding = scope.bind(name, "step", wanted)
        binding.reads, binding.measured, binding.literal = (
            scope.reads,
            scope.measurements > measurements,
            literal(value),
        )
        scope.reads = around
        self.named.append(binding)
        return Define(binding, value)

    def _parameter(self, statement: syntax.Param) -> Input:
        scope, name = self.scope, statement.name.text
        wanted = scope.named_type(statement.type)
        value = check_as(scope, statement.default, wanted, f"the default of `{name}`")
        allowed = self._allowed(name, statement.allowed, wanted) if statement.allowed else None
        if name in self.overrides:
            value = self._override(name, wanted)
        binding = scope.bind(statement.name, "parameter", wanted)
        binding.reads = scope.reads
        self.named.append(binding)
        return Input(binding, value, allowed, statement)

    def _allowed(self, name: str, expr: syntax.Expr, of_type: Type) -> Term:
        term = check(self.scope, expr)
        if term.type.name == "List" or not of_type.innermost.is_numeric:
            if of_type.innermost in types.GEOMETRY or of_type.innermost.name not in _OUTPUTS:
                return self.scope.fail("type-mismatch", f"{a(of_type)} can't have a range or choices", expr.span)
            return fitted(self.scope, term, types.list_of(of_type), f"the choices of `{name}`")
        return fitted(self.scope, term, types.range_of(of_type.innermost), f"the range of `{name}`")

    def _override(self, name: str, wanted: Type) -> Term:
        text = self.overrides[name]
        source = Source(text, f"-p {name}", origin=self.module.source)
        if wanted == types.TEXT and not text.startswith('"'):
            # A shell has taken the quotes off.
            return Constant(source.whole, wanted, text)
        expr, problems = parse_expression(source)
        self.problems += problems
        return check_as(self.scope, expr, wanted, f"`{name}`") if expr else Invalid(source.whole, ERROR, ())

    def _output(self, statement: syntax.Output) -> None:
        scope, name = self.scope, statement.name
        if statement.value and not (isinstance(statement.value, syntax.Name) and statement.value.text == name.text):
            self.instructions.append(self._step(name, None, statement.value))
        else:
            scope.defining = ""
            check(scope, name)
        binding = scope.values.get(name.text)
        if binding is None:
            if not has_errors(scope.diagnostics):
                scope.fail(
                    "type-mismatch", f"`{name.text}` is built in", name.span, f"name it: `output value = {name.text}`"
                )
            return
        if name.text in self.outputs:
            scope.fail("rebinding", f"`{name.text}` is already an output", name.span, "remove this line")
        elif binding.type.innermost not in (*types.GEOMETRY, types.PLANE, types.DRAWING) and any(
            part.name not in _OUTPUTS for part in binding.type.parts
        ):
            hint = "an output is geometry, a drawing, a number, text, a record of numbers and text, or a list of them"
            if fields := [label for label, of_type in binding.type.innermost.fields if of_type.holds_geometry]:
                field = fields[0]
                taken = f"[item.{field} for item in {name.text}]" if binding.type.depth else f"{name.text}.{field}"
                hint = f"output its shapes by themselves: `output {field} = {taken}`"
            elif binding.type in (types.BOUNDS, types.BOUNDS2):
                hint = "output its `.min`, `.max` or `.center`"
            scope.fail("type-mismatch", f"{a(binding.type)} can't be an output", name.span, hint)
        self.outputs.add(name.text)
        self.needed.add(binding)
        self.instructions.append(Result(binding, statement.span))

    def _function(self, statement: syntax.Function) -> None:
        scope, name = self.scope, statement.name
        binding = Binding(name.text, "function", name.span, ERROR)
        scope.mentions.append((name.span, binding))
        measurements, first_local = scope.measurements, len(self.named)
        parameters, inputs = [], []
        with scope.nested():
            for parameter in statement.parameters:
                wanted = scope.named_type(parameter.type)
                default = (
                    check_as(scope, parameter.default, wanted, f"the default of `{parameter.name.text}`")
                    if parameter.default
                    else None
                )
                inputs.append((scope.bind(parameter.name, "argument", wanted), default))
                shown = parameter.default.span.text if parameter.default else None
                parameters.append(Parameter(parameter.name.text, wanted, required=default is None, default=shown))
            scope.local_definitions = tuple(definitions(statement.body))
            body = self._body(statement.body)
            returns = scope.named_type(statement.returns) if statement.returns else None
            if returns and statement.result:
                scope.declared[statement.result.span] = returns
            result = check(scope, statement.result) if statement.result else Invalid(statement.span, ERROR, ())
            scope.local_definitions = ()
        binding.type = returns or types.settled(result.type)
        binding.reads, binding.measured = scope.reads, scope.measurements > measurements
        result = fitted(scope, result, binding.type, f"the result of `{name.text}`")
        # Steps of a function that is never called are not each worth a warning.
        steps = self.named[first_local:]
        used = reached(scope.reads, {step: step.reads for step in steps})
        self.named[first_local:] = [step for step in steps if step not in used]
        if name.text in self.own_functions:
            scope.fail(
                "rebinding", f"there is already a function `{name.text}`", name.span, "give this one another name"
            )
        else:
            function = Function(
                Signature(name.text, tuple(parameters), binding.type), binding, tuple(inputs), tuple(body), result
            )
            scope.functions[name.text] = self.own_functions[name.text] = function

    def _use(self, statement: syntax.Use) -> None:
        scope = self.scope
        try:
            library = self.libraries.load(statement.path.value, self.module.source)
        except Fault as fault:
            scope.diagnostics.append(fault.at(statement.path.span))
            scope.has_missing_library = True
            return
        for name, function in library.own_functions.items():
            if name + CALLED not in scope.definitions and scope.functions.setdefault(name, function) is not function:
                hint = "rename it in one of them"
                scope.fail("rebinding", f"another library already has a function `{name}`", statement.path.span, hint)


def check_plan(source: Source, builtins: Builtins, host: Host, overrides: Mapping[str, str]) -> Program:
    """`overrides` replace parameters' defaults, and are in the language's own words."""
    libraries = _Libraries(builtins, host)
    plan = _File(source, libraries, overrides)
    constants = [
        Define(instruction.binding, instruction.value)
        for library in libraries.checked.values()
        for instruction in library.instructions
        if isinstance(instruction, Define | Input)
    ]
    diagnostics = [problem for file in (*libraries.checked.values(), plan) for problem in file.problems]
    diagnostics += [*libraries.problems, *_unknown_parameters(plan, overrides)]
    diagnostics += _idle(plan, plan.unused, diagnostics)
    return plan.program(constants, diagnostics)


def _unknown_parameters(plan: _File, overrides: Mapping[str, str]) -> Iterable[Diagnostic]:
    declared = [
        name
        for name, definition in plan.scope.definitions.items()
        if isinstance(definition, syntax.Param | syntax.Broken)
    ]
    for name in overrides:
        if name not in declared:
            meant = spelling.nearest(name, declared)
            hint = (
                f"did you mean `{meant}`? " * bool(meant)
                + f"The plan has {spelling.listed(declared) or 'no parameters'}"
            )
            yield error("unknown-parameter", f"there is no parameter `{name}`", None, hint)


def _idle(plan: _File, unused: frozenset[Binding], found: Iterable[Diagnostic]) -> Iterable[Diagnostic]:
    if any(
        diagnostic.code in ("syntax", "habit", "ambiguous-pipe", "use-before-definition", "cycle", "rebinding")
        for diagnostic in found
    ):
        # What depends on what is not known for sure.
        return
    if not plan.needed and not any(
        isinstance(instruction, Claim) and instruction.keyword == "expect" for instruction in plan.instructions
    ):
        shapes = [binding for binding in plan.named if binding.type.innermost in types.GEOMETRY]
        if (shapes or not plan.own_functions) and not has_errors(found):
            hint = f"add `output {shapes[-1].name if shapes else 'name'}`"
            yield warning("no-output", "the plan has no output", shapes[-1].span if shapes else None, hint)
        return
    for binding in plan.named:
        if binding in unused:
            message = f"the {binding.role} `{binding.name}` reaches no output or expectation"
            yield warning("unused", message, binding.span, "use it, or remove it")
