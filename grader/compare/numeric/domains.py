"""The values that each symbol ranges over, and fixed points among them."""

import hashlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from flint import acb, fmpq, fmpz

# Added to a name, it makes a second, independent symbol with the same domain.
PRIME = "\x00"

_SIGNS = {
    "positive": {1},
    "negative": {-1},
    "nonnegative": {0, 1},
    "nonpositive": {-1, 0},
    "nonzero": {-1, 1},
    "zero": {0},
    "prime": {1},
    "composite": {1},
    "irrational": {-1, 1},
    "noninteger": {-1, 1},
    "real": {-1, 0, 1},
    "rational": {-1, 0, 1},
    "hermitian": {-1, 0, 1},
}
_INTEGER = {"integer", "even", "odd", "prime", "composite", "zero"}
_IMAGINARY = {"imaginary", "antihermitian"}
_ANY = {"complex", "finite", "commutative", "algebraic", "transcendental"}
_EXTENDED = "real positive negative nonnegative nonpositive nonzero".split()
PREDICATES = frozenset(
    {*_SIGNS, *_INTEGER, *_IMAGINARY, *_ANY, *(f"extended_{name}" for name in _EXTENDED)}
)


@dataclass(frozen=True)
class Domain:
    real: bool = False
    imaginary: bool = False
    integer: bool = False
    signs: frozenset[int] = frozenset({-1, 0, 1})
    facts: frozenset[str] = frozenset()

    @classmethod
    def where(cls, predicates: Iterable[str]) -> "Domain | None":
        """The domain on which all of SymPy's `predicates` hold, or None if it is empty."""
        facts = frozenset(name.removeprefix("extended_") for name in predicates)
        signs = frozenset({-1, 0, 1}).intersection(*(_SIGNS[f] for f in facts if f in _SIGNS))
        integer, imaginary = bool(facts & _INTEGER), bool(facts & _IMAGINARY)
        real = integer or not facts.isdisjoint(_SIGNS)
        domain = cls(real, imaginary, integer, signs - {0} if imaginary else signs, facts)
        trials = (fmpq(n, 1 if integer else 2) for n in range(-9, 10))
        clash = (real and imaginary) or {"rational", "irrational"} <= facts
        return domain if not clash and any(map(domain.admits, trials)) else None

    def admits(self, value: fmpq) -> bool:
        """Whether a real or imaginary part may have this value."""
        if (value > 0) - (value < 0) not in self.signs:
            return False
        facts = self.facts
        if value.q != 1:
            return not self.integer
        n = value.p
        if facts & {"noninteger", "irrational", "transcendental"}:
            return False
        if "prime" in facts and not (n.bit_length() < 200 and n.is_prime()):
            return False
        if "composite" in facts and (n < 4 or n.bit_length() >= 200 or n.is_prime()):
            return False
        return ("odd" if n % 2 == 0 else "even") not in facts

    def nearest(self, value: fmpq) -> fmpq:
        """A value of the domain near `value` or its negative."""
        if not self.integer:
            return value if self.admits(value) else -value
        start = int(value.floor())
        trials = (fmpq(s * (start + step)) for step in range(60) for s in (1, -1))
        return next(filter(self.admits, trials), fmpq(2 if self.admits(fmpq(2)) else 0))

    @property
    def parts(self) -> tuple[int, ...]:
        """The parts that vary: 0 is the real one and 1 the imaginary."""
        if self.real:
            return (0,)
        return (1,) if self.imaginary else (0, 1)


COMPLEX = Domain()


def scatter(*key: object) -> fmpq:
    """A number between 1/2 and 3/2 that depends on `key` alone, and is exact in binary."""
    digest = hashlib.blake2b(ascii(key).encode(), digest_size=4).digest()
    return fmpq(int.from_bytes(digest) | 1, fmpz(2) ** 32) + fmpq(1, 2)


def complex_value(real: fmpq, imaginary: fmpq) -> Any:
    return real if imaginary == 0 else acb(real, imaginary)


class Assumptions:
    def __init__(
        self,
        domains: Mapping[str, Domain],
        default: Domain = COMPLEX,
        constants: frozenset[str] = frozenset(),
    ) -> None:
        self.domains = domains
        self.default = default
        # Symbols that count as constants in the factor between two expressions.
        self.constants = constants
        self.first_point = Point(self, 0)

    def of(self, name: str) -> Domain:
        return self.domains.get(name.rstrip(PRIME), self.default)

    @cached_property
    def real(self) -> "Assumptions":
        return self._narrowed("real")

    @cached_property
    def positive(self) -> "Assumptions":
        return self._narrowed("positive")

    def _narrowed(self, predicate: str) -> "Assumptions":
        """The same, with the predicate added wherever it can hold."""

        def narrowed(domain: Domain) -> Domain:
            return Domain.where([*domain.facts, predicate]) or domain

        domains = {name: narrowed(domain) for name, domain in self.domains.items()}
        return Assumptions(domains, narrowed(self.default), self.constants)

    def with_integers(self, names: Iterable[str]) -> "Assumptions":
        """The same, for expressions that have a value only where `names` are integers."""
        changed = {
            name.rstrip(PRIME): replace(domain, real=True, integer=True)
            for name in names
            if not (domain := self.of(name)).integer
        }
        if not changed:
            return self
        return Assumptions({**self.domains, **changed}, self.default, self.constants)

    def generic(self, name: str, part: int, seed: object, turn: int = 0) -> fmpq:
        """One part of an unremarkable value. Signs vary with `turn`, and are positive on turn 0."""
        domain = self.of(name)
        value = scatter(name, part, seed, turn)
        if domain.integer:
            value = value * 12 - 3
        if turn and scatter("sign", name, part, seed, turn) > 1:
            value = -value
        return domain.nearest(value)


class Point(dict[str, Any]):
    """Generic values for all symbols, made as they are asked for."""

    def __init__(self, assumptions: Assumptions, turn: int, on_real_axis: bool = False) -> None:
        super().__init__()
        self.assumptions = assumptions
        self.turn = turn
        self.on_real_axis = on_real_axis

    def __missing__(self, name: str) -> Any:
        if len(self) > 4096:
            self.clear()
        values = [fmpq(0), fmpq(0)]
        for part in self.assumptions.of(name).parts[: 1 if self.on_real_axis else 2]:
            values[part] = self.assumptions.generic(name, part, None, self.turn)
        self[name] = value = complex_value(*values)
        return value
