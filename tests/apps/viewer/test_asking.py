"""Asking for a part or a change from the page, with a scripted model on loopback."""

import threading
from contextlib import contextmanager
from io import BytesIO
from math import pi

import pytest
from PIL import Image
from playwright.sync_api import expect

from pacdsl.agents.record import saved_objective
from tests.agents import scripted
from tests.agents.scripted import Script, edit, images_of, text_of, verdict
from tests.apps.viewer.browsing import click_model, line, slider, type_after
from tests.apps.viewer.samples import MARKUP, PLATE


@pytest.fixture
def answering(monkeypatch):
    @contextmanager
    def serve(*replies):
        script = Script(*replies)
        with script.serving() as address:
            monkeypatch.setenv("ANTHROPIC_BASE_URL", address)
            yield script
        assert script.replies == []

    return serve


def send(page, words):
    page.click("#tab-ask")
    page.fill("#words", words)
    page.keyboard.press("Enter")


def choose(page, name):
    page.locator("#decision").get_by_role("button", name=name).click()


def test_a_new_plan_starts_empty_and_is_written_only_when_accepted(view, plan, answering):
    sketch = BytesIO()
    Image.new("RGB", (8, 8)).save(sketch, "PNG")
    with answering(scripted.plan(PLATE, MARKUP), verdict()) as script, view(None) as page:
        expect(page.locator("#status")).to_have_text("Empty")
        page.set_input_files("#pictures", {"name": "notes.png", "mimeType": "image/png", "buffer": b"no"})
        send(page, "a plate")
        expect(page.locator("#conversation")).to_contain_text("notes.png can't be read")
        page.set_input_files("#pictures", {"name": "a.png", "mimeType": "image/png", "buffer": sketch.getvalue()})
        send(page, "a plate with a boss")
        expect(page.locator("#outputs")).to_contain_text("40 × 30 × 15 mm")
        for words in (MARKUP, "+output part", "building", "I say continue"):
            expect(page.locator("#conversation")).to_contain_text(words)
        assert [path.name for path in plan.parent.iterdir()] == [".pacdsl"] and len(images_of(script.requests[0])) == 1
        choose(page, "Accept")
        expect(page.locator("#toast")).to_contain_text("Saved")
    assert (plan.read_text(), saved_objective(plan).request) == (PLATE, "a plate with a boss")


def test_a_change_is_shown_as_text_and_material_and_keeps_other_edits(view, plan, answering):
    replies = edit("d=14", "d=12"), verdict("abort", question="Thinner still?"), edit("d=12", "d=10"), verdict()
    with answering(*replies) as script, view(PLATE.replace("\n", "\r\n")) as page:
        type_after(page, 4, "  # unsaved")
        expect(page.locator("#status")).to_have_text("No problems")
        click_model(page)
        expect(page.locator("#face")).to_contain_text("cylinder in boss")
        send(page, "make this thinner")
        expect(page.locator("#decision")).to_contain_text("has a question")
        assert "`faces(d=14)` in `part`" in (asked := text_of(script.requests[0])) and "# unsaved" in asked
        send(page, "yes")
        expect(page.locator("#decision")).to_contain_text("accepted by the Critic")
        page.reload()
        expect(page.locator(".diff .added")).to_have_text("+boss = cylinder(d=10, z=5..15)")
        removed = page.locator("#moment .removed")
        assert float(removed.inner_text().split()[2]) == pytest.approx(240 * pi, rel=0.01)
        assert plan.read_text() == PLATE

        plan.write_bytes(plan.read_bytes().replace(b"Plate", b"Base"))
        page.click("#tab-plan")
        expect(line(page, 1)).to_contain_text("Base")
        page.click("#tab-ask")
        choose(page, "Accept")
        expect(page.locator("#toast")).to_contain_text("Saved")
    wanted = PLATE.replace("Plate", "Base").replace("d=14", "d=10").replace("z=5)", "z=5)  # unsaved")
    assert plan.read_bytes() == wanted.replace("\n", "\r\n").encode()


def test_a_proposals_new_default_is_shown_although_its_slider_was_moved(view, answering):
    with answering(edit("= 40mm", "= 70mm"), verdict()) as script, view(PLATE) as page:
        slider(page, "width").fill("50")
        send(page, "wider")
        expect(page.locator("#outputs")).to_contain_text("70 × 30 × 15 mm")
        assert "`width = 50mm`" in text_of(script.requests[0])
        slider(page, "width").fill("60")
        expect(page.locator("#outputs")).to_contain_text("60 × 30 × 15 mm")
        choose(page, "Discard")
        expect(page.locator("#status")).to_have_text("No problems")


def test_a_run_can_be_stopped_while_the_model_is_silent_and_then_discarded(view, plan, answering):
    asked, over = threading.Event(), threading.Event()

    def silent():
        asked.set()
        over.wait(60)
        return verdict()

    with answering(edit("d=14", "d=12"), silent), view(PLATE) as page:
        send(page, "thinner")
        expect(page.locator("#conversation")).to_contain_text("Critic, judging")
        expect(page.locator(".diff .added")).to_contain_text("d=12")
        assert asked.wait(60)
        page.click("#stop")
        expect(page.locator("#decision")).to_contain_text("stopped before its end")
        over.set()
        choose(page, "Discard")
        expect(page.locator("#status")).to_have_text("No problems")
    assert plan.read_text() == PLATE and not list(plan.parent.glob("*.draft.pac"))


def test_with_no_key_the_panel_says_what_to_set(view, monkeypatch):
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    with view(PLATE) as page:
        page.click("#tab-ask")
        expect(page.locator("#conversation")).to_contain_text("set ANTHROPIC_API_KEY")
        expect(page.locator("#words")).to_be_disabled()
        expect(page.locator("#status")).to_have_text("No problems")
