"""Each student's own numbers. A draw depends only on the variables and a seed."""

import hashlib
import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import product
from math import prod
from operator import eq, ge, gt, le, lt, ne
from typing import Any

from grader.classroom.quizzes.names import Mentions
from grader.classroom.quizzes.quiz import Draw, Problem, Quiz, full_name
from grader.compare.inequalities import always_holds
from grader.compare.numeric.balls import Precision
from grader.compare.numeric.evaluation import SAMPLE_PRECISION
from grader.compare.verdict import TooLargeError
from grader.errors import FileError, GraderError
from grader.language.values import AlgebraError, SingularError, cells_of
from grader.limits import Limits
from grader.marking.evaluation import compiler_for
from grader.match.properties import holds
from grader.question.reading import Reader
from grader.question.variables import UnreadableValueError, Variables, read_variables
from grader.syntax import brackets, tree
from grader.syntax.tidying import rational
from grader.syntax.vocabulary import Context

_MOST_TRIES = 2000
# On average. It bounds the work of checking a `require` that few draws meet.
_TRIES_FOR_EACH_TRIAL = 25
_ORDER = "[<>]=?|[≤≥]"
_RELATION = f"{_ORDER}|!=|≠|==?"
_COMPARISONS = {"<": lt, "<=": le, "≤": le, ">": gt, ">=": ge, "≥": ge}
_COMPARISONS |= {"=": eq, "==": eq, "!=": ne, "≠": ne}


def draw(quiz: Quiz, seed: int | str, limits: Limits, fixed: Draw | None = None) -> dict[str, Any]:
    """`fixed` gives some of the values. Raises FileError if no draw can be made."""
    values = dict(fixed or {})
    for problem in quiz.problems:
        values = draw_problem(problem, seed, limits, values)
    return values


def draw_problem(problem: Problem, seed: int | str, limits: Limits, fixed: Draw) -> dict[str, Any]:
    return _tries_to_draw(problem, seed, limits, fixed)[0]


def _tries_to_draw(
    problem: Problem, seed: int | str, limits: Limits, fixed: Draw
) -> tuple[dict[str, Any], int]:
    """A draw, and how many tries it took."""
    drawn = [variable for variable in problem.drawn if variable.name not in fixed]
    for variable in drawn:
        if not variable.choices:
            raise FileError(f"Variable {variable.name}: it has no values to draw, so give it one.")
    values = dict(fixed)
    for turn in range(_MOST_TRIES):
        for variable in drawn:
            # By the problem's id, so that renaming it changes nobody's numbers.
            key = full_name(problem.id, problem.short(variable.name))
            values[variable.name] = variable.choices[_hash(seed, key, turn) % len(variable.choices)]
        if not drawn or (condition := unmet(problem, values, limits)) is None:
            return values, turn + 1
    fault = f"no draw in {_MOST_TRIES:,} met the conditions, such as `{condition}`"
    raise FileError(f"`require`: {fault}.")


def trial_draws(problem: Problem, most: int, limits: Limits, fixed: Draw) -> Iterator[Draw]:
    """All the draws, or `most` of them if there are more. Fewer, if they are hard to come by."""
    drawn = [variable for variable in problem.drawn if variable.name not in fixed]
    draw_problem(problem, 0, limits, fixed)
    if prod(len(variable.choices) for variable in drawn) > most:
        tries_left = _TRIES_FOR_EACH_TRIAL * most
        for seed in range(most):
            values, tries = _tries_to_draw(problem, seed, limits, fixed)
            yield values
            if (tries_left := tries_left - tries) <= 0:
                return
        return
    for choices in product(*(variable.choices for variable in drawn)):
        values = {**fixed, **{v.name: choice for v, choice in zip(drawn, choices, strict=True)}}
        if not drawn or unmet(problem, values, limits) is None:
            yield values


def in_words(values: Draw) -> str:
    """For the end of a message."""
    listed = ", ".join(f"{name} = {value}" for name, value in values.items())
    return f" (With {listed}.)" if listed else ""


def _hash(*key: object) -> int:
    return int.from_bytes(
        hashlib.blake2b(repr(tuple(map(str, key))).encode(), digest_size=16).digest()
    )


def values_for(
    problem: Problem, text: str, values: Draw, limits: Limits
) -> tuple[Variables, Reader]:
    """The variables that a text mentions, worked out, and a reader for it."""
    language = compiler_for(limits).scheme(problem.params | {"strict_syntax": False}).language
    variables = read_variables(problem.values(needed_by(problem, text, limits), values), language)
    return variables, language.reader(Context(is_answer=True, variables=variables.names))


@lru_cache(maxsize=1024)
def needed_by(problem: Problem, text: str, limits: Limits) -> tuple[str, ...]:
    params = problem.params | {"strict_syntax": False}
    return problem.needed(Mentions(problem.variables, params, limits).within(text))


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
            raise FileError(f"`require`: `{condition}` cannot be tested: {error}") from None
    return None


def _is_met(problem: Problem, condition: str, values: Draw, limits: Limits) -> bool:
    variables, reader = values_for(problem, condition, values, limits)
    scheme = compiler_for(limits).scheme({})
    texts = brackets.split(condition, _RELATION)
    sides = [variables.value_of(text, reader) for text in texts]
    inside_values = tree.symbols(tree.add(*cells_of(list(variables.values.values()))))
    for name in sorted(tree.symbols(tree.add(*cells_of(sides))) - inside_values):
        raise AlgebraError(f"`{name}` is not a variable.")
    relations = re.findall(_RELATION, brackets.masked(condition))
    numbers = [None if isinstance(side, list) else rational(side) for side in sides]
    if len(numbers) == 2 and numbers[0] is not None and numbers[1] is not None:
        # Most conditions compare two numbers, and a rare draw takes hundreds of tries.
        return bool(_COMPARISONS[relations[0]](numbers[0], numbers[1]))
    if not (orders := re.findall(_ORDER, brackets.masked(condition))):
        verdicts = [holds(condition, 1, variables, reader, scheme)]
    elif len(orders) != len(sides) - 1 or any(isinstance(side, list) for side in sides):
        raise AlgebraError("it must compare single values.")
    else:
        signs = [order.replace("≤", "<=").replace("≥", ">=") for order in orders]
        with Precision(SAMPLE_PRECISION):
            verdicts = [
                always_holds(*each, scheme.prover())
                for each in zip(signs, sides, sides[1:], strict=False)
            ]
    if any(verdict.undecided for verdict in verdicts):
        raise AlgebraError("it is undecided.")
    return all(verdict.level for verdict in verdicts)
