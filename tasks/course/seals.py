"""Telling a database that was restored from one that has been in use all along.

A backup does not know what the LMS was told after it was made. SQLite's is written with no seal.
PostgreSQL's seal is the number of the transaction that wrote it, which a restore changes.
"""

from sqlalchemy import delete, insert, select, text, update
from sqlalchemy.orm import Session

from tasks.course.policy.saving import SPENT
from tasks.course.tables import Attempt, Score, Seal


def notice_a_restore(db: Session) -> None:
    is_sqlite = db.get_bind().dialect.name == "sqlite"
    intact = "true" if is_sqlite else "value = xmin::text"
    if db.scalar(select(Seal.value).where(text(intact))) is not None:
        return
    have_submitted = select(Attempt.work_id).where(Attempt.state.in_(SPENT))
    db.execute(update(Score).where(Score.work_id.in_(have_submitted)).values(is_doubted=True))
    seal(db)


def seal(db: Session) -> None:
    db.execute(delete(Seal))
    db.execute(insert(Seal).values(value=""))
    if db.get_bind().dialect.name != "sqlite":
        db.execute(text("UPDATE seal SET value = xmin::text"))
