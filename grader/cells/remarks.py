"""Why a cell is wrong, where that can be said without giving the answer away."""

import re
from collections.abc import Callable

from grader.messages import Remark
from grader.question.answers import AnswerCell
from grader.question.reading import Reading
from grader.syntax import tree

# As a phone writes the first word.
_CAPITALISED = re.compile(r"\b(?:Sin|Cos|Tan|Sec|Cot|Sinh|Cosh|Tanh|Ln|Log|Sqrt|Arc[a-z]+)\b")


def _other_kind(response: Reading, answer: AnswerCell) -> Remark | None:
    given, expected = (each.tree and each.tree[0] == "eq" for each in (response, answer.reading))
    if given == expected:
        return None
    return Remark("expected_equation" if expected else "expected_expression")


def _read_as_function(response: Reading, answer: AnswerCell) -> Remark | None:
    """In strict syntax x(x+1) is a function, which is seldom what was meant."""
    given, expected = response.parsed, answer.reading.parsed
    if not given or not expected or not given.applied:
        return None
    names = tree.symbols(expected.tree) & given.applied - expected.applied
    return Remark.of("read_as_function", text=f"{min(names)}(...)") if names else None


def _capitalised_function(response: Reading, answer: AnswerCell) -> Remark | None:
    found = _CAPITALISED.search(response.text or "")
    return Remark.of("function_case", text=found[0]) if found else None


# The first that has something to say is used.
_REASONS: tuple[Callable[[Reading, AnswerCell], Remark | None], ...] = (
    _other_kind,
    _read_as_function,
    _capitalised_function,
)


def why_wrong(response: Reading, answer: AnswerCell) -> Remark | None:
    for reason in _REASONS:
        if remark := reason(response, answer):
            return remark
    return None
