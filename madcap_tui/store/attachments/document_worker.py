"""The child process that extracts the text of documents. It imports nothing of MADCAP, to start quickly.

Each request is a line of JSON with a format and a length, then that many bytes. Each reply is a line of JSON.
"""

import io
import json
import os
import re
import sys
import threading
import time
import zipfile
from collections.abc import Iterator
from typing import Any

_MAX_XML_BYTES = 100_000_000
# A scanner or a fax may stamp real text on the picture of a page: any in its margins, and a line elsewhere.
_MAX_STAMP_LENGTH = 100
# Text turned into outlines is one shape for each letter or line.
_MIN_OUTLINES = 20
_WORD_IMAGE = re.compile(r"----(?:\.\./|/word/)?media/[^\n]{1,200}?----")
_PREFIX_R = b'xmlns:r="http://schemas.openxmlformats.org/officeDocument/2006/relationships"'
IMAGE_MARK = "[an image, left out]"


class ExtractionError(Exception):
    """Why no text could be extracted. The message completes "PDF that ..."."""


def pdf_text(data: bytes, max_bytes: int) -> tuple[str, list[int]]:
    """The text, and the numbers of the pages that are only a picture."""
    import pypdfium2

    try:
        pdf = pypdfium2.PdfDocument(data)
    except pypdfium2.PdfiumError as error:
        if error.err_code in (pypdfium2.raw.FPDF_ERR_PASSWORD, pypdfium2.raw.FPDF_ERR_SECURITY):
            raise ExtractionError("is encrypted, and needs a password") from error
        raise
    pdf.init_forms()
    texts, scanned, size = [], [], 0
    for number in range(1, len(pdf) + 1):
        if pdf.formenv:
            # What was typed into a form is no part of the page until then.
            (page := pdf[number - 1]).flatten()
            page.close()
        page = pdf[number - 1]
        letters = page.get_textpage()
        # PDFium joins a word that was broken at a hyphen, and marks the place.
        text = letters.get_text_range().replace("\ufffe", "-").replace("\r\n", "\n").strip()
        margin = page.get_height() / 10
        if _is_scanned(page, text, letters.get_text_bounded(bottom=margin, top=9 * margin)):
            scanned.append(number)
        if any(page.get_objects([pypdfium2.raw.FPDF_PAGEOBJ_IMAGE])):
            text = f"{text}\n{IMAGE_MARK}".lstrip()
        page.close()
        texts.append(text)
        size += len(text)
        _check_size(size, max_bytes)
    pdf.close()
    if len(scanned) == len(texts) or set(texts) <= {"", IMAGE_MARK}:
        raise ExtractionError("is scanned or blank, so it holds no text until it is put through OCR")
    return "\n".join(f"[page {number}]\n{text}\n" for number, text in enumerate(texts, 1)), scanned


def _is_scanned(page: Any, text: str, body: str) -> bool:
    from pypdfium2 import raw

    if len(body) > _MAX_STAMP_LENGTH:
        return False
    shapes = list(page.get_objects([raw.FPDF_PAGEOBJ_IMAGE, raw.FPDF_PAGEOBJ_PATH]))
    boxes = [shape.get_bounds() for shape in shapes if shape.type == raw.FPDF_PAGEOBJ_IMAGE]
    covered = sum((right - left) * (top - bottom) for left, bottom, right, top in boxes)
    share = float(covered / (page.get_width() * page.get_height()))
    if any(map(str.isalpha, text)):
        return share > 0.5
    return share > 0.05 or len(shapes) >= _MIN_OUTLINES


def word_text(data: bytes) -> str:
    from docx2python import docx2python

    with docx2python(_xml_parts(data), duplicate_merged_cells=False) as document:
        lines = list(_word_lines(document.document_pars))
        lines += [f'[comment on "{place}"] {comment}' for place, _, _, comment in document.comments]
    text = "\n".join(lines)
    if _WORD_IMAGE.search(text) and not _WORD_IMAGE.sub("", text).strip():
        raise ExtractionError("holds only images, and no text")
    return _WORD_IMAGE.sub(IMAGE_MARK, text).strip("\n") + "\n"


def _xml_parts(data: bytes) -> io.BytesIO:
    """The archive without its media, and with the prefix `r`, which docx2python needs and programs omit."""
    source = zipfile.ZipFile(io.BytesIO(data))
    members = [each for each in source.infolist() if each.filename.endswith((".xml", ".rels"))]
    if sum(each.file_size for each in members) > _MAX_XML_BYTES:
        raise ExtractionError(f"unpacks to more than the limit of {_MAX_XML_BYTES // 10**6} MB")
    with zipfile.ZipFile(parts := io.BytesIO(), "w") as archive:
        for member in members:
            with source.open(member) as file:
                xml = file.read(member.file_size)
            if b"xmlns:r=" not in xml[: xml.find(b">", xml.find(b"xmlns:w="))]:
                xml = xml.replace(b"xmlns:w=", _PREFIX_R + b" xmlns:w=", 1)
            archive.writestr(member.filename, xml)
    return parts


def _word_lines(blocks: Any) -> Iterator[str]:
    """docx2python gives every block the shape of a table: rows of cells of paragraphs."""
    from docx2python.iterators import is_tbl

    for block in blocks:
        rows = [[["".join(each.run_strings) for each in cell] for cell in row] for row in block]
        if is_tbl(block) and any(len(row) > 1 for row in rows):
            cells = [[" ".join(cell).replace("\n", " ").strip() for cell in row] for row in rows]
            yield from ("", *(f"| {' | '.join(row)} |" for row in cells), "")
        else:
            yield from (paragraph for row in rows for cell in row for paragraph in cell)


def _check_size(size: int, max_bytes: int) -> None:
    if size > max_bytes:
        raise ExtractionError(f"holds more than the limit of {max_bytes // 10**6} MB of text")


def _watch_memory(max_memory: int) -> None:
    """End the process once it has grown too much. Unlike a limit on address space, this works on macOS."""
    if sys.platform == "win32":
        return
    import resource

    def peak() -> int:
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)

    # The peak starts at that of the parent.
    limit = peak() + max_memory
    while peak() < limit:
        time.sleep(0.02)
    _reply({"fault": f"needs more than {max_memory // 10**6:,} MB of memory to read"})
    os._exit(1)


def _reply(reply: dict[str, object]) -> None:
    sys.stdout.buffer.write(json.dumps(reply).encode() + b"\n")
    sys.stdout.buffer.flush()


def _serve(max_memory: int, max_bytes: int) -> None:
    threading.Thread(target=_watch_memory, args=[max_memory], daemon=True).start()
    while request := sys.stdin.buffer.readline():
        kind, length = json.loads(request)
        data = sys.stdin.buffer.read(length)
        try:
            text, scanned = pdf_text(data, max_bytes) if kind == "PDF" else (word_text(data), [])
            _check_size(len(text.encode()), max_bytes)
        except ExtractionError as error:
            _reply({"fault": str(error)})
        except ImportError as error:
            _reply({"fault": f"cannot be read until {error.name} is installed"})
        else:
            _reply({"text": text, "scanned_pages": scanned})


if __name__ == "__main__":
    # Any other exception ends the process, which its parent reports as a damaged file.
    _serve(*map(int, sys.argv[1:]))
