"""A file of marks that Moodle or Canvas imports as it is."""

import csv
import tempfile
from array import array
from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import pairwise
from typing import IO, NamedTuple

from grader.classroom.exports.rows import Row, Student
from grader.classroom.exports.sheets import inert
from grader.classroom.quizzes.marks import Marks, total
from grader.classroom.regrade.changes import counted
from grader.classroom.regrade.totals import Total
from grader.messages import as_plain_text
from grader.syntax import jsonio

_MOODLE_KEYS = {"Email address": "email", "ID number": "id_number", "Username": "username"}
_MOST_NAMED = 10


class _Entry(NamedTuple):
    id: object
    student: Student
    when: float | None
    # The whole quiz's, and our questions' alone.
    total: float | None
    ours: float | None
    # Each of our questions' points. Empty if the student was given none of them.
    points: dict[str, float]
    # The feedback, or why there is no mark.
    words: str
    # Tells one answer from another, where each row has its own.
    answer: int | None


class GradebookFile:
    """Attempts wait in a temporary file, so that a large class needs little memory."""

    def __init__(
        self, title: str, points: Mapping[str, float], policy: str, newest_first: bool
    ) -> None:
        self.title = title
        self.points = points
        self.policy = policy
        self.newest_first = newest_first
        # How many attempts have a known total, and a few of those that have none.
        self.with_total = 0
        self.without_total: list[object] = []
        # Students whose attempts were ordered by their rows, for want of readable dates.
        self.undated = 0
        # Each student who gets no mark, and why.
        self.left_out: list[tuple[object, str]] = []
        self._keeps_others = False
        self._file = tempfile.TemporaryFile()  # noqa: SIM115
        self._students = array("q")
        self._keys: Counter[str] = Counter()

    @property
    def has_totals(self) -> bool:
        return not self.without_total

    def add(self, row: Row, marks: Marks, whole: Total, answer: int | None = None) -> None:
        if marks:
            self._note_total(row, whole)

        student = row.student or Student()
        ours = total(marks, self.points)
        points = {name: (mark.share or 0) * self.points[name] for name, mark in marks.items()}
        words = self._words(marks, is_settled=ours is not None)
        entry = [row.id, list(student), row.when, whole.value, ours, points, words, answer]

        self._file.write(jsonio.dumps(entry) + b"\n")
        self._students.append(hash(student.key) if student.key else len(self._students))
        self._keys.update(heading for heading, key in _MOODLE_KEYS.items() if getattr(student, key))

    def _note_total(self, row: Row, whole: Total) -> None:
        if whole.value is not None:
            self.with_total += 1
        if not whole.is_known and len(self.without_total) < _MOST_NAMED:
            self.without_total.append(row.id)

        marked = {source for part in row.parts.values() for source in part.sources}
        if not marked.issuperset(row.lms_marks):
            self._keeps_others = True

    def _words(self, marks: Marks, is_settled: bool) -> str:
        """The feedback or, while any response is under review, only why."""
        lines = []
        for name, mark in marks.items():
            if mark.words and (is_settled or mark.share is None):
                where = f"Question {name}: " if len(self.points) > 1 else ""
                lines.append(where + mark.words)
        return as_plain_text("\n".join(lines))

    def _by_student(self) -> Iterator[list[_Entry]]:
        # Only the attempts of students who have several are gathered.
        with_several = {a for a, b in pairwise(sorted(self._students)) if a == b}
        gathered: dict[int, list[_Entry]] = {}
        self._file.seek(0)
        for key, line in zip(self._students, self._file, strict=True):
            if key in with_several:
                gathered.setdefault(key, []).append(_read(line))

        self._file.seek(0)
        for key, line in zip(self._students, self._file, strict=True):
            if key not in with_several:
                yield [_read(line)]
            elif key in gathered:
                yield gathered.pop(key)

    def _chosen(self, out_of: float) -> Iterator[tuple[_Entry, float]]:
        """Each student's attempt that counts, and its mark."""
        for entries in self._by_student():
            if not any(entry.points for entry in entries):
                continue
            if len({entry.answer for entry in entries} - {None}) > 1:
                why = "The rows answer different questions. Make a gradebook for each."
                self.left_out.append((entries[0].id, why))
                continue

            entries = [entry for entry in entries if entry.points or self.has_totals]
            if self.newest_first:
                entries.reverse()
            if all(entry.when is not None for entry in entries):
                entries.sort(key=lambda entry: entry.when or 0)
            elif len(entries) > 1 and self.policy != "best":
                self.undated += 1

            marks = [entry.total if self.has_totals else entry.ours for entry in entries]
            index = counted(marks, self.policy, out_of)
            chosen = entries[index]
            if (mark := marks[index]) is None:
                self.left_out.append((chosen.id, chosen.words or "Its total is not known."))
            else:
                yield chosen, mark

    def write(self, file: IO[str], layout: str, out_of: float | None) -> int:
        """Returns how many students have a mark."""
        out_of = out_of if self.has_totals and out_of else sum(self.points.values())
        rows = self._canvas(out_of) if layout == "canvas" else self._moodle(out_of)
        header_rows = 2 if layout == "canvas" else 1

        writer = csv.writer(file)
        count = 0
        with self._file:
            for row in rows:
                writer.writerow(map(inert, row))
                count += 1
        return count - header_rows

    def _moodle(self, out_of: float) -> Iterator[list[str]]:
        heading = max(_MOODLE_KEYS, key=lambda heading: self._keys[heading])
        # Moodle ignores a column unless it is mapped, so each question can have one for reference.
        has_parts = len(self.points) > 1 or (self.has_totals and self._keeps_others)
        names = list(self.points) if has_parts else []
        title = "Quiz total" if self.title in names else self.title
        yield [heading, title, "Feedback", *names]
        for entry, mark in self._chosen(out_of):
            if value := getattr(entry.student, _MOODLE_KEYS[heading]):
                parts = (
                    _shown(entry.points[name]) if name in entry.points else "" for name in names
                )
                yield [value, _shown(mark), entry.words, *parts]
            else:
                # Moodle abandons the whole import at an unknown user.
                self.left_out.append((entry.id, f"The row has no {heading} to match on."))

    def _canvas(self, out_of: float) -> Iterator[list[str]]:
        yield ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", self.title]
        yield ["Points Possible", "", "", "", "", _shown(out_of)]
        for entry, mark in self._chosen(out_of):
            student = entry.student
            login = "" if student.canvas_id else student.username or student.email
            ids = [student.canvas_id, student.id_number, login]
            if any(ids):
                yield [student.name or str(entry.id), *ids, student.section, _shown(mark)]
            else:
                self.left_out.append((entry.id, "The row has no id to match on."))


def _read(line: bytes) -> _Entry:
    identifier, student, *rest = jsonio.loads_own(line)
    return _Entry(identifier, Student(*student), *rest)


def _shown(mark: float) -> str:
    return f"{mark:.5f}".rstrip("0").rstrip(".")
