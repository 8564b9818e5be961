"""The whole quiz's mark, on the LMS's scale: ours for what we mark, and its own for the rest."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from grader.classroom.exports.rows import LmsMark, Row
from grader.classroom.quizzes.marks import Marks


class Total(NamedTuple):
    # Whether the file gives all that the total needs.
    is_known: bool
    # None while a response is under review.
    value: float | None = None


@dataclass
class _Ours:
    """Our points for one of the export's questions."""

    earned: float = 0.0
    possible: float = 0.0

    @property
    def share(self) -> float:
        return self.earned / self.possible


UNKNOWN = Total(False)
# An LMS shows marks to two places.
_ROUNDING = 0.005


def lms_shares(row: Row) -> dict[str, float]:
    """The share that the LMS gave each of our questions, where it marked just that question."""
    sources = [source for part in row.parts.values() for source in part.sources]
    shares = {}
    for name, part in row.parts.items():
        marks = [row.lms_marks.get(source, LmsMark()) for source in part.sources]
        is_own = all(sources.count(s) == 1 and s not in row.shared_sources for s in part.sources)
        is_marked = all(mark.earned is not None and mark.out_of for mark in marks)
        if marks and is_own and is_marked:
            earned = sum(mark.earned or 0 for mark in marks)
            shares[name] = earned / sum(mark.out_of or 0 for mark in marks)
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

    marked = _by_source(row, marks, points)
    ours = {source: own for source, own in marked.items() if own.possible}
    # One that we give no points keeps the LMS's mark or, if the file has none, is worth nothing.
    others = [
        mark
        for source, mark in row.lms_marks.items()
        if source not in ours and (source not in marked or mark != LmsMark())
    ]
    if any(mark.earned is None for mark in others):
        return UNKNOWN

    weights = {source: row.lms_marks.get(source, LmsMark()).out_of for source in ours}
    if None in weights.values():
        weights = {source: own.possible for source, own in ours.items()}
    earned = sum(own.share * (weights[source] or 0) for source, own in ours.items())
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


def _by_source(row: Row, marks: Marks, points: Mapping[str, float]) -> dict[str, _Ours]:
    ours: dict[str, _Ours] = defaultdict(_Ours)
    for name, mark in marks.items():
        sources = row.parts[name].sources or (name,)
        for source in sources:
            ours[source].earned += (mark.share or 0) * points[name] / len(sources)
            ours[source].possible += points[name] / len(sources)
    return ours


def _agrees(row: Row, ours: Mapping[str, _Ours]) -> bool:
    """Whether each of our marks is the LMS's, as far as it shows them."""
    for source, own in ours.items():
        mark = row.lms_marks.get(source)
        if mark is None or mark.earned is None or not mark.out_of:
            return False
        if abs(own.share * mark.out_of - mark.earned) > 2 * _ROUNDING:
            return False
    return True
