"""The kinds of cell. One of a kind never equals one of another."""

from collections.abc import Callable
from typing import NamedTuple

from grader.cells import antiderivatives, expressions, inequalities, precision, quantities, sets
from grader.compare.verdict import DIFFERENT, Verdict
from grader.messages import Remark
from grader.question.reading import Reading
from grader.question.scheme import Scheme
from grader.syntax import tree
from grader.syntax.tree import Node


class Kind(NamedTuple):
    name: str
    compare: Callable[[Reading, Reading, Scheme], Verdict]


_EXPRESSION = Kind("expression", expressions.compare)
_SET = Kind("set", sets.compare)
# By the kind of a tree's root.
_KINDS = {
    **dict.fromkeys(("eq", "solutions"), Kind("equation", expressions.compare)),
    "set": _SET,
    **dict.fromkeys(tree.INEQUALITIES, Kind("inequality", inequalities.compare)),
}


def compare(response: Reading, answer: Reading, scheme: Scheme) -> Verdict:
    if not response.branches or not answer.branches:
        return expressions.compare(response, answer, scheme)
    given = _KINDS.get(response.branches[0][0], _EXPRESSION)
    expected = _KINDS.get(answer.branches[0][0], _EXPRESSION)
    if given is not expected:
        is_set = sets.are_comparable(response, answer)
        return sets.compare(response, answer, scheme) if is_set else DIFFERENT
    if given is _EXPRESSION and answer.quantity:
        return quantities.compare(response, answer, scheme)
    if scheme.params.antiderivative:
        return antiderivatives.compare(response, answer, scheme)
    if scheme.params.has_precision:
        return precision.compare(response, answer, scheme)
    return given.compare(response, answer, scheme)


def remark_on_kind(response: Node, answer: Node) -> Remark | None:
    given, expected = (_KINDS.get(node[0], _EXPRESSION) for node in (response, answer))
    if given is expected:
        return None
    if expected is not _EXPRESSION or given.name == "equation":
        return Remark(f"expected_{expected.name}")
    return Remark.of("unexpected_kind", kind="a set" if given is _SET else "an inequality")
