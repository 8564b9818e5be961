"""A case as the teacher wrote it, checked, and the parameters under which it is matched."""

from collections.abc import Mapping
from dataclasses import dataclass

from grader.errors import QuestionError
from grader.question.params import REPLY, SCOPES, overlaid
from grader.question.values import share
from grader.syntax.jsonio import Json

_NOT_IN_CASES = frozenset(name for name, scope in SCOPES.items() if scope is REPLY) | {"cases"}


@dataclass(frozen=True, slots=True)
class WrittenCase:
    # None if it has only a condition.
    answer: object
    when: str
    feedback: str
    mark: float | None
    warning: str | None
    follows_through: bool
    # Its own parameters over the question's, as a request would give them.
    params: Json


def read_case(case: object, question_params: Mapping[str, object]) -> WrittenCase:
    """Raises QuestionError if the case is malformed."""
    if not isinstance(case, Mapping):
        raise _malformed("A case must be an object.")

    answer = case.get("answer")
    when = case.get("when")
    if not isinstance(when, str | None):
        raise _malformed("The case's `when` must be a condition, as text.")
    if not when and answer is None:
        raise _malformed("The case has no `answer`.")
    if not when and "feedback" not in case:
        raise _malformed("The case has no `feedback`.")

    feedback = case.get("feedback")
    if not isinstance(feedback, str | None):
        raise _malformed("The case's `feedback` must be text.")

    own_params = case.get("params") or {}
    if not isinstance(own_params, Mapping):
        raise _malformed("The case's `params` must be an object.")

    mark = share(case.get("mark"))
    warning = None
    if mark is None and case.get("mark") is not None:
        warning = "The case's `mark` must be from 0 to 1, so it was ignored."

    return WrittenCase(
        answer=answer,
        when=when or "",
        feedback=feedback or "",
        mark=mark,
        warning=warning,
        follows_through=case.get("follows_through") is True,
        params=_merged(question_params, own_params),
    )


def _merged(question_params: Mapping[str, object], own: Mapping[str, object]) -> Json:
    merged = overlaid(question_params, own)
    if question_params.get("properties") and "properties" not in own:
        # A response that lacks the question's properties would lack them in every case.
        merged |= {"properties": None, "match": own.get("match")}
    return {name: value for name, value in merged.items() if name not in _NOT_IN_CASES}


def _malformed(message: str) -> QuestionError:
    return QuestionError("invalid_case", message)
