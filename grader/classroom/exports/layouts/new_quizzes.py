"""Student Analysis, from Canvas's New Quizzes. Each item has five columns, and essays are HTML."""

import re

from grader.classroom.exports import fields
from grader.classroom.exports.layouts.base import ExportQuestion, Headings, Layout
from grader.classroom.exports.sheets import Cells
from grader.errors import FileError


class CanvasNewQuizzes(Layout):
    HEADINGS = {
        "name": ("name",),
        "canvas_id": ("id",),
        "id_number": ("sisid",),
        "section": ("sectionnames",),
        "started": ("submitted",),
        "attempt": ("attempt",),
        "total": ("overallscore",),
        "out_of": ("pointspossible",),
    }
    lms = "canvas"

    @classmethod
    def matches(cls, headings: Headings) -> bool:
        return bool(headings.named("itemid") and headings.named("earnedpoints"))

    def questions(self) -> list[ExportQuestion]:
        found = []
        kinds, marks = self.headings.named("itemtype"), self.headings.named("earnedpoints")
        for k in self.headings.named("itemid"):
            if k + 1 not in kinds or k + 3 not in marks:
                raise FileError(f"Column {k + 1} starts an item whose columns have been moved.")
            ids = sorted({cells[k].strip() for _, cells in self.sheet.rows()} - {""})
            if ids[1:]:
                raise FileError(f"Column {k + 1} holds several items: {', '.join(ids[:5])}.")
            labels = (*ids, self.headings.cells[k + 2].strip())
            found.append(ExportQuestion(labels, k + 2, earned=k + 3))
        return found

    def is_given(self, question: ExportQuestion, cells: Cells) -> bool:
        return bool("".join(cells[question.response - 2 : question.response + 2]).strip())

    def field(self, text: str, count: int | None) -> fields.Field:
        return fields.from_html(text) if re.match(r"<(?:p|div|span|pre|table)\b", text) else text
