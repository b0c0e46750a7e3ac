from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pacdsl.apps.batch.table import read_table
from pacdsl.apps.batch.variants import Variant, grid
from pacdsl.dsl.diagnostics import Fault
from tests.apps.batch.support import plan_of

PLAN = """
units cm
param wall_t: Length = 1 "Wall thickness"
param n: Int = 3
param tilt: Angle = 0
param share: Number = 0.5
param face: Area = 1
param lid: Bool = true
param style: Text = "flat" in ["flat", "Tall"]
param label: Text = ""
param at: Point2 = (0, 0)
param way: Direction = Z
param span: Range = 0..1
param sizes: [Length] = [1]
param spots: [Point2] = [(0, 0)]
param blank: Solid = sphere(d=1)
output blank
"""


@pytest.fixture
def plan():
    return plan_of(PLAN)


def family(plan, text, **options):
    Path("t.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
    return read_table(plan, Path("t.csv"), **options)


def values(plan, variant):
    return {entry["name"]: entry["value"] for entry in plan.describe(variant.values) if entry["name"] in variant.values}


@pytest.mark.parametrize(
    "text",
    [
        "name,wall_t,n\na,2.5,4\nb,0.125,1200\n",
        "\ufeffName;WALL T;N\r\na;2,5;4\r\nb;0,125;1.200",
        "name,wall_t,Remarks,n\na,2.5,ask Jo,4\nb,0.125,,1200\n",
        "sep=;\nname;wall_t;n\na;2,5;4\nb;0,125;1 200\n",
        "Our plates,,\n,,\nname,wall_t,n\n\na,2.5,4\n,,\nb,.125,1.2E+03\n,,\n",
        "name\tWall thickness (mm)\tn\na\t25\t4\nb\t1.25\t1200.0\n",
        ",n,wall_t_mm,variant,\n,4,25,a,\n,1200,0.125 cm,b,\n",
        'name, wall_t, n\n a , 25 MM, 4\n"b", "1.25mm", "1,200"\n',
        "name,wall_t,n\ra,2.5,4\rname,wall_t,n\rb,0.125,1200\r",
    ],
)
def test_a_table_means_the_same_however_it_is_saved(plan, text):
    found = [(variant.name, values(plan, variant)) for variant in family(plan, text).variants]
    assert found == [("a", {"wall_t": 25, "n": 4}), ("b", {"wall_t": 1.25, "n": 1200})]


@pytest.mark.parametrize(
    ("heading", "cell", "value"),
    [
        ("wall_t", "2,5", 25),
        ("wall_t", "1.234", 12.34),
        ("wall_t", "1.234,5 mm", 1234.5),
        ("wall_t", "−1e-5", -1e-4),
        ("wall_t", '1 1/2"', 38.1),
        ("wall_t [in]", "1/4", 6.35),
        ("tilt", "45°", 45),
        ("tilt", "0", 0),
        ("tilt (deg)", "30", 30.0),
        ("tilt", "0.5turn", 180),
        ("share", "25 %", 0.25),
        ("face", "2", 200),
        ("face (mm²)", "2", 2),
        ("lid", "FALSE", False),
        ("lid", "Wahr", True),
        ("style", "TALL", "Tall"),
        ("label", 'load("a\\b.step") + 1', 'load("a\\b.step") + 1'),
        ("label", "007", "007"),
        ("at", "(1, 2.5mm)", [10, 2.5]),
        ("way", "-y", [0, -1, 0]),
        ("span", "1 .. 2,5", [10, 25]),
        ("sizes", "[1,2]", [10, 20]),
        ("spots", "(1, 2), (3, 4)", [[10, 20], [30, 40]]),
    ],
)
def test_cells(plan, heading, cell, value):
    (variant,) = family(plan, f"{heading}\n{cell}\n").variants
    (found,) = values(plan, variant).values()
    assert found == (pytest.approx(value) if isinstance(value, float) else value)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("name;wall_t\na;1,234", "cell B2 (wall_t): `1,234` could be 1.234 or 1234"),
        ("name;wall_t\na;1.234", "could be 1.234 or 1234"),
        ('name,wall_t\na,1.5\nb,"2,5"\nc,"1,234"', "cell B4"),
        ("wall_t,n\n2,5,3", "cell C2: `3` is in a column with no heading"),
        ("wall_t\n1.2.3", "is not a number"),
        ("wall_t\n1/4", "is not a Length"),
        ("wall_t\n#REF!", "is not a Length"),
        ("wall_t\nnan", "is not a Length"),
        ("wall_t\n1e999", "larger than the limit"),
        ('wall_t\nsize(load("secret.step")).x', "is not a Length"),
        ('blank\nload("secret.step")', "a cell holds only data"),
        ("at\n(1, 2 + 3)", "is not a Length"),
        ("wall_t\n3deg", "no unit for a Length"),
        ("n (mm)\n3", "cell A1"),
        ("n\n2.5", "not a whole number"),
        ("tilt\n45", "an angle with no unit"),
        ("lid\nmaybe", "neither true nor false"),
        ("n,wal_t\n1,2", "cell B1: `wal_t` is not a parameter"),
        ("n,N\n1,2", "repeats column A"),
        ("name,n\nLid,1\n\nLID,2", "cell A4 (name): `LID` would have the same files as row 2"),
        ("name,n\na/b,1\na:b,2", "the same files"),
        ("name,n\na,1\nMonday", "alone in its row"),
        ('name,label\na,"open\nb,shut\n', "row 2"),
        ("name,n\na,1\nb,2\nTotal,4", "cell A4 (name): `Total` looks like a row of totals"),
        ("n\n", "no rows"),
        ("", "no row that names"),
        ("label\nGröße".encode("cp1252"), "is not utf-8 text"),
    ],
)
def test_refusals_name_the_cell(plan, text, words):
    with pytest.raises(Fault) as raised:
        family(plan, text)
    assert words in raised.value.message


def test_options_settle_what_a_table_leaves_open(plan):
    text = "Wall_t;Größe;\n1,234;x;y".encode("cp1252")
    for decimal, wall in ((",", 12.34), (".", 12340)):
        (variant,) = family(plan, text, decimal=decimal, ignore=["größe", "C"], encoding="cp1252").variants
        assert values(plan, variant) == {"wall_t": pytest.approx(wall)}


def test_totals_and_notes_are_no_variants(plan):
    found = family(plan, "name,n\na,1\nb,2\nTotal,3\n* Checked on Monday,\n")
    assert [variant.name for variant in found.variants] == ["a", "b"]
    assert "row 4 (`Total`), row 5 (`* Checked on Monday`)" in found.notes[0]


def test_defaults_are_never_taken_in_silence(plan):
    found = family(plan, "wall_t,n\n1,\n,2\n")
    assert found.variants == [Variant("part-0001", {"wall_t": "1"}), Variant("part-0002", {"n": "2"})]
    assert "`tilt`" in found.notes[0]
    assert "`B2` and `A3`" in found.notes[1]


def test_parameters_called_name_or_differing_by_case():
    plan = plan_of('param name: Text = ""\nparam d: Int = 1\nparam D: Int = 1\noutput n = d + D')
    assert family(plan, "variant,name,D,d\nv,Ann,1,2").variants == [("v", {"name": '"Ann"', "D": "1", "d": "2"})]


@pytest.mark.parametrize(
    ("name", "stem"),
    [("../../x", "_._.._x"), ("C:\\x", "C__x"), ("nul.a", "_nul.a"), ("Plot", "_Plot"), ("M8×1.", "M8×1_")],
)
def test_file_names(name, stem):
    assert Variant(name, {}).stem == stem


@given(st.text(min_size=1) | st.text("./\\ ~", min_size=1))
def test_no_name_leaves_the_folder(name):
    stem = Variant(name, {}).stem
    assert stem
    assert not stem.startswith(".")
    assert not set(stem) & set("/\\:\0")


def test_a_grid_is_every_combination(plan):
    found = grid(plan, {"at": "(1, 2),(3, 4)", "label": 'a,"b, c",a'}).variants
    assert [tuple(values(plan, variant).values()) for variant in found] == [
        ("a", [10, 20]),
        ("b, c", [10, 20]),
        ("a", [30, 40]),
        ("b, c", [30, 40]),
    ]
    numbers = ",".join(map(str, range(100)))
    with pytest.raises(Fault, match="at most 100,000"):
        grid(plan, {"n": numbers, "wall_t": numbers, "share": numbers})
