"""A result as a course keeps it: codes and the teacher's own words, with none of ours."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from grader import messages
from grader.errors import GraderError
from grader.marking.outcomes import as_tuples
from grader.marking.results import Result
from grader.marking.rounds import Reply
from grader.messages import Remark
from grader.syntax import jsonio
from grader.syntax.jsonio import Json
from grader.syntax.shapes import Path, paths


class CellMarking(NamedTuple):
    path: Path
    is_correct: bool
    remark: Remark | None
    # It differs from `path` where cells were paired out of place.
    typed_at: Path

    def as_lists(self) -> list[Any]:
        remark = list(self.remark) if self.remark else None
        return [self.path, self.is_correct, remark, self.typed_at]

    @classmethod
    def from_lists(cls, stored: list[Any]) -> "CellMarking":
        path, is_correct, remark, typed_at = as_tuples(stored)
        return cls(path, is_correct, Remark(*remark) if remark else None, typed_at)


class Marking(NamedTuple):
    # Of the question's points. None if a person must decide.
    share: float | None
    is_correct: bool = False
    cells: tuple[CellMarking, ...] = ()
    # It takes the place of the cells' remarks.
    feedback: str | None = None
    matched_case: int | None = None
    hint: str | None = None
    # The code of the error that stopped the marking. `feedback` is then its message.
    error: str | None = None

    @classmethod
    def of(cls, result: Result) -> "Marking":
        array = result.array
        answer_paths = paths(array.shape)
        typed_paths = array.typed_at or answer_paths
        cells = tuple(
            CellMarking(path, bool(cell.level), cell.remark, typed_at)
            for cell, path, typed_at in zip(array.cells, answer_paths, typed_paths, strict=True)
        )
        if result.needs_review:
            return cls(None, cells=cells)

        share = float(result.is_correct if result.score is None else result.score)
        return cls(
            share, result.is_correct, cells, result.feedback, result.matched_case, result.hint
        )

    @classmethod
    def stopped_by(cls, error: GraderError) -> "Marking":
        return cls(None, feedback=error.message, error=error.code)

    def as_data(self) -> Json:
        return self._asdict() | {"cells": [cell.as_lists() for cell in self.cells]}

    @classmethod
    def from_data(cls, data: Mapping[str, Any]) -> "Marking":
        cells = tuple(map(CellMarking.from_lists, data["cells"]))
        return cls(**{**data, "cells": cells})

    def words(self) -> str:
        """The feedback as Markdown or, for the teacher alone, why there is no mark."""
        if self.feedback is None:
            said = [cell.remark.words(cell.typed_at) for cell in self.cells if cell.remark]
        else:
            said = [self.feedback]
        if self.hint:
            said.append(messages.HINTS[self.hint])
        return messages.LINE_BREAK.join(said)


def as_reply(result: Result | GraderError) -> Reply:
    """What a course's job gives for each response."""
    reply = Reply.of(result)
    if isinstance(result, GraderError):
        return reply
    return reply._replace(json=jsonio.dumps({"marking": Marking.of(result).as_data()}))


def from_reply(line: bytes) -> Marking:
    reply = jsonio.loads_own(line)
    if "error" in reply:
        return Marking.stopped_by(GraderError(reply["error"]["code"], reply["error"]["message"]))
    return Marking.from_data(reply["marking"])
