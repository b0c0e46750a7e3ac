from base64 import b64decode
from io import BytesIO

import numpy as np
import pytest
from PIL import Image

from pacdsl.agents import images, limits, runs
from pacdsl.agents.settings import Settings
from pacdsl.dsl.diagnostics import Fault
from tests.agents.scripted import PLATE, Script, call, edit, failure, images_of, plan, text_of, tools, verdict


def opened(source):
    return Image.open(BytesIO(b64decode(source["data"])))


def prepared(path):
    return opened(images.blocks(images.prepare([path]))[1]["source"])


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
        assert opened(images_of(request)[0]).size == (30, 20)


def test_a_picture_that_was_drawn_on_and_given_back_is_never_replaced(tmp_path, small_pictures):
    (path := tmp_path / "plate.pac").write_text(PLATE)
    (marked := tmp_path / "out/plate.png").parent.mkdir()
    Image.new("RGB", (8, 8), "red").save(marked)
    theirs = marked.read_bytes()
    for pictures, change in (([marked], edit("= 5mm", "= 6mm")), ([], edit("= 6mm", "= 7mm"))):
        around = Script(change, verdict(allowed_changes=[1])).around(yes=True)
        outcome = runs.revise(path, "thicker", Settings(mode="no-vision"), around, pictures=pictures)
        assert outcome.ok and marked.read_bytes() == theirs and marked.with_name("plate.2.png") in outcome.files


def zoomed(folder, scan, *calls):
    """The Critic's request that answers these calls."""
    scan.save(folder / "scan.png", compress_level=1)
    (folder / "plate.pac").write_text(PLATE)
    script = Script(tools(*calls), verdict())
    runs.critique(
        folder / "plate.pac", "this", Settings(mode="no-vision"), script.around(), pictures=[folder / "scan.png"]
    )
    return script.requests[1]


def test_the_critic_can_zoom_into_detail_that_it_was_not_sent(tmp_path):
    scan = np.full((400, 4000), 255, np.uint8)
    scan[200:300, 3000:3200:2] = 0
    calls = [call("zoom", region=[0.75, 0.5, 0.8, 0.75], turn=90), call("zoom", image=2, region=[0, 0, 1, 1])]
    calls += [
        call("zoom", region=region) for region in ([0.5, 0, 0.5, 1], [0, 0, 900, 700], [0.5, 0.5, 0.5001, 0.5001])
    ]
    request = zoomed(tmp_path, Image.fromarray(scan), *calls)
    whole, part, speck = (np.asarray(opened(sent).convert("L")).astype(int) for sent in images_of(request))
    assert np.ptp(whole[98, 1185:1245]) < 40
    assert (part.shape, np.count_nonzero(np.diff(part[:, 200] > 128)), speck.shape) == ((800, 400), 199, (4, 4))
    for words in ("There is no image 2", "left must be less than right", "less than or equal to 1"):
        assert words in text_of(request)


def test_pictures_stop_before_the_request_is_too_large(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MESSAGE_BYTES", 400_000)
    noise = Image.fromarray(np.random.default_rng(1).integers(0, 256, (150, 150), np.uint8))
    request = zoomed(tmp_path, noise, *[call("zoom", region=[0, 0, 1, 1]) for _ in range(6)])
    assert 1 < len(images_of(request)) < 7 and "no room for more pictures" in text_of(request)


def test_a_big_endian_scan_keeps_its_tones(tmp_path):
    Image.frombytes("I;16B", (8, 8), np.full(64, 20_000, ">u2").tobytes()).save(tmp_path / "scan.tif")
    assert prepared(tmp_path / "scan.tif").getpixel((4, 4)) == pytest.approx((20_000 / 257,) * 3, abs=2)


@pytest.mark.parametrize("name", ["plate.png", "plate.png:plate"])
def test_a_picture_is_refused_as_a_file_to_write_before_any_call(tmp_path, name):
    Image.new("RGB", (8, 8), "red").save(sketch := tmp_path / "plate.png")
    script, path, files = Script(failure(401)), tmp_path / "part.pac", [tmp_path / name]
    with pytest.raises(Fault, match="an image that you gave"):
        runs.make("like this", path, Settings(), script.around(), pictures=[sketch], files=files)
    stopped = runs.make("like this", path, Settings(), script.around(), pictures=[sketch])
    with pytest.raises(Fault, match="an image that you gave"):
        runs.resume(stopped.saved, script.around(), files=files)


def test_a_picture_that_is_named_like_an_output_is_kept(tmp_path, small_pictures):
    Image.new("RGB", (8, 8), "red").save(sketch := tmp_path / "plate.png")
    theirs, around = sketch.read_bytes(), Script(plan("output plate = box(x=1, y=2, z=3)\n")).around()
    settings, files = Settings(mode="one-shot"), [tmp_path / "{output}.png"]
    outcome = runs.make("like this", tmp_path / "part.pac", settings, around, pictures=[sketch], files=files)
    assert ([problem.code for problem in outcome.problems], sketch.read_bytes()) == (["output-is-input"], theirs)
