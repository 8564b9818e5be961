"""A tree of Maxima as a formula of our language."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from fractions import Fraction

from grader.classroom.importers.drafts import LeftOutError
from grader.classroom.importers.stack import formulas
from grader.classroom.importers.stack.formulas import (
    Formula,
    as_matrix,
    as_whole,
    call,
    joined,
    listed,
    part_of,
    whole,
)
from grader.classroom.importers.stack.maxima import Node
from grader.classroom.importers.stack.scope import Scope
from grader.compare.verdict import Budget, TooLargeError
from grader.language.normal import collected
from grader.language.values import Value, cells_of, is_expression, is_kind, shape_of
from grader.syntax import tree
from grader.syntax.shapes import dimensions
from grader.syntax.tidying import rational

# By Maxima's name. Each takes the translator and the arguments' trees.
CALLS: dict[str, Callable[["Translator", Sequence[Node]], Formula]] = {}
# These are the same in both languages, and stay as they are when nothing is simplified.
ELEMENTARY = {"ln": "ln", "log": "ln", "signum": "sign"} | {
    name: name
    for name in "sqrt abs exp factorial binomial atan2 erf".split()
    + [a + f + h for a in ("", "a") for f in "sin cos tan sec csc cot".split() for h in ("", "h")]
}
_CONSTANTS = {"%pi": "pi", "pi": "pi", "true": "true", "false": "false", "inf": "oo"}
_RELATIONS = {"=": "=", "#": "!=", "<": "<", ">": ">", "<=": "<=", ">=": ">="}
_LONGEST_LOOP = 40
_DEEPEST_CALL = 12
_NOTHING = Formula("false")


class Translator:
    def __init__(self, scope: Scope) -> None:
        self.scope = scope
        self._calls = 0

    def shown(self, node: Node) -> Formula:
        """With the form that Maxima would give it."""
        formula = self.formula(node)
        if self.scope.simplifies and (formula.is_written or self._would_simplify(node, formula)):
            return self.simplified(formula)
        return formula

    def simplified(self, formula: Formula) -> Formula:
        cells = cells_of(self.scope.samples(formula))
        if any(is_kind(cell, "text", "truth", "figure") for cell in cells):
            return formula._replace(is_written=False)
        return call("collect", formula)._replace(is_matrix=formula.is_matrix, is_written=False)

    def _would_simplify(self, node: Node, formula: Formula) -> bool:
        if node.kind in ("name", "number", "string"):
            return False
        for cell in filter(is_expression, cells_of(self.scope.samples(formula))):
            calls = (part for part in tree.walk(cell) if part[0] in ("call", "pow"))
            if any(not tree.symbols(part) for part in calls):
                return True
            with suppress(ZeroDivisionError, TooLargeError):
                if _terms(collected(cell, Budget(20_000))) < _terms(cell):
                    return True
        return False

    @contextmanager
    def simplifying(self, simplifies: bool = True) -> Iterator[None]:
        before = self.scope.simplifies
        self.scope.simplifies = simplifies
        try:
            yield
        finally:
            self.scope.simplifies = before

    def value(self, node: Node) -> Formula:
        """For an argument whose form does not matter."""
        with self.simplifying():
            return self.formula(node)

    def formula(self, node: Node) -> Formula:
        self.scope.budget.spend(1)
        if self.scope.simplifies or not _is_arithmetic(node):
            return self._formula(node)
        formula = self._as_typed(node)
        if formula.draws or as_whole(formula) is not None:
            return formula
        samples = self.scope.samples(formula)
        if any(isinstance(value, list) or is_kind(value, "truth") for value in samples):
            if node.value in ("+", "-", "*", ".", "^^") and node.kind == "operator":
                raise LeftOutError("it leaves arithmetic on matrices or lists unsimplified")
            return formula
        return call("as_written", formula)._replace(is_written=True, sides=formula.sides)

    def _as_typed(self, node: Node) -> Formula:
        if _is_arithmetic(node):
            return self._arithmetic(node, [self._as_typed(part) for part in node.parts])
        formula = self._formula(node)
        # Inside `as_written`, these would be printed as signs.
        is_a_sign = formula.text.startswith(("diff(", "integrate(", "sum("))
        return call("collect", formula) if is_a_sign and not node.is_a("prefix", "'") else formula

    def _formula(self, node: Node) -> Formula:
        kind, value, parts = node
        if _is_arithmetic(node):
            return self._arithmetic(node, [self.formula(part) for part in parts])
        match kind, value:
            case "number", _:
                return Formula(value.removesuffix("."))
            case "string", _:
                return formulas.words(value)
            case "name", _:
                return self._name(value)
            case "list", _:
                return listed(map(self.formula, parts))
            case "set", _:
                return call("set", listed(map(self.formula, parts)))
            case "index", _:
                return self._index(parts[0], [self.value(part) for part in parts[1:]])
            case "operator", ":":
                return self._assign(*parts)
            case "operator", ":=" if parts[0].kind == "call":
                self.scope.functions[parts[0].value] = node
                return _NOTHING
            case "operator", "and" | "or":
                return joined(value, *map(self.formula, parts))
            case "prefix", "not":
                return formulas.denied(self.formula(parts[0]))
            case "prefix", "''":
                return self.formula(parts[0])
            case "prefix", "'":
                return self._quoted(parts[0])
            case "block", _:
                return self.statements(parts)
            case "if", _:
                return self._branches(*parts)
            case "loop", _:
                return self._loop({part.value: part.parts[0] for part in parts})
            case "call", _:
                return self.called(value, parts)
        raise LeftOutError(f"it uses `{value}`")

    def statements(self, nodes: Sequence[Node]) -> Formula:
        results = [_NOTHING, *map(self.formula, nodes)]
        return results[-1]

    def _name(self, name: str) -> Formula:
        scope = self.scope
        if name in scope.known:
            return scope.known[name]
        if name in _CONSTANTS:
            return Formula(_CONSTANTS[name])
        if name == "minf":
            return formulas.negated(Formula("oo"))
        if name == "%e" or (name == "e" and scope.has_constants):
            return Formula("%e" if "e" in scope.assigned else "e")
        if name == "%i" or (name == scope.imaginary and scope.has_constants):
            scope.is_complex = True
            return Formula("I")
        if not name[0].isalpha() or "%" in name:
            raise LeftOutError(f"it uses `{name}`")
        scope.symbols.add(name)
        return Formula(name)

    def _quoted(self, node: Node) -> Formula:
        if node.kind == "name":
            with self.scope.local({node.value: None}):
                return self._name(node.value)
        if not node.is_a("call", "diff", "int", "integrate", "sum"):
            raise LeftOutError("it quotes an expression")
        name = node.value.replace("integrate", "int").replace("int", "integrate")
        sign = call(name, *map(self.formula, node.parts))
        if (
            name == "diff"
            and node.parts[0].kind == "name"
            and node.parts[0].value in self.scope.symbols
        ):
            raise LeftOutError("it has a derivative of an unknown function")
        return call("as_written", sign)

    def _index(self, base: Node, positions: list[Formula]) -> Formula:
        if base.kind == "name" and base.value not in self.scope.known:
            if not all(each.text.isalnum() and not each.varies for each in positions):
                raise LeftOutError("it has a symbol whose subscript varies")
            return self._name(f"{base.value}_{''.join(each.text for each in positions)}")
        formula = self.formula(base)
        is_a_matrix = formula.entries and formula.entries[0].is_matrix and not positions[1:]
        return part_of(formula, *positions)._replace(is_matrix=bool(is_a_matrix))

    def is_array(self, formula: Formula) -> bool:
        if formula.is_matrix or formula.entries is not None:
            return True
        is_plain = as_whole(formula) is not None or formula.text in self.scope.symbols
        return not is_plain and isinstance(self.scope.sample(formula), list)

    def mapped(self, entries: Formula, change: Callable[[Formula], Formula]) -> Formula:
        with self.scope.each_of(entries) as entry:
            body = change(entry)
        return entries if body.text == entry.text else call("map", body, entry, entries)

    def each_cell(self, array: Formula, change: Callable[[Formula], Formula]) -> Formula:
        if not self.is_array(array):
            return change(array)
        found = self.mapped(array, lambda entry: self.each_cell(entry, change))
        return found._replace(is_matrix=array.is_matrix)

    def _arithmetic(self, node: Node, parts: list[Formula]) -> Formula:
        sign = node.value
        if node.kind == "prefix":
            return formulas.negated(parts[0]) if sign == "-" else parts[0]
        if node.kind == "call":
            return self.each_cell(parts[0], lambda cell: call(ELEMENTARY[sign], cell, *parts[1:]))
        left, right = parts
        if sign in _RELATIONS:
            return joined(_RELATIONS[sign], left, right)
        if left.sides or right.sides:
            pairs = zip(left.sides or (left, left), right.sides or (right, right), strict=True)
            return joined("=", *(joined(sign, *pair) for pair in pairs))
        arrays = (self.is_array(left), self.is_array(right))
        is_matrix = left.is_matrix or right.is_matrix
        if sign == "." and all(arrays):
            return self._dot(left, right)
        if sign in (".", "^^"):
            return joined("*" if sign == "." else "^", left, right)._replace(is_matrix=any(arrays))
        is_ours = all(arrays) if sign in "+-" else arrays in ((True, False), (False, sign == "*"))
        if not any(arrays) or (is_ours and sign != "^"):
            return joined(sign, left, right)._replace(is_matrix=is_matrix)
        # Maxima's other operators act on each entry.
        if all(arrays):
            pairs = zip(self.scope.entries_of(left), self.scope.entries_of(right), strict=False)
            found = listed(self._arithmetic(node, list(pair)) for pair in pairs)
            return found._replace(is_matrix=is_matrix)
        if (right if arrays[0] else left).draws:
            raise LeftOutError("it joins a list and a random value in one expression")
        if arrays[0]:
            return self.each_cell(left, lambda cell: joined(sign, cell, right))
        return self.each_cell(right, lambda cell: joined(sign, left, cell))

    def _dot(self, left: Formula, right: Formula) -> Formula:
        first, second = (_size(self.scope.sample(each)) for each in (left, right))
        if first == second and 1 in first:
            return call("dot", left, right)
        product = joined("*", left, right)
        if first[0] == second[1] == 1:
            return part_of(call("list", product), whole(1))
        if not right.is_matrix and second[0] == 1 and first[1] > 1:
            return as_matrix(call("transpose", listed([product])))
        return as_matrix(product)

    def _assign(self, target: Node, node: Node) -> Formula:
        scope = self.scope
        if target.is_a("name", "simp"):
            scope.simplifies = node.is_a("name", "true")
            return _NOTHING
        if node.is_a("call", "lambda") and target.kind == "name":
            header = Node("call", target.value, node.parts[0].parts)
            body = Node("block", "", node.parts[1:])
            scope.functions[target.value] = Node("operator", ":=", (header, body))
            return _NOTHING
        formula = self.shown(node)
        if target.kind == "list":
            source = scope.assign("values", formula) if formula.draws else formula
            for name, entry in zip(target.parts, scope.entries_of(source), strict=False):
                scope.assign(name.value, entry)
            return source
        positions: list[Formula] = []
        while target.kind == "index":
            target, *indices = target.parts
            positions = [*map(self.value, indices), *positions]
        if positions and target.value in scope.known:
            entry = scope.assign("entry", formula) if formula.draws else formula
            return scope.assign(
                target.value, self._replaced(scope.known[target.value], positions, entry)
            )
        if target.kind != "name" or positions:
            raise LeftOutError("it assigns to something that is not a name")
        return scope.assign(target.value, formula)

    def _replaced(self, array: Formula, positions: list[Formula], value: Formula) -> Formula:
        if not positions:
            return value
        place = as_whole(positions[0])
        entries = []
        for number, entry in enumerate(self.scope.entries_of(array), 1):
            changed = (
                self._replaced(entry, positions[1:], value) if place in (None, number) else entry
            )
            is_here = joined("=", positions[0], whole(number))
            entries.append(call("if", is_here, changed, entry) if place is None else changed)
        return listed(entries)._replace(is_matrix=array.is_matrix)

    def _branches(self, test: Node, *branches: Node) -> Formula:
        scope = self.scope
        condition = self.value(test)

        before = dict(scope.known)
        outcomes = []
        values = []
        for branch in branches:
            with scope.local({}):
                values.append(self.formula(branch))
            outcomes.append(scope.known)
            scope.known = dict(before)

        then, otherwise = outcomes
        changed = [name for name in then | otherwise if then.get(name) != otherwise.get(name)]
        if changed and condition.draws:
            condition = scope.assign("branch", call("holds", condition))
        for name in changed:
            # A name that only one branch assigns is used only after that branch.
            either = [each.get(name, whole(0)) for each in outcomes]
            is_matrix = any(each.is_matrix for each in either)
            scope.assign(name, call("if", condition, *either)._replace(is_matrix=is_matrix))
        return call("if", condition, *values)._replace(is_matrix=values[0].is_matrix)

    def fixed_number(self, formula: Formula) -> Fraction | None:
        """Its value, if that is the same for every student."""
        value: Value = None if formula.varies else self.scope.sample(formula)
        return rational(value) if is_expression(value) else None

    def _loop(self, parts: dict[str, Node]) -> Formula:
        if "for" not in parts or "while" in parts or "unless" in parts:
            raise LeftOutError("it has a `while` loop")
        counter = parts["for"]
        if counter.is_a("operator", ":"):
            counter, parts["from"] = counter.parts
        if "in" in parts:
            values = self.scope.entries_of(self.formula(parts["in"]))
        else:
            ends = (parts.get(word, Node("number", "1")) for word in ("from", "thru", "step"))
            first, last, step = (self._bound(end) for end in ends)
            stop = last + 1 if step > 0 else last - 1
            numbers = range(first, stop, step or 1)
            values = tuple(map(whole, numbers[: _LONGEST_LOOP + 1]))
        if len(values) > _LONGEST_LOOP:
            raise LeftOutError("it has a long loop")
        before = dict(self.scope.known)
        for value in values:
            with self.scope.local({counter.value: value}):
                self.formula(parts["do"])
        for name, formula in list(self.scope.known.items()):
            if before.get(name) != formula and formula.text not in self.scope.variables:
                self.scope.assign(name, formula)
        return _NOTHING

    def _bound(self, node: Node) -> int:
        if node.is_a("call", "length") and node.parts:
            return len(self.scope.entries_of(self.formula(node.parts[0])))
        number = self.fixed_number(self.value(node))
        if number is None or number.denominator != 1:
            raise LeftOutError("it has a loop whose length is random")
        return number.numerator

    def called(self, name: str, arguments: Sequence[Node]) -> Formula:
        if name in self.scope.functions:
            return self.applied(Node("name", name), [self.formula(each) for each in arguments])
        if name not in CALLS and len(name) == 1 and name not in self.scope.known and arguments:
            self.scope.unknown_functions.add(name)
            return call(name, *map(self.formula, arguments))
        if name not in CALLS:
            raise LeftOutError(f"it uses `{name}`")
        try:
            return CALLS[name](self, arguments)
        except (TypeError, IndexError):
            raise LeftOutError(f"it uses `{name}` with arguments that we do not know") from None

    def applied(self, function: Node, arguments: list[Formula]) -> Formula:
        """A function's name, an operator in quotes, or a `lambda`, on these values."""
        if function.is_a("call", "lambda"):
            parameters = function.parts[0].parts
            body = Node("block", "", function.parts[1:])
        elif function.kind == "name" and function.value in self.scope.functions:
            header, body = self.scope.functions[function.value].parts
            parameters = header.parts
        else:
            parameters = tuple(Node("name", f"argument {k}") for k in range(len(arguments)))
            body = _call_of(function, parameters)
        self._calls += 1
        if len(parameters) != len(arguments) or self._calls > _DEEPEST_CALL:
            raise LeftOutError("it has a function that calls itself, or lacks arguments")
        arguments = [self.scope.assign("argument", a) if a.draws else a for a in arguments]
        with self.scope.local({p.value: a for p, a in zip(parameters, arguments, strict=True)}):
            result = self.formula(body)
        self._calls -= 1
        return result


def _call_of(function: Node, arguments: tuple[Node, ...]) -> Node:
    if function.kind != "string":
        return Node("call", function.value, arguments)
    node = arguments[0]
    for argument in arguments[1:]:
        node = Node("operator", function.value, (node, argument))
    return node


def _is_arithmetic(node: Node) -> bool:
    if node.kind == "operator":
        return node.value not in (":", ":=", "and", "or")
    return node.is_a("prefix", "-", "+") or (node.is_a("call", *ELEMENTARY) and bool(node.parts))


def _size(value: Value) -> tuple[int, int]:
    if not isinstance(value, list):
        raise LeftOutError("it multiplies matrices whose sizes are not known")
    return dimensions(shape_of(value)) or (1, len(value))


def _terms(node: tree.Node) -> int:
    """How many symbols, numbers and fraction bars are written."""
    return sum(part[0] in (*tree.LEAVES, "inv") and part != tree.ONE for part in tree.walk(node))
