"""Showing a plan and its result on the terminal, and asking what to do with them."""

from __future__ import annotations

import click

from pacdsl.agents import editing, evidence
from pacdsl.agents.record import Attempt
from pacdsl.agents.report import changed_expectations
from pacdsl.agents.review import Choice, Proposal
from pacdsl.apps.cli.terminal import show_diagnostics
from pacdsl.dsl.rendering import printable
from pacdsl.dsl.units import reporting_in

_DIFF_COLOURS = {"+": "green", "-": "red", "@": "cyan"}


class TerminalReviewer:
    def review(self, proposal: Proposal) -> Choice:
        attempt = proposal.attempt
        click.echo()
        if proposal.original is not None:
            show_diff(proposal.original, attempt.text, "plan")
        elif proposal.kind == "plan":
            _show(evidence.numbered(attempt.text))
        if proposal.kind == "plan":
            _show(attempt.note)
        show_result(attempt)
        if proposal.picture:
            _show(f"picture: {proposal.picture}")
        try:
            return self._choose(proposal)
        except click.Abort:
            # Click gives this for Ctrl-C and for the end of the input.
            raise KeyboardInterrupt from None

    def _choose(self, proposal: Proposal) -> Choice:
        attempt, asking = proposal.attempt, proposal.kind == "question"
        if proposal.kind == "plan":
            accept = "[a]ccept and build" if attempt.checked else "[a]sk the Planner to repair it"
        elif attempt.accepted:
            accept = "[a]ccept"
        else:
            accept = "[a]pprove it all the same" if attempt.sound else "keep it [a]s a draft"
        menu = f"{accept}, [e]dit, {'answer or ' * asking}ask for a [c]hange, or [q]uit"
        # Enter alone never overrules the Critic.
        default = "c" if asking else "a" if proposal.kind == "plan" or attempt.accepted else None
        while True:
            key = click.prompt(
                menu, default, type=click.Choice(["a", "e", "c", "q"], case_sensitive=False), show_choices=False
            )
            if key in "aq":
                return Choice("accept" if key == "a" else "quit")
            if key == "c":
                if words := click.prompt(
                    "Your answer" if asking else "What should change", "", show_default=False
                ).strip():
                    return Choice("change", words)
            elif (edited := _edited(attempt.text)) is not None:
                return Choice("edit", edited)


def _edited(text: str) -> str | None:
    try:
        edited = click.edit(text, extension=".pac", require_save=False)
    except click.ClickException as problem:
        _show(f"{problem.message}. Set EDITOR to the command of your editor.")
        return None
    except UnicodeDecodeError:
        _show("The plan must be saved as UTF-8.")
        return None
    if edited is None or edited == text:
        _show("Nothing was changed.")
        return None
    return edited


def show_diff(old: str, new: str, name: str) -> None:
    for line in editing.diff(old, new, name).split("\n"):
        click.secho(printable(line), fg=_DIFF_COLOURS.get(line[:1]))
    click.echo()


def show_result(attempt: Attempt) -> None:
    with reporting_in(attempt.unit):
        _show(evidence.outputs(attempt.outputs))
    _show(evidence.expectations(attempt.expectations))
    show_diagnostics(attempt.found)
    _show("\n".join(f"changed: {expectation}" for expectation in changed_expectations(attempt)), "yellow")
    if verdict := attempt.verdict:
        scores = ", ".join(f"{aspect} {score}" for aspect, score in verdict.scores)
        _show(f"Critic: {verdict}\nscores out of 5: {scores}\n{attempt.overruled}")


def _show(text: str, colour: str | None = None) -> None:
    if text.strip():
        click.secho("\n".join(map(printable, text.rstrip().split("\n"))) + "\n", fg=colour)
