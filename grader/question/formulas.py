"""Which of a teacher's texts are formulas of the language, and which read as a response would."""

import re
from functools import lru_cache
from typing import NamedTuple

from grader.errors import GraderError
from grader.language import functions  # noqa: F401
from grader.language.parsing import QUOTED, Names, parse_formula
from grader.language.table import FUNCTIONS
from grader.language.working import SHARED
from grader.messages import Remark
from grader.question.reading import Reader
from grader.question.values import did_you_mean
from grader.syntax import plain, tree
from grader.syntax.arrays import Expectation, read_array
from grader.syntax.cell import Parsed
from grader.syntax.characters import GREEK_LETTERS
from grader.syntax.functions import ARRAY_FUNCTIONS, COMMANDS, SPELLINGS
from grader.syntax.shapes import Cell, Texts
from grader.syntax.tokens import Token, UnreadableError
from grader.syntax.vocabulary import Vocabulary, first_letter

# One expression, perhaps over arrays; or an array's cells; or why it is neither.
Plain = Parsed | Texts | Remark

# It looks behind only once it has found a letter, which makes a search much faster.
_CALL = re.compile(r"([^\W\d_](?<![^\W\d].)\w*+)(\s*+)\(")
# With `full_language`: a truth, a negation, a list's entry, or a set or list of one.
_ONLY_IN_FULL = re.compile(r"\b(?:[Tt]rue|[Ff]alse|not)\b|\]\[|^\s*(?:\{[^,:|±]*\}|\[[^,;]*\])\s*$")
_ARRAY_FUNCTION = re.compile(rf"(?:{'|'.join(sorted(ARRAY_FUNCTIONS))})\(")
# Without `full_language`, these alone make no formula: a text had a reading with them in it.
_LONG_KNOWN = frozenset({*ARRAY_FUNCTIONS, *SHARED}) - {"subs"}


class Formula(NamedTuple):
    parsed: Parsed
    # What it means if a function's arguments do not fit it, as `mean(x)` is a product.
    otherwise: Plain | None


@lru_cache(maxsize=256)
def callable_names(vocabulary: Vocabulary) -> frozenset[str]:
    return frozenset(FUNCTIONS.keys() - vocabulary.declared.keys())


def without_words(text: str) -> str:
    return QUOTED.sub(" ", text)


# Each step of reading one answer asks this in turn.
@lru_cache(maxsize=16)
def are_formulas(cells: tuple[Cell, ...], vocabulary: Vocabulary) -> bool:
    text = "\n".join(filter(None, cells))
    if ('"' in text or "“" in text) and QUOTED.search(text):
        return True
    is_full = vocabulary.full_language
    if is_full and _ONLY_IN_FULL.search(text):
        return True
    if "(" not in text:
        return False

    for name, space in _CALL.findall(text):
        if name in FUNCTIONS and name not in vocabulary.declared:
            if is_full or (name not in _LONG_KNOWN and not space):
                return True
        elif is_full and name[1:] and name not in SPELLINGS:
            return True
    return False


def understand(text: Cell, reader: Reader, names: Names) -> Plain | Formula:
    vocabulary = reader.vocabulary
    if not text or len(text) > reader.limits.cell_characters:
        return reader.parsed(text)
    if vocabulary.full_language and (unknown := unknown_call(text, vocabulary)):
        return unknown

    has_own_function = _mentions(text, vocabulary, names.definitions)
    plainly = _plainly(text, reader, names)
    is_formula = are_formulas((text,), vocabulary) or has_own_function
    if not is_formula and not isinstance(plainly, Remark):
        return plainly

    found = as_formula(text, reader, names)
    if isinstance(found, Remark):
        # The cells of `[1 2; 3 gcd(a, b)]` are formulas, though the whole is none.
        is_clearer = is_formula and (vocabulary.full_language or isinstance(plainly, Remark))
        return found if is_clearer and not isinstance(plainly, Texts) else plainly
    if not is_formula and not vocabulary.full_language and not _calls_a_function(found):
        return plainly

    must_fit = vocabulary.full_language or has_own_function or isinstance(plainly, Remark)
    return Formula(found, None if must_fit else plainly)


def as_formula(text: str, reader: Reader, names: Names) -> Parsed | Remark:
    names = names._replace(functions=callable_names(reader.vocabulary))
    return _parsed(text, reader, names)


def _parsed(text: str, reader: Reader, names: Names) -> Parsed | Remark:
    try:
        return parse_formula(text, reader.vocabulary, reader.limits, names)
    except UnreadableError as error:
        return error.remark()


def _calls_a_function(parsed: Parsed) -> bool:
    """As `sum([1, 2])` does, which is unreadable as a response."""
    calls = (node for node in tree.walk(parsed.tree) if node[0] == "apply")
    return any(node[1] in SHARED and node[2][0] == "array" for node in calls)


def _mentions(text: str, vocabulary: Vocabulary, names: frozenset[str]) -> bool:
    if not names:
        return False
    tokens, _ = plain.lex(without_words(text), vocabulary)
    return any(kind == "name" and value[1] in names for kind, value, _, _ in tokens)


def _plainly(text: str, reader: Reader, names: Names) -> Plain:
    parsed = reader.parsed(text)
    if not _mentions(text, reader.vocabulary, names.arrays) and "identity(" not in text:
        if isinstance(parsed, Parsed):
            return parsed
        if not _ARRAY_FUNCTION.search(text) and (cells := written_out(text, reader)):
            return cells
        if "[" not in text:
            return parsed
    return _parsed(text, reader, names)


def unknown_call(text: str, vocabulary: Vocabulary) -> Remark | None:
    """A word before a bracket that is no function, and no product of letters that are in use."""
    text = without_words(text)
    if not any(name[1:] and name not in FUNCTIONS for name, _ in _CALL.findall(text)):
        return None
    elsewhere = plain.lex(_CALL.sub("(", text), vocabulary)[0]
    known = {token[3] for token in elsewhere} | vocabulary.declared.keys()
    for name, space in _CALL.findall(text):
        if not name[1:] or name in vocabulary.declared or name in FUNCTIONS:
            continue
        if name in ("and", "or", "not", "Eq"):
            continue
        tokens = vocabulary.read(name, "(")
        if name in COMMANDS or (not space and not _is_a_product(tokens, known, vocabulary)):
            advice = did_you_mean(name, {*FUNCTIONS, *SPELLINGS})
            return Remark.of("unknown_function", text=name, advice=advice)
    return None


def _is_a_product(tokens: list[Token], known: set[str], vocabulary: Vocabulary) -> bool:
    if tokens[-1][0] in ("function", "base", "unit"):
        # As in `xsin(x)`, but not in `argmax(x)`.
        return len(tokens) <= 3 or _is_a_product(tokens[:-1], known, vocabulary)
    if not tokens[1:]:
        is_one_letter = re.fullmatch(r"[^\W\d_](_.+)?", tokens[0][3]) is not None
        return is_one_letter or first_letter(tokens[0][3]) in GREEK_LETTERS
    used = [token[0] != "name" or token[1][0] != "sym" or token[3] in known for token in tokens]
    return any(used) if len(tokens) == 2 else all(used)


def has_arrays(parsed: Parsed) -> bool:
    return any(
        value == "[" or spelling in ARRAY_FUNCTIONS for _, value, _, spelling in parsed.tokens
    )


def written_out(text: str, reader: Reader) -> Texts | None:
    def is_readable(cell: str, is_latex: bool) -> bool:
        return not is_latex and isinstance(reader.parsed(cell), Parsed)

    try:
        found = read_array(text, Expectation(), reader.limits, is_readable)
    except GraderError:
        return None
    return found.texts if found and not found.is_latex else None
