"""The student's page: the quiz, its draft, and each attempt's result."""

import asyncio
import time

from fastapi import APIRouter, Response
from sqlalchemy import select
from sqlalchemy.orm import Session

from grader.classroom.quizzes.quiz import Quiz
from grader.syntax.jsonio import Json
from tasks.course import attempts
from tasks.course.activities import locked, quiz_of
from tasks.course.database import CourseError
from tasks.course.marks import Marker
from tasks.course.tables import Activity, Attempt, Work
from tasks.service.pages import questions
from tasks.service.pages.site import (
    Anyone,
    Form,
    PageRoute,
    Student,
    Visit,
    go_to,
    in_turn,
    page,
    whole,
)
from tasks.service.wire import reply

router = APIRouter(prefix="/course", route_class=PageRoute, include_in_schema=False)

_WAIT_SECONDS = 20


@router.get("/home")
@in_turn
def home(visit: Anyone) -> Response:
    with visit.site.database.reading() as db:
        if visit.is_teacher:
            activity = visit.activity(db)
            return go_to("class" if activity.version and not activity.deep_link else "edit")
        work = attempts.find_work(db, visit.activity_id, visit.person.id)
        is_done = work and work.attempts and work.draft is None
        return go_to(f"attempt/{work.attempts}" if work and is_done else "quiz")


@router.get("/quiz")
@in_turn
def quiz_page(visit: Student) -> Response:
    with visit.site.database.writing() as db:
        activity = locked(db, visit.activity_id)
        work = attempts.open_work(db, activity, visit.person)
        current, quiz = quiz_of(db, activity), quiz_of(db, activity, work.seen_version)
        earlier, numbers, start = attempts.attempts_in(db, work), work.numbers or {}, {}
        if earlier and (last := earlier[-1]).numbers == numbers:
            fits = attempts.can_mark(db, activity, last.version, work.seen_version)
            start = last.responses if fits else {}
    if (refusal := attempts.why_not_again(current, work)) and earlier:
        return go_to(f"attempt/{work.attempts}")
    return page(
        "quiz",
        quiz=current,
        text=questions.typeset(quiz.problems[0].text, quiz, numbers),
        questions=questions.shown(quiz, numbers, work.draft or start, {}),
        hidden={"number": work.attempts + 1, "version": work.seen_version},
        refusal=refusal,
    )


def _on_page(db: Session, visit: Visit, form: Json) -> tuple[Quiz, Json]:
    """The version and numbers that the student's page shows."""
    work = attempts.find_work(db, visit.activity_id, visit.person.id)
    activity, version = visit.activity(db), whole(form, "version")
    if (
        work is None
        or not 0 < version <= work.seen_version
        or not attempts.can_mark(db, activity, version, work.seen_version)
    ):
        raise CourseError("This page is out of date. Open the activity again.")
    quiz = quiz_of(db, activity, version)
    made = select(Attempt.numbers).filter_by(work_id=work.id, number=whole(form, "number"))
    numbers = db.scalar(made) if whole(form, "number") <= work.attempts else work.numbers
    return quiz, attempts.completed(quiz, numbers, "")


@router.post("/readings")
@in_turn
def readings(visit: Student, form: Form) -> Response:
    visit.site.typing.take(visit.person.id)
    with visit.site.database.reading() as db:
        quiz, numbers = _on_page(db, visit, form)
    return reply(questions.readings(quiz, numbers, form))


@router.post("/pasted")
def pasted(visit: Anyone, form: Form) -> Response:
    visit.site.typing.take(visit.person.id)
    return reply(questions.pasted(form.get("text", "")[:20_000]))


def _responses(visit: Visit, form: Json) -> Json:
    with visit.site.database.reading() as db:
        quiz, numbers = _on_page(db, visit, form)
    return questions.responses_in(form, quiz, numbers)


def _locked_work(db: Session, visit: Visit) -> tuple[Activity, Work]:
    activity = locked(db, visit.activity_id)
    query = select(Work).filter_by(activity_id=activity.id, person_id=visit.person.id)
    return activity, db.scalars(query).one()


@router.post("/draft")
@in_turn
def save_draft(visit: Student, form: Form) -> Response:
    visit.site.typing.take(visit.person.id)
    responses = _responses(visit, form)
    with visit.site.database.writing() as db:
        _, work = _locked_work(db, visit)
        if whole(form, "number") != work.attempts + 1:
            raise CourseError("This attempt was already submitted, perhaps in another window.")
        work.draft = responses
    return Response(status_code=204)


@router.post("/submit")
@in_turn
def submit(visit: Student, form: Form) -> Response:
    visit.site.submitting.take(visit.person.id)
    responses, refusal = _responses(visit, form), None
    with visit.site.database.writing() as db:
        activity, work = _locked_work(db, visit)
        # A question that another window has shown them is theirs to answer.
        unseen = quiz_of(db, activity, work.seen_version).points.keys() - responses.keys()
        try:
            if unseen and whole(form, "number") > work.attempts:
                raise CourseError("The quiz has a new question. Your draft is kept: open it again.")
            attempt = attempts.submit(db, activity, work, whole(form, "number"), responses)
        except CourseError as error:
            work.draft, refusal = responses, error
    if refusal:
        raise refusal
    visit.site.loops.wake_marking()
    return go_to(f"attempt/{attempt.number}")


def _attempt(db: Session, visit: Visit, number: int) -> Attempt:
    query = select(Attempt).join(Work).where(Attempt.number == min(number, 10**9))
    own = (Work.activity_id == visit.activity_id, Work.person_id == visit.person.id)
    return db.scalars(query.where(*own)).one()


@router.get("/attempt/{number}")
@in_turn
def attempt_page(visit: Student, number: int) -> Response:
    with visit.site.database.reading() as db:
        attempt, marker = _attempt(db, visit, number), Marker(db, visit.activity(db))
        work, quiz = db.get_one(Work, attempt.work_id), marker.quiz(attempt.version)
        is_shown = attempts.shows_results(marker.quiz())
        numbers = attempts.completed(quiz, attempt.numbers, attempt.key)
        marks = marker.marks(attempt) if is_shown else {}
        return page(
            "attempt",
            quiz=marker.quiz(),
            text=questions.typeset(quiz.problems[0].text, quiz, numbers),
            questions=questions.shown(quiz, numbers, attempt.responses, marks, is_attempt=True),
            attempt=attempt,
            attempts=attempts.attempts_in(db, work),
            work=work,
            is_shown=is_shown,
            refusal=attempts.why_not_again(marker.quiz(), work),
        )


@router.get("/attempt/{number}/marked")
async def wait_for_marks(visit: Student, number: int) -> Response:
    """Replies once the attempt is marked, or after a while."""

    @in_turn
    def look() -> Attempt:
        with visit.site.database.reading() as db:
            return _attempt(db, visit, number)

    attempt, deadline = await look(), time.monotonic() + _WAIT_SECONDS
    while not attempt.is_marked and attempt.id not in visit.site.loops.just_marked:
        if time.monotonic() > deadline:
            break
        await asyncio.sleep(0.2)
    return Response(status_code=204)
