"""A question's wrong responses, grouped by mathematical equivalence."""

from collections import Counter
from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import Any

from flint import acb

from grader.cells import expressions as cells
from grader.classroom.quizzes.check import marked_against
from grader.errors import GraderError
from grader.marking.comparisons import is_cell_by_cell
from grader.question.compiler import Question
from grader.question.params import NO_TOLERANCE, overlaid
from grader.question.reading import Reading
from grader.syntax import jsonio
from grader.syntax.printing import as_text
from grader.syntax.shapes import fill, flatten

_MOST_RIVALS = 20
_MOST_MERGED = 40


@dataclass
class Mistake:
    # The commonest spelling, as read.
    readings: list[Reading]
    # The same as an array of plain text, which a case can use.
    answer: Any
    wrong: list[bool]
    matched_case: int | None
    count: int = 0
    spellings: int = 0


@dataclass
class Responses:
    """Wrong responses as typed, with how often each came and one result for it."""

    counts: Counter[bytes] = field(default_factory=Counter)
    results: dict[bytes, tuple[list[bool], int | None]] = field(default_factory=dict)


class _Classes:
    """Gives equal cells the same number. Only cells with similar samples need to be compared."""

    def __init__(self, question: Question) -> None:
        params = overlaid(_params(question), NO_TOLERANCE | {"multiple_answers_criteria": "all"})
        self.options = question.compiler.scheme(params)
        self.buckets: dict[Hashable, list[Reading]] = {}
        self.known: dict[Hashable, Hashable] = {}

    def of(self, reading: Reading) -> Hashable:
        if reading.branches not in self.known:
            bucket = None
            if reading.sample is not None and not self.options.leeway.variables:
                value = complex(acb(reading.sample))
                bucket = tuple(
                    f"{x:.7g}" if abs(x) > 1e-12 else "0" for x in (value.real, value.imag)
                )
            rivals = self.buckets.setdefault(bucket, [])
            same = (r for r in rivals if cells.compare(reading, r, self.options).level)
            leader = next(same, reading)
            if leader is reading and len(rivals) < _MOST_RIVALS:
                rivals.append(reading)
            self.known[reading.branches] = len(self.known) if leader is reading else self.of(leader)
        return self.known[reading.branches]


def _params(question: Question) -> Any:
    return jsonio.loads(question.source)[1]


def commonest(responses: Responses, question: Question, most: int) -> list[Mistake]:
    classes = _Classes(question)
    groups: dict[Hashable, Mistake] = {}
    for typed, count in responses.counts.most_common():
        response, is_latex = jsonio.loads(typed)
        given = flatten(response, question.compiler.limits, "response", GraderError)
        answer = question.answer().cells
        pairs_of = zip(given.cells, answer, strict=True)
        readings = [cell.reader.read(text, is_latex) for text, cell in pairs_of]
        if not all(reading.branches for reading in readings):
            continue
        wrong, matched_case = responses.results[typed]
        # Cell by cell, all correct cells are alike, which saves proving it again.
        pairs = zip(readings, wrong, strict=True)
        key = tuple(
            classes.of(r) if is_wrong or not is_cell_by_cell(question, given) else None
            for r, is_wrong in pairs
        )
        if key not in groups:
            # The teacher's spelling of the correct cells makes the mistake stand out.
            cells_of = zip(key, readings, answer, strict=True)
            readings = [a.reading if k is None else r for k, r, a in cells_of]
            texts = (as_text(reading.tree or ()) for reading in readings)
            groups[key] = Mistake(readings, fill(given.shape, texts), wrong, matched_case)
        groups[key].count += count
        groups[key].spellings += 1
    ranked = sorted(groups.values(), key=lambda mistake: -mistake.count)
    if question.scheme.params.match != "entries":
        ranked = _merged(ranked[:_MOST_MERGED], question)
    return ranked[:most]


def _merged(ranked: list[Mistake], question: Question) -> list[Mistake]:
    """Responses that the question's `match` cannot tell apart are one mistake."""
    params, limits = {**_params(question), "weights": None}, question.compiler.limits

    def alike(first: Mistake, second: Mistake) -> bool:
        try:
            return bool(marked_against(first.answer, second.answer, params, limits)["is_correct"])
        except GraderError:
            return False

    kept: list[Mistake] = []
    for mistake in ranked:
        if leader := next((other for other in kept if alike(mistake, other)), None):
            leader.count += mistake.count
            leader.spellings += mistake.spellings
        else:
            kept.append(mistake)
    return sorted(kept, key=lambda mistake: -mistake.count)
