"""A file of marks that Moodle or Canvas imports as it is."""

import csv
import tempfile
from array import array
from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import pairwise
from typing import IO, Any, NamedTuple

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
    id: Any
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
        self.title, self.points, self.policy = title, points, policy
        self.newest_first = newest_first
        # How many attempts have a known total, and a few of those that have none.
        self.with_total = 0
        self.without_total: list[Any] = []
        # Students whose attempts were ordered by their rows, for want of readable dates.
        self.undated = 0
        # Each student who gets no mark, and why.
        self.left_out: list[tuple[Any, str]] = []
        self._keeps_others = False
        self._file = tempfile.TemporaryFile()  # noqa: SIM115
        self._students = array("q")
        self._keys: Counter[str] = Counter()

    @property
    def has_totals(self) -> bool:
        return not self.without_total

    def add(self, row: Row, marks: Marks, whole: Total, answer: int | None = None) -> None:
        student = row.student or Student()
        self.with_total += whole.value is not None and bool(marks)
        if marks and not whole.is_known and len(self.without_total) < _MOST_NAMED:
            self.without_total.append(row.id)
        marked = {source for part in row.parts.values() for source in part.sources}
        self._keeps_others |= bool(marks) and not marked >= row.lms_marks.keys()
        ours = total(marks, self.points)
        said = {
            name: mark.words
            for name, mark in marks.items()
            if ours is not None or mark.share is None
        }
        named = len(self.points) > 1
        words = "\n".join(
            f"Question {name}: " * named + text for name, text in said.items() if text
        )
        points = {name: (mark.share or 0) * self.points[name] for name, mark in marks.items()}
        entry = [
            row.id,
            list(student),
            row.when,
            whole.value,
            ours,
            points,
            as_plain_text(words),
            answer,
        ]
        self._file.write(jsonio.dumps(entry) + b"\n")
        self._students.append(hash(student.key) if student.key else len(self._students))
        self._keys.update(heading for heading, key in _MOODLE_KEYS.items() if getattr(student, key))

    def _by_student(self) -> Iterator[list[_Entry]]:
        remaining = Counter(a for a, b in pairwise(sorted(self._students)) if a == b)
        self._file.seek(0)
        # Only the attempts of students who have several are gathered.
        repeated: dict[int, list[_Entry]] = {}
        for key, line in zip(self._students, self._file, strict=True):
            if key in remaining:
                repeated.setdefault(key, []).append(_read(line))
        self._file.seek(0)
        for key, line in zip(self._students, self._file, strict=True):
            if key not in remaining:
                yield [_read(line)]
            elif key in repeated:
                yield repeated.pop(key)

    def _chosen(self, out_of: float) -> Iterator[tuple[_Entry, float]]:
        """Each student's attempt that counts, and its mark."""
        for entries in self._by_student():
            if not any(entry.points for entry in entries):
                continue
            if len({entry.answer for entry in entries} - {None}) > 1:
                self.left_out.append(
                    (
                        entries[0].id,
                        "The rows answer different questions. Make a gradebook for each.",
                    )
                )
                continue
            entries = [e for e in entries if e.points or self.has_totals][
                :: -1 if self.newest_first else 1
            ]
            if all(entry.when is not None for entry in entries):
                entries.sort(key=lambda entry: entry.when or 0)
            elif len(entries) > 1 and self.policy != "best":
                self.undated += 1
            marks = [entry.total if self.has_totals else entry.ours for entry in entries]
            index = counted(marks, self.policy, out_of)
            if (mark := marks[index]) is None:
                self.left_out.append(
                    (entries[index].id, entries[index].words or "Its total is not known.")
                )
            else:
                yield entries[index], mark

    def write(self, file: IO[str], layout: str, out_of: float | None) -> int:
        """Returns how many students have a mark."""
        out_of = out_of if self.has_totals and out_of else sum(self.points.values())
        rows = self._canvas(out_of) if layout == "canvas" else self._moodle(out_of)
        writer, count = csv.writer(file), 0
        with self._file:
            for row in rows:
                writer.writerow(map(inert, row))
                count += 1
        return count - (2 if layout == "canvas" else 1)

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
            s = entry.student
            ids = [s.canvas_id, s.id_number, "" if s.canvas_id else s.username or s.email]
            if any(ids):
                yield [s.name or str(entry.id), *ids, s.section, _shown(mark)]
            else:
                self.left_out.append((entry.id, "The row has no id to match on."))


def _read(line: bytes) -> _Entry:
    identifier, student, *rest = jsonio.loads_own(line)
    return _Entry(identifier, Student(*student), *rest)


def _shown(mark: float) -> str:
    return f"{mark:.5f}".rstrip("0").rstrip(".")
