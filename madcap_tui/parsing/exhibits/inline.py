"""Finds the data within a sentence: a quoted span, an error, SQL, a command or a piece of code."""

import re
from collections.abc import Callable, Iterator

from madcap_tui.parsing.exhibits import DataSpan, lines_of, signs

# Shorter code is a name or an expression that the sentence needs, and that a rewrite keeps.
_LONG_CODE = 24
_LONG_SPAN = 40
_LONG_COMMAND = 16
_MIN_LINE_LENGTH = 8

_WORD = re.compile(rf"(?:{signs.QUOTED}|[^\s\u3000-\ud7af\uff00-\uffef])++|\S")
_QUOTATION = re.compile(
    r"(?<!`)(?P<ticks>`{1,3}+)(?P<code>(?:[^`]|(?!(?P=ticks))`)++)(?P=ticks)"
    r"|(?<![!-'*-9=A-~(])(?:\"(?P<double>[^\"]{8,2000}+)\"|'(?P<single>(?:[^']|(?<=\w)'(?=[a-z])){8,600}+)')"
    r"|[“„「«](?P<curly>[^“”„「」«»]{8,2000}+)[”“」»]"
)
FAILURE = re.compile(
    r"(?i)error|exception|\bfailed|no space|out of (?:memory|range)|fatal|cannot|could not|unable to|denied"
    r"|refused|not found|timed out"
    r"|no such|invalid|undefined|unexpected|not (?:defined|a function|allowed|permitted)|exceeded|violates"
)
_INTRODUCES_OUTPUT = re.compile(
    r"(?i)(?:error|warning|exception|(?:fails?|failed|failing|crash\w*+|dies|exits) with|prints"
    r"|logs? (?:says?|shows?)"
    r"|throws|(?:get|getting|got|seeing))(?: message)?(?: is| says)?:? $"
)
_ANNOUNCED = re.compile(
    r"(?i)\b(?<!\ban )(?:error|exception|(?:fails?|failed|crash\w*+|dies|exits) with|logs? (?:says?|shows?))"
    r"(?: message)?(?: is)?: ++(?![\"'`“]|(?:i|my|we|our|is|why|what|how|should|the|it|he|she|they) )(?=\w)"
)
_COMMAND = re.compile(
    rf"(?<![!-&*-9=@-~]){signs.PROGRAM.pattern}"
    r"|(?:^|(?<=: )|(?<=\brun )|(?<=\bdoes )|(?<=\brunning ))[a-z][\w.-]*+"
    r"(?=(?: [a-z][\w-]*+){0,2} --?[a-zA-Z])"
)
_REGEX = re.compile(
    r"(?<!\S)(?![`$]|https?:)(?=\S{0,200}?(?:(?<![\w)])\^\S{2,200}\$|\\[dws][+*{]|[+*]\)[+*]|\(\?[:=!<P]"
    r"|\[\^?\w-\w\S{0,40}\][+*{]|\[\^\S{1,40}\][+*]|[(^]\.[+*]))\S+?(?=[,?.]?$|, |\s)"
)
_BEFORE_A_SUBJECT = re.compile(r"(?i)\b(?:is|does|did|will|would) $")
_ARGUMENT = re.compile(r"""^--?\w|[/|=<>$*~:@&"'\\{}]|\w[._-]\w|^\.|^\+\w|\d""")
_SHELL_SYNTAX = re.compile(r"^--?[A-Za-z]|^-9$|^[|>]$|^&&$|^(?:~|\.\.?)?/|://|^\+x$|\w=\S")
_SQL_WORD = re.compile(
    r"(?i:select|distinct|from|where|and|or|not|in|like|ilike|between|join|left|right|inner|outer|on|using"
    r"|group|order|by|having|limit|offset|as|set|values|into|table|index|update|insert|delete|create|alter"
    r"|drop|add|column|union|case|when|then|else|returning|default|exists|interval|with|unique|explain)"
    r"|(?!(?:DESC|ASC|NULL|TRUE|FALSE|END|CASCADE)$)[A-Z]{2,}|[^\w\s]++(?<![)'\"*?])|.*,"
)
_SQL_LAST_WORD = re.compile(r"(?i:null|desc|asc|true|false|end|cascade)|[A-Z]{2,}|.*[\W\d_].*")
_IS_NULL = re.compile(r"(?i) (?:not )?(?:null|true|false|distinct)\b")
_OPENS_CODE = re.compile(r"[{\[]|\w\(|=|\b(?:for|if|while) \(|</?[a-z]++[ >]")
_KEYWORD = re.compile(r"const|let|var|def|fn|func|function|async|await|new|lambda|return|int|for|if|while")
_PLAIN_WORD = re.compile(rf" (?!(?:{_KEYWORD.pattern}|mut) )[a-z]++ (?![-+*/%<>=!&|?:({{])")
_OPERATOR = re.compile(r"[-+*/%<>=!&|?:]++")
_PRONOUNS = ("You", "you", "Who", "He", "She", "They")
_SENTENCE_END = ".,?!:"

_Extent = tuple[int, int]
_ExtentFinder = Callable[[str, re.Match[str]], _Extent | None]


def data_in_sentences(text: str) -> Iterator[DataSpan]:
    for line in lines_of(text):
        if len(line.text) >= _MIN_LINE_LENGTH:
            for span in _in_line(line.text):
                yield span._replace(start=line.start + span.start, end=line.start + span.end)


def opening_statement(line: str) -> int:
    """The length of the SQL or command that the line starts with, or 0."""
    if match := signs.SQL.match(line) or signs.CYPHER.match(line):
        return _sql(line, match)[1]
    match = _COMMAND.match(line)
    extent = match and _command(line, match, alone=True)
    return extent[1] if extent else 0


def _in_line(line: str) -> Iterator[DataSpan]:
    matches = [(match, find_extent) for pattern, find_extent in _FINDERS for match in pattern.finditer(line)]
    done = searched = 0
    for match, find_extent in sorted(matches, key=lambda each: each[0].start()):
        if match.start() >= searched and (extent := find_extent(line, match)):
            yield from _code(line, done, extent[0])
            content = match[match.lastgroup or 0] if match.re is _QUOTATION else line[slice(*extent)]
            yield DataSpan(*extent, content, "sql" if match.re is signs.SQL else "")
            done = searched = extent[1]
        elif match.re is _QUOTATION and match["code"]:
            searched = max(searched, match.end())
    yield from _code(line, done, len(line))


def _quotation(line: str, match: re.Match[str]) -> _Extent | None:
    quoted = match[match.lastgroup or 0]
    words = quoted.split()
    if len(quoted) >= _LONG_COMMAND and (signs.is_output(quoted) or opening_statement(quoted) == len(quoted)):
        return match.span()
    if match["code"]:
        is_long = len(quoted) >= (_LONG_CODE if len(words) > 2 else _LONG_SPAN)
        if is_long or len(match["ticks"]) == 3 or _REGEX.match(quoted):
            return match.span()
    introduced = _INTRODUCES_OUTPUT.search(line[max(0, match.start() - 40) : match.start()])
    is_message = len(words) > 2 and (introduced or (FAILURE.search(quoted) and words[0] not in _PRONOUNS))
    return match.span() if is_message and not signs.FIRST_PERSON.search(quoted) else None


def _output(line: str, match: re.Match[str]) -> _Extent:
    return match.start(), signs.end_of_message(line, match.end() - 1)


def _announced(line: str, match: re.Match[str]) -> _Extent | None:
    end = signs.end_of_message(line, match.end())
    return (match.end(), end) if " " in line[match.end() : end] else None


def _words_from(line: str, start: int) -> Iterator[tuple[str, int, bool]]:
    """Each word without the sentence's punctuation, where it ends, and whether the sentence ends there."""
    for match in _WORD.finditer(line, start):
        word = match[0].rstrip("?!.")
        if not word or word.endswith("/") or (word.endswith(("=", "(", "<", ">")) and match[0].endswith("?")):
            # A path of dots, or a placeholder.
            word = match[0] if not word.endswith("/") and len(set(match[0])) == 1 else match[0].rstrip("?")
        if not word or not word[0].isascii():
            return
        yield word, match.start() + len(word), word != match[0]


def _sql(line: str, match: re.Match[str]) -> _Extent:
    end, depth, wants_more, aliases = match.end(), 0, True, 0
    for word, word_end, is_last in _words_from(line, match.start()):
        if word == "?" and not wants_more:
            break
        is_keyword = bool(_SQL_WORD.fullmatch(word))
        depth += word.count("(") - word.count(")")
        if word.endswith(";") and not signs.SQL.match(line, word_end + 1):
            return match.start(), word_end
        is_ours = word_end <= match.end() or depth > 0
        is_verb = word == "is" and not _IS_NULL.match(line, word_end)
        is_linking = not (is_keyword or wants_more) and len(word) > 1 and word in signs.LINKING_WORDS
        if not is_ours and (is_verb or (is_linking and word != "is")):
            break
        if is_ours or (not is_keyword and wants_more and word not in ("I", "the")):
            end, aliases = word_end, 0
        elif _SQL_LAST_WORD.fullmatch(word) and word.strip(",") and (aliases < 2 or not is_keyword):
            end = word_end
        elif not is_keyword and (aliases := aliases + 1) > 1:
            break
        wants_more = is_keyword and (word.isupper() or not aliases or word.lower() in ("join", "where", "on"))
        if word_end > match.end() and (is_last or (word.endswith(",") and _resumes(line, word_end))):
            break
    return match.start(), end - 1 if line.endswith(",", 0, end) else end


def _resumes(line: str, position: int) -> bool:
    """Whether the sentence goes on from here."""
    following = line[position : position + 20].split()
    return bool(following) and following[0].lower() in signs.LINKING_WORDS - {"a"}


def _command(line: str, match: re.Match[str], *, alone: bool = False) -> _Extent | None:
    """The extent of a shell command. Programs have ordinary names, so it takes an option, path or pipe."""
    before = line[max(0, match.start() - 12) : match.start()]
    found = list(_arguments(line, match.end(), is_subject=bool(_BEFORE_A_SUBJECT.search(before))))
    if not found or match[0] in signs.LINKING_WORDS:
        return None
    words, ends = zip(*found, strict=True)
    syntax = sum(bool(_SHELL_SYNTAX.search(word)) for word in words)
    fills_the_line = alone and ends[-1] == len(line)
    # A third plain word in a row is more likely the sentence's.
    is_overlong = not fills_the_line and len(words) > 2 and not any(map(_ARGUMENT.search, words[-3:]))
    end = ends[-2] if is_overlong else ends[-1]
    has_subcommand = bool(signs.SUBCOMMAND.fullmatch(words[0]))
    if not signs.PROGRAM.match(line, match.start()):
        is_command = syntax > (0 if fills_the_line else 1)
    elif syntax or (match[0] == "sudo" and (fills_the_line or len(words) > 2)):
        is_command = True
    elif fills_the_line:
        is_command = has_subcommand or (len(words) == 1 and bool(_ARGUMENT.search(words[0])))
    else:
        is_run = before.endswith((" run ", " ran ")) or line.startswith(" do?", end)
        is_command = is_run and has_subcommand and len(words) > 1
    return (match.start(), end) if is_command else None


def _arguments(line: str, start: int, *, is_subject: bool) -> Iterator[tuple[str, int]]:
    """The words that could be a command's arguments, each with its end."""
    plain_words, has_syntax = 0, False
    for count, (word, end, is_last) in enumerate(_words_from(line, start)):
        is_dash = word in ("-", "--") and _resumes(line, end)
        # In "Why does X hang?", the last word is the sentence's.
        is_verb = is_last and is_subject and word.isalpha()
        if is_dash or is_verb or word == "?" or word.lower() in signs.LINKING_WORDS:
            return
        argument = word.removesuffix(",")
        plain_words = 0 if _ARGUMENT.search(argument) else plain_words + 1
        if plain_words > 3 or (count > 5 and not has_syntax):
            return
        has_syntax = has_syntax or bool(_SHELL_SYNTAX.search(argument))
        yield argument, end - len(word) + len(argument)
        if is_last or argument != word:
            return


def _code(line: str, start: int, stop: int) -> Iterator[DataSpan]:
    """Runs of code words, with whatever their brackets hold and their operators join."""
    if not _OPENS_CODE.search(line, start, stop):
        return
    for first, end in _runs_of_code(line, start, stop):
        code = line[first:end].rstrip(_SENTENCE_END)
        is_object = (code.startswith(("{", "[{")) and ":" in code and " " in code) or code.startswith('{"')
        is_long = len(code) >= _LONG_CODE and len(re.findall(r"[=;(\[{<]", code)) > 1
        is_maths = re.search(r"\\[a-zA-Z(\[]{2}|\^|^\$|\$$", code) or not re.search(r"[A-Za-z]{3}", code)
        if is_object or (is_long and not is_maths and not code.startswith(("`", "http"))):
            yield DataSpan(first, first + len(code), code)


def _runs_of_code(line: str, start: int, stop: int) -> Iterator[_Extent]:
    first: int | None = None
    end, depth, joined = start, 0, False
    for match in _WORD.finditer(line, start, stop):
        word = match[0]
        is_operator = bool(_OPERATOR.fullmatch(word))
        opens = word[0] in "[{" or (word[0] == "(" and first is not None and (joined or "=" in word))
        if depth > 0 or opens or signs.is_code_word(word) or (first is not None and (is_operator or joined)):
            first = match.start() if first is None else first
            bare = re.sub(signs.QUOTED, "", word)
            depth = max(0, depth + sum(map(bare.count, "([{")) - sum(map(bare.count, ")]}")))
            joined = is_operator or (word.endswith((";", "):")) and not _resumes(line, match.end()))
            end = end if depth else match.end()
            if depth or joined or word[-1] not in _SENTENCE_END:
                continue
        elif _is_keyword(line, match):
            first, joined = match.start() if first is None else first, True
            continue
        if first is not None and end > first:
            yield first, end
        first, joined = (match.start() if line.startswith(" = ", match.end()) else None), False
    if first is not None and end > first:
        yield first, end


def _is_keyword(line: str, word: re.Match[str]) -> bool:
    """Whether the word opens code, and is not the sentence's, as in "a function under `@cached`"."""
    if word[0] in signs.LINKING_WORDS:
        return bool(_KEYWORD.fullmatch(word[0])) and line.startswith(" (", word.end())
    return bool(_KEYWORD.fullmatch(word[0])) and not _PLAIN_WORD.match(line, word.end())


# Each pattern finds where data may start, and its function finds the extent, if it is data.
_FINDERS: list[tuple[re.Pattern[str], _ExtentFinder]] = [
    (_QUOTATION, _quotation),
    (signs.OUTPUT, _output),
    (_ANNOUNCED, _announced),
    (signs.SQL, _sql),
    (signs.CYPHER, _sql),
    (_COMMAND, _command),
    (_REGEX, lambda _, match: match.span()),
]
