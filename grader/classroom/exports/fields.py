"""The response in a sheet's fields, as Moodle, STACK, Canvas and spreadsheets leave it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from grader.classroom.exports.sheets import Damaged
from grader.classroom.quizzes.files import Question
from grader.classroom.quizzes.notation import as_response, read_array, split
from grader.errors import GraderError, QuestionError
from grader.limits import Limits
from grader.question.compiler import compiler_for
from grader.syntax.jsonio import Json
from grader.syntax.shapes import fill, flatten

_MONTH = (
    "jan|feb|mar|apr|may|jun|jul|aug|sep|sept|oct|nov|dec|january|february|march|april|june|july"
    "|mär|mrz|mai|okt|dez|janv|févr|mars|avr|juin|ene|abr|gen|mag|mrt|mei"
)
_DAY = "(?:0?[1-9]|[12][0-9]|3[01])"
_SPOILT = re.compile(
    r"#(?:NAME\?|VALUE!|DIV/0!|REF!|N/A|NUM!|NULL!|SPILL!|ERROR!|NOM\?|WERT!|¿NOMBRE\?|#+)|Err:\d+"
    rf"|{_DAY}[-./ ] ?(?:{_MONTH})\.?(?:[-./ ]\d{{2,4}})?|(?:{_MONTH})\.?[-./ ]\d{{1,4}}"
    rf"|(?:{_DAY}([-./]){_DAY}\1(?:(?:19|20)\d\d|[2-9]\d)|(?:19|20)\d\d([-./]){_DAY}\2{_DAY})"
    r"(?:[ T]\d+:\d\d.*)?|=[-+].+",
    re.IGNORECASE,
)
_CLOZE = re.compile(r"([^\W\d]+) 1:")
_STACK = re.compile(r"(?:^|; )(\w+): (.*?) ?\[(?:score|valid|invalid)\](?=;|$)", re.DOTALL)
_SEED = re.compile(r"Seed: (\d+)(?:;|$)")
_ESCAPED_FORMULA = re.compile(r"^'(?=[-+=@])")


def holds_an_array(text: str) -> bool:
    return bool(_CLOZE.match(text) or re.match(r"\[\[|matrix\(|\\begin|Seed: .*matrix\(", text))


@dataclass
class FieldReader:
    question: Question
    limits: Limits
    is_canvas: bool
    # Whether the file's encoding could hold every character that students typed.
    is_unicode: bool
    seeds: set[str] = field(default_factory=set)

    def __post_init__(self) -> None:
        cells, self.shape = flatten(self.question.answer, self.limits, "answer", QuestionError)
        self.count = len(cells)

    def request(self, fields: Sequence[str]) -> Json:
        """Raises GraderError for a row that a person must look at."""
        texts = [self._undamaged(text) for text in fields]
        if len(texts) == 1:
            return self.question.request(*self._whole(texts[0]))
        if len(texts) == self.count:
            return self.question.request(self._shaped([self._one_input(text) for text in texts]))
        # Otherwise each column holds a row, or some of the cells.
        parts = [self._parts(text) or self._listed(text, len(texts)) for text in texts]
        return self.question.request(self._shaped([cell for part in parts for cell in part]))

    def _undamaged(self, text: str) -> str:
        plain = text.strip()
        lost = "\ufffd" in plain or (not self.is_unicode and _lost_character(plain))
        if isinstance(text, Damaged) or lost or _SPOILT.fullmatch(plain):
            raise GraderError(
                "damaged_response",
                f"A spreadsheet seems to have changed this response into {plain[:60]!r}. Review it "
                "by hand, or download the file again and do not save it from a spreadsheet.",
            )
        return "" if plain == "-" else _ESCAPED_FORMULA.sub("", plain)

    def _whole(self, text: str) -> tuple[Any, bool]:
        parts = self._parts(text)
        if parts is not None and len(parts) > 1:
            return self._shaped(parts), False
        return as_response(parts[0] if parts else text, self.question, self.limits)

    def _one_input(self, text: str) -> str:
        inputs = self._stack(text)
        if inputs is not None and len(inputs) > 1:
            raise _unplaceable()
        return text if inputs is None else next(iter(inputs.values()), "")

    def _listed(self, text: str, columns: int) -> list[Any]:
        if not text and self.count % columns == 0:
            return [""] * (self.count // columns)
        found = read_array(text, (None,), self.limits)
        return [*flatten(found[0], self.limits, "response", GraderError)[0]] if found else [text]

    def _parts(self, text: str) -> list[str] | None:
        """The separate inputs that an LMS has joined into one field."""
        if cloze := _CLOZE.match(text):
            _, *pieces = re.split(rf"(?:^|;\s*){cloze[1]} (\d+):", text)
            if pieces[::2] != [str(n + 1) for n in range(len(pieces) // 2)]:
                raise _unplaceable()
            return [piece.strip() for piece in pieces[1::2]]
        if (inputs := self._stack(text)) is not None:
            return self._placed(inputs)
        if self.is_canvas and self.count > 1 and not self._is_typed_whole(text):
            blanks = [blank.replace("\\,", ",") for blank in re.split(r"(?<!\\),", text)]
            return blanks if any(map(str.strip, blanks)) else [""]
        return None

    def _placed(self, inputs: dict[str, str]) -> list[str]:
        """STACK's inputs, of which the question may have others than those being marked."""
        values = list(inputs.values())
        arrays = [value for value in values if value.startswith(("matrix", "["))]
        if not values or arrays == values[:1] == values:
            return values or [""]
        if arrays:
            whole = [array for array in arrays if len(self._listed(array, 1)) == self.count]
            if len(whole) == 1:
                return whole
            return [cell for value in values for cell in self._listed(value, 1)]
        # STACK leaves a blank input out, so only the names can place the others.
        numbered = [inputs.pop(f"ans{n + 1}", "") for n in range(self.count)]
        return values if inputs else numbered

    def _is_typed_whole(self, text: str) -> bool:
        if holds_an_array(text) or "," not in text or "\\begin" in text:
            return True
        return (
            text[0] in "[("
            and split(text.split(",")[0], ",") is None
            and text[-1] in "])"
            and (text[0] == "[" or split(text[1:-1], ",") is not None)
        )

    def _stack(self, text: str) -> dict[str, str] | None:
        seed, inputs = _SEED.match(text), _STACK.findall(_SEED.sub("", text, count=1).strip())
        if not seed and not inputs:
            return None
        if seed and len(self.seeds) < 100:
            self.seeds.add(seed[1])
        has_i = (
            compiler_for(self.limits)
            .scheme(self.question.params)
            .language.vocabulary.complex_numbers
        )
        maxima = {"%pi": "pi", "%e": "exp(1)", "%i": "I" if has_i else "i", "^": "**", "?": ""}
        maxima |= {"{": "[", "}": "]"}
        pattern = r"%(?:pi|e|i)\b|[{}^]|(?<![^[,])\?(?![^],])"
        return {name: re.sub(pattern, lambda m: maxima[m[0]], value) for name, value in inputs}

    def _shaped(self, cells: Sequence[Any]) -> Any:
        if len(cells) != self.count:
            message = f"The response has {len(cells)} entries, but the answer has {self.count}."
            raise GraderError("shape_mismatch", message)
        return fill(self.shape, iter(cells))


def _lost_character(text: str) -> bool:
    """Saving as Windows-1252 turns a sign such as − or π into a question mark."""
    return bool(re.search(r"\?[\w(]|[-+*/^(]\?|[\d)]\?|(?<![a-z])[a-z]\?|^\?$", text))


def _unplaceable() -> GraderError:
    return GraderError("shape_mismatch", "The response's parts cannot be matched to the answer's.")
