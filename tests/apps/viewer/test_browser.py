"""The page in headless Chromium. PACDSL_BROWSER names the program if it isn't on PATH."""

import os
import shutil
from contextlib import contextmanager
from io import BytesIO
from math import pi

import numpy as np
import pytest
import trimesh
from click.testing import CliRunner
from PIL import Image
from playwright.sync_api import expect, sync_playwright

from pacdsl.apps.cli import main
from pacdsl.apps.server.listener import Address
from pacdsl.apps.viewer.routes import viewer_server
from pacdsl.runtimes.worker.settings import base_request
from tests.apps.server.serving import running
from tests.apps.viewer.samples import MARKED_UP, MARKUP, PLATE

FLAGS = ["--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync"]
PATIENCE_MILLISECONDS = 60_000
expect.set_options(timeout=PATIENCE_MILLISECONDS)


@pytest.fixture(scope="module")
def browser():
    names = (os.environ.get("PACDSL_BROWSER", "chromium"), "chromium-browser", "google-chrome")
    program = next(filter(None, map(shutil.which, names)), None)
    assert program, "install Chromium, or set PACDSL_BROWSER"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=[*FLAGS, "--enable-unsafe-swiftshader"])


@pytest.fixture(scope="module")
def plan(tmp_path_factory):
    return tmp_path_factory.mktemp("viewed") / "plate.pac"


@pytest.fixture(scope="module")
def url(plan):
    with running(viewer_server(plan, plan.parent, base_request(), Address(key="sesame"))) as url:
        yield url + "/"


@contextmanager
def opened(browser, address):
    """Fails on an uncaught error, a dialog, a refusal by the page's own policy, or a request for anything else."""
    page, wrong = browser.new_page(viewport={"width": 1200, "height": 700}), []
    page.set_default_timeout(PATIENCE_MILLISECONDS)
    page.on("pageerror", wrong.append)
    page.on("dialog", lambda dialog: (wrong.append(dialog), dialog.dismiss()))
    page.on("console", lambda line: line.type == "error" and "Failed to load" not in line.text and wrong.append(line))
    page.on("request", lambda sent: sent.url.startswith((address.partition("#")[0], "data:")) or wrong.append(sent))
    with page:
        page.goto(address)
        settled(page)
        yield page
    assert not wrong


@pytest.fixture
def view(browser, plan, url):
    def open_with(text, start=""):
        plan.write_bytes(text.encode())
        return opened(browser, f"{url}#key=sesame{start}")

    return open_with


def settled(page):
    expect(page.locator("#status[data-state]:not([data-state=busy])")).to_be_visible()


def picture(page):
    """The middle of the model's view, clear of the toolbar and the cards."""
    settled(page)
    page.evaluate("new Promise(requestAnimationFrame)")
    box = page.locator("#canvas").bounding_box()
    clip = {"x": box["x"], "y": box["y"] + 150, "width": box["width"], "height": box["height"] - 300}
    return np.asarray(Image.open(BytesIO(page.screenshot(clip=clip))).convert("RGB")).astype(int)


def model_pixels(image):
    """The model is blue, and all else is grey."""
    return int((image[..., 2] - image[..., 0] > 22).sum())


def click_model(page, right=0, down=0):
    box = page.locator("#canvas").bounding_box()
    page.mouse.click(box["x"] + box["width"] / 2 + right, box["y"] + box["height"] / 2 + down)


def slider(page, name):
    return page.get_by_role("slider", name=name, exact=True)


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
        assert [each["width"] for each in asked] == ["79mm", "20mm"]
        assert 10_000 < model_pixels(picture(page)) < before * 0.8
        page.click("#reset")
        expect(slider(page, "width")).to_have_value("40")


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
        expect(page.locator(".line .error")).to_have_text("cylindre")
        expect(page.locator(".entry:has([data-line='5']) .note")).to_contain_text("cylinder")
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
        expect(page.locator(".line .focus").first).to_have_text("cylinder")
        page.get_by_role("button", name="Copy").click()
        assert page.evaluate("navigator.clipboard.readText()") == "faces(side=Z)"
        click_model(page, right=14 * per_mm)
        expect(page.locator("#face b")).to_have_text("pegs[1]")

        page.get_by_label("Show pegs").uncheck()
        click_model(page, right=14 * per_mm)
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


def test_save_writes_the_defaults_and_never_over_a_newer_edit(view, plan):
    extras = (
        'param lid: Bool = false\nparam tag: Text = "a"\nparam grade: Int = 1 in [1, 2]\nparam at: Point2 = (0, 0)\n'
    )
    text = "\ufeff" + (PLATE + extras).replace("\n", "\r\n")
    with view(text) as page:
        slider(page, "width").fill("55")
        page.get_by_role("spinbutton", name="bore").fill("7.25")
        page.get_by_label("lid", exact=True).check()
        page.get_by_label("tag", exact=True).fill('say "b"')
        page.get_by_label("at", exact=True).fill("(1, 2)")
        page.get_by_label("grade", exact=True).select_option("2")
        page.keyboard.press("Enter")
        page.click("#save")
        expect(page.locator("#toast")).to_contain_text("Saved")
        for old, new in {"40mm": "55mm", "6": "7.25", "false": "true", '"a"': r'"say \"b\""', "1": "2"}.items():
            text = text.replace(f" = {old}", f" = {new}")
        text = text.replace("(0, 0)", "(1, 2)")
        assert plan.read_bytes() == text.encode()
        expect(page.locator("#save")).to_be_disabled()

        slider(page, "width").fill("60")
        slider(page, "bore").fill("3")
        newer = text.replace("7.25", "8").encode()
        page.route("**/api/save", lambda route: (plan.write_bytes(newer), route.continue_()))
        page.click("#save")
        expect(page.locator("#toast")).to_contain_text("edited elsewhere")
        assert plan.read_bytes() == newer
        expect(slider(page, "bore")).to_have_value("8")
        expect(slider(page, "width")).to_have_value("60")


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
        expect(page.locator("#formats button:disabled b")).to_have_text(["DXF", "SVG"])
        report = download("Report")
    with opened(browser, report.as_uri()) as page:
        expect(page.locator("#outputs")).to_contain_text("70 × 30 × 15 mm")
        expect(page.locator("#save")).to_be_hidden()
        assert model_pixels(picture(page)) > 10_000
        page.click("[data-moment='part/1']")
        expect(page.locator("#moment")).to_contain_text(f"removed {135 * pi:.6g} mm³")


def assert_markup_is_text(page):
    click_model(page, down=40)
    expect(page).to_have_title(MARKUP)
    for selector in ("#title", ".parameter > .dim", "option:checked", "#face b"):
        expect(page.locator(selector)).to_have_text(MARKUP)
    for selector in ("#outputs", "#expectations", "[data-line='2']", "#face .facts"):
        expect(page.locator(selector)).to_contain_text(MARKUP)
    expect(page.locator("[data-line='2'] .comment")).to_have_text(f"# {MARKUP}")
    assert page.locator("img").count() == 0


def test_markup_in_a_plan_stays_text(view, browser, plan, tmp_path):
    with view(MARKED_UP) as page:
        assert_markup_is_text(page)
        page.get_by_label("finish", exact=True).select_option("plain")
        for selector in ("#banner", ".note"):
            expect(page.locator(selector)).to_contain_text(MARKUP)
        assert page.locator("img").count() == 0
    result = CliRunner().invoke(main, ["run", str(plan), "-o", str(tmp_path / "report.html"), "--no-daemon"])
    assert result.exit_code == 0
    with opened(browser, (tmp_path / "report.html").as_uri()) as page:
        assert_markup_is_text(page)


def test_without_the_key_the_page_shows_nothing_of_the_plan(browser, plan, url):
    plan.write_text(PLATE)
    with opened(browser, url) as page:
        expect(page.locator("#banner")).to_contain_text("key is missing")
        expect(page.locator("#lines")).to_be_empty()
