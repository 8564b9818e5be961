"""Each student's own numbers. A draw depends only on the variables and a seed."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import count, product
from math import prod
from typing import Any, NamedTuple

from grader.classroom.quizzes.names import Mentions
from grader.classroom.quizzes.quiz import RIGHT_ANSWER, Draw, Problem, Quiz, Variable, full_name
from grader.compare.verdict import TooLargeError
from grader.errors import FileError, GraderError
from grader.language.values import AlgebraError, Definition, SingularError, as_data, cells_of
from grader.limits import Limits
from grader.marking.evaluation import compiler_for
from grader.question.reading import Reader
from grader.question.variables import UnreadableValueError, Variables, read_variables, shared_budget
from grader.syntax import tree

_MOST_TRIES = 2000
# On average. It bounds the work of checking a `require` that few draws meet.
_TRIES_FOR_EACH_TRIAL = 25
# For all the tries of one draw.
_MOST_STEPS = 2_000_000


class Drawn(NamedTuple):
    values: Draw
    tries: int


@dataclass(frozen=True)
class FrozenDraw:
    """One problem's part of a draw, as the key of a cache."""

    # It tells 1 from 1.0 and from true.
    spelling: str
    values: Draw = field(compare=False)

    @classmethod
    def of(cls, problem: Problem, draw: Draw) -> "FrozenDraw":
        own = {name: draw[name] for name in (RIGHT_ANSWER, *problem.variables) if name in draw}
        return cls(repr(own), own)


def draw(quiz: Quiz, seed: int | str, limits: Limits, fixed: Draw | None = None) -> Draw:
    """`fixed` gives some of the values. Raises FileError if no draw can be made."""
    values = fixed or {}
    for problem in quiz.problems:
        values = draw_problem(problem, seed, limits, values)
    return values


def draw_problem(problem: Problem, seed: int | str, limits: Limits, fixed: Draw) -> Draw:
    return tries_to_draw(problem, seed, limits, fixed).values


def tries_to_draw(problem: Problem, seed: int | str, limits: Limits, fixed: Draw) -> Drawn:
    drawn = [variable for variable in problem.drawn if variable.name not in fixed]
    for variable in drawn:
        if not variable.can_be_drawn:
            raise FileError(f"Variable {variable.name}: it has no values to draw, so give it one.")

    values = dict(fixed)
    fault = ""
    with shared_budget(_MOST_STEPS) as budget:
        for turn in range(_MOST_TRIES):
            if budget.steps < 0:
                break
            try:
                for variable in drawn:
                    values[variable.name] = _drawn(variable, problem, values, seed, turn, limits)
            except SingularError as error:
                fault = (
                    f"Variable {variable.name}: no draw in {turn + 1:,} gave it a value: {error}."
                )
                continue
            condition = unmet(problem, values, limits) if drawn else None
            if condition is None:
                return Drawn(values, turn + 1)
            fault = f"`require`: no draw in {turn + 1:,} met the conditions, such as `{condition}`."
    raise FileError(fault)


def _drawn(
    variable: Variable, problem: Problem, values: Draw, seed: int | str, turn: int, limits: Limits
) -> Any:
    """Raises SingularError if the values before it allow none."""
    # By the problem's id, so that renaming it changes nobody's numbers.
    key = (seed, full_name(problem.id, problem.short(variable.name)), turn)
    if not variable.formula:
        return variable.choices[stable_hash(*key) % len(variable.choices)]

    counter = count()
    where = f"Variable {variable.name}: "

    def random(below: int) -> int:
        return stable_hash(*key, next(counter)) % below

    try:
        variables, reader = _values(problem, problem.needed(variable.draws_with), values, limits)
        value = variables.written_value(variable.formula, reader, "variable", random=random)
        if ("inv", None, tree.ZERO) in tree.walk(tree.add(*cells_of(value))):
            raise SingularError("it divides by zero")
        return as_data(value)
    except SingularError:
        raise
    except UnreadableValueError as error:
        raise FileError(f"{where}it is unreadable. {error.remark.words()}") from None
    except TooLargeError:
        raise FileError(f"{where}it is too large to work out.") from None
    except (AlgebraError, GraderError) as error:
        if isinstance(error.__cause__, SingularError):
            raise error.__cause__ from None
        raise FileError(f"{where}it cannot be drawn: {str(error).rstrip('.')}.") from None


def trial_draws(problem: Problem, most: int, limits: Limits, fixed: Draw) -> Iterator[Draw]:
    """All the draws, or `most` of them if there are more. Fewer, if they are hard to come by."""
    drawn = [variable for variable in problem.drawn if variable.name not in fixed]
    draw_problem(problem, 0, limits, fixed)
    has_formula = any(variable.formula for variable in drawn)
    if has_formula or prod(len(variable.choices) for variable in drawn) > most:
        tries_left = _TRIES_FOR_EACH_TRIAL * most
        for seed in range(most):
            values, tries = tries_to_draw(problem, seed, limits, fixed)
            yield values
            tries_left -= tries
            if tries_left <= 0:
                break
        return

    names = [variable.name for variable in drawn]
    for choices in product(*(variable.choices for variable in drawn)):
        values = {**fixed, **dict(zip(names, choices, strict=True))}
        if not drawn or unmet(problem, values, limits) is None:
            yield values


def in_words(values: Draw) -> str:
    """For the end of a message."""
    listed = ", ".join(f"{name} = {value}" for name, value in values.items())
    return f" (With {listed}.)" if listed else ""


def stable_hash(*key: object) -> int:
    """The same in every release, since students' numbers come from it."""
    return int.from_bytes(
        hashlib.blake2b(repr(tuple(map(str, key))).encode(), digest_size=16).digest()
    )


def values_for(
    problem: Problem, text: str, values: Draw, limits: Limits
) -> tuple[Variables, Reader]:
    """The variables that a text mentions, worked out, and a reader for it."""
    return _values(problem, needed_by(problem, text, limits), values, limits)


def _values(
    problem: Problem, names: Sequence[str], values: Draw, limits: Limits
) -> tuple[Variables, Reader]:
    language = compiler_for(limits).scheme(problem.params | {"strict_syntax": False}).language
    variables = read_variables(problem.values(names, values), language)
    return variables, language.teachers_reader(variables.names)


@lru_cache(maxsize=1024)
def needed_by(problem: Problem, text: str, limits: Limits) -> tuple[str, ...]:
    params = problem.params | {"strict_syntax": False}
    return problem.needed(Mentions(problem.variables, params, limits).possibly_within(text))


def unmet(problem: Problem, values: Draw, limits: Limits) -> str | None:
    """The first condition in `require` that these values fail."""
    for condition in problem.require:
        try:
            if not _is_met(problem, condition, values, limits):
                return condition
        except SingularError:
            return condition
        except UnreadableValueError as error:
            raise FileError(
                f"`require` has an unreadable `{condition}`. {error.remark.words()}"
            ) from None
        except TooLargeError:
            raise FileError(f"`require`: `{condition}` is too large to work out.") from None
        except (AlgebraError, GraderError) as error:
            if isinstance(error.__cause__, SingularError):
                return condition
            fault = str(error).rstrip(".")
            raise FileError(f"`require`: `{condition}` cannot be tested: {fault}.") from None
    return None


def _is_met(problem: Problem, condition: str, values: Draw, limits: Limits) -> bool:
    variables, reader = values_for(problem, condition, values, limits)
    cells = (c for c in cells_of(list(variables.values.values())) if isinstance(c, tuple))
    has_functions = any(isinstance(value, Definition) for value in variables.values.values())
    # Any other letter is a slip for a variable's name.
    allowed = None if has_functions else frozenset(tree.symbols(tree.add(*cells)))
    return variables.holds(condition, reader, allowed_symbols=allowed)
