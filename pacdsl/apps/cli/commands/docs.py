from __future__ import annotations

import re
import textwrap
from pathlib import Path

import click


@click.command("docs")
@click.argument("words", nargs=-1, metavar="[NAME | CODE | WORDS...]")
@click.option("--prompt", is_flag=True, help="Print the whole language, briefly, for a model.")
@click.option(
    "--write",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="Write the reference as Markdown pages.",
)
def command(words: tuple[str, ...], prompt: bool, write: Path | None) -> None:
    """Look up a builtin or a diagnostic's code, or search them."""
    from pacdsl.compiler.manual import pages

    if prompt:
        click.echo(pages.prompt(), nl=False)
    elif write:
        from pacdsl.dsl.atomic import unwritable, write_files

        try:
            write_files({write / name: text for name, text in pages.pages().items()})
        except OSError as problem:
            raise click.ClickException(unwritable(problem).message) from None
    elif not words:
        topics: dict[str, list[str]] = {}
        for entry in (*pages.section_entries(), *pages.builtin_entries()):
            topics.setdefault(entry.topic, []).append(entry.name)
        for topic, names in topics.items():
            click.echo(f"{click.style(topic, bold=True)}\n{_wrapped(', '.join(names))}\n")
        click.echo("Look one up with `pacdsl docs fillet`, or a diagnostic with `pacdsl docs cut-misses`.")
    else:
        from pacdsl.dsl.spelling import FUNCTIONS

        query = " ".join(words)
        exact, similar = pages.look_up(query)
        if not exact and query in FUNCTIONS:
            click.echo(f"For `{query}`, write `{FUNCTIONS[query]}`.\n")
        elif not exact and not similar:
            raise click.ClickException(f"nothing matches {query!r}; `pacdsl docs` lists the builtins")
        elif not exact:
            click.echo(f"Nothing is named {query!r}. The nearest are:\n")
        for entry in exact:
            click.echo(f"{click.style(entry.name, bold=True)} ({entry.topic})\n\n{_for_terminal(entry.text)}\n")
        for entry in similar:
            click.echo(
                click.style(f"{entry.name:<24}", bold=True) + textwrap.shorten(entry.summary, 90, placeholder="...")
            )


def _wrapped(text: str) -> str:
    return textwrap.fill(text, 110, initial_indent="  ", subsequent_indent="  ", break_on_hyphens=False)


def _for_terminal(markdown: str) -> str:
    blocks = []
    for index, part in enumerate(re.split(r"```(?:pac)?\n?", markdown)):
        if index % 2:
            blocks.append(textwrap.indent(part.rstrip(), "      "))
        else:
            paragraphs = part.strip().split("\n\n") if part.strip() else []
            blocks += [
                textwrap.indent(paragraph, "  ") if "\n" in paragraph else _wrapped(paragraph)
                for paragraph in paragraphs
            ]
    return "\n\n".join(blocks)
