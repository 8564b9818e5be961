"""Trees as exact polynomials, so that most equal expressions simply cancel."""

from collections.abc import Sequence

from flint import fmpq

from grader.compare.exact.polynomials import (
    LONGEST_NUMBER,
    ONE,
    Polynomial,
    accumulate,
    constant,
    minus,
    scaled,
)
from grader.compare.exact.powers import HALF, Powers
from grader.compare.numeric import balls
from grader.compare.numeric.domains import Assumptions
from grader.compare.verdict import Budget, TooLargeError
from grader.syntax import tree
from grader.syntax.functions import TRIGONOMETRIC
from grader.syntax.tree import Node

_ROOTS = {"sqrt": HALF, "cbrt": fmpq(1, 3)}
_REAL_ON_REALS = frozenset(
    {*TRIGONOMETRIC, "atan", "acot", "asinh", "sinc", "erf", "sign", "floor", "ceiling"}
)
_ALWAYS_REAL = frozenset({"re", "im", "arg", "Abs", "Max", "Min", "Heaviside"})
_LONGEST_SUM = 200
_LARGEST_DETERMINANT = 4


class Expansion(Powers):
    def __init__(self, assumptions: Assumptions, budget: Budget) -> None:
        super().__init__(assumptions, budget)
        self.calls: dict[Node, Polynomial] = {}
        self.functions: set[str] = set()

    def difference(self, left: Node, right: Node) -> Polynomial:
        first, second = self.of(left), self.of(right)
        return {} if first == second else self.reduced(minus(first, second), numbers_only=True)

    def of(self, node: Node) -> Polynomial:
        kind = node[0]
        if kind == "sym":
            return {(self.named.get(node) or self.symbol(node)).unit: ONE}
        if kind == "num":
            if not node[1]:
                return {}
            return {0: fmpq(node[1]) if node[2] == 1 else fmpq(*node[1:])}
        if kind == "mul":
            return self.product(node[2:])
        if kind == "add":
            total: Polynomial = {}
            for term in node[2:]:
                accumulate(total, self.of(term))
            return total
        if kind == "neg":
            return {m: -c for m, c in self.of(node[2]).items()}
        if kind == "inv":
            return self.reciprocal(node[2])
        if kind == "pow":
            if node[2] == tree.EULER:
                return self.exp(self.of(node[3]))
            return self.power(self.of(node[2]), self.reduced(self.of(node[3])), node)
        if (known := self.calls.get(node)) is None:
            known = self.calls[node] = self.rarer(node)
        return known

    def product(self, factors: Sequence[Node]) -> Polynomial:
        """Most factors are single terms, which are gathered first."""
        monomial = 0
        coefficient = ONE
        sums = []
        for factor in factors:
            part = self.of(factor)
            if len(part) != 1:
                sums.append(part)
                continue
            [(m, c)] = part.items()
            monomial += m
            if coefficient is ONE:
                coefficient = c
            elif c is not ONE:
                coefficient = coefficient * c
                if (bits := coefficient.height_bits()) > 4 * LONGEST_NUMBER:
                    raise TooLargeError
                self.budget.steps -= bits >> 9
        self.budget.spend(len(factors))
        result = {monomial: coefficient}
        for part in sums:
            result = self.times(result, part)
        return result

    def rarer(self, node: Node) -> Polynomial:
        kind, name = node[:2]
        if kind == "call":
            self.functions.add(name)
            return self.call(name, [self.reduced(self.of(part)) for part in node[2:]], node)
        if kind == "fn":
            arguments = [self.reduced(self.of(part)) for part in node[2:]]
            return {self.application(name, arguments, node).unit: ONE}
        if kind == "sum":
            return self.summation(node)
        if kind == "det" and name <= _LARGEST_DETERMINANT:
            return self.determinant([self.of(entry) for entry in node[2:]], name)
        if node == tree.EULER:
            return self.exp({0: ONE})
        if node == tree.IMAGINARY:
            return {self.imaginary(): ONE}
        if node == tree.PI:
            return {self.symbol(node).unit: ONE}
        raise TooLargeError

    def reciprocal(self, node: Node) -> Polynomial:
        if node[0] == "num" and node[1]:
            return {0: fmpq(node[2], node[1])}
        if node[0] == "mul":
            return self.product([("inv", None, factor) for factor in node[2:]])
        if node[0] == "pow" and node[3][0] == "num":
            return self.of(tree.power(node[2], tree.neg(node[3])))
        return self.inverse(self.of(node))

    def call(self, name: str, arguments: list[Polynomial], node: Node) -> Polynomial:
        x = arguments[0]
        if name == "exp":
            return self.exp(x)
        if name in _ROOTS:
            return self.power(x, {0: _ROOTS[name]}, node)
        if name == "log":
            below = [self.inverse(self.log(base)) for base in arguments[1:]]
            return self.times(self.log(x), below[0]) if below else self.log(x)
        if constant(x) is not None and (exact := _exactly(name, arguments)) is not None:
            return {0: exact} if exact else {}
        if name in ("factorial", "gamma"):
            return self.gamma(accumulate({0: ONE}, x) if name == "factorial" else x)

        keeps_real = name in _REAL_ON_REALS or name in _ALWAYS_REAL or name == "conjugate"
        real = keeps_real and self.is_real(x)
        if real and name in ("re", "conjugate", "im"):
            return {} if name == "im" else x
        if name == "Abs":
            return self.modulus(x)
        atom = self.application(name, arguments, node)
        atom.real = real or name in _ALWAYS_REAL
        atom.nonnegative = real and name in ("cosh", "sech")
        return {atom.unit: ONE}

    def gamma(self, argument: Polynomial) -> Polynomial:
        """Γ(x + n) in terms of Γ(x)."""
        shift = int(argument.get(0, fmpq(0)).floor())
        if abs(shift) > 20 or constant(argument) == shift:
            shift = 0
        x = minus(argument, {0: fmpq(shift)} if shift else {})
        result = {self.application("gamma", [x], tree.call("gamma", self.as_tree(x))).unit: ONE}
        for step in range(min(shift, 0), max(shift, 0)):
            factor = minus(x, {0: fmpq(-step)} if step else {})
            result = self.times(result, factor if shift > 0 else self.inverse(factor))
        self.simplified |= shift not in (0, 1)
        return result

    def summation(self, node: Node) -> Polynomial:
        _, index, term, *limits = node
        ends = [self.reduced(self.of(limit)) for limit in limits if limit != tree.INFINITY]
        first = constant(ends[0])
        last = constant(ends[-1])
        endless = limits[1] == tree.INFINITY
        if first is None or last is None or endless or not 0 <= last - first < _LONGEST_SUM:
            return self.series(node, ends)
        total: Polynomial = {}
        for k in range(int(first.ceil()), int(last.floor()) + 1):
            self.budget.spend(3 * tree.size(term))
            accumulate(total, self.of(tree.substitute(term, {index: tree.number(k)})))
        return total

    def series(self, node: Node, ends: list[Polynomial]) -> Polynomial:
        """A sum left as an atom, whatever its index is called, with its constant factor outside."""
        depth = sum(part[0] == "sum" for part in tree.walk(node))
        term = self.reduced(self.of(tree.substitute(node[2], {node[1]: ("sym", f"#{depth}")})))
        if not term:
            return {}
        leading = term[max(term)]
        unit = tree.div(node, self.as_tree({0: leading}))
        atom = self.application(("sum", depth), [scaled(term, 1 / leading), *ends], unit)
        return {atom.unit: leading}

    def determinant(self, entries: list[Polynomial], size: int) -> Polynomial:
        if size == 1:
            return entries[0]
        total: Polynomial = {}
        for column in range(size):
            minor = [entry for k, entry in enumerate(entries[size:]) if k % size != column]
            term = self.times(entries[column], self.determinant(minor, size - 1))
            accumulate(total, scaled(term, (-1) ** column))
        return total


def _exactly(name: str, arguments: list[Polynomial]) -> fmpq | None:
    """A function of rationals, if its value is plainly rational."""
    values = [constant(argument) for argument in arguments]
    if any(value is None for value in values):
        return None
    try:
        value = balls.apply(name, values)
    except balls.NoValueError:
        return None
    if type(value) is fmpq:
        return value
    return balls.approximate(value) if value.is_exact() else None
