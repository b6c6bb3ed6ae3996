import pytest

from tests.reviewing import shop


@pytest.fixture
def repo(tmp_path, monkeypatch, models):
    """The working folder is a repository with a change to review."""
    project = shop(tmp_path / "shop")
    monkeypatch.chdir(project.root)
    return project
