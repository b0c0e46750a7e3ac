"""Changing a plan from the page: its fields, its editor, and saving."""

from math import pi

from playwright.sync_api import expect

from tests.apps.viewer.browsing import field, line, settled, slider, type_after
from tests.apps.viewer.samples import PLATE


def volume(width=40, bore=6):
    return f"{150 * width + (490 - 15 * bore**2 / 4) * pi:.6g} mm³"


def enter(page, name, text):
    field(page, name).fill(text)
    page.keyboard.press("Enter")


def test_a_field_is_read_by_the_language_and_keeps_its_last_good_value(view):
    with view(PLATE) as page:
        enter(page, "bore", "7.3")
        expect(page.locator("#outputs")).to_contain_text(volume(bore=7.3))
        for wrong, why in {"abc": "not defined", "2,5": "no , in it", "1in": "outside"}.items():
            enter(page, "bore", wrong)
            expect(page.locator(".refusal:visible")).to_contain_text(why)
            expect(field(page, "bore")).to_have_value("7.3")
        enter(page, "width", "1in")
        expect(field(page, "width")).to_have_value("25.4")
        expect(page.locator("#outputs")).to_contain_text(volume(25.4, 7.3))
        page.keyboard.press("ArrowUp")
        expect(page.locator("#outputs")).to_contain_text(volume(26.4, 7.3))


def test_save_writes_the_defaults_and_never_over_a_newer_edit(view, plan):
    extras = (
        'param lid: Bool = false\nparam tag: Text = "a"\nparam grade: Int = 1 in [1, 2]\nparam at: Point2 = (0, 0)\n'
    )
    text = "\ufeff" + (PLATE + extras).replace("\n", "\r\n")
    with view(text) as page:
        slider(page, "width").fill("55")
        page.get_by_label("lid", exact=True).check()
        page.get_by_label("tag", exact=True).fill('say "b"')
        page.get_by_label("at", exact=True).fill("(1, 2)")
        page.get_by_label("grade", exact=True).select_option("2")
        field(page, "bore").fill("7.25")
        page.keyboard.press("Control+s")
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


def test_the_first_click_saves_only_what_builds_and_undoes_no_later_move(view, plan):
    text = PLATE + "expect volume(part) < 10000\n"
    with view(text) as page:
        field(page, "width").fill("80")
        box = page.locator("#save").bounding_box()
        page.mouse.click(box["x"] + 9, box["y"] + 9)
        expect(page.locator("#toast")).to_contain_text("with these values the plan has an error")
        assert plan.read_text() == text

        slider(page, "width").fill("50")
        page.route("**/api/save", lambda route: (slider(page, "width").fill("40"), route.continue_()))
        page.click("#save")
        expect(line(page, 2)).to_contain_text("= 50mm")
        expect(page.locator(".parameter.changed")).to_contain_text("width")
        settled(page)
        expect(page.locator("#outputs")).to_contain_text(volume(40))


def test_a_file_that_cannot_be_read_stays_an_error(view, plan):
    with view(PLATE) as page:
        for spoil, why in ((lambda: plan.write_bytes(b"# caf\xe9"), "not UTF-8"), (plan.unlink, "there is no file")):
            spoil()
            expect(page.locator("#banner")).to_contain_text(why)
            slider(page, "width").fill("60")
            page.click("#reset")
            settled(page)
            expect(page.locator("#banner")).to_contain_text(why)
            expect(page.locator("#download")).to_be_disabled()
            expect(page.locator("#sheet-formats button")).to_be_disabled()
        page.reload()
        expect(page.locator("#banner")).to_contain_text("there is no file")
        page.click("#save-text")
        expect(page.locator("#status")).to_have_text("No problems")
        assert plan.read_text() == PLATE


def test_edits_here_and_elsewhere_are_both_kept_even_through_a_reload(view, plan):
    with view(PLATE) as page:
        type_after(page, 4, "  # mine")
        slider(page, "bore").fill("3")
        page.click("#theme")
        page.reload()
        expect(page.locator("#outputs")).to_contain_text(volume(bore=3))
        expect(page.locator("html")).to_have_attribute("data-theme", "dark")
        plan.write_text(theirs := PLATE.replace("d=14", "d=12"))
        expect(line(page, 5)).to_contain_text("d=12")
        page.keyboard.press("Control+s")
        expect(page.locator("#toast")).to_contain_text("Saved")
        both = theirs.replace("z=5)", "z=5)  # mine")
        assert plan.read_text() == both

        type_after(page, 4, " too")
        plan.write_text(both.replace("y=30", "y=32"))
        expect(page.locator("#toast")).to_contain_text("the same lines")
        for version in ("y=30, z=5)  # mine too", "y=32, z=5)  # mine"):
            expect(page.locator("#editor")).to_contain_text(version)
        page.keyboard.press("Control+s")
        expect(page.locator("#toast")).to_contain_text("still have two versions")
        page.get_by_text("Keep the first").click()
        page.keyboard.press("Control+s")
        expect(page.locator("#toast")).to_contain_text("Saved")
        assert plan.read_text() == both.replace("# mine", "# mine too")


def test_the_editor_completes_explains_checks_and_fixes(view, plan):
    with view(PLATE) as page:
        type_after(page, 8, '\ntag = "😀" + str(volume(')
        page.keyboard.type("sphe")
        expect(page.locator(".cm-tooltip-autocomplete [aria-selected]")).to_contain_text("sphere")
        page.wait_for_timeout(100)
        page.keyboard.press("Tab")
        page.keyboard.insert_text("(d=2 mm)))")
        expect(page.locator("#editor .note.error")).to_contain_text("without a space")
        page.locator("#editor .note.error").get_by_text("Fix").click()
        expect(line(page, 9)).to_have_text('tag = "😀" + str(volume(sphere(d=2mm)))')
        line(page, 4).locator(".call").hover()
        expect(page.locator(".explanation pre").first).to_contain_text("box(")
        page.mouse.move(0, 0)

        expect(page.locator("#editor .note.warning")).to_contain_text("unused")
        type_after(page, 9, " # A note under a line leaves its end alone.")
        expect(line(page, 10)).to_have_text("output part")
        type_after(page, 9, "\noutput wall = 1mm2 / (9mm - bore)")
        expect(page.locator("#editor .note.warning").last).to_contain_text("divides by zero")
        assert plan.read_text() == PLATE
