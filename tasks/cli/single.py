"""`grader eval`."""

import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from grader.classroom.decoding import decode
from grader.classroom.exports.lines import parts_of
from grader.classroom.exports.rows import Part, Row
from grader.classroom.quizzes.bundles import load_quiz
from grader.classroom.quizzes.quiz import Draw, Quiz
from grader.classroom.regrade.results import row_reply
from grader.errors import GraderError
from grader.limits import Limits
from grader.syntax import jsonio
from tasks.cli.output import emit
from tasks.errors import CannotRunError
from tasks.queue.dispatch import Dispatcher
from tasks.queue.feeder import Feeder
from tasks.settings import load_settings
from tasks.store.queues import LIVE
from tasks.workers.private import redis_for


def evaluate_one(
    file: str, question: Path | None, response: str | None, seed: int | None, values: Sequence[str]
) -> int:
    settings = load_settings()
    if (question is None) != (response is None) or (question and file != "-"):
        raise CannotRunError("Give either a request, or both --question and --response.")

    quiz = load_quiz(question, settings.limits) if question else None
    try:
        if quiz:
            record = {
                "response": _response(response or "", quiz),
                "seed": seed,
                "variables": _values(values),
            }
            row = Row(1, parts_of(record, quiz, (), settings.limits, default_seed=0))
        else:
            row = Row(1, {"": Part(_request(file, settings.limits))})
    except GraderError as error:
        emit(jsonio.dumps({"error": error.as_json()}))
        return 1

    with redis_for(settings, [LIVE]) as url:
        feeder = Feeder(Dispatcher.to(url(), settings), LIVE)
        feeder.check_workers()
        replies = [feeder.mark_one(request) for request in row.requests()]
        reply = jsonio.loads(row_reply(row, replies, quiz))
        emit(jsonio.dumps(reply if "error" in reply else {"command": "eval", **reply}))

    parts = reply.get("result", {}).get("questions", {}).values()
    return 1 if any("error" in each for each in (reply, *parts)) else 0


def _response(text: str, quiz: Quiz) -> Any:
    return text if quiz.is_single else jsonio.loads(text.encode())


def _values(settings: Sequence[str]) -> Draw:
    values = {}
    for setting in settings:
        name, equals, value = map(str.strip, setting.partition("="))
        if not equals:
            raise CannotRunError("--set takes a name and a value, as in --set a=3.")
        values[name] = value
        with suppress(GraderError):
            values[name] = jsonio.loads(value.encode())
    return values


def _request(file: str, limits: Limits) -> bytes:
    # Indenting and UTF-16 make a file larger than the request that it holds.
    most = 8 * limits.request_bytes
    with sys.stdin.buffer if file == "-" else Path(file).open("rb") as source:
        data = source.read(most + 1)
    if len(data) > most:
        raise limits.too_large()
    request = jsonio.loads(decode(data).text.encode())
    if isinstance(request, dict):
        request = {key: request[key] for key in ("response", "answer", "params") if key in request}
    return jsonio.dumps(request)
