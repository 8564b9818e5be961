from grader.language.arguments import (
    Anything,
    Items,
    Unworked,
    expression,
    items,
    mathematics,
    symbol,
)
from grader.language.conditions import is_among
from grader.language.table import Group
from grader.language.values import (
    MisfitError,
    SingularError,
    Value,
    as_source,
    cells_of,
    each_cell,
    in_shape_of,
    is_expression,
    is_kind,
    text,
    truth,
)
from grader.language.working import Worker
from grader.syntax import calls, tree
from grader.syntax.printing import as_latex
from grader.syntax.tree import Node

function = Group("Logic and text")
# The kinds of node whose values can be sampled as they stand.
_KNOWN = frozenset({"num", "sym", "const", "add", "mul", "neg", "inv", "pow", "call"})


@function(
    "if(condition, then, ..., otherwise)",
    "The value after the first condition that holds, or else the last",
    'if(2 < 1, "less", 2 = 1, "same", "more")',
    '"more"',
)
def if_(work: Worker, condition: Unworked, then: Unworked, *rest: Unworked) -> Value:
    if len(rest) % 2 == 0:
        raise MisfitError("needs a last value, for when no condition holds")
    if work.holds(condition):
        return work.value(then)
    return if_(work, *rest) if rest[1:] else work.value(rest[0])


@function("holds(condition)", "`true` or `false`", "holds(2 > 1 and not 3 = 4)", "true")
def holds(work: Worker, condition: Unworked) -> Node:
    return truth(work.holds(condition))


@function(
    "defined(expression)", "Whether it has a value, for `require`", "defined([1, 1/0])", "false"
)
def defined(work: Worker, node: Unworked) -> Node:
    try:
        cells = cells_of(work.value(node))
    except SingularError:
        return truth(False)

    for cell in cells:
        sides = cell[2:] if cell[0] in tree.STATEMENTS else [cell]
        for side in filter(_can_be_sampled, sides):
            if work.prover.is_defined(side) is False:
                return truth(False)
    return truth(True)


def _can_be_sampled(value: Value) -> bool:
    return is_expression(value) and all(part[0] in _KNOWN for part in tree.walk(value))


@function("member(value, list)", "Whether it is in the list or set", "member(2, {1, 2})", "true")
def member(work: Worker, value: Anything, entries: Items) -> Node:
    return truth(is_among(value, entries, work.prover))


@function(
    "answered(question)",
    "In a case: whether that question has a response that can be read",
    "answered(1)",
    "true",
)
def answered(work: Worker, name: Unworked) -> Node:
    return truth(name[0] != "sym" or work.values.get(name[1], name) is not None)


@function("text(value, ...)", "The values joined into one text", 'text("row ", 1 + 1)', '"row 2"')
def text_(work: Worker, first: Anything, *others: Anything) -> Node:
    def words(value: Value) -> str:
        if is_kind(value, "text"):
            return str(value[1])
        is_plain = isinstance(value, list) or is_kind(value, "num", "truth")
        return as_source(value) if is_plain else f"${as_latex(value, {})}$"

    joined = "".join(map(words, (first, *others)))
    work.budget.spend(len(joined))
    return text(joined)


@function(
    "as_written(expression)",
    "With the variables' values put in, and nothing worked out. Inside it, "
    "`subs`, `sum` and `product` work nothing out either, but other functions do",
    "as_written(6/8 + 1*x)",
    "as_written(6/8 + 1*x)",
)
def as_written(work: Worker, node: Unworked) -> Value:
    if node[0] == "array":
        return [as_written(work, entry) for entry in node[2:]]
    value = _filled(work, node)
    return value if isinstance(value, list) or value[0] in tree.LEAVES else tree.Written(value)


def _filled(work: Worker, node: Node) -> Value:
    kind = node[0]
    if node[:2] in (("apply", "sum"), ("apply", "product")) and len(node) == 3:
        entries = (expression(work, each) for each in items(work, work.value(node[2])))
        return (tree.add if node[1] == "sum" else tree.mul)(*entries)
    if node[:2] == ("apply", "subs") and len(node) == 5:
        target, old, new = (as_written(work, each) for each in node[2:])
        names = [symbol(work, each) for each in cells_of(old)]
        values = dict(zip(names, cells_of(mathematics(work, in_shape_of(new, old))), strict=True))
        return each_cell(lambda cell: tree.substitute(cell, values), target)
    has_a_sign = kind == "apply" and node[1] in ("diff", "integrate", "sum")
    if has_a_sign and (found := calls.call(node[1], [_filled(work, each) for each in node[2:]])):
        return found
    if kind in tree.LEAVES or kind in ("apply", "own", "index", "array", "not"):
        return work.value(node)
    parts = [_filled(work, child) for child in node[2:]]
    if any(isinstance(part, list) for part in parts):
        raise MisfitError("needs single values: show each matrix of a sum or product by itself")
    return (*node[:2], *parts)
