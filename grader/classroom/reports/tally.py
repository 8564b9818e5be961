"""What a class's responses to one question show. The report and the teacher's pages both use it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from markupsafe import Markup

from grader.classroom.mistakes.search import Found, as_payload
from grader.classroom.mistakes.wrongs import Wrong
from grader.classroom.quizzes.answers import approximately, compiled
from grader.classroom.quizzes.marks import Mark
from grader.classroom.reports.mistakes import MarkedResponse, Mistake, commonest
from grader.limits import Limits
from grader.messages import place
from grader.question.answers import Answer
from grader.syntax import jsonio
from grader.syntax.mathml import as_mathml
from grader.syntax.shapes import Path, Shape, paths
from grader.syntax.tree import Node

_MOST_TRACKED = 20_000
_MISTAKES_SHOWN = 8
_CELLS_SHOWN = 400
# This share of a class giving one wrong answer suggests that the key is wrong.
_AGREEMENT = 0.2


class GridCell(NamedTuple):
    math: Markup
    # How often it was wrong, or whether it is.
    value: float
    place: str


Grid = list[list[GridCell]]


class ShownMistake(NamedTuple):
    mistake: Mistake
    grid: Grid
    # What may be behind it.
    found: Found | None = None


class Findings(NamedTuple):
    heat: Grid
    mistakes: list[ShownMistake]
    # Each case's number, its feedback and how often it matched.
    cases: list[tuple[int, str, int]]
    # How many agree on one wrong answer, if that casts doubt on the key.
    agreed: int
    # With numbers of their own, these stand in place of `mistakes`.
    formulas: Sequence[Found] = ()


@dataclass
class Tally:
    name: str
    # Whether students had different numbers.
    varies: bool = False
    marked: int = 0
    correct: int = 0
    earned: float = 0
    example: bytes = b""
    seen: Counter[Path] = field(default_factory=Counter)
    errors: Counter[Path] = field(default_factory=Counter)
    cases: Counter[int] = field(default_factory=Counter)
    wrong: Counter[bytes] = field(default_factory=Counter)
    wrong_marks: dict[bytes, Mark] = field(default_factory=dict)
    # For a wrong response whose key has been mended since, its request as it would be now.
    newer: dict[bytes, bytes] = field(default_factory=dict)
    # Many responses have equal marks, of which one copy is enough.
    _distinct_marks: dict[Mark, Mark] = field(default_factory=dict)

    def add(self, request: bytes, mark: Mark, times: int = 1, room: bool = True) -> None:
        """`request` must hold nothing that names the student."""
        if mark.share is None:
            return

        if mark.cells and not self.example:
            self.example = request
        self.marked += times
        self.correct += mark.is_correct * times
        self.earned += mark.share * times
        for cell in mark.cells:
            self.seen[cell.path] += times
            if not cell.is_correct:
                self.errors[cell.path] += times
        if mark.matched_case is not None:
            self.cases[mark.matched_case] += times

        has_room = request in self.wrong or (room and len(self.wrong) < _MOST_TRACKED)
        if not mark.is_correct and mark.cells and has_room:
            self.wrong[request] += times
            self.wrong_marks.setdefault(request, self._distinct_marks.setdefault(mark, mark))

    def search_payload(self) -> bytes | None:
        """None if there is nothing to look into."""
        wrongs = [Wrong(jsonio.loads(request), times) for request, times in self.wrong.items()]
        return as_payload(wrongs, self.marked, self.varies) if wrongs else None

    def findings(self, limits: Limits, found: Sequence[Found] = ()) -> Findings:
        if not self.example:
            return Findings([], [], [], 0)

        example = jsonio.loads(self.example)
        answer = compiled(example, limits).answer()
        rates = [self.errors[path] / (self.seen[path] or 1) for path in paths(answer.shape)]
        heat = _answer_grid(answer, rates)
        written = (example.get("params") or {}).get("cases") or ()
        cases = [(k, _feedback_of(case), self.cases[k]) for k, case in enumerate(written)]

        if self.varies:
            top = found[0].students if found else 0
            return Findings(heat, [], cases, top if top > self.correct else 0, found)

        wrong = (self._wrong(request, times, limits) for request, times in self.wrong.most_common())
        mistakes = [
            ShownMistake(each, grid(each.shape, each.cells, each.wrong), _behind(each, found))
            for each in commonest(wrong, _MISTAKES_SHOWN)
        ]
        top = mistakes[0].mistake.count if mistakes else 0
        agreed = top if top >= max(3, _AGREEMENT * self.marked) else 0
        return Findings(heat, mistakes, cases, agreed)

    def _wrong(self, source: bytes, times: int, limits: Limits) -> MarkedResponse:
        request = jsonio.loads(source)
        newer = compiled(jsonio.loads(self.newer[source]), limits) if source in self.newer else None
        mark = self.wrong_marks[source]
        return MarkedResponse(compiled(request, limits), request["response"], mark, times, newer)


def _behind(mistake: Mistake, found: Sequence[Found]) -> Found | None:
    for each in found:
        if each.words and any(example.response in mistake.responses for example in each.examples):
            return each
    return None


def _feedback_of(case: object) -> str:
    return str(case.get("feedback") or "") if isinstance(case, dict) else ""


def _answer_grid(answer: Answer, values: Sequence[float]) -> Grid:
    readings = [cell.reading for cell in answer.cells[:_CELLS_SHOWN]]
    decimals = dict(
        zip(map(place, paths(answer.shape)), map(approximately, readings), strict=False)
    )

    def with_decimal(cell: GridCell) -> GridCell:
        decimal = decimals[cell.place]
        return cell._replace(math=cell.math + f" ≈ {decimal}") if decimal else cell

    rows = grid(answer.shape, [cell.reading.tree for cell in answer.cells], values)
    return [list(map(with_decimal, row)) for row in rows]


def grid(shape: Shape, cells: Sequence[Node | None], values: Sequence[float]) -> Grid:
    """Cells in rows, as the answer has them. Any deeper array has a row for each innermost list."""
    rows: dict[Path, list[GridCell]] = {}
    for path, node, value in list(zip(paths(shape), cells, values, strict=True))[:_CELLS_SHOWN]:
        typeset = Markup(as_mathml(node) if node else "")
        rows.setdefault(path[:-1], []).append(GridCell(typeset, value, place(path)))
    return list(rows.values())
