"""Trees as exact polynomials, so that most equal expressions simply cancel.

Every rule here holds for all complex values, on principal branches, unless it first checks an
assumption. Powers and roots go through exp and log, where those checks are made once.
"""

from collections.abc import Hashable

from flint import fmpq, fmpz

from grader.compare import balls
from grader.compare.domains import Assumptions
from grader.compare.polynomials import (
    LARGEST_EXPONENT,
    ONE,
    WHOLE,
    Atom,
    Polynomial,
    Ring,
    accumulate,
    constant,
    key,
    minus,
    scaled,
)
from grader.compare.verdict import Budget, TooLargeError
from grader.syntax import tree
from grader.syntax.functions import TRIGONOMETRIC
from grader.syntax.tree import Node

HALF = fmpq(1, 2)
_ROOTS = {"sqrt": HALF, "cbrt": fmpq(1, 3)}
_REAL_ON_REALS = frozenset(
    {*TRIGONOMETRIC, "atan", "acot", "asinh", "sinc", "erf", "sign", "floor", "ceiling"}
)
_ALWAYS_REAL = frozenset({"re", "im", "arg", "Abs", "Max", "Min", "Heaviside"})
_LONGEST_SUM = 200
_LARGEST_DETERMINANT = 4


class Form(Ring):
    """Raises TooLargeError past its budget, and ZeroDivisionError on what is undefined."""

    def __init__(self, assumptions: Assumptions, budget: Budget) -> None:
        super().__init__(budget)
        self.assumptions = assumptions
        self.calls: dict[Node, Polynomial] = {}
        self.applications: dict[Hashable, list[tuple[list[Polynomial], Atom]]] = {}
        self.logarithms: dict[int, Atom] = {}
        # Whether an argument had to be simplified to be recognised.
        self.simplified = False
        self.functions: set[str] = set()

    def difference(self, left: Node, right: Node) -> Polynomial:
        first, second = self.of(left), self.of(right)
        return {} if first == second else self.reduced(minus(first, second), numbers_only=True)

    def of(self, node: Node) -> Polynomial:
        kind = node[0]
        if kind == "sym":
            return {(self.named.get(node) or self.symbol(node)).unit: ONE}
        if kind == "num":
            return {0: fmpq(node[1], node[2])} if node[1] else {}
        if kind == "mul":
            product = self.of(node[2])
            for factor in node[3:]:
                product = self.times(product, self.of(factor))
            return product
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
        if node not in self.calls:
            self.calls[node] = self.rarer(node)
        return self.calls[node]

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

    def symbol(self, node: Node) -> Atom:
        if node in self.named:
            return self.named[node]
        domain = self.assumptions.of(node[1])
        atom = self.new_atom(node)
        atom.node = node
        if node == tree.PI:
            atom.real = atom.nonnegative = True
        elif domain.real:
            atom.real, atom.integer = True, domain.integer
            atom.nonnegative = -1 not in domain.signs
        return atom

    def number(self, n: int) -> Atom:
        """The atom for a prime, or for -1."""
        if n not in self.named:
            atom = self.new_atom(n, {0: fmpq(n)})
            atom.node, atom.real, atom.nonnegative = tree.number(n), True, n > 0
        return self.named[n]

    def imaginary(self) -> int:
        return self.number(-1).unit // 2

    def half_turn(self) -> int:
        return self.imaginary() + self.symbol(tree.PI).unit

    def base(self, value: Polynomial) -> Atom:
        """The atom for a polynomial that is a denominator, or under a root."""
        name = key(value)
        if name not in self.named:
            atom = self.new_atom(name, value)
            atom.real, atom.nonnegative = self.is_real(value), self.is_nonnegative(value)
        return self.named[name]

    def application(self, head: Hashable, arguments: list[Polynomial], node: Node) -> Atom:
        """The atom for a function that nothing more is known about."""
        known = self.applications.setdefault(head, [])
        for others, atom in known:
            if others == arguments:
                return atom
        for others, atom in known if self.reducible else ():
            pairs = zip(others, arguments, strict=False)
            if len(others) == len(arguments) and not any(self.numerator(minus(*p)) for p in pairs):
                self.simplified = True
                return atom
        atom = self.new_atom((head, len(known), "applied"))
        atom.node = node
        known.append((arguments, atom))
        return atom

    def reciprocal(self, node: Node) -> Polynomial:
        if node[0] == "mul":
            return self.of(("mul", None, *(("inv", None, factor) for factor in node[2:])))
        if node[0] == "pow" and node[3][0] == "num":
            return self.of(tree.power(node[2], tree.neg(node[3])))
        return self.inverse(self.of(node))

    def inverse(self, polynomial: Polynomial) -> Polynomial:
        if len(polynomial) > 1:
            polynomial = self.reduced(polynomial, numbers_only=True)
        if not polynomial:
            raise ZeroDivisionError
        leading = polynomial[max(polynomial)]
        if len(polynomial) > 1:
            return {-self.base(scaled(polynomial, 1 / leading)).unit: 1 / leading}
        monomial = -max(polynomial)
        for atom, exponent in self.factors(monomial):
            if exponent < 0 and exponent % WHOLE == 0 and atom.node and atom.value is None:
                # A separate atom for 1/x, so that cancelling counts as simplification.
                monomial += (self.base({atom.unit: ONE}).unit - atom.unit) * (exponent // WHOLE)
        return {monomial: 1 / leading}

    def power(self, base: Polynomial, exponent: Polynomial, node: Node) -> Polynomial:
        n = constant(exponent)
        if n == 0:
            return {0: ONE}
        if n is None or n.q != 1:
            base = self.reduced(base)
        if not base:
            if n is None:
                return {self.application("zero to the", [exponent], node).unit: ONE}
            return {} if n > 0 else self.inverse(base)
        if n is None or n.q != 1:
            return self.exp(self.times(exponent, self.log(base)))
        whole = abs(int(n.p))
        if n < 0:
            base = self.inverse(base)
        if self.expandable(base, whole):
            return self.raised(base, whole)
        leading = base[max(base)]
        rest = scaled(base, 1 / leading)
        rest = self.raised(rest if len(rest) == 1 else {self.base(rest).unit: ONE}, whole)
        size = self.exp(scaled(self.log({0: abs(leading)}), whole))
        return self.times(scaled(size, -1 if leading < 0 and whole % 2 else 1), rest)

    def exp(self, argument: Polynomial) -> Polynomial:
        result = 0
        for monomial, coefficient in self.reduced(argument).items():
            atom = self.logarithms.get(monomial)
            if atom is None and -1 in self.named and tree.PI in self.named:
                rest = monomial - self.half_turn()
                if rest == 0:
                    atom = self.number(-1)
                elif all(a.integer and e > 0 and e % WHOLE == 0 for a, e in self.factors(rest)):
                    atom, coefficient = self.exponential(monomial, fmpq(2), True), coefficient / 2
                    if not _storable(coefficient):
                        atom, coefficient = None, coefficient * 2
            if not _storable(coefficient):
                atom = self.exponential(monomial, abs(coefficient))
                coefficient = coefficient / abs(coefficient)
            atom = atom or self.exponential(monomial, ONE)
            result += atom.unit * int(coefficient.p) // int(coefficient.q)
        return {result: ONE}

    def exponential(self, monomial: int, coefficient: fmpq, whole_turns: bool = False) -> Atom:
        name = ("exp", monomial, int(coefficient.p), int(coefficient.q), whole_turns)
        if name not in self.named:
            atom = self.new_atom(name, {0: ONE} if whole_turns else None)
            atom.logarithm = {monomial: coefficient}
            atom.real = atom.nonnegative = self.is_real(atom.logarithm)
        return self.named[name]

    def log(self, argument: Polynomial) -> Polynomial:
        """Splits off the factors that are known to be positive. The argument is reduced."""
        if not argument:
            raise ZeroDivisionError
        leading = argument[max(argument)]
        result: Polynomial = {}
        for prime, times in _factorised(abs(leading)):
            accumulate(result, scaled(self.log_of(self.number(prime)), times))
        rest = scaled(argument, 1 / abs(leading))
        if len(rest) == 1:
            ((monomial, sign),) = rest.items()
            for atom, exponent in self.factors(monomial):
                times = fmpq(exponent, WHOLE)
                if atom.nonnegative:
                    accumulate(result, scaled(self.log_of(atom), times))
                elif atom.real and exponent % (2 * WHOLE) == 0:
                    square = self.base({2 * atom.unit: ONE})
                    accumulate(result, scaled(self.log_of(square), times / 2))
                else:
                    continue
                monomial -= atom.unit // WHOLE * exponent
            rest = {monomial: sign}
        if self.is_nonnegative(opposite := scaled(rest, -1)):
            accumulate(result, {self.half_turn(): ONE})
            rest = opposite
        if rest == {0: ONE}:
            return result
        if list(rest.values()) == [ONE] and len(factors := self.factors(max(rest))) == 1:
            atom, exponent = factors[0]
            if atom.logarithm is None and -WHOLE < exponent <= WHOLE:
                return accumulate(result, scaled(self.log_of(atom), fmpq(exponent, WHOLE)))
        return accumulate(result, self.log_of(self.base(rest)))

    def log_of(self, atom: Atom) -> Polynomial:
        if atom.logarithm is not None:
            return atom.logarithm
        if atom is self.named.get(-1):
            return {self.half_turn(): ONE}
        name = ("log", atom.index)
        if name not in self.named:
            logarithm = self.new_atom(name)
            logarithm.antilogarithm, logarithm.real = atom, atom.nonnegative
            self.logarithms[logarithm.unit] = atom
        return {self.named[name].unit: ONE}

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
        real = (name in _REAL_ON_REALS or name in _ALWAYS_REAL or name == "conjugate") and (
            self.is_real(x)
        )
        if real and name in ("re", "conjugate", "im"):
            return {} if name == "im" else x
        if real and name == "Abs":
            for signed in (x, scaled(x, -1)):
                if self.is_nonnegative(signed):
                    return signed
            return self.power(self.times(x, x), {0: HALF}, node)
        if name == "Abs":
            return self.modulus(x)
        atom = self.application(name, arguments, node)
        atom.real = real or name in _ALWAYS_REAL
        atom.nonnegative = real and name in ("cosh", "sech")
        return {atom.unit: ONE}

    def modulus(self, x: Polynomial) -> Polynomial:
        """The modulus of a product is the product of the moduli."""
        leading = x[max(x)]
        parts = [(scaled(x, 1 / leading), WHOLE)]
        if len(x) == 1:
            # A power of an exponential is not a principal one, so it stays whole.
            parts = [
                ({atom.unit // WHOLE * e: ONE}, WHOLE) if atom.logarithm else ({atom.unit: ONE}, e)
                for atom, e in self.factors(max(x))
            ]
        monomial = 0
        for part, exponent in parts:
            if self.is_nonnegative(part) and len(part) == 1:
                monomial += max(part) * exponent // WHOLE
            elif (value := self.reduced(part)) != {0: -ONE}:
                atom = self.application("Abs", [value], tree.call("Abs", self.as_tree(value)))
                atom.real = atom.nonnegative = True
                monomial += atom.unit // WHOLE * exponent
        return {monomial: abs(leading)}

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
        first, last = constant(ends[0]), constant(ends[-1])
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


def _storable(exponent: fmpq) -> bool:
    return WHOLE % int(exponent.q) == 0 and abs(int(exponent.p)) * WHOLE < LARGEST_EXPONENT


def _factorised(value: fmpq) -> list[tuple[int, int]]:
    """Factors with their powers. A large one may be left composite, which only costs a proof."""

    def factors(n: fmpz) -> list[tuple[fmpz, int]]:
        bits = n.bit_length()
        return n.factor() if bits <= 64 else n.factor_smooth(12) if bits < 1000 else [(n, 1)]

    above = [(int(prime), int(times)) for prime, times in factors(value.p)]
    return above + [(int(prime), -int(times)) for prime, times in factors(value.q)]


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
