"""Loading what a score is worked out from."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from itertools import groupby
from operator import itemgetter
from typing import Any

from sqlalchemy import ColumnElement, bindparam, or_, select
from sqlalchemy.orm import Session

from grader.classroom.quizzes.marks import Mark
from grader.marking import markings
from tasks.course.own_rules import rules_by_work
from tasks.course.policy.lineage import Ruling
from tasks.course.policy.rules import Rules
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
from tasks.course.policy.timing import penalty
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

# These run for every score, and cost more to build than to run.
_APPLIED = select(Regrade.id, Regrade.never_lower, Regrade.rulings).where(
    Regrade.activity_id == bindparam("activity"), Regrade.status == RegradeState.APPLIED
)
_DECISIONS = select(Decision).where(Decision.activity_id == bindparam("activity"))
_COUNTS = or_(Marking.regrade_id.is_(None), Marking.regrade_id.in_(bindparam("regrades")))
_HISTORY = (
    select(Attempt.work_id, Attempt.id, Attempt.number, Attempt.is_automatic, Attempt.continues)
    .add_columns(Response.id, Response.question, Response.likeness)
    .add_columns(Marking.id, Marking.regrade_id, Marking.version, Marking.share, Marking.points)
    .add_columns(Marking.is_left_out, Marking.is_protected)
    .join_from(Attempt, Response)
    .outerjoin(Marking, (Marking.response_id == Response.id) & _COUNTS)
    .where(Attempt.activity_id == bindparam("activity"), Attempt.state.in_(SPENT))
    .order_by(Attempt.id, Response.id, Marking.id)
)
_DETAILS = select(Marking.id, *(getattr(Marking, name) for name in markings.Marking._fields)).where(
    Marking.id.in_(bindparam("ids"))
)


def applied_regrades(db: Session, activity: int) -> Applied:
    rows = db.connection().execute(_APPLIED, {"activity": activity})
    return {row.id: row.never_lower for row in rows}


def rulings_in_force(db: Session, activity: int) -> list[Ruling]:
    rows = db.connection().execute(_APPLIED, {"activity": activity})
    return [Ruling(*each) for row in rows for each in row.rulings]


def submitted(
    db: Session,
    activity: Activity,
    regrades: Collection[int],
    *among: ColumnElement[bool],
    rules: Mapping[int, Rules] | None = None,
) -> dict[int, list[AttemptRecord]]:
    """Each student's attempts in order, by the id of their work, with these regrades' markings.

    `rules` are each student's own, by work, from a caller that has loaded them already.
    """
    students = _history(db, activity, regrades, among)
    if not activity.late_penalty or not students:
        return students

    if rules is None:
        rules = rules_by_work(db, activity, students.keys())
    query = select(Attempt.id, Attempt.handed_in).filter_by(activity_id=activity.id).where(*among)
    handed_in = dict(db.execute(query).all())
    return {
        work: [each._replace(penalty=penalty(rules[work], handed_in[each.id])) for each in made]
        for work, made in students.items()
    }


def _history(
    db: Session, activity: Activity, regrades: Collection[int], among: Iterable[ColumnElement[bool]]
) -> dict[int, list[AttemptRecord]]:
    own: dict[int, DecisionRecord] = {}
    shared: dict[str, DecisionRecord] = {}
    for each in db.connection().execute(_DECISIONS, {"activity": activity.id}):
        is_shared = each.response_id is None
        decision = DecisionRecord(each.id, each.share, each.comment, is_shared, each.scope)
        if is_shared:
            shared[each.likeness] = decision
        else:
            own[each.response_id] = decision

    # A row has the columns of an attempt, then of a response, and from the ninth of a marking.
    of_attempt = itemgetter(0, 1, 2, 3, 4)
    of_response = itemgetter(5, 6, 7)
    query = _HISTORY.where(*among)
    given = {"activity": activity.id, "regrades": list(regrades)}
    students = defaultdict(list)
    rows: Iterable[tuple[Any, ...]] = map(tuple, db.connection().execute(query, given))
    for (work, attempt, number, is_automatic, continues), its_rows in groupby(rows, of_attempt):
        responses = []
        for (response, question, likeness), marked in groupby(its_rows, of_response):
            history = [MarkingRecord(*row[8:]) for row in marked if row[8] is not None]
            decided = own.get(response) or shared.get(likeness)
            responses.append(ResponseRecord(response, question, likeness, history, decided))
        record = AttemptRecord(attempt, number, responses, is_automatic, continues=continues)
        students[work].append(record)
    return students


def scores(
    db: Session,
    activity: Activity,
    *among: ColumnElement[bool],
    rules: Mapping[int, Rules] | None = None,
) -> dict[int, Score]:
    """By the id of each student's work. One who has submitted nothing has `NO_SCORE`."""
    applied = applied_regrades(db, activity.id)
    students = submitted(db, activity, list(applied), *among, rules=rules)
    counts = activity.rules.counting
    return {work: score(attempts, counts, applied) for work, attempts in students.items()}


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
        for ids in in_batches({mark.marking.id for mark in marks}):
            for identifier, *fields in db.connection().execute(_DETAILS, {"ids": ids}):
                key = repr(fields)
                if key not in known:
                    data = dict(zip(markings.Marking._fields, fields, strict=True))
                    known[key] = Mark.of_marking(markings.Marking.from_data(data))
                self._marks[identifier] = known[key]

    def of(self, mark: QuestionMark) -> Mark:
        found = self._marks[mark.marking.id]
        decision = mark.response.decision
        return found.with_decision(decision.share, decision.comment) if decision else found

    def by_question(self, marks: Mapping[str, QuestionMark]) -> dict[str, Mark]:
        return {question: self.of(mark) for question, mark in marks.items()}
