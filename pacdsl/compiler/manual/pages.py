"""The language's reference, made from the builtins' declarations: for people, and briefly for a model."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from pacdsl.compiler.builtins import CATALOGUE, TOPICS
from pacdsl.compiler.declare import Builtin
from pacdsl.dsl import syntax, types
from pacdsl.dsl.codes import all_codes
from pacdsl.dsl.host import SHIPPED
from pacdsl.dsl.parser import parse
from pacdsl.dsl.reading import read_source
from pacdsl.dsl.signatures import Parameter, Signature
from pacdsl.dsl.spelling import FUNCTIONS, listed, nearest

_NOTATION = """\
These are the functions of [the language](language.md). A builtin may have several forms, and the arguments that you
give choose between them. Each form has its signature, what it does, and an example. `pacdsl docs box` prints one entry.

| In a signature | Means |
|---|---|
| `at?: Point` | The argument may be left out. An `at` that places something is then the origin. |
| `axis: Direction = Z` | The argument may be left out, and this is its default. |
| `Length \\| Range` | Either type will do. |
| `[Point]` | A list of points. |
| `T` | Any type. Where a letter or a word like this comes twice, it is the same type both times. |
| `Q`, `R` | A number, or a quantity such as a Length or an Angle. |
| `Ordered` | A number, a quantity or text. |
| `Key` | An `Ordered`, a Bool, a point or a Direction. |
| `Shape` | A Sketch, Curve, Surface or Solid. |
| `Shapes` | A `Shape`, a Mesh, or a list of them. |
| `Movable` | A `Shape`, a Mesh, a point, a Plane, or a list of them. |
| `Unitable` | A Solid, Sketch, Mesh or Query. |"""
# The parts of language.md that explain more than a model needs, and that its prompt has no room for.
_FOR_PEOPLE = re.compile(r"<!-- for people -->\n(.*?)<!-- end -->\n", re.DOTALL)
_CODES = (
    "Every error and warning has a code, as in `error[cut-misses]`. This page says what each means, and shows a plan "
    "that causes it where a plan alone can."
)
_EXTENT = ("x", "y", "z", "from")


class Entry(NamedTuple):
    """What `pacdsl docs` can look up. `text` is Markdown."""

    name: str
    topic: str
    summary: str
    text: str


def language(*, brief: bool = False) -> str:
    text = Path(__file__).with_name("language.md").read_text(encoding="utf-8")
    return _FOR_PEOPLE.sub("" if brief else r"\1", text)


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
    others = [parameter.name for parameter in signature.parameters if parameter.by_position]
    by_name = listed(named) if len(named) <= 3 else "every argument" + f" but {listed(others)}" * bool(others)
    return [
        *([f"Pass {by_name} by name."] if named else []),
        *(f"Give exactly one of {listed(group, 'or')}." for group in signature.exactly_one),
        *(f"Give at most one of {listed(group)}." for group in signature.at_most_one),
        *(f"{listed(group)} go together." for group in signature.together),
        *([f"To give a radius, write {', '.join(twins)}."] if twins else []),
        *([f"A list for `{signature.maps_over}` gives a list."] if signature.maps_over else []),
    ]


def describe(form: Builtin) -> str:
    parts = [
        f"`{form.signature}`",
        *map(_one_line, form.doc.split("\n\n")),
        " ".join(notes(form.signature)),
        f"```pac\n{form.example}\n```",
    ]
    return "\n\n".join(filter(None, parts))


def library_functions() -> list[Entry]:
    """The comment above a function describes it. A name that starts with `_` is that of a library's own helper."""
    found = []
    for path in sorted(SHIPPED.glob("*.pac")):
        source = read_source(path)
        for statement in parse(source)[0].statements:
            if not isinstance(statement, syntax.Function) or statement.name.text.startswith("_"):
                continue
            above = re.search(r"(?:^#.*\n)+\Z", source.text[: statement.span.start], re.MULTILINE)
            assert above, f"`{statement.name.text}` has no comment"
            header = re.split(r"\{\s*(?:#|\n|return\b)", statement.span.text)[0].removeprefix("fn ")
            header = _one_line(header).replace("( ", "(").replace(", )", ")")
            summary = _one_line(re.sub(r"(?m)^#", "", above[0]))
            found.append(Entry(statement.name.text, f"std/{path.stem}", summary, f"`{header}`\n\n{summary}"))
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
        "builtins.md": page("Builtins", f"{_NOTATION}\n\n{made} from the source.", builtin_entries()),
        "diagnostics.md": page("Diagnostics", f"{_CODES} {made}.", code_entries()),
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
        if parameter.variadic:
            return f"{name}..."
        options = parameter.type.options
        if str(parameter.type).lower() == name or len(options) > 4 or parameter.type.name == "Variable":
            return name
        repeats = len(options) > 2 and options[-1].item == types.one_of(*options[:-1])
        return f"{name}: " + (f"{options[-1].item} | list" if repeats else str(parameter.type))
    return f"{name}={'' if parameter.required else '?'}"


def prompt() -> str:
    """The whole language, for a model."""
    lines = ["# The pacdsl language\n", language(brief=True), "## Builtins\n"]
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
