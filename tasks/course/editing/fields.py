"""The field for each key and parameter, from where those are declared."""

from collections.abc import Callable, Collection, Iterator, Sequence
from typing import NamedTuple

from pydantic.fields import FieldInfo

from grader.classroom.quizzes import schema
from grader.question import declarations, values
from grader.question.params import KNOWN, PARAMETERS, Parameter, overlaid
from grader.syntax.jsonio import Json
from tasks.course.editing import spellings
from tasks.course.editing.parts import (
    NONE,
    Field,
    Group,
    Part,
    Place,
    Row,
    RowKind,
    Rows,
    Typed,
    value_at,
)
from tasks.course.editing.spellings import Spelling

# By key. Any other is an expression.
_SPELLINGS = {
    **dict.fromkeys(("title", "note", "column", "shown", "pattern"), spellings.LINE),
    **dict.fromkeys(("text", "solution", "feedback"), spellings.PROSE),
    **dict.fromkeys(("require", "label"), spellings.LINES),
    **dict.fromkeys(("points", "attempts", "weight"), spellings.NUMBER),
    **dict.fromkeys(("mark", "score"), spellings.SHARE),
    **dict.fromkeys(("shuffle", "is_correct", "needs_review"), spellings.FLAG),
    **dict.fromkeys(("new_numbers", "practice", "shows_clues"), spellings.FLAG),
    **dict.fromkeys(("follow_through", "hint", "error"), spellings.FLAG_OR_TEXT),
    **dict.fromkeys(("variables", "pools"), spellings.VALUES_BY_NAME),
    "earlier": spellings.RESPONSES_BY_NAME,
    "matched_case": spellings.CASE_NUMBER,
    "parts": spellings.NUMBERS,
}
_BY_TYPE = {
    values.FLAG: spellings.FLAG,
    values.TEXT: spellings.PROSE,
    values.SHARE: spellings.SHARE,
    values.FORBIDDEN: spellings.NAMES,
    values.WEIGHTS: spellings.NUMBERS,
    values.TABLE: spellings.DATA,
    values.LIST: spellings.DATA,
    declarations.NAME: spellings.EXPRESSION,
    declarations.NAMES: spellings.NAMES,
    declarations.RANGES: spellings.RANGES,
    declarations.SYMBOLS: spellings.SYMBOLS,
    declarations.INPUT_SYMBOLS: spellings.DATA,
    declarations.ASSUMPTIONS: spellings.ASSUMPTIONS,
}
# Where a field is typed otherwise than a file is.
_PARAMETER_HELP = {
    "physical_quantity": "The answer has a unit, as in `a*b m/s`. Any equal quantity is right",
    "symbols": "Names that are never split into letters, such as `rho, v0`",
    "symbol_assumptions": "Such as `a = positive, n = integer`",
    "over": "Such as `t = 0 to 2`: the tolerance holds throughout that range",
    "form": "Such as `factored`, `expanded` or `lowest_terms`. Several may be given, with commas",
}
COMMON_PARAMS = (
    "rtol", "atol", "significant_figures", "decimal_places", "physical_quantity", "form",
    "antiderivative", "match", "partial_credit", "forbidden", "feedback_for_incorrect_response",
)  # fmt: skip
# These have a field only in a file that gives them.
_SELDOM_SHOWN = ("choices", "earlier_responses", "numerical", "input_symbols")
IN_ROWS = ("cases", "properties")
_BY_NAME = {name: each for each in PARAMETERS.values() for name in each.names}


class Owner(NamedTuple):
    """A table of the file, for which fields are made."""

    model: type[schema.Table]
    table: Json
    place: Place

    def field(
        self,
        key: str,
        spelling: Spelling | None = None,
        *,
        label: str | None = None,
        help: str | None = None,
        default: str | None = None,
        is_fixed: bool = False,
        is_short: bool = False,
    ) -> Field:
        """For a key of its model, which has the words that are not given here."""
        by_key = {each.alias or name: each for name, each in self.model.model_fields.items()}
        declared = by_key[key]
        spelling = spelling or _SPELLINGS.get(key, spellings.EXPRESSION)
        return Field(
            self.place.at(key),
            (key,),
            self.table.get(key),
            str(declared.title) if label is None else label,
            spelling,
            help=str(declared.description) if help is None else help,
            default=_shown_default(declared, spelling) if default is None else default,
            is_fixed=is_fixed,
            is_short=is_short,
        )

    def plain(
        self,
        key: str,
        label: str,
        spelling: Spelling | None = None,
        *,
        default: str = "",
        is_short: bool = False,
    ) -> Field:
        """For a key that no model declares."""
        spelling = spelling or _SPELLINGS.get(key, spellings.EXPRESSION)
        place = self.place.at(key)
        value = self.table.get(key)
        return Field(place, (key,), value, label, spelling, default=default, is_short=is_short)

    def strays(self) -> list[Field]:
        """For keys that do not belong, so that they can be taken out."""
        known = self.model.key_names()
        return [_stray(self, (key,)) for key in self.table if key not in known]

    def fold(self, name: str, title: str, parts: Sequence[Part], help: str = "") -> Group:
        return Group(self.place.at(f"{name}_fold"), parts, title, help, is_folded=True)

    def rows(
        self,
        keys: tuple[str, ...],
        kind: RowKind,
        parts_of: "Callable[[Owner], Sequence[Part]]",
        model: type[schema.Table] = schema.Table,
    ) -> Rows:
        found = Rows(self.place.at(*keys), keys, value_at(self.table, keys), kind)
        entries = kind.entries_of(found.value)
        for k, table in enumerate([*map(kind.as_table, entries), {}]):
            place = found.place.at(k)
            is_spare = k == len(entries)
            if isinstance(found.value, dict) and not is_spare:
                place = place._replace(path=(*found.place.path, list(found.value)[k]))
            parts = parts_of(Owner(model, table, place))
            found.rows.append(Row(place, parts, number=k + 1, is_spare=is_spare))
        return found

    def params(
        self, inherited: Json, typed: Typed, common: Collection[str] = COMMON_PARAMS
    ) -> Group:
        """The common ones and those that are set. A button brings the rest, which then stay."""
        place = self.place.at("params")
        own = own_params(self.table)
        has_all = wants_all(place, typed)
        names = [*common, *(each.names[0] for each in PARAMETERS.values())]

        parts: list[Part] = []
        for parameter in (_BY_NAME[name] for name in dict.fromkeys(names) if name not in IN_ROWS):
            first = parameter.names[0]
            given = [name for name in parameter.names if name in own]
            is_wanted = first in common or (has_all and first not in _SELDOM_SHOWN)
            # One that was just emptied stays until the page is left.
            given = given or [name for name in parameter.names if place.at(name).name in typed]
            if not given and is_wanted:
                given = [first]
            parts += [_parameter(self, name, parameter, inherited) for name in given]
        parts += [_stray(self, ("params", key)) for key in own if key not in KNOWN]
        words = "All the other settings" if common else "Its own marking settings"
        return Settings.asking(place, parts, typed, words)


def _shown_default(declared: FieldInfo, spelling: Spelling) -> str:
    default = declared.default
    if declared.is_required() or default is None or not (default or spelling.options):
        default = ""
    return f"{default:g}" if isinstance(default, float) else spelling.show(default)


def wants_all(place: Place, typed: Typed) -> bool:
    return place.button("all") in typed or f"{place.name}.all" in typed


class Settings(Group):
    """Fields, with a button that brings rarer ones."""

    kind = "settings"

    @classmethod
    def asking(cls, place: Place, parts: Sequence[Part], typed: Typed, words: str) -> "Settings":
        return cls(place, parts, more="" if wants_all(place, typed) else words)

    def walk(self) -> Iterator[Part]:
        yield self
        yield from super().walk()


def own_params(table: Json) -> Json:
    return table["params"] if isinstance(table.get("params"), dict) else {}


def with_own_params(inherited: Json, table: Json) -> Json:
    return overlaid(inherited, own_params(table))


def _stray(owner: Owner, keys: tuple[str, ...]) -> Field:
    help = "This key is not one of ours. Empty the field to take it out"
    value = value_at(owner.table, keys)
    return Field(
        owner.place.at(*keys), keys, value, keys[-1], spellings.DATA, help, can_be_off=True
    )


def _parameter(owner: Owner, name: str, parameter: Parameter, inherited: Json) -> Field:
    spelling = _BY_TYPE.get(parameter.type, spellings.NUMBER)
    if parameter.type.label.startswith("any of"):
        spelling = spellings.NAMES._replace(suggestions=parameter.type.choices)
    elif parameter.type.choices:
        spelling = Spelling(str, options=parameter.type.choices)

    outer = (inherited.get(each) for each in parameter.names)
    default = next((value for value in outer if value not in (None, "")), parameter.default)
    if isinstance(default, tuple):
        default = list(default)
    if default is None and spelling is spellings.FLAG:
        default = False
    shown_default = "" if default is None else spelling.show(default)

    keys = ("params", name)
    return Field(
        owner.place.at(*keys),
        keys,
        value_at(owner.table, keys),
        parameter.label,
        spelling,
        _PARAMETER_HELP.get(parameter.names[0], parameter.help),
        default=shown_default or NONE,
        can_be_off=True,
    )


def labels() -> dict[str, str]:
    """The words of the field for each key and parameter."""
    models = (
        *(schema.RuleKeys, schema.VariableTable, schema.QuizTest, schema.QuestionTest),
        *(schema.QuizFile, schema.ProblemTable, schema.QuestionTable),
    )
    found = {"mark": "Share of the points", "when": "Or if", "holds": "Must hold"}
    for model in models:
        for name, each in model.model_fields.items():
            found[each.alias or name] = str(each.title).partition(":")[0]
    return {name: each.label for name, each in _BY_NAME.items()} | found
