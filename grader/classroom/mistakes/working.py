"""The teacher's working as one formula in the variables that differ between students."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any

from grader.classroom.mistakes.building import UnsuitedError, applied, as_node, times
from grader.classroom.mistakes.responses import WrongResponse
from grader.classroom.mistakes.wrongs import given_variables
from grader.compare.verdict import TooLargeError
from grader.language.values import AlgebraError, Definition, NotGivenError, Value, cells_of
from grader.question.variables import NO_VARIABLES, UnreadableValueError, bare_name
from grader.syntax import tree
from grader.syntax.cell import Parsed
from grader.syntax.printing import ATOM, Text
from grader.syntax.shapes import Texts, fill
from grader.syntax.tree import ONE, Node

FAILURES = (AlgebraError, TooLargeError, NotGivenError)
# A larger variable stays a name.
_LARGEST_PUT_IN = 300


class _Source(Text):
    """As text of the teacher's language."""

    def __init__(self, imaginary: str) -> None:
        self.imaginary = imaginary

    def operand(self, node: Node) -> str:
        kind, name = node[:2]
        if node == tree.IMAGINARY:
            return self.imaginary
        if kind == "apply":
            return f"{name}{self.listed(node[2:])}"
        if kind == "array":
            return f"[{', '.join(map(self.show, node[2:]))}]"
        if kind == "index":
            return f"{self.tight(node[2], ATOM)}[{', '.join(map(self.show, node[3:]))}]"
        if kind == "not":
            return f"(not {self.show(node[2])})"
        return super().operand(node)


class Working:
    """Raises UnsuitedError if the answer is no formula."""

    def __init__(self, responses: Sequence[WrongResponse]) -> None:
        self.first = responses[0]
        answer = self.first.answer
        given = given_variables(self.first.wrong)
        self.params = answer.cells[0].scheme.params
        self._variables = answer.variables
        self._reader = answer.cells[0].scheme.language.teachers_reader(answer.variables.names)
        others = [given_variables(response.wrong) for response in responses]
        # Each is drawn, or is a plain number. The rest are put in wherever they are used.
        self.given: set[str] = set()
        self._definitions: dict[str, Node] = {}
        for name, written in given.items():
            is_shared = all(other.get(name) == written for other in others)
            if "(" not in name:
                self._define(bare_name(name), written if is_shared else None)
        self.formula = _without_units(self._read(self.first.wrong.request["answer"]))

    @property
    def is_measured(self) -> bool:
        """Whether its numbers may have units, even if the answer is typed with none."""
        params = self.params
        return bool(params.physical_quantity or params.rtol or params.atol or params.has_precision)

    def _define(self, name: str, written: object) -> None:
        with suppress(UnsuitedError):
            formula = ONE if written is None else self._read(written)
            is_worked = tree.symbols(formula) or formula[0] == "array"
            if is_worked and tree.size(formula) <= _LARGEST_PUT_IN:
                self._definitions[name] = formula
                return
        self.given.add(name)

    def _read(self, written: object) -> Node:
        if isinstance(written, list):
            return as_node(list(map(self._read, written)))
        try:
            parsed = self._variables.as_formula(str(written), self._reader).tree
        except UnreadableValueError:
            # Such as `[1 2; 3 4]` in a spelling that only arrays have.
            texts = self._variables.understand(str(written), self._reader)
            if not isinstance(texts, Texts) or texts.shape is None:
                raise UnsuitedError from None
            return as_node(fill(texts.shape, map(self._read, texts.cells)))
        return tree.rebuild(parsed, self._put_in)

    def _put_in(self, node: Node) -> Node:
        kind, name = node[:2]
        if kind == "sym" and name[-1] == "'" and name[:-1] in self._variables.arrays:
            return applied("transpose", self._put_in(("sym", name[:-1])))
        if kind == "sym":
            return self._definitions.get(name, node)
        if kind == "pow" and node[3] == ("sym", "T") and "T" not in self._variables.names:
            return applied("transpose", node[2])
        if kind == "diff":
            return applied("diff", node[2], ("sym", name))
        return self._called(name[0], name[1], node[2:]) if kind == "own" else node

    def _called(self, name: str, primes: int, arguments: Sequence[Node]) -> Node:
        function = self._variables.values[name]
        if not isinstance(function, Definition) or len(function.parameters) != len(arguments):
            raise UnsuitedError
        # Under names that no variable or argument can have.
        held = [f"{each} " for each in function.parameters]
        renaming = {each: ("sym", f"{each} ") for each in function.parameters}
        body = tree.rebuild(tree.substitute(function.body, renaming), self._put_in)
        if not primes:
            return tree.substitute(body, dict(zip(held, arguments, strict=True)))
        x = ("sym", function.parameters[0])
        derivative = applied("diff", tree.substitute(body, {held[0]: x}), x, tree.number(primes))
        return applied("subs", derivative, x, arguments[0])

    def value_for(self, response: WrongResponse, node: Node) -> Value:
        """By the teacher's language. Raises UnsuitedError."""
        variables = response.answer.variables
        try:
            if node[0] == "sym":
                return variables.values[node[1]]
            parsed = Parsed.of(node)._replace(names=variables.names)
            return variables.evaluated(parsed, self._reader)
        except (*FAILURES, LookupError, TypeError, ValueError):
            raise UnsuitedError from None

    @cached_property
    def worked_out(self) -> Node | None:
        return self._with_letters(self.formula)

    def collected(self, formula: Node) -> Node | None:
        """With like terms put together. One that calls a function says more as it is."""
        is_plain = not tree.has(formula, "apply")
        return self._with_letters(applied("collect", formula)) if is_plain else None

    def _with_letters(self, formula: Node) -> Node | None:
        """Worked out with letters for the numbers, if that can be done."""
        if not self.given.isdisjoint(self._variables.arrays):
            return None
        with suppress(*FAILURES):
            value = NO_VARIABLES.evaluated(Parsed.of(formula), self._reader)
            if sum(map(tree.size, cells_of(value))) <= _LARGEST_PUT_IN:
                return as_node(value)
        return None

    def text(self, node: Node) -> str:
        """With the teacher's own names, wherever a variable's formula stands whole."""
        text = _Source("I" if self.params.complex_numbers else "%i").show(self._named(node))
        is_relaxed = not self.params.strict_syntax or self.params.full_language
        return text.replace("**", "^") if is_relaxed else text

    def _named(self, node: Node) -> Node:
        if node[0] in tree.LEAVES:
            return node
        name = next((name for name, own in self._definitions.items() if own == node), None)
        return ("sym", name) if name else (*node[:2], *map(self._named, node[2:]))

    def as_answer(self, node: Node, cells: Value) -> Any:
        """As a case's `answer`. `cells` are the formula's."""
        quantities = [cell.reading.quantity for cell in self.first.answer.cells]
        if any(quantities) and len(quantities) == len(cells_of(cells)):
            units = (tree.mul(*each.unit.factors()) if each else ONE for each in quantities)
            texts = (
                self.text(cell) if unit == ONE else f"({self.text(cell)}) {self.text(unit)}"
                for cell, unit in zip(cells_of(cells), units, strict=True)
            )
            return fill(self.first.answer.shape, texts)
        return self._nested(node)

    def _nested(self, node: Node) -> Any:
        is_literal = node[0] == "array" and self._named(node)[0] == "array"
        return list(map(self._nested, node[2:])) if is_literal else self.text(node)


def _without_units(node: Node) -> Node:
    """A response is compared in the answer's unit."""
    if node[0] in tree.LEAVES:
        return node
    if node[0] == "mul" and any(map(_is_a_unit, node[2:])):
        return times(*(_without_units(each) for each in node[2:] if not _is_a_unit(each)))
    return (*node[:2], *map(_without_units, node[2:]))


def _is_a_unit(node: Node) -> bool:
    if node[0] in ("pow", "inv"):
        return _is_a_unit(node[2])
    return node[0] == "unit" or (node[0] == "mul" and all(map(_is_a_unit, node[2:])))
