"""Keeping the gradebook in step with the scores.

Whatever may move a score touches its row. The sender then works the score out, and posts it only
if it differs from what the LMS was last told.
"""

from datetime import datetime, timedelta
from typing import NamedTuple

from sqlalchemy import ColumnElement, bindparam, false, or_, select, update
from sqlalchemy.orm import Session

from grader.classroom.quizzes.papers import Paper
from grader.messages import as_plain_text
from tasks.course import records
from tasks.course.activities import note
from tasks.course.database import CourseError, Database
from tasks.course.own_rules import rules_for
from tasks.course.policy.gradebook import needs_sending, share_to_hold
from tasks.course.policy.rules import Results
from tasks.course.policy.scores import AttemptMark
from tasks.course.policy.timing import feedback_held_until, held_until
from tasks.course.tables import Activity, Attempt, Course, Member, Score, Version, Work

_LONGEST_COMMENT = 2000
# Long enough to get a token, make a column and post.
_LEASE = timedelta(seconds=45)
_ADDRESSEE = (
    select(Activity, Member, Version.points, Score.revision)
    .join_from(Score, Work)
    .join(Activity)
    .join(Member, Member.id == Work.member_id)
    .join(Version, (Version.activity_id == Activity.id) & (Version.number == Activity.version))
    .where(Work.id == bindparam("work"))
)


class Posting(NamedTuple):
    """A score that one sender has taken on."""

    work: int
    activity: int
    user: str
    # None withdraws it.
    share: float | None
    out_of: float
    comment: str
    revision: int
    tries: int
    first_try: datetime
    # When to look again, if results or feedback are held.
    release: datetime | None


def in_activity(activity: int) -> ColumnElement[bool]:
    return Score.work_id.in_(select(Work.id).filter_by(activity_id=activity))


def touch(
    db: Session, now: datetime, *which: ColumnElement[bool], is_live: bool = False, **more: bool
) -> None:
    # Locked in order, so that two of these cannot wait for each other.
    rows = select(Score.work_id).where(*which).order_by(Score.work_id).with_for_update()
    change = update(Score).where(Score.work_id.in_(rows))
    change = change.values(due=now, revision=Score.revision + 1, tries=0, first_try=None, **more)
    if is_live:
        change = change.values(is_live=True)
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


def _check_may_be_sent(db: Session, activity: int, now: datetime) -> None:
    """Nothing is asked for, or logged, unless there is something to send or to withdraw."""
    rules = db.get_one(Activity, activity).rules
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
    waiting = select(Score.work_id).join(Work).join(Activity).join(Course)
    waiting = waiting.where(Score.due <= now, is_free)
    in_turn = waiting.order_by(Score.is_live.desc(), Score.due).limit(most)
    with database.reading() as db:
        systems = db.scalars(waiting.with_only_columns(Course.registration_id).distinct()).all()
        return {
            lms: list(db.scalars(in_turn.where(Course.registration_id == lms)))
            for lms in systems
            if lms is not None
        }


def take(database: Database, work_id: int, now: datetime) -> Posting | None:
    """None if there is nothing to send, or another sender has it."""
    with database.reading() as db:
        activity, member, out_of, revision = db.execute(_ADDRESSEE, {"work": work_id}).one()
        rules = rules_for(db, activity, member.id)
        score = records.score_of(db, activity, work_id)
        share, release = share_to_hold(score, rules, now), feedback_held_until(rules, now)
        has_comment = share is not None and not release
        comment = _comment(db, score.counted) if score.counted and has_comment else ""
    with database.writing() as db:
        row = db.get_one(Score, work_id, with_for_update=True)
        if row.revision != revision or (row.lease and row.lease > now):
            return None
        row.revision += 1
        if not needs_sending(share, comment, row.told):
            row.due, row.is_live, row.failure = release, False, ""
            return None
        row.must_send, row.lease = True, now + _LEASE
        progress = (row.revision, row.tries + 1, row.first_try or now, release)
        return Posting(work_id, activity.id, member.lms_id, share, out_of, comment, *progress)


def delivered(database: Database, posting: Posting) -> None:
    with database.writing() as db:
        row = db.get_one(Score, posting.work, with_for_update=True)
        row.share, row.comment = posting.share, posting.comment
        row.must_send, row.is_doubted, row.failure = False, False, ""
        if row.revision == posting.revision:
            row.due, row.is_live, row.tries, row.first_try = posting.release, False, 0, None
        row.revision, row.lease = row.revision + 1, None


def failed(database: Database, posting: Posting, why: str, again: datetime | None) -> None:
    with database.writing() as db:
        row = db.get_one(Score, posting.work, with_for_update=True)
        row.failure = why
        if row.revision == posting.revision:
            row.due = again or posting.release
            row.tries, row.first_try = (posting.tries, posting.first_try) if again else (0, None)
        row.revision, row.lease = row.revision + 1, None


def set_aside(database: Database, work: int, why: str) -> None:
    """For a score that cannot even be worked out, so that it does not hold up the others."""
    with database.writing() as db:
        change = update(Score).filter_by(work_id=work)
        db.execute(change.values(due=None, lease=None, must_send=True, failure=why))


def _comment(db: Session, counted: AttemptMark) -> str:
    marks = records.Marks(db, counted.questions.values()).by_question(counted.questions)
    said = {question: as_plain_text(mark.words) for question, mark in marks.items() if mark.words}
    titles = _titles(db, counted.attempt.id) if said and len(marks) > 1 else {}
    lines = (f"{titles[each]}: {words}" if titles else words for each, words in said.items())
    late = [f"Late: {counted.attempt.penalty:g}% was taken off."] if counted.attempt.penalty else []
    return "\n".join([*late, *lines])[:_LONGEST_COMMENT]


def _titles(db: Session, attempt_id: int) -> dict[str, str]:
    attempt = db.get_one(Attempt, attempt_id)
    if attempt.paper:
        return Paper.model_validate(attempt.paper).titles
    # As its student saw them in revision 0001. Other words would have its score sent again.
    return {each.question: f"Question {each.name}" for each in attempt.responses}
