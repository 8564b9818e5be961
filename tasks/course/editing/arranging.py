"""Adding, duplicating, moving and removing problems and questions."""

import hashlib
from copy import deepcopy
from itertools import count
from typing import NamedTuple

from grader.classroom.quizzes.kinds import as_kind
from grader.classroom.quizzes.schema import MOST_QUESTIONS, QuizFile
from grader.syntax.jsonio import Json
from tasks.course.database import CourseError
from tasks.course.editing.form import Form, problems_in
from tasks.course.editing.parts import Place, Typed, move

ADD_PROBLEM = "do.add.problem"
ADD_QUESTION = "do.add.question"
PROBLEM = Place((), "problem")
_VERBS = {"duplicate": "duplicating", "up": "moving", "down": "moving", "remove": "removing"}


class Arranged(NamedTuple):
    data: Json
    # Of the problem to show next.
    position: int
    # Such as "removing a question". Empty if no such button was pressed.
    words: str


def new_id(*seed: object) -> str:
    """Its own, so that it inherits no work. The same again, if its form is sent twice."""
    return hashlib.blake2b(repr(seed).encode(), digest_size=5).hexdigest()


def fix_names(tables: list[Json], letter: str) -> None:
    """Formulas and tests know each by its name, and an unnamed one's is its position."""
    for number, table in enumerate(tables, 1):
        table["name"] = table.get("name") or f"{letter}{number}"


def unused_name(tables: list[Json], letter: str) -> str:
    taken = [table.get("name") for table in tables]
    return next(f"{letter}{n}" for n in count(len(tables) + 1) if f"{letter}{n}" not in taken)


def with_new_ids(table: Json, *seed: object) -> Json:
    copy: Json = deepcopy(table) | {"id": new_id(*seed)}
    for k, question in enumerate(copy.get("questions", ())):
        question["id"] = new_id(*seed, k)
    return copy


def arranged(data: Json, form: Form, typed: Typed, token: str) -> Arranged:
    """Does what the buttons among `typed` say. It may change `data`."""
    position = form.position
    questions = problems_in(data)[position]["questions"]
    words = ""
    # A copy, as the list changes on the way.
    for shown, question in zip(form.questions, list(questions), strict=True):
        verb = _rearrange(questions, question, shown.place, "Q", typed, token)
        if verb and not words:
            words = f"{verb} a question"
    if ADD_QUESTION in typed:
        _append(questions, {"answer": ""}, "Q", token)
        words = "adding a question"

    if ADD_PROBLEM in typed or PROBLEM.button("duplicate") in typed:
        data = as_kind(data, QuizFile)
    problems = data.get("problems")
    if problems is None:
        return Arranged(data, position, words)

    problem = problems[position]
    if verb := _rearrange(problems, problem, PROBLEM, "P", typed, token):
        words = f"{verb} a problem"
        is_here = [each is problem for each in problems]
        position = is_here.index(True) if any(is_here) else min(position, len(problems) - 1)
        if verb == "duplicating":
            position += 1
    if ADD_PROBLEM in typed:
        _append(problems, {"questions": [{"name": "Q1", "answer": ""}]}, "P", token)
        position = len(problems) - 1
        words = "adding a problem"
    return Arranged(data, position, words)


def check_room(tables: list[Json]) -> None:
    if len(tables) >= MOST_QUESTIONS:
        raise CourseError(f"A quiz can have at most {MOST_QUESTIONS} questions.", 400)


def _append(tables: list[Json], table: Json, letter: str, token: str) -> None:
    check_room(tables)
    named = [{"name": each.get("name") or f"{letter}{n}"} for n, each in enumerate(tables, 1)]
    tables.append(
        with_new_ids({"name": unused_name(named, letter), "id": ""} | table, token, letter)
    )


def _rearrange(
    tables: list[Json], table: Json, place: Place, letter: str, typed: Typed, token: str
) -> str:
    done = ""
    pressed = [verb for verb in _VERBS if place.button(verb) in typed]
    for verb in pressed:
        fix_names(tables, letter)
        position = [each is table for each in tables].index(True)
        if verb == "duplicate":
            check_room(tables)
            copy = with_new_ids(table, token, place.name) | {"name": unused_name(tables, letter)}
            tables.insert(position + 1, copy)
        elif verb != "remove":
            move(tables, position, -1 if verb == "up" else 1)
        elif len(tables) > 1:
            del tables[position]
        done = _VERBS[verb]
    return done
