"""Formulas as floating-point numbers. That only screens them: the ordinary marking confirms."""

import cmath
import math
import operator
import zlib
from collections.abc import Callable, Sequence
from functools import partial, reduce
from statistics import NormalDist
from typing import Any

from grader.syntax import tree
from grader.syntax.tree import Node

# One value for each student.
Column = list[complex]
NO_VALUE = complex("nan")
_CONSTANTS = {"pi": math.pi, "e": math.e, "I": 1j, "oo": math.inf}
_LARGEST_COUNT = 1000


def _whole(z: complex) -> int:
    if abs(z - round(z.real)) > 1e-9 or abs(z) > 1e15:
        raise ValueError
    return round(z.real)


def _count(z: complex) -> int:
    if _whole(z) > _LARGEST_COUNT:
        raise ValueError
    return _whole(z)


def _of_reals(function: Callable[..., float]) -> Callable[..., float]:
    return lambda *arguments: function(*(z.real for z in arguments))


def _principal(z: complex) -> complex:
    """A zero with a sign would choose the other side of a branch cut."""
    return complex(z.real, z.imag or 0.0)


def _binomial_cdf(k: complex, n: complex, p: complex) -> complex:
    trials = _count(n)
    terms = range(min(_count(k), trials) + 1)
    return sum(math.comb(trials, j) * p**j * (1 - p) ** (trials - j) for j in terms)


_CALLS: dict[str, Callable[..., Any]] = {
    **{name: getattr(cmath, name) for name in "sin cos tan sinh cosh tanh exp log10".split()},
    **{name: getattr(cmath, name) for name in "asin acos atan asinh acosh atanh".split()},
    "sqrt": lambda z: cmath.sqrt(_principal(z)),
    "log": lambda z, base=math.e: cmath.log(_principal(z), base),
    "log2": lambda z: cmath.log(z, 2),
    "sec": lambda z: 1 / cmath.cos(z),
    "csc": lambda z: 1 / cmath.sin(z),
    "cot": lambda z: 1 / cmath.tan(z),
    "cbrt": _of_reals(math.cbrt),
    "Abs": abs,
    "sign": lambda z: z and z / abs(z),
    "arg": lambda z: cmath.phase(_principal(z)),
    "atan2": _of_reals(math.atan2),
    "erf": _of_reals(math.erf),
    **dict.fromkeys(("re", "real_part"), lambda z: z.real),
    **dict.fromkeys(("im", "imaginary_part"), lambda z: z.imag),
    "conjugate": lambda z: z.conjugate(),
    "factorial": lambda n: math.factorial(_count(n)),
    "binomial": lambda n, k: math.comb(_count(n), _count(k)),
    "floor": _of_reals(math.floor),
    "ceiling": _of_reals(math.ceil),
    **dict.fromkeys(("Max", "max"), _of_reals(max)),
    **dict.fromkeys(("Min", "min"), _of_reals(min)),
    **dict.fromkeys(("Mod", "mod"), _of_reals(operator.mod)),
    "gcd": lambda *numbers: math.gcd(*map(_whole, numbers)),
    "lcm": lambda *numbers: math.lcm(*map(_whole, numbers)),
    "round": lambda z, places=0: round(z.real * (1 + 1e-12), _count(places)),
    "round_figures": lambda z, n: float(f"{z.real * (1 + 1e-12):.{_count(n)}g}"),
    "normal_cdf": _of_reals(lambda x, mean=0, sd=1: NormalDist(mean, sd).cdf(x)),
    "normal_pdf": _of_reals(lambda x, mean=0, sd=1: NormalDist(mean, sd).pdf(x)),
    "normal_quantile": _of_reals(lambda p, mean=0, sd=1: NormalDist(mean, sd).inv_cdf(p)),
    "binomial_cdf": _binomial_cdf,
    "poisson_cdf": lambda k, mean: (
        cmath.exp(-mean) * sum(mean**j / math.factorial(j) for j in range(_count(k) + 1))
    ),
}
_OPERATIONS: dict[str, Callable[..., Any]] = {
    "neg": operator.neg,
    "inv": lambda z: 1 / z,
    "pow": lambda base, exponent: _principal(base) ** exponent,
}
_JOINS = {"add": operator.add, "mul": operator.mul}
_KINDS = frozenset(_OPERATIONS | _JOINS)


def is_numeric(node: Node) -> bool:
    """Whether `combined` can work it out from its children."""
    return node[1] in _CALLS if node[0] in ("call", "apply") else node[0] in _KINDS


def _safely(function: Callable[..., Any], *arguments: complex) -> complex:
    try:
        return complex(function(*arguments))
    except (ArithmeticError, ValueError, TypeError):
        return NO_VALUE


def combined(node: Node, columns: Sequence[Column]) -> Column:
    if join := _JOINS.get(node[0]):
        return reduce(lambda left, right: list(map(join, left, right)), columns)
    function = _OPERATIONS.get(node[0]) or _CALLS[node[1]]
    try:
        return list(map(complex, map(function, *columns)))
    except (ArithmeticError, ValueError, TypeError):
        return [_safely(function, *row) for row in zip(*columns, strict=True)]


def value_at(node: Node, point: int) -> complex:
    """At each point, every symbol has a number of its own that follows no pattern."""
    kind, name = node[:2]
    if kind == "num":
        return _safely(operator.truediv, name, node[2])
    if kind == "sym":
        return 0.35 + (zlib.crc32(name.encode()) * 1e-9 * (point + 1) + 0.618034 * point) % 1.4
    if kind == "const":
        return complex(_CONSTANTS[name])
    if kind == "unit":
        return 1
    if kind == "sum":
        return _safely(partial(_sum, node, point))
    if not is_numeric(node):
        return NO_VALUE
    return combined(node, [[value_at(child, point)] for child in tree.children(node)])[0]


def _sum(node: Node, point: int) -> complex:
    first, last = (_whole(value_at(end, point)) for end in node[3:])
    indices = range(first, first + _count(max(last - first + 1, 0)))
    return sum(
        value_at(tree.substitute(node[2], {node[1]: tree.number(k)}), point) for k in indices
    )


def size_of(z: complex) -> float:
    """Unlike `abs`, it cannot overflow."""
    return math.hypot(z.real, z.imag)
