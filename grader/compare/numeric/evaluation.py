"""The value of a tree at a point."""

from collections import ChainMap
from collections.abc import Mapping
from functools import lru_cache

from flint import acb, acb_mat, ctx, fmpq

from grader.compare.numeric import balls
from grader.compare.numeric.balls import NoValueError, UndefinedError, Value
from grader.compare.numeric.domains import Point, scatter
from grader.syntax import tree
from grader.syntax.tree import Node

SAMPLE_PRECISION = 64
_LONGEST_EXACT = 70_000
# Nodes that one evaluation may visit while adding up sums, at the sample precision.
_SUMMED_NODES = 30_000
_COSTLY = frozenset({"erf", "erfc", "zeta", "gamma", "beta"})


class Evaluator:
    """Evaluates at the current precision. Gives a finite value, or raises NoValueError."""

    def __init__(self, point: Mapping[str, Value]) -> None:
        self.point = point
        self.summed = 0

    def value(self, node: Node) -> Value:
        kind = node[0]
        if kind == "sym":
            return self.point[node[1]]
        if kind == "num":
            return fmpq(node[1]) if node[2] == 1 else fmpq(node[1], node[2])
        if kind == "call":
            return self.called(node)
        if kind == "mul":
            result = self.value(node[2])
            for factor in node[3:]:
                if factor[0] == "inv":
                    result = balls.divide(result, self.value(factor[2]))
                else:
                    result = result * self.value(factor)
                if type(result) is fmpq and result.height_bits() > _LONGEST_EXACT:
                    result = acb(result)
            return result
        if kind == "add":
            result = self.value(node[2])
            for term in node[3:]:
                result = result + self.value(term)
                if type(result) is fmpq and result.height_bits() > _LONGEST_EXACT:
                    result = acb(result)
            return result
        if kind == "neg":
            return -self.value(node[2])
        if kind == "pow":
            if node[2] == tree.EULER:
                return self.called(("call", "exp", node[3]))
            return balls.power(self.value(node[2]), self.value(node[3]))
        return self.rarer(node)

    def sample(self, node: Node) -> Value | None:
        try:
            return self.value(node)
        except NoValueError:
            return None

    def called(self, node: Node) -> Value:
        return self.call(node[1], [self.value(argument) for argument in node[2:]])

    call = staticmethod(balls.apply)

    def rarer(self, node: Node) -> Value:
        kind, name = node[:2]
        if node == tree.PI:
            return acb.pi()
        if node == tree.EULER:
            return acb(1).exp()
        if node == tree.IMAGINARY:
            return acb(0, 1)
        if kind == "inv":
            return balls.divide(fmpq(1), self.value(node[2]))
        if kind == "fn":
            return _arbitrary(name[0], name[1], [self.value(argument) for argument in node[2:]])
        if kind == "sum":
            return self.summation(node)
        if kind == "det":
            return acb_mat(name, name, [acb(self.value(entry)) for entry in node[2:]]).det()
        raise NoValueError

    def summation(self, node: Node) -> Value:
        _, index, term, *limits = node
        first, last = (self.value(limit) for limit in limits)
        if not all(type(limit) is fmpq and limit.q == 1 for limit in (first, last)):
            raise UndefinedError
        if last < first:
            # Nobody means a symbolic range to run backwards.
            if last < first - 1 or tree.symbols(tree.add(*limits)):
                raise UndefinedError
            return fmpq(0)
        work = int((last - first).p + 1) * cost(term) * (1 + (ctx.prec // 1024) ** 2)
        if self.summed + work > _SUMMED_NODES:
            raise NoValueError
        self.summed += work
        outer = self.point
        bound = {index: first}
        self.point = ChainMap(bound, outer)  # type: ignore[arg-type]
        total: Value = fmpq(0)
        try:
            while bound[index] <= last:
                total += self.value(term)
                if type(total) is fmpq and total.height_bits() > _LONGEST_EXACT // 10:
                    total = acb(total)
                bound[index] += 1
        finally:
            self.point = outer
        return total


class Gauge(Evaluator):
    """Also finds `scale`: how many bits down a difference could hide in what was evaluated."""

    scale = 0

    def value(self, node: Node) -> Value:
        result = super().value(node)
        ball = acb(result)
        for part in (ball.real, ball.imag):
            if not part.contains(0):
                self.scale = max(self.scale, abs(balls.magnitude(part)))
        return result

    def call(self, name: str, arguments: list[Value]) -> Value:
        # These come exponentially close to a constant while every value stays ordinary.
        x = acb(arguments[0])
        closeness = {"tanh": x.real, "coth": x.real, "tan": x.imag, "cot": x.imag, "zeta": x.real}
        if name in closeness or name == "erf":
            bits = abs(x) ** 2 * 2 if name == "erf" else abs(closeness[name]) * 3
            self.scale = max(self.scale, int(min(float(bits.upper()), 1e9)))
        return balls.apply(name, arguments)


class Snapper(Evaluator):
    """Puts a value that rounding leaves astride an axis on that axis. Its results prove nothing."""

    def value(self, node: Node) -> Value:
        result = super().value(node)
        if type(result) is acb:
            rounding = result.abs_lower() / 2 ** (ctx.prec // 2)
            if result.imag.contains(0) and result.imag.rad() < rounding:
                return acb(result.real)
            if result.real.contains(0) and result.real.rad() < rounding:
                return acb(0, result.imag)
        return result


def cost(node: Node) -> int:
    """About how many steps one evaluation takes."""
    return sum(40 if part[0] == "call" and part[1] in _COSTLY else 1 for part in tree.walk(node))


def sample(node: Node, point: Point) -> Value | None:
    """The value at a point, or None. Two samples that differ prove that two trees do."""
    return Evaluator(point).sample(node)


def _arbitrary(name: str, orders: tuple[int, ...], arguments: list[Value]) -> Value:
    """An arbitrary function stands for a sum of exponentials that its name picks."""
    total = acb(0)
    for term in range(4):
        exponent = acb(0)
        weight = _coefficient(name, len(arguments), term, -1)
        for place, (argument, order) in enumerate(zip(arguments, orders, strict=True)):
            rate = _coefficient(name, len(arguments), term, place)
            exponent += rate * argument
            weight *= rate**order
        total += weight * balls.apply("exp", [exponent])
    return total


@lru_cache(maxsize=1024)
def _coefficient(*key: object) -> acb:
    return acb(scatter("real", *key) - 1, scatter("imaginary", *key) - 1)
