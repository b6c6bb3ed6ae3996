"""Reads a model's Python script without running it."""

import ast
import re
import textwrap
import warnings
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

_FENCED = re.compile(r"\s*(`{3,}|~{3,})[\w ]*\n(.*?)\s*(?:\1\s*)?|\s*(`+)([^`]+)\3\s*", re.DOTALL)
_FIELD = re.compile(r"%[\d.]*[a-z]|\{[^{}]*\}")
_BRANCHES = (ast.If, ast.IfExp, ast.Try, ast.Match, ast.BoolOp)
_COMPUTED = "\0"
_MIN_PHRASE_WORDS = 4


def source_of(script: str) -> str:
    """The script without a code fence around it, or a common indent."""
    fenced = _FENCED.fullmatch(script.strip())
    return textwrap.dedent((fenced[2] or fenced[4] or "") if fenced else script).strip("\n")


def without_comments(script: str) -> str:
    """The script without its comments and docstrings, through which prose could cross a barrier."""
    if (tree := parsed(script)) is None:
        return re.sub(r"""(?s)\"{3}.*?(?:\"{3}|\Z)|'{3}.*?(?:'{3}|\Z)|[ \t]*#[^\n]*""", "", script)
    for node in ast.walk(tree):
        if isinstance(body := getattr(node, "body", None), list):
            body[:] = [each for each in body if not _is_a_docstring(each)] or [ast.Pass()]
    return ast.unparse(tree)


def printed_literals(script: str) -> list[str]:
    """The fixed text that the script always prints. Text that it prints only in one branch is a result."""
    if (tree := parsed(script)) is None:
        return [script]
    nodes = list(ast.walk(_Unwrapping().visit(tree)))
    stores = Counter(node.id for node in nodes if isinstance(node, ast.Name) and type(node.ctx) is ast.Store)
    constants = {
        name: node.value
        for node in nodes
        if isinstance(node, ast.Assign) and isinstance(node.value, ast.Constant)
        if stores[name := ast.unparse(node.targets[0])] == 1
    }
    printed = list(_always_printed(tree))
    if not any(isinstance(node, ast.Assert) for node in nodes):
        printed += [[last.value] for last in tree.body[-1:] if isinstance(last, ast.Expr)]
    texts = (" ".join(_fixed_text(each, constants) for each in arguments) for arguments in printed)
    return [part for text in texts for part in text.split(_COMPUTED) if part.strip()] + _phrases(nodes)


def _phrases(nodes: Sequence[ast.AST]) -> list[str]:
    """The script's own sentences, if it decides nothing and so cannot have chosen one."""
    if any(isinstance(node, (*_BRANCHES, ast.Assert, ast.Compare, ast.While)) for node in nodes):
        return []
    texts = (node.value for node in nodes if isinstance(node, ast.Constant) and isinstance(node.value, str))
    return [text for text in texts if len(text.split()) >= _MIN_PHRASE_WORDS]


class _Unwrapping(ast.NodeTransformer):
    """Takes away the branches that choose nothing: a main guard, and a `try` around one `print`."""

    def visit_If(self, node: ast.If) -> ast.AST | list[ast.stmt]:
        self.generic_visit(node)
        return node.body if ast.unparse(node.test) == "__name__ == '__main__'" else node

    def visit_Try(self, node: ast.Try) -> ast.AST | list[ast.stmt]:
        self.generic_visit(node)
        match node.body:
            case [ast.Expr(ast.Call(ast.Name("print")))]:
                return node.body
        return node


def _always_printed(node: ast.AST) -> Iterator[list[ast.expr]]:
    """The arguments of each `print` or `raise` that stands in no branch, and after no `assert`."""
    if isinstance(node, ast.Call) and ast.unparse(node.func) == "print":
        yield node.args
    elif isinstance(node, ast.Raise) and isinstance(node.exc, ast.Call):
        yield node.exc.args
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.Assert):
            return
        if not isinstance(child, _BRANCHES):
            yield from _always_printed(child)


def _fixed_text(node: ast.expr, constants: Mapping[str, ast.expr]) -> str:
    """The expression as it is printed, with a mark for each computed part."""
    match node:
        case ast.Name(id=name) if name in constants:
            return _fixed_text(constants[name], {})
        case ast.FormattedValue(value=value, format_spec=None) | ast.Call(ast.Name("str" | "repr"), [value]):
            return _fixed_text(value, constants)
        case ast.JoinedStr(values=values):
            return "".join(_fixed_text(each, constants) for each in values)
        case ast.BinOp(left, ast.Add(), right) if re.search("['\"]", ast.unparse(node)):
            return _fixed_text(left, constants) + _fixed_text(right, constants)
        case ast.BinOp(ast.Constant(str(form)), ast.Mod()) | ast.Call(
            ast.Attribute(ast.Constant(str(form)), "format")
        ):
            return _FIELD.sub(_COMPUTED, form)
    try:
        return str(ast.literal_eval(node))
    except (ValueError, TypeError):
        return _COMPUTED


def are_other_values(one: str, other: str) -> bool:
    """Whether both texts are Python literals of one type, and differ."""
    try:
        with warnings.catch_warnings(action="ignore"):
            first, second = (ast.literal_eval(text.strip("` ")) for text in (one, other))
    except (SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
        return False
    return type(first) is type(second) and bool(first != second)


def parsed(script: str) -> ast.Module | None:
    """The script's syntax tree, or None if it is not valid Python."""
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(source_of(script))
        ast.unparse(tree)  # What is too deeply nested to walk fails here, and not later.
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None
    return tree


def _is_a_docstring(statement: ast.AST) -> bool:
    value = statement.value if isinstance(statement, ast.Expr) else None
    return isinstance(value, ast.Constant) and isinstance(value.value, str)
