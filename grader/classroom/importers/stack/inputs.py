"""STACK's inputs as questions."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from xml.etree.ElementTree import Element

from grader.classroom.importers.drafts import LeftOutError, without_blanks
from grader.classroom.importers.elements import text_of
from grader.classroom.importers.stack.formulas import Formula, call, joined, listed, part_of, whole
from grader.classroom.importers.stack.functions import marked
from grader.classroom.importers.stack.maxima import parse_expression
from grader.classroom.importers.stack.translating import Translator
from grader.language.values import cells_of, is_kind
from grader.syntax.functions import OTHER_SPELLINGS, SPELLINGS, UNWORKABLE

_TYPED = ("algebraic", "numerical", "matrix", "varmatrix", "units", "singlechar")
_CHOSEN = ("dropdown", "radio", "checkbox")
_WORKABLE = ({*SPELLINGS, *OTHER_SPELLINGS} - UNWORKABLE) | set("+-*/^!")
_GROUPS = {"[[BASIC-CALCULUS]]": "diff, int"}


# The value of a marking parameter. A formula is one that differs between students.
Setting = bool | float | str | list[str] | Formula
Settings = Mapping[str, Setting]


@dataclass(frozen=True)
class Input:
    name: str
    kind: str
    # The model answer.
    answer: Formula
    choices: Formula | None = None
    has_any_shape: bool = False
    # A response is invalid unless it has these forms, and none of these words.
    forms: tuple[str, ...] = ()
    forbidden: tuple[str, ...] = ()

    @property
    def reading(self) -> dict[str, Setting]:
        """The parameters that say how it is read."""
        if self.kind == "units":
            return {"physical_quantity": True}
        return {"any_shape": True} if self.has_any_shape else {}

    @property
    def rules(self) -> dict[str, Setting]:
        """The parameters that refuse an invalid response."""
        return without_blanks({"form": list(self.forms), "forbidden": list(self.forbidden)})


def read_input(element: Element, translator: Translator) -> Input:
    name = text_of(element, "name")
    kind = text_of(element, "type")
    if kind not in (*_TYPED, *_CHOSEN, "boolean", "string"):
        raise LeftOutError(f"it has an input of the type `{kind}`")
    options = dict(re.findall(r"(\w+):?([^,]*)", text_of(element, "options").lower()))
    if "allowempty" in options:
        raise LeftOutError("it has an input with `allowempty`")

    answer = translator.shown(parse_expression(text_of(element, "tans")))
    if answer.draws:
        answer = translator.scope.assign(f"{name}_key", answer)
    if kind in _CHOSEN:
        right = marked(translator, answer, is_right=True)
        key = right if kind == "checkbox" else part_of(right, whole(1))
        return Input(name, kind, key, _choices(translator, answer))
    if kind == "boolean" and answer.text not in ("true", "false"):
        answer = call("holds", answer)
    if kind not in _TYPED:
        return Input(name, kind, answer)

    return Input(
        name,
        kind,
        answer,
        has_any_shape=kind not in ("units", "matrix") and translator.is_array(answer),
        forms=_forms(element, kind),
        forbidden=_forbidden(element, kind, options),
    )


def _choices(translator: Translator, choices: Formula) -> Formula:
    def choice(entry: Formula, has_text: bool) -> Formula:
        value = part_of(entry, whole(1))
        return listed([value, call("text", part_of(entry, whole(3)))], "()") if has_text else value

    samples = [each for value in translator.scope.samples(choices) for each in value]
    if not all(isinstance(each, list) for each in samples):
        raise LeftOutError("its choices are not a list of lists")
    if any(
        is_kind(cell, "figure") or re.search("</?[a-z]", str(cell[1])) for cell in cells_of(samples)
    ):
        raise LeftOutError("its choices have pictures or HTML")
    spelt = choices.entries or ()
    if spelt and all(each.entries for each in spelt):
        kept = [listed(each.entries or ()) for each in spelt]
        # A blank one is the "not answered" of a drop-down list.
        kept = [each for each in kept if not re.search(r', (?:false), "\s*"\]$', each.text)]
        return listed(choice(each, len(each.entries or ()) > 2) for each in kept)

    def either(entry: Formula) -> Formula:
        lengths = {len(each) for each in samples}
        if len(lengths) == 1:
            return choice(entry, lengths.pop() > 2)
        has_text = joined(">", call("length", entry), whole(2))
        return call("if", has_text, choice(entry, True), choice(entry, False))

    return translator.mapped(choices, either)


def _forms(element: Element, kind: str) -> tuple[str, ...]:
    forms = []
    if text_of(element, "forbidfloat") == "1" and kind != "units":
        forms.append("exact")
    if text_of(element, "requirelowestterms") == "1":
        forms.append("cancelled")
    return tuple(forms)


def _forbidden(element: Element, kind: str, options: dict[str, str]) -> tuple[str, ...]:
    listing = text_of(element, "forbidwords")
    for group, members in _GROUPS.items():
        listing = listing.replace(group, members)

    # A student cannot call the rest here anyway.
    words = (word.strip() for word in listing.split(","))
    forbidden = [word for word in words if word in _WORKABLE or re.fullmatch(r"[A-Za-z]\d?", word)]
    if kind == "numerical" and options.keys() & {"intnum", "floatnum"}:
        forbidden += ["/", "*", "^"]
    return tuple(dict.fromkeys(forbidden))
