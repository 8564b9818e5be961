"""Texts that can be read in two ways. A wrong cell is tried again in the other."""

import re
from collections.abc import Callable, Iterator

from grader.cells import kinds
from grader.cells.results import CellResult, for_review
from grader.messages import Remark
from grader.question.answers import AnswerCell
from grader.question.reading import Reading
from grader.syntax.informal_units import formal_texts
from grader.syntax.other_texts import other_texts
from grader.syntax.trailing_units import without_unit

_INVERSE = re.compile(r"a((?:sin|cos|tan|sec|csc|cot)h?)")
_AND = re.compile(r"(?<![A-Za-z])and(?![A-Za-z])")
_CAPITAL_KILO = re.compile(r"(?<![A-Za-z])K(?=[A-Za-zΩ])")
_MOST_READINGS = 16


def reread(text: str, response: Reading, answer: AnswerCell) -> Reading:
    """Another text, in the syntax of the response."""
    return answer.reader.read(text, answer.scheme.params.is_latex or "\\" in (response.text or ""))


def would_be_right(text: str, response: Reading, answer: AnswerCell) -> bool:
    if text == response.text:
        return False
    other = reread(text, response, answer)
    if not other.branches:
        return False
    return bool(kinds.compare(other, answer.reading, answer.scheme).level)


def fair_readings(response: Reading, answer: AnswerCell) -> Iterator[Reading]:
    """Those that earn the mark as the first would."""
    for text in other_texts(response.text or "", answer.reader.vocabulary)[:_MOST_READINGS]:
        other = reread(text, response, answer)
        if other.branches:
            yield other


def may_have_fair_readings(response: Reading, answer: AnswerCell) -> bool:
    return bool(other_texts(response.text or "", answer.reader.vocabulary))


def with_inverses_as_products(response: Reading, answer: AnswerCell) -> Reading:
    """`acos(t)` is an inverse cosine, but a student may have meant a*cos(t)."""
    text = response.text or ""
    if not _INVERSE.search(text):
        return response
    other = reread(_INVERSE.sub(r"a \1", text), response, answer)
    return other if other.branches else response


def _inverse_or_product(response: Reading, answer: AnswerCell) -> Remark | None:
    if "a" not in answer.reader.vocabulary.context.names:
        return None
    text = response.text or ""
    found = _INVERSE.search(text)
    if found and would_be_right(_INVERSE.sub(r"a \1", text), response, answer):
        return Remark.of("inverse_or_product", text=found[0])
    return None


def _and_for_or(response: Reading, answer: AnswerCell) -> Remark | None:
    """No x is both 2 and -2, but many teachers would accept `x = 2 and x = -2`."""
    if response.remark is None or response.remark.code != "joined_equations":
        return None
    is_right = would_be_right(_AND.sub("or", response.text or ""), response, answer)
    return Remark("and_for_or") if is_right else None


def _capital_kilo(response: Reading, answer: AnswerCell) -> Remark | None:
    """`KJ` is a kelvin joule, though a teacher may let it pass for kJ."""
    text = response.text or ""
    if not answer.reading.quantity or not _CAPITAL_KILO.search(text):
        return None
    is_right = would_be_right(_CAPITAL_KILO.sub("k", text), response, answer)
    return Remark("capital_kilo") if is_right else None


def _informal_unit(response: Reading, answer: AnswerCell) -> Remark | None:
    vocabulary = answer.reader.vocabulary
    expected = answer.reading.quantity
    if not expected or not vocabulary.reads_handwritten_units:
        return None
    # MW for mW is a mistake, and no way of spelling.
    if response.quantity and response.quantity.unit.can_stand_for(expected.unit):
        return None
    texts = formal_texts(response.text or "", vocabulary)
    is_right = any(would_be_right(text, response, answer) for text in texts)
    return Remark("informal_unit") if is_right else None


def _unit_not_asked_for(response: Reading, answer: AnswerCell) -> Remark | None:
    """Students repeat a unit that is printed after the box. Only a person can tell if it fits."""
    vocabulary = answer.reader.vocabulary
    if vocabulary.unit_sets or any(name[0] != "#" for name in vocabulary.context.names):
        return None
    value = without_unit(response.text or "", vocabulary.declared)
    return Remark("unit_not_asked_for") if would_be_right(value, response, answer) else None


_DOUBTS: tuple[Callable[[Reading, AnswerCell], Remark | None], ...] = (
    _inverse_or_product,
    _and_for_or,
    _capital_kilo,
    _informal_unit,
    _unit_not_asked_for,
)


def rule(result: CellResult, response: Reading, answer: AnswerCell) -> CellResult:
    """A person must look at a cell that is right only in a doubtful reading."""
    if not result.is_wrong:
        return result
    for doubt in _DOUBTS:
        if remark := doubt(response, answer):
            return for_review(remark)
    return result
