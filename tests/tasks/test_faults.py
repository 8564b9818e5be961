"""Whatever dies, every accepted submission reaches one final result."""

import json
import signal
from pathlib import Path

import psutil
import pytest
import requests

from tasks.errors import CannotRunError, FullError
from tasks.queue.dispatch import Dispatcher
from tasks.settings import Settings
from tasks.store.jobs import SUBMISSION, Ticket, new_id
from tasks.store.workers import WorkerStore
from tests.rig import GRADER, ROOT, SECRET, Receiver, Rig, free_port, read_lines, until, write_lines

POISON = Path(__file__).with_name("poison")
RIGHT = {"is_correct": True, "level": "1"}


class Faulty(Rig):
    def __init__(self, queue="live", **settings):
        super().__init__(**{"stall_seconds": 2, "PYTHONPATH": POISON} | settings)
        self.dispatcher = Dispatcher.to(self.url, Settings())
        self.jobs, self.queue = self.dispatcher.jobs, queue

    def submit(self, *cells):
        request = {"response": cells, "answer": ["x"] * len(cells)}
        fields = {"kind": SUBMISSION, "payload": json.dumps(request)}
        return self.dispatcher.submit(new_id(), self.queue, fields).job

    def held(self):
        """A job caught in the middle of a comparison, and the process that has it."""
        self.note = self.folder / new_id()
        job = self.submit(f"hold {self.note}", "x")
        process = psutil.Process(int(until(lambda: self.note.exists() and self.note.read_text())))
        self.note.with_suffix(".done").touch()
        return job, process

    def cells(self, job):
        until(lambda: self.jobs.status(job) == "done")
        return self.jobs.get(job).json("result")["result"]["detailed_feedback"]


@pytest.fixture(scope="module")
def rig():
    with Faulty(comparison_seconds=1) as rig:
        rig.start_worker("live", "bulk")
        yield rig


def test_a_killed_pool_child(rig):
    job, child = rig.held()
    child.kill()
    assert rig.cells(job) == [RIGHT, RIGHT]


def test_a_killed_worker_is_restarted(rig):
    job, child = rig.held()
    child.parent().kill()
    assert rig.cells(job) == [RIGHT, RIGHT]


def test_a_worker_that_has_stopped_consuming_is_restarted(rig):
    name = until(lambda: WorkerStore(rig.client).listening("live"))[0].name
    rig.dispatcher.app.control.cancel_consumer("live", destination=[name], reply=True)
    assert rig.cells(rig.submit("x")) == [RIGHT]
    assert "has stopped taking work" in rig.log.read_text()


def test_duplicate_deliveries_give_one_result(rig):
    before = rig.dispatcher.store.counts().get("outcome correct", 0)
    job = rig.submit("x", "x+0", "1*x")
    for _ in range(5):
        rig.dispatcher.start(Ticket(job, 0), "live")
    assert rig.cells(job) == [RIGHT] * 3
    until(lambda: not rig.client.llen("grader:celery:live"))
    assert rig.dispatcher.store.counts()["outcome correct"] == before + 1


def test_a_chord_whose_body_is_never_published(rig):
    job, _ = rig.held()
    # Without its size, the chord never knows that its last member has finished.
    assert rig.client.delete(*rig.client.keys("*celery-taskset-meta-*.s"))
    rig.note.unlink()
    assert rig.cells(job) == [RIGHT, RIGHT]
    assert f"job={job} Overdue" in rig.log.read_text()


def test_a_redis_restart(rig, real_redis):
    job, _ = rig.held()
    rig.jobs.settle()
    rig.redis.kill()
    rig.redis.wait()
    rig.note.unlink()
    rig.start_redis()
    assert rig.cells(job) == [RIGHT, RIGHT]


def test_poisonous_cells_are_undecided_and_their_neighbours_are_marked(rig, tmp_path):
    faults = ["crash", "sleep", "spin", "hog", "bug"]
    rows = [{"response": [cell, "x"], "answer": ["x", "x"]} for cell in ["x+0", *faults, "y"]]
    rig.run(
        "batch", write_lines(tmp_path / "in.jsonl", rows), "-o", tmp_path / "out", stall_seconds=30
    )
    results = [line["result"] for line in read_lines(tmp_path / "out")]
    assert [result.get("needs_review", False) for result in results] == [False, *[True] * 5, False]
    assert [result["detailed_feedback"][1] for result in results] == [RIGHT] * 7


@pytest.mark.long
def test_a_long_queue_is_not_a_stall_and_sigterm_is_warm():
    with Faulty("bulk", concurrency=1, stall_seconds=1) as rig:
        rig.start_worker("bulk")
        first, _ = rig.held()
        waiting = [rig.submit("x") for _ in range(3)]
        started = rig.client.time()[0]
        until(lambda: rig.client.time()[0] > started + 3)
        assert not any(job in rig.log.read_text() for job in waiting)
        rig.worker.terminate()
        until(lambda: not WorkerStore(rig.client).listening())
        rig.note.unlink()
        assert rig.worker.wait(60) == 0
        assert rig.jobs.work(first, "outcomes:")
        rig.start_worker("bulk")
        assert [rig.cells(job)[0] for job in (first, *waiting)] == [RIGHT] * 4


@pytest.mark.long
def test_a_killed_supervisor_takes_its_workers_along_and_children_are_recycled():
    with Faulty(recycle_megabytes=1, concurrency=1) as rig:
        rig.start_worker("live")
        job, child = rig.held()
        rig.worker.kill()
        until(lambda: not child.is_running() or child.status() == psutil.STATUS_ZOMBIE)
        # Celery can take 5 s to replace a child, which a hastier supervisor takes for a stall.
        supervisor = rig.start_worker("live", stall_seconds=15)
        (celery,) = [c for c in supervisor.children() if "live" in c.cmdline()]
        assert rig.cells(job) == [RIGHT, RIGHT]
        # A child is recycled after a task, and this one may be too new to have had any.
        (child,) = until(celery.children)
        assert rig.cells(rig.submit("x")) == [RIGHT]
        until(lambda: child not in celery.children())


def test_a_full_redis_refuses_new_work_and_finishes_what_it_took(real_redis):
    with Faulty() as rig:
        rig.client.config_set("maxmemory", 6_000_000)
        accepted = []
        with pytest.raises(FullError, match="out of memory"):
            for _ in range(2000):
                accepted.append(rig.submit("x" + " " * 19_000))
        rig.start_worker("live")
        assert [rig.cells(job) for job in accepted] == [[RIGHT]] * len(accepted)


@pytest.mark.long
def test_a_killed_service_with_its_own_redis_keeps_jobs_and_deliveries(real_redis, tmp_path):
    with Receiver(lambda *_: (503, {}, b"")) as receiver, Rig() as rig:
        port, settings = free_port(), {"webhook_secret": SECRET, "callback_hosts": receiver.host}
        base = f"http://127.0.0.1:{port}"

        def serve():
            process = rig.start(
                GRADER, "serve", "--port", port, "--data-dir", tmp_path, redis_url="", **settings
            )
            until(lambda: requests.get(f"{base}/evaluate/health").ok)
            return process

        service = serve()
        body = {"response": "x", "answer": "x", "callback_url": receiver.url}
        where = base + requests.post(f"{base}/v1/jobs", json=body).headers["Location"]
        service.send_signal(signal.SIGKILL)
        service = serve()
        receiver.answer = lambda *_: (200, {}, b"")
        job = until(
            lambda: (
                (j := requests.get(where).json())["deliveries"]["webhook"]["status"] == "delivered"
                and j
            )
        )
        assert job["result"]["is_correct"]
        family = service.children(recursive=True)
        service.terminate()
        assert service.wait(60) == 0
        assert not any(member.is_running() for member in family)


def test_jobs_stored_in_format_1_still_open(served, api):
    stored = json.loads((ROOT / "tests/data/format-1.json").read_text())
    for key, fields in stored["hashes"].items():
        served.client.hset(key, mapping=fields)
    for key, members in stored["sorted_sets"].items():
        served.client.zadd(key, members)
    for path, expected in stored["replies"].items():
        reply = api.get(path, params={"wait": 60})
        assert [json.loads(line) for line in reply.text.splitlines()] == expected


def test_a_later_format_is_refused_and_left_alone(rig):
    rig.client.hset("grader:job:later", mapping={"format": 2, "status": "done"})
    with pytest.raises(CannotRunError, match="later release"):
        rig.jobs.get("later")
