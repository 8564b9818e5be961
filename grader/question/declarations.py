"""The values of the parameters that declare names."""

import re
from typing import Any, NamedTuple

from grader.compare.numeric.domains import PREDICATES
from grader.messages import quote
from grader.question.values import BadValueError, ValueType, did_you_mean
from grader.syntax.characters import normalise
from grader.syntax.vocabulary import symbol_name

_ASSUMPTION = re.compile(
    r"""[\s,;]*\(\s*['"‘’“”]([^'"‘’“”]*)['"‘’“”]\s*,\s*['"‘’“”]\s*(\w+)\s*['"‘’“”]\s*,?\s*\)[\s,;]*"""
)
_LONGEST_NAME = 100
_MOST_RANGES = 4
_PREDICATES = PREDICATES | {"function", "constant"}


class Declaration(NamedTuple):
    code: str
    aliases: tuple[str, ...] = ()
    latex: str = ""


class Range(NamedTuple):
    name: str
    # As they were written, such as "0" and "2*pi".
    low: str
    high: str


def read_name(text: Any) -> str:
    if not isinstance(text, str) or len(text) > _LONGEST_NAME or "\x00" in text:
        raise BadValueError(f"needs names that are text of up to {_LONGEST_NAME} characters")
    return symbol_name(normalise(text)[0].strip())


def _names(texts: Any) -> tuple[str, ...]:
    if isinstance(texts, str):
        texts = texts.split(",")
    if not isinstance(texts, list | None):
        raise BadValueError("needs a list of names")
    return tuple(filter(None, map(read_name, texts or ())))


def _symbols(symbols: Any) -> tuple[Declaration, ...]:
    if symbols and not isinstance(symbols, dict):
        raise BadValueError("must map each symbol to its `latex` and `aliases`")
    found = []
    for text, entry in (symbols or {}).items():
        entry = entry or {}
        if not isinstance(entry, dict) or not isinstance(entry.get("latex") or "", str):
            raise BadValueError(f"must give {quote(text)} a `latex` and a list of `aliases`")
        if code := read_name(text):
            latex = entry.get("latex") or ""
            found.append(Declaration(code, _names(entry.get("aliases")), latex.strip()))
    return tuple(found)


def _pairs(value: Any, usage: str) -> list[Any]:
    pairs = value or []
    if not isinstance(pairs, list):
        raise BadValueError(usage)
    if not all(isinstance(pair, list | tuple) and len(pair) == 2 for pair in pairs):
        raise BadValueError(usage)
    return pairs


def _input_symbols(value: Any) -> tuple[Declaration, ...]:
    pairs = _pairs(value, "must be a list of pairs: a symbol and its aliases")
    named = [(read_name(text), aliases) for text, aliases in pairs]
    return tuple(Declaration(code, _names(aliases)) for code, aliases in named if code)


def _assumptions(value: Any) -> tuple[tuple[str, str], ...]:
    if isinstance(value, str) and not _ASSUMPTION.sub("", value).strip():
        value = _ASSUMPTION.findall(value)
    if isinstance(value, dict):
        lists = {name: each if isinstance(each, list) else [each] for name, each in value.items()}
        value = [(name, predicate) for name, each in lists.items() for predicate in each]
    found = []
    for text, predicate in _pairs(value, "must look like ('a','positive') ('n','integer')"):
        if not isinstance(predicate, str) or predicate not in _PREDICATES:
            advice = did_you_mean(str(predicate), _PREDICATES)
            raise BadValueError(f"has an unknown {quote(str(predicate))}", advice)
        if name := read_name(text):
            found.append((name, predicate))
    return tuple(found)


def _variables(value: Any) -> tuple[str, ...]:
    names = () if value is False else _names(value)
    if not all(re.fullmatch(r"[^\W\d_]\w*", name) for name in names):
        raise BadValueError("must be a variable's name, or a list of names")
    return names


def _ranges(value: Any) -> tuple[Range, ...]:
    if isinstance(value, str):
        found = (re.fullmatch(r"([^=]+)=(.+?)\bto\b(.+)", each) for each in value.split(","))
        value = {each[1]: [each[2], each[3]] for each in found if each} or value
    example = "t = 0 to 2" if isinstance(value, str) else "{ t = [0, 2] }"
    usage = f"must give each symbol the two ends of its range, as in `{example}`"
    if not isinstance(value, dict) or len(value) > _MOST_RANGES:
        raise BadValueError(usage)
    ends = _pairs(list(value.values()), usage)
    return tuple(
        Range(read_name(name), *map(str, pair)) for name, pair in zip(value, ends, strict=True)
    )


RANGES = ValueType("table of ranges", _ranges)
NAME = ValueType("text", read_name)
NAMES = ValueType("name, or list of names", _variables)
SYMBOLS = ValueType("table", _symbols)
INPUT_SYMBOLS = ValueType("list of pairs", _input_symbols)
ASSUMPTIONS = ValueType("text, pairs or table", _assumptions)
