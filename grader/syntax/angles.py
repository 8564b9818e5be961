"""Which numbers are plainly in radians, and which are bare."""

import re

from grader.syntax import tree
from grader.syntax.calls import DEGREE
from grader.syntax.tree import Node
from grader.syntax.vocabulary import Vocabulary, Wanted

_GIVE_RADIANS = frozenset("asin acos atan acot asec acsc atan2 arg".split())
_WORD = r"(?<![A-Za-z])(?:\\(?:text[a-z]*|mathrm)\s*\{{\s*(?:{0})\s*\}}|(?:{0}))(?![A-Za-z])"
DEGREES = re.compile(_WORD.format("deg(?:ree)?s?").replace("(?<![A-Za-z])", r"(?<![A-Za-z\\])"))
RADIANS = re.compile(_WORD.format("rad(?:ian)?s?") + r"(?=[\s$.;]*$)")


def respelt(text: str, vocabulary: Vocabulary) -> str:
    """With ° for the word, and without a closing `rad`, where those are not units."""
    if vocabulary.unit_sets:
        return text
    context = vocabulary.context
    is_spare = context.wants is not Wanted.ANYTHING and "g" not in context.names
    if "deg" in text and (vocabulary.angle or is_spare):
        text = DEGREES.sub(lambda word: "°".ljust(len(word[0])), text)
    is_polar = "∠" in text or "\\angle" in text
    if "rad" in text and (vocabulary.angle or is_polar):
        # After ∠, a bare number would be taken for degrees.
        is_phase = vocabulary.angle == "degrees" and is_polar
        text = RADIANS.sub("*180/π" if is_phase else "", text)
    return text


def is_in_radians(node: Node) -> bool:
    """As π/3, 60° and atan(2) are, but not 60, nor 180/π*atan(2)."""
    return _power_of_radians(node) == 1


def _power_of_radians(node: Node) -> int:
    if node == tree.PI or (node[0] == "call" and node[1] in _GIVE_RADIANS):
        return 1
    powers = [_power_of_radians(part) for part in tree.children(node)]
    if node[0] in ("mul", "neg", "pm") or node[:2] == ("call", "Abs"):
        return sum(powers)
    if node[0] == "inv":
        return -powers[0]
    return min(powers) if node[0] == "add" else 0


def in_degrees(node: Node) -> Node:
    """Term by term, since a bare number is in degrees already."""
    if node[0] in tree.STATEMENTS or node[0] in ("add", "neg", "pm"):
        return (*node[:2], *map(in_degrees, node[2:]))
    return from_radians(node) if is_in_radians(node) else node


def from_radians(node: Node) -> Node:
    return tree.div(node, tree.mul(*DEGREE))
