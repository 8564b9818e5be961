"""`submission_metadata.csv`, from a Gradescope online assignment."""

import json
import re

from grader.classroom.exports import fields
from grader.classroom.exports.layouts.base import ExportQuestion, Headings, Layout, plain
from grader.classroom.exports.sheets import Cells

_RESPONSE = r"question (\S+) response"
_BOX = re.compile(r'"(\d{1,3})"\s*=>\s*("(?:[^"\\]|\\.)*"|nil)')


class Gradescope(Layout):
    HEADINGS = {
        "last": ("last name",),
        "first": ("first name",),
        "name": ("name",),
        "email": ("email",),
        "id_number": ("student id",),
        "section": ("sections",),
        "status": ("status",),
        "total": ("total score",),
        "out_of": ("max points",),
    }

    @classmethod
    def matches(cls, headings: Headings) -> bool:
        return bool(headings.matching(_RESPONSE))

    def questions(self) -> list[ExportQuestion]:
        found = []
        for k, match in self.headings.matching(_RESPONSE):
            name = f"question {match[1]}"
            earned = min(self.headings.named(f"{name} score"), default=None)
            weight = min(self.headings.named(f"{name} weight"), default=None)
            labels = (match[1], name, self.headings.cells[k].strip())
            found.append(ExportQuestion(labels, k, earned=earned, out_of=weight))
        return found

    def why_skipped(self, cells: Cells) -> str:
        is_missing = plain(self.get(cells, "status")) == "missing"
        return "The student made no submission." if is_missing else super().why_skipped(cells)

    def field(self, text: str, count: int | None) -> fields.Field:
        """Several boxes come as a Ruby hash, by position."""
        if not re.match(r'\{\s*"\d+"\s*=>', text):
            return text
        try:
            boxes = {
                int(k): "" if box == "nil" else json.loads(box) for k, box in _BOX.findall(text)
            }
        except ValueError:
            raise fields.unplaceable() from None
        if _BOX.sub("", text).strip("{}, "):
            raise fields.unplaceable()

        length = max(boxes) + 1
        if length > 1 and count:
            length = max(length, count)
        return [boxes.get(k, "") for k in range(length)]
