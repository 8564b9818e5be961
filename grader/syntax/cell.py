"""A whole cell: an expression, an equation, a set or an inequality."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from grader.limits import Limits
from grader.syntax import latex, plain, tree
from grader.syntax.bars import pair_bars
from grader.syntax.parser import Parser
from grader.syntax.tokens import END, Token, UnreadableError
from grader.syntax.tree import Node
from grader.syntax.vocabulary import HAS_EULER, Vocabulary

_EQ = re.compile(r"\s*Eq\s*\(")
_INEQUALITY = re.compile(r"[<>≤≥⩽⩾≦≧＜＞]|\\[lg](?:eq?|t|eqslant)(?![a-z])")
_JOINING_WORD = re.compile(
    r"\\(?:text[a-z]*|mathrm|mbox|operatorname)\s*\{[\s~]*(and|or)[\s~]*\}"
    r"|(?<![^\W\d])(?<!\\)(and|or)(?![^\W\d])",
    re.IGNORECASE,
)
_UNRESOLVED_KINDS = frozenset({"pm", "diff", "sum", "int", "antiderivative"})
_ARITHMETIC = frozenset({"num", "add", "mul", "neg", "inv", "pow"})
_DEPTHS = {"(": 1, ")": -1}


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

    @classmethod
    def of(cls, node: Node) -> "Parsed":
        """For a tree that was worked out, and never typed."""
        names, applied, unresolved = set(), set(), False
        for part in tree.walk(node):
            if (kind := part[0]) in _ARITHMETIC:
                continue
            name = part[1]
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
    parser_class: Callable[..., "CellParser"] | None = None,
) -> Parsed:
    """The tree of one cell. Raises UnreadableError."""
    if len(text.strip()) > limits.cell_characters:
        raise UnreadableError("too_long", limit=f"{limits.cell_characters:,}")
    try:
        is_inequality = _INEQUALITY.search(text) is not None
        if is_inequality:
            text = _JOINING_WORD.sub(_joining_sign, text)
        if is_latex:
            tokens, locate = latex.lex(text, vocabulary, limits.brackets)
        else:
            tokens, locate = plain.lex(text, vocabulary)
        start = _skip_debris(tokens)
        if "Eq" in text and _EQ.match(text) and "Eq" not in vocabulary.declared:
            start = _unwrap_equation(tokens)
        ambiguous = (is_latex or "|" in text or not text.isascii()) and pair_bars(tokens)
        parser = (parser_class or CellParser)(tokens, locate, vocabulary, is_latex, limits.brackets)
        node = parser.cell(start, is_inequality)
    except RecursionError:
        raise UnreadableError("too_deep", limit=limits.brackets) from None
    names = parser.names
    for letter, constant in vocabulary.context.constants:
        if letter in names and letter not in parser.applied and not _is_variable(letter, node):
            node = tree.substitute(node, {letter: constant})
            names = names - {letter} | {f"#{constant[1]}"}
    return Parsed(node, frozenset(names), parser.applied, parser.unresolved, ambiguous, tokens)


def _is_variable(letter: str, node: Node) -> bool:
    return any(
        part[:2] in (("diff", letter), ("antiderivative", letter)) for part in tree.walk(node)
    )


def _joining_sign(word: re.Match[str]) -> str:
    sign = "∧" if (word[1] or word[2]).lower() == "and" else "∨"
    return sign.ljust(len(word[0]))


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


def bracket_at(tokens: Sequence[Token], first: int) -> tuple[int, list[int]]:
    """Where the bracket at `first` closes, and its own commas."""
    depth, commas = 0, []
    for index in range(first, len(tokens)):
        depth += _DEPTHS.get(tokens[index][0], 0)
        if depth == 1 and tokens[index][0] == ",":
            commas.append(index)
        if depth == 0:
            break
    return index, commas


class CellParser(Parser):
    def cell(self, start: int, is_inequality: bool) -> Node:
        self.at = start
        if is_inequality and self.holds_inequality(start, len(self.tokens)):
            node = self.clauses("or")
        elif self.tokens[start][3] in ("{", "∅") and (members := self.members()) is not None:
            node = ("set", None, *members)
        else:
            node = self.terms()
            if self.tokens[self.at][0] == "=":
                self.at += 1
                node = ("eq", None, node, self.terms())
        if self.tokens[self.at][0] != "end":
            self.unexpected()
        return node

    def members(self) -> list[Node] | None:
        """Those of the set that the whole cell is. None if its braces are only brackets."""
        tokens, start = self.tokens, self.at
        end, commas = bracket_at(tokens, start)
        is_empty = tokens[start][0] == "empty" or (end == start + 1 and tokens[end][1] == "}")
        if end != len(tokens) - 2:
            return None
        if is_empty:
            self.at = end + 1
            return []
        # TeX's own braces show nothing.
        single = tokens[start][1] == "{" and (self.strict or self.vocabulary.context.is_set)
        if not commas and not single:
            return None
        return self.bracketed(several=True, any_bracket=True)

    def holds_inequality(self, start: int, end: int) -> bool:
        return any(token[0] == "inequality" for token in self.tokens[start:end])

    def clauses(self, word: str) -> Node:
        found = []
        while True:
            found.append(self.clauses("and") if word == "or" else self.clause())
            if self.tokens[self.at][0] != word:
                return (word, None, *found) if found[1:] else found[0]
            self.at += 1

    def clause(self) -> Node:
        tokens, start = self.tokens, self.at
        if tokens[start][0] == "(" and self.holds_inequality(start, bracket_at(tokens, start)[0]):
            self.descend(1)
            self.at += 1
            node = self.clauses("or")
            if tokens[self.at][0] != ")":
                self.fail("unclosed_bracket", start)
            self.at += 1
            self.depth -= 1
            return node
        sides, operators = [self.terms()], []
        while tokens[self.at][0] == "inequality":
            operators.append(tokens[self.at][1])
            self.at += 1
            sides.append(self.terms())
        if not operators:
            self.fail("inequality", start)
        return ("chain", tuple(operators), *sides)
