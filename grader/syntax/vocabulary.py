"""What names mean under a question's parameters, and how a run of letters splits into them."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

from grader.syntax import tree
from grader.syntax.characters import GREEK_LETTERS, GREEK_NAMES, spelt
from grader.syntax.functions import ONLY_BEFORE_BRACKET, SPECIAL, SPELLINGS
from grader.syntax.tokens import Token, numeral, operator

SIGN_WORDS = {"plus_minus": "±", "minus_plus": "∓"}
_INFINITY_WORDS = ("oo", "inf", "infinity")
_UNIT = re.compile(r"[0-9]+(?:\.[0-9]+)?|_\{[^}]*\}|.")
_BRACKET_NEXT = re.compile(r"\s*(?:(?:\^|\*\*)\s*(?:-?\w+|[({][^(){}]*[)}])\s*)?\(")
_OPERAND_NEXT = re.compile(r"\s*(?:[\w(\[{|^√.]|\*\*)")
_DEPENDS_ON_NEXT = re.compile("re|im|arg|sum|min|max|diff|si?gn|Γ|erf|tan2|log[12]", re.IGNORECASE)
_LONGEST_BUILT_IN = max(map(len, SPELLINGS))


def symbol_name(text: str) -> str:
    """The one name behind `ω_{0}` and `omega_0`."""
    return spelt(re.sub(r"_\{([^}]*)\}", r"_\1", text))


def depends_on_next(run: str) -> bool:
    """Whether the text after a run can change how it is read."""
    return _DEPENDS_ON_NEXT.search(run) is not None


@dataclass(frozen=True, eq=False)
class Vocabulary:
    strict: bool = True
    elementary: bool = False
    complex_numbers: bool = False
    special: bool = False
    implicit_first: bool = False
    # From each declared spelling, code or alias, to its code.
    declared: Mapping[str, str] = field(default_factory=dict)
    # From a code to its LaTeX.
    latex: Mapping[str, str] = field(default_factory=dict)
    # For a response, the names of the answer's symbols. "exp" stands for Euler's number.
    names: frozenset[str] = frozenset()

    @cached_property
    def lexemes(self) -> dict[str, tuple[Token, ...]]:
        """The lexer's memory of what it has read."""
        return {}

    @cached_property
    def _longest(self) -> int:
        return max([_LONGEST_BUILT_IN, *map(len, self.declared)])

    def given(self, names: frozenset[str]) -> "Vocabulary":
        """The vocabulary for responses to an answer that uses `names`."""
        return replace(self, names=names)

    def _is_letters(self, text: str) -> bool:
        """Whether the answer has this word's letters as symbols, and not the word."""
        letters = (self.declared.get(letter, letter) for letter in text)
        return text not in self.names and self.names.issuperset(letters)

    def token(self, text: str) -> Token:
        """The token for a whole name that is not a function."""
        name = symbol_name(text)
        code = self.declared.get(name, name)
        if code in SIGN_WORDS:
            return (*operator(SIGN_WORDS[code])[:3], text)
        if code == "pi" or (code == "I" and self.complex_numbers):
            node = ("const", code)
        elif code in ("e", "E") and self.elementary and name not in self.declared:
            node = tree.EULER
        else:
            node = ("sym", code)
        return ("name", node, 0, text)

    def read(self, run: str, following: str) -> list[Token]:
        """The tokens of a run of letters, digits and subscripts, given the text after it."""
        if symbol_name(run) in self.declared:
            return [self.token(run)]
        if run in _INFINITY_WORDS:
            return [("name", tree.INFINITY, 0, run)]
        if self.special and run == "Γ" and following.lstrip().startswith("("):
            return [("function", "gamma", 0, run)]
        if not self.strict:
            return self._split(_UNIT.findall(run), following)
        function = self._function(run)
        if function and (function not in ONLY_BEFORE_BRACKET or _BRACKET_NEXT.match(following)):
            return [("function", function, 0, run)]
        if "." in run:
            name, point, rest = run.partition(".")
            return [self.token(name), ("unknown", None, 0, point), ("unknown", None, 0, rest)]
        if base := re.fullmatch(r"log(_\{?([0-9]+)\}?)", run):
            return [("function", "log", 0, "log"), ("base", numeral(base[2])[1], 0, base[1])]
        return [self.token(run)]

    def _function(self, text: str) -> str | None:
        if self.special and (name := GREEK_NAMES.get(text, text)) in SPECIAL:
            return name
        if self.special and text.isupper() and text.lower() in SPECIAL:
            return text.lower()
        return SPELLINGS.get(text)

    def _split(self, units: list[str], following: str) -> list[Token]:
        tokens: list[Token] = []
        start, after_letter = 0, False
        while start < len(units):
            unit = units[start]
            if unit[0] in "0123456789":
                tokens.append(numeral(unit))
                start, after_letter = start + 1, False
                continue
            if not unit.isalpha():
                tokens.append(("unknown", None, 0, unit))
                start += 1
                continue
            end, function = self._known(units, start, following)
            greek = self._greek(units, start, following, after_letter)
            if greek > end:
                end, function = greek, None
            after_letter = end == start or (end == start + 1 and unit not in GREEK_NAMES)
            end = max(end, start + 1)
            subscripted = self._subscript(units, end, following)
            text, subscript = "".join(units[start:end]), "".join(units[end:subscripted])
            if function == "log" and subscript:
                base = subscript.strip("_{}")
                value = numeral(base) if re.fullmatch("[0-9]+", base) else self.token(base)
                tokens += [("function", "log", 0, text), ("base", value[1], 0, subscript)]
            elif function and not subscript:
                tokens.append(("function", function, 0, text))
            elif not subscript and self._keeps_digits(text, units[end : end + 1]):
                subscripted += 1
                tokens.append(self.token(text + units[end]))
            else:
                tokens.append(self.token(text + subscript))
            after_letter = after_letter and subscripted == end
            start = subscripted
        return tokens

    def _keeps_digits(self, text: str, digits: list[str]) -> bool:
        """`v0` and `x1` are names, since the digit would otherwise swallow the letter or vanish."""
        if not digits or self.token(text)[0] == "sign":
            return False
        return re.fullmatch("1|0[0-9]*", digits[0]) is not None

    def _known(self, units: list[str], start: int, following: str) -> tuple[int, str | None]:
        """Where the longest declared or function name from `start` ends, and which function."""
        for end in range(min(len(units), start + self._longest), start, -1):
            text = "".join(units[start:end])
            if text in SIGN_WORDS or (self.declared and symbol_name(text) in self.declared):
                return end, None
            function = self._function(text)
            if function is None:
                continue
            rest = "".join(units[end : end + 2]) + following
            if function in ONLY_BEFORE_BRACKET and not _BRACKET_NEXT.match(rest):
                continue
            # A lone `log2` is the logarithm of two.
            if function not in ("log2", "log10") or _OPERAND_NEXT.match(rest):
                return end, function
        return start, None

    def _greek(self, units: list[str], start: int, following: str, after_letter: bool) -> int:
        """Where a Greek name from `start` ends. Unless elementary, it must stand by itself."""
        if after_letter and not self.elementary:
            return start
        for end in range(min(len(units), start + 7), start + 1, -1):
            text = "".join(units[start:end])
            if text not in GREEK_LETTERS:
                continue
            subscripted = end < len(units) and units[end][0] == "_"
            if text in ("mu", "nu", "xi") and self._is_letters(text) and not subscripted:
                continue
            whole = end == len(units) or not (units[end].isascii() and units[end].isalpha())
            if self.elementary or whole or self._known(units, end, following)[0] > end + 1:
                return end
        return start

    def _subscript(self, units: list[str], start: int, following: str) -> int:
        """Where the subscript at `start` ends: it is a number, or a word and then a number."""
        if start >= len(units) or units[start][0] != "_":
            return start
        if units[start] != "_":
            return start + 1
        end = first = start + 1
        while end < len(units) and units[end].isalpha():
            if end > first:
                if units[end + 1 : end + 2] == ["_"] and end == first + 1:
                    return end  # a_xb_y
                last, function = self._known(units, end, following)
                if function and last == len(units) and following.startswith("("):
                    return end  # v_xcos(t)
            end += 1
        if end < len(units) and units[end][0].isdigit():
            end += 1
        return end if end > first else start
