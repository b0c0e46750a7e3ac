import logging

import pytest
from lark import Lark

from pacdsl.grammar import table


def test_the_grammar_has_no_conflicts(caplog):
    with caplog.at_level(logging.DEBUG, logger="lark"):
        Lark(table.GRAMMAR.read_text("utf-8"), parser="lalr", lexer="basic", start=["line", "expression"], debug=True)
    assert "conflict" not in caplog.text.lower()


def test_a_damaged_cache_is_made_again_and_then_used(tmp_path, monkeypatch):
    monkeypatch.setenv("PACDSL_CACHE_DIR", str(tmp_path))
    table.load_table()
    (cached,) = tmp_path.iterdir()
    cached.write_bytes(cached.read_bytes()[:-9])
    made = table.load_table()
    monkeypatch.setattr(table, "compile_table", lambda: pytest.fail("the cache wasn't used"))
    assert table.load_table().actions == made.actions


def test_the_cache_folder_may_be_unwritable(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("PACDSL_CACHE_DIR", str(tmp_path / "file" / "cache"))
    assert set(table.load_table().starts) == {"line", "expression"}
