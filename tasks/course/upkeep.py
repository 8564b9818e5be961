"""Backing up the record, and erasing from it."""

import os
import sqlite3
import subprocess
import time
from contextlib import closing
from datetime import datetime
from pathlib import Path

from sqlalchemy import delete, func, or_, select, text, update

from tasks.course.database import Database
from tasks.course.gradebook import touch
from tasks.course.tables import (
    Attempt,
    Course,
    Decision,
    Event,
    Member,
    MistakeSearch,
    Response,
    Score,
    Work,
)
from tasks.errors import CannotRunError

_CHECKPOINT_TRIES = 5


def new_private_file(path: Path) -> None:
    try:
        path.touch(0o600, exist_ok=False)
    except FileExistsError:
        raise CannotRunError(f"{path} already exists. Give a new name.") from None


def back_up(database: Database, path: Path) -> None:
    """One moment's copy, while the service runs: a SQLite file, or pg_dump's custom format."""
    new_private_file(path)
    try:
        if database.is_sqlite:
            with database.engine.connect() as connection:
                connection.execute(text("VACUUM INTO :path"), {"path": str(path.resolve())})
            with closing(sqlite3.connect(path)) as copy, copy:
                copy.execute("DELETE FROM seal")
        else:
            _dump_postgres(database, path)
    except BaseException:
        path.unlink()
        raise


def _dump_postgres(database: Database, path: Path) -> None:
    url = database.engine.url
    # The password goes in the environment, since other users can list arguments.
    address = url._replace(drivername="postgresql", password=None).render_as_string()
    environment = {**os.environ, "PGPASSWORD": url.password} if url.password else None
    command = ["pg_dump", "--format=custom", f"--file={path}", f"--dbname={address}"]
    try:
        done = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    except FileNotFoundError:
        raise CannotRunError("Backing up PostgreSQL needs `pg_dump`, from its client.") from None
    if done.returncode:
        raise CannotRunError(f"pg_dump failed: {done.stderr.strip()}")


def find_student(database: Database, who: str, course: int | None) -> list[tuple[Member, Course]]:
    """By email or the LMS's user id, in one course or all."""
    query = select(Member, Course).join(Course)
    query = query.where(or_(Member.lms_id == who, func.lower(Member.email) == who.lower()))
    with database.reading() as db:
        rows = db.execute(query if course is None else query.where(Course.id == course))
        found = [(member, each) for member, each in rows]
    if not found or not who:
        raise CannotRunError(f"Nobody has the email or user id {who!r}.")
    if len({(each.registration_id, member.lms_id) for member, each in found}) > 1:
        raise CannotRunError(f"Several people are known as {who!r}. Add --course.")
    return found


def erase_course(database: Database, course: int) -> None:
    with database.writing() as db:
        db.execute(delete(Course).filter_by(id=course))
    _overwrite_what_was_deleted(database)


def erase_members(database: Database, members: list[int], now: datetime) -> None:
    with database.writing() as db:
        works = select(Work.id).where(Work.member_id.in_(members))
        activities = db.scalars(works.with_only_columns(Work.activity_id)).all()
        # Others may have given the same response since. They keep the mark, without the comment.
        theirs = (Decision.written_for.in_(works), Decision.comment != "")
        shared = Response.likeness.in_(select(Decision.likeness).where(*theirs))
        copied = Response.id.in_(select(Decision.response_id).where(*theirs))
        others = select(Attempt.work_id).join(Response).where(or_(shared, copied))
        others = others.where(Attempt.activity_id.in_(activities))
        db.execute(update(Score).where(Score.work_id.in_(others)).values(comment=""))
        touch(db, now, Score.work_id.in_(others), Score.share.is_not(None), must_send=True)
        db.execute(update(Decision).where(*theirs).values(comment=""))
        db.execute(delete(Member).where(Member.id.in_(members)))
        db.execute(delete(MistakeSearch).where(MistakeSearch.activity_id.in_(activities)))
        for table in (Decision, Event):
            given = select(Response.id).join(Attempt).where(Response.likeness == table.likeness)
            is_still_given = given.where(Attempt.activity_id == table.activity_id).exists()
            about_a_response = (table.activity_id.in_(activities), table.likeness.is_not(None))
            db.execute(delete(table).where(*about_a_response, ~is_still_given))
    _overwrite_what_was_deleted(database)


def _overwrite_what_was_deleted(database: Database) -> None:
    with database.engine.connect().execution_options(isolation_level="AUTOCOMMIT") as connection:
        if not database.is_sqlite:
            connection.execute(text("VACUUM"))
            return
        # Deleted rows are zeroed, but the log still has them. A reader keeps it from emptying.
        for _ in range(_CHECKPOINT_TRIES):
            is_busy, *_ = connection.execute(text("PRAGMA wal_checkpoint(TRUNCATE)")).one()
            if not is_busy:
                return
            time.sleep(0.5)
    raise CannotRunError(
        "The rows are erased, but SQLite's log keeps them until the service stops."
    )
