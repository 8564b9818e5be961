"""Whether a later version of a quiz asks a question as an earlier one did, and so may mark it."""

from contextlib import suppress
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

from grader.classroom.quizzes.answers import compiled, usable_answer
from grader.classroom.quizzes.draws import draw_problem
from grader.classroom.quizzes.quiz import Draw, Problem, Quiz, QuizQuestion
from grader.classroom.quizzes.text import variables_shown
from grader.classroom.quizzes.wording import digest, wording_of
from grader.errors import FileError, GraderError
from grader.limits import Limits
from grader.syntax.shapes import Shape

_MOST_DRAWS = 5


class Edit(Enum):
    """What became of a question. Its key may have been mended under any of the first three."""

    SAME = auto()
    REWORDED = auto()
    CHANGED = auto()
    REMOVED = auto()


class _Inputs(NamedTuple):
    shape: Shape
    is_latex: bool
    is_strict: bool
    # Their keys.
    choices: frozenset[str]


def with_id(quiz: Quiz, identity: str) -> QuizQuestion | None:
    return next((question for question in quiz.questions if question.id == identity), None)


@lru_cache(maxsize=8192)
def edit_of(identity: str, old: Quiz, new: Quiz, limits: Limits) -> Edit:
    before, after = with_id(old, identity), with_id(new, identity)
    if before is None or after is None:
        return Edit.REMOVED

    was, now = wording_of(old, before, limits), wording_of(new, after, limits)
    texts_now = {question.text.strip() for question in new.problem_of(after).questions}
    is_reworded = was.texts != now.texts or not texts_now.issuperset(was.earlier_texts)

    needed = [after, *map(new.question, after.follows)]
    if not all(_takes_the_same_input(each, old, new, limits) for each in needed):
        return Edit.CHANGED
    if not _has_the_same_values(before, after, old, new, is_reworded, limits):
        return Edit.CHANGED
    return Edit.REWORDED if is_reworded else Edit.SAME


def _takes_the_same_input(after: QuizQuestion, old: Quiz, new: Quiz, limits: Limits) -> bool:
    if (before := with_id(old, after.id)) is None:
        return False
    was, now = _inputs(old, before, limits), _inputs(new, after, limits)
    if was is None or now is None:
        return now is not None  # A key that was broken can be mended.
    if not was.choices <= now.choices or bool(was.choices) != bool(now.choices):
        return False

    # Relaxed syntax reads all that strict syntax does, but not the reverse.
    is_stricter = now.is_strict and not was.is_strict
    return was.shape == now.shape and was.is_latex == now.is_latex and not is_stricter


@lru_cache(maxsize=4096)
def _inputs(quiz: Quiz, question: QuizQuestion, limits: Limits) -> _Inputs | None:
    for seed in range(_MOST_DRAWS):
        with suppress(FileError, GraderError):
            draw = _drawn(quiz.problem_of(question), seed, limits)
            answer = usable_answer(compiled(quiz.request(question, draw, {}), limits))
            params = answer.cells[0].scheme.params
            options = answer.choices.options if answer.choices else ()
            choices = frozenset(each.key for each in options)
            shape = None if params.any_shape else answer.shape
            return _Inputs(shape, params.is_latex, params.strict_syntax, choices)
    return None


@lru_cache(maxsize=256)
def _drawn(problem: Problem, seed: int, limits: Limits) -> Draw:
    return draw_problem(problem, seed, limits, {})


def _has_the_same_values(
    before: QuizQuestion,
    after: QuizQuestion,
    old: Quiz,
    new: Quiz,
    is_reworded: bool,
    limits: Limits,
) -> bool:
    was, now = _values(old, before, limits), _values(new, after, limits)
    if not was.drawn.issuperset(now.drawn & now.needs):
        return False  # The student has no number for one of them.
    # A variable that no text shows is part of the key, and may be mended.
    seen = was.shown & (was.needs | now.needs)
    seen |= {old.problem_of(before).short(name) for name in wording_of(old, before, limits).shows}
    seen |= now.in_own_text
    if is_reworded:
        seen &= was.defined.keys() & now.defined.keys()
    return all(was.defined.get(name, "") == now.defined.get(name, "") for name in seen)


class _Values(NamedTuple):
    """A problem's variables by short name, from one question's side."""

    # None for one that is drawn.
    defined: dict[str, object]
    # Anywhere in the problem.
    shown: set[str]
    in_own_text: set[str]
    # For its text, and to mark it.
    needs: set[str]

    @property
    def drawn(self) -> set[str]:
        return {name for name, value in self.defined.items() if value is None}


def _values(quiz: Quiz, question: QuizQuestion, limits: Limits) -> _Values:
    problem = quiz.problem_of(question)
    in_own_text = variables_shown(f"{problem.text}\n{question.text}", problem, limits)
    shown = {n for each in problem.questions for n in wording_of(quiz, each, limits).shows}
    marked = [question, *map(quiz.question, question.follows)]
    needs = {name for each in marked for name in each.uses} | in_own_text
    return _Values(
        defined={problem.short(name): each.value for name, each in problem.variables.items()},
        shown=set(map(problem.short, shown)),
        in_own_text=set(map(problem.short, in_own_text)),
        needs=set(map(problem.short, needs)),
    )


@lru_cache(maxsize=8192)
def key_digest(identity: str, quiz: Quiz) -> str:
    """The same for two versions that mark a response alike. Empty if the question is gone."""
    if (question := with_id(quiz, identity)) is None:
        return ""
    return digest([question.points, quiz.request(question, {}, {})])


def wording_digest(identity: str, quiz: Quiz, limits: Limits) -> str:
    """Empty if the question is gone."""
    if (question := with_id(quiz, identity)) is None:
        return ""
    wording = wording_of(quiz, question, limits)
    return digest([wording.texts, wording.earlier_texts])
