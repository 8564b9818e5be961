"""What a response stands for in cases, properties and feedback."""

from collections.abc import Sequence
from itertools import repeat

from grader.compare.numeric.balls import Precision
from grader.compare.numeric.evaluation import SAMPLE_PRECISION
from grader.compare.verdict import TooLargeError
from grader.language.values import Value
from grader.limits import Guard
from grader.question.answers import Answer, AnswerCell
from grader.question.choices import Choices
from grader.question.quantities import in_unit
from grader.question.reading import Reading
from grader.question.responses import split_response
from grader.question.words import has_word
from grader.syntax import tree
from grader.syntax.shapes import Texts, fill
from grader.syntax.tree import Node


def response_value(texts: Texts, answer: Answer, guard: Guard) -> Value | None:
    """None unless it is an honest try: anything can be carried forward from `idk` or zeros."""
    if answer.choices or answer.cells[0].is_words:
        return typed_value(texts, answer, guard)
    (cells, shape), is_latex = split_response(texts, answer)
    if shape != answer.shape:
        return None
    readings = [
        cell.read(text, is_latex, guard) for text, cell in zip(cells, answer.cells, strict=True)
    ]
    if not all(map(_is_a_value_like, readings, answer.cells)):
        return None
    if _has_stray_letters(readings, answer):
        return None
    expected = [cell.reading for cell in answer.cells]
    if _is_all_zeros(readings, answer) and not _is_all_zeros(expected, answer):
        return None
    return fill(shape, map(_value, readings, expected))


def typed_value(texts: Texts, answer: Answer, guard: Guard) -> Value | None:
    """For a condition or feedback: as it was written, in any shape. None if it is unreadable."""
    if answer.choices:
        return _chosen_value(texts, answer.choices)

    (cells, shape), is_latex = split_response(texts, answer)
    against = answer.cells if shape == answer.shape else repeat(answer.cells[0])
    readings = [
        cell.read(text, is_latex, guard) for text, cell in zip(cells, against, strict=False)
    ]
    if any(reading.undecided for reading in readings):
        raise TooLargeError
    if not readings or not all(reading.branches for reading in readings):
        return None
    return fill(shape, map(_as_typed, readings))


def _chosen_value(texts: Texts, choices: Choices) -> Value | None:
    positions = choices.chosen(texts)
    if not positions:
        return None

    options = [choices.options[position] for position in sorted(positions)]
    by_key = {option.key: option.value for option in options}
    values = list(by_key.values())
    return values if choices.are_several else values[0]


def answer_value(answer: Answer) -> Value | None:
    if choices := answer.choices:
        values = [choices.options[position].value for position in sorted(choices.right)]
        return values if choices.are_several else values[0]
    if not all(cell.reading.branches for cell in answer.cells):
        return None
    return fill(answer.shape, (_as_typed(cell.reading) for cell in answer.cells))


def _as_typed(reading: Reading) -> Node:
    parsed = reading.parsed
    node = reading.branches[0]
    if parsed and (reading.quantity or reading.branches[1:] or not parsed.unresolved):
        node = parsed.tree
    return node if node[0] in tree.LEAVES else tree.Written(node)


def _is_a_value_like(response: Reading, cell: AnswerCell) -> bool:
    if len(response.branches) != 1 or response.branches[0][0] in tree.STATEMENTS:
        return False
    expected = cell.reading
    if _is_infinite(response) and not _is_infinite(expected):
        return False
    if response.quantity and expected.quantity:
        return response.quantity.unit.can_stand_for(expected.quantity.unit)
    return True


def _is_infinite(reading: Reading) -> bool:
    return tree.INFINITY in tree.walk(tree.add(*reading.branches))


def _has_stray_letters(readings: Sequence[Reading], answer: Answer) -> bool:
    stray: set[str] = set()
    for reading, cell in zip(readings, answer.cells, strict=True):
        names = tree.symbols(reading.branches[0])
        if reading.parsed:
            names |= reading.parsed.applied
        new = names - cell.reader.vocabulary.context.names
        if new and (not cell.scheme.allows_new_symbols or has_word(reading, cell)):
            return True
        stray |= new

    scheme = answer.cells[0].scheme
    if scheme.language.constants:
        return len(stray) > len(scheme.language.constants)
    # Each cell may have a constant of integration, but an array has only one factor.
    most = len(readings) if scheme.frees_constants else 1
    return len(stray) > most


def _is_all_zeros(readings: Sequence[Reading], answer: Answer) -> bool:
    prover = answer.cells[0].scheme.prover()
    with Precision(SAMPLE_PRECISION):
        return all(
            each.branches
            and not _is_infinite(each)
            and prover.equal(each.branches[0], tree.ZERO).level
            for each in readings
        )


def _value(response: Reading, answer: Reading) -> Node:
    """A quantity is put in the answer's unit, for which the teacher's formula was written."""
    if not response.quantity or not answer.quantity:
        return response.branches[0]
    given = response.quantity
    unit = answer.quantity.unit
    if given.unit == unit:
        return response.tree or tree.ZERO
    return tree.mul(in_unit(response.branches[0], given.unit, unit), *unit.factors())
