"""Tells what pydantic-monty lacks from a script's own faults, so that a gap never passes for evidence."""

import ast
import builtins
import re
import warnings
from collections.abc import Iterator

_NAME = "<script>"
_SPECIAL_METHODS = "init repr str eq hash getitem contains call iter next enter exit post_init add sub mul"
_HONOURED = {f"__{name}__" for name in _SPECIAL_METHODS.split()}
_EAGER_BUILTINS = {"zip", "enumerate", "reversed", "filter"}
_SAYS_SO = re.compile(
    r"^(?:ModuleNotFound|Import|Permission)Error|^LookupError: unknown|[Mm]onty"
    r"|not (?:yet )?(?:supported in|implemented)|^NotImplementedError: .*support"
    r"|C ssize_t|^TypeError: (?:Pattern\.|first argument must be string or compiled|ord\(\).*bytes)"
    r"|^ValueError: pow\(\) 2nd argument"
)
_NO_NAME = re.compile(r"NameError: name '(\w+)' is not defined")
_NO_ATTRIBUTE = re.compile(r"AttributeError: (?:type object )?'?([\w.]+)'?.* has no attribute '(\w+)'")

CAUGHT = "_madcap_caught"
PRELUDE = f"""
{CAUGHT} = set()
def _madcap_note(error, type=type):
    {CAUGHT}.add(f"{{type(error).__name__}}: {{error}}")
def _madcap_is(a, b, type=type, kinds=(int, float, str, bytes, tuple)):
    if type(a) in kinds and type(a) == type(b) and a == b:
        {CAUGHT}.add("`is` between equal numbers, strings or tuples differs in monty")
    return a is b
def _madcap_delete(items, key, type=type, kinds=(list, dict)):
    if type(items) not in kinds:
        {CAUGHT}.add("monty has no `del`")
    items.pop(key)
def _madcap_shown(value, repr=repr):
    return None if value is None else repr(value)
_madcap_iter = iter
"""


class Script:
    """A script rewritten to run as in Python, and to report what it catches and its last value's `repr`."""

    def __init__(self, source: str) -> None:
        # Python's remarks on the script, such as an invalid escape, are not for the user's terminal.
        warnings.filterwarnings("ignore", module=_NAME)
        self._nodes = list(ast.walk(ast.parse(source, _NAME)))
        self._defined = {
            node.name for node in self._nodes if isinstance(node, ast.FunctionDef | ast.ClassDef)
        } | {
            node.id for node in self._nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)
        }
        rewritten = _Rewriter(self._defined).visit(ast.parse(source, _NAME))
        if rewritten.body and isinstance(last := rewritten.body[-1], ast.Expr):
            last.value = _call("_madcap_shown", last.value)
        self.code = ast.unparse(ast.fix_missing_locations(rewritten))
        pairs = zip(_statements(ast.parse(self.code)), _statements(rewritten), strict=True)
        self._statements = {new.lineno: old for new, old in pairs}

    def line_of(self, line_in_code: int) -> int:
        """The line of the source on which that statement starts."""
        return self._statement_at(line_in_code).lineno

    def silent_gaps(self) -> Iterator[str]:
        """What monty would run without complaint, though not as Python does."""
        arguments = {id(each) for node in self._nodes if isinstance(node, ast.Call) for each in node.args}
        for node in self._nodes:
            match node:
                case ast.FunctionDef(name) if re.fullmatch(r"__\w+__", name) and name not in _HONOURED:
                    yield f"a class's own {name} is not supported"
                case ast.Call(ast.Name("hasattr")) | ast.Call(ast.Name("getattr"), [_, _, _]):
                    yield "asking whether an attribute exists is not supported"
                case ast.Call(ast.Attribute(_, "sub" | "subn")) if _has_escape_in_replacement(node):
                    yield r"an escape such as \n in the replacement of `re.sub` is not supported"
                case ast.GeneratorExp() if id(node) not in arguments:
                    yield "a generator expression works only as an argument"
        strings = [str(node.value) for node in self._nodes if isinstance(node, ast.Constant)]
        uses_re = any(isinstance(node, ast.Name) and node.id == "re" for node in self._nodes)
        if (
            uses_re
            and any(each.endswith("$") for each in strings)
            and any(each.endswith("\n") for each in strings)
        ):
            yield "`$` before a final newline is not supported in `re`"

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
        return bool(_SAYS_SO.search(error))

    def may_stop_early(self, line_in_code: int) -> bool:
        """Whether Python might leave a generator expression of that statement unfinished, unlike monty."""
        return any(
            isinstance(node, ast.Call)
            and re.fullmatch(r"any|all|next|zip|.*islice|.*takewhile", ast.unparse(node.func))
            and any(isinstance(inner, ast.GeneratorExp) for inner in ast.walk(node))
            for node in ast.walk(self._statement_at(line_in_code))
        )

    def _statement_at(self, line_in_code: int) -> ast.stmt:
        return self._statements[max((line for line in self._statements if line <= line_in_code), default=1)]


class _Rewriter(ast.NodeTransformer):
    def __init__(self, defined: set[str]) -> None:
        self._eager = _EAGER_BUILTINS - defined

    def visit_ExceptHandler(self, node: ast.ExceptHandler) -> ast.AST:
        self.generic_visit(node)
        node.type, node.name = node.type or ast.Name("BaseException"), node.name or "_madcap_error"
        node.body.insert(0, ast.Expr(_call("_madcap_note", ast.Name(node.name))))
        return node

    def visit_Compare(self, node: ast.Compare) -> ast.AST:
        self.generic_visit(node)
        match node:
            case ast.Compare(_, _, [ast.Constant(None | True | False)]):
                return node
            case ast.Compare(left, [ast.Is()], [right]):
                return _call("_madcap_is", left, right)
            case ast.Compare(left, [ast.IsNot()], [right]):
                return ast.UnaryOp(ast.Not(), _call("_madcap_is", left, right))
        return node

    def visit_Delete(self, node: ast.Delete) -> ast.AST:
        """Monty has no `del`, and its commonest use is a `pop`."""
        self.generic_visit(node)
        match node.targets:
            case [ast.Subscript(items, key)] if not isinstance(key, ast.Slice | ast.Tuple):
                return ast.copy_location(ast.Expr(_call("_madcap_delete", items, key)), node)
        return node

    # Monty makes lists of these, where Python makes iterators that can be used once.
    def visit_GeneratorExp(self, node: ast.GeneratorExp) -> ast.AST:
        self.generic_visit(node)
        return _call("_madcap_iter", node)

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        is_eager = isinstance(node.func, ast.Name) and node.func.id in self._eager
        return _call("_madcap_iter", node) if is_eager else node


def _has_escape_in_replacement(call: ast.Call) -> bool:
    position = 1 if ast.unparse(call.func).startswith("re.sub") else 0
    given = [each.value for each in call.args[position : position + 1] if isinstance(each, ast.Constant)]
    return any(re.search(r"\\(?:[abfnrtv]|\d\d)", str(each)) for each in given)


def _call(name: str, *arguments: ast.expr) -> ast.Call:
    return ast.Call(ast.Name(name), list(arguments), [])


def _statements(tree: ast.AST) -> list[ast.stmt]:
    return [node for node in ast.walk(tree) if isinstance(node, ast.stmt)]
