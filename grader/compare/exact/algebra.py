"""SymPy, for what the exact forms do not know. Its objects are built from trees, never from text.

Importing SymPy is slow, so import this module only where it is needed.
"""

import inspect
import operator
import sys
from collections.abc import Callable
from contextlib import suppress
from fractions import Fraction
from functools import reduce
from types import FrameType
from typing import Any, TypeVar

import sympy
from flint import acb

from grader.compare.numeric import balls
from grader.compare.numeric.domains import Assumptions
from grader.compare.numeric.evaluation import sample
from grader.compare.verdict import TooLargeError
from grader.syntax import tree
from grader.syntax.functions import SPECIAL, SPELLINGS
from grader.syntax.tidying import scaled
from grader.syntax.tree import Node

T = TypeVar("T")
Expr = Any

_CONSTANTS = {"pi": sympy.pi, "e": sympy.E, "I": sympy.I, "oo": sympy.oo}
_NOT_CALLED = {"diff", "sum", "log2", "log10"}
_FUNCTIONS = {name: getattr(sympy, name) for name in {*SPELLINGS.values(), *SPECIAL} - _NOT_CALLED}
_NAMES = {function: name for name, function in _FUNCTIONS.items()}
# These compute with integers as large as their arguments suggest, in C, beyond interruption.
_EXPLOSIVE = frozenset({*SPECIAL, "exp", "factorial", "factorial2", "binomial"})
_LARGEST_EXPONENT = 200
_LARGEST_NUMBER = 2**128
_LARGEST_TREE = 300
# Several times what ordinary proofs take, since the count varies a little between runs.
_CALLS = 1_200_000


class _SpentError(BaseException):
    """Not an Exception, which SymPy would catch."""


def bounded(work: Callable[[], T]) -> T | None:
    """Run SymPy for a bounded number of calls. None if it does not finish, or fails."""
    calls = _CALLS
    modules = len(sys.modules)

    def count(frame: FrameType, event: str, _: object) -> None:
        nonlocal calls, modules
        calls -= 1
        if calls < 0 and len(sys.modules) > modules:
            # SymPy imports as it goes, and a first proof must not be the poorer for that.
            calls = _CALLS
            modules = len(sys.modules)
        # Python discards what is raised while it finalises a generator or an object.
        if calls < 0 and event == "call":
            code = frame.f_code
            if not code.co_flags & inspect.CO_GENERATOR and code.co_name != "__del__":
                raise _SpentError

    profiler = sys.getprofile()
    sys.setprofile(count)
    try:
        return work()
    except MemoryError:
        raise
    except (_SpentError, Exception):
        return None
    finally:
        sys.setprofile(profiler)


def cancels(left: Node, right: Node, assumptions: Assumptions) -> bool:
    difference = tree.sub(left, right)
    return bool(bounded(lambda: sympy.simplify(as_sympy(difference, assumptions)) == 0))


def worked_out(node: Node, assumptions: Assumptions) -> Node | None:
    """With sums, integrals and infinities worked out. Raises UndefinedError, as for ∞ - ∞."""

    def work() -> Node:
        expression = as_sympy(node, assumptions)
        expression = expression.replace(lambda part: isinstance(part, sympy.Sum), _divergent).doit()
        return () if expression.has(sympy.nan, sympy.zoo) else as_tree(expression)

    result = bounded(work)
    if result == ():
        raise balls.UndefinedError
    return result


def _divergent(series: Expr) -> Expr:
    """A series of polynomial terms is infinite, which SymPy is slow to give up on."""
    index, first, last = series.limits[0]
    term = series.function.as_poly(index)
    if term is None or last != sympy.oo or not first.is_Integer or not term.LC().is_Rational:
        return series
    return term.LC() * sympy.oo


def in_parts(node: Node, assumptions: Assumptions) -> Node | None:
    """A complex number as its real part plus its imaginary part."""
    found = bounded(lambda: as_tree(sympy.expand_complex(as_sympy(node, assumptions))))
    return None if found is None else tree.rebuild(found, _as_quotient)


def _as_quotient(node: Node) -> Node:
    """SymPy's fractions are one number each, which would pass for decimals."""
    return scaled(Fraction(*node[1:]), []) if node[0] == "num" else node


def simplified(node: Node, assumptions: Assumptions) -> str | None:
    return bounded(lambda: str(sympy.simplify(as_sympy(node, assumptions))))


def as_sympy(node: Node, assumptions: Assumptions) -> Expr:
    if tree.size(node) > _LARGEST_TREE:
        raise TooLargeError
    return _built(node, assumptions, {})


def _built(node: Node, assumptions: Assumptions, indices: dict[str, Expr]) -> Expr:
    kind, name = node[:2]
    if (value := sample(node, assumptions.first_point)) is not None:
        size = abs(acb(value))
        if abs(balls.magnitude(size)) > 2000 or not size.rad() < _LARGEST_NUMBER:
            raise TooLargeError
    if kind == "sym":
        domain = assumptions.of(name)
        facts = dict.fromkeys(domain.facts | ({"integer"} if domain.integer else set()), True)
        return indices.get(name) or sympy.Symbol(name, **facts)
    if kind == "const":
        return _CONSTANTS[name]
    if kind in tree.BINDERS:
        index = sympy.Dummy(name, **{"integer" if kind == "sum" else "real": True})
        limits = [_built(limit, assumptions, indices) for limit in node[3:]]
        body = _built(node[2], assumptions, {**indices, name: index})
        return (sympy.Sum if kind == "sum" else sympy.Integral)(body, (index, *limits))
    if kind == "antiderivative":
        parts = [_built(part, assumptions, indices) for part in (node[2], ("sym", name))]
        return sympy.Integral(*parts)
    parts = [_built(child, assumptions, indices) for child in tree.children(node)]
    if kind == "pow" or (kind == "call" and name in _EXPLOSIVE):
        _check_numbers(parts[1:] if kind == "pow" else parts, _LARGEST_EXPONENT)
    result = _combined(node, parts)
    _check_numbers([result], _LARGEST_NUMBER)
    return result


def _combined(node: Node, parts: list[Expr]) -> Expr:
    kind, name = node[:2]
    if kind == "num":
        return sympy.Rational(node[1], node[2])
    if kind == "call":
        return _FUNCTIONS[name](*parts)
    if kind == "fn" and not any(name[1]):
        return sympy.Function(name[0])(*parts)
    if kind in ("neg", "inv"):
        return -parts[0] if kind == "neg" else 1 / parts[0]
    return reduce({"add": operator.add, "mul": operator.mul, "pow": operator.pow}[kind], parts)


def _check_numbers(expressions: list[Expr], largest: int) -> None:
    for expression in expressions:
        if any(max(abs(n.p), n.q) > largest for n in expression.atoms(sympy.Rational)):
            raise TooLargeError


def as_tree(expression: Expr) -> Node:
    if expression.is_Rational:
        return tree.number(int(expression.p), int(expression.q))
    if expression.is_Symbol:
        return ("sym", expression.name)
    if expression == -sympy.oo:
        return tree.neg(tree.INFINITY)
    with suppress(StopIteration):
        return ("const", next(name for name, known in _CONSTANTS.items() if expression == known))
    parts = [as_tree(argument) for argument in expression.args]
    if expression.is_Add:
        return ("add", None, *parts)
    if expression.is_Mul:
        return ("mul", None, *parts)
    if expression.is_Pow:
        return ("pow", None, *parts)
    name = _NAMES[expression.func]
    return tree.call(name, *(parts[:1] if name == "Heaviside" else parts))
