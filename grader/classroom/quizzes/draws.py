"""Each student's own numbers. A draw depends only on the variables and a seed."""

import hashlib
import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import product
from math import prod
from typing import Any

from grader.classroom.quizzes.names import Mentions
from grader.classroom.quizzes.quiz import Draw, Quiz
from grader.compare.inequalities import always_holds
from grader.compare.numeric.balls import Precision
from grader.compare.numeric.evaluation import SAMPLE_PRECISION
from grader.compare.verdict import TooLargeError
from grader.errors import FileError, GraderError
from grader.limits import Limits
from grader.match.properties import holds
from grader.question.array_algebra import AlgebraError, SingularError, cells_of
from grader.question.compiler import compiler_for
from grader.question.reading import Reader
from grader.question.variables import UnreadableValueError, Variables, read_variables
from grader.syntax import brackets, tree
from grader.syntax.vocabulary import Context

_MOST_TRIES = 2000
_ORDER = "[<>]=?|[≤≥]"


def draw(quiz: Quiz, seed: int | str, limits: Limits, fixed: Draw | None = None) -> dict[str, Any]:
    """`fixed` gives some of the values. Raises FileError if no draw can be made."""
    fixed = dict(fixed or {})
    drawn = [v for v in quiz.variables.values() if v.varies and v.name not in fixed]
    for variable in drawn:
        if not variable.choices:
            raise FileError(f"Variable {variable.name}: it has no values to draw, so give it one.")
    for turn in range(_MOST_TRIES):
        values = fixed | {
            v.name: v.choices[_hash(seed, v.name, turn) % len(v.choices)] for v in drawn
        }
        if not drawn or (unmet := _unmet(quiz, values, limits)) is None:
            return values
    raise FileError(f"`require`: no draw in {_MOST_TRIES:,} met the conditions, such as `{unmet}`.")


def trial_draws(quiz: Quiz, most: int, limits: Limits, fixed: Draw | None = None) -> Iterator[Draw]:
    """All the draws, or `most` of them if there are more."""
    fixed = dict(fixed or {})
    drawn = [v for v in quiz.variables.values() if v.varies and v.name not in fixed]
    draw(quiz, 0, limits, fixed)
    if prod(len(variable.choices) for variable in drawn) > most:
        yield from (draw(quiz, seed, limits, fixed) for seed in range(most))
        return
    for choices in product(*(variable.choices for variable in drawn)):
        values = fixed | {v.name: choice for v, choice in zip(drawn, choices, strict=True)}
        if not drawn or _unmet(quiz, values, limits) is None:
            yield values


def _hash(*key: object) -> int:
    return int.from_bytes(
        hashlib.blake2b(repr(tuple(map(str, key))).encode(), digest_size=16).digest()
    )


def values_for(quiz: Quiz, text: str, values: Draw, limits: Limits) -> tuple[Variables, Reader]:
    """The variables that a text mentions, worked out, and a reader for it."""
    language = compiler_for(limits).scheme(quiz.params | {"strict_syntax": False}).language
    variables = read_variables(quiz.values(_needed(quiz, text, limits), values), language)
    return variables, language.reader(Context(is_answer=True, variables=variables.names))


@lru_cache(maxsize=1024)
def _needed(quiz: Quiz, text: str, limits: Limits) -> tuple[str, ...]:
    params = quiz.params | {"strict_syntax": False}
    return quiz.needed(Mentions(list(quiz.variables), params, limits).within(text))


def _unmet(quiz: Quiz, values: Draw, limits: Limits) -> str | None:
    for condition in quiz.require:
        try:
            if not _is_met(quiz, condition, values, limits):
                return condition
        except SingularError:
            return condition
        except UnreadableValueError as error:
            raise FileError(
                f"`require` has an unreadable `{condition}`. {error.remark.words()}"
            ) from None
        except (AlgebraError, GraderError, TooLargeError) as error:
            raise FileError(f"`require`: `{condition}` cannot be tested: {error}") from None
    return None


def _is_met(quiz: Quiz, condition: str, values: Draw, limits: Limits) -> bool:
    variables, reader = values_for(quiz, condition, values, limits)
    scheme = compiler_for(limits).scheme({})
    texts = brackets.split(condition, f"{_ORDER}|!=|≠|==?")
    sides = [variables.value_of(text, reader) for text in texts]
    inside_values = tree.symbols(tree.add(*cells_of(list(variables.values.values()))))
    for name in sorted(tree.symbols(tree.add(*cells_of(sides))) - inside_values):
        raise AlgebraError(f"`{name}` is not a variable.")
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
