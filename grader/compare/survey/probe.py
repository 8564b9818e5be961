"""Two expressions at one point: a quick look for a difference, or a strict check of agreement."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from math import inf

from flint import acb, fmpq

from grader.compare.numeric import balls
from grader.compare.numeric.balls import (
    HugeError,
    NoValueError,
    Precision,
    SingularError,
    UndefinedError,
    Value,
)
from grader.compare.numeric.domains import complex_value
from grader.compare.numeric.evaluation import Evaluator, Gauge, Snapper, cost
from grader.compare.verdict import Budget
from grader.syntax import tree
from grader.syntax.tree import Node

# A symbol's name and one of its parts: 0 for real, 1 for imaginary.
Axis = tuple[str, int]
Position = dict[Axis, fmpq]

_HIGHEST_PRECISION = 24_000


class RefutedError(Exception):
    def __init__(self, point: Mapping[str, Value]) -> None:
        self.point = point


def point_at(position: Position) -> dict[str, Value]:
    zero = fmpq(0)
    return {
        name: complex_value(position.get((name, 0), zero), position.get((name, 1), zero))
        for name, _ in position
    }


class Probe:
    """Raises RefutedError as soon as the sides certainly differ."""

    def __init__(self, left: Node, right: Node, residues: Sequence[Node], budget: Budget) -> None:
        self.sides = (left, right)
        # What is left of the difference after exact cancellation: it shows a term however small.
        self.residues = residues
        self.budget = budget
        nodes = list(tree.walk(tree.add(left, right)))
        self.size = sum(map(cost, (left, right, *residues)))
        numbers = {node for node in nodes if node[0] == "num"}
        lengths = [p.bit_length() + q.bit_length() for _, p, q in numbers]
        self.digits = sum(sorted(lengths)[-20:])

    def precision(self, position: Position) -> int:
        longest = max((value.height_bits() for value in position.values()), default=0)
        return min(96 + longest + min(self.digits, 400), 4000)

    def charge(self, size: int, bits: int) -> None:
        self.budget.spend(size * (1 + (bits / 700) ** 1.4))

    def glance(self, position: Position) -> bool | None:
        """Whether the sides look equal here. None if one of them has no value."""
        bits = self.precision(position)
        with Precision(bits):
            try:
                return self._gap(Evaluator(point_at(position)), bits) < -40
            except UndefinedError:
                return None
            except NoValueError:
                return False

    def differs_on_cut(self, position: Position) -> bool:
        """Whether the sides differ here if what looks to be on a branch cut is on it."""
        bits = 4 * self.precision(position)
        self.charge(2 * self.size, bits)
        snapper = Snapper(point_at(position))
        with Precision(bits):
            try:
                return balls.differ(*map(snapper.value, self.sides))
            except NoValueError:
                return False
            finally:
                self.budget.spend(snapper.summed)

    def confirm(self, position: Position, largest_scale: float = inf) -> bool | None:
        """Whether the sides agree far below every scale that they contain. None at a pole."""
        # Numbers can be made to agree for longer than functions can.
        margin = (200 if position else 700) + 2 * self.digits
        bits = 256
        retries = 2
        while True:
            with Precision(bits):
                gauge = Gauge(point_at(position))
                try:
                    gap: float | None = self._gap(gauge, bits)
                except UndefinedError:
                    return None
                except SingularError:
                    gap = None
                except NoValueError:
                    return False
            needed = margin + gauge.scale * (4 if position else 10)
            if gap is not None and gap < -needed:
                return True
            if gauge.scale > largest_scale:
                return False
            # Cancellation costs about as many bits at any precision.
            lost = 0 if gap is None or bits > 256 else max(0, int(min(gap, 1e6)) + bits)
            wanted = needed + max(2 * gauge.scale, lost) + 128
            if wanted <= bits:
                if not retries:
                    return None if gap is None else False
                # A root of zero keeps only part of the precision.
                wanted = 2 * bits
                retries = retries - 1
            if bits == _HIGHEST_PRECISION or (position and wanted > _HIGHEST_PRECISION):
                return False
            bits = min(wanted, _HIGHEST_PRECISION)

    def _gap(self, evaluator: Evaluator, bits: int) -> float:
        """The base-2 logarithm of a bound on the difference."""
        self.charge(self.size * (3 if isinstance(evaluator, Gauge) else 1), bits)
        try:
            left, right = map(evaluator.value, self.sides)
        except HugeError:
            self._check_residues(evaluator.point)
            raise
        finally:
            self.budget.spend(evaluator.summed)
        if balls.differ(left, right):
            raise RefutedError(evaluator.point)
        self._check_residues(evaluator.point)
        bound = acb(left - right).abs_upper()
        return -inf if bound.is_zero() else balls.magnitude(bound)

    def _check_residues(self, point: Mapping[str, Value]) -> None:
        for residue in self.residues:
            with suppress(NoValueError):
                if balls.differ(Evaluator(point).value(residue), fmpq(0)):
                    raise RefutedError(point)
