"""A quiz with its figures: a file with them beside it, a folder or a zip.

Each becomes one text, with the figures in its table `figures`.
"""

import base64
import io
import posixpath
import re
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from grader.classroom.decoding import decode, read_file
from grader.classroom.quizzes.documents import Document
from grader.classroom.quizzes.files import read_quiz
from grader.classroom.quizzes.quiz import Quiz
from grader.classroom.quizzes.schema import QuestionFile, kind_of
from grader.classroom.text.figures import MOST_BYTES, figures_in
from grader.errors import FileError
from grader.limits import Limits

_ZIP = b"PK\x03\x04"


def load_quiz(path: Path, limits: Limits) -> Quiz:
    text = source_at(path, 4 * limits.request_bytes)
    try:
        return read_quiz(text, limits, path.stem)
    except FileError as error:
        raise FileError(f"{path}: {error}") from None


def source_at(path: Path, most_bytes: int) -> str:
    if path.is_dir():
        path /= _the_quiz((each.name for each in path.iterdir()), f"{path}: the folder")
    if path.suffix.lower() == ".zip":
        try:
            return source_in(path.read_bytes(), most_bytes)
        except FileError as error:
            raise FileError(f"{path}: {error}") from None
    folder = path.parent.resolve()

    def beside(name: str) -> bytes | None:
        figure = (folder / name.replace("\0", "")).resolve()
        if not figure.is_relative_to(folder) or not figure.is_file():
            return None
        with figure.open("rb") as file:
            return file.read(MOST_BYTES + 1)

    return _with_figures(read_file(path, most_bytes).text, beside)


def source_in(data: bytes, most_bytes: int) -> str:
    """Of an upload, which may be a zip."""
    if not data.startswith(_ZIP):
        return decode(data).text
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            names = [name for name in archive.namelist() if not name.startswith("__MACOSX/")]
            quiz = _the_quiz(names, "The zip")

            def beside(name: str) -> bytes | None:
                member = posixpath.join(posixpath.dirname(quiz), name)
                return archive.open(member).read(MOST_BYTES + 1) if member in names else None

            if archive.getinfo(quiz).file_size > most_bytes:
                raise FileError(f"The zip's quiz is over the limit of {most_bytes:,} bytes.")
            return _with_figures(decode(archive.read(quiz)).text, beside)
    except (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError) as error:
        raise FileError(f"The zip cannot be opened: {error}.") from None


def as_zip(source: str) -> bytes | None:
    """With each figure as a file. None if it has none. Raises FileError."""
    document = Document(source)
    figures = document.data.get("figures")
    if not isinstance(figures, dict) or kind_of(document.data) is QuestionFile:
        return None
    shown = set(figures_shown_in(document.data))
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        # Any other stays inside the quiz, as it would not be read back.
        as_files = [name for name in figures if name in shown and _is_plain(name)]
        for name in as_files:
            with suppress(ValueError, TypeError):
                archive.writestr(name, base64.b64decode(figures[name]))
                del figures[name]
        if not archive.namelist():
            return None
        if not figures:
            del document.data["figures"]
        archive.writestr("quiz.toml", document.text().encode(errors="replace"))
    return content.getvalue()


def _is_plain(name: str) -> bool:
    """Whether it unpacks inside the zip's own folder, and as a picture."""
    return bool(re.fullmatch(r"(\w[\w .-]*/)*\w[\w .-]*\.(png|jpe?g|svg)", name, re.IGNORECASE))


def figures_shown_in(data: Any) -> list[str]:
    return list(dict.fromkeys(name for text in _texts(data) for name in figures_in(text)))


def _the_quiz(names: Iterable[str], where: str) -> str:
    shown = sorted(name for name in names if not posixpath.basename(name).startswith("."))
    found = [name for name in shown if name.lower().endswith(".toml")]
    found = found or [name for name in shown if name.lower().endswith(".json")]
    if len(found) != 1:
        advice = f" Give one at a time, such as {found[0]}." if found else ""
        raise FileError(f"{where} must hold one quiz file, but has {len(found)}.{advice}")
    return found[0]


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _texts(each)


def _with_figures(source: str, read: Callable[[str], bytes | None]) -> str:
    """Reading the quiz reports whatever is wrong with it, and checking it a missing figure."""
    if "![" not in source:
        return source
    try:
        document = Document(source.replace("\r\n", "\n"))
    except FileError:
        return source
    figures = document.data.get("figures", {})
    if kind_of(document.data) is QuestionFile or not isinstance(figures, dict):
        return source

    found = {}
    size = 0
    for name in figures_shown_in(document.data):
        if data := read(name):
            found[name] = base64.b64encode(data).decode()
            # As they are read, since a small zip can hold very many large files.
            size += len(data)
            if size > MOST_BYTES:
                raise FileError(f"The figures are over the limit of {MOST_BYTES:,} bytes in all.")
    if found:
        document.data["figures"] = figures | found
    return document.text()
