import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from madcap_tui.llm.call import Request, Text, Thinking
from madcap_tui.llm.splitter import Splitter
from madcap_tui.llm.wire.frames import FrameReader
from tests.llm.calls import HELLO, SCHEMA, ask, gathered, openai_reply

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=200)


def split(deltas):
    splitter = Splitter()
    return gathered([*(piece for delta in deltas for piece in splitter.feed(delta)), *splitter.finish()])


def cut(whole, places):
    ends = [0, *sorted(place % (len(whole) + 1) for place in places), len(whole)]
    return [whole[ends[index] : end] for index, end in enumerate(ends[1:])]


@pytest.mark.parametrize(
    ("deltas", "thinking", "text"),
    [
        (["plan", "</think>Answer"], "plan", "Answer"),
        (["<thinking>x</thinking>y"], "x", "y"),
        (["\n<thi", "nk>", "x</", "think>\n\ny"], "x", "y"),
        (["<THI", "NK>x</Think>y"], "x", "y"),
        (["x</THINKING>y"], "x", "y"),
        (["Sure. <think>", "\nx</think>y"], "\nx", "Sure. y"),
        (["It is 42.<think>", " ", "Check.</think> Yes."], " Check.", "It is 42. Yes."),
        (["<think>x</think><resp", "onse>\ny</response>"], "x", "y"),
        (["<response>Send `</response>` last.</response>"], "", "Send `</response>` last."),
        (["<think>never closed"], "never closed", ""),
        (['Use `x`, say "y".\n```\nz\n```\n</think>\nAnswer'], 'Use `x`, say "y".\n```\nz\n```\n', "Answer"),
        (["<think>What is `</think>` for?</think>A tag."], "What is `</think>` for?", "A tag."),
        (["1 <"], "", "1 <"),
        (["<thought>x</thou", "ght>y"], "x", "y"),
        (["<|channel>thought\nx<chan", "nel|>y"], "\nx", "y"),
        (["x<channel|>y"], "x", "y"),
        (["[", "THINK]x[/THINK]y [1]"], "x", "y [1]"),
        (["◁think▷x◁/think▷y"], "x", "y"),
        (["<seed:think>x</seed:think>y"], "x", "y"),
        (["<mm:think>x</mm:think>y"], "x", "y"),
        (["<reasoning>x</reasoning>y"], "x", "y"),
        (["<|START_THINKING|>x<|END_THINKING|><|START_RESPONSE|>y<|END_RESPONSE|>"], "x", "y"),
        (["<|channel|>analysis<|message|>x", "<|channel|>final<|message|>y"], "x", "y"),
        (["<|start|>assistant<|channel|>analysis<|message|>x<|channel|>final<|message|>y"], "x", "y"),
        (["<|channel|>analysis<|message|>x<|channel|>final <|constrain|>json<|message|>{}"], "x", "{}"),
        (["<unused94>thoughtx<unused95>y"], "x", "y"),
        (["<|inner_prefix|>x<|inner_suffix|>y"], "x", "y"),
        (["x</longcat_think>y"], "x", "y"),
        (["x\n[BEGIN FINAL RESPONSE]\ny[END FINAL RESPONSE]"], "x\n", "y"),
        (["1. Plan\n    * Check.</think>y"], "1. Plan\n    * Check.", "y"),
        (['A 6" pipe.</think>y'], 'A 6" pipe.', "y"),
        (["<think>```\n</think>\n```\nx\n</think>y"], "```\n```\nx\n", "y"),
        (["<think>```\nx\n</think>Use `</think>`."], "```\nx\n", "Use `</think>`."),
        (["<think>x</thought>x</think>y"], "x</thought>x", "y"),
        ([[{"type": "thinking", "thinking": [{"text": "x"}]}, {"type": "text", "text": "y"}]], "x", "y"),
        ([[{"type": "thinking", "thinking": "x"}], "y"], "x", "y"),
        ([[{"type": "reasoning", "text": "x"}], "y"], "x", "y"),
        ([[{"type": "reasoning", "summary": [{"type": "summary_text", "text": "x"}]}], "y"], "x", "y"),
        ([[{"text": "x", "thought": True}], "</thought>y"], "x", "y"),
    ],
)
async def test_thinking_is_kept_out_of_the_answer(connect, deltas, thinking, text):
    gateway, _ = connect(openai_reply(*deltas))
    reply = await ask(gateway)
    assert (reply.thinking, reply.text) == (thinking, text)


@pytest.mark.parametrize(
    "answer",
    [
        "Strip everything up to `</think>` first.",
        "Both `<think>` and ``a ` </think>`` are tags.",
        "Like so:\n```xml\n<think>\nplan\n</think>\n```\nDone.",
        "Like so:\n````\n```\n</think>\n````",
        "Like so:\n\n    <think>\n    </think>",
        "Ask for this:\n<reasoning>\nSteps\n</reasoning>\nThen parse it.",
        "Look first. <think> opens a thought, e.g. <think>plan</think>.",
        "Tags:\n1. <think>\n2. <thought>",
        "태그입니다. <think>는 생각을 엽니다.",
        "[think](https://example.com) is a link. It ends in <THINK>",
        "It returns <response>ok</response>",
        "Models write <think> and then </think> around their plans.",
        '{"claims": ["The \\"closing\\" tag is </think> here."]}',
    ],
)
def test_a_tag_that_the_answer_only_quotes_stays(answer):
    assert split(map(Text, answer)).text == answer


def test_a_closing_tag_is_text_once_the_server_has_parted_the_thinking():
    assert (
        split([Thinking("plan"), Text("It ends at </think> always.")]).text == "It ends at </think> always."
    )


@pytest.mark.parametrize(
    ("model", "reply", "before", "after"),
    [
        ("house", "Paris.", True, False),
        ("house", "plan</think>Paris.", True, True),
        ("qwen3-thinking", "Paris.", True, True),
        ("gemma-3", "Paris.", False, False),
        ("gemma-3", "plan</think>Paris.", False, True),
    ],
)
async def test_an_unknown_models_text_may_be_thinking_until_it_has_answered(
    connect, model, reply, before, after
):
    gateway, _ = connect(openai_reply(reply))
    seat = f"work/{model}"
    assert gateway.may_think_unmarked(seat) == before
    await ask(gateway, seat)
    assert gateway.may_think_unmarked(seat) == after


async def test_a_reply_to_a_schema_does_not_show_how_a_model_thinks(connect):
    gateway, _ = connect(openai_reply("{}"))
    await ask(gateway, "work/house", Request(HELLO.messages, SCHEMA))
    assert gateway.may_think_unmarked("work/house")


FRAGMENTS = ["<think>", "</think>", "<thinking>", "</thinking>", "<", "</th", "`", "```", '"', "\n", " ", "a"]
FRAGMENTS += ["<THINK>", "Yes.", "A", "<response>", "</response>"]
cuts = st.lists(st.integers(0, 500))


@seeded
@given(
    st.lists(
        st.sampled_from(
            [*FRAGMENTS, "[THINK]", "[/THINK]", "[", "<|channel>thought", "<channel|>", "\ud83c", "\udf0d"]
        )
    ).map("".join),
    cuts,
)
def test_where_the_text_is_cut_changes_nothing(whole, places):
    assert split(map(Text, cut(whole, places))) == split([Text(whole)])


@seeded
@given(st.lists(st.text()), st.sampled_from(["data: {}\n\n", "data:{}\r\n\r\n: ping\n\n", "{}\n"]), cuts)
def test_where_the_bytes_are_cut_changes_nothing(texts, layout, places):
    frames = [{"text": text} for text in texts]
    body = "".join(layout.format(json.dumps(frame, ensure_ascii=False)) for frame in frames).encode()
    reader = FrameReader()
    assert [
        *(frame for chunk in cut(body, places) for frame in reader.feed(chunk)),
        *reader.finish(),
    ] == frames
