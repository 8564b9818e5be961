"""The teacher's array, read. Its names then settle how a response is read."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from flint import acb

from grader.compare.numeric.balls import Precision
from grader.compare.numeric.domains import Assumptions
from grader.compare.numeric.evaluation import sample
from grader.compare.verdict import TooLargeError
from grader.errors import QuestionError
from grader.language.values import (
    AlgebraError,
    MisfitError,
    SingularError,
    Value,
    cells_of,
    each_cell,
    is_kind,
    shape_of,
)
from grader.limits import Guard
from grader.messages import Remark
from grader.question.choices import Choices, read_choices
from grader.question.criteria import (
    EQUAL,
    SAME_SHAPE,
    SIDES,
    Statement,
    check_keywords,
    read_criteria,
)
from grader.question.formulas import Formula, Plain, are_formulas, written_out
from grader.question.reading import STOPPED, UNDECIDED_REMARK, FamilyReading, Reader, Reading
from grader.question.scheme import Scheme
from grader.question.values import invalid
from grader.question.variables import Variables, unprimed
from grader.syntax import tree, units
from grader.syntax.cell import Parsed
from grader.syntax.labels import label_length
from grader.syntax.printing import as_text
from grader.syntax.shapes import Cell, Path, Shape, Texts, fill, paths
from grader.syntax.tidying import tidy_keeping_powers
from grader.syntax.tree import Node
from grader.syntax.vocabulary import HAS_IMAGINARY, Context, Wanted, names_change_reading

_ERRORS = {
    "blank": "blank_answer",
    "undefined": "undefined_answer",
    "too_long": "limit_exceeded",
    "too_deep": "limit_exceeded",
}
# An array that there was no time to work out, so that not even its shape is known.
UNKNOWN = Reading(remark=UNDECIDED_REMARK)


class AnswerCell(NamedTuple):
    reading: Reading
    scheme: Scheme
    # Reads a response to this cell.
    reader: Reader
    statements: tuple[Statement, ...] = ()
    # Another tree that `as_written` takes: 3^10, where the answer is a^n.
    with_powers: Node | None = None

    @property
    def is_words(self) -> bool:
        return self.reader.vocabulary.context.wants in (Wanted.TEXT, Wanted.TRUTH)

    def read(self, text: Cell, is_latex: bool, guard: Guard) -> Reading:
        is_latex = is_latex or self.scheme.params.is_latex
        reader = self.reader
        return reader.known.get((text, is_latex)) or guard.run(STOPPED, reader.read, text, is_latex)

    def label_in(self, response: Reading) -> str:
        """The one that was passed over in reading it, if any."""
        vocabulary = self.reader.vocabulary
        text = response.text or ""
        if not vocabulary.allows_label:
            return ""
        return text[: label_length(text, vocabulary.context.wants)]


class Answer(NamedTuple):
    cells: Sequence[AnswerCell]
    shape: Shape
    # For the teacher's other texts.
    context: Context
    variables: Variables
    # With these, the one cell is a text that names the right ones.
    choices: Choices | None = None

    @property
    def is_unknown(self) -> bool:
        return any(cell.reading is UNKNOWN for cell in self.cells)


def unknown_answer(scheme: Scheme) -> Answer:
    cell = AnswerCell(UNKNOWN, scheme, scheme.language.response_reader(frozenset()))
    return Answer([cell], None, Context(is_answer=True), Variables())


def answer_of_words(words: str, scheme: Scheme, variables: Variables) -> Answer:
    context = scheme.language.teachers_context(variables.names)
    reading = scheme.language.reader(context).resolve(Parsed.of(("text", words)), words)
    reader = scheme.language.response_reader(frozenset(), Wanted.TEXT)
    return Answer([AnswerCell(reading, scheme, reader)], None, context, variables)


def answer_of_choices(given: Any, texts: Texts, scheme: Scheme, variables: Variables) -> Answer:
    """Raises QuestionError."""
    try:
        reader = scheme.language.reader(scheme.language.teachers_context(variables.names))
        choices = read_choices(given, texts, variables, reader)
    except TooLargeError:
        return unknown_answer(scheme)
    words = ", ".join(choices.keys(choices.right))
    return answer_of_words(words, scheme, variables)._replace(choices=choices)


def read_answer(texts: Texts, scheme: Scheme, variables: Variables, guard: Guard) -> Answer:
    """Raises QuestionError at the first cell that cannot be used."""
    language = scheme.language
    if scheme.cells and texts.shape not in (None, scheme.cells_shape):
        is_worked_out = variables.arrays or are_formulas(texts.cells, language.vocabulary)
        if not is_worked_out:
            raise invalid("cell_params", "must have the same shape as the answer")

    context = language.teachers_context(variables.names)
    readings, shape = _read(texts, scheme, context, variables, guard)
    needs_array = scheme.cells or scheme.params.weights or scheme.params.match != "entries"
    if needs_array and shape is None and (array := as_array(readings[0], scheme, context)):
        return read_answer(array, scheme, variables, guard)

    names = _names(readings)
    constants = _imaginary_letter(readings, names, scheme)
    if constants or names_change_reading(names):
        context = context._replace(names=names, constants=constants or context.constants)
        readings, shape = _read(texts, scheme, context, variables, guard)
        names = _names(readings)

    for index, reading in enumerate(readings):
        own = scheme.cells[index] if scheme.cells and scheme.cells_shape == shape else scheme
        if own.params.physical_quantity:
            letter = _variable_among_units(reading, own.language.reader(context))
            if letter:
                raise _unusable(Remark.of("unit_as_variable", text=letter), paths(shape)[index])
        if reading.remark and not reading.undecided:
            raise _unusable(reading.remark, paths(shape)[index])

    are_plain = all(type(each) is FamilyReading or each.sample is not None for each in readings)
    if not scheme.cells and scheme.is_simple and are_plain:
        reader = language.response_reader(names)
        cells = [AnswerCell(reading, scheme, reader) for reading in readings]
        return Answer(cells, shape, context, variables)

    if scheme.cells and scheme.cells_shape != shape and UNKNOWN not in readings:
        raise invalid("cell_params", "must have the same shape as the answer")
    schemes = scheme.cells or [scheme] * len(readings)
    cells = [
        _cell(reading, own, names, context, variables)
        for reading, own in zip(readings, schemes, strict=False)
    ]
    return Answer(cells, shape, context, variables)


def as_array(answer: Reading, scheme: Scheme, context: Context) -> Texts | None:
    """The cells of one interval or set of points, either of which can also be an array."""
    node = answer.tree or tree.ZERO
    if node[0] == "set" and node[2:] and answer.parsed and not answer.parsed.tokens:
        # It was worked out, so its text is not its cells.
        members = [list(each[2:]) if each[0] == "point" else each for each in node[2:]]
        if scheme.params.full_language or are_formulas((answer.text,), scheme.language.vocabulary):
            return Texts(tuple(map(as_text, cells_of(members))), shape_of(members))
    if node[0] != "interval" and not (node[0] == "set" and tree.has(node, "point")):
        return None
    return written_out(answer.text or "", scheme.language.reader(context))


def _read(
    texts: Texts, scheme: Scheme, context: Context, variables: Variables, guard: Guard
) -> tuple[Sequence[Reading], Shape]:
    reader = scheme.language.reader(context)
    is_plain = not variables.names and not scheme.cells and texts.shape is not None
    if is_plain and not are_formulas(texts.cells, reader.vocabulary):
        return [guard.run(STOPPED, reader.read, text) for text in texts.cells], texts.shape

    readers = [reader] * len(texts.cells)
    if scheme.cells and scheme.cells_shape == texts.shape:
        readers = [each.language.reader(context) for each in scheme.cells]

    may_be_arrays = variables.arrays or are_formulas(texts.cells, reader.vocabulary)
    otherwise = UNKNOWN if may_be_arrays else STOPPED
    entries = [
        guard.run(otherwise, _entry, text, own, variables)
        for text, own in zip(texts.cells, readers, strict=True)
    ]
    if list not in map(type, entries):
        return entries, texts.shape
    nested = fill(texts.shape, iter(entries))
    return cells_of(nested), shape_of(nested)


def _entry(text: Cell, reader: Reader, variables: Variables) -> Any:
    """A cell's reading, or the readings of the array that it stands for."""
    found = variables.understand(text, reader)
    if isinstance(found, Formula):
        return _formula(text, found, reader, variables)
    return _plain_entry(text, found, reader, variables)


def _formula(text: Cell, found: Formula, reader: Reader, variables: Variables) -> Any:
    try:
        value = variables.evaluated(found.parsed, reader)
    except TooLargeError:
        return UNKNOWN
    except AlgebraError as error:
        if isinstance(error, MisfitError) and found.otherwise is not None:
            return _plain_entry(text, found.otherwise, reader, variables)
        raise _cannot_be_worked_out(error) from None
    return _readings(value, text, reader)


def _plain_entry(text: Cell, found: Plain, reader: Reader, variables: Variables) -> Any:
    if isinstance(found, Parsed) and not variables.arrays:
        # Draws that agree in the variables of this cell share it.
        key = (text, None, *map(variables.values.get, unprimed(found.names)))
        if (entry := reader.array_texts.get(key)) is None:
            entry = _worked_out(text, found, reader, variables)
            reader.memory.keep(reader.array_texts, key, entry, 5 * len(text or ""))
        return entry
    if isinstance(found, Remark):
        return Reading(text, remark=found)
    if isinstance(found, Texts):
        return fill(found.shape, (_entry(cell, reader, variables) for cell in found.cells))
    return _worked_out(text, found, reader, variables)


def _worked_out(text: Cell, found: Parsed, reader: Reader, variables: Variables) -> Any:
    if found is reader.parsed(text) and found.names.isdisjoint(variables.names):
        return reader.read(text)
    try:
        value = variables.work_out(found, reader)
    except TooLargeError:
        return UNKNOWN
    except AlgebraError as error:
        raise _cannot_be_worked_out(error) from None
    return _readings(value, text, reader)


def _cannot_be_worked_out(error: AlgebraError) -> QuestionError:
    code = "undefined_answer" if isinstance(error, SingularError) else "unreadable_answer"
    return QuestionError(code, f"The answer cannot be worked out: {error}.", [])


def _readings(value: Value, text: Cell, reader: Reader) -> Any:
    def reading(node: Node) -> Reading:
        if node[0] in ("figure", "listing"):
            raise _cannot_be_worked_out(AlgebraError("it can only be shown in a text"))
        if node[0] not in tree.LEAVES and (tree.has(node, "text") or tree.has(node, "truth")):
            raise _cannot_be_worked_out(AlgebraError("texts need a list, or `choices`"))
        # A variable's value may have the letter that has turned out to be the imaginary unit.
        constants = dict(reader.vocabulary.context.constants)
        if constants:
            node = tree.substitute(node, constants)
        return reader.resolve(Parsed.of(node), text)

    if not cells_of(value):
        raise QuestionError("undefined_answer", "The answer comes to an empty list.", [])
    return each_cell(reading, list(value[2:]) if is_kind(value, "point") else value)


def _names(readings: Sequence[Reading]) -> frozenset[str]:
    known = [each.family if type(each) is FamilyReading else each.parsed for each in readings]
    return frozenset().union(*[each.names for each in known if each])


def _imaginary_letter(
    readings: Sequence[Reading], names: frozenset[str], scheme: Scheme
) -> tuple[tuple[str, tree.Node], ...]:
    """An undeclared i or j is the unit, unless it is an index or another letter could be."""
    vocabulary = scheme.language.vocabulary
    if not vocabulary.complex_numbers:
        return ()
    letters = names & {"i", "j", HAS_IMAGINARY}
    if len(letters) != 1:
        return ()

    (letter,) = letters
    nodes = (node for reading in readings for node in tree.walk(reading.tree or tree.ZERO))
    is_index = any(node[0] in tree.BINDERS and node[1] == letter for node in nodes)
    if is_index or letter == HAS_IMAGINARY or letter in vocabulary.declared:
        return ()
    return ((letter, tree.IMAGINARY),)


def _variable_among_units(reading: Reading, reader: Reader) -> str | None:
    """As the time in `5*t m/s` is, which would be marked as tonnes."""
    parsed = reader.parsed(reading.text)
    if not isinstance(parsed, Parsed):
        return None
    if letter := units.unit_as_variable(parsed.tokens):
        return letter

    if reading.remark == Remark("unlike_units"):
        for kind, _, _, spelling in parsed.tokens:
            if kind == "unit" and len(spelling) == 1:
                return spelling
    return None


def _unusable(remark: Remark, path: Path) -> QuestionError:
    if remark.code == "ambiguous_bars":
        remark = Remark("ambiguous_answer")
    message = f"The answer cannot be used. {remark.words(path)}"
    return QuestionError(_ERRORS.get(remark.code, "unreadable_answer"), message, path)


def _cell(
    reading: Reading, scheme: Scheme, names: frozenset[str], context: Context, variables: Variables
) -> AnswerCell:
    params = scheme.params
    language = scheme.language
    if is_kind(reading.tree, "text", "truth"):
        if params.match not in ("entries", "unordered"):
            raise invalid("match", f"{params.match} needs numbers or expressions")
        wants = Wanted.TEXT if is_kind(reading.tree, "text") else Wanted.TRUTH
        return AnswerCell(reading, scheme, language.response_reader(names, wants))

    statements: tuple[Statement, ...] = ()
    if params.criteria:
        check_keywords(language.vocabulary.declared)
        teacher = language.reader(context._replace(variables=variables.names | SIDES))
        statements = read_criteria(params.criteria, teacher, variables)
        for each in statements:
            names |= Parsed.of(tree.add(each.left, each.right)).names - SIDES
    if params.syntactical_comparison:
        statements = (*(statements or [EQUAL]), SAME_SHAPE)

    node = reading.tree or tree.ZERO
    needs_variable = {"partial_fractions", "completed_square"}.intersection(params.form)
    if needs_variable and not params.form_variable and len(tree.symbols(node)) != 1:
        raise invalid("form_variable", "is needed, as a cell has no symbol or has several")
    if params.has_precision and reading.branches and not _is_real_number(reading):
        name = "significant_figures" if params.significant_figures else "decimal_places"
        raise invalid(name, "needs an answer that is a real number")

    dimensions = reading.quantity.unit.dimensions() if reading.quantity else {}
    reader = language.response_reader(names, _wanted(reading), tuple(dimensions.items()))

    with_powers = None
    if "as_written" in params.form and variables.names and not reading.quantity:
        typed = variables.understand(reading.text, language.reader(context))
        if isinstance(typed, Parsed) and variables.arrays.isdisjoint(unprimed(typed.names)):
            with_powers = tidy_keeping_powers(typed.tree, variables.values)
    return AnswerCell(reading, scheme, reader, statements, with_powers)


def _wanted(answer: Reading) -> Wanted:
    node = answer.tree or tree.ZERO
    if node[0] in tree.INEQUALITIES:
        return Wanted.INEQUALITY
    if node[0] == "set":
        return Wanted.POINTS if tree.has(node, "point") else Wanted.SET
    if node[0] not in ("eq", "solutions"):
        return Wanted.VALUE
    has_factorial = any(part[:2] == ("call", "factorial") for part in tree.walk(node))
    return Wanted.FACTORIAL_EQUATION if has_factorial else Wanted.EQUATION


def _is_real_number(reading: Reading) -> bool:
    node = reading.branches[0]
    if reading.branches[1:] or node[0] in tree.STATEMENTS or tree.symbols(node):
        return False
    with Precision(256):
        value = sample(node, Assumptions({}).first_point)
        return value is not None and bool(acb(value).imag.contains(0))
