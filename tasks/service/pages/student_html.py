"""A student's pages, written out by a helper process.

The service has one core however many the machine has, so it only passes them on.
"""

import secrets
from collections.abc import Sequence
from typing import NamedTuple

from tasks.course.columns import right_now
from tasks.course.database import Database
from tasks.course.maths import Share, for_each
from tasks.course.policy.access import Refusal
from tasks.course.views import work
from tasks.course.views.work import StudentView, Wanted
from tasks.service.pages.templating import compile_templates, render


class Written(NamedTuple):
    html: bytes = b""
    # Where they are to go instead, if anywhere.
    redirect: str = ""
    # Whether it has their open attempt, as the newest version deals it.
    is_current: bool = False


def get_ready() -> None:
    compile_templates("base", "common", "inputs", "paper", "student_parts", "quiz", "attempt")


def page_alone(database: Database, activity: int, wanted: Wanted) -> Written:
    return _written(work.view_of(database, activity, wanted, right_now()), wanted)


def pages(database: Database, activity: int, wanted: Sequence[Wanted]) -> list[Share[Written]]:
    view_of = work.viewer(database, activity, wanted, right_now())
    return for_each(lambda each: _written(view_of(each), each), wanted)


def _written(view: StudentView, wanted: Wanted) -> Written:
    if wanted.submitted is not None:
        return Written(render("attempt", view=view))

    if view.paper is None:
        can_go_on = view.step.refusal in (None, Refusal.NOT_STARTED)
        if view.attempts and not can_go_on:
            return Written(redirect=f"attempt-{view.attempts[-1].number}")
        return Written(render("between", view=view))

    html = render(
        "quiz",
        view=view,
        page_name=secrets.token_hex(8),
        slips=view.slips if wanted.is_warned else (),
        solved=wanted.practised.solved,
    )
    return Written(html, is_current=not view.is_outdated)
