"""Tokens to a tree, by recursive descent. One parser serves plain text and LaTeX."""

import re
from collections.abc import Sequence
from typing import NamedTuple, NoReturn

from grader.limits import Limits
from grader.syntax import latex, plain, tree
from grader.syntax.bars import pair_bars
from grader.syntax.functions import INVERSES, arity
from grader.syntax.tokens import BRACKET_FUNCTIONS, CLOSERS, Locator, Token, UnreadableError
from grader.syntax.tree import Node
from grader.syntax.vocabulary import Vocabulary

_OPERANDS = frozenset({"num", "name", "(", "function", "radical", "pair", "sum", "diff"})
_FACTORIALS = {"!": "factorial", "!!": "factorial2"}
_MINUS_ONE = tree.neg(tree.ONE)
_EQ = re.compile(r"\s*Eq\s*\(")
_HIGHEST_DERIVATIVE = 20
_FAULTS = {
    "unknown": "unknown_character",
    "inequality": "inequality",
    "=": "misplaced_equals",
    ")": "unopened_bracket",
    ",": "unexpected_comma",
    "!": "repeated_factorial",
    "!!": "repeated_factorial",
}


class Parsed(NamedTuple):
    # As written: nothing is reordered or worked out, and numbers keep their digits.
    tree: Node
    # Each piece as it was spelt, and from a token's index to its position in the text.
    tokens: Sequence[Token]
    locate: Locator
    ambiguous_bars: bool
    # Whether there is a ±, derivative, sum or infinity to resolve before comparing.
    unresolved: bool
    # The names that were read as arbitrary functions.
    applied: frozenset[str]


def parse(text: str, vocabulary: Vocabulary, limits: Limits, is_latex: bool = False) -> Parsed:
    """The tree of one cell. Raises UnreadableError."""
    if len(text) > limits.cell_characters:
        raise UnreadableError("too_long", limit=f"{limits.cell_characters:,}")
    try:
        if is_latex:
            tokens, locate = latex.lex(text, vocabulary, limits.brackets)
        else:
            tokens, locate = plain.lex(text, vocabulary)
        if len(tokens) == 1:
            raise UnreadableError("blank")
        if "Eq" in text and _EQ.match(text) and "Eq" not in vocabulary.declared:
            _unwrap_equation(tokens)
        ambiguous = (is_latex or "|" in text or not text.isascii()) and pair_bars(tokens)
        parser = _Parser(tokens, locate, vocabulary, is_latex, limits.brackets)
        return Parsed(parser.cell(), tokens, locate, ambiguous, parser.unresolved, parser.applied)
    except RecursionError:
        raise UnreadableError("too_deep", limit=limits.brackets) from None


def _unwrap_equation(tokens: list[Token]) -> None:
    """Make a whole-cell `Eq(a, b)` read as `a = b`, keeping every token in its place."""
    first = next(index for index, token in enumerate(tokens) if token[0] == "(")
    depth, commas = 0, []
    for index in range(first, len(tokens) - 1):
        depth += {"(": 1, ")": -1}.get(tokens[index][0], 0)
        if depth == 1 and tokens[index][0] == ",":
            commas.append(index)
        if depth == 0:
            if index == len(tokens) - 2 and len(commas) == 1 and tokens[index][1] == ")":
                kinds = dict.fromkeys(range(first + 1), "skip") | {commas[0]: "=", index: "end"}
                for place, kind in kinds.items():
                    tokens[place] = (kind, None, *tokens[place][2:])
            return


class _Parser:
    def __init__(
        self, tokens: list[Token], locate: Locator, names: Vocabulary, is_latex: bool, deepest: int
    ) -> None:
        self.tokens = tokens
        self.locate = locate
        self.strict = names.strict and not is_latex
        self.implicit_first = names.implicit_first
        self.deepest = deepest
        self.at = 0
        self.depth = 0
        self.unresolved = False
        self.applied: frozenset[str] = frozenset()

    def cell(self) -> Node:
        while self.tokens[self.at][0] == "skip":
            self.at += 1
        node = self.terms()
        if self.tokens[self.at][0] == "=":
            self.at += 1
            node = ("eq", None, node, self.terms())
        if self.tokens[self.at][0] != "end":
            self.unexpected()
        return node

    def terms(self) -> Node:
        tokens = self.tokens
        terms = []
        while True:
            if tokens[self.at][0] == "sign":
                negates, both = self.signs()
                terms.append(self.signed(self.product(), negates, both))
            else:
                terms.append(self.product())
            if tokens[self.at][0] != "sign":
                return ("add", None, *terms) if len(terms) > 1 else terms[0]

    def signs(self) -> tuple[bool, bool]:
        negates = both = False
        while (token := self.tokens[self.at])[0] == "sign":
            negates ^= token[1][0]
            both ^= token[1][1]
            self.at += 1
        return negates, both

    def signed(self, node: Node, negates: bool, both: bool) -> Node:
        if both:
            self.unresolved = True
            node = ("pm", None, node)
        return ("neg", None, node) if negates else node

    def product(self) -> Node:
        tokens = self.tokens
        factors = [self.factor()]
        while True:
            kind = tokens[self.at][0]
            if kind == "*":
                self.at += 1
                factors.append(self.factor())
            elif kind == "/":
                self.at += 1
                below = [self.factor()]
                while self.implicit_first and (next_kind := tokens[self.at][0]) in _OPERANDS:
                    if next_kind == "(" and tokens[self.at][1] not in BRACKET_FUNCTIONS:
                        break
                    below.append(self.implicit_factor())
                factors.append(("inv", None, tree.mul(*below)))
            elif kind in _OPERANDS:
                factors.append(self.implicit_factor())
            else:
                return ("mul", None, *factors) if len(factors) > 1 else factors[0]

    def implicit_factor(self) -> Node:
        at, tokens = self.at, self.tokens
        after_number = tokens[at - 1][0] == "num" and (at < 2 or tokens[at - 2][0] != "^")
        if tokens[at][0] == "num" and tokens[at - 1][0] == "num":
            if tokens[at + 1][0] == "/" and tokens[at + 2][0] == "num" and tokens[at][2]:
                self.fail("mixed_number", at - 1)
            if after_number or not tokens[at][2]:
                self.fail("missing_star")
        if self.strict:
            self.fail("missing_star")
        node = self.factor()
        if after_number and tokens[at][1] == "frac" and _is_mixed(tokens[at - 1][1], node):
            self.fail("mixed_number", at - 1)
        return node

    def factor(self) -> Node:
        """One operand, with its signs, factorial and exponent."""
        tokens = self.tokens
        kind, node, _, _ = tokens[self.at]
        if kind == "num":
            self.at += 1
        elif kind == "name":
            self.at += 1
            if node is tree.INFINITY:
                self.unresolved = True
            elif self.strict and node[0] == "sym" and tokens[self.at][1] == "(":
                arguments = self.bracketed(several=True)
                self.applied |= {node[1]}
                node = ("fn", (node[1], (0,) * len(arguments)), *arguments)
        elif kind == "sign":
            negates, both = self.signs()
            return self.signed(self.factor(), negates, both)
        else:
            node = self.compound(kind)
        kind = tokens[self.at][0]
        if kind in _FACTORIALS:
            self.at += 1
            node = ("call", _FACTORIALS[kind], node)
            kind = tokens[self.at][0]
        if kind == "^":
            return ("pow", None, node, self.exponent())
        return node  # type: ignore[no-any-return]

    def exponent(self) -> Node:
        if self.strict and self.tokens[self.at][3] == "^":
            self.fail("caret")
        self.at += 1
        return self.nested()

    def nested(self) -> Node:
        """A factor that deepens the tree, with or without a bracket to count it."""
        at = self.at
        while self.tokens[at][0] == "sign":
            at += 1
        self.descend(levels := 0 if self.tokens[at][0] == "(" else 1)
        node = self.factor()
        self.depth -= levels
        return node

    def descend(self, levels: int) -> None:
        self.depth += levels
        if self.depth > self.deepest + 1:
            self.fail("too_deep", limit=self.deepest)

    def compound(self, kind: str) -> Node:
        if kind == "(":
            return self.group()
        if kind in ("function", "radical"):
            return self.function()
        if kind not in _OPERANDS:
            self.missing()
        value = self.tokens[self.at][1]
        self.at += 1
        if kind == "pair":
            return _pair(value, self.group(), self.group())
        self.unresolved = True
        limits = (self.group(), self.group()) if kind == "sum" else ()
        self.descend(1)
        node = (kind, value, self.product(), *limits)
        self.depth -= 1
        return node

    def group(self) -> Node:
        function = BRACKET_FUNCTIONS.get(self.tokens[self.at][1])
        node = self.bracketed(several=False)[0]
        return ("call", function, node) if function else node

    def bracketed(self, several: bool, ranged: bool = False) -> list[Node]:
        tokens, start = self.tokens, self.at
        opener = tokens[start][1]
        if tokens[start][0] != "(":
            self.missing()
        if self.strict and opener in "[{":
            self.fail("round_brackets")
        if self.depth >= self.deepest:
            self.fail("too_deep", limit=self.deepest)
        self.depth += 1
        self.at += 1
        nodes = [self.terms()]
        while several and tokens[self.at][0] == ",":
            self.at += 1
            if ranged and tokens[self.at][0] == "(":
                nodes += self.bracketed(several=True)
            else:
                nodes.append(self.terms())
        if tokens[self.at][0] == "end":
            self.fail("unclosed_bracket", start)
        if tokens[self.at][1] != CLOSERS[opener]:
            self.unexpected()
        self.depth -= 1
        self.at += 1
        return nodes

    def function(self) -> Node:
        tokens, start = self.tokens, self.at
        kind, name, _, _ = tokens[start]
        self.at += 1
        base = exponent = None
        if tokens[self.at][0] == "base":
            self.at += 1
            base = tokens[self.at - 1][1] or self.group()
        if tokens[self.at][0] == "^" and kind == "function":
            if self.strict:
                self.fail("function_brackets", start)
            exponent = self.exponent()
            if exponent == _MINUS_ONE and name in INVERSES:
                name, exponent = INVERSES[name], None
        if tokens[self.at][0] == "(" and tokens[self.at][1] not in BRACKET_FUNCTIONS:
            arguments = self.bracketed(several=True, ranged=name in ("sum", "diff"))
        else:
            arguments = [self.bare_argument(start)]
        node = self.call(name, [*arguments, base] if base else arguments, start)
        return node if exponent is None else ("pow", None, node, exponent)

    def bare_argument(self, function: int) -> Node:
        tokens = self.tokens
        is_radical = tokens[function][0] == "radical"
        first = tokens[self.at][0]
        if (self.strict and not is_radical) or (first not in _OPERANDS and first != "sign"):
            self.fail("function_brackets", function)
        if first == "sign" and not tokens[self.at][1][0]:
            self.fail("function_brackets", function)
        factors = [self.nested()]
        if first in ("name", "pair", "sign") or (first == "num" and not is_radical):
            self.descend(1)
            while tokens[self.at][0] in ("num", "name", "pair") and not tokens[self.at][2]:
                factors.append(self.implicit_factor())
            # Nobody means sin(2) times something by sin 2(x + 1).
            is_angle = tokens[function][1] in INVERSES and tokens[self.at][1] == "("
            if is_angle and not tokens[self.at][2] and not tree.symbols(tree.mul(*factors)):
                factors.append(self.implicit_factor())
            self.depth -= 1
        return tree.mul(*factors)

    def call(self, name: str, arguments: list[Node], start: int) -> Node:
        fewest, most, usage = arity(name)
        node: Node | None = ("call", name, *arguments)
        if not fewest <= len(arguments) <= most:
            node = None
        elif name in ("log10", "log2"):
            node = ("call", "log", arguments[0], ("num", int(name[3:]), 1))
        elif name == "diff":
            self.unresolved = True
            node = _derivative(arguments[0], arguments[1:])
        elif name == "sum":
            self.unresolved = True
            node = _summation(*arguments)
        if node is None:
            for at in range(start, self.at):
                if most == 1 and self.is_decimal_comma(at):
                    self.fail("decimal_comma", at)
            self.fail("function_arguments", start, usage=usage)
        return node

    def is_decimal_comma(self, at: int) -> bool:
        kinds = [token[0] for token in self.tokens[max(at - 1, 0) : at + 2]]
        return kinds == ["num", ",", "num"] and not self.tokens[at + 1][2]

    def missing(self) -> NoReturn:
        kind = self.tokens[self.at][0]
        if kind in ("unknown", "inequality") or (kind == ")" and self.at == 0):
            self.unexpected()
        if kind in ("end", ")") and self.at:
            self.at -= 1
            if kind == "end" and self.tokens[self.at][0] == "(":
                self.fail("unclosed_bracket")
        self.fail("misplaced_equals" if kind == "=" and self.at else "missing_operand")

    def unexpected(self) -> NoReturn:
        if self.is_decimal_comma(self.at):
            self.fail("decimal_comma")
        self.fail(_FAULTS.get(self.tokens[self.at][0], "unknown_character"))

    def fail(self, code: str, at: int | None = None, **details: object) -> NoReturn:
        at = self.at if at is None else at
        raise UnreadableError(code, self.locate(at), self.tokens[at][3], **details)


def _pair(name: str, first: Node, second: Node) -> Node:
    """A LaTeX command with two arguments, as the tree that its plain spelling has."""
    if name == "binomial":
        return tree.call(name, first, second)
    if name == "frac":
        above = first[2:] if first[0] == "mul" else (first,)
        return ("mul", None, *above, ("inv", None, second))
    if first in (tree.TWO, ("num", 3, 1)):
        return tree.call("sqrt" if first == tree.TWO else "cbrt", second)
    return tree.power(second, tree.div(tree.ONE, first))


def _is_mixed(whole: Node, fraction: Node) -> bool:
    if fraction[0] != "mul" or len(fraction) != 4:
        return False
    top, bottom = fraction[2], fraction[3][2]
    integers = all(node[0] == "num" and node[2] == 1 for node in (whole, top, bottom))
    return integers and top[1] < bottom[1]


def _derivative(node: Node, variables: list[Node]) -> Node | None:
    names: list[str] = []
    if not variables:
        names += tree.symbols(node)
        if len(names) != 1:
            return None
    for before, variable in zip([tree.ZERO, *variables], variables, strict=False):
        if variable[0] == "sym":
            names.append(variable[1])
        elif before[0] == "sym" and variable[0] == "num" and variable[2] == 1:
            names[-1:] = names[-1:] * min(variable[1], _HIGHEST_DERIVATIVE + 1)
        else:
            return None
    for name in names:
        node = ("diff", name, node)
    return node if len(names) <= _HIGHEST_DERIVATIVE else None


def _summation(term: Node, index: Node, first: Node, last: Node) -> Node | None:
    return ("sum", index[1], term, first, last) if index[0] == "sym" else None
