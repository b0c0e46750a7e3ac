import json
import re

import pytest

from pacdsl.dsl.parsing.tokens import RESERVED, STATEMENT_WORDS, UNITS, tokenize
from pacdsl.grammar.table import GRAMMAR, load_table

HIGHLIGHTING = json.loads(GRAMMAR.with_name("pac.tmLanguage.json").read_text("utf-8"))
RULES = HIGHLIGHTING["repository"]
SPELLINGS = {kind for state in load_table().actions for kind in state if not re.fullmatch(r"<\w+>|\$?[A-Z]+", kind)}


def words(*rules):
    return {word for rule in rules for word in re.search(r"\(([\w|]+)\)", RULES[rule]["match"])[1].split("|")}


def test_every_rule_is_used():
    assert sorted(pattern["include"][1:] for pattern in HIGHLIGHTING["patterns"]) == sorted(RULES)


def test_keywords_agree_with_the_lexer_and_the_grammar():
    assert words("statement") == STATEMENT_WORDS
    assert words("control", "logic", "truth") == RESERVED
    assert words("statement", "control", "logic", "truth", "tolerance") == set(filter(str.isalpha, SPELLINGS))


def test_operators_agree():
    operators = {kind for kind in SPELLINGS if not kind.isalpha()} - set("()[]{},:.")
    assert {kind for kind in operators if re.match(RULES["operator"]["match"], kind)[0] == kind} == operators


def test_units_agree():
    stems = re.findall(r"[a-z]{1,}", RULES["number"]["match"].split("]+)?(")[-1].split("(?!")[0])
    candidates = {stem + power for stem in [*stems, *UNITS] for power in ("", "2", "3", "4")}
    assert {unit for unit in candidates if re.fullmatch(RULES["number"]["match"], "5" + unit)} == UNITS


@pytest.mark.parametrize("text", ["1.5e-3mm + .5 + 2.", "a2 * 40mm2", "1..5", "0.5..2in"])
def test_numbers_agree(text):
    # As in an editor, the rule that matches first in the line wins.
    found = re.finditer(
        "|".join(f"(?P<{name}>{RULES[name]['match']})" for name in ("number", "name", "operator")), text
    )
    assert [match[0] for match in found if match["number"]] == [
        token.text for token in tokenize(text) if token.kind == "NUMBER"
    ]
