"""A file of marks that Moodle or Canvas imports as it is."""

import csv
from collections.abc import Iterator
from fractions import Fraction
from typing import IO, Any, NamedTuple

from grader.classroom.exports.rows import Row, Student
from grader.classroom.regrade.results import mark_of, why_unmarked
from grader.syntax import jsonio
from grader.syntax.jsonio import Json

_MOODLE_KEYS = (("Email address", "email"), ("ID number", "id_number"), ("Username", "username"))


class _Attempt(NamedTuple):
    when: float | None
    mark: float | None
    # The feedback, or why there is no mark.
    words: str
    id: Any
    student: Student
    # Tells one answer key from another.
    question: int | None


class Gradebook:
    def __init__(self, title: str, points: Fraction, policy: str, newest_first: bool) -> None:
        self.title, self.points, self.policy = title, points, policy
        self.newest_first = newest_first
        self.attempts: dict[object, list[_Attempt]] = {}
        # Students whose attempts were ordered by their rows, for want of readable dates.
        self.undated = 0
        # Each student who gets no mark, and why.
        self.left_out: list[tuple[Any, str]] = []

    def add(self, row: Row, line: Json) -> None:
        if "skipped" in line:
            return
        student = row.student
        if student is None:
            # A line number is nobody's id.
            text = "" if row.anonymous else str(row.id)
            student = Student(email=text) if "@" in text else Student(id_number=text)
        mark = mark_of(line)
        words = why_unmarked(line) if mark is None else line["result"].get("feedback", "")
        known = (student.canvas_id, student.email.lower(), student.id_number, student.username)
        key = next(filter(None, known), None) or object()
        question = None if mark is None else hash(jsonio.dumps(row.request["answer"]))
        attempt = _Attempt(row.when, mark, words, row.id, student, question)
        self.attempts.setdefault(key, []).append(attempt)

    def _chosen(self) -> Iterator[_Attempt]:
        for attempts in self.attempts.values():
            if len({attempt.question for attempt in attempts} - {None}) > 1:
                why = "The rows answer different questions. Make a gradebook for each."
                self.left_out.append((attempts[0].id, why))
                continue
            ordered = attempts[::-1] if self.newest_first else attempts
            if all(attempt.when is not None for attempt in ordered):
                ordered = sorted(ordered, key=lambda attempt: attempt.when or 0)
            elif len(ordered) > 1 and self.policy != "best":
                self.undated += 1
            chosen = ordered[0 if self.policy == "first" else -1]
            if self.policy == "best":
                # An attempt under review could be the best, unless another has full marks.
                chosen = max(ordered[::-1], key=lambda a: 1 - 1e-12 if a.mark is None else a.mark)
            if chosen.mark is None:
                self.left_out.append((chosen.id, chosen.words))
            else:
                yield chosen

    def write(self, file: IO[str], layout: str) -> int:
        """Returns how many students have a mark."""
        chosen = list(self._chosen())
        rows = list(self._canvas(chosen) if layout == "canvas" else self._moodle(chosen))
        csv.writer(file).writerows([_inert(cell) for cell in row] for row in rows)
        return len(rows) - (2 if layout == "canvas" else 1)

    def _moodle(self, chosen: list[_Attempt]) -> Iterator[list[str]]:
        heading, key = max(
            _MOODLE_KEYS, key=lambda k: sum(bool(getattr(a.student, k[1])) for a in chosen)
        )
        yield [heading, self.title, "Feedback"]
        for attempt in chosen:
            if value := getattr(attempt.student, key):
                yield [value, self._scaled(attempt.mark), attempt.words]
            else:
                # Moodle abandons the whole import at an unknown user.
                self.left_out.append((attempt.id, f"The row has no {heading} to match on."))

    def _canvas(self, chosen: list[_Attempt]) -> Iterator[list[str]]:
        yield ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", self.title]
        yield ["Points Possible", "", "", "", "", self._scaled(1)]
        for attempt in chosen:
            s = attempt.student
            ids = [s.canvas_id, s.id_number, "" if s.canvas_id else s.username or s.email]
            if any(ids):
                yield [s.name or str(attempt.id), *ids, s.section, self._scaled(attempt.mark)]
            else:
                self.left_out.append((attempt.id, "The row has no id to match on."))

    def _scaled(self, mark: float | None) -> str:
        return f"{float(self.points) * (mark or 0):.5f}".rstrip("0").rstrip(".")


def _inert(text: str) -> str:
    """Text that no spreadsheet takes for a formula."""
    risky = text.lstrip().startswith(("=", "+", "-", "@", "＝")) or text.startswith(("\t", "\r"))
    return f"'{text}" if risky else text
