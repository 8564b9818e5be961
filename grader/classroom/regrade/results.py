"""Results files: one line of JSON for each row, and the marks that they hold."""

from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from grader.classroom.decoding import read_lines
from grader.classroom.exports.records import read_records
from grader.errors import FileError
from grader.syntax import jsonio
from grader.syntax.jsonio import Json
from grader.syntax.shapes import Path as CellPath


def read_results(path: Path) -> Iterator[Json]:
    for number, line in read_records(path):
        if not is_results_line(line):
            raise FileError(f"{path}, line {number}, is not a line of results.")
        if line.get("format", 1) != 1:
            raise FileError(f"{path} has format {line['format']!r}; this release reads 1.")
        yield line


def is_results_file(path: Path) -> bool:
    """Whether a file holds results, and not a question."""
    first = next(filter(str.strip, read_lines(path)), "").strip()
    if not first.startswith(("{", "[{")) and first != "[":
        return not first or path.suffix.lower() == ".jsonl"
    record = next(read_records(path), (0, None))[1]
    return is_results_line(record) or (path.suffix.lower() == ".jsonl" and "answer" not in first)


def is_results_line(line: Any) -> bool:
    if not isinstance(line, dict) or "id" not in line:
        return False
    if "result" not in line:
        return "skipped" in line or isinstance(line.get("error"), dict)
    result = line["result"]
    if not isinstance(result, dict) or not isinstance(result.get("is_correct"), bool):
        return False
    return isinstance(result.get("score", 0), int | float)


def mark_of(line: Json) -> float | None:
    """The share of the points earned, or None for a row that has no trustworthy mark."""
    result = line.get("result")
    if result is None or result.get("needs_review"):
        return None
    return float(result.get("score", result["is_correct"]))


def why_unmarked(line: Json) -> str:
    if "error" in line:
        return str(line["error"]["message"])
    return str(line.get("skipped") or "The response could not be decided within the limits.")


def verdicts(detail: Any, path: CellPath = ()) -> Iterator[tuple[CellPath, Json]]:
    """Each cell of a `detailed_feedback`, with its path."""
    if isinstance(detail, list):
        for index, entry in enumerate(detail):
            yield from verdicts(entry, (*path, index))
    elif isinstance(detail, dict):
        yield path, detail


class Earlier:
    """An earlier results file. A repeated id is paired in order."""

    def __init__(self, path: Path) -> None:
        self.lines: dict[str, deque[bytes]] = defaultdict(deque)
        for line in read_results(path):
            self.lines[str(line["id"])].append(jsonio.dumps(line))

    def align(self, identifiers: Iterable[Any], newest_first: bool) -> int:
        """Allow for attempts made since. Returns how many ids have a different number of rows."""
        changed = 0
        for identifier, count in Counter(map(str, identifiers)).items():
            lines = self.lines.get(identifier)
            if lines and len(lines) != count:
                changed += 1
                if newest_first:
                    self.lines[identifier] = deque(([b"null"] * count + list(lines))[-count:])
        return changed

    def take(self, identifier: Any) -> Json | None:
        waiting = self.lines.get(str(identifier))
        return jsonio.loads(waiting.popleft()) if waiting else None


def kept_higher(line: Json, earlier: Json | None) -> Json:
    """The line with the earlier result in its place, if that had the higher mark."""
    now, before = mark_of(line), earlier and mark_of(earlier)
    if earlier is None or now is None or not before or before <= now:
        return line
    return {"id": line["id"], "result": earlier["result"], "regraded": line["result"]}
