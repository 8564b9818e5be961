"""A whole cell: an expression, an equation, a set or an inequality."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from grader.limits import Limits
from grader.syntax import (
    angles,
    brackets,
    handwritten_units,
    latex,
    numerals,
    plain,
    relations,
    tree,
)
from grader.syntax.bars import pair_bars
from grader.syntax.labels import label_length
from grader.syntax.statements import CellParser, bracket_at
from grader.syntax.tokens import END, Token, UnreadableError
from grader.syntax.tree import Node
from grader.syntax.vocabulary import HAS_EULER, Vocabulary

_EQ = re.compile(r"\s*Eq\s*\(")
_UNRESOLVED_KINDS = frozenset({"pm", "diff", "sum", "int", "antiderivative"})
# Functions of the teacher's language whose second argument is a symbol of their own.
_WITH_AN_INDEX = ("map", "filter", "sequence", "sum", "product")
_ARITHMETIC = frozenset({"num", "add", "mul", "neg", "inv", "pow"})


class Parsed(NamedTuple):
    # As written: nothing is reordered or worked out, and numbers keep their digits.
    tree: Node
    # The symbols, and the names that were read as arbitrary functions.
    names: frozenset[str]
    applied: frozenset[str] = frozenset()
    # Whether there is a ±, derivative, root, sum or infinity to resolve before comparing.
    unresolved: bool = True
    ambiguous_bars: bool = False
    # Each piece as it was spelt, except that a whole number may be a template's stand-in.
    tokens: Sequence[Token] = ()

    @property
    def imaginary_letter(self) -> str:
        """The one that was typed."""
        is_j = "j" not in self.names and any(token[3] == "j" for token in self.tokens)
        return "j" if is_j else "i"

    @classmethod
    def of(cls, node: Node) -> "Parsed":
        """For a tree that was worked out, and never typed."""
        names = set()
        applied = set()
        unresolved = False
        for part in tree.walk(node):
            if (kind := part[0]) in _ARITHMETIC:
                continue
            name = part[1]
            if kind in ("text", "truth"):
                continue
            if kind == "sym":
                names.add(name)
            elif kind == "const" or name == "exp":
                names.add(HAS_EULER if name == "exp" else f"#{name}")
            elif kind == "fn":
                applied.add(name[0])
            unresolved |= kind in _UNRESOLVED_KINDS or (
                kind != "sym" and name in ("root", "cbrt", "oo")
            )
        return cls(node, frozenset(names | applied), frozenset(applied), unresolved)


def parse(
    text: str,
    vocabulary: Vocabulary,
    limits: Limits,
    is_latex: bool = False,
    parser_class: Callable[..., CellParser] | None = None,
) -> Parsed:
    """The tree of one cell. Raises UnreadableError."""
    if len(text.strip()) > limits.cell_characters:
        raise UnreadableError("too_long", limit=f"{limits.cell_characters:,}")
    try:
        if vocabulary.allows_label and (length := label_length(text, vocabulary.context.wants)):
            text = text[length:].rjust(len(text))
        text = angles.respelt(text, vocabulary)
        text = numerals.respelt(text, vocabulary, is_latex)
        text, is_compound = relations.respelt(text, vocabulary)
        if is_latex:
            tokens, locate = latex.lex(text, vocabulary, limits.brackets)
        else:
            tokens, locate = plain.lex(text, vocabulary)
        if vocabulary.unit_sets:
            is_strict = not vocabulary.reads_handwritten_units
            tokens, locate = handwritten_units.respelt(tokens, locate, is_strict)
        start = _skip_debris(tokens)
        if "Eq" in text and _EQ.match(text) and "Eq" not in vocabulary.declared:
            start = _unwrap_equation(tokens)
        ambiguous = (is_latex or "|" in text or not text.isascii()) and pair_bars(tokens)
        parser = (parser_class or CellParser)(tokens, locate, vocabulary, is_latex, limits.brackets)
        node = parser.cell(start, is_compound)
    except RecursionError:
        raise UnreadableError("too_deep", limit=limits.brackets) from None
    except UnreadableError as error:
        raise _likelier_cause(error, text) from None
    names = parser.names
    for letter, constant in vocabulary.context.constants:
        if letter in names and letter not in parser.applied and not _is_variable(letter, node):
            node = tree.substitute(node, {letter: constant})
            names = names - {letter} | {f"#{constant[1]}"}
    return Parsed(node, frozenset(names), parser.applied, parser.unresolved, ambiguous, tokens)


def _likelier_cause(error: UnreadableError, text: str) -> UnreadableError:
    """In `[[1,2],[3,4]` a comma comes first, but it is the bracket that is at fault."""
    is_about_a_list = error.code in ("unexpected_comma", "decimal_comma") and text.count(",") > 1
    at = brackets.first_unpaired(text) if is_about_a_list else None
    if at is None:
        return error
    code = "unclosed_bracket" if brackets.opens(text[at]) else "unopened_bracket"
    return UnreadableError(code, at, text[at])


def _is_variable(letter: str, node: Node) -> bool:
    for part in tree.walk(node):
        if part[:2] in (("diff", letter), ("antiderivative", letter)):
            return True
        if part[0] == "apply" and part[1] in _WITH_AN_INDEX and part[3:4] == (("sym", letter),):
            return True
    return False


def _skip_debris(tokens: list[Token]) -> int:
    """Drop a closing `;`, `.` or `$`, and give the index after an opening `=` or `$`."""
    while len(tokens) > 1 and tokens[-2][3] in (";", ".", "$") and tokens[-2][0] == "unknown":
        tokens[-2:] = [END]
    start = 0
    while tokens[start][3] == "$":
        start += 1
    start += tokens[start][0] == "="
    if start == len(tokens) - 1:
        raise UnreadableError("blank")
    return start


def _unwrap_equation(tokens: list[Token]) -> int:
    """Make a whole-cell `Eq(a, b)` read as `a = b`, and give the index at which that starts."""
    first = next(index for index, token in enumerate(tokens) if token[0] == "(")
    end, commas = bracket_at(tokens, first)
    if end != len(tokens) - 2 or len(commas) != 1 or tokens[end][1] != ")":
        return 0
    for place, kind in ((first, "skip"), (commas[0], "="), (end, "end")):
        tokens[place] = (kind, None, *tokens[place][2:])
    return first + 1
