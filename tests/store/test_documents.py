"""PDF files, Word files and notebooks, sent as text."""

import io
import json
import os
import random
import sys
import zipfile
import zlib

import pytest

from madcap_tui.core.errors import UsageError
from madcap_tui.store.attachments import documents
from tests.store.attaching import attach, labels, left_out, touch, unread, write

pytestmark = pytest.mark.usefixtures("project")

SCAN = b"q 600 0 0 800 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID x EI Q\n"
ENCRYPTED = b"/ID [<00> <00>] /Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O <%b> /U <%b> >>" % (
    (b"ab" * 32,) * 2
)
OFFICE = "http://schemas.openxmlformats.org"


def printed(text, height=700):
    return b"BT /F 12 Tf 20 %d Td (%b) Tj ET\n" % (height, text.encode())


STAMP = "Case 1:20-cv-01234 Document 12 Filed 01/02/20 Page 1 of 30 PageID 123"
HEADER_AND_FOOTER = printed(STAMP, 770) + printed(STAMP, 20)
BODY = b"".join(printed("Notice is thirty days.", height) for height in range(100, 700, 20))


def pdf(*pages, trailer=b""):
    kids = b" ".join(b"%d 0 R" % (3 + 2 * index) for index in range(len(pages)))
    font = b"<< /Font << /F << /Type /Font /Subtype /Type1 /BaseFont /Helvetica >> >> >>"
    objects = [
        b"<< /Type /Catalog /Pages 2 0 R >>",
        b"<< /Type /Pages /Count %d /Kids [%b] >>" % (len(pages), kids),
    ]
    for packed in map(zlib.compress, pages):
        objects += [
            b"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 600 800] /Resources %b /Contents %d 0 R >>"
            % (font, len(objects) + 2),
            b"<< /Length %d /Filter /FlateDecode >> stream\n%b\nendstream" % (len(packed), packed),
        ]
    body = b"".join(b"%d 0 obj %b endobj\n" % each for each in enumerate(objects, 1))
    return b"%%PDF-1.4\n%btrailer << /Root 1 0 R %b >>\n%%%%EOF" % (body, trailer)


def paragraph(text):
    return f"<w:p><w:r><w:t>{text}</w:t></w:r></w:p>"


def table(*rows):
    cells = ("".join(f"<w:tc>{paragraph(cell)}</w:tc>" for cell in row) for row in rows)
    return f"<w:tbl>{''.join(f'<w:tr>{row}</w:tr>' for row in cells)}</w:tbl>"


def docx(body, prolog=""):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(
            "_rels/.rels",
            f'<Relationships xmlns="{OFFICE}/package/2006/relationships"><Relationship Id="r1" '
            f'Type="{OFFICE}/officeDocument/2006/relationships/officeDocument" Target="word/document.xml"/>'
            "</Relationships>",
        )
        archive.writestr(
            "word/document.xml",
            f'{prolog}<w:document xmlns:w="{OFFICE}/wordprocessingml/2006/main">'
            f"<w:body>{body}</w:body></w:document>",
        )
    return buffer.getvalue()


def notebook(plot):
    outputs = [
        {"output_type": "stream", "name": "stdout", "text": ["mean 4.2\n"]},
        {
            "output_type": "display_data",
            "metadata": {},
            "data": {"image/png": plot, "text/plain": "<Figure>"},
        },
        {"output_type": "error", "ename": "KeyError", "evalue": "", "traceback": ["\x1b[31mKeyError\x1b[0m"]},
    ]
    cells = [
        {"cell_type": "markdown", "metadata": {}, "source": f"# 분석 ![](data:image/png;base64,{plot})"},
        {
            "cell_type": "code",
            "metadata": {},
            "execution_count": 7,
            "source": ['password = "hunter2hunter2"\n', "plot()"],
            "outputs": outputs,
        },
    ]
    return json.dumps({"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 4}, indent=1).encode()


def in_every_way(name, data):
    write({name: data})
    return attach(name), attach("."), attach(piped=data)


def test_a_pdf_is_sent_page_by_page_and_masked():
    data = pdf(printed("Notice is 30 days."), b"", printed('password = "hunter2hunter2"'))
    for attachments in in_every_way("terms.pdf", data):
        assert attachments.exhibits[0].content == (
            '[page 1]\nNotice is 30 days.\n\n[page 2]\n\n\n[page 3]\npassword = "[masked]"\n'
        )
        assert unread(attachments) == []


def test_a_word_file_is_sent_with_its_tables_and_as_its_tracked_changes_leave_it():
    changed = "<w:p><w:del><w:r><w:delText>30</w:delText></w:r></w:del>"
    changed += "<w:ins><w:r><w:t>60</w:t></w:r></w:ins></w:p>"
    data = docx(paragraph("R&amp;D 계획") + table(["Plan", "Price"], ["Basic", "$5"]) + changed)
    for attachments in in_every_way("plan.docx", data):
        assert attachments.exhibits[0].content == "R&D 계획\n\n| Plan | Price |\n| Basic | $5 |\n\n60\n"


def test_a_word_file_cannot_pull_in_another_file(project):
    write({"private.txt": "not for sending", "a.py": "x"})
    entity = f'<!DOCTYPE d [<!ENTITY e SYSTEM "{(project / "private.txt").as_uri()}">]>'
    assert "not for sending" not in str(attach("a.py", piped=docx(paragraph("Hello &e;"), entity)))


def test_a_notebook_is_sent_without_its_plots_which_take_no_room():
    for attachments in in_every_way("study.ipynb", notebook("iVBO" * 1_100_000)):
        assert attachments.exhibits[0].content == (
            "[cell 1: markdown]\n# 분석 ![]([an image, left out])\n\n"
            '[cell 2: code, run as In[7]]\npassword = "[masked]"\nplot()\n\n'
            "[output of cell 2]\nmean 4.2\n\n"
            "[output of cell 2]\n<Figure>\n[an image, left out]\n\n"
            "[output of cell 2]\nKeyError\n"
        )


@pytest.mark.parametrize(
    ("data", "sent"),
    [
        (
            {"text/html": "<b>Sales</b><script>Plotly.newPlot([1])</script>"},
            "<b>Sales</b>[an image, left out]",
        ),
        ({"text/html": "<table/>", "text/plain": "0  <script\n1  hello"}, "0  <script\n1  hello"),
    ],
)
def test_only_an_interactive_plot_is_left_out_of_a_notebook(data, sent):
    output = {"output_type": "display_data", "data": data}
    cells = [{"cell_type": "code", "source": "plot()", "metadata": {}, "outputs": [output]}]
    write({"a.ipynb": json.dumps({"nbformat": 4, "metadata": {}, "cells": cells})})
    assert attach("a.ipynb").exhibits[0].content.endswith(f"{sent}\n")


@pytest.mark.parametrize("text", ['{"cells": [\n<<<<<<< HEAD\n"nbformat": 4}', '{"cells": [1, 2]}'])
def test_what_is_no_sound_notebook_is_sent_as_it_stands(text):
    write({"a.ipynb": text})
    assert attach("a.ipynb").exhibits[0].content == text


@pytest.mark.parametrize("scan", [SCAN, SCAN + printed("Scanned with a phone"), b"0 0 9 9 re f\n" * 50])
def test_a_pdf_with_a_scanned_page_is_partly_unread(scan):
    attachments = attach(piped=pdf(printed("See the annex."), scan))
    assert (labels(attachments), unread(attachments)) == (["stdin"], ["part of stdin"])
    assert left_out(attachments)["part of stdin"] == "1 page scanned or drawn, with no text to send (2)"


@pytest.mark.parametrize("stamp", [printed("DocuSign Envelope ID: 12AB"), HEADER_AND_FOOTER])
def test_a_stamp_does_not_make_a_scanned_first_page_read(stamp):
    attachments = attach(piped=pdf(SCAN + stamp, printed("Appendix: terms.")))
    assert unread(attachments) == ["part of stdin"]


@pytest.mark.parametrize(
    "page", [SCAN.replace(b"600 0 0 800", b"300 0 0 200") + printed("Run this:"), SCAN + BODY]
)
def test_a_picture_beside_text_is_marked_for_the_seats_and_in_the_receipt(page):
    attachments = attach(piped=pdf(page, printed("End")))
    assert attachments.exhibits[0].content.endswith("\n[an image, left out]\n\n[page 2]\nEnd\n")
    assert attachments.receipt[0].detail.endswith("without its pictures")
    assert unread(attachments) == []


FAULTY = {
    "cut.pdf": (pdf(printed("Hello"))[:60], "damaged"),
    "locked.pdf": (pdf(printed("Hello"), trailer=ENCRYPTED), "encrypted"),
    "scan.pdf": (pdf(SCAN, SCAN + printed("Page 2")), "OCR"),
    "cut.docx": (docx(paragraph("Hello"))[:-40], "damaged"),
    "broken.docx": (docx("<w:p>"), "damaged"),
    "locked.docx": (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(600), "encrypted"),
}


@pytest.mark.parametrize("name", FAULTY)
def test_a_document_that_gives_no_text_is_unread_and_says_why(name):
    data, cause = FAULTY[name]
    write({name: data, "z.pdf": pdf(printed("Fine"))})
    attachments = attach(".")
    assert (labels(attachments), unread(attachments)) == (["z.pdf"], [name])
    with pytest.raises(UsageError, match=f"Nothing attached can be sent .*{cause}"):
        attach(name)


def test_huge_documents_are_unread():
    write({"bomb.docx": docx(" " * 101_000_000), "long.docx": docx(paragraph("word " * 200_000) * 9)})
    write({"huge.pdf": pdf(printed("Hello")), "a.py": "x"})
    os.truncate("huge.pdf", 10**9)
    assert left_out(attach(".")) == {
        "bomb.docx": "Word file that unpacks to more than the limit of 100 MB",
        "huge.pdf": "PDF larger than the limit of 100 MB",
        "long.docx": "Word file that holds more than the limit of 8 MB of text",
    }


@pytest.mark.parametrize(
    ("limit", "value", "cause"),
    [
        ("MAX_SECONDS", 0.01, "more than 0.01 seconds"),
        pytest.param(
            "MAX_MEMORY",
            20_000_000,
            "more than 20 MB of memory",
            marks=pytest.mark.skipif(sys.platform == "win32", reason="has no limit on memory"),
        ),
    ],
)
def test_reading_is_held_to_limits(monkeypatch, limit, value, cause):
    monkeypatch.setattr(documents, limit, value)
    with pytest.raises(UsageError, match=cause):
        attach(piped=pdf(b"0 0 9 9 re f\n" * 4_000_000))


def test_a_document_with_random_damage_is_either_sent_or_unread():
    dice = random.Random(1)
    touch("a.py")
    for number in range(12):
        name, data = dice.choice([("pdf", pdf(printed("Hello"))), ("docx", docx(paragraph("Hello")))])
        place = dice.randrange(8, len(data))
        write({f"{number}.{name}": data[:place] + dice.randbytes(8) + data[place + 8 :]})
    attachments = attach(".")
    assert len({*labels(attachments), *unread(attachments)}) == 13
