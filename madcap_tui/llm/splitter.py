"""Split a model's thinking from its answer as both stream in, wherever the chunks end."""

import re
from collections.abc import Iterator
from itertools import chain

from madcap_tui.core.text import encodable
from madcap_tui.llm.call import Text, TextWasThinking, Thinking

Prose = Text | Thinking | TextWasThinking

# Each tag that opens a model's thinking, with those that close it.
_CLOSED_BY = {
    "<think>": ("</think>", "</thinking>"),
    "<thinking>": ("</think>", "</thinking>"),
    "<thought>": ("</thought>",),  # Gemma 4 at Google, EXAONE
    "<|channel>thought": ("<channel|>",),  # Gemma 4
    "<unused94>thought": ("<unused95>",),  # MedGemma
    "<|channel|>analysis<|message|>": (  # gpt-oss
        "<|channel|>final<|message|>",
        "<|channel|>final <|constrain|>json<|message|>",
    ),
    "<reasoning>": ("</reasoning>",),  # gpt-oss at Bedrock
    "[THINK]": ("[/THINK]",),  # Mistral
    "◁think▷": ("◁/think▷",),  # Kimi
    "<mm:think>": ("</mm:think>",),  # MiniMax
    "<seed:think>": ("</seed:think>",),
    "<|START_THINKING|>": ("<|END_THINKING|>",),  # Cohere
    "<|begin_of_thought|>": ("<|end_of_thought|>",),  # OpenThinker
    "<|inner_prefix|>": ("<|inner_suffix|>",),  # Apertus
    "<longcat_think>": ("</longcat_think>",),
}
# Answers about prompts use this tag too, so it is thinking only when a reply starts with it.
_ALSO_PROSE = ("<reasoning>", "</reasoning>")
# Some of those models then wrap the answer.
_WRAPPERS = (
    *("<|START_RESPONSE|>", "<|END_RESPONSE|>", "<|begin_of_solution|>", "<|end_of_solution|>"),
    *("<|start|>assistant", "[END FINAL RESPONSE]"),
)
# Granite's wrapper. It is everyday XML too, so it counts only around a whole reply.
_RESPONSE, _RESPONSE_END = "<response>", "</response>"
_NEVER_OPENED = "[BEGIN FINAL RESPONSE]"  # Apriel
_TAGS = {*_CLOSED_BY, *chain(*_CLOSED_BY.values()), *_WRAPPERS, _RESPONSE, _RESPONSE_END, _NEVER_OPENED}
_BY_LOWER_CASE = {tag.lower(): tag for tag in _TAGS}
# Any case will do, but `[think]` is the text of a link.
_TAG = re.compile(
    "|".join(re.escape(tag) if tag[0] == "[" else f"(?ai:{re.escape(tag)})" for tag in sorted(_TAGS))
)
# An opening tag waits for the first letter after it.
_AWAITED = {*_TAGS, *(f"{tag} ." for tag in _CLOSED_BY)}
_TAG_STARTS = {tag[:length].lower() for tag in _AWAITED for length in range(1, len(tag))}
_MAX_TAG_LENGTH = max(map(len, _AWAITED))
# In the middle of a line, a thought opens only between two sentences. A tag within one is its subject.
_SENTENCE_END = re.compile(r"(?:[^\W\d]{2}|[^\W\d] \d{1,20})[)*]{0,3}[.!?…。！？] {0,2}\Z")
_SENTENCE_START = re.compile(r"[\r\nA-Za-z]| [\r\nA-Z]")
_FENCE = re.compile(r"^[ \t>]*(`{3,}+(?!.*`)|~{3,})", re.MULTILINE)
_CLOSED_QUOTATION = re.compile(r'(?<!`)(`{1,4})(?!`).*?(?<!`)\1(?!`)|(?<!\\)"(?:\\.|[^"\\])*+"')
_INDENTED_CODE = re.compile(r"(    |\t)(?!\s*([-*+]|\d+[.)]) )")
_OPENS_QUOTATION = re.compile(r'`|(?<!\d)"')
# Classifying a tag reads all the text before it. A reply with more is stuck in a loop.
_MAX_TAGS = 100


class Splitter:
    def __init__(self) -> None:
        self._answer = ""
        self._held_text = ""
        self._held_thinking = ""
        self._thought: str | None = None
        """What stands between the tags, while they are open."""
        self._closers: tuple[str, ...] = ()
        self._doubtful_thought = ""
        """A thought whose closing tag stood in a block of code, and so may only have been quoted."""
        self._lone_tag_closes = True
        self._in_response = False
        self._tags = 0

    def feed(self, delta: Text | Thinking) -> Iterator[Prose]:
        if isinstance(delta, Text):
            ready, self._held_text = _hold_back_tag(self._held_text + delta.text)
            yield from self._split(ready)
        else:
            # A server that separates the thinking itself leaves none in the text.
            self._lone_tag_closes = False
            ready, self._held_thinking = _hold_back_surrogate(self._held_thinking + delta.text)
            if ready:
                yield Thinking(encodable(ready))

    def finish(self) -> Iterator[Prose]:
        return self._split(self._held_text)

    def _split(self, text: str) -> Iterator[Prose]:
        text, done = encodable(text), 0
        for found in _TAG.finditer(text):
            yield from self._plain(text[done : found.start()])
            done = found.end()
            yield from self._tag(found[0], leads_a_sentence=bool(_SENTENCE_START.match(text, done)))
        yield from self._plain(text[done:])

    def _tag(self, written: str, *, leads_a_sentence: bool) -> Iterator[Prose]:
        tag = _BY_LOWER_CASE[written.lower()]
        closing = tag not in _CLOSED_BY
        self._tags += 1
        looping = self._tags > _MAX_TAGS
        if self._thought is not None:
            if tag in self._closers and (looping or "`" not in _unclosed(_last_line(self._thought))):
                self._doubtful_thought = f"{self._thought}\n" if _ends_in_block(self._thought) else ""
                self._thought = None
            else:
                yield from self._plain(written)
        elif looping or self._is_quoted(closing) or (tag in _ALSO_PROSE and self._answer):
            yield from self._plain(written)
        elif tag in (_RESPONSE, _RESPONSE_END):
            wraps = self._in_response if tag == _RESPONSE_END else not self._answer
            if wraps:
                self._in_response = tag == _RESPONSE
            yield from self._plain("" if wraps else written)
        elif tag in _WRAPPERS:
            return
        elif closing and (self._lone_tag_closes or not self._answer):
            if self._answer:
                yield TextWasThinking()
            self._answer = self._doubtful_thought = ""
        elif not closing and _may_open(_last_line(self._answer), leads_a_sentence):
            self._thought, self._closers = "", _CLOSED_BY[tag]
        else:
            # The answer speaks of these tags, so a closing one is its subject too.
            self._lone_tag_closes = False
            yield from self._plain(written)

    def _is_quoted(self, closing: bool) -> bool:
        before = self._doubtful_thought if closing else ""
        return all(map(_ends_in_quotation, {self._answer, before + self._answer}))

    def _plain(self, text: str) -> Iterator[Prose]:
        if self._thought is not None:
            if text:
                self._thought += text
                yield Thinking(text)
        elif text := text if self._answer else text.lstrip():
            self._answer += text
            yield Text(text)


def _hold_back_surrogate(text: str) -> tuple[str, str]:
    return (text[:-1], text[-1]) if "\ud800" <= text[-1:] <= "\udbff" else (text, "")


def _hold_back_tag(text: str) -> tuple[str, str]:
    for start in range(max(0, len(text) - _MAX_TAG_LENGTH), len(text)):
        if text[start:].lower() in _TAG_STARTS:
            return text[:start], text[start:]
    return _hold_back_surrogate(text)


def _may_open(line: str, leads_a_sentence: bool) -> bool:
    return not line.strip() or (leads_a_sentence and bool(_SENTENCE_END.search(line[-40:])))


def _last_line(text: str) -> str:
    return text.rpartition("\n")[2]


def _unclosed(line: str) -> str:
    return _CLOSED_QUOTATION.sub("", _FENCE.sub("", line))


def _ends_in_quotation(text: str) -> bool:
    """Whether what comes next is inside a block of code, a code span or a string."""
    line = _last_line(text)
    return _ends_in_block(text) or bool(
        _INDENTED_CODE.match(line) or _OPENS_QUOTATION.search(_unclosed(line))
    )


def _ends_in_block(text: str) -> bool:
    fence = ""
    for mark in _FENCE.findall(text):
        if not fence:
            fence = mark
        elif mark.startswith(fence):
            fence = ""
    return bool(fence)
