"""A quiz's own tests: responses, with what they should earn."""

from collections.abc import Iterator, Mapping
from typing import Any

from grader.classroom.quizzes.marks import quiz_result
from grader.classroom.quizzes.quiz import Draw, Quiz, QuizQuestion
from grader.classroom.quizzes.text import with_values
from grader.errors import GraderError, ResponseError
from grader.limits import PLAIN_GUARD, Limits
from grader.marking.evaluation import mark
from grader.messages import place
from grader.question.compiler import compiler_for
from grader.question.responses import split_response
from grader.question.values import did_you_mean, number, truth
from grader.syntax import jsonio
from grader.syntax.jsonio import Json
from grader.syntax.printing import as_text
from grader.syntax.shapes import flatten, paths

_OF_QUESTION = ("is_correct", "matched_case", "score", "hint", "feedback", "error")
_OF_QUIZ = ("points", "is_correct", "needs_review")
_GIVEN = ("response", "variables", "earlier", "note")


def reply_to(request: Json, limits: Limits) -> Json:
    try:
        return {"result": mark(request, limits).as_json()}
    except GraderError as error:
        return {"error": error.as_json()}


def failures(
    test: Json, question: QuizQuestion | None, quiz: Quiz, draw: Draw, limits: Limits
) -> Iterator[str]:
    """For a test of one question, or of the whole quiz."""
    expected = {"is_correct" if k in ("correct", "expect") else k: v for k, v in test.items()}
    known = _OF_QUESTION if question else _OF_QUIZ
    for key in sorted(expected.keys() - {*known, *_GIVEN}):
        yield f"`{key}` is not a key of a test.{did_you_mean(key, known)}"
    if expected.keys().isdisjoint(known):
        yield f"it expects nothing. Add `{known[0]}`."
    responses = test.get("earlier", {}) if question else test["response"]
    if not isinstance(responses, dict) or not responses.keys() <= quiz.points.keys():
        yield f"`{'earlier' if question else 'response'}` must be a table by question name."
        return
    responses = responses | ({question.name: test["response"]} if question else {})
    responses = {name: _filled(value, quiz, draw, limits) for name, value in responses.items()}
    asked = [question] if question else quiz.questions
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


def _filled(value: Any, quiz: Quiz, draw: Draw, limits: Limits) -> Any:
    if isinstance(value, list):
        return [_filled(entry, quiz, draw, limits) for entry in value]
    return with_values(value, quiz, draw, limits) if isinstance(value, str) else value


def _question_faults(reply: Json, expected: Mapping[str, Any]) -> Iterator[str]:
    if error := reply.get("error"):
        if expected.get("error") not in (error["code"], True):
            yield error["message"]
        return
    if reply["result"].get("needs_review"):
        yield "the response is undecided."
    yield from _differences(reply["result"], expected, _OF_QUESTION)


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
