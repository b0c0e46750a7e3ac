"""What the Critic may ask for. These classes are its tools' schemas, so their descriptions are part of its prompt."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field, FiniteFloat, ValidationError

from pacdsl.agents import images
from pacdsl.agents.actor import Actor, product
from pacdsl.agents.editing import Unusable
from pacdsl.agents.models import Block
from pacdsl.dsl import spelling
from pacdsl.dsl.units import LENGTH_UNITS
from pacdsl.runtimes.messages import Product

Triple = Annotated[list[FiniteFloat], Field(min_length=3, max_length=3)]
Region = Annotated[
    list[Annotated[float, Field(ge=0, le=1)]],
    Field(
        min_length=4,
        max_length=4,
        description="Left, top, right and bottom, as fractions of the image's width and height: [0.5, 0, 1, 0.5] is"
        " its upper right quarter.",
    ),
]
Turn = Annotated[Literal[0, 90, 180, 270], Field(description="Degrees clockwise, to read text that runs upward.")]


class Cut(BaseModel):
    point: Triple
    normal: Triple = Field(description="What lies on this side is taken away, so look from this side.")


class Ball(BaseModel):
    center: Triple
    radius: FiniteFloat


class Look(BaseModel):
    """Draw the model, or some of its steps, from other sides, cut open or close up. Lengths are in the plan's unit."""

    views: list[str | Triple] = Field(
        default=[],
        max_length=4,
        description="iso, iso-back, iso-below, front (from -Y), back, left, right (from +X), top, bottom; or the"
        " direction from the model to the eye.",
    )
    steps: list[str] = Field(default=[], description="Steps to draw in place of the outputs.")
    section: Cut | None = None
    close_up: Ball | None = None
    hidden_lines: bool = Field(default=False, description="Draw hidden edges dashed.")

    def product(self, actor: Actor, text: str, unit: str, pixels: Sequence[int] | None = None) -> Product:
        known = actor.geometry_steps(text) if self.steps else []
        if unknown := [step for step in self.steps if step not in known]:
            raise Unusable(f"`{unknown[0]}` is not a step with geometry. Those are {spelling.listed(known[-40:])}.")
        size, cut, ball = LENGTH_UNITS[unit], self.section, self.close_up
        return product(
            "look",
            steps=self.steps,
            views=self.views,
            section=cut and ([part * size for part in cut.point], cut.normal),
            close_up=ball and ([part * size for part in ball.center], ball.radius * size),
            hidden_lines=self.hidden_lines,
            size=pixels,
        )


class Measure(BaseModel):
    """Evaluate expressions in the plan's language on the built model. They may use any step or parameter."""

    expressions: list[str] = Field(
        min_length=1, max_length=12, description='Such as "min_wall(part)", or a shape for its volume and bounds.'
    )


class Zoom(BaseModel):
    """Enlarge a part of one of the person's images, at its full resolution, to read small figures and details."""

    image: int = Field(default=1, ge=1, description="Its number.")
    region: Region
    turn: Turn = 0

    def enlarged(self, given: Sequence[bytes]) -> bytes:
        if self.image > len(given):
            raise Unusable(f"There is no image {self.image}. The person gave {len(given)}.")
        if self.region[0] >= self.region[2] or self.region[1] >= self.region[3]:
            raise Unusable("In `region`, left must be less than right, and top less than bottom.")
        return images.enlarged(given[self.image - 1], self.region, self.turn)


def tool_of(kind: type[BaseModel]) -> Block:
    schema = kind.model_json_schema()
    definitions, description = schema.pop("$defs", {}), schema.pop("description")

    def inlined(part: Any) -> Any:
        """Small local models do badly with references."""
        if isinstance(part, list):
            return [inlined(member) for member in part]
        if not isinstance(part, dict):
            return part
        part = {**definitions.get(part.get("$ref", "").rpartition("/")[2], {}), **part}
        return {key: inlined(value) for key, value in part.items() if key not in ("$ref", "title")}

    return {"name": kind.__name__.lower(), "description": description, "input_schema": inlined(schema)}


def parsed(call: Block, kinds: Sequence[type[BaseModel]]) -> BaseModel:
    named = {kind.__name__.lower(): kind for kind in kinds}
    if (name := str(call.get("name"))) not in named:
        raise Unusable(f"There is no tool `{name}`. The tools are {spelling.listed(named)}.")
    try:
        return named[name].model_validate(call.get("input"))
    except ValidationError as problem:
        faults = [f"{'.'.join(map(str, error['loc']))}: {error['msg']}" for error in problem.errors()]
        raise Unusable(f"That is not valid input for `{name}`: {'; '.join(faults[:5])}.") from None
