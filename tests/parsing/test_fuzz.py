"""Each parser, on text built from what it looks for: it gives a sound result or its own error."""

from contextlib import suppress
from importlib import import_module
from pathlib import Path

from hypothesis import given
from hypothesis import strategies as st

from madcap_tui import modes
from madcap_tui.checks.ledger import position_in, reply_to
from madcap_tui.core import replies
from madcap_tui.parsing.cutting import blocks
from madcap_tui.parsing.exhibits import Exhibits, fenced
from madcap_tui.parsing.json_replies import MalformedError, read_partial, read_reply
from tests.fuzzing import built_from, seeded

# A mode's replies are among the subclasses of `Reply` only once they are imported.
for path in sorted(Path(modes.__file__).parent.glob("*/replies.py")):
    import_module(f"madcap_tui.modes.{path.parent.name}.replies")


@seeded
@given(
    built_from(r"""{ } [ ] " ' , : \ \ud83d ``` null NaN 1 "a" {"answer": "answer": "confidence": {"claims":[
    {"objections":[ {"text": "claim": {"groups":[[ {"same_as": // /*"""),
    st.sampled_from(sorted(replies.Reply.__subclasses__(), key=lambda shape: shape.__name__)),
)
def test_a_reply_is_read_or_refused(text, shape):
    assert isinstance(read_partial(text), dict)
    with suppress(MalformedError):
        reply = read_reply(text, shape)
        assert shape.model_validate_json(reply.model_dump_json()) == reply


@seeded
@given(built_from("``` ~~~ ```` py text > -· 1.· O1 --- x=1 Trust·me·on·this. ····"))
def test_markdown_is_cut_without_loss_and_its_exhibits_can_be_fenced_again(text):
    assert "".join(blocks(text)) == text
    assert reply_to(1, text) in text
    assert position_in(text) in text
    for exhibit in Exhibits().lift_from_question(text)[1] + Exhibits().lift_from_answer(text)[1]:
        _, (again,) = Exhibits().lift_from_question(fenced(exhibit.content, exhibit.language))
        assert again.content.removesuffix("\n") == exhibit.content.removesuffix("\n")
