"""Results files: one line of JSON for each row."""

from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from grader.classroom.decoding import read_lines
from grader.classroom.exports.records import read_records
from grader.classroom.exports.rows import Row
from grader.classroom.quizzes.marks import quiz_result
from grader.classroom.quizzes.quiz import Quiz
from grader.errors import FileError
from grader.marking.json_types import ReplyJson
from grader.syntax import jsonio
from grader.syntax.jsonio import Json


def row_reply(row: Row, replies: Sequence[bytes], quiz: Quiz | None) -> bytes:
    """A row's reply, from those to its requests."""
    if row.error:
        return jsonio.dumps({"error": row.error.as_json()})
    if row.skipped:
        return jsonio.dumps({"skipped": row.skipped})

    is_single = quiz is None or quiz.is_single
    if is_single and replies:
        return replies[0]

    marked = iter(replies)
    by_name = {}
    for name, part in row.parts.items():
        if isinstance(part.request, bytes):
            by_name[name] = jsonio.loads_own(next(marked))
        else:
            by_name[name] = {"error": part.request.as_json()}
    return jsonio.dumps(joined(by_name, quiz))


def joined(replies: Mapping[str, ReplyJson], quiz: Quiz | None) -> Mapping[str, object]:
    if quiz is None or quiz.is_single:
        return next(iter(replies.values()))
    return {"result": quiz_result(replies, quiz.points)}


def by_question(line: Json, quiz: Quiz | None) -> dict[str, ReplyJson]:
    """The reverse of `joined`. Empty for a row that was skipped."""
    if "skipped" in line:
        return {}
    if "questions" in line.get("result", ()):
        return {
            name: reply
            for name, reply in line["result"]["questions"].items()
            if quiz and name in quiz.points
        }

    reply: ReplyJson = {}
    if "result" in line:
        reply["result"] = line["result"]
    if "error" in line:
        reply["error"] = line["error"]
    if quiz and not quiz.is_single and "result" in line:
        return {quiz.questions[0].name: reply} if len(quiz.questions) == 1 else {}
    return dict.fromkeys(quiz.points if quiz else [""], reply)


def is_results_file(path: Path) -> bool:
    """Whether a file holds results, and not a question."""
    first = next(filter(str.strip, read_lines(path)), "").strip()
    if not first.startswith(("{", "[{")) and first != "[":
        return not first or path.suffix.lower() == ".jsonl"
    record = next(read_records(path), (0, None, b""))[1]
    return is_results_line(record) or (path.suffix.lower() == ".jsonl" and "answer" not in first)


def is_results_line(line: object) -> bool:
    return isinstance(line, dict) and "id" in line and ("skipped" in line or _is_reply(line))


def _is_reply(reply: object) -> bool:
    if not isinstance(reply, dict):
        return False

    result = reply.get("result")
    if not isinstance(result, dict):
        error = reply.get("error")
        return isinstance(error, dict) and "message" in error
    if isinstance(result.get("questions"), dict):
        return all(map(_is_reply, result["questions"].values()))

    has_score = isinstance(result.get("score", 0), int | float)
    return has_score and isinstance(result.get("is_correct"), bool)


def _read_results(path: Path) -> Iterator[Json]:
    for number, line, _ in read_records(path):
        if not is_results_line(line):
            raise FileError(f"{path}, line {number}, is not a line of results.")
        if line.get("format", 1) != 1:
            raise FileError(f"{path} has format {line['format']!r}; this release reads 1.")
        yield line


class EarlierResults:
    """An earlier results file. A repeated id is paired in order."""

    def __init__(self, path: Path) -> None:
        self.lines: dict[str, deque[bytes]] = defaultdict(deque)
        for line in _read_results(path):
            self.lines[str(line["id"])].append(jsonio.dumps(line))

    def align(self, identifiers: Iterable[object], newest_first: bool) -> int:
        """Allow for attempts made since. Returns how many ids have a different number of rows."""
        changed = 0
        for identifier, count in Counter(map(str, identifiers)).items():
            lines = self.lines.get(identifier)
            if lines and len(lines) != count:
                changed += 1
                if newest_first:
                    self.lines[identifier] = deque(([b"null"] * count + list(lines))[-count:])
        return changed

    def take(self, identifier: object) -> Json | None:
        waiting = self.lines.get(str(identifier))
        return jsonio.loads(waiting.popleft()) if waiting else None
