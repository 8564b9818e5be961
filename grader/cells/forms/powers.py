"""Related powers as whole powers of one unknown: to a polynomial, e^(2x) is the square of e^x."""

from collections.abc import Sequence
from fractions import Fraction
from math import gcd, lcm
from typing import NamedTuple

from flint import fmpz

from grader.cells.forms.parts import Setting, arithmetic
from grader.cells.written import is_number
from grader.compare.exact.fractions import whole_exponent
from grader.syntax import tree
from grader.syntax.tree import Node

_LARGEST_FACTORED = 10**12


class Power(NamedTuple):
    """A base raised to `times` times `of`."""

    base: Node
    # What varies in the exponent, with its sign. ONE for a root.
    of: Node
    times: Fraction

    @property
    def family(self) -> tuple[Node, Node]:
        return self.base, self.of


def base_and_exponent(node: Node) -> tuple[Node, Node] | None:
    if node[:2] == ("call", "exp"):
        return tree.EULER, node[2]
    if node[:2] == ("call", "root"):
        return node[2], tree.div(tree.ONE, node[3])
    if node[0] == "call" and node[1] in ("sqrt", "cbrt"):
        return node[2], tree.div(tree.ONE, tree.number(2 if node[1] == "sqrt" else 3))
    return (node[2], node[3]) if node[0] == "pow" else None


def powers_in(nodes: Sequence[Node], setting: Setting) -> list[Power]:
    parts = (part for node in nodes for part in arithmetic(node))
    return [power for part in parts for power in _taken_apart(part, setting)]


def steps_of(powers: Sequence[Power]) -> dict[tuple[Node, Node], Fraction]:
    """For each family, the greatest power of which all its members are whole powers."""
    steps: dict[tuple[Node, Node], Fraction] = {}
    for power in powers:
        step = steps.get(power.family, Fraction(power.of == tree.ONE))
        numerator = gcd(step.numerator, power.times.numerator)
        denominator = lcm(step.denominator, power.times.denominator)
        steps[power.family] = Fraction(numerator, denominator)
    return steps


def in_steps(node: Node, steps: dict[tuple[Node, Node], Fraction], setting: Setting) -> Node:
    """With each power of these families as a whole power of a new unknown."""
    powers = _taken_apart(node, setting)
    if node[0] == "sym" and (node, tree.ONE) in steps:
        powers = [Power(node, tree.ONE, Fraction(1))]
    if powers:
        return tree.mul(*(_as_whole_power(power, steps) for power in powers))
    if node[0] == "pow" and whole_exponent(node[3]) is not None:
        return tree.power(in_steps(node[2], steps, setting), node[3])
    if node[0] in ("add", "mul", "neg", "inv") and not is_number(node):
        return (*node[:2], *(in_steps(part, steps, setting) for part in node[2:]))
    return node


def _as_whole_power(power: Power, steps: dict[tuple[Node, Node], Fraction]) -> Node:
    base, of, times = power
    if of == tree.ONE and (base[0] != "sym" or power.family not in steps):
        # The root of 8 is 2 times that of 2.
        whole, rest = divmod(times, 1)
        root = [("sym", repr((base, rest)))] if rest else []
        return tree.mul(tree.power(base, tree.number(whole)), *root)
    unknown = ("sym", repr(power.family))
    return tree.power(unknown, tree.number(int(times / steps[power.family])))


def _taken_apart(node: Node, setting: Setting) -> list[Power]:
    """The powers whose product it is. None at all unless it is a root or an exponential."""
    as_power = base_and_exponent(node)
    if as_power is None:
        return []
    whole_base, exponent = as_power
    if whole_exponent(exponent) is not None:
        return []

    field = setting.field(exponent)
    top, bottom = field.of(exponent)
    if not bottom.is_one():
        return []

    powers = []
    for degrees, coefficient in top.terms():
        of = field.as_tree(field.context.term(1, degrees))
        for base, count in _prime_powers(whole_base):
            times = Fraction(int(coefficient.p), int(coefficient.q)) * count
            if times < 0 and of != tree.ONE:
                powers.append(Power(base, tree.neg(of), -times))
            else:
                powers.append(Power(base, of, times))
    return powers


def _prime_powers(base: Node) -> list[tuple[Node, int]]:
    if base[0] == "mul" and not is_number(base):
        return [pair for factor in base[2:] for pair in _prime_powers(factor)]
    if base[0] == "inv":
        return [(part, -count) for part, count in _prime_powers(base[2])]
    if base[0] != "num" or not 0 < base[1] * base[2] < _LARGEST_FACTORED:
        return [(base, 1)]
    return [
        (tree.number(int(prime)), sign * int(count))
        for whole, sign in ((base[1], 1), (base[2], -1))
        for prime, count in fmpz(whole).factor()
    ]
