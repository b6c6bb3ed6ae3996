"""No setting of git changes a review, and a review runs and writes nothing."""

import hashlib
import os

import pytest

from madcap_tui.core.errors import UsageError
from madcap_tui.tools.git.taking import file_reader
from tests.repositories import Project

FORMS = [{}, {"staged": True}, {"commit": "HEAD"}, {"base": "HEAD~1"}]
TASTES = """
[diff]
noprefix = true
mnemonicPrefix = true
relative = true
orderFile = missing
context = 0
interHunkContext = 50
renames = false
renameLimit = 1
algorithm = patience
submodule = log
suppressBlankEmpty = true
[color]
ui = always
[core]
abbrev = 5
safecrlf = true
bigFileThreshold = 1
[status]
showUntrackedFiles = no
[i18n]
logOutputEncoding = UTF-16
"""


@pytest.fixture
def busy(project):
    """Has a change of every form."""
    body = "".join(f"line {number}\n\n" for number in range(30))
    project.commit({"src/a.py": body, "old.py": body * 2, ".gitattributes": "*.dat filter=a=b\n* diff=own\n"})
    project.commit({"src/a.py": f"1\n{body}", "old.py": None, "new.py": f"{body * 2}x\n"}, "Déjà vu")
    project.stage({"src/a.py": f"2\n{body}2\n", "b.dat": "one\n"})
    project.write({"src/a.py": f"3\n{body}", "c.py": "new\n"})
    return project


@pytest.fixture
def program(tmp_path):
    """Leaves a file if it is ever run."""
    (path := tmp_path / "program").write_text(f"#!/bin/sh\ntouch {tmp_path}/ran\ncat\n")
    path.chmod(0o755)
    yield path
    assert not (tmp_path / "ran").exists()


def test_the_users_settings_change_nothing(busy, take, git_settings, monkeypatch):
    plain = [take(**form) for form in FORMS]
    git_settings.write_text(TASTES)
    monkeypatch.setenv("GIT_DIFF_OPTS", "-u0")

    assert [take(busy.root / "src", **form) for form in FORMS] == plain
    assert plain[2].messages == ("Déjà vu",)


def test_nothing_is_run_and_nothing_is_written(busy, take, program, monkeypatch):
    header, _, message = busy.git("cat-file", "commit", "HEAD").partition("\n\n")
    busy.write({"../signed": f"{header}\ngpgsig -----BEGIN PGP SIGNATURE-----\n \n x\n\n{message}\n"})
    busy.git("update-ref", "HEAD", busy.git("hash-object", "-w", "-t", "commit", "../signed"))
    settings = "core.fsmonitor core.pager diff.external diff.own.command diff.own.textconv gpg.program"
    for key in (*settings.split(), "filter.a=b.clean", "filter.a=b.smudge", "filter.a=b.process"):
        busy.git("config", key, program)
    for key in ("log.showSignature", "filter.a=b.required", "core.untrackedCache"):
        busy.git("config", key, "true")
    busy.write({"b.dat": "two\n", ".git/info/exclude": "bin\n", "bin/keep": "", ".git/hooks/keep": ""})
    for name in ("bin/git", ".git/hooks/post-index-change", ".git/hooks/reference-transaction"):
        (busy.root / name).symlink_to(program)
    monkeypatch.setenv("PATH", f"bin:{busy.root}/bin:{os.environ['PATH']}")
    monkeypatch.setenv("GIT_EXTERNAL_DIFF", str(program))
    os.utime(busy.root / "new.py", (1, 1))

    def dates():
        return {path: path.lstat().st_mtime_ns for path in busy.root.rglob("*")}

    before = dates()
    changes = [take(**form) for form in FORMS]

    assert dates() == before
    assert [(file.path, file.left_out) for file in changes[0].unreviewed] == [
        ("b.dat", "needs git's filter a=b; stage it and use --staged")
    ]
    assert changes[1].file("b.dat").added == 1


def test_the_settings_of_a_submodule_run_nothing(project, take, program):
    (inner := Project.made_at(project.root / "lib")).commit({"a": "one\n", ".gitattributes": "* filter=x\n"})
    project.commit({})
    for key in ("filter.x.clean", "core.fsmonitor"):
        inner.git("config", key, program)
    project.write({"lib/a": "two\n", "b.py": "new\n"})

    assert [file.path for file in take().files] == ["b.py"]


def test_a_file_in_lfs_is_compared_by_its_hash(project, take, program):
    pointer = f"version https://git-lfs.github.com/spec/v1\noid sha256:{hashlib.sha256(b'big').hexdigest()}\n"
    project.commit({".gitattributes": "*.bin filter=lfs\n", "same.bin": pointer, "other.bin": pointer})
    project.git("config", "filter.lfs.process", program)
    project.write({"same.bin": "big", "other.bin": "bigger", "a.py": "new\n"})

    assert [(file.path, file.left_out) for file in take().files] == [
        ("a.py", ""),
        ("other.bin", "in Git LFS"),
    ]


def test_a_partial_clone_fetches_nothing(busy, take, program, tmp_path):
    busy.git("config", "uploadpack.allowFilter", "true")
    clone = busy.clone(tmp_path / "clone", "--filter=blob:none")
    clone.git("config", "remote.origin.uploadpack", program)

    for paths in ((), ("src",)):
        with pytest.raises(UsageError, match=r"lacks files.*git show"):
            take(clone.root, commit="HEAD", paths=paths)

    clone.git("config", "--unset", "remote.origin.uploadpack")
    clone.git("show")
    assert file_reader(take(clone.root, commit="HEAD"), ())("src/a.py").startswith("1\n")


def test_a_sparse_partial_clone_is_reviewed_with_what_it_has(project, take, tmp_path):
    project.commit({"a.py": "def total():\n    pass\n", "far/b.py": "total()\n", "z.py": "total()  # z\n"})
    project.git("config", "uploadpack.allowFilter", "true")
    clone = project.clone(tmp_path / "clone", "--filter=blob:none", "--sparse")
    clone.stage({"a.py": "def total(tax):\n    pass\n"})

    for staged in (False, True):
        (file,) = take(clone.root, staged=staged).files
        assert [use.path for use in file.uses] == ["z.py"]
