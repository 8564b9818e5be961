"""The errors that fail a request. Each has an audience, a stable code and often a path."""

from collections.abc import Sequence
from typing import Any


class GraderError(Exception):
    """A request that cannot be marked. Raised as such when the request itself is malformed."""

    def __init__(self, code: str, message: str, path: Sequence[int] | None = None) -> None:
        super().__init__(code, message, path)
        self.code = code
        self.message = message
        self.path = None if path is None else list(path)

    def __str__(self) -> str:
        return self.message

    def as_json(self) -> dict[str, Any]:
        """The `error` object of a reply."""
        error: dict[str, Any] = {"message": self.message, "code": self.code}
        if self.path is not None:
            error["path"] = self.path
        return error


class QuestionError(GraderError):
    """The teacher's answer or parameters are at fault."""


class ResponseError(GraderError):
    """The student's response is at fault."""
