"""Hides a seat's own name from the other seats. What is stored and shown stays as it was written."""

import re

_NAME = (
    r"(?:Claude|ChatGPT|GPT|Gemini|Gemma|Llama|Qwen|DeepSeek|Mistral|Grok|Kimi|GLM|Granite)"
    r"(?: (?:Opus|Sonnet|Haiku|Pro|Flash|Large|Small))?"
    r"(?:[ -]?\d(?:[\w.-]{0,20}\w)?)?"
)
_MAKER = r"(?:made|created|built|trained|developed) by"
_COMPANY = r"[A-Za-z]?[A-Z]\w*+(?: [A-Z]\w++){0,2}+(?:, Inc)?+(?:['’]s \w++)?"
_ORIGIN = rf"(?:,(?: an? [\w -]{{1,40}}?)? {_MAKER} {_COMPANY})?"
# Code and quotations are matched first, so that a name inside them is left alone.
_INTRODUCTION = re.compile(
    r"(?P<fence>```+|~~~+)(?s:.*?)(?:(?P=fence)|\Z)"
    r"""|`[^`\n]{1,500}`|"[^"\n]{1,500}"|“[^”\n]{1,500}”|^(?: {4}|\t|> ).*"""
    rf"|(?P<lead>\bAs )(?={_NAME}(?:, [^,\n]{{1,80}})?, I\b){_NAME}{_ORIGIN}"
    rf"|(?P<verb>(?<!')(?<!: )\b(?:I am|I['’]m|My name is) ){_NAME}"
    rf"(?=, an? |, {_MAKER}|, and | and I\b|[.!](?!\w)){_ORIGIN}",
    re.MULTILINE,
)


def anonymous(text: str) -> str:
    """Replace a model's introduction of itself ("I am Claude") with "an AI model"."""

    def hidden(match: re.Match[str]) -> str:
        opening = match["lead"] or match["verb"]
        return f"{opening}an AI model" if opening else match[0]

    return _INTRODUCTION.sub(hidden, text)
