"""The LALR(1) table that lark makes of pac.lark.

It is kept as JSON in the user's cache folder, because importing lark takes longer than checking most plans.
"""

import json
import os
import zlib
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

GRAMMAR = Path(__file__).with_name("pac.lark")
END = "$END"


class Table(NamedTuple):
    """`actions[state][symbol]` is the next state, or `~n` to reduce by rule n: a symbol, a length and an alias."""

    actions: list[dict[str, int]]
    rules: list[tuple[str, int, str | None]]
    starts: dict[str, int]
    ends: dict[str, int]


def compile_table() -> Table:
    from lark import Lark
    from lark.parsers.lalr_analysis import Shift

    lark = Lark(GRAMMAR.read_text("utf-8"), parser="lalr", lexer="basic", start=["line", "expression"])
    table = lark.parse_interactive(start="line").parser_state.parse_conf.parse_table
    spelling = {terminal.name: terminal.pattern.value for terminal in lark.terminals}
    rule_names = {str(rule.origin.name) for rule in lark.rules}
    numbers = {rule: number for number, rule in enumerate(lark.rules)}

    def symbol(name: str) -> str:
        return f"<{name}>" if name in rule_names else spelling.get(name, str(name))

    actions = [
        {symbol(name): to if action is Shift else ~numbers[to] for name, (action, to) in table.states[state].items()}
        for state in range(len(table.states))
    ]
    rules = [(symbol(rule.origin.name), len(rule.expansion), rule.alias and str(rule.alias)) for rule in lark.rules]
    return Table(actions, rules, table.start_states, table.end_states)


def load_table() -> Table:
    path = _cache_folder() / f"grammar-{zlib.crc32(GRAMMAR.read_bytes() + Path(__file__).read_bytes()):08x}.json.z"
    # zlib's checksum catches a file that is damaged or cut short.
    with suppress(OSError, zlib.error):
        return Table(*json.loads(zlib.decompress(path.read_bytes())))
    table = compile_table()
    with suppress(OSError):
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        draft = path.with_suffix(f".{os.getpid()}")
        draft.write_bytes(zlib.compress(json.dumps(table).encode()))
        draft.replace(path)
    return table


def _cache_folder() -> Path:
    if chosen := os.environ.get("PACDSL_CACHE_DIR"):
        return Path(chosen)
    from platformdirs import user_cache_path

    return user_cache_path("pacdsl", appauthor=False)
