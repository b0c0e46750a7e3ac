import math
from dataclasses import replace

import numpy as np
import pytest
from cadquery import Edge, Face, Solid
from PIL import Image
from scipy.spatial import Delaunay

from pacdsl.dsl.diagnostics import Fault
from pacdsl.runtimes.formats.picture.annotations import Overlay
from pacdsl.runtimes.formats.picture.choices import Section
from pacdsl.runtimes.formats.picture.panel import CloseUp, Panel
from pacdsl.runtimes.formats.picture.sheet import render, thumbnail
from pacdsl.runtimes.formats.picture.stage import Stage
from pacdsl.runtimes.geometry.mesh import EMPTY
from pacdsl.runtimes.geometry.mesh_topology import mesh_of, with_creases
from tests.runtimes.formats.shapes import AWKWARD, ball, item, model, solid, written

RED, GREEN = (1, 0, 0, 1), (0, 1, 0, 1)


def seen(shown, view, **options):
    """At 8 pixels a millimetre around the origin, unless told otherwise."""
    options.setdefault("close_up", CloseUp((0, 0, 0), 12.5))
    return np.asarray(render(shown, [view], (200, 200), bare=True, **options)).astype(int)


def mostly(channel, pixels):
    return pixels[..., channel] > np.delete(pixels, channel, axis=-1).max(axis=-1) + 60


@pytest.mark.parametrize(
    ("view", "centre"),
    [("front", (7, 3)), ("back", (-7, 3)), ("top", (7, 5)), ("bottom", (7, -5)), ("right", (5, 3)), ("left", (-5, 3))],
)
def test_named_views_put_things_where_a_drawing_would(view, centre):
    rows, columns = np.nonzero(mostly(0, seen(model(item(Solid.makeBox(2, 2, 2, (6, 4, 2)), color=RED)), view)))
    assert ((columns.mean() - 99.5) / 8, (99.5 - rows.mean()) / 8) == pytest.approx(centre, abs=0.1)


def test_a_sphere_has_a_smooth_silhouette_and_no_seam():
    pixels = seen(model(item(ball(10), color=(1, 1, 1, 1))), (2, -1, 0.5))
    # Where the line falls between two rows of pixels, both are pale.
    rows, columns = np.nonzero((pixels.max(axis=-1) < 190) & (np.ptp(pixels, axis=-1) > 5))
    assert np.abs(np.hypot(rows - 99.5, columns - 99.5) - 80).max() < 1.5
    assert len(set(np.round(np.arctan2(rows - 99.5, columns - 99.5), 1))) == 63
    assert (255 - pixels[:, :, 0]).astype(bool).sum() < math.pi * 82**2


def test_hidden_edges_show_only_through_translucent_material():
    inner = item(Solid.makeBox(4, 4, 4, (-2, -2, -2)), color=GREEN)
    cover = Solid.makeBox(20, 20, 20, (-10, -10, -10))
    opaque = seen(model(item(cover, color=(1, 1, 1, 1)), inner), "front")[40:160, 40:160]
    glassy = seen(model(item(cover, color=(1, 1, 1, 0.2)), inner), "front")[40:160, 40:160]
    assert np.ptp(opaque) == 0
    assert mostly(1, glassy).sum() == pytest.approx(32**2, rel=0.13)


def test_a_section_shows_the_cut_face_and_the_cavity():
    pixels = seen(model(solid("cavity")), "front", section=Section((0, -3, 0), (0, -1, 0)))
    cut = pixels[..., 0] > pixels[..., 2] + 45
    assert cut.sum() / 64 == pytest.approx(20**2 - math.pi * 4**2, rel=0.02)
    assert not cut[100, 100]


def test_a_section_seen_from_behind_or_beside_shows_no_cut():
    box, half = model(item(solid("cavity"), color=GREEN)), Section((0, 0, 0), (0, -1, 0))
    assert mostly(1, seen(box, "back", section=half)).sum() / 64 == pytest.approx(400, rel=0.04)
    above = mostly(1, seen(box, "top", section=half))
    assert (above[:100].sum() / 64, above[101:].sum()) == (pytest.approx(200, rel=0.04), 0)


def test_a_pin_that_fills_its_bore_is_cut_whole():
    pin = Solid.makeCylinder(5, 16, (0, 0, -8))
    ring = Solid.makeCylinder(10, 16, (0, 0, -8)).cut(pin).rotate((0, 0, 0), (0, 0, 1), 7)
    pixels = seen(model(item(ring, color=RED), item(pin, color=GREEN)), "front", section=Section((0, 0, 0), (0, -1, 0)))
    assert (pixels[40:160, 64:136].argmax(axis=-1) == 1).all()
    assert (pixels[40:160, 24:56].argmax(axis=-1) == 0).all()


def test_hidden_lines_are_dashed_where_the_edges_are():
    block = Solid.makeBox(20, 20, 20, (-10, -10, -10)).cut(Solid.makeCylinder(3, 8, (0, 0, 2)))
    plain, dashed = (seen(model(block), "front", hidden_lines=on)[24:176, 24:176, 0] for on in (False, True))
    assert np.ptp(plain) == 0
    rows, columns = np.nonzero(dashed < dashed.max() - 30)
    walls, floor = abs(abs(columns - 75.5) - 24) < 1.1, abs(rows - 59.5) < 1.1
    assert (walls | floor).all()
    assert 0.4 < len(set(rows[walls])) / 60 < 0.8 and 0.4 < len(set(columns[floor])) / 48 < 0.8


def test_a_seam_between_two_halves_of_a_face_is_no_edge():
    halves = [
        Solid.makeCylinder(8, 16, (0, 0, -8), angleDegrees=180).rotate((0, 0, 0), (0, 0, 1), at) for at in (70, 250)
    ]
    split, whole = halves[0].fuse(halves[1]).Solids()[0], Solid.makeCylinder(8, 16, (0, 0, -8))
    assert len(split.Faces()) == 6
    for view in ("front", "top"):
        assert np.abs(seen(model(split), view) - seen(model(whole), view))[60:140, 60:140].max() < 6


@pytest.mark.parametrize("size", [(1400, 900), (500, 700), (420, 300), (230, 230)])
def test_no_label_or_line_reaches_the_edge_of_its_frame(size, monkeypatch):
    monkeypatch.setattr(
        "pacdsl.runtimes.formats.picture.panel.paint", lambda _, camera, *rest, **more: np.ones((*camera.size[::-1], 3))
    )
    frames, draw = [], Panel.draw
    monkeypatch.setattr(Panel, "draw", lambda *given, **more: frames.append(draw(*given, **more)) or frames[-1])
    site = model(Solid.makeBox(123456.78, 23456.78, 34567.89), title="Wide " * 40)
    page = render(
        site, size=size, section=Section((0, 12345.67, 0), (0.123, -1, 0.456)), views=["iso", "front", "left"]
    )
    for pixels in map(np.asarray, [*frames, page]):
        assert min(pixels[:, [0, 1, -2, -1]].min(), pixels[[0, 1, -2, -1]].min()) > 220


def test_the_axes_keep_clear_of_the_dimensions(monkeypatch):
    places, write = {}, Overlay.text
    monkeypatch.setattr(
        Overlay, "text", lambda self, at, words, *more: (places.update({words: at}), write(self, at, words, *more))
    )
    render(model(Solid.makeBox(10, 150, 6)), ["iso"], (560, 440))
    assert min(math.dist(places[axis], places["10 mm"]) for axis in "XYZ") > 100


def test_a_long_part_fills_its_frames():
    page = np.asarray(render(model(item(Solid.makeBox(300, 10, 10), color=GREEN)), ["front", "top"], (700, 450)))
    assert [np.ptp(np.nonzero(mostly(1, half.astype(int)))[1]) > 560 for half in np.split(page[64:], 2)] == [True] * 2


def test_a_triangle_with_no_area_draws_no_line():
    corners = np.array([(-9, 0, -9), (9, 0, -9), (9, 0, 0), (9, 0, 9), (-9, 0, 9), (-9, 0, 0), (0, 0, 1e-13)], float)
    triangles = np.array([(0, 1, 6), (1, 2, 6), (0, 6, 5), (5, 6, 2), (5, 2, 3), (5, 3, 4)])
    sheet = replace(EMPTY, vertices=corners, triangles=triangles, faces=np.zeros(6, int))
    assert not len(
        Stage([item(Face.makePlane(1, 1), kind="surface")], None, [sheet]).lines(np.array([0, 1.0, 0])).owners
    )


def test_a_rough_scan_has_no_lines_but_its_rim():
    x, y = np.mgrid[:40, :40].reshape(2, -1)
    spikes = np.where((x % 8 == 4) & (y % 8 == 4), 0.4, 0)
    scan = with_creases(
        mesh_of(np.c_[x, y, spikes].astype(float), Delaunay(np.c_[x + 1e-3 * y, y]).simplices.astype(int))
    )
    inside = ((scan.segments[..., :2] > 0) & (scan.segments[..., :2] < 39)).all(axis=2).any(axis=1)
    assert len(scan.segments) >= 4 * 39 and not inside.any()


def test_a_curve_alone_even_seen_end_on():
    line = model(item(Edge.makeLine((-5, 0, 0), (5, 0, 0)), kind="curve", color=RED))
    rows, columns = np.nonzero(mostly(0, seen(line, "top")))
    assert (set(rows), np.ptp(columns)) == ({99, 100}, pytest.approx(80, abs=2))
    assert render(line, ["right"], (16, 16)).size == (16, 16)


def test_the_page_is_dimensioned_in_the_plans_unit(tmp_path, monkeypatch):
    words, write = [], Overlay.text
    monkeypatch.setattr(
        Overlay, "text", lambda self, at, text, *more: (words.append(text), write(self, at, text, *more))
    )
    with Image.open(written(tmp_path, ".png", Solid.makeBox(25.4, 50.8, 12.7), title=AWKWARD * 50, unit="in")) as page:
        assert page.size == (1400, 900)
    assert {"ISOMETRIC", "FRONT", "TOP", "RIGHT", "X", "Y", "Z", "1 x 2 x 0.5 in"} <= set(words)
    assert [words.count(size) for size in ("1 in", "2 in", "0.5 in")] == [3, 3, 3]


def test_a_sketchs_thumbnail_is_seen_from_above_and_fills_the_picture():
    square = model(item(Face.makePlane(7, 7), kind="sketch", color=GREEN))
    assert mostly(1, np.asarray(thumbnail(square, (100, 100))).astype(int)).mean() == pytest.approx(0.81, abs=0.04)


@pytest.mark.parametrize(
    "options",
    [
        {"views": ["side"]},
        {"views": [(0, 0, 0)]},
        {"views": ["top"] * 17},
        {"size": (10**6, 100)},
        {"section": Section((0, 0, 0), (math.nan, 0, 1))},
        {"close_up": CloseUp((0, 0, 0), 0)},
    ],
)
def test_bad_requests(options):
    with pytest.raises(Fault) as raised:
        render(model(solid("box")), **options)
    assert raised.value.code == "picture-invalid"
