"""What names mean under a question's parameters, and how a run of letters splits into them."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import IntEnum, auto
from fractions import Fraction
from functools import cached_property, lru_cache
from typing import NamedTuple

from grader.syntax import leibniz, tree, units
from grader.syntax.characters import GREEK_LETTERS, GREEK_NAMES, MARKS, spelt
from grader.syntax.functions import (
    ARRAY_FUNCTIONS,
    ONLY_BEFORE_BRACKET,
    OTHER_SPELLINGS,
    SPECIAL,
    SPELLINGS,
)
from grader.syntax.tokens import Token, numeral, operator
from grader.syntax.tree import Node

SIGN_WORDS = {"plus_minus": "±", "minus_plus": "∓"}
# Among a cell's names, these say that it has Euler's number, and the imaginary unit.
HAS_EULER = "#e"
HAS_IMAGINARY = "#I"
_INFINITY_WORDS = ("oo", "inf", "infinity", "Inf", "Infinity")
_UNIT = re.compile(rf"[0-9]+(?:\.[0-9]+)?|_\{{[^}}]*\}}|.[{MARKS}]*")
_BRACKET_NEXT = re.compile(r"\s*(?:(?:\^|\*\*)\s*(?:-?\w+|[({][^(){}]*[)}])\s*)?\(")
_OPERAND_NEXT = re.compile(r"\s*(?:[\w(\[{|^√.]|\*\*)")
_DEPENDS_ON_NEXT = re.compile(
    "(?i:re|im|arg|sum|min|max|diff|si?gn|Γ|erf|tan2|log[12])|" + "|".join(OTHER_SPELLINGS)
)
_LONGEST_BUILT_IN = max(map(len, [*SPELLINGS, *OTHER_SPELLINGS]))
_LETTER = rf"(?:{'|'.join(GREEK_LETTERS)}|[^\W\d_])[{MARKS}]*"
_NUMBERED = re.compile(rf"({_LETTER})_?([0-9]+)('*)")
# Among units, where `sin` could be a second times an inch.
_BARE_FUNCTION = re.compile(r"(sin|cos|tan|ln|log)([0-9]+(?:\.[0-9]+)?)?")
_CONSTANTS = {"pi": tree.PI, "e": tree.EULER, "E": tree.EULER, "inf": tree.INFINITY}
_CONSTANTS |= {"oo": tree.INFINITY, "I": tree.IMAGINARY, "i": tree.IMAGINARY}


def symbol_name(text: str) -> str:
    """The one name behind `ω_{0}`, `omega0` and `omega_0`."""
    name = spelt(re.sub(r"_\{([^}]*)\}", r"_\1", text))
    numbered = _NUMBERED.fullmatch(name)
    return numbered.expand(r"\1_\2\3") if numbered else name


def first_letter(name: str) -> str:
    """The `omega` of `omega_0'`."""
    found = re.match(_LETTER, name)
    return found[0].rstrip(MARKS) if found else name


Dimensions = tuple[tuple[str, Fraction], ...]


class Wanted(IntEnum):
    """The kind of the answer's cell, as far as it bears on reading a response."""

    # There is no answer to ask: the cell is the teacher's own, or is only previewed.
    ANYTHING = auto()
    VALUE = auto()
    EQUATION = auto()
    FACTORIAL_EQUATION = auto()
    SET = auto()
    POINTS = auto()
    INEQUALITY = auto()
    # These two are not read as mathematics.
    TEXT = auto()
    TRUTH = auto()


class Context(NamedTuple):
    """What the answer says about how a cell is to be read."""

    # The answer's symbols.
    names: frozenset[str] = frozenset()
    # Whether the cell is the teacher's own.
    is_answer: bool = False
    wants: Wanted = Wanted.ANYTHING
    # Letters that stand for constants.
    constants: tuple[tuple[str, Node], ...] = ()

    # On the teacher's side: names that stand for values, and the language's functions.
    variables: frozenset[str] = frozenset()
    functions: frozenset[str] = frozenset()
    # Those of the answer's unit.
    dimensions: Dimensions = ()


@lru_cache(maxsize=4096)
def names_change_reading(names: frozenset[str]) -> bool:
    """Whether an answer with these names may read otherwise once they are known."""
    return any(map(_is_telling, names))


def _is_telling(name: str) -> bool:
    numbered = _NUMBERED.fullmatch(name) or leibniz.DIFFERENTIAL.fullmatch(name)
    return bool(numbered) or name == "d" or name in OTHER_SPELLINGS


@dataclass(frozen=True, eq=False)
class Vocabulary:
    strict: bool = True
    elementary: bool = False
    complex_numbers: bool = False
    special: bool = False
    implicit_first: bool = False
    # Whether anyone may write an indefinite integral, and whether the teacher may.
    antiderivatives: bool = False
    answers_integrate: bool = False
    arbitrary_constants: frozenset[str] = frozenset()
    allows_label: bool = False
    full_language: bool = False
    # The unit of a bare angle, if the question gives one.
    angle: str = ""
    # From each declared spelling, code or alias, to its code.
    declared: Mapping[str, str] = field(default_factory=dict)
    # From a code to its LaTeX.
    latex: Mapping[str, str] = field(default_factory=dict)
    # The codes that are arbitrary functions, and those that stand for expressions.
    functions: frozenset[str] = frozenset()
    expressions: Mapping[str, Node] = field(default_factory=dict)
    # The sets of units allowed, if cells are quantities.
    unit_sets: frozenset[str] = frozenset()
    unit_strictness: str = "natural"
    context: Context = Context(is_answer=True)  # noqa: RUF009

    @cached_property
    def lexemes(self) -> dict[str, tuple[Token, ...]]:
        """The lexer's memory of what it has read."""
        return {}

    @cached_property
    def reads_derivatives(self) -> bool:
        names = {*self.context.names, *self.declared} - self.expressions.keys()
        taken = any(name == "d" or leibniz.DIFFERENTIAL.fullmatch(name) for name in names)
        return not taken and not self.unit_sets

    @cached_property
    def without_subscripts(self) -> dict[str, str]:
        """From `Vout` to the answer's `V_out`, unless the answer has those letters as symbols."""
        names = (name for name in self.context.names if re.fullmatch(r"[A-Za-z]+_[A-Za-z]+", name))
        flat = {name.replace("_", ""): name for name in names}
        return {
            text: name
            for text, name in flat.items()
            if not self._is_answers(text) and not self._is_letters(text)
        }

    @cached_property
    def may_integrate(self) -> bool:
        return self.antiderivatives or (self.answers_integrate and self.context.is_answer)

    @cached_property
    def reads_handwritten_units(self) -> bool:
        return bool(self.unit_sets) and self.unit_strictness != "strict"

    @cached_property
    def spare_e(self) -> bool:
        """Whether the answer has no e of any kind, so that `1.6 e-19` is standard form."""
        return self._lacks("e", "E", HAS_EULER)

    @cached_property
    def spare_x(self) -> bool:
        return self._lacks("x", "X")

    def _lacks(self, *names: str) -> bool:
        taken = self.context.names.union(self.declared)
        return self.context.wants is not Wanted.ANYTHING and taken.isdisjoint(names)

    @cached_property
    def allows_caret(self) -> bool:
        return not self.strict or (self.full_language and self.context.is_answer)

    @cached_property
    def _euler_letters(self) -> tuple[str, ...]:
        if self.elementary:
            return ("e", "E")
        return ("e",) if self.full_language else ()

    @cached_property
    def _longest(self) -> int:
        return max([_LONGEST_BUILT_IN, *map(len, self.declared)])

    @cached_property
    def _numbered_letters(self) -> frozenset[str]:
        return frozenset(m[1] for m in map(_NUMBERED.fullmatch, self.context.names) if m)

    @cached_property
    def _function_aliases(self) -> dict[str, str]:
        """Declared spellings of a built-in function that has been given an alias."""
        built_in = SPELLINGS | OTHER_SPELLINGS
        aliased = {code for text, code in self.declared.items() if code != text} & built_in.keys()
        return {text: built_in[code] for text, code in self.declared.items() if code in aliased}

    def given(self, context: Context) -> "Vocabulary":
        declared = {**self.declared, **{name: name for name in context.variables}}
        return replace(self, context=context, declared=declared)

    def depends_on_next(self, run: str) -> bool:
        """Whether the text after a run can change how it is read."""
        always = self.unit_sets or self._function_aliases or self.context.functions
        return bool(always or self.arbitrary_constants or _DEPENDS_ON_NEXT.search(run))

    def _is_answers(self, text: str) -> bool:
        """Whether the answer has this word as a symbol, or could mean it as a product."""
        return text in self.context.names or (not self.strict and self._is_letters(text))

    def _is_letters(self, text: str) -> bool:
        """Whether the answer has this word's letters as symbols, and not the word."""
        names = self.context.names
        if self.context.is_answer or text in names:
            return False
        others = {"I": HAS_IMAGINARY, "e": HAS_EULER if self.elementary else ""}
        return all(self.declared.get(c, c) in names or others.get(c) in names for c in text)

    def token(self, text: str) -> Token:
        """The token for a whole name that is not a function."""
        name = symbol_name(text)
        code = self.declared.get(name, name)
        if code in SIGN_WORDS:
            return (*operator(SIGN_WORDS[code])[:3], text)
        if code == "pi" or (code == "I" and self.complex_numbers):
            node = ("const", code)
        elif code in self._euler_letters and name not in self.declared:
            node = tree.EULER
        else:
            node = tree.PI if self._is_pi(text) else self.expressions.get(code, ("sym", code))
        return ("name", node, 0, text)

    def _is_pi(self, text: str) -> bool:
        if text not in ("Pi", "PI") or self.context.is_answer or text in self.declared:
            return False
        return not self._is_answers(text)

    def qualified(self, text: str) -> Token:
        """The token for a name with another tool's prefix, such as `np.pi` or `%e`."""
        name = re.split("[.%]", text)[1]
        if _CONSTANTS.get(name) == tree.IMAGINARY and not self.complex_numbers:
            letter = next((c for c in "Ii" if c in self.context.names), None)
            return ("name", ("sym", letter) if letter else tree.IMAGINARY, 0, text)
        if name in _CONSTANTS:
            return ("name", _CONSTANTS[name], 0, text)
        function = SPELLINGS.get(name) or OTHER_SPELLINGS.get(name)
        function = function or (name if name in SPECIAL else None)
        return ("function", function, 0, text) if function else ("unknown", None, 0, text)

    def read(self, run: str, following: str) -> list[Token]:
        """The tokens of a run of letters, digits and subscripts, given the text after it."""
        after = following.lstrip() if self.full_language else following
        if run in self.context.functions and after[:1] == "(":
            return [("function", run, 0, run)]
        if symbol_name(run) in self.declared:
            function = self._function(run, following)
            return [("function", function, 0, run) if function else self.token(run)]
        if run in _INFINITY_WORDS and not (run[0] == "I" and self._is_answers(run)):
            return [("name", tree.INFINITY, 0, run)]
        if self.special and run == "Γ" and following.lstrip().startswith("("):
            return [("function", "gamma", 0, run)]
        if run.lower() in ("const", "constant") and (
            self.answers_integrate or self.arbitrary_constants
        ):
            return [("name", ("sym", "C_0"), 0, run)]
        if self.unit_sets:
            return self._quantity(run, following)
        is_whole = self.strict or self._is_pi(run)
        if not is_whole and not (self.context.is_answer and _NUMBERED.fullmatch(run)):
            return self._split(_UNIT.findall(run), following)
        if function := self._function(run, following):
            return [("function", function, 0, run)]
        if "." in run:
            name, point, rest = run.partition(".")
            return [self.token(name), ("unknown", None, 0, point), ("unknown", None, 0, rest)]
        if base := re.fullmatch(r"log(_\{?([0-9]+)\}?)", run):
            return [("function", "log", 0, "log"), ("base", numeral(base[2])[1], 0, base[1])]
        return [self.token(run)]

    def _quantity(self, run: str, following: str) -> list[Token]:
        sets = self.unit_sets
        strictness = self.unit_strictness
        if _BRACKET_NEXT.match(following) and (function := self._function(run, following)):
            return [("function", function, 0, run)]
        if bare := _BARE_FUNCTION.fullmatch(run):
            function_token = ("function", SPELLINGS[bare[1]], 0, bare[1])
            return [function_token, numeral(bare[2])] if bare[2] else [function_token]
        if run == "r" and following.startswith("/min") and (turn := units.find("rev", sets)):
            return [("unit", turn, 0, run)]
        if run in ("pi", "π"):
            return [self.token(run)]
        if unit := units.find(run, sets):
            return [("unit", unit, 0, run)]
        if self.reads_handwritten_units and (handwritten := self._handwritten(run)):
            return handwritten
        if units.is_detached_prefix(run, following, sets, strictness):
            return [("prefix", units.PREFIXES[run], 0, run)]
        if not units.is_known(run):
            if not self.strict and (product := self._product_of_symbols(run, following)):
                return product
            if pieces := units.split(run, sets):
                if strictness == "strict":
                    return [("joined_units", " ".join(pieces), 0, run)]
                return [("unit", units.find(piece, sets), 0, piece) for piece in pieces]
            if re.fullmatch(rf"{_LETTER}(?:_.+)?", run):
                return [self.token(run)]
        return [("unknown_unit", None, 0, run)]

    def _product_of_symbols(self, run: str, following: str) -> list[Token] | None:
        """As `πt` and `Vcos` are, if the question has those symbols."""
        known = {"e", "pi", *self.declared.values(), *self.context.names}
        tokens = replace(self, elementary=True)._split(_UNIT.findall(run), following)
        names = [token[1][1] for token in tokens if token[0] == "name"]
        is_product = all(token[0] in ("name", "function", "num") for token in tokens)
        return tokens if is_product and tokens[1:] and names and known.issuperset(names) else None

    def _handwritten(self, run: str) -> list[Token] | None:
        """A word such as `per`, or units that are run together with digits, as in `kgm2`."""
        if run in units.WORDS:
            return [(units.WORDS[run], None, 0, run)]
        pieces = re.findall(r"[0-9.]+|[^0-9.]+", run)
        if not pieces[1:] or any(piece.count(".") > 1 for piece in pieces):
            return None
        tokens: list[Token] = []
        for piece in pieces:
            tokens += [numeral(piece)] if piece[0].isdigit() else self._quantity(piece, "")
        is_imaginary = (pieces[0], tree.IMAGINARY) in self.context.constants  # As j4 is.
        others = tokens[is_imaginary:]
        return tokens if all(token[0] in ("unit", "num") for token in others) else None

    def _function(self, text: str, following: str) -> str | None:
        """The function that `text` names, given what comes after it."""
        if self.context.functions and text in ARRAY_FUNCTIONS and following[:1] == "(":
            return text
        if self.declared and symbol_name(text) in self.declared:
            return self._function_aliases.get(text) if _BRACKET_NEXT.match(following) else None
        if self.special and (name := GREEK_NAMES.get(text, text)) in SPECIAL:
            return name
        if self.special and text.isupper() and text.lower() in SPECIAL:
            return text.lower()
        if function := SPELLINGS.get(text):
            bare = function in ONLY_BEFORE_BRACKET and not _BRACKET_NEXT.match(following)
            return None if bare else function
        if text not in OTHER_SPELLINGS or self._is_answers(text):
            return None
        direct = following.lstrip().startswith(("(", "["))
        powered = len(text) > 2 and text[0].isupper() and _BRACKET_NEXT.match(following)
        return OTHER_SPELLINGS[text] if direct or powered else None

    def _split(self, units: list[str], following: str) -> list[Token]:
        tokens: list[Token] = []
        start = 0
        after_letter = False
        while start < len(units):
            unit = units[start]
            if unit[0] in "0123456789":
                tokens.append(numeral(unit))
                start = start + 1
                after_letter = False
                continue
            if not unit[0].isalpha():
                tokens.append(("unknown", None, 0, unit))
                start += 1
                continue
            end, function = self._known(units, start, following)
            greek = self._greek(units, start, following, after_letter)
            if greek > end:
                end = greek
                function = None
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
            elif not subscript and self._keeps_digits(text, units[end : end + 2], following):
                subscripted += 1
                tokens.append(self.token(text + units[end]))
            else:
                tokens.append(self.token(text + subscript))
            after_letter = after_letter and subscripted == end
            start = subscripted
        return tokens

    def _keeps_digits(self, text: str, digits: list[str], following: str) -> bool:
        """`v0` and `x1` are names, since the digit would otherwise swallow the letter or vanish."""
        if not digits or not digits[0].isdigit() or self.token(text)[0] == "sign":
            return False
        if (text, tree.IMAGINARY) in self.context.constants and text not in self._numbered_letters:
            return False
        if self.arbitrary_constants and not self.context.is_answer:
            # A student's c2 is a constant, but A2^n is A times a power.
            if not digits[1:] and following.lstrip().startswith(("^", "**")):
                return False
            if text != "e" and spelt(text) not in self.context.names - self.arbitrary_constants:
                return True
        return spelt(text) in self._numbered_letters or digits[0] == "1" or digits[0][0] == "0"

    def _known(self, units: list[str], start: int, following: str) -> tuple[int, str | None]:
        """Where the longest declared or function name from `start` ends, and which function."""
        for end in range(min(len(units), start + self._longest), start, -1):
            text = "".join(units[start:end])
            rest = "".join(units[end : end + 2]) + following
            function = self._function(text, rest)
            if text in SIGN_WORDS or (self.declared and symbol_name(text) in self.declared):
                return end, function
            # In a teacher's mlg(1 - x), two letters are no logarithm.
            inside = start and self.context.is_answer and len(text) == 2 and text not in SPELLINGS
            if function is None or inside:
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
            text = "".join(units[start:end]).rstrip(MARKS)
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
