from contextlib import suppress
from fractions import Fraction
from math import factorial

from grader.language.arguments import (
    Anything,
    Array,
    Count,
    Expression,
    Mathematics,
    Symbol,
    Symbols,
    Words,
    misfit,
    symbols,
)
from grader.language.arithmetic import as_vector
from grader.language.functions.algebra import coefficients, each_expression, neatened
from grader.language.normal import combined, expanded
from grader.language.table import Group
from grader.language.values import AlgebraError, SingularError, Value, in_shape_of
from grader.language.working import Worker
from grader.syntax import tree
from grader.syntax.tidying import rational, scaled, tidy
from grader.syntax.tree import Node

function = Group("Calculus")


def _by_sympy(work: Worker, name: str, *arguments: Node) -> Node:
    from grader.language import symbolic

    return symbolic.worked_out(work, name, *arguments)


def _derivative(work: Worker, node: Node, *names: str) -> Node:
    for name in names:
        node = tidy(work.derived(("diff", name, node)))
    return node


@function("diff(f, x, n)", "The derivative, or the nth", "diff(x^3, x, 2)", "6*x")
def diff(work: Worker, value: Mathematics, *variables: Expression) -> Value:
    def derivative(node: Node) -> Node:
        found = work.unworked("diff", node, *variables)
        names = []
        while found is not node and found[0] == "diff":
            names.append(found[1])
            found = found[2]
        return _derivative(work, node, *reversed(names))

    return neatened(work, each_expression(derivative, value))


def _power_rule(work: Worker, node: Node, name: str) -> Node | None:
    powers = coefficients(work, node, name)
    if powers is None or -1 in powers:
        return None
    terms = (
        scaled(1 / (n + 1), [factor, tree.power(("sym", name), scaled(n + 1, []))])
        for n, factor in powers.items()
    )
    return expanded(tree.add(*terms), work.budget)


@function(
    "integrate(f, x, from, to)",
    "The integral. With no limits it has no constant, and its logarithms have "
    "moduli if `assume` is real",
    "integrate(3x^2, x, 0, 2)",
    "8",
    may_use_sympy=True,
)
def integrate(work: Worker, value: Mathematics, name: Symbol, *limits: Expression) -> Value:
    variable = ("sym", name)

    def integral(node: Node) -> Node:
        unworked = work.unworked("integrate", node, variable, *limits)
        found = _power_rule(work, node, name)
        if found is not None and not limits:
            return found
        powers = coefficients(work, node, name) or {}
        is_polynomial = all(n.denominator == 1 and n >= 0 for n in powers)
        if found is None or not is_polynomial or tree.INFINITY in tree.walk(tree.add(*limits)):
            return _by_sympy(work, "integrate", unworked[2], variable, *limits)
        lower, upper = (tree.substitute(found, {name: limit}) for limit in limits)
        return expanded(tree.sub(upper, lower), work.budget)

    return each_expression(integral, value)


@function(
    "limit(f, x, a, side)",
    'The limit. It is from both sides, unless the side is "+" or "-"',
    "limit(sin(x)/x, x, 0)",
    "1",
    may_use_sympy=True,
)
def limit(work: Worker, node: Expression, name: Symbol, at: Expression, side: Words = "") -> Node:
    sides = {"": 0, "+": 1, "-": -1}
    if side not in sides:
        misfit('"+" or "-"', ("text", side))
    return _by_sympy(work, "limit", node, ("sym", name), at, tree.number(sides[side]))


def _taylor_terms(work: Worker, node: Node, name: str, at: Node, degree: int) -> list[Node] | None:
    """None where a derivative has no value, as those of sin(x)/x have none at 0."""
    found = []
    for n in range(degree + 1):
        node = combined(_derivative(work, node, name), work.budget) if n else node
        value = tree.substitute(node, {name: at})
        if not work.prover.is_defined(value):
            return None
        found.append(combined(scaled(Fraction(1, factorial(n)), [value]), work.budget))
    return found


@function(
    "taylor(f, x, a, n)",
    "The Taylor polynomial of degree n about a, from the lowest power",
    "taylor(exp(x), x, 0, 2)",
    "1 + x + x**2/2",
    may_use_sympy=True,
)
def taylor(work: Worker, node: Expression, name: Symbol, at: Expression, degree: Count) -> Node:
    variable = ("sym", name)
    terms = None
    with suppress(ZeroDivisionError):
        terms = _taylor_terms(work, node, name, at, degree)
    if terms is None:
        series = _by_sympy(work, "taylor", node, variable, at, tree.number(degree))
        powers = coefficients(work, series, name)
        if powers is None or not powers.keys() <= set(range(degree + 1)):
            raise SingularError("it has no Taylor polynomial there")
        terms = [powers.get(Fraction(n), tree.ZERO) for n in range(degree + 1)]
    step = combined(tree.sub(variable, at), work.budget)
    raised = [tree.power(step, tree.number(n)) if n else tree.ONE for n in range(degree + 1)]
    products = (tidy(tree.mul(*pair)) for pair in zip(terms, raised, strict=True))
    polynomial = tree.add(*(term for term in products if term != tree.ZERO))
    return tree.Written(polynomial) if polynomial[0] == "add" else polynomial


def closed_sum(work: Worker, term: Node, index: Node, first: Node, last: Node) -> Node:
    """For a range that is infinite or has symbols. It stays a sum if it has no closed form."""
    with suppress(AlgebraError):
        if rational(first) is None or rational(last) is None:
            return _by_sympy(work, "sum", term, index, first, last)
    return work.unworked("sum", term, index, first, last)


@function(
    "laplace(f, t, s)", "The Laplace transform", "laplace(exp(2t), t, s)", "1/(s - 2)",
    may_use_sympy=True,
)  # fmt: skip
def laplace(work: Worker, node: Expression, time: Symbol, frequency: Symbol) -> Node:
    return _by_sympy(work, "laplace", node, ("sym", time), ("sym", frequency))


@function(
    "inverse_laplace(F, s, t)", "Its inverse, for positive t", "inverse_laplace(1/s^2, s, t)", "t",
    may_use_sympy=True,
)  # fmt: skip
def inverse_laplace(work: Worker, node: Expression, frequency: Symbol, time: Symbol) -> Node:
    return _by_sympy(work, "inverse_laplace", node, ("sym", frequency), ("sym", time))


@function("grad(f, [x, y])", "The gradient", "grad(x*y, [x, y])", "[y, x]")
def grad(work: Worker, node: Expression, names: Symbols) -> Value:
    return [combined(_derivative(work, node, name), work.budget) for name in names]


@function("div(F, [x, y])", "The divergence", "div([x^2, y], [x, y])", "2*x + 1")
def div(work: Worker, field: Array, names: Symbols) -> Node:
    pairs = zip(in_shape_of(field, list(names)), names, strict=True)
    return combined(tree.add(*(_derivative(work, *pair) for pair in pairs)), work.budget)


@function("curl(F, [x, y, z])", "The curl", "curl([-y, x, 0], [x, y, z])", "[0, 0, 2]")
def curl(work: Worker, field: Array, names: Symbols) -> Value:
    f, x = (in_shape_of(each, [tree.ZERO] * 3) for each in (field, names))
    cells = (
        tree.sub(_derivative(work, f[j], x[i]), _derivative(work, f[i], x[j]))
        for i, j in ((1, 2), (2, 0), (0, 1))
    )
    return [combined(cell, work.budget) for cell in cells]


@function("laplacian(f, [x, y])", "The Laplacian", "laplacian(x^2 + y^2, [x, y])", "4")
def laplacian(work: Worker, node: Expression, names: Symbols) -> Node:
    return div(work, grad(work, node, names), names)


@function("jacobian(F, [x, y])", "The Jacobian matrix", "jacobian([x*y], [x, y])", "[[y, x]]")
def jacobian(work: Worker, value: Mathematics, variables: Anything) -> Value:
    names = symbols(work, variables if isinstance(variables, list) else [variables])
    cells = as_vector(value) if isinstance(value, list) else [value]
    return neatened(work, [[_derivative(work, cell, name) for name in names] for cell in cells])
