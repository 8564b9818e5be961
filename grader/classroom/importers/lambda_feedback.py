"""Lambda Feedback's exported questions."""

import base64
import html
import re
from collections.abc import Callable, Iterator
from string import ascii_lowercase
from typing import Any

from grader.classroom.importers.drafts import Draft, LeftOutError, without_blanks
from grader.classroom.importers.markup import add_figure, as_latex
from grader.classroom.quizzes.testing import reply_to
from grader.errors import GraderError
from grader.limits import Limits
from grader.marking.evaluation import compiler_for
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


def _in_order(entries: Any) -> list[Json]:
    return sorted(entries or (), key=lambda entry: entry.get("orderNumber") or 0)


def import_question(data: Json, media: Media, limits: Limits, name: str) -> Draft:
    """Raises LeftOutError."""
    try:
        return _Question(media, limits).read(data, name)
    except (AttributeError, KeyError, TypeError, ValueError, IndexError, ZeroDivisionError):
        raise LeftOutError("it is not as Lambda Feedback exports a question") from None


class _Question:
    def __init__(self, media: Media, limits: Limits) -> None:
        self.media, self.limits, self.draft = media, limits, Draft({})
        self.questions: list[Json] = []

    def read(self, data: Json, name: str) -> Draft:
        parts = _in_order(data["parts"])
        text = [self.markdown(data.get(key)) for key in ("guidance", "masterContent")]
        solution, clues = [], []
        for position, part in enumerate(parts):
            letter = ascii_lowercase[position % 26] * (position // 26 + 1)
            label = f"**({letter})** " if parts[1:] else ""
            text.append(label + self.markdown(part.get("content")))
            for number, area in enumerate(_in_order(part.get("responseAreas")), 1):
                text += self.area(area, f"{letter}{number}")
            worked = [
                self.markdown(part.get("answerContent")),
                *self.steps(part.get("workedSolution")),
            ]
            solution += [label, *worked] if any(worked) else []
            clues += [label + step for step in self.steps(part.get("tutorial"))]
        if not self.questions:
            raise LeftOutError(
                "nothing in it can be marked. " + " ".join(self.draft.notes).rstrip(".")
            )
        self.draft.problem = {
            "name": name,
            "title": str(data["title"]).strip(),
            "text": "\n\n".join(filter(None, map(str.strip, text))),
            "clues": clues,
            "solution": "\n\n".join(filter(None, map(str.strip, solution))),
            "questions": self.questions,
        }
        return self.draft

    def steps(self, branch: Json | None) -> Iterator[str]:
        if branch:
            steps = re.split(r"(?m)^\s*(?:---|\*\*\*)\s*$", branch.get("content") or "")
            texts = [self.markdown(each) for each in (branch.get("title"), *steps)]
            yield from filter(None, texts)
            for child in branch.get("children") or ():
                yield from self.steps(child)

    def markdown(self, text: str | None) -> str:
        def maths(found: re.Match[str]) -> str:
            latex = as_latex(found[1] or found[2] or found[3])
            return latex and (f"$${latex}$$" if found[1] else f"${latex}$")

        def picture(found: re.Match[str]) -> str:
            name = found[2].replace("\\", "")
            words = "A figure" if found[1] in ("", "pictureTag") else found[1]
            if data := self.media(name):
                return (
                    f"![{words}]({add_figure(self.draft, name, base64.b64encode(data).decode())})"
                )
            if name.startswith(("http:", "https:")):
                return f"[{words}]({name})"
            self.draft.notes.append(f"The picture `{name}` is not in the export, and is dropped.")
            return "*(A figure is missing here.)*"

        text = _PICTURE.sub(picture, _MATHS.sub(maths, (text or "").replace("&#x20;", " ")))
        text = re.sub(r"(?<=\]\()[^()\s]+", lambda address: address[0].replace("\\", ""), text)
        return re.sub(r"(?<!`)```([^`\n]+)```", r"`\1`", text).replace("{@", "{ @").strip()

    def area(self, area: Json, name: str) -> list[str]:
        before, after, below = (
            self.markdown(area.get(key))
            for key in ("preResponseText", "postResponseText", "contentAfter")
        )
        try:
            question = self.question(area, name)
        except LeftOutError as error:
            self.draft.notes.append(f"The response area {name} is dropped, as {error}.")
            self.draft.lacks_a_part = True
            return [f"{before} *(This is not marked here.)* {after}", below]
        self.questions.append(without_blanks({"name": name} | question))
        return [f"{before} [[{name}]] {after}", below]

    def question(self, area: Json, name: str) -> Json:
        given = area["response"]["responseInput"]
        kind, answer, config = given["responseType"], given["answer"], given.get("config") or {}
        function = str(area.get("evaluationFunctionName"))
        if function not in (*_SYMBOLIC, *_NUMERIC):
            raise LeftOutError(f"`{function}` marks it")
        if kind == "MULTIPLE_CHOICE":
            return self.choices(answer, config)
        if kind == "BOOLEAN":
            return {"answer": answer in (1, True, "1", "true")}
        if kind == "TEXT" and function == "isExactEqual" and '"' not in str(answer):
            return {"answer": f'"{answer}"'}
        if kind in ("MATRIX", "TABLE") and not isinstance(answer[0], list):
            width = config.get("cols") or config["shape"][1]
            answer = [answer[start : start + width] for start in range(0, len(answer), width)]
        if kind == "TABLE" and any(
            (*(config.get("rowNames") or ()), *(config.get("colNames") or ()))
        ):
            raise LeftOutError("its table has headings")
        params = _params(function, area.get("gradeParams"), answer) | _symbols(area)
        self.check(answer, params)
        cases: list[Json] = []
        for case in area.get("cases") or ():
            own = _params(function, case.get("params") or area.get("gradeParams"), case["answer"])
            try:
                self.check(case["answer"], params | own)
            except LeftOutError as error:
                self.draft.notes.append(f"A case of {name} is dropped, as {error}.")
                continue
            # With parameters of its own, a case may repeat the answer.
            changed = dict.fromkeys(params.keys() - own.keys() - {"symbols"}, "") | own
            entry = {"answer": case["answer"], "feedback": self.markdown(case.get("feedback"))}
            entry |= {"mark": 1} if case.get("isCorrect") else {}
            if not self.is_right(
                case["answer"], answer, params | {"cases": [c | {"mark": 1} for c in cases]}
            ):
                cases.append(entry | ({} if params | own == params else {"params": changed}))
        params |= without_blanks({"cases": cases})
        return {
            "answer": answer,
            "params": params,
            "tests": list(self.tests(area, name, answer, params)),
        }

    def is_right(self, response: Any, answer: Any, params: Json) -> bool | None:
        """None if it would go to review."""
        request = {"response": response, "answer": answer, "params": _DEFAULTS | params}
        result = reply_to(request, self.limits).get("result", {"needs_review": True})
        return None if result.get("needs_review") else bool(result["is_correct"])

    def check(self, answer: Any, params: Json) -> None:
        try:
            compiler_for(self.limits).question(answer, _DEFAULTS | params).answer()
        except GraderError as error:
            raise LeftOutError(f"`{answer}` cannot be used. {error.message}".rstrip(".")) from None

    def tests(self, area: Json, name: str, answer: Any, params: Json) -> Iterator[Json]:
        for test in area.get("tests") or ():
            response, expected = test["payload"], bool(test["expectedResponse"]["isCorrect"])
            if self.is_right(response, answer, params) is expected:
                yield {"response": response, "is_correct": expected}
            else:
                verdict = "right" if expected else "wrong"
                self.draft.notes.append(
                    f"A test of {name} is dropped: `{response}` is not marked {verdict}."
                )

    def choices(self, answer: Any, config: Json) -> Json:
        options = [self.markdown(each) or "(blank)" for each in config["options"]]
        flags = answer if isinstance(answer, list) else [k == answer for k in range(len(options))]
        right = [number for number, flag in enumerate(flags, 1) if flag]
        if not right:
            raise LeftOutError("none of its choices is right")
        return {
            "answer": right[0] if config.get("single") and not right[1:] else right,
            "choices": [{"value": number, "text": text} for number, text in enumerate(options, 1)],
            "shuffle": bool(config.get("randomise")) or None,
        }


_DEFAULTS = {"strict_syntax": False, "full_language": True, "allow_label": True}


def _params(function: str, given: Json | None, answer: Any) -> Json:
    given = dict(given or {})
    if (
        any(given.get(key) for key in _UNKNOWN_SETTINGS)
        or given.get("comparison", "expression") != "expression"
    ):
        raise LeftOutError("it compares dimensions, or substitutes quantities")
    for short, long in (
        ("atol", "absolute_tolerance"),
        ("rtol", "relative_tolerance"),
        ("significant_figures", "sig_figs"),
    ):
        given[short] = given.get(short) or given.pop(long, None)
    params = {
        key: value for key, value in given.items() if key in KNOWN and value and key != "cases"
    }
    params.pop("strict_syntax", None)
    if function == "comparePhysicalQuantities":
        params["physical_quantity"] = True
    if function in _NUMERIC and params.get("atol") and params.get("rtol"):
        # There the two add up, and here each must hold.
        if isinstance(answer, list):
            raise LeftOutError("it adds two tolerances for each cell")
        params["atol"] = round(
            float(params["atol"]) + float(params.pop("rtol")) * abs(float(answer)), 12
        )
    if (
        function == "compareExpressions"
        and params.get("physical_quantity")
        and not params.keys() & {"atol", "rtol"}
    ):
        params |= _tolerance_of_digits(str(answer))
    return params


def _tolerance_of_digits(answer: str) -> Json:
    """Half of the answer's last figure, as a share of it."""
    digits = re.match(r"\s*[-+]?(\d*)\.?(\d*)", answer)
    figures = digits and (digits[1] + digits[2]).lstrip("0")
    return {"rtol": float(f"{0.5 / int(figures):.3g}")} if figures else {}


def _symbols(area: Json) -> Json:
    symbols = {
        each["code"].strip(): without_blanks(
            {
                "latex": html.unescape(each.get("symbol") or ""),
                "aliases": [a for a in each.get("aliases") or () if a],
            }
        )
        for each in area.get("inputSymbols") or ()
        if (each.get("code") or "").strip()
    }
    return without_blanks({"symbols": symbols})
