"""A regrade is marked aside and shown. Applying or undoing it then changes one row."""

from collections.abc import Iterable
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import delete, func, select, update
from sqlalchemy.orm import Session

from tasks.course import records
from tasks.course.activities import GRADER, locked, note, published
from tasks.course.database import CourseError, Database
from tasks.course.gradebook import in_activity, touch
from tasks.course.maths import Maths
from tasks.course.policy.effects import Effect, effects, fingerprint
from tasks.course.policy.lineage import Ruling
from tasks.course.policy.saving import State
from tasks.course.tables import Activity, Attempt, Marking, Regrade, RegradeState

UNAPPLIED = (RegradeState.RUNNING, RegradeState.READY)
_DELETED_AT_ONCE = 2000


class Choice(NamedTuple):
    regrade: int
    # The fingerprint of what the teacher was shown.
    previewed: str
    never_lower: bool = False


class PreviewChangedError(CourseError):
    def __init__(self) -> None:
        super().__init__("Marks have changed since that preview, so nothing was applied.")


def latest(db: Session, activity: int, *statuses: RegradeState) -> Regrade | None:
    query = select(Regrade).filter_by(activity_id=activity).where(Regrade.status.in_(statuses))
    return db.scalar(query.order_by(Regrade.id.desc()).limit(1))


def drop_unapplied(db: Session, activity: int) -> None:
    unapplied = (Regrade.activity_id == activity, Regrade.status.in_(UNAPPLIED))
    db.execute(update(Regrade).where(*unapplied).values(status=RegradeState.DROPPED))


def start(db: Session, activity_id: int, rulings: Iterable[Ruling] = ()) -> None:
    activity = locked(db, activity_id)
    published(db, activity)
    drop_unapplied(db, activity_id)

    marked = select(func.count(Attempt.id)).filter_by(activity_id=activity_id, state=State.MARKED)
    regrade = Regrade(
        activity_id=activity_id,
        version=activity.version,
        status=RegradeState.RUNNING,
        rulings=[list(each) for each in rulings],
        total=db.scalar(marked),
    )
    db.add(regrade)


def effects_of(db: Session, activity: Activity, regrade: int) -> list[Effect]:
    applied = records.applied_regrades(db, activity.id)
    students = records.submitted(db, activity, [*applied, regrade])
    return effects(students, activity.rules.counting, applied, regrade)


def current_fingerprint(database: Database, activity: int, regrade: int) -> str:
    with database.reading() as db:
        return fingerprint(effects_of(db, db.get_one(Activity, activity), regrade))


def apply(
    database: Database,
    maths: Maths,
    activity: int,
    choice: Choice,
    author: str,
    now: datetime,
) -> None:
    with database.reading() as db:
        _ready(db, activity, choice.regrade)
    if maths(current_fingerprint, database, activity, choice.regrade) != choice.previewed:
        raise PreviewChangedError

    with database.writing() as db:
        locked(db, activity)
        regrade = _ready(db, activity, choice.regrade)
        regrade.status = RegradeState.APPLIED
        regrade.never_lower = choice.never_lower
        touch(db, now, in_activity(activity))

        how = ", never lowering a mark" if choice.never_lower else ""
        note(db, activity, author, f"Regraded by version {regrade.version}{how}.")


def _ready(db: Session, activity: int, regrade_id: int) -> Regrade:
    regrade = latest(db, activity, RegradeState.READY)
    if regrade is None or regrade.id != regrade_id:
        raise CourseError(
            "This preview is out of date, or was already applied. Open Regrade again."
        )
    return regrade


def undo(db: Session, activity: int, regrade_id: int, author: str, now: datetime) -> None:
    locked(db, activity)
    regrade = latest(db, activity, RegradeState.APPLIED)
    if regrade is None or regrade.id != regrade_id:
        raise CourseError("Only the last regrade can be undone, and only once.")
    regrade.status = RegradeState.UNDONE
    drop_unapplied(db, activity)
    touch(db, now, in_activity(activity))
    note(db, activity, author, f"Undid the regrade by version {regrade.version}.")


def give_up(database: Database, regrade_id: int) -> None:
    with database.writing() as db:
        regrade = db.get(Regrade, regrade_id, with_for_update={"key_share": True})
        if regrade and regrade.status is RegradeState.RUNNING:
            regrade.status = RegradeState.DROPPED
            words = "A regrade could not be finished. No mark changed."
            note(db, regrade.activity_id, GRADER, words)


def clear_dropped(database: Database) -> bool:
    """Deletes a few of the markings that never came to count. True if there were any."""
    dropped = select(Regrade.id).filter_by(status=RegradeState.DROPPED)
    query = select(Marking.id).where(Marking.regrade_id.in_(dropped)).limit(_DELETED_AT_ONCE)
    with database.reading() as db:
        ids = db.scalars(query).all()
    if ids:
        with database.writing() as db:
            db.execute(delete(Marking).where(Marking.id.in_(ids)))
    return bool(ids)
