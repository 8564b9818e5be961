"""An expression's tokens to a tree, by recursive descent. It serves plain text and LaTeX."""

from collections.abc import Callable
from typing import NoReturn

from grader.syntax import calls, tree, units
from grader.syntax.angles import is_in_radians
from grader.syntax.functions import INVERSES, OTHER_SPELLINGS, arity
from grader.syntax.tokens import BRACKET_FUNCTIONS, CLOSERS, Locator, Token, UnreadableError
from grader.syntax.tree import Node
from grader.syntax.vocabulary import HAS_EULER, HAS_IMAGINARY, Vocabulary

_UNITS = frozenset({"unit", "prefix"})
_OPERANDS = _UNITS | {"num", "name", "(", "function", "radical", "pair", "sum", "diff"}
_FACTORIALS = {"!": "factorial", "!!": "factorial2"}
_POSTFIX = frozenset({*_FACTORIALS, "degree", "percent", "^"})
_IN_ANGLE = ("num", "name", "pair", "*", "/")
_MINUS_ONE = tree.neg(tree.ONE)
_FAULTS = {
    "unknown": "unknown_character",
    "in": "inequality",
    "decimal_comma": "decimal_comma",
    "inequality": "inequality",
    "unknown_unit": "unknown_unit",
    "joined_units": "joined_units",
    "=": "misplaced_equals",
    ")": "unopened_bracket",
    ",": "unexpected_comma",
    "!": "repeated_factorial",
    "!!": "repeated_factorial",
}
_NEVER_EXPECTED = ("unknown", "decimal_comma", "unknown_unit", "joined_units")


class Parser:
    def __init__(
        self,
        tokens: list[Token],
        locate: Locator,
        vocabulary: Vocabulary,
        is_latex: bool,
        deepest: int,
    ) -> None:
        self.tokens = tokens
        self.locate = locate
        self.vocabulary = vocabulary
        self.strict = vocabulary.strict and not is_latex
        self.implicit_first = vocabulary.implicit_first
        self.deepest = deepest
        self.at = 0
        self.depth = 0
        self.unresolved = False
        self.names: set[str] = set()
        self.applied: frozenset[str] = frozenset()

    def terms(self) -> Node:
        tokens = self.tokens
        terms = []
        while True:
            if tokens[self.at][0] == "sign":
                minuses, both = self.signs()
                terms.append(self.signed(self.product(), minuses, both))
            else:
                terms.append(self.product())
            if tokens[self.at][0] != "sign":
                return ("add", None, *terms) if len(terms) > 1 else terms[0]

    def signs(self) -> tuple[int, bool]:
        """How many minus signs there are, and whether there is a ±."""
        minuses = 0
        both = False
        while (token := self.tokens[self.at])[0] == "sign":
            minuses += token[1][0]
            both ^= token[1][1]
            self.at += 1
        return minuses, both

    def signed(self, node: Node, minuses: int, both: bool) -> Node:
        if both:
            self.unresolved = True
            node = ("pm", None, node)
        # A form can tell two signs from none. Any more only deepen the tree.
        for _ in range(minuses if minuses < 4 else 2 + minuses % 2):
            node = ("neg", None, node)
        return node

    def product(self) -> Node:
        tokens = self.tokens
        factors = [self.factor()]
        has_phase = False
        while True:
            kind = tokens[self.at][0]
            if kind == "*":
                self.at += 1
                factors.append(self.factor())
            elif kind == "/":
                self.at += 1
                is_unit = tokens[self.at][0] in _UNITS
                below = [self.factor()]
                while is_unit and tokens[self.at][0] in _UNITS:
                    below.append(self.factor())
                while self.implicit_first and (next_kind := tokens[self.at][0]) in _OPERANDS:
                    is_bracket = next_kind == "(" and tokens[self.at][1] not in BRACKET_FUNCTIONS
                    if is_bracket or next_kind in _UNITS:
                        break
                    below.append(self.implicit_factor())
                # 6∠30°/2∠10° divides two phasors, but 1/2∠30° is one.
                if has_phase and tokens[self.at][0] == "angle":
                    below.append(self.phase())
                factors.append(("inv", None, tree.mul(*below)))
            elif kind == "angle" and self.vocabulary.complex_numbers:
                factors.append(self.phase())
                has_phase = True
            elif kind in _OPERANDS:
                factors.append(self.implicit_factor())
            else:
                return ("mul", None, *factors) if len(factors) > 1 else factors[0]

    def phase(self) -> Node:
        """The ∠θ of a phasor, as e^(iθ)."""
        tokens = self.tokens
        self.at += 1
        parts = [self.nested()]
        while tokens[self.at - 1][0] != "degree" and (kind := tokens[self.at][0]) in _IN_ANGLE:
            self.at += kind in ("*", "/")
            parts.append(("inv", None, self.nested()) if kind == "/" else self.nested())
        unit = tokens[self.at][1][1] if tokens[self.at][0] == "unit" else ""
        self.at += unit in ("degree", "radian")
        is_bare = unit != "radian" and not is_in_radians(tree.mul(*parts))
        if unit == "degree" or (is_bare and self.vocabulary.angle == "degrees"):
            parts += calls.DEGREE
        self.names.add(HAS_IMAGINARY)
        return tree.call("exp", tree.mul(tree.IMAGINARY, *parts))

    def implicit_factor(self) -> Node:
        at = self.at
        tokens = self.tokens
        if self.vocabulary.unit_sets and self.starts_unit(at):
            return self.factor()
        after_number = tokens[at - 1][0] == "num" and (at < 2 or tokens[at - 2][0] != "^")
        if tokens[at][0] == "num" and tokens[at - 1][0] == "num":
            if tokens[at + 1][0] == "/" and tokens[at + 2][0] == "num" and tokens[at][2]:
                self.fail("mixed_number", at - 1)
            if after_number or not tokens[at][2]:
                self.fail("missing_star")
        if self.strict:
            self.fail("missing_star")
        node = self.factor()
        if (
            after_number
            and tokens[at][1] == "Rational"
            and tokens[at][0] == "pair"
            and _is_mixed(tokens[at - 1][1], node)
        ):
            self.fail("mixed_number", at - 1)
        return node

    def starts_unit(self, at: int) -> bool:
        """Whether a unit starts here, perhaps in brackets or after `1/`."""
        tokens = self.tokens
        while tokens[at][0] in ("(", "pair"):
            at += 1
        if tokens[at][3] == "1" and tokens[at + 1][0] == "/":
            return self.starts_unit(at + 2)
        return tokens[at][0] in _UNITS

    def factor(self) -> Node:
        """One operand, with its signs and whatever is written after it."""
        kind, value, _, _ = self.tokens[self.at]
        node: Node = value
        if kind == "num":
            self.at += 1
        elif kind == "name":
            node = self.name(node)
        elif kind == "sign":
            minuses, both = self.signs()
            return self.signed(self.factor(), minuses, both)
        else:
            node = self.compound(kind)
        return self.postfix(node) if self.tokens[self.at][0] in _POSTFIX else node

    def name(self, node: Node) -> Node:
        tokens = self.tokens
        self.at += 1
        if node[0] != "sym":
            self.names.update([f"#{node[1]}"] if node[0] == "const" else tree.symbols(node))
            self.unresolved |= node is tree.INFINITY or node[0] != "const"
            return node
        while tokens[self.at][0] == "prime":
            node = ("sym", f"{node[1]}'")
            self.at += 1
        self.names.add(node[1])
        if tokens[self.at][1] != "(" or not (self.strict or node[1] in self.vocabulary.functions):
            return node
        arguments = self.bracketed(several=True)
        self.applied |= {node[1]}
        return ("fn", (node[1], (0,) * len(arguments)), *arguments)

    def postfix(self, node: Node) -> Node:
        kind = self.tokens[self.at][0]
        if kind in _FACTORIALS:
            node = ("call", _FACTORIALS[kind], node)
        elif kind == "degree":
            node = tree.mul(node, *calls.DEGREE)
        elif kind == "percent":
            # To a programmer, 7 % 3 is a remainder.
            if self.tokens[self.at + 1][0] == "num":
                self.unexpected()
            node = tree.div(node, ("num", 100, 1))
        self.at += kind != "^"
        if self.tokens[self.at][0] != "^":
            return node
        is_unit = bool(self.vocabulary.unit_sets) and tree.has(node, "unit")
        return ("pow", None, node, self.exponent(is_unit))

    def exponent(self, of_unit: bool = False) -> Node:
        is_caret = self.strict and self.tokens[self.at][3] != "**"
        if is_caret and not of_unit and not self.vocabulary.allows_caret:
            self.fail("caret")
        self.at += 1
        return self.nested()

    def nested(self) -> Node:
        """A factor that deepens the tree, with or without a bracket to count it."""
        at = self.at
        while self.tokens[at][0] == "sign":
            at += 1
        levels = 0 if self.tokens[at][0] == "(" else 1
        self.descend(levels)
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
        start = self.at
        value = self.tokens[self.at][1]
        self.at += 1
        if kind == "unit":
            if scale := units.temperature(self.tokens[start], self.tokens[self.at]):
                self.at += 1
            return scale or ("unit", *value[1:])
        if kind == "prefix":
            self.at += self.tokens[self.at][0] == "*"
            if self.tokens[self.at][0] != "unit":
                self.missing()
            return ("unit", self.compound("unit")[1], value)
        if kind == "pair":
            arguments = [self.group(), self.group()]
            return self.call(value, arguments[::-1] if value == "root" else arguments, start)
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

    def bracketed(
        self,
        several: bool,
        ranged: bool = False,
        any_bracket: bool = False,
        entry: Callable[[], Node] | None = None,
    ) -> list[Node]:
        tokens = self.tokens
        start = self.at
        opener = tokens[start][1]
        if tokens[start][0] != "(":
            self.missing()
        if self.strict and opener in "[{" and not any_bracket:
            self.fail("round_brackets")
        if self.depth >= self.deepest:
            self.fail("too_deep", limit=self.deepest)
        self.depth += 1
        self.at += 1
        entry = entry or self.terms
        nodes = [entry()]
        while several and tokens[self.at][0] == ",":
            self.at += 1
            if ranged and tokens[self.at][0] == "(":
                nodes += self.range(any_bracket)
            else:
                nodes.append(entry())
        if tokens[self.at][0] == "end":
            self.fail("unclosed_bracket", start)
        if tokens[self.at][1] != CLOSERS[opener]:
            self.unexpected()
        self.depth -= 1
        self.at += 1
        return nodes

    def range(self, any_bracket: bool) -> list[Node]:
        """A range such as `(k, 1, n)`, or else an argument that merely starts with a bracket."""
        start = self.at
        nodes = self.bracketed(several=True, any_bracket=any_bracket)
        if self.tokens[self.at][0] in (",", ")", "end") or nodes[1:]:
            return nodes
        self.descend(self.deepest // 4)  # Reading it again doubles the work at each level.
        self.at = start
        nodes = [self.terms()]
        self.depth -= self.deepest // 4
        return nodes

    def function(self) -> Node:
        tokens = self.tokens
        start = self.at
        kind, name, _, spelling = tokens[start]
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
                name = INVERSES[name]
                exponent = None
        if tokens[self.at][0] == "(" and tokens[self.at][1] not in BRACKET_FUNCTIONS:
            # Mathematica's square brackets, in which a base or an abscissa comes first.
            square = tokens[self.at][1] == "[" and (
                spelling in OTHER_SPELLINGS or spelling.istitle()
            )
            arguments = self.bracketed(True, name in ("sum", "diff", "integrate"), square)
            if square and name in ("log", "atan") and len(arguments) == 2:
                name = name.replace("atan", "atan2")
                arguments = arguments[::-1]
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
        begins_with_root = self.is_root(self.at) and not is_radical
        factors = [self.nested()]
        if (
            first in ("name", "pair", "sign")
            or (first == "num" and not is_radical)
            or begins_with_root
        ):
            self.descend(1)
            while not tokens[self.at][2] and (
                tokens[self.at][0] in ("num", "name", "pair")
                or (tokens[self.at][0] == "radical" and not is_radical)
            ):
                factors.append(self.implicit_factor())
            if tokens[self.at][1] == ("unit", "degree", 0):
                factors.append(self.factor())
            # Nobody means sin(2) times something by sin 2(x + 1).
            is_angle = tokens[function][1] in INVERSES and tokens[self.at][1] == "("
            if is_angle and not tokens[self.at][2] and not tree.symbols(tree.mul(*factors)):
                factors.append(self.implicit_factor())
            self.depth -= 1
        return tree.mul(*factors)

    def is_root(self, at: int) -> bool:
        return self.tokens[at][1] in ("sqrt", "cbrt")

    def call(self, name: str, arguments: list[Node], start: int) -> Node:
        node = calls.call(name, arguments)
        self.unresolved |= name in calls.NEED_RESOLVING
        if node and node[0] == "fn":
            self.applied |= {name}
        if name == "exp":
            self.names.add(HAS_EULER)
        if node is None or (node[0] == "antiderivative" and not self.vocabulary.may_integrate):
            _, most, usage = arity(name)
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
        if kind in _NEVER_EXPECTED or (kind == ")" and self.at == 0):
            self.unexpected()
        if kind in ("end", ")") and self.at:
            self.at -= 1
            if kind == "end" and self.tokens[self.at][0] == "(":
                self.fail("unclosed_bracket")
        self.fail("misplaced_equals" if kind == "=" and self.at else "missing_operand")

    def unexpected(self) -> NoReturn:
        if self.is_decimal_comma(self.at):
            self.fail("decimal_comma")
        kind, value, _, _ = self.tokens[self.at]
        if kind == "unknown_unit":
            self.fail(kind, sets=", ".join(sorted(self.vocabulary.unit_sets)))
        if kind == "joined_units":
            self.fail(kind, apart=value)
        self.fail(_FAULTS.get(kind, "unknown_character"))

    def fail(self, code: str, at: int | None = None, **details: object) -> NoReturn:
        at = self.at if at is None else at
        raise UnreadableError(code, self.locate(at), self.tokens[at][3], **details)


def _is_mixed(whole: Node, fraction: Node) -> bool:
    if fraction[0] != "mul" or len(fraction) != 4:
        return False
    top = fraction[2]
    bottom = fraction[3][2]
    integers = all(node[0] == "num" and node[2] == 1 for node in (whole, top, bottom))
    return integers and top[1] < bottom[1]
