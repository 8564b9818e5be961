"""Backing up the record, and erasing from it."""

import os
import subprocess
from pathlib import Path

from sqlalchemy import delete, func, or_, select, text

from tasks.course.database import Database
from tasks.course.tables import Course, Person
from tasks.errors import CannotRunError


def back_up(database: Database, path: Path) -> None:
    """One moment's copy, while the service runs: a SQLite file, or pg_dump's custom format."""
    try:
        path.touch(0o600, exist_ok=False)
    except FileExistsError:
        raise CannotRunError(f"{path} already exists. Give a new name.") from None
    try:
        if database.is_sqlite:
            with database.engine.connect() as connection:
                connection.execute(text("VACUUM INTO :path"), {"path": str(path.resolve())})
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


def find_student(database: Database, who: str, course: int | None) -> list[tuple[Person, Course]]:
    """By email or the LMS's user id, in one course or all."""
    query = select(Person, Course).join(Course)
    query = query.where(or_(Person.lms_id == who, func.lower(Person.email) == who.lower()))
    with database.reading() as db:
        found = list(db.execute(query.where(Course.id == course) if course else query).tuples())
    if not found or not who:
        raise CannotRunError(f"Nobody has the email or user id {who!r}.")
    if len({(each.registration_id, person.lms_id) for person, each in found}) > 1:
        raise CannotRunError(f"Several people are known as {who!r}. Add --course.")
    return found


def erase(database: Database, table: type[Person] | type[Course], ids: list[int]) -> None:
    with database.writing() as db:
        db.execute(delete(table).where(table.id.in_(ids)))
    if database.is_sqlite:
        with database.engine.connect() as connection:
            connection.execute(text("PRAGMA wal_checkpoint(TRUNCATE)"))
