"""A tree with units in it, as a value times a unit."""

from fractions import Fraction
from typing import NamedTuple

from grader.question.unit_sizes import SIZES, ZEROS
from grader.syntax import tree
from grader.syntax.angles import is_in_radians
from grader.syntax.tidying import rational, tidy
from grader.syntax.tree import Node

_TURNS = frozenset({"revolution", "revolutions_per_minute", "revolutions_per_second"})
_ANGLES = _TURNS | {"radian", "degree"}
_TURN = tree.mul(tree.TWO, tree.PI)


class UnlikeError(Exception):
    """Unlike quantities are added, or a unit stands where only a number can."""


class Unit(NamedTuple):
    # Each unit's node, with its power.
    powers: tuple[tuple[Node, Fraction], ...] = ()

    def raised(self, power: Fraction) -> "Unit":
        return Unit(tuple((unit, n * power) for unit, n in self.powers))

    def dimensions(self) -> dict[str, Fraction]:
        total: dict[str, Fraction] = {}
        for unit, n in self.powers:
            for name, power in SIZES[unit[1]].dimensions.items():
                total[name] = total.get(name, Fraction(0)) + power * n
        return {name: power for name, power in total.items() if power}

    def _names(self) -> set[str]:
        return {unit[1] for unit, _ in self.powers}

    def measures_the_same(self, other: "Unit") -> bool:
        """Cycles a second and radians a second have one dimension, but are never the same."""
        both = (self._names(), other._names())
        rates = {("hertz" in names, not _ANGLES.isdisjoint(names)) for names in both}
        return rates != {(True, False), (False, True)} and self.dimensions() == other.dimensions()

    def can_stand_for(self, other: "Unit") -> bool:
        return (
            self.measures_the_same(other)
            or self.counts_turns_of(other)
            or other.counts_turns_of(self)
        )

    def counts_turns_of(self, other: "Unit") -> bool:
        """Beside rpm, a rate with no angle in it, such as Hz or 1/min, counts revolutions."""
        if _TURNS.isdisjoint(other._names()) or not _ANGLES.isdisjoint(self._names()):
            return False
        return self.dimensions() == other.dimensions() == {"[time]": -1}

    def factors(self) -> list[Node]:
        return [unit if n == 1 else tree.power(unit, _number(n)) for unit, n in self.powers]

    def size(self) -> Node:
        sizes = []
        for (_, name, prefix), n in self.powers:
            size = tree.mul(
                SIZES[name].in_base_units, tree.power(tree.number(10), tree.number(prefix))
            )
            sizes.append(tree.power(size, _number(n)))
        return tree.mul(*sizes)

    def zero(self) -> Node:
        """°C or °F alone is a temperature. In a compound unit it is a difference."""
        if len(self.powers) != 1:
            return tree.ZERO
        [(unit, power)] = self.powers
        return _number(ZEROS.get(unit[1], Fraction(0))) if power == 1 else tree.ZERO

    def to_base(self, value: Node) -> Node:
        return tree.add(tree.mul(value, self.size()), self.zero()) if self.powers else value

    def convert(self, value: Node, other: "Unit") -> Node:
        """A value in this unit, in the other."""
        if self == other:
            return value
        return tree.div(tree.sub(self.to_base(value), other.zero()), other.size())


class Quantity(NamedTuple):
    # As written. None if there is only a unit.
    value: Node | None
    unit: Unit = Unit()
    # `1/s` is a unit by itself, and also one per second.
    may_be_one: bool = False

    @property
    def amount(self) -> Node:
        return self.value or tree.ONE

    def as_angle(self, unit: str) -> "Quantity":
        """With a unit if it has none, and the question gives one for bare angles."""
        if not unit or self.unit.powers:
            return self
        name = "radian" if unit == "radians" or is_in_radians(self.amount) else "degree"
        return self._replace(unit=Unit(((("unit", name, 0), Fraction(1)),)))


def in_unit(in_base_units: Node, written_in: Unit, wanted: Unit) -> Node:
    if written_in.counts_turns_of(wanted):
        in_base_units = tree.mul(in_base_units, _TURN)
    elif wanted.counts_turns_of(written_in):
        in_base_units = tree.div(in_base_units, _TURN)
    return Unit().convert(in_base_units, wanted)


def _number(value: Fraction) -> Node:
    return tree.number(value.numerator, value.denominator)


def quantity_of(node: Node) -> Quantity:
    kind, name = node[:2]
    if kind == "unit":
        return Quantity(None, Unit(((node, Fraction(1)),)))
    if not tree.has(node, "unit"):
        return Quantity(node)
    if kind == "mul":
        return _product(node[2:])

    first, *others = map(quantity_of, node[2:])
    if kind in ("neg", "pm") or name == "Abs":
        return Quantity((kind, name, first.amount), first.unit)
    if kind == "add" and _has_one_unit_at_the_end(node, [first, *others]):
        return Quantity(tree.add(*(part.amount for part in (first, *others))), others[-1].unit)
    if kind == "add":
        if not all(first.unit.measures_the_same(other.unit) for other in others):
            raise UnlikeError
        # What is added to a temperature is a difference.
        ratios = [tree.div(other.unit.size(), first.unit.size()) for other in others]
        terms = (tree.mul(other.amount, ratio) for other, ratio in zip(others, ratios, strict=True))
        return Quantity(tree.add(first.amount, *terms), first.unit)

    power = rational(tidy(node[3])) if kind == "pow" else None
    power = {"inv": Fraction(-1), "sqrt": Fraction(1, 2)}.get(name or kind, power)
    if power is not None:
        value = (kind, name, first.value, *node[3:]) if first.value else None
        return Quantity(value, first.unit.raised(power))

    if kind in tree.STATEMENTS or any(part.unit.dimensions() for part in (first, *others)):
        raise UnlikeError
    return Quantity((kind, name, *(part.unit.to_base(part.amount) for part in (first, *others))))


def _has_one_unit_at_the_end(node: Node, terms: list[Quantity]) -> bool:
    """As `3 + j4 Ω` and `9 - 9exp(-t) V` have. Nobody writes plain numbers so."""
    is_one_value = tree.IMAGINARY in tree.walk(node) or tree.symbols(node)
    is_bare = not any(term.unit.powers for term in terms[:-1])
    return bool(is_one_value and is_bare and terms[-1].unit.dimensions())


def _product(factors: tuple[Node, ...]) -> Quantity:
    parts = list(map(quantity_of, factors))
    values = [part.value for part in parts]
    may_be_one = False
    for k in range(len(parts) - 1):
        if factors[k] == tree.ONE and factors[k + 1][0] == "inv" and parts[k + 1].value is None:
            values[k] = None
            may_be_one = True
    written = [value for value in values if value]
    if written and written[0][0] == "inv":
        written.insert(0, tree.ONE)
    unit = Unit(tuple(power for part in parts for power in part.unit.powers))
    return Quantity(tree.mul(*written) if written else None, unit, may_be_one and not written)
