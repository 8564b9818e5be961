"""What a layout says about a sheet: its questions, and whose each attempt is."""

import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import datetime
from functools import lru_cache
from typing import ClassVar, NamedTuple

from grader.classroom.exports import fields
from grader.classroom.exports.rows import Columns, LmsMark, Student
from grader.classroom.exports.sheets import Cells, Sheet
from grader.errors import FileError

_SUMMARY = re.compile(
    r"(?:grand |overall |class |group )?(?:total|sum|average|mean)s?|gesamtdurchschnitt"
)
_DATES = ("%d %B %Y %I:%M %p", "%d %B %Y %H:%M", "%B %d %Y %I:%M %p", "%Y-%m-%d %H:%M:%S UTC")


def plain(heading: str) -> str:
    return " ".join(re.sub(r"[_\-\u200b\ufeff]", " ", heading).casefold().split()).strip(":* ")


def number_in(text: str) -> float | None:
    """A mark, with a decimal point or comma."""
    text = unicodedata.normalize("NFKC", text).strip()
    is_number = re.fullmatch(r"-?(?:\d+[.,]?\d*|[.,]\d+)(?:[eE][-+]?\d\d?)?", text)
    return float(text.replace(",", ".")) if is_number else None


@lru_cache(maxsize=512)
def _unspaced(names: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(plain(name).replace(" ", "") for name in names))


class Headings:
    def __init__(self, cells: Cells) -> None:
        self.cells = cells
        self.plain = [plain(cell) for cell in cells]
        self._columns: dict[str, list[int]] = {}
        for k, heading in enumerate(self.plain):
            self._columns.setdefault(heading.replace(" ", ""), []).append(k)

    def named(self, *names: str) -> list[int]:
        return [k for name in _unspaced(names) for k in self._columns.get(name, ())]

    def matching(self, pattern: str) -> list[tuple[int, re.Match[str]]]:
        found = (re.fullmatch(pattern, heading) for heading in self.plain)
        return [(k, match) for k, match in enumerate(found) if match]

    def listed(self, indices: Sequence[int] | None = None) -> str:
        cells = self.cells if indices is None else [self.cells[k] for k in indices]
        return "".join(f"\n  {cell.strip()[:90]!r}" for cell in cells if cell.strip())

    def one(self, name: str, option: str) -> int:
        found = self.named(name)
        if len(found) > 1:
            raise FileError(
                f"{option} {name!r} fits {len(found)} columns. Give them different names."
            )
        if not found:
            raise FileError(f"{option} {name!r} is not a column. The columns are:{self.listed()}")
        return found[0]


class ExportQuestion(NamedTuple):
    # What a lecturer may call it. The first is its name.
    labels: tuple[str, ...]
    # The columns of its response, its text, its right answer, and the LMS's mark and maximum.
    response: int
    text: int | None = None
    right_answer: int | None = None
    earned: int | None = None
    out_of: int | None = None
    # The maximum, if the heading has it.
    points: float | None = None

    @property
    def name(self) -> str:
        return self.labels[0]


class SheetAttempt(NamedTuple):
    number: int
    cells: Cells
    # Why it is not to be marked.
    skipped: str = ""


class Layout:
    # From each meaning to the headings that it may have.
    HEADINGS: ClassVar[Mapping[str, tuple[str, ...]]] = {}
    lms = ""
    newest_first = False
    # Whether a question's cells may each have a column of their own.
    has_cell_columns = False

    @classmethod
    def places(cls, headings: Headings) -> dict[str, int]:
        found = {meaning: headings.named(*names) for meaning, names in cls.HEADINGS.items()}
        return {meaning: indices[0] for meaning, indices in found.items() if indices}

    @classmethod
    def matches(cls, headings: Headings) -> bool:
        raise NotImplementedError

    def __init__(self, sheet: Sheet, columns: Columns) -> None:
        self.sheet = sheet
        self.headings = Headings(sheet.header)
        self.at = self.places(self.headings)
        self.id_column = (
            None if columns.id is None else self.headings.one(columns.id, "--id-column")
        )

    def questions(self) -> list[ExportQuestion]:
        raise NotImplementedError

    def attempts(self) -> Iterator[SheetAttempt]:
        for number, cells in self.sheet.rows():
            yield SheetAttempt(number, cells, self.why_skipped(cells))

    def why_skipped(self, cells: Cells) -> str:
        label = plain(next(filter(str.strip, cells), ""))
        if not _SUMMARY.fullmatch(label):
            return ""
        # Sum and Mean are also people's names, so a row with a response or an id is kept.
        has_id = any(plain(given) not in ("", label) for given in self.student(cells).ids)
        responses = (cells[question.response].strip() for question in self.questions())
        return "" if has_id or any(responses) else "This is a summary row, not a student's."

    def get(self, cells: Cells, meaning: str) -> str:
        return cells[self.at[meaning]].strip() if meaning in self.at else ""

    def student(self, cells: Cells) -> Student:
        names = (self.get(cells, "last"), self.get(cells, "first"))
        return Student(
            name=", ".join(filter(None, names)) or self.get(cells, "name"),
            email=self.get(cells, "email"),
            id_number=self.get(cells, "id_number"),
            username=self.get(cells, "username"),
            canvas_id=self.get(cells, "canvas_id"),
            section=self.get(cells, "section"),
        )

    def identifier(self, cells: Cells, student: Student) -> str:
        if self.id_column is not None:
            return cells[self.id_column].strip()
        return (
            student.id_number
            or student.email
            or student.canvas_id
            or student.username
            or student.name
        )

    def when(self, cells: Cells) -> float | None:
        if (attempt := number_in(self.get(cells, "attempt"))) is not None:
            return attempt

        text = " ".join(self.get(cells, "started").replace(",", " ").split())
        if not text:
            return None

        for style in ("", *_DATES):
            with suppress(ValueError):
                date = datetime.strptime(text, style) if style else datetime.fromisoformat(text)
                return (date.replace(tzinfo=None) - datetime.min).total_seconds()
        return None

    def is_given(self, question: ExportQuestion, cells: Cells) -> bool:
        return True

    def field(self, text: str, count: int | None) -> fields.Field:
        """A field's boxes, where the answer has `count` cells, if that is known."""
        return fields.unpacked(text)

    def damage(self, text: str, answer: str, cells: Cells) -> str:
        """What the download itself seems to have done to a response."""
        return ""

    def lms_mark(self, question: ExportQuestion, cells: Cells) -> LmsMark:
        earned = None if question.earned is None else number_in(cells[question.earned])
        out_of = None if question.out_of is None else number_in(cells[question.out_of])
        return LmsMark(earned, question.points if out_of is None else out_of)

    def lms_marks(self, questions: Sequence[ExportQuestion], cells: Cells) -> dict[str, LmsMark]:
        """For those that the student was given."""
        given = (question for question in questions if self.is_given(question, cells))
        return {question.name: self.lms_mark(question, cells) for question in given}

    def total(self, cells: Cells) -> float | None:
        return number_in(self.get(cells, "total"))

    def out_of(self) -> float | None:
        """What the whole quiz is marked out of."""
        totals = []
        questions = self.questions()
        for _, cells, skipped in self.attempts():
            maxima = [self.lms_mark(q, cells).out_of for q in questions if self.is_given(q, cells)]
            if (stated := number_in(self.get(cells, "out_of"))) is not None:
                return stated
            if not skipped and None in maxima:
                return None
            totals.append(sum(filter(None, maxima)))
        return max(totals, default=0) or None
