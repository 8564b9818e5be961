"""The language's function `matches`. It marks, so it stands here and not with the others."""

from grader.compare.verdict import TooLargeError
from grader.errors import GraderError, ResponseError
from grader.language.arguments import Anything, misfit, words
from grader.language.functions.logic import function
from grader.language.values import AlgebraError, Value, as_data, each_cell, is_kind, truth
from grader.language.working import Worker
from grader.marking.evaluation import mark
from grader.question.params import KNOWN, QUESTION, SCOPES
from grader.syntax.printing import as_text
from grader.syntax.tree import Node

_STEPS = 5000
# These bear on reading, but belong to the question's own response and answer.
_OWN = ("is_latex", "antiderivative", "up_to_constant", "constants", "over")


def _setting(value: Value) -> object:
    if isinstance(value, list):
        return list(map(_setting, value))
    return value[1] if is_kind(value, "text", "truth") else as_data(value)


@function(
    'matches(response, answer, "parameter", value, ...)',
    "Whether the first would be marked right against the second, under these parameters",
    'matches(3.14, pi, "rtol", 0.01)',
    "true",
)
def matches(work: Worker, response: Anything, answer: Anything, *settings: Anything) -> Node:
    work.budget.spend(_STEPS)
    params = {name: value for name, value in work.reading_params.items() if name not in _OWN}
    params["full_language"] = True
    if len(settings) % 2:
        misfit("a value after each parameter", settings[-1])
    for written_name, value in zip(settings[::2], settings[1::2], strict=True):
        name = words(work, written_name)
        if name not in KNOWN or SCOPES[name] is QUESTION or name == "properties":
            misfit("a parameter of marking", written_name)
        params[name] = _setting(value)

    typed = each_cell(lambda cell: cell[1] if cell[0] == "text" else as_text(cell), response)
    request = {"response": typed, "answer": each_cell(as_text, answer), "params": params}
    try:
        result = mark(request, work.limits)
    except ResponseError:
        return truth(False)
    except GraderError as error:
        raise AlgebraError(f"`matches` failed. {error.message.rstrip('.')}") from None

    if result.needs_review:
        raise TooLargeError
    return truth(result.is_correct)
