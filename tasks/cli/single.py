"""`grader eval`."""

import sys
from pathlib import Path

from grader.classroom.decoding import decode
from grader.classroom.quizzes.files import load_question
from grader.classroom.quizzes.notation import as_response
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


def evaluate_one(file: str, question: Path | None, response: str | None) -> int:
    settings = load_settings()
    if (question is None) != (response is None) or (question and file != "-"):
        raise CannotRunError("Give either a request, or both --question and --response.")
    try:
        if question:
            loaded = load_question(question, settings.limits)
            request = loaded.request(*as_response(response, loaded, settings.limits))
        else:
            request = jsonio.loads(_read(file, settings.limits))
    except GraderError as error:
        emit(jsonio.dumps({"error": error.as_json()}))
        return 1
    with redis_for(settings, [LIVE]) as url:
        feeder = Feeder(Dispatcher.to(url(), settings), LIVE)
        feeder.check_workers()
        reply = jsonio.loads(feeder.mark_one(jsonio.dumps(request)))
        emit(jsonio.dumps(reply if "error" in reply else {"command": "eval", **reply}))
    return 1 if "error" in reply else 0


def _read(file: str, limits: Limits) -> bytes:
    # Indenting and UTF-16 make a file larger than the request that it holds.
    most = 8 * limits.request_bytes
    with sys.stdin.buffer if file == "-" else Path(file).open("rb") as source:
        data = source.read(most + 1)
    if len(data) > most:
        raise limits.too_large()
    return decode(data).text.encode()
