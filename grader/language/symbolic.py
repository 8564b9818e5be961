"""Algebra that only SymPy can do. Importing this is slow, so import it where it is needed."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

import sympy

from grader.compare.exact.algebra import Expr, as_sympy, as_tree, bounded
from grader.compare.numeric.domains import Assumptions
from grader.language.normal import Collector
from grader.language.values import AlgebraError, SingularError
from grader.language.working import Worker
from grader.syntax import tree
from grader.syntax.tree import Node

# Of the budget, for each call. SymPy has a bound of its own.
_STEPS = 15_000


def _real(expression: Expr, x: Expr) -> tuple[Expr, Expr]:
    """With a real variable in place of x, and that variable."""
    variable = x if x.is_real else sympy.Symbol(x.name, real=True)
    return expression.subs(x, variable), variable


def _integral(f: Expr, x: Expr, *limits: Expr) -> Expr:
    is_real = x.is_real
    f, x = _real(f, x)
    found = sympy.integrate(f, (x, *limits) if limits else x, conds="none")
    new = found.atoms(sympy.log) - f.atoms(sympy.log) if is_real and not limits else ()
    return found.subs({each: sympy.log(abs(each.args[0])) for each in new if each.args[0].is_real})


def _parts(z: Expr) -> Expr:
    real = {each: sympy.Symbol(each.name, real=True) for each in z.free_symbols}
    return z.subs(real).as_real_imag()


def _limit(f: Expr, x: Expr, point: Expr, side: Expr) -> Expr:
    if side or point.is_infinite:
        return sympy.limit(f, x, point, "-" if side < 0 else "+")
    left, right = (sympy.limit(f, x, point, direction) for direction in "-+")
    return left if left == right else sympy.nan


def _laplace(f: Expr, t: Expr, s: Expr) -> Expr:
    f, t = _real(f, t)
    return sympy.laplace_transform(f, t, s, noconds=True)


def _inverse_laplace(f: Expr, s: Expr, t: Expr) -> Expr:
    later = sympy.Symbol(t.name, positive=True)
    return sympy.inverse_laplace_transform(f, s, later)


def _roots(f: Expr, x: Expr, is_complex: Expr) -> Expr:
    if is_complex or f.free_symbols - {x}:
        # With other symbols in it, SymPy cannot tell which roots are real.
        is_periodic = sympy.periodicity(f, x) if f.has(sympy.Function) else None
        return None if is_periodic else sympy.FiniteSet(*sympy.solve(f, x))
    found = sympy.solveset(f, x, sympy.Reals)
    return found if found.is_FiniteSet or found.is_empty else None


_OPERATIONS: dict[str, Callable[..., Expr]] = {
    "simplify": sympy.simplify,
    "partial_fractions": sympy.apart,
    "integrate": _integral,
    "limit": _limit,
    "taylor": lambda f, x, a, n: sympy.series(f.subs(x, x + a), x, 0, n + 1).removeO(),
    "sum": lambda term, k, first, last: sympy.factor(sympy.summation(term, (k, first, last))),
    "laplace": _laplace,
    "inverse_laplace": _inverse_laplace,
    "solve": _roots,
    "real_part": lambda z: _parts(z)[0],
    "imaginary_part": lambda z: _parts(z)[1],
}


def worked_out(work: Worker, name: str, *arguments: Node) -> Node:
    """Raises AlgebraError if SymPy finds nothing that we can write, within its bound."""
    work.budget.spend(_STEPS)
    found = _remembered(name, arguments, work.prover.assumptions)
    if found is None:
        raise AlgebraError(f"`{name}` found no closed form within the limit on work")
    if not found:
        raise SingularError(f"`{name}` has no value here")
    return Collector(work.budget, False, tree.has_decimal(tree.add(*arguments))).normal(found)


@lru_cache(maxsize=2048)
def _remembered(name: str, arguments: tuple[Node, ...], assumptions: Assumptions) -> Node | None:
    def work() -> Any:
        result = _OPERATIONS[name](*(as_sympy(node, assumptions) for node in arguments))
        if result.has(sympy.nan, sympy.zoo, sympy.AccumBounds):
            return ()
        if isinstance(result, sympy.Set):
            return ("set", None, *map(as_tree, result))
        return as_tree(result)

    return bounded(work)
