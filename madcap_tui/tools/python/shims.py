"""Rewrites a script so that pydantic-monty runs it as Python does, and reports what it catches."""

import ast

CAUGHT = "_madcap_caught"
"""The sandbox's set of each exception that the script caught, and each gap that a shim met."""
SET_ORDER = "_madcap_order"
"""The sandbox's dict of whether the script `took` a set's items in order, and whether to `reverse` them."""

# Monty's `zip`, `enumerate`, `reversed` and generator expressions make lists, so a loop would miss a change
# to what it iterates over. The shims build them from `map` and `filter`, which are lazy but slower.
# Builtins are bound here, since a script may shadow them.
PRELUDE = f"""
import itertools as _madcap_itertools
{CAUGHT} = set()
{SET_ORDER} = dict(took=False, reverse=False)
def _madcap_in_order(items, type=type, kinds=(set, frozenset), list=list):
    if type(items) not in kinds:
        return items
    {SET_ORDER}["took"] = True
    return list(items)[::-1] if {SET_ORDER}["reverse"] else items
def _madcap_pop(items, type=type, set=set, iter=iter, next=next):
    if type(items) != set or not items:
        return items.pop()
    item = next(iter(_madcap_in_order(items)))
    items.remove(item)
    return item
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
def _madcap_is_immutable(items, type=type, kinds=(str, bytes, tuple, range)):
    return type(items) in kinds
def _madcap_zip(*iterables, strict=False, iter=iter, zip=zip, all=all):
    if strict or all(_madcap_map(_madcap_is_immutable, iterables)):
        return iter(zip(*iterables, strict=strict))
    return _madcap_map(lambda *row: row, *iterables)
def _madcap_enumerate(iterable, start=0, *, iter=iter, enumerate=enumerate):
    if _madcap_is_immutable(iterable):
        return iter(enumerate(iterable, start))
    return _madcap_map(lambda item, index: (index, item), iterable, _madcap_itertools.count(start))
def _madcap_reversed(items, *, iter=iter, reversed=reversed, type=type, list=list, len=len, range=range):
    if type(items) != list:
        return iter(reversed(items))
    indexes = _madcap_itertools.takewhile(lambda index: index < len(items), range(len(items) - 1, -1, -1))
    return _madcap_map(lambda index: items[index], indexes)
_madcap_map, _madcap_filter, _madcap_flatten = map, filter, _madcap_itertools.chain.from_iterable
"""

_LAZY_BUILTINS = {"zip", "enumerate", "reversed"}
_EXHAUSTING = {"sum", "min", "max", "sorted", "list", "tuple", "set", "dict", "join"}
_KEEPING_ORDER = {
    *_LAZY_BUILTINS,
    *["list", "tuple", "iter", "map", "filter", "join", "extend", "fromkeys", "sorted", "min", "max"],
}
_ITEM = "_madcap_item"


def rewritten(tree: ast.Module, defined: set[str]) -> ast.Module:
    """Rewrite the tree in place. Its last expression gives a `repr`. `defined` holds the script's names."""
    _Rewriter(defined).visit(tree)
    if tree.body and isinstance(last := tree.body[-1], ast.Expr):
        last.value = _call("_madcap_shown", last.value)
    return ast.fix_missing_locations(tree)


def exhausted_generators(node: ast.AST) -> list[ast.expr]:
    """The generator expression that this call reads to its end at once, if any. It needs no shim."""
    match node:
        case ast.Call(ast.Name(name) | ast.Attribute(_, name), [ast.GeneratorExp() as generator, *_]):
            return [generator] if name in _EXHAUSTING else []
    return []


class _Rewriter(ast.NodeTransformer):
    def __init__(self, defined: set[str]) -> None:
        self._shimmed = _LAZY_BUILTINS - defined
        self._exhausted: list[ast.expr] = []

    def visit_ExceptHandler(self, node: ast.ExceptHandler) -> ast.AST:
        self.generic_visit(node)
        node.type, node.name = node.type or ast.Name("BaseException"), node.name or "_madcap_error"
        node.body.insert(0, ast.Expr(_call("_madcap_note", ast.Name(node.name))))
        return node

    def visit_For(self, node: ast.For | ast.comprehension) -> ast.AST:
        node.iter = _call("_madcap_in_order", node.iter)
        return self.generic_visit(node)

    visit_comprehension = visit_For

    def visit_Assign(self, node: ast.Assign) -> ast.AST:
        if len(node.targets) == 1 and isinstance(node.targets[0], ast.Tuple | ast.List):
            node.value = _call("_madcap_in_order", node.value)
        return self.generic_visit(node)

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

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self._exhausted += exhausted_generators(node)
        match node.func:
            case ast.Attribute(items, "pop") if not (node.args or node.keywords):
                node = _call("_madcap_pop", items)
            case ast.Name(name) | ast.Attribute(_, name) if name in _KEEPING_ORDER:
                node.args = [
                    each if isinstance(each, ast.Starred) else _call("_madcap_in_order", each)
                    for each in node.args
                ]
        if isinstance(node.func, ast.Name) and node.func.id in self._shimmed:
            node.func = ast.Name(f"_madcap_{node.func.id}")
        return self.generic_visit(node)

    def visit_Starred(self, node: ast.Starred) -> ast.AST:
        if isinstance(node.ctx, ast.Load):
            node.value = _call("_madcap_in_order", node.value)
        return self.generic_visit(node)

    def visit_GeneratorExp(self, node: ast.GeneratorExp) -> ast.AST:
        self.generic_visit(node)
        return node if node in self._exhausted else _lazy(node.elt, *node.generators)


def _lazy(element: ast.expr, clause: ast.comprehension, *later: ast.comprehension) -> ast.Call:
    """A generator expression as calls of `map` and `filter`."""
    body, items = _lazy(element, *later) if later else element, clause.iter
    if isinstance(clause.target, ast.Name):
        for test in clause.ifs:
            items = _call("_madcap_filter", _lambda(clause.target.id, test), items)
        generator = _call("_madcap_map", _lambda(clause.target.id, body), items)
    else:  # A lambda cannot unpack its argument, so a comprehension over the one item does.
        unpacking = ast.comprehension(clause.target, ast.List([ast.Name(_ITEM)]), clause.ifs, clause.is_async)
        step = _lambda(_ITEM, ast.ListComp(body, [unpacking]))
        generator = _call("_madcap_flatten", _call("_madcap_map", step, items))
    return _call("_madcap_flatten", generator) if later else generator


def _lambda(parameter: str, body: ast.expr) -> ast.Lambda:
    return ast.Lambda(ast.arguments([], [ast.arg(parameter)], None, [], [], None, []), body)


def _call(name: str, *arguments: ast.expr) -> ast.Call:
    return ast.Call(ast.Name(name), list(arguments), [])
