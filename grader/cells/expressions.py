"""Cells that are expressions or equations, perhaps with a ±."""

from collections.abc import Sequence

from grader.compare.leeway import EXACT, accepts
from grader.compare.numeric import balls
from grader.compare.numeric.balls import Precision
from grader.compare.numeric.evaluation import SAMPLE_PRECISION
from grader.compare.verdict import BY_EXPANSION, DIFFERENT, UNDECIDED, Verdict, either, every
from grader.question.reading import Reading
from grader.question.scheme import Scheme


def compare(response: Reading, answer: Reading, scheme: Scheme) -> Verdict:
    if response.sample is not None and answer.sample is not None and scheme.leeway is EXACT:
        if response.branches == answer.branches:
            return BY_EXPANSION
        with Precision(SAMPLE_PRECISION):
            if balls.differ(response.sample, answer.sample):
                return DIFFERENT
            return scheme.prover().unrefuted(response.branches[0], answer.branches[0])
    if not response.branches and not response.undecided:
        return DIFFERENT
    if not response.branches or not answer.branches:
        return BY_EXPANSION if response.parsed and response.tree == answer.tree else UNDECIDED
    prover = scheme.prover()
    with Precision(SAMPLE_PRECISION):
        table = [
            [accepts(given, expected, scheme.leeway, prover) for expected in answer.branches]
            for given in response.branches
        ]
    needed: list[Sequence[Verdict]] = []
    if scheme.params.branches != "all_answers":
        needed += table
    if scheme.params.branches != "all_responses":
        needed += zip(*table, strict=True)
    return every(map(either, needed))
