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
from grader.classroom.exports.sheets import inert, read_csv
from grader.classroom.quizzes.marks import Mark, decided
from grader.errors import FileError
from grader.messages import as_plain_text
from grader.syntax import jsonio
from grader.syntax.jsonio import Json

COLUMNS = ("question", "response", "reason", "students", "mark", "comment")
# It names a response in a column that no spreadsheet takes for a date or a formula.
_REFERENCE = re.compile(r"\[ref ([0-9a-f]{12})\]", re.IGNORECASE)
# In an appeal's reason, it picks one of the student's rows in the export.
_ROW = re.compile(r"\[row (\d{1,4})\]", re.IGNORECASE)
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
    if (
        not name
        and isinstance(part.request, bytes)
        and isinstance(request := jsonio.loads_own(part.request), dict)
    ):
        key.append(request.get("answer"))  # With no quiz, only the answer tells questions apart.
    return hashlib.blake2b(jsonio.dumps(key), digest_size=6).hexdigest()


class Review:
    def __init__(self, path: Path, points: Mapping[str, float]) -> None:
        """Reads the decisions so far. Raises FileError at one that is unclear."""
        self.path, self.points = path, points
        self._doubts: dict[str, _Line] = {}
        self._appeals: list[_Line] = []
        for where, line in self._read() if path.exists() and path.stat().st_size else ():
            found = _REFERENCE.search(line.reason)
            if line.mark is None and not line.comment:
                continue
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
        sheet = read_csv(self.path, lambda cells: len(Headings(cells).named(*COLUMNS)))
        at = [Headings(sheet.header).one(name, f"{self.path}:") for name in COLUMNS]
        for number, cells in sheet.rows():
            where = f"{self.path}, line {number}"
            question, response, reason, students, mark, comment = (
                re.sub(r"^'(?=[-+=@])", "", cells[k].strip()) for k in at
            )
            if any(map(str.strip, cells[len(sheet.header) :])):
                raise FileError(
                    f"{where} has more fields than the header. Put quotes around its comment."
                )
            if not mark and not comment:
                continue
            names = [
                name for name in self.points if _id(name) == _id(question) or len(self.points) == 1
            ]
            if len(names) != 1:
                raise FileError(f"{where}: `question` must be one of {', '.join(self.points)}.")
            value = number_in(mark)
            if mark and (value is None or not 0 <= value <= self.points[names[0]] + 1e-9):
                raise FileError(
                    f"{where}: `mark` is {mark!r}, but must be from 0 to {self.points[names[0]]:g}."
                )
            ids = dict.fromkeys(
                filter(None, map(str.strip, re.split(r"[;\n]|,(?=\s*\S+@)", students)))
            )
            yield where, _Line(names[0], response, reason, ids, value, comment)

    def apply(self, row: Row, name: str, reply: Json) -> Json:
        """One question's reply, or the decision that outranks it."""
        part = row.parts.get(name) or Part(b"null", f"(the row of {row.id})")
        mark = Mark.of(reply)
        doubt = mark.words if mark.share is None or mark.unreadable else None
        key = reference(name, part) if doubt or self._doubts else ""
        if doubt and key not in self._doubts:
            self._doubts[key] = _Line(name, "", f"{as_plain_text(doubt)[:300]} [ref {key}]")
        if line := self._doubts.get(key):
            if not line.is_used:
                line.is_used, line.response, line.students = True, typed(part), {}
            line.students[str(row.id)] = None
        ids = [str(row.id), *(row.student[1:5] if row.student else ())] if self._appealed else []
        for who in dict.fromkeys(map(_id, filter(None, ids))):
            for appeal in self._appealed.get((name, who), ()):
                appeal.rows_met[who] += 1
                chosen = _ROW.search(appeal.reason)
                if not chosen or int(chosen[1]) == appeal.rows_met[who]:
                    appeal.is_used = True
                    line = appeal if appeal.mark is not None else line
        if line is None or line.mark is None:
            return reply
        return decided(reply, min(line.mark / (self.points[name] or 1), 1), line.comment)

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
    return (
        (text.lstrip("0") or "0")
        if text.isdecimal()
        else plain(text)
        if " " in text
        else text.casefold()
    )
