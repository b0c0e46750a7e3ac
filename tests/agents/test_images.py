from base64 import b64decode
from io import BytesIO

import pytest
from PIL import Image

from pacdsl.agents import images, runs
from pacdsl.agents.settings import Settings
from pacdsl.dsl.diagnostics import Fault
from tests.agents.scripted import PLATE, Script, edit, failure, images_of, plan, verdict


def prepared(path):
    (content,) = images.prepare([path]).values()
    return Image.open(BytesIO(content))


def test_a_photograph_is_turned_upright_shrunk_and_stripped(tmp_path):
    exif = Image.Exif()
    exif[0x0112], exif[0x010F] = 6, "a camera"
    Image.new("RGB", (3136, 1000)).save(tmp_path / "photo.jpg", exif=exif)
    picture = prepared(tmp_path / "photo.jpg")
    assert (picture.size, dict(picture.getexif())) == ((500, 1568), {})


@pytest.mark.parametrize(
    ("mode", "colour", "level"), [("RGBA", (0, 0, 0, 0), 255), ("I;16", 128 * 257, 128), ("1", 0, 0)]
)
def test_a_sketch_keeps_its_tones(tmp_path, mode, colour, level):
    Image.new(mode, (8, 8), colour).save(tmp_path / "sketch.png")
    assert prepared(tmp_path / "sketch.png").getpixel((4, 4)) == pytest.approx((level,) * 3, abs=2)


@pytest.mark.parametrize(
    ("content", "words"), [(None, "No such file"), (b"", "not an image"), (b"\x89PNG\r\n\x1a\n0", "damaged")]
)
def test_what_is_no_image_is_refused(tmp_path, content, words):
    if content is not None:
        (tmp_path / "sketch.png").write_bytes(content)
    with pytest.raises(Fault, match=words):
        images.prepare([tmp_path / "sketch.png"])


def test_too_many_pixels_are_refused_unread(tmp_path):
    Image.new("1", (10_000, 10_000)).save(tmp_path / "huge.png")
    with pytest.raises(Fault, match="past the limit"):
        images.prepare([tmp_path / "huge.png"])


def test_both_models_see_it_even_after_it_is_gone(tmp_path, small_pictures):
    sketch, path = tmp_path / "sketch.png", tmp_path / "plate.pac"
    Image.new("RGB", (30, 20), "red").save(sketch)
    script = Script(failure(401), plan(PLATE), verdict(), edit('"Plate"', '"Lid"'), verdict())
    first = runs.make("like this", path, Settings(), script.around(), pictures=[sketch])
    sketch.unlink()
    assert runs.resume(first.saved, script.around()).ok
    assert runs.revise(path, "call it a lid", Settings(), script.around(yes=True)).ok
    for request in script.requests:
        assert Image.open(BytesIO(b64decode(images_of(request)[0]["data"]))).size == (30, 20)


def test_a_picture_that_was_drawn_on_and_given_back_is_never_replaced(tmp_path, small_pictures):
    (path := tmp_path / "plate.pac").write_text(PLATE)
    (marked := tmp_path / "out/plate.png").parent.mkdir()
    Image.new("RGB", (8, 8), "red").save(marked)
    theirs = marked.read_bytes()
    for pictures, change in (([marked], edit("= 5mm", "= 6mm")), ([], edit("= 6mm", "= 7mm"))):
        around = Script(change, verdict(allowed_changes=[1])).around(yes=True)
        outcome = runs.revise(path, "thicker", Settings(mode="no-vision"), around, pictures=pictures)
        assert outcome.ok and marked.read_bytes() == theirs and marked.with_name("plate.2.png") in outcome.files
