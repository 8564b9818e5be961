"""A question's reply as a mark, and the replies of a quiz's questions as one."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from grader.marking.json_types import ReplyJson, ResultJson
from grader.marking.markings import Marking
from grader.messages import UNREADABLE
from grader.syntax.jsonio import Json
from grader.syntax.shapes import Path

# What the teacher reads, by the code of the student's remark.
_REVIEW_REASONS = {
    "more_words": "The response has the answer among other words.",
    "misspelt": "The response differs from the answer by one letter.",
    "words": "The response seems to hold a word.",
    "inverse_or_product": (
        "The response has a name, such as `acos`, that may be one function or a product."
    ),
    "capital_kilo": "The response is right if its capital K stands for kilo.",
    "informal_unit": "The response is right if you accept how its unit is written.",
    "unit_not_asked_for": "The response has the right number, with a unit that was not asked for.",
    "label_or_working": "The response is right only if what comes before its `=` is just a label.",
    "constant_or_variable": "The response is right only if a variable's letter is a constant.",
    "and_for_or": "The response has the right solutions, but joins them by `and`.",
    "several_factors": "The response is right only if the letters that scale it are not zero.",
}


class CellMark(NamedTuple):
    path: Path
    is_correct: bool
    # Its remark's, or "".
    code: str


class Mark(NamedTuple):
    # Of the question's points. None while it has no mark that can be trusted.
    share: float | None
    # The feedback, or why there is no mark.
    words: str = ""
    cells: tuple[CellMark, ...] = ()
    matched_case: int | None = None
    error: str = ""
    is_correct: bool = False
    # Whether a person gave the mark.
    is_decision: bool = False

    @classmethod
    def of(cls, reply: ReplyJson) -> "Mark":
        result = reply.get("result")
        if result is None:
            error = reply["error"]
            return cls(None, str(error["message"]), error=str(error.get("code")))

        cells = tuple(_cell_marks(result.get("detailed_feedback")))
        if result.get("needs_review"):
            return cls(None, _why_undecided(cells), cells)
        return cls(
            share=float(result.get("score", result["is_correct"])),
            words=result.get("feedback", ""),
            cells=cells,
            matched_case=result.get("matched_case"),
            is_correct=result["is_correct"],
            is_decision="decision" in result,
        )

    @classmethod
    def of_marking(cls, marking: Marking) -> "Mark":
        cells = tuple(
            CellMark(cell.path, cell.is_correct, cell.remark.code if cell.remark else "")
            for cell in marking.cells
        )
        is_undecided = marking.share is None and not marking.error
        words = _why_undecided(cells) if is_undecided else marking.words()
        error = marking.error or ""
        return cls(marking.share, words, cells, marking.matched_case, error, marking.is_correct)

    def with_decision(self, share: float, comment: str) -> "Mark":
        return Mark(
            share, _by_teacher(comment), self.cells, is_correct=share == 1, is_decision=True
        )

    @property
    def unreadable(self) -> str | None:
        """The cause, if a cell that is not blank could not be read."""
        return next((cell.code for cell in self.cells if cell.code in UNREADABLE), None)


# By question. One that the student was not given is absent.
Marks = Mapping[str, Mark]


def _why_undecided(cells: Iterable[CellMark]) -> str:
    reasons = (_REVIEW_REASONS[cell.code] for cell in cells if cell.code in _REVIEW_REASONS)
    return next(reasons, "The response could not be decided within the limits.")


def _by_teacher(comment: str) -> str:
    return f"Marked by your teacher. {comment}".strip()


def _cell_marks(detail: Any, path: Path = ()) -> Iterator[CellMark]:
    if isinstance(detail, list):
        for index, entry in enumerate(detail):
            yield from _cell_marks(entry, (*path, index))
    elif isinstance(detail, dict):
        yield CellMark(path, bool(detail.get("is_correct")), detail.get("code", ""))


def total(marks: Marks, points: Mapping[str, float]) -> float | None:
    """None while any question is under review."""
    if any(mark.share is None for mark in marks.values()):
        return None
    return round(sum((mark.share or 0) * points[name] for name, mark in marks.items()), 9)


def quiz_result(replies: Mapping[str, ReplyJson], points: Mapping[str, float]) -> Json:
    marks = {name: Mark.of(reply) for name, reply in replies.items()}
    settled = {name: mark for name, mark in marks.items() if mark.share is not None}
    result: Json = {
        "points": _plain(total(settled, points) or 0),
        "out_of": _plain(sum(points[name] for name in replies)),
        "questions": replies,
    }
    return result if len(settled) == len(marks) else result | {"needs_review": True}


def decided(reply: ReplyJson, share: float, comment: str) -> ReplyJson:
    """The reply with a person's mark in place of ours, which it keeps under `decision`."""
    result: ResultJson = {
        "is_correct": share == 1,
        "score": share,
        "decision": {"instead_of": reply},
    }
    if "result" in reply and "detailed_feedback" in reply["result"]:
        result["detailed_feedback"] = reply["result"]["detailed_feedback"]
    return {"result": result | {"feedback": _by_teacher(comment)}}


def _plain(number: float) -> float:
    return int(number) if number == int(number) else number
