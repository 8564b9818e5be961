"""A quiz's own tests: responses, with what they should earn."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain, islice
from typing import Any, NamedTuple

from grader.classroom.quizzes.answers import compiled
from grader.classroom.quizzes.draws import in_words, trial_draws
from grader.classroom.quizzes.findings import Finding, Severity
from grader.classroom.quizzes.marks import Mark, quiz_result
from grader.classroom.quizzes.pools import answered, problems_for
from grader.classroom.quizzes.quiz import (
    RIGHT_ANSWER,
    Draw,
    Problem,
    Quiz,
    QuizQuestion,
    by_full_name,
)
from grader.classroom.quizzes.schema import QuestionTest, QuizTest, TestTable
from grader.classroom.quizzes.suggestions import FOR_REMARK
from grader.classroom.quizzes.text import with_values
from grader.errors import FileError, GraderError, ResponseError
from grader.limits import PLAIN_GUARD, Limits
from grader.marking.evaluation import mark
from grader.marking.json_types import ReplyJson, RequestJson
from grader.messages import place
from grader.question.responses import split_response
from grader.question.values import did_you_mean, number, truth
from grader.syntax import jsonio
from grader.syntax.jsonio import Json
from grader.syntax.printing import as_text
from grader.syntax.shapes import flatten, paths

_MOST_READINGS = 16
_GIVEN = TestTable.key_names()
_OF_QUESTION = tuple(name for name in QuestionTest.key_names() if name not in _GIVEN)
_OF_QUIZ = tuple(name for name in QuizTest.key_names() if name not in _GIVEN)


class _Test(NamedTuple):
    """A test as it is run. Its values are as they were written, and may be faulty."""

    # None if it tests a whole problem or quiz.
    question: QuizQuestion | None
    response: Any
    earlier: Any
    variables: Draw
    # By the key of the result that each concerns.
    expected: Mapping[str, object]
    shows_values: bool

    @classmethod
    def of(cls, table: Json, question: QuizQuestion | None) -> "_Test":
        expected = {}
        for key, value in table.items():
            if key not in _GIVEN:
                expected["is_correct" if key in ("correct", "expect") else key] = value
        return cls(
            question,
            response=table["response"],
            earlier=table.get("earlier", {}),
            variables=table.get("variables") or {},
            expected=expected,
            shows_values="{@" in str(table),
        )


def reply_to(request: RequestJson, limits: Limits) -> ReplyJson:
    try:
        return {"result": mark(request, limits).as_json()}
    except GraderError as error:
        return {"error": error.as_json()}


def mark_of(request: RequestJson, limits: Limits) -> Mark:
    return Mark.of(reply_to(request, limits))


def failed_tests(quiz: Quiz, most_draws: int, limits: Limits) -> Iterator[Finding]:
    for problem in quiz.problems:
        # Short names in a problem's tests are its own.
        alone = replace(quiz, problems=[problem])
        for question in problem.questions:
            for fault in _faults_in(question.tests, question, alone, most_draws, limits):
                yield Finding(Severity.ERROR, fault, question.name, "tests")
        for fault in _faults_in(problem.tests, None, alone, most_draws, limits):
            yield Finding(Severity.ERROR, problem.where + fault, key="tests", problem=problem.name)
    yield from failed_quiz_tests(quiz, most_draws, limits)


def failed_quiz_tests(quiz: Quiz, most_draws: int, limits: Limits) -> Iterator[Finding]:
    """Those that span its problems."""
    for fault in _faults_in(quiz.tests, None, quiz, most_draws, limits):
        yield Finding(Severity.ERROR, fault, key="tests")


def _faults_in(
    tables: Sequence[Json], question: QuizQuestion | None, quiz: Quiz, most: int, limits: Limits
) -> Iterator[str]:
    for position, table in enumerate(tables, 1):
        try:
            faults = _first_faults(_Test.of(table, question), quiz, most, limits)
        except FileError as error:
            faults = [str(error)]
        yield from (f"Test {position}: {fault}" for fault in faults)


def _first_faults(test: _Test, quiz: Quiz, most: int, limits: Limits) -> list[str]:
    """Those of the first draw that has any."""
    fixed = by_full_name(test.variables, quiz.variables)
    if unknown := fixed.keys() - {RIGHT_ANSWER, *quiz.variables}:
        raise FileError(f"`{min(unknown)}` is not a variable.")

    question = test.question
    asked = [question] if question else quiz.questions
    if RIGHT_ANSWER not in fixed and any(RIGHT_ANSWER in each.uses for each in asked):
        raise FileError(f"it needs `{RIGHT_ANSWER}` among its `variables`.")

    is_pinned = question and fixed.keys() >= set(question.uses) and not question.follows
    if is_pinned and not test.shows_values:
        most = 1
    for draw in _trial_draws(quiz, most, limits, fixed):
        if faults := list(_failures(test, quiz, draw, limits)):
            return [fault + in_words(draw) for fault in faults]
    return []


def _trial_draws(quiz: Quiz, most: int, limits: Limits, fixed: Draw) -> Iterator[Draw]:
    """Each problem's own, side by side."""
    columns = [list(trial_draws(problem, most, limits, fixed)) for problem in quiz.problems]
    for turn in range(max(map(len, columns))):
        yield dict(chain.from_iterable(draws[turn % len(draws)].items() for draws in columns))


def _failures(test: _Test, quiz: Quiz, draw: Draw, limits: Limits) -> Iterator[str]:
    question = test.question
    known = _OF_QUESTION if question else _OF_QUIZ
    for key in sorted(test.expected.keys() - set(known)):
        yield f"`{key}` is not a key of a test.{did_you_mean(key, known)}"
    if test.expected.keys().isdisjoint(known):
        yield "it expects nothing. Add `is_correct`."

    given = test.earlier if question else test.response
    responses = by_full_name(given, quiz.points) if isinstance(given, dict) else None
    if responses is None or not responses.keys() <= quiz.points.keys():
        yield f"`{'earlier' if question else 'response'}` must be a table by question name."
        return
    if question:
        responses[question.name] = test.response
    for name, value in responses.items():
        responses[name] = _filled(value, quiz.problem_of(quiz.question(name)), draw, limits)

    if question:
        asked = [question]
    else:
        problems = problems_for(quiz, 0, answered(quiz, responses))
        asked = [each for problem in problems for each in problem.questions]
    requests = {each.name: quiz.request(each, draw, responses) for each in asked}
    replies = {name: reply_to(request, limits) for name, request in requests.items()}

    if question:
        faults = list(_question_faults(replies[question.name], test))
    else:
        result = quiz_result(replies, quiz.points)
        result["is_correct"] = result["points"] == result["out_of"]
        result.setdefault("needs_review", False)
        faults = list(_differences(result, test, _OF_QUIZ))
    if faults:
        readings = [line for request in requests.values() for line in _readings(request, limits)]
        yield f"{' '.join(faults)} {'; '.join(readings)}".strip()


def _filled(value: Any, problem: Problem, draw: Draw, limits: Limits) -> Any:
    if isinstance(value, list):
        return [_filled(entry, problem, draw, limits) for entry in value]
    return with_values(value, problem, draw, limits) if isinstance(value, str) else value


def _question_faults(reply: ReplyJson, test: _Test) -> Iterator[str]:
    if error := reply.get("error"):
        if test.expected.get("error") not in (error["code"], True):
            yield error["message"]
        return

    result = reply["result"]
    if result.get("needs_review"):
        yield "the response is undecided."
    yield from _differences(result, test, _OF_QUESTION)
    if truth(test.expected.get("is_correct")) and not result["is_correct"]:
        codes = dict.fromkeys(cell.code for cell in Mark.of(reply).cells)
        yield from (FOR_REMARK[code] for code in codes if code in FOR_REMARK)


def _differences(result: Mapping[str, object], test: _Test, keys: tuple[str, ...]) -> Iterator[str]:
    for key in keys:
        if key not in test.expected:
            continue
        found = result.get(key)
        expected = test.expected[key]
        if not _meets(key, found, expected):
            yield f"`{key}` is {_shown(found)}, but should be {_shown(expected)}."


def _meets(key: str, found: Any, expected: Any) -> bool:
    if key in ("score", "points"):
        wanted = number(expected)
        return None not in (found, wanted) and abs(found - wanted) < 0.005
    if key == "feedback":
        return str(expected) in (found or "")
    if key in ("is_correct", "needs_review"):
        return bool(found == truth(expected))
    # TOML has no null, so false says that there is none.
    return found is None if expected is False else bool(found == expected)


def _shown(value: Any) -> str:
    return "absent" if value is None else jsonio.dumps(value).decode()


def _readings(request: RequestJson, limits: Limits) -> Iterator[str]:
    try:
        answer = compiled(request, limits).answer()
        texts = flatten(request["response"], limits, "response", ResponseError)
        (cells, shape), is_latex = split_response(texts, answer)
    except GraderError:
        return
    side_by_side = zip(cells, paths(shape), answer.cells, strict=False)
    for text, path, cell in islice(side_by_side, _MOST_READINGS):
        given = cell.read(text, is_latex, PLAIN_GUARD).tree
        read = f"is read as {as_text(given)}" if given else "is unreadable"
        against = as_text(cell.reading.tree) if cell.reading.tree else "?"
        yield f"{place(path) or 'The response'}: `{text}` {read}, against {against}"
