"""The Critic's answer. These classes are also its tool's schema, so their descriptions are part of its prompt."""

from __future__ import annotations

from typing import Literal

from pydantic import BaseModel, Field

Aspect = Literal["correctness", "consistency", "quality", "coherence"]


class Finding(BaseModel):
    step: str | None = Field(default=None, description="The step or parameter at fault. Omit if something is missing.")
    aspect: Aspect
    severity: Literal["major", "minor"] = Field(description="major: the part can't be handed over like this.")
    problem: str = Field(description="What is wrong, with the figure or the view that shows it.")
    fix: str = Field(default="", description="What to change.")

    def __str__(self) -> str:
        where = f" in `{self.step}`" if self.step else ""
        return f"{self.severity} ({self.aspect}){where}: {self.problem}" + f" Fix: {self.fix}" * bool(self.fix)


class Scores(BaseModel):
    correctness: int = Field(ge=1, le=5)
    consistency: int = Field(ge=1, le=5)
    quality: int = Field(ge=1, le=5)
    coherence: int = Field(ge=1, le=5)


class Verdict(BaseModel):
    """Give your verdict. This ends the review."""

    summary: str = Field(description="A sentence or two on the part, for the person who asked for it.")
    findings: list[Finding] = []
    scores: Scores = Field(description="1 is useless and 5 is faultless.")
    decision: Literal["continue", "retry", "revise", "abort"]
    parameters: dict[str, str | int | float | bool] = Field(
        default={}, description='For retry: new values, in the plan\'s language, such as {"wall": "3mm"}.'
    )
    question: str = Field(default="", description="For abort: what the person must decide.")
    allowed_changes: list[int] = Field(
        default=[], description="The numbers of the changed expectations whose change you find justified."
    )

    @property
    def literals(self) -> dict[str, str]:
        return {
            name: str(value).lower() if isinstance(value, bool) else str(value)
            for name, value in self.parameters.items()
        }

    @property
    def merit(self) -> tuple[int, int]:
        """Of two attempts, the better has more."""
        return self.scores.correctness, sum(self.scores.model_dump().values())

    def __str__(self) -> str:
        lines = [f"{self.decision}: {self.summary}", *(f"- {finding}" for finding in self.findings)]
        if self.decision == "retry":
            lines.append("- new values: " + ", ".join(f"{name} = {value}" for name, value in self.literals.items()))
        if self.decision == "abort":
            lines.append(f"- question: {self.question}")
        return "\n".join(lines)
