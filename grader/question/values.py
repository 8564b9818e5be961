"""The names of the parameters, and readers for their simple values."""

import difflib
import re
from collections.abc import Collection, Mapping
from fractions import Fraction
from typing import Any

from grader.errors import QuestionError

LANGUAGE = frozenset(
    "strict_syntax elementary_functions complexNumbers specialFunctions symbols input_symbols "
    "symbol_assumptions plus_minus minus_plus convention is_latex up_to_constant".split()
)
UNSUPPORTED = ("criteria", "physical_quantity", "syntactical_comparison")
# Everything that can change a verdict. Platforms send other keys too, which are ignored.
MARKING = LANGUAGE | {
    *UNSUPPORTED,
    *"atol rtol absolute_tolerance relative_tolerance multiple_answers_criteria explain".split(),
    *"feedback_for_incorrect_response override_eval_feedback".split(),
    *"partial_credit weights match hints".split(),
}
NO_TOLERANCE = dict.fromkeys(("atol", "rtol", "absolute_tolerance", "relative_tolerance"), 0)
KNOWN = MARKING | {"cases", "numerical"}

_NUMBER = re.compile(r"[-+]?(?:[0-9]{1,400}\.?[0-9]{0,400}|\.[0-9]{1,400})(?:[eE][-+]?[0-9]{1,3})?")


def invalid(name: str, fault: str, advice: str = "") -> QuestionError:
    return QuestionError("invalid_parameter", f"The parameter `{name}` {fault}.{advice}")


def did_you_mean(word: str, known: Collection[str]) -> str:
    by_lower = {name.lower(): name for name in sorted(known)}
    close = difflib.get_close_matches(word[:100].lower(), by_lower, n=1, cutoff=0.7)
    return f" Did you mean `{by_lower[close[0]]}`?" if close else ""


def truth(value: Any) -> bool | None:
    """True or false as platforms write them, or None if it is neither."""
    if isinstance(value, str):
        value = {"true": 1, "false": 0}.get(value.strip().lower(), number(value))
    return bool(value) if isinstance(value, int | float | Fraction) and value in (0, 1) else None


def flag(params: Mapping[str, Any], name: str, default: bool = False) -> bool:
    if params.get(name) in (None, ""):
        return default
    if (value := truth(params[name])) is None:
        raise invalid(name, "must be true or false")
    return value


def choice(params: Mapping[str, Any], name: str, *allowed: str) -> str:
    """One of `allowed`; the first is the default."""
    value = params.get(name)
    if value in (None, ""):
        return allowed[0]
    if value not in allowed:
        listed = ", ".join(f"`{option}`" for option in allowed)
        raise invalid(name, f"must be one of {listed}", did_you_mean(str(value), allowed))
    return str(value)


def number(value: Any) -> Fraction | None:
    """A number or numeric string, as the digits written."""
    text = str(value).strip()
    return Fraction(text) if _NUMBER.fullmatch(text) else None
