"""Tries a question's conditions and the values in its feedback, on the teacher's own answers."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from grader.classroom.quizzes.names import feedback_of
from grader.compare.verdict import TooLargeError
from grader.errors import GraderError, ResponseError
from grader.language.neighbours import SHOWN
from grader.language.values import AlgebraError, SingularError
from grader.limits import PLAIN_GUARD
from grader.marking.comparisons import CaseComparison, CaseResult, carry_out
from grader.marking.feedback import condition_holds, in_view, shown_value
from grader.question.compiler import Case, Question
from grader.question.variables import UnreadableValueError
from grader.syntax.shapes import flatten


def faults_with_responses(question: Question, response: Any) -> Iterator[str]:
    texts = flatten(response, question.compiler.limits, "response", ResponseError)
    cases = {k: case for k, case in enumerate(question.cases()) if isinstance(case, Case)}
    for index, case in cases.items():
        work = partial(condition_holds, case.when, question, texts, PLAIN_GUARD)
        if case.when and (fault := _fault(work)):
            yield f"Case {index}: its `when` {fault}"

    def shown(expression: str) -> None:
        shown_value(expression, question, in_view(question, texts, PLAIN_GUARD))

    said = " ".join(feedback_of(question.params())) if b"{@" in question.source else ""
    for expression in re.findall(SHOWN, said, re.DOTALL):
        if fault := _fault(partial(shown, expression)):
            yield f"In its feedback, `{{@{expression}@}}` {fault}"
    if not question.has_answer or question.scheme.params.cases_decide:
        results = (carry_out(CaseComparison(question, texts, k), PLAIN_GUARD) for k in cases)
        first = next((r for r in results if isinstance(r, CaseResult) and r.matches), None)
        if first is None or first.mark != 1:
            yield "Your own answers do not earn it full marks. Give a case `mark = 1`."


def _fault(work: Callable[[], object]) -> str | None:
    try:
        work()
    except (SingularError, GraderError):
        return None  # For this response only.
    except UnreadableValueError as error:
        return f"is unreadable. {error.remark.words()}"
    except TooLargeError:
        return "is too large to work out."
    except AlgebraError as error:
        return f"cannot be worked out: {error}."
    return None
