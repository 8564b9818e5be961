"""One proof for all pairs of cells that have the same terms, whatever their weights.

Expanding is linear, so each term is expanded once. Two cells then cancel exactly when their weights
solve a few linear equations. The verdict and level are those that `Prover.cancelled` would give.
"""

from collections.abc import Sequence
from typing import NamedTuple

from flint import fmpq, fmpq_mat

from grader.compare.equality import Prover
from grader.compare.exact.expansion import Expansion
from grader.compare.exact.trigonometry import REWRITTEN, ExponentialExpansion
from grader.compare.verdict import BY_EXPANSION, BY_TRIGONOMETRY, Budget, TooLargeError, Verdict
from grader.syntax import tree
from grader.syntax.terms import Term
from grader.syntax.tree import Node

# Only so small a share of the budget is used that larger weights could not exhaust it either.
_BUDGET_SHARE = 16


class Side(NamedTuple):
    # One cell with these terms.
    example: Node
    terms: Sequence[Term]


class WeightedProof:
    def __init__(self, left: Side, right: Side, prover: Prover) -> None:
        # For each way to cancel: the equations, their value when solved, and the verdict.
        self._ways: list[tuple[fmpq_mat, fmpq_mat, Verdict]] = []
        budget = Budget(prover.form_steps // _BUDGET_SHARE)
        try:
            form = Expansion(prover.assumptions, budget)
            form.difference(left.example, right.example)
            if form.simplified:
                return  # The level then depends on whether the two trees are the same.
            self._add_way(form, left, right, BY_EXPANSION)
            # With a denominator or a root, clearing those comes next, and is not linear.
            only_numbers = all(atom.node is not None for atom in form.reducible)
            if only_numbers and not form.functions.isdisjoint(REWRITTEN):
                form = ExponentialExpansion(prover.assumptions, budget)
                form.difference(left.example, right.example)
                self._add_way(form, left, right, BY_TRIGONOMETRY)
        except (TooLargeError, ZeroDivisionError):
            pass

    def _add_way(self, form: Expansion, left: Side, right: Side, verdict: Verdict) -> None:
        parts = [tree.mul(*term.factors) for term in left.terms]
        parts += [tree.neg(tree.mul(*term.factors)) for term in right.terms]
        columns = [form.reduced(form.of(part), numbers_only=True) for part in parts]
        monomials = {monomial for column in columns for monomial in column}
        entries = [column.get(monomial, 0) for monomial in monomials for column in columns]
        equations = fmpq_mat(len(monomials), len(columns), entries)
        self._ways.append((equations, fmpq_mat(len(monomials), 1), verdict))

    def verdict(self, weights: Sequence[int | fmpq]) -> Verdict | None:
        """For the left side's weights and then the right's. None if they do not simply cancel."""
        column = fmpq_mat(len(weights), 1, weights)
        for equations, zero, verdict in self._ways:
            if equations * column == zero:
                return verdict
        return None
