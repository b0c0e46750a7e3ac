import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image

from pacdsl.apps import api
from pacdsl.apps.cli import building
from pacdsl.apps.cli.commands.run import command
from pacdsl.runtimes.formats.picture.choices import section_in, views_in
from pacdsl.runtimes.run import execute
from tests.plans import errors, run_plan

TUBE = "units cm\noutput tube = cylinder(d=4, z=0..2) - cylinder(d=2, z=0..2)\n"


def cut_area(path):
    """In cm2, in a bare picture of the tube that is 200 pixels wide, of which it fills 180."""
    red, _, blue = np.asarray(Image.open(path)).astype(int).T
    return (red > blue + 40).sum() / 45**2


def test_the_command_line_and_python_draw_the_same_section(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(building, "send", lambda request, **_: execute(request | {"cache": None}))
    monkeypatch.setattr(api.Worker, "run", lambda self, request: execute(request))
    (tmp_path / "tube.pac").write_text(TUBE)
    options = ["--view", "back", "--section", "y=6mm", "--size", "200x200", "--bare"]
    assert CliRunner().invoke(command, ["tube.pac", "-o", "a.png", *options]).exit_code == 0
    cut = ((0, 0.6, 0), (0, 1, 0))
    assert api.run(
        "tube.pac", files="b.png", views=[(0, 1, 0)], section=cut, size=(200, 200), bare=True, cache=False
    ).ok
    assert (tmp_path / "a.png").read_bytes() == (tmp_path / "b.png").read_bytes()
    assert cut_area("a.png") == pytest.approx(2 * 2 * (np.sqrt(4 - 0.36) - 0.8), rel=0.06)


@pytest.mark.parametrize(
    ("picture", "section"),
    [
        ({"section": "y=2"}, ((1, 20, 3), (0, -1, 0))),
        ({"section": " Z = -0.5 m"}, ((1, 2, -500), (0, 0, 1))),
        ({"section": "x", "views": ["top", "left"]}, ((1, 2, 3), (-1, 0, 0))),
        ({"section": "(0, 1in, 5):1,-1,0"}, ((0, 25.4, 50), (1, -1, 0))),
    ],
)
def test_a_section_is_read_in_the_plans_unit_and_faces_the_view(picture, section):
    assert section_in(picture, "cm", (1, 2, 3)) == section


def test_views_may_be_listed_together():
    assert views_in({"views": ["ISO, top", "1,-2,.5"]}) == ["iso", "top", (1, -2, 0.5)]


@pytest.mark.parametrize(
    ("picture", "words"),
    [
        ({"views": ["frnt"]}, "did you mean `front`?"),
        ({"views": [""]}, "no view named"),
        ({"views": ["1,2"]}, "three numbers"),
        ({"views": ["0,0,0"]}, "not all 0"),
        ({"size": "big"}, "1920x1080"),
        ({"size": "9000x10"}, "16 to 4096"),
        ({"section": "w=1"}, "no plane"),
        ({"section": "y=nan"}, "no plane"),
        ({"section": "z=2"}, "doesn't pass through the model; the model reaches from (-2, -2, 0) to (2, 2, 2), in cm"),
    ],
)
def test_a_bad_choice_is_explained_and_nothing_is_written(tmp_path, picture, words):
    (found,) = errors(run_plan(TUBE, directory=str(tmp_path), files=["a.png", "a.step"], picture=picture))
    assert words in f"{found['message']}; {found['hint']}"
    assert not list(tmp_path.iterdir())


def test_a_choice_with_no_picture_is_an_error(tmp_path):
    (found,) = errors(run_plan(TUBE, directory=str(tmp_path), files=["a.step"], picture={"views": ["top"]}))
    assert found["message"] == "`--view` is for a picture, and none is written"


def test_a_choice_is_not_ignored_for_a_drawing(tmp_path):
    plan = "output sheet = drawing(box(x=9, y=9, z=9))"
    (found,) = errors(run_plan(plan, directory=str(tmp_path), files=["a.png"], picture={"size": "800x600"}))
    assert "there is only a drawing" in found["message"]
