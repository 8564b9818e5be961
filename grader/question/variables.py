"""The teacher's texts as values: variables are put in as trees, and arrays are worked out."""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Any, NamedTuple

from grader.compare.equality import Prover
from grader.compare.numeric.balls import Precision
from grader.compare.numeric.evaluation import SAMPLE_PRECISION
from grader.compare.verdict import TooLargeError
from grader.errors import GraderError, QuestionError
from grader.language.values import AlgebraError, Value, cells_of, each_cell
from grader.messages import Remark, quote
from grader.question.array_algebra import Algebra
from grader.question.language import Language
from grader.question.reading import Reader
from grader.question.values import invalid
from grader.syntax import plain, tree, units
from grader.syntax.array_expressions import parse_arrays
from grader.syntax.arrays import Expectation, read_array
from grader.syntax.cell import Parsed
from grader.syntax.functions import ARRAY_FUNCTIONS
from grader.syntax.shapes import Cell, Texts, fill, flatten
from grader.syntax.tidying import tidy, tidy_with
from grader.syntax.tokens import UnreadableError
from grader.syntax.tree import Node
from grader.syntax.vocabulary import Context, symbol_name

MOST_VARIABLES = 200
_LARGEST_VALUE = 50_000
# In bits: a little more than a cell could hold.
_LONGEST_NUMBER = 70_000
_NAME = re.compile(r"[^\W\d_]\w{0,40}")
_RESERVED = ("pi", "response", "answer")
_ARRAY_FUNCTION = re.compile(rf"(?:{'|'.join(ARRAY_FUNCTIONS)})\(")


class NotGivenError(GraderError):
    """A name stands for an earlier response that was blank or unreadable."""


class UnreadableValueError(Exception):
    def __init__(self, remark: Remark) -> None:
        self.remark = remark


class Variables(NamedTuple):
    # A value is None if it was not given.
    values: Mapping[str, Value] = {}
    names: frozenset[str] = frozenset()
    arrays: frozenset[str] = frozenset()

    def plus(self, values: Mapping[str, Value]) -> "Variables":
        arrays = (name for name, value in values.items() if not isinstance(value, tuple))
        return Variables(
            {**self.values, **values}, self.names.union(values), self.arrays.union(arrays)
        )

    def understand(self, text: Cell, reader: Reader) -> Parsed | Texts | Remark:
        """One expression, perhaps over arrays; or an array's cells; or why it is neither."""
        key = (text, self.arrays)
        if (found := reader.array_texts.get(key)) is None:
            found = reader.memory.keep(reader.array_texts, key, self._understand(text, reader), 0)
        return found  # type: ignore[no-any-return]

    def _understand(self, text: Cell, reader: Reader) -> Parsed | Texts | Remark:
        parsed, vocabulary = reader.parsed(text), reader.vocabulary
        if not text or len(text) > reader.limits.cell_characters:
            return parsed
        tokens = plain.lex(text, vocabulary)[0] if self.arrays else ()
        names_array = any(
            kind == "name" and value[1] in self.arrays for kind, value, _, _ in tokens
        )
        if not names_array and "identity(" not in text:
            if isinstance(parsed, Parsed):
                return parsed
            if not _ARRAY_FUNCTION.search(text) and (cells := written_out(text, reader)):
                return cells
            if "[" not in text:
                return parsed
        try:
            return parse_arrays(text, vocabulary, reader.limits, self.arrays)
        except UnreadableError as error:
            return error.remark()

    def work_out(self, parsed: Parsed, reader: Reader) -> Value:
        """Raises AlgebraError, NotGivenError and TooLargeError."""
        used = {name: self.values[name] for name in unprimed(parsed.names) if name in self.names}
        if None in used.values():
            raise NotGivenError("not_given", "An earlier response is blank or unreadable.")
        sets = reader.vocabulary.unit_sets
        if sets and (name := units.variable_as_unit(parsed.tokens, used, sets)):
            raise AlgebraError(
                f"`{name}` is a variable, but stands where the unit would. "
                "Rename the variable, or write the unit's name in full"
            )
        over_arrays = any(isinstance(value, list) for value in used.values())
        if not over_arrays and not has_arrays(parsed):
            return tidy_with(parsed.tree, used) if used else parsed.tree
        prover = Prover(reader.assumptions, reader.limits.steps)
        with Precision(SAMPLE_PRECISION):
            value = Algebra(used, prover, reader.vocabulary.strict).value(parsed.tree)
        if len(cells_of(value)) > reader.limits.cells:
            raise AlgebraError(f"it is over the limit of {reader.limits.cells:,} cells")
        return each_cell(lambda cell: tidy(_bounded(cell)), value)

    def value_of(self, text: Cell, reader: Reader) -> Value:
        """Also raises UnreadableValueError."""
        found = self.understand(text, reader)
        if isinstance(found, Remark):
            raise UnreadableValueError(found)
        if isinstance(found, Parsed):
            return self.work_out(found, reader)
        return fill(found.shape, (self.value_of(cell, reader) for cell in found.cells))


NO_VARIABLES = Variables()


@lru_cache(maxsize=1024)
def unprimed(names: frozenset[str]) -> tuple[str, ...]:
    """The A of A' may be a variable."""
    return tuple(sorted({name.rstrip("'") for name in names}))


def has_arrays(parsed: Parsed) -> bool:
    for _, value, _, spelling in parsed.tokens:
        if value == "[" or spelling in ARRAY_FUNCTIONS:
            return True
    return False


def written_out(text: str, reader: Reader) -> Texts | None:
    def is_readable(cell: str, is_latex: bool) -> bool:
        return not is_latex and isinstance(reader.parsed(cell), Parsed)

    try:
        found = read_array(text, Expectation(), reader.limits, is_readable)
    except GraderError:
        return None
    return found.texts if found and not found.is_latex else None


def _bounded(node: Node) -> Node:
    """Values share subtrees, so a few short texts can stand for a vast tree or number."""
    for count, part in enumerate(tree.walk(node)):
        is_vast = part[0] == "num" and max(part[1], part[2]).bit_length() > _LONGEST_NUMBER
        if is_vast or count == _LARGEST_VALUE:
            raise TooLargeError
    return node


def is_usable_name(name: Any) -> bool:
    return isinstance(name, str) and bool(_NAME.fullmatch(name)) and name not in _RESERVED


def read_variables(given: Any, language: Language) -> Variables:
    """Raises QuestionError, naming the variable, and TooLargeError."""
    if not isinstance(given, dict) or len(given) > MOST_VARIABLES:
        raise invalid("variables", f"must be a table of at most {MOST_VARIABLES} values")
    names = _names(tuple(given))
    if all(type(written) is int for written in given.values()):
        return Variables({_canonical(name): tree.number(n) for name, n in given.items()}, names)
    reader = language.reader(Context(is_answer=True, variables=names))
    values: dict[str, Value] = {}
    for name, written in given.items():
        if type(written) is int:
            values[_canonical(name)] = tree.number(written)
            continue
        known = NO_VARIABLES.plus(values)
        texts = flatten(written, language.limits, f"variable `{name}`", QuestionError)
        try:
            cells = [known.value_of(text, reader) for text in texts.cells]
        except UnreadableValueError as error:
            raise invalid(
                "variables", f"has an unreadable `{name}`", f" {error.remark.words()}"
            ) from None
        except AlgebraError as error:
            raise invalid(
                "variables", f"has a `{name}` that cannot be worked out: {error}"
            ) from None
        nodes = [_bounded(node) for node in cells_of(cells)]
        if later := sorted(tree.symbols(tree.add(*nodes)) & names):
            fault = f"has a `{name}` that uses `{later[0]}`, which does not come before it"
            raise invalid("variables", fault)
        if not nodes:
            raise invalid("variables", f"has an empty `{name}`")
        values[_canonical(name)] = fill(texts.shape, iter(cells))
    return NO_VARIABLES.plus(values)


@lru_cache(maxsize=256)
def _names(given: tuple[Any, ...]) -> frozenset[str]:
    for name in given:
        if not is_usable_name(name):
            raise invalid("variables", f"cannot have the name {quote(str(name))}")
    return frozenset(map(_canonical, given))


_canonical = lru_cache(maxsize=1024)(symbol_name)
