"""Attempt details, from Brightspace. It has a row for each question of each attempt."""

from typing import NamedTuple

from grader.classroom.exports import fields
from grader.classroom.exports.layouts.base import ExportQuestion, Headings, Layout, number_in
from grader.classroom.exports.rows import Columns
from grader.classroom.exports.sheets import Cells, Damaged, Sheet

_OF_QUESTION = ("answer", "q text", "score", "out of")


class _Attempt(NamedTuple):
    # Its first row, and that row's number.
    line: int
    cells: Cells
    # The four cells of each of its questions, by label.
    questions: dict[str, Cells]


class Brightspace(Layout):
    HEADINGS = {
        "last": ("lastname",),
        "first": ("firstname",),
        "id_number": ("org defined id",),
        "username": ("username",),
        "attempt": ("attempt #",),
        "completed": ("attempt end",),
    }

    @classmethod
    def matches(cls, headings: Headings) -> bool:
        return all(headings.named(name) for name in ("q #", "attempt #", *_OF_QUESTION))

    def __init__(self, sheet: Sheet, columns: Columns) -> None:
        """Each attempt becomes one row, with four more columns for each question."""
        super().__init__(sheet, columns)
        attempts = self._gathered(sheet)
        every_label = (label for attempt in attempts for label in attempt.questions)
        labels = list(dict.fromkeys(filter(None, every_label)))

        header = list(sheet.header)
        self._questions = []
        for label in labels:
            k = len(header)
            names = (label, f"Q{label}", f"Q # {label}", f"Question {label}")
            self._questions.append(ExportQuestion(names, k, text=k + 1, earned=k + 2, out_of=k + 3))
            header += [f"Q{label}", "", "", ""]

        rows = []
        width = len(sheet.header)
        for line, cells, questions in attempts:
            added = [cell for label in labels for cell in questions.get(label, [""] * 4)]
            rows.append((line, cells[:width] + added + cells[width:]))

        self.sheet = Sheet(header, lambda: iter(rows), len(rows), sheet.is_unicode)
        self.headings = Headings(header)

    def _gathered(self, sheet: Sheet) -> list[_Attempt]:
        label_column = self.headings.named("q #")[0]
        own_columns = [self.headings.named(name)[0] for name in _OF_QUESTION]

        attempts: dict[object, _Attempt] = {}
        for line, cells in sheet.rows():
            key = (self.student(cells), self.get(cells, "attempt"))
            attempt = attempts.setdefault(key, _Attempt(line, cells, {}))
            label = cells[label_column].strip()
            own = [cells[k] for k in own_columns]
            if label in attempt.questions:
                own[0] = Damaged("several rows, as a multiple choice has")
            attempt.questions[label] = own
        return list(attempts.values())

    def questions(self) -> list[ExportQuestion]:
        return self._questions

    def why_skipped(self, cells: Cells) -> str:
        is_open = "completed" in self.at and not self.get(cells, "completed")
        return super().why_skipped(cells) or ("The attempt is unfinished." if is_open else "")

    def is_given(self, question: ExportQuestion, cells: Cells) -> bool:
        return any(cells[question.response : question.response + 4])

    def field(self, text: str, count: int | None) -> fields.Field:
        return fields.from_html(text) if text.startswith("<p") else text

    def total(self, cells: Cells) -> float | None:
        return sum(number_in(cells[question.response + 2]) or 0 for question in self._questions)
