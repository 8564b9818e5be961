"""Cells that are expressions or equations, perhaps with a ±."""

from collections.abc import Sequence

from grader.compare.leeway import EXACT, accepts
from grader.compare.numeric import balls
from grader.compare.numeric.balls import Precision
from grader.compare.numeric.evaluation import SAMPLE_PRECISION
from grader.compare.unworkable import by_integrands, despite_unknown_functions
from grader.compare.verdict import BY_EXPANSION, DIFFERENT, UNDECIDED, Verdict, either, every
from grader.question.reading import Reading
from grader.question.scheme import Scheme
from grader.syntax import tree
from grader.syntax.tree import Node


def compare(response: Reading, answer: Reading, scheme: Scheme) -> Verdict:
    if not response.branches and not response.undecided:
        return DIFFERENT
    if response.parsed is None or answer.parsed is None:
        return UNDECIDED

    with Precision(SAMPLE_PRECISION):
        if not response.branches or not answer.branches:
            if response.tree == answer.tree:
                return BY_EXPANSION
            return by_integrands(response.parsed.tree, answer.parsed.tree, scheme.prover())

        if response.sample is None or answer.sample is None or scheme.leeway is not EXACT:
            verdict = compare_branches(response.branches, answer.branches, scheme)
        elif response.branches == answer.branches:
            return BY_EXPANSION
        elif balls.differ(response.sample, answer.sample):
            verdict = DIFFERENT
        else:
            verdict = scheme.prover().unrefuted(response.branches[0], answer.branches[0])

        if verdict.different and (response.parsed.applied or answer.parsed.applied):
            sides = tree.add(*response.branches), tree.add(*answer.branches)
            again = despite_unknown_functions(*sides, scheme.prover())
            if not again.different:
                has_signs = response.branches[1:] or answer.branches[1:]
                return UNDECIDED if has_signs else again
    return verdict


def compare_branches(given: Sequence[Node], expected: Sequence[Node], scheme: Scheme) -> Verdict:
    """Whether each of one side's trees is one of the other's, as the question asks."""
    if not given or not expected:
        return DIFFERENT if given or expected else BY_EXPANSION
    prover = scheme.prover()
    table = [[accepts(one, other, scheme.leeway, prover) for other in expected] for one in given]
    needed: list[Sequence[Verdict]] = []
    if scheme.params.branches != "all_answers":
        needed += table
    if scheme.params.branches != "all_responses":
        needed += zip(*table, strict=True)
    return every(map(either, needed))
