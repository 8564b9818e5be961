"""Units as they are written by hand: `m/s2`, `m s-2`, `N.m`, `N-m` and `1 h 30 min`."""

import re
from collections.abc import Iterator, Sequence

from grader.syntax import units
from grader.syntax.tokens import END, Locator, Token, numeral, operator

_POWER_WORDS = {"squared": "2", "cubed": "3"}
_POWERS = ("1", "2", "3", "4")
# One character for each kind of token, so that a pattern can describe a run of them.
_SIGNS = {"unit": "u", "num": "n", "sign": "-", **{kind: kind for kind in "^*/()"}}
_UNIT = r"u(?:\^-?n|\^\(-?n(?:/n)?\))?"
_COMPOUND = rf"{_UNIT}(?:[*/]?{_UNIT}|[*/]\((?:[*/]?{_UNIT})+\))*+"
_DIVISOR = re.compile(rf"{_UNIT}\)?/(?=(?P<divisor>n{_COMPOUND}))")

# A token, and the index of the typed one that it stands for.
_Placed = tuple[Token, int]


def respelt(tokens: list[Token], locate: Locator, is_strict: bool) -> tuple[list[Token], Locator]:
    """With the signs put in that handwriting leaves out. If strict, only between quantities."""
    placed: list[_Placed] = []
    at = 0
    while at < len(tokens):
        if (end := _end_of_sum(tokens, at)) > at:
            placed += _as_sum(tokens, at, end)
            at = end
        elif tokens[at][0] == "unit" and not is_strict:
            at = _read_unit(tokens, at, placed)
        else:
            placed.append((tokens[at], at))
            at += 1
    placed = _with_divisors_bracketed(placed)
    return [token for token, _ in placed], lambda index: locate(placed[index][1])


def _at(tokens: Sequence[Token], index: int) -> Token:
    return tokens[index] if 0 <= index < len(tokens) else END


def _with_divisors_bracketed(placed: list[_Placed]) -> list[_Placed]:
    """The 100 of `6 L/100 km` has its unit below with it, as the 2 of `1/2 kg` has not."""
    if not any(token[0] == "/" for token, _ in placed):
        return placed
    signs = "".join(_SIGNS.get(token[0], "?") for token, _ in placed)
    bracketed = list(placed)
    for found in reversed(list(_DIVISOR.finditer(signs))):
        start, end = found.span("divisor")
        bracketed.insert(end, (operator(")"), placed[end - 1][1]))
        bracketed.insert(start, (operator("("), placed[start][1]))
    return bracketed


def _end_of_sum(tokens: Sequence[Token], start: int) -> int:
    """Where numbers with falling units end, if two or more start here."""
    end = start
    while (_at(tokens, end)[0], _at(tokens, end + 1)[0]) == ("num", "unit"):
        if end > start and not units.is_larger(tokens[end - 1][1], tokens[end + 1][1]):
            break
        end += 2
    is_power = "^" in (_at(tokens, start - 1)[0], _at(tokens, end)[0])
    return end if end - start > 2 and not is_power else start


def _as_sum(tokens: Sequence[Token], start: int, end: int) -> Iterator[_Placed]:
    for at in range(start, end, 2):
        yield operator("(" if at == start else "+"), at
        yield tokens[at], at
        yield tokens[at + 1], at + 1
    yield operator(")"), end - 1


def _read_unit(tokens: Sequence[Token], start: int, placed: list[_Placed]) -> int:
    """Adds it with its power, and gives the index after whatever joins it to the next."""
    placed.append((tokens[start], start))
    at = start + 1
    if tokens[at][0] in _POWER_WORDS:
        placed += [(operator("**"), at), (numeral(_POWER_WORDS[tokens[at][0]]), at)]
        return at + 1
    has_caret = tokens[at][0] == "^"
    digit = at + has_caret + (_at(tokens, at + has_caret)[3] == "-")
    if _is_power(tokens, start, digit, has_caret):
        placed.append((operator("**"), at))
        placed += [(tokens[k], k) for k in range(at + has_caret, digit)]
        placed.append((numeral(tokens[digit][3].rstrip(".")), digit))
        at = digit + 1
    joiner = _at(tokens, at)
    following = _at(tokens, at + 1)
    if following[0] != "unit" or joiner[2] or following[2]:
        return at
    return at + (joiner[3] in (".", "-"))


def _is_power(tokens: Sequence[Token], unit: int, digit: int, has_caret: bool) -> bool:
    if _at(tokens, digit)[3].rstrip(".") not in _POWERS:
        return False
    if any(token[2] for token in tokens[unit + 1 : digit + 1]):
        return False
    following = _at(tokens, digit + 1)
    if has_caret or following[0] != "unit":
        return following[0] != "^"
    # 5 m-2 m is a difference.
    first = tokens[unit][1]
    second = following[1]
    return not (first == second or units.is_larger(first, second) or units.is_larger(second, first))
