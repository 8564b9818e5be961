"""What a regrade means, for the command and the teacher's pages alike."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from grader.classroom.quizzes.marks import Mark, Marks, total
from grader.marking.json_types import ReplyJson
from grader.messages import place

# An LMS shows marks to two places.
_NOTICEABLE = 0.006


class Change(NamedTuple):
    before: float
    after: float
    now_right: Sequence[str] = ()
    now_wrong: Sequence[str] = ()

    @property
    def kind(self) -> str:
        least = 1e-9 if self.now_right or self.now_wrong else _NOTICEABLE
        if abs(self.after - self.before) < least:
            return "same"
        return "gain" if self.after > self.before else "loss"


def compare(
    before: Marks, after: Marks, points: Mapping[str, float], titles: Mapping[str, str] = {}
) -> Change | None:
    """None unless both have a mark for every question. One with no title goes by its name."""
    if not after or not before.keys() >= after.keys():
        return None

    old = total({name: before[name] for name in after}, points)
    new = total(after, points)
    if old is None or new is None:
        return None

    now_right: list[str] = []
    now_wrong: list[str] = []
    for name, mark in after.items():
        label = titles.get(name, f"Question {name}") if len(points) > 1 else ""
        for where, is_right in _turned(before[name], mark, label, points[name]):
            listing = now_right if is_right else now_wrong
            listing.append(where)
    return Change(old, new, now_right, now_wrong)


def _turned(before: Mark, after: Mark, label: str, points: float) -> Iterator[tuple[str, bool]]:
    """Each place in one question whose mark has changed, and whether it is now right."""
    if after.share == before.share == 1:
        return  # A case may have given what the key now does.

    was_correct = {cell.path: cell.is_correct for cell in before.cells}
    cells = [cell for cell in after.cells if was_correct.get(cell.path) == (not cell.is_correct)]
    for cell in cells:
        yield _where(label, place(cell.path)), cell.is_correct

    gain = ((after.share or 0) - (before.share or 0)) * points
    if not cells and label and abs(gain) > 2 * _NOTICEABLE:
        is_whole = {after.share, before.share} == {0, 1}
        where = label if is_whole else f"Part of {label[0].lower()}{label[1:]}"
        yield where, gain > 0


def _where(question: str, cell: str) -> str:
    if question and cell:
        return f"{question}, {cell.lower()}"
    return question or cell or "The answer"


def never_lower(reply: ReplyJson, earlier: ReplyJson | None) -> ReplyJson:
    """One question's reply, or the earlier one if that had the higher mark."""
    if not earlier:
        return reply

    now = Mark.of(reply).share
    before = Mark.of(earlier).share
    if now is None or not before or before <= now:
        return reply
    return {"result": earlier["result"], "regraded": reply["result"]}


def counted(totals: Sequence[float | None], policy: str, full: float) -> int:
    """Which of a student's attempts counts, given their totals from first to last.

    One under review (None) could be the best, so it counts unless another has full marks.
    """
    if policy != "best":
        return 0 if policy == "first" else len(totals) - 1
    ranks = [full - 1e-6 if each is None else each for each in totals]
    return max(reversed(range(len(totals))), key=ranks.__getitem__)
