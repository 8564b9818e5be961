"""From markings and decisions to an attempt's mark, and a student's score."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from tasks.course.policy.rules import Counts

# The regrades that stand, by id, and whether each may never lower a mark.
Applied = Mapping[int, bool]


class MarkingRecord(NamedTuple):
    id: int
    # None for the first marking.
    regrade: int | None
    version: int
    # None if a person must decide.
    share: float | None
    # 0 where a regrade left the question out.
    points: float
    is_left_out: bool = False
    # Whether no later marking counts for less.
    is_protected: bool = False


class DecisionRecord(NamedTuple):
    id: int
    share: float
    comment: str
    is_shared: bool
    # The groups of the assistant who made it for all of theirs.
    scope: str = ""


class ResponseRecord(NamedTuple):
    id: int
    question: str
    likeness: str
    # Oldest first.
    markings: Sequence[MarkingRecord]
    # Its own, or else the one for all that are like it.
    decision: DecisionRecord | None = None


class AttemptRecord(NamedTuple):
    """One that has been submitted."""

    id: int
    number: int
    responses: Sequence[ResponseRecord]
    # Whether the deadline submitted it.
    is_automatic: bool = False
    # The percentage that it loses for being late.
    penalty: float = 0
    # If it goes on from an attempt that was reopened, the number of the first of them.
    continues: int | None = None

    @property
    def sitting(self) -> int:
        """The same number for an attempt and for all that go on from it."""
        return self.continues or self.number


class QuestionMark(NamedTuple):
    response: ResponseRecord
    newest: MarkingRecord
    protected: MarkingRecord | None = None

    @property
    def marking(self) -> MarkingRecord:
        """The one that counts, unless there is a decision."""
        return self.protected if self.protected and self.is_kept else self.newest

    @property
    def is_kept(self) -> bool:
        """Whether a protected mark stands in for a lower one."""
        return self.protected is not None and _is_lower(self.newest.share, self.protected.share)

    @property
    def share(self) -> float | None:
        decision = self.response.decision
        return decision.share if decision else self.marking.share

    @property
    def points(self) -> float:
        return self.newest.points

    @property
    def needs_review(self) -> bool:
        """Also where a protected mark stands in for one that might be higher."""
        return self.newest.share is None and not self.response.decision and self.share != 1


class AttemptMark(NamedTuple):
    attempt: AttemptRecord
    # By question id. Empty until it is marked.
    questions: Mapping[str, QuestionMark]
    # None until every question has a mark. Any penalty has been taken off.
    points: float | None = None
    out_of: float = 0
    is_regraded: bool = False

    @property
    def is_marked(self) -> bool:
        return bool(self.questions)

    @property
    def needs_review(self) -> bool:
        return any(each.needs_review for each in self.questions.values())

    @property
    def share(self) -> float | None:
        if self.points is None or not self.out_of:
            return None
        return round(self.points / self.out_of, 9)


class Score(NamedTuple):
    attempts: Sequence[AttemptMark]
    counted: AttemptMark | None

    @property
    def share(self) -> float | None:
        return self.counted.share if self.counted else None

    @property
    def sittings(self) -> int:
        """How many attempts there are, if one that was reopened counts once."""
        return len({each.attempt.sitting for each in self.attempts})


def score(attempts: Sequence[AttemptRecord], counts: Counts, applied: Applied) -> Score:
    """Of one student's attempts, from first to last. Every page and the gradebook use this."""
    marks = [attempt_mark(attempt, applied) for attempt in attempts]
    return Score(marks, _counted(marks, counts))


def _counted(every_mark: Sequence[AttemptMark], counts: Counts) -> AttemptMark | None:
    """An attempt that the deadline submitted counts only where it lowers nothing."""
    sittings: dict[int, list[AttemptMark]] = {}
    for mark in every_mark:
        sittings.setdefault(mark.attempt.sitting, []).append(mark)

    marks = [_of_sitting(each) for each in sittings.values()]
    chosen = [k for k, each in enumerate(sittings.values()) if _by_hand(each)]
    return _picked(marks, chosen, counts)


def _of_sitting(marks: Sequence[AttemptMark]) -> AttemptMark:
    """An attempt that was reopened gives way to what was made of it."""
    if len(marks) == 1:
        return marks[0]
    return _picked(marks, _by_hand(marks), Counts.LAST) or marks[0]


def _by_hand(marks: Sequence[AttemptMark]) -> list[int]:
    return [k for k, mark in enumerate(marks) if not mark.attempt.is_automatic]


def _picked(
    marks: Sequence[AttemptMark], chosen: Sequence[int], counts: Counts
) -> AttemptMark | None:
    """`chosen` has the positions of those that their student submitted."""
    if counts is Counts.FIRST and chosen:
        marks = marks[: chosen[0] + 1]
    elif counts is Counts.LAST:
        marked = [k for k in chosen if marks[k].is_marked]
        if marked:
            last = marked[-1]
            if marks[last].share is None:
                return marks[last]
            marks = marks[last:]

    # Of equals, the later.
    ranked = [mark for mark in reversed(marks) if mark.is_marked]
    return max(ranked, key=lambda mark: -1 if mark.share is None else mark.share, default=None)


def attempt_mark(attempt: AttemptRecord, applied: Applied) -> AttemptMark:
    """Its first markings, and then each regrade that stands, in order."""
    questions: dict[str, QuestionMark] = {}
    regrades: dict[int, list[tuple[str, MarkingRecord]]] = {}
    for response in attempt.responses:
        for marking in response.markings:
            if marking.regrade is None:
                questions[response.question] = QuestionMark(response, marking)
            elif marking.regrade in applied:
                regrades.setdefault(marking.regrade, []).append((response.question, marking))
    mark = _added_up(attempt, questions)
    if not regrades:
        return mark

    protected: AttemptMark | None = None
    has_moved = False
    for regrade, markings in sorted(regrades.items()):
        never_lower = applied[regrade]
        before = mark
        for question, marking in markings:
            questions[question] = _remarked(questions[question], marking, never_lower)
        mark = _added_up(attempt, questions)
        # Where the points or the questions changed, only the whole attempt can be kept.
        if never_lower and _is_lower(mark.share, before.share):
            protected = before
        if protected and _is_lower(mark.share, protected.share):
            mark = protected
        has_moved = has_moved or mark.share != before.share
    return mark._replace(is_regraded=has_moved)


def _remarked(mark: QuestionMark, marking: MarkingRecord, never_lower: bool) -> QuestionMark:
    protected = mark.protected
    if marking.is_protected:
        protected = marking
    elif never_lower and not marking.is_left_out and _is_lower(marking.share, mark.marking.share):
        protected = mark.marking
    return QuestionMark(mark.response, marking, protected)


def _added_up(attempt: AttemptRecord, questions: Mapping[str, QuestionMark]) -> AttemptMark:
    counting = {name: mark for name, mark in questions.items() if not mark.newest.is_left_out}
    earned = 0.0
    out_of = 0.0
    is_whole = bool(counting)
    for mark in counting.values():
        out_of += mark.points
        share = mark.share
        if share is None:
            is_whole = False
        else:
            earned += share * mark.points

    earned *= 1 - attempt.penalty / 100
    return AttemptMark(attempt, counting, round(earned, 9) if is_whole else None, out_of)


def _is_lower(share: float | None, than: float | None) -> bool:
    """To lose a mark to review is to have it lowered."""
    return than is not None and (share is None or share < than)
