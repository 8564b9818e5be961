"""Any file of submissions, as rows."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from grader.classroom.decoding import read_lines
from grader.classroom.exports.fields import FieldReader
from grader.classroom.exports.layouts import Columns, header_score, read_sheet
from grader.classroom.exports.records import read_records
from grader.classroom.exports.rows import Row, Source
from grader.classroom.exports.sheets import read_csv, read_xlsx
from grader.classroom.quizzes.files import Question
from grader.classroom.quizzes.notation import as_response
from grader.errors import FileError, GraderError
from grader.limits import Limits

_KEYS = ("id", "response", "answer", "params")


def read_submissions(
    path: Path, question: Question | None, columns: Columns, limits: Limits
) -> Source:
    with path.open("rb") as file:
        magic = file.read(4)
    looks_like_header = partial(header_score, columns=columns)
    if magic == b"PK\x03\x04":
        return read_sheet(read_xlsx(path, looks_like_header), question, columns, limits)
    if magic == b"\xd0\xcf\x11\xe0":
        raise FileError(f"{path} is an old or encrypted Excel file. Save it as xlsx or CSV.")
    suffix = path.suffix.lower()
    first = next(filter(str.strip, read_lines(path)), "{").lstrip()[0]
    is_json = suffix in (".jsonl", ".ndjson", ".json") or first == "{"
    if is_json or (first == "[" and suffix not in (".csv", ".tsv")):
        lines = _count_lines(path) if first == "{" else None
        return Source(_json_rows(path, question, columns, limits), estimate=lines)
    return read_sheet(read_csv(path, looks_like_header), question, columns, limits)


def _count_lines(path: Path) -> int:
    with path.open("rb") as file:
        return sum(block.count(b"\n") for block in iter(lambda: file.read(1 << 20), b""))


def _json_rows(
    path: Path, question: Question | None, columns: Columns, limits: Limits
) -> Iterator[Row]:
    for number, record in read_records(path):
        if not isinstance(record, dict | GraderError):
            record = GraderError("invalid_request", "A request must be a JSON object.")
        if isinstance(record, GraderError):
            yield Row(number, anonymous=True, reply={"error": record.as_json()})
            continue
        if "response" not in record:
            record |= {
                k.strip().lower(): v for k, v in record.items() if k.strip().lower() in _KEYS
            }
        identifier = record.get(columns.id or "id")
        anonymous = identifier is None
        identifier = number if anonymous else identifier
        try:
            request = _request(record, question, columns, limits) if question else record
            yield Row(identifier, request, anonymous=anonymous)
        except GraderError as error:
            yield Row(identifier, reply={"error": error.as_json()}, anonymous=anonymous)


def _request(record: dict[str, Any], question: Question, columns: Columns, limits: Limits) -> Any:
    """The question's answer and parameters replace any that the record has."""
    keys = columns.responses or ["response"]
    for key in keys:
        if key not in record:
            raise GraderError("invalid_request", f"The request has no `{key}`.")
    if len(keys) == 1:
        return question.request(*as_response(record[keys[0]], question, limits))
    fields = ["" if record[key] is None else str(record[key]) for key in keys]
    return FieldReader(question, limits, False, True).request(fields)
