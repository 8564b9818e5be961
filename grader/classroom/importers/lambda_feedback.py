"""Lambda Feedback's exported questions."""

import base64
import html
import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

from grader.classroom.importers.drafts import (
    Draft,
    DraftCase,
    DraftQuestion,
    DraftTest,
    LeftOutError,
    Pending,
    numbered_choices,
    without_blanks,
)
from grader.classroom.importers.markup import add_figure, as_latex
from grader.classroom.quizzes.quiz import letter_at
from grader.classroom.quizzes.testing import mark_of
from grader.errors import GraderError
from grader.limits import Limits
from grader.marking.evaluation import compiler_for
from grader.marking.json_types import RequestJson
from grader.question.params import KNOWN
from grader.syntax.jsonio import Json

# A picture's bytes, by its name.
Media = Callable[[str], bytes | None]

_PICTURE = re.compile(r"!\[([^\]]*)\]\(([^()\s]+)\)(?:\{[^{}]*\})?")
_MATHS = re.compile(r"\$\$(.+?)\$\$|(?<!\\)\$(.+?)(?<!\\)\$|\\\((.+?)\\\)", re.DOTALL)
_SYMBOLIC = (
    "compareExpressions",
    "symbolicEqual",
    "arraySymbolicEqual",
    "comparePhysicalQuantities",
)
_NUMERIC = ("isSimilar", "isExactEqual", "arrayEqual")
_UNKNOWN_SETTINGS = ("quantities", "substitutions")
_LONG_NAMES = {
    "atol": "absolute_tolerance",
    "rtol": "relative_tolerance",
    "significant_figures": "sig_figs",
}
# What an imported quiz gives each of its questions.
_DEFAULTS = {"strict_syntax": False, "full_language": True, "allow_label": True}


class _Key(NamedTuple):
    """What a response area's responses are marked against."""

    answer: Any
    params: Json


def _in_order(entries: Any) -> list[Json]:
    return sorted(entries or (), key=lambda entry: entry.get("orderNumber") or 0)


def questions_in(exported: list[Json], media: Media, limits: Limits) -> Iterator[Pending]:
    """`exported` are the files of one set."""
    questions = [each for each in exported if "parts" in each]
    for data in sorted(questions, key=lambda each: str(each.get("orderNumber")).zfill(9)):
        yield Pending(str(data.get("title") or ""), partial(_draft, data, media, limits))


def _draft(data: Json, media: Media, limits: Limits, name: str) -> Draft:
    try:
        return _Reader(Draft(name), media, limits).read(data)
    except (AttributeError, KeyError, TypeError, ValueError, IndexError, ZeroDivisionError):
        raise LeftOutError("it is not as Lambda Feedback exports a question") from None


class _Reader:
    """It fills a draft from one exported question."""

    def __init__(self, draft: Draft, media: Media, limits: Limits) -> None:
        self.draft = draft
        self.media = media
        self.limits = limits

    def read(self, data: Json) -> Draft:
        draft = self.draft
        parts = _in_order(data["parts"])
        text = [self.markdown(data.get(key)) for key in ("guidance", "masterContent")]
        solution = []

        for position, part in enumerate(parts):
            letter = letter_at(position)
            label = f"**({letter})** " if len(parts) > 1 else ""
            text.append(label + self.markdown(part.get("content")))
            for number, area in enumerate(_in_order(part.get("responseAreas")), 1):
                text += self.area(area, f"{letter}{number}")

            worked = [self.markdown(part.get("answerContent"))]
            worked += self.steps(part.get("workedSolution"))
            if any(worked):
                solution += [label, *worked]
            draft.clues += [label + step for step in self.steps(part.get("tutorial"))]

        if not draft.questions:
            raise LeftOutError("nothing in it can be marked. " + " ".join(draft.notes).rstrip("."))
        draft.title = str(data["title"]).strip()
        draft.text = _as_paragraphs(text)
        draft.solution = _as_paragraphs(solution)
        return draft

    def steps(self, branch: Json | None) -> Iterator[str]:
        if branch:
            steps = re.split(r"(?m)^\s*(?:---|\*\*\*)\s*$", branch.get("content") or "")
            texts = [self.markdown(each) for each in (branch.get("title"), *steps)]
            yield from filter(None, texts)
            for child in branch.get("children") or ():
                yield from self.steps(child)

    def markdown(self, text: str | None) -> str:
        text = (text or "").replace("&#x20;", " ")
        text = _MATHS.sub(_maths, text)
        text = _PICTURE.sub(self.picture, text)
        text = re.sub(r"(?<=\]\()[^()\s]+", lambda address: address[0].replace("\\", ""), text)
        text = re.sub(r"(?<!`)```([^`\n]+)```", r"`\1`", text)
        return text.replace("{@", "{ @").strip()

    def picture(self, found: re.Match[str]) -> str:
        name = found[2].replace("\\", "")
        words = "A figure" if found[1] in ("", "pictureTag") else found[1]
        if data := self.media(name):
            figure = add_figure(self.draft, name, base64.b64encode(data).decode())
            return f"![{words}]({figure})"
        if name.startswith(("http:", "https:")):
            return f"[{words}]({name})"
        self.draft.notes.append(f"The picture `{name}` is not in the export, and is dropped.")
        return "*(A figure is missing here.)*"

    def area(self, area: Json, name: str) -> list[str]:
        """Adds its question to the draft, and gives the paragraphs that show it."""
        before = self.markdown(area.get("preResponseText"))
        after = self.markdown(area.get("postResponseText"))
        below = self.markdown(area.get("contentAfter"))
        try:
            question = self.question(area, name)
        except LeftOutError as error:
            self.draft.notes.append(f"The response area {name} is dropped, as {error}.")
            self.draft.lacks_a_part = True
            return [f"{before} *(This is not marked here.)* {after}", below]
        self.draft.questions.append(question)
        return [f"{before} [[{name}]] {after}", below]

    def question(self, area: Json, name: str) -> DraftQuestion:
        given = area["response"]["responseInput"]
        kind = given["responseType"]
        answer = given["answer"]
        config = given.get("config") or {}
        function = str(area.get("evaluationFunctionName"))
        if function not in (*_SYMBOLIC, *_NUMERIC):
            raise LeftOutError(f"`{function}` marks it")

        if kind == "MULTIPLE_CHOICE":
            return self.choices(name, answer, config)
        if kind == "BOOLEAN":
            return DraftQuestion(name=name, answer=answer in (1, True, "1", "true"))
        if kind == "TEXT" and function == "isExactEqual" and '"' not in str(answer):
            return DraftQuestion(name=name, answer=f'"{answer}"')

        if kind in ("MATRIX", "TABLE") and not isinstance(answer[0], list):
            width = config.get("cols") or config["shape"][1]
            answer = [answer[start : start + width] for start in range(0, len(answer), width)]
        if kind == "TABLE":
            headings = [*(config.get("rowNames") or ()), *(config.get("colNames") or ())]
            if any(headings):
                raise LeftOutError("its table has headings")

        params = _params(function, area.get("gradeParams"), answer)
        if symbols := _symbols(area):
            params["symbols"] = symbols
        key = _Key(answer, params)
        self.check(key)

        if cases := self.cases(area, name, function, key):
            key = _Key(answer, params | {"cases": cases})
        tests = list(self.tests(area, name, key))
        return DraftQuestion(name=name, answer=answer, params=key.params, tests=tests)

    def cases(self, area: Json, name: str, function: str, key: _Key) -> list[DraftCase]:
        cases: list[DraftCase] = []
        for given in area.get("cases") or ():
            own = _params(function, given.get("params") or area.get("gradeParams"), given["answer"])
            try:
                self.check(_Key(given["answer"], key.params | own))
            except LeftOutError as error:
                self.draft.notes.append(f"A case of {name} is dropped, as {error}.")
                continue

            case = DraftCase(answer=given["answer"], feedback=self.markdown(given.get("feedback")))
            if given.get("isCorrect"):
                case["mark"] = 1
            if key.params | own != key.params:
                unset = [each for each in key.params if each not in own and each != "symbols"]
                case["params"] = dict.fromkeys(unset, "") | own

            # With parameters of its own, a case may repeat the answer or an earlier case.
            earlier = [each | {"mark": 1} for each in cases]
            so_far = _Key(key.answer, key.params | {"cases": earlier})
            if not self.is_right(given["answer"], so_far):
                cases.append(case)
        return cases

    def is_right(self, response: Any, key: _Key) -> bool | None:
        """None if it would go to review."""
        request = RequestJson(response=response, answer=key.answer, params=_DEFAULTS | key.params)
        mark = mark_of(request, self.limits)
        return None if mark.share is None else mark.is_correct

    def check(self, key: _Key) -> None:
        try:
            compiler_for(self.limits).question(key.answer, _DEFAULTS | key.params).answer()
        except GraderError as error:
            reason = f"`{key.answer}` cannot be used. {error.message}"
            raise LeftOutError(reason.rstrip(".")) from None

    def tests(self, area: Json, name: str, key: _Key) -> Iterator[DraftTest]:
        for test in area.get("tests") or ():
            response = test["payload"]
            is_correct = bool(test["expectedResponse"]["isCorrect"])
            if self.is_right(response, key) is is_correct:
                yield DraftTest(response=response, is_correct=is_correct)
            else:
                verdict = "right" if is_correct else "wrong"
                self.draft.notes.append(
                    f"A test of {name} is dropped: `{response}` is not marked {verdict}."
                )

    def choices(self, name: str, answer: Any, config: Json) -> DraftQuestion:
        texts = [self.markdown(each) for each in config["options"]]
        flags = answer if isinstance(answer, list) else [k == answer for k in range(len(texts))]
        right = [number for number, flag in enumerate(flags, 1) if flag]
        if not right:
            raise LeftOutError("none of its choices is right")

        is_single = config.get("single") and len(right) == 1
        question = DraftQuestion(
            name=name, answer=right[0] if is_single else right, choices=numbered_choices(texts)
        )
        if config.get("randomise"):
            question["shuffle"] = True
        return question


def _as_paragraphs(texts: list[str]) -> str:
    return "\n\n".join(text.strip() for text in texts if text.strip())


def _maths(found: re.Match[str]) -> str:
    latex = as_latex(found[1] or found[2] or found[3])
    if not latex:
        return ""
    return f"$${latex}$$" if found[1] else f"${latex}$"


def _params(function: str, given: Json | None, answer: Any) -> Json:
    given = dict(given or {})
    compares_dimensions = given.get("comparison", "expression") != "expression"
    if compares_dimensions or any(given.get(key) for key in _UNKNOWN_SETTINGS):
        raise LeftOutError("it compares dimensions, or substitutes quantities")

    for short, long in _LONG_NAMES.items():
        given[short] = given.get(short) or given.pop(long, None)
    params = {key: value for key, value in given.items() if key in KNOWN and value}
    params.pop("cases", None)
    params.pop("strict_syntax", None)
    if function == "comparePhysicalQuantities":
        params["physical_quantity"] = True

    if function in _NUMERIC and "atol" in params and "rtol" in params:
        # There the two add up, and here each must hold.
        if isinstance(answer, list):
            raise LeftOutError("it adds two tolerances for each cell")
        relative = float(params.pop("rtol")) * abs(float(answer))
        params["atol"] = round(float(params["atol"]) + relative, 12)

    has_tolerance = "atol" in params or "rtol" in params
    if function == "compareExpressions" and "physical_quantity" in params and not has_tolerance:
        rtol = _tolerance_of_digits(str(answer))
        if rtol is not None:
            params["rtol"] = rtol
    return params


def _tolerance_of_digits(answer: str) -> float | None:
    """Half of the answer's last figure, as a share of it."""
    digits = re.match(r"\s*[-+]?(\d*)\.?(\d*)", answer)
    figures = (digits[1] + digits[2]).lstrip("0") if digits else ""
    return float(f"{0.5 / int(figures):.3g}") if figures else None


def _symbols(area: Json) -> dict[str, dict[str, Sequence[str]]]:
    symbols = {}
    for symbol in area.get("inputSymbols") or ():
        if code := (symbol.get("code") or "").strip():
            latex = html.unescape(symbol.get("symbol") or "")
            aliases = [alias for alias in symbol.get("aliases") or () if alias]
            symbols[code] = without_blanks({"latex": latex, "aliases": aliases})
    return symbols
