"""Writing to a terminal."""

import os
import re
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_SPARSE_SECONDS = 10


def printable(text: object) -> str:
    """Text from a file, with nothing that a terminal would act on."""
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], str(text))


def one_line(text: object) -> str:
    return printable(text).replace("\n", "\\n")


def say(text: str) -> None:
    print(printable(text), file=sys.stderr, flush=True)


def emit(data: bytes) -> None:
    sys.stdout.buffer.write(data + b"\n")
    sys.stdout.buffer.flush()


def explain(error: Exception) -> bool:
    """Say why the command could not run. False for what can only be our own bug."""
    import redis

    from grader.errors import FileError, GraderError
    from tasks.errors import CannotRunError
    from tasks.settings import without_login

    if isinstance(error, redis.RedisError):
        url = without_login(os.environ.get("GRADER_REDIS_URL", ""))
        where = f" at {url}" if url else ""
        say(f"Error: Redis{where} cannot be used: {error}")
    elif isinstance(error, OSError):
        where = f"{error.filename}: " if error.filename else ""
        say(f"Error: {where}{error.strerror or error}")
    elif isinstance(error, CannotRunError | FileError | GraderError):
        say(f"Error: {error}")
    elif type(error).__module__ == "sqlalchemy.exc":
        say(f"Error: The database cannot be used: {getattr(error, 'orig', error)}")
    else:
        return False
    return True


@contextmanager
def progress(label: str, done: int, total: int | None) -> Iterator[Callable[[int], None]]:
    """Gives a function to call with each number of rows finished."""
    if not sys.stderr.isatty():
        yield _sparse(label, done, total)
        return
    from rich import progress as p
    from rich.console import Console

    columns = (p.TextColumn(label), p.BarColumn(), p.MofNCompleteColumn())
    timing = (p.TextColumn("{task.fields[rate]:,.0f}/s"), p.TimeRemainingColumn())
    with p.Progress(*columns, *timing, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task(label, total=total, completed=done, rate=0)

        def advance(rows: int) -> None:
            bar.update(task, advance=rows, rate=bar.tasks[0].speed or 0)

        yield advance


def _sparse(label: str, done: int, total: int | None) -> Callable[[int], None]:
    started = said = time.monotonic()
    first = done

    def advance(rows: int) -> None:
        nonlocal done, said
        done += rows
        if time.monotonic() - said > _SPARSE_SECONDS:
            said = time.monotonic()
            about = f" of about {total:,}" if total else ""
            say(f"{label}: {done:,}{about} rows, {(done - first) / (said - started):,.0f} a second")

    return advance
