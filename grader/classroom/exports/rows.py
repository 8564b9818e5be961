"""What every kind of input file is read into."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from grader.syntax.jsonio import Json


class Student(NamedTuple):
    """What an LMS may know a student by. Any of it can be empty."""

    name: str = ""
    email: str = ""
    id_number: str = ""
    username: str = ""
    canvas_id: str = ""
    section: str = ""


class Row(NamedTuple):
    id: Any
    # A request to mark, or else the reply for a row that cannot or should not be marked.
    request: Any = None
    reply: Json | None = None
    student: Student | None = None
    # Orders one student's attempts, where the file says.
    when: float | None = None
    # Whether the id is only the row's number.
    anonymous: bool = False


@dataclass
class Source:
    rows: Iterator[Row]
    # "moodle", "canvas" or "plain".
    layout: str = "plain"
    # Things the lecturer should know, complete once the rows have been read.
    notes: list[str] = field(default_factory=list)
    # About how many rows there are, for the progress bar.
    estimate: int | None = None
