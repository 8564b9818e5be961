"""The built-in functions on exact rationals and on balls: midpoints with proven error bounds.

Branches are principal, as in SymPy. A value is an `fmpq` for as long as it can be, else an `acb`.
"""

import threading
from collections.abc import Callable
from functools import reduce
from typing import Any

from flint import acb, arb, ctx, fmpq, fmpz

from grader.syntax.functions import TRIGONOMETRIC

Value = Any

_LONGEST_POWER = 20_000
_LONGEST_FACTORIAL = 2000
# Above this precision the special functions take too long.
_SPECIAL_PRECISION = 4096
_SPECIAL = frozenset("gamma factorial beta binomial zeta erf erfc".split())
_HALF = fmpq(1, 2)


class NoValueError(ArithmeticError):
    """The value could not be found."""


class HugeError(NoValueError):
    """There is a value, but it is too large to hold."""


class SingularError(NoValueError):
    """A pole is here, or closer than this precision can tell."""


class UndefinedError(SingularError):
    """There is certainly no value here."""


class Precision:
    """Sets FLINT's working precision, which all threads share, for the length of a block."""

    _lock = threading.RLock()
    __slots__ = ("before", "bits")

    def __init__(self, bits: int) -> None:
        self.bits = bits

    def __enter__(self) -> None:
        self._lock.acquire()
        self.before = ctx.prec
        if self.before != self.bits:
            ctx.prec = self.bits

    def __exit__(self, *_: object) -> None:
        if self.before != self.bits:
            ctx.prec = self.before
        self._lock.release()


def differ(left: Value, right: Value) -> bool:
    """Whether two values are certainly different."""
    if type(left) is fmpq:
        return bool(left != right) if type(right) is fmpq else not right.overlaps(acb(left))
    return not left.overlaps(right if type(right) is acb else acb(right))


def magnitude(part: arb) -> int:
    """About the base-2 logarithm of a ball's midpoint."""
    mantissa, exponent = part.mid().man_exp()
    return int(exponent) + int(mantissa.bit_length())


def approximate(value: Value) -> fmpq | None:
    """A rational near a real value of ordinary size."""
    if type(value) is fmpq:
        return value
    if not value.imag.contains(0) or abs(magnitude(value.real)) > 4000:
        return None
    return fmpq(0) if value.real.contains(0) else value.real.mid().fmpq()


def divide(top: Value, bottom: Value) -> Value:
    if bottom == 0:
        raise UndefinedError
    quotient = top / bottom
    if type(quotient) is acb and not quotient.is_finite():
        raise SingularError
    return quotient


def power(base: Value, exponent: Value) -> Value:
    if type(exponent) is fmpq:
        p = int(exponent.p)
        q = int(exponent.q)
        if p < 0:
            return divide(fmpq(1), power(base, -exponent))
        if q == 2:
            base = _sqrt(base)
            q = 1
        if q == 1 and type(base) is fmpq:
            if base.height_bits() * p <= _LONGEST_POWER:
                return base**p
            if base.q == 1 and abs(base) <= 1:
                return base ** (2 - p % 2)
        if q == 1:
            return _finite(acb(base) ** p, HugeError)
    if base == 0:
        if acb(exponent).real > 0:
            return fmpq(0)
        raise UndefinedError if acb(exponent).real < 0 else SingularError
    return _finite(acb(base) ** acb(exponent), HugeError)


def apply(name: str, arguments: list[Value]) -> Value:
    result = _FUNCTIONS[name](*arguments) if name not in _SPECIAL else _special(name, arguments)
    if type(result) is acb and not result.is_finite():
        raise HugeError if name in ("exp", "sinh", "cosh", "sin", "cos") else SingularError
    return result


def _finite(value: acb, error: type[NoValueError]) -> acb:
    if not value.is_finite():
        raise error
    return value


def _integer(value: Value) -> int | None:
    return int(value.p) if type(value) is fmpq and value.q == 1 else None


def _real(value: Value) -> Value:
    """The value as an `fmpq` or `arb`, for functions of real numbers only."""
    if type(value) is fmpq:
        return value
    if value.imag.is_zero():
        return value.real
    raise NoValueError if value.imag.contains(0) else UndefinedError


def _sqrt(value: Value) -> Value:
    if type(value) is fmpq and value >= 0 and value.p.is_square() and value.q.is_square():
        return fmpq(value.p.isqrt(), value.q.isqrt())
    return acb(value).sqrt()


def _log(value: Value, base: Value = None) -> Value:
    if value == 0:
        raise UndefinedError
    result = _finite(acb(value).log(), SingularError)
    return result if base is None else divide(result, _log(base))


def _sign(value: Value) -> Value:
    if type(value) is fmpq:
        return fmpq((value > 0) - (value < 0))
    if value.imag.is_zero() and not value.contains(0):
        return fmpq(1 if value.real > 0 else -1)
    return value.sgn()


def _arg(value: Value) -> Value:
    if value == 0:
        raise UndefinedError
    return acb(acb(value).arg())


def _atan2(y: Value, x: Value) -> Value:
    z = acb(x) + acb(0, 1) * y
    if acb(x).imag.is_zero() and acb(y).imag.is_zero():
        return _arg(z)
    return acb(0, -1) * _log(divide(z, _sqrt(x * x + y * y)))


def _floor(value: Value) -> Value:
    if type(value) is fmpq:
        return fmpq(value.floor())
    if max(magnitude(value.real), magnitude(value.imag)) > _LONGEST_POWER:
        raise NoValueError
    result = acb(value.real.floor(), value.imag.floor())
    return result.real.fmpq() if result.is_exact() and result.imag.is_zero() else result


def _larger(left: Value, right: Value) -> Value:
    x, y = _real(left), _real(right)
    if x >= y:
        return left
    return right if y >= x else acb(arb(x).max(arb(y)))


def _maximum(*values: Value) -> Value:
    return reduce(_larger, values)


def _heaviside(value: Value) -> Value:
    _real(value)
    return (_sign(value) + 1) * _HALF


def _double_factorial(value: Value) -> Value:
    n = _integer(value)
    if n is None:
        raise UndefinedError if not acb(value).contains_integer() else NoValueError
    if n % 2 == 0:
        return power(fmpq(2), fmpq(n, 2)) * apply("factorial", [fmpq(n, 2)])
    if n == -1:
        return fmpq(1)
    if n < 0:
        sign = fmpq(-1 if (n + 1) % 4 else 1)
        return sign / _double_factorial(fmpq(-n - 2))
    return apply("factorial", [value]) / _double_factorial(value - 1)


def _special(name: str, arguments: list[Value]) -> Value:
    x = arguments[0]
    if name == "binomial":
        return _binomial(*arguments)
    if name == "beta":
        y = arguments[1]
        product = apply("gamma", [x]) * apply("gamma", [y])
        total = _integer(x + y)
        if total is not None and total <= 0:
            return product * 0  # The divisor has a pole.
        return divide(product, apply("gamma", [x + y]))
    if name == "factorial":
        name = "gamma"
        x = x + 1
    n = _integer(x)
    if n is not None and ((name == "gamma" and n <= 0) or (name == "zeta" and n == 1)):
        raise UndefinedError
    if n is not None and name == "gamma" and n <= _LONGEST_FACTORIAL:
        return fmpq(fmpz.fac_ui(n - 1))
    largest = 500 if name == "zeta" else 2**200
    precision = _SPECIAL_PRECISION if name != "zeta" or n is not None else 1200
    if ctx.prec > precision or not abs(acb(x)) < largest:
        raise NoValueError
    return getattr(acb(x), name)()


def _binomial(n: Value, k: Value) -> Value:
    whole_n, whole_k = _integer(n), _integer(k)
    if whole_k is not None and whole_k < 0:
        # Conventions disagree where both are negative.
        if whole_n is not None and whole_n < 0:
            raise UndefinedError
        return fmpq(0)
    if whole_n is not None and whole_k is not None and 0 <= whole_n < whole_k:
        return fmpq(0)
    if whole_k is not None and whole_k <= 200 and (type(n) is acb or n.height_bits() < 200):
        return reduce(lambda product, i: product * (n - i) / (i + 1), range(whole_k), fmpq(1))
    if (rest := _integer(n - k)) is not None and rest < 0:
        return fmpq(0)
    below = apply("factorial", [k]) * apply("factorial", [n - k])
    return divide(apply("factorial", [n]), below)


def _method(name: str) -> Callable[[Value], Value]:
    method = getattr(acb, name)
    return lambda x: method(x if type(x) is acb else acb(x))


def _of_reciprocal(name: str, at_zero: complex | None = None) -> Callable[[Value], Value]:
    def function(x: Value) -> Value:
        if at_zero is not None and x == 0:
            return acb.pi() * acb(at_zero)
        return apply(name, [divide(fmpq(1), x)])

    return function


_INVERSE = ("asin", "acos", "atan", "asinh", "acosh", "atanh")
_FUNCTIONS: dict[str, Callable[..., Value]] = {
    **{name: _method(name) for name in (*TRIGONOMETRIC, *_INVERSE, "exp", "sinc")},
    "acsc": _of_reciprocal("asin"),
    "asec": _of_reciprocal("acos"),
    "acot": _of_reciprocal("atan", at_zero=0.5),
    "acsch": _of_reciprocal("asinh"),
    "asech": _of_reciprocal("acosh"),
    "acoth": _of_reciprocal("atanh", at_zero=0.5j),
    "atan2": _atan2,
    "log": _log,
    "sqrt": _sqrt,
    "cbrt": lambda x: power(x, fmpq(1, 3)),
    "Abs": lambda x: abs(x) if type(x) is fmpq else acb(abs(x)),
    "sign": _sign,
    "arg": _arg,
    "re": lambda x: x if type(x) is fmpq else acb(x.real),
    "im": lambda x: fmpq(0) if type(x) is fmpq else acb(x.imag),
    "conjugate": lambda x: x if type(x) is fmpq else x.conjugate(),
    "floor": _floor,
    "ceiling": lambda x: -_floor(-x),
    "Max": _maximum,
    "Min": lambda *values: -_maximum(*(-value for value in values)),
    "Heaviside": _heaviside,
    "factorial2": _double_factorial,
}
