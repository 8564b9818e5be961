"""Publishing the draft, and adding the quiz to the course."""

from fastapi import APIRouter, BackgroundTasks, Response

from grader.classroom.quizzes.findings import Severity
from tasks.course import publishing
from tasks.course.activities import published
from tasks.course.columns import right_now
from tasks.course.editing.outlook import Listed, Outlook, outlook
from tasks.course.maths import OverrunError
from tasks.course.policy import rules
from tasks.course.preparing import Prepared
from tasks.course.publishing import DraftConflictError
from tasks.course.tables import Activity
from tasks.delivery.columns import column_for
from tasks.lti.arrivals import deep_link_reply
from tasks.lti.keys import signing_keys
from tasks.lti.services import attempted
from tasks.service.pages.editor import TOO_SLOW, fresh_activity
from tasks.service.pages.rendering import PageRoute, go_to, page
from tasks.service.pages.site import Teacher, Visit, in_turn
from tasks.service.pages.turns import Lane

router = APIRouter(prefix="/course/{place}", route_class=PageRoute, include_in_schema=False)


def _outlook(visit: Visit) -> Outlook:
    said_to_be_new = (name for name, said in visit.form.items() if said == "new")
    new_names = {name.removeprefix("is.") for name in said_to_be_new if name.startswith("is.")}
    try:
        return visit.maths(outlook, visit.database, visit.activity.id, new_names)
    except OverrunError:
        return Outlook(0, Prepared([]), [Listed(Severity.ERROR, TOO_SLOW)])


def _has_draft(visit: Visit) -> bool:
    with visit.database.reading() as db:
        return db.get_one(Activity, visit.activity.id).draft is not None


def _asking(visit: Visit, found: Outlook, has_changed: bool = False) -> Response:
    activity = fresh_activity(visit)
    new_rules = publishing.with_keys(activity.rules, found.prepared.rule_keys)
    with visit.database.reading() as db:
        warnings = publishing.consequences_of(
            db, activity.id, activity.rules, new_rules, right_now()
        )
    return page(
        "publish",
        activity=activity,
        outlook=found,
        rule_changes=rules.changes(activity.rules, new_rules),
        rules=new_rules,
        warnings=warnings,
        has_changed=has_changed,
    )


@router.get("/publish")
@in_turn(Lane.TEACHING)
def ask(visit: Teacher, regrade: bool = False) -> Response:
    if _has_draft(visit):
        return _asking(visit, _outlook(visit))
    if not (activity := fresh_activity(visit)).version:
        return go_to("edit")
    return page("published", activity=activity, suggests_regrade=regrade)


@router.post("/publish")
@in_turn(Lane.TEACHING)
def publish(visit: Teacher, later: BackgroundTasks) -> Response:
    if not _has_draft(visit):
        return go_to("publish")
    found = _outlook(visit)
    based_on = visit.whole("based_on")
    if found.is_blocked or found.revision != based_on:
        return _asking(visit, found, found.revision != based_on)
    what = (based_on, found.prepared.content, found.prepared.rule_keys)
    try:
        with visit.database.writing() as db:
            publishing.publish_draft(db, visit.activity.id, *what, visit.member.label, right_now())
    except DraftConflictError:
        return go_to("publish")
    visit.site.loops.wake()
    later.add_task(attempted, lambda: column_for(visit.database, visit.activity.id))
    return go_to("publish?regrade=true" if found.suggests_regrade else "publish")


@router.get("/link")
@in_turn(Lane.RECORD)
def link(visit: Teacher) -> Response:
    key = signing_keys(visit.database)[0]
    with visit.database.reading() as db:
        activity = db.get_one(Activity, visit.activity.id)
        token = deep_link_reply(activity, published(db, activity), visit.site.public_url, key)
    return page("link", token=token, address=(activity.deep_link or {})["deep_link_return_url"])
