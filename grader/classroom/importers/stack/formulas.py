"""A formula of our language while it is being put together."""

from collections.abc import Iterable
from typing import NamedTuple

from grader.classroom.importers.drafts import LeftOutError

# How tightly a formula holds together.
OR, AND, NOT, RELATION, SUM, PRODUCT, POWER, ATOM = range(8)
_BINDINGS = {"or": OR, "and": AND, "+": SUM, "-": SUM, "*": PRODUCT, "/": PRODUCT, "^": POWER}
_LONGEST = 12_000


class Formula(NamedTuple):
    text: str
    binding: int = ATOM
    # Our language has only lists, but Maxima's operators treat a matrix otherwise.
    is_matrix: bool = False
    # A list's entries, or an equation's sides, where the source spells them out.
    entries: "tuple[Formula, ...] | None" = None
    sides: "tuple[Formula, ...] | None" = None
    # Whether it has parts that were left unsimplified.
    is_written: bool = False
    # Whether working it out draws, and whether its value differs between students.
    draws: bool = False
    varies: bool = False
    # Maxima prints a Taylor polynomial with dots after it.
    is_series: bool = False

    def within(self, binding: int) -> str:
        return self.text if self.binding >= binding else f"({self.text})"


def made_of(text: str, parts: Iterable[Formula], binding: int = ATOM) -> Formula:
    if len(text) > _LONGEST:
        raise LeftOutError("one of its expressions grows too long")
    parts = list(parts)
    return Formula(
        text,
        binding,
        is_written=any(part.is_written for part in parts),
        draws=any(part.draws for part in parts),
        varies=any(part.varies for part in parts),
    )


def call(name: str, *arguments: Formula) -> Formula:
    return made_of(f"{name}({', '.join(each.text for each in arguments)})", arguments)


def drawing(name: str, *arguments: Formula) -> Formula:
    return call(name, *arguments)._replace(draws=True, varies=True)


def listed(entries: Iterable[Formula], brackets: str = "[]") -> Formula:
    parts = tuple(entries)
    found = made_of(", ".join(each.text for each in parts).join(brackets), parts)
    return found._replace(entries=parts) if brackets == "[]" else found


def as_matrix(formula: Formula) -> Formula:
    return formula._replace(is_matrix=True)


def whole(number: int) -> Formula:
    return Formula(str(number), ATOM if number >= 0 else SUM)


def as_whole(formula: Formula) -> int | None:
    digits = formula.text.removeprefix("-")
    return int(formula.text) if digits.isdecimal() and len(digits) < 15 else None


def words(text: str) -> Formula:
    if '"' in text and "”" in text:
        raise LeftOutError("one of its texts has both kinds of quotation mark")
    return Formula(f"“{text}”" if '"' in text else f'"{text}"')


def joined(sign: str, left: Formula, right: Formula) -> Formula:
    binding = _BINDINGS.get(sign, RELATION)
    first = left.within(binding + (binding in (RELATION, POWER)))
    second = right.within(ATOM if sign == "^" else binding + 1)
    gap = " " if binding <= SUM else ""
    found = made_of(f"{first}{gap}{sign}{gap}{second}", (left, right), binding)
    return found._replace(sides=(left, right)) if sign == "=" else found


def negated(formula: Formula) -> Formula:
    found = made_of(f"-{formula.within(PRODUCT)}", [formula], SUM)
    return found._replace(is_matrix=formula.is_matrix)


def denied(formula: Formula) -> Formula:
    return made_of(f"not {formula.within(RELATION)}", [formula], NOT)


def part_of(formula: Formula, *positions: Formula) -> Formula:
    position = as_whole(positions[0])
    is_spelt_out = formula.entries and formula.text[0] == "[" and not formula.draws
    if formula.entries and is_spelt_out and position and 0 < position <= len(formula.entries):
        entry = formula.entries[position - 1]
        return part_of(entry, *positions[1:]) if positions[1:] else entry
    text = f"{formula.within(ATOM)}[{', '.join(each.text for each in positions)}]"
    return made_of(text, (formula, *positions))
