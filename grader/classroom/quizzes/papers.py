"""A quiz as one student is shown it. It has no trace of an answer."""

from collections.abc import Iterator
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict

from grader.marking.outcomes import as_tuples
from grader.syntax.shapes import fill, paths

# A student's drawn values: by the problem's id, and then by the variable's short name.
Numbers = dict[str, dict[str, Any]]


class _Frozen(BaseModel):
    model_config = ConfigDict(frozen=True)


class PaperQuestion(_Frozen):
    id: str
    name: str
    points: float
    html: str
    # Of its inputs.
    shape: Annotated[Any, BeforeValidator(as_tuples)]
    is_strict: bool

    def blank(self) -> Any:
        return fill(self.shape, iter([""] * len(paths(self.shape))))


class PaperProblem(_Frozen):
    title: str
    html: str
    questions: tuple[PaperQuestion, ...]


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

    def asks_the_same_as(self, other: "Paper") -> bool:
        return list(self._asked()) == list(other._asked())

    def _asked(self) -> Iterator[object]:
        yield self.html
        for problem in self.problems:
            yield problem.html
            for each in problem.questions:
                yield each.id, each.html, each.shape, each.is_strict
