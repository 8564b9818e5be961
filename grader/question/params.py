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
    RANGES,
    SYMBOLS,
    Declaration,
    Range,
)
from grader.question.values import (
    FLAG,
    FORBIDDEN,
    LIST,
    PROPERTIES,
    RELATIVE_TOLERANCE,
    SHARE,
    TABLE,
    TEXT,
    TOLERANCE,
    WEIGHTS,
    BadValueError,
    Property,
    ValueType,
    Weights,
    choice,
    invalid,
    some_of,
    whole,
)
from grader.syntax.units import SET_NAMES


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
    # Of its field in the editor.
    label: str
    type: ValueType
    default: Any
    scope: Scope
    help: str
    # Why it cannot go with each of these: another parameter's name, or "name value".
    conflicts: Mapping[str, str]


def _declare(
    names: str,
    label: str,
    value_type: ValueType,
    default: Any,
    scope: Scope,
    help: str,
    conflicts: Mapping[str, str] | None = None,
) -> Any:
    known_as = tuple(names.split())
    parameter = Parameter(known_as, label, value_type, default, scope, help, conflicts or {})
    return field(default=default, metadata={"parameter": parameter})


READING, CELL, ARRAY, REPLY, QUESTION = Scope
_SCALING = ("match scalar_multiple", "match span")
_WHOLE_ARRAY = (*_SCALING, "match properties", "match unordered")
_BY_CELL = dict.fromkeys(
    (*_SCALING, "match properties", "up_to_constant", "constants", "antiderivative"),
    "cells have no one right value",
)
FORMS = (
    "as_written", "expanded", "factored", "single_fraction", "partial_fractions",
    "completed_square", "lowest_terms", "cancelled", "surd", "exact", "cartesian", "polar",
)  # fmt: skip
_NO_TOLERANCE = {
    "match span": "dependence is exact, and has no tolerance",
    "up_to_constant": "a tolerance would bound that constant",
    "constants": "general solutions are compared exactly",
    "antiderivative": "derivatives are compared exactly",
}


# fmt: off
@dataclass(frozen=True, eq=False)
class Params:
    strict_syntax: bool = _declare("strict_syntax", "Strict syntax", FLAG, True, READING,
        "False allows relaxed syntax: `2x`, `x^2`, `sin x`")
    is_latex: bool = _declare("is_latex", "Responses are LaTeX", FLAG, False, READING,
        "The response is LaTeX. The answer never is")
    elementary: bool = _declare(
        "elementary_functions", "Read e as Euler's number", FLAG, False, READING,
        "`e` and `E` are Euler's number unless declared, and `omegat` is `omega*t`")
    complex_numbers: bool = _declare("complexNumbers", "Complex numbers", FLAG, False, READING,
        "`I` is the imaginary unit")
    special: bool = _declare("specialFunctions", "Special functions", FLAG, False, READING,
        "`beta`, `gamma` and `zeta` are functions")
    symbols: tuple[Declaration, ...] = _declare("symbols", "Symbols", SYMBOLS, (), READING,
        '`{code: {"latex": ..., "aliases": [...]}}`. A declared name is never split, and outranks '
        "any built-in name but `pi` and `I`")
    input_symbols: tuple[Declaration, ...] = _declare(
        "input_symbols", "Symbols, in the older form", INPUT_SYMBOLS, (), READING,
        "The older form of `symbols`: `[[code, [aliases]], ...]`")
    assumptions: tuple[tuple[str, str], ...] = _declare(
        "symbol_assumptions", "Assumptions", ASSUMPTIONS, (), READING,
        "`\"('a','positive') ('n','integer')\"`, with SymPy's predicates, `function` or "
        "`constant`. It also declares the names")
    assume: str = _declare("assume", "Other symbols are", choice("real", "positive"), "", READING,
        "The assumption for every symbol that has no other")
    physical_quantity: bool = _declare("physical_quantity", "With units", FLAG, False, READING,
        "Each cell is a value times a unit", _BY_CELL)
    units: tuple[str, ...] = _declare(
        "units_string", "Sets of units", some_of(*SET_NAMES), SET_NAMES, READING,
        "The sets of units allowed. SI always is")
    strictness: str = _declare("strictness", "How units are written",
        choice("strict", "natural", "legacy"), "natural", READING,
        "Whether units may be run together (`Nm`), and prefixes stand apart")
    convention: str = _declare("convention", "Products after a slash",
        choice("equal_precedence", "implicit_higher_precedence"), "equal_precedence", READING,
        "Whether `1/ab` is `b/a` or `1/(a*b)`")
    plus_minus: str = _declare("plus_minus", "Spelling of ±", NAME, "", READING,
        "Another spelling of ±")
    minus_plus: str = _declare("minus_plus", "Spelling of ∓", NAME, "", READING,
        "Another spelling of ∓")
    up_to_constant: tuple[str, ...] = _declare(
        "up_to_constant", "Up to a constant in", NAMES, (), READING,
        "Cells may differ by a term that is independent of these variables",
        dict.fromkeys(_SCALING, "rows would not scale"))

    constants: tuple[str, ...] = _declare("constants", "Arbitrary constants", NAMES, (), READING,
        "The answer's arbitrary constants. The same family is right, under any names",
        dict.fromkeys((*_WHOLE_ARRAY, "up_to_constant", "antiderivative"),
                      "each frees the constants in its own way"))
    antiderivative: str = _declare("antiderivative", "An antiderivative in", NAME, "", READING,
        "A response is right if its derivative in this real variable is the answer's",
        dict.fromkeys((*_SCALING, "match properties", "up_to_constant"),
                      "it compares each cell's derivative"))
    over: tuple[Range, ...] = _declare("over", "Range of the tolerance", RANGES, (), READING,
        "`{ t = [0, 2] }`: the tolerance holds throughout that range, and `rtol` is a share of the "
        "answer's largest size there")
    angle: str = _declare("angle", "Angles are in", choice("degrees", "radians"), "", READING,
        "The unit of a bare number, on either side. `°`, `rad` and multiples of π are believed")
    allow_label: bool = _declare("allow_label", "Allow a label", FLAG, False, READING,
        "A response may start with a label, such as `y(x) =`. True in a file with `problems`")
    full_language: bool = _declare("full_language", "Full language", FLAG, False, READING,
        "On your side an unknown function is an error, `^` is a power, and `true` and `false` are "
        "values. An undeclared `e` is Euler's number. True in a file with `problems`")
    branches: str = _declare("multiple_answers_criteria", "Branches of ±",
        choice("all", "all_responses", "all_answers"), "all", CELL,
        "Whether the branches of ± must match both ways, or each of the response's must be an "
        "answer, or the reverse")
    atol: Fraction | None = _declare(
        "atol absolute_tolerance", "Absolute tolerance", TOLERANCE, None, CELL,
        "The largest error allowed", _NO_TOLERANCE)
    rtol: Fraction | None = _declare(
        "rtol relative_tolerance", "Relative tolerance", RELATIVE_TOLERANCE, None, CELL,
        "The largest error allowed, as a share of the answer: `1%` or `0.01`", _NO_TOLERANCE)
    form: tuple[str, ...] = _declare("form", "Required form", some_of(*FORMS), (), CELL,
        "The forms that a response must have")
    form_variable: str = _declare("form_variable", "Variable of the form", NAME, "", CELL,
        "The variable of `partial_fractions` and `completed_square`, if the cell has several")
    forbidden: tuple[str, ...] = _declare("forbidden", "Forbidden", FORBIDDEN, (), CELL,
        "Functions, symbols and operators that a response may not use")
    significant_figures: int | None = _declare(
        "significant_figures", "Significant figures", whole(1, 100), None, CELL,
        "The response is the answer rounded to this many figures",
        _BY_CELL | {"decimal_places": "each is a rounding", "criteria": "they replace rounding"})
    decimal_places: int | None = _declare(
        "decimal_places", "Decimal places", whole(0, 100), None, CELL,
        "The response is the answer rounded to this many places",
        _BY_CELL | {"criteria": "they replace rounding"})
    form_mark: float = _declare("form_mark", "Share for the wrong form", SHARE, 0, CELL,
        "The share that a right value earns in the wrong form or precision")
    needs_constant: bool = _declare("needs_constant", "Needs the constant", FLAG, False, CELL,
        "An `antiderivative` must have its constant, or it earns only `form_mark`")
    needs_modulus: bool = _declare("needs_modulus", "Needs the modulus", FLAG, False, CELL,
        "An `antiderivative` must have the moduli in its logarithms, or it earns only `form_mark`")
    unit_mark: float = _declare("unit_mark", "Share without the unit", SHARE, 0, CELL,
        "The share that the answer's number earns with no unit")
    criteria: str = _declare("criteria", "Criteria", TEXT, "", CELL,
        "Statements about `response` and `answer`, which replace their being equal", _BY_CELL)
    custom_feedback: Mapping[str, object] | None = _declare(
        "custom_feedback", "Feedback on criteria", TABLE, None, CELL,
        "Your remark for a statement that fails, under its text plus `_FALSE`")
    syntactical_comparison: bool = _declare(
        "syntactical_comparison", "Written as the answer", FLAG, False, CELL,
        "Adds the statement `response written as answer`", _BY_CELL)

    match: str = _declare("match", "Match",
        choice("entries", "scalar_multiple", "unordered", "span", "properties"), "entries", ARRAY,
        "How the response's cells are set against the answer's")
    properties: tuple[Property, ...] = _declare("properties", "Properties", PROPERTIES, (), ARRAY,
        "What a right response satisfies, for that `match`")
    cell_params: Any = _declare("cell_params", "Parameters of each cell", LIST, None, ARRAY,
        "In the answer's shape: for each cell, parameters that overlay these, or null")
    any_shape: bool = _declare("any_shape", "Any shape", FLAG, False, ARRAY,
        "The length or shape is the student's to find: they get one box, and a wrong shape is "
        "incorrect. True under `unordered` and `span` in a file with `problems`")
    feedback_if_incorrect: str = _declare(
        "feedback_for_incorrect_response", "Feedback if incorrect", TEXT, "", ARRAY,
        "Replaces the remarks of an incorrect result")
    override_eval_feedback: bool = _declare(
        "override_eval_feedback", "Only the case's feedback", FLAG, False, ARRAY,
        "A case's feedback stands alone, without the remarks from evaluating that case")

    partial_credit: bool | None = _declare("partial_credit", "Partial credit", FLAG, None, REPLY,
        "Adds `score`: the share of correct cells, from 0 to 1")
    weights: Weights | None = _declare("weights", "Weights", WEIGHTS, None, REPLY,
        "Each cell's share of `score`, in the answer's shape",
        {"match span": "cells have no counterparts", "match properties": "weight each property",
         "partial_credit false": "they share it out"})
    cases_decide: bool = _declare("cases_decide", "Cases decide", FLAG, False, REPLY,
        "Only a case gives a mark. The answer is an example, and gives the input its shape")
    hints: bool = _declare("hints", "Hints", FLAG, False, REPLY,
        "Names a slip, if no case matched: `transposed`, `sign`, `letter_case`, `approximate` "
        "(within 2%), `swapped` or `factor`")
    explain: bool = _declare("explain", "Explain", FLAG, False, REPLY,
        "Adds `response_latex`, `response_simplified` and, where there is one, a `counterexample`")

    _cases: None = _declare("cases", "Cases", LIST, None, QUESTION,
        "Responses that you expect, each with its feedback and perhaps a mark")
    _variables: None = _declare("variables", "Fixed values", TABLE, None, QUESTION,
        "Values for names on the teacher's side: numbers, expressions or arrays")
    _choices: None = _declare("choices", "Choices", LIST, None, QUESTION,
        "A list, or an expression that gives one. The response names those that the answer does")
    _earlier: None = _declare("earlier_responses", "Earlier requests", TABLE, None, QUESTION,
        "For cases, requests whose responses stand for these names. A quiz sets it")
    _numerical: None = _declare("numerical", "Numerical", FLAG, None, QUESTION,
        "Accepted, and changes nothing")

    @property
    def unit_sets(self) -> frozenset[str]:
        return frozenset({"SI", *self.units})

    @property
    def has_precision(self) -> bool:
        return self.significant_figures is not None or self.decimal_places is not None
# fmt: on


# By the name of its attribute.
PARAMETERS: dict[str, Parameter] = {f.name: f.metadata["parameter"] for f in fields(Params)}
SCOPES = {name: each.scope for each in PARAMETERS.values() for name in each.names}
KNOWN = frozenset(SCOPES)
NO_TOLERANCE = {"atol": None, "rtol": None}


def read_params(given: Mapping[str, object]) -> Params:
    """Raises QuestionError at a bad value, or at two parameters that conflict."""
    values = {}
    # As `conflicts` names them.
    in_use = set()
    for attribute, parameter in PARAMETERS.items():
        value = None if parameter.scope is QUESTION else _value(parameter, given)
        if value is not None:
            values[attribute] = value
            name = parameter.names[0]
            in_use.add(f"{name} {str(value).lower()}")
            if _is_on(value):
                in_use.add(name)

    for attribute, value in values.items():
        parameter = PARAMETERS[attribute]
        for other, why in parameter.conflicts.items():
            if other in in_use and _is_on(value):
                name, _, setting = other.partition(" ")
                named = f"`{name}` {setting}".strip()
                raise invalid(parameter.names[0], f"cannot go with {named}: {why}")

    params = Params(**values)
    if (params.match == "properties") != bool(params.properties):
        raise invalid("properties", "and `match` properties each need the other")
    if params.over and not (params.atol or params.rtol):
        raise invalid("over", "needs `rtol` or `atol`")
    for name in sorted(in_use & {"needs_constant", "needs_modulus"}):
        if not params.antiderivative:
            raise invalid(name, "needs `antiderivative`")
    if "as_written" in params.form and not in_use.isdisjoint(_BY_CELL):
        raise invalid("form", "as_written needs a `match` in which each cell has one right value")
    return params


def _is_on(value: Any) -> bool:
    return value is not False and value not in ((), "")


def _value(parameter: Parameter, given: Mapping[str, object]) -> Any:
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
    if not own:
        return merged

    for parameter in PARAMETERS.values():
        if parameter.names[1:] and not own.keys().isdisjoint(parameter.names):
            merged.update({name: own.get(name) for name in parameter.names if name in merged})
    return merged
