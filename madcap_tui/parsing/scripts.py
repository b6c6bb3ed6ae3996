"""Reads a model's Python script without running it."""

import ast
import re
import warnings

_FENCE = re.compile(r"\A\s*```\w*\n|\n```\s*\Z")


def without_comments(script: str) -> str:
    """The script less its comments and docstrings, through which prose could cross a barrier."""
    if (tree := _parsed(script)) is None:
        return re.sub(r"(?m)[ \t]*#.*", "", script)
    for node in ast.walk(tree):
        if isinstance(body := getattr(node, "body", None), list):
            body[:] = [each for each in body if not _is_a_docstring(each)] or [ast.Pass()]
    return ast.unparse(tree)


def literals_in(script: str) -> list[str]:
    """What the script could print without working anything out: its strings, and prints of constants."""
    if (tree := _parsed(script)) is None:
        return [script]
    nodes = list(ast.walk(tree))
    found = [node.value for node in nodes if isinstance(node, ast.Constant) and isinstance(node.value, str)]
    printed = [
        node.args for node in nodes if isinstance(node, ast.Call) and ast.unparse(node.func) == "print"
    ]
    printed += [[last.value] for last in tree.body[-1:] if isinstance(last, ast.Expr)]
    for arguments in printed:
        try:
            found.append(" ".join(str(ast.literal_eval(each)) for each in arguments))
        except (ValueError, TypeError):
            continue
    return found


def _parsed(script: str) -> ast.Module | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(_FENCE.sub("", script))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def _is_a_docstring(statement: ast.AST) -> bool:
    value = statement.value if isinstance(statement, ast.Expr) else None
    return isinstance(value, ast.Constant) and isinstance(value.value, str)
