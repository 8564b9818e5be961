"""Formulas that a student may have used: the teacher's working, with one thing changed."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import combinations
from typing import NamedTuple

from grader.classroom.mistakes.building import (
    UnsuitedError,
    applied,
    as_node,
    parts_of,
    plus,
    replaced,
    terms_of,
    with_child,
)
from grader.classroom.mistakes.cells import Cells
from grader.classroom.mistakes.changes import CHANGES, OF_STATEMENTS, Change, Spot, said
from grader.language.values import AlgebraError, cells_of, each_cell
from grader.syntax import tree
from grader.syntax.tree import Node

_LARGEST_CHANGED = 600
_MOST_GIVENS = 18
# These are instructions, and no part of the mathematics.
_FIXED_ARGUMENTS = {
    "diff": (1,),
    "integrate": (1,),
    "subs": (1,),
    "round": (1,),
    "round_figures": (1,),
}

_CONFUSED_THROUGHOUT = {
    "swapped `sin` and `cos`": {"sin": "cos", "cos": "sin"},
    "swapped `sinh` and `cosh`": {"sinh": "cosh", "cosh": "sinh"},
    "used hyperbolic functions in place of circular ones": {"sin": "sinh", "cos": "cosh"},
    "used circular functions in place of hyperbolic ones": {"sinh": "sin", "cosh": "cos"},
}


class Variant(NamedTuple):
    formula: Node
    unlikeliness: float
    change: Change


def givens_of(cells: Cells) -> list[Node]:
    """The numbers that students have, with an array's one by one."""
    found: list[Node] = []
    for name in sorted(cells.working.given):
        with suppress(UnsuitedError):
            found += cells_of(cells.of(("sym", name)))
    return found[:_MOST_GIVENS]


def stages_of(formula: Node, cells: Cells) -> list[Node]:
    """The same formula at each stage of being worked out. A mistake may be made at any."""

    def step(node: Node) -> Node:
        if node in cells.wholes or node[0] in tree.LEAVES:
            return node
        inside = (*node[:2], *map(step, node[2:]))
        with suppress(UnsuitedError):
            return cells.by_hand(node) if node[0] == "apply" and inside == node else inside
        return inside

    stages = [formula]
    while len(stages) < 4:
        following = step(stages[-1])
        if following == stages[-1]:
            break
        stages.append(following)

    with suppress(UnsuitedError):
        value = cells.of(formula)
        stages.append(as_node(value))
        stages.append(as_node(each_cell(_multiplied_out, value)))
    return [each for each in dict.fromkeys(stages) if tree.size(each) <= _LARGEST_CHANGED]


def _multiplied_out(cell: Node) -> Node:
    if cell[0] in tree.STATEMENTS:
        return (*cell[:2], *map(_multiplied_out, cell[2:]))
    return plus(*terms_of(cell))


def _places(node: Node) -> Iterator[tuple[Node, Callable[[Node], Node]]]:
    """Each part, with the function that puts another in its place."""
    yield node, lambda new: new
    if node[0] == "index":
        return

    fixed: tuple[int, ...] = ()
    if node[0] == "apply":
        fixed = _FIXED_ARGUMENTS.get(node[1], ())
    elif node[0] == "eq" and node[2][0] == "sym":
        fixed = (0,)

    for k, child in enumerate(tree.children(node)):
        if k not in fixed:
            for part, put in _places(child):
                yield part, partial(_put_within, node, k, put)


def _put_within(node: Node, position: int, put: Callable[[Node], Node], new: Node) -> Node:
    return with_child(node, position, put(new))


def _changes_to(node: Node, cells: Cells, givens: Sequence[Node]) -> list[tuple[Change, float]]:
    found: list[tuple[Change, float]] = []
    with suppress(UnsuitedError):
        value = cells.of(node)
        array = value if isinstance(value, list) else None
        spot = Spot(node, array, cells, givens, cells.answers_symbols)
        ways = OF_STATEMENTS if node[0] in tree.STATEMENTS else CHANGES
        for way, unlikeliness in ways.items():
            # Every change is tried on every part, whether or not its arguments suit it.
            with suppress(UnsuitedError, AlgebraError, ValueError, TypeError, LookupError):
                for change in way(spot):
                    found.append((change, unlikeliness))
    return [each for each in found if each[0].new != node]


def variants(formula: Node, cells: Cells, givens: Sequence[Node]) -> Iterator[Variant]:
    places = defaultdict(list)
    for part, put in _places(formula):
        places[part].append(put)

    # A student who misunderstands a rule does so wherever it applies.
    by_words: dict[object, dict[Node, tuple[Change, float]]] = defaultdict(dict)
    for part, puts in places.items():
        for change, unlikeliness in _changes_to(part, cells, givens):
            by_words[change.words, part[:2]].setdefault(part, (change, unlikeliness))
            if puts[1:] and part[0] != "num":
                yield Variant(replaced(formula, part, change.new), unlikeliness, change)
            for put in puts:
                yield Variant(put(change.new), unlikeliness + math.log(len(puts)), change)

    for same in by_words.values():
        if len(same) < 2:
            continue
        change, unlikeliness = next(iter(same.values()))
        everywhere = _all_replaced(formula, {part: own.new for part, (own, _) in same.items()})
        # Words that quote one of the parts would mislead about the others.
        words = change.words if all(own.parts == change.parts for own, _ in same.values()) else ""
        yield Variant(everywhere, unlikeliness + 0.5, change._replace(words=words))
    yield from _of_the_whole(formula, list(places), givens)


def _all_replaced(node: Node, news: dict[Node, Node]) -> Node:
    if node in news or node[0] in tree.LEAVES:
        return news.get(node, node)
    return (*node[:2], *(_all_replaced(child, news) for child in node[2:]))


def _of_the_whole(
    formula: Node, parts: Sequence[Node], givens: Sequence[Node]
) -> Iterator[Variant]:
    for part in parts_of(formula):
        yield Variant(part, 1, said(part, "gave only {}", part))
        if part[0] in ("array", "apply"):
            size = applied("norm", part)
            yield Variant(size, 2, said(size, "gave the length of {}", part))
    used = [each for each in parts if each in givens]
    for first, second in combinations(used, 2):
        swapped = _all_replaced(formula, {first: second, second: first})
        yield Variant(swapped, 0.8, said(swapped, "swapped {} and {}", first, second))
    for words, names in _CONFUSED_THROUGHOUT.items():
        confused = tree.rebuild(formula, partial(_renamed, names))
        yield Variant(confused, 0.3, said(confused, words))


def _renamed(names: dict[str, str], node: Node) -> Node:
    return ("call", names.get(node[1], node[1]), *node[2:]) if node[0] == "call" else node
