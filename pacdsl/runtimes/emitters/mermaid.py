"""How a plan's parameters, steps and expectations depend on each other, as a Mermaid flowchart. It needs no kernel."""

from __future__ import annotations

from pacdsl.dsl.terms import Binding, Claim, Define, Input, Program, Result

_LONGEST = 60


def flowchart(program: Program) -> str:
    source = program.module.source
    outputs = {each.binding for each in program.instructions if isinstance(each, Result)}
    ids: dict[Binding, str] = {}
    lines = ["flowchart TD"]

    def arrows(reads: set[Binding], to: str, style: str = "-->") -> list[str]:
        found, waiting = set(reads), list(reads)
        for each in waiting:
            # A function, or one of its own steps, passes on what it reads.
            waiting += fresh if each not in ids and (fresh := each.reads - found) else ()
            found.update(waiting)
        return [
            f"  {ids[each]} {style} {to}" for each in sorted(found & ids.keys(), key=lambda each: int(ids[each][1:]))
        ]

    for each in program.instructions:
        name = f"n{len(lines)}"
        if isinstance(each, Define | Input) and each.binding.span and each.binding.span.source is source:
            label = f'"{_text(each.binding.name)}<br/>{_text(each.value.span.text)}"'
            shape = (
                f"([{label}])"
                if isinstance(each, Input)
                else f"[[{label}]]"
                if each.binding in outputs
                else f"[{label}]"
            )
            lines += [f"  {name}{shape}", *arrows(each.binding.reads, name)]
            ids[each.binding] = name
        elif isinstance(each, Claim):
            reads = {
                binding
                for span, binding in program.mentions
                if each.span.start <= span.start < each.span.end and span.source is source
            }
            lines += [
                f'  {name}{{{{"{each.keyword} {_text(each.condition.span.text)}"}}}}',
                *arrows(reads, name, "-.->"),
            ]
    return "\n".join(lines) + "\n"


def _text(text: str) -> str:
    """Mermaid's entity codes keep a plan's text from being read as markup."""
    line = " ".join(text.split())
    line = line if len(line) <= _LONGEST else line[: _LONGEST - 3] + "..."
    return "".join(each if each.isalnum() or each in " .,=+-/()[]_" else f"#{ord(each)};" for each in line)
