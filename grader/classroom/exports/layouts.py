"""Which columns of a sheet mean what, in Moodle's and Canvas's exports and in a plain sheet."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from itertools import chain, islice

from grader.classroom.exports.fields import FieldReader, holds_an_array
from grader.classroom.exports.rows import Row, Source, Student
from grader.classroom.exports.sheets import Cells, Damaged, Sheet
from grader.classroom.quizzes.files import Question
from grader.classroom.quizzes.notation import read_array
from grader.errors import FileError, GraderError
from grader.limits import Limits
from grader.syntax import jsonio

_HEADINGS = {
    "last": ("last name", "surname"),
    "first": ("first name",),
    "name": ("name", "student", "full name"),
    "email": ("email address", "email", "e mail"),
    "id_number": ("id number", "sis id", "sis user id", "student id", "student number"),
    "username": ("username",),
    "id": ("id",),
    "section": ("section",),
    "status": ("status", "state"),
    "started": ("started", "started on", "submitted"),
    "attempt": ("attempt",),
    "n_correct": ("n correct", "section id"),
    "answer": ("answer",),
    "params": ("params",),
}
_RESPONSE = re.compile(r"responses?(?: ?\d.*| \S+)?")
_CANVAS_QUESTION = re.compile(r"(\d+)\s?:(?:\s|$)")
_SUMMARY = re.compile(r"(?:grand |overall |class )?(?:total|sum|average|mean)s?")
_UNFINISHED = ("in progress", "overdue", "never submitted", "not started", "abandoned")
_EARLIER_TRY = "This is an earlier try, not a finished attempt."
_DATES = ("%d %B %Y %I:%M %p", "%d %B %Y %H:%M", "%B %d %Y %I:%M %p", "%Y-%m-%d %H:%M:%S UTC")


@dataclass(frozen=True)
class Columns:
    """What the lecturer said about the columns."""

    responses: Sequence[str] = ()
    id: str | None = None


def _plain(heading: str) -> str:
    return " ".join(re.sub(r"[_\-\u200b\ufeff]", " ", heading).casefold().split()).strip(":* ")


def _named(header: Cells, name: str) -> list[int]:
    found = [k for k, heading in enumerate(header) if _plain(heading) == _plain(name)]
    by_id = (_CANVAS_QUESTION.match(heading.strip()) for heading in header)
    return found or [k for k, match in enumerate(by_id) if match and match[1] == name.strip()]


def _candidates(header: Cells) -> list[int]:
    exact = _named(header, "response")
    moodle = [k for k, heading in enumerate(header) if _RESPONSE.fullmatch(_plain(heading))]
    canvas = [k for k, heading in enumerate(header) if _CANVAS_QUESTION.match(heading.strip())]
    return exact or moodle or canvas


def header_score(cells: Cells, columns: Columns) -> int:
    if columns.responses:
        found = sum(bool(_named(cells, name)) for name in columns.responses)
    else:
        found = len(_candidates(cells))
    known = {name for names in _HEADINGS.values() for name in names}
    recognised = sum(_plain(cell) in known for cell in cells)
    return 2 * found + recognised + 100 if found else recognised * (recognised > 1)


def _listed(header: Cells, indices: Sequence[int]) -> str:
    return "".join(f"\n  {header[k].strip()[:90]!r}" for k in indices if header[k].strip())


def _column(header: Cells, name: str, option: str) -> int:
    found = _named(header, name)
    if len(found) > 1:
        raise FileError(f"{option} {name!r} fits {len(found)} columns. Give them different names.")
    if not found:
        everything = _listed(header, range(len(header)))
        raise FileError(f"{option} {name!r} is not a column. The columns are:{everything}")
    return found[0]


class _Layout:
    def __init__(self, header: Cells, columns: Columns) -> None:
        self.header = header
        self.at = {
            meaning: found[0]
            for meaning, names in _HEADINGS.items()
            if (found := [k for name in names for k in _named(header, name)])
        }
        questions = any(_CANVAS_QUESTION.match(heading.strip()) for heading in header)
        self.name = "plain"
        if questions and ("n_correct" in self.at or {"name", "id"} <= self.at.keys()):
            self.name = "canvas"
        elif "last" in self.at and "id" not in self.at:
            self.name = "moodle"
        self.id_column = None if columns.id is None else _column(header, columns.id, "--id-column")
        self.responses = [_column(header, name, "--column") for name in columns.responses]

    def choose_responses(self, sample: Sequence[Cells], reader: FieldReader | None) -> None:
        found = _candidates(self.header)
        if not found:
            everything = _listed(self.header, range(len(self.header)))
            raise FileError(f"No column holds responses. Name it with --column:{everything}")
        one_per_cell = reader is not None and len(found) == reader.count and self.name != "canvas"
        distinct = len({_plain(self.header[k]) for k in found}) == len(found)
        whole = any(holds_an_array(cells[k].strip()) for cells in sample for k in found)
        if len(found) > 1 and not (one_per_cell and distinct and not whole):
            raise FileError(
                "Several columns could hold the response. Choose with --column, once for each "
                f"cell if each has a column:{_listed(self.header, found)}"
            )
        # Numbered columns keep their meaning when somebody has moved them.
        numbers = [re.fullmatch(r"\D*(\d{1,9})", self.header[k].strip()) for k in found]
        order = [int(number[1]) for number in numbers if number]
        self.responses = (
            [k for _, k in sorted(zip(order, found, strict=False))] if all(numbers) else found
        )

    def get(self, cells: Cells, meaning: str) -> str:
        return cells[self.at[meaning]].strip() if meaning in self.at else ""

    def student(self, cells: Cells) -> Student:
        name = ", ".join(filter(None, (self.get(cells, "last"), self.get(cells, "first"))))
        own_id = self.get(cells, "id")
        chosen = "" if self.id_column is None else cells[self.id_column].strip()
        email = self.get(cells, "email")
        number = self.get(cells, "id_number")
        given = chosen or (own_id if self.name == "plain" else "")
        if "@" in given:
            email = email or given
        elif self.name == "plain" or (self.name == "moodle" and not number):
            number = given or number
        return Student(
            name=name or self.get(cells, "name"),
            email=email,
            id_number=number,
            username=self.get(cells, "username"),
            canvas_id=own_id if self.name == "canvas" else "",
            section=self.get(cells, "section"),
        )

    def identifier(self, cells: Cells, student: Student) -> str:
        if self.id_column is not None:
            return cells[self.id_column].strip()
        if self.name == "plain" and self.get(cells, "id"):
            return self.get(cells, "id")
        known = (student.id_number, student.email, student.canvas_id, student.username)
        return next(filter(None, known), student.name)

    def when(self, cells: Cells) -> float | None:
        with suppress(ValueError):
            return float(self.get(cells, "attempt"))
        text = " ".join(self.get(cells, "started").replace(",", " ").split())
        for style in ("", *_DATES) if text else ():
            with suppress(ValueError):
                date = datetime.strptime(text, style) if style else datetime.fromisoformat(text)
                return (date.replace(tzinfo=None) - datetime.min).total_seconds()
        return None

    def why_skipped(self, cells: Cells) -> str | None:
        status = self.get(cells, "status")
        label = next(filter(None, map(_plain, cells)), "")
        if _SUMMARY.fullmatch(label) and self._is_nobodys(cells, label):
            return "This is a summary row, not a student's."
        if self.name == "moodle" and "status" in self.at and not status:
            return _EARLIER_TRY
        return f"The attempt is unfinished ({status})." if _plain(status) in _UNFINISHED else None

    def _is_nobodys(self, cells: Cells, label: str) -> bool:
        """Sum and Mean are also people's names, so a row with a response or an id is kept."""
        student = self.student(cells)
        ids = (student.id_number, student.email, student.canvas_id, student.username)
        no_id = all(_plain(given) in ("", label) for given in ids)
        return no_id and not any(cells[k].strip() for k in self.responses)


def read_sheet(sheet: Sheet, question: Question | None, columns: Columns, limits: Limits) -> Source:
    layout = _Layout(sheet.header, columns)
    width = len(sheet.header)
    rows = ((number, cells + [""] * (width - len(cells))) for number, cells in sheet.rows)
    head = list(islice(rows, 200))
    is_canvas = layout.name == "canvas"
    reader = FieldReader(question, limits, is_canvas, sheet.is_unicode) if question else None
    if not layout.responses:
        layout.choose_responses([cells for _, cells in head], reader)
    if reader is None and "answer" not in layout.at:
        raise FileError("The sheet has no `answer` column. Name a question file with --question.")
    if reader is not None and len(layout.responses) > reader.count:
        raise FileError(f"There are more --column options than the answer's {reader.count} cells.")
    notes: list[str] = []

    def read_rows() -> Iterator[Row]:
        trying: tuple[str, Student] | None = None
        for number, cells in chain(head, rows):
            student = layout.student(cells)
            identifier = layout.identifier(cells, student)
            skipped = layout.why_skipped(cells)
            if trying and student.name in ("", trying[1].name) and not student.email:
                identifier, student = trying  # Only an attempt's first try says whose it is.
            trying = (identifier, student) if skipped == _EARLIER_TRY else None
            row = Row(identifier or number, student=student, when=layout.when(cells))
            try:
                if skipped:
                    yield row._replace(reply={"skipped": skipped})
                elif fault := _fault(cells, layout, identifier):
                    raise GraderError("damaged_row", f"Row {number} {fault}.")
                else:
                    own = reader or _own_question(layout, cells, limits, sheet.is_unicode)
                    yield row._replace(request=own.request([cells[k] for k in layout.responses]))
            except GraderError as error:
                yield row._replace(reply={"error": error.as_json()})
        if reader and len(reader.seeds) > 1:
            notes.append(
                "STACK gave students different seeds. Check that one answer fits them all."
            )

    return Source(read_rows(), layout.name, notes, sheet.estimate)


def _fault(cells: Cells, layout: _Layout, identifier: str) -> str | None:
    if any(map(str.strip, cells[len(layout.header) :])):
        return "has more fields than the header. A response with a separator in it needs quotes"
    spoilt = any(isinstance(cell, Damaged) and cell.strip() == identifier for cell in cells)
    if spoilt or re.fullmatch(r"\d[.,]\d+E\+\d+", identifier):
        return "has an id that a spreadsheet has changed"
    return None


def _own_question(layout: _Layout, cells: Cells, limits: Limits, is_unicode: bool) -> FieldReader:
    answer, params = layout.get(cells, "answer"), layout.get(cells, "params")
    array = read_array(answer, None, limits)
    question = Question(array[0] if array else answer, jsonio.loads((params or "{}").encode()))
    return FieldReader(question, limits, False, is_unicode)
