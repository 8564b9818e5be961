"""Output files that are whole or untouched, and marking that can be resumed."""

import fcntl
import hashlib
import os
import shutil
import stat
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from grader.classroom.regrade.results import is_results_line
from grader.errors import GraderError
from grader.syntax import jsonio
from tasks.errors import CannotRunError

STANDARD = Path("-")
# Gives a temporary folder, which only streams need.
Scratch = Callable[[], Path]


def is_stream(path: Path) -> bool:
    return path == STANDARD or (path.exists() and not path.is_file() and not path.is_dir())


def seekable(path: Path, scratch: Scratch) -> Path:
    """The file itself, or a copy of a stream, since input is read more than once."""
    if not is_stream(path):
        path.open("rb").close()
        return path

    copy = scratch() / "input"
    source = sys.stdin.buffer if path == STANDARD else path.open("rb")
    with source, copy.open("wb") as target:
        shutil.copyfileobj(source, target)
    return copy


def check_outputs(outputs: Sequence[Path], inputs: Sequence[Path]) -> None:
    for index, path in enumerate(outputs):
        if path.is_dir():
            raise CannotRunError(f"{path} is a folder, not a file.")
        if path.suffix.lower() in (".xlsx", ".xls", ".ods"):
            raise CannotRunError(f"{path} would not be a workbook. Name it {path.stem}.csv.")
        if is_stream(path):
            continue
        folder = path.resolve().parent
        if not folder.is_dir() or not os.access(folder, os.W_OK):
            raise CannotRunError(f"{path} cannot be written: its folder is missing or read-only.")
        for other in inputs:
            if _same_file(path, other):
                raise CannotRunError(
                    f"{path} is an input, and would be overwritten. Choose another."
                )
        if any(_same_file(path, other) for other in outputs[:index]):
            raise CannotRunError(f"{path} is named for two outputs.")


def _same_file(first: Path, second: Path) -> bool:
    linked = first.exists() and second.exists() and first.samefile(second)
    return linked or first.resolve() == second.resolve()


def beside(path: Path, suffix: str, scratch: Scratch) -> Path:
    """Where to keep unfinished work for an output."""
    return scratch() / suffix if is_stream(path) else Path(f"{path.resolve()}.{suffix}")


@contextmanager
def replacing(path: Path, scratch: Scratch) -> Iterator[Path]:
    """A file to write, which takes the place of `path` only once it is whole."""
    draft = beside(path, "draft", scratch)
    try:
        yield draft
        if is_stream(path):
            with draft.open("rb") as source:
                if path == STANDARD:
                    shutil.copyfileobj(source, sys.stdout.buffer)
                else:
                    with path.open("wb") as stream:
                        shutil.copyfileobj(source, stream)
        else:
            with draft.open("rb") as written:
                os.fsync(written.fileno())
            if path.exists():
                draft.chmod(stat.S_IMODE(path.stat().st_mode))
            draft.replace(path.resolve())
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def replacing_text(path: Path, scratch: Scratch) -> Iterator[IO[str]]:
    with (
        replacing(path, scratch) as draft,
        draft.open("w", encoding="utf-8", errors="replace", newline="") as file,
    ):
        yield file


def fingerprint(path: Path, *settings: object) -> str:
    with path.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256")
    digest.update(ascii(settings).encode())
    return digest.hexdigest()


class Journal:
    """The results so far, under a first line that says which input and question they are for."""

    def __init__(self, path: Path, work: str) -> None:
        self.path = path
        self.header = jsonio.dumps({"format": 1, "unfinished": work}) + b"\n"
        self.file: IO[bytes] = path.open("a+b", buffering=0)
        try:
            fcntl.flock(self.file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise CannotRunError(f"Another run is writing {path}.") from None
        self.rows, size = self._intact()
        self.file.truncate(size)
        if not size:
            self._write(self.header)

    def _intact(self) -> tuple[int, int]:
        """How many rows, and bytes, can be kept. A crash may have torn the last line."""
        with self.path.open("rb") as file:
            if file.readline(1000) != self.header:
                return 0, 0

            rows = 0
            size = len(self.header)
            for line in file:
                try:
                    if not line.endswith(b"\n") or not is_results_line(jsonio.loads(line)):
                        break
                except GraderError:
                    break
                rows += 1
                size += len(line)
        return rows, size

    def append(self, lines: Sequence[bytes]) -> None:
        self._write(b"".join(lines))
        self.rows += len(lines)

    def _write(self, data: bytes) -> None:
        while data:
            data = data[self.file.write(data) :]

    def lines(self) -> Iterator[bytes]:
        with self.path.open("rb") as file:
            file.readline()
            yield from file

    def close(self) -> None:
        self.file.close()
        if not self.rows:
            self.path.unlink(missing_ok=True)
