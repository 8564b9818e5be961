"""Student Analysis, from Canvas's Classic Quizzes."""

import re

from grader.classroom.exports import fields
from grader.classroom.exports.layouts.base import ExportQuestion, Headings, Layout, number_in
from grader.classroom.exports.sheets import Cells
from grader.syntax import brackets

_QUESTION = r"(\d+) ?:(?: .*)?"


class CanvasClassic(Layout):
    HEADINGS = {
        "name": ("name",),
        "canvas_id": ("id",),
        "id_number": ("sis id",),
        "section": ("section",),
        "section_id": ("section id", "n correct"),
        "started": ("submitted",),
        "attempt": ("attempt",),
        "total": ("score",),
    }
    lms = "canvas"
    newest_first = True

    @classmethod
    def matches(cls, headings: Headings) -> bool:
        places = cls.places(headings).keys()
        is_known = "section_id" in places or {"name", "canvas_id"} <= places
        return is_known and bool(_questions(headings))

    def questions(self) -> list[ExportQuestion]:
        found = []
        cells = [*self.headings.cells, ""]
        questions = _questions(self.headings)
        others = {*self.at.values(), *self.headings.named("n correct"), *dict(questions)}
        for k, label in questions:
            # The next column has the marks, under the question's points, unless it was deleted.
            points = number_in(cells[k + 1])
            earned = None if k + 1 in others or k + 2 == len(cells) else k + 1
            found.append(ExportQuestion((label, cells[k].strip()), k, earned=earned, points=points))
        return found

    def is_given(self, question: ExportQuestion, cells: Cells) -> bool:
        """One of a group that was not drawn has neither a response nor points."""
        if question.earned is None:
            return True
        return bool(cells[question.response].strip() or cells[question.earned].strip())

    def field(self, text: str, count: int | None) -> fields.Field:
        if count == 1 or _is_typed_whole(text):
            return text
        blanks = [blank.replace("\\,", ",") for blank in re.split(r"(?<!\\),", text)]
        return blanks if any(map(str.strip, blanks)) else ""


def _questions(headings: Headings) -> list[tuple[int, str]]:
    found = (re.fullmatch(_QUESTION, " ".join(cell.split())) for cell in headings.cells)
    return [(k, match[1]) for k, match in enumerate(found) if match]


def _is_typed_whole(text: str) -> bool:
    """As opposed to several blanks, which Canvas joins with commas."""
    if fields.holds_an_array(text) or "," not in text or "\\begin" in text:
        return True
    if brackets.groups(text) is None:
        return text[0] == "[" and text[-1] in "])"
    return len(brackets.split(text, ",")) == 1 or ";" in text
