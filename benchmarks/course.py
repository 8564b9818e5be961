"""A class that submits at once, and a large class's pages: python -m benchmarks.course"""

import random
import statistics
import time
from concurrent.futures import ThreadPoolExecutor

import requests
from sqlalchemy import insert, select

from tasks.course.activities import quiz_of
from tasks.course.database import Database, sqlite_in
from tasks.course.marks import Marker
from tasks.course.tables import Activity, Attempt, Person, Work
from tests.conftest import library_reply
from tests.rig import until
from tests.tasks.school import Campus, Session

QUIZ = """title = "Jacobian"
[variables]
a = { from = 2, to = 99 }
b = { from = 2, to = 99 }
[params]
strict_syntax = false
partial_credit = true
[[questions]]
name = "J"
text = "{@a@} and {@b@}"
answer = "jacobian([a*x*y, b*y*z^2, a*sin(x) + z^2], [x, y, z])"
points = 9
[[questions.params.cases]]
answer = "transpose(jacobian([a*x*y, b*y*z^2, a*sin(x) + z^2], [x, y, z]))"
feedback = "Transposed."
"""
STUDENTS, WITHIN_SECONDS = 500, 5
LARGE_CLASS, ATTEMPTS_EACH = 2000, 10


def cells(a: int, b: int, rng: random.Random) -> tuple[list[str], int]:
    """A response, and its points."""
    right = [f"{a}y", f"x*{a}", "0", "0", f"{b}z^2", f"{2 * b}yz", f"{a}cos(x)", "0", "z+z"]
    wrong = rng.sample(range(9), rng.choice([0, 0, 1, 2]))
    given = [
        f"{text} + {rng.randint(1, 3)}" if k in wrong else text for k, text in enumerate(right)
    ]
    return given, 9 - len(wrong)


def rush(campus: Campus, database: Database) -> None:
    link, _ = campus.activity(QUIZ)
    rng, sessions = random.Random(1), [campus.enter(f"s{k}", link=link) for k in range(STUDENTS)]
    forms = [session.fields("quiz") for session in sessions]
    with database.reading() as db:
        numbers = db.scalars(select(Work.numbers).order_by(Work.id)).all()
    answers = [cells(each["a"], each["b"], rng) for each in numbers]

    def take(k: int) -> tuple[float, float]:
        due = started + WITHIN_SECONDS * k / STUDENTS
        time.sleep(max(0, due - time.monotonic()))
        given, points = answers[k]
        form = forms[k] | {f"cell.0.{n}": text for n, text in enumerate(given)}
        attempt = sessions[k].ask("submit", **form).headers["Go-To"]
        assert f"<b>{points} / 9</b>" in sessions[k].result(attempt)
        return time.monotonic() - started, time.monotonic() - due

    started = time.monotonic() + 1
    with ThreadPoolExecutor(STUDENTS) as pool:
        ends, waits = zip(*pool.map(take, range(STUDENTS)), strict=True)
    until(lambda: all(campus.school.grade(f"s{k}") == answers[k][1] for k in range(STUDENTS)))
    print(f"{STUDENTS} students in {WITHIN_SECONDS} s: the last result is shown at", end=" ")
    print(f"{max(ends):.1f} s, and the median wait is {statistics.median(waits):.1f} s.")
    print(f"Every score is in the gradebook at {time.monotonic() - started:.1f} s.", flush=True)


def enrol(database: Database, link: str) -> None:
    """The attempts go straight into the record, marked by the library."""
    rng = random.Random(2)
    with database.writing() as db:
        activity = db.scalars(select(Activity).filter_by(link_id=link)).one()
        quiz = quiz_of(db, activity)
        for k in range(LARGE_CLASS):
            person = Person(course_id=activity.course_id, lms_id=f"l{k}", name=f"Student {k}")
            db.add(work := Work(activity_id=activity.id, person=person, attempts=ATTEMPTS_EACH))
            db.flush()
            numbers = {"a": rng.randint(2, 99), "b": rng.randint(2, 99)}
            row = {"activity_id": activity.id, "work_id": work.id, "numbers": numbers, "version": 1}
            rows = []
            for number in range(1, ATTEMPTS_EACH + 1):
                given, _ = cells(numbers["a"], numbers["b"], rng)
                response = {"J": [given[:3], given[3:6], given[6:]]}
                reply = library_reply(quiz.request(quiz.questions[0], numbers, response))
                marks = {"replies": {"J": reply}, "points": round(9 * reply["result"]["score"])}
                marks |= {"out_of": 9, "is_marked": True}
                rows.append(row | marks | {"number": number, "responses": response})
            db.execute(insert(Attempt), rows)
        Marker(db, activity).rescore()


def seconds_for(teacher: Session, path: str, **form: object) -> float:
    started = time.monotonic()
    teacher.ask(path, **form).raise_for_status()
    return time.monotonic() - started


def large_class(campus: Campus, database: Database) -> None:
    link, teacher = campus.activity(QUIZ.replace("a*sin(x)", "a*cos(x)"))
    enrol(database, link)
    until(lambda: len(campus.school.grades) == STUDENTS + LARGE_CLASS, 600)
    pages = [seconds_for(teacher, "class") for _ in range(5)]
    teacher.save(QUIZ, based_on=1)
    started = time.monotonic()
    teacher.ask("regrade", action="start")
    while "would change" not in (preview := teacher.ask("regrade").text):
        time.sleep(1)
    previewed = time.monotonic() - started
    assert "<b>0</b> lose" in preview and "<b>0</b> gain" not in preview
    applied = seconds_for(teacher, "regrade", action="apply", regrade=1)
    print(f"{LARGE_CLASS:,} students with {LARGE_CLASS * ATTEMPTS_EACH:,} attempts:", end=" ")
    print(f"the class page takes {statistics.median(pages):.2f} s ({pages[0]:.2f} s at first),")
    print(f"a regrade's preview {previewed:.1f} s, and applying it {applied:.1f} s.")


def main() -> None:
    with Campus() as campus:
        campus.start_worker()
        campus.start_service()
        requests.get(campus.invitation()).raise_for_status()
        database = Database(sqlite_in(campus.folder / "data"))
        rush(campus, database)
        large_class(campus, database)


if __name__ == "__main__":
    main()
