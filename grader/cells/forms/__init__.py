"""`form`: a right value must also be written in a certain way. Forms are judged on the tree."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from math import gcd

from flint import fmpz

from grader.cells.forms.complex_numbers import is_cartesian, is_polar
from grader.cells.forms.factored import is_factored
from grader.cells.forms.lowest_terms import is_in_lowest_terms
from grader.cells.forms.one_variable import is_completed_square, is_in_partial_fractions
from grader.cells.forms.parts import Setting, arithmetic, has_sum, is_division, unsigned
from grader.cells.results import NOT_DECIDED, CellResult, wrong_form
from grader.cells.written import canonical, spelt_alike, terms
from grader.compare.verdict import TooLargeError
from grader.messages import Remark
from grader.question.answers import AnswerCell
from grader.question.reading import Reading
from grader.syntax import tree
from grader.syntax.tidying import rational
from grader.syntax.tree import Node

_HALF = Fraction(1, 2)
_LARGEST_RADICAND = 10**24


def _expanded(node: Node, _: Setting) -> bool:
    return not any(map(has_sum, terms(node)))


def _single_fraction(node: Node, _: Setting) -> bool:
    node = unsigned(node)
    divisions = [part for part in arithmetic(node) if is_division(part)]
    outermost = node[0] == "mul" and node[-1][0] == "inv"
    return len(divisions) == (1 if outermost else 0)


def is_exact(node: Node, _: Setting | None = None) -> bool:
    return not any(isinstance(part, tree.Numeral) for part in tree.walk(node))


def is_cancelled(node: Node, _: Setting | None = None) -> bool:
    """Only a fraction of two whole numbers is looked at, so 1 + 2 and 2x/4 pass."""
    for part in tree.walk(node):
        if part[0] == "mul" and part[3][0] == "inv":
            top = part[2]
            bottom = part[3][2]
            is_whole = all(unsigned(n)[0] == "num" and unsigned(n)[2] == 1 for n in (top, bottom))
            has_two_signs = top[0] == bottom[0] == "neg"
            if is_whole and (has_two_signs or gcd(unsigned(top)[1], unsigned(bottom)[1]) > 1):
                return False
    return True


def _surd(node: Node, setting: Setting) -> bool:
    def radicand(part: Node) -> Node | None:
        is_root = part[:2] == ("call", "sqrt") or (part[0] == "pow" and rational(part[3]) == _HALF)
        return part[2] if is_root and not tree.symbols(part) else None

    for part in tree.walk(node):
        if part[0] == "inv" and any(map(radicand, tree.walk(part))):
            return False
        if (under := radicand(part)) and not tree.has(under, "call"):
            if under[0] != "num" or under[2] > 1 or under[1] < 2:
                return False
            if under[1] > _LARGEST_RADICAND:
                raise TooLargeError
            if not fmpz(under[1]).moebius_mu():
                return False

    # The radicands of each term.
    roots = [tuple(filter(None, map(radicand, tree.walk(term)))) for term in terms(node)]
    are_distinct = len(set(roots)) == len(roots)
    is_collected = are_distinct and all(len(each) < 2 for each in roots)
    # Over one denominator, its terms are judged by `lowest_terms`.
    is_a_sum = len(roots) > 1 and not tree.symbols(node)
    return (is_collected or not is_a_sum) and is_in_lowest_terms(node, setting)


# Each form's test, and the words that complete "it must be".
_FORMS: dict[str, tuple[Callable[[Node, Setting], bool], str]] = {
    "expanded": (_expanded, "expanded, with its brackets multiplied out"),
    "factored": (is_factored, "fully factorised"),
    "single_fraction": (_single_fraction, "a single fraction"),
    "partial_fractions": (is_in_partial_fractions, "in partial fractions"),
    "completed_square": (is_completed_square, "a completed square"),
    "lowest_terms": (is_in_lowest_terms, "in lowest terms"),
    "cancelled": (is_cancelled, "written with each fraction cancelled"),
    "surd": (_surd, "simplified, with no square under a root and no root in a denominator"),
    "exact": (is_exact, "exact, with no decimals"),
    "cartesian": (is_cartesian, "in Cartesian form, as a real part plus an imaginary part"),
    "polar": (is_polar, "in polar form, with a positive modulus and an angle"),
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
    if not result.level:
        return result

    given = _value(response)
    if params.form == ("exact",) and is_exact(given):
        return result  # Most imported questions ask only this, which needs none of the rest.

    expected = _value(answer.reading)
    name = params.form_variable or min(tree.symbols(expected), default="")
    variable = answer.reader.vocabulary.token(name)[1]
    setting = Setting(variable, expected, answer.scheme.prover())
    written = spelt_alike(given)

    missing = []
    for form in params.form:
        if form == "as_written":
            if canonical(given) not in map(canonical, (expected, answer.with_powers or expected)):
                missing.append("written in the form that the question asks for")
            continue

        test, words = _FORMS[form]
        sides = [written] if form == "factored" else list(_sides(written))
        if form == "polar" and sides[1:]:
            sides = [side for side in sides if side[0] != "sym"]  # Not the z of z = 2∠30°.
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
