"""A response's cells, which may have come as one string."""

from grader.limits import Guard
from grader.messages import Remark
from grader.question.answers import Answer
from grader.question.array_algebra import Value
from grader.syntax import tree
from grader.syntax.arrays import Expectation, TypedArray, read_array
from grader.syntax.shapes import Texts, fill, fitted


def split_response(texts: Texts, answer: Answer) -> TypedArray:
    """In the answer's shape, wherever it fits. Raises ResponseError if it is no one array."""
    text = texts.cells[0] if texts.shape is None else None
    if text is None or answer.shape is None:
        return TypedArray(Texts(texts.cells, fitted(texts.shape, answer.shape)))
    reader, params = answer.cells[0].reader, answer.cells[0].scheme.params
    readers = dict.fromkeys(cell.reader for cell in answer.cells)

    def is_readable(cell: str, is_latex: bool) -> bool:
        is_latex = is_latex or params.is_latex
        return any(not isinstance(each.parsed(cell, is_latex), Remark) for each in readers)

    has_sets = any(each.vocabulary.context.is_set for each in readers)
    expected = Expectation(answer.shape, has_sets, "c" in reader.vocabulary.context.names)
    if found := read_array(text, expected, reader.limits, is_readable):
        return found
    fault, count = reader.parsed(text, params.is_latex), len(answer.cells)
    # 2,3 may well be the two cells, so a wrong shape gets it reviewed.
    if not isinstance(fault, Remark) or (fault.code == "decimal_comma" and count == 2):
        return TypedArray(texts)
    return TypedArray(Texts((text,) * count, answer.shape))


def response_value(texts: Texts, answer: Answer, guard: Guard) -> Value | None:
    """A response as trees, for follow-through. None unless every cell is one expression."""
    (cells, shape), is_latex = split_response(texts, answer)
    if shape != answer.shape:
        return None
    readings = [
        cell.read(text, is_latex, guard) for text, cell in zip(cells, answer.cells, strict=True)
    ]
    if any(len(each.branches) != 1 or each.branches[0][0] in tree.STATEMENTS for each in readings):
        return None
    # A quantity keeps its units.
    return fill(shape, (each.tree if each.quantity else each.branches[0] for each in readings))
