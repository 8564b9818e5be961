"""Exact polynomials with rational exponents, over atoms that stand for anything else.

A polynomial maps each monomial to its coefficient. A monomial is one integer, with a signed field
for each atom's exponent, so that multiplying two monomials is one addition.
"""

import itertools
from collections.abc import Hashable
from dataclasses import dataclass
from math import comb

from flint import fmpq

from grader.compare.verdict import Budget, TooLargeError
from grader.syntax import tree
from grader.syntax.tree import Node

Polynomial = dict[int, fmpq]

# An exponent is stored as a multiple of 1/WHOLE.
WHOLE = 2**6 * 3**3 * 5**4 * 7 * 11 * 13
# The rest of a field is room for adding exponents, which is never checked.
LARGEST_EXPONENT = 2**72
ONE = fmpq(1)
LONGEST_NUMBER = 20_000

_WIDTH = 112
_HALF = 1 << (_WIDTH - 1)
_MASK = (1 << _WIDTH) - 1
_MOST_ATOMS = 200
_MOST_TERMS = 1500
_BIASES = list(itertools.accumulate(_HALF << (_WIDTH * i) for i in range(_MOST_ATOMS)))


@dataclass(slots=True, eq=False)
class Atom:
    index: int
    # The monomial of the atom to the first power.
    unit: int
    node: Node | None = None
    # What the first power equals, if whole powers can be multiplied out.
    value: Polynomial | None = None
    # If set, a power c of the atom means exp(c * logarithm), and not a principal power.
    logarithm: Polynomial | None = None
    # The atom of which this is the principal logarithm.
    antilogarithm: "Atom | None" = None
    real: bool = False
    nonnegative: bool = False
    integer: bool = False


def constant(polynomial: Polynomial) -> fmpq | None:
    if len(polynomial) == 1:
        return polynomial.get(0)
    return None if polynomial else fmpq(0)


def scaled(polynomial: Polynomial, factor: fmpq | int, monomial: int = 0) -> Polynomial:
    return {m + monomial: c * factor for m, c in polynomial.items()} if factor else {}


def accumulate(total: Polynomial, part: Polynomial) -> Polynomial:
    """Adds `part` to `total`, in place."""
    for monomial, coefficient in part.items():
        if monomial not in total:
            total[monomial] = coefficient
        elif result := total[monomial] + coefficient:
            total[monomial] = result
        else:
            del total[monomial]
    return total


def minus(left: Polynomial, right: Polynomial) -> Polynomial:
    return accumulate(scaled(right, -1), left)


def key(polynomial: Polynomial) -> Hashable:
    return frozenset([(m, int(c.p), int(c.q)) for m, c in polynomial.items()])


class Ring:
    """The atoms of one comparison, and arithmetic on their polynomials within a budget."""

    def __init__(self, budget: Budget) -> None:
        self.budget = budget
        self.atoms: list[Atom] = []
        self.named: dict[Hashable, Atom] = {}
        # Atoms with a value, newest first: a value mentions only older atoms.
        self.reducible: list[Atom] = []

    def new_atom(self, name: Hashable, value: Polynomial | None = None) -> Atom:
        index = len(self.atoms)
        if index == _MOST_ATOMS:
            raise TooLargeError
        atom = self.named[name] = Atom(index, WHOLE << (_WIDTH * index), value=value)
        self.atoms.append(atom)
        if value is not None:
            self.reducible.insert(0, atom)
        return atom

    def factors(self, monomial: int) -> list[tuple[Atom, int]]:
        """Each atom of a monomial with its stored exponent."""
        found = []
        for atom in self.atoms:
            if not monomial:
                break
            monomial += _HALF
            if exponent := (monomial & _MASK) - _HALF:
                found.append((atom, exponent))
            monomial >>= _WIDTH
        self.budget.steps -= len(self.atoms) >> 2
        return found

    def times(self, left: Polynomial, right: Polynomial) -> Polynomial:
        if len(left) > len(right):
            left, right = right, left
        if not left:
            return {}
        bits = next(iter(left.values())).height_bits() + next(iter(right.values())).height_bits()
        if bits > 4 * LONGEST_NUMBER:
            raise TooLargeError
        weight = 1 + (bits >> 9) + (len(self.atoms) >> 4)
        self.budget.spend(len(left) * len(right) * weight)
        product: Polynomial = {}
        for monomial, coefficient in left.items():
            part = {m + monomial: c * coefficient for m, c in right.items()}
            product = accumulate(product, part) if product else part
        return product

    def expandable(self, base: Polynomial, n: int) -> bool:
        if n * max(c.height_bits() - 1 for c in base.values()) > LONGEST_NUMBER:
            return False
        return len(base) == 1 or (n < 300 and comb(n + len(base) - 1, n) <= _MOST_TERMS)

    def raised(self, base: Polynomial, n: int) -> Polynomial:
        """A nonzero polynomial to a whole power, which only a single term may have negative."""
        if n == 1:
            return base
        if not self.expandable(base, abs(n)):
            raise TooLargeError
        for monomial in base:
            if any(abs(exponent * n) > LARGEST_EXPONENT for _, exponent in self.factors(monomial)):
                raise TooLargeError
        if len(base) == 1:
            ((monomial, coefficient),) = base.items()
            return {monomial * n: coefficient ** (n % 2 if abs(coefficient) == 1 else n)}
        result = {0: ONE}
        for _ in range(n):
            result = self.times(result, base)
        return result

    def reduced(self, polynomial: Polynomial, numbers_only: bool = False) -> Polynomial:
        """The same value, with whole powers of atoms multiplied out wherever that is possible."""
        for atom in self.reducible:
            if not numbers_only or atom.node is not None:
                polynomial = self._multiplied_out(polynomial, atom, clear=False)
        return polynomial

    def numerator(self, polynomial: Polynomial) -> Polynomial:
        """The polynomial times its denominators: zero exactly where it is."""
        for atom in self.reducible:
            polynomial = self._multiplied_out(polynomial, atom, clear=True)
        return polynomial

    def _multiplied_out(self, polynomial: Polynomial, atom: Atom, clear: bool) -> Polynomial:
        value = atom.value or {}
        bias = _BIASES[atom.index]
        shift = _WIDTH * atom.index
        wholes = [((((m + bias) >> shift) & _MASK) - _HALF) // WHOLE for m in polynomial]
        self.budget.spend(len(wholes) * (1 + (len(self.atoms) >> 4)))
        if not any(wholes):
            return polynomial
        groups: dict[int, Polynomial] = {}
        for whole, (monomial, coefficient) in zip(wholes, polynomial.items(), strict=True):
            groups.setdefault(whole, {})[monomial - whole * atom.unit] = coefficient
        lowest = min(0, *groups) if clear and len(value) > 1 else 0
        result: Polynomial = {}
        for whole, group in groups.items():
            n = whole - lowest
            if (n < 0 and len(value) > 1) or not self.expandable(value, abs(n)):
                group = scaled(group, 1, n * atom.unit)
            elif n:
                group = self.times(group, self.raised(value, n))
            accumulate(result, group)
        return result

    def is_real(self, polynomial: Polynomial) -> bool:
        for monomial in polynomial:
            for atom, exponent in self.factors(monomial):
                if not atom.nonnegative and not (atom.real and exponent % WHOLE == 0):
                    return False
        return True

    def is_nonnegative(self, polynomial: Polynomial) -> bool:
        """Whether every term is plainly so."""
        return all(coefficient > 0 for coefficient in polynomial.values()) and all(
            atom.nonnegative or (atom.real and exponent % (2 * WHOLE) == 0)
            for monomial in polynomial
            for atom, exponent in self.factors(monomial)
        )

    def as_tree(self, polynomial: Polynomial) -> Node:
        self.budget.spend(5 * len(polynomial))
        return tree.add(
            *(
                tree.mul(_number(c), *(self._power_tree(*factor) for factor in self.factors(m)))
                for m, c in polynomial.items()
            )
        )

    def _power_tree(self, atom: Atom, exponent: int) -> Node:
        times = _number(fmpq(exponent, WHOLE))
        if atom.logarithm is not None:
            return tree.call("exp", tree.mul(times, self.as_tree(atom.logarithm)))
        if atom.antilogarithm is not None:
            base = tree.call("log", self._power_tree(atom.antilogarithm, WHOLE))
        else:
            base = atom.node or self.as_tree(atom.value or {})
            self.budget.spend(tree.size(base))
        return base if exponent == WHOLE else tree.power(base, times)


def _number(value: fmpq) -> Node:
    return tree.number(int(value.p), int(value.q))
