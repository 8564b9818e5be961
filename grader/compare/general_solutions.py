"""Whether two general solutions are one family, whatever their arbitrary constants are called."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import combinations, islice, permutations, product
from typing import NamedTuple

from grader.compare.equality import Prover
from grader.compare.exact.derivatives import derivative
from grader.compare.isolating import isolated
from grader.compare.leeway import EXACT, accepts
from grader.compare.numeric.domains import PRIME
from grader.compare.numeric.evaluation import sample
from grader.compare.verdict import (
    BY_ALGEBRA,
    DIFFERENT,
    UNDECIDED,
    TooLargeError,
    Verdict,
    every,
)
from grader.syntax import tree
from grader.syntax.tidying import tidy
from grader.syntax.tree import Node

# Where a solution has any of these, its other symbols are taken to be parameters.
_USUAL_VARIABLES = frozenset("xyzt")
_MOST_RENAMINGS = 1500
_VALUE: Node = ("sym", "#value")


class Solution(NamedTuple):
    """An expression, or an equation that gives it implicitly."""

    node: Node
    constants: Sequence[str]

    @classmethod
    def of(cls, cells: Sequence[Node], constants: Collection[str]) -> "Solution":
        """Several cells become one expression, in which a new symbol marks each cell's part."""
        marked = [tree.mul(("sym", f"#cell{k}"), cell) for k, cell in enumerate(cells)]
        return cls(tree.add(*marked) if cells[1:] else cells[0], sorted(constants))

    def at(self, *values: Node) -> Node:
        return tidy(tree.substitute(self.node, dict(zip(self.constants, values, strict=True))))

    def renamed(self, prefix: str) -> "Solution":
        names = [f"#{prefix}{k}" for k in range(len(self.constants))]
        return Solution(self.at(*(("sym", name) for name in names)), names)


class _Linear(NamedTuple):
    particular: Node
    basis: Sequence[Node]


def same_family(given: Solution, expected: Solution, prover: Prover) -> Verdict:
    if len(given.constants) != len(expected.constants):
        return DIFFERENT
    given, expected = given.renamed("k"), expected.renamed("c")
    symbols = tree.symbols(tree.add(expected.node, _VALUE)).difference(expected.constants)
    ours = {name for name in symbols if name.startswith("#")}
    verdict = _Families(symbols, prover).compare(given, expected)
    if verdict.level or symbols <= ours:
        return verdict
    # B/k is as good a constant as B, if k is a parameter. Only custom tells which symbols are.
    if usual := symbols & _USUAL_VARIABLES:
        is_tried = symbols == usual | ours
        return verdict if is_tried else _Families(usual | ours, prover).compare(given, expected)
    choices = [{name} for name in sorted(symbols - ours)] + [set()] * (len(ours) > 1)
    others = (_Families(each | ours, prover).compare(given, expected) for each in choices)
    return verdict if all(other.different for other in others) else UNDECIDED


def is_renamed(given: Solution, expected: Solution, prover: Prover, may_scale: bool = True) -> bool:
    """Whether each constant is one of the other's, perhaps times a number."""
    if len(given.constants) != len(expected.constants):
        return False
    given, expected = given.renamed("k"), expected.renamed("c")
    scales = _scales(tree.add(given.node, expected.node), len(given.constants))
    scales = scales if may_scale else scales[:1]
    renamings = (
        [tree.mul(scale, ("sym", name)) for scale, name in zip(chosen, order, strict=True)]
        for chosen in product(scales, repeat=len(given.constants))
        for order in permutations(expected.constants)
    )
    with suppress(TooLargeError):
        for values in islice(renamings, _MOST_RENAMINGS):
            prover.budget.spend(tree.size(given.node))
            if accepts(given.at(*values), expected.node, EXACT, prover).level:
                return True
    return False


def _scales(node: Node, count: int) -> list[Node]:
    numbers = sorted(
        {part for part in tree.walk(node) if part[0] == "num" and part[1]} | {tree.ONE}
    )
    pairs = permutations(numbers[:4], 2) if count < 3 else ()
    sizes = [tree.ONE, *(tree.div(*pair) for pair in pairs)]
    return [signed for size in sizes for signed in (size, tree.neg(size))]


@dataclass
class _Families:
    # The symbols that a constant may not depend on.
    variables: Collection[str]
    prover: Prover

    def compare(self, given: Solution, expected: Solution) -> Verdict:
        try:
            return self._compare(given, expected)
        except (TooLargeError, ZeroDivisionError):
            return UNDECIDED

    def _compare(self, given: Solution, expected: Solution) -> Verdict:
        first, second = self._as_linear(given), self._as_linear(expected)
        if first and second:
            return self._same_space(first, second)
        if is_renamed(given, expected, self.prover):
            return BY_ALGEBRA
        if len(given.constants) == 1:
            return self._same_curves(given, expected)
        if given.node[0] == "eq":
            return UNDECIDED
        slopes = [derivative(given.node, name, self.prover.budget) for name in given.constants]
        if self._are_dependent(slopes).level:
            return DIFFERENT
        for space, other in ((first, expected), (second, given)):
            if space and self._holds(space, other.node).different:
                return DIFFERENT
        return UNDECIDED

    def _as_linear(self, solution: Solution) -> _Linear | None:
        if solution.node[0] == "eq":
            return None
        for linear, weights in _decompositions(solution):
            whole = tree.add(linear.particular, *map(tree.mul, weights, linear.basis))
            has_value = sample(whole, self.prover.assumptions.first_point) is not None
            if has_value and self.prover.equal(solution.node, whole).level:
                return linear
        return None

    def _same_space(self, given: _Linear, expected: _Linear) -> Verdict:
        dependent = [self._are_dependent(each.basis) for each in (given, expected)]
        if not dependent[1].different:
            return UNDECIDED
        if not dependent[0].different:
            return DIFFERENT if dependent[0].level else UNDECIDED
        members = [given.particular, *(tree.add(expected.particular, each) for each in given.basis)]
        return every(self._holds(expected, member) for member in members)

    def _holds(self, space: _Linear, member: Node) -> Verdict:
        rest = tree.sub(member, space.particular)
        for part in (tree.ZERO, *space.basis):
            verdict = self.prover.equal(rest, part)
            if verdict.level:
                return verdict
        return self._are_dependent([*space.basis, rest])

    def _are_dependent(self, functions: Sequence[Node]) -> Verdict:
        """They are just when their determinant, over as many unrelated points, is always zero."""
        entries = [
            tree.substitute(each, {name: ("sym", name + PRIME * row) for name in self.variables})
            for row in range(len(functions))
            for each in functions
        ]
        return self.prover.equal(("det", len(functions), *entries), tree.ZERO)

    def _same_curves(self, given: Solution, expected: Solution) -> Verdict:
        """With each constant as a function of the point, one must be a function of the other."""
        budget = self.prover.budget
        first, second = (
            isolated(*_sides(each.node), each.constants[0], budget) for each in (given, expected)
        )
        if first is None or second is None:
            return UNDECIDED
        positive = Prover(self.prover.assumptions.positive, self.prover.form_steps)
        for pair in combinations(sorted(self.variables), 2):
            (a, b), (c, d) = (
                [derivative(each.value, name, budget) for name in pair] for each in (first, second)
            )
            if positive.equal(tree.mul(a, d), tree.mul(b, c)).different:
                return DIFFERENT
        if [name for name, _ in first.undone] != [name for name, _ in second.undone]:
            return UNDECIDED
        results = zip(first.undone, second.undone, strict=True)
        same_steps = all(self.prover.equal(one, other).level for (_, one), (_, other) in results)
        # Only (aC + b)/(cC + d) takes every value once.
        terms = [tree.ONE, first.value, second.value, tree.mul(first.value, second.value)]
        if self._are_dependent(terms[:2]).different and same_steps:
            return BY_ALGEBRA if self._are_dependent(terms).level else UNDECIDED
        return UNDECIDED


def _sides(node: Node) -> tuple[Node, Node]:
    return (node[2], node[3]) if node[0] == "eq" else (node, _VALUE)


def _decompositions(solution: Solution) -> Iterator[tuple[_Linear, list[Node]]]:
    """What it would be if it were linear, or an amplitude and a phase, with the parts' weights."""
    count = len(solution.constants)
    particular = solution.at(*[tree.ZERO] * count)
    constants: list[Node] = [("sym", name) for name in solution.constants]

    def part(values: dict[int, Node]) -> Node:
        return tree.sub(solution.at(*(values.get(k, tree.ZERO) for k in range(count))), particular)

    basis = [part({k: tree.ONE}) for k in range(count)]
    yield _Linear(particular, basis), constants
    for amplitude, phase in permutations(range(count), 2):
        turned, weights = list(basis), list(constants)
        turned[phase] = part({amplitude: tree.ONE, phase: tree.div(tree.PI, tree.TWO)})
        for k, function in ((amplitude, "cos"), (phase, "sin")):
            weights[k] = tree.mul(constants[amplitude], tree.call(function, constants[phase]))
        yield _Linear(particular, turned), weights
