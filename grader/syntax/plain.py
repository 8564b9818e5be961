"""The lexer for plain text."""

import re
from collections.abc import Iterator
from functools import lru_cache

from grader.syntax import leibniz
from grader.syntax.characters import GREEK_LETTERS, MARKS, normalise
from grader.syntax.tokens import END, RECURS, Locator, Token, is_operator, numeral, operator
from grader.syntax.vocabulary import Vocabulary, symbol_name

NUMBER = rf"(?:[0-9]*\.[0-9]*{RECURS}[0-9]+|[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?"
_RUN = rf"[^\W\d_](?:_\{{\w+\}}|\w|[{MARKS}]|(?<=[0-9])\.(?=[0-9]))*"
_QUALIFIED = r"(?:np|numpy|c?math|Math|sp|sympy)\.[A-Za-z]\w*|%(?:pi|e|i)(?![A-Za-z])"
_IS_QUALIFIED = re.compile(_QUALIFIED)
_IS_RUN = re.compile(_RUN)
_IS_NUMBER = re.compile(NUMBER)
_REMEMBERED = 4096
_LOOK_AHEAD = 60


def lex(text: str, vocabulary: Vocabulary) -> tuple[list[Token], Locator]:
    plain, offsets = normalise(text)
    known = vocabulary.lexemes
    tokens: list[Token] = []
    read = 0
    derivatives = "/" in plain and ("d" in plain or "∂" in plain) and vocabulary.reads_derivatives
    for lexeme in _pattern(vocabulary, derivatives).findall(plain.rstrip()):
        read += len(lexeme)
        tokens += known.get(lexeme) or _read(lexeme, plain[read : read + _LOOK_AHEAD], vocabulary)
    tokens.append(END)

    def locate(index: int) -> int:
        before = sum(spaces + len(spelling) for _, _, spaces, spelling in tokens[:index])
        return offsets[min(before + tokens[index][2], len(plain))]

    return tokens, locate


def runs(text: str, vocabulary: Vocabulary) -> Iterator[tuple[str, tuple[Token, ...]]]:
    """Each run of letters and digits, with the tokens that it is read as."""
    plain = normalise(text)[0]
    for match in _pattern(vocabulary, vocabulary.reads_derivatives).finditer(plain):
        run = match[0].lstrip()
        if _IS_RUN.fullmatch(run):
            yield run, _read(run, plain[match.end() : match.end() + _LOOK_AHEAD], vocabulary)


def _read(lexeme: str, following: str, vocabulary: Vocabulary) -> tuple[Token, ...]:
    text = lexeme.lstrip()
    if _IS_NUMBER.fullmatch(text):
        found = [numeral(text)]
    elif _IS_RUN.fullmatch(text) or text in vocabulary.declared:
        found = vocabulary.read(text, following)
    elif text[0] == "°" and vocabulary.unit_sets:
        found = [(*vocabulary.read(text.replace(" ", ""), following)[0][:3], text)]
    elif len(text) == 1 or is_operator(text):
        found = [operator(text)]
    elif _IS_QUALIFIED.fullmatch(text):
        found = [vocabulary.qualified(text)]
    elif symbol_name(text) in vocabulary.declared:
        found = [vocabulary.token(text)]
    else:
        found = [derivative_token(text, vocabulary)]
    kind, value, _, spelling = found[0]
    tokens = ((kind, value, len(lexeme) - len(text), spelling), *found[1:])
    if len(lexeme) < 30 and not vocabulary.depends_on_next(text):
        if len(vocabulary.lexemes) > _REMEMBERED:
            vocabulary.lexemes.clear()
        vocabulary.lexemes[lexeme] = tokens
    return tokens


def derivative_token(text: str, vocabulary: Vocabulary) -> Token:
    name = leibniz.name_of(text)
    if name.startswith("d/d"):
        variable = vocabulary.token(name[3:])[1]
        return (
            ("diff", variable[1], 0, text) if variable[0] == "sym" else ("unknown", None, 0, text)
        )
    return (*vocabulary.token(name)[:3], text)


@lru_cache(maxsize=256)
def _pattern(vocabulary: Vocabulary, derivatives: bool) -> re.Pattern[str]:
    """Declared spellings that are not words, such as `+-` or `y'`, are matched as they stand."""
    odd = sorted(
        (t for t in vocabulary.declared if not _IS_RUN.fullmatch(t)), key=len, reverse=True
    )
    literals = [_literal(text) for text in odd]
    # A run stops where such a spelling starts: the `a` of `ay'`.
    stops = [_literal(text) for text in odd if text[0].isalpha()]
    if derivatives:
        literals += [leibniz.DERIVATIVE, leibniz.OPERATOR]
        stops.append(leibniz.DERIVATIVE)
    if vocabulary.unit_sets:
        literals.append("° ?[CF](?![a-z])")
    run = _RUN.replace(r"|\w|", rf"|(?!{'|'.join(stops)})\w|") if stops else _RUN
    lexemes = [*literals, NUMBER, _QUALIFIED, run, r"\*\*|!!|[<>]=|\.[*/^]|\S"]
    return re.compile(rf"\s*(?:{'|'.join(lexemes)})")


def _literal(text: str) -> str:
    words = re.split(r"([A-Za-z]+)", text)
    either = [f"(?:{w}|{GREEK_LETTERS[w]})" if w in GREEK_LETTERS else re.escape(w) for w in words]
    return "".join(either) + (r"(?![0-9_])" if text[-1].isalnum() else "")
