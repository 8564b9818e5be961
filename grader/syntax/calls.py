"""The tree that a function and its arguments stand for."""

from collections.abc import Callable

from grader.syntax import tree
from grader.syntax.functions import UNWORKABLE, arity
from grader.syntax.tree import Node

DEGREE = (tree.PI, ("inv", None, ("num", 180, 1)))
# The functions whose nodes cannot be evaluated as they stand.
NEED_RESOLVING = frozenset({"diff", "sum", "integrate", "root", "cbrt"})
_HIGHEST_DERIVATIVE = 20


def call(name: str, arguments: list[Node]) -> Node | None:
    """None if the arguments do not suit the function."""
    fewest, most, _ = arity(name)
    if not fewest <= len(arguments) <= most:
        return None
    if name in _REWRITTEN:
        return _REWRITTEN[name](*arguments)
    if name in UNWORKABLE:
        return ("fn", (name, (0,) * len(arguments)), *arguments)
    if name.endswith(" degrees"):
        return tree.call(name.split()[0], tree.mul(arguments[0], *DEGREE))
    return ("call", name, *arguments)


def _derivative(node: Node, *variables: Node) -> Node | None:
    names: list[str] = []
    if not variables:
        names += tree.symbols(node)
        if len(names) != 1:
            return None
    for before, variable in zip([tree.ZERO, *variables], variables, strict=False):
        if variable[0] == "sym":
            names.append(variable[1])
        elif before[0] == "sym" and variable[0] == "num" and variable[2] == 1:
            names[-1:] = names[-1:] * min(variable[1], _HIGHEST_DERIVATIVE + 1)
        else:
            return None
    for name in names:
        node = ("diff", name, node)
    return node if len(names) <= _HIGHEST_DERIVATIVE else None


def _summation(term: Node, index: Node, first: Node, last: Node) -> Node | None:
    return ("sum", index[1], term, first, last) if index[0] == "sym" else None


def _integral(integrand: Node, variable: Node, *limits: Node) -> Node | None:
    if variable[0] != "sym" or len(limits) == 1:
        return None
    return ("int" if limits else "antiderivative", variable[1], integrand, *limits)


def _root(radicand: Node, index: Node) -> Node:
    name = {tree.TWO: "sqrt", ("num", 3, 1): "cbrt"}.get(index)
    return tree.call(name, radicand) if name else tree.call("root", radicand, index)


def _quotient(top: Node, bottom: Node) -> Node:
    """As the tree that `top/bottom` would have."""
    above = top[2:] if top[0] == "mul" and top[-1][0] != "inv" else (top,)
    return ("mul", None, *above, ("inv", None, bottom))


_REWRITTEN: dict[str, Callable[..., Node | None]] = {
    "log10": lambda x: tree.call("log", x, tree.number(10)),
    "log2": lambda x: tree.call("log", x, tree.TWO),
    "diff": _derivative,
    "sum": _summation,
    "integrate": _integral,
    "root": _root,
    "Rational": _quotient,
    "Pow": tree.power,
    "Mod": lambda a, b: tree.sub(a, tree.mul(b, tree.call("floor", tree.div(a, b)))),
    "erfc": lambda x: tree.sub(tree.ONE, tree.call("erf", x)),
    "hypot": lambda *sides: tree.call("sqrt", tree.add(*(tree.power(x, tree.TWO) for x in sides))),
}
