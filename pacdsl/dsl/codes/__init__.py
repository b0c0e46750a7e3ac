"""What each diagnostic code means.

Each code is a table in one of the TOML files here, with its `meaning` and, unless no plan alone can cause it, an
`example`: a whole plan that gives the code, which the tests run.
"""

from __future__ import annotations

import tomllib
from functools import cache
from pathlib import Path
from typing import NamedTuple


class Code(NamedTuple):
    name: str
    area: str
    meaning: str
    example: str | None


@cache
def all_codes() -> dict[str, Code]:
    return {
        name: Code(name, file.stem, " ".join(table["meaning"].split()), table.get("example"))
        for file in sorted(Path(__file__).parent.glob("*.toml"))
        for name, table in tomllib.loads(file.read_text(encoding="utf-8")).items()
    }


def explain(code: str) -> str | None:
    found = all_codes().get(code)
    return found.meaning if found else None
