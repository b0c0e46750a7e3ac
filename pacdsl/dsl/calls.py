"""Matching a call's arguments to one of a function's forms."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from pacdsl.dsl import spelling, syntax, types
from pacdsl.dsl.conversions import fitted
from pacdsl.dsl.diagnostics import Diagnostic, Fault, error, replacement
from pacdsl.dsl.operators import literal
from pacdsl.dsl.scope import Scope
from pacdsl.dsl.shortening import shortened
from pacdsl.dsl.signatures import Callee, KnownArguments, Parameter, Signature
from pacdsl.dsl.source import Span
from pacdsl.dsl.terms import Apply, Function, Invalid, Program, Term
from pacdsl.dsl.types import ERROR, Type


class Given(NamedTuple):
    label: syntax.Name | None
    value: Term


class _Match:
    """How well the arguments fit one form. A variadic parameter's arguments are labelled `name#0`, `name#1`."""

    def __init__(self, callee: Callee, given: Sequence[Given], span: Span) -> None:
        self.callee = callee
        self.signature = callee.signature
        self.span = span
        # Which of the given arguments each label has.
        self.places: dict[str, int] = {}
        self.merging = not isinstance(callee, Function)
        self.problems: list[Diagnostic] = []
        self.parameters: dict[str, Parameter] = {}
        self._labels = self.signature.labels
        self._assign(given)
        self._check_presence()
        self.types = {label: given[place].value.type for label, place in self.places.items()}
        if self.signature.argument_rule:
            self.types = dict(self.signature.argument_rule(self.types))
        self.solved = self._solve()
        self.wanted = {label: _substituted(parameter.type, self.solved) for label, parameter in self.parameters.items()}
        costs = [
            types.conversion_cost(self.types[label], self.wanted[label], merging=self.merging) for label in self.types
        ]
        self.fits = not self.problems and None not in costs
        # Of the forms that don't fit, the likeliest takes the first argument and has a place for all the others.
        self.first_misfits = costs[0] is None if costs else bool(given)
        misfits, unplaced = costs.count(None), len(given) - len(self.places)
        self.rank = (
            self.first_misfits,
            bool(unplaced),
            len(self.problems) + misfits,
            misfits,
            sum(filter(None, costs)),
        )
        self.result = _substituted(self.signature.result, self.solved)

    @property
    def _takes_a_list(self) -> bool:
        first = [parameter.type for parameter in self.signature.parameters[:1]]
        return any(option.name == "List" for of_type in first for option in (of_type, *of_type.options))

    def _fail(self, code: str, message: str, span: Span, hint: str | None = None) -> None:
        self.problems.append(error(code, message, span, hint or f"the form is `{self.signature}`"))

    def _assign(self, given: Sequence[Given]) -> None:
        open_places = [parameter for parameter in self.signature.parameters if parameter.by_position]
        unlabelled = [at for at, argument in enumerate(given) if argument.label is None]
        for index, at in enumerate(unlabelled):
            if not open_places:
                self._too_many(given, index)
                break
            place = open_places[0] if open_places[0].variadic else open_places.pop(0)
            label = f"{place.name}#{index}" if place.variadic else place.name
            self.places[label], self.parameters[label] = at, place
        for at, (written, _) in enumerate(given):
            if written is None:
                continue
            label = written.text if written.text in self._labels else self._unknown_label(written)
            if label and self._labels[label].variadic:
                message, hint = f"the {label} of `{self.signature.name}` have no label", f"remove `{written.text}=`"
                self._fail("unknown-label", message, written.span, hint)
            elif label in self.places:
                self._fail("duplicate-argument", f"`{label}` is given twice", written.span, "keep one of them")
            elif label:
                self.places[label], self.parameters[label] = at, self._labels[label]

    def _too_many(self, given: Sequence[Given], most: int) -> None:
        name, unlabelled = self.signature.name, [value for label, value in given if label is None]
        extra, written = unlabelled[most:], {label.text for label, _ in given if label}
        free = [
            parameter
            for parameter in self.signature.parameters
            if not parameter.by_position and written.isdisjoint((parameter.name, parameter.twin))
        ]
        hint = None
        if self._takes_a_list and len({value.type for value in unlabelled}) == 1 and not extra[0].type.depth:
            hint = f"for several, pass one list: `{name}([a, b, c])`"
        elif labelled := _labelled(extra, free):
            hint = f"pass it by name: `{labelled}`"
        elif free:
            hint = f"pass it by name: `{name}` takes {spelling.listed(f'{parameter.name}=' for parameter in free)}"
        message = f"`{name}` takes {most or 'no'} argument{'s' * (most != 1)} without a label"
        self._fail("too-many-arguments", message, extra[0].span.to(extra[-1].span), self._note("") or hint)

    def _note(self, label: str) -> str | None:
        return None if isinstance(self.callee, Function) else spelling.CALL_NOTES.get((self.signature.name, label))

    def _unknown_label(self, written: syntax.Name) -> str:
        """The label that was surely meant, so that checking goes on as if it had been written; else nothing."""
        if isinstance(self.callee, Function) and self.callee.plan:
            self._unknown_parameter(written, self.callee.plan)
            return ""
        accepted = f"`{self.signature.name}` takes {spelling.listed(self._labels) or 'no arguments'}"
        sure = next(
            (guess for guess in (spelling.LABELS.get(written.text), written.text.lower()) if guess in self._labels), ""
        )
        guesses = [guess for guess in spelling.LABEL_GUESSES.get(written.text, ()) if guess in self._labels]
        meant = sure or (guesses[0] if guesses else spelling.nearest(written.text, self._labels))
        hint = (
            f"write `{meant}=`; {accepted}" if sure else f"did you mean `{meant}=`? {accepted}" if meant else accepted
        )
        fix = replacement(written.span, meant, certain=bool(sure)) if meant else None
        if note := self._note(written.text):
            hint, fix = note, None
        message = f"`{self.signature.name}` has no argument `{written.text}`"
        self.problems.append(error("unknown-label", message, written.span, hint, fix))
        return sure or ""

    def _unknown_parameter(self, written: syntax.Name, plan: Program) -> None:
        names = [parameter.binding.name for parameter in plan.inputs]
        meant = spelling.nearest(written.text, names)
        hint = f"did you mean `{meant}=`? " * bool(meant) + f"It has {spelling.listed(names) or 'no parameters'}"
        message = f"`{plan.module.source.path}` has no parameter `{written.text}`"
        fix = replacement(written.span, meant) if meant else None
        self.problems.append(error("unknown-parameter", message, written.span, hint, fix))

    def _check_presence(self) -> None:
        signature, name = self.signature, self.signature.name
        # A stray argument was probably meant as the missing one.
        strays = bool(self.problems)
        present = {parameter.name for parameter in self.parameters.values()}
        for parameter in signature.parameters:
            if parameter.twin and parameter.twin in self.places and parameter.name in self.places:
                message = f"`{name}` has both `{parameter.twin}` and `{parameter.name}`"
                self._fail("radius-or-diameter", message, self.span, "give the radius or the diameter, not both")
            elif parameter.required and parameter.name not in present and not strays:
                if parameter.twin:
                    message = f"`{name}` needs `{parameter.name}=` or `{parameter.twin}=`"
                    self._fail("radius-or-diameter", message, self.span, "give the diameter or the radius")
                else:
                    self._fail(
                        "missing-argument",
                        f"`{name}` needs `{parameter.name}{'=' * (not parameter.by_position)}`",
                        self.span,
                    )
        for group in (*signature.exactly_one, *signature.at_most_one):
            if len(chosen := [label for label in group if label in present]) > 1:
                message = f"`{name}` takes only one of {spelling.listed(chosen)}"
                self._fail("conflicting-arguments", message, self.span, "keep one of them")
            elif not chosen and group in signature.exactly_one and not strays:
                self._fail("missing-argument", f"`{name}` needs one of {spelling.listed(group, 'or')}", self.span)
        for group in signature.together:
            if present & set(group) and (absent := [label for label in group if label not in present]) and not strays:
                self._fail("missing-argument", f"{spelling.listed(group)} go together: add `{absent[0]}=`", self.span)

    def _solve(self) -> dict[str, Type]:
        seen: dict[Type, list[Type]] = {}
        for label, parameter in self.parameters.items():
            for variable, actual in _variable_uses(parameter.type, self.types[label]):
                seen.setdefault(variable, []).append(actual)
        return {variable.tag: _within_bound(variable, found) for variable, found in seen.items()}


def _labelled(values: Sequence[Term], free: Sequence[Parameter]) -> str | None:
    """The values with their likely labels: those that are still needed, or else the only one that could be meant."""

    def fits(value: Term, parameter: Parameter) -> bool:
        return types.conversion_cost(value.type, parameter.type) is not None

    likely = [parameter for parameter in free if parameter.required]
    if not likely and len(values) == 1:
        likely = [parameter for parameter in free if fits(values[0], parameter)]
    if len(likely) != len(values) or not all(map(fits, values, likely)):
        return None
    texts = (shortened(value.span.one_line, 40) for value in values)
    return ", ".join(f"{parameter.name}={text}" for parameter, text in zip(likely, texts, strict=True))


def _variable_uses(declared: Type, actual: Type) -> Iterator[tuple[Type, Type]]:
    if declared.name == "Variable":
        yield declared, actual
    elif declared.name == "Union":
        listy = [option for option in declared.options if (option.name == "List") == (actual.name == "List")]
        yield from _variable_uses((listy or list(declared.options))[0], actual)
    elif declared.item:
        inner = actual.item if actual.name == declared.name else ERROR if actual == ERROR else types.NOTHING
        yield from _variable_uses(declared.item, inner or ERROR)


def _within_bound(variable: Type, found: list[Type]) -> Type:
    """The variable's type. When the arguments don't allow one, a type that the wrong argument fails to fit."""
    common = types.join_all(found) or next((of_type for of_type in found if not of_type.is_bare), found[0])
    common = types.settled(common)
    subject = common.innermost if variable.item else common
    bound = variable.options
    if not bound or subject.is_error or (subject.is_numeric and types.ANY_QUANTITY in bound):
        return common
    if subject.innermost == types.NOTHING:
        return common if variable.item else types.INT if bound[0] == types.ANY_QUANTITY else bound[0]
    if Type(subject.name) in bound or subject in bound:
        # The result is a new value, so it is no longer the tuple as written.
        return types.list_of(Type(subject.name) if subject.tag == "bare" else subject, common.depth - subject.depth)
    inner = common.innermost
    if not variable.item and (Type(inner.name) in bound or (inner.is_numeric and types.ANY_QUANTITY in bound)):
        return inner
    return types.one_of(*(types.NUMBER if of_type == types.ANY_QUANTITY else of_type for of_type in bound))


def _substituted(declared: Type, solved: dict[str, Type]) -> Type:
    if declared.name == "Variable":
        return solved.get(declared.tag, types.NOTHING)
    if declared.name == "Union":
        return types.one_of(*(_substituted(option, solved) for option in declared.options))
    return declared._replace(item=_substituted(declared.item, solved)) if declared.item else declared


def _matches(
    scope: Scope, callees: Sequence[Callee], given: Sequence[Given], span: Span
) -> tuple[_Match, list[_Match]]:
    """The best, and all of them. Labels and types alone decide a fit, so one serves every call that is like it."""
    key = (id(callees[0]), *[(label and label.text, value.type) for label, value in given])
    found: tuple[_Match, list[_Match]] | None = scope.fitting_calls.get(key)
    if found is None:
        matches = [_Match(callee, given, span) for callee in callees]
        found = min(matches, key=lambda match: (not match.fits, match.rank)), matches
        if found[0].fits:
            scope.fitting_calls[key] = found
    return found


def call(scope: Scope, name: syntax.Name, given: Sequence[Given], span: Span) -> Term:
    values = tuple([argument.value for argument in given])
    callees = scope.callees(name)
    if callees and callees[0].signature.builds_plan:
        callees = _plan_named(scope, given, span)
    if not callees:
        return Invalid(span, ERROR, values)
    best, matches = _matches(scope, callees, given, span)
    reported = len(scope.diagnostics)
    scope.diagnostics.extend(best.problems)
    arguments = {label: _argument(scope, best, matches, label, values[at]) for label, at in best.places.items()}
    unsure = (len(matches) > 1 or best.signature.result_rule) and any(value.type.is_error for value in values)
    if len(scope.diagnostics) > reported or unsure:
        return Invalid(span, ERROR, values)
    try:
        result = _result(scope, best, arguments, span)
    except Fault as fault:
        scope.diagnostics.append(fault.at(span))
        return Invalid(span, ERROR, values)
    if result.innermost not in types.GEOMETRY and any(value.type.holds_geometry for value in values):
        scope.measurements += 1
    return Apply(span, result, best.callee, arguments, scope.unit)


def _plan_named(scope: Scope, given: Sequence[Given], span: Span) -> list[Callee]:
    """It is empty once the reason is reported."""
    first = next((value for label, value in given if label is None), None)
    if first and isinstance(file := literal(first), str):
        try:
            plan = scope.plans(file, first.span)
        except Fault as fault:
            scope.diagnostics.append(fault.at(first.span))
        else:
            scope.measurements += plan.binding.measured
            return [] if plan.signature.result.is_error else [plan]
    elif not (first and first.type.is_error):
        message = "the plan's name must be written out, since its parameters and outputs are checked"
        scope.fail("type-mismatch", message, first.span if first else span, 'write `build("shaft.pac", d=12)`')
    return []


def _argument(scope: Scope, best: _Match, matches: Sequence[_Match], label: str, term: Term) -> Term:
    parameter, wanted = best.parameters[label], best.wanted[label]
    if best.first_misfits and label == next(iter(best.places)):
        # No form takes this first argument, so name what any of them would.
        wanted = types.one_of(*(next(iter(match.wanted.values())) for match in matches if match.wanted))
        if types.conversion_cost(term.type, wanted, merging=best.merging) is not None:
            wanted = best.wanted[label]
    what = f"`{label.partition('#')[0]}` of `{best.signature.name}`"
    if parameter.choices and isinstance(text := literal(term), str) and text not in parameter.choices:
        fault = not_a_choice(what, text, parameter.choices)
        return scope.fail(fault.code, fault.message, term.span, fault.hint)
    return fitted(scope, term, wanted, what, merging=best.merging, form=best.signature)


def not_a_choice(what: str, text: str, choices: Sequence[str]) -> Fault:
    meant = spelling.nearest(text, choices)
    accepted = "the choices are " + spelling.listed(f'"{choice}"' for choice in choices)
    return Fault("not-a-choice", f'{what} can\'t be "{text}"', f'did you mean "{meant}"? ' * bool(meant) + accepted)


def _result(scope: Scope, match: _Match, arguments: dict[str, Term], span: Span) -> Type:
    signature: Signature = match.signature
    if signature.result_rule:
        literals = {label: value for label, term in arguments.items() if (value := literal(term)) is not None}
        found = {label: term.type for label, term in arguments.items()}
        if isinstance(file := literals.get("file"), str):
            # The host must know of the file even if no branch reads it this time, so that no output replaces it.
            with suppress(Fault):
                scope.host.locate(file, span.source)
        return signature.result_rule(KnownArguments(found, literals, span.source, scope.host, scope.declared.get(span)))
    result = match.result
    spread = arguments.get(signature.maps_over or "")
    if spread and spread.type.is_error:
        return ERROR
    return types.list_of(result) if spread and spread.type.name == "List" else result
