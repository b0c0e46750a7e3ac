import numpy as np
import pytest
from PIL import Image

from pacdsl.runtimes.formats.picture.annotations import Overlay
from pacdsl.runtimes.formats.picture.legend import scales_of
from tests.plans import run_plan

HEIGHTS = "units m\nheights = [2m, 5m, 8m]\n"


def scales(run):
    return scales_of(run.model.items)


def towers(share, before="", options=""):
    tower = f"box(x=1, y=1, z=h, at=(2 * i, 0)) |> style(color=gradient({share}{options}))"
    return f"{HEIGHTS}{before}\noutput towers = [{tower} for i, h in enumerate(heights)]\n"


@pytest.mark.parametrize(
    ("plan", "scale"),
    [
        (towers("heights[i] / max(heights)"), ("heights", 0, 8, "m", False)),
        (towers("(h - 2m) / (8m - 2m)", options=', label="Height"'), ("Height", 2, 8, "m", False)),
        (towers("1 - h / 10m"), ("heights", 10, 0, "m", False)),
        (towers("remap(h, 0m..10m, 0.5..1)"), ("heights", -10, 10, "m", False)),
        (
            towers("f(h)", "fn f(x: Length) -> Number {\n  y = remap(x, 3..6, 0..1)\n  return clamp(y, 0, 1)\n}"),
            ("x", 3, 6, "m", True),
        ),
        (towers("shares[i]", "shares = [x * x / 100m2 for x in heights]"), ("x * x", 0, 100, "m2", False)),
        (towers("tall[i] / 20m", "tall = [2 * x + 1m for x in heights]"), ("tall", 0, 20, "m", False)),
        (towers("3m * i / 9m"), ("3m * i", 0, 9, "m", False)),
        (towers("0.1 * i"), ("i", 0, 10, "", False)),
        # These are no even scale of any one value, so the legend shows the fraction itself.
        (towers("h / (h + 1m)"), ("h / (h + 1m)", 0, 1, "", False)),
        (towers("sqrt(h / 8m)"), ("sqrt(h / 8m)", 0, 1, "", False)),
        (towers("clamp(h / 8m, 0.3, 1)"), ("clamp(h / 8m, 0.3, 1)", 0, 1, "", False)),
        (towers("0.5"), ("", 0, 1, "", False)),
        (towers("0.5").replace(" for", ' |> style(color="red") for'), None),
    ],
)
def test_the_scale_is_that_of_the_value_behind_the_fraction(plan, scale):
    report = run_plan(plan, products={"scales": {"function": f"{__name__}:scales"}})
    assert report["products"]["scales"] == ([pytest.approx(scale)] if scale else [])


def test_every_face_has_exactly_the_colour_that_the_legend_gives_its_value(tmp_path, monkeypatch):
    marks, write = {}, Overlay.text

    def text(self, at, words, *more):
        marks[words] = at
        write(self, at, words, *more)

    monkeypatch.setattr(Overlay, "text", text)
    picture = {"views": ["iso"], "size": "500x400", "bare": True}
    assert run_plan(towers("h / 10m"), directory=str(tmp_path), files=["a.png"], picture=picture)["ok"]
    page = np.asarray(Image.open(tmp_path / "a.png")).astype(int)
    assert {"0 m", "10 m"} <= set(marks)
    areas = []
    for height in (2, 8):
        x, y = marks[f"{height} m"]
        areas.append((np.abs(page[:330] - page[round(y) - 10, int(x)]).max(axis=-1) <= 1).sum())
    # A tower's two walls and its roof are seen, each of which has the same share of its area.
    assert areas[1] / areas[0] == pytest.approx((2 * 8 + 1) / (2 * 2 + 1), rel=0.1)
