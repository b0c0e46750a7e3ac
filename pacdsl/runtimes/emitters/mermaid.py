"""How a plan's parameters, steps and expectations depend on each other, as a Mermaid flowchart. It needs no kernel."""

from __future__ import annotations

from bisect import bisect_left

from pacdsl.dsl.shortening import shortened
from pacdsl.dsl.terms import Binding, Claim, Define, Input, Program, Result

_LONGEST = 60


def flowchart(program: Program) -> str:
    source = program.module.source
    outputs = {instruction.binding for instruction in program.instructions if isinstance(instruction, Result)}
    ids: dict[Binding, str] = {}
    lines = ["flowchart TD"]
    mentioned = {span.start: binding for span, binding in program.mentions if span.source is source}
    starts = sorted(mentioned)

    def arrows(reads: set[Binding], to: str, style: str = "-->") -> list[str]:
        found, waiting = set(reads), list(reads)
        for read in waiting:
            # A function, or one of its own steps, passes on what it reads.
            if read not in ids:
                waiting += (fresh := read.reads - found)
                found |= fresh
        return [
            f"  {ids[source]} {style} {to}"
            for source in sorted(filter(ids.__contains__, found), key=lambda binding: int(ids[binding][1:]))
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
            first, last = (bisect_left(starts, at) for at in (instruction.span.start, instruction.span.end))
            reads = {mentioned[start] for start in starts[first:last]}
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
