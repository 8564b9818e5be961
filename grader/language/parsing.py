"""The teacher's language, from text to a tree.

To a cell's nodes it adds ("array", None, *entries), ("index", None, array, *positions),
("not", None, condition), ("apply", name, *arguments) for a function of the table, and
("own", (name, primes), *arguments) for a variable that is a function.
"""

import re
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from grader.language.working import SHARED
from grader.limits import Limits
from grader.syntax import tree
from grader.syntax.arrays import Expectation, read_array
from grader.syntax.cell import Parsed, parse
from grader.syntax.functions import ARRAY_FUNCTIONS
from grader.syntax.shapes import as_one_text
from grader.syntax.statements import CellParser, bracket_at
from grader.syntax.tokens import Token, UnreadableError
from grader.syntax.tree import Node
from grader.syntax.vocabulary import Vocabulary

QUOTED = re.compile(r'"([^"]*)"|“([^”]*)”')
_WITH_SEMICOLONS = re.compile(r"\[[^\[\];]*;[^\[\]]*\]")
_LOGIC = re.compile(r"(?<!!)!=|==|\b(?:and|or|not|[Tt]rue|[Ff]alse)\b")
_SIGNS = {"!=": "≠", "==": "=", "and": "∧", "or": "∨", "not": "¬"}
# The lexer passes over these private characters, each of which stands for a text or a truth.
_FIRST_STAND_IN = 0xF0000
_MOST_STAND_INS = 0xFFF0
_TABLE_NAMES = {node_name: name for name, node_name in SHARED.items()}


class Names(NamedTuple):
    """What the parser must know of the teacher's variables and functions."""

    # Those of the table that may be called.
    functions: frozenset[str] = frozenset(ARRAY_FUNCTIONS)
    # The variables that may have parts, and those that are functions.
    arrays: frozenset[str] = frozenset()
    definitions: frozenset[str] = frozenset()


def parse_formula(text: str, vocabulary: Vocabulary, limits: Limits, names: Names) -> Parsed:
    """Raises UnreadableError."""
    if len(text.strip()) > limits.cell_characters:
        raise UnreadableError("too_long", limit=f"{limits.cell_characters:,}")
    leaves: dict[str, Node] = {}

    def stand_in(leaf: Node, spelling: str) -> str:
        letter = chr(_FIRST_STAND_IN + len(leaves) % _MOST_STAND_INS)
        leaves[letter] = leaf
        return letter.ljust(len(spelling))

    def sign(word: re.Match[str]) -> str:
        if word[0] in vocabulary.declared:
            return word[0]
        if word[0] in _SIGNS:
            return _SIGNS[word[0]].ljust(len(word[0]))
        return stand_in(("truth", word[0].lower() == "true"), word[0])

    def as_lists(literal: re.Match[str]) -> str:
        found = read_array(literal[0], Expectation(), limits, lambda *_: True)
        return as_one_text(found.texts.nested()) if found else literal[0]

    def words(quoted: re.Match[str]) -> str:
        return stand_in(("text", quoted[1] or quoted[2] or ""), quoted[0])

    text = QUOTED.sub(words, text)
    text = _LOGIC.sub(sign, text)
    text = _WITH_SEMICOLONS.sub(as_lists, text)
    vocabulary = vocabulary.given(vocabulary.context._replace(functions=names.functions))
    return parse(text, vocabulary, limits, False, partial(_FormulaParser, names, leaves))


class _FormulaParser(CellParser):
    def __init__(
        self, known: Names, leaves: dict[str, Node], tokens: list[Token], *arguments: Any
    ) -> None:
        for at, token in enumerate(tokens):
            if token[3] in leaves:
                tokens[at] = ("name", leaves[token[3]], *token[2:])
        super().__init__(tokens, *arguments)
        self.known = known

    def cell(self, start: int, is_compound: bool) -> Node:
        """As a response is read, such as `0 < x < 1`, or else as a condition."""
        tokens = list(self.tokens)
        try:
            return super().cell(start, is_compound)
        except UnreadableError:
            self.tokens = tokens
            self.at = start
            self.depth = 0
        node = self.formula()
        if self.tokens[self.at][0] != "end":
            self.unexpected()
        return node

    def formula(self) -> Node:
        return self.joined("or", partial(self.joined, "and", self.negation))

    def joined(self, word: str, part: Callable[[], Node]) -> Node:
        parts = [part()]
        while self.tokens[self.at][0] == word:
            self.at += 1
            parts.append(part())
        return (word, None, *parts) if parts[1:] else parts[0]

    def negation(self) -> Node:
        count = 0
        while self.tokens[self.at][3] == "¬":
            self.at = self.at + 1
            count = count + 1
        node = self.relation()
        for _ in range(min(count, 2 + count % 2)):
            node = ("not", None, node)
        return node

    def relation(self) -> Node:
        sides = [self.terms()]
        signs = []
        while (token := self.tokens[self.at])[0] in ("=", "inequality"):
            self.at += 1
            signs.append(token[1] or "=")
            sides.append(self.terms())
        if signs == ["="]:
            return ("eq", None, *sides)
        return ("chain", tuple(signs), *sides) if signs else sides[0]

    def bracketed(
        self,
        several: bool,
        ranged: bool = False,
        any_bracket: bool = False,
        entry: Callable[[], Node] | None = None,
    ) -> list[Node]:
        return super().bracketed(several, ranged, any_bracket, entry or self.formula)

    def name(self, node: Node) -> Node:
        if node[0] == "sym" and node[1] in self.known.definitions:
            primes = 0
            while self.tokens[self.at + primes + 1][0] == "prime":
                primes += 1
            if self.tokens[self.at + primes + 1][1] == "(":
                self.at += primes + 1
                self.names.add(node[1])
                return self.indexed(("own", (node[1], primes), *self.bracketed(several=True)))
        return self.indexed(super().name(node))

    def compound(self, kind: str) -> Node:
        opener = self.tokens[self.at][1] if kind == "(" else ""
        if opener and opener + str(self.tokens[self.at + 1][1]) in ("[]", "{}"):
            self.at += 2
            return ("array" if opener == "[" else "set", None)
        if opener in ("[", "{") and self.is_list():
            entries = self.bracketed(several=True, any_bracket=True)
            return self.indexed(("array" if opener == "[" else "set", None, *entries))
        if opener == "(" and self.is_point() and self.stands_alone():
            return ("point", None, *self.bracketed(several=True))
        return self.indexed(super().compound(kind))

    def is_list(self) -> bool:
        """Square brackets around one entry are a list only where they stand by themselves."""
        commas = bracket_at(self.tokens, self.at)[1]
        if self.tokens[self.at][1] == "{":
            return bool(commas) or (self.vocabulary.full_language and self.stands_alone())
        return bool(commas) or self.tokens[self.at + 1][1] == "[" or self.stands_alone()

    def stands_alone(self) -> bool:
        end = bracket_at(self.tokens, self.at)[0]
        before = self.tokens[self.at - 1][0] if self.at else "("
        after = self.tokens[min(end + 1, len(self.tokens) - 1)][0]
        edges = ("=", "inequality", "and", "or") if self.vocabulary.full_language else ()
        return before in ("(", ",", *edges) and after in (")", ",", "end", *edges)

    def indexed(self, node: Node) -> Node:
        while self.tokens[self.at][1:3] == ("[", 0) and any(map(self.has_parts, tree.walk(node))):
            node = ("index", None, node, *self.bracketed(several=True, any_bracket=True))
        return node

    def has_parts(self, node: Node) -> bool:
        if node[0] == "sym":
            # It may be a list by the time that it is worked out, as the k of `map(k[1], k, L)`.
            is_open = self.vocabulary.full_language and self.depth > 0
            return node[1] in self.known.arrays or is_open
        return node[0] in ("array", "apply", "own", "set")

    def call(self, name: str, arguments: list[Node], start: int) -> Node:
        table_name = _TABLE_NAMES.get(name, name)
        if table_name in self.known.functions or name in ARRAY_FUNCTIONS:
            return ("apply", table_name, *arguments)
        return super().call(name, arguments, start)
