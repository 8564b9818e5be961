"""`constants`. The cells that have them share them, and so share one verdict."""

from collections.abc import Sequence
from functools import partial

from grader.cells import kinds, rereadings
from grader.cells.results import (
    NOT_DECIDED,
    CellResult,
    for_review,
    remarked,
    with_the_rest,
)
from grader.compare.equality import Prover
from grader.compare.general_solutions import Solution, same_family
from grader.compare.verdict import DIFFERENT, UNDECIDED, Verdict, every
from grader.match.arrays import Matched, Matcher, Response
from grader.messages import Remark
from grader.question.answers import AnswerCell
from grader.question.reading import Reading, symbols_in
from grader.syntax import tree
from grader.syntax.tree import Node

_MOST_CONSTANTS = 6


def with_constants(matcher: Matcher, response: Response) -> Matched:
    pairs = list(zip(response.cells, matcher.answer.cells, strict=True))
    sharing = [k for k, (_, cell) in enumerate(pairs) if cell.scheme.language.constants]
    shared = _as_one(matcher, [pairs[k][0] for k in sharing], [pairs[k][1] for k in sharing])
    results = dict(zip(sharing, shared, strict=True))
    return Matched.in_place([results.get(k) or matcher.mark(*pair) for k, pair in enumerate(pairs)])


def _as_one(matcher: Matcher, readings: list[Reading], cells: list[AnswerCell]) -> list[CellResult]:
    expected = [cell.reading for cell in cells]
    named = {name for cell in cells for name in cell.scheme.language.constants}
    ours = named & symbols_in(expected)
    if not ours:
        return list(map(matcher.mark, readings, cells))
    if not all(reading.branches for reading in expected) or len(ours) > _MOST_CONSTANTS:
        return [NOT_DECIDED] * len(cells)
    faults = list(map(_fault, readings, expected))
    if any(faults):
        return with_the_rest(faults)

    variables = symbols_in(expected) - named
    known = cells[0].reader.vocabulary.context.names - named

    def compare(given: Sequence[Reading]) -> Verdict:
        return matcher.prove(partial(_compare, given, expected, symbols_in(given) - known, ours))

    verdict = compare(readings)
    if verdict.different:
        as_products = list(map(rereadings.with_inverses_as_products, readings, cells))
        if as_products != readings and compare(as_products).level:
            return [for_review(Remark.of("inverse_or_product", text="acos"))] * len(cells)

    theirs = symbols_in(readings) - known
    if verdict.level and variables and _may_be_variables(theirs - ours, readings, cells):
        return [for_review(Remark("constant_or_variable"))] * len(cells)
    if verdict.different and theirs & {"i", "j"}:
        # The question may or may not want a real solution.
        unit = dict.fromkeys("ij", tree.IMAGINARY)
        as_complex = [each.mapped(lambda node: tree.substitute(node, unit)) for each in readings]
        if compare(as_complex).level:
            verdict = UNDECIDED

    results = list(map(partial(matcher.conclude, verdict), readings, cells))
    if verdict.different and len(theirs) != len(ours):
        results[0] = remarked("constants")
    return results


def _may_be_variables(
    constants: set[str], readings: list[Reading], cells: list[AnswerCell]
) -> bool:
    """As the second y of y = y e^x is, and the x of x e^t."""
    labels = (
        cell.label_in(reading).strip()[:1] for reading, cell in zip(readings, cells, strict=True)
    )
    return not constants.isdisjoint(("x", "y", "t", *labels))


def _fault(response: Reading, answer: Reading) -> CellResult | None:
    if not response.branches:
        return NOT_DECIDED if response.undecided else CellResult(remark=response.remark)
    remark = kinds.remark_on_kind(response.branches[0], answer.branches[0])
    return CellResult(remark=remark) if remark else None


def _compare(
    given: Sequence[Reading],
    expected: Sequence[Reading],
    theirs: set[str],
    ours: set[str],
    prover: Prover,
) -> Verdict:
    if any(each.branches[1:] for each in (*given, *expected)):
        return _by_branches(given, expected, theirs, ours, prover)
    pairs = [
        _explicit(one.branches[0], other.branches[0], theirs | ours)
        for one, other in zip(given, expected, strict=True)
    ]
    nodes = [node for pair in pairs for node in pair]
    statements = {node[0] for node in nodes} & tree.STATEMENTS
    is_one_equation = statements == {"eq"} and len(pairs) == 1
    if statements and not is_one_equation:
        return UNDECIDED
    if tree.INFINITY in tree.walk(tree.add(*nodes)):
        return UNDECIDED

    solutions = Solution.of(nodes[::2], theirs), Solution.of(nodes[1::2], ours)
    verdict = same_family(*solutions, prover)
    if verdict.different and tree.has(tree.add(*nodes), "call"):
        # Whether ln|x| will do for ln(x) depends on a range that we are not told.
        positive = Prover(prover.assumptions.positive, 4 * prover.form_steps)
        return UNDECIDED if same_family(*solutions, positive).level else verdict
    return verdict


def _by_branches(
    given: Sequence[Reading],
    expected: Sequence[Reading],
    theirs: set[str],
    ours: set[str],
    prover: Prover,
) -> Verdict:
    """As for y = ±sqrt(x + C). A ± that only one side has may be part of a constant."""
    if len(theirs) != len(ours):
        return DIFFERENT
    if given[1:] or len(given[0].branches) != len(expected[0].branches):
        return UNDECIDED
    pairs = zip(given[0].branches, expected[0].branches, strict=True)
    verdict = every(
        _compare([Reading(branches=(one,))], [Reading(branches=(other,))], theirs, ours, prover)
        for one, other in pairs
    )
    return verdict if verdict.level else UNDECIDED


def _explicit(response: Node, answer: Node, constants: set[str]) -> tuple[Node, Node]:
    """The right sides, if both equations give the same unknown outright."""
    if answer[0] != "eq" or answer[2][0] != "sym" or answer[2][1] in constants:
        return response, answer
    for unknown, value in (response[2:], response[:1:-1]):
        if unknown == answer[2] and unknown[1] not in tree.symbols(tree.add(value, answer[3])):
            return value, answer[3]
    return response, answer
