"""The models' standing instructions. They are the same in every call, so that the API can cache them."""

from functools import cache
from importlib.resources import files

from pacdsl.agents.settings import Role


@cache
def system(role: Role) -> str:
    from pacdsl.compiler.reference import prompt

    return (
        f"{files(__name__).joinpath(f'{role}.md').read_text(encoding='utf-8')}\n<reference>\n{prompt()}\n</reference>"
    )
