"""The search for one question's mistakes, in short steps, so that other work can come between."""

import json
import time
import zlib
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache, partial
from typing import Any, NamedTuple

from grader.classroom.mistakes.building import UnsuitedError
from grader.classroom.mistakes.finding import Finder
from grader.classroom.mistakes.responses import read_responses
from grader.classroom.mistakes.sample import Candidate
from grader.classroom.mistakes.wrongs import Wrong, given_variables, is_anticipated
from grader.classroom.quizzes.quiz import Draw
from grader.classroom.quizzes.testing import reply_to
from grader.limits import Limits
from grader.marking.json_types import RequestJson
from grader.question.compiler import case_params
from grader.syntax import jsonio

_MOST_RESPONSES = 3000
# These are CPU seconds.
_READING_SECONDS = 2.0
_STEP_SECONDS = 1.2
_SEARCHING_SECONDS = 4.5
_COUNTING_SECONDS = 18.0
_SAMPLE_SIZE = 220
_EXAMPLES = 3
_MOST_SPELLINGS = 20
_FEWEST_STUDENTS = 3
_SMALLEST_SHARE = 0.012
_WAYS: Sequence[Callable[..., Iterator[Candidate]]] = (
    Finder.with_one_change,
    Finder.by_coefficients,
    Finder.by_cells,
    Finder.with_two_changes,
    Finder.with_a_part_fitted,
    Finder.by_cells,
    partial(Finder.with_two_changes, half=1),
)


class Example(NamedTuple):
    # Those of the student's variables that were drawn.
    numbers: Draw
    response: Any


class Found(NamedTuple):
    """A mistake."""

    # As a case's, in the quiz's variables.
    answer: Any
    # They complete "They ...". Empty if only the formula is known.
    words: str
    students: int = 0
    examples: Sequence[Example] = ()

    @property
    def formula(self) -> str:
        return as_text(self.answer)

    @property
    def note(self) -> str:
        """For teachers alone."""
        who = "1 student" if self.students == 1 else f"{self.students:,} students"
        return f"{who} {self.deed}."

    @property
    def deed(self) -> str:
        return self.words or f"gave `{self.formula}`"


def as_text(answer: Any) -> str:
    return f"[{', '.join(map(as_text, answer))}]" if isinstance(answer, list) else str(answer)


class Search(NamedTuple):
    """How far it has come."""

    step: int = 0
    # Of CPU.
    seconds: float = 0
    candidates: Sequence[Candidate] = ()
    found: Sequence[Found] = ()
    # How many wrong responses have been marked against what was found.
    counted: int = 0
    is_done: bool = False
    # Whether the bound on its work left some uncounted.
    is_cut_short: bool = False

    def as_bytes(self) -> bytes:
        return json.dumps(self).encode()

    @classmethod
    def of(cls, stored: bytes) -> "Search":
        step, seconds, listed_candidates, listed_found, *rest = json.loads(stored)
        candidates = [
            Candidate(_as_tuples(formula), *others) for formula, *others in listed_candidates
        ]
        found = [
            Found(answer, words, students, [Example(*each) for each in examples])
            for answer, words, students, examples in listed_found
        ]
        return cls(step, seconds, candidates, found, *rest)


def _as_tuples(value: Any) -> Any:
    return tuple(map(_as_tuples, value)) if isinstance(value, list) else value


def as_payload(wrongs: Sequence[Wrong], marked: int, have_own_numbers: bool) -> bytes:
    """All that a search needs. `marked` counts the right responses too."""
    # Mixed, so that any first few are a fair sample, and in the same way each time.
    mixed = sorted(wrongs, key=lambda each: zlib.crc32(jsonio.dumps(each.request)))
    if not have_own_numbers:
        mixed.sort(key=lambda each: -each.times)
    kept = mixed[: _MOST_RESPONSES if have_own_numbers else _SAMPLE_SIZE]
    return jsonio.dumps([marked, have_own_numbers, len(wrongs), list(map(list, kept))])


class _Class(NamedTuple):
    wrongs: list[Wrong]
    have_own_numbers: bool
    # The variables that differ between students.
    drawn: list[str]
    # How many must have made a mistake, for it to be reported.
    fewest: int
    is_whole: bool


@lru_cache(maxsize=1)
def _class(payload: bytes) -> _Class:
    marked, have_own_numbers, count, listed = jsonio.loads_own(payload)
    wrongs = [Wrong(*each) for each in listed]
    first, *others = map(given_variables, wrongs)
    drawn = [name for name in first if any(each.get(name) != first[name] for each in others)]
    fewest = max(_FEWEST_STUDENTS, round(_SMALLEST_SHARE * marked * len(wrongs) / count))
    return _Class(wrongs, have_own_numbers, drawn, fewest, len(wrongs) == count)


@lru_cache(maxsize=1)
def _finder(payload: bytes, limits: Limits) -> Finder | None:
    wrongs, have_own_numbers, _, fewest, _ = _class(payload)
    responses = list(read_responses(wrongs[:_SAMPLE_SIZE], limits, _for(_READING_SECONDS)))
    in_sample = max(_FEWEST_STUDENTS, round(fewest * min(_SAMPLE_SIZE / len(wrongs), 1)))
    try:
        return Finder(responses, in_sample, have_own_numbers) if responses else None
    except UnsuitedError:
        return None


def _for(seconds: float) -> Callable[[], bool]:
    end = time.process_time() + seconds
    return lambda: time.process_time() < end


def advanced(payload: bytes, search: Search, limits: Limits) -> Search:
    """After one more step."""
    started = time.process_time()
    work = _counted if search.step > len(_WAYS) else _searched
    search = work(payload, search, limits)
    return search._replace(seconds=search.seconds + time.process_time() - started)


def skipped(search: Search) -> Search:
    """For a step that had to be stopped. What is not confirmed is never reported."""
    if search.step < len(_WAYS):
        return search._replace(step=len(_WAYS))
    return Search(is_done=True, is_cut_short=True)


def _searched(payload: bytes, search: Search, limits: Limits) -> Search:
    if found := _choices(payload):
        return Search(len(_WAYS) + 1, found=found)
    if (finder := _finder(payload, limits)) is None:
        return Search(is_done=True)
    if search.step == len(_WAYS) or search.seconds > _SEARCHING_SECONDS:
        found = [Found(finder.as_answer(each.formula), each.words) for each in search.candidates]
        return Search(len(_WAYS) + 1, search.seconds, found=found, is_done=not found)
    more = _WAYS[search.step](finder, search.candidates, _for(_STEP_SECONDS))
    chosen = [each.candidate for each in finder.chosen([*search.candidates, *more])]
    # With shared numbers, a fitted formula would say nothing.
    step = search.step + 1 if finder.have_own_numbers else len(_WAYS)
    return search._replace(step=step, candidates=chosen)


def _choices(payload: bytes) -> list[Found]:
    """A question's wrong choices need no search, only counting."""
    wrongs, have_own_numbers, *_ = _class(payload)
    choices = wrongs[0].request["params"].get("choices") if have_own_numbers else None
    listed = choices if isinstance(choices, list) else []
    values = (each.get("value") if isinstance(each, dict) else each for each in listed)
    return [Found(value, f"chose `{as_text(value)}`") for value in values]


def _counted(payload: bytes, search: Search, limits: Limits) -> Search:
    """The ordinary marking says who made each mistake."""
    wrongs, have_own_numbers, drawn, fewest, is_whole = _class(payload)
    found = list(search.found)
    counted = search.counted
    has_time = _for(_STEP_SECONDS)
    while counted < len(wrongs) and has_time():
        wrong = wrongs[counted]
        counted += 1
        position = next((k for k, each in enumerate(found) if _gave(wrong, each, limits)), None)
        if position is None or is_anticipated(wrong, limits):
            continue

        old = found[position]
        given = given_variables(wrong)
        example = Example({name: given.get(name) for name in drawn}, wrong.request["response"])
        examples = [*old.examples, example][: _EXAMPLES if have_own_numbers else _MOST_SPELLINGS]
        found[position] = old._replace(students=old.students + wrong.times, examples=examples)

    most_seconds = (
        _SEARCHING_SECONDS + 2 * _STEP_SECONDS + _COUNTING_SECONDS * min(len(wrongs) / 1500, 1)
    )
    if counted < len(wrongs) and search.seconds < most_seconds:
        return search._replace(step=search.step + 1, found=found, counted=counted)

    least = max(_FEWEST_STUDENTS, fewest * counted // len(wrongs)) if have_own_numbers else 1
    confirmed = [each for each in found if each.students >= least]
    confirmed.sort(key=lambda each: -each.students)
    return Search(found=confirmed, is_done=True, is_cut_short=counted < len(wrongs) or not is_whole)


def _gave(wrong: Wrong, found: Found, limits: Limits) -> bool:
    case = {"answer": found.answer, "feedback": ""}
    params = case_params(case, wrong.request.get("params") or {})
    reply = reply_to(wrong.request | {"answer": found.answer, "params": params}, limits)
    return bool(reply.get("result", {}).get("is_correct"))


def finished(payload: bytes, limits: Limits) -> Search:
    search = Search()
    while not search.is_done:
        search = advanced(payload, search, limits)
    return search


def with_numbers(request: RequestJson, numbers: Draw) -> RequestJson:
    """With all of the student's numbers, since a mistake may use one that the answer does not."""
    params = request["params"]
    variables = {**numbers, **(params.get("variables") or {})}
    return {**request, "params": params | {"variables": variables}}
