"""A quiz's own tests: responses, with what they should earn."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from grader.classroom.quizzes.draws import in_words, trial_draws
from grader.classroom.quizzes.findings import Finding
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
from grader.marking.evaluation import compiler_for, mark
from grader.messages import place
from grader.question.responses import split_response
from grader.question.values import did_you_mean, number, truth
from grader.syntax import jsonio
from grader.syntax.jsonio import Json
from grader.syntax.printing import as_text
from grader.syntax.shapes import flatten, paths

_GIVEN = TestTable.key_names()
_OF_QUESTION = tuple(name for name in QuestionTest.key_names() if name not in _GIVEN)
_OF_QUIZ = tuple(name for name in QuizTest.key_names() if name not in _GIVEN)


def reply_to(request: Json, limits: Limits) -> Json:
    try:
        return {"result": mark(request, limits).as_json()}
    except GraderError as error:
        return {"error": error.as_json()}


def mark_of(request: Json, limits: Limits) -> Mark:
    return Mark.of(reply_to(request, limits))


def failed_tests(quiz: Quiz, most_draws: int, limits: Limits) -> Iterator[Finding]:
    for problem in quiz.problems:
        # Short names in a problem's tests are its own.
        alone = replace(quiz, problems=[problem])
        for question in problem.questions:
            for fault in _faults_in(question.tests, question, alone, most_draws, limits):
                yield Finding("error", fault, question.name, "tests")
        for fault in _faults_in(problem.tests, None, alone, most_draws, limits):
            yield Finding("error", problem.where + fault, key="tests", problem=problem.name)
    yield from failed_quiz_tests(quiz, most_draws, limits)


def failed_quiz_tests(quiz: Quiz, most_draws: int, limits: Limits) -> Iterator[Finding]:
    """Those that span its problems."""
    for fault in _faults_in(quiz.tests, None, quiz, most_draws, limits):
        yield Finding("error", fault, key="tests")


def _faults_in(
    tests: Sequence[Json], question: QuizQuestion | None, quiz: Quiz, most: int, limits: Limits
) -> Iterator[str]:
    for position, test in enumerate(tests, 1):
        try:
            faults = _first_faults(test, question, quiz, most, limits)
        except FileError as error:
            faults = [str(error)]
        yield from (f"Test {position}: {fault}" for fault in faults)


def _first_faults(
    test: Json, question: QuizQuestion | None, quiz: Quiz, most: int, limits: Limits
) -> list[str]:
    """Those of the first draw that has any."""
    fixed = by_full_name(test.get("variables") or {}, quiz.variables)
    for name in sorted(fixed.keys() - {RIGHT_ANSWER, *quiz.variables}):
        raise FileError(f"`{name}` is not a variable.")
    asked = [question] if question else quiz.questions
    if RIGHT_ANSWER not in fixed and any(RIGHT_ANSWER in each.uses for each in asked):
        raise FileError(f"it needs `{RIGHT_ANSWER}` among its `variables`.")
    is_pinned = question and fixed.keys() >= set(question.uses) and not question.follows
    if is_pinned and "{@" not in str(test):
        most = 1
    for draw in _trial_draws(quiz, most, limits, fixed):
        if faults := list(_failures(test, question, quiz, draw, limits)):
            return [fault + in_words(draw) for fault in faults]
    return []


def _trial_draws(quiz: Quiz, most: int, limits: Limits, fixed: Draw) -> Iterator[Draw]:
    """Each problem's own, side by side."""
    columns = [list(trial_draws(problem, most, limits, fixed)) for problem in quiz.problems]
    for turn in range(max(map(len, columns))):
        yield {n: v for draws in columns for n, v in draws[turn % len(draws)].items()}


def _failures(
    test: Json, question: QuizQuestion | None, quiz: Quiz, draw: Draw, limits: Limits
) -> Iterator[str]:
    """For a test of one question, or of them all."""
    expected = {"is_correct" if k in ("correct", "expect") else k: v for k, v in test.items()}
    known = _OF_QUESTION if question else _OF_QUIZ
    for key in sorted(expected.keys() - {*known, *_GIVEN}):
        yield f"`{key}` is not a key of a test.{did_you_mean(key, known)}"
    if expected.keys().isdisjoint(known):
        yield "it expects nothing. Add `is_correct`."
    given = test.get("earlier", {}) if question else test["response"]
    responses = by_full_name(given, quiz.points) if isinstance(given, dict) else None
    if responses is None or not responses.keys() <= quiz.points.keys():
        yield f"`{'earlier' if question else 'response'}` must be a table by question name."
        return
    if question:
        responses[question.name] = test["response"]
    for name, value in responses.items():
        responses[name] = _filled(value, quiz.problem_of(quiz.question(name)), draw, limits)
    problems = problems_for(quiz, 0, answered(quiz, responses))
    asked = [question] if question else [each for problem in problems for each in problem.questions]
    requests = {each.name: quiz.request(each, draw, responses) for each in asked}
    replies = {name: reply_to(request, limits) for name, request in requests.items()}
    if question:
        faults = list(_question_faults(replies[question.name], expected))
    else:
        found = quiz_result(replies, quiz.points)
        found = {"is_correct": found["points"] == found["out_of"], "needs_review": False} | found
        faults = list(_differences(found, expected, _OF_QUIZ))
    if faults:
        read = "; ".join(
            line for request in requests.values() for line in _readings(request, limits)
        )
        yield f"{' '.join(faults)} {read}".strip()


def _filled(value: Any, problem: Problem, draw: Draw, limits: Limits) -> Any:
    if isinstance(value, list):
        return [_filled(entry, problem, draw, limits) for entry in value]
    return with_values(value, problem, draw, limits) if isinstance(value, str) else value


def _question_faults(reply: Json, expected: Mapping[str, Any]) -> Iterator[str]:
    if error := reply.get("error"):
        if expected.get("error") not in (error["code"], True):
            yield error["message"]
        return
    if reply["result"].get("needs_review"):
        yield "the response is undecided."
    yield from _differences(reply["result"], expected, _OF_QUESTION)
    if truth(expected.get("is_correct")) and not reply["result"]["is_correct"]:
        codes = dict.fromkeys(cell.code for cell in Mark.of(reply).cells)
        yield from (FOR_REMARK[code] for code in codes if code in FOR_REMARK)


def _differences(found: Json, expected: Mapping[str, Any], keys: tuple[str, ...]) -> Iterator[str]:
    for key in keys:
        if key in expected and not _meets(key, found.get(key), expected[key]):
            yield f"`{key}` is {_shown(found.get(key))}, but should be {_shown(expected[key])}."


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


def _readings(request: Json, limits: Limits) -> Iterator[str]:
    try:
        answer = compiler_for(limits).question(request["answer"], request["params"]).answer()
        texts = flatten(request["response"], limits, "response", ResponseError)
        (cells, shape), is_latex = split_response(texts, answer)
    except GraderError:
        return
    for text, path, cell in list(zip(cells, paths(shape), answer.cells, strict=False))[:16]:
        given, expected = cell.read(text, is_latex, PLAIN_GUARD).tree, cell.reading.tree
        read = f"is read as {as_text(given)}" if given else "is unreadable"
        against = as_text(expected) if expected else "?"
        yield f"{place(path) or 'The response'}: `{text}` {read}, against {against}"
