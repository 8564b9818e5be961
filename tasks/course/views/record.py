"""One student's work at one activity, loaded for their pages and for their teacher's."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from datetime import datetime
from functools import cached_property
from typing import Any, NamedTuple

from sqlalchemy import select
from sqlalchemy.orm import joinedload

from grader.classroom.quizzes.dealing import Solutions
from grader.classroom.quizzes.quiz import Problem
from tasks.course import records
from tasks.course.activities import published
from tasks.course.attempts import Typed, stored_typing
from tasks.course.database import Database
from tasks.course.own_rules import last_deadline, rules_for
from tasks.course.policy.access import Refusal
from tasks.course.policy.lineage import Lineage
from tasks.course.policy.rules import shows_clues
from tasks.course.policy.saving import ENDED, SPENT, State
from tasks.course.policy.scores import AttemptMark
from tasks.course.policy.steps import Step, next_step
from tasks.course.policy.timing import NO_CLOCK, has_run_out
from tasks.course.tables import Activity, Attempt, Unsent, Work
from tasks.course.versions import Versions
from tasks.course.views.papers import Showing, ShownMark, ShownPaper
from tasks.course.views.solutions import solutions_for


class Listed(NamedTuple):
    """A submitted attempt, in a list of them."""

    key: str
    number: int
    # As `AttemptRecord`.
    continues: int | None
    submitted: datetime | None
    is_automatic: bool
    has_clock: bool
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
    # The attempt's, if this is the whole of one and not just typing that it refused.
    key: str = ""
    has_typing: bool = True


class Record:
    def __init__(self, database: Database, activity: int, member: int) -> None:
        self.versions = Versions(database, activity)
        with database.reading() as db:
            own_work = (Work.activity_id == Activity.id) & (Work.member_id == member)
            query = select(Activity, Work.id).outerjoin(Work, own_work)
            found, work = db.execute(query.where(Activity.id == activity)).one()
            self._activity, self.rules = found, rules_for(db, found, member)
            self.title = published(db, found).title
            own = select(Attempt).filter_by(work_id=work).order_by(Attempt.id)
            self.attempts = db.scalars(own.options(joinedload(Attempt.responses))).unique().all()
            unsent = select(Unsent, Attempt).join(Attempt).where(Attempt.work_id == work)
            self.unsent = db.execute(unsent.order_by(Unsent.received.desc())).all()
            self.score = records.score_of(db, found, work) if work else records.NO_SCORE
            marks = (mark for each in self.score.attempts for mark in each.questions.values())
            self.marks = records.Marks(db, marks)
        self.spent = [attempt for attempt in self.attempts if attempt.state in SPENT]
        self.open = next((each for each in self.attempts if each.state is State.OPEN), None)

    def step(self, now: datetime) -> Step:
        return next_step(self.rules, self.attempts[-1].as_latest if self.attempts else None, now)

    def is_over(self, now: datetime) -> bool:
        """Whether nobody can still submit."""
        with self.versions.database.reading() as db:
            return now > last_deadline(db, self._activity)

    def listed(self, shows_marks: bool) -> list[Listed]:
        return [
            Listed(
                attempt.key,
                attempt.number,
                attempt.continues,
                attempt.submitted,
                attempt.is_automatic,
                attempt.clock != NO_CLOCK,
                attempt.version,
                numbers_in_words(attempt),
                mark if shows_marks else None,
                shows_marks and mark is self.score.counted,
            )
            for attempt, mark in zip(self.spent, self.score.attempts, strict=True)
        ]

    def showing(self, attempt: Attempt, typed: Typed) -> Showing:
        paper, quiz = self.versions.paper(attempt), self.versions.quiz(attempt.version)
        return Showing(paper, quiz, attempt.numbers, typed, has_clues=shows_clues(self.rules))

    def submitted(self, attempt: Attempt, mark: AttemptMark | None) -> Showing:
        marks = {
            question: ShownMark.of(self.marks.of(each), each.points, each)
            for question, each in (mark.questions if mark else {}).items()
        }
        showing = self.showing(attempt, stored_typing(attempt))
        return replace(showing, marks=marks, has_every_mark=bool(marks))

    def solutions(
        self, attempt: Attempt, mark: AttemptMark | None, is_solved: Callable[[Problem], bool]
    ) -> Solutions:
        problems = self.versions.quiz(attempt.version).problems
        solved = {problem.id for problem in problems if is_solved(problem)}
        if not solved:
            return Solutions()
        marks = mark.questions if mark else {}
        marked_by = {question: each.newest.version for question, each in marks.items()}
        return solutions_for(attempt, self.versions, self._lineage, marked_by, solved)

    @cached_property
    def _lineage(self) -> Lineage:
        with self.versions.database.reading() as db:
            rulings = records.rulings_in_force(db, self.versions.activity)
        return self.versions.lineage(self._activity.version, rulings)

    def _as_typed(self, attempt: Attempt, typed: Typed) -> ShownPaper:
        return replace(self.showing(attempt, typed), has_readings=False, has_clues=False).shown()

    def not_submitted(self, for_teacher: bool, now: datetime) -> list[NotSubmitted]:
        """Attempts that have no mark, the latest first, and then typing that was refused."""
        found, step = [], self.step(now)
        for attempt in reversed(self.attempts):
            if attempt.state in (State.VOID, State.LAPSED):
                reason: Refusal | None = ENDED[attempt.state]
            elif attempt.state is not State.OPEN:
                continue
            elif has_run_out(self.rules, attempt.clock, now):
                reason = Refusal.TIME_UP
            else:
                reason = None if step.refusal is Refusal.NOT_STARTED else step.refusal
                if not for_teacher and not (reason and attempt.has_typing):
                    continue
            paper = self._as_typed(attempt, stored_typing(attempt))
            whole = NotSubmitted(attempt.number, reason, None, paper, attempt.key)
            found.append(whole._replace(has_typing=attempt.has_typing))
        for unsent, attempt in self.unsent:
            paper = self._as_typed(attempt, unsent.typed)
            found.append(NotSubmitted(attempt.number, unsent.reason, unsent.received, paper))
        return found


def numbers_in_words(attempt: Attempt) -> dict[str, Any]:
    """For a teacher. A problem's id is given only where there are several."""
    several = len(attempt.numbers) > 1
    return {
        f"{problem}.{name}" if several else name: value
        for problem, values in attempt.numbers.items()
        for name, value in values.items()
    }
