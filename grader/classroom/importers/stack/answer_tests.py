"""STACK's answer tests, as parameters and as conditions."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element

from grader.classroom.importers.drafts import LeftOutError
from grader.classroom.importers.elements import text_of
from grader.classroom.importers.stack.formulas import Formula, call, joined, listed, words
from grader.classroom.importers.stack.inputs import Input
from grader.classroom.importers.stack.maxima import Node, parse_expression
from grader.classroom.importers.stack.translating import Translator
from grader.language.values import Value, cells_of, is_expression, is_kind
from grader.syntax import tree
from grader.syntax.jsonio import Json
from grader.syntax.tidying import rational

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
    params: Mapping[str, Any] = {}


def as_settings(params: Mapping[str, Any]) -> list[Formula]:
    """As the last arguments of `matches`."""

    def written(value: Any) -> Formula:
        if isinstance(value, Formula):
            return value
        if isinstance(value, list):
            return listed(map(written, value))
        return words(value) if isinstance(value, str) else Formula(str(value).lower())

    return [each for name, value in params.items() for each in (words(name), written(value))]


def read_test(node: Element, inputs: Mapping[str, Input], translator: Translator) -> Test:
    name = text_of(node, "answertest")
    sans, tans = (parse_expression(text_of(node, key)) for key in ("sans", "tans"))
    options = text_of(node, "testoptions")
    sans, tans = _without_wrappers(sans, tans, inputs)
    if idiom := _idiom(name, sans, tans, inputs, translator):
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
        return Test(call("matches", given, given, *as_settings({"form": _OF_FORM[name]})))
    params = _params(name, options, answer, translator)
    condition = call("matches", given, answer, *as_settings(params))
    value = translator.scope.sample(answer)
    if answer.text == "true" and given.text not in inputs:
        return Test(given)
    is_chosen = any(each.choices and each.name in given.text for each in inputs.values())
    if is_chosen or is_kind(value, "truth"):
        condition = joined("=", given, answer)
    needs_response = not inputs.keys().isdisjoint(re.findall(r"\w+", answer.text))
    is_fixed = not any(isinstance(each, Formula) for each in params.values())
    if given.text not in inputs or needs_response or not is_fixed:
        return Test(condition)
    return Test(condition, given.text, answer.text, {} if is_chosen else params)


def _idiom(
    name: str, sans: Node, tans: Node, inputs: Mapping[str, Input], translator: Translator
) -> Test | None:
    """Maxima's usual ways to ask for something that is one parameter here."""
    if name != "AlgEquiv":
        return None
    for each in (each for each in inputs.values() if not each.choices):
        typed = Formula(each.name)
        if (sans, tans.value) == (
            parse_expression(f"gcd(num({each.name}), denom({each.name}))"),
            "1",
        ):
            return Test(call("matches", typed, typed, *as_settings({"form": "lowest_terms"})))
        if sans == parse_expression(f"setify({each.name})") and translator.is_array(each.answer):
            members = translator.formula(
                tans.parts[0] if tans.is_a("call", "setify") else Node("call", "listify", (tans,))
            )
            distinct = all(
                len(set(map(repr, v))) == len(v)
                for v in translator.scope.samples(members)
                if isinstance(v, list)
            )
            if distinct and inputs.keys().isdisjoint(re.findall(r"\w+", members.text)):
                params = {"match": "unordered"}
                return Test(
                    call("matches", typed, members, *as_settings(params)),
                    each.name,
                    members.text,
                    params,
                )
    return None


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


def _params(name: str, options: str, answer: Formula, translator: Translator) -> Json:
    if name in _BY_VALUE:
        return {}
    if name in _FORMS:
        if _FORMS[name] == "as_written":
            _check_form_is_known(answer, translator)
        has_variable = name in ("PartFrac", "CompSquare") and options
        if all(len(tree.symbols(cell)) == 1 for cell in cells_of(translator.scope.samples(answer))):
            has_variable = False
        variable = (
            {"form_variable": _symbol(parse_expression(options), translator)}
            if has_variable
            else {}
        )
        return {"form": [_FORMS[name]]} | variable
    if name == "Int":
        option = parse_expression(options)
        symbol, *flags = option.parts if option.kind == "list" else [option]
        cells = cells_of(translator.scope.samples(answer))
        has_modulus = any(part[:2] == ("call", "Abs") for c in cells for part in tree.walk(c))
        needs = {"needs_constant": "NOCONST" not in str(flags), "needs_modulus": has_modulus}
        return {"antiderivative": _symbol(symbol, translator)} | {
            k: v for k, v in needs.items() if v
        }
    if name not in _NUMERIC:
        raise LeftOutError(f"it uses the answer test `{name}`")
    option = parse_expression(options or _DEFAULT_TOLERANCE)
    if option.kind == "list":
        if len(option.parts) != 2 or option.parts[0] != option.parts[1]:
            raise LeftOutError(f"it uses `{name}` with the options `{options}`")
        option = option.parts[0]
    setting = translator.value(option)
    value: Value = None if setting.varies else translator.scope.sample(setting)
    number = rational(value) if is_expression(value) else None
    if number is None:
        return {_NUMERIC[name]: call("decimal", setting)}
    return {_NUMERIC[name]: int(number) if number.denominator == 1 else float(number)}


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
