"""The tree. Nodes are plain tuples, which are immutable, comparable and the quickest to build.

    ("num", p, q)                   p/q, not negative; q is a power of ten unless digits recur
    ("sym", name)
    ("const", name)                 "pi", "e", "I" or "oo"
    ("add", None, *terms)
    ("mul", None, *factors)
    ("neg", None, x)
    ("inv", None, x)                1/x; a parsed tree has it only as a later factor of a product
    ("pow", None, base, exponent)
    ("pm", None, x)                 ±x; ∓x is its negation
    ("eq", None, left, right)
    ("call", name, *arguments)      a built-in function
    ("fn", (name, orders), *arguments)  an arbitrary function, differentiated `orders` times
    ("diff", name, x)
    ("sum", name, term, first, last)
    ("int", name, integrand, lower, upper)
    ("antiderivative", name, integrand)
    ("unit", name, prefix)          a unit; the prefix is a power of ten
    ("set", None, *members)
    ("point", None, *coordinates)   a set's member
    ("solutions", None, *equations) x = 1 or x = 2
    ("chain", operators, *sides)    inequalities such as 0 < x <= 1; also != and, in a clause, =
    ("interval", operators, low, high)  a chain with no variable
    ("and", None, *clauses)         also "or"
    ("det", size, *entries)         a determinant; never parsed

Only the teacher's language has these:

    ("text", words)
    ("truth", True or False)
    ("figure", drawing)             a plot, or one of its parts
    ("listing", None, *items)       values printed with commas between them

Apart from the leaves, a node's children are `node[2:]`.
"""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

Node = tuple[Any, ...]


class Numeral(tuple[Any, ...]):
    """A number with a point or an exponent. It equals the plain node, and keeps its spelling."""

    text: str


class Written(tuple[Any, ...]):
    """A tree that tidying leaves as it is, such as 6/8 or -2.50. It equals the plain node."""


LEAVES = frozenset({"num", "sym", "const", "unit", "text", "truth", "figure"})
INEQUALITIES = frozenset({"chain", "interval", "and", "or"})
# These stand only for a whole cell, and have no value.
STATEMENTS = INEQUALITIES | {"eq", "solutions", "set", "point", "listing"}
# These bind their name in their first child.
BINDERS = frozenset({"sum", "int"})
ZERO: Node = ("num", 0, 1)
ONE: Node = ("num", 1, 1)
TWO: Node = ("num", 2, 1)
PI: Node = ("const", "pi")
EULER: Node = ("const", "e")
IMAGINARY: Node = ("const", "I")
INFINITY: Node = ("const", "oo")


def number(p: int, q: int = 1) -> Node:
    return ("num", p, q) if p >= 0 else neg(("num", -p, q))


def add(*terms: Node) -> Node:
    if len(terms) > 1:
        return ("add", None, *terms)
    return terms[0] if terms else ZERO


def mul(*factors: Node) -> Node:
    if len(factors) > 1:
        return ("mul", None, *factors)
    return factors[0] if factors else ONE


def neg(node: Node) -> Node:
    return ("neg", None, node)


def sub(left: Node, right: Node) -> Node:
    return ("add", None, left, neg(right))


def div(top: Node, bottom: Node) -> Node:
    return ("mul", None, top, ("inv", None, bottom))


def power(base: Node, exponent: Node) -> Node:
    return ("pow", None, base, exponent)


def call(name: str, *arguments: Node) -> Node:
    return ("call", name, *arguments)


def children(node: Node) -> tuple[Node, ...]:
    return () if node[0] in LEAVES else node[2:]


def walk(node: Node) -> Iterator[Node]:
    """Every node, parents first."""
    pending = [node]
    while pending:
        node = pending.pop()
        yield node
        if node[0] not in LEAVES:
            pending.extend(node[:1:-1])


def size(node: Node) -> int:
    return sum(1 for _ in walk(node))


def rebuild(node: Node, change: Callable[[Node], Node]) -> Node:
    """The tree with `change` applied to every node, children first."""
    if node[0] not in LEAVES:
        node = (node[0], node[1], *[rebuild(child, change) for child in node[2:]])
    return change(node)


def has_decimal(node: Node) -> bool:
    """Whether any of its numbers is not whole."""
    return any(part[0] == "num" and part[2] > 1 for part in walk(node))


def has(node: Node, kind: str) -> bool:
    # It is asked of most trees, and this takes a third of the time of `walk`.
    pending = [node]
    for part in pending:
        if part[0] == kind:
            return True
        if part[0] not in LEAVES:
            pending += part[2:]
    return False


def symbols(node: Node) -> set[str]:
    """The free symbols."""
    found = set()
    pending = [node]
    while pending:
        node = pending.pop()
        kind = node[0]
        if kind == "sym":
            found.add(node[1])
        elif kind in BINDERS:
            found |= symbols(node[2]) - {node[1]}
            pending += node[3:]
        elif kind not in LEAVES:
            pending += node[2:]
    return found


def substitute(node: Node, values: Mapping[str, Node]) -> Node:
    """The tree with free symbols replaced."""
    if node[0] in LEAVES:
        return values.get(node[1], node) if node[0] == "sym" else node
    if node[0] in BINDERS:
        free = {name: value for name, value in values.items() if name != node[1]}
        limits = [substitute(limit, values) for limit in node[3:]]
        return (node[0], node[1], substitute(node[2], free), *limits)
    return (node[0], node[1], *[substitute(child, values) for child in node[2:]])
