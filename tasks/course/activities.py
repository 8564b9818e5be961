"""What every command on an activity needs."""

from sqlalchemy.orm import Session

from tasks.course.database import CourseError
from tasks.course.tables import Activity, Event, Version

# The author of events that tell the teacher of a fault.
GRADER = "The grader"


def locked(db: Session, activity: int) -> Activity:
    """Teachers' changes take turns on this. It holds up no student."""
    return db.get_one(
        Activity, activity, with_for_update={"key_share": True}, populate_existing=True
    )


def published(db: Session, activity: Activity) -> Version:
    if not activity.version:
        raise CourseError("This activity has no quiz yet. Please come back later.", 404)
    return db.get_one(Version, (activity.id, activity.version))


def with_source(db: Session, activity: Activity) -> Version:
    """The published version, for use after the session has ended."""
    version = published(db, activity)
    db.refresh(version, ["source"])
    return version


def title_of(db: Session, activity: Activity) -> str:
    return activity.link_title or published(db, activity).title


def note(
    db: Session,
    activity: int,
    author: str,
    text: str,
    work: int | None = None,
    likeness: str | None = None,
) -> None:
    db.add(Event(activity_id=activity, author=author, text=text, work_id=work, likeness=likeness))
