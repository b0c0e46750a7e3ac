"""Evaluates terms. Geometry only adds nodes to the graph; a kernel is asked when a measurement's value is needed."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from copy import copy
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

from pacdsl.compiler.comparisons import Tolerance, holds
from pacdsl.compiler.declare import Builtin, Slot
from pacdsl.compiler.display import show
from pacdsl.compiler.graph import Node
from pacdsl.compiler.hole_memory import with_threads
from pacdsl.compiler.operators import OPERATIONS, convert
from pacdsl.compiler.placed import value_of
from pacdsl.compiler.uses import Round, Use, Uses, in_round, located, shown_span
from pacdsl.compiler.values import UNKNOWN, Query, Range, Solid, check_length, leaf_count, leaves, mapped
from pacdsl.dsl import limits, terms, types
from pacdsl.dsl.calls import not_a_choice
from pacdsl.dsl.diagnostics import Diagnostic, Fault
from pacdsl.dsl.host import Host
from pacdsl.dsl.source import Span
from pacdsl.dsl.terms import Apply, Binding, Claim, Compare, Define, Function, Iterate, Term
from pacdsl.dsl.types import Type

if TYPE_CHECKING:
    from pacdsl.compiler.blame import Blame

# A call takes about as long as this many plain steps.
_CALL_COST = 12
_SHAPES = frozenset(of_type.name for of_type in types.GEOMETRY)
Watch = Callable[[int], None]


class Oracle(Protocol):
    def measure(self, node: Node, uses: Uses) -> Any:
        """UNKNOWN if the geometry has an error, which the oracle reports itself."""


class Stopped(Exception):
    """A limit was passed, so nothing more is evaluated."""

    def __init__(self, diagnostic: Diagnostic) -> None:
        self.diagnostic = diagnostic


class Unmeasured(Exception):
    """There is no kernel yet, or the geometry has an error."""


class Compared(NamedTuple):
    term: Compare
    operands: list[Any]
    holds: bool
    within: Tolerance | None


class Machine:
    """`watch` is told the count of steps as it grows, and may raise to abandon the evaluation."""

    def __init__(self, host: Host, *, keep_uses: bool, watch: Watch | None = None) -> None:
        self.host = host
        self.watch = watch
        self.oracle: Oracle | None = None
        self.values: dict[Binding, Any] = {}
        self.uses = Uses()
        # For `blame`: the term of each step, and each measurement's answer by the key of its node.
        self.definitions: dict[Binding, Term] = {}
        self.answers: dict[str, Any] = {}
        self.steps = 0
        self.keep_uses = keep_uses
        self._callers: tuple[Apply, ...] = ()
        self._round: Round | None = None
        self._call: tuple[Apply, dict[str, Any]] | None = None
        # In a plan that another builds, the step of the outermost plan that all is done for.
        self._outer_step = ""
        # The results of `build`, so that a part which is used many times is evaluated once.
        self.built_plans: dict[object, Any] = {}
        self.begin("", lenient=False)

    def inside(self, call: Apply) -> Machine:
        """A machine for the plan that this call builds. It shares this one's values, uses and kernel."""
        inner = copy(self)
        inner._callers, inner._outer_step = (*self._callers, call), self.step
        return inner

    def begin(self, step: str, *, lenient: bool) -> None:
        """Starts a statement. What follows is what it found, read and compared, and whether it lacked a kernel."""
        self.step, self._lenient = self._outer_step or step, lenient
        self.found: list[Diagnostic] = []
        self.reads: set[Binding] = set()
        self.compared: list[Compared] = []
        self.unmeasured = False

    def evaluate(self, term: Term) -> Any:
        self.steps += 1
        try:
            return _RULES[type(term)](self, term)
        except Fault as fault:
            return self.fail(fault, term.span)

    def fail(self, fault: Fault, span: Span) -> Any:
        found = located(fault, span, self._callers)
        if fault.code == "limit":
            raise Stopped(found)
        if fault.code == "require-failed":
            found = in_round(found, self._round, shown_span(span, self._callers))
        self.found.append(found)
        return UNKNOWN

    def require(self, claim: Claim) -> bool:
        """False only if it is known to fail."""
        before = len(self.compared)
        if self.evaluate(claim.condition) is not False:
            return True
        blame = self.blame(claim.condition)
        message, hint = self.claim_message(claim) + blame.words, self.failure(blame, before)
        self.fail(Fault("require-failed", message, hint, place=blame.place), claim.condition.span)
        return False

    def blame(self, condition: Term) -> Blame:
        """For which member of a list, and where, a condition that has just been evaluated is false."""
        from pacdsl.compiler.blame import blame

        return blame(self, condition)

    def claim_message(self, claim: Claim) -> str:
        message = self.evaluate(claim.message) if claim.message else UNKNOWN
        return f"`{claim.condition.span.one_line}` is false" if message is UNKNOWN else str(message)

    def failure(self, blame: Blame, since: int = 0, already_told: Sequence[Term] = ()) -> str | None:
        """The values in the comparison that failed."""
        compared = self.compared[since:]
        last = next(
            (comparison for comparison in reversed(compared) if not comparison.holds),
            compared[-1] if compared else None,
        )
        last = (blame.members and blame.comparison) or last
        if last is None:
            return None
        sides = []
        for term, value in zip(last.term.operands, last.operands, strict=False):
            text, shown = term.span.one_line, show(value, term.type)
            if any(character.isalpha() for character in text) and text != shown and term not in already_told:
                sides.append(f"`{text}` is {shown}")
        return "; ".join(sides) or None

    # What builtins may ask for: see `declare.Context`.

    def measure(self, node: Node) -> Any:
        assert self._call
        self._record(node, *self._call)
        value = self.oracle.measure(node, self.uses) if self.oracle else UNKNOWN
        if value is UNKNOWN:
            raise Unmeasured
        self.answers[node.key] = value
        return value_of(value)

    def measure_if_built(self, node: Node) -> Any:
        if self.oracle is None:
            self.unmeasured = True
            return None
        return self.measure(node)

    def locate(self, name: str) -> Path:
        assert self._call
        return self.host.locate(name, self._call[0].span.source)

    @property
    def call(self) -> Apply:
        assert self._call
        return self._call[0]

    def name_of(self, node: Node) -> str | None:
        return self.uses.names.get(node)

    def type_of(self, label: str) -> Type:
        assert self._call
        return self._call[0].arguments[label].type

    def warn(self, fault: Fault) -> None:
        assert self._call
        self.fail(fault, self._call[0].span)

    def spend(self, steps: int) -> None:
        self.steps += steps
        if self.watch:
            self.watch(self.steps)
        if self.steps > limits.EVALUATION_STEPS:
            hint = "look for a loop over very many items, or functions that call each other many times over"
            raise Fault("limit", f"the plan takes more than {limits.EVALUATION_STEPS:,} steps to evaluate", hint)

    def _record(self, result: Any, term: Apply | terms.Operate, given: dict[str, Any]) -> None:
        if self.keep_uses:
            op, operands = (
                (term.callee.signature.name, list(term.arguments.values()))
                if isinstance(term, Apply)
                else (term.operation, list(term.operands))
            )
            arguments = {
                label: (operand, value) for operand, (label, value) in zip(operands, given.items(), strict=True)
            }
            self.uses.record(result, Use(term, op, arguments, self._callers, self.step, self._lenient, self._round))

    def _read(self, term: terms.Read) -> Any:
        self.reads.add(term.binding)
        return self.values.get(term.binding, UNKNOWN)

    def _invalid(self, term: terms.Invalid) -> Any:
        for part in term.parts:
            self.evaluate(part)
        return UNKNOWN

    def _convert(self, term: terms.Convert) -> Any:
        value = self.evaluate(term.value)
        if value is UNKNOWN:
            return UNKNOWN
        converted = convert(value, term.value.type, term.type, term.unit)
        if type(value) is list:
            self.spend(leaf_count(value))
            if term.type.name in _SHAPES:
                self._record(converted, terms.Operate(term.span, term.type, "union", (term.value,)), {"list": value})
        return converted

    def _operate(self, term: terms.Operate) -> Any:
        operands = [self.evaluate(operand) for operand in term.operands]
        for operand in operands:
            if operand is UNKNOWN:
                return UNKNOWN
        result = OPERATIONS[term.operation](*operands)
        if term.operation in ("union", "difference", "intersection"):
            self.spend(_CALL_COST + leaf_count(operands[0]) + leaf_count(operands[1]))
            if term.type.name in _SHAPES:
                self._record(result, term, {"left": operands[0], "right": operands[1]})
        elif type(result) is list and term.operation != "index":
            self.spend(leaf_count(result) // 8)
        return result

    def _choose(self, term: terms.Choose) -> Any:
        condition = self.evaluate(term.condition)
        return UNKNOWN if condition is UNKNOWN else self.evaluate(term.then if condition else term.otherwise)

    def _compare(self, term: Compare) -> Any:
        operands = [self.evaluate(operand) for operand in term.operands]
        amount = self.evaluate(term.tolerance) if term.tolerance else None
        if amount is UNKNOWN or any(operand is UNKNOWN for operand in operands):
            return UNKNOWN
        self.spend(leaf_count(operands[0]))
        within = None if amount is None else Tolerance(abs(amount), term.relative)
        of_type = (
            types.join_all(operand.type for operand in term.operands)
            if type(operands[0]) is list
            else term.operands[0].type
        )
        assert of_type
        pairs = zip(term.operators, operands, operands[1:], strict=False)
        result = all(holds(operator, left, right, of_type, within) for operator, left, right in pairs)
        self.compared.append(Compared(term, operands, result, within))
        return result

    def _pipeline(self, term: terms.Pipeline) -> Any:
        for stage in term.stages:
            self.values[term.previous] = self.evaluate(stage)
        return self.values[term.previous]

    def _loop(self, term: terms.Loop) -> Any:
        outer = self._round
        try:
            return self._items(term)
        finally:
            self._round = outer

    def _items(self, term: terms.Loop) -> Any:
        items, size = [], 0
        for known in self._rounds(term.clauses):
            if not known:
                # As with `if`, what a condition may rule out waits. The rest is tried, for errors that any round has.
                if not all(isinstance(clause, Iterate) for clause in term.clauses):
                    return UNKNOWN
                self.values.update(dict.fromkeys(term.variables, UNKNOWN))
            reported = len(self.found)
            item = self.evaluate(term.element)
            if not known or (
                item is UNKNOWN and any(diagnostic.severity == "error" for diagnostic in self.found[reported:])
            ):
                # One error speaks for the rounds that are left.
                return UNKNOWN
            items.append(item)
            size += max(leaf_count(item), 1)
            check_length(size)
        return UNKNOWN if any(item is UNKNOWN for item in items) else items

    def _rounds(self, clauses: Sequence[Iterate | Term]) -> Iterator[bool]:
        """Binds the variables for each round. False is one round that stands for an unknown number of them."""
        if not clauses:
            yield True
        elif not isinstance(clause := clauses[0], Iterate):
            condition = self.evaluate(clause)
            if condition is UNKNOWN:
                yield False
            elif condition:
                yield from self._rounds(clauses[1:])
        else:
            yield from self._iterations(clause, clauses)

    def _iterations(self, clause: Iterate, clauses: Sequence[Iterate | Term]) -> Iterator[bool]:
        lists = [self.evaluate(source) for source in clause.lists]
        if any(items is UNKNOWN for items in lists):
            yield False
            return
        if len({len(items) for items in lists}) > 1:
            lengths = " and ".join(str(len(items)) for items in lists)
            raise Fault("length-mismatch", f"`zip` has lists of {lengths} items", "shorten one: `xs[:-1]` or `xs[1:]`")
        outer = self._round
        for index, row in enumerate(zip(*lists, strict=True)):
            self._round = Round(outer, clause, index, row)
            self.spend(2)
            self.values.update(zip(clause.variables, row, strict=True))
            if clause.counter:
                self.values[clause.counter] = index
            yield from self._rounds(clauses[1:])

    def _apply(self, term: Apply) -> Any:
        given = {label: self.evaluate(argument) for label, argument in term.arguments.items()}
        self.spend(_CALL_COST)
        if isinstance(term.callee, Function) and term.callee.plan:
            from pacdsl.compiler.built_plans import build_plan

            return build_plan(self, term, term.callee.plan, given)
        if isinstance(term.callee, Function):
            return self._call_function(term, term.callee, given)
        assert isinstance(term.callee, Builtin)
        return self._call_builtin(term, term.callee, given)

    def _call_function(self, term: Apply, function: Function, given: dict[str, Any]) -> Any:
        outer, compared = self._callers, len(self.compared)
        if len(outer) >= limits.NESTING:
            raise Fault("limit", f"functions call each other more than {limits.NESTING} deep")
        self._callers = (*outer, term)
        try:
            for binding, default in function.parameters:
                self.values[binding] = (
                    given[binding.name] if binding.name in given or not default else self.evaluate(default)
                )
            for statement in function.body:
                if isinstance(statement, Define):
                    self.values[statement.binding] = self.evaluate(statement.value)
                elif not self.require(statement):
                    return UNKNOWN
            if function.result.type != types.BOOL:
                del self.compared[compared:]
            return self.evaluate(function.result)
        finally:
            self._callers = outer

    def _call_builtin(self, term: Apply, builtin: Builtin, given: dict[str, Any]) -> Any:
        listed: list[Any] = [self] if builtin.wants_context else []
        named: dict[str, Any] = {}
        known = True
        for label, value in given.items():
            name, variadic, _ = label.partition("#")
            slot = builtin.slots[name]
            if value is UNKNOWN or (slot.is_constrained and not self._allows(slot, term, label, value)):
                known = False
            elif variadic:
                listed.append(value)
            else:
                named[slot.keyword] = mapped(_doubled, value) if slot.is_radius else value
                if type(value) in (list, dict) and builtin.name != "len":
                    self.spend(leaf_count(value))
        if not known:
            return UNKNOWN
        self._call = (term, given)
        label = builtin.signature.maps_over or ""
        try:
            if Query in map(type, named.values()):
                self._add_threads(named)
            if type(named.get(label)) is list:
                result = [builtin.function(*listed, **{**named, label: item}) for item in named[label]]
            else:
                result = builtin.function(*listed, **named)
        except Unmeasured:
            self.unmeasured = True
            return UNKNOWN
        makes_shapes = term.type.holds_geometry
        if type(result) is list:
            self.spend(leaf_count(result) * (_CALL_COST if makes_shapes else 1))
        if makes_shapes:
            self._record(result, term, given)
        return result

    def _add_threads(self, arguments: dict[str, Any]) -> None:
        """A query is about the first solid among the arguments, and only that solid's history has its threads."""
        solid = next((value for value in arguments.values() if isinstance(value, Solid)), None)
        for label, value in arguments.items():
            if solid and type(value) is Query:
                arguments[label] = with_threads(value, solid.node, self.measure)

    def _allows(self, slot: Slot, call: Apply, label: str, value: Any) -> bool:
        term, what = call.arguments[label], f"`{label}` of `{call.callee.signature.name}`"
        if slot.choices and (wrong := [text for text in leaves(value) if text not in slot.choices]):
            self.fail(not_a_choice(what, wrong[0], slot.choices), term.span)
            return False
        # The checker can't tell what a query selects once it has been passed to a function.
        if slot.wants_faces and value.selector.of == "edges":
            self.fail(Fault("type-mismatch", f"{what} must select faces, but this selects edges"), term.span)
            return False
        for number in leaves(value):
            for rule in slot.rules:
                if isinstance(number, int | float) and not rule.holds(number):
                    message = f"{what} must be {rule.wants}, but it is {show(number, term.type.innermost)}"
                    self.fail(Fault(rule.code, message), term.span)
                    return False
        return True


def _doubled(radius: Any) -> Any:
    return Range(2 * radius.min, 2 * radius.max) if isinstance(radius, Range) else 2 * radius


_RULES: dict[type, Callable[[Machine, Any], Any]] = {
    terms.Constant: lambda _, term: term.value,
    terms.Read: Machine._read,
    terms.Invalid: Machine._invalid,
    terms.Convert: Machine._convert,
    terms.Operate: Machine._operate,
    terms.Choose: Machine._choose,
    terms.Compare: Machine._compare,
    terms.Pipeline: Machine._pipeline,
    terms.Loop: Machine._loop,
    terms.Apply: Machine._apply,
}
