"""What stands on each side of a `{@...@}` in a teacher's LaTeX, as TeX would see it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto

from grader.syntax.characters import GREEK_LETTERS
from grader.syntax.functions import SPELLINGS

SHOWN = r"\{@((?:(?!@\}).)+)@\}"
_TOKEN = re.compile(
    r"\{@(?:(?!@\}).)+@\}|\\(?:begin|end)\{[^{}]*\}|\\(?:left|right|[bB]igg?[lr]?)(?![a-z])\s*(?:\\[a-zA-Z]+|\\.|.)"
    r"|\\[a-zA-Z]+|\\.|.",
    re.DOTALL,
)


def _commands(names: str) -> frozenset[str]:
    return frozenset(f"\\{name}" for name in names.split())


_WORDS = _commands("text textrm textit textbf mbox")
_FRACTIONS = _commands("frac dfrac tfrac cfrac")
_ARGUMENTS = {
    **dict.fromkeys(_FRACTIONS | _commands("binom dbinom tbinom"), 2),
    **dict.fromkeys(_WORDS | _commands("sqrt mathrm mathbf mathit boldsymbol operatorname"), 1),
    **dict.fromkeys(_commands("vec hat bar dot ddot tilde overline underline boxed pmod"), 1),
    **dict.fromkeys("^_", 1),
}
_THIN_SPACES = frozenset({" ", "\n", "\t", r"\,", r"\;", r"\:", r"\!", "\\ ", "~"})
# Units, and brackets that may close: those of |1| and ]0, 1[.
_KEEP_A_ONE = (r"\mathrm", r"\Omega", r"\%", "°", "|", "[")
_UNIT = re.compile(r"(?:[kcm]?[mg]|k?[NJWV]|s|A|K|Hz|k?Pa|mol)(?:[$/]|\^\{?-|$)")
_IGNORED = _commands("limits nolimits displaystyle textstyle")
_BIG = _commands("int iint iiint oint sum prod lim nabla")
_FUNCTIONS = _commands(" ".join([*SPELLINGS, "det lg Re Im operatorname"])) - _BIG
_LETTERS = _commands(" ".join(f"{name} var{name}" for name in GREEK_LETTERS) + " ell infty partial")


class Neighbour(Enum):
    # Nothing that binds: an end, a relation, a comma, a bracket's inside or words.
    EDGE = auto()
    SIGN = auto()
    TIMES = auto()
    DIVIDE = auto()
    # A factor that a coefficient of 1 need not stand before.
    LETTER = auto()
    # A digit or a fraction, which would run together with another number.
    NUMBER = auto()
    # Any other factor, such as a unit or another value.
    FACTOR = auto()
    # Before the value. It may be d/dx.
    FRACTION = auto()
    FUNCTION = auto()
    # Such as an integral sign.
    OPERATOR = auto()
    # A power, a prime or a factorial.
    POSTFIX = auto()
    DECIMAL_POINT = auto()
    # The value is a whole argument, as of `\frac` or `_`.
    ARGUMENT = auto()
    # It is the exponent of something that a power of 1 leaves as it is.
    PLAIN_POWER = auto()
    # It is inside `\text{...}`.
    WORDS = auto()


@dataclass(frozen=True)
class Slot:
    expression: str
    # Where it is in the source. It starts at the sign, or at the caret of a PLAIN_POWER.
    start: int
    end: int
    before: Neighbour
    after: Neighbour
    # A `+` or `-` that stands between `before` and the value.
    sign: str = ""


@dataclass
class _Group:
    """What has been read inside one pair of braces."""

    is_words: bool = False
    last: Neighbour = Neighbour.EDGE
    last_text: str = ""
    # The command whose arguments come next, where it is, and how many.
    command: str = ""
    command_at: int = 0
    wanted: int = 0
    is_bar_open: bool = False
    sign: re.Match[str] | None = None


def slots(latex: str) -> Iterator[Slot]:
    tokens = list(_TOKEN.finditer(latex))
    groups = [_Group()]
    for index, token in enumerate(tokens):
        text = token[0]
        group = groups[-1]
        if text in _THIN_SPACES or text in _IGNORED:
            continue
        if shown := re.fullmatch(SHOWN, text, re.DOTALL):
            following = [each[0] for each in tokens[index + 1 : index + 12]]
            yield _slot(shown[1], token, following, group)
            _finish(group, Neighbour.FACTOR, text)
        elif text == "{" or (text == "[" and group.command == r"\sqrt" and group.wanted):
            is_words = group.is_words or (group.wanted > 0 and group.command in _WORDS)
            group.wanted += text == "["
            groups.append(_Group(is_words, last_text=text))
        elif groups[1:] and (text == "}" or (text == "]" and _is_root_index(groups[-2]))):
            groups.pop()
            _finish(groups[-1], Neighbour.FACTOR, text)
        else:
            _read(token, group)


def _is_root_index(outer: _Group) -> bool:
    return outer.command == r"\sqrt" and outer.wanted == 2


def _slot(expression: str, token: re.Match[str], following: Sequence[str], group: _Group) -> Slot:
    start, end = token.span()
    if group.is_words:
        return Slot(expression, start, end, Neighbour.WORDS, Neighbour.EDGE)
    if group.wanted:
        is_plain = group.last is Neighbour.LETTER or group.last_text in (")", r"\right)")
        if group.command == "^" and is_plain and following[:1] != ["_"]:
            return Slot(expression, group.command_at, end, Neighbour.PLAIN_POWER, Neighbour.EDGE)
        return Slot(expression, start, end, Neighbour.ARGUMENT, Neighbour.EDGE)
    after = _what_follows(following, group)
    if group.sign:
        return Slot(expression, group.sign.start(), end, group.last, after, group.sign[0])
    return Slot(expression, start, end, group.last, after)


def _read(token: re.Match[str], group: _Group) -> None:
    text = token[0]
    if group.wanted:
        _finish(group, Neighbour.FACTOR, text)
    elif text in _ARGUMENTS:
        group.command = text
        group.command_at = token.start()
        group.wanted = _ARGUMENTS[text]
        group.sign = None
    elif text in ("+", "-"):
        group.last = Neighbour.SIGN if group.sign else group.last
        group.sign = token
    elif text == "|":
        group.is_bar_open = not group.is_bar_open
        _finish(group, Neighbour.EDGE if group.is_bar_open else Neighbour.FACTOR, text)
    elif text == "." and group.last is Neighbour.NUMBER:
        _finish(group, Neighbour.DECIMAL_POINT, text)
    elif _is_closer(text) or text in ("!", "'"):
        _finish(group, Neighbour.FACTOR, text)
    else:
        _finish(group, Neighbour.EDGE if _is_opener(text) else _kind(text), text)


def _finish(group: _Group, kind: Neighbour, text: str) -> None:
    """Takes in one item, which may be a command's argument."""
    if group.wanted and group.command in ("^", "_"):
        # A function or an integral sign stays one under its scripts.
        is_kept = group.last in (Neighbour.FUNCTION, Neighbour.OPERATOR)
        kind = group.last if is_kept else Neighbour.FACTOR
        text = ""
    elif group.wanted:
        kind = Neighbour.FACTOR
        text = ""
        if group.command in _WORDS or group.command == r"\operatorname":
            kind = Neighbour.EDGE if group.command in _WORDS else Neighbour.FUNCTION
        elif group.command in _FRACTIONS:
            kind = Neighbour.FRACTION
    group.wanted = max(group.wanted - 1, 0)
    group.last = kind
    group.last_text = text
    group.sign = None


def _what_follows(following: Sequence[str], group: _Group) -> Neighbour:
    shown = [text for text in following if text not in _THIN_SPACES]
    if not shown or (shown[0] == "|" and group.is_bar_open):
        return Neighbour.EDGE
    first = shown[0]
    if first == "^" and r"\circ" in shown[1:3]:
        return Neighbour.FACTOR
    if first in ("^", "!", "'"):
        return Neighbour.POSTFIX
    if first in _FRACTIONS:
        return Neighbour.NUMBER
    if first.startswith("{") or first in _WORDS or first in _KEEP_A_ONE:
        return Neighbour.FACTOR
    kind = _kind(first)
    is_letter = kind in (Neighbour.LETTER, Neighbour.FUNCTION, Neighbour.OPERATOR)
    if is_letter or _is_opener(first) or (first in _ARGUMENTS and first not in ("_", r"\pmod")):
        # After a space that shows, it may be a unit.
        gap = following[: following.index(first)]
        is_unit = gap and _UNIT.match("".join(following[len(gap) :]))
        return Neighbour.FACTOR if is_unit or "".join(gap).strip() else Neighbour.LETTER
    return kind


def _kind(text: str) -> Neighbour:
    if text.isdigit():
        return Neighbour.NUMBER
    if text.isalpha() or text in _LETTERS:
        return Neighbour.LETTER
    if text in _FUNCTIONS or text in _BIG:
        return Neighbour.OPERATOR if text in _BIG else Neighbour.FUNCTION
    if text in (r"\cdot", r"\times", "*", "·", "×"):
        return Neighbour.TIMES
    if text in ("/", r"\div", "÷"):
        return Neighbour.DIVIDE
    return Neighbour.SIGN if text in (r"\pm", r"\mp", "±", "∓", "−") else Neighbour.EDGE


def _is_opener(text: str) -> bool:
    if re.match(r"\\[bB]ig", text):
        return text[-1] in "([{"
    is_named = text in (r"\{", r"\langle", r"\lvert", r"\lfloor", r"\lceil")
    return (
        text in ("(", "[") or is_named or bool(re.match(r"\\left(?![a-z])|\\begin\{.matrix", text))
    )


def _is_closer(text: str) -> bool:
    if re.match(r"\\[bB]ig", text):
        return text[-1] in ")]}|"
    is_named = text in (r"\}", r"\rangle", r"\rvert", r"\rfloor", r"\rceil")
    return (
        text in (")", "]") or is_named or bool(re.match(r"\\right(?![a-z])|\\end\{.matrix", text))
    )
