"""One submission, receiver, connection or batch never holds up the others."""

import json
import socket
from contextlib import ExitStack
from pathlib import Path

import pytest
import redis
import requests

from tasks.queue.dispatch import Dispatcher
from tasks.settings import Settings
from tasks.store.connection import trouble
from tasks.store.jobs import SUBMISSION
from tests.conftest import library_reply
from tests.rig import (
    GRADER,
    SECRET,
    Dripper,
    Receiver,
    Rig,
    free_port,
    pause_tree,
    read_lines,
    until,
    write_lines,
)

PLAIN = {"response": ["x + x"], "answer": ["2*x"]}
SLOW = "sum(sum(binomial(k*{},j*x),(j,1,200)),(k,1,200))"
POISON = Path(__file__).with_name("poison")


@pytest.fixture(scope="module")
def rig():
    with Receiver() as receiver, Dripper() as dripper:
        hosts = {"callback_hosts": f"{receiver.host},{dripper.host}", "webhook_secret": SECRET}
        with Rig(PYTHONPATH=POISON, stall_seconds=2, **hosts) as rig:
            rig.start_worker()
            rig.start_service()
            rig.receiver, rig.dripping = receiver, dripper.url
            rig.idle = [socket.create_connection(("127.0.0.1", rig.port), 100) for _ in range(3)]
            rig.idle[1].sendall(b"POST /v1/jobs HTTP/1.1\r\nHost:")
            rig.idle[2].sendall(b"POST /v1/jobs HTTP/1.1\r\nHost: a\r\nContent-Length: 9\r\n\r\n{")
            yield rig


def submit(rig, body):
    return rig.http + requests.post(f"{rig.http}/v1/jobs", json=body).headers["Location"]


def job(address, wait=0):
    return requests.get(address, params={"wait": wait}).json()


def test_a_dripping_receiver_gets_a_share_and_a_deadline(rig):
    def tries():
        return sum(job(each)["deliveries"]["webhook"]["attempts"] for each in dripping)

    dripping = [submit(rig, PLAIN | {"callback_url": rig.dripping}) for _ in range(24)]
    submit(rig, PLAIN | {"callback_url": rig.receiver.url})
    until(lambda: rig.receiver.received)
    assert tries() < 16
    until(tries)


def test_a_plain_submission_overtakes_slow_ones(rig):
    params = {"strict_syntax": False, "elementary_functions": True}
    slow = [{"response": SLOW.format(999 - k), "answer": "x", "params": params} for k in range(8)]
    waiting = [submit(rig, body) for body in slow]
    assert job(submit(rig, PLAIN), 60)["result"]["is_correct"]
    assert sum(job(each)["status"] == "done" for each in waiting) < 6
    for key in rig.client.zrange("grader:open:slow", 0, -1):
        rig.client.delete(b"grader:job:" + key)


def test_a_huge_or_fatal_row_spoils_no_neighbour(rig, tmp_path):
    cases = [{"answer": [str(k)] * 95, "feedback": ""} for k in range(200)]
    huge = {"response": ["x" * 19000] * 95, "answer": ["x"] * 95, "params": {"cases": cases}}
    rows = [PLAIN, huge, {"response": "crash when planned", "answer": "x"}, PLAIN]
    rig.run(
        "batch", write_lines(tmp_path / "in.jsonl", rows), "-o", tmp_path / "out", stall_seconds=30
    )
    first, second, third, last = read_lines(tmp_path / "out")
    assert first["result"] == last["result"] == library_reply(PLAIN)["result"]
    assert "result" in second and third["error"]["code"] == "internal_error"


def test_a_paused_worker_gives_the_same_verdict(rig):
    note = rig.folder / "note"
    address = submit(rig, {"response": f"hold {note}", "answer": "x"})
    until(lambda: note.exists() and note.read_text())
    note.with_suffix(".done").touch()
    pause_tree(rig.worker, 17)
    note.unlink()
    assert job(address, 60)["result"]["is_correct"]


def test_connections_with_no_whole_request_are_closed(rig):
    for connection in rig.idle:
        with connection:
            assert connection.recv(100) == b""


@pytest.mark.long
def test_a_batch_that_cannot_fit_is_refused_and_a_lost_one_breaks_its_stream(real_redis):
    grid = [["2x"] * 3] * 3
    rows = [
        json.dumps({"id": k, "response": grid, "answer": [["x"] * 3] * 3}) for k in range(12_000)
    ]
    with Rig() as rig:
        rig.client.config_set("maxmemory", 16_000_000)
        rig.start_service()
        batches = f"{rig.http}/v1/batches"
        assert requests.post(batches, "\n".join(rows)).status_code == 429
        accepted = []
        while (reply := requests.post(batches, "\n".join(rows[:500]))).ok:
            accepted.append(f"{rig.http}{reply.headers['Location']}/results")
        live = submit(rig, PLAIN)
        with requests.get(lost := accepted.pop(), stream=True) as stream:
            assert requests.delete(lost).status_code == 204
            with pytest.raises(requests.exceptions.ChunkedEncodingError):
                list(stream.iter_lines())
        rig.start_worker("live", "bulk")
        assert {requests.get(each).text.count('"result"') for each in accepted} == {500}
        assert job(live, 60)["result"]["is_correct"]
        assert not rig.client.exists("grader:room:batches")


@pytest.mark.long
def test_a_second_service_is_refused_and_one_without_its_workers_exits(real_redis, tmp_path):
    with ExitStack() as stack:
        rig, port = stack.enter_context(Rig()), free_port()
        service = rig.start(GRADER, "serve", "--port", port, "--data-dir", tmp_path, redis_url="")
        until(lambda: requests.get(f"http://127.0.0.1:{port}/health").ok)
        second = rig.run("serve", "--port", 0, "--data-dir", tmp_path, redis_url="")
        assert "Another service" in second.stderr
        service.children()[0].kill()
        assert service.wait(60) == 2


def test_a_full_disk_is_named():
    said = "MISCONF Errors writing to the AOF file: No space left on device"
    assert "disk" in trouble(redis.ResponseError(said))


@pytest.mark.long
def test_spawned_workers_and_a_url_with_a_query_keep_to_their_own_keys(real_redis):
    with Rig(PYTHONPATH=Path(__file__).with_name("spawn")) as rig:
        rig.settings["redis_url"] += "?db=0&socket_timeout=20"
        rig.start_worker("live")
        assert json.loads(rig.run("eval", stdin=json.dumps(PLAIN)).stdout)["result"]["is_correct"]
        assert all(key.startswith(b"grader:") for key in rig.client.scan_iter())


def test_slow_work_leaves_the_live_queue_before_the_slow_worker_has_started(real_redis):
    with Rig(PYTHONPATH=Path(__file__).with_name("late_slow_worker")) as rig:
        rig.start_worker("live", wait=False)
        body = {"response": SLOW.format(999), "answer": "x", "params": {"strict_syntax": False}}
        payload = {"kind": SUBMISSION, "payload": json.dumps(body).encode()}
        Dispatcher.to(rig.url, Settings()).submit("slow-job", "live", payload)
        assert until(lambda: rig.client.zrange("grader:open:slow", 0, -1)) == [b"slow-job"]
