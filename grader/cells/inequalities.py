"""Cells that are inequalities or intervals. They are equal if their solutions are."""

from grader.compare.equality import Prover
from grader.compare.inequalities import condition_of, same_solutions
from grader.compare.leeway import EXACT, accepts
from grader.compare.numeric.balls import Precision
from grader.compare.numeric.evaluation import SAMPLE_PRECISION
from grader.compare.verdict import BY_EXPANSION, DIFFERENT, UNDECIDED, Verdict, either, every
from grader.question.reading import Reading
from grader.question.scheme import Scheme
from grader.syntax import tree
from grader.syntax.statements import with_variable
from grader.syntax.tree import Node

_UNNAMED: Node = ("sym", "#")


def compare(response: Reading, answer: Reading, scheme: Scheme) -> Verdict:
    given, expected = _one_statement(response), _one_statement(answer)
    if given is None or expected is None:
        return BY_EXPANSION if response.branches == answer.branches else UNDECIDED
    return either(
        _compare(with_variable(given, variable), with_variable(expected, variable), scheme)
        for variable in _variables(given, expected)
    )


def _one_statement(reading: Reading) -> Node | None:
    """x ≠ ±2 rules out both, but x > ±2 could mean either or both."""
    first, *others = reading.branches
    if others and first[:2] == ("chain", ("!=",)):
        return ("and", None, *reading.branches)
    return None if others else first


def _variables(*sides: Node) -> list[Node]:
    """What the intervals could be about: a symbol that is at none of their ends."""
    intervals = [part for side in sides for part in tree.walk(side) if part[0] == "interval"]
    names = tree.symbols(tree.add(*sides)) - tree.symbols(tree.add(*intervals))
    return [("sym", name) for name in sorted(names)] if intervals and names else [_UNNAMED]


def _compare(given: Node, expected: Node, scheme: Scheme) -> Verdict:
    prover = scheme.real_prover()
    with Precision(SAMPLE_PRECISION):
        verdict = same_solutions(condition_of(given), condition_of(expected), prover)
        if verdict.level or scheme.leeway is EXACT or scheme.leeway.variables:
            return verdict
        return either([_side_by_side(given, expected, scheme, prover), verdict])


def _side_by_side(given: Node, expected: Node, scheme: Scheme, prover: Prover) -> Verdict:
    """A tolerance applies to bounds that stand in the same places."""
    if given[0] != expected[0] or len(given) != len(expected):
        return DIFFERENT
    if given[0] != "chain":
        return every(
            _side_by_side(*pair, scheme, prover)
            for pair in zip(given[2:], expected[2:], strict=True)
        )
    turned = tuple(sign.translate(str.maketrans("<>", "><")) for sign in given[1][::-1])
    if expected[1] not in (given[1], turned):
        return DIFFERENT
    sides = given[2:] if given[1] == expected[1] else given[:1:-1]
    return every(
        accepts(one, other, EXACT if tree.symbols(other) else scheme.leeway, prover)
        for one, other in zip(sides, expected[2:], strict=True)
    )
