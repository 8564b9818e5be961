"""Cells that differ only in their whole numbers, as a class's do, share one parse.

The text is parsed with a stand-in for each number, and later cells put theirs into that tree.
"""

import re
from collections.abc import Callable, Sequence
from operator import itemgetter
from typing import Any

from grader.limits import Limits
from grader.syntax import numerals, tree
from grader.syntax.cell import Parsed, parse
from grader.syntax.terms import inner_numbers
from grader.syntax.tokens import UnreadableError
from grader.syntax.tree import Node
from grader.syntax.vocabulary import Vocabulary

# One that is no part of a name, a subscript or a decimal. Not 0 or 1, since sin^-1 is no power.
NUMBER = re.compile(
    r"([1-9](?<![\w.{].)(?<![eE][-+].)(?:[0-9]{1,14}|(?<!1)))(?![0-9.]|[eE][-+]?[0-9])"
)
LONGEST = 200
_FIRST_STAND_IN = 7_310_582_946_130_000


def suits(vocabulary: Vocabulary) -> bool:
    """Whether no number can be part of a unit, an angle or a declared spelling."""
    has_number = any(re.search(r"(?<!\w)[0-9]", text) for text in vocabulary.declared)
    return not (vocabulary.unit_sets or vocabulary.angle or has_number)


class Template:
    def __init__(self, parsed: Parsed, count: int) -> None:
        self._rest = parsed[1:]
        # Room for the numbers comes first, then what never changes, then each node as it is built.
        self._fixed: list[Any] = [None] * count
        self._places = {("num", _FIRST_STAND_IN + k, 1): k for k in range(count)}
        self._recipes: list[list[int]] = []
        self._place_of(parsed.tree)
        built = len(self._fixed)
        self._builders: list[Callable[[list[Any]], Any]] = [
            itemgetter(*(place if place >= 0 else built + ~place for place in recipe))
            for recipe in self._recipes
        ]
        if not self._builders:
            self._builders.append(itemgetter(0))
        inner = set(inner_numbers(parsed.tree))
        # The numbers that only weight a term, and the places of the others.
        self.weights = {node: place for node, place in self._places.items() if node not in inner}
        self.inner_places = [place for node, place in self._places.items() if node in inner]

    def _place_of(self, node: Node) -> int | None:
        """Where a node that holds a number will be. Those to be built count down from -1."""
        if node[0] in tree.LEAVES:
            return self._places.get(node)
        places = [None, None, *map(self._place_of, node[2:])]
        if all(place is None for place in places):
            return None
        recipe = []
        for place, part in zip(places, node, strict=True):
            if place is None:
                place = len(self._fixed)
                self._fixed.append(part)
            recipe.append(place)
        self._recipes.append(recipe)
        return -len(self._recipes)

    def filled(self, numbers: Sequence[str]) -> Parsed:
        parts = self._fixed.copy()
        for place, number in enumerate(numbers):
            parts[place] = ("num", int(number), 1)
        for build in self._builders:
            parts.append(build(parts))
        return Parsed(parts[-1], *self._rest)

    def with_open_weights(self, numbers: Sequence[str]) -> Parsed:
        """The cell with stand-ins for its weights."""
        mixed = list(numbers)
        for node, place in self.weights.items():
            mixed[place] = str(node[1])
        return self.filled(mixed)


def template_of(pieces: Sequence[str], vocabulary: Vocabulary, limits: Limits) -> Template | None:
    """For the text around the numbers. None if their values could change how it is read."""
    stand_ins = [str(_FIRST_STAND_IN + k) for k in range(len(pieces) - 1)]
    around = " ".join(pieces)
    may_be_derivative = "d" in around and "/" in around
    if not around.isascii() or may_be_derivative or any(each in around for each in stand_ins):
        return None
    with_tens = "10".join(pieces)
    if numerals.respelt(with_tens, vocabulary) != with_tens:
        return None

    text = "".join(map("".join, zip(pieces, [*stand_ins, ""], strict=True)))
    try:
        parsed = parse(text, vocabulary, limits)
    except UnreadableError:
        return None
    leaves = {str(part[1]) for part in tree.walk(parsed.tree) if part[0] == "num"}
    if parsed.unresolved or not leaves.issuperset(stand_ins):
        return None
    return Template(parsed, len(stand_ins))
