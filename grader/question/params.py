"""A request's parameters, validated once into one frozen object."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from grader.compare.leeway import EXACT, Leeway
from grader.errors import QuestionError
from grader.limits import Limits
from grader.question import values as p
from grader.question.language import Language, read_language
from grader.question.memory import Memo
from grader.syntax import jsonio, tree
from grader.syntax.shapes import Shape, flatten
from grader.syntax.tree import Node

MATCHES = ("entries", "scalar_multiple", "unordered", "span")


@dataclass(frozen=True, eq=False)
class Options:
    # The parameters as JSON, from which another process gets the same options.
    key: str
    language: Language
    leeway: Leeway
    branches: str
    match: str
    partial_credit: bool
    weights: tuple[Fraction, ...] | None
    weights_shape: Shape
    explain: bool
    hints: bool
    feedback_if_incorrect: str
    override_eval_feedback: bool


_options: Memo[Options] = Memo(100_000)
_languages: Memo[Language] = Memo(50_000)


def options_from(params: Any, limits: Limits) -> Options:
    if not isinstance(params, Mapping):
        raise QuestionError("invalid_parameter", "`params` must be an object.")
    # JSON would turn NaN into null, which means unset.
    picked = {
        name: str(value) if type(value) is float and not math.isfinite(value) else value
        for name, value in params.items()
        if name in p.MARKING
    }
    return options_for(jsonio.dumps(picked).decode(), limits)


def options_for(key: str, limits: Limits) -> Options:
    return _options.get((key, limits)) or _options.keep((key, limits), _read(key, limits), len(key))


def _read(key: str, limits: Limits) -> Options:
    params = jsonio.loads(key.encode())
    for name in p.UNSUPPORTED:
        value = params.get(name)
        if (value.strip() if isinstance(value, str) else value) and p.truth(value) is not False:
            message = f"The parameter `{name}` is not supported, and ignoring it would mismark."
            raise QuestionError("unsupported_parameter", message)
    syntax = jsonio.dumps({name: params[name] for name in params if name in p.LANGUAGE})
    language = _languages.get((syntax, limits)) or _languages.keep(
        (syntax, limits), read_language(params, limits), len(syntax) + 500
    )
    feedback = params.get("feedback_for_incorrect_response") or ""
    if not isinstance(feedback, str):
        raise p.invalid("feedback_for_incorrect_response", "must be text")
    weights, weights_shape = _weights(params, limits)
    leeway = Leeway(
        _tolerance(params, "atol", "absolute_tolerance"),
        _tolerance(params, "rtol", "relative_tolerance"),
        language.variables,
    )
    options = Options(
        key=key,
        language=language,
        leeway=EXACT if leeway == EXACT else leeway,
        branches=p.choice(
            params, "multiple_answers_criteria", "all", "all_responses", "all_answers"
        ),
        match=p.choice(params, "match", *MATCHES),
        partial_credit=p.flag(params, "partial_credit", default=weights is not None),
        weights=weights,
        weights_shape=weights_shape,
        explain=p.flag(params, "explain"),
        hints=p.flag(params, "hints"),
        feedback_if_incorrect=feedback,
        override_eval_feedback=p.flag(params, "override_eval_feedback"),
    )
    _check_combination(options)
    return options


def _tolerance(params: Mapping[str, Any], *names: str) -> Node | None:
    values = set()
    for name in names:
        if params.get(name) is not None and str(params[name]).strip():
            value = p.number(params[name])
            if value is None or value < 0:
                raise p.invalid(name, "must be a number that is not negative")
            values.add(value)
    values.discard(Fraction(0))
    if len(values) > 1:
        raise p.invalid(names[0], f"disagrees with `{names[1]}`, its other name")
    return next((tree.number(value.numerator, value.denominator) for value in values), None)


def _weights(
    params: Mapping[str, Any], limits: Limits
) -> tuple[tuple[Fraction, ...] | None, Shape]:
    if params.get("weights") is None:
        return None, None
    cells, shape = flatten(params["weights"], limits, "parameter `weights`", QuestionError)
    weights = tuple(weight for cell in cells if (weight := p.number(cell)) is not None)
    if len(weights) < len(cells):
        raise p.invalid("weights", "must hold only numbers")
    if any(weight < 0 for weight in weights):
        raise p.invalid("weights", "must not have a negative weight")
    if not any(weights):
        raise p.invalid("weights", "must not be all zero")
    return weights, shape


def _check_combination(options: Options) -> None:
    leeway, match = options.leeway, options.match
    tolerant = bool(leeway.atol or leeway.rtol)
    if leeway.variables and match in ("scalar_multiple", "span"):
        raise p.invalid("up_to_constant", f"cannot go with `match` {match}: rows would not scale")
    if leeway.variables and tolerant:
        raise p.invalid("up_to_constant", "cannot go with a tolerance, which bounds that constant")
    if match == "span" and tolerant:
        raise p.invalid("match", "span cannot go with a tolerance: dependence is exact")
    if match == "span" and options.weights:
        raise p.invalid("weights", "cannot go with `match` span: cells have no counterparts")
    if options.weights and not options.partial_credit:
        raise p.invalid("weights", "cannot go with `partial_credit` false")
