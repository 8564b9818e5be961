"""Loading what a score is worked out from."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from itertools import groupby
from operator import itemgetter
from typing import Any

from sqlalchemy import ColumnElement, or_, select
from sqlalchemy.orm import Session

from grader.classroom.quizzes.marks import Mark
from grader.marking import markings
from tasks.course.policy.lineage import Ruling
from tasks.course.policy.saving import SPENT
from tasks.course.policy.scores import (
    Applied,
    AttemptRecord,
    DecisionRecord,
    MarkingRecord,
    QuestionMark,
    ResponseRecord,
    Score,
    score,
)
from tasks.course.tables import (
    Activity,
    Attempt,
    Decision,
    Marking,
    Regrade,
    RegradeState,
    Response,
)

# Well below the limit on a query's parameters.
_AT_ONCE = 5000


def _applied(activity: int) -> tuple[ColumnElement[bool], ...]:
    return Regrade.activity_id == activity, Regrade.status == RegradeState.APPLIED


def applied_regrades(db: Session, activity: int) -> Applied:
    query = select(Regrade.id, Regrade.never_lower).where(*_applied(activity))
    return dict(db.execute(query).all())


def rulings_in_force(db: Session, activity: int) -> list[Ruling]:
    stored = db.scalars(select(Regrade.rulings).where(*_applied(activity)))
    return [Ruling(*each) for rulings in stored for each in rulings]


def submitted(
    db: Session, activity: int, regrades: Collection[int], *among: ColumnElement[bool]
) -> dict[int, list[AttemptRecord]]:
    """Each student's attempts in order, by the id of their work, with these regrades' markings."""
    own, shared = {}, {}
    for each in db.scalars(select(Decision).filter_by(activity_id=activity)):
        decision = DecisionRecord(each.id, each.share, each.comment, each.response_id is None)
        if decision.is_shared:
            shared[each.likeness] = decision
        else:
            own[each.response_id] = decision

    counts = or_(Marking.regrade_id.is_(None), Marking.regrade_id.in_(regrades))
    query = (
        select(
            *(Attempt.work_id, Attempt.id, Attempt.number, Attempt.is_automatic),
            *(Response.id, Response.question, Response.likeness),
            *(Marking.id, Marking.regrade_id, Marking.version, Marking.share, Marking.points),
            *(Marking.is_left_out, Marking.is_protected),
        )
        .join_from(Attempt, Response)
        .outerjoin(Marking, (Marking.response_id == Response.id) & counts)
        .where(Attempt.activity_id == activity, Attempt.state.in_(SPENT), *among)
        .order_by(Attempt.id, Response.id, Marking.id)
    )
    of_attempt, of_response = itemgetter(0, 1, 2, 3), itemgetter(4, 5, 6)
    students = defaultdict(list)
    rows: Iterable[tuple[Any, ...]] = map(tuple, db.connection().execute(query))
    for (work, attempt, number, is_automatic), its_rows in groupby(rows, of_attempt):
        responses = []
        for (response, question, likeness), marked in groupby(its_rows, of_response):
            history = [MarkingRecord(*row[7:]) for row in marked if row[7] is not None]
            decided = own.get(response) or shared.get(likeness)
            responses.append(ResponseRecord(response, question, likeness, history, decided))
        students[work].append(AttemptRecord(attempt, number, responses, is_automatic))
    return students


def scores(db: Session, activity: Activity, *among: ColumnElement[bool]) -> dict[int, Score]:
    """By the id of each student's work. One who has submitted nothing has `NO_SCORE`."""
    applied = applied_regrades(db, activity.id)
    students = submitted(db, activity.id, list(applied), *among)
    return {work: score(attempts, activity.counts, applied) for work, attempts in students.items()}


NO_SCORE = Score((), None)


def score_of(db: Session, activity: Activity, work: int) -> Score:
    return scores(db, activity, Attempt.work_id == work).get(work, NO_SCORE)


def in_batches(ids: Iterable[int]) -> Iterable[list[int]]:
    ordered = sorted(ids)
    return (ordered[start : start + _AT_ONCE] for start in range(0, len(ordered), _AT_ONCE))


class Marks:
    """The cells and the words of these marks, which a score has no need of."""

    def __init__(self, db: Session, marks: Iterable[QuestionMark]) -> None:
        self._marks: dict[int, Mark] = {}
        # Most are alike.
        known: dict[str, Mark] = {}
        names = markings.Marking._fields
        columns = [getattr(Marking, name) for name in names]
        for ids in in_batches({mark.marking.id for mark in marks}):
            query = select(Marking.id, *columns).where(Marking.id.in_(ids))
            for identifier, *fields in db.connection().execute(query):
                if (key := repr(fields)) not in known:
                    data = dict(zip(names, fields, strict=True))
                    known[key] = Mark.of_marking(markings.Marking.from_data(data))
                self._marks[identifier] = known[key]

    def of(self, mark: QuestionMark) -> Mark:
        found, decision = self._marks[mark.marking.id], mark.response.decision
        return found.with_decision(decision.share, decision.comment) if decision else found

    def by_question(self, marks: Mapping[str, QuestionMark]) -> dict[str, Mark]:
        return {question: self.of(mark) for question, mark in marks.items()}
