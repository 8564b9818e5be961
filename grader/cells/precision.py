"""`significant_figures` and `decimal_places`: how values are rounded, and digits counted."""

import math
from contextlib import suppress
from fractions import Fraction
from typing import NamedTuple

from flint import acb

from grader.cells.results import CellResult, wrong_form
from grader.compare.equality import Prover
from grader.compare.leeway import EXACT, accepts
from grader.compare.numeric import balls
from grader.compare.numeric.balls import Precision
from grader.compare.numeric.evaluation import SAMPLE_PRECISION, sample
from grader.compare.order import floor_of_constant, sign_of_constant
from grader.compare.verdict import BY_TOLERANCE, DIFFERENT, UNDECIDED, TooLargeError, Verdict
from grader.messages import Remark
from grader.question.answers import AnswerCell
from grader.question.params import Params
from grader.question.reading import Reading
from grader.question.scheme import Scheme
from grader.syntax import tree
from grader.syntax.angles import from_radians
from grader.syntax.calls import DEGREE
from grader.syntax.numerals import closing_sign
from grader.syntax.tidying import rational
from grader.syntax.tokens import RECURS
from grader.syntax.tree import Node

_TEN = tree.number(10)
_LARGEST_EXPONENT = 800
_SIZES = {"%": tree.div(tree.ONE, tree.number(100)), "°": tree.mul(tree.ONE, *DEGREE)}


class Digits(NamedTuple):
    """One number as it was written."""

    digits: int
    places: int
    has_point: bool
    # None if none was written.
    exponent: int | None = None


def digits_of(node: Node) -> Digits | None:
    node = node[2] if node[0] == "neg" else node
    if node[0] == "num":
        if RECURS in getattr(node, "text", ""):
            return None
        has_point = "." in getattr(node, "text", "") or node[2] > 1
        return Digits(node[1], round(math.log10(node[2])), has_point)
    if node[0] != "mul" or len(node) != 4 or node[3][:3] != ("pow", None, _TEN):
        return None
    first = digits_of(node[2])
    exponent = rational(node[3][3])
    if first is None or first.exponent is not None or exponent is None or exponent.denominator > 1:
        return None
    has_point = first.has_point or "." in getattr(node, "text", "")
    return first._replace(has_point=has_point, exponent=exponent.numerator)


def compare(response: Reading, answer: Reading, scheme: Scheme) -> Verdict:
    """Whether the value is right: whether it rounds to the rounded answer."""
    if response.branches[1:]:
        return DIFFERENT
    sides = (response.branches[0], answer.branches[0])
    prover = scheme.prover()
    with Precision(SAMPLE_PRECISION):
        exact = accepts(*sides, scheme.leeway, prover)
        if exact.level or scheme.leeway is not EXACT or tree.symbols(sides[0]):
            return exact
        if tree.INFINITY in tree.walk(sides[0]):
            return DIFFERENT

        # Figures are rounded as the response is written, and places as the answer is.
        if scheme.params.significant_figures:
            size = _size_of(_sign_meant(response, scheme.params), scheme.params)
        else:
            size = _size_of(_sign_wanted(answer, scheme.params), scheme.params)
        sides = (tree.div(sides[0], size), tree.div(sides[1], size))
        try:
            given, expected = (_rounded(side, scheme.params, prover) for side in sides)
        except TooLargeError:
            return UNDECIDED
    return BY_TOLERANCE if given is not None and given == expected else DIFFERENT


def _closing_sign(reading: Reading) -> str:
    """The %, ° or rad that the cell ends with, unless that is a unit."""
    is_unit = reading.quantity is not None and bool(reading.quantity.unit.powers)
    return "" if is_unit else closing_sign(reading.text or "")


def _sign_meant(reading: Reading, params: Params) -> str:
    sign = _closing_sign(reading)
    if _has_degrees(params):
        return sign or "°"
    return "" if sign == "rad" else sign


def _sign_wanted(answer: Reading, params: Params) -> str:
    return "°" if _has_degrees(params) else _sign_meant(answer, params)


def _has_degrees(params: Params) -> bool:
    """Whether values are compared in degrees. A quantity has its own unit."""
    return params.angle == "degrees" and not params.physical_quantity


def _size_of(sign: str, params: Params) -> Node:
    size = _SIZES.get(sign, tree.ONE)
    return from_radians(size) if _has_degrees(params) and sign != "%" else size


def has_coarser_places(response: Reading, answer: Reading, scheme: Scheme) -> bool:
    """Places in a larger unit say less: 0.00 kJ would do for any few joules."""
    if scheme.params.decimal_places is None or not response.quantity or not answer.quantity:
        return False
    excess = tree.sub(response.quantity.unit.size(), answer.quantity.unit.size())
    with suppress(TooLargeError):
        return sign_of_constant(excess, scheme.prover()) == 1
    return False


def _rounded(node: Node, params: Params, prover: Prover) -> Fraction | None:
    """Exactly, with ties away from zero. None if the number is not real."""
    sign = sign_of_constant(node, prover)
    if sign is None:
        return None
    if sign == 0:
        return Fraction(0)
    size = node if sign > 0 else tree.neg(node)

    def shifted(places: int) -> Node:
        return tree.mul(size, tree.power(_TEN, tree.number(places)))

    places = params.decimal_places or 0
    if params.significant_figures:
        with Precision(2048):
            value = sample(size, prover.assumptions.first_point)
            exponent = None if value is None else int(balls.magnitude(acb(value).real) * 0.30103)
        if exponent is None or abs(exponent) > _LARGEST_EXPONENT:
            raise TooLargeError
        while floor_of_constant(shifted(-exponent), prover) < 1:
            exponent -= 1
        while floor_of_constant(shifted(-exponent), prover) > 9:
            exponent += 1
        places = params.significant_figures - 1 - exponent

    whole = floor_of_constant(tree.add(shifted(places), tree.number(5, 10)), prover)
    return sign * whole / Fraction(10) ** places


def rule(result: CellResult, response: Reading, answer: AnswerCell) -> CellResult:
    params = answer.scheme.params
    if not result.level:
        return result
    digits = _digits_written(response, answer)
    if digits and _is_precise(digits, params):
        return result
    count = params.significant_figures or params.decimal_places
    noun = "significant figure" if params.significant_figures else "decimal place"
    words = f"{count} {noun}{'' if count == 1 else 's'}"
    return wrong_form(Remark.of("wrong_precision", precision=words), params.form_mark)


def _digits_written(response: Reading, answer: AnswerCell) -> Digits | None:
    """With the places that it would have under the answer's sign."""
    written = response.quantity.value if response.quantity else response.tree
    if written is None or has_coarser_places(response, answer.reading, answer.scheme):
        return None
    if (sign := _closing_sign(response)) in _SIZES:
        written = written[2] if written[0] == "neg" else written
        signs = tree.mul(tree.ONE, *written[3:]) if written[0] == "mul" else None
        written = written[2] if signs == _SIZES[sign] else tree.PI

    digits = digits_of(written)
    params = answer.scheme.params
    sign = _sign_meant(response, params)
    wanted = _sign_wanted(answer.reading, params)
    if digits is None or sign == wanted or params.significant_figures:
        return digits
    if "°" in (sign, wanted):
        return None
    places = digits.places + (2 if sign else -2)
    return digits._replace(places=places, has_point=places > 0)


def _is_precise(number: Digits, params: Params) -> bool:
    if not params.significant_figures:
        is_integer = params.decimal_places == 0
        written = number.places == params.decimal_places and number.has_point != is_integer
        return written and number.exponent is None
    if number.digits.bit_length() > 4000:
        return False
    figures = str(number.digits)
    fewest = len(figures if number.has_point else figures.rstrip("0"))
    return number.digits == 0 or fewest <= params.significant_figures <= len(figures)
