"""Copies the Python definitions that a script needs out of the exhibits, so that no model retypes them."""

import ast
import builtins
import re
from collections.abc import Iterator, Sequence

from madcap_tui.parsing.scripts import parsed, source_of

_MAX_BORROWED_LENGTH = 8_000
_MAX_CALL_LENGTH = 1_000
# A line at the margin with the decorators above it and the indented lines, or closing bracket, below it.
_STATEMENT = re.compile(r"^(?:@.*\n)*\S.*(?:\n(?:[ \t)\]}].*|\r?$))*", re.MULTILINE)


def with_definitions(script: str, texts: Sequence[str]) -> str:
    """Put before the script the definitions that it needs, but none that the texts give in two versions."""
    tree = parsed(script)
    borrowed: dict[str, None] = {}
    for name in sorted(_free_names(tree)) if tree else ():
        defines = re.compile(rf"^(?:def|class) {name}\b", re.MULTILINE)
        versions = {_needed_for(name, text) for text in texts if name in text and defines.search(text)}
        if len(versions) == 1:
            borrowed |= dict.fromkeys(versions.pop())
    if not borrowed or sum(map(len, borrowed)) > _MAX_BORROWED_LENGTH:
        return script
    return "\n".join([*borrowed, source_of(script)])


def stated_call(question: str, texts: Sequence[str]) -> str | None:
    """A script for the call that a question spells out, of a function that one of the texts defines.

    Several calls give None, since each may depend on those before it.
    """
    calls = {ast.unparse(call): call for call in _calls_in(question, texts)}
    if len(calls) != 1:
        return None
    source, call = calls.popitem()
    has_values = any(isinstance(node, ast.Constant | ast.List | ast.Dict) for node in ast.walk(call))
    if not has_values or _free_names(call) - {ast.unparse(call.func)}:
        return None
    last_line = f"print(repr({source}))"
    script = with_definitions(last_line, texts)
    tree = ast.parse(script)
    return None if script == last_line or _free_names(tree) or _keeps_state(tree) else script


def _keeps_state(tree: ast.AST) -> bool:
    """Whether what a call gives may depend on the calls before it, which a script would leave out."""
    for node in ast.walk(tree):
        match node:
            case ast.Global():
                return True
            case ast.arguments() if not all(
                map(_is_constant, filter(None, [*node.defaults, *node.kw_defaults]))
            ):
                return True
            case ast.ClassDef() if any(
                isinstance(each, ast.Assign) and not _is_constant(each.value) for each in node.body
            ):
                return True
    return False


def _calls_in(question: str, texts: Sequence[str]) -> Iterator[ast.Call]:
    """The calls on lines at the margin, where they are prose or top-level code."""
    lines = "\n".join(re.findall(r"(?m)^(?!def |class )\S.*\(.*", question))
    found = list(re.finditer(r"(?<![\w.])(\w+)\(", lines))
    names = {name for name in {each[1] for each in found} if any(f"def {name}(" in text for text in texts)}
    for each in (each for each in found if each[1] in names):
        rest = lines[each.start() : each.start() + _MAX_CALL_LENGTH].partition("\n")[0]
        trees = (parsed(rest[: end.end()]) for end in re.finditer(r"\)", rest))
        match next(filter(None, trees), None):
            case ast.Module([ast.Expr(ast.Call() as call)]):
                yield call


def _needed_for(name: str, text: str) -> tuple[str, ...]:
    """The statements of the text that define this name and whatever it uses, in their order."""
    statements = list(_statements(text))
    bound = list(map(_names_set_by, statements))
    # An import of `*` may replace any name, a built-in one too.
    needed, wanted = set[int](), {name, "*"}
    while wanted:
        wanted_now = wanted.pop()
        binders = [at for at, names in enumerate(bound) if wanted_now in names]
        if len(binders) == 1 and _is_definition(definition := statements[binders[0]]):
            wanted |= set() if binders[0] in needed else _used_names(definition) - _bound_names(definition)
            needed.add(binders[0])
        elif binders and (wanted_now == "*" or hasattr(builtins, wanted_now)):
            return ()  # With no NameError to show it, the script would use the wrong one.
    return tuple(ast.unparse(statements[at]) for at in sorted(needed))


def _statements(text: str) -> Iterator[ast.stmt]:
    """The top-level statements. Where the whole is not Python, as with a question in it, those that are."""
    whole = parsed(text)
    for tree in [whole] if whole else filter(None, map(parsed, _STATEMENT.findall(text))):
        yield from tree.body


def _is_definition(statement: ast.stmt) -> bool:
    """A variable counts only if it is a constant, which no other statement can have filled."""
    if isinstance(statement, ast.Assign | ast.AnnAssign) and statement.value:
        return _is_constant(statement.value)
    return isinstance(statement, ast.FunctionDef | ast.ClassDef | ast.Import | ast.ImportFrom)


def _is_constant(value: ast.expr) -> bool:
    constant = (ast.Constant, ast.Tuple, ast.BinOp, ast.UnaryOp, ast.operator, ast.unaryop, ast.Load)
    return all(isinstance(node, constant) for node in ast.walk(value))


def _names_set_by(statement: ast.stmt) -> set[str]:
    """Those that it binds, and those whose values it may alter, as `Config.debug = True` does."""
    nodes = list(ast.walk(statement))
    if isinstance(statement, ast.FunctionDef | ast.ClassDef):
        return {
            statement.name,
            *(name for node in nodes if isinstance(node, ast.Global) for name in node.names),
        }
    altered: list[ast.expr] = []
    for node in nodes:
        match node:
            case ast.Attribute(value, _, ast.Store()) | ast.Subscript(value, _, ast.Store()):
                altered.append(value)
            case ast.Expr(ast.Call(ast.Attribute(ast.Name() as value))):
                altered.append(value)
    return _bound_names(statement).union(*map(_used_names, altered))


def _bound_names(tree: ast.AST) -> set[str]:
    names = set()
    for node in ast.walk(tree):
        match node:
            case ast.alias(name, alias):
                names.add(alias or name.partition(".")[0])
            case ast.Name(name, ast.Store()) | ast.arg(name) | ast.FunctionDef(name) | ast.ClassDef(name):
                names.add(name)
            case ast.ExceptHandler(name=str(name)):
                names.add(name)
    return names


def _used_names(tree: ast.AST) -> set[str]:
    return {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}


def _free_names(tree: ast.AST) -> set[str]:
    return _used_names(tree) - _bound_names(tree) - vars(builtins).keys()
