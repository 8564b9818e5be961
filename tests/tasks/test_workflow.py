import json
import threading
from collections import Counter

import pytest

from benchmarks.make_cohort import cohort
from grader.classroom.mistakes.search import as_payload
from grader.classroom.mistakes.wrongs import Wrong
from tasks.queue.app import producer
from tasks.queue.dispatch import Dispatcher
from tasks.queue.feeder import Feeder
from tasks.store.jobs import SUBMISSION, new_id
from tests.conftest import library_reply
from tests.rig import read_lines, until, write_lines


@pytest.fixture
def tasks_run(queue):
    """The names of the tasks that the workers take, from Celery's own events."""
    app, events = producer(queue.url), []
    with app.connection() as connection:
        receiver = app.events.Receiver(connection, handlers={"*": events.append})
        thread = threading.Thread(target=receiver.capture, kwargs={"wakeup": True})
        thread.start()
        until(lambda: events)
        until(lambda: len(app.control.enable_events(reply=True, limit=3)) == 3)
        yield lambda: [event["name"] for event in events if event["type"] == "task-received"]
        app.control.disable_events()
        receiver.should_stop = True
        thread.join()
    assert "secret" not in json.dumps(events, default=str)


def submit(queue, request):
    job = new_id()
    queue.dispatcher.submit(job, "live", {"kind": SUBMISSION, "payload": json.dumps(request)})
    until(lambda: queue.dispatcher.jobs.status(job) == "done")
    return job


def test_one_subtask_for_each_distinct_cell_and_then_for_each_case(queue, tasks_run):
    cases = [{"answer": [[k, "b"], ["c", "d"]], "feedback": "No."} for k in ("p", "q")]
    response, answer = [["secret", "b"], ["c", "d"]], [["a", "b"], ["c", "d"]]
    submit(queue, {"response": response, "answer": answer, "params": {"cases": cases}})
    until(lambda: "grader.merge" in tasks_run())
    assert [name.removeprefix("grader.") for name in tasks_run()] == [
        *["evaluate", *["compare_cells"] * 4, "assemble", *["evaluate_case"] * 2, "merge"]
    ]


@pytest.mark.parametrize(("cells", "subtasks"), [(["x"] * 50, 1), (range(32), 32), (range(64), 32)])
def test_repeats_are_compared_once_and_large_arrays_are_packed(queue, tasks_run, cells, subtasks):
    submit(queue, {"response": list(cells), "answer": list(cells)})
    until(lambda: "grader.assemble" in tasks_run())
    assert Counter(tasks_run())["grader.compare_cells"] == subtasks


@pytest.mark.parametrize("own_numbers", [False, True])
def test_a_cohort_gets_every_verdict_right(queue, tmp_path, own_numbers):
    requests, expected = zip(*cohort(3000, own_numbers, seed=7), strict=True)
    run = queue.run("batch", write_lines(tmp_path / "in.jsonl", requests), "-o", tmp_path / "out")
    assert run.returncode == 0, run.stderr
    lines = read_lines(tmp_path / "out")
    assert [
        {
            "id": line["id"],
            "is_correct": line["result"]["is_correct"],
            "cells": [
                [c["is_correct"] for c in row] for row in line["result"]["detailed_feedback"]
            ],
            "matched_case": line["result"].get("matched_case"),
        }
        for line in lines
    ] == list(expected)
    assert lines[:200] == [{"id": r["id"], **library_reply(r)} for r in requests[:200]]


def test_a_slow_pack_is_carried_on_by_later_tasks(queue, tmp_path):
    requests = [
        {"response": f"tan(atan(x)+atan(y))+{k}", "answer": f"(x+y)/(1-x*y)+{k}"} for k in range(4)
    ]
    queue.run("batch", write_lines(tmp_path / "in.jsonl", requests), "-o", tmp_path / "out")
    assert [line["result"]["is_correct"] for line in read_lines(tmp_path / "out")] == [True] * 4


def test_every_key_expires(queue):
    submit(
        queue,
        {"response": "y", "answer": "x", "params": {"cases": [{"answer": "y", "feedback": ""}]}},
    )

    def lasting():
        keys = [key for key in queue.client.keys() if b"_kombu." not in key]  # noqa: SIM118
        return [key for key in keys if queue.client.ttl(key) == -1]

    assert until(lambda: not lasting())
    assert not queue.client.keys("grader:work:*")


def test_each_search_for_mistakes_is_started_once(queue, monkeypatch):
    started = []
    start = Dispatcher.start

    def noted(dispatcher, ticket, *arguments):
        started.append(ticket.job)
        start(dispatcher, ticket, *arguments)

    monkeypatch.setattr(Dispatcher, "start", noted)
    wrong = Wrong({"response": "y", "answer": "x", "params": {}}, 2)
    results = list(Feeder(queue.dispatcher, "bulk").search([as_payload([wrong], 2, False)] * 6))
    assert len(results) == 6 and all(results)
    assert list(Counter(started).values()) == [1] * 6
