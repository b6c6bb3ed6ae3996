"""Which two states each option compares, and what is said when there are none."""

import pytest

from madcap_tui.core.changes import CodeChange
from madcap_tui.core.errors import UsageError
from madcap_tui.tools.git import patches, taking
from madcap_tui.tools.git.taking import NoChangeError, file_reader
from tests.repositories import Project


def edits(change):
    return {
        file.path: [line for hunk in file.hunks for line in hunk.lines if line[0] != " "]
        for file in change.files
    }


@pytest.fixture
def branched(project):
    """`topic` has two commits, and `main` has moved on."""
    project.commit({"a.py": "one\n"}, "Start")
    project.git("branch", "topic")
    project.commit({"main.py": "later\n"}, "Move on")
    project.git("switch", "-q", "topic")
    project.commit({"a.py": "two\n"}, "Count up\n\nOne was too few.")
    project.commit({"b.py": "new\n"}, "Add b")
    return project


def test_uncommitted_work_is_what_is_staged_unstaged_or_new(project, take):
    project.commit({"a.py": "one\n", "b.py": "one\n", "same.py": "same\n", ".gitignore": "*.log\n"})
    project.stage({"a.py": "two\n", "same.py": "other\n"})
    project.write({"b.py": "two\n", "src/c.py": "new\n", "run.log": "ignored\n", "same.py": "same\n"})

    change = take(about="Count up")

    assert edits(change) == {"a.py": ["-one", "+two"], "b.py": ["-one", "+two"], "src/c.py": ["+new"]}
    assert (change.title, change.about, change.revision) == ("Uncommitted changes", "Count up", None)
    assert CodeChange.model_validate_json(change.model_dump_json()) == change


def test_staged_work_stays_as_it_was_whatever_is_staged_later(project, take):
    project.commit({"a.py": "one\n"})
    project.stage({"a.py": "two\n"})
    project.write({"a.py": "three\n", "planned.py": "later\n"})
    project.git("add", "--intent-to-add", "planned.py")

    change = take(staged=True)
    project.commit({})

    assert edits(change) == {"a.py": ["-one", "+two"]}
    assert file_reader(change, ())("a.py") == "two\n"
    assert file_reader(change, ())("planned.py") is None


def test_a_branch_is_its_commits_since_the_merge_base(branched, take):
    branched.write({"a.py": "not committed\n"})

    change = take(base="main")

    assert edits(change) == {"a.py": ["-one", "+two"], "b.py": ["+new"]}
    assert change.title == "2 commits since main"
    assert change.messages == ("Count up\n\nOne was too few.", "Add b")
    assert list(edits(take(base="main", commit="HEAD~1"))) == ["a.py"]


def test_a_merge_is_what_it_brought_to_its_first_parent(branched, take):
    branched.git("switch", "-q", "main")
    branched.git("merge", "-q", "-m", "Merge topic", "topic")

    change = take(commit="HEAD")

    assert list(edits(change)) == ["a.py", "b.py"]
    assert change.messages[1:] == ("Add b", "Merge topic")


@pytest.mark.parametrize("hash_name", ["sha1", "sha256"])
def test_before_and_at_the_first_commit_every_file_is_new(tmp_path, take, hash_name):
    project = Project.made_at(tmp_path / "new", f"--object-format={hash_name}")
    project.stage({"a.py": "one\n"})
    changes = [take(project.root), take(project.root, staged=True)]
    with pytest.raises(UsageError, match="no commit yet"):
        take(project.root, base="main")
    project.commit({})

    for change in (*changes, take(project.root, commit="HEAD")):
        assert edits(change) == {"a.py": ["+one"]}
        assert file_reader(change, ())("a.py") == "one\n"


def test_a_shallow_clone_is_never_reviewed_as_new(branched, take, tmp_path):
    clone = branched.clone(tmp_path / "clone", "--depth=1", "--no-single-branch")

    for selection in ({"commit": "HEAD"}, {"base": "origin/main"}, {"base": "HEAD~1"}):
        with pytest.raises(UsageError, match=r"shallow.*git fetch --unshallow"):
            take(clone.root, **selection)

    clone.git("fetch", "-q", "--deepen=2")
    assert list(edits(take(clone.root, base="origin/main"))) == ["a.py", "b.py"]


def test_a_worktree_is_reviewed_under_the_variables_of_a_hook(branched, take, tmp_path, monkeypatch):
    branched.git("worktree", "add", "-q", tmp_path / "other", "main")
    Project(tmp_path / "other").write({"sub/c.py": "new\n"})
    monkeypatch.setenv("GIT_DIR", str(branched.root / ".git/worktrees/other"))

    change = take(tmp_path / "other/sub")

    assert (change.root, edits(change)) == (str(tmp_path / "other"), {"sub/c.py": ["+new"]})
    assert take(commit="HEAD").messages == ("Add b",)


def test_the_index_of_a_commit_hook_is_used_only_in_its_own_repository(project, take, tmp_path, monkeypatch):
    project.commit({"a.py": "one\n"})
    project.stage({"a.py": "two\n"})
    (project.root / ".git/index").rename(project.root / ".git/next-index.lock")
    project.git("reset", "-q")
    (other := Project.made_at(tmp_path / "other")).stage({"b.py": "new\n"})
    monkeypatch.setenv("GIT_INDEX_FILE", str(project.root / ".git/next-index.lock"))

    assert edits(take(staged=True)) == {"a.py": ["-one", "+two"]}
    assert edits(take(other.root, staged=True)) == {"b.py": ["+new"]}


def test_paths_and_exclusions_start_from_the_working_folder(project, take):
    names = ["src/[id].ts", "src/a.py", "src/gen/b.py", "src/i.ts", "src2/c.py", "top.py"]
    project.commit({"src/old/gone.py": "gone\n"})
    project.write({"src/old/gone.py": None, **dict.fromkeys(names, "new\n")})
    (project.root / "src/old").rmdir()

    def reviewed(**selection):
        return [file.path for file in take(project.root / "src", **selection).reviewed]

    assert reviewed() == sorted([*names, "src/old/gone.py"])
    assert reviewed(paths=["[id].ts", "../top.py", "old/"]) == ["src/[id].ts", "src/old/gone.py", "top.py"]
    assert reviewed(paths=["*.ts"]) == ["src/[id].ts", "src/i.ts"]
    assert reviewed(paths=["."], exclude=["./gen", "src/old/", "*.ts"]) == ["src/a.py"]


def test_a_conflict_is_refused_until_it_is_resolved(branched, take):
    branched.commit({"main.py": "mine\n"})
    branched.git("merge", "main", check=False)

    for staged in (False, True):
        with pytest.raises(UsageError, match=r"main\.py has a conflict.*git add"):
            take(staged=staged)

    branched.stage({"main.py": "both\n"})
    assert edits(take()) == {"main.py": ["-mine", "+both"]}


@pytest.mark.parametrize(
    ("selection", "error", "message"),
    [
        ({}, NoChangeError, "Nothing is uncommitted.*--base"),
        ({"staged": True}, NoChangeError, "Nothing is staged"),
        ({"base": "HEAD"}, NoChangeError, "No commit since HEAD"),
        ({"commit": "HEAD", "paths": ["a.py"]}, NoChangeError, r"nothing changed in a\.py"),
        ({"base": "mian"}, UsageError, "`--base mian` names no commit"),
        ({"base": ""}, UsageError, "names no commit"),
        ({"commit": "--all"}, UsageError, "names no commit"),
        ({"commit": "HEAD:a.py"}, UsageError, "names no commit"),
        ({"commit": "main..topic"}, UsageError, "For a range"),
        ({"staged": True, "base": "main"}, UsageError, "does not go with"),
        ({"commit": "HEAD", "paths": ["b.py", "main"]}, UsageError, "main is no file.*--base"),
        ({"paths": [".."]}, UsageError, "outside the repository"),
        ({"paths": [""]}, UsageError, "empty"),
        ({"about": "x" * 9_000}, UsageError, "limit"),
    ],
)
def test_what_cannot_be_reviewed_is_refused_with_a_remedy(branched, take, selection, error, message):
    with pytest.raises(UsageError, match=message) as raised:
        take(**selection)

    assert raised.type is error


def test_a_review_needs_git_and_the_working_tree_of_a_project(project, take, tmp_path, monkeypatch):
    for folder in (tmp_path, project.root / ".git"):
        with pytest.raises(UsageError, match="not in the working tree of a git repository"):
            take(folder)
    monkeypatch.setenv("HOME", str(project.root))
    with pytest.raises(UsageError, match="home folder"):
        take()
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(UsageError, match="Install git"):
        take()


@pytest.mark.parametrize(
    ("module", "limit"), [(taking, "MAX_FILES"), (patches, "MAX_BYTES"), (patches, "MAX_READ_BYTES")]
)
def test_a_change_past_a_limit_is_refused(project, take, monkeypatch, module, limit):
    project.write({f"{number}.py": "new\n" for number in range(6)})
    monkeypatch.setattr(module, limit, 5)

    with pytest.raises(UsageError, match=r"the limit is 5.*--exclude"):
        take()
    assert len(take(exclude=["[1-5].py"]).reviewed) == 1
