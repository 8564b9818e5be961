"""`factored`: a product of powers of irreducible, collected sums."""

from collections.abc import Iterator
from itertools import pairwise, starmap
from math import gcd

from grader.cells.forms.parts import Setting, arithmetic, has_sum, is_division, unsigned
from grader.cells.forms.powers import in_steps, powers_in, steps_of
from grader.cells.written import terms
from grader.syntax import tree
from grader.syntax.tree import Node


def is_factored(node: Node, setting: Setting) -> bool:
    if node[0] in ("eq", "chain") and not all(starmap(_has_a_bare_side, pairwise(node[2:]))):
        return False
    if node[0] in tree.STATEMENTS:
        return all(is_factored(part, setting) for part in node[2:])

    sums = list(_sums(node))
    is_whole = sums == [unsigned(node)]
    return all(_is_irreducible(each, is_whole, setting) for each in sums)


def _has_a_bare_side(left: Node, right: Node) -> bool:
    """Or x^2 = 5x - 6 would count, since each side is factored."""
    return any(
        side == tree.ZERO or (side[0] == "sym" and side[1] not in tree.symbols(other))
        for side, other in ((left, right), (right, left))
    )


def _sums(node: Node) -> Iterator[Node]:
    """The bases that are sums, and not constants."""
    if node[0] in ("mul", "neg", "pm", "inv", "pow"):
        for part in node[2:3] if node[0] == "pow" else node[2:]:
            yield from _sums(part)
    elif node[0] == "add" and tree.symbols(node):
        yield node


def _is_irreducible(node: Node, is_whole: bool, setting: Setting) -> bool:
    if any(is_division(part) and tree.symbols(part[2]) for part in arithmetic(node)):
        return False
    if not _is_collected(node, setting):
        return False

    node = _with_related_powers(node, is_whole, setting)
    field = setting.field(node)
    top, _ = field.of(node)
    if top.is_constant():
        return False
    is_integral = all(c.q == 1 for c in top.coeffs())
    if is_integral and gcd(*(int(c.p) for c in top.coeffs())) > 1:
        return False
    return [power for _, power in field.factors(top)] == [1]


def _is_collected(node: Node, setting: Setting) -> bool:
    written = list(terms(node))
    if any(has_sum(term, tree.symbols) for term in written):
        return False
    field = setting.field(node)
    monomials = [each for term in written for each in field.of(term).top.monoms()]
    return len(set(monomials)) == len(monomials)


def _with_related_powers(node: Node, is_whole: bool, setting: Setting) -> Node:
    """Powers are related to one another, and to those in the answer's own sums."""
    steps = steps_of(powers_in([node, *_sums(setting.answer)], setting))
    for (base, of), step in steps.items():
        if of != tree.ONE:
            # A square is always seen as one. 1 - e^(-3t) may stand as a factor, but not alone.
            seen = step.numerator if is_whole else step.numerator & -step.numerator
            steps[base, of] = step / seen
    # Surds stay as they are typed, since numbers need no factoring.
    varying = tree.rebuild(node, _as_unknown_if_constant)
    return in_steps(varying, steps, setting)


def _as_unknown_if_constant(node: Node) -> Node:
    is_surd = node[0] == "call" and node[1] in ("sqrt", "cbrt") and not tree.symbols(node)
    return ("const", repr(node)) if is_surd else node
