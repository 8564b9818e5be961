"""Maxima's statements as our variables. A reassignment gets a new name, and a loop is unrolled."""

import random
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from itertools import chain, count

from grader.classroom.importers.drafts import LeftOutError
from grader.classroom.importers.stack.formulas import ATOM, Formula, listed, part_of, whole
from grader.classroom.importers.stack.maxima import Node
from grader.compare.verdict import Budget, TooLargeError
from grader.errors import GraderError
from grader.language.table import FUNCTIONS
from grader.language.values import AlgebraError, Value
from grader.limits import Limits
from grader.marking.evaluation import compiler_for
from grader.question.variables import (
    MOST_VARIABLES,
    NO_VARIABLES,
    UnreadableValueError,
    bare_name,
    is_usable_name,
)
from grader.syntax.functions import SPELLINGS

SAMPLES = 3
_OUR_WORDS = {*FUNCTIONS, *SPELLINGS, "and", "or", "not", "true", "false", "oo", "inf"}
_OUR_WORDS |= {"right_answer", "require", "title", "clues", "I"}
_READING = {"full_language": True, "assume": "real"}
# Translating a loop or a function again and again must end too.
_MOST_STEPS = 50_000


@dataclass
class Scope:
    """What is known at one point of a question's Maxima."""

    limits: Limits
    # The names that no variable may have: the inputs', and those of the symbols.
    reserved: frozenset[str]
    # Every name that the question assigns anywhere.
    assigned: frozenset[str]
    simplifies: bool
    # The letter that is the imaginary unit until it is assigned.
    imaginary: str = "i"
    # Maxima's order of roots cannot be foreseen, so a question is tried with each.
    reverses_roots: bool = False
    variables: dict[str, str] = field(default_factory=dict)
    # By Maxima's names.
    known: dict[str, Formula] = field(default_factory=dict)
    functions: dict[str, Node] = field(default_factory=dict)
    symbols: set[str] = field(default_factory=set)
    unknown_functions: set[str] = field(default_factory=set)
    is_complex: bool = False
    has_roots: bool = False
    has_constants: bool = True
    notes: list[str] = field(default_factory=list)
    # Where an assignment makes no variable: in a branch, a function, or a response tree.
    is_inline: bool = False
    _bound: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.budget = Budget(_MOST_STEPS)
        # A few draws tell what kind of thing each value is.
        self._samples = [NO_VARIABLES] * SAMPLES
        self._chance = random.Random(0)

    def samples(self, formula: Formula) -> list[Value]:
        return [value for value in self._values(formula) if value is not None]

    def sample(self, formula: Formula) -> Value:
        return next((value for value in self._values(formula) if value is not None), None)

    def _values(self, formula: Formula) -> Iterator[Value]:
        params = _READING | {"complexNumbers": self.is_complex}
        language = compiler_for(self.limits).scheme(params).language
        for known in self._samples:
            self.budget.spend(5)
            reader = language.teachers_reader(known.names)
            value = None
            with suppress(AlgebraError, GraderError, TooLargeError, UnreadableValueError):
                parsed = known.as_formula(formula.text, reader)
                value = known.evaluated(parsed, reader, random=self._chance.randrange)
            yield value

    def stands_for(self, name: str, formula: Formula) -> None:
        values = zip(self._samples, list(self._values(formula)), strict=True)
        self._samples = [known.plus({bare_name(name): value}) for known, value in values]

    def assign(self, name: str, formula: Formula) -> Formula:
        if self.is_inline and not formula.draws:
            self.known[name] = formula
            return formula
        if self._bound:
            raise LeftOutError("it assigns a random value inside a list's formula")
        if len(self.variables) == MOST_VARIABLES:
            raise LeftOutError(f"it needs over {MOST_VARIABLES} variables")
        is_first = name not in self.known and not self.is_inline
        # A variable that draws keeps its name, even if one of our functions has it.
        own = self._new_name(name, may_hide=formula.draws and is_first and name in FUNCTIONS)
        if formula.draws and is_first and own != name:
            raise LeftOutError(f"its random variable `{name}` has a name that is otherwise in use")
        self.variables[own] = formula.text
        self.stands_for(own, formula)
        named = formula._replace(text=own, binding=ATOM, draws=False)
        self.known[name] = named._replace(entries=None, sides=None) if formula.draws else named
        return self.known[name]

    def _new_name(self, name: str, may_hide: bool) -> str:
        stem = re.sub(r"^[\W\d_]+|\W", "", name)[:30] or "value"
        taken = {
            *map(bare_name, (*self.variables, *self.reserved)),
            *(() if may_hide else _OUR_WORDS),
        }
        names = chain([stem], (f"{stem}_v{number}" for number in count(2)))
        return next(each for each in names if bare_name(each) not in taken and is_usable_name(each))

    @contextmanager
    def local(self, values: Mapping[str, Formula | None]) -> Iterator[None]:
        """These names have these values, or none, until the block ends."""
        before = {name: self.known.get(name) for name in values}
        was_inline = self.is_inline
        self._set(values)
        self.is_inline = True
        try:
            yield
        finally:
            self._set(before)
            self.is_inline = was_inline

    def _set(self, values: Mapping[str, Formula | None]) -> None:
        for name, formula in values.items():
            if formula is None:
                self.known.pop(name, None)
            else:
                self.known[name] = formula

    @contextmanager
    def each_of(self, entries: Formula) -> Iterator[Formula]:
        """A letter that stands for each entry of a list, inside `map` or the like."""
        taken = {*self.reserved, *self.variables, *self._bound, *self.symbols, *self.assigned}
        letters = chain("kmnpq", (f"k_{number}" for number in count(90)))
        letter = next(each for each in letters if each not in taken)
        before = self._samples
        self.stands_for(letter, part_of(entries, whole(1)))
        self._bound.append(letter)
        try:
            yield Formula(letter, is_written=entries.is_written, varies=True)
        finally:
            self._samples = before
            self._bound.pop()

    def entries_of(self, formula: Formula) -> tuple[Formula, ...]:
        """Of a list whose length is the same for every student."""
        if formula.entries is not None:
            return formula.entries
        lengths = {len(value) for value in self.samples(formula) if isinstance(value, list)}
        if len(lengths) != 1 or formula.draws:
            raise LeftOutError("it takes apart a list whose length is not known")
        return listed(part_of(formula, whole(k + 1)) for k in range(lengths.pop())).entries or ()
