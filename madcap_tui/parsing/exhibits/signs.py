"""Patterns and tests that tell data (code, commands, SQL, output) from prose."""

import re

from madcap_tui.parsing.words.stems import any_of, word_set

# Words that carry a sentence on, and so end a command or a piece of code that stands in one.
LINKING_WORDS = word_set("""
    a about actually after again against also always an and any are as at be because been before better
    but by can could did do does doing even ever fail fails faster first for from had has have here how i if
    in instead into is isn't it just keep keeps mean means my never not now of ok okay on only or our
    really right safe safer said says should slow slower so still take takes than that the then there these
    this to too versus vs was we were what when where which while why will with without work works would
    wrong you your
""")
_PROGRAM = any_of(r"""
    ansible(?:-playbook)? apt(?:-get)? awk aws az bash brew bundle cargo cat cd chmod chown clang cmake conda
    cp curl dd df dig dnf docker(?:-compose)? dotnet du echo export ffmpeg find g\+\+ gcc gcloud gh git go
    gradle grep helm iptables java javac journalctl jq kill kubectl ln ls make mkdir mount mv mvn mysql
    node npm npx openssl pip3? pnpm podman poetry ps psql pytest python3? redis-cli rg rm rsync rustc scp sed
    sh ssh systemctl tail tar terraform uv wget xargs yarn yum
""")
_CMDLET = any_of("Add Clear Copy Get Invoke Move New Remove Restart Set Start Stop Test") + "-[A-Z][A-Za-z]++"
PROGRAM = re.compile(rf"(?:sudo|{_PROGRAM}|{_CMDLET}|\./[\w./-]++)(?= )")
SUBCOMMAND = re.compile(
    any_of("""
        add apply build checkout clone commit compose delete destroy exec fetch get init install logs merge
        pull push rebase remove reset restart run stash start status stop test uninstall update upgrade
    """)
)

_NAME = r"[\w.\"`\[\]]{1,80}+"
_COLUMN = r"(?:[\w.*\"]{1,80}+(?:\([^()\n]{0,80}\))?(?: as \w++)?)"
SQL = re.compile(
    r"(?<![A-Za-z0-9_-])(?:EXPLAIN (?:ANALYZE |\([\w, ]{1,60}\) )?)?(?:"
    r"SELECT (?!(?:or|and|vs|is|FOR)\b)(?:[^\n?]{1,400}? FROM [\w\"`(\[]|\w++\(|\d)"
    r"|(?:INSERT INTO|DELETE FROM|MERGE INTO|TRUNCATE TABLE|GRANT [A-Z, ]{3,60} ON"
    r"|(?:CREATE|ALTER|DROP) (?:OR REPLACE |UNIQUE |MATERIALIZED )?"
    r"(?:TABLE|INDEX|VIEW|DATABASE|SCHEMA|FUNCTION|TRIGGER|TYPE|USER))"
    rf" (?:CONCURRENTLY (?=\w)|(?!CONCURRENTLY))(?!{any_of(' '.join(sorted(LINKING_WORDS)))}\b)[\w\"`]"
    rf"|(?i:update {_NAME} set {_NAME} ?=|with (?:recursive )?\w++ as \(|insert into {_NAME} ?(?:\(|values\b)"
    rf"|delete from {_NAME}(?:;| where {_NAME} ?(?:[=<>!]|in \(|is null|like '))"
    rf"|create (?:unique )?(?:table|index) (?:if not exists )?{_NAME}(?: on {_NAME})? ?\(\w++[ ,)]"
    rf"|alter table {_NAME} (?:add|drop|alter|rename)\b|drop table (?:if exists )?{_NAME};"
    rf"|select (?:distinct )?(?:(?:\*|\w++\([^()\n]{{0,80}}\)) from \w"
    rf"|{_COLUMN}(?:, ?{_COLUMN}){{1,60}} from (?!(?:the|a|an|my|our|this|these)\b)\w"
    rf"|{_COLUMN} from {_NAME}(?: \w++)?(?:;| where {_NAME} ?(?:[=<>!]|in \(|is n|like ')"
    r"| (?:left |inner )?join \w| (?:order|group) by | limit \d))))"
)
CYPHER = re.compile(r"\b(?:OPTIONAL )?(?:MATCH|MERGE|CREATE) (?:\w++ ?= ?)?\(\w*+(?:[:)]| \{)")

_LEVEL = any_of("TRACE DEBUG INFO NOTICE WARN WARNING ERROR FATAL PANIC CRITICAL SEVERE")
# What starts a program's output, wherever it stands.
OUTPUT = re.compile(
    r"(?<![A-Za-z0-9_./\\-])(?=[!-~])(?:Traceback \(most recent call last\)|Exception in thread \""
    r"|thread '[^'\n]{1,80}' panicked"
    r"|(?:Uncaught |Unhandled )?(?:[\w.$]{1,120}(?:Error|Exception|Warning)(?: \[\w++\])?|panic|fatal): \S"
    r"|(?:error|warning)(?:\[\w++\]| [A-Z]{1,4}\d++): |npm ERR! |goroutine \d++ \[|ORA-\d{5}: "
    rf"|(?<!or )(?<!and )(?:{_LEVEL}|(?<= )Error)(?: \d++(?: \(\w++\))?)?: ++\S|\[{_LEVEL}\] "
    rf"|[\w./\\-]{{1,200}}\.\w{{1,5}}:\d++(?::\d++)?: \S"
    rf"|\[?\d{{4}}[-/]\d\d[-/]\d\d[T ]\d\d:\d\d:\d\d\S*+ ++\[?(?i:{_LEVEL})\b)"
)
_LINE_OF_OUTPUT = re.compile(
    r"\[?\d{4}[-/]\d\d[-/]\d\d[T ]\d\d:\d\d|\[?\d\d:\d\d:\d\d|[A-Z][a-z]{2} ++\d\d? \d\d:\d\d:\d\d"
    rf"|\[?(?:{_LEVEL}|FAILED|FAIL|PASS|PASSED)\b(?!.*\?$)|(?:DETAIL|HINT|CONTEXT|LINE \d++): "
    r"|\[ *+\d++\.\d++\]|[EWIF]\d{4} \d\d:|\d{1,3}(?:\.\d{1,3}){3} - |npm (?:WARN|warn|error) |E {3}"
    r"|(?:[Ee]rror|warning|hint|note(?=: .*`)|remote|E|PHP [\w ]++|Caused by"
    r"|Error response from daemon|Error from server[ (\w)]*+): ++\S"
    r"|File \"[^\"]++\", line \d|at (?:async |new )?[\w.$<>/`\[\]]++(?: \(.*:\d|\(.*\))"
    r"|(?:at|from) \S+[a-z]:\d"
    r"|[\w./\\-]+\.\w++(?::\d++:in |\(\d++,\d++\): |: In )|Unhandled exception\. "
    r"|(?:[\d*/,-]++ ){4}\S++ [/a-z]\S*/"
    r"|During handling of the above exception|The above exception was|\.\.\. \d++ (?:more|common)"
    r"|Segmentation fault(?: \(|$)|exit (?:status|code) \d++$|stack backtrace:|#\d++ ++[{/0]"
    r"|--- (?:FAIL|PASS): |--> \S++$"
    r"|[a-z/][\w./-]*+(?:\[\d++\])?: (?:\*\*\*|\[\w++\]|[^:]{1,200}: \S"
    r"|(?:cannot|can't|error|failed|invalid)\b)"
    r"|[$❯] [a-z./]|>>> |In \[\d++\]: |\S++@[\w.-]++:\S*[$#] |(?:PS )?[A-Z]:\\[^>]*+>"
    r"|\w++(?:=[#>]|> [A-Za-z]++ \S)"
    r"|diff --git |(?:---|\+\+\+) \S*[/.]\w|@@ -\d|(?:GET|POST|PUT|PATCH|DELETE) /|HTTP/\d[.\d]* \d"
    r"|[│├└┌┃╭╰✓✕●]"
    r"|={3,} .* ={3,}$|.*\(cost=\d"
)
_STATEMENT = re.compile(
    r"(?:async |export |pub |static )*+(?:def|fn|func|function|fun) [\w.]*+ ?[(<]|class \w++(?:\(.*\))?:$"
    r"|import [\w.]++(?: as \w++|(?:, [\w.]++)*+);?$|import .* from ['\"]|from [\w.]++ import [\w(*]"
    r"|package [\w.]++;?$|#include ?[<\"]|#!/|#define \w|<\?\w|<[!/]?[a-zA-Z][^<>]*+>(?:.*>)?$"
    r"|(?:(?:const|let|var|val|export|mut|local) )*+[$A-Za-z_][\w.\[\]'\"-]*+"
    r"(?:: [\w\[\], |]++)? ?[-+*:|]?=(?!=) ?\S"
    r"|(?:for [\w, ()]+ in \S*[(\[.].*|(?:if|elif|while|with) .*[=<>(\[].*):$|\[\[?[a-z][\w.\" -]*+\]\]?$"
    r"|(?:FROM \S++(?: AS \w++)?$|(?:RUN|COPY|WORKDIR|ENV|EXPOSE|CMD|ENTRYPOINT) [^A-Z ])|\"[^\"]++\": ?\S"
    r"|(?:return|raise|throw|await|yield) (?:new )?[\w.]++\("
    r"|[\w.-]++(?:\[\w++\])?[=~>]=\d"
    r"|SELECT (?:DISTINCT )?\?\w|\S++ \| (?:where|summarize|project|stats) \w|.*\w\[\d++[smhd]\]\)"
)
# Its question marks, if it ends in some, stand for the value that is asked about.
_ASSERTION = re.compile(r"assert [\w.]++\(.*\) ?[=!]= ?(?:\?++|.*[^?])$")
_CLOSES_CODE = re.compile(r"(?:[{}]|[)\]}];|=>|\[|\w\(|\}[,)]++| \\|; (?:do|then))$")

_CODE_WORD = re.compile(
    r"[={}|\\]|\w\((?!s\))|[\w)\]]\[|\w_\w|[A-Za-z)\]]\.[A-Za-z_]\w|::|->|&&|\+\+[;)]|\);|[<>][\w/]|\w>"
    r"|^[<>]$"
    r"|^--?[A-Za-z]|^(?:~|\.\.?)?/[\w.*]|\w/[\w.-]++/\w|^\$[A-Za-z_(]|\w:[\w/]*[A-Za-z/]|^0x\w|\":",
    re.ASCII,
)
# Said within a sentence, these are single words, whatever they hold.
_MENTION = re.compile(
    r"`[^`\n]{1,200}`|\$[^$\s][^$\n]{0,200}(?<=\S)\$(?!\w)|\\[(\[].{1,200}?\\[)\]]|https?://\S++|(?<!\S)@\S++"
)
QUOTED = r"""(?<!\w)"[^"\n]{0,300}+"|(?<!\w)'[^'\n]{0,300}+'"""
_STRING = re.compile(QUOTED)
_UNSPACED_SCRIPT = re.compile(r"[\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff]{1,3}")
_DATA_SIGN = re.compile(r"^[^\w\s]++$|^[\d\W]++$|\w/$|^[\w.]++:$")
LIST_MARKER = re.compile(r"\s*+(?:[-*+•>]|#{1,6}|\(?(?:\d{1,3}|[A-Za-z])[.):])\s++")
QUESTION_MARKS = ("?", "？", "؟")

_FIRST_PERSON = r"(?:I|I'[a-z]{1,2}|i|[Mm]y|[Ww]e|[Oo]ur)(?= [a-zA-Z]{2})(?! (?:in|from|of)\b)"
FIRST_PERSON = re.compile(rf"(?<!\S){_FIRST_PERSON}")
# Where the user takes over again from a message that was pasted into a sentence.
_OWN_WORDS = re.compile(
    rf"(?P<quoted>{QUOTED}|Did you (?:mean|forget)[^?\n]{{0,80}}\?)"
    rf"|(?:,| [-–—]++|(?<! ))(?: (?:when|whenever|but|and|so|after|if|because))? (?:{_FIRST_PERSON}"
    rf"|(?i:why|what|how)\b)"
    r"|(?:[,;]| [-–—]++) (?=[^.?:\n]{1,200}\?)|\.? (?=[^\W\x00-\xbf]|¿)|(?=[，。？、\u3040-\ud7af])"
    r"|(?<=[.!)\"']) (?=[A-Z][^\n.?!(){}=:_/]{0,200}+(?:\?|[.!](?: |$)|$))(?!Did you)"
    r"|(?: (?:mean|means))?\?(?!\S)|$"
)


def is_code_word(word: str) -> bool:
    return not word.isalpha() and word.isascii() and _CODE_WORD.search(word) is not None


def _words_of(line: str) -> list[str]:
    """Split into words. A quotation or mention of code is one, and unspaced scripts are cut to length."""
    line = _STRING.sub('""', _MENTION.sub("it", line))
    return (line if line.isascii() else _UNSPACED_SCRIPT.sub(" 字 ", line)).split()


def is_plain_words(line: str) -> bool:
    """Whether it reads as a sentence, or a piece of one."""
    marker = LIST_MARKER.match(line)
    words = _words_of(line[marker.end() :] if marker else line)
    plain = sum(not is_code_word(word) and not _DATA_SIGN.search(word) for word in words)
    return (plain >= 2 and plain * 3 > len(words) * 2) or (
        len(words) == 1 and words[0].rstrip(".!?,").isalpha()
    )


def is_output(line: str) -> bool:
    return bool(OUTPUT.match(line) or _LINE_OF_OUTPUT.match(line))


def is_code(line: str) -> bool:
    """Whether the line, stripped, is code from its start."""
    if _ASSERTION.match(line):
        return True
    words = _words_of(re.split(r" (?:#|//) ", line, maxsplit=1)[0])
    linking = sum(word in LINKING_WORDS or not word.isascii() for word in words)
    if line.endswith(QUESTION_MARKS) or (linking > 1 and line.endswith((".", "。"))):
        return False
    code = sum(map(is_code_word, words))
    if _STATEMENT.match(line):
        return linking < 3 or code >= linking or line.endswith((";", ":", "{", ")", "]"))
    if _leads_in(words):
        return False
    if _CLOSES_CODE.search(line) and not re.search(r"\\[a-z]{2,}\{", line):
        return linking < 3 or code >= linking or line.endswith(("{", "; do", "; then"))
    if line.endswith(";") and not linking:
        return code > 0 or (len(words) <= 4 and line[0].islower())
    return code * 2 > len(words) and (code > 1 or line.endswith(")"))


def _leads_in(words: list[str]) -> bool:
    """Whether a sentence comes before any code."""
    for count, word in enumerate(words[:12]):
        if is_code_word(word):
            return count > 0 and (words[0].istitle() or words[0] in ("why", "what", "how", "is", "does"))
        if not word.isascii() or (word.endswith(":") and (count > 0 or word.istitle())):
            return True
    return False


def end_of_message(line: str, start: int) -> int:
    """The index at which a pasted message ends and the user's own words resume."""
    return next(match.start() for match in _OWN_WORDS.finditer(line, start) if not match["quoted"])
