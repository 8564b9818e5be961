"""A deadline, and a large class's pages: python -m benchmarks.course"""

import random
import statistics
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from functools import partial

import requests
from sqlalchemy import select
from sqlalchemy.orm import Session as Sql

from benchmarks.rush import QUIZ, cells
from grader.classroom.quizzes.dealing import Deal
from grader.classroom.quizzes.quiz import Quiz
from grader.limits import DEFAULT_LIMITS
from grader.marking import markings
from grader.marking.evaluation import mark
from tasks.course.columns import right_now
from tasks.course.database import Database, sqlite_in
from tasks.course.policy.saving import State
from tasks.course.tables import Activity, Attempt, Marking, Member, Response, Score, Work
from tasks.course.versions import dealt, parsed
from tests.rig import until
from tests.tasks.school import Campus, Session

AT_THE_DEADLINE = 200
LARGE_CLASS, ATTEMPTS_EACH = 2000, 10


def deadline(campus: Campus) -> None:
    """Everyone submits at once, two seconds before the close."""
    link, teacher = campus.activity(QUIZ)
    sessions = [campus.enter(f"d{k}", link=link) for k in range(AT_THE_DEADLINE)]
    forms = [session.filled(*"123456789") for session in sessions]
    closes = datetime.now(UTC) + timedelta(seconds=5)
    teacher.set_rules(closes=closes.isoformat())

    def submit(k: int) -> bool:
        time.sleep(max(0, closes.timestamp() - 2 - time.time()))
        return sessions[k].ask("submit", **forms[k]).ok

    with ThreadPoolExecutor(AT_THE_DEADLINE) as pool:
        taken = sum(pool.map(submit, range(AT_THE_DEADLINE)))
    print(f"{taken} of {AT_THE_DEADLINE} who submit 2 s before the close are accepted.", flush=True)
    until(lambda: all(campus.school.grade(f"d{k}") == 0 for k in range(taken)))


def enrol(database: Database, link: str, source: str) -> None:
    """The attempts go straight into the record, marked by the library."""
    rng, quiz = random.Random(2), parsed(source)
    with database.writing() as db:
        activity = db.scalars(select(Activity).filter_by(link_id=link)).one()
        for k in range(LARGE_CLASS):
            member = Member(course_id=activity.course_id, lms_id=f"l{k}", name=f"Student {k}")
            db.add(work := Work(activity_id=activity.id, member=member))
            db.flush()
            db.add(Score(work_id=work.id, due=right_now()))
            deal = dealt(source, str(k), None)
            for number in range(1, ATTEMPTS_EACH + 1):
                attempt = Attempt(activity_id=activity.id, work_id=work.id, number=number)
                add_marked(db, attempt, quiz, deal, rng)


def add_marked(db: Sql, attempt: Attempt, quiz: Quiz, deal: Deal, rng: random.Random) -> None:
    numbers, asked = deal.numbers[""], deal.asked["J"]
    given, _ = cells(numbers["a"], numbers["b"], rng)
    typed = {"J": [given[:3], given[3:6], given[6:]]}
    response = Response(question="J", name="J", points=9, asked=asked.digest, follows=[])
    response.typed, response.likeness = typed["J"], asked.likeness("J", typed)
    attempt.state, attempt.version, attempt.seed = State.MARKED, 1, ""
    attempt.numbers, attempt.paper = deal.numbers, deal.paper.model_dump()
    attempt.began = attempt.submitted = right_now()
    attempt.responses = [response]
    db.add(attempt)
    db.flush()
    result = mark(quiz.request(quiz.questions[0], numbers, typed), DEFAULT_LIMITS)
    stored = markings.Marking.of(result).as_data()
    db.add(Marking(response_id=response.id, version=1, points=9, **stored))


def seconds_for(teacher: Session, path: str, **form: object) -> float:
    started = time.monotonic()
    teacher.ask(path, **form).raise_for_status()
    return time.monotonic() - started


def large_class(campus: Campus, database: Database) -> None:
    link, teacher = campus.activity(wrong := QUIZ.replace("a*sin(x)", "a*cos(x)"))
    enrol(database, link, wrong)
    until(lambda: all(f"l{k}" in campus.school.grades for k in range(LARGE_CLASS)), 600)
    pages = [seconds_for(teacher, "class") for _ in range(5)]
    teacher.publish(QUIZ)
    started = time.monotonic()
    teacher.ask("regrade", action="start")
    while "would change" not in (preview := teacher.ask("regrade").text):
        time.sleep(1)
    previewed = time.monotonic() - started
    assert "<b>0</b> lose" in preview and "<b>0</b> gain" not in preview

    other, _ = campus.activity('answer = "1"', course="other")
    bystanders = [campus.enter(f"b{k}", link=other, course="other") for k in range(10)]
    with ThreadPoolExecutor(1) as pool:
        waits = pool.map(partial(seconds_to_the_gradebook, campus), bystanders, range(10))
        started = time.monotonic()
        teacher.apply(preview).raise_for_status()
        applied = time.monotonic() - started
    print(f"{LARGE_CLASS:,} students with {LARGE_CLASS * ATTEMPTS_EACH:,} attempts:", end=" ")
    print(f"the class page takes {statistics.median(pages):.2f} s ({pages[0]:.2f} s at first),")
    print(f"a regrade's preview {previewed:.1f} s, and applying it {applied:.1f} s.")
    print(f"Meanwhile, in another course, opening to gradebook takes at most {max(waits):.1f} s.")


def seconds_to_the_gradebook(campus: Campus, student: Session, k: int) -> float:
    started = time.monotonic()
    student.result(student.submit("1"))
    until(lambda: campus.school.grade(f"b{k}") == 1)
    return time.monotonic() - started


def main() -> None:
    with Campus() as campus:
        campus.start_worker()
        campus.start_service()
        requests.get(campus.invitation()).raise_for_status()
        database = Database(sqlite_in(campus.folder / "data"))
        deadline(campus)
        large_class(campus, database)


if __name__ == "__main__":
    main()
