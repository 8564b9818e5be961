"""Moodle's XML, and its own types of question."""

import re
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import fromstring

from grader.classroom.importers.drafts import (
    Draft,
    DraftCase,
    DraftQuestion,
    LeftOutError,
    Pending,
    numbered_choices,
    without_blanks,
)
from grader.classroom.importers.elements import as_number, files_in, format_of, number_of, text_of
from grader.classroom.importers.markup import Markup
from grader.classroom.importers.stack.proving import import_stack
from grader.errors import FileError
from grader.limits import Limits

_MOST_TOTALS = 150
# What a numerical answer has in place of a number, to fit any response.
_ANYTHING = "*"
_STOCK_FEEDBACK = re.compile(r"(<p>)?(Your answer is (in|partially )?correct\.)?(</p>)?")


class _Answer(NamedTuple):
    """Moodle's word for any response that it expects, right or wrong."""

    element: Element
    share: float

    @property
    def text(self) -> str:
        return (self.element.findtext("text") or "").strip()

    @property
    def is_right(self) -> bool:
        return self.share > 0.9999


def questions_in(data: bytes, limits: Limits) -> Iterator[Pending]:
    """Raises FileError."""
    try:
        root = fromstring(data.lstrip(b" \t\r\n"))
    except DefusedXmlException:
        raise FileError("it declares XML entities, which no question bank needs.") from None
    except (ParseError, ValueError, LookupError) as error:
        raise FileError(f"it is not well-formed XML: {error}.") from None
    if root.tag != "quiz":
        raise FileError("it is not Moodle XML, which starts with `<quiz>`.")
    for element in root.findall("question"):
        if element.get("type") != "category":
            yield Pending(text_of(element, "name"), partial(_draft, element, limits))


def _draft(element: Element, limits: Limits, name: str) -> Draft:
    kind = element.get("type", "")
    if kind == "stack" and element.find("input") is not None:
        return import_stack(element, name, limits)
    if kind not in _QUESTIONS and kind != "description":
        raise LeftOutError("it has no input" if kind == "stack" else f"its type is `{kind[:40]}`")

    draft = Draft(name, text_of(element, "name"))
    draft.text = _markdown(element.find("questiontext"), draft)
    if kind == "description":
        return draft

    points = number_of(element, "defaultgrade", 1) or 1
    draft.clues = [_markdown(hint, draft) for hint in element.findall("hint")]
    draft.solution = _markdown(element.find("generalfeedback"), draft)

    question = _QUESTIONS[kind](element, draft)
    question["points"] = points
    draft.questions.append(question)
    return draft


def _markdown(element: Element | None, draft: Draft) -> str:
    text = "" if element is None else element.findtext("text") or ""
    markdown = Markup(draft, files_in(element)).as_markdown(text, format_of(element))
    return markdown.replace("{@", "{ @")


def _answers(element: Element) -> list[_Answer]:
    answers = [
        _Answer(each, as_number(each.get("fraction", "0"), "a fraction") / 100)
        for each in element.findall("answer")
    ]
    if not any(answer.share > 0 for answer in answers):
        raise LeftOutError("none of its answers earns anything")
    return answers


def _case(when: str, answer: _Answer, draft: Draft) -> DraftCase:
    case = DraftCase(when=when)
    if feedback := _markdown(answer.element.find("feedback"), draft):
        case["feedback"] = feedback
    if answer.share > 0:
        case["mark"] = round(min(answer.share, 1), 5)
    return case


def _one_choice(answers: list[_Answer], keys: list[str], draft: Draft) -> DraftQuestion:
    """`keys` are formulas for the choices' values."""
    pairs = list(zip(keys, answers, strict=True))
    right_pairs = [(key, answer) for key, answer in pairs if answer.is_right]
    if not right_pairs:
        raise LeftOutError("none of its answers earns full marks")
    right_key, right = right_pairs[0]

    cases = [_case(f"response = {key}", answer, draft) for key, answer in pairs if key != right_key]
    cases = [case for case in cases if "feedback" in case or "mark" in case]
    return DraftQuestion(
        answer=right_key,
        solution=_markdown(right.element.find("feedback"), draft),
        params=without_blanks({"cases": cases}),
    )


def _several_choices(answers: list[_Answer], draft: Draft) -> DraftQuestion:
    # Moodle adds up the fractions of what is chosen, so each possible total is a case.
    totals = {0.0}
    for answer in answers:
        totals |= {round(total + answer.share, 7) for total in totals}
        if len(totals) > _MOST_TOTALS:
            raise LeftOutError("its choices' fractions give too many totals")

    listing = ", ".join(f"{answer.share:.7f}".rstrip("0").rstrip(".") for answer in answers)
    added = f"sum(map([{listing}][k], k, response))"
    marks = sorted({min(round(total, 4), 1) for total in totals if total > 0.0001}, reverse=True)
    cases = [DraftCase(when=f"{added} > {mark - 0.0002:.4f}", mark=mark) for mark in marks]

    if any(text_of(answer.element, "feedback") for answer in answers):
        draft.notes.append("The feedback on each of several choices is dropped.")
    right = [number for number, answer in enumerate(answers, 1) if answer.share > 0]
    return DraftQuestion(answer=right, params={"cases": cases})


def _truefalse(element: Element, draft: Draft) -> DraftQuestion:
    answers = _answers(element)
    keys = [answer.text.lower() for answer in answers]
    if set(keys) != {"true", "false"}:
        if len(keys) > 2:
            raise LeftOutError("it has more answers than true and false")
        # They are in another language.
        keys = ["true", "false"][: len(keys)]
    return _one_choice(answers, keys, draft)


def _multichoice(element: Element, draft: Draft) -> DraftQuestion:
    answers = _answers(element)
    texts = [_markdown(answer.element, draft).replace("\n\n", " ") for answer in answers]

    combined = (f"{kind}feedback" for kind in ("correct", "partiallycorrect", "incorrect"))
    if any(not _STOCK_FEEDBACK.fullmatch(text_of(element, tag)) for tag in combined):
        draft.notes.append("Its combined feedback is dropped.")

    if text_of(element, "single") in ("0", "false"):
        question = _several_choices(answers, draft)
    else:
        if any(answer.share < 0 for answer in answers):
            draft.notes.append("A choice with a negative mark earns 0.")
        keys = [str(number) for number in range(1, len(answers) + 1)]
        question = _one_choice(answers, keys, draft)

    question["choices"] = numbered_choices(texts)
    if text_of(element, "shuffleanswers") in ("1", "true"):
        question["shuffle"] = True
    return question


def _tolerance(answer: _Answer) -> float:
    return abs(number_of(answer.element, "tolerance", 0))


def _condition(answer: _Answer) -> str:
    """For a response to fit a numerical answer."""
    if answer.text != _ANYTHING:
        as_number(answer.text, "an answer")
    tolerance = _tolerance(answer)
    if answer.text == _ANYTHING:
        return "true"
    return f"abs(response - ({answer.text})) <= {tolerance!r}"


def _numerical(element: Element, draft: Draft) -> DraftQuestion:
    if element.find("units/unit") is not None:
        raise LeftOutError("it has Moodle's own units")

    answers = _answers(element)
    conditions = [_condition(answer) for answer in answers]
    cases = [_case(when, answer, draft) for when, answer in zip(conditions, answers, strict=True)]

    right = next((each for each in answers if each.is_right and each.text != _ANYTHING), None)
    if right is None:
        raise LeftOutError("none of its answers earns full marks")
    if right is not answers[0]:
        # In Moodle the first answer that fits decides.
        return DraftQuestion(answer=right.text, params={"cases_decide": True, "cases": cases})

    return DraftQuestion(
        answer=right.text,
        solution=cases[0].get("feedback", ""),
        params=without_blanks({"atol": _tolerance(right) or None, "cases": cases[1:]}),
    )


_QUESTIONS = {"truefalse": _truefalse, "multichoice": _multichoice, "numerical": _numerical}
