"""Bytes that are text in no single encoding, and those too few to show theirs."""

import io
import random
import re
import tarfile

import pytest

from madcap_tui.store.decoding import decoded
from tests.store.attaching import PNG, attach

pytestmark = pytest.mark.usefixtures("project")

LINES = ["서버 시작 실패", "● nginx.service → failed", "Größe für José", "起動に失敗しました", "Сбой 🔥"]
WIDE = ["DB_PASSWORD=hunter2hunter2", "서버 가동 실패: disk full", "在上海的一台服务器 failed"]


@pytest.mark.parametrize("line", LINES)
@pytest.mark.parametrize("count", [3, 2000])
def test_utf8_with_a_bad_byte_is_utf8_and_the_receipt_says_so(line, count):
    log = f"{line}\n" * count
    for before, after in [(b"", b"caf\xe9\n"), (b"\x9c", b""), (b"a\xff\n", b"ok\n")]:
        attachments = attach(piped=before + log.encode() + after)
        assert log in attachments.exhibits[0].content
        assert re.search(r"^[^;]*; 1 unreadable character replaced$", attachments.receipt[0].detail)


@pytest.mark.parametrize(
    ("encoding", "texts"),
    [
        ("cp1252", ["temp,25°C\nlen,5µm", "price = 5 £", "área,m²", "naïve", "½ cup", "a\n" * 99 + "5µm"]),
        ("cp1250", ["Łódź,Kraków", "imię,wiek\nPaweł,30", "Chyba při připojení k serveru"]),
        ("cp1254", ["İstanbul,Şişli", "Sunucuya bağlanılamadı"]),
        ("cp1251", ["Привет", "x = 1 # ошибка"]),
        ("cp949", ["한글", "치킨,피자", "x = 1\n" * 200 + "# 오류"]),
        ("cp932", ["テスト", "名前,年齢\n田中,30"]),
        ("gbk", ["中文", "姓名,年龄\n张三,30"]),
    ],
)
def test_a_short_text_keeps_its_encoding(encoding, texts):
    assert [decoded(text.encode(encoding)).text for text in texts] == texts


@pytest.mark.parametrize("line", WIDE)
@pytest.mark.parametrize("count", [1, 200, 2000])
@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_a_log_that_is_partly_utf16_is_read_whole_and_masked(line, count, ending):
    narrow, wide = f"INFO café start{ending}" * count, f"{line}\r\n"
    for parts in (
        [(narrow, "utf-8"), (wide, "utf-16-le")],
        [(narrow, "cp1252"), (wide, "utf-16"), (narrow, "utf-8"), (wide * 3, "utf-16-le")],
        [(wide * count, "utf-16"), (f"{WIDE[0]}{ending}", "utf-8")],
    ):
        data = b"".join(text.encode(encoding) for text, encoding in parts)
        expected = "".join(text for text, _ in parts).replace("\r", "").replace("hunter2" * 2, "[masked]")
        assert attach(piped=data).exhibits[0].content == expected


@pytest.mark.parametrize("last", ["no line end", "no line ends"])
def test_utf16_that_starts_within_a_line_is_masked(last):
    data = ("INFO start\n" * 200 + last).encode() + f" {WIDE[0]}\r\n".encode("utf-16-le")
    assert attach(piped=data).exhibits[0].content.endswith(" DB_PASSWORD=[masked]\n")


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-be", "utf-32"])
def test_utf16_whose_bytes_spell_lines_stays_whole(encoding):
    dice = random.Random(0)
    for letters in ("在上的一是有大中 a\n", "ગુજરાતી \n", "가갊나다 a\n"):
        for _ in range(100):
            text = "".join(dice.choices(letters, k=60))
            mark = "\ufeff" if encoding.endswith("be") else ""
            assert decoded((mark + text).encode(encoding)).text == text


@pytest.mark.parametrize("line", ["INFO start\n", "서버 시작\n"])
@pytest.mark.parametrize("length", [300, 20_000])
def test_the_gap_that_a_crash_leaves_in_a_log_is_marked(line, length):
    data = line.encode() * 9 + bytes(length) + line.encode()
    assert attach(piped=data).exhibits[0].content == f"{line * 9}[{length} NUL bytes]{line}"


def test_binary_data_stays_binary():
    with tarfile.open(fileobj=(archive := io.BytesIO()), mode="w") as tar:
        tar.add(__file__, "a.py")
    dice = random.Random(0)
    headed = [b"P6\n64 64\n255\n" + dice.randbytes(size) for size in range(4000, 4040)]
    for data in (bytes(9000), PNG + bytes(300), archive.getvalue(), *headed):
        assert decoded(data) is None
