"""Reading the images that the user names."""

import base64
import io
import os
import random
from contextlib import suppress

import pytest
from PIL import ExifTags, Image

from madcap_tui.core.errors import UsageError
from tests.store.attaching import attach, left_out, picture, unread, write

pytestmark = pytest.mark.usefixtures("project")

KINDS = ["png", "jpeg", "gif", "webp"]


def as_sent(data):
    (image,) = attach(piped=data).images
    return Image.open(io.BytesIO(base64.b64decode(image.data)))


def saved(bitmap, **saving):
    bitmap.save(buffer := io.BytesIO(), "png", **saving)
    return buffer.getvalue()


def noise(side, seed=0):
    return Image.frombytes("RGB", (side, side), random.Random(seed).randbytes(3 * side * side))


@pytest.mark.parametrize("kind", KINDS)
def test_an_image_is_known_by_its_bytes_and_marked_as_unchecked(kind):
    write({"shot": picture(kind=kind)})
    attachments = attach("shot")
    assert attachments.images[0].media_type == ("image/jpeg" if kind == "jpeg" else "image/png")
    assert [(line.outcome, line.detail) for line in attachments.receipt] == [
        ("sent", "image, 300x200; not checked for secrets")
    ]


def test_an_image_in_a_folder_is_sent_only_if_it_is_named_too():
    write({"ui/a.png": picture(), "ui/b.png": picture("blue"), "ui/a.css": "a {}"})
    attachments = attach("ui", "ui/b.png")
    assert (len(attachments.images), left_out(attachments)) == (1, {"ui/a.png": "image"})


@pytest.mark.parametrize("kind", ["jpeg", "png", "webp"])
def test_a_photo_is_turned_upright_and_loses_its_metadata(kind):
    exif = Image.Exif()
    exif.update({ExifTags.Base.Orientation: 6, ExifTags.Base.Artist: "at home"})
    sent = as_sent(picture(kind=kind, exif=exif, comment="at home"))
    assert sent.size == (200, 300)
    assert b"at home" not in sent.fp.getvalue()


@pytest.mark.parametrize(("ink", "ground"), [("black", (255, 255, 255)), ("white", (0, 0, 0))])
def test_lines_on_a_transparent_ground_stay_visible(ink, ground):
    diagram = Image.new("RGBA", (40, 40))
    diagram.paste(ink, (10, 10, 30, 12))
    assert as_sent(saved(diagram)).getpixel((0, 0)) == ground


@pytest.mark.parametrize(("fill", "ink"), [("white", "black"), ("lightblue", "black"), ("#222", "white")])
def test_an_arrow_between_filled_boxes_stays_visible(fill, ink):
    diagram = Image.new("RGBA", (100, 40))
    for colour, box in [(fill, (2, 2, 40, 38)), (fill, (60, 2, 98, 38)), (ink, (40, 20, 60, 21))]:
        diagram.paste(colour, box)
    sent = as_sent(saved(diagram)).convert("L")
    assert abs(sent.getpixel((50, 20)) - sent.getpixel((50, 5))) > 100


def test_sixteen_bit_grey_keeps_its_shade():
    assert as_sent(picture(128 * 257, mode="I;16")).getpixel((0, 0)) == (128, 128, 128)


@pytest.mark.parametrize(("size", "sent"), [((4000, 3000), "2000x1500"), ((10, 16_000), "5x8000")])
def test_a_large_image_is_scaled_down_and_the_receipt_says_so(size, sent):
    line = attach(piped=picture(size=size)).receipt[0]
    assert f"{sent}, scaled down from {size[0]}x{size[1]}" in line.detail


def test_a_png_that_is_heavy_goes_as_jpeg():
    (image,) = attach(piped=saved(noise(1200), compress_level=0)).images
    assert (image.media_type, len(image.data) <= 2_000_000) == ("image/jpeg", True)


@pytest.mark.parametrize(("size", "lost"), [((800, 9000), True), ((400, 3000), False), ((6016, 3384), False)])
def test_the_small_print_of_a_very_long_image_is_unread(size, lost):
    assert unread(attach(piped=picture(0, size, mode="1"))) == ["part of stdin"] * lost


def test_the_later_frames_of_an_animation_are_unread():
    frames = picture(kind="gif", save_all=True, append_images=[Image.new("RGB", (300, 200), "blue")])
    assert unread(attach(piped=frames)) == ["part of stdin"]


@pytest.mark.parametrize(
    "data", [*(picture(kind=kind)[:-60] for kind in KINDS), picture(kind="tiff")], ids=[*KINDS, "tiff"]
)
def test_a_cut_file_or_another_format_is_refused(data):
    write({"shot.png": data, "a.py": "x = 1"})
    with pytest.raises(UsageError, match=r"shot\.png is damaged, or is not .* Save it again"):
        attach("shot.png", "a.py")


@pytest.mark.parametrize("kind", KINDS)
def test_any_damage_gives_a_picture_or_a_refusal(kind):
    whole, chance = picture(kind=kind, size=(30, 20)), random.Random(0)
    for _ in range(150):
        data = bytearray(whole)
        data[chance.randrange(12, len(data))] = chance.randrange(256)
        with suppress(UsageError):
            assert attach(piped=bytes(data)).images


def test_an_image_past_a_limit_is_refused():
    write({"heavy.png": picture(), "vast.png": picture(0, (9000, 8000), mode="1")})
    os.truncate("heavy.png", 31_000_000)
    for name in ("heavy.png", "vast.png"):
        with pytest.raises(UsageError, match="too large: an image may have 30 MB and 64 megapixels"):
            attach(name)


def test_too_many_images_are_refused():
    write(files := {f"{width}.png": picture(size=(width, 1)) for width in range(1, 30)})
    with pytest.raises(UsageError, match=r"With 21\.png there are 21 images.* limit is 20"):
        attach(*files)


def test_too_many_bytes_of_images_are_refused():
    write(files := {f"{seed}.png": saved(noise(700, seed), compress_level=0) for seed in range(9)})
    with pytest.raises(UsageError, match=r"9 images, of 13\.\d MB"):
        attach(*files)
