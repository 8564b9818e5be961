"""Attempt details, from Brightspace. It has a row for each question of each attempt."""

from grader.classroom.exports import fields
from grader.classroom.exports.layouts.base import ExportQuestion, Headings, Layout, number_in
from grader.classroom.exports.rows import Columns
from grader.classroom.exports.sheets import Cells, Damaged, Sheet

_OF_QUESTION = ("answer", "q text", "score", "out of")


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
        number, *own = (self.headings.named(name)[0] for name in ("q #", *_OF_QUESTION))
        attempts: dict[object, tuple[int, Cells, dict[str, Cells]]] = {}
        for line, cells in sheet.rows():
            key = (self.student(cells), self.get(cells, "attempt"))
            answers = attempts.setdefault(key, (line, cells, {}))[2]
            values = [cells[k] for k in own]
            if (label := cells[number].strip()) in answers:
                values[0] = Damaged("several rows, as a multiple choice has")
            answers[label] = values
        labels = list(
            dict.fromkeys(label for *_, answers in attempts.values() for label in answers if label)
        )
        width = len(sheet.header)
        self._questions = [
            ExportQuestion(
                (label, f"Q{label}", f"Q # {label}", f"Question {label}"),
                k,
                k + 1,
                None,
                k + 2,
                k + 3,
            )
            for label, k in zip(labels, range(width, width + 4 * len(labels), 4), strict=True)
        ]
        rows = [
            (
                line,
                cells[:width]
                + [cell for label in labels for cell in answers.get(label, [""] * 4)]
                + cells[width:],
            )
            for line, cells, answers in attempts.values()
        ]
        header = sheet.header + [
            heading for label in labels for heading in (f"Q{label}", "", "", "")
        ]
        self.sheet = Sheet(header, lambda: iter(rows), len(rows), sheet.is_unicode)
        self.headings = Headings(header)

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
