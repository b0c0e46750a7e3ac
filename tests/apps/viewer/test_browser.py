"""Looking at a plan in the page, and in a report."""

from base64 import b64decode
from math import pi
from xml.etree import ElementTree

import pytest
import trimesh
from click.testing import CliRunner
from playwright.sync_api import expect
from pypdfium2 import PdfDocument

from pacdsl.apps.cli import main
from tests.apps.viewer.browsing import click_model, line, model_pixels, opened, picture, slider
from tests.apps.viewer.samples import MARKED_UP, MARKUP, PLATE


def test_sliders_rebuild_and_the_latest_move_wins(view):
    with view(PLATE, "&p.bore=4") as page:
        expect(page).to_have_title("Plate")
        expect(page.locator("#expectations")).to_contain_text("measured 15mm")
        expect(slider(page, "bore")).to_have_value("4")
        before = model_pixels(picture(page))
        asked = []
        page.on("request", lambda sent: sent.url.endswith("/build") and asked.append(sent.post_data_json["values"]))
        slider(page, "width").evaluate(
            "it => { for (let at = 79; at >= 20; at--) { it.value = at; it.dispatchEvent(new Event('input')) } }"
        )
        expect(page.locator("#outputs")).to_contain_text(f"{3000 + (490 - 60) * pi:.6g} mm³")
        assert [values["width"] for values in asked] == ["79mm", "20mm"]
        assert 10_000 < model_pixels(picture(page)) < before * 0.8
        page.click("#reset")
        expect(slider(page, "width")).to_have_value("40")


def test_a_mesh_is_drawn_picked_and_cut_open(view):
    with view("output ball = mesh(sphere(r=10)) - box(x=30, y=30, z=8..12)") as page:
        whole = picture(page)
        assert model_pixels(whole) > 10_000
        click_model(page)
        expect(page.get_by_text("triangles")).to_be_visible()
        page.click("#section")
        assert (picture(page) != whole).any()


def test_breaking_and_mending_the_file_keeps_the_model_and_the_camera(view, plan):
    with view(PLATE) as page:
        first = picture(page)
        page.mouse.move(500, 300)
        page.mouse.down()
        page.mouse.move(560, 330)
        page.mouse.up()
        turned = picture(page)
        assert (turned != first).any()

        plan.write_text(PLATE.replace("cylinder(d", "cylindre(d"))
        expect(page.locator("#banner")).to_contain_text("Out of date")
        expect(page.locator(".cm-line .error")).to_have_text("cylindre")
        expect(page.locator("#editor .note.error")).to_contain_text("cylinder")
        expect(page.locator("#download")).to_be_disabled()
        greyed = picture(page)
        assert model_pixels(greyed) == 0 and greyed.min() < 170

        plan.write_text(PLATE.replace("5..15", "6..15"))
        expect(page.locator(".pin.error")).to_be_in_viewport()
        page.get_by_text("Show what was built").click()
        assert model_pixels(picture(page)) > 10_000

        plan.unlink()
        expect(page.locator("#problems")).to_contain_text("there is no file")
        plan.write_text(PLATE)
        expect(page.locator("#banner")).to_be_hidden()
        assert (picture(page) == turned).all()


def test_a_librarys_edit_is_followed(view, plan):
    library = plan.with_name("lib.pac")
    library.write_text("fn side() -> Length { return 2mm }")
    with view('use "lib.pac"\noutput cube = box(x=side(), y=1, z=1)') as page:
        library.write_text("fn side() -> Length { return 7mm }")
        expect(page.locator("#outputs")).to_contain_text("7 mm³")
        library.write_text("fn side() -> Length { return 7deg }")
        expect(page.locator("#problems")).to_contain_text("lib.pac, line 1")


def test_faces_steps_section_and_hiding(view):
    with view(PLATE + "output pegs = repeat(box(x=4, y=4, z=5..9, at=(-14, 0)), 2, by=(28, 0, 0))") as page:
        page.context.grant_permissions(["clipboard-read", "clipboard-write"])
        page.get_by_role("button", name="Top").click()
        per_mm = page.locator("#canvas").bounding_box()["width"] / 1.12 / 40
        click_model(page, right=5 * per_mm)
        expect(page.locator("#face")).to_contain_text("Made by cylinder in boss, line 5")
        expect(page.locator(".cm-line .focus")).to_have_text("cylinder(d=14, z=5..15)")
        page.get_by_role("button", name="Copy").last.click()
        assert page.evaluate("navigator.clipboard.readText()") == "faces(side=Z)"
        click_model(page, right=14 * per_mm, down=20)
        expect(page.locator("#face b")).to_have_text("pegs[1]")

        page.get_by_label("Show pegs").uncheck()
        click_model(page, right=14 * per_mm, down=20)
        expect(page.locator("#face")).to_contain_text("Made by box in plate, line 4")

        page.keyboard.press("Escape")
        page.get_by_role("button", name="Iso").click()
        whole = picture(page)
        page.click("#section")
        assert (picture(page).max(axis=2) < 110).sum() > 1.5 * (whole.max(axis=2) < 110).sum()
        page.click("#section")

        page.click("[data-moment='part/0']")
        expect(page.locator("#moment")).to_contain_text(f"added {490 * pi:.6g} mm³")
        page.keyboard.press("ArrowRight")
        expect(page.locator("#moment")).to_contain_text(f"removed {135 * pi:.6g} mm³")
        slider(page, "bore").fill("2")
        expect(page.locator("#moment")).to_contain_text(f"removed {15 * pi:.6g} mm³")


def test_a_narrow_window_keeps_the_model_in_view(view, plan):
    steps = "".join(f"  |> drill(d=1, at=({x}, 12))\n" for x in range(-15, 16, 5))
    text = "\n" * 60 + PLATE.replace("expect", steps + "expect") + "output pin = cylinder(d=2, z=20..90)"
    with view(text, size=(420, 800)) as page:
        canvas = page.locator("#canvas").bounding_box()
        page.click("#section")
        page.click("#fit")
        page.click("#section-flip")
        tools = page.locator("#top").bounding_box()
        page.locator("#top").evaluate("tools => tools.style.visibility = 'hidden'")
        under, below = (picture(page, 0, 0)[part] for part in (slice(int(tools["height"]) + 10), slice(None)))
        assert model_pixels(under) == 0 < model_pixels(below)
        page.locator("#top").evaluate("tools => tools.style.visibility = ''")

        page.fill("#section-place", "-2.5")
        page.click("#tab-controls")
        page.get_by_label("Show part").focus()
        page.keyboard.press("Space")
        expect(page.get_by_label("Show part")).not_to_be_checked()
        slider(page, "bore").evaluate("it => { it.value = 3; it.dispatchEvent(new Event('input')) }")
        picture(page)
        expect(page.get_by_label("Show part")).to_be_focused()
        expect(page.locator("#section-place")).to_have_value("-2.5")

        page.click("#tab-plan")
        expect(page.locator("#later")).to_be_visible()
        page.click("[data-moment='pin/0']")
        expect(page.locator("#earlier")).to_be_visible()
        expect(page.locator(".cm-line.focused")).to_be_in_viewport()
        plan.write_text(text + " + nothing")
        expect(page.locator(".cm-line .error")).to_be_in_viewport()
        assert page.locator("#canvas").bounding_box() == canvas
        assert page.locator("#banner > span").bounding_box()["width"] > 300


def test_an_edit_that_makes_quite_another_model_brings_it_into_view(view, plan):
    with view("output cube = box(x=10, y=10, z=10)") as page:
        first = model_pixels(picture(page))
        for side in (300, 2):
            plan.write_text(f"output cube = box(x={side}, y={side}, z={side})")
            expect(page.locator("#outputs")).to_contain_text(f"{side} × {side}")
            assert model_pixels(picture(page)) == pytest.approx(first, rel=0.05)


ASSEMBLY = """plate = style(box(x=20, y=20, z=2), name="plate")
pegs = [style(move(cylinder(d=4, z=2..12), x=x), name="peg") for x in [-6mm, 6mm]]
output rig = concat([plate], assembly("pins", pegs))
output list = [{mark: "<b>P1</b>", area: 2cm2}, {mark: "P2", area: 5mm2}]
"""


def test_an_assemblys_parts_are_hidden_exploded_and_measured(view):
    with view(ASSEMBLY) as page:
        page.get_by_role("button", name="Top").click()
        page.click("#explode")
        page.get_by_text("3 parts").click()
        page.get_by_label("Show plate").uncheck()
        page.click("#fit")
        # Exploded by 0.8, the pegs stand at ±10.8, and fill the view's width.
        per_mm = page.locator("#canvas").bounding_box()["width"] / 1.12 / 25.6
        assert model_pixels(picture(page)) == pytest.approx(8 * pi * per_mm**2, rel=0.1)
        page.click("#measure")
        click_model(page, right=-10.8 * per_mm, down=20)
        expect(page.locator("#measurement")).to_contain_text("another")
        click_model(page, right=10.8 * per_mm, down=20)
        expect(page.locator("#measurement")).to_contain_text("Least distance8 mm")
        assert page.locator("#span-line").bounding_box()["width"] == pytest.approx(17.6 * per_mm, abs=12)
        page.get_by_text("pins", exact=True).click()
        page.get_by_label("Show peg").first.uncheck()
        expect(page.get_by_label("Show pins")).to_be_checked(indeterminate=True)
        assert model_pixels(picture(page)) == pytest.approx(4 * pi * per_mm**2, rel=0.1)

        page.get_by_role("button", name="2 rows").click()
        expect(page.locator("th, td")).to_have_text(["mark", "area (mm2)", "<b>P1</b>", "200", "P2", "5"])


def test_downloads_have_the_sliders_values(view, browser, tmp_path):
    def download(name):
        page.click("#download")
        with page.expect_download() as started:
            page.locator("#formats").get_by_text(name, exact=True).click()
        started.value.save_as(path := tmp_path / started.value.suggested_filename)
        return path

    with view(PLATE) as page:
        slider(page, "width").fill("70")
        assert trimesh.load(download("STL")).extents == pytest.approx([70, 30, 15])
        for name, start in {"STEP": b"ISO-10303", "Rhino": b"3D Geom", "3MF": b"PK", "glTF": b"glTF"}.items():
            assert download(name).read_bytes().startswith(start)
        expect(page.locator("#formats button:disabled b")).to_have_text(["DXF", "SVG", "Workbook", "CSV"])
        report = download("Report")
    with opened(browser, report.as_uri()) as page:
        expect(page.locator("#outputs")).to_contain_text("70 × 30 × 15 mm")
        expect(page.locator("#save")).to_be_hidden()
        assert model_pixels(picture(page)) > 10_000
        page.click("[data-moment='part/1']")
        expect(page.locator("#moment")).to_contain_text(f"removed {135 * pi:.6g} mm³")


def test_a_download_holds_the_outputs_that_are_ticked(view):
    with view('output a = [{mark: "A"}]\noutput b = [{mark: "B"}]\noutput cube = box(x=1, y=1, z=1)') as page:
        page.click("#download")
        for name in ("a", "cube"):
            page.locator("#formats").get_by_label(name, exact=True).uncheck()
        expect(page.locator("#formats button:enabled b")).to_have_text(["Workbook", "CSV", "Report"])
        with page.expect_download() as started:
            page.locator("#formats").get_by_text("CSV", exact=True).click()
        assert started.value.path().read_text().split() == ["mark", "B"]


def assert_markup_is_text(page):
    click_model(page, down=40)
    expect(page).to_have_title(MARKUP)
    for selector in ("#title", ".parameter > .dim", "option:checked", "#face b"):
        expect(page.locator(selector)).to_have_text(MARKUP)
    for selector in ("#outputs", "#expectations", "#editor", "#face .facts"):
        expect(page.locator(selector)).to_contain_text(MARKUP)
    expect(line(page, 2).locator(".comment")).to_have_text(f"# {MARKUP}")
    assert page.locator("img[src=x]").count() == 0


def test_markup_in_a_plan_stays_text(view, browser, plan, tmp_path):
    with view(MARKED_UP) as page:
        assert_markup_is_text(page)
        page.get_by_label("finish", exact=True).select_option("plain")
        for selector in ("#banner", ".note"):
            expect(page.locator(selector)).to_contain_text(MARKUP)
        assert page.locator("img[src=x]").count() == 0
    result = CliRunner().invoke(main, ["run", str(plan), "-o", str(tmp_path / "report.html"), "--no-daemon"])
    assert result.exit_code == 0
    with opened(browser, (tmp_path / "report.html").as_uri()) as page:
        assert_markup_is_text(page)


def test_without_the_key_the_page_shows_nothing_of_the_plan(browser, plan, url):
    plan.write_text(PLATE)
    with opened(browser, url) as page:
        expect(page.locator("#banner")).to_contain_text("key is missing")
        expect(page.locator(".cm-content")).to_have_text("")


def test_the_drawing_follows_the_sliders_and_can_be_downloaded(view, tmp_path):
    def texts():
        expect(page.locator("#sheets-words")).to_have_text("1 sheet")
        sheet = ElementTree.fromstring(b64decode(page.get_attribute("#pages img", "src").partition(",")[2]))
        return [text.text for text in sheet.findall(".//{*}text")]

    with view(PLATE) as page:
        page.click("#show-sheets")
        assert "30" in texts() and "70" not in texts()
        assert page.locator("#pages img").evaluate("image => image.decode().then(() => image.naturalWidth)") > 1000
        before = page.get_attribute("#pages img", "src")
        slider(page, "width").fill("70")
        expect(page.locator("#pages img")).not_to_have_attribute("src", before)
        assert "70" in texts()
        with page.expect_download() as started:
            page.locator("#sheet-formats").get_by_text("PDF").click()
        started.value.save_as(tmp_path / "plate.pdf")
        assert "70" in PdfDocument(tmp_path / "plate.pdf")[0].get_textpage().get_text_bounded().split()
        page.keyboard.press("Escape")
        expect(page.locator("#sheets")).to_be_hidden()
