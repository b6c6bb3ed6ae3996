"""Tells what pydantic-monty lacks from a script's own faults, so that a gap never passes for evidence."""

import ast
import builtins
import re
import warnings
from collections.abc import Iterator
from re import _parser  # type: ignore[attr-defined]

from madcap_tui.tools.python.shims import exhausted_generators, rewritten

_NAME = "<script>"
_SPECIAL_METHODS = "init repr str eq hash getitem contains call iter next enter exit post_init add sub mul"
_HONOURED = {f"__{name}__" for name in _SPECIAL_METHODS.split()}
_GAP_MESSAGE = re.compile(
    r"^(?:ModuleNotFound|Import|Permission)Error|^LookupError: unknown|[Mm]onty"
    r"|not (?:yet )?(?:supported in|implemented)|^NotImplementedError: .*support"
    r"|object\.__new__"
    r"|C ssize_t|^TypeError: (?:Pattern\.|first argument must be string or compiled|ord\(\).*bytes)"
    r"|^ValueError: (?:pow\(\) 2nd argument|(?:invalid literal|could not convert).*(?![0-9])\d)"
)
_NO_NAME = re.compile(r"NameError: name '(\w+)' is not defined")
_NO_ATTRIBUTE = re.compile(r"AttributeError: (?:type object )?'?([\w.]+)'?.* has no attribute '(\w+)'")
_SURROGATE = re.compile(r"[\ud800-\udfff]")
# Two or more items in braces, and no key.
_SHOWN_SET = re.compile(r"\{[^{}:,]*+,[^{}:]*+\}")
_PRIVATE_NAME = re.compile(r"(?:_[A-Z]\w*)?__\w+(?<!__)")
_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef, ast.Import, ast.ImportFrom)


class Script:
    """A script's source, and the `code` that monty runs for it."""

    def __init__(self, source: str) -> None:
        # Python's remarks on the script, such as an invalid escape, are not for the user's terminal.
        warnings.filterwarnings("ignore", module=_NAME)
        warnings.filterwarnings("ignore", "Possible (nested )?set", FutureWarning)
        self._nodes = list(ast.walk(module := ast.parse(source, _NAME)))
        self.only_defines = all(isinstance(each, _DEFINITIONS) for each in module.body)
        self._defined = {name for node in self._nodes if (name := _name_defined_by(node))}
        tree = rewritten(ast.parse(source, _NAME), self._defined)
        self.code = ast.unparse(tree)
        pairs = zip(_statements(ast.parse(self.code)), _statements(tree), strict=True)
        self._source_lines = {new.lineno: old.lineno for new, old in pairs}

    def line_of(self, line_in_code: int) -> int:
        """The line of the source on which that statement starts."""
        return self._source_lines[max((at for at in self._source_lines if at <= line_in_code), default=1)]

    def silent_gap(self) -> str | None:
        """Something that monty would run without complaint, though not as Python does."""
        finders = (_class_gaps, _generator_gaps, _regex_gaps)
        return next((gap for finder in finders for gap in finder(self._nodes)), None)

    def shows_a_set(self, output: str) -> bool:
        """Whether the output lists a set's items, which Python would put in another order."""
        names = {getattr(node, "id", None) or getattr(node, "attr", None) for node in self._nodes}
        has_literal = any(isinstance(node, ast.Set | ast.SetComp) for node in self._nodes)
        return bool((has_literal or names & {"set", "frozenset", "keys"}) and _SHOWN_SET.search(output))

    def is_gap(self, error: str) -> bool:
        """Whether Python itself might not have raised this, given as `Type: message`."""
        if found := _NO_NAME.match(error):
            return hasattr(builtins, found[1]) or found[1].startswith("__")
        if found := _NO_ATTRIBUTE.match(error):
            owner, attribute = found.groups()
            kind = type(None) if owner == "NoneType" else getattr(builtins, owner, None)
            if isinstance(kind, type):
                return hasattr(kind, attribute)
            return owner not in self._defined or attribute.startswith("__")
        if "not iterable" in error and "__getitem__" in self._defined:
            return True
        return bool(_GAP_MESSAGE.search(error))


def _class_gaps(nodes: list[ast.AST]) -> Iterator[str]:
    classes = [node for node in nodes if isinstance(node, ast.ClassDef)]
    in_classes = {node for each in classes for node in ast.walk(each)}
    for node in nodes:
        name = _name_defined_by(node)
        if node in in_classes and re.fullmatch(r"__\w+__", name) and name not in _HONOURED:
            yield f"a class's own {name} is not supported"
        match node:
            case ast.Call(ast.Name("hasattr")) | ast.Call(ast.Name("getattr"), [_, _, _]):
                yield "asking whether an attribute exists is not supported"
            case ast.Attribute(_, name) if node not in in_classes and _PRIVATE_NAME.fullmatch(name):
                yield f"a private name such as {name} is not mangled"
            case ast.Constant(str(text)) if _SURROGATE.search(text):
                yield "a surrogate in a string is not supported"


def _generator_gaps(nodes: list[ast.AST]) -> Iterator[str]:
    """What works otherwise inside the lambdas of the shim."""
    exhausted = {generator for node in nodes for generator in exhausted_generators(node)}
    for generator in nodes:
        if isinstance(generator, ast.GeneratorExp) and generator not in exhausted:
            if isinstance(generator.elt, ast.Lambda):
                yield "a generator expression of lambdas is not supported"
            for node in ast.walk(generator):
                match node:
                    case ast.NamedExpr() | ast.Call(ast.Name("next"), [_]):
                        yield "`:=` or `next` inside a generator expression is not supported"


def _regex_gaps(nodes: list[ast.AST]) -> Iterator[str]:
    imports = {node.module for node in nodes if isinstance(node, ast.ImportFrom)}
    names = imports | {node.name for node in nodes if isinstance(node, ast.alias)}
    if "re" not in names:
        return
    names |= {node.attr for node in nodes if isinstance(node, ast.Attribute)}
    strings = [str(node.value) for node in nodes if isinstance(node, ast.Constant)]
    has_anchor = any(re.search(r"\$(?:[)|]|\Z)", each) for each in strings)
    if has_anchor and any(each.endswith("\n") for each in strings):
        yield "`$` before a final newline is not supported in `re`"
    asks_for_ascii = names & {"A", "ASCII"} or any("(?a" in each for each in strings)
    if asks_for_ascii and not "".join(strings).isascii():
        yield "the flag `re.ASCII` has no effect"
    if "flags" in names:
        yield "a pattern's `flags` are not supported"
    if names & {"findall", "finditer", "split", "sub", "subn"} and any(map(_may_be_empty, strings)):
        yield "a repeated search for a pattern that may match nothing, such as `a*`, is not supported"
    for node in nodes:
        match node:
            case ast.Call(ast.Attribute(_, "sub" | "subn")) if _has_escape_in_replacement(node):
                yield r"an escape such as \n in the replacement of `re.sub` is not supported"


def _may_be_empty(pattern: str) -> bool:
    """Whether some matches are empty and some are not. Monty skips an empty one that follows another."""
    try:
        shortest, longest = _parser.parse(pattern).getwidth()
    except (re.error, OverflowError, RecursionError, ValueError):
        return False
    return bool(shortest == 0 < longest)


def _has_escape_in_replacement(call: ast.Call) -> bool:
    position = 1 if ast.unparse(call.func).startswith("re.sub") else 0
    given = [each.value for each in call.args[position : position + 1] if isinstance(each, ast.Constant)]
    return any(re.search(r"\\(?:[abfnrtv]|\d\d)", str(each)) for each in given)


def _name_defined_by(node: ast.AST) -> str:
    match node:
        case ast.FunctionDef(name) | ast.ClassDef(name) | ast.Name(name, ast.Store()) | ast.arg(name):
            return name
    return ""


def _statements(tree: ast.AST) -> list[ast.stmt]:
    return [node for node in ast.walk(tree) if isinstance(node, ast.stmt)]
