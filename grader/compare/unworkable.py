"""Comparisons with parts that cannot be worked out: integrals, impulses and unknown functions."""

from collections.abc import Callable

from flint import fmpq

from grader.compare.equality import Prover
from grader.compare.exact.derivatives import derivative
from grader.compare.numeric.domains import PRIME
from grader.compare.numeric.evaluation import sample
from grader.compare.verdict import DIFFERENT, UNDECIDED, TooLargeError, Verdict, every
from grader.syntax import tree
from grader.syntax.functions import UNWORKABLE
from grader.syntax.tree import Node


def by_integrands(left: Node, right: Node, prover: Prover) -> Verdict:
    """Equal if they are once integrals with equal limits and integrands stand for one another."""
    known: list[tuple[Node, ...]] = []

    def named(node: Node) -> Node:
        if node[0] != "int":
            return node
        parts = (tree.substitute(node[2], {node[1]: ("sym", f"{PRIME}t")}), *node[3:])
        same = (k for k, other in enumerate(known) if all(map(_equal(prover), parts, other)))
        index = next(same, len(known))
        if index == len(known):
            known.append(parts)
        # A function of its symbols, so that an outer integral still sees them.
        names = sorted(tree.symbols(node))
        return ("fn", (f"{PRIME}{index}", (0,) * len(names)), *(("sym", name) for name in names))

    sides = [tree.rebuild(side, named) for side in (left, right)]
    if any(part[0] in ("pm", "diff", *tree.STATEMENTS) for part in tree.walk(tree.add(*sides))):
        return UNDECIDED
    verdict = prover.equal(*sides) if known and prover.is_defined(tree.add(*sides)) else UNDECIDED
    return verdict if verdict.level else UNDECIDED


def _equal(prover: Prover) -> Callable[[Node, Node], bool]:
    return lambda a, b: a == b or (tree.INFINITY not in (a, b) and bool(prover.equal(a, b).level))


def despite_unknown_functions(left: Node, right: Node, prover: Prover) -> Verdict:
    """For sides that differ if every function is arbitrary. A real one may have identities."""
    both = tree.add(left, right)
    names = {part[1][0] for part in tree.walk(both) if part[0] == "fn"} & UNWORKABLE
    if not names:
        return DIFFERENT
    if names != {"DiracDelta"} or not tree.STATEMENTS.isdisjoint((left[0], right[0])):
        return UNDECIDED
    try:
        return _by_impulses(tree.sub(left, right), prover)
    except TooLargeError:
        return UNDECIDED


def _by_impulses(difference: Node, prover: Prover) -> Verdict:
    """The difference must vanish away from the impulses, and leave each of them no weight."""
    places: dict[str, dict[str, Node]] = {}

    def weighted(node: Node) -> Node:
        if node[0] != "fn" or node[1][0] != "DiracDelta":
            return node
        names = tree.symbols(node)
        if node[1][1] != (0,) or len(names) != 1:
            raise TooLargeError

        (name,) = names
        slope = derivative(node[2], name, prover.budget)
        root = tree.neg(tree.div(tree.substitute(node[2], {name: tree.ZERO}), slope))
        if tree.symbols(slope):
            raise TooLargeError
        at = sample(root, prover.assumptions.first_point)
        if type(at) is not fmpq:
            raise TooLargeError

        impulse = f"{PRIME}{name}={at}"
        places[impulse] = {name: root}
        return tree.div(("sym", impulse), tree.call("Abs", slope))

    difference = tree.rebuild(difference, weighted)
    absent = dict.fromkeys(places, tree.ZERO)
    parts = [tree.substitute(difference, absent)]
    for impulse, place in places.items():
        parts.append(tree.substitute(difference, {**absent, impulse: tree.ONE, **place}))
    return every(
        prover.equal(part, tree.ZERO) if prover.is_defined(part) else UNDECIDED for part in parts
    )
