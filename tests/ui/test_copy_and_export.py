import pytest

from tests.debaters import verdict

pytestmark = pytest.mark.usefixtures("models")


async def test_copy_the_verdict_or_its_code(app, models):
    models.will(Verdict=verdict(explanation="Run:\n\n```sql\nSELECT 1;\n```"))
    async with app(question="Q?") as user:
        await user.settled()
        await user.press("tab", "y")
        # Code that no Critic saw lowers the label.
        assert all(text in user.app.clipboard for text in ("Use the database.", "medium confidence"))
        await user.press("b")
        assert user.app.clipboard == "SELECT 1;\n"


async def test_export_asks_before_it_replaces_a_file(app, tmp_path):
    async with app(question="Q?") as user:
        await user.settled()
        (path := tmp_path / f"madcap-{user.state.id}.md").write_text("mine")
        await user.press("tab", "x", "enter", "enter", "enter", "n")
        assert path.read_text() == "mine"
        await user.press("x", "enter", "enter", "y")
        assert "Use the database." in path.read_text(encoding="utf-8")
