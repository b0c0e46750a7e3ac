"""`pacdsl mcp` as a client meets it: one server, over stdio, with no API key."""

import json
import math
import os
import re
import sys
from base64 import b64decode
from concurrent.futures import ThreadPoolExecutor, wait
from functools import partial
from io import BytesIO

import psutil
import pytest
from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters
from PIL import Image

from tests.agents.scripted import NOWHERE

PLATE = """\
plan "Plate"
param thickness: Length = 5mm in 2mm..10mm  "Thickness"
# The stock.
blank = box(x=60, y=30, z=thickness)  # sawn
plate = blank
  |> drill(d=5)
expect size(plate).x ~= 60
output plate
"""
CUBE = "output cube = box(x=10, y=10, z=10)\n"


class Session:
    def __init__(self, portal, client, root):
        self.portal, self.client, self.root = portal, client, root

    def start(self, tool, **arguments):
        return self.portal.start_task_soon(partial(self.client.call_tool, tool, arguments))

    def call(self, tool, **arguments):
        return self.start(tool, **arguments).result(200)

    def __call__(self, tool, fails=False, **arguments):
        result = self.call(tool, **arguments)
        text = "\n".join(block.text for block in result.content if block.type == "text")
        assert result.is_error == fails, text
        return text

    @property
    def text(self):
        return "".join(f"{line}\n" for line in re.findall(r"(?m)^ *\d+ \| (.*)$", self("show_plan")))


@pytest.fixture(scope="module")
def session(tmp_path_factory):
    root = tmp_path_factory.mktemp("mcp") / "the root"
    root.mkdir()
    environment = {"PACDSL_CACHE_DIR": os.environ["PACDSL_CACHE_DIR"], "ANTHROPIC_BASE_URL": NOWHERE}
    server = StdioServerParameters(command=sys.executable, args=["-m", "pacdsl", "mcp", str(root)], env=environment)
    earlier = set(psutil.Process().children(recursive=True))
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(Client(server)) as client:
        yield Session(portal, client, root)
        started = set(psutil.Process().children(recursive=True)) - earlier
    _, alive = psutil.wait_procs(started, timeout=20)
    assert [process for process in alive if process.status() != psutil.STATUS_ZOMBIE] == []


@pytest.fixture
def use(session):
    session("new_plan", source=PLATE)
    return session


def volume(use, **arguments):
    return json.loads(use("run", as_json=True, **arguments))["outputs"][0]["volume"]


def test_the_tools_and_the_reference(use):
    tools = {tool.name: tool for tool in use.portal.call(use.client.list_tools).tools}
    assert {name for name, tool in tools.items() if tool.annotations.destructive_hint} == {"export", "save_plan"}
    assert tools["replace_step"].input_schema["required"] == ["step", "code"]
    assert all(words in use("reference") for words in ("fillet(", "## A good plan"))
    assert "```pac" in use("reference", topic="cut-misses")
    assert "gear" in use("examples", request="two spur gears")


def test_check_run_and_measure(use):
    assert use("check").startswith("No errors.")
    assert "error[bare-angle]" in use("check", source="output a = box(x=1, y=1, z=1) |> rotate(45)")
    assert "error[out-of-range]" in use("check", parameters={"thickness": "1in"})
    assert volume(use, parameters={"thickness": 2}) == pytest.approx(2 * (1800 - math.pi * 6.25))
    assert all(words in use("run", trace=True) for words in ("1 x hole d=5mm, through", "holds", "blank (line 4"))
    measured = use("measure", expressions=["volume(blank)", "plaet", "1 +"]).split("\n")
    assert measured[0] == "volume(blank): 9000mm3"
    assert ["error" in line for line in measured[1:]] == [True, True]


def test_a_part_step_by_step(use):
    use("new_plan", source='plan "Pins"\nunits cm')
    assert "volume 8cm3" in use("add_step", code="base = box(x=4, y=2, z=1)")
    # Until it is joined or output, a step may be in pieces; and some steps are no shapes at all.
    use("add_step", code="pins = box(x=1..2, y=2, z=1..2) + box(x=-2..-1, y=2, z=1..2)\ntop = faces(side=Z)")
    use("add_step", code="rows = [[base], [base]]\nfloor = plane(z=0)\nnone = [base for i in range(0)]")
    assert "error[cut-misses]" in use("add_step", code="gone = base - box(x=1, y=1, z=9..10)", fails=True)
    assert "error[division-by-zero]" in use("add_step", code="n = 1 / (count(base, faces()) - 6)", fails=True)
    assert any(block.type == "image" for block in use.call("render", views=["top"]).content)
    use("add_step", code="output part = base + pins")
    assert volume(use) == pytest.approx(12_000)


def test_edits_by_name_guid_and_line_touch_nothing_else(use):
    guid = json.loads(use("run", as_json=True))["trace"][0]["guid"]
    assert f"blank: {guid}" in use("show_plan")
    use("replace_step", step=guid.upper(), code="box(x=60, y=40, z=thickness)")
    use("replace_step", step="thickness", code="3mm  # thinner")
    use("add_step", code="hole = 6mm", before="blank")
    use("replace_step", step="line 7", code="plate = blank |> drill(d=hole)")
    use("remove_step", step="expect size(plate).x ~= 60")
    assert use.text == (
        'plan "Plate"\nparam thickness: Length = 3mm in 2mm..10mm  "Thickness"\nhole = 6mm\n# The stock.\n'
        "blank = box(x=60, y=40, z=thickness)  # sawn\nplate = blank |> drill(d=hole)\noutput plate\n"
    )
    assert volume(use) == pytest.approx(3 * (2400 - math.pi * 9))
    for _ in range(5):
        use("undo")
    assert use.text == PLATE


@pytest.mark.parametrize(
    ("tool", "arguments", "words"),
    [
        ("add_step", {"code": "b = box(x=1,"}, "error[syntax]"),
        ("add_step", {"code": "b = box(x=1, y=1, z=1) +"}, "error[syntax]"),
        ("add_step", {"code": "blank = sphere(d=1)"}, "error[rebinding]"),
        ("add_step", {"code": "b = plate |> fillet(edges(), r=50)"}, "error[doesnt-fit]"),
        ("add_step", {"code": "#" * 600_000}, "error[limit]"),
        ("add_step", {"code": "a = 1", "before": "blank", "after": "blank"}, "not both"),
        ("replace_step", {"step": "blank", "code": "box(x=50, y=30, z=5)"}, "error[expect-failed]"),
        ("replace_step", {"step": "blnk", "code": "1"}, "did you mean `blank`"),
        ("replace_step", {"step": "blank", "code": " "}, "code"),
        ("remove_step", {"step": "blank"}, "error[unknown-name]"),
        ("new_plan", {"source": "output nothing"}, "error[unknown-name]"),
        ("open_plan", {"path": "gone.pac"}, "there is no file"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_failing_edit_changes_nothing(use, tool, arguments, words):
    assert words in use(tool, fails=True, **arguments)
    assert use.text == PLATE


def test_a_step_and_its_expectation_change_together(use):
    use("replace_step", step="blank", code="box(x=50, y=30, z=5)", also={"line 7": "size(plate).x ~= 50"})
    assert volume(use) == pytest.approx(5 * (1500 - math.pi * 6.25))


def test_undoing_one_step_keeps_later_edits(use):
    for width in (40, 50):
        use("replace_step", step="blank", code=f"box(x=60, y={width}, z=thickness)")
    use("add_step", code="output lid = box(x=1, y=1, z=1)")
    use("undo", step="blank")
    assert "y=40" in use.text
    use("undo", step="blank")
    assert use.text == PLATE + "output lid = box(x=1, y=1, z=1)\n"
    use("remove_step", step="plate", also=["line 7"])
    use("undo", step="plate")
    use("undo", step="lid")
    assert use.text == PLATE.replace("expect size(plate).x ~= 60\n", "")


def test_undoing_a_changed_expectation_brings_the_old_one_back(use):
    use("replace_step", step="line 7", code="size(plate).y ~= 30")
    use("undo", step="line 7")
    assert use.text == PLATE


def test_a_file_with_errors_is_mended_one_at_a_time_and_keeps_its_form(use):
    path = use.root / "broken.pac"
    path.write_bytes("\ufeffa = boxx(1)  # é\r\nb = spehre(1)\r\noutput both = [a, b]".encode())
    assert use("open_plan", path="broken.pac").startswith("2 errors.")
    use("replace_step", step="a", code="cylindr(2)", fails=True)
    assert "1 error." in use("replace_step", step="a", code="sphere(d=1)")
    assert "nothing-to-undo" in use("undo", step="b", fails=True)
    assert "No errors." in use("replace_step", step="b", code="sphere(d=2)")
    use("save_plan")
    assert path.read_bytes() == "\ufeffa = sphere(d=1)  # é\r\nb = sphere(d=2)\r\noutput both = [a, b]".encode()
    path.write_text("# edited by hand")
    assert "changed by someone else" in use("save_plan", fails=True)
    assert path.read_text() == "# edited by hand"


def test_pictures(use):
    cut = {"point": [0, 0, 0], "normal": [0, -1, 0]}
    for arguments in ({}, {"steps": ["blank"], "section": cut}):
        picture = next(block for block in use.call("render", **arguments).content if block.type == "image")
        assert picture.mime_type == "image/png"
        assert len(Image.open(BytesIO(b64decode(picture.data))).getcolors(2**24)) > 50
    assert "sideways" in use("render", views=["sideways"], fails=True)
    assert "no geometry" in use("render", source="output n = 1", fails=True)


def test_a_client_chooses_a_pictures_size_and_can_enlarge_an_image(use):
    def shown(tool, **arguments):
        return Image.open(BytesIO(b64decode(use.call(tool, **arguments).content[-1].data)))

    assert shown("render", views=["front"], hidden_lines=True, size=[300, 200]).size == (300, 200)
    cut = {"point": [0, 0, 0], "normal": [0, -1, 0]}
    use("export", files=["cut.png"], views=["front"], section=cut, size=[400, 300])
    assert shown("view_image", path="cut.png", region=[0, 0, 0.5, 0.25], turn=90).size == (300, 800)
    assert "outside-folder" in use("view_image", path="../cut.png", fails=True)
    assert "image-unreadable" in use("view_image", path="none.jpg", fails=True)


def test_files_are_replaced_only_when_asked(use):
    assert "Wrote out/p.step, out/p.stl." in use("export", files=["out/p.step", "out/p.stl"])
    use("save_plan", path="p.pac")
    before = (use.root / "out" / "p.stl").read_bytes()
    use("new_plan", source=CUBE, path="p.pac")
    assert "file-exists" in use("export", files=["out/new.step", "out/p.stl"], fails=True)
    assert "file-exists" in use("save_plan", fails=True)
    assert "expect-failed" in use("export", files=["x.stl"], source=CUBE + "expect volume(cube) < 1", fails=True)
    assert "must end in" in use("export", files=["p.pac"], overwrite=True, fails=True)
    assert "must end in" in use("save_plan", path="notes.txt", fails=True)
    assert (use("list_files", folder="out"), (use.root / "x.stl").exists()) == ("out/p.step\nout/p.stl", False)
    assert ((use.root / "out" / "p.stl").read_bytes(), (use.root / "p.pac").read_text()) == (before, PLATE)
    use("export", files=["out/p.stl"], overwrite=True)
    assert (use.root / "out" / "p.stl").stat().st_size == 84 + 12 * 50
    use("new_plan", source='output again = load("out/p.step")')
    assert "unreadable" in use("save_plan", path="out/moved.pac", fails=True)


def test_nothing_leaves_the_root(use):
    outside = use.root.parent / "outside"
    outside.mkdir()
    (outside / "other.pac").write_text(CUBE)
    (use.root / "link").symlink_to(outside)
    (use.root / "linked.pac").symlink_to(outside / "other.pac")
    (use.root / "dangling.stl").symlink_to(outside / "new.stl")
    for folder in ("../outside", str(outside), "link"):
        for tool, arguments in (
            *((name, {"path": f"{folder}/other.pac"}) for name in ("run", "show_plan", "open_plan", "new_plan")),
            ("save_plan", {"path": f"{folder}/new.pac"}),
            ("export", {"files": [f"{folder}/new.stl"]}),
            ("list_files", {"folder": folder}),
            ("add_step", {"code": f'use "{folder}/other.pac"', "after": "plan"}),
            ("add_step", {"code": f'a = load("{folder}/a.step")'}),
        ):
            assert "outside-folder" in use(tool, fails=True, **arguments)
    assert "outside-folder" in use("check", path="linked.pac", fails=True)
    assert "outside-folder" in use("export", files=["dangling.stl"], overwrite=True, fails=True)
    assert "link" not in use("list_files")
    assert [file.name for file in outside.iterdir()] == ["other.pac"]


def test_calls_at_once(use):
    with ThreadPoolExecutor(8) as threads:
        added = [threads.submit(use, "add_step", code=f"s{at} = sphere(d={at + 1})") for at in range(6)]
        volumes = [threads.submit(volume, use, source=CUBE.replace("z=10", f"z={at}")) for at in (1, 2, 3)]
    assert [f"s{at} (" in call.result() for at, call in enumerate(added)] == [True] * 6
    assert [call.result() for call in volumes] == pytest.approx([100, 200, 300])
    assert sorted(use.text.removeprefix(PLATE).splitlines()) == [f"s{at} = sphere(d={at + 1})" for at in range(6)]
    writes = [use.start("export", files=["once.stl"]) for _ in range(3)]
    assert sorted(call.result(200).is_error for call in writes) == [False, True, True]


def test_a_cancelled_edit_is_dropped(use):
    slow = use.start("add_step", code="foam = union(sphere(d=3, at=[(i, j, 0) for i in range(70) for j in range(70)]))")
    assert not wait([slow], timeout=1).done
    slow.cancel()
    use("add_step", code="n = 1")
    assert use.text == PLATE + "n = 1\n"


def test_an_unknown_argument_is_refused(use):
    refusal = use("run", fails=True, plan="nope.pac")
    assert "no argument `plan`" in refusal and "`path`" in refusal
    assert "no argument `overwrite`" in use("new_plan", fails=True, source=CUBE, overwrite=True)
    assert use.text == PLATE
    assert {tool.input_schema["additionalProperties"] for tool in use.portal.call(use.client.list_tools).tools} == {
        False
    }


def test_a_parts_list_is_shown_whole_and_exported(session):
    (session.root / "pin.pac").write_text('output pin = box(x=10, y=10, z=10) |> style(material="steel")')
    source = (
        'use "std/fasteners"\nparam most: Mass = 1g\nparam pins: {n: Int} = {n: 1}\n'
        'output kit = concat(repeat(build("pin.pac").pin, pins.n, by=(20, 0)), [nut("M6")])\n'
        "output rows = bom(kit)\nexpect mass(kit) < most"
    )
    said = session("export", source=source, parameters={"most": "1kg", "pins": "{n: 3}"}, files=["rows.csv"])
    assert "pin | 3 | steel | 7.85" in said
    assert "Nut M6,1,steel" in (session.root / "rows.csv").read_text(encoding="utf-8-sig")


def test_a_plan_can_start_from_someone_elses_files(session):
    (session.root / "given").mkdir()
    (session.root / "given" / "cut list.tsv").write_text("Mark\tLength (cm)\nA\t12\n")
    (session.root / "given" / "sail.obj").write_text("v 0 0 0\nv 4 0 0\nv 0 3 0\nf 1 2 3\n")
    files = session("list_files", folder="given").split("\n")
    said = session("new_plan", source='plan "Rig"', from_files=files)
    assert "A | 120" in said and "area 6mm2" in said and 'load("given/sail.obj")' in session.text


def test_the_drawing_can_be_looked_at(use):
    caption, sheet = use.call("render", drawing=True).content
    width, height = Image.open(BytesIO(b64decode(sheet.data))).size
    assert caption.text.startswith("Sheet 1 of 1") and width / height == pytest.approx(297 / 210, rel=0.01)
    assert "give `drawing` alone" in use("render", drawing=True, views=["top"], fails=True)
