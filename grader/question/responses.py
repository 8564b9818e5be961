"""A response's cells, which may have come as one string."""

import re
from collections.abc import Callable
from contextlib import suppress

from grader.errors import ResponseError
from grader.limits import Limits
from grader.messages import Remark
from grader.question.answers import Answer, AnswerCell
from grader.syntax.arrays import Expectation, TypedArray, read_array
from grader.syntax.numerals import DECIMAL_COMMA
from grader.syntax.printing import as_text
from grader.syntax.shapes import Texts, dimensions, fitted
from grader.syntax.vector_lists import read_vectors
from grader.syntax.vocabulary import Wanted

_AS_SOLUTIONS = re.compile(r"\b(?:or|and)\b|[=±]")


def split_response(texts: Texts, answer: Answer) -> TypedArray:
    """In the answer's shape, wherever it fits. Raises ResponseError if it is no one array."""
    text = texts.cells[0] if texts.shape is None else None
    if text is None:
        if members := _as_set(texts, answer):
            return members
        return TypedArray(Texts(texts.cells, fitted(texts.shape, answer.shape)))
    if answer.shape is None:
        return _as_points(text, answer.cells[0]) or TypedArray(texts)
    if solutions := as_solutions(text, answer.cells[0]):
        return TypedArray(Texts(solutions.cells, fitted(solutions.shape, answer.shape)))

    reader = answer.cells[0].reader
    params = answer.cells[0].scheme.params
    readers = dict.fromkeys(cell.reader for cell in answer.cells)

    def is_readable(cell: str, is_latex: bool) -> bool:
        is_latex = is_latex or params.is_latex
        return any(not isinstance(each.parsed(cell, is_latex), Remark) for each in readers)

    wanted = {each.vocabulary.context.wants for each in readers}
    has_sets = Wanted.SET in wanted or Wanted.POINTS in wanted
    has_symbol_c = "c" in reader.vocabulary.context.names
    expected = Expectation(answer.shape, has_sets, has_symbol_c, minds_ends=True)
    if found := _as_array(text, expected, reader.limits, is_readable):
        return found
    if params.any_shape and answer.shape == (None,):
        return TypedArray(Texts((text,), answer.shape))  # A list of one needs no brackets.

    fault = reader.parsed(text, params.is_latex)
    count = len(answer.cells)
    # 2,3 may well be the two cells, so a wrong shape gets it reviewed.
    if not isinstance(fault, Remark) or (fault.code == "decimal_comma" and count == 2):
        return TypedArray(texts)
    return TypedArray(Texts((text,) * count, answer.shape))


def as_solutions(text: str, answer: AnswerCell) -> Texts | None:
    """The 2 and -3 of `x = 2 or x = -3`, for a list of values that has one box."""
    params = answer.scheme.params
    context = answer.reader.vocabulary.context
    is_wanted = params.any_shape and params.match == "unordered" and context.wants is Wanted.VALUE
    if not is_wanted or not _AS_SOLUTIONS.search(text):
        return None
    reader = answer.scheme.language.response_reader(context.names, Wanted.SET)
    reading = reader.read(re.sub(r"\band\b", "or ", text), params.is_latex)
    branches = reading.branches
    members = branches[0][2:] if branches and branches[0][0] == "set" else branches
    unknowns = {each[2] if each[0] == "eq" else None for each in members}
    if len(unknowns) != 1 or any(each and each[0] != "sym" for each in unknowns) or params.is_latex:
        return None
    values = [each[3] if each[0] == "eq" else each for each in members]
    return Texts(tuple(map(as_text, values)), (None,) * len(values))


def _as_set(texts: Texts, answer: Answer) -> TypedArray | None:
    """A flat list, for an answer that is a set."""
    vocabulary = answer.cells[0].reader.vocabulary
    is_wanted = answer.shape is None and vocabulary.context.wants is Wanted.SET
    if not is_wanted or not vocabulary.full_language or None in texts.cells:
        return None
    if texts.shape is None or any(texts.shape) or answer.cells[0].scheme.params.is_latex:
        return None
    return TypedArray(Texts(("{" + ", ".join(map(str, texts.cells)) + "}",), None))


def _as_array(
    text: str, expected: Expectation, limits: Limits, is_readable: Callable[[str, bool], bool]
) -> TypedArray | None:
    """As one array if that has the answer's shape, or else as a list of vectors if that has."""

    def as_vectors() -> TypedArray | None:
        found = read_vectors(text, limits, is_readable)
        if found is None or fitted(found.texts.shape, expected.shape) != expected.shape:
            return None
        return found._replace(texts=Texts(found.texts.cells, expected.shape))

    try:
        found = read_array(text, expected, limits, is_readable)
    except ResponseError as error:
        if error.code == "shape_mismatch" and (found := as_vectors()):
            return found
        raise

    if found and found.texts.shape == expected.shape:
        return found
    return as_vectors() or found


def has_decimal_commas(texts: Texts, answer: Answer) -> bool:
    """Whether the response would have the answer's shape with points for some of its commas."""
    text = texts.cells[0] if texts.shape is None else None
    if not text or not DECIMAL_COMMA.search(text):
        return False
    # In [1,2,3] nothing suggests a decimal, unless the answer has some.
    has_other_separator = re.search(r"[;&\s]", text.strip())
    answer_texts = (cell.reading.text or "" for cell in answer.cells)
    if not has_other_separator and not any("." in each for each in answer_texts):
        return False

    with suppress(ResponseError):
        with_points = Texts((DECIMAL_COMMA.sub(r"\1.\2", text),), None)
        return split_response(with_points, answer).texts.shape == answer.shape
    return False


def _as_points(text: str, answer: AnswerCell) -> TypedArray | None:
    """A list of vectors, however it is written, for an answer that is a set of points."""
    reader = answer.reader
    is_latex = answer.scheme.params.is_latex
    if reader.vocabulary.context.wants is not Wanted.POINTS:
        return None
    if not isinstance(reader.parsed(text, is_latex), Remark):
        return None
    found = read_vectors(text, reader.limits, lambda *_: True)
    found = found or read_array(text, Expectation(), reader.limits, lambda *_: True)
    if found is None or not dimensions(found.texts.shape):
        return None

    points = ", ".join(f"({', '.join(map(str, row))})" for row in found.texts.nested())
    return TypedArray(Texts((points,), None), found.is_latex)
