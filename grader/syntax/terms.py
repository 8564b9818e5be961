"""A tree as a sum of fixed parts, each weighted by some of its numbers: 3x/7 is 3/7 times x."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from math import prod
from typing import NamedTuple

from flint import fmpq

from grader.syntax import tree
from grader.syntax.tree import Node

_MOST_TERMS = 32


class Term(NamedTuple):
    factors: tuple[Node, ...] = ()
    # Which numbers multiply it, and which divide it.
    above: tuple[int, ...] = ()
    below: tuple[int, ...] = ()


class TooManyTermsError(Exception):
    pass


def inner_numbers(node: Node, is_divisor: bool = False) -> Iterator[Node]:
    """The numbers that do more than weight a term: the 2 of x^2, sin(2x) or 1/(x + 2)."""
    kind = node[0]
    if kind == "mul" or (kind in ("add", "neg", "inv") and not is_divisor):
        for child in node[2:]:
            yield from inner_numbers(child, is_divisor or kind == "inv")
    elif kind != "num":
        yield from (part for part in tree.walk(node) if part[0] == "num")


def terms_of(node: Node, places: Mapping[Node, int]) -> list[Term]:
    """`places` numbers the leaves that are weights. None of them may be an inner number."""
    kind = node[0]
    if node in places:
        return [Term(above=(places[node],))]
    if places.keys().isdisjoint(tree.walk(node)):
        return [Term((node,))]
    if kind == "neg":
        return terms_of(tree.mul(tree.number(-1), node[2]), places)
    if kind == "inv":
        if node[2] in places:
            return [Term(below=(places[node[2]],))]
        return terms_of(tree.mul(*(("inv", None, factor) for factor in node[2][2:])), places)
    parts = [terms_of(child, places) for child in node[2:]]
    if (sum if kind == "add" else prod)(map(len, parts)) > _MOST_TERMS:
        raise TooManyTermsError
    if kind == "add":
        return [term for part in parts for term in part]
    return [_product(choice) for choice in product(*parts)]


def _product(terms: Sequence[Term]) -> Term:
    return Term(
        tuple(factor for term in terms for factor in term.factors),
        tuple(place for term in terms for place in term.above),
        tuple(place for term in terms for place in term.below),
    )


def weights(terms: Sequence[Term], numbers: Sequence[str]) -> list[int | fmpq]:
    found = []
    for _, above, below in terms:
        weight: int | fmpq = 1
        for place in above:
            weight *= int(numbers[place])
        for place in below:
            weight /= fmpq(int(numbers[place]))
        found.append(weight)
    return found
