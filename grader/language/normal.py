"""An expression as a person leaves it: like terms collected, and the highest power first."""

from fractions import Fraction
from math import comb, factorial, floor, prod

from flint import fmpz

from grader.compare.verdict import Budget, TooLargeError
from grader.syntax import tree
from grader.syntax.tidying import rational, scaled
from grader.syntax.tree import Node

# Bases with their exponents, in order.
Monomial = tuple[tuple[Node, Fraction], ...]
Terms = dict[Monomial, Fraction]

_ONE = Fraction(1)
_HALF = Fraction(1, 2)
_LONGEST_POWER = 20_000
_LARGEST_RADICAND = 2**64
_LARGEST_FACTORIAL = 500
_FACTOR_ORDER = {"num": 0, "const": 1, "sym": 2, "add": 4, "unit": 9}
# Twice the sine of these angles, in degrees, is the square root of this.
_SINES = {0: 0, 30: 1, 45: 2, 60: 3, 90: 4}
_AT_ZERO = dict.fromkeys(("sinh", "tanh", "asin", "atan", "asinh", "atanh", "erf"), 0)
_AT_ZERO |= {"cosh": 1, "exp": 1}
_RATIOS = {"sin": (1, 0), "cos": (0, 1), "tan": (1, -1), "cot": (-1, 1)}
_RATIOS |= {"sec": (0, -1), "csc": (-1, 0)}


def combined(node: Node, budget: Budget) -> Node:
    """Raises ZeroDivisionError and TooLargeError."""
    return Collector(budget, False, tree.has_decimal(node)).normal(node)


def collected(node: Node, budget: Budget) -> Node:
    """The same, except that every bracket stays."""
    return _Gentle(budget, False, tree.has_decimal(node)).normal(node)


def expanded(node: Node, budget: Budget) -> Node:
    return Collector(budget, True, tree.has_decimal(node)).normal(node)


def _factor_order(factor: tuple[Node, Fraction]) -> tuple[int, str]:
    base = factor[0]
    if base == tree.IMAGINARY:
        return 3, ""
    return _FACTOR_ORDER.get(base[0], 6 if base[1] == "exp" else 7), repr(base)


def _term_order(monomial: Monomial) -> tuple[object, ...]:
    powers = [(base[1], -n) for base, n in monomial if base[0] == "sym"]
    brackets = sum(n for base, n in monomial if base[0] == "add" and tree.symbols(base))
    is_number = not any(tree.symbols(base) for base, _ in monomial)
    is_imaginary = any(base == tree.IMAGINARY for base, _ in monomial)
    degree = brackets - sum(n for _, n in powers)
    return -degree, is_number, powers, is_imaginary, bool(monomial)


class Collector:
    def __init__(self, budget: Budget, expands: bool, is_decimal: bool) -> None:
        self.budget = budget
        self.expands = expands
        self.is_decimal = is_decimal

    def normal(self, node: Node) -> Node:
        if node[0] in tree.STATEMENTS:
            return (*node[:2], *map(self.normal, node[2:]))
        return self.as_tree(self.terms(node))

    def terms(self, node: Node) -> Terms:
        self.budget.spend(4)
        kind = node[0]
        if kind == "num":
            return {(): Fraction(node[1], node[2])} if node[1] else {}
        if kind == "add":
            return self._sum([self._opened(self.terms(child)) for child in node[2:]])
        if kind == "neg":
            return {monomial: -c for monomial, c in self.terms(node[2]).items()}
        if kind == "mul":
            product: Terms = {(): _ONE}
            for child in node[2:]:
                product = self._product(product, self.terms(child))
            return product
        if kind == "inv":
            return self._power(self.terms(node[2]), -_ONE)
        if kind == "pow":
            return self._raised(node[2], self.normal(node[3]))
        if node[:2] == ("call", "sqrt"):
            return self._power(self.terms(node[2]), _HALF)
        if kind in tree.LEAVES:
            return _alone(node)
        node = (*node[:2], *map(self.normal, node[2:]))
        value = _known_value(node) if kind == "call" else None
        return _alone(node) if value is None else self.terms(value)

    def _opened(self, terms: Terms) -> Terms:
        """A number times a bracket, multiplied out so that it can join a sum."""
        if len(terms) == 1:
            ((monomial, c),) = terms.items()
            if len(monomial) == 1 and monomial[0][0][0] == "add" and monomial[0][1] == 1:
                return {inner: c * k for inner, k in self.terms(monomial[0][0]).items()}
        return terms

    def _sum(self, parts: list[Terms]) -> Terms:
        total: Terms = {}
        for terms in parts:
            for monomial, c in terms.items():
                total[monomial] = total.get(monomial, 0) + c
        return {monomial: c for monomial, c in total.items() if c}

    def _whole(self, terms: Terms) -> Terms:
        """As one term, with a sum in brackets."""
        return _alone(self.as_tree(terms)) if len(terms) > 1 else terms

    def _multiplies_out(self, *monomials: Monomial) -> bool:
        return self.expands or not any(tree.symbols(base) for each in monomials for base, _ in each)

    def _product(self, left: Terms, right: Terms) -> Terms:
        if left == {(): 1} or right == {(): 1}:
            return right if left == {(): 1} else left
        if not self._multiplies_out(*left, *right):
            left, right = self._whole(left), self._whole(right)
        self.budget.spend(8 * len(left) * len(right))
        return self._sum(
            [self._term(c * k, [*a, *b]) for a, c in left.items() for b, k in right.items()]
        )

    def _term(self, c: Fraction, factors: list[tuple[Node, Fraction]]) -> Terms:
        powers: dict[Node, Fraction] = {}
        for base, n in factors:
            powers[base] = powers.get(base, 0) + n
        exponentials = [base for base in powers if base[:2] == ("call", "exp")]
        if exponentials and (exponentials[1:] or powers[exponentials[0]] != 1):
            exponents = (scaled(powers.pop(base), [base[2]]) for base in exponentials)
            merged = self.terms(tree.call("exp", tree.add(*exponents)))
            return self._product(self._term(c, list(powers.items())), merged)
        for base, n in powers.items():
            if base[0] == "num":
                c = c * Fraction(base[1]) ** floor(n)
                powers[base] = n % 1
            elif base == tree.IMAGINARY and n.denominator == 1:
                c = -c if n % 4 > 1 else c
                powers[base] = n % 2
        if (c.numerator * c.denominator).bit_length() > _LONGEST_POWER:
            raise TooLargeError
        return {tuple(sorted(((b, n) for b, n in powers.items() if n), key=_factor_order)): c}

    def _raised(self, base: Node, exponent: Node) -> Terms:
        if base == tree.EULER:
            return self.terms(tree.call("exp", exponent))
        if (n := rational(exponent)) is not None:
            return self._power(self.terms(base), n)
        base = self.normal(base)
        return {(): _ONE} if base == tree.ONE else _alone(tree.power(base, exponent))

    def _power(self, base: Terms, n: Fraction) -> Terms:
        if not base:
            if n < 0:
                raise ZeroDivisionError
            return {} if n else {(): _ONE}
        if len(base) > 1 and n.denominator == 1 and n > 0 and self._multiplies_out(*base):
            product = base
            for _ in range(n.numerator - 1):
                product = self._product(product, base)
            return product
        ((monomial, c),) = self._whole(base).items()
        if abs(c) != 1 and abs(n) * (c.numerator * c.denominator).bit_length() > _LONGEST_POWER:
            raise TooLargeError
        if n.denominator == 1:
            return self._term(c**n.numerator, [(b, k * n) for b, k in monomial])

        has_root = c > 0 or n.denominator == 2
        is_small = abs(c.numerator) * c.denominator < _LARGEST_RADICAND
        if not monomial and has_root and is_small:
            return self._term(_ONE, [(b, k * n) for b, k in _primes(c)])
        return {((self.as_tree(base), n),): _ONE}

    def as_tree(self, terms: Terms) -> Node:
        self.budget.spend(4 * len(terms))
        return tree.add(*(self._written(m, terms[m]) for m in sorted(terms, key=_term_order)))

    def _written(self, monomial: Monomial, c: Fraction) -> Node:
        roots = dict.fromkeys(n for base, n in monomial if base[0] == "num")
        above = [
            _powered(tree.number(prod(b[1] for b, k in monomial if b[0] == "num" and k == n)), n)
            for n in roots
        ]
        above += [_powered(base, n) for base, n in monomial if n > 0 and base[0] != "num"]
        below = [_powered(base, -n) for base, n in monomial if n < 0]
        if not below:
            return scaled(c, above, self.is_decimal)
        if self.is_decimal:
            top = scaled(abs(c), above, True)
            bottom = tree.mul(*below)
        else:
            top = scaled(abs(c.numerator), above)
            bottom = scaled(c.denominator, below)
        quotient = tree.mul(*(top[2:] if top[0] == "mul" else [top]), ("inv", None, bottom))
        return tree.neg(quotient) if c < 0 else quotient


class _Gentle(Collector):
    def _opened(self, terms: Terms) -> Terms:
        return super()._opened(terms) if set(terms.values()) == {1} else terms

    def _multiplies_out(self, *monomials: Monomial) -> bool:
        return False


def _alone(base: Node) -> Terms:
    return {((tuple(base), _ONE),): _ONE}


def _powered(base: Node, n: Fraction) -> Node:
    if n == 1:
        return base
    return tree.call("sqrt", base) if n == _HALF else tree.power(base, scaled(n, []))


def _primes(number: Fraction) -> list[tuple[Node, Fraction]]:
    found = [(tree.IMAGINARY, Fraction(2))] if number < 0 else []
    for part, sign in ((abs(number.numerator), 1), (number.denominator, -1)):
        found += [(tree.number(int(p)), Fraction(sign * k)) for p, k in fmpz(part).factor()]
    return found


def _known_value(node: Node) -> Node | None:
    """Of a call that anyone would work out, such as sin(pi/6) or 4!."""
    name: str = node[1]
    argument: Node = node[2]
    numbers = [rational(each) for each in node[2:]]
    first = numbers[0]
    if name in _RATIOS:
        return _trigonometric(name, argument)
    if first == 0 and name in _AT_ZERO:
        return tree.number(_AT_ZERO[name])
    if name == "exp" and argument[:2] == ("call", "log") and not argument[3:]:
        inner: Node = argument[2]
        return inner
    if name == "log" and not node[3:]:
        if argument[:2] == ("call", "exp") and rational(argument[2]) is not None:
            exponent: Node = argument[2]
            return exponent
        return {tree.ONE: tree.ZERO, tree.EULER: tree.ONE}.get(argument)
    if name == "exp" and first == 1:
        return tree.EULER
    if first is None or None in numbers:
        return None
    if name in ("Abs", "sign"):
        return scaled(abs(first) if name == "Abs" else (first > 0) - (first < 0), [])
    small = [n.numerator for n in numbers if n is not None and n in range(_LARGEST_FACTORIAL)]
    if name in ("factorial", "binomial") and len(small) == len(numbers):
        return tree.number(factorial(*small) if name == "factorial" else comb(*small))
    return None


def _trigonometric(name: str, angle: Node) -> Node | None:
    turns = Collector(Budget(1000 + 20 * tree.size(angle)), False, False).terms(angle)
    if turns.keys() - {((tree.PI, _ONE),)}:
        return None
    degrees = 180 * sum(turns.values(), Fraction(0))
    factors = []
    for shifted, power in zip((degrees, degrees + 90), _RATIOS[name], strict=True):
        acute = min(shifted % 180, 180 - shifted % 180)
        if acute.denominator != 1 or acute.numerator not in _SINES:
            return None
        root = tree.call("sqrt", tree.number(_SINES[acute.numerator]))
        sine = scaled(_HALF if shifted % 360 < 180 else -_HALF, [root])
        factors.append(tree.power(sine, tree.number(power)))
    return tree.mul(*factors)
