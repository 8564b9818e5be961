"""A request and its reply, as the JSON in which they travel and are stored."""

from typing import Any, Required, TypedDict

from grader.errors import ErrorJson
from grader.syntax.jsonio import Json


class RequestJson(TypedDict):
    # Each is a cell, or nested lists of them.
    response: Any
    answer: Any
    params: Json


class CellJson(TypedDict, total=False):
    is_correct: Required[bool]
    level: str
    undecided: bool
    code: str
    response_latex: str
    response_simplified: str
    counterexample: dict[str, str]
    feedback: str


class WarningJson(TypedDict):
    case: int
    message: str


class DecisionJson(TypedDict):
    instead_of: "ReplyJson"


class ResultJson(TypedDict, total=False):
    is_correct: Required[bool]
    # A `CellJson` for each cell, nested as the answer is.
    detailed_feedback: Any
    hint: str
    feedback: str
    score: float
    needs_review: bool
    matched_case: int
    warnings: list[WarningJson]
    # If a person gave the mark, in a review file.
    decision: DecisionJson


class ReplyJson(TypedDict, total=False):
    """One question's. It has a result or an error."""

    result: ResultJson
    error: ErrorJson
    # If an earlier, higher result was kept: the new one.
    regraded: ResultJson
