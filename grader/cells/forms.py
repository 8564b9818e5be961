"""`form`: a right value must also be written in a certain way. Forms are judged on the tree."""

from collections.abc import Callable, Iterator
from itertools import pairwise
from math import gcd
from typing import NamedTuple

from grader.cells.results import NOT_DECIDED, CellResult, wrong_form
from grader.cells.written import MINUS, canonical, factors, is_number, spelt_alike, terms
from grader.compare.exact.fractions import Field, Poly, whole_exponent
from grader.compare.verdict import Budget, TooLargeError
from grader.messages import Remark
from grader.question.answers import AnswerCell
from grader.question.reading import Reading
from grader.syntax import tree
from grader.syntax.tidying import tidy
from grader.syntax.tree import Node


class Setting(NamedTuple):
    variable: Node
    budget: Budget

    def varies(self, node: Node) -> bool:
        return node is not MINUS and self.variable[1] in tree.symbols(node)

    def field(self, *nodes: Node) -> Field:
        return Field(nodes, self.budget)


def _unsigned(node: Node) -> Node:
    while node[0] in ("neg", "pm"):
        node = node[2]
    return node


def _power_of(node: Node) -> int | None:
    return whole_exponent(node[3]) if node[0] == "pow" else None


def _is_division(node: Node) -> bool:
    is_negative_power = node[0] == "pow" and node[3][0] == "neg" and node[2] != tree.EULER
    return bool(node[0] == "inv" or is_negative_power)


def _arithmetic(node: Node) -> Iterator[Node]:
    """The nodes that are not inside an exponent or a function's argument."""
    yield node
    if node[0] in ("add", "mul", "neg", "pm", "inv", "pow") and not is_number(node):
        for child in node[2:3] if node[0] == "pow" else node[2:]:
            yield from _arithmetic(child)


def _expanded(node: Node, _: Setting) -> bool:
    def has_sum(part: Node) -> bool:
        if part[0] in ("mul", "neg", "pm"):
            return any(map(has_sum, part[2:]))
        if part[0] == "pow":
            return (whole_exponent(tidy(part[3])) or 0) > 0 and has_sum(part[2])
        return bool(part[0] == "add")

    return not any(map(has_sum, terms(node)))


def _factored(node: Node, setting: Setting) -> bool:
    if node[0] in ("mul", "neg", "pm", "inv"):
        return all(_factored(part, setting) for part in node[2:])
    if node[0] == "pow":
        return _factored(node[2], setting)
    if node[0] != "add" or not tree.symbols(node):
        return True
    if any(_is_division(part) and tree.symbols(part[2]) for part in _arithmetic(node)):
        return False
    field = setting.field(node)
    top, _ = field.of(node)
    if top.is_constant():
        return True
    whole = all(c.q == 1 for c in top.coeffs())
    if whole and gcd(*(int(c.p) for c in top.coeffs())) > 1:
        return False
    return [power for _, power in field.factors(top)] == [1]


def _single_fraction(node: Node, _: Setting) -> bool:
    node = _unsigned(node)
    divisions = [part for part in _arithmetic(node) if _is_division(part)]
    outermost = node[0] == "mul" and node[-1][0] == "inv"
    return len(divisions) == (1 if outermost else 0)


def _distributed(node: Node, setting: Setting) -> Iterator[Node]:
    """The terms, once constant multiples of brackets are multiplied out."""
    for term in terms(node):
        varying = [factor for factor in factors(term) if setting.varies(factor)]
        if len(varying) == 1 and varying[0][0] in ("add", "pm"):
            yield from _distributed(_unsigned(varying[0]), setting)
        else:
            yield tree.mul(*varying)


def _partial_fractions(node: Node, setting: Setting) -> bool:
    return all(_is_partial_fraction(term, setting) for term in _distributed(node, setting))


def _top_and_bottom(term: Node) -> tuple[Node, Node]:
    """Signs aside. Negative powers go below, and a quotient's power is taken apart."""
    above, below = [], []
    for factor in (factor for factor in factors(term) if factor is not MINUS):
        if factor[0] == "inv":
            below.append(factor[2])
        elif n := _power_of(factor):
            top, bottom = (tree.power(x, tree.number(abs(n))) for x in _top_and_bottom(factor[2]))
            above.append(top if n > 0 else bottom)
            below.append(bottom if n > 0 else top)
        else:
            above.append(factor)
    return tree.mul(*above), tree.mul(*below)


def _is_partial_fraction(term: Node, setting: Setting) -> bool:
    sides = _top_and_bottom(term)
    field, x = setting.field(*sides), setting.variable
    inner = (part for side in sides for part in _arithmetic(side))
    if any(_is_division(part) and setting.varies(part) for part in inner):
        return False
    if any(variable != x and setting.varies(variable) for variable in field.variables):
        return False
    top, bottom = (field.of(side).top for side in sides)
    degrees = [field.degree(factor, x) for factor, _ in field.factors(bottom)]
    degrees = [degree for degree in degrees if degree]
    return not degrees or (len(degrees) == 1 and degrees[0] > field.degree(top, x))


def _completed_square(node: Node, setting: Setting) -> bool:
    if sum(part == setting.variable for part in tree.walk(node)) != 1:
        return False
    while node[0] in ("add", "mul", "neg", "pm"):
        node = next(filter(setting.varies, node[2:]))
    return _power_of(node) == 2 and setting.varies(node[2])


def _is_reciprocal(node: Node) -> bool:
    """A negative whole power. That of 4.7*10^-5 is only a way to write a number."""
    return (_power_of(node) or 0) < 0 and node[2] != tree.number(10)


def _is_rational(node: Node) -> bool:
    written = (part for part in factors(node) if part is not MINUS)
    parts = (part[2] if part[0] == "inv" or _is_reciprocal(part) else part for part in written)
    return all(is_number(_unsigned(part)) for part in parts)


def _lowest_terms(node: Node, setting: Setting) -> bool:
    if is_number(node) or node[0] in tree.LEAVES:
        return True
    if node[0] == "add":
        parts = list(terms(node))
        return sum(map(_is_rational, parts)) < 2 and all(_lowest_terms(p, setting) for p in parts)
    if node[0] not in ("mul", "neg"):
        return all(_lowest_terms(part, setting) for part in node[2:])
    inner = _unsigned(node)
    written = list(factors(node))
    above = [part for part in written if part is not MINUS and part[0] != "inv"]
    divisors = [factor for part in written if part[0] == "inv" for factor in factors(part[2])]
    below = [part for part in divisors if part is not MINUS]
    if any(sum(map(is_number, side)) > 1 for side in (above, below)):
        return False
    if divisors and (_has_fraction_on_top(inner) or [*written, *divisors].count(MINUS) > 1):
        return False
    if divisors and not _is_reduced(tree.mul(*above), tree.mul(*below), setting):
        return False
    if any(map(_is_reciprocal, above)) and _cancels(*_top_and_bottom(node), setting):
        return False
    return all(_lowest_terms(part, setting) for part in above + below)


def _has_fraction_on_top(product: Node) -> bool:
    """As (1/2)/x and 1/2/x have, but not (1/2)*(x/y)."""
    parts = product[2:] if product[0] == "mul" else ()
    return any(
        part[0] == "inv" and (before[0] == "inv" or any(f[0] == "inv" for f in factors(before)))
        for before, part in pairwise(parts)
    )


def _is_reduced(above: Node, below: Node, setting: Setting) -> bool:
    inner = [part for side in (above, below) for part in _arithmetic(side)]
    if below == tree.ONE or any(p[0] == "inv" or isinstance(p, tree.Numeral) for p in inner):
        return False
    return not _cancels(above, below, setting)


def _cancels(above: Node, below: Node, setting: Setting) -> bool:
    field = setting.field(above, below)
    top, bottom = field.of(above).top, field.of(below).top
    return gcd(_content(top), _content(bottom)) > 1 or not field.gcd(top, bottom).is_constant()


def _content(polynomial: Poly) -> int:
    return gcd(*(int(c.p) for c in polynomial.coeffs()))


def _exact(node: Node, _: Setting) -> bool:
    return not any(isinstance(part, tree.Numeral) for part in tree.walk(node))


# Each form's test, and the words that complete "it must be".
_FORMS: dict[str, tuple[Callable[[Node, Setting], bool], str]] = {
    "expanded": (_expanded, "expanded, with its brackets multiplied out"),
    "factored": (_factored, "fully factorised"),
    "single_fraction": (_single_fraction, "a single fraction"),
    "partial_fractions": (_partial_fractions, "in partial fractions"),
    "completed_square": (_completed_square, "a completed square"),
    "lowest_terms": (_lowest_terms, "in lowest terms"),
    "exact": (_exact, "exact, with no decimals"),
}


def _sides(node: Node) -> Iterator[Node]:
    if node[0] in tree.STATEMENTS:
        for part in node[2:]:
            yield from _sides(part)
    else:
        yield node


def _value(reading: Reading) -> Node:
    return reading.quantity.amount if reading.quantity else reading.tree or tree.ZERO


def rule(result: CellResult, response: Reading, answer: AnswerCell) -> CellResult:
    params = answer.scheme.params
    if not params.form or not result.level:
        return result
    given, expected = _value(response), _value(answer.reading)
    name = params.form_variable or min(tree.symbols(expected), default="")
    variable = answer.reader.vocabulary.token(name)[1]
    setting = Setting(variable, Budget(answer.reader.limits.steps))
    missing, written = [], list(_sides(spelt_alike(given)))
    for form in params.form:
        if form == "as_written":
            if canonical(given) != canonical(expected):
                missing.append("written in the form that the question asks for")
            continue
        test, words = _FORMS[form]
        sides = written
        if form == "completed_square" and sides[1:]:
            sides = list(filter(setting.varies, sides)) or sides  # Not the y of y = (x + 1)^2.
        try:
            if not all(test(side, setting) for side in sides):
                missing.append(words)
        except (TooLargeError, ZeroDivisionError):
            return NOT_DECIDED
    if not missing:
        return result
    return wrong_form(Remark.of("wrong_form", form=" and ".join(missing)), params.form_mark)
