"""The typed tree that the checker makes and the evaluator walks. Names are resolved, and conversions explicit."""

from __future__ import annotations

from typing import Any, Literal, NamedTuple

from pacdsl.dsl import syntax
from pacdsl.dsl.diagnostics import Diagnostic
from pacdsl.dsl.record import record
from pacdsl.dsl.signatures import Callee, Signature
from pacdsl.dsl.source import Span
from pacdsl.dsl.types import Type

Role = Literal["parameter", "step", "function", "argument", "loop variable", "constant"]


class Binding:
    """A name's one definition. `reads` are the bindings that its value mentions."""

    def __init__(self, name: str, role: Role, span: Span | None, of_type: Type) -> None:
        self.name = name
        self.role: Role = role
        self.span = span
        self.type = of_type
        self.reads: set[Binding] = set()
        self.measured = False
        self.literal: Any = None


@record
class Term:
    span: Span
    type: Type


@record
class Constant(Term):
    value: Any


@record
class Read(Term):
    binding: Binding


@record
class Invalid(Term):
    """Its error is reported. Its parts are still evaluated, for theirs."""

    parts: tuple[Term, ...]


@record
class Convert(Term):
    """`unit` is the size in mm of a bare length where this happens."""

    value: Term
    unit: float


@record
class Operate(Term):
    """`operation` is a key of `compiler.operators.OPERATIONS`."""

    operation: str
    operands: tuple[Term, ...]


@record
class Choose(Term):
    """Also `and` and `or`."""

    condition: Term
    then: Term
    otherwise: Term


@record
class Compare(Term):
    """Operands are of one type. `subject` is the one to report; `tolerance` is a fraction of the expected value if
    `relative`."""

    operands: tuple[Term, ...]
    operators: tuple[str, ...]
    tolerance: Term | None
    relative: bool
    subject: int


class Iterate(NamedTuple):
    """The variables go through the lists in step. `counter` is that of `enumerate`."""

    counter: Binding | None
    variables: tuple[Binding, ...]
    lists: tuple[Term, ...]


@record
class Loop(Term):
    element: Term
    clauses: tuple[Iterate | Term, ...]

    @property
    def variables(self) -> list[Binding]:
        headers = (clause for clause in self.clauses if isinstance(clause, Iterate))
        return [binding for header in headers for binding in (header.counter, *header.variables) if binding]


@record
class Pipeline(Term):
    """Each stage reads the one before it from `previous`."""

    previous: Binding
    stages: tuple[Term, ...]


@record
class Apply(Term):
    """Arguments are by label, as written: a radius under its own. `unit` is that of the file that the call is in."""

    callee: Callee
    arguments: dict[str, Term]
    unit: str


class Define(NamedTuple):
    binding: Binding
    value: Term


class Input(NamedTuple):
    """A `param`. `value` is the default, or what the user gave in its place."""

    binding: Binding
    value: Term
    allowed: Term | None
    statement: syntax.Param


class Claim(NamedTuple):
    keyword: Literal["require", "expect"]
    condition: Term
    message: Term | None
    span: Span


class Result(NamedTuple):
    binding: Binding
    span: Span


class Function(NamedTuple):
    """A `fn`, or another plan as `build` calls it. Such a one has a `plan`, which stands for its body and result."""

    signature: Signature
    binding: Binding
    parameters: tuple[tuple[Binding, Term | None], ...]
    body: tuple[Define | Claim, ...]
    result: Term
    plan: Program | None = None


Instruction = Define | Input | Claim | Result


class Program(NamedTuple):
    """A checked plan. `instructions` start with its libraries' constants. `mentions` has every use of a name."""

    module: syntax.Module
    title: str
    unit: str
    instructions: tuple[Instruction, ...]
    functions: dict[str, Function]
    unused: frozenset[Binding]
    mentions: tuple[tuple[Span, Binding], ...]
    diagnostics: tuple[Diagnostic, ...]

    @property
    def inputs(self) -> list[Input]:
        return [instruction for instruction in self.instructions if isinstance(instruction, Input)]

    @property
    def outputs(self) -> list[Binding]:
        return [instruction.binding for instruction in self.instructions if isinstance(instruction, Result)]

    @property
    def own_steps(self) -> list[Define]:
        """The plan's steps, without its libraries' constants."""
        steps = (instruction for instruction in self.instructions if isinstance(instruction, Define))
        return [step for step in steps if step.value.span.source is self.module.source]
