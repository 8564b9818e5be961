"""Whether two expressions are equal, and whether one has a value at all."""

from collections.abc import Iterator, Mapping
from contextlib import suppress

from grader.compare.exact.expansion import Expansion
from grader.compare.exact.polynomials import Polynomial
from grader.compare.exact.trigonometry import REWRITTEN, ExponentialExpansion
from grader.compare.numeric import balls
from grader.compare.numeric.balls import HugeError, NoValueError, Precision, UndefinedError, Value
from grader.compare.numeric.domains import Assumptions, Point
from grader.compare.numeric.evaluation import Evaluator, sample
from grader.compare.survey.probe import Probe, RefutedError
from grader.compare.survey.search import Survey
from grader.compare.verdict import (
    BY_AGREEMENT,
    BY_ALGEBRA,
    BY_EXPANSION,
    BY_TRIGONOMETRY,
    DIFFERENT,
    UNDECIDED,
    Budget,
    TooLargeError,
    Verdict,
)
from grader.syntax import tree
from grader.syntax.tree import Node

_POLES = {"tan": "cos", "sec": "cos", "cot": "sin", "csc": "sin", "tanh": "cosh", "sech": "cosh"}
_POLES |= {"coth": "sinh", "csch": "sinh"}
_LARGEST_RESIDUE = 2000
_MOST_SYMPY_TRIES = 2


class Prover:
    """The comparisons for one cell, which share its budget. Use it at the sample precision."""

    def __init__(self, assumptions: Assumptions, steps: int) -> None:
        self.assumptions = assumptions
        self.spare_steps = steps // 4
        self.budget = Budget(steps - self.spare_steps)
        self.form_steps = steps // 8
        self.sympy_tries = _MOST_SYMPY_TRIES

    def equal(self, left: Node, right: Node) -> Verdict:
        """Both sides must have values: see `is_defined`."""
        point = self.assumptions.first_point
        first, second = sample(left, point), sample(right, point)
        if first is not None and second is not None and balls.differ(first, second):
            return DIFFERENT
        return self.unrefuted(left, right)

    def unrefuted(self, left: Node, right: Node) -> Verdict:
        """The same, for sides whose samples are already known not to differ."""
        if left == right:
            return BY_EXPANSION
        if self.budget.steps <= 0:
            return UNDECIDED
        leftovers: list[tuple[Expansion, Polynomial]] = []
        return self.cancelled(left, right, leftovers) or self._search(left, right, leftovers)

    def cancelled(
        self, left: Node, right: Node, leftovers: list[tuple[Expansion, Polynomial]]
    ) -> Verdict | None:
        """A proof by exact forms alone. If there is none, `leftovers` gets what remained."""
        form = Expansion(self.assumptions, Budget(self.form_steps))
        verdict = self._cancel(form, left, right, leftovers)
        if verdict is None and not form.functions.isdisjoint(REWRITTEN):
            form = ExponentialExpansion(self.assumptions, Budget(self.form_steps))
            if self._cancel(form, left, right, leftovers) is not None:
                return BY_TRIGONOMETRY
        return verdict

    def _cancel(
        self,
        form: Expansion,
        left: Node,
        right: Node,
        leftovers: list[tuple[Expansion, Polynomial]],
    ) -> Verdict | None:
        rest = None
        try:
            rest = form.difference(left, right)
            if not rest:
                return BY_ALGEBRA if form.simplified else BY_EXPANSION
            rest = form.numerator(rest)
            if not rest:
                return BY_ALGEBRA
        except (TooLargeError, ZeroDivisionError):
            pass
        finally:
            self.budget.steps -= self.form_steps - max(form.budget.steps, 0)
        if rest:
            leftovers.append((form, rest))
        return None

    def _search(
        self, left: Node, right: Node, leftovers: list[tuple[Expansion, Polynomial]]
    ) -> Verdict:
        # A tower of powers can be too large to evaluate while its logarithm is not.
        sizes = [sample(_log_modulus(side), self.assumptions.first_point) for side in (left, right)]
        if None not in sizes and balls.differ(*sizes):
            return DIFFERENT
        both = tree.add(left, right)
        assumptions = self.assumptions.with_integers(_whole_symbols(both))
        residues = []
        for form, rest in leftovers:
            form.budget.steps = 5 * _LARGEST_RESIDUE
            with suppress(TooLargeError):
                residues.append(form.as_tree(rest))
        verdict = self._survey(Probe(left, right, residues, self.budget), assumptions)
        if verdict.undecided and residues and self.spare_steps:
            # What did not cancel has fewer pieces and scales, but may be defined more widely.
            self.budget.steps = max(self.budget.steps, 0) + self.spare_steps
            self.spare_steps = 0
            verdict = self._survey(Probe(residues[0], tree.ZERO, (), self.budget), assumptions)
            if verdict.witness is not None:
                point = {name: assumptions.first_point[name] for name in tree.symbols(both)}
                point.update(verdict.witness)
                verdict = Verdict(witness=point) if _has_value(both, point) else UNDECIDED
        return self._ask_sympy(left, right, assumptions) if verdict.undecided else verdict

    def _survey(self, probe: Probe, assumptions: Assumptions) -> Verdict:
        try:
            agrees = Survey(probe, assumptions).agrees()
        except RefutedError as refuted:
            return Verdict(witness=refuted.point)
        except TooLargeError:
            return UNDECIDED
        return BY_AGREEMENT if agrees else UNDECIDED

    def _ask_sympy(self, left: Node, right: Node, assumptions: Assumptions) -> Verdict:
        from grader.compare.exact import algebra

        if not self.sympy_tries:
            return UNDECIDED
        self.sympy_tries -= 1
        nodes = list(tree.walk(tree.add(left, right)))
        if any(node[0] == "sum" for node in nodes):
            with suppress(UndefinedError):
                closed = algebra.worked_out(tree.sub(left, right), assumptions)
                if closed is not None:
                    whole = Prover(assumptions, int(max(self.budget.steps, self.form_steps)))
                    whole.sympy_tries = 0
                    verdict = whole.equal(closed, tree.ZERO)
                    return BY_ALGEBRA if verdict == BY_EXPANSION else verdict
        elif algebra.cancels(left, right, assumptions):
            trigonometric = any(node[0] == "call" and node[1] in REWRITTEN for node in nodes)
            return BY_TRIGONOMETRY if trigonometric else BY_ALGEBRA
        return UNDECIDED

    def is_defined(self, node: Node) -> bool | None:
        """Whether an expression has a value anywhere. None if that cannot be told."""
        assumptions = self.assumptions.with_integers(_whole_symbols(node))
        with Precision(512):
            for turn in range(6):
                if sample(node, Point(assumptions, turn // 2, turn % 2 == 1)) is not None:
                    return True
        known = True
        try:
            # Innermost first, so that each condition is itself known to have a value.
            for part in reversed(list(tree.walk(node))):
                self.budget.spend(2 * tree.size(part))
                if _has_no_value(part):
                    return False
                for condition in _vanishing(part):
                    verdict = self.equal(condition, tree.ZERO)
                    if verdict.level:
                        return False
                    known &= verdict.different
        except TooLargeError:
            return None
        return True if known else None


def _has_value(node: Node, point: Mapping[str, Value]) -> bool:
    with Precision(512):
        try:
            Evaluator(point).value(node)
        except NoValueError as error:
            return isinstance(error, HugeError)
    return True


def _log_modulus(node: Node) -> Node:
    if node[0] == "pow":
        return tree.call("re", tree.mul(node[3], tree.call("log", node[2])))
    return tree.call("re", node[2] if node[:2] == ("call", "exp") else tree.call("log", node))


def _whole_symbols(node: Node) -> Iterator[str]:
    """Symbols in a sum's limits or a double factorial, which have values only at integers."""
    for part in tree.walk(node):
        if part[0] == "sum":
            yield from tree.symbols(tree.add(*part[3:]))
        elif part[:2] == ("call", "factorial2"):
            yield from tree.symbols(part)


def _has_no_value(node: Node) -> bool:
    if node[0] not in ("call", "pow", "sum") or tree.symbols(node):
        return False
    try:
        Evaluator({}).value(node)
    except NoValueError as error:
        return isinstance(error, UndefinedError)
    return False


def _vanishing(node: Node) -> list[Node]:
    """Expressions whose being zero would leave this node without a value."""
    kind, name = node[:2]
    if kind == "inv" or (kind == "pow" and node[3][0] == "neg"):
        return [node[2]]
    if kind != "call":
        return []
    x = node[2]
    if name == "log":
        return [*node[2:], *(tree.sub(base, tree.ONE) for base in node[3:])]
    if name in ("atanh", "acoth", "atan", "acot"):
        return [tree.add(tree.power(x, tree.TWO), tree.number(-1 if name[-1] == "h" else 1))]
    if name in ("acsc", "asec", "acsch", "asech", "arg"):
        return [x]
    return [tree.call(_POLES[name], x)] if name in _POLES else []
