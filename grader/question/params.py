"""Every parameter, declared once. Validation, advice, the API's schema and the manual use this."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from enum import Enum, auto
from fractions import Fraction
from typing import Any, NamedTuple

from grader.question.declarations import (
    ASSUMPTIONS,
    INPUT_SYMBOLS,
    NAME,
    NAMES,
    SYMBOLS,
    Declaration,
)
from grader.question.values import (
    FLAG,
    LIST,
    TEXT,
    TOLERANCE,
    WEIGHTS,
    BadValueError,
    ValueType,
    Weights,
    choice,
    invalid,
)


class Scope(Enum):
    """What a parameter affects."""

    # How a cell's text is read.
    READING = auto()
    # Whether a cell is correct.
    CELL = auto()
    # How the whole array is matched.
    ARRAY = auto()
    # Only what a reply says, so it has no bearing on whether a case matches.
    REPLY = auto()
    # It often differs between students, so the Question reads it and Params leaves it out.
    QUESTION = auto()


class Parameter(NamedTuple):
    # Its name, and then its aliases.
    names: tuple[str, ...]
    type: ValueType
    default: Any
    scope: Scope
    help: str
    # Why it cannot go with each of these: another parameter's name, or "name value".
    conflicts: Mapping[str, str]


def _declare(
    names: str,
    value_type: ValueType,
    default: Any,
    scope: Scope,
    help: str,
    conflicts: Mapping[str, str] | None = None,
) -> Any:
    parameter = Parameter(tuple(names.split()), value_type, default, scope, help, conflicts or {})
    return field(default=default, metadata={"parameter": parameter})


READING, CELL, ARRAY, REPLY, QUESTION = Scope
_SCALING = ("match scalar_multiple", "match span")
_NO_TOLERANCE = {
    "match span": "dependence is exact",
    "up_to_constant": "a tolerance would bound that constant",
}


# fmt: off
@dataclass(frozen=True, eq=False)
class Params:
    strict_syntax: bool = _declare("strict_syntax", FLAG, True, READING,
        "False allows relaxed syntax: `2x`, `x^2`, `sin x`")
    is_latex: bool = _declare("is_latex", FLAG, False, READING,
        "The response is LaTeX. The answer never is")
    elementary: bool = _declare("elementary_functions", FLAG, False, READING,
        "`e` and `E` are Euler's number unless declared, and `omegat` is `omega*t`")
    complex_numbers: bool = _declare("complexNumbers", FLAG, False, READING,
        "`I` is the imaginary unit")
    special: bool = _declare("specialFunctions", FLAG, False, READING,
        "`beta`, `gamma` and `zeta` are functions")
    symbols: tuple[Declaration, ...] = _declare("symbols", SYMBOLS, (), READING,
        '`{code: {"latex": ..., "aliases": [...]}}`. A declared name is never split, and outranks '
        "any built-in name but `pi` and `I`")
    input_symbols: tuple[Declaration, ...] = _declare("input_symbols", INPUT_SYMBOLS, (), READING,
        "The older form of `symbols`: `[[code, [aliases]], ...]`")
    assumptions: tuple[tuple[str, str], ...] = _declare(
        "symbol_assumptions", ASSUMPTIONS, (), READING,
        "`\"('a','positive') ('n','integer')\"`, with SymPy's predicates. It declares the names")
    convention: str = _declare(
        "convention", choice("equal_precedence", "implicit_higher_precedence"),
        "equal_precedence", READING, "Whether `1/ab` is `b/a` or `1/(a*b)`")
    plus_minus: str = _declare("plus_minus", NAME, "", READING, "Another spelling of ±")
    minus_plus: str = _declare("minus_plus", NAME, "", READING, "Another spelling of ∓")
    up_to_constant: tuple[str, ...] = _declare("up_to_constant", NAMES, (), READING,
        "Cells may differ by a term that is independent of these variables",
        dict.fromkeys(_SCALING, "rows would not scale"))

    branches: str = _declare(
        "multiple_answers_criteria", choice("all", "all_responses", "all_answers"), "all", CELL,
        "Whether the branches of ± must match both ways, or each of the response's must be an "
        "answer, or the reverse")
    atol: Fraction | None = _declare("atol absolute_tolerance", TOLERANCE, None, CELL,
        "The largest error allowed", _NO_TOLERANCE)
    rtol: Fraction | None = _declare("rtol relative_tolerance", TOLERANCE, None, CELL,
        "The largest error allowed, as a share of the answer", _NO_TOLERANCE)
    criteria: str = _declare("criteria", TEXT, "", CELL, "An error")
    physical_quantity: bool = _declare("physical_quantity", FLAG, False, READING, "An error")
    syntactical_comparison: bool = _declare("syntactical_comparison", FLAG, False, CELL, "An error")

    match: str = _declare(
        "match", choice("entries", "scalar_multiple", "unordered", "span"), "entries", ARRAY,
        "How the response's cells are set against the answer's")
    feedback_if_incorrect: str = _declare("feedback_for_incorrect_response", TEXT, "", ARRAY,
        "Replaces the remarks of an incorrect result")
    override_eval_feedback: bool = _declare("override_eval_feedback", FLAG, False, ARRAY,
        "A case's feedback stands alone, without the remarks from evaluating that case")

    partial_credit: bool | None = _declare("partial_credit", FLAG, None, REPLY,
        "Adds `score`: the share of correct cells, from 0 to 1")
    weights: Weights | None = _declare("weights", WEIGHTS, None, REPLY,
        "Each cell's share of `score`, in the answer's shape",
        {"match span": "cells have no counterparts", "partial_credit false": "they share it out"})
    hints: bool = _declare("hints", FLAG, False, REPLY,
        "Names a slip, if no case matched: `transposed`, `sign`, `letter_case`, `approximate` "
        "(within 2%), `swapped` or `factor`")
    explain: bool = _declare("explain", FLAG, False, REPLY,
        "Adds `response_latex`, `response_simplified` and, where there is one, a `counterexample`")

    _cases: None = _declare("cases", LIST, None, QUESTION,
        "Responses that you expect, each with its feedback and perhaps a mark")
    _numerical: None = _declare("numerical", FLAG, None, QUESTION, "Accepted, and changes nothing")
# fmt: on


# By the name of its attribute.
PARAMETERS: dict[str, Parameter] = {f.name: f.metadata["parameter"] for f in fields(Params)}
SCOPES = {name: each.scope for each in PARAMETERS.values() for name in each.names}
KNOWN = frozenset(SCOPES)
NO_TOLERANCE = {"atol": None, "rtol": None}


def read_params(given: Mapping[str, Any]) -> Params:
    """Raises QuestionError at a bad value, or at two parameters that conflict."""
    values, in_use = {}, set()
    for attribute, parameter in PARAMETERS.items():
        value = None if parameter.scope is QUESTION else _value(parameter, given)
        if value is not None:
            values[attribute] = value
            name = parameter.names[0]
            in_use.update([f"{name} {str(value).lower()}", name if value else ""])
    for attribute, value in values.items():
        parameter = PARAMETERS[attribute]
        for other, why in parameter.conflicts.items():
            if other in in_use and value not in ((), "", parameter.default):
                name, _, setting = other.partition(" ")
                named = f"`{name}` {setting}".strip()
                raise invalid(parameter.names[0], f"cannot go with {named}: {why}")
    return Params(**values)


def _value(parameter: Parameter, given: Mapping[str, Any]) -> Any:
    found = []
    for name in parameter.names:
        if given.get(name) not in (None, ""):
            try:
                found.append(parameter.type.read(given[name]))
            except BadValueError as error:
                raise invalid(name, *error.args) from None
    found = [value for value in found if value is not None]
    if found[1:] and found[0] != found[1]:
        name, alias = parameter.names
        raise invalid(name, f"disagrees with `{alias}`, its other name")
    return found[0] if found else None


def overlaid(base: Mapping[str, Any], own: Mapping[str, Any]) -> dict[str, Any]:
    """`base` under `own`, in which a parameter replaces the other's under any of its names."""
    merged = {**base, **own}
    for parameter in PARAMETERS.values() if own else ():
        if parameter.names[1:] and not own.keys().isdisjoint(parameter.names):
            merged.update({name: own.get(name) for name in parameter.names if name in merged})
    return merged
