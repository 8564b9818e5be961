"""The grammar of a whole cell: equations and their solutions, sets, inequalities and intervals."""

from collections.abc import Sequence

from grader.syntax import tree
from grader.syntax.parser import Parser
from grader.syntax.tokens import Token
from grader.syntax.tree import Node
from grader.syntax.vocabulary import Wanted

_DEPTHS = {"(": 1, ")": -1}
_WHOLE_LINE: Node = ("interval", ("<", "<"), tree.neg(tree.INFINITY), tree.INFINITY)


def bracket_at(tokens: Sequence[Token], first: int) -> tuple[int, list[int]]:
    """Where the bracket at `first` closes, and its own commas."""
    depth = 0
    commas = []
    for index in range(first, len(tokens)):
        depth += _DEPTHS.get(tokens[index][0], 0)
        if depth == 1 and tokens[index][0] == ",":
            commas.append(index)
        if depth == 0:
            break
    return index, commas


def with_variable(node: Node, variable: Node) -> Node:
    """Each interval as the inequality that puts the variable in it."""
    if node[0] == "interval":
        return _between(variable, node[1], *node[2:])
    if node[0] in ("and", "or"):
        return (*node[:2], *(with_variable(part, variable) for part in node[2:]))
    return node


def _between(variable: Node, signs: tuple[str, str], low: Node, high: Node) -> Node:
    if low == tree.neg(tree.INFINITY) and high != tree.INFINITY:
        return ("chain", signs[1:], variable, high)
    if high == tree.INFINITY and low != tree.neg(tree.INFINITY):
        return ("chain", signs[:1], low, variable)
    return ("chain", signs, low, variable, high)


def _joined(word: str, parts: list[Node]) -> Node:
    return (word, None, *parts) if parts[1:] else parts[0]


class CellParser(Parser):
    # That of `x ∈ ...`.
    variable: Node | None = None

    def cell(self, start: int, is_compound: bool) -> Node:
        """`is_compound` may be false only if there is at most one `=`, and nothing joined."""
        self.at = start
        if is_compound or self.tokens[start][3] in ("{", "∅"):
            node = self.alternatives()
            node = with_variable(node, self.variable) if self.variable else node
        else:
            node = self.terms()
            if self.tokens[self.at][0] == "=":
                self.at += 1
                node = ("eq", None, node, self.terms())
        if self.tokens[self.at][0] != "end":
            self.unexpected()
        return node

    @property
    def wants(self) -> Wanted:
        return self.vocabulary.context.wants

    def alternatives(self) -> Node:
        start = self.at
        parts = [self.conjunction()]
        while self.is_union(self.at) or self.is_listing(parts[0]):
            self.at += 1
            parts.append(self.conjunction())
        if not parts[1:]:
            return ("set", None, *parts) if parts[0][0] == "point" else parts[0]
        if any(part[0] in tree.INEQUALITIES for part in parts):
            return _joined("or", [self.as_condition(part, start) for part in parts])
        return self.solutions(parts, start)

    def is_union(self, at: int) -> bool:
        kind, _, _, spelling = self.tokens[at]
        after_bracket = self.tokens[at - 1][0] in ("(", ")")
        is_letter = spelling in ("U", "u") and after_bracket and self.tokens[at + 1][0] in "()"
        return kind == "or" or is_letter

    def is_listing(self, first: Node) -> bool:
        """Whether a comma here parts solutions or members, as in `x = 2, x = -2`."""
        if first[0] == "point":
            return self.tokens[self.at][0] in (",", "and")
        is_wanted = self.wants is Wanted.SET or (self.wants is Wanted.EQUATION and first[0] == "eq")
        return is_wanted and self.tokens[self.at][0] == "," and not self.is_decimal_comma(self.at)

    def solutions(self, parts: list[Node], start: int) -> Node:
        first = parts[0]
        if all(part[0] != "eq" for part in parts):
            members = (part[2:] if part[0] == "set" else (part,) for part in parts)
            return ("set", None, *(member for some in members for member in some))
        if first[0] != "eq" or any(part[0] in tree.STATEMENTS - {"eq"} for part in parts):
            self.fail("joined_equations", start)
        # In `x = 2 or -2`, the second shares the first's left side.
        equations = [part if part[0] == "eq" else ("eq", None, first[2], part) for part in parts]
        is_listed = self.tokens[_first_outside_brackets(self.tokens, start, (",", "or"))][0] == ","
        if is_listed and any(each[2] != first[2] for each in equations):
            self.fail("joined_equations", start)  # `x = 1, y = 2` is one solution.
        return ("solutions", None, *equations)

    def as_condition(self, node: Node, start: int) -> Node:
        if node[0] == "eq":
            return ("chain", ("=",), *node[2:])
        if node[0] == "solutions":
            return _joined("or", [self.as_condition(part, start) for part in node[2:]])
        if node[0] == "set" and node[2:] and not tree.has(node, "point"):
            return _joined("or", [("interval", ("<=", "<="), each, each) for each in node[2:]])
        if node[0] not in tree.INEQUALITIES:
            self.fail("inequality", start)
        return node

    def conjunction(self) -> Node:
        start = self.at
        parts = [self.clause()]
        while self.tokens[self.at][0] == "and" and parts[0][0] != "point":
            self.at += 1
            parts.append(self.clause())
        if not parts[1:]:
            return parts[0]
        if not any(part[0] in tree.INEQUALITIES for part in parts):
            self.fail("joined_equations", start)
        return _joined("and", [self.as_condition(part, start) for part in parts])

    def clause(self) -> Node:
        tokens = self.tokens
        start = self.at
        if region := self.interval() or self.whole_line():
            return self.without_points(region)
        if self.wants is Wanted.POINTS and self.is_point():
            return self.member()
        if tokens[start][3] in ("{", "∅") and (found := self.braces()):
            return found
        if tokens[start][0] == "(" and self.holds_relation(start):
            return self.closed(start, start + 1)
        return self.comparison()

    def holds_relation(self, start: int) -> bool:
        inside = self.tokens[start : bracket_at(self.tokens, start)[0]]
        return any(token[0] in ("inequality", "in", "or") for token in inside)

    def closed(self, opener: int, start: int) -> Node:
        """The statement from `start` to the end of a bracket."""
        self.descend(1)
        self.at = start
        node = self.alternatives()
        if self.tokens[self.at][0] != ")":
            self.fail("unclosed_bracket", opener)
        self.at += 1
        self.depth -= 1
        return node

    def comparison(self) -> Node:
        tokens = self.tokens
        first = self.terms()
        if tokens[self.at][0] == "in":
            return self.membership(first)
        if tokens[self.at][0] == "=":
            self.at += 1
            return ("eq", None, first, self.terms())
        sides = [first]
        operators = []
        while tokens[self.at][0] == "inequality":
            operators.append(tokens[self.at][1])
            self.at += 1
            sides.append(self.terms())
        return ("chain", tuple(operators), *sides) if operators else first

    def membership(self, variable: Node) -> Node:
        start = self.at
        if variable[0] != "sym" or self.variable not in (None, variable):
            self.fail("inequality")
        self.variable = variable
        self.at += 1
        if region := self.interval() or self.whole_line():
            return self.without_points(region)
        listed = self.braces()
        if not listed or listed[0] != "set" or not listed[2:] or tree.has(listed, "point"):
            self.fail("inequality", start)
        return _joined("solutions", [("eq", None, variable, each) for each in listed[2:]])

    def braces(self) -> Node | None:
        """A set, or the condition of `{x : x > 0}`. None if the braces are only brackets."""
        tokens = self.tokens
        start = self.at
        if tokens[start][3] not in ("{", "∅"):
            return None
        end, commas = bracket_at(tokens, start)
        if tokens[end][0] == "end" or not self.ends_clause(end + 1):
            return None
        if tokens[start][0] == "empty" or (end == start + 1 and tokens[end][1] == "}"):
            self.at = end + 1
            return ("set", None)
        colon = _first_outside_brackets(tokens, start + 1, ("such that",))
        if tokens[colon][0] == "such that":
            return self.closed(start, colon + 1)

        self.at += 1
        has_point = self.is_point()
        self.at = start
        # TeX's own braces show nothing.
        is_set = self.strict or self.wants is Wanted.SET or self.is_in_statement(start, end)
        if not (commas or has_point or (is_set and tokens[start][1] == "{")):
            return None
        if self.holds_relation(start):
            return None
        members = self.bracketed(several=True, any_bracket=True, entry=self.member)
        return ("set", None, *members)

    def is_in_statement(self, start: int, end: int) -> bool:
        is_after = start and (self.is_union(start - 1) or self.tokens[start - 1][0] == "in")
        return bool(is_after or self.is_union(end + 1))

    def ends_clause(self, at: int) -> bool:
        return self.tokens[at][0] in ("end", "and") or self.is_union(at)

    def is_point(self) -> bool:
        if self.tokens[self.at][1] != "(":
            return False
        end, commas = bracket_at(self.tokens, self.at)
        return bool(commas) and self.tokens[end][0] == ")"

    def member(self) -> Node:
        return ("point", None, *self.bracketed(several=True)) if self.is_point() else self.terms()

    def whole_line(self) -> Node | None:
        """ℝ, which reaches the parser as R."""
        tokens = self.tokens
        at = self.at
        if tokens[at][3] != "R" or not (self.variable or self.wants is Wanted.INEQUALITY):
            return None
        is_symbol = "R" in self.vocabulary.context.names and not self.variable
        if is_symbol or not (self.ends_clause(at + 1) or self.is_removal(at + 1)):
            return None
        self.at += 1
        return _WHOLE_LINE

    def is_removal(self, at: int) -> bool:
        return self.tokens[at][3] in ("\\", "∖", "-") and self.tokens[at + 1][1] == "{"

    def without_points(self, region: Node) -> Node:
        parts = [region]
        if self.is_removal(self.at):
            self.at += 1
            for point in self.bracketed(several=True, any_bracket=True):
                below = (*_WHOLE_LINE[:3], point)
                above = (*_WHOLE_LINE[:2], point, tree.INFINITY)
                parts.append(("or", None, below, above))
        return _joined("and", parts[1:] if region is _WHOLE_LINE and parts[1:] else parts)

    def interval(self) -> Node | None:
        tokens = self.tokens
        start = self.at
        if self.wants is Wanted.POINTS or (places := self.interval_at(start)) is None:
            return None
        comma, end = places
        opener, closer = tokens[start][1], tokens[end][1]
        is_wanted = self.variable or self.wants is Wanted.INEQUALITY
        if opener + closer in ("()", "[]") and not (is_wanted or self.is_in_statement(start, end)):
            return None
        # Or the `[` of `[0, 2[` would begin a factor.
        tokens[end] = (")", *tokens[end][1:])
        ends = []
        for first, last in ((start, comma), (comma, end)):
            self.at = first + 1
            ends.append(self.terms())
            if self.at != last:
                self.unexpected()
        self.at += 1
        return ("interval", ("<=" if opener == "[" else "<", "<=" if closer == "]" else "<"), *ends)

    def interval_at(self, start: int) -> tuple[int, int] | None:
        """The places of its comma and its closing bracket, if one starts here."""
        tokens = self.tokens
        if tokens[start][1] not in ("(", "[", "]"):
            return None
        depth = 0
        commas: list[int] = []
        semicolons: list[int] = []
        for at in range(start + 1, len(tokens) - 1):
            kind, value, _, spelling = tokens[at]
            is_last = self.ends_clause(at + 1) or self.is_removal(at + 1)
            if depth == 0 and (kind == ")" or (value == "[" and is_last)):
                separators = semicolons or commas
                is_interval = is_last and len(separators) == 1 and value in (")", "]", "[")
                return (separators[0], at) if is_interval else None
            if depth == 0 and spelling in (",", ";"):
                (commas if kind == "," else semicolons).append(at)
            depth += _DEPTHS.get(kind, 0)
        return None


def _first_outside_brackets(tokens: Sequence[Token], start: int, kinds: tuple[str, ...]) -> int:
    """The first token of these kinds that is in no further bracket, or else where to stop."""
    depth = 0
    for at in range(start, len(tokens)):
        depth += _DEPTHS.get(tokens[at][0], 0)
        if depth < 0 or (depth == 0 and tokens[at][0] in kinds):
            break
    return at
