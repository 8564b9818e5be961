"""A question's wrong responses, grouped by mathematical equivalence.

Cells are alike if they have the same values at two points. That proves nothing, and marks nothing,
but its cost is only that of reading them.
"""

from collections.abc import Hashable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from flint import acb

from grader.classroom.quizzes.marks import Mark
from grader.compare.numeric.balls import Precision
from grader.compare.numeric.domains import Point
from grader.compare.numeric.evaluation import SAMPLE_PRECISION, sample
from grader.errors import GraderError, ResponseError
from grader.question.answers import Answer
from grader.question.compiler import Question
from grader.question.responses import split_response
from grader.syntax import tree
from grader.syntax.cell import Parsed
from grader.syntax.printing import as_text
from grader.syntax.shapes import Shape, entry_ranges, fill, flatten
from grader.syntax.tree import Node

# Of the commonest responses to one question, so many characters are read.
_MOST_CHARACTERS = 60_000


class MarkedResponse(NamedTuple):
    question: Question
    response: Any
    mark: Mark
    times: int
    # As it would be marked now, if the key has been mended since.
    newer: Question | None = None


@dataclass
class Mistake:
    # The commonest spelling, as read.
    cells: Sequence[Node]
    shape: Shape
    wrong: Sequence[bool]
    matched_case: int | None
    # Such as the letters of "idk".
    has_stray_symbols: bool = False
    count: int = 0
    # As they were typed.
    responses: list[Any] = field(default_factory=list)

    @property
    def spellings(self) -> int:
        return len(self.responses)

    @property
    def answer(self) -> Any:
        """As an array of plain text, which a case can use."""
        return fill(self.shape, map(as_text, self.cells))


def read_cells(response: Any, answer: Answer) -> tuple[list[Node | None], Shape]:
    """A response's trees, with nothing worked out. Raises GraderError if it is no array."""
    texts = flatten(response, answer.cells[0].reader.limits, "response", ResponseError)
    if answer.choices:
        keys = answer.choices.keys(answer.choices.chosen(texts) or frozenset())
        return [_as_node(keys) if keys else None], None

    (cells, shape), is_latex = split_response(texts, answer)
    against = answer.cells if len(cells) == len(answer.cells) else [answer.cells[0]] * len(cells)
    trees: list[Node | None] = []
    for text, own in zip(cells, against, strict=True):
        parsed = own.reader.parsed(text, is_latex or own.scheme.params.is_latex)
        trees.append(parsed.tree if isinstance(parsed, Parsed) else None)
    return trees, shape


def commonest(responses: Iterable[MarkedResponse], most: int) -> list[Mistake]:
    """The responses must come commonest first."""
    groups: dict[Hashable, Mistake] = {}
    characters = 0
    for question, response, mark, times, newer in responses:
        characters += len(str(response))
        if characters > _MOST_CHARACTERS:
            break

        try:
            answer = question.answer()
            read, shape = read_cells(response, answer)
        except GraderError:
            continue
        cells = [node for node in read if node]
        wrong = [not cell.is_correct for cell in mark.cells]
        if not len(cells) == len(read) == len(wrong) == len(answer.cells):
            continue

        if question.scheme.params.match == "entries":
            # The teacher's spelling of the correct cells makes the mistake stand out.
            pairs = zip(cells, wrong, answer.cells, strict=True)
            cells = [
                node if is_wrong else own.reading.tree or node for node, is_wrong, own in pairs
            ]
        likeness = _likeness(cells, shape, question)
        if _is_the_key(cells, answer) or (newer and likeness == _likeness_of_key(newer)):
            continue

        key = (question.source, likeness)
        own = tree.symbols(tree.add(*(cell.reading.tree or tree.ZERO for cell in answer.cells)))
        has_strays = not own.issuperset(tree.symbols(tree.add(*cells)))
        group = groups.setdefault(key, Mistake(cells, shape, wrong, mark.matched_case, has_strays))
        group.count += times
        group.responses.append(response)
    return sorted(groups.values(), key=lambda mistake: -mistake.count)[:most]


def _is_the_key(cells: Sequence[Node], answer: Answer) -> bool:
    """A case can take marks from it, or it may have been typed with too few figures."""
    keys = (cell.reading.tree for cell in answer.cells)
    return all(key and as_text(key) == as_text(cell) for key, cell in zip(keys, cells, strict=True))


def _likeness_of_key(question: Question) -> Hashable:
    with suppress(GraderError):
        answer = question.answer()
        if answer.choices:
            return _likeness([_as_node(answer.choices.keys(answer.choices.right))], None, question)
        cells = [cell.reading.tree or tree.ZERO for cell in answer.cells]
        return _likeness(cells, answer.shape, question)
    return None


def _as_node(choices: Sequence[str]) -> Node:
    return ("text", ", ".join(choices))


def _likeness(cells: Sequence[Node], shape: Shape, question: Question) -> Hashable:
    assumptions = question.scheme.language.assumptions
    match = question.scheme.params.match

    columns = []
    points = (assumptions.first_point, Point(assumptions, 1, on_real_axis=True))
    with Precision(SAMPLE_PRECISION):
        for point in points:
            numbers = [_number_at(node, point) for node in cells]
            scale: complex = 1
            if match == "scalar_multiple":
                scale = next((n for n in numbers if n and abs(n) > 1e-12), 1)
            columns.append([None if n is None else _rounded(n / scale) for n in numbers])

    keys = [
        repr(node) if None in pair else repr(pair)
        for node, *pair in zip(cells, *columns, strict=True)
    ]
    if match == "unordered":
        return tuple(sorted(tuple(keys[k] for k in entry) for entry in entry_ranges(shape)))
    return tuple(keys)


def _number_at(node: Node, point: Point) -> complex | None:
    if tree.has(node, "sum") or node[0] in ("text", "truth"):
        return None
    value = sample(node, point)
    return None if value is None else complex(acb(value))


def _rounded(value: complex) -> tuple[str, ...]:
    return tuple(f"{x:.9g}" if abs(x) > 1e-12 else "0" for x in (value.real, value.imag))
