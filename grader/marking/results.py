"""A submission's result, and the JSON that it leaves as."""

from collections.abc import Sequence
from typing import NamedTuple

from grader import messages
from grader.cells.results import CellResult
from grader.marking.json_types import CellJson, ResultJson
from grader.syntax.shapes import Path, Shape, fill, paths


class MarkedArray(NamedTuple):
    """The first round's findings, in the answer's shape."""

    cells: Sequence[CellResult]
    shape: Shape
    # If cells were paired out of place: where each was typed, and whose weight it has.
    typed_at: Sequence[Path] = ()
    paired_with: Sequence[int] = ()
    # If the array was judged as a whole: its score, and the teacher's words.
    score: float | None = None
    feedback: str | None = None

    def remarks(self) -> list[str | None]:
        """Each cell's remark, in words."""
        pairs = zip(self.cells, self.typed_at or paths(self.shape), strict=True)
        return [cell.remark.words(path) if cell.remark else None for cell, path in pairs]


class CaseWarning(NamedTuple):
    case: int
    message: str


class Result(NamedTuple):
    array: MarkedArray
    is_correct: bool
    needs_review: bool
    score: float | None
    # The teacher's words, which take the place of the cells' remarks.
    feedback: str | None
    matched_case: int | None = None
    hint: str | None = None
    warnings: Sequence[CaseWarning] = ()

    def as_json(self) -> ResultJson:
        cells = list(map(_cell_json, self.array.cells))
        remarks = []
        if any("code" in cell for cell in cells):
            for cell, words in zip(cells, self.array.remarks(), strict=True):
                if words:
                    cell["feedback"] = words
                    remarks.append(words)

        result: ResultJson = {
            "is_correct": self.is_correct,
            "detailed_feedback": fill(self.array.shape, iter(cells)),
        }
        said = remarks if self.feedback is None else [self.feedback]
        if self.hint:
            said.append(messages.HINTS[self.hint])
            result["hint"] = self.hint
        if said:
            result["feedback"] = messages.LINE_BREAK.join(said)
        if self.score is not None:
            result["score"] = self.score
        if self.needs_review:
            result["needs_review"] = True
        if self.matched_case is not None:
            result["matched_case"] = self.matched_case
        if self.warnings:
            result["warnings"] = [{"case": case, "message": words} for case, words in self.warnings]
        return result


def _cell_json(cell: CellResult) -> CellJson:
    level, undecided, remark, explanation, _ = cell
    written: CellJson = {"is_correct": True, "level": level} if level else {"is_correct": False}
    if undecided:
        written["undecided"] = True
    if remark:
        written["code"] = remark.code
    if explanation:
        written["response_latex"] = explanation.latex
        written["response_simplified"] = explanation.simplified
        if explanation.counterexample:
            written["counterexample"] = dict(explanation.counterexample)
    return written
