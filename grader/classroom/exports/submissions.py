"""Any file of submissions, as rows."""

from pathlib import Path

from grader.classroom.decoding import read_lines
from grader.classroom.exports import lines
from grader.classroom.exports.layouts import open_export
from grader.classroom.exports.rows import Columns, Source
from grader.classroom.exports.sheet_rows import read_export
from grader.classroom.quizzes.quiz import Quiz
from grader.errors import FileError
from grader.limits import Limits


def read_submissions(path: Path, quiz: Quiz | None, columns: Columns, limits: Limits) -> Source:
    if columns.responses and quiz and not quiz.is_single:
        raise FileError("--column is for a question file. In a quiz, give a question its `column`.")
    if not is_json(path):
        return read_export(open_export(path, columns, quiz), quiz, columns, limits)
    with path.open("rb") as file:
        count = sum(block.count(b"\n") for block in iter(lambda: file.read(1 << 20), b""))
    return Source(lines.read_rows(path, quiz, columns, limits), quiz, estimate=count)


def is_json(path: Path) -> bool:
    with path.open("rb") as file:
        if file.read(4) in (b"PK\x03\x04", b"\xd0\xcf\x11\xe0"):
            return False
    suffix = path.suffix.lower()
    first = next(filter(str.strip, read_lines(path)), "{").lstrip()[0]
    is_array = first == "[" and suffix not in (".csv", ".tsv")
    return suffix in (".jsonl", ".ndjson", ".json") or first == "{" or is_array
