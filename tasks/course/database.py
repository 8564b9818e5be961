"""Opening the database, and its transactions."""

import hashlib
import json
import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from sqlalchemy import URL, create_engine, event, make_url, text
from sqlalchemy.exc import ArgumentError, DBAPIError, InterfaceError, OperationalError
from sqlalchemy.exc import TimeoutError as NoConnectionError
from sqlalchemy.orm import Session

from grader.errors import FileError
from grader.syntax import jsonio
from tasks.course.seals import notice_a_restore
from tasks.errors import CannotRunError
from tasks.settings import Settings

# The database is away. That passes, and is no row's fault.
OUTAGES = (OperationalError, InterfaceError, NoConnectionError)
SQLITE_NAME = "course.sqlite3"
_SQLITE_SETUP = ("journal_mode=WAL", "synchronous=FULL", "foreign_keys=ON", "secure_delete=ON")


class CourseError(Exception):
    """A refusal, in words for the person who asked."""

    def __init__(self, message: str, status: int = 409) -> None:
        super().__init__(message)
        self.status = status

    def __reduce__(self) -> tuple[Any, ...]:
        """It may have to cross from a helper process."""
        return CourseError, (str(self), self.status)


class Database:
    def __init__(self, url: URL) -> None:
        self.is_sqlite = url.get_backend_name() == "sqlite"
        self.engine = create_engine(
            url,
            pool_size=10,
            max_overflow=50,
            pool_pre_ping=not self.is_sqlite,
            connect_args={"timeout": 60} if self.is_sqlite else {"connect_timeout": 10},
            json_serializer=lambda value: jsonio.dumps(value).decode(),
            json_deserializer=json.loads,
            # Or an error's text would put students' work in the log.
            hide_parameters=True,
        )
        # SQLite has one writer, and its own way of waiting is to sleep.
        self._writer = threading.Lock() if self.is_sqlite else nullcontext()
        if self.is_sqlite:
            event.listen(self.engine, "connect", _set_up_sqlite)

    @cached_property
    def identity(self) -> str:
        """The same for services that share it. Others may share only their Redis."""
        return hashlib.sha256(str(self.engine.url).encode()).hexdigest()[:16]

    def __reduce__(self) -> tuple[Any, ...]:
        """A helper process that is handed one connects for itself."""
        return _connected, (self.engine.url,)

    @contextmanager
    def reading(self) -> Iterator[Session]:
        """Every query in the block sees the record as it was at one moment."""
        with Session(self.engine, autoflush=False) as db:
            if self.is_sqlite:
                db.execute(text("BEGIN"))
            else:
                db.connection(execution_options={"isolation_level": "REPEATABLE READ"})
            yield db

    @contextmanager
    def writing(self) -> Iterator[Session]:
        """One transaction, committed if the block ends without an error."""
        with self._writer, Session(self.engine, expire_on_commit=False) as db, db.begin():
            if self.is_sqlite:
                db.execute(text("BEGIN IMMEDIATE"))
            yield db

    @contextmanager
    def writing_alone(self) -> Iterator[Session]:
        """For making rows that may not exist yet, and so cannot be locked."""
        with self.writing() as db:
            if not self.is_sqlite:
                db.execute(text("SELECT pg_advisory_xact_lock(hashtext('grader'))"))
            yield db

    def migrate(self) -> None:
        """In one transaction, so a failure leaves the database as it was."""
        # Helper processes have no need of these, which are slow to import.
        from alembic import command
        from alembic.config import Config
        from alembic.util import CommandError

        with self.writing_alone() as db:
            config = Config(attributes={"connection": db.connection()})
            config.set_main_option("script_location", "tasks.course:migrations")
            try:
                command.upgrade(config, "head")
            except CommandError:
                raise CannotRunError("The database is from a later release. Upgrade.") from None
            notice_a_restore(db)


@cache
def _connected(url: URL) -> Database:
    return Database(url)


def _set_up_sqlite(connection: Any, _: Any) -> None:
    connection.isolation_level = None
    for setting in _SQLITE_SETUP:
        connection.execute(f"PRAGMA {setting}")


def sqlite_in(data: Path) -> URL:
    data.mkdir(0o700, parents=True, exist_ok=True)
    return URL.create("sqlite", database=str(data.resolve() / SQLITE_NAME))


def _make_private(path: Path) -> None:
    """It holds marks and the private key. SQLite gives new files beside it the same mode."""
    if not path.exists():
        path.touch(0o600)
    for suffix in ("", "-wal", "-shm", "-journal"):
        with suppress(FileNotFoundError):
            Path(f"{path.resolve()}{suffix}").chmod(0o600)


def database_url(settings: Settings, data: Path) -> URL:
    if settings.database_url is None:
        return sqlite_in(data)
    try:
        url = make_url(settings.database_url.get_secret_value())
    except (ArgumentError, ValueError):
        url = URL.create("unreadable")
    if url.get_backend_name() in ("postgres", "postgresql"):
        return url.set(drivername="postgresql+psycopg")
    if url.get_backend_name() == "sqlite" and url.database:
        return url
    raise CannotRunError("GRADER_DATABASE_URL must start with postgresql:// or sqlite:///.")


def open_database(url: URL) -> Database:
    """Brings its tables up to date."""
    database = Database(url)
    try:
        if database.is_sqlite:
            _make_private(Path(str(url.database)))
        database.migrate()
    except OSError as error:
        raise CannotRunError(f"{url.database} cannot be kept private: {error.strerror}.") from None
    except DBAPIError as error:
        raise CannotRunError(f"The database cannot be opened: {error.orig}") from None
    except (FileError, LookupError, TypeError, ValueError) as error:
        cause = f"{type(error).__name__}: {error}"
        raise CannotRunError(f"The database was not upgraded, and is as it was. {cause}") from None
    return database
