"""A quiz: questions that share variables. A question file is a quiz of one question."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from grader.syntax.jsonio import Json

# The values of the variables that differ between students.
Draw = Mapping[str, Any]

RIGHT_ANSWER = "right_answer"


@dataclass(frozen=True)
class Variable:
    name: str
    # One of these says where its value comes from. An export outranks drawing.
    value: Any = None
    choices: Sequence[Any] = ()
    column: str = ""
    pattern: re.Pattern[str] | None = None
    # The variables that its value or choices mention.
    uses: frozenset[str] = frozenset()

    @property
    def varies(self) -> bool:
        return self.value is None


@dataclass(frozen=True)
class Placement:
    """Where a question's responses are in an export."""

    columns: tuple[str, ...] = ()
    input: str = ""
    parts: tuple[int, ...] = ()
    shown: str = ""


@dataclass(frozen=True, eq=False)
class QuizQuestion:
    name: str
    answer: Any
    # With the quiz's under them.
    params: Json
    points: float = 1
    text: str = ""
    tests: Sequence[Json] = ()
    placement: Placement = field(default_factory=Placement)
    # The variables that marking it needs, in order, and the earlier questions that it follows.
    uses: tuple[str, ...] = ()
    follows: tuple[str, ...] = ()


@dataclass(frozen=True)
class Rules:
    """How a quiz is run in an LMS."""

    # 0 for any number.
    attempts: int = 0
    counts: str = "best"
    new_numbers: bool = False
    closes: datetime | None = None
    results: str = "at_once"


@dataclass(frozen=True, eq=False)
class Quiz:
    title: str
    questions: Sequence[QuizQuestion]
    # In an order in which each comes after those that it uses.
    variables: Mapping[str, Variable] = field(default_factory=dict)
    require: Sequence[str] = ()
    params: Json = field(default_factory=dict)
    text: str = ""
    tests: Sequence[Json] = ()
    rules: Rules = field(default_factory=Rules)
    # Whether it is a question file, whose responses and results are not given by name.
    is_single: bool = False

    @property
    def points(self) -> dict[str, float]:
        return {question.name: question.points for question in self.questions}

    @property
    def out_of(self) -> float:
        return sum(self.points.values())

    @property
    def all_tests(self) -> list[Json]:
        return [*self.tests, *(test for question in self.questions for test in question.tests)]

    def question(self, name: str) -> QuizQuestion:
        return next(question for question in self.questions if question.name == name)

    def varies(self, question: QuizQuestion) -> bool:
        """Whether students have different answers to it."""
        return any(name == RIGHT_ANSWER or self.variables[name].varies for name in question.uses)

    def needed(self, names: frozenset[str]) -> tuple[str, ...]:
        """These variables and all that they use, in order."""
        wanted = set(names)
        for name in reversed(list(self.variables)):
            if name in wanted:
                wanted |= self.variables[name].uses
        return tuple(name for name in (RIGHT_ANSWER, *self.variables) if name in wanted)

    def values(self, names: Sequence[str], draw: Draw) -> Json:
        return {name: draw[name] if name in draw else self.variables[name].value for name in names}

    def request(self, question: QuizQuestion, draw: Draw, responses: Mapping[str, Any]) -> Json:
        """The ordinary request that marks one question of an attempt."""
        request = self._plain_request(question, draw, responses)
        if question.follows:
            earlier = {
                name: self._plain_request(self.question(name), draw, responses, False)
                for name in question.follows
            }
            request["params"] = request["params"] | {"earlier_responses": earlier}
        return request

    def _plain_request(
        self, question: QuizQuestion, draw: Draw, responses: Mapping[str, Any], cases: bool = True
    ) -> Json:
        params = question.params if cases else question.params | {"cases": None}
        if question.uses:
            variables = self.values(question.uses, draw) | (params.get("variables") or {})
            params = params | {"variables": variables}
        response = responses.get(question.name)
        return {
            "response": "" if response is None else response,
            "answer": question.answer,
            "params": params,
        }
