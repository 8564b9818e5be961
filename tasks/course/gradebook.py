"""Keeping the gradebook in step with the scores.

Whatever may move a score touches its row. The sender then works the score out, and posts it only
if it differs from what the LMS was last told.
"""

from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

from sqlalchemy import ColumnElement, bindparam, false, or_, select, update
from sqlalchemy.orm import Session

from grader.classroom.quizzes.papers import Paper
from grader.messages import as_plain_text
from tasks.course import records
from tasks.course.activities import note
from tasks.course.database import CourseError, Database
from tasks.course.own_rules import rules_by_work
from tasks.course.policy.gradebook import Grade, holds, needs_sending, share_to_hold
from tasks.course.policy.rules import Results
from tasks.course.policy.scores import AttemptMark
from tasks.course.policy.timing import feedback_held_until, held_until
from tasks.course.tables import (
    Activity,
    Attempt,
    Course,
    Member,
    Registration,
    Score,
    Version,
    Work,
)

_LONGEST_COMMENT = 2000
# Long enough to wait for a turn, get a token, make a column, read the grade and post.
_LEASE = timedelta(seconds=80)
_ADDRESSEES = (
    select(Work.activity_id, Work.id, Member.lms_id, Score.revision)
    .join_from(Score, Work)
    .join(Member)
    .where(Work.id.in_(bindparam("works")))
    .order_by(Work.activity_id)
)
_COLUMN = (
    select(Activity, Version.points, Registration.kind)
    .join_from(Activity, Course)
    .outerjoin(Registration)
    .join(Version, (Version.activity_id == Activity.id) & (Version.number == Activity.version))
    .where(Activity.id == bindparam("activity"))
)
_LOCKED_SCORES = (
    select(Score)
    .where(Score.work_id.in_(bindparam("works")))
    .order_by(Score.work_id)
    .with_for_update()
)


class Posting(NamedTuple):
    """A score that one sender has taken on."""

    work: int
    activity: int
    user: str
    # None withdraws it.
    share: float | None
    out_of: float
    revision: int
    first_try: datetime
    # When to look again, if results or feedback are held.
    release: datetime | None
    comment: str = ""
    # Whether the LMS already has that.
    is_old_comment: bool = False
    tries: int = 0
    overwrites: bool = False
    # For Canvas: the number of an attempt that it has not been told of, or 0.
    new_attempt: int = 0
    # When the attempt that counts was handed in.
    handed_in: datetime | None = None


class _Addressee(NamedTuple):
    """Whose a score is, and its row's revision before it was worked out."""

    activity: int
    work: int
    user: str
    revision: int


def in_activity(activity: int) -> ColumnElement[bool]:
    return Score.work_id.in_(select(Work.id).filter_by(activity_id=activity))


def touch(
    db: Session,
    now: datetime,
    *which: ColumnElement[bool],
    is_live: bool = False,
    must_send: bool = False,
    overwrites: bool = False,
) -> None:
    """Makes these scores due. A flag that is not given stays as it is."""
    # Locked in order, so that two of these cannot wait for each other.
    rows = select(Score.work_id).where(*which).order_by(Score.work_id).with_for_update()
    change = update(Score).where(Score.work_id.in_(rows))
    change = change.values(due=now, revision=Score.revision + 1, tries=0, first_try=None)
    if is_live:
        change = change.values(is_live=True)
    if must_send:
        change = change.values(must_send=True)
    if overwrites:
        change = change.values(overwrites=True)
    db.execute(change.execution_options(synchronize_session=False))


def send_again(db: Session, activity: int, even_if_there: bool, author: str, now: datetime) -> None:
    """Every score that the gradebook may lack, or else every score."""
    _check_may_be_sent(db, activity, now)
    _resend(db, now, even_if_there, in_activity(activity))
    which = "every score" if even_if_there else "the scores that were not delivered"
    note(db, activity, author, f"Asked for {which} to be sent again.")


def send_one_again(db: Session, activity: int, work: int, author: str, now: datetime) -> None:
    db.scalars(select(Work.id).filter_by(id=work, activity_id=activity)).one()
    _check_may_be_sent(db, activity, now)
    _resend(db, now, True, Score.work_id == work, is_live=True)
    note(db, activity, author, "Asked for the score to be sent again.", work)


def overwrite(db: Session, activity: int, work: int | None, author: str, now: datetime) -> None:
    """Sends a score, or every score, in place of what the gradebook was found to hold."""
    if work:
        db.scalars(select(Work.id).filter_by(id=work, activity_id=activity)).one()
    _check_may_be_sent(db, activity, now)
    whose = Score.work_id == work if work else in_activity(activity)
    touch(db, now, whose, Score.differs.is_(True), overwrites=True)
    note(db, activity, author, "Asked for what the gradebook holds to be replaced.", work)


def _check_may_be_sent(db: Session, activity: int, now: datetime) -> None:
    """Nothing is asked for, or logged, unless there is something to send or to withdraw."""
    found = db.get_one(Activity, activity)
    if found.course.seems_reset:
        raise CourseError(
            "This course seems to have been reset, so nothing was sent. On Class, start a new "
            "term, or say that it is the same one."
        )

    rules = found.rules
    if rules.is_graded and not held_until(rules, now):
        return

    is_there = or_(Score.share.is_not(None), Score.must_send, Score.is_doubted)
    if db.scalar(select(Score.work_id).where(in_activity(activity), is_there).limit(1)) is None:
        until = "you release them" if rules.results is Results.WITHHELD else "the close"
        why = f"Scores are held until {until}" if rules.is_graded else "This is practice"
        raise CourseError(f"{why}, so nothing was sent. Rules can change that.")


def _resend(
    db: Session,
    now: datetime,
    even_if_there: bool,
    which: ColumnElement[bool],
    is_live: bool = False,
) -> None:
    touch(db, now, which, is_live=is_live)
    # Not where nothing was ever sent: withdrawing that would erase a teacher's own grade.
    is_there = Score.share.is_not(None) if even_if_there else false()
    touch(db, now, which, or_(is_there, Score.is_doubted), must_send=True)


def due(database: Database, now: datetime, most: int) -> dict[int, list[int]]:
    """For each LMS, the first few students' work whose scores are to be looked at."""
    is_free = or_(Score.lease.is_(None), Score.lease <= now)
    # Last term's results would become the grades of anyone who takes a reset course again.
    is_for_this_term = or_(Score.is_live, ~Course.seems_reset)
    waiting = select(Score.work_id).join(Work).join(Activity).join(Course)
    waiting = waiting.where(Score.due <= now, is_free, is_for_this_term, Course.archived.is_(None))
    in_turn = waiting.order_by(Score.is_live.desc(), Score.due).limit(most)
    with database.reading() as db:
        systems = db.scalars(waiting.with_only_columns(Course.registration_id).distinct()).all()
        return {
            lms: list(db.scalars(in_turn.where(Course.registration_id == lms)))
            for lms in systems
            if lms is not None
        }


def take(database: Database, works: Sequence[int], now: datetime) -> list[Posting]:
    """Those that need sending, and that no other sender has, in the order given."""
    wanted: dict[int, Posting] = {}
    with database.reading() as db:
        rows = db.connection().execute(_ADDRESSEES, {"works": works})
        addressees = [_Addressee(*row) for row in rows]
        for activity, students in groupby(addressees, attrgetter("activity")):
            for posting in _as_they_should_be(db, activity, list(students), now):
                wanted[posting.work] = posting

    with database.writing() as db:
        found = db.scalars(_LOCKED_SCORES, {"works": list(wanted)})
        taken = {row.work_id: _taken(row, wanted[row.work_id], now) for row in found}
    in_order = (taken.get(work) for work in works)
    return [posting for posting in in_order if posting]


def _as_they_should_be(
    db: Session, activity_id: int, students: Sequence[_Addressee], now: datetime
) -> Iterator[Posting]:
    activity, out_of, lms = db.execute(_COLUMN, {"activity": activity_id}).one()
    works = [each.work for each in students]
    rules = rules_by_work(db, activity, works)
    scores = records.scores(db, activity, Attempt.work_id.in_(works), rules=rules)
    counting = (score.counted for score in scores.values() if score.counted)
    marks = records.Marks(db, (mark for each in counting for mark in each.questions.values()))

    for student in students:
        score = scores.get(student.work, records.NO_SCORE)
        share = share_to_hold(score, rules[student.work], now)
        release = feedback_held_until(rules[student.work], now)
        posting = Posting(
            work=student.work,
            activity=activity_id,
            user=student.user,
            share=share,
            out_of=out_of,
            revision=student.revision,
            first_try=now,
            release=release,
        )

        counted = score.counted if share is not None else None
        if counted and not release:
            posting = posting._replace(comment=_comment(db, counted, marks))
        if counted and lms == "canvas":
            posting = posting._replace(
                new_attempt=max(each.attempt.number for each in score.attempts if each.is_marked),
                handed_in=db.scalar(select(Attempt.handed_in).filter_by(id=counted.attempt.id)),
            )
        yield posting


def _taken(row: Score, posting: Posting, now: datetime) -> Posting | None:
    if row.revision != posting.revision or (row.lease and row.lease > now):
        return None

    row.revision += 1
    # It is no reason to erase a grade.
    row.overwrites = row.overwrites and posting.share is not None
    new_attempt = posting.new_attempt if posting.new_attempt > row.announced else 0
    if not new_attempt and not needs_sending(posting.share, posting.comment, row.told):
        row.due = posting.release
        row.is_live = False
        row.failure = ""
        return None

    row.must_send = True
    row.lease = now + _LEASE
    return posting._replace(
        revision=row.revision,
        tries=row.tries + 1,
        first_try=row.first_try or now,
        is_old_comment=posting.comment == row.comment,
        overwrites=row.overwrites,
        new_attempt=new_attempt,
    )


def checked(database: Database, posting: Posting, grade: Grade | None) -> Posting | None:
    """Given what the gradebook holds. None if posting would overwrite somebody else's grade."""
    with database.writing() as db:
        row = db.get_one(Score, posting.work, with_for_update=True)
        if row.offered is not None and holds(grade, row.offered):
            # The last post seemed to fail, but it arrived.
            row.share = row.offered
            row.announced = max(row.announced, row.offered_attempt)
            posting = posting._replace(
                is_old_comment=posting.is_old_comment or posting.share == row.offered,
                new_attempt=posting.new_attempt if posting.new_attempt > row.announced else 0,
            )

        if grade is None or holds(grade, row.share) or holds(grade, posting.share):
            row.differs = False
        elif not posting.overwrites:
            row.differs = True
            row.found = grade.share
            _finish(row, posting)
            return None

        row.offered = posting.share
        row.offered_attempt = posting.new_attempt
        return posting


def delivered(database: Database, postings: Sequence[Posting]) -> set[int]:
    """Gives the activities whose gradebook had something else, which it may have kept."""
    sent = {posting.work: posting for posting in postings}
    doubtful = set()
    with database.writing() as db:
        for row in db.scalars(_LOCKED_SCORES, {"works": list(sent)}):
            posting = sent[row.work_id]
            row.share = posting.share
            if posting.share is not None:
                row.comment = posting.comment
            row.announced = max(row.announced, posting.new_attempt)
            row.must_send = False
            row.offered = None
            if posting.overwrites:
                row.overwrites = False
            _finish(row, posting)

            if row.differs:
                doubtful.add(posting.activity)
    return doubtful


def put_back(database: Database, postings: Sequence[Posting]) -> None:
    """For those that there was no time to try."""
    with database.writing() as db:
        for row in db.scalars(_LOCKED_SCORES, {"works": [each.work for each in postings]}):
            row.lease = None


def _finish(row: Score, posting: Posting) -> None:
    """What the gradebook holds is now known."""
    row.is_doubted = False
    row.is_locked = False
    row.failure = ""

    # A change since the posting was taken leaves the score due.
    if row.revision == posting.revision:
        row.due = posting.release
        row.is_live = False
        row.tries = 0
        row.first_try = None
    row.revision += 1
    row.lease = None


def failed(
    database: Database, posting: Posting, why: str, again: datetime | None, is_locked: bool
) -> None:
    with database.writing() as db:
        row = db.get_one(Score, posting.work, with_for_update=True)
        row.failure = why
        row.is_locked = is_locked

        if row.revision == posting.revision:
            row.due = again or posting.release
            row.tries = posting.tries if again else 0
            row.first_try = posting.first_try if again else None
        row.revision += 1
        row.lease = None


def set_aside(database: Database, work: int, why: str) -> None:
    """For a score that cannot even be worked out, so that it does not hold up the others."""
    with database.writing() as db:
        change = update(Score).filter_by(work_id=work)
        db.execute(change.values(due=None, lease=None, must_send=True, failure=why))


def _comment(db: Session, counted: AttemptMark, known: records.Marks) -> str:
    marks = known.by_question(counted.questions)
    said = {question: as_plain_text(mark.words) for question, mark in marks.items() if mark.words}
    titles = _titles(db, counted.attempt.id) if said and len(marks) > 1 else {}

    lines = []
    if counted.attempt.penalty:
        lines.append(f"Late: {counted.attempt.penalty:g}% was taken off.")
    for question, words in said.items():
        lines.append(f"{titles[question]}: {words}" if titles else words)
    return "\n".join(lines)[:_LONGEST_COMMENT]


def _titles(db: Session, attempt_id: int) -> dict[str, str]:
    attempt = db.get_one(Attempt, attempt_id)
    if attempt.paper:
        return Paper.model_validate(attempt.paper).titles
    # As its student saw them in revision 0001. Other words would have its score sent again.
    return {each.question: f"Question {each.name}" for each in attempt.responses}
