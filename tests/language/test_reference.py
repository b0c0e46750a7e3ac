"""Every documented example runs, and the generated pages are current."""

import re
import shutil
from pathlib import Path

import pytest

from pacdsl.compiler.builtins import CATALOGUE
from pacdsl.compiler.manual import pages
from pacdsl.dsl.codes import all_codes
from tests.plans import check_plan, codes, errors, run_plan

PROJECT = Path(__file__).parents[2]
FORMS = [form for forms in CATALOGUE.by_name.values() for form in forms]
PAGES = [
    PROJECT / "README.md",
    *(page for page in sorted((PROJECT / "docs").glob("*.md")) if page.name not in ("builtins.md", "diagnostics.md")),
]
BLOCKS = [
    pytest.param(block, id=f"{page.stem}-{number}")
    for page in PAGES
    for number, block in enumerate(re.findall(r"```pac\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL))
]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """With the files that the examples name."""
    folder = tmp_path_factory.mktemp("examples")
    shutil.copy(PROJECT / "examples" / "site.3dm", folder)
    assert run_plan("output motor = cylinder(d=40, z=30)", files=[str(folder / "motor.step")])["ok"]
    (folder / "survey.csv").write_text("Name,X (m)\nA,1.5\n")
    (folder / "pin.pac").write_text("param d: Length = 8\noutput pin = cylinder(d=d, z=30)\n")
    return str(folder)


@pytest.mark.parametrize("form", FORMS, ids=lambda form: form.function.__name__)
def test_a_builtins_example_uses_it_and_holds(form, folder):
    assert form.doc
    assert re.search(rf"\b{form.name}\(", form.example)
    assert run_plan(form.example, directory=folder)["diagnostics"] == []


@pytest.mark.parametrize("code", [code for code in all_codes().values() if code.example], ids=lambda code: code.name)
def test_a_codes_example_gives_it(code, folder):
    found = [diagnostic.code for diagnostic in check_plan(code.example, folder)]
    assert code.name in found or code.name in codes(run_plan(code.example, directory=folder))


@pytest.mark.parametrize("block", BLOCKS)
def test_the_manuals_plans_build(block, folder):
    assert errors(run_plan(block, directory=folder)) == []


@pytest.mark.parametrize("page", [*PAGES, PROJECT / "examples" / "README.md"], ids=lambda page: page.stem)
def test_links_lead_to_a_file_and_its_heading(page):
    prose = re.sub(r"(?s)```.*?```|`[^`\n]*`", "", page.read_text(encoding="utf-8"))
    for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / name if name else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text(encoding="utf-8"))
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def test_every_code_in_the_source_is_documented_once():
    source = "\n".join(file.read_text(encoding="utf-8") for file in (PROJECT / "pacdsl").rglob("*.py"))
    used = set(re.findall(r'\b(?:Fault|error|warning|fail|_fail)\(\s*"([a-z]+(?:-[a-z]+)*)",', source))
    tables = [
        name
        for file in (PROJECT / "pacdsl/dsl/codes").glob("*.toml")
        for name in re.findall(r"(?m)^\[([a-z-]+)\]$", file.read_text(encoding="utf-8"))
    ]
    assert used - set(tables) == set()
    assert sorted(tables) == sorted(set(tables))
    assert [name for name in tables if f'"{name}"' not in source] == []


@pytest.mark.parametrize("name", ["language.md", "builtins.md", "diagnostics.md"])
def test_generated_pages_are_current(name):
    written = (PROJECT / "docs" / name).read_text(encoding="utf-8")
    assert written == pages.pages()[name], "run `pacdsl docs --write docs`"


def test_the_prompt_has_every_builtin_and_is_short():
    prompt = pages.prompt()
    assert [name for name in CATALOGUE.names() if f"`{name}(" not in prompt] == []
    assert "<!--" not in prompt + pages.language() and "GUID comes from" not in prompt
    # GPT-2's tokenizer, which is wasteful on code, takes a token for every 2.96 characters of it.
    assert len(prompt) < 12000 * 2.9


@pytest.mark.parametrize(
    ("words", "wanted"), [("counterbore", "drill"), ("filet", "fillet"), ("translate", "move"), ("engrave", "text")]
)
def test_words_find_the_builtin(words, wanted):
    assert wanted in [entry.name for entry in pages.look_up(words)[1][:3]]
