"""The library's steps over all of a job's submissions at once, with no Celery or Redis."""

import logging
import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, TypeVar

from grader.errors import GraderError
from grader.limits import Limits
from grader.marking.cases import follow_up, merge
from grader.marking.plans import Comparison, Plan, assemble, plan_request, too_large
from grader.syntax import jsonio
from grader.syntax.jsonio import Json
from tasks.queue.dispatch import INTERNAL_ERROR

log = logging.getLogger(__name__)
T = TypeVar("T")

# One submission has a subtask for each distinct cell up to this many, and one for each case.
MOST_CELL_SUBTASKS = 32
_COMPARISONS_PER_PACK = 1500

Outcomes = Mapping[Comparison, Json]


def attempt(step: Callable[..., T], *arguments: Any) -> T | GraderError:
    """A step's result or its error. Any surprise is our bug, which is logged and never scored."""
    try:
        return step(*arguments)
    except GraderError as error:
        return error
    except Exception:
        return unexpected()


def unexpected() -> GraderError:
    log.exception("A submission could not be marked")
    return INTERNAL_ERROR


def reply(result: Json | GraderError) -> Json:
    return {"error": result.as_json()} if isinstance(result, GraderError) else {"result": result}


def _plan(line: bytes, limits: Limits) -> Plan:
    if len(line) > limits.request_bytes:
        raise too_large(limits)
    return plan_request(jsonio.loads(line), limits)


def cell_comparisons(lines: Iterable[bytes], limits: Limits) -> list[Comparison]:
    def planned(line: bytes) -> list[Comparison]:
        return _plan(line, limits).comparisons()

    found = (attempt(planned, line) for line in lines)
    return list(dict.fromkeys(c for each in found if isinstance(each, list) for c in each))


def assembled(
    lines: Iterable[bytes], outcomes: Outcomes, limits: Limits
) -> tuple[list[Json], list[Comparison]]:
    """Each submission's reply before cases, and the comparisons that its cases need."""
    comparisons: list[Comparison] = []

    def result_of(line: bytes) -> Json:
        plan = _plan(line, limits)
        result = assemble(plan, [outcomes[comparison] for comparison in plan.comparisons()])
        if follow := follow_up(plan, result):
            if needed := follow.comparisons():
                comparisons.extend(needed)
                return result | {"pending": True}
            return merge(result, follow, [])
        return result

    replies = [reply(attempt(result_of, line)) for line in lines]
    return replies, list(dict.fromkeys(comparisons))


def merged(
    lines: Iterable[bytes], replies: Iterable[Json], outcomes: Outcomes, limits: Limits
) -> list[Json]:
    def result_of(line: bytes, result: Json) -> Json:
        follow = follow_up(_plan(line, limits), result)
        return (
            merge(result, follow, [outcomes[c] for c in follow.comparisons()]) if follow else result
        )

    return [
        reply(attempt(result_of, line, first["result"]))
        if first.get("result", {}).pop("pending", False)
        else first
        for line, first in zip(lines, replies, strict=True)
    ]


def packed(comparisons: Sequence[Comparison], subtasks: int) -> list[bytes]:
    """The comparisons in at most `subtasks` packs. Each pack has its parameters once."""
    size = max(1, math.ceil(len(comparisons) / subtasks))
    packs = []
    for start in range(0, len(comparisons), size):
        keys: dict[str, int] = {}
        rows = [
            (kind, keys.setdefault(key, len(keys)), response, answer, letters)
            for kind, key, response, answer, letters in comparisons[start : start + size]
        ]
        packs.append(jsonio.dumps([list(keys), rows]))
    return packs


def unpacked(pack: bytes) -> list[Comparison]:
    keys, rows = jsonio.loads(pack)
    return [
        (kind, keys[key], response, answer, letters)
        for kind, key, response, answer, letters in rows
    ]


def bulk_subtasks(comparisons: Sequence[Comparison]) -> int:
    """Few enough that messages cost little, but two even for a small class, to share it out."""
    return max(2, math.ceil(len(comparisons) / _COMPARISONS_PER_PACK))
