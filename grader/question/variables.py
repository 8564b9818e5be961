"""The teacher's texts as values: variables are put in as trees, and formulas are worked out."""

import re
from collections.abc import Callable, Hashable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from functools import lru_cache
from hashlib import blake2b
from typing import Any, NamedTuple, TypeVar

from grader.compare.equality import Prover
from grader.compare.numeric.balls import Precision
from grader.compare.numeric.evaluation import SAMPLE_PRECISION
from grader.compare.verdict import Budget
from grader.errors import QuestionError
from grader.language.parsing import Names
from grader.language.values import (
    AlgebraError,
    Definition,
    MisfitError,
    NotGivenError,
    Value,
    bounded,
    cells_of,
    is_kind,
    truth,
)
from grader.language.working import Random, Worker
from grader.messages import Remark, quote
from grader.question import formulas
from grader.question.formulas import Formula, Plain, has_arrays
from grader.question.language import Language
from grader.question.reading import Reader
from grader.question.values import invalid
from grader.syntax import plain, tree, units
from grader.syntax.cell import Parsed
from grader.syntax.shapes import Cell, as_one_text, fill, flatten
from grader.syntax.tidying import tidy_with
from grader.syntax.vocabulary import Vocabulary, symbol_name

T = TypeVar("T")

MOST_VARIABLES = 200
_NAME = r"[^\W\d_]\w{0,40}"
_DEFINITION = re.compile(rf"({_NAME})\(\s*({_NAME}(?:\s*,\s*{_NAME}){{0,9}})\s*\)")
_RESERVED = ("pi", "response", "answer")
# These are put into a tree as they are. Any other value needs the language's parser.
_NOT_PLAIN = ("text", "truth", "figure", "listing", "point")
# A text or a variable has these worked out. An answer may leave them to the comparison.
_SHOWN_WORKED_OUT = re.compile(r"(?:diff|floor|ceiling|min|max|mod)\(|d/d")
_NO_KINDS = Names(arrays=frozenset(), definitions=frozenset())

_SHARED_BUDGET: ContextVar[Budget | None] = ContextVar("shared budget", default=None)


@contextmanager
def shared_budget(steps: int) -> Iterator[Budget]:
    """It loses the steps of all that is worked out inside the block, and may go below zero."""
    budget = Budget(steps)
    token = _SHARED_BUDGET.set(budget)
    try:
        yield budget
    finally:
        _SHARED_BUDGET.reset(token)


class UnreadableValueError(Exception):
    def __init__(self, remark: Remark) -> None:
        self.remark = remark


class Variables(NamedTuple):
    # A value is None if it was not given.
    values: Mapping[str, Value] = {}
    names: frozenset[str] = frozenset()
    # Those that are no plain tree: arrays, texts, functions and the like.
    arrays: frozenset[str] = frozenset()

    def plus(self, values: Mapping[str, Value]) -> "Variables":
        arrays = (
            name
            for name, value in values.items()
            if not isinstance(value, tuple) or value[0] in _NOT_PLAIN
        )
        return Variables(
            {**self.values, **values}, self.names.union(values), self.arrays.union(arrays)
        )

    def _kinds(self) -> Names:
        sets = [name for name, value in self.values.items() if is_kind(value, "set")]
        if not sets and not self.arrays:
            return _NO_KINDS
        own = (name for name in self.arrays if isinstance(self.values[name], Definition))
        return Names(arrays=self.arrays.union(sets), definitions=frozenset(own))

    def _remembered(self, read: Callable[[Any, Reader, Names], T], text: Cell, reader: Reader) -> T:
        names = self._kinds()
        key = (text, read, names)
        found: T | None = reader.array_texts.get(key)
        if found is None:
            found = read(text, reader, names)
            reader.memory.keep(reader.array_texts, key, found, 0)
        return found

    def understand(self, text: Cell, reader: Reader) -> Plain | Formula:
        return self._remembered(formulas.understand, text, reader)

    def as_formula(self, text: str, reader: Reader) -> Parsed:
        """Raises UnreadableValueError."""
        understood = self.understand(text, reader)
        if isinstance(understood, Remark) and understood.code == "unknown_function":
            raise UnreadableValueError(understood)

        formula = self._remembered(formulas.as_formula, text, reader)
        if isinstance(formula, Remark):
            raise UnreadableValueError(formula)
        return formula

    def _used(self, parsed: Parsed, reader: Reader) -> dict[str, Value]:
        used = {name: self.values[name] for name in unprimed(parsed.names) if name in self.names}
        sets = reader.vocabulary.unit_sets
        if sets and (name := units.variable_as_unit(parsed.tokens, used, sets)):
            raise AlgebraError(
                f"`{name}` is a variable, but stands where the unit would. "
                "Rename the variable, or write the unit's name in full"
            )
        return used

    @contextmanager
    def _worker(
        self,
        parsed: Parsed,
        reader: Reader,
        random: Random | None = None,
        allowed_symbols: frozenset[str] | None = None,
    ) -> Iterator[Worker]:
        prover = Prover(reader.assumptions, reader.limits.steps)
        steps_before = prover.budget.steps
        worker = Worker(
            self._used(parsed, reader),
            prover,
            reader.vocabulary,
            reader.limits,
            reader.reading_params,
            random,
            allowed_symbols,
        )
        try:
            with Precision(SAMPLE_PRECISION):
                yield worker
        finally:
            if shared := _SHARED_BUDGET.get():
                shared.steps -= steps_before - prover.budget.steps

    def evaluated(self, parsed: Parsed, reader: Reader, random: Random | None = None) -> Value:
        """Raises AlgebraError, NotGivenError and TooLargeError."""
        with self._worker(parsed, reader, random) as worker:
            return worker.value(parsed.tree)

    def holds(
        self, condition: str, reader: Reader, allowed_symbols: frozenset[str] | None = None
    ) -> bool:
        """Also raises UnreadableValueError."""
        parsed = self.as_formula(condition, reader)
        with self._worker(parsed, reader, allowed_symbols=allowed_symbols) as worker:
            return worker.holds(parsed.tree)

    def work_out(self, parsed: Parsed, reader: Reader) -> Value:
        """The same as `evaluated`, and quicker for a text that is no formula."""
        used = self._used(parsed, reader)
        if None in used.values():
            raise NotGivenError
        if self.arrays.isdisjoint(used) and not has_arrays(parsed):
            return tidy_with(parsed.tree, used) if used else parsed.tree
        return self.evaluated(parsed, reader)

    def value_of(self, text: Cell, reader: Reader, random: Random | None = None) -> Value:
        """Also raises UnreadableValueError."""
        found = self.understand(text, reader)
        if isinstance(found, Parsed) and _is_shown_worked_out(text or "", found):
            parsed = self._remembered(formulas.as_formula, text, reader)
            found = Formula(parsed, found) if isinstance(parsed, Parsed) else found
        if isinstance(found, Formula):
            try:
                return self.evaluated(found.parsed, reader, random)
            except MisfitError:
                if found.otherwise is None:
                    raise
                found = found.otherwise
        if isinstance(found, Remark):
            raise UnreadableValueError(found)
        if isinstance(found, Parsed):
            return self.work_out(found, reader)
        return fill(found.shape, (self.value_of(cell, reader, random) for cell in found.cells))

    def written_value(
        self, written: Any, reader: Reader, name: str, random: Random | None = None
    ) -> Value:
        """Of what a file or a request gives: a number, true or false, a text, or a nested list."""
        if isinstance(written, bool):
            return truth(written)
        texts = flatten(written, reader.limits, name, QuestionError)
        return fill(texts.shape, (self.value_of(text, reader, random) for text in texts.cells))


NO_VARIABLES = Variables()


def _is_shown_worked_out(text: str, parsed: Parsed) -> bool:
    """Without `full_language`, a text prints a sum or an integral as one."""
    if not _SHOWN_WORKED_OUT.search(text):
        return False
    kinds = (node[0] for node in tree.walk(parsed.tree))
    return {"antiderivative", *tree.BINDERS}.isdisjoint(kinds)


@lru_cache(maxsize=1024)
def unprimed(names: frozenset[str]) -> tuple[str, ...]:
    """The A of A' may be a variable."""
    return tuple(sorted({name.rstrip("'") for name in names}))


def is_usable_name(name: Any) -> bool:
    return isinstance(name, str) and bool(re.fullmatch(_NAME, name)) and name not in _RESERVED


def is_variable_name(name: Any) -> bool:
    """It may be a function's, such as `f(x)`."""
    found = _DEFINITION.fullmatch(name) if isinstance(name, str) else None
    return is_usable_name(found[1] if found else name)


@lru_cache(maxsize=1024)
def bare_name(name: str) -> str:
    """What an expression calls a variable."""
    return symbol_name(name.partition("(")[0])


def read_variables(given: Any, language: Language) -> Variables:
    """Raises QuestionError, naming the variable, and TooLargeError."""
    if not isinstance(given, dict) or len(given) > MOST_VARIABLES:
        raise invalid("variables", f"must be a table of at most {MOST_VARIABLES} values")
    names = _names(tuple(given))
    if all(type(written) is int and name[-1] != ")" for name, written in given.items()):
        return Variables({bare_name(name): tree.number(n) for name, n in given.items()}, names)

    reader = language.teachers_reader(names)
    known: dict[str, Value] = {}
    # Each text of a quiz asks for its variables again, so a value is kept under what made it.
    keys: dict[str, Hashable] = {}
    for name, written in given.items():
        bare = bare_name(name)
        if type(written) is int and name[-1] != ")":
            known[bare] = tree.number(written)
            keys[bare] = written
            continue

        key = keys[bare] = _key(name, written, keys, reader)
        try:
            if (value := reader.array_texts.get(key)) is None:
                value = _variable(name, written, NO_VARIABLES.plus(known), names, language)
                size = sum(map(tree.size, cells_of(value))) if name[-1] != ")" else 200
                reader.memory.keep(reader.array_texts, key, value, 5 * size)
        except UnreadableValueError as error:
            advice = f" {error.remark.words()}"
            raise invalid("variables", f"has an unreadable `{name}`", advice) from None
        except AlgebraError as error:
            fault = invalid("variables", f"has a `{name}` that cannot be worked out: {error}")
            raise fault from error
        known[bare] = value
    return NO_VARIABLES.plus(known)


def _variable(
    name: str, written: Any, known: Variables, names: frozenset[str], language: Language
) -> Value:
    if definition := _DEFINITION.fullmatch(name):
        parameters = tuple(symbol_name(each.strip()) for each in definition[2].split(","))
        reader = language.teachers_reader(names.union(parameters))
        # A parameter may turn out to be a list.
        inside = known.plus({each: [] for each in parameters if f"{each}[" in str(written)})
        body = inside.as_formula(as_one_text(written), reader)
        _check_order(name, (body.names & names) - known.names - set(parameters))
        return Definition(parameters, body.tree, known.values)

    if not cells_of(written):
        raise invalid("variables", f"has an empty `{name}`")
    reader = language.teachers_reader(names)
    value = known.written_value(written, reader, f"variable `{name}`")
    cells = map(bounded, cells_of(value))
    _check_order(name, tree.symbols(tree.add(*cells)) & names)
    return value


def _key(name: str, written: Any, keys: Mapping[str, Hashable], reader: Reader) -> bytes:
    used = map(keys.get, _names_in(as_one_text(written), reader.vocabulary))
    return blake2b(repr((name, written, *used)).encode(errors="replace"), digest_size=16).digest()


@lru_cache(maxsize=1024)
def _names_in(text: str, vocabulary: Vocabulary) -> tuple[str, ...]:
    return tuple(value[1] for kind, value, _, _ in plain.lex(text, vocabulary)[0] if kind == "name")


def _check_order(name: str, later: set[str] | frozenset[str]) -> None:
    if later:
        fault = f"has a `{name}` that uses `{min(later)}`, which does not come before it"
        raise invalid("variables", fault)


@lru_cache(maxsize=256)
def _names(given: tuple[Any, ...]) -> frozenset[str]:
    for name in given:
        if not is_variable_name(name):
            raise invalid("variables", f"cannot have the name {quote(str(name))}")
    return frozenset(map(bare_name, given))
