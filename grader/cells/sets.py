"""Cells that are sets, or lists of solutions. Order and repeats are free."""

from collections.abc import Sequence

from grader.cells.expressions import compare_branches
from grader.compare.numeric.balls import Precision
from grader.compare.numeric.evaluation import SAMPLE_PRECISION
from grader.compare.verdict import DIFFERENT, UNDECIDED, Verdict
from grader.question.reading import Reading
from grader.question.scheme import Scheme
from grader.syntax import brackets, tree
from grader.syntax.functions import UNWORKABLE
from grader.syntax.tree import Node

_MOST_PAIRS = 40_000


def compare(response: Reading, answer: Reading, scheme: Scheme) -> Verdict:
    given, expected = _members(response), _members(answer)
    if given is None or expected is None:
        return DIFFERENT
    if len(given) * len(expected) > _MOST_PAIRS:
        return UNDECIDED
    with Precision(SAMPLE_PRECISION):
        verdict = compare_branches(given, expected, scheme)
    unworkable = any(
        each.parsed and each.parsed.applied & UNWORKABLE for each in (response, answer)
    )
    return UNDECIDED if verdict.different and unworkable else verdict


def are_comparable(response: Reading, answer: Reading) -> bool:
    """Whether cells of two kinds both list their members, as `{2, -2}` and `x = ±2` do."""
    if not response.branches or not answer.branches:
        return False
    if _members(response) is None or _members(answer) is None:
        return False
    kinds = {(each.tree or tree.ZERO)[0] for each in (response, answer)}
    if "set" not in kinds and "solutions" not in kinds:
        return False
    is_braced = _is_braced(answer.text or "")
    return _is_listed(response) and (_is_listed(answer) or is_braced)


def _is_listed(reading: Reading) -> bool:
    """A cell with ± counts as the set of its branches."""
    return bool(reading.branches[1:]) or reading.branches[0][0] in ("set", "eq")


def _is_braced(text: str) -> bool:
    """In relaxed syntax `{3}` is read as 3, though a set of one may be meant."""
    text = text.strip()
    return text.startswith("{") and brackets.groups(text) == [(0, len(text))]


def _members(reading: Reading) -> Sequence[Node] | None:
    first = reading.branches[0]
    if first[0] == "set":
        return first[2:]
    if first[0] != "eq":
        return None if first[0] in tree.STATEMENTS else reading.branches
    solved = [_solved(equation) for equation in reading.branches]
    if None in solved or len({pair[0] for pair in solved if pair}) > 1:
        return None
    return [pair[1] for pair in solved if pair]


def _solved(equation: Node) -> tuple[Node, Node] | None:
    """Its unknown and that unknown's value, if it gives them outright."""
    for unknown, value in (equation[2:], equation[:1:-1]):
        if unknown[0] == "sym" and unknown[1] not in tree.symbols(value):
            return unknown, value
    return None
