"""Maxima's syntax, as STACK accepts it, from text to a tree."""

import re
from typing import NamedTuple

from grader.classroom.importers.drafts import LeftOutError

_TOKEN = re.compile(
    r'"(?:[^"\\]|\\.)*"|/\*.*?\*/|(?:\d+\.\d*|\.\d+|\d+)(?:[eE][-+]?\d+)?|[%\w]+'
    r"|:=|\^\^|\*\*|<=|>=|''|\S",
    re.DOTALL,
)
# How tightly each takes what is on its left, and then what is on its right.
_BINDINGS = {
    **dict.fromkeys((":", ":="), (180, 20)),
    "or": (60, 60),
    "and": (65, 65),
    **dict.fromkeys(("=", "#", "<", ">", "<=", ">="), (80, 80)),
    **dict.fromkeys("+-", (100, 100)),
    **dict.fromkeys("*/", (120, 120)),
    ".": (130, 129),
    **dict.fromkeys(("^", "^^"), (140, 139)),
}
_PREFIXES = {"-": 134, "+": 134, "not": 70, "'": 190, "''": 190}
_SPELLINGS = {"**": "^", "nounand": "and", "nounor": "or", "$": ";"}
_LOOP_WORDS = ("for", "from", "step", "thru", "in", "while", "unless", "do")
_KEYWORDS = {*_LOOP_WORDS, "then", "else", "elseif", "and", "or"}
_DEEPEST = 80
_LONGEST = 100_000


class Node(NamedTuple):
    # "number", "name", "string", "operator", "prefix", "call", "list", "set", "index",
    # "block", "if" or "loop". A loop's parts are calls named after its keywords.
    kind: str
    value: str = ""
    parts: tuple["Node", ...] = ()

    def is_a(self, kind: str, *values: str) -> bool:
        return self.kind == kind and self.value in values


def parse_statements(text: str) -> list[Node]:
    """Raises LeftOutError."""
    parser = _Parser(text)
    statements = []
    while parser.next:
        # Like STACK, it needs no semicolon where a statement cannot go on.
        if not parser.take(";"):
            statements.append(parser.expression())
    return statements


def parse_expression(text: str) -> Node:
    parser = _Parser(text)
    parts = [parser.expression()]
    while parser.take(","):
        parts.append(parser.expression())
    if parser.take(";") or not parser.next:
        return Node("call", "ev", tuple(parts)) if parts[1:] else parts[0]
    raise parser.fault()


def names_in(node: Node) -> set[str]:
    own = {node.value} if node.kind in ("name", "call") else set()
    return own.union(*map(names_in, node.parts))


class _Parser:
    def __init__(self, text: str) -> None:
        if len(text) > _LONGEST:
            raise LeftOutError("its Maxima is too long")
        tokens = (token for token in _TOKEN.findall(text) if not token.startswith("/*"))
        self.tokens = [_SPELLINGS.get(token, token) for token in tokens][::-1]
        self.depth = 0

    @property
    def next(self) -> str:
        return self.tokens[-1] if self.tokens else ""

    def take(self, token: str) -> bool:
        is_next = self.next == token
        if is_next:
            self.tokens.pop()
        return is_next

    def fault(self) -> LeftOutError:
        place = " ".join(self.tokens[:-6:-1])[:60]
        return LeftOutError(f"its Maxima cannot be read at `{place or 'the end'}`")

    def expression(self, binding: int = 0) -> Node:
        depth = self.depth
        self.deeper()
        node = self.operand()
        while True:
            if self.take("["):
                node = Node("index", "", (node, *self.listed("]")))
            elif self.take("!"):
                node = Node("call", "factorial", (node,))
            elif _BINDINGS.get(self.next, (0, 0))[0] > binding:
                sign = self.tokens.pop()
                node = Node("operator", sign, (node, self.expression(_BINDINGS[sign][1])))
            else:
                self.depth = depth
                return node
            self.deeper()

    def deeper(self) -> None:
        self.depth += 1
        if self.depth > _DEEPEST:
            raise LeftOutError("its Maxima nests too deeply")

    def listed(self, closer: str) -> tuple[Node, ...]:
        parts: list[Node] = []
        while not self.take(closer):
            if parts and not self.take(","):
                raise self.fault()
            parts.append(self.expression())
        return tuple(parts)

    def operand(self) -> Node:
        token = self.next
        if token in _LOOP_WORDS:
            return self.loop()
        is_word = re.match(r"[%\w]|\.\d", token) and token not in _KEYWORDS
        if not (is_word or (token[1:] and token[0] == '"') or token in (*_PREFIXES, *"([{")):
            raise self.fault()
        self.tokens.pop()
        if token in _PREFIXES:
            return Node("prefix", token, (self.expression(_PREFIXES[token]),))
        if token == "(":
            parts = self.listed(")")
            return parts[0] if len(parts) == 1 else Node("block", "", parts)
        if token == "[":
            return Node("list", "", self.listed("]"))
        if token == "{":
            return Node("set", "", self.listed("}"))
        if token[0] == '"':
            return Node("string", re.sub(r"\\(.)", r"\1", token[1:-1], flags=re.DOTALL))
        if token == "if":
            return self.branches()
        if token[0] in "0123456789.":
            return Node("number", token)
        return Node("call", token, self.listed(")")) if self.take("(") else Node("name", token)

    def branches(self) -> Node:
        condition = self.expression(45)
        if not self.take("then"):
            raise self.fault()
        then = self.expression(25)
        if self.take("elseif"):
            self.deeper()
            return Node("if", "", (condition, then, self.branches()))
        otherwise = self.expression(25) if self.take("else") else Node("name", "false")
        return Node("if", "", (condition, then, otherwise))

    def loop(self) -> Node:
        parts = []
        while self.next in _LOOP_WORDS:
            word = self.tokens.pop()
            parts.append(Node("call", word, (self.expression(25),)))
            if word == "do":
                return Node("loop", "", tuple(parts))
        raise self.fault()
