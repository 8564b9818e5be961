"""Powers, roots, logarithms and moduli of exact polynomials.

Every rule here holds for all complex values, on principal branches, unless it first checks an
assumption. Powers and roots go through exp and log, where those checks are made once.
"""

from collections.abc import Hashable

from flint import fmpq, fmpz

from grader.compare.exact.polynomials import (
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
from grader.compare.numeric.domains import Assumptions
from grader.compare.verdict import Budget
from grader.syntax import tree
from grader.syntax.tree import Node

HALF = fmpq(1, 2)


class Powers(Ring):
    """Raises TooLargeError past its budget, and ZeroDivisionError on what is undefined."""

    def __init__(self, assumptions: Assumptions, budget: Budget) -> None:
        super().__init__(budget)
        self.assumptions = assumptions
        self.applications: dict[Hashable, list[tuple[list[Polynomial], Atom]]] = {}
        self.logarithms: dict[int, Atom] = {}
        self.logged: list[tuple[Polynomial, Polynomial]] = []
        # Whether an argument had to be simplified to be recognised.
        self.simplified = False

    def symbol(self, node: Node) -> Atom:
        if node in self.named:
            return self.named[node]
        domain = self.assumptions.of(node[1])
        atom = self.new_atom(node)
        atom.node = node
        if node == tree.PI:
            atom.real = atom.nonnegative = True
        elif domain.real:
            atom.real = True
            atom.integer = domain.integer
            atom.nonnegative = -1 not in domain.signs
        return atom

    def number(self, n: int) -> Atom:
        """The atom for a prime, or for -1."""
        if n not in self.named:
            atom = self.new_atom(n, {0: fmpq(n)})
            atom.node = tree.number(n)
            atom.real = True
            atom.nonnegative = n > 0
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
        if not exponent:
            return {0: ONE}
        n = constant(exponent)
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
                    atom = self.exponential(monomial, fmpq(2), True)
                    coefficient = coefficient / 2
                    if not _storable(coefficient):
                        atom = None
                        coefficient = coefficient * 2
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
        """The same polynomial for equal arguments, which must be reduced."""
        if not argument:
            raise ZeroDivisionError
        if constant(argument) is not None:
            return self.split_log(argument)
        for other, known in self.logged:
            if other == argument:
                return dict(known)
            if self.reducible and not self.numerator(minus(other, argument)):
                self.simplified = True
                return dict(known)
        self.logged.append((argument, self.split_log(argument)))
        return dict(self.logged[-1][1])

    def split_log(self, argument: Polynomial) -> Polynomial:
        """Splits off the factors that are known to be positive."""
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

        opposite = scaled(rest, -1)
        if self.is_nonnegative(opposite):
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
            logarithm.antilogarithm = atom
            logarithm.real = atom.nonnegative
            self.logarithms[logarithm.unit] = atom
        return {self.named[name].unit: ONE}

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
        result = {0: abs(leading)}
        for part, exponent in parts:
            logarithm = self.log_modulus(self.reduced(part))
            result = self.times(result, self.exp(scaled(logarithm, fmpq(exponent, WHOLE))))
        return result

    def log_modulus(self, x: Polynomial) -> Polynomial:
        for signed in (x, scaled(x, -1)):
            if self.is_nonnegative(signed):
                return self.log(signed)
        real = {m: c for m, c in x.items() if self.is_real({m: c})}
        imaginary = self.reduced(scaled(minus(x, real), 1, -self.imaginary()))
        if self.is_real(imaginary):
            square = accumulate(self.times(real, real), self.times(imaginary, imaginary))
            return scaled(self.log(self.reduced(square)), HALF)
        atom = self.application("Abs", [x], tree.call("Abs", self.as_tree(x)))
        atom.real = atom.nonnegative = True
        return self.log_of(atom)


def _storable(exponent: fmpq) -> bool:
    return WHOLE % int(exponent.q) == 0 and abs(int(exponent.p)) * WHOLE < LARGEST_EXPONENT


def _factorised(value: fmpq) -> list[tuple[int, int]]:
    """Factors with their powers. A large one may be left composite, which only costs a proof."""

    def factors(n: fmpz) -> list[tuple[fmpz, int]]:
        bits = n.bit_length()
        if bits >= 1000:
            return [(n, 1)]
        found: list[tuple[fmpz, int]] = n.factor() if bits <= 64 else n.factor_smooth(12)
        return found

    above = [(int(prime), int(times)) for prime, times in factors(value.p)]
    return above + [(int(prime), -int(times)) for prime, times in factors(value.q)]
