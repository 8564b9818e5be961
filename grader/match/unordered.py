"""`match: "unordered"`. A cell is correct if it equals its counterpart in the best pairing."""

from collections.abc import Sequence
from fractions import Fraction
from math import lcm

from grader.cells.results import CellResult
from grader.match.arrays import Matched, Matcher, Response
from grader.question.answers import AnswerCell
from grader.question.reading import Reading
from grader.syntax.shapes import Shape, entry_ranges

MOST_ENTRIES = 100
_RIGHT_VALUE = (
    "wrong_form",
    "wrong_precision",
    "only_if_positive",
    "letter_case",
    "wrong_prefix",
    "needs_constant",
    "needs_modulus",
)


def same_entries(response: Shape, answer: Shape) -> bool:
    """Whether the entries have the same shapes, in some order."""
    if response is None or answer is None:
        return False
    return sorted(map(repr, response)) == sorted(map(repr, answer))


def unordered(matcher: Matcher, response: Response) -> Matched:
    answer = matcher.answer
    weights = matcher.weights()
    count = len(answer.cells)
    scale = lcm(*(weight.denominator for weight in weights))
    # A pairing is worth its weight first, then its number of cells, then the number proved.
    worth = [(int(w * scale) * (count + 1) + 1) * (count + 1) for w in weights]
    given, expected = entry_ranges(response.shape), entry_ranges(answer.shape)
    known: dict[tuple[Reading, AnswerCell], CellResult] = {}

    def result(i: int, j: int) -> CellResult:
        pair = response.cells[i], answer.cells[j]
        if pair not in known:
            reading, cell = pair
            if matcher.scheme.cells or cell.reader is not answer.cells[i].reader:
                # Each of the answer's cells may have its own syntax or units.
                reading = cell.read(reading.text, matcher.is_latex, matcher.guard)
            known[pair] = matcher.mark(reading, cell)
        return known[pair]

    def gain(entry: range, other: range) -> int:
        pairs = ((result(i, j), j) for i, j in zip(entry, other, strict=True))
        return sum(_worth(cell, worth[j]) for cell, j in pairs)

    responses, answers = list(range(count)), list(range(count))
    for shape in dict.fromkeys(answer.shape or ()):
        rows = _of_shape(shape, given, response.shape)
        slots = _of_shape(shape, expected, answer.shape)
        partners = best_assignment([[gain(row, slot) for slot in slots] for row in rows])
        for row, slot, partner in zip(rows, slots, partners, strict=True):
            responses[slot.start : slot.stop] = row
            answers[slot.start : slot.stop] = slots[partner]
    return Matched(list(map(result, responses, answers)), responses, answers)


def _of_shape(wanted: Shape, entries: Sequence[range], array: Shape) -> list[range]:
    return [cells for cells, shape in zip(entries, array or (), strict=True) if shape == wanted]


def _worth(cell: CellResult, full: int) -> int:
    # An undecided cell counts, so that it shows instead of being paired away as wrong.
    if not cell.is_wrong:
        return full + bool(cell.level)
    is_close = cell.remark is not None and cell.remark.code in _RIGHT_VALUE
    return int(full * Fraction(cell.credit)) + is_close


def best_assignment(gains: Sequence[Sequence[int]]) -> list[int]:
    """The column for each row that maximises the total gain: the Hungarian method, in integers."""
    size = len(gains)
    row_bound = [max(row) for row in gains]
    column_bound = [0] * size
    owner: list[int | None] = [None] * size
    for first in range(size):
        # Grow a tree of tight edges from the row until it reaches a free column.
        slack = {j: row_bound[first] + column_bound[j] - gains[first][j] for j in range(size)}
        reached_from: dict[int, int | None] = dict.fromkeys(range(size))
        rows = [first]
        columns: list[int] = []
        while True:
            column = min(slack, key=lambda j: (slack[j], owner[j] is not None))
            step = slack.pop(column)
            for i in rows:
                row_bound[i] -= step
            for j in columns:
                column_bound[j] += step
            if (row := owner[column]) is None:
                break
            rows.append(row)
            columns.append(column)
            for j in slack:
                slack[j] -= step
                gap = row_bound[row] + column_bound[j] - gains[row][j]
                if gap < slack[j]:
                    slack[j] = gap
                    reached_from[j] = column

        while (previous := reached_from[column]) is not None:
            owner[column] = owner[previous]
            column = previous
        owner[column] = first
    return [owner.index(row) for row in range(size)]
