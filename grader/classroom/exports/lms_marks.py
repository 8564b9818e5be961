"""The marks that an LMS itself gave: in an export of responses, or in Moodle's Grades report."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

from grader.classroom.exports.layouts import open_export
from grader.classroom.exports.layouts.class_page import ClassMarks, ClassSheet
from grader.classroom.exports.layouts.moodle import Moodle
from grader.classroom.exports.rows import Columns, Row
from grader.errors import FileError


class LmsMarks:
    def __init__(self, path: Path, id_column: str | None) -> None:
        self.path = path
        layout = open_export(path, Columns(id=id_column), None)
        if isinstance(layout, ClassSheet):
            layout = ClassMarks(layout.sheet, Columns(id=id_column))
        questions = layout.marked_questions() if isinstance(layout, Moodle) else []
        questions = questions or layout.questions()
        self.out_of = layout.out_of()
        self._attempts: dict[str, list[Row]] = defaultdict(list)
        for _, cells, skipped in layout.attempts():
            if not skipped:
                marks = {
                    q.name: layout.lms_mark(q, cells)
                    for q in questions
                    if layout.is_given(q, cells)
                }
                student = layout.student(cells)
                row = Row(
                    "", when=layout.when(cells), lms_marks=marks, lms_total=layout.total(cells)
                )
                self._attempts[student.key or student.name].append(row)
        rows = [row for rows in self._attempts.values() for row in rows]
        if all(
            row.lms_total is None and all(m.earned is None for m in row.lms_marks.values())
            for row in rows
        ):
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
