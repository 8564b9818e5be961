"""What every kind of input file is read into."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from grader.classroom.quizzes.quiz import Draw, Quiz
from grader.errors import GraderError


class Student(NamedTuple):
    """What an LMS may know a student by. Any of it can be empty."""

    name: str = ""
    email: str = ""
    id_number: str = ""
    username: str = ""
    canvas_id: str = ""
    section: str = ""

    @property
    def ids(self) -> tuple[str, ...]:
        return self.email, self.id_number, self.username, self.canvas_id

    @property
    def key(self) -> str:
        return self.canvas_id or self.email.lower() or self.id_number or self.username


class Part(NamedTuple):
    """One row's response to one question."""

    # As JSON, or else why it cannot be marked.
    request: bytes | GraderError
    # As the file has it. None if that is the request's own.
    typed: str | None = None
    # The export's questions that it comes from: one, or one for each cell.
    sources: tuple[str, ...] = ()
    # Tells one student's version of the question from another's.
    numbers: str = ""
    # By full name. It may have more than this question uses.
    draw: Draw | None = None


class LmsMark(NamedTuple):
    """What the LMS gave for one of its questions. None where the file does not say."""

    earned: float | None = None
    out_of: float | None = None


class Row(NamedTuple):
    id: Any
    # By question. One that the student was not given is absent.
    parts: Mapping[str, Part] = {}
    # Why none of it can be marked, or why it should not be.
    error: GraderError | None = None
    skipped: str = ""
    # None if the id is only the row's number.
    student: Student | None = None
    # Orders one student's attempts, where the file says.
    when: float | None = None
    # Each of the export's questions that the student was given, and the attempt's total.
    lms_marks: Mapping[str, LmsMark] = {}
    lms_total: float | None = None
    # Those of the export's questions of which we mark only some inputs.
    shared_sources: frozenset[str] = frozenset()

    def requests(self) -> list[bytes]:
        return [part.request for part in self.parts.values() if isinstance(part.request, bytes)]


@dataclass
class Source:
    rows: Iterator[Row]
    # None if each row has its own answer.
    quiz: Quiz | None
    # Whose gradebook the marks go back to: "moodle", "canvas", or "" if that is not known.
    lms: str = ""
    newest_first: bool = False
    # What the LMS marks the whole quiz out of.
    out_of: float | None = None
    # Things the lecturer should know, complete once the rows have been read.
    notes: list[str] = field(default_factory=list)
    # About how many rows there are, for the progress bar.
    estimate: int | None = None


@dataclass(frozen=True)
class Columns:
    """What the lecturer said about the columns."""

    responses: tuple[str, ...] = ()
    id: str | None = None


def student_with_id(identifier: str) -> Student:
    return Student(email=identifier) if "@" in identifier else Student(id_number=identifier)
