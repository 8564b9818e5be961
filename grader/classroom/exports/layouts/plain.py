"""A sheet of one's own, with an `id` and columns of responses."""

from grader.classroom.exports.layouts.base import ExportQuestion, Headings, Layout
from grader.classroom.exports.rows import Student
from grader.classroom.exports.sheets import Cells


class Plain(Layout):
    HEADINGS = {
        "last": ("last name", "surname"),
        "first": ("first name",),
        "name": ("name", "student", "full name"),
        "email": ("email address", "email", "e mail"),
        "id_number": ("id number", "sis id", "sis user id", "student id", "student number"),
        "username": ("username",),
        "id": ("id",),
        "section": ("section",),
        "started": ("started", "started on", "submitted"),
        "attempt": ("attempt",),
        "answer": ("answer",),
        "params": ("params",),
    }
    has_cell_columns = True

    @classmethod
    def matches(cls, headings: Headings) -> bool:
        return bool(_responses(headings))

    def questions(self) -> list[ExportQuestion]:
        found = []
        for k, label in _responses(self.headings):
            text = min(self.headings.named(f"question {label}"), default=None)
            right = min(self.headings.named(f"right answer {label}"), default=None)
            labels = (self.headings.cells[k].strip(), label)
            found.append(ExportQuestion(labels, k, text, right))
        return found

    def student(self, cells: Cells) -> Student:
        student = super().student(cells)
        given = self.get(cells, "id") if self.id_column is None else cells[self.id_column].strip()
        if "@" in given:
            return student._replace(email=student.email or given)
        return student._replace(id_number=given or student.id_number)

    def identifier(self, cells: Cells, student: Student) -> str:
        own = self.get(cells, "id") if self.id_column is None else ""
        return own or super().identifier(cells, student)

    def out_of(self) -> float | None:
        return None


def _responses(headings: Headings) -> list[tuple[int, str]]:
    found = headings.matching("response()") or headings.matching(r"responses?(?: ?(\d.*)| (.+))?")
    return [(k, match[match.lastindex] if match.lastindex else "") for k, match in found]
