"""A formula's cells, each an expression in the students' numbers."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property, reduce

from grader.classroom.mistakes import steps
from grader.classroom.mistakes.building import UnsuitedError, applied, as_node, minus, whole
from grader.classroom.mistakes.calculus import Calculus
from grader.classroom.mistakes.responses import WrongResponse
from grader.classroom.mistakes.values import is_numeric
from grader.classroom.mistakes.working import Working
from grader.language.values import AlgebraError, Value, cells_of, each_cell, is_expression, shape_of
from grader.syntax import tree
from grader.syntax.tree import Node

_MOST_REMEMBERED = 20_000
_RESPONSES_LOOKED_AT = 12
_LARGEST_CELL = 3000


class CostlyError(UnsuitedError):
    """The formula needs the teacher's language, once for each student."""


class Cells:
    """What cannot be worked by hand stays whole, as a part that each student has a value for."""

    def __init__(self, working: Working, responses: Sequence[WrongResponse]) -> None:
        self.working = working
        self._responses = responses[:_RESPONSES_LOOKED_AT]
        self._known: dict[Node, Value] = {}
        # The symbols in each whole part's values.
        self.wholes: dict[Node, set[str]] = {}
        self._shapes: dict[Node, Value] = {}
        self.takes_new_wholes = True

    def of(self, node: Node) -> Value:
        """Raises UnsuitedError."""
        if (found := self._known.get(node)) is None:
            if len(self._known) > _MOST_REMEMBERED:
                self._known.clear()
            try:
                found = self._known[node] = self._of(node)
            except (AlgebraError, LookupError, TypeError, ValueError):
                raise UnsuitedError from None
        return found

    def _of(self, node: Node) -> Value:
        kind = node[0]
        if kind == "sym" and node[1] in self.working.given:
            return self._whole(node)
        if node in self._shapes:
            return self._shapes[node]
        if kind in tree.LEAVES or node in self.wholes:
            return node
        if kind == "apply":
            return self._applied(node)
        if kind not in ("array", "index", "pm", *tree.STATEMENTS) and not is_numeric(node):
            return self._whole(node)
        parts = list(map(self.of, node[2:]))
        if kind == "array":
            return parts
        if kind == "index":
            return self._indexed(node, parts)
        if not any(isinstance(part, list) for part in parts):
            return (*node[:2], *parts)
        return self._of_arrays(node, parts)

    def _indexed(self, node: Node, parts: list[Value]) -> Value:
        value, *positions = parts
        for position in map(whole, positions):
            if position is None or position < 1 or not isinstance(value, list):
                return self._whole(node)
            value = value[position - 1]
        return value

    def _of_arrays(self, node: Node, parts: list[Value]) -> Value:
        kind, name = node[:2]
        if kind == "add":
            if len({len(steps.as_vector(part)) for part in parts}) > 1:
                raise UnsuitedError
            sums = map(tree.add, *map(cells_of, parts))
            return each_cell(lambda _: next(sums), parts[0])
        if kind == "mul":
            return reduce(steps.matrix_product, parts)
        if kind == "neg":
            return each_cell(minus, parts[0])
        if kind == "call" and name in ("re", "im", "conjugate"):
            return each_cell(lambda cell: (kind, name, cell), parts[0])
        if kind != "pow" or isinstance(parts[1], list):
            raise UnsuitedError
        if (n := whole(parts[1])) is None or not 0 < abs(n) <= 4:
            return self._whole(node)
        base = self.of(applied("inverse", node[2])) if n < 0 else steps.as_matrix(parts[0], True)
        return reduce(steps.matrix_product, [base] * abs(n))

    def _applied(self, node: Node) -> Value:
        try:
            return self.of(self.by_hand(node))
        except CostlyError:
            raise
        except UnsuitedError:
            pass
        if is_numeric(node):
            parts = list(map(self.of, node[2:]))
            if not any(isinstance(part, list) for part in parts):
                return (*node[:2], *parts)
        return self._whole(node)

    def by_hand(self, node: Node) -> Node:
        """One step of working out a function. Raises UnsuitedError."""
        if node[1] not in ("diff", "integrate"):
            return steps.by_hand(node[1], map(self.of, node[2:]))

        calculus = self.calculus(node)
        value = self.of(node[2])
        if node[1] == "integrate":
            value = each_cell(calculus.integral, value)
            if len(node) == 6:
                low, high = self.of(node[4]), self.of(node[5])
                value = each_cell(lambda cell: calculus.between(cell, low, high), value)
            return as_node(value)

        if node[4:] and node[4][0] == "sym" and node[4][1] not in self.working.given:
            return applied("diff", node[:4], *node[4:])

        order = steps.count_of(node[4]) if node[4:] else 1
        for _ in range(order):
            value = each_cell(calculus.derivative, value)
            if tree.size(as_node(value)) > _LARGEST_CELL:
                raise UnsuitedError
        if as_node(value) == node[:4]:
            raise UnsuitedError
        return as_node(value)

    def calculus(self, node: Node) -> Calculus:
        """For a derivative or an integral."""
        if len(node) < 4 or node[3][0] != "sym" or node[3][1] in self.working.given:
            raise UnsuitedError
        return Calculus(node[3], lambda part: node[3][1] in self.symbols(part))

    def symbols(self, cell: Node) -> set[str]:
        """Those that stay in a student's value of it."""
        if (known := self.wholes.get(cell)) is not None:
            return known
        if cell[0] == "sym":
            return {cell[1]}
        return set().union(*map(self.symbols, tree.children(cell)))

    @cached_property
    def answers_symbols(self) -> list[Node]:
        names = self.symbols(as_node(self.of(self.working.formula)))
        return [("sym", name) for name in sorted(names)[:3]]

    def keep_whole(self, node: Node) -> None:
        """For a function that does not come out right by hand."""
        self._whole(node)
        self._known.clear()

    def _whole(self, node: Node) -> Value:
        if node in self._shapes:
            return self._shapes[node]
        if not self.takes_new_wholes and node[0] != "sym":
            raise CostlyError
        values = []
        for response in self._responses:
            with suppress(UnsuitedError):
                values.append(self.working.value_for(response, node))
        expressions = [cell for cell in cells_of(values) if isinstance(cell, tuple)]
        # A list whose length varies can only be handed whole to a function.
        if not expressions or len(set(map(shape_of, values))) > 1:
            raise UnsuitedError
        symbols = set().union(*map(tree.symbols, expressions))
        self._shapes[node] = self._parts(node, values[0], (), symbols)
        return self._shapes[node]

    def _parts(self, node: Node, value: Value, path: tuple[Node, ...], symbols: set[str]) -> Value:
        is_set = isinstance(value, tuple) and value[0] == "set"
        if isinstance(value, list) or is_set:
            entries = enumerate(value[2:] if is_set else value, 1)
            parts = [
                self._parts(node, each, (*path, tree.number(k)), symbols) for k, each in entries
            ]
            return ("set", None, *map(as_node, parts)) if is_set else parts
        if not isinstance(value, tuple) or not is_expression(value):
            raise UnsuitedError
        part = ("index", None, node, *path) if path else node
        self.wholes[part] = symbols
        return part
