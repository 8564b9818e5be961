"""Moodle's XML, and its own types of question."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import fromstring

from grader.classroom.importers.drafts import Draft, LeftOutError, without_blanks
from grader.classroom.importers.elements import as_number, files_in, format_of, number_of, text_of
from grader.classroom.importers.markup import Markup
from grader.classroom.importers.stack.proving import import_stack
from grader.errors import FileError
from grader.limits import Limits
from grader.syntax.jsonio import Json

# A question's title, and the work that makes its draft, given the problem's name.
Pending = tuple[str, Callable[[str], Draft]]
_STOCK_FEEDBACK = re.compile(r"(<p>)?(Your answer is (in|partially )?correct\.)?(</p>)?")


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
            yield text_of(element, "name"), partial(_draft, element, limits)


def _draft(element: Element, limits: Limits, name: str) -> Draft:
    kind = element.get("type", "")
    if kind == "stack" and element.find("input") is not None:
        return import_stack(element, name, limits)
    if kind not in _QUESTIONS and kind != "description":
        raise LeftOutError("it has no input" if kind == "stack" else f"its type is `{kind[:40]}`")
    draft = Draft({})
    draft.problem = {
        "name": name,
        "title": text_of(element, "name"),
        "text": _markdown(element.find("questiontext"), draft),
    }
    if kind != "description":
        points = {"points": number_of(element, "defaultgrade", 1) or 1}
        draft.problem |= {
            "clues": [_markdown(hint, draft) for hint in element.findall("hint")],
            "solution": _markdown(element.find("generalfeedback"), draft),
            "questions": [without_blanks(_QUESTIONS[kind](element, draft) | points)],
        }
    return draft


def _markdown(element: Element | None, draft: Draft) -> str:
    text = "" if element is None else element.findtext("text") or ""
    return (
        Markup(draft, files_in(element)).as_markdown(text, format_of(element)).replace("{@", "{ @")
    )


def _shares(element: Element) -> list[tuple[Element, float]]:
    answers = element.findall("answer")
    shares = [as_number(each.get("fraction", "0"), "a fraction") / 100 for each in answers]
    if not any(share > 0 for share in shares):
        raise LeftOutError("none of its answers earns anything")
    return list(zip(answers, shares, strict=True))


def _case(when: str, answer: Element, share: float, draft: Draft) -> Json:
    feedback = _markdown(answer.find("feedback"), draft)
    return without_blanks(
        {"when": when, "feedback": feedback, "mark": round(min(share, 1), 5) if share > 0 else None}
    )


def _one_choice(element: Element, keys: list[str], draft: Draft) -> Json:
    """`keys` are formulas for the choices' values."""
    pairs = list(zip(keys, _shares(element), strict=True))
    right = [(key, answer) for key, (answer, share) in pairs if share > 0.9999]
    if not right:
        raise LeftOutError("none of its answers earns full marks")
    cases = [_case(f"response = {key}", *pair, draft) for key, pair in pairs if key != right[0][0]]
    params = without_blanks({"cases": [case for case in cases if len(case) > 1]})
    return {
        "answer": right[0][0],
        "solution": _markdown(right[0][1].find("feedback"), draft),
        "params": params,
    }


def _truefalse(element: Element, draft: Draft) -> Json:
    keys = [(each.findtext("text") or "").strip().lower() for each in element.findall("answer")]
    return _one_choice(
        element, keys if set(keys) == {"true", "false"} else ["true", "false"][: len(keys)], draft
    )


def _multichoice(element: Element, draft: Draft) -> Json:
    shares = _shares(element)
    keys = [str(number) for number in range(1, len(shares) + 1)]
    texts = [_markdown(answer, draft).replace("\n\n", " ") for answer, _ in shares]
    choices = [
        {"value": int(key), "text": text or "(blank)"}
        for key, text in zip(keys, texts, strict=True)
    ]
    shown = {
        "choices": choices,
        "shuffle": text_of(element, "shuffleanswers") in ("1", "true") or None,
    }
    combined = (f"{kind}feedback" for kind in ("correct", "partiallycorrect", "incorrect"))
    if any(not _STOCK_FEEDBACK.fullmatch(text_of(element, tag)) for tag in combined):
        draft.notes.append("Its combined feedback is dropped.")
    if text_of(element, "single") not in ("0", "false"):
        if any(share < 0 for _, share in shares):
            draft.notes.append("A choice with a negative mark earns 0.")
        return _one_choice(element, keys, draft) | shown
    # Moodle adds up the fractions of what is chosen, so each possible total is a case.
    totals = {0.0}
    for _, share in shares:
        totals |= {round(total + share, 7) for total in totals}
        if len(totals) > _MOST_TOTALS:
            raise LeftOutError("its choices' fractions give too many totals")
    listing = ", ".join(f"{share:.7f}".rstrip("0").rstrip(".") for _, share in shares)
    added = f"sum(map([{listing}][k], k, response))"
    marks = sorted({min(round(total, 4), 1) for total in totals if total > 0.0001}, reverse=True)
    cases = [{"when": f"{added} > {mark - 0.0002:.4f}", "mark": mark} for mark in marks]
    if any(text_of(answer, "feedback") for answer, _ in shares):
        draft.notes.append("The feedback on each of several choices is dropped.")
    right = [int(key) for key, (_, share) in zip(keys, shares, strict=True) if share > 0]
    return {"answer": right, "params": {"cases": cases}} | shown


def _numerical(element: Element, draft: Draft) -> Json:
    if element.find("units/unit") is not None:
        raise LeftOutError("it has Moodle's own units")
    answers = []
    for answer, share in _shares(element):
        text = (answer.findtext("text") or "").strip()
        if text != "*":
            as_number(text, "an answer")
        answers.append((text, abs(number_of(answer, "tolerance", 0)), answer, share))
    cases = [
        _case(
            "true" if text == "*" else f"abs(response - ({text})) <= {error!r}",
            answer,
            share,
            draft,
        )
        for text, error, answer, share in answers
    ]
    position = next(
        (k for k, each in enumerate(answers) if each[3] > 0.9999 and each[0] != "*"), None
    )
    if position is None:
        raise LeftOutError("none of its answers earns full marks")
    text, error = answers[position][:2]
    # In Moodle the first answer that fits decides.
    params = (
        {"cases_decide": True, "cases": cases}
        if position
        else {"atol": error or None, "cases": cases[1:]}
    )
    return {
        "answer": text,
        "solution": "" if position else cases[0].get("feedback"),
        "params": without_blanks(params),
    }


_MOST_TOTALS = 150
_QUESTIONS = {"truefalse": _truefalse, "multichoice": _multichoice, "numerical": _numerical}
