"""A question's choices for one draw, and which of them an answer or a response names."""

import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from grader.compare.equality import Prover
from grader.compare.numeric.balls import Precision
from grader.compare.numeric.evaluation import SAMPLE_PRECISION
from grader.errors import GraderError, QuestionError
from grader.language.conditions import are_equal, plain_words
from grader.language.values import AlgebraError, Value, each_cell, is_kind, text
from grader.messages import quote
from grader.question.formulas import are_formulas
from grader.question.reading import Reader
from grader.question.values import invalid
from grader.question.variables import NO_VARIABLES, UnreadableValueError, Variables
from grader.syntax import brackets, jsonio
from grader.syntax.characters import GREEK_LETTERS
from grader.syntax.printing import as_text
from grader.syntax.shapes import Texts, as_one_text
from grader.syntax.vocabulary import symbol_name

MOST_CHOICES = 50
_WORD = re.compile(r"[^\W\d_]{2,}")
_MATHEMATICS = re.compile(r"[+*/^=<>\[]|\w\(")


class Choice(NamedTuple):
    value: Value
    # As the teacher wrote the value, if it was written by itself.
    written: str = ""
    # Markdown that stands for it, which may have `{@...@}`.
    text: str = ""

    @property
    def key(self) -> str:
        """What a response gives."""
        return _key(self.value)


class Choices(NamedTuple):
    options: Sequence[Choice]
    right: frozenset[int]
    # Whether a response may have more than one.
    are_several: bool
    reader: Reader

    def keys(self, positions: frozenset[int]) -> list[str]:
        return list(dict.fromkeys(self.options[position].key for position in sorted(positions)))

    def chosen(self, response: Texts) -> frozenset[int] | None:
        """Their positions. None if the response has anything that is no choice."""
        typed = [cell.strip() for cell in response.cells if cell and cell.strip()]
        if typed:
            is_one_text = response.shape is None
            whole = typed[0] if is_one_text else as_one_text(response.nested())
            if positions := self._named(whole):
                return positions
            if is_one_text:
                typed = _entries(whole)

        named = [self._named(cell) for cell in typed]
        if not all(named) or None in response.cells:
            return None
        return frozenset().union(*named)

    def _named(self, typed: str) -> frozenset[int]:
        for spelling in (str.strip, _unquoted):
            wanted = spelling(typed)
            by_key = {each.key for each in self.options if spelling(each.key) == wanted}
            as_written = {each.key for each in self.options if spelling(each.written) == wanted}
            keys = by_key or as_written
            if len(keys) == 1:
                return _with_keys(self.options, keys)

        with suppress(AlgebraError, UnreadableValueError):
            # As a response, so that it can call nothing of the teacher's language.
            if not are_formulas((typed,), self.reader.vocabulary):
                value = NO_VARIABLES.value_of(typed, self.reader)
                return _matching(value, self.options, self.reader)
        return frozenset()


def _key(value: Value) -> str:
    if isinstance(value, list):
        return as_one_text(each_cell(_key, value))
    return str(value[1]) if is_kind(value, "text") else as_text(value)


def _unquoted(typed: str) -> str:
    return plain_words(typed.strip('"“”'))


def _entries(typed: str) -> list[str]:
    """Of several choices in one text: JSON, or a list with commas."""
    with suppress(GraderError):
        data = jsonio.loads(typed.encode())
        if isinstance(data, list):
            return list(map(str, data))

    inside = typed[1:-1] if typed[0] + typed[-1] in ("[]", "{}") else typed
    return [part.strip() for part in brackets.split(inside, "[,;]") if part.strip()]


def _with_keys(options: Sequence[Choice], keys: set[str]) -> frozenset[int]:
    return frozenset(position for position, each in enumerate(options) if each.key in keys)


def _matching(value: Value, options: Sequence[Choice], reader: Reader) -> frozenset[int]:
    """Those that are written alike, or failing any, those that are equal."""
    if alike := _with_keys(options, {_key(value)}):
        return alike
    prover = Prover(reader.assumptions, reader.limits.steps)
    with Precision(SAMPLE_PRECISION):
        keys = {option.key for option in options if _equal(value, option.value, prover)}
    return _with_keys(options, keys)


def _equal(left: Value, right: Value, prover: Prover) -> bool:
    with suppress(AlgebraError):
        return are_equal(left, right, prover)
    return False


def _is_words(written: str, reader: Reader) -> bool:
    """As `yes` and `a saddle point` are, and `2x` and `theta` are not."""
    if are_formulas((written,), reader.vocabulary) and _MATHEMATICS.search(written):
        return False
    if written.strip() in ("true", "false") or written.lstrip().startswith(('"', "“")):
        return False
    known = {*reader.vocabulary.declared, *GREEK_LETTERS, "oo"}
    runs = (run for run in re.findall(r"[^\W\d_]\w*", written) if symbol_name(run) not in known)
    has_word = any(map(_WORD.match, runs)) and not reader.vocabulary.unit_sets
    return "$" in written or (has_word and not _MATHEMATICS.search(written))


def _choice(given: Any, variables: Variables, reader: Reader, has_names: bool = False) -> Choice:
    shown = ""
    if isinstance(given, dict):
        if given.keys() - {"value", "text"} or given.get("value") is None:
            raise invalid("choices", "must each be a value, or have a `value` and a `text`")
        shown = str(given.get("text") or "")
        given = given["value"]

    is_a_name = has_names and shown and str(given).isidentifier() and given not in ("true", "false")
    if isinstance(given, str) and (is_a_name or _is_words(given, reader)):
        return Choice(text(given.strip()), given.strip(), shown)
    try:
        value = variables.written_value(given, reader, "choice")
    except UnreadableValueError:
        if not isinstance(given, str) or re.search(r"\w\(", given) or not given.strip():
            raise
        value = text(given.strip())
    return Choice(value, given.strip() if isinstance(given, str) else "", shown)


def _options(given: Any, variables: Variables, reader: Reader, has_names: bool) -> list[Choice]:
    if isinstance(given, list):
        return [_choice(each, variables, reader, has_names) for each in given]

    values: Value = variables.value_of(given, reader) if isinstance(given, str) else None
    if is_kind(values, "set"):
        values = list(values[2:])
    if not isinstance(values, list):
        raise invalid("choices", "must be a list, or an expression that gives one")
    return [
        Choice(_as_lists(value[2]), text=value[3][1]) if _has_text(value) else Choice(value)
        for value in values
    ]


def _as_lists(value: Value) -> Value:
    return list(map(_as_lists, value[2:])) if is_kind(value, "point") else value


def _has_text(value: Value) -> bool:
    return is_kind(value, "point") and len(value) == 4 and is_kind(value[3], "text")


def read_choices(given: Any, answer: Texts, variables: Variables, reader: Reader) -> Choices:
    """Raises QuestionError, NotGivenError and TooLargeError."""
    # The value `a` of a choice with a text is only its name, unless the answer needs the variable.
    with suppress(QuestionError):
        return _read(given, answer, variables, reader, has_names=True)
    return _read(given, answer, variables, reader, has_names=False)


def _read(
    given: Any, answer: Texts, variables: Variables, reader: Reader, has_names: bool
) -> Choices:
    try:
        options = _options(given, variables, reader, has_names)
        if not 0 < len(options) <= MOST_CHOICES:
            raise invalid("choices", f"must have from 1 to {MOST_CHOICES} choices")
        right, are_several = _right(answer.nested(), options, variables, reader)
    except UnreadableValueError as error:
        message = f"The answer or a choice is unreadable. {error.remark.words()}"
        raise QuestionError("unreadable_answer", message, []) from None
    except AlgebraError as error:
        message = f"The answer or a choice cannot be worked out: {error}."
        raise QuestionError("unreadable_answer", message, []) from None
    return Choices(options, right, are_several, reader)


def _right(
    answer: Any, options: list[Choice], variables: Variables, reader: Reader
) -> tuple[frozenset[int], bool]:
    def value_of(written: Any) -> Value:
        if isinstance(written, list):
            return list(map(value_of, written))
        same = (each.value for each in options if each.written == str(written).strip())
        return next(same, None) or _choice(written, variables, reader).value

    value = value_of(answer)
    if found := _matching(value, options, reader):
        return found, False

    entries = list(value[2:]) if is_kind(value, "set") else value
    if not isinstance(entries, list) or not entries:
        raise _not_among_the_choices(value)

    right: frozenset[int] = frozenset()
    for entry in entries:
        positions = _matching(entry, options, reader)
        if not positions:
            raise _not_among_the_choices(entry)
        right |= positions
    return right, True


def _not_among_the_choices(value: Value) -> QuestionError:
    message = f"No choice is right, since the choices do not include {quote(_key(value))}."
    return QuestionError("undefined_answer", message, [])
