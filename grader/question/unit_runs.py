"""`ms^-2` is per square millisecond, unless only `m s^-2` has the answer's dimension."""

import re
from collections.abc import Callable, Iterator
from itertools import islice, product

from grader.messages import Remark
from grader.question.quantities import Unit, UnlikeError, quantity_of
from grader.syntax import units
from grader.syntax.cell import Parsed
from grader.syntax.vocabulary import Vocabulary

_PIECE = re.compile(r"((?<![\\A-Za-z])[A-Za-zµμΩΩ]{2,12}|[·⋅∙]|\\cdot(?![a-z]))")
_MOST_READINGS = 32
_LONGEST = 200


def best_reading(
    text: str, first: Parsed, vocabulary: Vocabulary, parse: Callable[[str], Parsed | Remark]
) -> Parsed:
    if len(text) > _LONGEST:
        return first
    wanted = dict(vocabulary.context.dimensions)
    unit = _unit_of(first)
    if unit is None or unit.dimensions() == wanted:
        return first

    fitting: dict[frozenset[object], Parsed] = {}
    for other in map(parse, islice(_spacings(text, vocabulary), 1, _MOST_READINGS)):
        if not isinstance(other, Parsed):
            continue
        unit = _unit_of(other)
        if unit is not None and unit.dimensions() == wanted:
            fitting[frozenset(unit.powers)] = other
    return fitting.popitem()[1] if len(fitting) == 1 else first


def _unit_of(parsed: Parsed) -> Unit | None:
    try:
        return quantity_of(parsed.tree).unit
    except UnlikeError:
        return None


def _spacings(text: str, vocabulary: Vocabulary) -> Iterator[str]:
    """The text as it is, and then with its units parted and joined in each way."""
    choices = [[piece] for piece in _PIECE.split(text)]
    for choice in choices[1::2]:
        if choice[0] not in vocabulary.declared and not units.is_known(choice[0]):
            choice += _other_spellings(choice[0], vocabulary.unit_sets)
    return map("".join, product(*choices))


def _other_spellings(piece: str, sets: frozenset[str]) -> Iterator[str]:
    if not piece.isalpha():
        yield " "  # Textbooks write J/kg·K for J/(kg K).
        return
    yield from map(" ".join, units.partings(piece, sets))
    if piece[2:] and piece.endswith("s") and units.find(piece[:-1], sets):
        yield piece[:-1]  # A plural, as in rads/s.
