"""Where a quiz file comes from: the template, an example or an upload."""

import re
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple

from grader.classroom.importers import importing
from grader.classroom.quizzes import bundles
from grader.classroom.quizzes.files import parse_document
from grader.errors import FileError
from tasks.course.columns import storable
from tasks.course.database import CourseError
from tasks.settings import load_settings


class Starter(NamedTuple):
    title: str
    source: str


@cache
def starters() -> dict[str, Starter]:
    """The template and the example quizzes. A wheel has those beside this file."""
    here = files("tasks.service.pages")
    examples = here / "examples"
    folder = examples if examples.is_dir() else Path(__file__).parents[3] / "examples"
    found = {}
    for path in [here / "template.toml", *sorted(folder.iterdir(), key=str)]:
        if not path.name.endswith(".toml"):
            continue
        text = bundles.source_at(Path(str(path)), load_settings().limits.request_bytes)
        data = parse_document(text)
        if "questions" in data or "problems" in data:
            found[path.name] = Starter(data["title"], text)
    return found


def examples() -> dict[str, Starter]:
    return dict(list(starters().items())[1:])


class Upload(NamedTuple):
    source: str
    # What an import left out or dropped.
    report: Sequence[str] = ()


def uploaded(data: bytes) -> Upload:
    """A quiz file, a zip with its figures, or another system's questions."""
    limits = load_settings().limits
    if re.match(rb"(?s).{0,500}<svg\b", data) and b"<quiz" not in data and b"answer" not in data:
        raise CourseError("That is a picture. Add it to a problem, under Figures.", 400)
    try:
        files = importing.files_in("upload", data)
        if not importing.are_questions(files):
            return Upload(_as_source(bundles.source_in(data, limits.request_bytes)))
        found = importing.import_files("Imported questions", files, limits)
    except FileError as error:
        raise CourseError(f"That file cannot be used: {error}".replace("`", ""), 400) from None
    if found.quiz_file is None:
        raise CourseError(f"Nothing could be imported. {' '.join(found.report())}"[:2000], 400)
    return Upload(storable(found.quiz_file), [found.summary(), *found.report()])


def _size_of_figures(text: str) -> int:
    """They have a limit of their own."""
    with suppress(FileError, AttributeError, TypeError):
        return sum(map(len, parse_document(text).get("figures", {}).values()))
    return 0


def _as_source(text: str) -> str:
    if not text.strip():
        raise FileError("it is empty.")
    if "\0" in text:
        raise FileError("it is no quiz file. A picture goes in a zip, with the quiz that shows it.")
    most = load_settings().limits.request_bytes
    if len(text.encode(errors="replace")) > most + _size_of_figures(text):
        raise FileError(f"it is over the limit of {most:,} bytes.")
    # A quiz with a slip in it can be mended here. Anything else must not replace the draft.
    if not re.search(r"\b(answer|questions|problems)\b\"?\s*[=:\]]", text):
        raise FileError("it is no quiz file, as it has no questions.")
    return storable(text.replace("\r\n", "\n").replace("\r", "\n"))
