"""How a plan's parameters, steps and expectations depend on each other, as a Mermaid flowchart. It needs no kernel."""

from __future__ import annotations

from pacdsl.dsl.shortening import shortened
from pacdsl.dsl.terms import Binding, Claim, Define, Input, Program, Result

_LONGEST = 60


def flowchart(program: Program) -> str:
    source = program.module.source
    outputs = {instruction.binding for instruction in program.instructions if isinstance(instruction, Result)}
    ids: dict[Binding, str] = {}
    lines = ["flowchart TD"]

    def arrows(reads: set[Binding], to: str, style: str = "-->") -> list[str]:
        found, waiting = set(reads), list(reads)
        for read in waiting:
            # A function, or one of its own steps, passes on what it reads.
            waiting += fresh if read not in ids and (fresh := read.reads - found) else ()
            found.update(waiting)
        return [
            f"  {ids[source]} {style} {to}"
            for source in sorted(found & ids.keys(), key=lambda binding: int(ids[binding][1:]))
        ]

    for instruction in program.instructions:
        name = f"n{len(lines)}"
        if (
            isinstance(instruction, Define | Input)
            and instruction.binding.span
            and instruction.binding.span.source is source
        ):
            label = f'"{_text(instruction.binding.name)}<br/>{_text(instruction.value.span.text)}"'
            shape = (
                f"([{label}])"
                if isinstance(instruction, Input)
                else f"[[{label}]]"
                if instruction.binding in outputs
                else f"[{label}]"
            )
            lines += [f"  {name}{shape}", *arrows(instruction.binding.reads, name)]
            ids[instruction.binding] = name
        elif isinstance(instruction, Claim):
            reads = {
                binding
                for span, binding in program.mentions
                if instruction.span.start <= span.start < instruction.span.end and span.source is source
            }
            lines += [
                f'  {name}{{{{"{instruction.keyword} {_text(instruction.condition.span.text)}"}}}}',
                *arrows(reads, name, "-.->"),
            ]
    return "\n".join(lines) + "\n"


def _text(text: str) -> str:
    """Mermaid's entity codes keep a plan's text from being read as markup."""
    line = shortened(" ".join(text.split()), _LONGEST).replace("…", "...")
    return "".join(
        character if character.isalnum() or character in " .,=+-/()[]_" else f"#{ord(character)};" for character in line
    )
