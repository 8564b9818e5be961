from collections.abc import Callable
from contextlib import suppress
from fractions import Fraction
from math import gcd, lcm

from flint import fmpq

from grader.compare.exact.fractions import Field, Poly
from grader.language.arguments import (
    Anything,
    Expression,
    Mathematics,
    Rational,
    Symbol,
    expression,
    misfit,
)
from grader.language.normal import Collector, Terms, collected, combined, expanded
from grader.language.table import Group
from grader.language.values import (
    AlgebraError,
    Value,
    bounded,
    cells_of,
    each_cell,
    in_shape_of,
    is_kind,
)
from grader.language.working import Worker
from grader.syntax import tree
from grader.syntax.tidying import rational, scaled, tidy
from grader.syntax.tree import Node

function = Group("Algebra")


def each_expression(change: Callable[[Node], Node], value: Value) -> Value:
    """Through arrays, and into the sides of an equation or the members of a set."""

    def changed(node: Node) -> Node:
        if node[0] in tree.STATEMENTS:
            return (*node[:2], *map(changed, node[2:]))
        return change(node)

    return each_cell(changed, value)


def neatened(work: Worker, value: Value) -> Value:
    # A released file's arrays keep the form that they had, which `as_written` may ask for.
    if isinstance(value, list) and not work.vocabulary.full_language:
        return value
    return each_cell(lambda cell: combined(cell, work.budget), value)


@function("expand(expression)", "With brackets multiplied out", "expand((x+1)^2)", "x**2 + 2*x + 1")
def expand(work: Worker, value: Mathematics) -> Value:
    return each_cell(lambda cell: expanded(work.derived(cell), work.budget), value)


@function(
    "collect(expression)",
    "With like terms and factors collected, and its brackets kept",
    "collect(x*x + 2(x + 1) + x^2 + sqrt(9))",
    "2*x**2 + 2*(x + 1) + 3",
)
def collect(work: Worker, value: Mathematics) -> Value:
    return each_cell(lambda cell: collected(cell, work.budget), value)


def _complex_part(work: Worker, name: str, node: Node) -> Node:
    """Its symbols are taken to be real."""
    terms = Collector(work.budget, True, False).terms(node)
    bases = (base for monomial in terms for base, _ in monomial if base != tree.IMAGINARY)
    if any(tree.IMAGINARY in tree.walk(base) for base in bases):
        from grader.language import symbolic

        return symbolic.worked_out(work, name, node)
    node = expanded(node, work.budget)
    without_i = tree.rebuild(node, lambda part: tree.ZERO if part == tree.IMAGINARY else part)
    real = expanded(without_i, work.budget)
    imaginary = tree.mul(tree.neg(tree.IMAGINARY), tree.sub(node, real))
    return real if name == "real_part" else expanded(imaginary, work.budget)


@function(
    "real_part(z)",
    "Its symbols are taken to be real",
    "real_part((1 + %i)^3)",
    "-2",
    may_use_sympy=True,
)
def real_part(work: Worker, node: Expression) -> Node:
    return _complex_part(work, "real_part", node)


@function("imaginary_part(z)", "The same", "imaginary_part(1/(1 + %i))", "-1/2", may_use_sympy=True)
def imaginary_part(work: Worker, node: Expression) -> Node:
    return _complex_part(work, "imaginary_part", node)


def _primitive(polynomial: Poly) -> tuple[Fraction, Poly]:
    """A number, and a polynomial of whole numbers with no common factor that starts positive."""
    numbers = [Fraction(int(c.p), int(c.q)) for c in polynomial.coeffs()]
    content = Fraction(gcd(*(n.numerator for n in numbers)), lcm(*(n.denominator for n in numbers)))
    content *= 1 if numbers[0] > 0 else -1
    return content, polynomial / fmpq(content.numerator, content.denominator)


def _quotient(work: Worker, node: Node, as_factors: bool) -> tuple[Node, Node]:
    """Top and bottom, in lowest terms."""
    node = expanded(node, work.budget)
    field = Field([node], work.budget)
    quotient = field.of(node)
    if quotient.top.is_zero():
        return tree.ZERO, tree.ONE
    (above, top), (below, bottom) = map(_primitive, quotient)

    def written(number: int, polynomial: Poly) -> Node:
        if not as_factors:
            return expanded(field.as_tree(polynomial * number), work.budget)
        factors = [(_primitive(each)[1], power) for each, power in field.factors(polynomial)]
        factors.sort(key=lambda pair: (len(pair[0]) > 1, pair[0].total_degree(), pair[0].coeffs()))
        bases = [(combined(field.as_tree(each), work.budget), power) for each, power in factors]
        return scaled(number, [tidy(tree.power(base, tree.number(int(n)))) for base, n in bases])

    ratio = above / below
    return written(ratio.numerator, top), written(ratio.denominator, bottom)


def as_one_fraction(work: Worker, node: Node, as_factors: bool = False) -> Node:
    top, bottom = _quotient(work, node, as_factors)
    return top if bottom == tree.ONE else tidy(tree.div(top, bottom))


@function(
    "factor(expression)", "Factorised over the rationals", "factor(2x^2 - 2)", "2*(x - 1)*(x + 1)"
)
def factor(work: Worker, value: Mathematics) -> Value:
    return each_expression(lambda node: as_one_fraction(work, node, as_factors=True), value)


@function("together(expression)", "As one fraction", "together(1/x + 1/2)", "(x + 2)/(2*x)")
def together(work: Worker, value: Mathematics) -> Value:
    return each_expression(lambda node: as_one_fraction(work, node), value)


def simplified(work: Worker, node: Node) -> Node:
    """The shortest of the forms that need no SymPy."""
    forms = [expanded(node, work.budget), combined(node, work.budget)]
    if tree.has(forms[0], "inv") and not tree.has(node, "unit"):
        forms.append(as_one_fraction(work, node))
    return min(forms, key=tree.size)


@function(
    "simplify(expression)",
    "The shortest form that can be found",
    "simplify((x^2 - 1)/(x - 1) + sqrt(8))",
    "x + 1 + 2*sqrt(2)",
    may_use_sympy=True,
)
def simplify(work: Worker, value: Mathematics) -> Value:
    def simplest(node: Node) -> Node:
        node = simplified(work, node)
        has_function = any(part[0] == "call" and part[1] != "sqrt" for part in tree.walk(node))
        divisors = (part[2] for part in tree.walk(node) if part[0] == "inv")
        if has_function or any(not tree.symbols(n) and rational(n) is None for n in divisors):
            from grader.language import symbolic

            with suppress(AlgebraError):
                found = symbolic.worked_out(work, "simplify", node)
                return found if tree.size(found) <= tree.size(node) or not has_function else node
        return node

    return each_expression(simplest, value)


@function(
    "subs(expression, x, value)",
    "With the value in place of x. Both may be lists, and x may be a part such as `cos(t)`",
    "subs(x^2 + y, [x, y], [3, 1])",
    "10",
)
def subs(work: Worker, value: Mathematics, old: Anything, new: Mathematics) -> Value:
    parts = [tuple(expression(work, cell)) for cell in cells_of(old)]
    cells = [expression(work, cell) for cell in cells_of(in_shape_of(new, old))]
    pairs = dict(zip(parts, cells, strict=True))
    values = {part[1]: cell for part, cell in pairs.items() if part[0] == "sym"}
    for part in parts:
        if not tree.symbols(part):
            misfit("a symbol, or something with one in it", part)

    def replaced(node: Node) -> Node:
        return node if node[0] == "sym" else pairs.get(node, node)

    def substituted(cell: Node) -> Node:
        work.budget.spend(tree.size(cell) * max(map(tree.size, cells), default=1))
        cell = bounded(tree.rebuild(cell, replaced)) if len(values) < len(pairs) else cell
        return tree.substitute(work.derived(cell), values)

    return neatened(work, each_cell(substituted, value))


def coefficients(work: Worker, node: Node, name: str) -> dict[Fraction, Node] | None:
    """By the power of the symbol. None if it also stands inside something else."""
    collector = Collector(work.budget, True, tree.has_decimal(node))
    found: dict[Fraction, Terms] = {}
    for monomial, number in collector.terms(node).items():
        others = tuple(pair for pair in monomial if pair[0] != ("sym", name))
        if any(name in tree.symbols(base) for base, _ in others):
            return None
        found.setdefault(dict(monomial).get(("sym", name), Fraction(0)), {})[others] = number
    return {power: collector.as_tree(terms) for power, terms in found.items()}


def _powers(work: Worker, node: Node, name: str) -> dict[Fraction, Node]:
    found = coefficients(work, node, name)
    return misfit(f"a polynomial in {name}", node) if found is None else found


@function("coeff(p, x, n)", "The coefficient of that power", "coeff((x + 3)^2, x, 1)", "6")
def coeff(work: Worker, node: Expression, name: Symbol, power: Rational = Fraction(1)) -> Node:
    return _powers(work, node, name).get(power, tree.ZERO)


@function("degree(p, x)", "The highest power", "degree(x*(x^2 + 1), x)", "3")
def degree(work: Worker, node: Expression, name: Symbol) -> Node:
    return scaled(max(_powers(work, node, name), default=0), [])


@function(
    "divide(p, q, x)",
    "The quotient and the remainder of two polynomials",
    "divide(x^2 + 1, x - 1, x)",
    "[x + 1, 2]",
)
def divide(work: Worker, top: Expression, bottom: Expression, name: Symbol) -> Value:
    divisor = _powers(work, bottom, name)
    terms = []
    if not divisor:
        raise ZeroDivisionError
    while (powers := _powers(work, top, name)) and max(powers) >= max(divisor):
        step = tree.power(("sym", name), scaled(max(powers) - max(divisor), []))
        terms.append(tree.mul(tree.div(powers[max(powers)], divisor[max(divisor)]), step))
        top = expanded(tree.sub(top, tree.mul(terms[-1], bottom)), work.budget)
    return [expanded(tree.add(*terms), work.budget), expanded(top, work.budget)]


@function("numerator(fraction)", "Its top, in lowest terms", "numerator(6/8)", "3")
def numerator(work: Worker, node: Expression) -> Node:
    return _quotient(work, node, as_factors=False)[0]


@function("denominator(fraction)", "Its bottom", "denominator(1/x + 1/2)", "2*x")
def denominator(work: Worker, node: Expression) -> Node:
    return _quotient(work, node, as_factors=False)[1]


def _sides(value: Value) -> Value:
    return value if is_kind(value, "eq", "chain") else misfit("an equation", value)


@function("lhs(equation)", "Its left side", "lhs(y = 2x)", "y")
def lhs(work: Worker, value: Anything) -> Value:
    return _sides(value)[2]


@function("rhs(equation)", "Its right side", "rhs(y = 2x)", "2*x")
def rhs(work: Worker, value: Anything) -> Value:
    return _sides(value)[-1]


@function(
    "partial_fractions(expression, x)",
    "In partial fractions",
    "partial_fractions(2/(x^2 - 1), x)",
    "1/(x - 1) - 1/(x + 1)",
    may_use_sympy=True,
)
def partial_fractions(work: Worker, node: Expression, name: Symbol) -> Node:
    from grader.language import symbolic

    found = symbolic.worked_out(work, "partial_fractions", node, ("sym", name))
    if found[0] != "add":
        return found
    return tree.add(*sorted(found[2:], key=lambda term: (tree.has(term, "inv"), term[0] == "neg")))


@function("symbols(expression)", "A list of those in it", "symbols(y*sin(x))", "[x, y]")
def symbols(work: Worker, value: Mathematics) -> Value:
    return [("sym", name) for name in sorted(tree.symbols(tree.add(*cells_of(value))))]
