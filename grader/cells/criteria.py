"""`criteria`: a cell is correct when every statement about it holds."""

import re
from collections.abc import Sequence
from itertools import islice, product

from grader.cells import expressions, kinds
from grader.cells.written import canonical
from grader.compare.equality import Prover
from grader.compare.inequalities import always_holds
from grader.compare.leeway import proportional
from grader.compare.numeric.balls import Precision, UndefinedError
from grader.compare.numeric.evaluation import SAMPLE_PRECISION
from grader.compare.verdict import (
    BY_EXPANSION,
    DIFFERENT,
    UNDECIDED,
    TooLargeError,
    Verdict,
    either,
    every,
)
from grader.messages import Remark
from grader.question.answers import AnswerCell
from grader.question.criteria import ANSWER, RESPONSE, Statement
from grader.question.quantities import Quantity, Unit, UnlikeError, quantity_of
from grader.question.reading import Reading
from grader.syntax import tree
from grader.syntax.tree import Node


def judge(response: Reading, answer: AnswerCell) -> tuple[Verdict, Remark | None]:
    verdicts = []
    for statement in answer.statements:
        try:
            with Precision(SAMPLE_PRECISION):
                verdicts.append(_holds(statement, response, answer))
        except TooLargeError:
            verdicts.append(UNDECIDED)
        except UndefinedError:
            return DIFFERENT, _own_remark(statement, answer) or Remark("criteria_kind")
        if verdicts[-1].different:
            remark = _own_remark(statement, answer)
            if statement.relation == "written as" and verdicts[:-1]:
                remark = remark or Remark("other_shape")
            return DIFFERENT, remark
    return every(verdicts), None


def _own_remark(statement: Statement, answer: AnswerCell) -> Remark | None:
    wanted = re.sub(r"\s", "", statement.text) + "_FALSE"
    for key, words in (answer.scheme.params.custom_feedback or {}).items():
        if re.sub(r"\s", "", key) == wanted and isinstance(words, str):
            return Remark.of("criterion", own=words)
    return None


def _holds(statement: Statement, response: Reading, answer: AnswerCell) -> Verdict:
    _, relation, left, right, where = statement
    if relation == "=" and {left, right} == {RESPONSE, ANSWER} and not where:
        return kinds.compare(response, answer.reading, answer.scheme)
    if response.tree is None or answer.reading.tree is None:
        return UNDECIDED

    if relation in ("contains", "written as"):
        written = {"response": response.tree, "answer": answer.reading.tree}
        whole, other = (tree.substitute(side, written) for side in (left, right))
        if relation == "contains":
            holds = canonical(other) in map(canonical, tree.walk(whole))
        else:
            holds = canonical(whole, any_numbers=True) == canonical(other, any_numbers=True)
        return BY_EXPANSION if holds else DIFFERENT

    if not response.branches or not answer.reading.branches:
        return UNDECIDED
    given = response.quantity
    expected = answer.reading.quantity
    is_compared = "answer" in tree.symbols(tree.add(left, right))
    if given and expected and is_compared and not given.unit.measures_the_same(expected.unit):
        return DIFFERENT

    # Tolerances are relative to the side without the response.
    if relation == "=" and "response" in tree.symbols(right) - tree.symbols(left):
        statement = statement._replace(left=right, right=left)
    return every(
        either(_holds_for(statement, branch, other, answer) for other in answer.reading.branches)
        for branch in response.branches
    )


def _holds_for(statement: Statement, given: Node, expected: Node, answer: AnswerCell) -> Verdict:
    scheme = answer.scheme
    values = {"response": given, "answer": expected}
    used = tree.symbols(tree.add(statement.left, statement.right))
    if any(values[name][0] in tree.STATEMENTS for name in used & values.keys()):
        raise UndefinedError

    lefts = _branches(statement.left, statement, values, answer)
    rights = _branches(statement.right, statement, values, answer)
    if statement.relation == "=":
        return expressions.compare_branches(lefts, rights, scheme)

    pairs = product(lefts, rights)
    if statement.relation == "proportional to":
        return every(_proportional(left, right, scheme.prover()) for left, right in pairs)
    prover = scheme.real_prover()
    return every(always_holds(statement.relation, left, right, prover) for left, right in pairs)


def _branches(
    side: Node, statement: Statement, values: dict[str, Node], answer: AnswerCell
) -> Sequence[Node]:
    """Of one side of a statement, with `response`, `answer` and its `where` put in."""
    if quantity := answer.reading.quantity:
        node = _in_answers_unit(side, values, quantity)
    else:
        node = tree.substitute(side, values)
    branches = answer.reader.branches(node)
    if not statement.where:
        return branches

    for name, value in statement.where:
        branches = tuple(tree.substitute(branch, {name: value}) for branch in branches)
        # Each setting can multiply the tree's size, so it is counted only so far.
        size = sum(1 for _ in islice(tree.walk(branches[0]), 10**6))
        answer.scheme.prover().budget.spend(size)
    return [resolved for branch in branches for resolved in answer.reader.branches(branch)]


def _in_answers_unit(side: Node, values: dict[str, Node], answer: Quantity) -> Node:
    """Every quantity in a statement as its value in the answer's unit, in which `atol` is."""
    if tree.has(side, "unit"):
        try:
            written = quantity_of(side)
        except UnlikeError:
            raise TooLargeError from None
        if not written.unit.measures_the_same(answer.unit):
            raise TooLargeError
        side = written.unit.convert(written.amount, answer.unit)
    converted = {name: Unit().convert(value, answer.unit) for name, value in values.items()}
    return tree.substitute(side, converted)


def _proportional(left: Node, right: Node, prover: Prover) -> Verdict:
    zeros = [prover.equal(side, tree.ZERO) for side in (left, right)]
    if any(zero.level for zero in zeros):
        return DIFFERENT
    return UNDECIDED if UNDECIDED in zeros else proportional(left, right, prover)
