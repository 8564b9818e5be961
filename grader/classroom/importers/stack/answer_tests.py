"""STACK's answer tests, as parameters and as conditions."""

import re
from collections.abc import Mapping
from typing import NamedTuple
from xml.etree.ElementTree import Element

from grader.classroom.importers.drafts import LeftOutError
from grader.classroom.importers.elements import text_of
from grader.classroom.importers.stack.formulas import Formula, call, joined, listed, words
from grader.classroom.importers.stack.inputs import Input, Setting, Settings
from grader.classroom.importers.stack.maxima import Node, parse_expression
from grader.classroom.importers.stack.translating import Translator
from grader.language.values import Value, cells_of, is_kind
from grader.syntax import tree

_FORMS = {"FacForm": "factored", "SingleFrac": "single_fraction", "PartFrac": "partial_fractions"}
_FORMS |= {"CompSquare": "completed_square", "EqualComAss": "as_written", "CasEqual": "as_written"}
_BY_VALUE = ("AlgEquiv", "Diff", "Sets", "String", "StringSloppy")
# These look only at the response.
_OF_FORM = {"Expanded": "expanded", "LowestTerms": "cancelled"}
_NUMERIC = {"NumAbsolute": "atol", "UnitsAbsolute": "atol", "NumRelative": "rtol"}
_NUMERIC |= {"UnitsRelative": "rtol", "NumDecPlaces": "decimal_places"}
_NUMERIC |= dict.fromkeys(("NumSigFigs", "Units", "UnitsSigFigs"), "significant_figures")
_DEFAULT_TOLERANCE = "0.05"


class Test(NamedTuple):
    condition: Formula
    # If it sets one input, just as it was typed, against an answer that needs no response.
    input: str = ""
    answer: str = ""
    params: Mapping[str, Setting] = {}


def matches(given: Formula, answer: Formula, params: Settings) -> Formula:
    """The condition that `given` is right, as these parameters would mark it."""
    arguments = [given, answer]
    for name, setting in params.items():
        arguments += [words(name), _as_formula(setting)]
    return call("matches", *arguments)


def _as_formula(setting: Setting) -> Formula:
    if isinstance(setting, Formula):
        return setting
    if isinstance(setting, list):
        return listed(map(words, setting))
    if isinstance(setting, str):
        return words(setting)
    return Formula(str(setting).lower())


def read_test(node: Element, inputs: Mapping[str, Input], translator: Translator) -> Test:
    name = text_of(node, "answertest")
    options = text_of(node, "testoptions")
    # STACK's names for the student's side of the test, and the teacher's.
    sans = parse_expression(text_of(node, "sans"))
    tans = parse_expression(text_of(node, "tans"))
    sans, tans = _without_wrappers(sans, tans, inputs)
    if name == "AlgEquiv" and (idiom := _idiom(sans, tans, inputs, translator)):
        return idiom

    # A test of form gets both sides as they were typed.
    with translator.simplifying(translator.scope.simplifies and _FORMS.get(name) != "as_written"):
        given = translator.formula(sans)
        answer = translator.formula(tans)
    if given.draws or answer.draws:
        raise LeftOutError("one of its response trees draws a random value")
    if name in ("GT", "GTE"):
        return Test(joined(">" if name == "GT" else ">=", given, answer))
    if name in _OF_FORM:
        return Test(matches(given, given, {"form": _OF_FORM[name]}))

    params = _params(name, options, answer, translator)
    condition = matches(given, answer, params)
    value = translator.scope.sample(answer)
    if answer.text == "true" and given.text not in inputs:
        return Test(given)
    is_chosen = any(each.choices and each.name in given.text for each in inputs.values())
    if is_chosen or is_kind(value, "truth"):
        condition = joined("=", given, answer)

    is_fixed = not any(isinstance(each, Formula) for each in params.values())
    if given.text not in inputs or _needs_response(answer, inputs) or not is_fixed:
        return Test(condition)
    return Test(condition, given.text, answer.text, {} if is_chosen else params)


def _needs_response(formula: Formula, inputs: Mapping[str, Input]) -> bool:
    return not inputs.keys().isdisjoint(re.findall(r"\w+", formula.text))


def _idiom(
    sans: Node, tans: Node, inputs: Mapping[str, Input], translator: Translator
) -> Test | None:
    """Maxima's usual ways to ask for something that is one parameter here."""
    for name, own in inputs.items():
        if own.choices:
            continue
        response = Formula(name)

        common_factor = parse_expression(f"gcd(num({name}), denom({name}))")
        if sans == common_factor and tans.value == "1":
            return Test(matches(response, response, {"form": "lowest_terms"}))

        if sans == parse_expression(f"setify({name})") and translator.is_array(own.answer):
            is_a_set = tans.is_a("call", "setify")
            listing = tans.parts[0] if is_a_set else Node("call", "listify", (tans,))
            members = translator.formula(listing)
            has_repeats = any(map(_has_repeats, translator.scope.samples(members)))
            if not has_repeats and not _needs_response(members, inputs):
                params = {"match": "unordered"}
                return Test(matches(response, members, params), name, members.text, params)
    return None


def _has_repeats(value: Value) -> bool:
    return isinstance(value, list) and len(set(map(repr, value))) < len(value)


def _without_wrappers(sans: Node, tans: Node, inputs: Mapping[str, Input]) -> tuple[Node, Node]:
    """Choices are compared as sets or lists in several ways, which all come to the same."""
    inner = sans.parts[0] if len(sans.parts) == 1 else sans
    chosen = inputs.get(inner.value) if inner.kind == "name" else None
    if chosen is None or chosen.choices is None:
        return sans, tans
    if sans.kind == "list" and tans.is_a("call", "mcq_correct"):
        return inner, Node("call", "first", (tans,))
    if chosen.kind == "checkbox" and sans.is_a("call", "setify", "sort"):
        return Node("call", "setify", (inner,)), Node("call", "setify", (tans,))
    return sans, tans


def _params(name: str, options: str, answer: Formula, translator: Translator) -> Settings:
    if name in _BY_VALUE:
        return {}
    if name in _FORMS:
        return _form_params(name, options, answer, translator)
    if name == "Int":
        return _integral_params(options, answer, translator)
    if name in _NUMERIC:
        return {_NUMERIC[name]: _accuracy(name, options, translator)}
    raise LeftOutError(f"it uses the answer test `{name}`")


def _form_params(name: str, options: str, answer: Formula, translator: Translator) -> Settings:
    if _FORMS[name] == "as_written":
        _check_form_is_known(answer, translator)

    params: dict[str, Setting] = {"form": [_FORMS[name]]}
    cells = cells_of(translator.scope.samples(answer))
    has_one_symbol = all(len(tree.symbols(cell)) == 1 for cell in cells)
    if name in ("PartFrac", "CompSquare") and options and not has_one_symbol:
        params["form_variable"] = _symbol(parse_expression(options), translator)
    return params


def _integral_params(options: str, answer: Formula, translator: Translator) -> Settings:
    option = parse_expression(options)
    symbol, *flags = option.parts if option.kind == "list" else [option]
    cells = cells_of(translator.scope.samples(answer))

    params: dict[str, Setting] = {"antiderivative": _symbol(symbol, translator)}
    if "NOCONST" not in str(flags):
        params["needs_constant"] = True
    if any(part[:2] == ("call", "Abs") for cell in cells for part in tree.walk(cell)):
        params["needs_modulus"] = True
    return params


def _accuracy(name: str, options: str, translator: Translator) -> Setting:
    """A tolerance, or a number of figures or places."""
    option = parse_expression(options or _DEFAULT_TOLERANCE)
    if option.kind == "list":
        if len(option.parts) != 2 or option.parts[0] != option.parts[1]:
            raise LeftOutError(f"it uses `{name}` with the options `{options}`")
        option = option.parts[0]

    setting = translator.value(option)
    number = translator.fixed_number(setting)
    if number is None:
        return call("decimal", setting)
    return int(number) if number.denominator == 1 else float(number)


def _symbol(node: Node, translator: Translator) -> str:
    found = {
        each[1] if is_kind(each, "sym") else None
        for each in translator.scope.samples(translator.value(node))
    }
    if len(found) != 1 or None in found:
        raise LeftOutError("the variable of one of its tests is random")
    return str(found.pop())


def _check_form_is_known(answer: Formula, translator: Translator) -> None:
    """Maxima has its own ways with roots and functions, such as 1/sqrt(2) and 2^(3/2)."""
    if answer.is_written:
        return
    for cell in cells_of(translator.scope.samples(answer)):
        for part in tree.walk(cell):
            is_number = part[0] in ("call", "pow") and not tree.symbols(part)
            if is_number and (part[0] == "pow" or part[1] in ("sqrt", "exp")):
                raise LeftOutError("it asks for the very form in which Maxima writes a root")
