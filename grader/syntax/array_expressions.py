"""The teacher's expressions over arrays, such as `inverse(A)*[1, 2]`.

They add three kinds of node: ("array", None, *entries), ("index", None, array, *positions) and
("apply", name, *arguments).
"""

import re
from collections.abc import Collection
from functools import partial
from typing import Any

from grader.limits import Limits
from grader.syntax import tree
from grader.syntax.arrays import Expectation, read_array
from grader.syntax.cell import Parsed, parse
from grader.syntax.functions import ARRAY_FUNCTIONS
from grader.syntax.statements import CellParser, bracket_at
from grader.syntax.tree import Node
from grader.syntax.vocabulary import Vocabulary

_WITH_SEMICOLONS = re.compile(r"\[[^\[\];]*;[^\[\]]*\]")


def parse_arrays(
    text: str, vocabulary: Vocabulary, limits: Limits, arrays: Collection[str]
) -> Parsed:
    """`arrays` are the names that stand for arrays. Raises UnreadableError."""

    def as_lists(literal: re.Match[str]) -> str:
        found = read_array(literal[0], Expectation(), limits, lambda *_: True)
        return _written(found.texts.nested()) if found else literal[0]

    vocabulary = vocabulary.given(vocabulary.context._replace(array_functions=True))
    text = _WITH_SEMICOLONS.sub(as_lists, text)
    return parse(text, vocabulary, limits, False, partial(_ArrayParser, arrays))


def _written(nested: Any) -> str:
    return f"[{', '.join(map(_written, nested))}]" if isinstance(nested, list) else str(nested)


class _ArrayParser(CellParser):
    def __init__(self, arrays: Collection[str], *arguments: Any) -> None:
        super().__init__(*arguments)
        self.arrays = arrays

    def name(self, node: Node) -> Node:
        return self.indexed(super().name(node))

    def compound(self, kind: str) -> Node:
        if self.tokens[self.at][1] == "[" and self.is_list():
            entries = self.bracketed(several=True, any_bracket=True)
            return self.indexed(("array", None, *entries))
        return self.indexed(super().compound(kind))

    def is_list(self) -> bool:
        """Square brackets around one entry are a list only where they stand by themselves."""
        end, commas = bracket_at(self.tokens, self.at)
        before = self.tokens[self.at - 1][0] if self.at else "("
        after = self.tokens[min(end + 1, len(self.tokens) - 1)][0]
        nested = self.tokens[self.at + 1][1] == "["
        return bool(commas) or nested or (before in ("(", ",") and after in (")", ",", "end"))

    def indexed(self, node: Node) -> Node:
        while self.tokens[self.at][1:3] == ("[", 0) and any(map(self.is_array, tree.walk(node))):
            node = ("index", None, node, *self.bracketed(several=True, any_bracket=True))
        return node

    def is_array(self, node: Node) -> bool:
        return node[0] in ("array", "apply") or (node[0] == "sym" and node[1] in self.arrays)

    def call(self, name: str, arguments: list[Node], start: int) -> Node:
        if name in ARRAY_FUNCTIONS:
            return ("apply", name, *arguments)
        return super().call(name, arguments, start)
