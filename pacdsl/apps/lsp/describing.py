"""Hover text and signature help."""

from __future__ import annotations

import re
from collections.abc import Sequence

from lsprotocol import types as lsp

from pacdsl.apps.lsp.analysis import Analysis
from pacdsl.apps.lsp.cursor import Cursor
from pacdsl.apps.lsp.names import callees, comment_above, covers, nodes
from pacdsl.apps.lsp.positions import Positions
from pacdsl.compiler.builtins import CATALOGUE
from pacdsl.compiler.declare import Builtin
from pacdsl.compiler.display import show
from pacdsl.compiler.manual import pages
from pacdsl.compiler.values import UNKNOWN
from pacdsl.dsl import syntax, types
from pacdsl.dsl.expressions import fields
from pacdsl.dsl.scope import CONSTANTS
from pacdsl.dsl.signatures import Callee, Parameter
from pacdsl.dsl.source import Span
from pacdsl.dsl.terms import Binding, Define, Function, Input
from pacdsl.dsl.units import SUFFIXES, reporting_in


def markdown(*parts: str) -> lsp.MarkupContent:
    return lsp.MarkupContent(lsp.MarkupKind.Markdown, "\n\n".join(filter(None, parts)))


def _code(text: str) -> str:
    fence = "`" * max([3, *(len(ticks) + 1 for ticks in re.findall("`+", text))])
    return f"{fence}pac\n{text}\n{fence}"


def _as_text(words: str) -> str:
    """A plan's own words make no link, image or HTML. Plain names in backticks stay code."""
    return re.sub(r"(`[\w=., ]+`)|[\\`*_\[\]<>#~&]", lambda found: found[1] or "\\" + found[0], words)


def about(callee: Callee) -> str:
    if isinstance(callee, Builtin):
        return " ".join([*callee.doc.split(), *pages.notes(callee.signature)])
    assert isinstance(callee, Function) and callee.binding.span
    return _as_text(comment_above(callee.binding.span))


def value_of(analysis: Analysis, binding: Binding) -> str | None:
    """Of a parameter or a top-level step, if it is known without a kernel and has a written form."""
    value = analysis.evaluation.values.get(binding, UNKNOWN) if analysis.evaluation else UNKNOWN
    if value is UNKNOWN or binding.type.is_error:
        return None
    if binding.type.innermost in types.GEOMETRY or binding.type.innermost.name in ("Query", "Segment"):
        return f"[... {len(value)} in all]" if binding.type.depth else None
    with reporting_in(analysis.program.unit):
        return show(value, binding.type)


def _binding(analysis: Analysis, binding: Binding) -> list[str]:
    program = analysis.program
    if binding.role == "function":
        forms = [function for function in program.functions.values() if function.binding is binding]
        return [part for form in forms for part in (_code(f"fn {form.signature}"), about(form))]
    made = next(
        (
            instruction
            for instruction in program.instructions
            if isinstance(instruction, Define | Input) and instruction.binding is binding
        ),
        None,
    )
    # A function's steps and a loop's variables have a value for each call or round.
    value = value_of(analysis, binding) if made else None
    head = binding.name + f": {binding.type}" * (not binding.type.is_error) + f" = {value}" * bool(value)
    comment = _as_text(comment_above(binding.span)) if binding.span and binding.role in ("step", "parameter") else ""
    if isinstance(made, Input):
        allowed = made.statement.allowed
        head = f"param {head}" + (f" in {allowed.span.text}" if allowed else "")
        return [_code(head), _as_text(made.statement.label or ""), comment]
    if made and binding.measured and not value and binding.type.innermost not in types.GEOMETRY:
        return [_code(head), "It is measured when the plan is built.", comment]
    return [_code(head), comment or (binding.role.capitalize() + ".") * (binding.role != "step")]


def _label(name: str, label: str, forms: Sequence[Callee]) -> list[str]:
    for form in forms:
        if parameter := form.signature.labels.get(label):
            twin = f"The radius, in place of `{parameter.name}`." * (label == parameter.twin)
            return [_code(f"{name}({parameter._replace(name=label)})"), twin, about(form)]
    return []


def _function(analysis: Analysis, name: str) -> list[str]:
    if name in analysis.program.functions:
        return _binding(analysis, analysis.program.functions[name].binding)
    return [pages.describe(form) for form in CATALOGUE.forms(name)]


def _explained(analysis: Analysis, offset: int) -> tuple[Span, list[str]] | None:
    if mention := analysis.names.at(offset):
        return mention.span, _binding(analysis, mention.binding)
    program = analysis.program
    for node in nodes(tuple(statement for statement in program.module.statements if covers(statement.span, offset))):
        if isinstance(node, syntax.Call):
            name = node.function.text
            if covers(node.function.span, offset):
                return node.function.span, _function(analysis, name)
            for label, _ in node.arguments:
                if label and covers(label.span, offset):
                    return label.span, _label(name, label.text, callees(program, name))
        elif isinstance(node, syntax.Attribute) and covers(node.field.span, offset):
            cursor = Cursor(analysis, offset)
            found = fields(cursor.type_of(cursor.subject(cursor.index - 1))).get(node.field.text)
            return node.field.span, [_code(f".{node.field.text}: {found}")] if found else []
        elif isinstance(node, syntax.Number) and node.unit in SUFFIXES and covers(node.span, offset):
            factor, dimension = SUFFIXES[node.unit]
            with reporting_in(program.unit):
                of_type = types.quantity(*dimension)
                return node.span, [_code(f"{of_type} = {show(node.value * factor, of_type)}")]
        elif isinstance(node, syntax.Name) and node.text in CONSTANTS and covers(node.span, offset):
            of_type, value = CONSTANTS[node.text]
            shown = (
                "(" + ", ".join(f"{coordinate:g}" for coordinate in value) + ")"
                if isinstance(value, tuple)
                else f"{value:g}"
            )
            return node.span, [_code(f"{node.text}: {of_type} = {shown}")]
        elif isinstance(node, syntax.Broken):
            for word in (mention for mention in node.mentions if covers(mention.span, offset)):
                return word.span, _half_typed(analysis, word)
    return None


def _half_typed(analysis: Analysis, word: syntax.Name) -> list[str]:
    binding = meaning_in_broken(analysis, word)
    if binding:
        return _binding(analysis, binding)
    return _function(analysis, word.text) if _follower(word) == "(" else []


def _follower(word: syntax.Name) -> str:
    found = re.compile(r"[ \t]*(==|.?)").match(word.span.source.text, word.span.end)
    return found[1] if found else ""


def meaning_in_broken(analysis: Analysis, word: syntax.Name) -> Binding | None:
    """The checker never saw a statement that didn't parse, so its names are looked up by their spelling."""
    scope = Cursor(analysis, word.span.start).scope
    if _follower(word) == "(":
        function = scope.functions.get(word.text)
        return function.binding if function else None
    return scope.values.get(word.text) if _follower(word) != "=" else None


def hover(analysis: Analysis, offset: int) -> lsp.Hover | None:
    found = _explained(analysis, offset)
    return lsp.Hover(markdown(*found[1]), analysis.positions.range(found[0])) if found and found[1] else None


def signature_help(analysis: Analysis, offset: int) -> lsp.SignatureHelp | None:
    cursor = Cursor(analysis, offset)
    call = cursor.call
    if not call or not call.forms:
        return None
    signatures = []
    for form in call.forms:
        signature = form.signature
        free = call.free(signature)
        begun = [
            parameter
            for parameter in free
            if cursor.word and any(label.startswith(cursor.word) for label in (parameter.name, parameter.twin or ""))
        ]
        active = call.parameter(signature) or next(iter(begun or free), None)
        signatures.append(_signature(form, active, analysis.encoding))
    likely = call.forms.index(cursor.likely_forms(call)[0])
    return lsp.SignatureHelp(signatures, likely, signatures[likely].active_parameter)


def _signature(form: Callee, active: Parameter | None, encoding: str) -> lsp.SignatureInformation:
    signature = form.signature
    positions, start, parameters = Positions(str(signature), encoding), len(signature.name) + 1, []
    for parameter in signature.parameters:
        # By offsets, since `d: Length` is also a part of `cbore_d: Length`.
        place = positions.between(start, start + len(str(parameter)))
        twin = f"Or the radius, as {parameter.twin}=" if parameter.twin else None
        parameters.append(lsp.ParameterInformation((place.start.character, place.end.character), twin))
        start += len(f"{parameter}, ")
    index = signature.parameters.index(active) if active else len(parameters)
    return lsp.SignatureInformation(str(signature), markdown(about(form)), parameters, index)
