"""The response in a sheet's field, as spreadsheets and question types leave it."""

import re
from collections.abc import Sequence
from typing import Any

from grader.classroom.exports.sheets import Damaged, unescaped
from grader.errors import GraderError
from grader.limits import Limits
from grader.syntax.arrays import Expectation, read_array
from grader.syntax.shapes import Shape, fill, paths

# One text; or the boxes of one question, in order; or STACK's inputs, by name.
Field = str | list[str] | dict[str, str]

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
# Saving as Windows-1252 turns a sign such as − or π into a question mark.
_LOST_CHARACTER = re.compile(r"\?[\w(]|[-+*/^(]\?|[\d)]\?|(?<![a-z])[a-z]\?|^\?$")
# UTF-8 that was read as Windows-1252, and saved again.
_GARBLED = re.compile("\ufffd|[ÂÃÎÏ][\x80-\xbf\u0152-\u2122]|â[€ˆ‰\x80-\x9f]")
_CLOZE = re.compile(r"([^\W\d]+) 1:")
_STACK = re.compile(r"(?:^|; )(\w+): (.*?) ?\[(?:score|valid|invalid)\](?=;|$)", re.DOTALL)
_SEED = re.compile(r"Seed: (\d+)(?:;|$)")


def undamaged(text: str, is_unicode: bool) -> str:
    """Raises GraderError for a field that a person must look at."""
    plain = text.strip()
    lost = _GARBLED.search(plain) or (not is_unicode and _LOST_CHARACTER.search(plain))
    if isinstance(text, Damaged) or lost or _SPOILT.fullmatch(plain):
        raise GraderError(
            "damaged_response",
            f"A spreadsheet seems to have changed this response into {plain[:60]!r}. Review it "
            "by hand, or download the file again and do not save it from a spreadsheet.",
        )
    return "" if plain == "-" else unescaped(plain)


def holds_an_array(text: str) -> bool:
    return bool(_CLOZE.match(text) or re.match(r"\[\[|matrix\(|\\begin|Seed: .*matrix\(", text))


def seed_of(text: str) -> str:
    seed = _SEED.match(text.strip())
    return seed[1] if seed else ""


def unpacked(text: str) -> Field:
    """Cloze's parts and STACK's inputs, which Moodle joins into one field."""
    if cloze := _CLOZE.match(text):
        _, *pieces = re.split(rf"(?:^|;\s*){cloze[1]} (\d+):", text)
        if pieces[::2] != [str(n + 1) for n in range(len(pieces) // 2)]:
            raise unplaceable()
        return [piece.strip() for piece in pieces[1::2]]
    inputs = _STACK.findall(_SEED.sub("", text, count=1).strip()) if "[" in text else []
    if not inputs and not seed_of(text):
        return text
    # A question mark is an empty entry.
    blanks = r"(?<![^[,])\?(?![^],])"
    return {name: re.sub(blanks, "", value).replace("^", "**") for name, value in inputs}


def from_html(text: str) -> str:
    """An essay's mathematics, with its superscripts, equations and tables kept."""
    from bs4 import BeautifulSoup

    soup = BeautifulSoup(text, "html.parser")
    for image in soup.find_all("img"):
        if not image.get("data-equation-content"):
            raise GraderError(
                "damaged_response", "The response holds a picture. Review it by hand."
            )
        image.replace_with(str(image["data-equation-content"]))
    around = {"sup": ("^(", ")"), "sub": ("_{", "}"), "td": ("", ","), "th": ("", ",")}
    for tag in soup.find_all(["sup", "sub", "td", "th", "tr", "p", "div", "br"]):
        before, after = around.get(tag.name, ("", "\n"))
        tag.insert_before(before)
        ends_a_row = after == "," and not tag.find_next_sibling()
        tag.insert_after("" if ends_a_row else after)

    lines = re.sub(r"\s*\n\s*", "\n", soup.get_text().replace("\xa0", " "))
    return lines.replace("\n,", ",").strip()


def cells_in(text: str, limits: Limits) -> list[Any]:
    """The cells of an array in one text, or else that text."""
    found = read_array(text, Expectation((None,)), limits, lambda *_: True) if text else None
    return list(found.texts.cells) if found else [text]


def shaped(boxes: Sequence[Any], shape: Shape, limits: Limits) -> Any:
    """A response from boxes that hold all of it, or a cell each, or a row each."""
    count = len(paths(shape))
    if len(boxes) == 1 and count > 1:
        return boxes[0]
    if len(boxes) != count and count % len(boxes) == 0:
        blank = [""] * (count // len(boxes))
        boxes = [cell for box in boxes for cell in (cells_in(str(box), limits) if box else blank)]
    if len(boxes) != count:
        message = f"The response has {len(boxes)} entries, but the answer has {count}."
        raise GraderError("shape_mismatch", message)
    if count == 1 and shape is not None:
        boxes = cells_in(str(boxes[0]), limits)
        return fill(shape, iter(boxes)) if len(boxes) == 1 else boxes
    return fill(shape, iter(boxes))


def unplaceable() -> GraderError:
    return GraderError("shape_mismatch", "The response's parts cannot be matched to the answer's.")
