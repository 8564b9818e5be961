"""Cuts text at the separators that are outside all its brackets."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from grader.syntax.functions import OTHER_SPELLINGS, SPELLINGS

_OPENERS = "([{⟨⟦⦃"
_CLOSERS = ")]}⟩⟧⦄"
# A backslash takes the next character along, so that TeX's `\,` is no comma.
_BRACKET = re.compile(rf"\\.|[{re.escape(_OPENERS + _CLOSERS)}]", re.DOTALL)
_OPERATORS = "+-−–*/^=<>≤≥×·⋅÷±∓"
_LAST_WORD = re.compile(r"([A-Za-z][A-Za-z0-9]*)(?:(?:\^|\*\*)-?\w+)?$")


class Group(NamedTuple):
    # Where it opens, and just after it closes.
    start: int
    end: int


def groups(text: str) -> list[Group] | None:
    """The outermost brackets. None if they do not pair."""
    found = []
    depth = 0
    start = 0
    for match in _BRACKET.finditer(text):
        if match[0] in _OPENERS:
            if depth == 0:
                start = match.start()
            depth += 1
        elif match[0] in _CLOSERS:
            depth -= 1
            if depth < 0:
                return None
            if depth == 0:
                found.append(Group(start, match.end()))
    return None if depth else found


def first_unpaired(text: str) -> int | None:
    """Where a bracket is that has no partner of any kind."""
    opened = []
    for match in _BRACKET.finditer(text):
        if match[0] in _OPENERS:
            opened.append(match.start())
        elif match[0] in _CLOSERS:
            if not opened:
                return match.start()
            opened.pop()
    return opened[0] if opened else None


def opens(bracket: str) -> bool:
    return bracket in _OPENERS


def masked(text: str) -> str:
    """The text with what is inside brackets, and TeX's spaces, blotted out."""
    pieces = []
    at = 0
    for start, end in groups(text) or ():
        pieces += [text[at : start + 1], "#" * (end - start - 2)]
        at = end - 1
    return re.sub(r"\\[,;: &]", "##", "".join(pieces) + text[at:])


def split(text: str, separator: str) -> list[str]:
    """The pieces between the matches of a pattern."""
    return list(_pieces(text, [match.span() for match in re.finditer(separator, masked(text))]))


def split_at_spaces(text: str) -> list[str]:
    """MATLAB's rule: `a -b` is two entries, but `a - b` is one. So is `sin x`."""
    text = text.strip()
    cuts = []
    for space in re.finditer(r"\s+", masked(text)):
        start, end = space.span()
        before = text[max(start - 30, 0) : start]
        after = text[end : end + 2]
        is_sign = after[0] in "+-−–±" and after[1:].strip() != ""
        joined = before[-1] in _OPERATORS or (after[0] in _OPERATORS + "%°" and not is_sign)
        if not joined and not ends_with_function(before) and not re.search(r"\\\w+$", before):
            cuts.append((start, end))
    return list(_pieces(text, cuts))


def ends_with_function(text: str) -> bool:
    word = _LAST_WORD.search(text[-30:])
    endings = [word[1][k:] for k in range(len(word[1]))] if word else []
    return any(
        end in SPELLINGS or end in OTHER_SPELLINGS for end in endings if end[2:] or end == "ln"
    )


def _pieces(text: str, cuts: list[tuple[int, int]]) -> Iterator[str]:
    at = 0
    for start, end in cuts:
        yield text[at:start]
        at = end
    yield text[at:]
