"""*Try as a student*: the draft, or else the published version, with nothing recorded."""

import secrets

from fastapi import APIRouter, Response

from grader.errors import FileError
from tasks.course.activities import published
from tasks.course.database import CourseError
from tasks.course.editing.drafts import draft_of
from tasks.course.views import trial
from tasks.course.views.trial import Trial
from tasks.queue.feeder import Feeder
from tasks.service.pages.rendering import PageRoute
from tasks.service.pages.site import Staff, Visit, as_reading, in_turn, staff_page
from tasks.service.pages.turns import Lane
from tasks.service.wire import reply
from tasks.store.queues import LIVE

router = APIRouter(prefix="/course/{place}", route_class=PageRoute, include_in_schema=False)


def _trial(visit: Visit) -> Trial:
    seed = visit.form.get("seed") or secrets.token_hex(4)
    if visit.is_assistant:
        with visit.database.reading() as db:
            return Trial(published(db, visit.activity).source, seed, visit.form)
    return Trial(visit.maths(draft_of, visit.database, visit.activity.id).source, seed, visit.form)


@router.api_route("/try", methods=["GET", "POST"])
@in_turn(Lane.TEACHING)
def try_it(visit: Staff) -> Response:
    tried = _trial(visit)
    feeder = Feeder(visit.site.loops.dispatcher, LIVE)
    try:
        requests = visit.maths(trial.requests, tried) if "seed" in visit.form else []
        view = visit.maths(trial.trial_view, tried, list(map(feeder.mark_one, requests)))
    except FileError as error:
        raise CourseError(f"It cannot be tried until this is mended. {error}") from None
    return staff_page(visit, "trial", view=view, seed=tried.seed)


@router.post("/try-readings")
@in_turn(Lane.TEACHING, as_reading)
def readings(visit: Staff) -> Response:
    return reply(visit.maths(trial.readings, _trial(visit)))
