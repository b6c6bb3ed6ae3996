"""Tells images, documents, lock files and generated files by their names and first lines."""

import re
from itertools import takewhile

_LANGUAGES = {
    "cc": "cpp",
    "cs": "csharp",
    "h": "c",
    "hpp": "cpp",
    "js": "javascript",
    "kt": "kotlin",
    "log": "",
    "md": "markdown",
    "patch": "diff",
    "ps1": "powershell",
    "py": "python",
    "pyi": "python",
    "rb": "ruby",
    "rs": "rust",
    "sh": "bash",
    "ts": "typescript",
    "txt": "",
    "yml": "yaml",
}
_DIFF = re.compile(r"^(?:diff --git |--- .*\n\+\+\+ .*\n@@ )", re.MULTILINE)
_START = 8_192

_IMAGE = re.compile("png|jpe?g|gif|webp|bmp|tiff?|heic|avif|ico")
_DOCUMENT = re.compile("pdf|doc[xm]?|xls[xmb]?|ppt[xm]?|od[tsp]|hwpx?|epub|pages|numbers|msg")
_SOURCE = re.compile(
    "bash|bat|c|[cm]js|cpp|css|csv|dart|go|html|ipynb|java|json|jsx|lua|php|pl|rst|scala|sql|svelte|swift"
    "|tf|toml|tsx|vue|xml|yaml"
)
_LOCK_FILE = re.compile(
    r""".+\.(?:lock|lockb|lockfile) | \.terraform\.lock\.hcl | (?:.*\.)?(?:pnpm|conda)-lock\.ya?ml
    | \.?(?:packages?|devcontainer)-lock\.json
    | (?:packages(?:\..+)?|project|policyfile|jsonnetfile)\.lock\.json
    | pylock(?:\..+)?\.toml | npm-shrinkwrap\.json | go(?:\.work)?\.sum | package\.resolved""",
    re.VERBOSE | re.IGNORECASE,
)
_GENERATED_NAME = re.compile(
    r""".+( \.min\.(?:[cm]?js|css) | \.(?:[cm]?js|css|d\.ts)\.map | \.tsbuildinfo
    | _pb2(?:_grpc)?\.pyi? | \.pb\.(?:go|cc|h) | \.(?:g|designer)\.cs | \.(?:g|freezed)\.dart )""",
    re.VERBOSE | re.IGNORECASE,
)
_COMMENT = re.compile(r"""\s*(?:$|#|//|/\*|\*|--|;|%|<!--|<\?|\"\"\")""")
_HEADER_LINES = 30
_GENERATED_TAG = re.compile(r"^\W*(?:@generated\b|<auto-?generated)", re.MULTILINE)
# The file must be what is generated: "Generated invoices are signed here" speaks of its output.
_SAYS_GENERATED = re.compile(
    r"^\W*(?:(?:this (?:file|code)|file|code) (?:is |was |has been )?)?"
    r"(?:auto(?:matically)?[- ]?)?generated(?: (?:source )?(?:file|code|source))?"
    r"(?:[^\w\n]*$|[,;]| \(|\W+(?:by|from|with|using|via|at|on|automatically|and|do not|don't)\b)",
    re.MULTILINE,
)
_DO_NOT_EDIT = re.compile(r"(?:do not|don't) (?:\w+ )?(?:edit|modify)(?! them)")
_MINIFIED_LINE = 500
_MINIFIED_SAMPLE = 500_000
_STRING_OR_COMMENT = re.compile(r"""(?s:/\*.*?(?:\*/|\Z)|`[^`]*+`)|(["'])(?:\\.|(?!\1).)*+\1?""")
_CODE_MARK = re.compile(r"[;(]")
_MARKS_PER_WRITTEN_LINE = 20


def language_of(name: str, text: str) -> str:
    """The tag for a code fence."""
    suffix = suffix_of(name)
    language = _LANGUAGES.get(suffix, suffix if suffix.isalnum() and not suffix.isdigit() else "")
    return language or ("diff" if _DIFF.search(text, 0, _START) else "")


def suffix_of(name: str) -> str:
    stem, _, suffix = name.rpartition("/")[2].rpartition(".")
    return suffix.lower() if stem else ""


def is_image(name: str) -> bool:
    return bool(_IMAGE.fullmatch(suffix_of(name)))


def is_meant_for_reading(name: str) -> bool:
    """Whether the name is that of a document or a source file, whatever the file holds."""
    return is_source(name) or bool(_DOCUMENT.fullmatch(suffix_of(name)))


def is_source(name: str) -> bool:
    return suffix_of(name) in _LANGUAGES or bool(_SOURCE.fullmatch(suffix_of(name)))


def is_lock_file(name: str, attribute: bool | None) -> bool:
    """Whether the name is a lock file's. A `linguist-generated` attribute of False overrides the name."""
    return attribute is not False and bool(_LOCK_FILE.fullmatch(name))


def is_generated(name: str, attribute: bool | None = None) -> bool:
    """Whether a file is generated, by its `linguist-generated` attribute or else by its name."""
    return bool(_GENERATED_NAME.fullmatch(name)) if attribute is None else attribute


def generated_ending(name: str) -> str:
    """The end of the name that marks a file as generated, such as `_pb2.py`. Empty if there is none."""
    return found[1] if (found := _GENERATED_NAME.fullmatch(name)) else ""


def looks_generated(name: str, text: str) -> bool:
    """Whether the text is minified, or opens with a comment that says it is generated and not for editing."""
    start = text[:_START]
    if suffix_of(name) in ("js", "mjs", "cjs", "css") and _is_minified(text[:_MINIFIED_SAMPLE]):
        return True
    header = "\n".join(takewhile(_COMMENT.match, start.split("\n", _HEADER_LINES)[:_HEADER_LINES])).lower()
    if "generated" not in header:
        return False
    # Each sentence on a line of its own, since "do not edit" may come first.
    header = re.sub(r"[.!:] | - ", "\n", header)
    return bool(
        _GENERATED_TAG.search(header) or (_SAYS_GENERATED.search(header) and _DO_NOT_EDIT.search(header))
    )


def _is_minified(text: str) -> bool:
    """Long lines are not enough, since they may be data: they must hold nearly all of the code."""
    if min(len(text), _START) <= _MINIFIED_LINE * (text.count("\n", 0, _START) + 4):
        return False
    lines = _STRING_OR_COMMENT.sub("", text).split("\n")
    packed = sum(len(_CODE_MARK.findall(line)) for line in lines if len(line) > _MINIFIED_LINE)
    written = sum(len(line) <= _MINIFIED_LINE and not _COMMENT.match(line) for line in lines)
    return packed > _MARKS_PER_WRITTEN_LINE * (written + 1)
