"""The teacher's array, read. Its names then settle how a response is read."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from grader.errors import QuestionError
from grader.limits import Guard
from grader.messages import Remark
from grader.question.reading import STOPPED, Reader, Reading
from grader.question.scheme import Scheme
from grader.syntax import tree
from grader.syntax.shapes import Shape, Texts, paths

_ERRORS = {
    "blank": "blank_answer",
    "undefined": "undefined_answer",
    "too_long": "limit_exceeded",
    "too_deep": "limit_exceeded",
}


class AnswerCell(NamedTuple):
    reading: Reading
    scheme: Scheme
    # Reads a response to this cell.
    reader: Reader


class Answer(NamedTuple):
    cells: Sequence[AnswerCell]
    shape: Shape


def read_answer(texts: Texts, scheme: Scheme, guard: Guard) -> Answer:
    """Raises QuestionError at the first cell that cannot be used."""
    read = scheme.language.answer_reader.read
    readings = [guard.run(STOPPED, read, text) for text in texts.cells]
    for index, reading in enumerate(readings):
        if (remark := reading.remark) and not reading.undecided:
            if remark.code == "ambiguous_bars":
                remark = Remark("ambiguous_answer")
            path = paths(texts.shape)[index]
            message = f"The answer cannot be used. {remark.words(path)}"
            raise QuestionError(_ERRORS.get(remark.code, "unreadable_answer"), message, path)
    reader = scheme.language.response_reader(_names(readings))
    return Answer([AnswerCell(reading, scheme, reader) for reading in readings], texts.shape)


def _names(readings: Iterable[Reading]) -> frozenset[str]:
    found = set()
    for reading in readings:
        for kind, value, _, _ in reading.parsed.tokens if reading.parsed else ():
            if kind == "name" and value[0] == "sym":
                found.add(value[1])
            elif value in (tree.EULER, "exp"):
                found.add("exp")
    return frozenset(found)
