"""A quiz as one student is shown it. It has no trace of an answer."""

import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from enum import StrEnum, auto
from string import digits
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict

from grader.errors import GraderError
from grader.marking.outcomes import as_tuples
from grader.syntax import jsonio
from grader.syntax.shapes import fill, paths

# A student's drawn values: by the problem's id, and then by the variable's short name.
Numbers = dict[str, dict[str, Any]]


class _Frozen(BaseModel):
    model_config = ConfigDict(frozen=True)


class Input(StrEnum):
    CELLS = auto()
    # One box, for an array whose shape is the student's to find.
    LIST = auto()
    WORDS = auto()
    ONE = auto()
    SEVERAL = auto()
    NONE = auto()

    @property
    def is_chosen(self) -> bool:
        return self in (Input.ONE, Input.SEVERAL)


class Option(_Frozen):
    # The response that it gives. A page never has it, as the teacher may have called it "right".
    key: str
    html: str


class PaperQuestion(_Frozen):
    id: str
    name: str
    points: float
    html: str
    # Of its inputs.
    shape: Annotated[Any, BeforeValidator(as_tuples)]
    is_strict: bool
    # Such as "2(b)". Empty in a quiz with no problems, whose questions go by their positions.
    number: str = ""
    input: Input = Input.CELLS
    options: tuple[Option, ...] = ()
    labels: tuple[str, ...] = ()
    # Each cell's kind, as the name of a `Wanted`, for the tips on typing it.
    wants: tuple[str, ...] = ("VALUE",)
    clues: tuple[str, ...] = ()

    @property
    def letter(self) -> str:
        return self.number.lstrip(digits)

    def response_of(self, positions: Collection[int]) -> str:
        """What is stored for these options."""
        keys = [option.key for k, option in enumerate(self.options) if k in positions]
        if keys and self.input is Input.SEVERAL:
            return jsonio.dumps(keys).decode()
        return keys[0] if keys else ""

    def chosen_in(self, response: str) -> list[str]:
        is_list = self.input is Input.SEVERAL and response.startswith('["')
        with suppress(GraderError):
            return list(jsonio.loads(response.encode())) if is_list else [response]
        return []

    def blank(self) -> Any:
        return fill(self.shape, iter([""] * len(paths(self.shape))))


class PaperProblem(_Frozen):
    title: str
    html: str
    questions: tuple[PaperQuestion, ...]
    id: str = ""
    # 0 in a quiz with no problems.
    number: int = 0
    clues: tuple[str, ...] = ()


def place_for(position: int, question: PaperQuestion) -> str:
    """What stands in a problem's HTML where one of its inputs is to go."""
    return f'<span class="place" data-question="{position}">{question.letter or "…"}</span>'


# It finds those, with their positions.
PLACES = re.compile(r'<span class="place" data-question="(\d+)">[^<]*</span>')


class Paper(_Frozen):
    title: str
    html: str
    problems: tuple[PaperProblem, ...]

    @property
    def questions(self) -> list[PaperQuestion]:
        return [question for problem in self.problems for question in problem.questions]

    @property
    def out_of(self) -> float:
        return sum(question.points for question in self.questions)

    def find(self, identity: str) -> tuple[PaperProblem, PaperQuestion]:
        """The question with this id, and its problem."""
        for problem in self.problems:
            for question in problem.questions:
                if question.id == identity:
                    return problem, question
        raise LookupError(identity)

    @property
    def titles(self) -> dict[str, str]:
        """What students know each question by, by its id. Empty for the only one."""
        questions = self.questions
        if len(questions) == 1:
            return {questions[0].id: ""}
        return {
            each.id: f"Problem {each.number}" if each.number else f"Question {position}"
            for position, each in enumerate(questions, 1)
        }

    def asks_the_same_as(self, other: "Paper") -> bool:
        return list(self._asked()) == list(other._asked())

    def _asked(self) -> Iterator[object]:
        yield self.html
        for problem in self.problems:
            yield problem.html
            for each in problem.questions:
                yield each.id, each.html, each.shape, each.is_strict, each.options, each.labels
