"""Whether one expression stays near another throughout a range.

The range is halved until ball arithmetic bounds the error on every piece, so no point escapes.
"""

import heapq
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import partial
from itertools import count, product
from typing import NamedTuple

from flint import acb, arb, fmpq

from grader.compare.exact.derivatives import derivative
from grader.compare.exact.fractions import whole_exponent
from grader.compare.numeric.domains import scatter
from grader.compare.numeric.evaluation import Evaluator, cost
from grader.compare.verdict import (
    BY_TOLERANCE,
    DIFFERENT,
    UNDECIDED,
    Budget,
    TooLargeError,
    Verdict,
)
from grader.syntax import tree
from grader.syntax.tidying import tidy
from grader.syntax.tree import Node

# The ends of each symbol's range.
Box = Mapping[str, tuple[fmpq, fmpq]]

_ENTIRE = frozenset("exp sin cos sinh cosh erf".split())
_SMOOTH_IF_REAL = _ENTIRE | set("tan tanh sec csc cot log sqrt atan asin acos asinh".split())
_UNBOUNDED = arb("inf")
_FIRST_POINTS = 32
# A piece this many halvings deep is little more than a point.
_DEEPEST = 48


class _Bounds(NamedTuple):
    """On the largest modulus."""

    low: arb
    high: arb


def stays_within(
    response: Node, answer: Node, box: Box, atol: arb | None, rtol: arb | None, budget: Budget
) -> Verdict:
    """`rtol` is a share of the answer's largest size."""
    try:
        expected = _Function(answer, box, budget)
        error = _Function(tree.sub(response, answer), box, budget)

        def judged(size: _Bounds) -> tuple[bool, arb]:
            allowed = [] if atol is None else [_Bounds(atol, atol)]
            if rtol is not None and (size.high > 0 or not allowed):
                allowed.append(_Bounds(rtol * size.low, rtol * size.high))
            found = error.largest(partial(_is_settled, allowed), expected)
            return _is_within(allowed, found), found.low

        # The size at a few points is no more than the largest, and is nearly always enough.
        is_within, reached = judged(_Bounds(expected.sampled, expected.sampled))
        if not is_within and rtol is not None:
            enough = reached / rtol
            size = expected.largest(lambda s: s.high < enough or s.high <= s.low * 1.0001, expected)
            is_within, _ = judged(size)
    except TooLargeError:
        return UNDECIDED
    return BY_TOLERANCE if is_within else DIFFERENT


def _is_within(allowed: list[_Bounds], error: _Bounds) -> bool:
    return all(error.high <= each.low for each in allowed)


def _is_settled(allowed: list[_Bounds], error: _Bounds) -> bool:
    return _is_within(allowed, error) or any(error.low > each.high for each in allowed)


class _Function:
    def __init__(self, node: Node, box: Box, budget: Budget) -> None:
        self.node = node
        self.box = box
        self.budget = budget
        self.slopes: dict[str, Node] = {}
        inner = [part for part in tree.walk(node) if tree.symbols(part)]
        calls = {part[1] for part in inner if part[0] == "call"}
        if calls <= _SMOOTH_IF_REAL:
            with suppress(TooLargeError):
                self.slopes = {name: tidy(derivative(node, name, budget)) for name in box}
        roots = (p for p in inner if p[0] == "pow" and whole_exponent(p[3]) is None)
        # A piece that crosses a branch cut has a jump that no slope shows.
        self.may_jump = [p for p in inner if p[0] == "call" and p[1] not in _ENTIRE]
        self.may_jump += [root for root in roots if tree.symbols(root[2])]
        self.cost = cost(tree.add(node, *self.slopes.values())) / 2
        self.sampled = max(map(self.size_at, _scattered(box)))

    def size_at(self, point: Mapping[str, fmpq]) -> arb:
        """At least this, or 0 where it has no value."""
        value = Evaluator(point).sample(self.node)
        return arb(0) if value is None else acb(value).abs_lower()

    def bound(self, box: Box) -> arb:
        self.budget.spend(self.cost)
        radii = {name: arb(0, (high - low) / 2) for name, (low, high) in box.items()}
        centre = _centre(box)
        across = Evaluator({name: acb(radii[name] + centre[name]) for name in box})
        if (value := across.sample(self.node)) is None:
            return _UNBOUNDED
        bound = acb(value).abs_upper()
        middle = Evaluator(centre).sample(self.node)
        slopes = {name: across.sample(slope) for name, slope in self.slopes.items()}
        is_smooth = all(acb(across.value(part)).imag.is_zero() for part in self.may_jump)
        if slopes and is_smooth and middle is not None and None not in slopes.values():
            change = sum(acb(slopes[name]) * radii[name] for name in box)
            bound = min(bound, (change + middle).abs_upper())
        return bound

    def has_gap(self, box: Box) -> bool:
        """Whether it has a step or a hole in this tiny piece, and is of ordinary size around it."""
        near = [self.size_at(dict(zip(box, ends, strict=True))) for ends in product(*box.values())]
        near.append(self.size_at(_centre(box)))
        is_unsettled = self.bound(box) - min(near) > self.sampled / 10**6
        return bool(is_unsettled and max(near) <= 10 * self.sampled)

    def largest(self, is_settled: Callable[[_Bounds], bool], answer: "_Function") -> _Bounds:
        """Raises TooLargeError. Only the answer's own steps and holes are passed over."""
        low = self.sampled
        order = count()
        pieces = [(-self.bound(self.box), next(order), 0, self.box)]
        while True:
            high = max(low, -pieces[0][0]) if pieces else low
            bounds = _Bounds(low, high)
            if is_settled(bounds):
                return bounds
            if not pieces:
                raise TooLargeError

            _, _, depth, box = heapq.heappop(pieces)
            if depth == _DEEPEST:
                if not answer.has_gap(box):
                    raise TooLargeError
                continue
            for half in _halves(box, depth):
                low = max(low, self.size_at(_centre(half)))
                heapq.heappush(pieces, (-self.bound(half), next(order), depth + 1, half))


def _centre(box: Box) -> dict[str, fmpq]:
    return {name: (low + high) / 2 for name, (low, high) in box.items()}


def _halves(box: Box, depth: int) -> Iterator[Box]:
    if not box:
        return
    name = list(box)[depth % len(box)]
    low, high = box[name]
    # Not quite the middle, where a step would often be.
    cut = low + (high - low) * fmpq(509, 1024)
    yield {**box, name: (low, cut)}
    yield {**box, name: (cut, high)}


def _scattered(box: Box) -> Iterator[dict[str, fmpq]]:
    for k in range(_FIRST_POINTS):
        shares = {name: scatter(name, k) - fmpq(1, 2) for name in box}
        yield {name: low + (high - low) * shares[name] for name, (low, high) in box.items()}
