"""The language's reference, made from the builtins' declarations: for people, and briefly for a model."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from pacdsl.compiler.builtins import CATALOGUE, TOPICS
from pacdsl.compiler.declare import Builtin
from pacdsl.dsl import syntax
from pacdsl.dsl.codes import all_codes
from pacdsl.dsl.host import SHIPPED
from pacdsl.dsl.parser import parse
from pacdsl.dsl.reading import read_source
from pacdsl.dsl.signatures import Parameter, Signature
from pacdsl.dsl.spelling import listed

_NOTATION = (
    "`?` marks an optional argument. `T` is any type, and `Q` and `R` any kind of number or quantity. A `Shape` is a "
    "Sketch, Curve, Surface or Solid, and `Shapes` also a Mesh or a list. A `Movable` may also be a point or a Plane. "
    "A `Unitable` is a Solid, Sketch or Query."
)
_EXTENT = ("x", "y", "z", "from")


class Entry(NamedTuple):
    """What `pacdsl docs` can look up. `text` is Markdown."""

    name: str
    topic: str
    summary: str
    text: str


def language() -> str:
    return Path(__file__).with_name("language.md").read_text(encoding="utf-8")


def by_topic() -> dict[str, list[Builtin]]:
    """A builtin's forms stay together, under the topic of its first."""
    topics: dict[str, list[Builtin]] = {topic: [] for topic in TOPICS}
    for forms in CATALOGUE.by_name.values():
        topics[forms[0].topic] += forms
    headed: dict[str, list[Builtin]] = {}
    for topic, forms in topics.items():
        headed.setdefault(sys.modules[f"pacdsl.compiler.builtins.{topic}"].__doc__ or topic, []).extend(forms)
    return headed


def _one_line(text: str) -> str:
    return " ".join(text.split())


def notes(signature: Signature) -> list[str]:
    """What the signature's types don't say."""
    twins = [f"`{parameter.twin}` for `{parameter.name}`" for parameter in signature.parameters if parameter.twin]
    named = [parameter.name for parameter in signature.parameters if not parameter.by_position]
    return [
        *([f"By name only: {listed(named)}."] if named else []),
        *(f"Exactly one of {listed(group, 'or')}." for group in signature.exactly_one),
        *(f"Not both {listed(group)}." for group in signature.at_most_one),
        *(f"{listed(group)} go together." for group in signature.together),
        *([f"A radius may stand in: {', '.join(twins)}."] if twins else []),
        *([f"A list for `{signature.maps_over}` gives a list."] if signature.maps_over else []),
    ]


def describe(form: Builtin) -> str:
    parts = [
        f"`{form.signature}`",
        _one_line(form.doc),
        " ".join(notes(form.signature)),
        f"```pac\n{form.example}\n```",
    ]
    return "\n\n".join(filter(None, parts))


def library_functions() -> list[Entry]:
    """Each with the comment above it. Those with none are the library's own helpers."""
    found = []
    for path in sorted(SHIPPED.glob("*.pac")):
        source = read_source(path)
        for statement in parse(source)[0].statements:
            above = re.search(r"(?:^#.*\n)+\Z", source.text[: statement.span.start], re.MULTILINE)
            if isinstance(statement, syntax.Function) and above and not statement.name.text.startswith("_"):
                head = (
                    _one_line(re.split(r"\{\s*(?:#|\n|return\b)", statement.span.text)[0].removeprefix("fn "))
                    .replace("( ", "(")
                    .replace(", )", ")")
                )
                summary = _one_line(re.sub(r"(?m)^#", "", above[0]))
                found.append(Entry(statement.name.text, f"std/{path.stem}", summary, f"`{head}`\n\n{summary}"))
    return found


def builtin_entries() -> list[Entry]:
    entries = []
    for topic, forms in by_topic().items():
        for name in dict.fromkeys(form.name for form in forms):
            own = CATALOGUE.forms(name)
            entries.append(Entry(name, topic, _one_line(own[0].doc), "\n\n".join(map(describe, own))))
    return entries + library_functions()


def code_entries() -> list[Entry]:
    return [
        Entry(
            code.name,
            code.area.replace("_", " ").capitalize(),
            code.meaning,
            code.meaning + f"\n\n```pac\n{code.example}```" * bool(code.example),
        )
        for code in all_codes().values()
    ]


def section_entries() -> list[Entry]:
    sections = [section.partition("\n") for section in language().split("\n## ")[1:]]
    return [
        Entry(title.lower(), "Language", f"The language's {title.lower()}.", text.strip())
        for title, _, text in sections
    ]


def page(title: str, introduction: str, entries: Iterable[Entry]) -> str:
    lines, topic = [f"# {title}", introduction], ""
    for entry in entries:
        lines += [f"## {entry.topic}"] * (entry.topic != topic) + [f"### {entry.name}", entry.text]
        topic = entry.topic
    return "\n\n".join(lines) + "\n"


def pages() -> dict[str, str]:
    """The generated pages of the manual, by file name."""
    made = "`pacdsl docs --write docs` makes this page"
    return {
        "language.md": f"# The language\n\n{language()}\nThe functions are in [builtins.md](builtins.md). {made}.\n",
        "builtins.md": page("Builtins", f"{_NOTATION}\n\n{made} from the declarations.", builtin_entries()),
        "diagnostics.md": page("Diagnostics", f"Each example gives its code. {made}.", code_entries()),
    }


def _brief(form: Builtin) -> str:
    signature = form.signature
    parts = [_brief_parameter(parameter, signature) for parameter in signature.parameters]
    return f"{signature.name}({', '.join(dict.fromkeys(filter(None, parts)))}) -> {signature.result}"


def _brief_parameter(parameter: Parameter, signature: Signature) -> str:
    name = parameter.name
    if _EXTENT in signature.exactly_one and name in (*_EXTENT, "to"):
        return "EXTENT"
    if group := next((group for group in signature.exactly_one if name in group), None):
        return " or ".join(f"{label}=" for label in group)
    if parameter.default:
        return f"{name}={parameter.default}"
    if parameter.by_position:
        plain = (
            str(parameter.type).lower() == name or len(parameter.type.options) > 4 or parameter.type.name == "Variable"
        )
        return name + ("..." if parameter.variadic else "" if plain else f": {parameter.type}")
    return f"{name}={'' if parameter.required else '?'}"


def prompt() -> str:
    """The whole language, for a model."""
    lines = ["# The pacdsl language\n", language(), "## Builtins\n"]
    lines.append(
        "Arguments with `=` are passed by name; `?` is optional. EXTENT is `x=`, `y=`, `z=`, or `from=` and `to=`."
    )
    for topic, forms in by_topic().items():
        lines.append(f"\n### {topic}")
        lines += [f"- `{_brief(form)}` {_one_line(form.summary)}" for form in forms]
    topic = ""
    for entry in library_functions():
        lines += [f'\n### After `use "{entry.topic}"`'] * (entry.topic != topic) + [
            "- " + entry.text.replace("\n\n", " ")
        ]
        topic = entry.topic
    return "\n".join(lines) + "\n"


def look_up(query: str) -> tuple[list[Entry], list[Entry]]:
    """The entries with exactly that name, and else those that have most of its words, best first."""
    entries = [*builtin_entries(), *code_entries(), *section_entries()]
    wanted = re.sub(r"^(error|warning)\[|[\]()`]", "", query.strip().lower())
    if exact := [
        entry
        for entry in entries
        if wanted in (entry.name, entry.topic.lower()) and (wanted == entry.name or "/" in wanted)
    ]:
        return exact, []
    from pacdsl.dsl.spelling import FUNCTIONS, nearest

    # Without its ending, "engrave" finds "engraving".
    words = [re.sub(r"(?<=\w{4})(ing|e[sd]?)$|s$", "", word) for word in re.findall(r"\w\w+", wanted)]
    likely = {
        nearest(wanted, [entry.name for entry in entries]),
        *re.findall(r"(\w+)\(", FUNCTIONS.get(query.strip(), "")),
    }
    # A word counts for more the fewer entries have it.
    weights = {word: 1 / (1 + sum(word in entry.text.lower() for entry in entries)) ** 0.5 for word in words}

    def score(entry: Entry) -> float:
        places = (entry.name, entry.name, entry.summary.lower(), entry.text.lower(), entry.topic.lower())
        return (entry.name in likely) + sum(
            weight * (word in place) for word, weight in weights.items() for place in places
        )

    return [], sorted((entry for entry in entries if score(entry)), key=score, reverse=True)[:12]
