"""Tells `password = swordfish` in settings from `password = hashed` in code, where no file name does."""

import re

from madcap_tui.checks.secrets.values import JUDGED_LENGTH, SECRET_WORD, is_all_words

_NEIGHBOURHOOD = 400
_TYPE = r"(?:str|[Ss]tring|bytes|bool|boolean|number|int|float|[Aa]ny|object|Secret(?:Str|String|Bytes))"
_CODE_LINE = re.compile(
    rf"""^[+-]?[ \t]*+(?:
        (?:def|class|func|fn|function|async[ ]\w+|interface|struct|type)[ ]\w+[ ]?[(:{{<]
        | (?:import|package|using)[ ][\w.]+;?$ | from[ ][\w.]+[ ]import | (?:return|raise|assert|await)[ ]\S+$
        | (?:const|let|var|val)[ ]\w+[ :] | (?:if|elif|for|while|with)[ ].*(?:[)\]]:|\{{)$
        | (?:if|elif)[ ](?:not[ ])?[\w.]+(?:[ ](?:is|in|==|!=)[ ].*)?:$
        | (?:else|try):$ | \"\"\"[A-Z] | >>>[ ]
        | (?:self|this)\.\w | [A-Za-z_][\w.]*+\((?:.*[(),;:{{])?$
        | [\w.]++[ ]:?=[ ](?:await[ ]|new[ ])?[a-zA-Z_.]{{3,}}+\(.*[(),;]$
        | \w++\??:[ ]{_TYPE}(?:[,;]?$|[ ][=|]) | \}}?\)[,;:]?$ | Args:$
    )""",
    re.VERBOSE | re.MULTILINE,
)
_SETTING_LINE = re.compile(r"^[+-]?[ \t]*+(?:-[ ])?[\w.-]++(?::(?:[ ].*)?|=.*)(?<![,;])$", re.MULTILINE)
_INI_LINE = re.compile(r"""^[ +-]?(?:\[[\w ."-]+\]\r?$|[\w.-]++ = [\w.:-]*+[/@]\S)""", re.MULTILINE)
_SECTION_ABOVE = re.compile(r"^[ +-]?\[[\w .-]++\]\r?\n(?:[ +-]?[\w.-]++ ?=[^\n(\[]*+\n)*+\Z", re.MULTILINE)
_PAIR_ABOVE = re.compile(r"\w: [\w.-]++\r?\n\Z")

_STRING = re.compile(r"""(?<=[(\[ ,=])[bfr]?(?:"[^"]*"|'[^']*')""")
_OPERAND = r"[*&!@$:]?[A-Za-z_]\w*+(?:(?:[?!]?\.|::|->)[A-Za-z_]\w*+)*+"
_ARGUMENTS = r"(?:!?\([\w .,=*$:&()\[\]+-]*\)|\[[\w .,$:|()\[\]-]*\]|<[A-Z][\w, ]+>|<string>)"
_TERM = rf"{_OPERAND}(?:{_ARGUMENTS}(?:\??\.\w+)*)*[?!]?"
_OPERATOR = r"[ ](?:[-+*/%|=?:.]|\|\||&&|\?\?|[=!]==?|or|and|if|else|as|is|in|not|is[ ]not)(?:[ ]|$)"
_EXPRESSION = re.compile(
    rf"(?:(?:await|new|not|yield)[ ])?{_TERM}(?:{_OPERATOR}.*|[(\[{{]|\(.*,|\)*[,;:]?)|[(\[{{]"
)
_SURELY_CODE = re.compile(
    rf"""[^(\[]{{3,}}[(\[].* | .{{3,}}(?:[,;]|{_OPERATOR}.*) | [(\[{{] | {_TYPE}
    | (?:self|this|cls|os|process|settings|config|request|req|args|var|local|data|env)\.[A-Za-z_.]+
    | [A-Z]\w+(?:Token|Key|Credentials?)""",
    re.VERBOSE,
)
_FIRST_NAME = re.compile(r"[(\[{]$|\W?\w*?(?:[A-Za-z]{3}|[._ ])")
_STATEMENT = re.compile(r"(?i:.*\b(?:set|where|and|or)|string|bytes|optional string) \w+")
_TUPLE = re.compile(r"\(.*(?:, | [<|+*]+ ).*\),?")
_VARIABLE_WORD = re.compile("hash|digest|crypt|encod|value|input|result|plain|raw", re.IGNORECASE)
_OBJECT = re.compile(r"(?:self|this|cls|user|account|obj|instance|form|model|req|request)\.\w+")
_SENTENCE = re.compile(r"(?i:the|an?|if|optional|your|must|used)\b.* .*|.* (?:the|to|of|for|is|be|not) .*")
# "The secret" and "my password" may well introduce one.
_FIGURE_OF_SPEECH = re.compile(
    r"(?i:.*\b(?:no|an?|one|another|each|every|first|second|last|next))(?: [a-z]+)? (?:secret|token|pass)"
)
_CLAUSE = re.compile(r"(?i:.*\b(?:the|an?|my|our|your|this|that|no)) .*")


def is_expression(value: str) -> bool:
    """Whether an unquoted value could be code: names, calls and operators."""
    code = _STRING.sub("text", value[:JUDGED_LENGTH])
    return bool(_EXPRESSION.fullmatch(code)) and is_all_words(re.split("[ ]", code, maxsplit=1)[0])


def _is_surely_code(value: str) -> bool:
    head = value[:JUDGED_LENGTH]
    if _TUPLE.fullmatch(head):
        return True
    return bool(_FIRST_NAME.match(head) and _SURELY_CODE.fullmatch(head)) and is_expression(head)


def is_among_code(text: str, line_start: int, line_end: int) -> bool:
    return bool(_CODE_LINE.search(_neighbours(text, line_start, line_end)))


def reads_as_setting(text: str, line: re.Match[str], value: str) -> bool:
    """Whether a line that gives an unquoted value to a name is a setting, judged with the lines around it."""
    name, joint = line["name"], line["joint"]
    if _OBJECT.fullmatch(name) or ("=" in joint and _STATEMENT.fullmatch(name)):
        return False
    if "=" not in joint and _is_prose(name, value):
        return False
    if _is_surely_code(value) and not _continues_settings(text, line, value):
        return False
    if joint == "=" and name.isupper():
        return True
    neighbours = _neighbours(text, line.start(), line.end())
    if _CODE_LINE.search(neighbours):
        return False
    if "=" in joint and name.isupper() and re.fullmatch(r"-?\d{1,4}|0x\w{1,10}", value):  # A constant.
        return False
    is_sentence = _SENTENCE.fullmatch(value) and is_all_words(value)
    if joint == "=" or not (is_sentence or is_expression(value)) or _INI_LINE.search(neighbours):
        return True
    if "=" not in joint and _SETTING_LINE.search(neighbours):
        return not (is_sentence and SECRET_WORD.search(value))
    is_indented_assignment = "=" in joint and len(line["indent"]) > 1
    is_variable = "=" in joint and (SECRET_WORD.search(value) or _VARIABLE_WORD.search(value))
    return not (is_sentence or is_variable or is_indented_assignment)


def _is_prose(name: str, value: str) -> bool:
    """Whether the colon joins two parts of a sentence, as in "It is no secret: tests help"."""
    is_question = _CLAUSE.fullmatch(name) and value.endswith("?")
    return bool(is_question or _FIGURE_OF_SPEECH.fullmatch(name)) and " " in value and is_all_words(value)


def _continues_settings(text: str, line: re.Match[str], value: str) -> bool:
    """Whether the line above rules out code. In an object or a block, that too would end in `,` or `;`."""
    above = text[max(line.start() - _NEIGHBOURHOOD, 0) : line.start()]
    if " " in value:
        return False
    if "=" in line["joint"]:
        return bool(_SECTION_ABOVE.search(above))
    return value.endswith((",", ";")) and bool(_PAIR_ABOVE.search(above))


def _neighbours(text: str, line_start: int, line_end: int) -> str:
    before = text[max(line_start - _NEIGHBOURHOOD, 0) : line_start]
    return (before + text[line_end : line_end + _NEIGHBOURHOOD]).replace("\r", "")
