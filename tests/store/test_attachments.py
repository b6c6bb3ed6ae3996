import io
import os
import threading
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from madcap_tui.core.domain import Attachments
from madcap_tui.core.errors import UsageError
from madcap_tui.store.attachments.contents import MAX_BYTES
from madcap_tui.store.attachments.gathering import gather
from madcap_tui.store.attachments.mentions import completions, mentioned
from madcap_tui.store.attachments.sources import MAX_FILES
from madcap_tui.store.decoding import decoded
from tests.store.attaching import PNG, attach, labels, left_out, needs_posix, touch, unread, write

DIFF = b"diff --git a/a.py b/a.py\n--- a/a.py\n+++ b/a.py\n@@ -1 +1 @@\n-x = 1\n+x = 2\n"
LOG = "2026-03-01 12:00:00 INFO request done\n" * 8000
ENCODED = [
    ("로그 café\n", "utf-16"),
    (DIFF.decode(), "utf-16"),
    ("plain log\n", "utf-16-le"),
    ("plain log\n", "utf-16-be"),
    ("plain log\n", "utf-32"),
    ("The café’s “menu” costs 5 €\n", "cp1252"),
    ("한글 로그를 읽습니다\n", "cp949"),
    ("Ошибка подключения к базе данных\n", "cp1251"),
    ("データベースに接続できません\n", "cp932"),
    (LOG + "user José logged in\n", "latin-1"),
]
pytestmark = pytest.mark.usefixtures("project")


def test_a_file_is_unchanged_but_for_its_bom_and_line_endings():
    write({"a.py": "\ufeffx = '한글'  \r\n\ty\r\n"})
    attachments = attach("a.py")
    (exhibit,), (line,) = attachments.exhibits, attachments.receipt
    assert (exhibit.label, exhibit.language, exhibit.content) == ("a.py", "python", "x = '한글'  \n\ty\n")
    assert (line.outcome, line.detail) == ("sent", "2 lines, 23 bytes")


def test_secrets_are_masked_and_counted():
    write({"run.log": "start\nused wombat-soup\n"})
    attachments = gather(["run.log"], None, ["wombat-soup"])
    assert attachments.exhibits[0].content == "start\nused [masked]\n"
    assert attachments.receipt[0].outcome == "masked"
    assert attachments.receipt[0].detail == "1 secret masked; 2 lines"


@pytest.mark.parametrize("paths", [(), ("-",), ("-", "-")])
def test_a_pipe_is_attached_once(paths):
    (exhibit,) = attach(*paths, piped=DIFF).exhibits
    assert (exhibit.label, exhibit.language, exhibit.content) == ("stdin", "diff", DIFF.decode())


def test_nothing_attached():
    assert attach() == Attachments()


def test_an_empty_pipe_is_no_attachment():
    attachments = attach(piped=b"\n")
    assert (labels(attachments), left_out(attachments)) == (
        [],
        {"stdin": "the pipe was empty, so it attached nothing"},
    )


@pytest.mark.parametrize(("piped", "cause"), [(b"", "was empty"), (None, "there is none")])
def test_a_dash_insists_on_piped_text(piped, cause):
    touch("a.py")
    with pytest.raises(UsageError, match=cause):
        attach("a.py", "-", piped=piped)


@needs_posix
def test_a_named_pipe_is_read_only_when_named():
    touch("a.py")
    os.mkfifo("pipe")
    assert left_out(attach(".")) == {"pipe": "not a regular file"}
    threading.Thread(target=Path("pipe").write_bytes, args=[DIFF], daemon=True).start()
    assert attach("pipe").exhibits[0].content == DIFF.decode()


def test_labels_do_not_give_away_the_home_folder(project):
    touch("src/a.py", "../notes.md", "../todo.md", "../plan.md")
    attachments = attach(str(project / "src"), "~/notes.md", str(project.parent / "todo.md"), "../plan.md")
    assert labels(attachments) == ["src/a.py", "~/notes.md", "~/todo.md", "../plan.md"]


def test_the_same_file_is_sent_once(project):
    touch("src/a.py", "src/b.py")
    assert labels(attach("src/b.py", "src", "./src/", str(project / "src/b.py"))) == ["src/b.py", "src/a.py"]


def test_a_folder_honours_every_ignore_file_up_to_the_repository_root():
    write(
        {
            "../.gitignore": "*.py\n",
            ".git/info/exclude": "scratch\n",
            ".gitignore": "\ufeff*.log\r\n!\r\n/src/built/\r\n",
            "src/deep/.gitignore": "!keep.log\n/local.py\n",
        }
    )
    touch("src/z.py", "src/a.log", "src/scratch", "src/built/a.py", "src/local.py")
    touch("src/deep/keep.log", "src/deep/local.py", "src/deep/.git/HEAD")
    attachments = attach("src")
    assert labels(attachments) == ["src/deep/.gitignore", "src/deep/keep.log", "src/local.py", "src/z.py"]
    assert left_out(attachments) == {"src/": "4 ignored by git: a.log, built, deep/local.py and 1 more"}


def test_a_worktree_shares_the_exclude_file_of_its_repository():
    write({".git": "gitdir: ../main/.git/worktrees/w\n", "../main/.git/worktrees/w/commondir": "../..\n"})
    write({"../main/.git/info/exclude": "scratch\n"})
    touch("a.py", "scratch")
    assert labels(attach(".")) == ["a.py"]


def test_a_folder_taken_back_by_a_later_rule_is_sent():
    write({".gitignore": "build/\n", "src/.gitignore": "*\n!*/\n!*.py\n", "lib/.gitignore": "!build/\n"})
    touch("src/deep/a.py", "src/deep/a.txt", "lib/build/b.py")
    assert labels(attach(".")) == [".gitignore", "lib/.gitignore", "lib/build/b.py", "src/deep/a.py"]


def test_what_is_named_is_sent_even_if_ignored():
    write({".gitignore": "*.log\nbuild/\n", ".git/HEAD": ""})
    touch("a.log", "build/b.py")
    assert labels(attach("a.log", "build")) == ["a.log", "build/b.py"]


@needs_posix
def test_links_lead_neither_out_of_a_folder_nor_to_a_key_file():
    touch("src/a.py", "../outside.txt", ".env")
    Path("src/file").symlink_to("../../outside.txt")
    Path("src/up").symlink_to("..")
    Path("settings").symlink_to(".env")
    attachments = attach("src", "settings")
    assert labels(attachments) == ["src/a.py"]
    assert list(left_out(attachments)) == ["src/file", "src/up", "settings"]


@pytest.mark.parametrize("paths", [["."], [".env", ".env.example", "deploy"]])
def test_binary_files_and_key_files_stay_home(paths):
    touch(".env", ".env.example")
    write({"logo.png": PNG, "deploy": "-----BEGIN OPENSSH PRIVATE" + " KEY-----\nabcd\n"})
    attachments = attach(*paths)
    assert labels(attachments) == [".env.example"]
    reasons = {name: detail.partition(",")[0] for name, detail in left_out(attachments).items()}
    assert reasons == {".env": "key file", "deploy": "key file"} | (
        {"logo.png": "image"} if paths == ["."] else {}
    )
    assert unread(attachments) == ([] if paths == ["."] else [".env", "deploy"])


@pytest.mark.parametrize(("text", "encoding"), ENCODED, ids=[encoding for _, encoding in ENCODED])
def test_another_encoding_is_read_and_the_receipt_names_it(text, encoding):
    data = text.replace("\n", "\r\n").encode(encoding)
    write({"a.log": data})
    for attachments in (attach("a.log"), attach("."), attach(piped=data)):
        assert attachments.exhibits[0].content == text
        assert data.decode(attachments.receipt[0].detail.partition("; read as ")[2]) == data.decode(encoding)


@given(st.text(st.characters(codec="utf-8", exclude_categories=["Cc"]) | st.sampled_from("\n\t+-~{}")))
@settings(derandomize=True, suppress_health_check=[HealthCheck.function_scoped_fixture], deadline=None)
def test_utf8_is_never_taken_for_another_encoding(text):
    assert decoded(f"> {text}".encode()).text == f"> {text}"


def test_a_character_late_in_a_long_file_is_not_garbled():
    assert attach(piped=f"{LOG}한글 é\n".encode()).exhibits[0].content.endswith("done\n한글 é\n")


def test_a_persona_is_read_in_any_encoding(madcap, models):
    write({"mine.md": "보안 문제를 찾으세요.".encode("utf-16")})
    assert madcap("ask", "Safe?", "--persona", "mine.md").status == 0
    assert "보안 문제를 찾으세요." in models.asked("Critique")[0].text


@pytest.mark.parametrize(
    ("path", "cause"),
    [
        ("missing.py", r"missing\.py does not exist"),
        ("~nobody-at-all/a", "does not exist"),
        ("", "is empty"),
        (".env", r"Nothing attached can be sent \(\.env: key file\)"),
        ("hollow", "hollow/: empty"),
    ],
)
def test_a_request_that_cannot_be_met_names_its_cause(path, cause):
    touch(".env")
    Path("hollow").mkdir()
    with pytest.raises(UsageError, match=cause):
        attach(path)


def test_an_unreadable_file_is_an_error_only_when_named(monkeypatch):
    touch("a.py", "locked.py")
    real_open = Path.open

    def guarded_open(path, *args, **options):
        if path.name == "locked.py":
            raise PermissionError(13, "Permission denied")
        return real_open(path, *args, **options)

    monkeypatch.setattr(Path, "open", guarded_open)
    assert (left_out(attach(".")), unread(attach("."))) == ({"locked.py": "cannot be read"}, ["locked.py"])
    with pytest.raises(UsageError, match="Permission denied"):
        attach("locked.py")


@pytest.mark.parametrize("path", ["huge.log", "."])
def test_a_huge_file_is_refused_with_the_sizes(path):
    write({"huge.log": "line\n" * 10_000})
    os.truncate("huge.log", 180_000_000)
    with pytest.raises(UsageError, match=r"huge\.log 180 MB.*limit is 8 MB"):
        attach(path)


def test_a_huge_binary_file_takes_no_room():
    write({"film.mp4": PNG, "a.py": "x"})
    os.truncate("film.mp4", 180_000_000)
    assert left_out(attach(".")) == {"film.mp4": "binary"}


def test_a_huge_pipe_is_not_read_to_its_end():
    pipe = io.BytesIO(b"y\n" * MAX_BYTES)
    with pytest.raises(UsageError, match="more than 8 MB"):
        gather([], pipe, ())
    assert pipe.tell() < MAX_BYTES * 1.1


def test_the_limit_is_on_the_sum():
    write({"a.log": b"y" * (MAX_BYTES // 2), "b.log": b"y" * (MAX_BYTES // 2 + 1)})
    with pytest.raises(UsageError, match="8,000,001 bytes"):
        attach(".")


def test_too_many_files():
    for number in range(MAX_FILES + 1):
        Path(str(number)).touch()
    with pytest.raises(UsageError, match="more than 5,000 files"):
        attach(".")


@pytest.mark.parametrize(
    ("text", "paths"),
    [
        ("Compare @a.py, @src/ and (@a.py).", ["a.py", "src/"]),
        ('Is @"my notes.md" right?', ["my notes.md"]),
        ("@a.py를 보고 @src에서는 뭐가 문제야?", ["a.py", "src"]),
        ("@회의 요약", ["회의"]),
        ("See @a.py:12 and @src's layout", ["a.py", "src"]),
        ("Read @~/project/a.py?!", ["~/project/a.py"]),
        ("Mail me@a.py about @property, @missing.py, @. or @/", []),
        ("Why `x @a.py` or ``a ` @a.py``?", []),
        ("```python\n@src\n```\n@a.py\n~~~\n@src", ["a.py"]),
        ("@" + "x" * 5000 + " @a\0b", []),
    ],
)
def test_mentions(text, paths):
    touch("a.py", "src/b.py", "my notes.md", "회의", "회")
    assert mentioned(text) == paths


@pytest.mark.parametrize(
    ("prefix", "paths"),
    [
        ("", ["README.md", "src/"]),
        ("re", ["README.md"]),
        ("src/", ["src/a.py", "src/b.py"]),
        (".", [".gitignore"]),
        ("bu", ["build/"]),
        ("~/pro", ["~/project/"]),
        ("missing/", []),
    ],
)
def test_completions(prefix, paths):
    write({".gitignore": "build/\n"})
    touch("README.md", "src/b.py", "src/a.py", "src/c.py", "build/a.py", ".git/HEAD")
    assert completions(prefix, limit=2) == paths


def test_colour_codes_go_before_the_text_is_masked_or_taken_for_a_diff():
    coloured = (
        "\x1b[1mdiff --git a/a.py b/a.py\x1b[m\n"
        '\x1b[32m+\x1b[m\x1b[38;5;2mpassword\x1b[0m = "\x1b[Khunter2hunter2"\x1b(B\n'
        "\x1b]8;;file:///a.py\x1b\\a.py\x1b]8;;\x07 list[32m]\n"
    )
    attached = gather([], io.BytesIO(coloured.encode()), [])
    assert (
        attached.exhibits[0].content == 'diff --git a/a.py b/a.py\n+password = "[masked]"\na.py list[32m]\n'
    )
    assert attached.exhibits[0].language == "diff"
    assert attached.receipt[0].detail == "1 secret masked; 3 lines; colour codes removed"
