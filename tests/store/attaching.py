"""Writing files, attaching them and reading the receipt."""

import io
import os
from pathlib import Path

import pytest
from PIL import Image

from madcap_tui.store.attachments.gathering import gather

PNG = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"
needs_posix = pytest.mark.skipif(os.name != "posix", reason="uses links and named pipes")


def write(files):
    for name, content in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(content.encode() if isinstance(content, str) else content)


def touch(*names):
    write(dict.fromkeys(names, "text\n"))


def attach(*paths, piped=None, exclude=()):
    return gather(paths, None if piped is None else io.BytesIO(piped), (), exclude)


def labels(attachments):
    return [exhibit.label for exhibit in attachments.exhibits]


def left_out(attachments):
    return {line.name: line.detail for line in attachments.receipt if line.outcome == "left out"}


def unread(attachments):
    return [line.name for line in attachments.receipt if line.unread]


def picture(colour="red", size=(300, 200), kind="png", mode="RGB", **saving):
    Image.new(mode, size, colour).save(buffer := io.BytesIO(), kind, **saving)
    return buffer.getvalue()
