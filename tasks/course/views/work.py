"""One student's work, as they see it and as their teacher does."""

from collections.abc import Callable, Mapping
from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import select
from sqlalchemy.exc import NoResultFound
from sqlalchemy.orm import joinedload

from grader.classroom.quizzes.dealing import dealt_problems, solutions_to
from grader.classroom.quizzes.quiz import Problem
from grader.language.values import shape_of
from tasks.course import records
from tasks.course.attempts import Typed, stored_typing
from tasks.course.database import Database
from tasks.course.policy.access import Action, Refusal, Role, refusal
from tasks.course.policy.gradebook import Delivery, Told, delivery
from tasks.course.policy.rules import Rules, held_until, shows_solution
from tasks.course.policy.saving import SPENT, State
from tasks.course.policy.scores import AttemptMark, Score
from tasks.course.tables import Activity, Attempt, Unsent, Work
from tasks.course.tables import Score as ScoreRow
from tasks.course.versions import Versions
from tasks.course.views.papers import Readings, ShownMark, ShownPaper, shown, unread

# Whether a problem's solutions are shown.
Solved = Callable[[Problem], bool]


class Listed(NamedTuple):
    """A submitted attempt, in a list of them."""

    number: int
    submitted: datetime | None
    is_automatic: bool
    version: int
    numbers: Mapping[str, Any]
    # None while results are held.
    mark: AttemptMark | None
    counts: bool


class NotSubmitted(NamedTuple):
    number: int
    # None for a draft that may yet be submitted.
    reason: Refusal | None
    received: datetime | None
    paper: ShownPaper


class StudentView(NamedTuple):
    rules: Rules
    # Why they cannot answer now.
    refusal: Refusal | None
    attempts: list[Listed]
    not_submitted: list[NotSubmitted]
    paper: ShownPaper | None = None
    # The attempt on the page: submitted, or open.
    listed: Listed | None = None
    hidden: Mapping[str, object] = {}
    number: int = 0


class TeacherView(NamedTuple):
    work: int
    name: str
    email: str
    score: Score
    delivery: Delivery
    told: Told
    attempts: list[tuple[Listed, ShownPaper]]
    not_submitted: list[NotSubmitted]


class _Record:
    def __init__(self, database: Database, activity: int, member: int) -> None:
        self.versions = Versions(database, activity)
        with database.reading() as db:
            own_work = (Work.activity_id == Activity.id) & (Work.member_id == member)
            query = select(Activity, Work.id).outerjoin(Work, own_work)
            found, work = db.execute(query.where(Activity.id == activity)).one()
            self.rules = found.rules
            own = select(Attempt).filter_by(work_id=work).order_by(Attempt.id)
            self.attempts = db.scalars(own.options(joinedload(Attempt.responses))).unique().all()
            unsent = select(Unsent, Attempt).join(Attempt).where(Attempt.work_id == work)
            self.unsent = db.execute(unsent.order_by(Unsent.received.desc())).all()
            self.score = records.score_of(db, found, work) if work else records.NO_SCORE
            marks = (mark for each in self.score.attempts for mark in each.questions.values())
            self.marks = records.Marks(db, marks)
        self.spent = [attempt for attempt in self.attempts if attempt.state in SPENT]
        self.open = next((each for each in self.attempts if each.state is State.OPEN), None)

    def refusal(self, now: datetime) -> Refusal | None:
        return refusal(Role.STUDENT, Action.ANSWER, self.rules, now, len(self.spent) + 1)

    def listed(self, shows_marks: bool) -> list[Listed]:
        return [
            Listed(
                attempt.number,
                attempt.submitted,
                attempt.is_automatic,
                attempt.version,
                numbers_in_words(attempt),
                mark if shows_marks else None,
                shows_marks and mark is self.score.counted,
            )
            for attempt, mark in zip(self.spent, self.score.attempts, strict=True)
        ]

    def paper(
        self,
        attempt: Attempt,
        typed: Typed,
        mark: AttemptMark | None = None,
        solved: Solved | None = None,
    ) -> ShownPaper:
        marks = {
            question: ShownMark.of(self.marks.of(each), each.points, each)
            for question, each in (mark.questions if mark else {}).items()
        }
        quiz = self.versions.quiz(attempt.version)
        readings = Readings(quiz, attempt.numbers, advises=not marks)
        dealt = dealt_problems(quiz, attempt.numbers) if solved and marks else []
        solutions = solutions_to(
            [each for each in dealt if solved and solved(each[0])], self.versions.limits
        )
        return shown(
            self.versions.paper(attempt), typed, marks, readings.of, quiz.figures, solutions
        )

    def _as_typed(self, attempt: Attempt, typed: Typed) -> ShownPaper:
        figures = self.versions.quiz(attempt.version).figures
        return shown(self.versions.paper(attempt), typed, {}, unread, figures)

    def not_submitted(self, with_draft: bool, now: datetime) -> list[NotSubmitted]:
        kept: list[tuple[Attempt, Typed, Refusal | None, datetime | None]] = [
            (attempt, unsent.typed, unsent.reason, unsent.received)
            for unsent, attempt in self.unsent
        ]
        if with_draft and self.open and self.open.has_typing:
            kept.insert(0, (self.open, stored_typing(self.open), self.refusal(now), None))
        return [
            NotSubmitted(attempt.number, reason, when, self._as_typed(attempt, typed))
            for attempt, typed, reason, when in kept
        ]

    def starting_point(self, attempt: Attempt) -> Typed:
        """An untouched attempt starts from the last one, wherever it asks the same."""
        typed = stored_typing(attempt)
        if attempt.revision or not self.spent:
            return typed
        last = {(each.question, each.asked): each.typed for each in self.spent[-1].responses}
        for response in attempt.responses:
            earlier = last.get((response.question, response.asked), response.typed)
            if shape_of(earlier) == shape_of(response.typed):
                typed[response.question] = earlier
        return typed


def numbers_in_words(attempt: Attempt) -> dict[str, Any]:
    """For a teacher. A problem's id is given only where there are several."""
    several = len(attempt.numbers) > 1
    return {
        f"{problem}.{name}" if several else name: value
        for problem, values in attempt.numbers.items()
        for name, value in values.items()
    }


def _student_view(record: _Record, now: datetime) -> StudentView:
    refused = record.refusal(now)
    return StudentView(
        record.rules,
        refused,
        record.listed(shows_marks=not held_until(record.rules, now)),
        record.not_submitted(with_draft=bool(refused), now=now),
    )


def quiz_view(database: Database, activity: int, member: int, now: datetime) -> StudentView:
    """With no paper, if they cannot answer."""
    record = _Record(database, activity, member)
    view, attempt = _student_view(record, now), record.open
    if view.refusal or attempt is None:
        return view
    paper = record.paper(attempt, record.starting_point(attempt))
    hidden = {"attempt": attempt.key, "revision": attempt.revision}
    return view._replace(paper=paper, hidden=hidden, number=attempt.number)


def attempt_view(
    database: Database, activity: int, member: int, number: int, now: datetime
) -> StudentView:
    record = _Record(database, activity, member)
    view = _student_view(record, now)

    def is_solved(problem: Problem) -> bool:
        return shows_solution(record.rules, view.refusal is None, bool(problem.drawn))

    for attempt, listed in zip(record.spent, view.attempts, strict=True):
        if attempt.number == number:
            paper = record.paper(attempt, stored_typing(attempt), listed.mark, is_solved)
            return view._replace(paper=paper, listed=listed, number=number)
    raise NoResultFound


def readings(database: Database, attempt_id: int, fields: Mapping[str, str]) -> dict[str, str]:
    with database.reading() as db:
        attempt = db.get_one(Attempt, attempt_id, options=[joinedload(Attempt.responses)])
    versions = Versions(database, attempt.activity_id)
    found = Readings(versions.quiz(attempt.version), attempt.numbers, advises=True)
    return found.for_form(versions.paper(attempt), fields)


def teacher_view(database: Database, activity: int, work_id: int, now: datetime) -> TeacherView:
    with database.reading() as db:
        work = db.scalars(select(Work).filter_by(id=work_id, activity_id=activity)).one()
        member, told = work.member, db.get_one(ScoreRow, work_id).told
        has_gradebook = work.activity.course.registration_id is not None
    record = _Record(database, activity, member.id)
    attempts = [
        (listed, record.paper(attempt, stored_typing(attempt), listed.mark))
        for attempt, listed in zip(record.spent, record.listed(shows_marks=True), strict=True)
    ]
    state = delivery(record.score, told, record.rules, now) if has_gradebook else Delivery.NOTHING
    kept = record.not_submitted(with_draft=True, now=now)
    return TeacherView(
        work_id, member.label, member.email, record.score, state, told, attempts[::-1], kept
    )
