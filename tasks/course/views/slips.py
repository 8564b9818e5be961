"""What a student is warned of before an attempt is spent."""

from collections.abc import Iterator
from typing import NamedTuple

from grader.classroom.quizzes.papers import Input
from grader.classroom.quizzes.wording import digest
from tasks.course.views.papers import ShownPaper, ShownQuestion


class Slip(NamedTuple):
    question: str
    field: str
    # Where it is, such as "Problem 2(a), entry 3".
    title: str
    words: str
    # What was typed there.
    text: str = ""

    @property
    def key(self) -> str:
        """By which a page says that its student has seen this warning."""
        return digest([self.field, self.text])[:8]


def slips_in(paper: ShownPaper) -> list[Slip]:
    asked = (question for question in paper.questions if question.input is not Input.NONE)
    return [slip for question in asked for slip in _slips(question)]


def _slips(question: ShownQuestion) -> Iterator[Slip]:
    if not any(cell.text.strip() for cell in question.cells):
        words = "has nothing chosen." if question.options else "is blank."
        yield Slip(question.id, question.first_field, question.title or "Your answer", words)
        return
    for cell in question.cells:
        if not cell.text.strip():
            yield Slip(question.id, cell.field, cell.title, "is blank.")
        elif remark := cell.reading.remark:
            words = "cannot be read." if cell.reading.is_unreadable else "may lose marks."
            yield Slip(question.id, cell.field, cell.title, f"{words} {remark}", cell.text)
