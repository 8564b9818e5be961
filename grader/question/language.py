"""The parameters that say how cells are read: syntax, declared symbols and assumptions."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from grader.compare.numeric.domains import PREDICATES, Assumptions, Domain
from grader.limits import Limits
from grader.messages import quote
from grader.question import values as p
from grader.syntax.characters import normalise
from grader.syntax.vocabulary import SIGN_WORDS, Vocabulary, symbol_name

_ASSUMPTION = re.compile(
    r"""[\s,;]*\(\s*['"‘’“”]([^'"‘’“”]*)['"‘’“”]\s*,\s*['"‘’“”]\s*(\w+)\s*['"‘’“”]\s*,?\s*\)[\s,;]*"""
)
_LONGEST_NAME = 100


@dataclass(frozen=True, eq=False)
class Language:
    vocabulary: Vocabulary
    assumptions: Assumptions
    is_latex: bool
    limits: Limits
    # The variables of `up_to_constant`, which are declared by being named there.
    variables: tuple[str, ...]


def read_language(params: Mapping[str, Any], limits: Limits) -> Language:
    codes, latex = {}, {}
    aliases: dict[str, str] = {}
    for code, spellings, shown in _declarations(params):
        codes[code] = code
        for spelling in spellings:
            aliases.setdefault(spelling, code)
        if shown:
            latex[code] = shown
    declared: dict[str, str] = aliases | codes
    facts: dict[str, list[str]] = {}
    for name, predicate in _assumptions(params.get("symbol_assumptions")):
        facts.setdefault(declared.setdefault(name, name), []).append(predicate)
    variables = tuple(declared.setdefault(name, name) for name in _variables(params))
    domains = {}
    for name, predicates in facts.items():
        if (domain := Domain.where(predicates)) is None:
            raise p.invalid("symbol_assumptions", f"contradicts itself about {quote(name)}")
        domains[name] = domain
    convention = p.choice(params, "convention", "equal_precedence", "implicit_higher_precedence")
    vocabulary = Vocabulary(
        strict=p.flag(params, "strict_syntax", default=True),
        elementary=p.flag(params, "elementary_functions"),
        complex_numbers=p.flag(params, "complexNumbers"),
        special=p.flag(params, "specialFunctions"),
        implicit_first=convention != "equal_precedence",
        declared=declared,
        latex=latex,
    )
    return Language(vocabulary, Assumptions(domains), p.flag(params, "is_latex"), limits, variables)


def _name(text: Any, parameter: str) -> str:
    if not isinstance(text, str) or len(text) > _LONGEST_NAME or "\x00" in text:
        raise p.invalid(parameter, f"needs names that are text of up to {_LONGEST_NAME} characters")
    return symbol_name(normalise(text)[0].strip())


def _names(texts: Any, parameter: str) -> list[str]:
    if isinstance(texts, str):
        texts = texts.split(",")
    if not isinstance(texts, list | None):
        raise p.invalid(parameter, "needs a list of names")
    return [name for text in texts or () if (name := _name(text, parameter))]


def _declarations(params: Mapping[str, Any]) -> Iterator[tuple[str, list[str], str]]:
    """Each code, with its aliases and its LaTeX."""
    symbols = params.get("symbols") or {}
    if not isinstance(symbols, dict):
        raise p.invalid("symbols", "must map each symbol to its `latex` and `aliases`")
    for text, entry in symbols.items():
        if not isinstance(entry := entry or {}, dict) or not isinstance(
            entry.get("latex") or "", str
        ):
            raise p.invalid("symbols", f"must give {quote(text)} a `latex` and a list of `aliases`")
        if code := _name(text, "symbols"):
            yield code, _names(entry.get("aliases"), "symbols"), (entry.get("latex") or "").strip()
    pairs = params.get("input_symbols") or []
    if not isinstance(pairs, list) or not all(isinstance(x, list) and len(x) == 2 for x in pairs):
        raise p.invalid("input_symbols", "must be a list of pairs: a symbol and its aliases")
    for text, aliases in pairs:
        if code := _name(text, "input_symbols"):
            yield code, _names(aliases, "input_symbols"), ""
    for word in SIGN_WORDS:
        if params.get(word) is not None and (spelling := _name(params[word], word)):
            yield word, [spelling], ""


def _assumptions(value: Any) -> Iterator[tuple[str, str]]:
    pairs = value or []
    if isinstance(value, str):
        pairs = None if _ASSUMPTION.sub("", value).strip() else _ASSUMPTION.findall(value)
    if not isinstance(pairs, list) or not all(
        isinstance(pair, list | tuple) and len(pair) == 2 for pair in pairs
    ):
        raise p.invalid("symbol_assumptions", "must look like ('a','positive') ('n','integer')")
    for text, predicate in pairs:
        if not isinstance(predicate, str) or predicate not in PREDICATES:
            advice = p.did_you_mean(str(predicate), PREDICATES)
            raise p.invalid("symbol_assumptions", f"has an unknown {quote(str(predicate))}", advice)
        if name := _name(text, "symbol_assumptions"):
            yield name, predicate


def _variables(params: Mapping[str, Any]) -> list[str]:
    value = params.get("up_to_constant")
    names = [] if value is False else _names(value, "up_to_constant")
    if not all(re.fullmatch(r"[^\W\d_]\w*", name) for name in names):
        raise p.invalid("up_to_constant", "must be a variable's name, or a list of names")
    return names
