"""The teacher's view of the class: marks, attempts, decisions and regrades."""

from collections import Counter

from fastapi import APIRouter, Response
from sqlalchemy import func, select
from sqlalchemy.orm import Session

from grader.classroom.quizzes.documents import Document
from grader.classroom.reports.report import spread
from grader.classroom.reports.tally import Tally
from grader.syntax import jsonio
from tasks.course import attempts, regrades
from tasks.course.activities import locked, note, quiz_of, save_version, source_of
from tasks.course.database import CourseError
from tasks.course.export import as_csv
from tasks.course.marks import Marker, share_of
from tasks.course.tables import Activity, Attempt, Event, Person, Version, Work
from tasks.service.pages import questions
from tasks.service.pages.editor import download, findings_in
from tasks.service.pages.quiz_form import number
from tasks.service.pages.site import Form, PageRoute, Teacher, go_to, page, whole
from tasks.settings import load_settings

router = APIRouter(prefix="/course", route_class=PageRoute, include_in_schema=False)

_MOST_SHOWN = 50


@router.get("/class")
def class_page(visit: Teacher) -> Response:
    with visit.site.database.reading() as db:
        marker = Marker(db, activity := visit.activity(db))
        quiz = marker.quiz()
        counts = (Attempt.work_id == Work.id) & (Attempt.number == Work.counted)
        query = select(Work, Person, Attempt).join_from(Work, Person).outerjoin(Attempt, counts)
        rows = db.execute(query.where(Work.activity_id == activity.id).order_by(Person.name)).all()
        counted = [attempt for _, _, attempt in rows if attempt]
        out_of = quiz.out_of
        shares = [s for a in counted if (s := share_of(a.points, a.out_of)) is not None]
        waits = select(func.count(Attempt.id)).filter_by(activity_id=activity.id, is_marked=True)
        tallies = _tallies(marker, counted)
        return page(
            "class",
            activity=activity,
            quiz=quiz,
            rows=rows,
            out_of=out_of,
            shares=shares,
            spread=spread(Counter(share * out_of for share in shares), out_of) if shares else [],
            tallies=[(tally, tally.findings(load_settings().limits)) for tally in tallies],
            waiting=db.scalar(waits.filter_by(points=None)),
            outdated=regrades.count_outdated(db, activity),
            deliveries=Counter(work.delivery for work, _, _ in rows),
        )


def _tallies(marker: Marker, counted: list[Attempt]) -> list[Tally]:
    quiz = marker.quiz()
    tallies = {q.name: Tally(q.name, quiz.varies(q)) for q in quiz.questions}
    # Newest first, so that the answer shown is the latest that has marked anyone.
    for attempt in sorted(counted, key=lambda each: -each.version):
        requests = attempts.requests_for(marker.quiz(attempt.version), attempt)
        for name, mark in marker.marks(attempt).items():
            if name in tallies:
                tallies[name].add(requests[name], mark)
    return list(tallies.values())


@router.get("/marks.csv")
def marks_file(visit: Teacher) -> Response:
    with visit.site.database.reading() as db:
        return download(as_csv(db, visit.activity(db)), "marks.csv")


def _work(db: Session, activity: Activity, identifier: int) -> Work:
    query = select(Work).filter_by(id=min(identifier, 10**9), activity_id=activity.id)
    return db.scalars(query).one()


def _as_shown(marker: Marker, attempt: Attempt) -> list[questions.ShownQuestion]:
    quiz = marker.quiz(attempt.version)
    numbers = attempts.completed(quiz, attempt.numbers, attempt.key)
    return questions.shown(quiz, numbers, attempt.responses, marker.marks(attempt), True)


@router.get("/student/{identifier}")
def student_page(visit: Teacher, identifier: int) -> Response:
    with visit.site.database.reading() as db:
        marker = Marker(db, activity := visit.activity(db))
        work = _work(db, activity, identifier)
        made = [(each, _as_shown(marker, each)) for each in attempts.attempts_in(db, work)[::-1]]
        quiz = marker.quiz(work.seen_version)
        numbers = attempts.completed(quiz, work.numbers, "") if work.draft else {}
        draft = questions.shown(quiz, numbers, work.draft, {}, True) if work.draft else []
        return page("student", activity=activity, work=work, attempts=made, draft=draft)


@router.get("/review")
def review_page(visit: Teacher) -> Response:
    with visit.site.database.reading() as db:
        marker = Marker(db, activity := visit.activity(db))
        groups = sorted(marker.waiting().items(), key=lambda group: -len(group[1]))
        waiting = []
        for (name, _), group in groups[:_MOST_SHOWN]:
            first, quiz = group[0], marker.quiz(group[0].version)
            shown = next(each for each in _as_shown(marker, first) if each.name == name)
            numbers = attempts.completed(quiz, first.numbers, first.key)
            answer = questions.answer_grid(quiz, name, numbers)
            waiting.append((group, shown, answer, db.get_one(Work, first.work_id)))
        return page("review", activity=activity, waiting=waiting, count=len(groups))


@router.post("/decide")
def decide(visit: Teacher, form: Form) -> Response:
    name, is_alone = form.get("question", ""), form.get("for") != "all"
    with visit.site.database.writing() as db:
        marker = Marker(db, activity := locked(db, visit.activity_id))
        query = select(Attempt).filter_by(id=whole(form, "attempt"), activity_id=activity.id)
        attempt = db.scalars(query).one()
        if name not in (attempt.replies or ()):
            raise CourseError("That question has not been marked yet. Try again shortly.")
        most = marker.quiz(attempt.version).points[name]
        points = None if form.get("action") == "take-back" else number(form.get("points", ""))
        if points is not None and (isinstance(points, str) or not 0 <= points <= most):
            raise CourseError(f"The mark must be a number from 0 to {most:g}.", 400)
        if points is None:
            is_alone = (name, attempt.key) in marker.decisions
        marker.decide(attempt, name, points, form.get("comment", ""), visit.person.label, is_alone)
    visit.site.loops.wake()
    return go_to("review" if form.get("for") == "all" else f"student/{attempt.work_id}")


@router.post("/retry")
def retry(visit: Teacher, form: Form) -> Response:
    with visit.site.database.writing() as db:
        marker = Marker(db, activity := locked(db, visit.activity_id))
        unsent = select(Work).where(Work.activity_id == activity.id, Work.delivery != "delivered")
        one = _work(db, activity, whole(form, "work")) if "work" in form else None
        for work in [one] if one else db.scalars(unsent).all():
            marker.send_again(work)
        note(db, activity, visit.person.label, "Sent scores again.", one)
    visit.site.loops.wake()
    return go_to(f"student/{one.id}" if one else "class")


@router.post("/case")
def add_case(visit: Teacher, form: Form) -> Response:
    """A common wrong answer becomes a case, and a regrade shows what that would change."""
    with visit.site.database.reading() as db:
        quiz = quiz_of(db, activity := visit.activity(db))
        document = Document(source_of(db, activity.id, activity.version))
    if (name := form.get("question")) not in quiz.points:
        raise CourseError("That question is no longer in the quiz.")
    points, most = number(form.get("points", "").strip() or "0"), quiz.points[name]
    points = most if form.get("action") == "accept" else points
    if isinstance(points, str) or not 0 <= points <= most:
        raise CourseError(f"The points must be a number from 0 to {most:g}.", 400)
    answer = form.get("expression") or jsonio.loads(form.get("answer", "").encode())
    case = {"answer": answer, "feedback": form.get("feedback", "")}
    cases = document.cases(document.questions[list(quiz.points).index(name)])
    # The first case that matches wins, so it goes before any that these responses matched.
    matched = whole(form, "matched") if form.get("matched") else len(cases)
    is_replaced = matched < len(cases) and cases[matched].get("answer") == answer
    cases[matched : matched + is_replaced] = [case | ({"mark": points / most} if points else {})]
    for finding in findings_in(document.text(), 20):
        is_its_own = finding.question == name and finding.message.startswith(f"Case {matched}:")
        if finding.is_fatal or (is_its_own and "cannot be used" in finding.message):
            raise CourseError(f"The case was not added. {finding.message}")
    with visit.site.database.writing() as db:
        activity = locked(db, visit.activity_id)
        save_version(db, activity, document.text(), whole(form, "based_on"), visit.person.label)
        regrades.start(db, activity)
    visit.site.loops.wake()
    return go_to("regrade")


@router.get("/regrade")
def regrade_page(visit: Teacher) -> Response:
    with visit.site.database.reading() as db:
        activity = visit.activity(db)
        regrade = regrades.latest(db, activity, "running", "ready")
        is_ready = regrade and regrade.status == "ready"
        return page(
            "regrade",
            activity=activity,
            regrade=regrade,
            done=regrades.progress(db, regrade) if regrade else 0,
            changes=regrades.changes(db, activity, regrade) if regrade and is_ready else [],
            applied=regrades.latest(db, activity, "applied"),
            outdated=regrades.count_outdated(db, activity),
            out_of=quiz_of(db, activity).out_of,
        )


@router.post("/regrade")
def regrade(visit: Teacher, form: Form) -> Response:
    with visit.site.database.writing() as db:
        activity, author = locked(db, visit.activity_id), visit.person.label
        if form.get("action") == "apply":
            regrades.apply(db, activity, whole(form, "regrade"), "never_lower" in form, author)
        elif form.get("action") == "undo":
            regrades.undo(db, activity, whole(form, "regrade"), author)
        else:
            regrades.start(db, activity)
    visit.site.loops.wake()
    return go_to("regrade")


@router.get("/history")
def history_page(visit: Teacher) -> Response:
    with visit.site.database.reading() as db:
        activity = visit.activity(db)
        events = select(Event).filter_by(activity_id=activity.id).order_by(Event.id.desc())
        versions = (
            select(Version).filter_by(activity_id=activity.id).order_by(Version.number.desc())
        )
        found = {"events": db.scalars(events).all(), "versions": db.scalars(versions).all()}
        return page("history", 200, activity=activity, **found)
