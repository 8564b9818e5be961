"""One student's work at one activity, loaded for their pages and for their teacher's."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property
from typing import Any, NamedTuple

from sqlalchemy import bindparam, select
from sqlalchemy.exc import NoResultFound
from sqlalchemy.orm import selectinload

from grader.classroom.quizzes.dealing import Solutions
from grader.classroom.quizzes.quiz import Problem
from tasks.course import records
from tasks.course.activities import published
from tasks.course.attempts import Typed, stored_typing
from tasks.course.database import Database
from tasks.course.own_rules import for_members, last_deadline
from tasks.course.policy.access import Refusal
from tasks.course.policy.lineage import Lineage
from tasks.course.policy.rules import Rules, shows_clues
from tasks.course.policy.saving import ENDED, SPENT, State
from tasks.course.policy.scores import AttemptMark, Score
from tasks.course.policy.steps import NextStep, next_step
from tasks.course.policy.timing import NO_CLOCK, has_run_out
from tasks.course.tables import Activity, Attempt, Unsent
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


_ATTEMPTS = (
    select(Attempt)
    .where(Attempt.work_id.in_(bindparam("works")))
    # A join would repeat the paper for each of its questions.
    .options(selectinload(Attempt.responses))
    .order_by(Attempt.id)
)
_UNSENT = (
    select(Unsent, Attempt)
    .join(Attempt)
    .where(Attempt.work_id.in_(bindparam("works")))
    .order_by(Unsent.received.desc())
)


class Setting:
    """What the records of one activity's students share."""

    def __init__(self, database: Database, activity: Activity, title: str) -> None:
        self.activity = activity
        self.title = title
        self.versions = Versions(database, activity.id)

    @cached_property
    def lineage(self) -> Lineage:
        with self.versions.database.reading() as db:
            rulings = records.rulings_in_force(db, self.activity.id)
        return self.versions.lineage(self.activity.version, rulings)

    @cached_property
    def last_deadline(self) -> datetime:
        with self.versions.database.reading() as db:
            return last_deadline(db, self.activity)


def records_of(database: Database, activity_id: int, members: Iterable[int]) -> dict[int, "Record"]:
    """By the member's id."""
    with database.reading() as db:
        activity = db.get_one(Activity, activity_id)
        setting = Setting(database, activity, published(db, activity).title)
        students = for_members(db, activity, members)
        own_rules = {each.work: each.rules for each in students if each.work}
        works = list(own_rules)
        attempts = db.scalars(_ATTEMPTS, {"works": works}).all()
        unsent = db.execute(_UNSENT, {"works": works}).all()

        scores = {}
        if any(each.state in SPENT for each in attempts):
            scores = records.scores(db, activity, Attempt.work_id.in_(works), rules=own_rules)
        marked = (each for score in scores.values() for each in score.attempts)
        marks = records.Marks(db, (mark for each in marked for mark in each.questions.values()))

    return {
        member: Record(
            setting,
            rules,
            [each for each in attempts if each.work_id == work],
            [(typing, attempt) for typing, attempt in unsent if attempt.work_id == work],
            scores.get(work or 0, records.NO_SCORE),
            marks,
        )
        for member, work, rules in students
    }


def record_of(database: Database, activity: int, member: int) -> "Record":
    for record in records_of(database, activity, [member]).values():
        return record
    raise NoResultFound


@dataclass
class Record:
    setting: Setting
    rules: Rules
    attempts: Sequence[Attempt]
    unsent: Sequence[tuple[Unsent, Attempt]]
    score: Score
    marks: records.Marks

    def __post_init__(self) -> None:
        self.versions = self.setting.versions
        self.spent = [attempt for attempt in self.attempts if attempt.state in SPENT]
        self.open = next((each for each in self.attempts if each.state is State.OPEN), None)

    def step(self, now: datetime) -> NextStep:
        return next_step(self.rules, self.attempts[-1].as_latest if self.attempts else None, now)

    def listed(self, shows_marks: bool) -> list[Listed]:
        return [
            Listed(
                key=attempt.key,
                number=attempt.number,
                continues=attempt.continues,
                submitted=attempt.submitted,
                is_automatic=attempt.is_automatic,
                has_clock=attempt.clock != NO_CLOCK,
                version=attempt.version,
                numbers=_numbers_in_words(attempt),
                mark=mark if shows_marks else None,
                counts=shows_marks and mark is self.score.counted,
            )
            for attempt, mark in zip(self.spent, self.score.attempts, strict=True)
        ]

    def showing(self, attempt: Attempt, typed: Typed) -> Showing:
        paper = self.versions.paper(attempt)
        quiz = self.versions.quiz(attempt.version)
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
        return solutions_for(attempt, self.versions, self.setting.lineage, marked_by, solved)

    def _as_typed(self, attempt: Attempt, typed: Typed) -> ShownPaper:
        return replace(self.showing(attempt, typed), has_readings=False, has_clues=False).shown()

    def not_submitted(self, for_teacher: bool, now: datetime) -> list[NotSubmitted]:
        """Attempts that have no mark, the latest first, and then typing that was refused."""
        step = self.step(now)
        found = []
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
            found.append(
                NotSubmitted(attempt.number, reason, None, paper, attempt.key, attempt.has_typing)
            )

        for unsent, attempt in self.unsent:
            paper = self._as_typed(attempt, unsent.typed)
            found.append(NotSubmitted(attempt.number, unsent.reason, unsent.received, paper))
        return found


def _numbers_in_words(attempt: Attempt) -> dict[str, Any]:
    """For a teacher. A problem's id is given only where there are several."""
    several = len(attempt.numbers) > 1
    return {
        f"{problem}.{name}" if several else name: value
        for problem, values in attempt.numbers.items()
        for name, value in values.items()
    }
