from collections.abc import Callable
from fractions import Fraction

from grader.compare.verdict import TooLargeError
from grader.language import arithmetic
from grader.language.arguments import (
    Anything,
    Array,
    Items,
    Real,
    Unworked,
    as_fraction,
    expression,
    fraction,
    items,
    misfit,
    symbol,
    whole,
)
from grader.language.conditions import is_among
from grader.language.functions.calculus import closed_sum
from grader.language.functions.numbers import ascending
from grader.language.normal import combined
from grader.language.table import Group
from grader.language.values import (
    Definition,
    MisfitError,
    SingularError,
    Value,
    cells_of,
    each_cell,
    is_kind,
)
from grader.language.working import Worker, as_one_node
from grader.syntax import tree
from grader.syntax.tidying import scaled
from grader.syntax.tree import Node

function = Group("Lists and sets")
_STEPS_FOR_AN_ENTRY = 20
# A longer sum stays a sum, which marking can still compare.
_MOST_TERMS = 1000


@function(
    "range(from, to, step)", "The numbers from one to the other", "range(1, 7, 3)", "[1, 4, 7]"
)
def range_(work: Worker, first: Real, last: Real, step: Real = tree.ONE) -> Value:
    start, gap = fraction(work, first), fraction(work, step)
    count = (fraction(work, last) - start) // gap + 1
    if count > work.limits.cells:
        raise TooLargeError
    is_decimal = tree.has_decimal(tree.add(first, step))
    return [scaled(start + k * gap, [], is_decimal) for k in range(count)]


def _for_each(
    work: Worker, nodes: tuple[Node, ...], use: Callable[[Worker, Node], Value]
) -> list[tuple[Value, Value]]:
    """Each entry with its result, from `f, list` or from `formula, k, list`."""
    formula = nodes[0]
    name = "entry "
    if len(nodes) == 3:
        name = symbol(work, nodes[1])
    elif len(nodes) == 2 and formula[0] == "sym":
        if not isinstance(work.values.get(formula[1]), Definition):
            misfit("a function of yours", formula)
        formula = ("own", (formula[1], 0), ("sym", name))
    else:
        raise MisfitError("needs a formula, its symbol and a list")
    entries = items(work, work.value(nodes[-1]))
    work.budget.spend(len(entries) * (_STEPS_FOR_AN_ENTRY + 2 * tree.size(formula)))
    return [(entry, use(work.given({name: entry}), formula)) for entry in entries]


@function(
    "map(formula, k, list)",
    "The formula's value with each entry as k. Also `map(f, list)` for a function of yours",
    "map(k^2, k, [1, 2, 3])",
    "[1, 4, 9]",
)
def map_(work: Worker, *nodes: Unworked) -> Value:
    return [result for _, result in _for_each(work, nodes, Worker.value)]


@function(
    "filter(condition, k, list)",
    "The entries for which it holds",
    "filter(k > 1, k, [1, 2, 3])",
    "[2, 3]",
)
def filter_(work: Worker, *nodes: Unworked) -> Value:
    return [entry for entry, holds in _for_each(work, nodes, Worker.holds) if holds]


@function(
    "sequence(formula, k, from, to)", "Its value for each k", "sequence(2k, k, 1, 3)", "[2, 4, 6]"
)
def sequence(
    work: Worker, formula: Unworked, index: Unworked, first: Unworked, last: Unworked
) -> Value:
    return map_(work, formula, index, ("apply", "range", first, last))


def _folded(work: Worker, kind: str, entries: list[Value]) -> Value:
    if any(isinstance(entry, list) for entry in entries):
        found = arithmetic.operate(kind, "", entries, work.prover)
    else:
        found = (tree.add if kind == "add" else tree.mul)(*(expression(work, e) for e in entries))
    return each_cell(lambda cell: combined(cell, work.budget), found)


@function(
    "sum(list)",
    "Its total. Also `sum(formula, k, from, to)`, whose range may have symbols or be infinite",
    "sum(k^2, k, 1, 3)",
    "14",
    may_use_sympy=True,
)
def sum_(work: Worker, first: Unworked, *rest: Unworked) -> Value:
    if not rest:
        return _folded(work, "add", items(work, work.value(first)))
    if len(rest) != 3:
        raise MisfitError("needs a list, or a formula, its symbol and two limits")
    limits = [expression(work, work.value(limit)) for limit in rest[1:]]
    low, high = (as_fraction(work, limit) for limit in limits)
    if low is not None and high is not None and 0 <= high - low < _MOST_TERMS:
        whole(work, limits[0])
        return _folded(work, "add", sequence(work, first, *rest))
    term = work.given({symbol(work, rest[0]): rest[0]}).value(first)
    return closed_sum(work, expression(work, term), rest[0], *limits)


@function(
    "product(list)", "Its product. Also `product(formula, k, from, to)`", "product([2, 3])", "6"
)
def product(work: Worker, first: Unworked, *rest: Unworked) -> Value:
    if len(rest) not in (0, 3):
        raise MisfitError("needs a list, or a formula, its symbol and two limits")
    entries = sequence(work, first, *rest) if rest else items(work, work.value(first))
    return _folded(work, "mul", entries)


@function("length(list)", "The number of its entries", "length([4, 5])", "2")
def length(work: Worker, entries: Items) -> Node:
    return tree.number(len(entries))


@function("join(list, list, ...)", "One after another", "join([1], [2, 3])", "[1, 2, 3]")
def join(work: Worker, first: Items, *others: Items) -> Value:
    return [entry for entries in (first, *others) for entry in entries]


@function("sort(list)", "From the least", "sort([3, 1, 2])", "[1, 2, 3]")
def sort(work: Worker, entries: Items) -> Value:
    if all(is_kind(entry, "text") for entry in entries):
        return sorted(entries)
    return ascending(work, entries)


@function("reverse(list)", "From the last", "reverse([1, 2])", "[2, 1]")
def reverse(work: Worker, entries: Items) -> Value:
    return entries[::-1]


@function("list(set)", "Its members, or a matrix's cells", "list({1, 2})", "[1, 2]")
def list_(work: Worker, entries: Items) -> Value:
    return cells_of(entries)


@function("set(list)", "Its entries with no repeats. Vectors become points", "set([1, 1])", "{1}")
def set_(work: Worker, entries: Items) -> Node:
    members: list[Node] = []
    for entry in entries:
        entry = as_one_node(entry)
        if not is_among(entry, members, work.prover):
            members.append(entry)
    if all(as_fraction(work, member) is not None for member in members):
        members = ascending(work, members)
    return ("set", None, *members)


@function("union(a, b, ...)", "The set of what is in any", "union({2}, {1, 2})", "{1, 2}")
def union(work: Worker, first: Items, *others: Items) -> Node:
    return set_(work, join(work, first, *others))


@function("intersection(a, b)", "The set of what is in both", "intersection({2}, {1, 2})", "{2}")
def intersection(work: Worker, first: Items, second: Items) -> Node:
    return set_(work, [entry for entry in first if is_among(entry, second, work.prover)])


@function("without(a, b)", "The list or set a, less what is in b", "without([1, 2], [2])", "[1]")
def without(work: Worker, first: Anything, second: Items) -> Value:
    kept = [entry for entry in items(work, first) if not is_among(entry, second, work.prover)]
    return set_(work, kept) if is_kind(first, "set") else kept


@function("commas(list)", "For a text: its entries on one line", "commas([1, 2])", "1, 2")
def commas(work: Worker, entries: Items) -> Node:
    return ("listing", None, *cells_of(entries))


@function("bracketed(list)", "The same, in square brackets", "bracketed([1, 2])", "[1, 2]")
def bracketed(work: Worker, entries: Items) -> Node:
    return ("interval", ("<=", "<="), *cells_of(entries))


@function("mean(list)", "The mean", "mean([1, 2, 6])", "3")
def mean(work: Worker, entries: Array) -> Node:
    cells = cells_of(entries)
    return combined(scaled(Fraction(1, len(cells)), [tree.add(*cells)]), work.budget)


@function("median(list)", "The median", "median([1, 2, 6, 4])", "3")
def median(work: Worker, entries: Array) -> Node:
    cells = ascending(work, cells_of(entries))
    return mean(work, [cells[(len(cells) - 1) // 2], cells[len(cells) // 2]])


def _variance(work: Worker, entries: Value, lost: int) -> Node:
    cells = cells_of(entries)
    centre = mean(work, entries)
    if len(cells) == lost:
        raise SingularError("a sample's variance needs two values")
    squares = tree.add(*(tree.power(tree.sub(cell, centre), tree.TWO) for cell in cells))
    return combined(scaled(Fraction(1, len(cells) - lost), [squares]), work.budget)


@function("variance(list)", "Of a sample: it divides by n − 1", "variance([1, 2, 3])", "1")
def variance(work: Worker, entries: Array) -> Node:
    return _variance(work, entries, 1)


@function("stdev(list)", "A sample's standard deviation", "stdev([1, 3, 5])", "2")
def stdev(work: Worker, entries: Array) -> Node:
    return combined(tree.call("sqrt", _variance(work, entries, 1)), work.budget)


@function("population_stdev(list)", "The same, dividing by n", "population_stdev([1, 3])", "1")
def population_stdev(work: Worker, entries: Array) -> Node:
    return combined(tree.call("sqrt", _variance(work, entries, 0)), work.budget)
