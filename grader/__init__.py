"""Marks a nested array of expressions against the teacher's, cell by cell.

The names in `__all__` are the public interface. Everything else may change between releases.
"""

from grader.errors import GraderError, QuestionError, ResponseError
from grader.limits import Limits

# It adds `matches` to the teacher's language.
from grader.marking import matching as _matching  # noqa: F401
from grader.marking.evaluation import evaluate, evaluation_function
from grader.marking.previews import preview

__all__ = [
    "GraderError",
    "Limits",
    "QuestionError",
    "ResponseError",
    "evaluate",
    "evaluation_function",
    "preview",
]
