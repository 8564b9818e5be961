"""The CSV that the grader's own *Class* page gives."""

from functools import cached_property

from grader.classroom.exports.layouts.base import ExportQuestion, Headings, number_in
from grader.classroom.exports.layouts.plain import Plain
from grader.classroom.exports.sheets import Cells


class ClassSheet(Plain):
    HEADINGS = {**Plain.HEADINGS, "points": ("points",), "possible": ("out of",)}

    @classmethod
    def matches(cls, headings: Headings) -> bool:
        own = ("attempt", "counts", "points", "out of", "delivery")
        return all(map(headings.named, own)) and super().matches(headings)

    @cached_property
    def _points_columns(self) -> dict[int, int]:
        """By the column of the response."""
        columns = {heading.strip(): k for k, heading in enumerate(self.headings.cells)}
        found = {}
        for heading, k in columns.items():
            points = heading.replace("Response ", "Points ", 1)
            if points != heading and points in columns:
                found[k] = columns[points]
        return found

    def is_given(self, question: ExportQuestion, cells: Cells) -> bool:
        """A blank response has points. A question that was added later has neither."""
        points = self._points_columns.get(question.response)
        return points is None or bool(cells[question.response].strip() or cells[points].strip())


class ClassMarks(ClassSheet):
    """The same sheet, read for the marks that it holds."""

    @cached_property
    def _scale(self) -> float | None:
        attempts = (each for each in self.attempts() if not each.skipped)
        possible = (number_in(self.get(each.cells, "possible")) for each in attempts)
        return max(filter(None, possible), default=None)

    def out_of(self) -> float | None:
        return self._scale

    def total(self, cells: Cells) -> float | None:
        """Attempts may be out of different totals, so each is put on the one scale."""
        points, possible = (number_in(self.get(cells, key)) for key in ("points", "possible"))
        if points is None or not possible or not self._scale:
            return None
        return points / possible * self._scale

    def questions(self) -> list[ExportQuestion]:
        return [
            question._replace(earned=self._points_columns.get(question.response))
            for question in super().questions()
        ]
