"""The catalogue of everything said to a student: what happened, and what to try.

Platforms render feedback as HTML and Markdown, so examples stand in code spans and anything typed
goes through `quote`.
"""

import html
import re
from collections.abc import Sequence
from typing import NamedTuple

LINE_BREAK = "<br />"

REMARKS = {
    "blank": "nothing was entered. Type an expression, or `0` if you mean zero.",
    "not_text": "this is not an expression. Type it as text or as a number.",
    "too_long": "this is longer than the limit of {limit} characters. Write it more briefly.",
    "too_deep": "this nests deeper than the limit of {limit} levels. Use fewer brackets.",
    "unknown_character": "the {text} at character {at} has no meaning here. Remove it.",
    "unknown_command": "the command {text} at character {at} is not known. Write this another way.",
    "unclosed_bracket": "the {text} at character {at} is never closed. Add a closing bracket.",
    "unopened_bracket": (
        "the {text} at character {at} closes no bracket of its kind. Check your brackets."
    ),
    "unpaired_bars": "the modulus bars do not pair up. Write `Abs(x)` for the modulus of x.",
    "ambiguous_bars": (
        "the modulus bars can be paired in several ways, and were paired from left to right. "
        "Write `Abs(x)` to make it clear."
    ),
    "ambiguous_answer": "the modulus bars can be paired in several ways. Write `Abs(x)` instead.",
    "missing_operand": (
        "something is missing next to the {text} at character {at}. Add it, or remove the {text}."
    ),
    "missing_star": (
        "an operator is missing before the {text} at character {at}. "
        "Write `*` to multiply, as in `2*x`."
    ),
    "caret": "the `^` at character {at} is not accepted. Write `**` for a power, as in `x**2`.",
    "round_brackets": "the {text} at character {at} is not accepted here. Use `(` and `)`.",
    "decimal_comma": (
        "the comma at character {at} is ambiguous. Use a decimal point, as in `0.5`, "
        "and do not separate thousands."
    ),
    "unexpected_comma": "the comma at character {at} is out of place. Enter one expression only.",
    "mixed_number": (
        "the mixed number at character {at} is ambiguous. "
        "Put `+` or `*` between the whole number and the fraction."
    ),
    "ambiguous_exponent": "the exponent at character {at} is ambiguous. Put it all in braces.",
    "function_brackets": (
        "the function {text} at character {at} needs its argument in brackets, as in `sin(x)`."
    ),
    "function_arguments": "the function {text} at character {at} takes {usage}. Check its commas.",
    "repeated_factorial": "there are too many `!` at character {at}. Use brackets, as in `(n!)!`.",
    "misplaced_equals": (
        "the `=` at character {at} is out of place. An equation has one `=`, outside any brackets."
    ),
    "inequality": (
        "the inequality is incomplete or out of place at character {at}. "
        "Write comparisons such as `0 < x <= 1`, joined by `and` or `or`."
    ),
    "joined_equations": "give the solutions for one unknown, with `or` between them.",
    # Only stored markings have this one.
    "unequal": "the {text} at character {at} is not accepted. Use less than or greater than.",
    "undefined": "this has no value. Look for a division by zero or a function outside its domain.",
    "expected_equation": "an equation was expected. Write both sides, with `=` between them.",
    "expected_expression": "an expression was expected, not an equation. Leave out the `=`.",
    "expected_set": "a set was expected. Write its members in braces, with commas between them.",
    "expected_inequality": "an inequality was expected. Write a comparison, as in `x > 1`.",
    "unexpected_kind": "an expression was expected, not {kind}.",
    "only_if_positive": (
        "this is right only when its symbols are positive, which the question does not say. "
        "Check how you have split or joined roots, powers, logarithms and moduli."
    ),
    "letter_case": "check the letter case of your symbols: capital and small letters differ.",
    "unexpected_symbol": "{text} is not a symbol of this question. Check which letters it uses.",
    "unknown_function": (
        "{text} is not a function.{advice} For a product, put `*` before the bracket."
    ),
    "true_or_false": "this must be true or false.",
    "not_a_choice": "this is not one of the choices.",
    "nothing_chosen": "nothing is chosen.",
    "wrong_shape": "this does not have the right number of entries.",
    "not_cancelled": "cancel each fraction down, or this will not be accepted.",
    "nothing_typed": "nothing is entered.",
    "more_words": "this has more words than were expected. Ask your teacher to review it.",
    "misspelt": "this may be misspelt. Ask your teacher to review it.",
    "words": "this seems to hold a word. Ask your teacher to review it.",
    "inverse_or_product": "{text} may be one function or a product. Ask your teacher to review it.",
    "and_for_or": "these solutions are joined by `and`, not `or`. Ask your teacher to review it.",
    "capital_kilo": "K is the kelvin, and kilo is a small k. Ask your teacher to review it.",
    "informal_unit": "this unit is not written in the usual way. Ask your teacher to review it.",
    "unit_not_asked_for": "only a number was asked for. Ask your teacher to review its unit.",
    "label_or_working": "this may be a step short of the answer. Ask your teacher to review it.",
    "constant_or_variable": "a constant is named like a variable. Ask your teacher to review it.",
    "stray_letters": "{text} could be any number, so this may not hold. Give particular values.",
    "several_factors": "its letters could be zero. Ask your teacher to review it.",
    "maybe_decimal_comma": (
        "the comma in {text} was read as parting two values. For a decimal, write a point."
    ),
    "label": "give only the value here. Leave out the {text}.",
    "no_decimals": "an exact value is wanted here, with no decimals.",
    "constants": "check how many arbitrary constants a general solution needs, and your letters.",
    "needs_constant": "the constant of integration is missing.",
    "needs_modulus": "a logarithm needs a modulus, where what is inside it can be negative.",
    "longer_exponent": "a power takes only the next item. Put all of it in brackets: `a^(bc)`.",
    "angle_unit": "check whether your angle is in degrees or radians. Write ° for degrees.",
    "renamed_constants": "its constants have other names than the question wants.",
    "rounded_inside": "a number inside a function or a power is rounded. Give its exact value.",
    "unit_as_variable": (
        "{text} was read as a unit, but cannot be one here. If it is a variable, add it to "
        "`symbols`. If not, check that like quantities are added, and write the unit in full."
    ),
    "forbidden": "{text} may not be used in this question. Write your answer without it.",
    "wrong_form": "the value is right, but it must be {form}.",
    "wrong_precision": "the value is right, but it must be one number, written to {precision}.",
    "other_shape": "this is not written in the form that the question asks for.",
    "criterion": "{own}",
    "criteria_kind": "this cannot be tested. Enter one expression that has a value.",
    "unknown_unit": "{text} at character {at} is not a unit that is allowed here ({sets}).",
    "joined_units": "{text} at character {at} runs units together. Write `{apart}`.",
    "unlike_units": "this adds unlike quantities, or has a unit where only a number can stand.",
    "missing_unit": "the unit is missing.",
    "missing_value": "the value is missing. Write a number before the unit.",
    "unexpected_unit": "no unit was expected.",
    "unexpected_value": "only a unit was expected, with no value.",
    "wrong_dimension": "that unit measures another kind of quantity.",
    "prefix_or_product": "{text} was read as one unit with a prefix. For two units, put a space.",
    "units_below": "only one unit after the `/` divides. Put brackets round all that should.",
    "wrong_prefix": "check the unit's prefix, or your conversion.",
    "expected_one_value": "one finite value was expected. Leave out any ± or ∞.",
    "read_as_function": "{text} was read as a function. Put `*` before the bracket to multiply.",
    "function_case": "{text} needs its argument in brackets, or its name in small letters.",
    "zero_multiple": "a multiple of zero does not count. Give a nonzero one.",
    "dependent_row": "this row is zero or a combination of earlier rows. A basis has no such row.",
    "undecided": "this could not be checked automatically. Ask your teacher to review it.",
}

HINTS = {
    "transposed": "Check whether your rows and columns are the right way round (transposed).",
    "sign": "Check the overall sign.",
    "factor": "Check for a common factor that is missing or extra.",
    "swapped": "Check the order: two rows, columns or entries seem to be swapped.",
    "letter_case": "Check the letter case of your symbols: capital and small letters differ.",
    "approximate": "A decimal is close, but not close enough. Give the exact value.",
}

DECIMAL_COMMAS = "A comma parts two entries. For a decimal, write a point, as in 1.5."

_SAFE_IN_CODE_SPAN = re.compile(r"[\w+\-*/^().,=! ]+")
_LONGEST_QUOTE = 40


# Remarks on a cell that was typed, but could not be read.
UNREADABLE = frozenset(
    "not_text too_long too_deep unknown_character unknown_command unclosed_bracket "
    "unopened_bracket unpaired_bars missing_operand missing_star caret round_brackets "
    "decimal_comma unexpected_comma mixed_number ambiguous_exponent function_brackets "
    "function_arguments repeated_factorial "
    "misplaced_equals inequality joined_equations label unequal unknown_unit "
    "joined_units unlike_units true_or_false not_a_choice".split()
)


class Remark(NamedTuple):
    """Something to say about a cell. It becomes words only on its way out."""

    code: str
    # The detail named `text` is what was typed.
    details: tuple[tuple[str, str], ...] = ()

    @classmethod
    def of(cls, code: str, **details: object) -> "Remark":
        return cls(code, tuple((name, str(value)) for name, value in details.items()))

    def words(self, path: Sequence[int] = ()) -> str:
        """As Markdown, starting with the cell's place."""
        details = {name: quote(text) if name == "text" else text for name, text in self.details}
        text = REMARKS[self.code].format(**details)
        if path:
            return f"{place(path)}: {text}"
        return text if self.code == "criterion" else text[:1].upper() + text[1:]


def as_plain_text(feedback: str) -> str:
    """Feedback for a medium that shows Markdown and HTML as they are typed."""
    return html.unescape(re.sub(r"<br ?/?>", "\n", feedback).replace("`", ""))


def quote(text: str) -> str:
    """Typed text, in a form that neither HTML nor Markdown acts on."""
    text = text.strip()
    if len(text) > _LONGEST_QUOTE:
        text = text[:_LONGEST_QUOTE] + "..."
    if _SAFE_IN_CODE_SPAN.fullmatch(text):
        return f"`{text}`"
    return '"' + "".join(map(_inert, text)) + '"'


def _inert(character: str) -> str:
    if not character.isprintable():
        return f"U+{ord(character):04X}"
    return f"&#{ord(character)};" if character.isascii() and not character.isalnum() else character


def place(path: Sequence[int]) -> str:
    """A path in words, counted from 1. A lone cell has no place."""
    if len(path) == 2:
        return f"Row {path[0] + 1}, column {path[1] + 1}"
    if len(path) == 1:
        return f"Entry {path[0] + 1}"
    return f"Entry ({', '.join(str(index + 1) for index in path)})" if path else ""
