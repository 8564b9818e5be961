"""Adding to a draft from outside its form: a figure, or another quiz's problem."""

import base64
import re
from copy import deepcopy
from itertools import count
from pathlib import PurePosixPath
from typing import Any

from grader.classroom.quizzes.bundles import figures_shown_in
from grader.classroom.quizzes.documents import Document
from grader.classroom.quizzes.kinds import OFF_WITHOUT_PROBLEMS, as_kind
from grader.classroom.quizzes.schema import QuizFile
from grader.classroom.text.figures import MOST_BYTES, are_too_large, as_address, with_other_names
from grader.errors import FileError
from grader.question.params import overlaid
from grader.syntax.jsonio import Json
from tasks.course.database import CourseError, Database
from tasks.course.editing.arranging import check_room, fix_names, unused_name, with_new_ids
from tasks.course.editing.changes import must_open
from tasks.course.editing.drafts import Change, Draft
from tasks.course.editing.fields import own_params, with_own_params
from tasks.course.editing.form import problems_in
from tasks.course.editing.opening import address_of, position_of

_ADDED = (
    "The figure is at the end of the problem's text. Describe it between the square brackets, for "
    "students who cannot see it."
)
_ENDINGS = {"png": "png", "jpeg": "jpg", "svg+xml": "svg"}


def _add_figure(data: Json, name: str, encoded: str) -> str:
    """Gives its name, which is another if that one is taken."""
    figures = data.setdefault("figures", {})
    path = PurePosixPath(name)
    names = (f"{path.with_suffix('')}-{n}{path.suffix}" if n > 1 else name for n in count(1))
    name = next(each for each in names if figures.get(each, encoded) == encoded)
    figures[name] = encoded
    if are_too_large(figures):
        words = f"A quiz's figures can be {MOST_BYTES:,} bytes in all, and this would be more."
        raise CourseError(f"{words} Make the picture smaller, or remove another.", 400)
    return name


def with_figure(
    database: Database, file_name: str, content: bytes, address: str, draft: Draft
) -> Change:
    """It is shown at the end of the problem's text."""
    current = must_open(database, draft)
    encoded = base64.b64encode(content).decode()
    try:
        kind = as_address(file_name, encoded).removeprefix("data:image/").partition(";")[0]
    except FileError as error:
        raise CourseError(str(error).replace("`", ""), 400) from None

    data = deepcopy(current.data)
    words = re.findall(r"[^\W_]+", PurePosixPath(file_name).stem[:60]) or ["figure"]
    name = _add_figure(data, f"{'-'.join(words)}.{_ENDINGS[kind]}", encoded)
    problem = problems_in(data)[position_of(data, address)]
    if name not in figures_shown_in(problem):
        text = str(problem.get("text", "")).rstrip()
        problem["text"] = f"{text}\n\n![{' '.join(words)}]({name})".lstrip()
    return Change(
        current.text_with(data), "adding a figure", draft.clashes, problem=address, notes=[_ADDED]
    )


def with_problem(database: Database, other: str, position: int, token: str, draft: Draft) -> Change:
    """A copy of one problem of the `other` quiz file, which is marked as it was there."""
    current = must_open(database, draft)
    data = as_kind(deepcopy(current.data), QuizFile)
    problems = data["problems"]

    original = Document(other).data
    lender = as_kind(original, QuizFile)
    if not 0 <= position < len(lender["problems"]):
        raise CourseError("That problem is no longer in its quiz.", 404)
    problem = with_new_ids(lender["problems"][position], token, position)
    if problem["id"] in map(address_of, problems):
        return Change(draft.source, "", draft.clashes, problem=problem["id"])

    problem.pop("pool", None)
    if "problems" not in original and lender.get("title"):
        problem["title"] = lender["title"]
    elif lender.get("text"):
        # It may give facts that the problem needs.
        problem["text"] = f"{lender['text']}\n\n{problem.get('text', '')}".rstrip()
    if params := _params_to_keep(lender, problem, data):
        problem["params"] = params

    figures = lender.get("figures", {})
    new_names = {}
    for name in figures_shown_in(problem):
        if name in figures:
            new_names[name] = _add_figure(data, name, figures[name])

    if len(problems) == 1 and _is_blank(problems[0]):
        problems.clear()
    check_room(problems)
    fix_names(problems, "P")
    if not problem.get("name") or problem["name"] in (each["name"] for each in problems):
        problem["name"] = unused_name(problems, "P")
    problems.append(_renamed(problem, new_names))
    return Change(current.text_with(data), "taking a problem", draft.clashes, problem=problem["id"])


def _is_blank(problem: Json) -> bool:
    for table in (problem, *problem["questions"]):
        if any(value for key, value in table.items() if key not in ("name", "id", "questions")):
            return False
    return True


def _params_to_keep(lender: Json, problem: Json, borrower: Json) -> Json:
    usual = dict.fromkeys(OFF_WITHOUT_PROBLEMS, True)
    there = with_own_params(usual, lender)
    here = with_own_params(usual, borrower)

    # An empty value switches off what this quiz would give it.
    wanted = overlaid(dict.fromkeys(here, ""), there)
    differing = {key: value for key, value in wanted.items() if here.get(key, "") != value}
    own = overlaid(differing, own_params(problem))
    return {key: "" if value is None else value for key, value in own.items()}


def _renamed(value: Any, names: dict[str, str]) -> Any:
    if isinstance(value, dict):
        return {key: _renamed(each, names) for key, each in value.items()}
    if isinstance(value, list):
        return [_renamed(each, names) for each in value]
    return with_other_names(value, names) if isinstance(value, str) else value
