"""A quiz: problems, each with its own variables and the questions that it asks.

Variables and questions go by their full names, `problem.name`. A file with no `problems` is one
problem with no name, so there a full name is just the name.
"""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from string import ascii_lowercase
from typing import Any, TypeVar

from grader.classroom.quizzes.keys import RIGHT_ANSWER as RIGHT_ANSWER
from grader.classroom.quizzes.schema import RuleKeys
from grader.marking.json_types import RequestJson
from grader.syntax.jsonio import Json

T = TypeVar("T")

# The values of the variables that differ between students.
Draw = Mapping[str, Any]


def full_name(problem: str, name: str) -> str:
    return f"{problem}.{name}" if problem and name != RIGHT_ANSWER else name


def letter_at(position: int) -> str:
    """a to z, and then aa, bb and so on."""
    turn, letter = divmod(position, len(ascii_lowercase))
    return ascii_lowercase[letter] * (turn + 1)


def _stands_for(key: str, names: Collection[str]) -> str:
    """A short name will do wherever only one problem has it."""
    fitting = [] if key in names else [name for name in names if name.partition(".")[2] == key]
    return fitting[0] if len(fitting) == 1 else key


def names_for(name: str, names: Collection[str]) -> list[str]:
    """One of these full names, and its short one if that will do."""
    short = name.partition(".")[2]
    return [name, short] if short and _stands_for(short, names) == name else [name]


def by_full_name(given: Mapping[str, T], names: Collection[str]) -> dict[str, T]:
    """A key that stands for none of the names, or for one that is also given, is left as it is."""
    found = {}
    for key, value in given.items():
        name = _stands_for(key, names)
        found[key if name in given else name] = value
    return found


@dataclass(frozen=True)
class Variable:
    name: str
    # One of these says where its value comes from. An export outranks drawing.
    value: Any = None
    choices: Sequence[Any] = ()
    # An expression that draws, and the variables that it mentions.
    formula: Any = None
    draws_with: tuple[str, ...] = ()
    column: str = ""
    pattern: re.Pattern[str] | None = None
    # The variables that its value or choices mention.
    uses: tuple[str, ...] = ()

    @property
    def varies(self) -> bool:
        return self.value is None

    @property
    def can_be_drawn(self) -> bool:
        return bool(self.choices or self.formula)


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
    # With its problem's under them.
    params: Json
    points: float = 1
    text: str = ""
    tests: Sequence[Json] = ()
    placement: Placement = field(default_factory=Placement)
    id: str = ""
    solution: str = ""
    clues: Sequence[str] = ()
    labels: Sequence[str] = ()
    shuffles: bool = False
    # As the file gives it. The last of its cases does the work.
    follow_through: Any = False
    # The variables that marking it needs, in order, and the questions whose responses it needs.
    uses: tuple[str, ...] = ()
    follows: tuple[str, ...] = ()
    # The earlier questions whose answers its own is written with.
    builds_on: tuple[str, ...] = ()

    @property
    def choice_texts(self) -> list[str]:
        """Whatever of its choices a student may be shown, with an expression as `{@...@}`."""
        choices = self.params.get("choices") or ()
        if isinstance(choices, str):
            return [f"{{@{choices}@}}"]
        if not isinstance(choices, list):
            return []

        texts = []
        for choice in choices:
            if isinstance(choice, dict):
                choice = choice.get("text") or choice.get("value")
            texts.append(str(choice))
        return texts


@dataclass(frozen=True, eq=False)
class Problem:
    questions: Sequence[QuizQuestion] = ()
    # In an order in which each comes after those that it uses.
    variables: Mapping[str, Variable] = field(default_factory=dict)
    require: Sequence[str] = ()
    # With the quiz's under them.
    params: Json = field(default_factory=dict)
    name: str = ""
    id: str = ""
    title: str = ""
    text: str = ""
    tests: Sequence[Json] = ()
    solution: str = ""
    clues: Sequence[str] = ()
    pool: str = ""

    @property
    def points(self) -> float:
        return round(sum(question.points for question in self.questions), 9)

    @property
    def drawn(self) -> list[Variable]:
        return [variable for variable in self.variables.values() if variable.varies]

    @property
    def where(self) -> str:
        """How a message about it begins."""
        return f"Problem {self.name}: " if self.name else ""

    def letter_of(self, question: QuizQuestion) -> str:
        """Such as "(b)". Empty for its only question."""
        letter = letter_at(self.questions.index(question))
        return f"({letter})" if len(self.questions) > 1 else ""

    def short(self, name: str) -> str:
        """What the problem's own texts call one of its variables or questions."""
        return name.removeprefix(f"{self.name}.") if self.name else name

    def by_short_name(self, values: Mapping[str, T]) -> dict[str, T]:
        return {self.short(name): value for name, value in values.items()}

    def full(self, name: str) -> str:
        return full_name(self.name, name)

    def needed(self, names: Iterable[str]) -> tuple[str, ...]:
        """These variables and all that they use, in order."""
        wanted = set(names)
        for name in reversed(list(self.variables)):
            if name in wanted:
                wanted.update(self.variables[name].uses)
        return tuple(name for name in (RIGHT_ANSWER, *self.variables) if name in wanted)

    def values(self, names: Sequence[str], draw: Draw) -> Json:
        """As the parameter `variables`."""
        return {
            self.short(name): draw[name] if name in draw else self.variables[name].value
            for name in names
        }


@dataclass(frozen=True, eq=False)
class Quiz:
    title: str
    problems: Sequence[Problem]
    # What stands above the problems, and tests that span them.
    text: str = ""
    tests: Sequence[Json] = ()
    rules: RuleKeys = field(default_factory=RuleKeys)
    # Whether it is a question file, whose responses and results are not given by name.
    is_single: bool = False
    # How many problems of a pool each student gets, where that is not 1.
    pools: Mapping[str, int] = field(default_factory=dict)
    # By name, as `data:` addresses.
    figures: Mapping[str, str] = field(default_factory=dict)
    source: str = ""

    @cached_property
    def questions(self) -> list[QuizQuestion]:
        return [question for problem in self.problems for question in problem.questions]

    @cached_property
    def variables(self) -> dict[str, Variable]:
        variables: dict[str, Variable] = {}
        for problem in self.problems:
            variables.update(problem.variables)
        return variables

    @cached_property
    def points(self) -> dict[str, float]:
        return {question.name: question.points for question in self.questions}

    @cached_property
    def _problem_by_question(self) -> dict[str, Problem]:
        return {each.name: problem for problem in self.problems for each in problem.questions}

    @cached_property
    def pool_members(self) -> dict[str, list[Problem]]:
        names = dict.fromkeys(problem.pool for problem in self.problems if problem.pool)
        return {name: [each for each in self.problems if each.pool == name] for name in names}

    @property
    def out_of(self) -> float:
        """For one student."""
        spare = [
            problem
            for pool, members in self.pool_members.items()
            for problem in members[self.pools.get(pool, 1) :]
        ]
        return sum(each.points for each in self.questions if self.problem_of(each) not in spare)

    @property
    def all_tests(self) -> list[Json]:
        owners: list[Quiz | Problem | QuizQuestion] = [self, *self.problems, *self.questions]
        return [test for owner in owners for test in owner.tests]

    def question(self, name: str) -> QuizQuestion:
        return next(question for question in self.questions if question.name == name)

    def problem_of(self, question: QuizQuestion) -> Problem:
        return self._problem_by_question[question.name]

    def title_of(self, question: QuizQuestion) -> str:
        """By its place in the file. That is what students know it by, unless there is a pool."""
        problem = self.problem_of(question)
        position = problem.questions.index(question)
        if not problem.name:
            return f"Question {position + 1}"
        return f"Problem {self.problems.index(problem) + 1}{problem.letter_of(question)}"

    def varies(self, question: QuizQuestion) -> bool:
        """Whether students have different answers to it."""
        return any(name == RIGHT_ANSWER or self.variables[name].varies for name in question.uses)

    def request(
        self, question: QuizQuestion, draw: Draw, responses: Mapping[str, Any]
    ) -> RequestJson:
        """The ordinary request that marks one question of an attempt."""
        request = self._plain_request(question, draw, responses)
        if question.follows:
            short = self.problem_of(question).short
            earlier = {
                short(name): self._plain_request(
                    self.question(name), draw, responses, with_cases=False
                )
                for name in question.follows
            }
            request["params"] = request["params"] | {"earlier_responses": earlier}
        return request

    def _plain_request(
        self,
        question: QuizQuestion,
        draw: Draw,
        responses: Mapping[str, Any],
        with_cases: bool = True,
    ) -> RequestJson:
        params = question.params if with_cases else question.params | {"cases": None}
        if question.uses or question.builds_on:
            problem = self.problem_of(question)
            variables = problem.values(question.uses, draw)
            variables |= {problem.short(n): self.question(n).answer for n in question.builds_on}
            params = params | {"variables": variables | (params.get("variables") or {})}
        response = responses.get(question.name)
        return {
            "response": "" if response is None else response,
            "answer": question.answer,
            "params": params,
        }
