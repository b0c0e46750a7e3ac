"""Driving the page in a browser."""

from contextlib import contextmanager
from io import BytesIO

import numpy as np
from PIL import Image
from playwright.sync_api import expect

PATIENCE_MILLISECONDS = 60_000
expect.set_options(timeout=PATIENCE_MILLISECONDS)


@contextmanager
def opened(browser, address, size=(1200, 700)):
    """Fails on an uncaught error, an alert, a refusal by the page's own policy, or a request for anything else."""
    page, wrong = browser.new_page(viewport={"width": size[0], "height": size[1]}, reduced_motion="reduce"), []
    page.set_default_timeout(PATIENCE_MILLISECONDS)
    page.on("pageerror", wrong.append)
    page.on("dialog", lambda dialog: (dialog.type == "beforeunload" or wrong.append(dialog), dialog.accept()))
    page.on("console", lambda line: line.type == "error" and "Failed to load" not in line.text and wrong.append(line))
    page.on("request", lambda sent: sent.url.startswith((address.partition("#")[0], "data:")) or wrong.append(sent))
    with page:
        page.goto(address)
        settled(page)
        yield page
    assert not wrong


def settled(page):
    expect(page.locator("#status[data-state]:not([data-state=busy])")).to_be_visible()


def picture(page, top=150, bottom=150):
    """The model's view without so much of its top and bottom, where the toolbar and the cards are."""
    settled(page)
    page.evaluate("new Promise(requestAnimationFrame)")
    box = page.locator("#canvas").bounding_box()
    clip = {"x": box["x"], "y": box["y"] + top, "width": box["width"], "height": box["height"] - top - bottom}
    return np.asarray(Image.open(BytesIO(page.screenshot(clip=clip))).convert("RGB")).astype(int)


def model_pixels(image):
    """The model is blue, and all else is grey."""
    return int((image[..., 2] - image[..., 0] > 22).sum())


def click_model(page, right=0, down=0):
    box = page.locator("#canvas").bounding_box()
    page.mouse.click(box["x"] + box["width"] / 2 + right, box["y"] + box["height"] / 2 + down)


def slider(page, name):
    return page.get_by_role("slider", name=name, exact=True)


def field(page, name):
    return page.get_by_role("spinbutton", name=name, exact=True)


def line(page, number):
    return page.locator(".cm-line").nth(number - 1)


def type_after(page, number, keys):
    """At the end of that line of the plan."""
    line(page, number).click(position={"x": 8, "y": 8})
    page.keyboard.press("End")
    page.keyboard.press("End")
    page.keyboard.insert_text(keys)
