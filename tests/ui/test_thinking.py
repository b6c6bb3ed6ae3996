from tests.debaters import Held


async def test_the_latest_words_of_thinking_show_until_the_answer_begins(app, models):
    models.will(Answer=(held := Held("<think>" + "Let me see. " * 9 + "A table may do", "</think>Use one.")))
    async with app() as user:
        await user.type("Which queue?")
        await user.sees("thinking, 31 words", "A table may do")
        held.release.set()
        await user.until(lambda: "Use one." in user.screen and "A table may do" not in user.screen)
