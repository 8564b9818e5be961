"""A cell's text, made ready to compare: parsed, resolved, and checked to have a value."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from grader.compare.equality import Prover
from grader.compare.exact.derivatives import derivative
from grader.compare.numeric.balls import Precision, UndefinedError, Value
from grader.compare.numeric.domains import Assumptions
from grader.compare.numeric.evaluation import SAMPLE_PRECISION, Evaluator
from grader.compare.order import sign_of_constant
from grader.compare.verdict import TooLargeError
from grader.limits import Limits
from grader.messages import Remark
from grader.question.families import Family, family_of
from grader.question.memory import Memories, Memory
from grader.question.quantities import Quantity, UnlikeError, quantity_of
from grader.question.unit_runs import best_reading
from grader.syntax import templates, tree
from grader.syntax.angles import from_radians, in_degrees
from grader.syntax.cell import Parsed, parse
from grader.syntax.numerals import closing_sign
from grader.syntax.shapes import Cell
from grader.syntax.templates import Template
from grader.syntax.tidying import rational, tidy
from grader.syntax.tokens import UnreadableError
from grader.syntax.tree import Node
from grader.syntax.vocabulary import HAS_IMAGINARY, Vocabulary, Wanted

UNDECIDED_REMARK = Remark("undecided")
_WORDS = (Wanted.TEXT, Wanted.TRUTH)
_TRUTHS = {"true": True, "yes": True, "false": False, "no": False}
# A family costs several readings to make, so it waits for this many cells.
_CELLS_FOR_A_FAMILY = 4


@dataclass(eq=False, slots=True)
class Reading:
    """Readings are shared, so nothing may change one."""

    text: Cell = None
    # None if the text is unreadable.
    parsed: Parsed | None = None
    # One tree, or more for a ± or solutions joined by `or`. Empty if there is nothing to compare.
    branches: tuple[Node, ...] = ()
    # The value at the first point, if this is one plain expression and has a value there.
    sample: Value | None = None
    remark: Remark | None = None
    # With units, the value and unit as written. The branches are then in base units.
    quantity: Quantity | None = None

    @property
    def tree(self) -> Node | None:
        return self.parsed.tree if self.parsed else None

    @property
    def undecided(self) -> bool:
        return self.remark is UNDECIDED_REMARK

    def mapped(self, change: Callable[[Node], Node]) -> "Reading":
        branches = tuple(map(change, self.branches))
        return Reading(self.text, self.parsed, branches, None, self.remark, self.quantity)


class FamilyReading(Reading):
    """A cell that its family vouches for. Most never need a tree, so that waits to be asked for."""

    __slots__ = ("_reader", "family", "numbers")

    def __init__(self, text: Cell, family: Family, numbers: list[str], reader: "Reader") -> None:
        self.text = text
        self.family = family
        self.numbers = numbers
        self._reader = reader
        self.remark = self.quantity = None

    def __getattr__(self, name: str) -> Any:
        """Python calls this for the fields that are still unset."""
        full = self._reader.resolve(self.family.template.filled(self.numbers))
        self.parsed = full.parsed
        self.branches = full.branches
        self.sample = full.sample
        return getattr(full, name)


# A cell whose reading a guard had to stop.
STOPPED = Reading(remark=UNDECIDED_REMARK)


class Sampler(Evaluator):
    """For the first point, at the sample precision. The same calls come up in cell after cell."""

    def __init__(self, assumptions: Assumptions, memory: Memory) -> None:
        super().__init__(assumptions.first_point)
        self.assumptions = assumptions
        self._memory = memory
        self._calls: dict[Node, Value] = {}

    def called(self, node: Node) -> Value:
        if (value := self._calls.get(node)) is None:
            value = self._memory.keep(self._calls, node, super().called(node), 20)
        return value


class Reader:
    def __init__(
        self,
        vocabulary: Vocabulary,
        sampler: Sampler,
        limits: Limits,
        memories: Memories,
        reading_params: Mapping[str, object],
    ) -> None:
        self.reading_params = reading_params
        self.vocabulary = vocabulary
        self.assumptions = sampler.assumptions
        self.limits = limits
        self.memory, self.lasting = memories
        self._sampler = sampler
        self.known: dict[tuple[Cell, bool], Reading] = {}
        self._parsed: dict[tuple[Cell, bool], Parsed | Remark] = {}
        # The same for the teacher's texts that may be arrays.
        self.array_texts: dict[Hashable, Any] = {}
        # By the text around the numbers. True once it has been met, and False if it has none.
        self._templates: dict[tuple[str, ...], Template | bool] = {}
        # By template and inner numbers. None if there can be none.
        self._families: dict[Hashable, Family | None] = {}
        self._cells_met: dict[Hashable, int] = {}
        longest = min(templates.LONGEST, limits.cell_characters)
        has_templates = templates.suits(vocabulary) and vocabulary.context.wants not in _WORDS
        self._longest_template = longest if has_templates else 0

    def read(self, text: Cell, is_latex: bool = False) -> Reading:
        key = (text, is_latex)
        if (reading := self.known.get(key)) is None:
            reading = self._read(text, is_latex)
            self.memory.keep(self.known, key, reading, 3 * len(text or ""))
        return reading

    def _read(self, text: Cell, is_latex: bool) -> Reading:
        if found := self._as_template(text, is_latex, is_new=(text, is_latex) not in self._parsed):
            template, numbers = found
            if template.weights and (family := self._family(template, numbers)):
                return FamilyReading(text, family, numbers, self)
            return self.resolve(template.filled(numbers), text)
        parsed = self._parsed.get((text, is_latex)) or self._parse(text, is_latex)
        if isinstance(parsed, Remark):
            return Reading(text, remark=parsed)
        return self.resolve(parsed, text)

    def parsed(self, text: Cell, is_latex: bool = False) -> Parsed | Remark:
        """The text's tree with nothing worked out, or why it has none."""
        key = (text, is_latex)
        if (found := self._parsed.get(key)) is None:
            if with_template := self._as_template(text, is_latex):
                template, numbers = with_template
                found = template.filled(numbers)
            else:
                found = self._parse(text, is_latex)
            self.memory.keep(self._parsed, key, found, 3 * len(text or ""))
        return found

    def _parse(self, text: Cell, is_latex: bool) -> Parsed | Remark:
        if text is None:
            return Remark("not_text")
        vocabulary = self.vocabulary
        context = vocabulary.context
        if context.wants in _WORDS:
            return _as_words(text, context.wants, self.limits)

        found = self._parse_as_typed(text, is_latex)
        if context.dimensions and vocabulary.reads_handwritten_units and isinstance(found, Parsed):
            again = partial(self._parse_as_typed, is_latex=is_latex)
            return best_reading(text, found, vocabulary, again)
        return found

    def _parse_as_typed(self, text: str, is_latex: bool) -> Parsed | Remark:
        try:
            return parse(text, self.vocabulary, self.limits, is_latex)
        except UnreadableError as error:
            return error.remark()

    def _as_template(
        self, text: Cell, is_latex: bool, is_new: bool = True
    ) -> tuple[Template, list[str]] | None:
        """With its numbers. A template costs more than a parse, so it waits for a second cell."""
        if not text or is_latex or len(text) > self._longest_template:
            return None
        pieces = templates.NUMBER.split(text)
        if len(pieces) == 1:
            return None

        around = tuple(pieces[::2])
        known = self._templates.get(around)
        if type(known) is Template:
            return known, pieces[1::2]
        if known is None:
            self.lasting.keep(self._templates, around, True, sum(map(len, around)))
        elif known and is_new:
            made = templates.template_of(around, self.vocabulary, self.limits)
            self.lasting.keep(self._templates, around, made or False, 10 * sum(map(len, around)))
            return (made, pieces[1::2]) if made else None
        return None

    def _family(self, template: Template, numbers: Sequence[str]) -> Family | None:
        key = (template, *map(numbers.__getitem__, template.inner_places))
        if key in self._families:
            return self._families[key]
        met = self.memory.keep(self._cells_met, key, self._cells_met.get(key, 0) + 1, 0)
        if met < _CELLS_FOR_A_FAMILY:
            return None
        family = family_of(template, numbers, self._sampler)
        return self.lasting.keep(self._families, key, family, 200)

    def resolve(self, parsed: Parsed, text: Cell = None) -> Reading:
        node = parsed.tree
        value = None
        quantity = None
        if node[0] in ("text", "truth"):
            return Reading(text, parsed, (node,))

        # In a phasor, only the angle after ∠ is one.
        angle = self.vocabulary.angle if HAS_IMAGINARY not in parsed.names else ""
        if angle == "degrees" and not self.vocabulary.unit_sets:
            node = from_radians(node) if closing_sign(text or "") == "rad" else in_degrees(node)

        with Precision(SAMPLE_PRECISION):
            try:
                if self.vocabulary.unit_sets:
                    quantity = quantity_of(node).as_angle(angle)
                    node = quantity.unit.to_base(quantity.amount)
                elif not parsed.unresolved and node[0] not in tree.STATEMENTS:
                    value = self._sampler.sample(node)
                branches = (node,) if value is not None else self.branches(node)
            except UnlikeError:
                return Reading(text, parsed, remark=Remark("unlike_units"))
            except UndefinedError:
                return Reading(text, parsed, remark=Remark("undefined"))
            except TooLargeError:
                return Reading(text, parsed, remark=UNDECIDED_REMARK)

        remark = Remark("ambiguous_bars") if parsed.ambiguous_bars else None
        return Reading(text, parsed, branches, value, remark, quantity)

    def branches(self, node: Node) -> tuple[Node, ...]:
        """The tree for each choice of ±, ready to compare. Raises UndefinedError, TooLargeError."""
        real = node[0] in tree.INEQUALITIES
        prover = Prover(self.assumptions.real if real else self.assumptions, self.limits.steps)
        if node[0] == "solutions":
            return tuple(branch for each in node[2:] for branch in _branches(each, prover))
        branches = _branches(node, prover)
        if node[0] == "set":
            members = dict.fromkeys(member for branch in branches for member in branch[2:])
            return (("set", None, *members),)
        return branches


def _as_words(text: str, wants: Wanted, limits: Limits) -> Parsed | Remark:
    if len(text) > limits.cell_characters:
        return Remark.of("too_long", limit=f"{limits.cell_characters:,}")
    words = text.strip().strip('"“”')
    if not words:
        return Remark("blank")
    holds = _TRUTHS.get(words.lower().rstrip(".")) if wants is Wanted.TRUTH else None
    return Parsed.of(("text", words) if holds is None else ("truth", holds))


def symbols_in(readings: Sequence[Reading]) -> set[str]:
    return tree.symbols(tree.add(*(node for each in readings for node in each.branches)))


def _branches(node: Node, prover: Prover) -> tuple[Node, ...]:
    def resolved(sign: Callable[[Node], Node]) -> Node:
        def change(part: Node) -> Node:
            if part[0] == "pm":
                return sign(part[2])
            if part[0] == "call" and part[1] in ("root", "cbrt"):
                return _root(part, prover)
            if part[0] == "diff":
                return derivative(part[2], part[1], prover.budget)
            return part

        return _valued(tree.rebuild(node, change), prover)

    plus = resolved(lambda part: part)
    return (plus, resolved(tree.neg)) if tree.has(node, "pm") else (plus,)


def _root(node: Node, prover: Prover) -> Node:
    """An odd root of a negative number is the real one. Any other is principal."""
    radicand = node[2]
    index = node[3] if node[3:] else tree.number(3)
    n = rational(tidy(index))
    is_number = not tree.symbols(radicand) and not tree.has(radicand, "fn")
    if n is not None and n % 2 == 1 and is_number and sign_of_constant(radicand, prover) == -1:
        return tree.neg(tree.power(tree.neg(radicand), tree.div(tree.ONE, index)))
    return node if node[1] == "cbrt" else tree.power(radicand, tree.div(tree.ONE, index))


def _valued(node: Node, prover: Prover) -> Node:
    """The expression with integrals and infinities worked out, once it is known to have a value."""
    if node[0] in tree.STATEMENTS:
        return (*node[:2], *(_valued(part, prover) for part in node[2:]))
    if node in (tree.INFINITY, tree.neg(tree.INFINITY)):
        return node
    has_integral = tree.has(node, "int") or tree.has(node, "antiderivative")
    if has_integral or tree.INFINITY in tree.walk(node):
        from grader.compare.exact import algebra

        if (closed := algebra.worked_out(node, prover.assumptions)) is None:
            series = (part[0] == "sum" and part[4] == tree.INFINITY for part in tree.walk(node))
            if any(series) and not has_integral:
                return node  # It may still be the same series as the other side.
            raise TooLargeError
        node = closed
        if tree.INFINITY in tree.walk(node):
            return node

    defined = prover.is_defined(node)
    if not defined:
        raise TooLargeError if defined is None else UndefinedError
    return node
