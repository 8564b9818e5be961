"""Cells that are a value times a unit."""

from dataclasses import replace
from fractions import Fraction

from grader.cells import expressions, precision
from grader.cells.results import CellResult
from grader.compare.leeway import EXACT, Leeway
from grader.compare.numeric.balls import Precision
from grader.compare.numeric.evaluation import SAMPLE_PRECISION
from grader.compare.verdict import DIFFERENT, Verdict
from grader.messages import Remark
from grader.question.answers import AnswerCell
from grader.question.quantities import Quantity, Unit, in_unit
from grader.question.reading import Reading
from grader.question.scheme import Scheme
from grader.syntax import tree, units
from grader.syntax.tree import Node

_CONVERSION = Leeway(rtol=tree.number(1, 10**12))


def compare(response: Reading, answer: Reading, scheme: Scheme) -> Verdict:
    given, expected = response.quantity, answer.quantity
    if given is None or expected is None or _missing_value(given, expected):
        return DIFFERENT
    if not given.unit.can_stand_for(expected.unit):
        return DIFFERENT
    if scheme.params.has_precision and scheme.leeway is EXACT:
        is_coarse = precision.has_coarser_places(response, answer, scheme)
        unit = expected.unit if is_coarse else given.unit
        return precision.compare(_in(response, unit), _in(answer, unit), scheme)
    return _same_value(_values(response, expected.unit), answer, scheme)


def _values(reading: Reading, unit: Unit) -> list[Node]:
    """Each branch, in the unit."""
    return list(_in(reading, unit).branches)


def _in(reading: Reading, unit: Unit) -> Reading:
    written_in = reading.quantity.unit if reading.quantity else Unit()
    return reading.mapped(lambda branch: in_unit(branch, written_in, unit))


def _same_value(values: list[Node], answer: Reading, scheme: Scheme) -> Verdict:
    """For values in the answer's unit."""
    expected = answer.quantity or Quantity(None)
    if scheme.leeway is EXACT:
        # A value that was worked out from variables has no last digit.
        is_typed = answer.parsed is not None and bool(answer.parsed.tokens)
        scheme = replace(scheme, leeway=_own_tolerance(expected) if is_typed else _CONVERSION)
    with Precision(SAMPLE_PRECISION):
        return expressions.compare_branches(values, _values(answer, expected.unit), scheme)


def _own_tolerance(answer: Quantity) -> Leeway:
    """Half a unit in the last digit written, but at most 5%, which says nothing of °C or °F."""
    number = precision.digits_of(answer.value) if answer.value else None
    if number is None or abs(number.exponent or 0) > 1000:
        return _CONVERSION
    last = Fraction(10) ** ((number.exponent or 0) - number.places)
    allowed = last / 2
    if answer.unit.zero() == tree.ZERO:
        allowed = min(allowed, last * number.digits / 20)
    return Leeway(atol=tree.number(allowed.numerator, allowed.denominator)) if allowed else EXACT


def _missing_value(given: Quantity, expected: Quantity) -> Remark | None:
    if given.value is None and expected.value and not given.may_be_one:
        return Remark("missing_value")
    if expected.value is None and given.value and not expected.may_be_one:
        return Remark("unexpected_value")
    return None


def rule(result: CellResult, response: Reading, answer: AnswerCell) -> CellResult:
    """`unit_mark`: the answer's number earns something with no unit."""
    params = answer.scheme.params
    given = response.quantity
    expected = answer.reading.quantity
    if not result.is_wrong or given is None or expected is None:
        return result
    if given.unit.powers or not expected.unit.powers or not answer.reading.branches:
        return result
    with_unit = replace(
        response.mapped(expected.unit.to_base), quantity=given._replace(unit=expected.unit)
    )
    if compare(with_unit, answer.reading, answer.scheme).level:
        return CellResult(remark=Remark("missing_unit"), credit=params.unit_mark)
    return result


def why_wrong(response: Reading, answer: AnswerCell) -> Remark | None:
    given = response.quantity
    expected = answer.reading.quantity
    if given is None or expected is None or not answer.reading.branches:
        return None
    if bool(given.unit.powers) != bool(expected.unit.powers):
        return Remark("unexpected_unit" if given.unit.powers else "missing_unit")
    if not given.unit.can_stand_for(expected.unit):
        slip = _as_two_units(given.unit, expected.unit) or _all_below(given.unit, expected.unit)
        return slip or Remark("wrong_dimension")
    if remark := _missing_value(given, expected):
        return remark
    same_number = _same_value(_values(response, given.unit), answer.reading, answer.scheme).level
    return Remark("wrong_prefix") if same_number and given.unit != expected.unit else None


def _as_two_units(given: Unit, expected: Unit) -> Remark | None:
    """Whether reading `ms` as `m s` would give the right dimension."""
    for index, (unit, power) in enumerate(given.powers):
        bare = ("unit", unit[1], 0)
        prefix = units.symbol_of(unit).removesuffix(units.symbol_of(bare))
        if first := units.find(prefix, frozenset(units.SET_NAMES)):
            others = given.powers[:index] + given.powers[index + 1 :]
            # In ms^-1 the power is the second unit's alone.
            for own in {power, Fraction(1), Fraction(-1)}:
                if Unit((*others, (first, own), (bare, power))).measures_the_same(expected):
                    return Remark.of("prefix_or_product", text=units.symbol_of(unit))
    return None


def _all_below(given: Unit, expected: Unit) -> Remark | None:
    """Whether reading `J/kg·K` as `J/(kg K)` would give the right dimension."""
    first = next((k for k, (_, power) in enumerate(given.powers) if power < 0), len(given.powers))
    below = tuple((unit, -abs(power)) for unit, power in given.powers[first:])
    fits = Unit(given.powers[:first] + below).measures_the_same(expected)
    return Remark("units_below") if fits else None
