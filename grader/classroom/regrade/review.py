"""The review file: doubtful responses go out in it, and a lecturer's decisions come back."""

import csv
import hashlib
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO

from grader.classroom.exports.layouts.base import Headings, number_in, plain
from grader.classroom.exports.rows import Part, Row
from grader.classroom.exports.sheets import inert, read_csv, unescaped
from grader.classroom.quizzes.marks import Mark, decided
from grader.errors import FileError
from grader.marking.json_types import ReplyJson
from grader.messages import as_plain_text
from grader.syntax import jsonio

COLUMNS = ("question", "response", "reason", "students", "mark", "comment")
# It names a response in a column that no spreadsheet takes for a date or a formula.
_REFERENCE = re.compile(r"\[ref ([0-9a-f]{12})\]", re.IGNORECASE)
# In an appeal's reason, it picks one of the student's rows in the export.
_ROW = re.compile(r"\[row (\d{1,4})\]", re.IGNORECASE)
# A comma parts only email addresses, since a name may have one.
_BETWEEN_STUDENTS = re.compile(r"[;\n]|,(?=\s*\S+@)")
_LONGEST_CELL = 30_000


@dataclass
class _Line:
    question: str
    response: str
    reason: str
    students: dict[str, None] = field(default_factory=dict)
    mark: float | None = None
    comment: str = ""
    is_used: bool = False
    # For an appeal, how many rows of each of its students have been met.
    rows_met: Counter[str] = field(default_factory=Counter)


def typed(part: Part) -> str:
    if part.typed is not None or not isinstance(part.request, bytes):
        return part.typed or ""
    request = jsonio.loads_own(part.request)
    response = request.get("response") if isinstance(request, dict) else request
    return response if isinstance(response, str) else jsonio.dumps(response).decode()


def reference(name: str, part: Part) -> str:
    """The same response to other numbers is another response. To a corrected key, it is not."""
    key: list[object] = [name, " ".join(typed(part).split()), part.numbers]
    if not name and isinstance(part.request, bytes):
        # With no quiz, only the answer tells questions apart.
        request = jsonio.loads_own(part.request)
        if isinstance(request, dict):
            key.append(request.get("answer"))
    return hashlib.blake2b(jsonio.dumps(key), digest_size=6).hexdigest()


class Review:
    def __init__(self, path: Path, points: Mapping[str, float]) -> None:
        """Reads the decisions so far. Raises FileError at one that is unclear."""
        self.path = path
        self.points = points
        self._doubts: dict[str, _Line] = {}
        self._appeals: list[_Line] = []

        for where, line in self._read():
            found = _REFERENCE.search(line.reason)
            if found and found[1].lower() not in self._doubts:
                self._doubts[found[1].lower()] = line
            elif not line.students:
                raise FileError(
                    f"{where}: a row that you add needs a student's id under `students`."
                )
            else:
                self._appeals.append(line)

        self._appealed: dict[tuple[str, str], list[_Line]] = defaultdict(list)
        for line in self._appeals:
            for who in line.students:
                self._appealed[line.question, _id(who)].append(line)

    def _read(self) -> Iterator[tuple[str, _Line]]:
        """The lines that have a mark or a comment, each after where it is."""
        if not self.path.exists() or not self.path.stat().st_size:
            return

        sheet = read_csv(self.path, lambda cells: len(Headings(cells).named(*COLUMNS)))
        columns = [Headings(sheet.header).one(name, f"{self.path}:") for name in COLUMNS]
        for number, cells in sheet.rows():
            where = f"{self.path}, line {number}"
            if any(map(str.strip, cells[len(sheet.header) :])):
                raise FileError(
                    f"{where} has more fields than the header. Put quotes around its comment."
                )

            fields = (unescaped(cells[k].strip()) for k in columns)
            question, response, reason, students, mark, comment = fields
            if not mark and not comment:
                continue

            name = self._question(question, where)
            value = number_in(mark)
            if mark and (value is None or not 0 <= value <= self.points[name] + 1e-9):
                raise FileError(
                    f"{where}: `mark` is {mark!r}, but must be from 0 to {self.points[name]:g}."
                )

            ids = filter(None, map(str.strip, _BETWEEN_STUDENTS.split(students)))
            yield where, _Line(name, response, reason, dict.fromkeys(ids), value, comment)

    def _question(self, written: str, where: str) -> str:
        names = list(self.points)
        if len(names) > 1:
            names = [name for name in names if _id(name) == _id(written)]
        if len(names) != 1:
            raise FileError(f"{where}: `question` must be one of {', '.join(self.points)}.")
        return names[0]

    def apply(self, row: Row, name: str, reply: ReplyJson) -> ReplyJson:
        """One question's reply, or the decision that outranks it."""
        doubt = self._doubt(row, name, Mark.of(reply))
        line = self._appeal(row, name) or doubt
        if line is None or line.mark is None:
            return reply

        share = min(line.mark / (self.points[name] or 1), 1)
        return decided(reply, share, line.comment)

    def _doubt(self, row: Row, name: str, mark: Mark) -> _Line | None:
        """The response's line, with this student on it. A doubtful response is given one."""
        reason = mark.words if mark.share is None or mark.unreadable else ""
        if not reason and not self._doubts:
            return None

        part = row.parts.get(name) or Part(b"null", f"(the row of {row.id})")
        key = reference(name, part)
        if reason and key not in self._doubts:
            self._doubts[key] = _Line(name, "", f"{as_plain_text(reason)[:300]} [ref {key}]")
        if (line := self._doubts.get(key)) is None:
            return None

        if not line.is_used:
            line.is_used = True
            line.response = typed(part)
            line.students = {}
        line.students[str(row.id)] = None
        return line

    def _appeal(self, row: Row, name: str) -> _Line | None:
        """The last appeal that gives this row a mark. Each of the student's counts the row."""
        if not self._appealed:
            return None

        found = None
        ids = [str(row.id), *(row.student.ids if row.student else ())]
        for who in dict.fromkeys(map(_id, filter(None, ids))):
            for appeal in self._appealed.get((name, who), ()):
                appeal.rows_met[who] += 1
                chosen = _ROW.search(appeal.reason)
                if chosen and int(chosen[1]) != appeal.rows_met[who]:
                    continue
                appeal.is_used = True
                if appeal.mark is not None:
                    found = appeal
        return found

    def unused(self) -> list[str]:
        """Decisions that met no response."""
        lines = [*self._appeals, *self._doubts.values()]
        return [
            ", ".join(line.students) for line in lines if line.mark is not None and not line.is_used
        ]

    def repeated(self) -> list[str]:
        """The students for whom one appeal has set the mark of several attempts."""
        lines = (a for a in self._appeals if a.mark is not None and not _ROW.search(a.reason))
        return [who for line in lines for who, count in line.rows_met.items() if count > 1]

    def waiting(self) -> int:
        return sum(line.mark is None for line in self._doubts.values())

    def write(self, file: IO[str]) -> None:
        file.write("\ufeff")  # Or Excel misreads it.
        writer = csv.writer(file)
        writer.writerow(COLUMNS)
        for line in [*self._doubts.values(), *self._appeals]:
            mark = "" if line.mark is None else f"{line.mark:.10g}"
            cells = (
                line.question,
                line.response,
                line.reason,
                "; ".join(line.students),
                mark,
                line.comment,
            )
            writer.writerow(inert(cell[:_LONGEST_CELL]) for cell in cells)


def _id(text: str) -> str:
    """A spreadsheet makes 007 into 7."""
    if text.isdecimal():
        return text.lstrip("0") or "0"
    return plain(text) if " " in text else text.casefold()
