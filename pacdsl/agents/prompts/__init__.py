"""The models' standing instructions. They are the same in every call, so that the API can cache them."""

from functools import cache
from importlib.resources import files

from pacdsl.agents.settings import Role


@cache
def system(role: Role) -> str:
    from pacdsl.compiler.manual.pages import prompt

    return f"{_instructions(role)}\n<reference>\n{prompt()}\n</reference>"


def good_plan() -> str:
    """The first section of the Planner's instructions, which holds for any model that writes a plan."""
    return "## " + _instructions("planner").split("\n## ")[1]


def _instructions(role: Role) -> str:
    return files(__name__).joinpath(f"{role}.md").read_text(encoding="utf-8")
