"""The errors that fail a request. Each has an audience, a stable code and often a path."""

import logging
from collections.abc import Sequence
from typing import NotRequired, TypedDict


class ErrorJson(TypedDict):
    message: str
    code: str
    path: NotRequired[list[int]]


class GraderError(Exception):
    """A request that cannot be marked. Raised as such when the request itself is malformed."""

    def __init__(self, code: str, message: str, path: Sequence[int] | None = None) -> None:
        super().__init__(code, message, path)
        self.code = code
        self.message = message
        self.path = None if path is None else list(path)

    def __str__(self) -> str:
        return self.message

    def as_json(self) -> ErrorJson:
        """The `error` object of a reply."""
        error: ErrorJson = {"message": self.message, "code": self.code}
        if self.path is not None:
            error["path"] = self.path
        return error


class QuestionError(GraderError):
    """The teacher's answer or parameters are at fault."""


class ResponseError(GraderError):
    """The student's response is at fault."""


class FileError(Exception):
    """A file that cannot be used as it is. The message names the cause and the fix."""


def as_grader_error(error: Exception) -> GraderError:
    """The boundary for our own bugs: any surprise is logged, and is never a mark."""
    if isinstance(error, GraderError):
        return error
    logging.getLogger("grader").error("A submission could not be marked", exc_info=error)
    return internal_error()


def internal_error() -> GraderError:
    return GraderError("internal_error", "The grader failed on this. It was not marked.")
