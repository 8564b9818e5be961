"""What marking one cell comes to."""

from collections.abc import Sequence
from typing import NamedTuple

from grader.compare.verdict import Verdict
from grader.messages import Remark
from grader.question.reading import UNDECIDED_REMARK


class Explanation(NamedTuple):
    latex: str
    simplified: str
    # Symbol values at which the response differs from the answer.
    counterexample: tuple[tuple[str, str], ...] = ()


class CellResult(NamedTuple):
    # How equality was shown. None unless the cell is correct.
    level: str | None = None
    undecided: bool = False
    remark: Remark | None = None
    explanation: Explanation | None = None
    # The share that a cell earns although it is not correct.
    credit: float = 0

    @property
    def is_wrong(self) -> bool:
        return self.level is None and not self.undecided


INCORRECT = CellResult()
NOT_DECIDED = CellResult(undecided=True, remark=UNDECIDED_REMARK)
_CORRECT = {level: CellResult(level) for level in "01234"}


def result_of(verdict: Verdict) -> CellResult:
    if verdict.level:
        return _CORRECT[verdict.level]
    return NOT_DECIDED if verdict.undecided else INCORRECT


def remarked(code: str, **details: object) -> CellResult:
    return CellResult(remark=Remark.of(code, **details))


def for_review(remark: Remark) -> CellResult:
    return CellResult(undecided=True, remark=remark)


def with_the_rest(faults: Sequence[CellResult | None]) -> list[CellResult]:
    """For cells with one verdict: those without a fault are wrong only if another surely is."""
    rest = INCORRECT if any(each and each.is_wrong for each in faults) else NOT_DECIDED
    return [each or rest for each in faults]


def wrong_form(remark: Remark, form_mark: float) -> CellResult:
    return CellResult(remark=remark, credit=form_mark)
