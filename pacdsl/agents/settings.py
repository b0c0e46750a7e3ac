"""What a run may be told, apart from its request. The key and the server's address are not here, so are never saved."""

from __future__ import annotations

import os
from typing import Literal

from pydantic import BaseModel, Field

from pacdsl.agents import limits

Mode = Literal["one-shot", "no-vision", "full"]
Role = Literal["planner", "critic"]


class Settings(BaseModel, frozen=True, extra="forbid"):
    """`budget` counts every token, cached or not. With `critic_every` 0, only the finished model is judged.

    `reply_timeout` is the seconds allowed for one reply of a model, and `timeout` those for one build.
    """

    planner_model: str = Field(default_factory=lambda: os.environ.get("PACDSL_PLANNER_MODEL") or "claude-sonnet-5-6")
    critic_model: str = Field(default_factory=lambda: os.environ.get("PACDSL_CRITIC_MODEL") or "claude-opus-5-6")
    mode: Mode = "full"
    rounds: int = Field(default=limits.ROUNDS, ge=1, le=limits.ROUNDS)
    budget: int = Field(default=1_000_000, ge=1)
    critic_every: int = Field(default=0, ge=0)
    effort: Literal["low", "medium", "high", "xhigh", "max"] | None = None
    reply_timeout: float = Field(default=limits.REPLY_SECONDS, gt=0, le=limits.MOST_REPLY_SECONDS)
    runtime: Literal["cadquery", "rhino"] = "cadquery"
    cache: bool = True
    timeout: float | None = Field(default=None, gt=0, allow_inf_nan=False)
