"""`make chaos`: jobs, batches and students' attempts, while processes are killed and paused."""

import argparse
import json
import random
import sys
import time
from collections import Counter, defaultdict
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from functools import partial

import psutil
import requests
from sqlalchemy import make_url, select
from standardwebhooks import Webhook

from benchmarks.baselines import Json
from benchmarks.course import QUIZ, cells
from benchmarks.make_cohort import PARAMS, cohort
from grader.classroom.quizzes.marks import Mark
from tasks.course import records
from tasks.course.attempts import stored_typing
from tasks.course.database import Database
from tasks.course.tables import Activity, Attempt
from tasks.course.versions import parsed
from tasks.store.jobs import open_key
from tasks.store.queues import MARKING_QUEUES
from tests.conftest import library_reply
from tests.rig import (
    GRADER,
    SECRET,
    Dripper,
    Postgres,
    Receiver,
    pause_tree,
    pool_children,
    read_lines,
    until,
    write_lines,
)
from tests.tasks.school import Campus, Session, fields_in

FAULTS = ["child", "child", "worker", "worker", "supervisor", "service", "redis", "redis"]
FAULTS += ["database", "pause"]
PAUSE_SECONDS = 17
ATTEMPTS_EACH = 4
# Everyone has the same numbers, and the last attempt counts.
FIXED_QUIZ = 'counts = "last"\n' + QUIZ.replace("to = 99", "to = 2")


def persistently(call: Callable[[], requests.Response]) -> requests.Response:
    """As a client should: repeat until the service has answered for itself."""
    for _ in range(600):
        with suppress(requests.RequestException):
            if (reply := call()).status_code not in (429, 503):
                break
        time.sleep(0.3)
    else:
        raise AssertionError("The service never came back.")
    assert reply.ok, (reply.status_code, reply.text)
    return reply


def strike(rig: Campus, database: Postgres, fault: str, rng: random.Random) -> None:
    if fault == "pause":
        pause_tree(rig.worker, PAUSE_SECONDS)
    elif fault == "database":
        database.stop()
        time.sleep(rng.uniform(0, 2))
        database.start()
    elif fault in ("child", "worker"):
        among = partial(pool_children, rig.worker) if fault == "child" else rig.worker.children
        with suppress(psutil.NoSuchProcess):
            rng.choice(until(among)).kill()
    else:
        process, restart = {
            "redis": (rig.redis, rig.start_redis),
            "service": (rig.service, rig.start_service),
            "supervisor": (rig.worker, lambda: rig.start_worker(wait=False)),
        }[fault]
        process.kill()
        process.wait()
        time.sleep(rng.uniform(0, 1))
        restart()


def requests_to_send(count: int, seed: int) -> list[Json]:
    """One in fifty is too slow for the live queue."""
    found = [request for request, _ in cohort(count, True, seed)]
    for k in range(0, count, 50):
        slow = f"sum(sum(binomial(k*{k + 2},j*x),(j,1,25)),(k,1,25))"
        found[k] |= {"response": slow, "answer": "x", "params": PARAMS}
    return found


def send_job(rig: Campus, callback: str, request: Json) -> str:
    body = {key: request[key] for key in ("response", "answer", "params")}
    body["callback_url"], headers = callback, {"Idempotency-Key": request["id"]}
    time.sleep(0.25)
    post = partial(requests.post, f"{rig.http}/v1/jobs", json=body, headers=headers, timeout=30)
    return persistently(post).json()["id"]


def take_quiz(student: Session, seed: int) -> int:
    """The points that the student's last attempt deserves."""
    rng = random.Random(seed)
    for _ in range(ATTEMPTS_EACH):
        time.sleep(rng.uniform(0, 4))
        given, points = cells(2, 2, rng)
        form = {f"cell.0.{k}": text for k, text in enumerate(given)} | {"has_no_slips": "yes"}
        page = fields_in(persistently(partial(student.ask, "quiz")).text)
        persistently(partial(student.ask, "submit", **page | form))
    return points


def check_jobs(rig: Campus, receiver: Receiver, sent: dict[str, Json]) -> None:
    events = defaultdict(list)
    for _, headers, body in receiver.received:
        data = json.loads(body)["data"]
        events[data["id"]].append((headers["webhook-id"], data))
    assert events.keys() == sent.keys()
    for job, request in sent.items():
        expected = {"id": job, "status": "done", **library_reply(request)}
        stored = requests.get(f"{rig.http}/v1/jobs/{job}").json()
        assert stored.pop("deliveries")["webhook"]["status"] == "delivered"
        assert stored == expected, (stored, expected)
        assert all(event == (events[job][0][0], expected) for event in events[job])


def check_attempts(database: Postgres, count: int) -> None:
    quiz = parsed(FIXED_QUIZ)
    with Database(make_url(database.url).set(drivername="postgresql+psycopg")).reading() as db:
        scores = records.scores(db, db.scalars(select(Activity)).one()).values()
        marked = {each.attempt.id: each.questions["J"] for s in scores for each in s.attempts}
        marks = records.Marks(db, marked.values())
        assert len(marked) == count
        for attempt in db.scalars(select(Attempt)):
            request = quiz.request(quiz.questions[0], attempt.numbers[""], stored_typing(attempt))
            assert marks.of(marked[attempt.id]) == Mark.of(library_reply(request))


def run(rig: Campus, database: Postgres, receiver: Receiver, dripper: Dripper) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    sizes = {"jobs": 2000, "batch": 100_000, "students": 100, "faults": 40, "seed": 1}
    for name, default in sizes.items():
        parser.add_argument(f"--{name}", type=int, default=default)
    options = parser.parse_args()
    rng = random.Random(options.seed)
    singles = requests_to_send(options.jobs, options.seed)
    bulk = [request for request, _ in cohort(options.batch, False, options.seed)]
    faults = rng.sample((FAULTS * options.faults)[: options.faults], options.faults)
    link, _ = rig.activity(FIXED_QUIZ)
    students = [rig.enter(f"s{k}", link=link) for k in range(options.students)]

    started = time.monotonic()
    dripping = [send_job(rig, dripper.url, singles[1] | {"id": f"drip{k}"}) for k in range(20)]
    upload = write_lines(rig.folder / "in.jsonl", bulk).read_bytes()
    batch = persistently(lambda: requests.post(f"{rig.http}/v1/batches", upload)).json()["id"]
    # The command feeds its own batch, so it takes part too, with a fifth as many.
    part = write_lines(rig.folder / "part.jsonl", bulk[: len(bulk) // 5])
    command = rig.start(GRADER, "batch", part, "-o", rig.folder / "out.jsonl")
    with ThreadPoolExecutor(2) as senders, ThreadPoolExecutor(4) as classroom:
        jobs = senders.map(partial(send_job, rig, receiver.url), singles)
        points = classroom.map(take_quiz, students, range(len(students)))
        for fault in faults:
            time.sleep(rng.uniform(1, 6))
            strike(rig, database, fault, rng)
        last_fault = time.monotonic()
        sent, deserved = dict(zip(jobs, singles, strict=True)), list(points)
    until(lambda: not rig.client.exists(*map(open_key, MARKING_QUEUES)), 900)
    until(lambda: rig.client.zcard("grader:deliveries") == len(dripping), 900)
    until(lambda: [rig.school.grade(f"s{k}") for k in range(len(students))] == deserved, 900)
    assert command.wait(300) == 0
    finished = time.monotonic()

    check_jobs(rig, receiver, sent)
    check_attempts(database, ATTEMPTS_EACH * len(students))
    expected_lines = [{"id": request["id"], **library_reply(request)} for request in bulk]
    streamed = requests.get(f"{rig.http}/v1/batches/{batch}/results").content.splitlines()
    assert list(map(json.loads, streamed)) == expected_lines
    assert read_lines(rig.folder / "out.jsonl") == expected_lines[: len(bulk) // 5]
    print(f"Faults: {dict(Counter(faults))}")
    print(f"{len(sent):,} jobs, {len(bulk):,} batch rows, the command's {len(bulk) // 5:,} rows")
    print(f"and {ATTEMPTS_EACH * len(students):,} attempts equal the library's results.")
    print(f"All {len(students)} students' last scores are in the gradebook.")
    print(f"{len(receiver.received):,} webhooks arrived, under one id for each job.")
    print(f"{rig.log.read_text().count('Overdue')} jobs or slices were driven again.")
    print(
        f"It took {finished - started:.0f} s; the last fault was at {last_fault - started:.0f} s."
    )


def main() -> None:
    if Postgres.programs is None:
        sys.exit("This needs PostgreSQL's server.")
    with ExitStack() as stack:
        database, receiver, dripper = map(stack.enter_context, (Postgres(), Receiver(), Dripper()))
        receiver.answer = lambda _, headers, body: (
            200 if Webhook(SECRET).verify(body, headers) else 400,
            {},
            b"",
        )
        settings = {"webhook_secret": SECRET, "callback_hosts": f"{receiver.host},{dripper.host}"}
        rig = stack.enter_context(Campus(database_url=database.url, **settings))
        rig.start_worker()
        rig.start_service()
        requests.get(rig.invitation()).raise_for_status()
        run(rig, database, receiver, dripper)


if __name__ == "__main__":
    main()
