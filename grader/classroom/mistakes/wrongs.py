"""What students got wrong, as a search is given it."""

from typing import NamedTuple

from grader.classroom.quizzes.quiz import Draw
from grader.classroom.quizzes.testing import reply_to
from grader.limits import Limits
from grader.marking.json_types import RequestJson


class Wrong(NamedTuple):
    """A wrong response, as the request that marked it, and how many gave it."""

    request: RequestJson
    times: int


def is_anticipated(wrong: Wrong, limits: Limits) -> bool:
    """Whether the teacher has a case for it already. A mere condition may cover any response."""
    params = wrong.request.get("params") or {}
    cases = [c for c in params.get("cases") or () if isinstance(c, dict) and not c.get("when")]
    if not cases:
        return False
    reply = reply_to(wrong.request | {"params": params | {"cases": cases}}, limits)
    return reply.get("result", {}).get("matched_case") is not None


def given_variables(wrong: Wrong) -> Draw:
    return dict((wrong.request.get("params") or {}).get("variables") or {})
