"""`match: "scalar_multiple"`. A cell is correct if it fits the factor that fits the most weight."""

from fractions import Fraction
from functools import partial

from grader.cells.results import INCORRECT, NOT_DECIDED, remarked
from grader.compare.leeway import EXACT, accepts
from grader.compare.survey.landmarks import is_analytic
from grader.compare.verdict import Verdict, every
from grader.match.arrays import Matched, Matcher, Response, not_a_value
from grader.syntax import tree

# Enough to try every factor of a 12 by 12 matrix, but not every factor of a huge one.
_MOST_COMPARISONS = 25_000


def scalar_multiple(matcher: Matcher, response: Response) -> Matched:
    count = len(response.cells)
    expected = matcher.values()
    if expected is None:
        return Matched.in_place([NOT_DECIDED] * count)

    unusable = [not_a_value(reading) for reading in response.cells]
    given = {i: reading.branches[0] for i, reading in enumerate(response.cells) if not unusable[i]}
    # Whether the response's cell is zero, and whether the answer's is.
    zeros = {i: (matcher.equal(given[i]), matcher.equal(expected[i])) for i in given}
    leeway = matcher.scheme.leeway
    weights = matcher.weights()

    def fits(i: int, pivot: int) -> Verdict:
        if leeway is not EXACT:
            rescaled = tree.div(tree.mul(given[i], expected[pivot]), given[pivot])
            return matcher.prove(lambda prover: accepts(rescaled, expected[i], leeway, prover))
        if any(zero.level for zero in zeros[i]):
            return every(zeros[i])
        crossed = tree.mul(given[i], expected[pivot]), tree.mul(given[pivot], expected[i])
        return matcher.equal(*crossed)

    def merit(fit: dict[int, Verdict]) -> tuple[Fraction, int]:
        hopeful = [i for i, verdict in fit.items() if not verdict.different]
        return sum((weights[i] for i in hopeful), Fraction(0)), len(hopeful)

    pivots = [i for i in given if all(zero.different for zero in zeros[i])]
    pivots.sort(key=lambda i: not is_analytic(expected[i]))
    # With no factor to be had, only zeros can be right.
    best = {i: every(zeros[i]) for i in given}
    if leeway is not EXACT and pivots:
        # No cell's own factor need be quite the right one, so also try the answer as it stands.
        best = {i: matcher.prove(partial(accepts, given[i], expected[i], leeway)) for i in given}

    tried: set[int] = set()
    for turn, pivot in enumerate(pivots):
        if (pivot in tried and leeway is EXACT) or turn * count > _MOST_COMPARISONS:
            continue
        fit = {i: fits(i, pivot) for i in given}
        tried.update(i for i, verdict in fit.items() if verdict.level)
        if merit(fit) > merit(best):
            best = fit
        if merit(fit)[1] == len(given):
            if not is_analytic(expected[pivot]):
                # It may be zero over a whole region, where it tests nothing.
                best = {i: every(fits(i, other) for other in pivots[:20]) for i in given}
            break

    results = [
        unusable[i] or matcher.conclude(best[i], response.cells[i], matcher.answer.cells[i])
        for i in range(count)
    ]
    has_a_wrong_cell = any(verdict.different for verdict in best.values())
    if has_a_wrong_cell and all(zeros[i][0].level for i in given):
        # Zero fits every answer's zeros, and must earn nothing for it.
        results = [result or INCORRECT for result in unusable]
        results[min(given)] = remarked("zero_multiple")
    return Matched.in_place(results)
