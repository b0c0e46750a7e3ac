"""How the loop turns to a person. It has no terminal of its own."""

from __future__ import annotations

from pathlib import Path
from typing import Literal, NamedTuple, Protocol

from pacdsl.agents.record import Attempt


class Proposal(NamedTuple):
    """A checked `plan`, a built `result`, or the Critic's `question`. `original` is the plan that is being revised."""

    kind: Literal["plan", "result", "question"]
    attempt: Attempt
    original: str | None
    picture: Path | None


class Choice(NamedTuple):
    """`text` is the whole plan after an `edit`, and the person's words for a `change`."""

    action: Literal["accept", "edit", "change", "quit"]
    text: str = ""


class Reviewer(Protocol):
    def review(self, proposal: Proposal) -> Choice: ...
