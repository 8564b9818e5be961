"""Question files, in TOML or JSON."""

import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import Any

from grader.classroom.decoding import read_file
from grader.errors import FileError, GraderError
from grader.limits import Limits
from grader.question import values as p
from grader.question.params import KNOWN
from grader.syntax import jsonio
from grader.syntax.jsonio import Json

FORMAT = 1
_KEYS = ("answer", "params", "title", "points", "tests", "format")


@dataclass(frozen=True)
class Question:
    answer: Any
    params: Json
    title: str = ""
    points: Fraction = Fraction(1)
    tests: Sequence[Json] = ()

    def request(self, response: Any, is_latex: bool = False) -> Json:
        params = self.params | {"is_latex": True} if is_latex else self.params
        return {"response": response, "answer": self.answer, "params": params}


def load_question(path: Path, limits: Limits) -> Question:
    data = _parsed(path, read_file(path, 4 * limits.request_bytes).text)
    if not isinstance(data, dict):
        raise FileError(f"{path} must hold one question, with an `answer`.")
    # A parameter left outside [params] would be ignored, and the class mismarked.
    for key in data:
        if key in KNOWN:
            raise FileError(f"{path}: `{key}` is a parameter, and belongs under `params`.")
        if key not in _KEYS and (advice := p.did_you_mean(key, {*_KEYS, *KNOWN})):
            raise FileError(f"{path}: `{key}` is not a key of a question.{advice}")
    if data.get("format", FORMAT) != FORMAT:
        raise FileError(f"{path} has format {data['format']!r}; this release reads {FORMAT}.")
    params, tests = data.get("params") or {}, data.get("tests") or []
    if not isinstance(params, dict):
        raise FileError(f"{path}: `params` must be a table of parameters.")
    for key in _KEYS:
        if key in params:
            raise FileError(f"{path}: `{key}` is inside `params`. In TOML, put it above [params].")
    if "answer" not in data:
        raise FileError(f"{path} has no `answer`.")
    points = Fraction(1) if data.get("points") is None else p.number(data["points"])
    if points is None or points <= 0:
        raise FileError(f"{path}: `points` must be a positive number.")
    if not isinstance(tests, list) or not all(
        isinstance(t, dict) and "response" in t for t in tests
    ):
        raise FileError(f"{path}: `tests` must be a list of tables, each with a `response`.")
    cases = params.get("cases")
    for table in [*tests, *(cases if isinstance(cases, list) else ())]:
        for key in table if isinstance(table, dict) else ():
            if key in KNOWN or key in ("title", "points", "tests"):
                advice = "In TOML, a line belongs to the heading above it."
                raise FileError(f"{path}: `{key}` is inside a case or a test. {advice}")
    title = str(data.get("title") or path.stem).strip()
    return Question(data["answer"], params, title, points, tests)


def _parsed(path: Path, text: str) -> Any:
    suffix = path.suffix.lower()
    try:
        if suffix == ".json" or (suffix != ".toml" and text.lstrip().startswith("{")):
            return jsonio.loads(text.encode())
        return tomllib.loads(text, parse_float=jsonio.exact_float)
    except GraderError as error:
        raise FileError(f"{path}: {error}") from None
    except (ValueError, RecursionError) as error:
        raise FileError(f"{path} is not valid TOML: {error}.") from None
