"""One of a quiz's questions, in the rows of an export."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from grader.classroom.exports import fields
from grader.classroom.exports.fields import Field
from grader.classroom.exports.layouts.base import ExportQuestion, Layout
from grader.classroom.exports.placing import Variety, shows, text_seen
from grader.classroom.exports.sheets import Cells
from grader.classroom.quizzes.answers import compiled
from grader.classroom.quizzes.quiz import RIGHT_ANSWER, Draw, Quiz, QuizQuestion, names_for
from grader.classroom.quizzes.testing import reply_to
from grader.errors import FileError, GraderError
from grader.limits import Limits
from grader.question.params import overlaid
from grader.syntax import jsonio
from grader.syntax.shapes import Shape, paths

_DECIMAL = re.compile(r"-?\d+\.(\d+)")
_ANY_SPELLING = {
    "strict_syntax": False,
    "is_latex": False,
    "form": None,
    "forbidden": None,
    "cases": None,
    "significant_figures": None,
    "decimal_places": None,
    "hints": None,
    "explain": None,
}


def rounding_of(right_answer: object) -> dict[str, str]:
    """An LMS shows a number rounded, so it is known only to half of its last digit."""
    decimal = _DECIMAL.fullmatch(right_answer) if isinstance(right_answer, str) else None
    return {"atol": f"5e-{len(decimal[1]) + 1}"} if decimal and len(decimal[1]) > 1 else {}


def _found_in(text: str, pattern: re.Pattern[str]) -> str:
    """The pattern's first group, or with none its whole match."""
    if (found := pattern.search(text)) is None:
        return ""
    group = 1 if pattern.groups else 0
    return found[group] or ""


class QuestionReader:
    def __init__(
        self,
        question: QuizQuestion,
        quiz: Quiz,
        places: Sequence[ExportQuestion],
        layout: Layout,
        limits: Limits,
    ) -> None:
        self.question = question
        self.quiz = quiz
        self.places = places
        self.layout = layout
        self.limits = limits
        self.variety = Variety()
        self._answer_text = jsonio.dumps(question.answer).decode()
        self._shapes: dict[str, Shape] = {}
        self._is_ours: dict[str, bool] = {}
        self._columns = {name: self._column_of(name) for name in question.uses}

    def _column_of(self, name: str) -> int | None:
        """The column that gives a variable. Raises FileError if nothing in the export does."""
        where = f"Question {self.question.name}: "
        headings = self.layout.headings
        if name == RIGHT_ANSWER:
            if all(place.right_answer is None for place in self.places):
                raise FileError(f"{where}the export has no right answers. Download it with them.")
            return None
        variable = self.quiz.variables[name]
        if not variable.varies:
            return None

        # Not by `named`, to which the variables a and A are one.
        names = names_for(name, self.quiz.variables)
        titles = [heading.strip() for heading in headings.cells]
        stated = [k for k, title in enumerate(titles) if title in [f"Variable {n}" for n in names]]
        if variable.column and (headings.named(variable.column) or not stated):
            return headings.one(variable.column, f"Variable {name}: `column`")
        if variable.pattern and any(place.text is not None for place in self.places):
            return None
        if variable.pattern and not stated:
            raise FileError(
                f"Variable {name}: `pattern` needs the question's text. Download that too."
            )

        own = stated or [k for k, title in enumerate(titles) if title in names]
        if not own:
            raise FileError(
                f"{where}the variable `{name}` is drawn, and the export does not give it. "
                "Give it a `column`, or a `pattern` that finds it in the question's text."
            )
        return own[-1]

    def given(self, cells: Cells) -> Sequence[ExportQuestion]:
        """Where this row has the question. Empty if the student was not given it."""
        places = [place for place in self.places if self.layout.is_given(place, cells)]
        if words := self.question.placement.shown:
            return [place for place in places if shows(place, words, cells, self.layout)]
        return self.places if places else ()

    def observe(self, cells: Cells) -> None:
        for place in self.given(cells)[:1]:
            self.variety.add(place, cells, self.limits)

    def check_variety(self) -> None:
        """Once every row is observed: one key must not meet different questions unnoticed."""
        variety = self.variety
        if self.quiz.varies(self.question) or variety.right_answers:
            return
        if len(variety.texts) > 1 or len(variety.seeds) > 1:
            sign = "texts" if len(variety.texts) > 1 else "seeds"
            raise FileError(
                f"Question {self.question.name}: students saw different {sign}, so one answer may "
                "not fit them all. Say which version it is with `shown`, or take its `variables` "
                "from the export, or download the right answers too."
            )

    def version(self, cells: Cells) -> str:
        """Whatever in the row says which numbers or question the student had."""
        place = self.given(cells)[0]
        columns = list(self._columns.values())
        if self.quiz.varies(self.question) or len(self.variety.right_answers) > 1:
            columns += [place.text, place.right_answer]
        return " ".join(word for k in columns if k is not None for word in cells[k].split())

    def draw(self, cells: Cells) -> Draw:
        """The row's own numbers. Raises GraderError."""
        places = self.given(cells)
        values: dict[str, str | list[str]] = {}
        for name, column in self._columns.items():
            variable = self.quiz.variables.get(name)
            if variable is None:
                values[name] = self._right_answer(places, cells, None)
            elif column is not None:
                values[name] = fields.undamaged(cells[column], is_unicode=True)
            elif variable.pattern:
                values[name] = _found_in(text_seen(places[0], cells, self.layout), variable.pattern)
            if values.get(name) == "":
                raise GraderError("different_question", f"The row does not give `{name}`.")
        return values

    def response(self, cells: Cells, draw: Draw) -> Any:
        """Raises GraderError for one that a person must look at."""
        places = self.given(cells)
        if self.question.placement.shown and places[1:]:
            raise GraderError("different_question", "Several of the row's questions fit `shown`.")

        shape = self._shape(draw)
        count = len(paths(shape))
        if not self.quiz.varies(self.question) and not self._fits_our_key(places, cells, count):
            message = "This student had another question: the export's right answer is not ours."
            raise GraderError("different_question", message)

        answer_text = self._answer_text + str(draw.get(RIGHT_ANSWER, ""))
        in_each_place = 1 if len(places) == count else count
        boxes: list[str] = []
        for place in places:
            text = fields.undamaged(cells[place.response], self.layout.sheet.is_unicode)
            if damage := self.layout.damage(text, answer_text, cells):
                raise GraderError("damaged_response", f"{damage} Look at this response in the LMS.")

            field = self.layout.field(text, in_each_place)
            found = self._boxes(field, in_each_place)
            is_one_part = isinstance(field, list) and len(field) == 1
            is_cut = is_one_part and text[:1].isalpha() and ";" not in text
            if is_cut and len(places) == 1 and len(fields.cells_in(found[0], self.limits)) < count:
                message = (
                    "The response has lost some parts: Moodle's download drops what follows a <."
                )
                raise GraderError("damaged_response", message)
            boxes += found
        return fields.shaped(boxes, shape, self.limits)

    def leaves_out(self, cells: Cells, draw: Draw) -> set[str | int]:
        """The inputs or parts of the export's question that it does not mark."""
        count = len(paths(self._shape(draw)))
        if parts := self.question.placement.parts:
            field = self.layout.field(cells[self.given(cells)[0].response].strip(), None)
            last = len(field) if isinstance(field, list) else 0
            return {part for part in range(1, last + 1) if part not in parts}
        return {name for name in self.variety.inputs if name not in self._inputs(count)}

    def _inputs(self, count: int | None) -> list[str]:
        """Which of STACK's inputs hold the response. STACK leaves a blank one out of a row."""
        sizes = self.variety.inputs
        if name := self.question.placement.input:
            return [name]
        whole = [name for name in sizes if sizes[name] == count]
        if len(whole) == 1 or (len(sizes) == 1 and sum(sizes.values()) > 1):
            return whole or list(sizes)
        numbered = [f"ans{n + 1}" for n in range(count or 0)]
        if sizes.keys() <= set(numbered) and set(sizes.values()) <= {1}:
            return numbered
        return sorted(sizes, key=lambda name: (len(name), name))

    def _boxes(self, field: Field, count: int | None) -> list[str]:
        if isinstance(field, dict):
            boxes = [field.get(name, "") for name in self._inputs(count)]
            if boxes[1:] and all(box.startswith(("[", "matrix(")) for box in boxes):
                boxes = [cell for box in boxes for cell in fields.cells_in(box, self.limits)]
            return boxes if any(boxes) else [""]
        boxes = field if isinstance(field, list) else [field]
        if not (parts := self.question.placement.parts) or boxes == [""]:
            return boxes
        if max(parts) > len(boxes):
            raise fields.unplaceable()
        return [boxes[part - 1] for part in parts]

    def _right_answer(
        self, places: Sequence[ExportQuestion], cells: Cells, count: int | None
    ) -> str | list[str]:
        boxes: list[str] = []
        for place in places:
            text = ""
            if place.right_answer is not None:
                text = fields.undamaged(cells[place.right_answer], is_unicode=True)
            field = self.layout.field(text, 1 if len(places) > 1 else count)
            boxes += self._boxes(field, count)

        boxes = [box.replace("^", "**") for box in boxes]
        return boxes if boxes[1:] else boxes[0]

    def _shape(self, draw: Draw) -> Shape:
        """Drawn numbers leave the shape as it is, but another right answer may not."""
        key = repr(draw.get(RIGHT_ANSWER))
        if key not in self._shapes:
            request = self.quiz.request(replace(self.question, follows=()), draw, {})
            self._shapes[key] = compiled(request, self.limits).answer().shape
        return self._shapes[key]

    def _fits_our_key(self, places: Sequence[ExportQuestion], cells: Cells, count: int) -> bool:
        """Where all rows have one right answer, it may be the very key that is being corrected."""
        if len(self.variety.right_answers) < 2:
            return True

        right = self._right_answer(places, cells, count)
        key = repr(right)
        if key not in self._is_ours:
            self._is_ours[key] = self._marks_correct(right)
        return self._is_ours[key]

    def _marks_correct(self, right_answer: str | list[str]) -> bool:
        """Whether our key accepts the export's, however it is spelt or rounded."""
        request = self.quiz.request(replace(self.question, follows=()), {}, {})
        request["params"] = overlaid(request["params"], _ANY_SPELLING)
        boxes = right_answer if isinstance(right_answer, list) else [right_answer]
        try:
            request["response"] = fields.shaped(boxes, self._shape({}), self.limits)
        except GraderError:
            request["response"] = None

        rounded = request | {"params": overlaid(request["params"], rounding_of(right_answer))}
        replies = (reply_to(each, self.limits) for each in (request, rounded))
        return any(reply.get("result", {}).get("is_correct") for reply in replies)
