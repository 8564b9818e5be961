"""Derivatives of trees."""

from collections.abc import Callable

from grader.compare.verdict import Budget, TooLargeError
from grader.syntax import tree
from grader.syntax.tidying import tidy
from grader.syntax.tree import ONE, TWO, ZERO, Node, add, call, div, mul, neg, power, sub


def _square(u: Node) -> Node:
    return power(u, TWO)


def _over_root(*parts: Node) -> Node:
    return div(ONE, mul(*(call("sqrt", part) for part in parts)))


_RULES: dict[str, Callable[[Node], Node]] = {
    "sin": lambda u: call("cos", u),
    "cos": lambda u: neg(call("sin", u)),
    "tan": lambda u: _square(call("sec", u)),
    "cot": lambda u: neg(_square(call("csc", u))),
    "sec": lambda u: mul(call("sec", u), call("tan", u)),
    "csc": lambda u: neg(mul(call("csc", u), call("cot", u))),
    "sinh": lambda u: call("cosh", u),
    "cosh": lambda u: call("sinh", u),
    "tanh": lambda u: _square(call("sech", u)),
    "coth": lambda u: neg(_square(call("csch", u))),
    "sech": lambda u: neg(mul(call("sech", u), call("tanh", u))),
    "csch": lambda u: neg(mul(call("csch", u), call("coth", u))),
    "asin": lambda u: _over_root(sub(ONE, _square(u))),
    "acos": lambda u: neg(_over_root(sub(ONE, _square(u)))),
    "atan": lambda u: div(ONE, add(ONE, _square(u))),
    "asinh": lambda u: _over_root(add(ONE, _square(u))),
    "acosh": lambda u: _over_root(sub(u, ONE), add(u, ONE)),
    "atanh": lambda u: div(ONE, sub(ONE, _square(u))),
    "exp": lambda u: call("exp", u),
    "log": lambda u: div(ONE, u),
    "sqrt": lambda u: div(ONE, mul(TWO, call("sqrt", u))),
    "cbrt": lambda u: div(call("cbrt", u), mul(tree.number(3), u)),
    "sinc": lambda u: div(sub(call("cos", u), call("sinc", u)), u),
    "erf": lambda u: div(mul(TWO, call("exp", neg(_square(u)))), call("sqrt", tree.PI)),
}
_OF_RECIPROCAL = {
    "acsc": "asin",
    "asec": "acos",
    "acot": "atan",
    "acsch": "asinh",
    "asech": "acosh",
    "acoth": "atanh",
}


def without_derivatives(node: Node, budget: Budget) -> Node:
    """The tree with every derivative in it taken."""

    def taken(part: Node) -> Node:
        return derivative(part[2], part[1], budget) if part[0] == "diff" else part

    return tree.rebuild(node, taken)


def derivative(node: Node, name: str, budget: Budget) -> Node:
    """Raises TooLargeError if the result would be too large, or there is no rule for a function."""
    # Results share subtrees, so this charge is also what bounds their size.
    budget.spend(4 * tree.size(node))
    if name not in tree.symbols(node):
        return ZERO
    kind = node[0]
    parts = tree.children(node)

    def d(part: Node) -> Node:
        return derivative(part, name, budget)

    if kind == "sym":
        return ONE
    if kind in ("add", "neg", "pm", "eq"):
        return (kind, None, *map(d, parts))
    if kind == "inv":
        return neg(div(d(parts[0]), _square(parts[0])))
    if kind == "mul":
        budget.spend(len(parts) * tree.size(node))
        terms = [(inner, parts[:k] + parts[k + 1 :]) for k, inner in enumerate(map(d, parts))]
        return add(*(mul(inner, *others) for inner, others in terms if inner != ZERO))
    if kind == "pow":
        base, exponent = parts
        if d(exponent) == ZERO:
            # Tidied, or a high derivative of x**2 would have 0/x in it, and no value at zero.
            lower = tidy(sub(exponent, ONE))
            return mul(exponent, ONE if lower == ZERO else power(base, lower), d(base))
        return mul(node, d(mul(exponent, call("log", base))))
    if kind == "fn":
        function, orders = node[1]
        raised = [tuple(n + (j == k) for j, n in enumerate(orders)) for k in range(len(parts))]
        pairs = zip(raised, parts, strict=True)
        return add(*(mul(("fn", (function, o), *parts), d(part)) for o, part in pairs))
    if kind in tree.BINDERS and name not in tree.symbols(add(*parts[1:])):
        return (kind, node[1], d(parts[0]), *parts[1:])
    if kind == "antiderivative" and name == node[1]:
        return parts[0]
    if kind == "call":
        return _of_call(node[1], parts, d)
    raise TooLargeError


def _of_call(function: str, arguments: tuple[Node, ...], d: Callable[[Node], Node]) -> Node:
    u = arguments[0]
    if function == "log" and len(arguments) == 2:
        return d(div(call("log", u), call("log", arguments[1])))
    if function == "root":
        return div(mul(call("root", *arguments), d(u)), mul(arguments[1], u))
    if function in _RULES:
        return mul(_RULES[function](u), d(u))
    if function in _OF_RECIPROCAL:
        return d(call(_OF_RECIPROCAL[function], div(ONE, u)))
    if function == "atan2":
        return d(call("atan", div(*arguments)))
    # The rest have derivatives only along the real axis.
    if function in ("re", "im", "conjugate"):
        return call(function, d(u))
    if function == "Abs":
        return div(call("re", mul(call("conjugate", u), d(u))), call("Abs", u))
    raise TooLargeError
