"""The whole quiz's mark, on the LMS's scale: ours for what we mark, and its own for the rest."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from grader.classroom.exports.rows import Row
from grader.classroom.quizzes.marks import Marks


class Total(NamedTuple):
    # Whether the file gives all that the total needs.
    is_known: bool
    # None while a response is under review.
    value: float | None = None


UNKNOWN = Total(False)
# An LMS shows marks to two places.
_ROUNDING = 0.005


def lms_shares(row: Row) -> dict[str, float]:
    """The share that the LMS gave each of our questions, where it marked just that question."""
    sources = [source for part in row.parts.values() for source in part.sources]
    shares = {}
    for name, part in row.parts.items():
        marks = [row.lms_marks.get(source) for source in part.sources]
        is_own = all(sources.count(s) == 1 and s not in row.shared_sources for s in part.sources)
        if (
            marks
            and is_own
            and all(mark and mark.earned is not None and mark.out_of for mark in marks)
        ):
            earned, out_of = (sum(mark[k] or 0 for mark in marks if mark) for k in (0, 1))
            shares[name] = earned / out_of
    return shares


def quiz_total(
    row: Row,
    marks: Marks,
    points: Mapping[str, float],
    lms_out_of: float | None,
    out_of: float | None,
) -> Total:
    """`out_of` is the scale wanted, and `lms_out_of` the one that the file's marks are on."""
    if out_of is None or row.shared_sources:
        return UNKNOWN
    seen = UNKNOWN
    if row.lms_total is not None and lms_out_of:
        seen = Total(True, row.lms_total * out_of / lms_out_of)
    if not marks:
        return seen
    if any(mark.share is None for mark in marks.values()):
        return Total(True)
    # Our points earned and possible, for each of the export's questions.
    ours: dict[str, list[float]] = defaultdict(lambda: [0.0, 0.0])
    for name, mark in marks.items():
        sources = row.parts[name].sources or (name,)
        for source in sources:
            ours[source][0] += (mark.share or 0) * points[name] / len(sources)
            ours[source][1] += points[name] / len(sources)
    others = [mark for source, mark in row.lms_marks.items() if source not in ours]
    if any(mark.earned is None for mark in others):
        return UNKNOWN
    weights = {
        source: row.lms_marks[source].out_of if source in row.lms_marks else None for source in ours
    }
    if None in weights.values():
        weights = {source: possible for source, (_, possible) in ours.items()}
    earned = sum(
        got / possible * (weights[source] or 0) for source, (got, possible) in ours.items()
    )
    possible = sum(filter(None, weights.values()))
    kept = sum(mark.earned or 0 for mark in others)
    if all(mark.out_of is not None for mark in others):
        possible += sum(mark.out_of or 0 for mark in others)
    elif lms_out_of and possible + kept <= lms_out_of + 0.01:
        possible = lms_out_of
    else:
        return UNKNOWN
    if not possible:
        return UNKNOWN
    value = (earned + kept) / possible * out_of
    # Adding up the LMS's rounded marks must not move a total that nothing has changed.
    rounding = _ROUNDING * (len(row.lms_marks) + 1) * out_of / (lms_out_of or out_of)
    is_close = seen.value is not None and abs(value - seen.value) <= rounding
    return seen if is_close and others and _agrees(row, ours) else Total(True, value)


def _agrees(row: Row, ours: Mapping[str, Sequence[float]]) -> bool:
    """Whether each of our marks is the LMS's, as far as it shows them."""
    for source, (got, possible) in ours.items():
        mark = row.lms_marks.get(source)
        if mark is None or mark.earned is None or not mark.out_of:
            return False
        if abs(got / possible * mark.out_of - mark.earned) > 2 * _ROUNDING:
            return False
    return True
