"""Says for which member of a list, and at which place, a claim fails.

A failed claim is evaluated again, with every value kept, and followed from its result down to what decided it. So a
claim that holds costs nothing more.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from pacdsl.compiler.comparisons import holds
from pacdsl.compiler.display import show
from pacdsl.compiler.graph import Node
from pacdsl.compiler.interpreter import Compared, Machine, Stopped, Unmeasured
from pacdsl.compiler.placed import place_of, value_of
from pacdsl.compiler.uses import equation
from pacdsl.compiler.values import Shape, indexed
from pacdsl.dsl import terms, types
from pacdsl.dsl.diagnostics import Place
from pacdsl.dsl.shortening import shortened
from pacdsl.dsl.terms import Apply, Binding, Define, Function, Iterate, Term
from pacdsl.dsl.units import show_point

# Each of these gives the value of one member of a list.
_CHOOSERS = ("all", "any", "min", "max")
_MOST_STEPS = 500_000
_WIDEST = 60


@dataclass
class Blame:
    """`members` are phrases such as "`t` = 45deg". `measurement` is the key of the node that gave the value."""

    members: list[str] = field(default_factory=list)
    others: int = 0
    place: Place | None = None
    measurement: str | None = None
    comparison: Compared | None = None

    @property
    def words(self) -> str:
        """What to add to the claim's message."""
        words = f", for {' and '.join(dict.fromkeys(self.members))}" if self.members else ""
        words += f", at {show_point(self.place)}" if self.place else ""
        return words + f" (and for {self.others:,} more)" * bool(self.members and self.others)


@dataclass
class _Trace:
    """One evaluation of a term. `bound` has the variables of the loop whose element it is."""

    term: Term
    value: Any = None
    parts: list[_Trace] = field(default_factory=list)
    answers: list[tuple[str, Any]] = field(default_factory=list)
    bound: dict[Binding, Any] = field(default_factory=dict)
    comparison: Compared | None = None


def blame(machine: Machine, condition: Term) -> Blame:
    search = _Search(machine)
    try:
        search.follow(_Tracer(machine).trace(condition))
    except (Stopped, RecursionError):
        return Blame()
    return search.found


class _Tracer(Machine):
    """It asks no kernel: the machine that failed the claim has every answer."""

    def __init__(self, machine: Machine) -> None:
        super().__init__(machine.host, keep_uses=False)
        self.values.update(machine.values)
        self.answers, self._pending = machine.answers, dict(machine.definitions)
        self._open: list[_Trace] = []
        self._defines: dict[Term, Binding] = {}
        self._loops: dict[Term, terms.Loop] = {}
        self._latest: dict[Binding, _Trace] = {}

    def trace(self, term: Term) -> _Trace:
        self._open.append(holder := _Trace(term))
        self.evaluate(term)
        self._open.pop()
        return holder.parts[0]

    def evaluate(self, term: Term) -> Any:
        trace = _Trace(term)
        if self.steps < _MOST_STEPS:
            self._open[-1].parts.append(trace)
        self._foresee(term)
        if loop := self._loops.get(term):
            trace.bound = {binding: self.values[binding] for binding in loop.variables}
        self._open.append(trace)
        trace.value = super().evaluate(term)
        self._open.pop()
        if isinstance(term, terms.Read):
            trace.parts = self._definition(term.binding)
        elif isinstance(term, terms.Compare) and isinstance(trace.value, bool):
            trace.comparison = self.compared[-1]
        if _is_geometry(term.type) or self.steps >= _MOST_STEPS:
            trace.parts = []
        if binding := self._defines.get(term):
            self._latest[binding] = trace
        return trace.value

    def measure(self, node: Node) -> Any:
        if node.key not in self.answers:
            raise Unmeasured
        self._open[-1].answers.append((node.key, self.answers[node.key]))
        return value_of(self.answers[node.key])

    def blame(self, condition: Term) -> Blame:
        return Blame()

    def _foresee(self, term: Term) -> None:
        """Notes which of the terms inside this one give names their values."""
        if isinstance(term, terms.Loop):
            self._loops[term.element] = term
        elif isinstance(term, terms.Pipeline):
            self._defines.update(dict.fromkeys(term.stages, term.previous))
        elif isinstance(term, Apply) and isinstance(function := term.callee, Function):
            self._defines.update((line.value, line.binding) for line in function.body if isinstance(line, Define))
            given = term.arguments
            self._defines.update((given[name.name], name) for name, _ in function.parameters if name.name in given)

    def _definition(self, binding: Binding) -> list[_Trace]:
        if not _is_geometry(binding.type) and (term := self._pending.pop(binding, None)):
            self._latest[binding] = self.trace(term)
        trace = self._latest.get(binding)
        return [trace] if trace and trace.value == self.values.get(binding) else []


class _Search:
    def __init__(self, machine: Machine) -> None:
        self.found = Blame()
        self._names = machine.uses.names
        self._seen: set[int] = set()

    def follow(self, trace: _Trace) -> None:
        """Goes down to what decided the value."""
        if id(trace) in self._seen:
            return
        self._seen.add(id(trace))
        term, parts = trace.term, trace.parts
        if trace.answers:
            self._measurement(trace)
        elif not parts:
            return
        elif isinstance(term, terms.Compare):
            self._comparison(trace, term)
        elif isinstance(term, terms.Choose):
            # `a and b` is a constant when `a` is false.
            self.follow(parts[0] if isinstance(parts[-1].term, terms.Constant) else parts[-1])
        elif _hands_on(term):
            self.follow(parts[-1])
        elif isinstance(term, Apply) and term.callee.signature.name in _CHOOSERS:
            self._choice(trace)
        elif isinstance(term, terms.Operate) and term.operation == "index":
            self._member(parts[0], parts[1].value % len(parts[0].value), named=False)
        elif not isinstance(term, terms.Loop):
            for part in parts:
                if not self.found.measurement:
                    self.follow(part)

    def _comparison(self, trace: _Trace, term: terms.Compare) -> None:
        self.found.comparison = self.found.comparison or trace.comparison
        subject, other = trace.parts[term.subject], trace.parts[0 if term.subject else 1]
        if type(subject.value) is not list:
            self.follow(subject)
        elif not trace.value and len(subject.value) == len(other.value) and trace.comparison:
            of_type, within = subject.term.type.element, trace.comparison.within
            pairs = enumerate(zip(trace.parts[0].value, trace.parts[1].value, strict=True))
            if unlike := [at for at, pair in pairs if not holds(term.operators[0], *pair, of_type, within)]:
                self.found.others = len(unlike) - 1
                self._member(subject, unlike[0], named=True)

    def _choice(self, trace: _Trace) -> None:
        listed = trace.parts[0]
        if type(listed.value) is not list:
            self.follow(next(part for part in trace.parts if part.value == trace.value))
            return
        deciding = [at for at, member in enumerate(listed.value) if member == trace.value]
        assert isinstance(trace.term, Apply)
        # When `all` is true or `any` is false, no one member is the reason.
        if deciding and (trace.term.callee.signature.name, trace.value) not in (("all", True), ("any", False)):
            if isinstance(trace.value, bool):
                self.found.others = self.found.others or len(deciding) - 1
            self._member(listed, deciding[0], named=True)

    def _member(self, listed: _Trace, index: int, *, named: bool) -> None:
        """Follows one member of a list. If `named`, it is told by its subscript where no loop's variables tell it."""
        source = listed
        while source.parts and _hands_on(source.term) and source.parts[-1].term.type.depth == listed.term.type.depth:
            source = source.parts[-1]
        term = source.term
        written = isinstance(term, terms.Operate) and term.operation == "list" and len(source.parts) > index
        if isinstance(term, terms.Loop) and source.parts:
            self._round(source, term, index)
            return
        if named:
            item = source.parts[index] if written and not isinstance(listed.term, terms.Read) else None
            self.found.members.append(_quoted(item.term) if item else _quoted(listed.term, f"[{index}]"))
        if written:
            self.follow(source.parts[index])

    def _round(self, trace: _Trace, loop: terms.Loop, index: int) -> None:
        at = [at for at, part in enumerate(trace.parts) if part.term is loop.element][index]
        element, lists = trace.parts[at], {part.term: part for part in trace.parts[:at]}
        sources = []
        for clause in (clause for clause in loop.clauses if isinstance(clause, Iterate)):
            if clause.counter:
                self.found.members.append(equation(clause.counter, element.bound[clause.counter]))
            for binding, term in zip(clause.variables, clause.lists, strict=True):
                value = element.bound[binding]
                position = next(at for at, member in enumerate(lists[term].value) if member is value)
                if _is_geometry(binding.type):
                    self.found.members.append(f"`{binding.name}` = {self._name(value, term, f'[{position}]')}")
                else:
                    self.found.members.append(equation(binding, value))
                    sources.append((lists[term], position))
        self.follow(element)
        for source, position in sources:
            # Such as the `walls` of `[wall >= 2 for wall in walls]`.
            if not self.found.measurement and _is_measured(source):
                self._member(source, position, named=False)

    def _measurement(self, trace: _Trace) -> None:
        """A builtin that measures each member of a list gives one of the answers, or is true if they all are."""
        values = [value_of(answer) for _, answer in trace.answers]
        chosen = values.index(trace.value) if trace.value in values else 0
        self.found.measurement, answer = trace.answers[chosen]
        self.found.place = place_of(answer)
        if trace.value is False and type(values[0]) is list:
            values, chosen = values[0], values[0].index(False)
        for part in trace.parts:
            if len(values) > 1 and len(members := list(indexed(part.value))) == len(values):
                subscripts, member = members[chosen]
                shown = None if isinstance(member, Shape) else show(member, part.term.type.innermost)
                self.found.members.append(shown or self._name(member, part.term, subscripts))

    def _name(self, shape: Any, listed: Term, subscripts: str) -> str:
        name = self._names.get(shape.node) if isinstance(shape, Shape) else None
        return f"`{name}`" if name else _quoted(listed, subscripts)


def _hands_on(term: Term) -> bool:
    """Whether the term's value is that of the last part that it evaluates."""
    is_call = isinstance(term, Apply) and isinstance(term.callee, Function)
    return is_call or isinstance(term, terms.Read | terms.Convert | terms.Pipeline | terms.Choose)


def _is_measured(trace: _Trace) -> bool:
    waiting, seen = [trace], set()
    while waiting and not waiting[-1].answers:
        if id(trace := waiting.pop()) not in seen:
            seen.add(id(trace))
            waiting += trace.parts
    return bool(waiting)


def _is_geometry(of_type: types.Type) -> bool:
    return of_type.innermost in types.GEOMETRY


def _quoted(term: Term, subscripts: str = "") -> str:
    return f"`{shortened(term.span.one_line, _WIDEST)}{subscripts}`"
