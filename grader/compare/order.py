"""The signs of real constants, and bounds on expressions in real symbols."""

from fractions import Fraction
from math import inf

from flint import acb, fmpq

from grader.compare.equality import Prover
from grader.compare.exact.fractions import whole_exponent
from grader.compare.numeric.balls import NoValueError, Precision, UndefinedError
from grader.compare.numeric.domains import Assumptions
from grader.compare.numeric.evaluation import Evaluator
from grader.compare.verdict import TooLargeError
from grader.syntax import tree
from grader.syntax.tree import Node

Bounds = tuple[Fraction | float, Fraction | float]

_CONSTANTS: dict[str, Bounds] = {"pi": (3, Fraction(22, 7)), "e": (2, Fraction(11, 4))}
_RANGES: dict[str, Bounds] = {"sin": (-1, 1), "cos": (-1, 1), "tanh": (-1, 1), "atan": (-2, 2)}
_RANGES |= {"exp": (0, inf), "Abs": (0, inf), "cosh": (1, inf), "sinh": (-inf, inf)}


def sign_of_constant(node: Node, prover: Prover) -> int | None:
    """None if it has no real value. Raises TooLargeError if that or its sign cannot be told."""
    prover.budget.spend(3 * tree.size(node))
    for bits in (128, 2048):
        with Precision(bits):
            try:
                value = Evaluator({}).value(node)
            except UndefinedError:
                return None
            except NoValueError:
                continue
            if type(value) is fmpq:
                return int(value > 0) - int(value < 0)
            if not value.imag.contains(0):
                return None
            if not value.real.contains(0) and (value.imag.is_zero() or bits > 128):
                return 1 if value.real > 0 else -1
    defined = prover.is_defined(node)
    if defined is False:
        return None
    if defined and prover.equal(node, tree.ZERO).level:
        return 0
    raise TooLargeError


def floor_of_constant(node: Node, prover: Prover) -> int:
    """For a real constant. Raises TooLargeError."""
    with Precision(4096):
        try:
            value = Evaluator({}).value(node)
        except NoValueError:
            raise TooLargeError from None
        if type(value) is fmpq:
            return int(value.floor())
        if not abs(acb(value)) < 2**3000 or not value.real.rad() < 0.25:
            raise TooLargeError
        nearest = int((value.real.mid().fmpq() + fmpq(1, 2)).floor())
    return nearest - (sign_of_constant(tree.sub(node, tree.number(nearest)), prover) == -1)


def bounds(node: Node, assumptions: Assumptions) -> Bounds | None:
    """Limits that a real expression keeps within. None unless it is plainly real everywhere."""
    kind, name = node[:2]
    if kind == "num":
        return (Fraction(node[1], node[2]),) * 2
    if kind == "const":
        return _CONSTANTS.get(name)
    if kind == "sym":
        signs = assumptions.of(name).signs
        return (-inf if -1 in signs else 0, inf if 1 in signs else 0)
    parts = [found for child in tree.children(node) if (found := bounds(child, assumptions))]
    if not parts or len(parts) < len(node) - 2:
        return None
    low, high = parts[0]
    if kind == "add":
        return sum(part[0] for part in parts), sum(part[1] for part in parts)
    if kind == "mul":
        for other in parts[1:]:
            corners = [a * b if a and b else 0 for a in (low, high) for b in other]
            low = min(corners)
            high = max(corners)
        return low, high
    if kind == "neg":
        return -high, -low
    if kind == "inv" and low > 0:
        return (0 if high == inf else 1 / Fraction(high)), 1 / Fraction(low)
    if kind == "pow" and 0 < (n := whole_exponent(node[3]) or 0) < 20:
        ends = sorted([low**n, high**n])
        return (0 if n % 2 == 0 and low < 0 < high else ends[0]), ends[1]
    if (kind == "pow" and low > 0) or (name == "sqrt" and low >= 0):
        return 0, inf
    return _RANGES.get(name) if kind == "call" else None
