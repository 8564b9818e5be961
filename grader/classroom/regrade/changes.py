"""What a regrade means, for the command and the teacher's pages alike."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from grader.classroom.quizzes.marks import Mark, Marks, total
from grader.messages import place
from grader.syntax.jsonio import Json

# An LMS shows marks to two places.
_NOTICEABLE = 0.006


class Change(NamedTuple):
    before: float
    after: float
    now_right: Sequence[str] = ()
    now_wrong: Sequence[str] = ()

    @property
    def kind(self) -> str:
        if abs(self.after - self.before) < (
            _NOTICEABLE if not self.now_right and not self.now_wrong else 1e-9
        ):
            return "same"
        return "gain" if self.after > self.before else "loss"


def compare(
    before: Marks, after: Marks, points: Mapping[str, float], titles: Mapping[str, str] = {}
) -> Change | None:
    """None unless both have a mark for every question. One with no title goes by its name."""
    if not after or not before.keys() >= after.keys():
        return None
    old, new = total({name: before[name] for name in after}, points), total(after, points)
    if old is None or new is None:
        return None
    turned: dict[bool, list[str]] = {True: [], False: []}
    for name, mark in after.items():
        if mark.share == before[name].share == 1:
            continue  # A case may have given what the key now does.
        earlier = {cell.path: cell.is_correct for cell in before[name].cells}
        label = titles.get(name, f"Question {name}") if len(points) > 1 else ""
        cells = [
            cell
            for cell in mark.cells
            if earlier.get(cell.path, cell.is_correct) != cell.is_correct
        ]
        for cell in cells:
            where = ", ".join(
                filter(None, (label, place(cell.path).lower() if label else place(cell.path)))
            )
            turned[cell.is_correct].append(where or "The answer")
        gain = ((mark.share or 0) - (before[name].share or 0)) * points[name]
        if not cells and label and abs(gain) > 2 * _NOTICEABLE:
            is_whole = {mark.share, before[name].share} == {0, 1}
            turned[gain > 0].append(label if is_whole else f"Part of {label[0].lower()}{label[1:]}")
    return Change(old, new, turned[True], turned[False])


def never_lower(reply: Json, earlier: Json | None) -> Json:
    """One question's reply, or the earlier one if that had the higher mark."""
    now, before = Mark.of(reply).share, Mark.of(earlier).share if earlier else None
    if earlier is None or now is None or not before or before <= now:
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
