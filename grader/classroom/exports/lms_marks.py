"""The marks that an LMS itself gave: in an export of responses, or in Moodle's Grades report."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from grader.classroom.exports.layouts import open_export
from grader.classroom.exports.layouts.class_page import ClassMarks, ClassSheet
from grader.classroom.exports.layouts.moodle import Moodle
from grader.classroom.exports.rows import Columns, Row
from grader.errors import FileError


class LmsMarks:
    def __init__(self, path: Path, id_column: str | None) -> None:
        layout = open_export(path, Columns(id=id_column), None)
        if isinstance(layout, ClassSheet):
            layout = ClassMarks(layout.sheet, Columns(id=id_column))
        questions = layout.marked_questions() if isinstance(layout, Moodle) else []
        questions = questions or layout.questions()
        self.out_of = layout.out_of()

        self._attempts: dict[str, list[Row]] = defaultdict(list)
        for _, cells, skipped in layout.attempts():
            if skipped:
                continue
            student = layout.student(cells)
            marks = layout.lms_marks(questions, cells)
            row = Row("", when=layout.when(cells), lms_marks=marks, lms_total=layout.total(cells))
            self._attempts[student.key or student.name].append(row)

        if not any(map(_has_a_mark, chain.from_iterable(self._attempts.values()))):
            raise FileError(
                f"{path} has none of an LMS's marks. Its columns are:{layout.headings.listed()}"
            )

    def added_to(self, rows: Iterator[Row]) -> Iterator[Row]:
        """Each attempt is paired by its start and its total, and then by its order."""
        taken: Counter[tuple[str, float | None, float | None]] = Counter()
        for row in rows:
            if row.student and (row.parts or row.lms_marks):
                key = row.student.key or row.student.name
                own = [each for each in self._attempts.get(key, ()) if each.when == row.when]
                own = [each for each in own if each.lms_total == row.lms_total] or own
                pairing = (key, row.when, own[0].lms_total if own else None)
                if taken[pairing] < len(own):
                    found = own[taken[pairing]]
                    row = row._replace(
                        lms_marks={**row.lms_marks, **found.lms_marks}, lms_total=found.lms_total
                    )
                taken[pairing] += 1
            yield row


def _has_a_mark(row: Row) -> bool:
    earned = (mark.earned for mark in row.lms_marks.values())
    return row.lms_total is not None or any(each is not None for each in earned)
