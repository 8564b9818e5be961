import json
import os
import pty
import resource
import signal
import stat
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from benchmarks.make_cohort import cohort
from tests.rig import GRADER, ROOT, Rig, environment, grader, read_lines, until, write_lines

REQUEST = {"response": ["a", "b + c"], "answer": ["a", "c + b"]}


def test_version_and_an_example_in_every_help():
    assert grader("--version").stdout.startswith("grader 1.")
    for command in ("eval", "batch", "check", "serve", "worker", "status", "deliveries", "flower"):
        assert f"grader {command}" in grader(command, "--help").stdout.partition("Example")[2]


def test_eval(queue):
    run = queue.run("eval", stdin="\ufeff" + json.dumps(REQUEST))
    right = {"is_correct": True, "level": "1"}
    result = {"is_correct": True, "detailed_feedback": [right, right]}
    assert (run.returncode, json.loads(run.stdout)) == (0, {"command": "eval", "result": result})


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("{", "invalid_json"),
        ("[" * 100_000, "limit_exceeded"),
        ('{"response": 1}', "invalid_request"),
    ],
    ids=["broken", "deep", "incomplete"],
)
def test_eval_of_a_bad_request(queue, text, code):
    run = queue.run("eval", "-", stdin=text)
    assert (run.returncode, json.loads(run.stdout)["error"]["code"]) == (1, code)


def test_eval_tries_a_response_on_a_question(queue):
    run = queue.run(
        "eval",
        "--question",
        ROOT / "examples/jacobian.toml",
        "--response",
        "[[2xy, x^2], [sin x, .5]]",
    )
    assert json.loads(run.stdout)["result"]["matched_case"] == 0


def test_a_bad_line_never_stops_the_others(queue, tmp_path):
    good = json.dumps(REQUEST).encode()
    lines = [
        good,
        b"{oops",
        b"",
        b"[1]",
        b'{"id": "007", "response": "\\ud800", "answer": "x"}',
        b"\xff",
        good,
    ]
    (tmp_path / "in.jsonl").write_bytes(b"\r\n".join(lines))
    run = queue.run("batch", tmp_path / "in.jsonl", "-o", tmp_path / "out.jsonl")
    found = [(line.pop("id"), *line) for line in read_lines(tmp_path / "out.jsonl")]
    assert found == [
        (1, "result"),
        (2, "error"),
        (4, "error"),
        ("007", "result"),
        (6, "error"),
        (7, "result"),
    ]
    assert (run.returncode, run.stdout) == (1, "")
    assert "2 correct, 1 incorrect, 3 in error" in run.stderr
    assert sorted(os.listdir(tmp_path)) == ["in.jsonl", "out.jsonl"]


def test_batch_as_a_filter(queue):
    assert json.loads(queue.run("batch", "-", stdin=json.dumps(REQUEST)).stdout)["id"] == 1


def test_what_cannot_run_exits_with_2_and_says_why(tmp_path):
    source = write_lines(tmp_path / "in.jsonl", [REQUEST])
    (tmp_path / "link").symlink_to(source)
    with Rig() as idle:
        for arguments, settings, cause in [
            (["batch", tmp_path / "none"], {}, "No such file"),
            (["batch", source, "-o", tmp_path / "link"], {}, "is an input"),
            (["batch", source, "--gradebook", tmp_path / "marks.xlsx"], {}, "Name it marks.csv"),
            (["batch", source, "-o", tmp_path / "no/out"], {}, "folder"),
            (["batch", source, "--never-lower"], {}, "needs --before"),
            (["batch", source], {"redis_url": f"unix://{tmp_path}/none.sock"}, "Redis at"),
            (["batch", source], {"redis_url": "http://localhost"}, "GRADER_REDIS_URL"),
            (["batch", source], {"redis_url": idle.url}, "No worker is listening"),
            (["worker"], {}, "GRADER_REDIS_URL"),
            (["serve", "--host", "0.0.0.0"], {}, "GRADER_API_KEY"),
            (["flower", "--host", "0.0.0.0"], {}, "GRADER_FLOWER_LOGIN"),
        ]:
            run = grader(*arguments, **settings)
            assert (run.returncode, cause in run.stderr, "Traceback" in run.stderr) == (
                2,
                True,
                False,
            ), run.stderr
    assert read_lines(source) == [REQUEST]


@pytest.fixture(scope="module")
def long_input(tmp_path_factory):
    requests = [request for request, _ in cohort(4000, True, seed=3)]
    return write_lines(tmp_path_factory.mktemp("long") / "in.jsonl", requests)


def start_batch(source, output, **options):
    env = environment(**options.pop("settings"))
    return psutil.Popen(
        [GRADER, "batch", source, "-o", output],
        env=env,
        stderr=subprocess.PIPE,
        text=True,
        **options,
    )


def has_rows(output):
    return lambda: any(p.read_bytes().count(b"\n") > 1 for p in output.parent.glob("*.partial"))


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
@pytest.mark.long
def test_a_private_queue_is_private_and_is_removed(long_input, tmp_path, how):
    with tempfile.TemporaryDirectory(dir="/tmp") as temporary:
        stray = {"TMPDIR": temporary, "CELERY_BROKER_URL": f"redis+socket://{temporary}/none"}
        process = start_batch(long_input, tmp_path / "out", settings=stray)
        until(has_rows(tmp_path / "out"))
        family = process.children(recursive=True)
        (socket,) = Path(temporary).glob("*/redis.sock")
        assert stat.S_IMODE(socket.parent.stat().st_mode) == 0o700
        for member in family:
            # One that only helped to start the others may have ended.
            with suppress(psutil.NoSuchProcess):
                assert not member.net_connections("inet")
        process.send_signal(how)
        assert "Traceback" not in process.communicate()[1]
        until(
            lambda: not any(m.is_running() and m.status() != psutil.STATUS_ZOMBIE for m in family)
        )
        assert os.listdir(temporary) == []


@pytest.mark.parametrize("fault", ["kill", "full disk"])
def test_a_run_carries_on_where_it_stopped(queue, long_input, tmp_path, fault):
    output = tmp_path / "out"
    output.write_text("finished earlier\n")
    if fault == "kill":
        process = start_batch(long_input, output, settings=queue.settings)
        until(has_rows(output))
        process.kill()
        process.communicate()
    else:
        cap = (resource.RLIMIT_FSIZE, (100_001, 100_001))
        process = start_batch(
            long_input, output, settings=queue.settings, preexec_fn=lambda: resource.setrlimit(*cap)
        )
        assert "Make room" in process.communicate()[1]
    assert output.read_text() == "finished earlier\n"
    assert "Carrying on after" in queue.run("batch", long_input, "-o", output).stderr
    assert [line["id"] for line in read_lines(output)] == [r["id"] for r in read_lines(long_input)]
    for key in queue.client.keys("grader:job:*"):
        queue.dispatcher.jobs.forget(key.decode().rpartition(":")[2])


def test_a_run_starts_afresh_if_the_input_changed(queue, tmp_path):
    stale = [{"format": 1, "unfinished": "another input"}, {"id": 1, "skipped": "stale"}]
    write_lines(tmp_path / "out.partial", stale)
    queue.run("batch", write_lines(tmp_path / "in.jsonl", [REQUEST]), "-o", tmp_path / "out")
    assert [line["result"]["is_correct"] for line in read_lines(tmp_path / "out")] == [True]


def test_a_terminal_gets_a_progress_bar(queue, tmp_path):
    ours, theirs = pty.openpty()
    source = write_lines(tmp_path / "in.jsonl", [REQUEST])
    env = environment(**queue.settings, TERM="xterm")
    subprocess.run([GRADER, "batch", source, "-o", tmp_path / "out"], stderr=theirs, env=env)
    shown = os.read(ours, 65536).decode()
    assert "━" in shown and "/s" in shown


def test_without_redis_it_falls_back_on_fakeredis(tmp_path):
    source = write_lines(tmp_path / "in.jsonl", [r for r, _ in cohort(900, False, seed=1)])
    run = grader("batch", source, PATH=str(tmp_path))
    assert (run.returncode, len(run.stdout.splitlines())) == (0, 900), run.stderr
    assert "install redis-server" in run.stderr
