"""Reads an image that the user named, and encodes it afresh in a form that every provider takes."""

import base64
import hashlib
import math
import re
import struct
import warnings
from collections.abc import Collection
from dataclasses import dataclass
from io import BytesIO
from typing import TYPE_CHECKING, Literal

from madcap_tui.core.domain import Image
from madcap_tui.core.errors import UsageError
from madcap_tui.core.limits import MAX_IMAGE_BYTES, MAX_IMAGES
from madcap_tui.core.text import counted

if TYPE_CHECKING:
    from PIL.Image import Image as Bitmap

MAX_FILE_BYTES = 30_000_000
MAX_PIXELS = 64_000_000
SENT_PIXELS = 3_000_000

# Anthropic's limit, which is the tightest.
_SENT_SIDE = 8_000
# Every call uploads the image again. A heavier PNG goes as JPEG.
_SENT_BYTES = 1_500_000
# Providers scale the long side down to about 2,000 pixels, so a capture of a whole page cannot be read.
_LEGIBLE_SIDE = 6_000
_SIGNATURE = re.compile(rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|RIFF.{4}WEBP", re.DOTALL)
_FORMATS = ("PNG", "JPEG", "GIF", "WEBP")
_GROUNDS = (255, 0, 128)
_MIN_CONTRAST = 60


@dataclass(frozen=True)
class ImageFile:
    label: str
    image: Image
    original_size: tuple[int, int]
    missing: str
    """The part that no seat will see, in words."""


def has_image_signature(head: bytes) -> bool:
    return bool(_SIGNATURE.match(head))


def unusable(label: str) -> UsageError:
    """The error for an image that cannot be decoded."""
    return UsageError(
        f"{label} is damaged, or is not a PNG, JPEG, GIF or WebP image. Save it again as PNG or JPEG."
    )


def check_limits(images: Collection[Image], what: str, remedy: str) -> None:
    """Refuse more images than one request may hold."""
    size = sum(len(image.data) for image in images) * 3 // 4
    if len(images) > MAX_IMAGES or size > MAX_IMAGE_BYTES:
        raise UsageError(
            f"{what} {counted(len(images), 'image')}, of {size / 1e6:.1f} MB as sent, and the limit is "
            f"{MAX_IMAGES} images and {MAX_IMAGE_BYTES / 1e6:g} MB. {remedy}"
        )


def read_image(label: str, data: bytes | None) -> ImageFile:
    """Decode and encode an image, which drops its metadata. `data` is None for a file that is too large."""
    from PIL import Image as Pillow
    from PIL import ImageOps

    too_large = UsageError(
        f"{label} is too large: an image may have {MAX_FILE_BYTES / 1e6:g} MB and "
        f"{MAX_PIXELS / 1e6:g} megapixels. Crop it, or scale it down."
    )
    if data is None:
        raise too_large
    try:
        with warnings.catch_warnings(action="ignore"), Pillow.open(BytesIO(data), formats=_FORMATS) as opened:
            if opened.width * opened.height > MAX_PIXELS:
                raise too_large
            # A camera's JPEG may hold a preview or a depth map as a further frame.
            is_photo = opened.format in ("JPEG", "MPO")
            is_animated = not is_photo and getattr(opened, "is_animated", False)
            upright = ImageOps.exif_transpose(opened)
            bitmap = _scaled(_opaque(upright))
    except Pillow.DecompressionBombError:
        raise too_large from None
    except (OSError, SyntaxError, ValueError, EOFError, IndexError, TypeError, struct.error):
        raise unusable(label) from None
    missing = "every frame but the first" if is_animated else ""
    if max(upright.size) > max(_LEGIBLE_SIDE, 3 * min(upright.size)):
        missing = "its small print, which is lost in so long an image (crop it into parts)"
    return ImageFile(label, _encoded(bitmap, "jpeg" if is_photo else "png"), upright.size, missing)


def _opaque(bitmap: "Bitmap") -> "Bitmap":
    """The image in RGB. Servers put black behind what is transparent, which hides a diagram's dark lines."""
    from PIL import Image as Pillow
    from PIL import ImageFilter

    if bitmap.mode.startswith("I"):
        bitmap = bitmap.point(lambda value: value / 257).convert("L")
    if not bitmap.has_transparency_data:
        return bitmap.convert("RGB")
    bitmap = bitmap.convert("RGBA")
    # What borders on the ground must stand out from it, whatever fills the boxes of a diagram.
    outline = bitmap.convert("L").histogram(bitmap.getchannel("A").filter(ImageFilter.FIND_EDGES))
    shade = min(_GROUNDS, key=lambda each: sum(outline[max(0, each - _MIN_CONTRAST) : each + _MIN_CONTRAST]))
    ground = Pillow.new("RGB", bitmap.size, (shade,) * 3)
    ground.paste(bitmap, mask=bitmap)
    return ground


def _scaled(bitmap: "Bitmap") -> "Bitmap":
    scale = min(1, math.sqrt(SENT_PIXELS / (bitmap.width * bitmap.height)), _SENT_SIDE / max(bitmap.size))
    return bitmap.resize((max(1, int(bitmap.width * scale)), max(1, int(bitmap.height * scale))))


def _encoded(bitmap: "Bitmap", kind: Literal["png", "jpeg"], quality: int = 90) -> Image:
    bitmap.info.clear()
    bitmap.save(buffer := BytesIO(), kind, quality=quality, compress_level=3)
    if len(data := buffer.getvalue()) > _SENT_BYTES:
        return _encoded(bitmap, "jpeg", quality - 10 if kind == "jpeg" else quality)
    return Image(
        id=hashlib.sha256(data).hexdigest()[:12],
        media_type=f"image/{kind}",
        width=bitmap.width,
        height=bitmap.height,
        data=base64.b64encode(data).decode(),
    )
