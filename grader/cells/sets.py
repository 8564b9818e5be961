"""Cells that are sets. Order and repeats are free."""

from collections.abc import Sequence

from grader.cells.expressions import compare_branches
from grader.compare.numeric.balls import Precision
from grader.compare.numeric.evaluation import SAMPLE_PRECISION
from grader.compare.verdict import UNDECIDED, Verdict
from grader.question.reading import Reading
from grader.question.scheme import Scheme
from grader.syntax.functions import UNWORKABLE
from grader.syntax.tree import Node

_MOST_PAIRS = 40_000


def compare(response: Reading, answer: Reading, scheme: Scheme) -> Verdict:
    given, expected = _members(response), _members(answer)
    if len(given) * len(expected) > _MOST_PAIRS:
        return UNDECIDED
    with Precision(SAMPLE_PRECISION):
        verdict = compare_branches(given, expected, scheme)
    unworkable = any(
        each.parsed and each.parsed.applied & UNWORKABLE for each in (response, answer)
    )
    return UNDECIDED if verdict.different and unworkable else verdict


def _members(reading: Reading) -> Sequence[Node]:
    return reading.branches[0][2:] if reading.branches[0][0] == "set" else reading.branches
