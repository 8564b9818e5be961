"""Moodle's Responses and Grades reports, in English or German."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from grader.classroom.exports import fields
from grader.classroom.exports.layouts.base import (
    ExportQuestion,
    Headings,
    Layout,
    SheetAttempt,
    number_in,
    plain,
)
from grader.classroom.exports.rows import LmsMark, Student
from grader.classroom.exports.sheets import Cells
from grader.syntax import brackets

_UNFINISHED = {"in progress", "overdue", "never submitted", "not started", "abandoned"}
_UNFINISHED |= {"in bearbeitung", "überfällig", "nie abgegeben"}
_EARLIER_TRY = "This is an earlier try, not a finished attempt."
_MARK = r"(?:q|f)\. ?(\S+?) ?/(\d+[.,]?\d*)"


class _GradeColumn(NamedTuple):
    position: int
    out_of: float | None


class Moodle(Layout):
    HEADINGS = {
        "last": ("last name", "surname", "nachname"),
        "first": ("first name", "vorname"),
        "email": ("email address", "email", "e mail", "e mail adresse"),
        "id_number": ("id number", "id nummer", "student id", "student number", "matrikelnummer"),
        "username": ("username", "anmeldename"),
        "status": ("status", "state"),
        "started": ("started", "started on", "begonnen", "begonnen am"),
        "completed": ("completed", "beendet"),
    }
    lms = "moodle"
    has_cell_columns = True

    @classmethod
    def matches(cls, headings: Headings) -> bool:
        found = cls.places(headings).keys()
        # The names may have been deleted, to mark anonymously.
        is_moodles = "last" in found or found >= {"status", "started", "completed"}
        return is_moodles and not headings.named("id", "answer")

    def questions(self) -> list[ExportQuestion]:
        found = []
        named = self.headings.named
        for k, match in self.headings.matching(r"(?:responses?|antwort)(?: ?(\d.*)| (\S+))?"):
            label = match[1] or match[2] or ""
            text = min(named(f"question {label}", f"frage {label}"), default=None)
            right = min(named(f"right answer {label}", f"richtige antwort {label}"), default=None)
            found.append(
                ExportQuestion((label or "1", self.headings.cells[k].strip()), k, text, right)
            )
        # The quiz's order, even if the columns have been moved.
        is_numbered = all(question.name.isdecimal() for question in found)
        return sorted(found, key=lambda question: int(question.name)) if is_numbered else found

    def marked_questions(self) -> list[ExportQuestion]:
        """Those of the Grades report, which has marks in place of responses."""
        found = self.headings.matching(_MARK)
        return [ExportQuestion((m[1],), k, earned=k, points=number_in(m[2])) for k, m in found]

    def attempts(self) -> Iterator[SheetAttempt]:
        """Under "all tries" an attempt has several rows. The last stands for it."""
        tries: list[SheetAttempt] = []
        for number, cells in self.sheet.rows():
            if tries and not self._carries_on(tries[-1].cells, cells):
                yield from self._merged(tries)
                tries = []
            tries.append(SheetAttempt(number, cells))
        yield from self._merged(tries)

    def _carries_on(self, before: Cells, cells: Cells) -> bool:
        if "status" not in self.at or self.get(before, "status") or self.get(cells, "email"):
            return False
        return all(
            self.get(cells, key) in ("", self.get(before, key))
            for key in ("last", "first", "started", "id_number")
        )

    def _merged(self, tries: list[SheetAttempt]) -> Iterator[SheetAttempt]:
        for index, (number, cells, _) in enumerate(tries):
            if index:
                # Only the first row says whose it is. "-" means that a question had no more tries.
                earlier = tries[index - 1].cells
                cells[:] = [
                    new if new.strip() not in ("", "-") else old or new
                    for new, old in zip(cells, earlier, strict=False)
                ]
            is_last = index == len(tries) - 1
            yield SheetAttempt(number, cells, self.why_skipped(cells) if is_last else _EARLIER_TRY)

    def why_skipped(self, cells: Cells) -> str:
        status = self.get(cells, "status")
        if status == "-":
            return "The student made no attempt."
        # Under "first try" a finished attempt may have no status, but it has a time.
        if plain(status) in _UNFINISHED or self.get(cells, "completed") == "-":
            return f"The attempt is unfinished ({status or 'in progress'})."
        return super().why_skipped(cells)

    def student(self, cells: Cells) -> Student:
        student = super().student(cells)
        chosen = "" if self.id_column is None else cells[self.id_column].strip()
        if "@" in chosen:
            return student._replace(email=student.email or chosen)
        return student._replace(id_number=student.id_number or chosen)

    def field(self, text: str, count: int | None) -> fields.Field:
        found = fields.unpacked(text)
        if not isinstance(found, str) or count == 1:
            return found
        # A Formulas question joins its boxes with a comma and a space.
        boxes = [box.strip() for box in brackets.split(found, r",(?:\s|$)")]
        is_list = boxes[1:] and count in (None, len(boxes)) and ";" not in found
        return boxes if is_list and not any(map(fields.holds_an_array, boxes)) else found

    def damage(self, text: str, answer: str, cells: Cells) -> str:
        if text and re.search("[<>≤≥]", answer) and not re.search(r"[<>≤≥]|\\[lg]", text):
            return "Moodle's download removes whatever looks like a tag, from < onwards."

        is_essay = self._grade is not None and cells[self._grade.position].strip()[:1].isalpha()
        if not is_essay:
            return ""

        runs = re.findall(r"(?<![A-Za-z\\])[A-Za-z]\d|\)\d", text)
        has_powers = "^" in answer or "**" in answer
        is_flattened = has_powers and any(run not in answer.replace("_", "") for run in runs)
        if is_flattened or re.search(r"\b(?:SIN|COS|EXP|LN)\(", text):
            return (
                "Moodle's download flattens an essay's superscripts, and makes bold into capitals."
            )
        return ""

    @cached_property
    def _grade(self) -> _GradeColumn | None:
        found = self.headings.matching(r"(?:grade|bewertung) ?/ ?(\d+[.,]?\d*)")
        if not found:
            return None

        position, match = found[0]
        return _GradeColumn(position, number_in(match[1]))

    def lms_mark(self, question: ExportQuestion, cells: Cells) -> LmsMark:
        unanswered = question.earned is not None and cells[question.earned].strip() == "-"
        return LmsMark(0, question.points) if unanswered else super().lms_mark(question, cells)

    def total(self, cells: Cells) -> float | None:
        return number_in(cells[self._grade.position]) if self._grade else None

    def out_of(self) -> float | None:
        return self._grade.out_of if self._grade else None
