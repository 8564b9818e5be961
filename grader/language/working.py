"""Works out an expression of the teacher's language, within a budget of steps."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

from grader.compare.equality import Prover
from grader.compare.exact.derivatives import without_derivatives
from grader.compare.verdict import Budget
from grader.language import arithmetic
from grader.language.conditions import compare
from grader.language.table import FUNCTIONS
from grader.language.values import (
    AlgebraError,
    Definition,
    MisfitError,
    NotGivenError,
    SingularError,
    Value,
    as_source,
    bounded,
    cells_of,
    each_cell,
    is_expression,
    is_kind,
    truth,
)
from grader.limits import Limits
from grader.syntax import calls, tree
from grader.syntax.functions import ARRAY_FUNCTIONS
from grader.syntax.tidying import power_of_value, tidy
from grader.syntax.tree import Node
from grader.syntax.vocabulary import Vocabulary

# Functions that a response may use too, with the names that their trees have.
SHARED = {"max": "Max", "min": "Min", "mod": "Mod"}
SHARED |= {name: name for name in ("floor", "ceiling", "diff", "integrate", "sum")}
_CALL_STEPS = 10

# Gives a whole number below its argument.
Random = Callable[[int], int]


@dataclass(frozen=True)
class Worker:
    """Raises AlgebraError, and TooLargeError past the prover's budget."""

    values: Mapping[str, Value]
    prover: Prover
    vocabulary: Vocabulary
    limits: Limits
    # The parameters that say how a text is read, as written. `matches` puts them in its request.
    reading_params: Mapping[str, object]
    # None where nothing may be drawn.
    random: Random | None = None
    # If it is set, a condition may have no other symbols.
    allowed_symbols: frozenset[str] | None = None

    @property
    def budget(self) -> Budget:
        return self.prover.budget

    def given(self, values: Mapping[str, Value]) -> "Worker":
        return replace(self, values={**self.values, **values})

    def value(self, node: Node) -> Value:
        try:
            value = self._value(node)
        except ZeroDivisionError:
            raise SingularError("it divides by zero") from None
        if isinstance(value, Definition):
            raise AlgebraError("a function of yours needs its brackets, as in `f(x)`")
        return self._settled(value)

    def _settled(self, value: Value) -> Value:
        if isinstance(value, list):
            cells = cells_of(value)
            if len(cells) > self.limits.cells:
                raise AlgebraError(f"it is over the limit of {self.limits.cells:,} cells")
            self.budget.spend(len(cells))
        return each_cell(lambda cell: tidy(bounded(cell)), value)

    def _value(self, node: Node) -> Value:
        kind, name = node[:2]
        if kind == "sym":
            if name[-1] == "'" and isinstance(self.values.get(name[:-1]), list):
                return arithmetic.transposed(self.values[name[:-1]])
            return self._named(name) if name in self.values else node
        if kind in tree.LEAVES:
            return node
        self.budget.spend(len(node) - 2)
        if kind == "apply":
            return self._apply(name, node[2:])
        if kind == "own":
            return self.call(self.values[name[0]], [self.value(each) for each in node[2:]], name[1])
        if kind == "diff":
            return self._apply("diff", (node[2], ("sym", name)))
        if kind == "not":
            return truth(self.holds(node))
        if kind in tree.BINDERS and name in self.values:
            raise AlgebraError(f"{name} is a variable, so it cannot be an index")
        parts = [self._value(child) for child in node[2:]]
        if any(isinstance(part, Definition) for part in parts):
            raise AlgebraError("a function of yours needs its brackets, as in `f(x)`")
        return self._joined(node, parts)

    def _named(self, name: str) -> Value:
        if self.values[name] is None:
            raise NotGivenError
        return self.values[name]

    def _joined(self, node: Node, parts: list[Value]) -> Value:
        kind, name = node[:2]
        if kind == "array":
            return parts
        if kind == "index":
            if len(parts) == 2 and all(map(is_expression, parts)):
                return tree.mul(*parts)
            return arithmetic.part_of(parts[0], parts[1:])
        has_array = any(isinstance(part, list) for part in parts)
        if kind in tree.STATEMENTS:
            if kind in ("set", "point") and has_array:
                return (kind, name, *map(as_one_node, parts))
            is_decided = has_array or any(is_kind(part, "text", "truth", "set") for part in parts)
            if is_decided and kind not in ("set", "point"):
                return truth(self._closed().holds((kind, name, *map(_quoted, parts))))
            return (kind, name, *parts)
        for cell in cells_of(parts):
            if not is_expression(cell):
                raise MisfitError(f"`{as_source(cell)}` cannot take part in arithmetic")
        if has_array:
            return arithmetic.operate(kind, name, parts, self.prover)
        if kind == "pow" and node[2][0] == "sym" and parts[0][0] == "num":
            return power_of_value(parts[0], tidy(bounded(parts[1])))
        return (kind, name, *parts)

    def _closed(self) -> "Worker":
        """For what is already worked out. A student's symbol may have a variable's name."""
        return replace(self, values={})

    def call(self, function: Definition, arguments: list[Value], primes: int = 0) -> Value:
        self.budget.spend(_CALL_STEPS)
        names = function.parameters
        if len(arguments) != len(names) or (primes and names[1:]):
            raise AlgebraError(f"a function of {', '.join(names)} takes {len(names)} argument(s)")
        inside = replace(self, values=function.values)
        if not primes:
            return inside.given(dict(zip(names, arguments, strict=True))).value(function.body)
        variable = ("sym", names[0])
        body = inside.given({names[0]: variable}).value(function.body)
        derivative = self.run("diff", body, variable, tree.number(primes))
        return self.run("subs", derivative, variable, arguments[0])

    def run(self, name: str, *values: Value) -> Value:
        """A function of the table, on values that are already worked out."""
        return self._settled(self._closed()._apply(name, tuple(map(_quoted, values))))

    def _apply(self, name: str, nodes: tuple[Node, ...]) -> Value:
        self.budget.spend(_CALL_STEPS)
        if name in ARRAY_FUNCTIONS and not self.vocabulary.full_language:
            parts = [self._value(node) for node in nodes]
            if _is_a_plain_name(name, parts):
                return self._as_a_plain_name(name, parts)
            return self._closed()._fitted(name, tuple(map(_quoted, parts)))
        return self._fitted(name, nodes)

    def _fitted(self, name: str, nodes: tuple[Node, ...]) -> Value:
        function = FUNCTIONS[name]
        converters = function.converters(len(nodes))
        if converters is None:
            raise MisfitError(f"`{name}` is written `{function.signature}`")
        pairs = list(zip(converters, nodes, strict=True))
        values = [self.value(node) if convert else node for convert, node in pairs]
        try:
            arguments = [
                convert(self, value) if convert else value
                for convert, value in zip(converters, values, strict=True)
            ]
            return function.run(self, *arguments)
        except MisfitError as error:
            if not str(error).startswith("needs"):
                raise
            raise MisfitError(f"`{function.signature}` {error}") from None

    def _as_a_plain_name(self, name: str, parts: list[Value]) -> Value:
        """With plain symbols, `trace(x)` means what it does in a response."""
        if self.vocabulary.strict or parts[1:]:
            return ("fn", (name, (0,) * len(parts)), *parts)
        return tree.mul(*(self._value(("sym", letter)) for letter in name), *parts)

    def unworked(self, name: str, *arguments: Value) -> Node:
        """A shared function that stays as it is, such as floor(x)."""
        node = calls.call(SHARED[name], list(arguments))
        if node is None or not all(map(is_expression, arguments)):
            raise MisfitError(f"`{name}` is written `{FUNCTIONS[name].signature}`")
        return node

    def derived(self, node: Node) -> Node:
        return without_derivatives(node, self.budget)

    def holds(self, node: Node) -> bool:
        kind = node[0]
        if kind == "not":
            return not self.holds(node[2])
        if kind in ("and", "or", "solutions"):
            return (all if kind == "and" else any)(map(self.holds, node[2:]))
        if kind in ("eq", "chain"):
            sides = [self._side(side) for side in node[2:]]
            comparisons = zip(node[1] or ("=",), sides, sides[1:], strict=False)
            return all(compare(*each, self.prover) for each in comparisons)
        value = self.value(node)
        if is_kind(value, "and", "or", "solutions", "eq", "chain"):
            return self._closed().holds(value)
        if not is_kind(value, "truth"):
            raise MisfitError(f"a condition is needed, such as `a > 0`, not `{as_source(value)}`")
        return bool(value[1])

    def _side(self, node: Node) -> Value:
        value = self.value(node)
        if self.allowed_symbols is not None:
            unknown = tree.symbols(tree.add(*cells_of(value))) - self.allowed_symbols
            if unknown:
                raise AlgebraError(f"`{min(unknown)}` is not a variable")
        return value


def _quoted(value: Value) -> Node:
    return ("array", None, *map(_quoted, value)) if isinstance(value, list) else value


def as_one_node(value: Value) -> Node:
    """A set has vectors as points."""
    return ("point", None, *map(as_one_node, value)) if isinstance(value, list) else value


def _is_a_plain_name(name: str, parts: list[Value]) -> bool:
    if name == "subs" or (name == "diag" and parts[1:]) or not parts:
        return False
    if not all(map(is_expression, parts)):
        return False
    return name != "identity" or bool(tree.symbols(parts[0]))
