import json
import socket
from concurrent.futures import ThreadPoolExecutor

import jsonschema
import pytest
import requests
import yaml
from prometheus_client.parser import text_string_to_metric_families

from benchmarks.make_cohort import cohort
from tests.conftest import library_reply
from tests.rig import Rig, until
from tests.tasks.conftest import KEY, Client

REQUEST = {"response": ["a", "b + 2*c"], "answer": ["a", "c + b"]}
MUED = {
    "submission": {"type": "MATH", "content": {"expression": [["x", "2"]]}},
    "task": {"referenceSolution": {"expression": [["x", "1"]]}},
    "configuration": {"params": {"partial_credit": True}},
}


@pytest.mark.parametrize("command", [None, "eval", "EVAL", "grade"])
def test_shimmy_eval(api, command):
    reply = api.post("/", json=REQUEST, headers={"command": command})
    assert reply.json() == {"command": "eval", **library_reply(REQUEST)}


def test_shimmys_other_commands(api):
    def run(command, body):
        return api.post("/", json=body, headers={"command": command})

    assert (
        run("preview", {"response": "x/2"}).json()["result"]["preview"]["latex"] == r"\frac{x}{2}"
    )
    assert run("healthcheck", {}).json()["result"]["tests_passed"] is True
    assert run("docs", None).text.startswith("# ")
    assert run("nonsense", {}).status_code == 400
    assert api.get("/").status_code == 405


@pytest.mark.parametrize(
    ("body", "status"),
    [
        (b"{", 400),
        (b"\xff\xfe\x00", 400),
        (b"[" * 500_000, 400),
        (b'{"answer": "x", "response": ' + b"[" * 500 + b"]" * 500 + b"}", 422),
        (b"[]", 422),
        (b'{"response": null, "answer": "x"}', 422),
        (b'{"response": "x", "answer": "x", "extra": 1}', 422),
        (b'{"response": "x", "answer": "x", "params": 1}', 422),
        (b" " * 2_100_000, 413),
    ],
    ids=range(9),
)
@pytest.mark.parametrize("path", ["/", "/v1/jobs"])
def test_a_callers_fault_is_a_4xx_with_a_message(api, path, body, status):
    reply = api.post(path, data=body)
    assert (reply.status_code, bool(reply.json()["error"]["message"])) == (status, True)


def test_an_oversized_body_is_refused_before_it_is_sent(served, api):
    headers = f"api-key: {KEY}\r\ncontent-length: 999999999"
    with socket.create_connection(("127.0.0.1", served.port)) as raw:
        raw.sendall(f"POST / HTTP/1.1\r\nhost: x\r\n{headers}\r\n\r\n".encode())
        assert b" 413 " in raw.recv(100)
    assert api.post("/", data=(b" " * 100_000 for _ in range(22))).status_code == 413


def test_mued(api):
    reply = api.post("/evaluate", json=MUED, headers={"X-Request-Id": "r1"})
    assert (reply.headers["X-Request-Id"], reply.headers["X-Api-Version"]) == ("r1", "0.1.0")
    assert reply.json()[0]["awardedPoints"] == 0.5
    assert (
        api.post("/evaluate", json=MUED | {"configuration": None}).json()[0]["awardedPoints"] == 0
    )
    preview = {"submission": MUED["submission"], "preSubmissionFeedback": {"enabled": True}}
    assert (
        api.post("/evaluate", json=preview).json()[0]["preSubmissionFeedback"][0][0]["sympy"] == "x"
    )
    assert api.post("/evaluate", json=MUED | {"task": None}).json()["code"] == "VALIDATION_ERROR"
    refused = api.post("/evaluate", json=MUED, headers={"X-Api-Version": "9"})
    assert (refused.status_code, refused.json()["details"]["supportedVersions"]) == (406, ["0.1.0"])


def test_replies_fit_the_protocols_schemas(api, reference):
    folder = reference / "spec/schemas"
    for command, body in [
        ("eval", REQUEST),
        ("eval", REQUEST | {"answer": "("}),
        ("preview", {"response": [""]}),
        ("preview", {"response": "("}),
        ("healthcheck", {}),
    ]:
        schema = json.loads((folder / f"response/{command}.json").read_text())
        jsonschema.validate(api.post("/", json=body, headers={"command": command}).json(), schema)
    components = yaml.safe_load((folder / "openapi-v0_1_0.yml").read_text())["components"]
    for name, body in [
        ("Feedback", api.post("/evaluate", json=MUED).json()[0]),
        ("ErrorResponse", api.post("/evaluate", json={}).json()),
        ("EvaluateHealthResponse", api.get("/evaluate/health").json()),
    ]:
        jsonschema.validate(
            body, {"$ref": f"#/components/schemas/{name}", "components": components}
        )


def test_a_job(api):
    accepted = api.post("/v1/jobs", json=REQUEST)
    assert (accepted.status_code, set(accepted.json())) == (202, {"id", "status"})
    job = api.get(accepted.headers["Location"], params={"wait": 60}).json()
    assert job == {"id": accepted.json()["id"], "status": "done", **library_reply(REQUEST)}


def test_a_job_that_cannot_be_marked_fails(api):
    where = api.post("/v1/jobs", json=REQUEST | {"answer": "x"}).headers["Location"]
    job = api.get(where, params={"wait": 60}).json()
    assert (job["status"], job["error"]["code"]) == ("failed", "shape_mismatch")


def test_an_unknown_job_is_never_pending(api):
    for path in ("/v1/jobs/x", f"/v1/jobs/{'0' * 32}?wait=60", f"/v1/batches/{'0' * 32}/results"):
        assert api.get(path).status_code == 404


def test_idempotency(served):
    def submit(body):
        return Client(served.http).post("/v1/jobs", json=body, headers={"Idempotency-Key": "k"})

    reordered = dict(reversed(REQUEST.items()))
    with ThreadPoolExecutor(8) as pool:
        assert (
            len({reply.json()["id"] for reply in pool.map(submit, [REQUEST, reordered] * 4)}) == 1
        )
    assert submit(REQUEST | {"response": "other"}).status_code == 409


def as_lines(requests):
    return "\n".join(map(json.dumps, requests))


def test_a_batch(api):
    sent = [request for request, _ in cohort(5500, False, seed=2)]
    accepted = api.post("/v1/batches", data=as_lines(sent) + "\r\n\n{oops")
    where = accepted.headers["Location"]
    *lines, bad = map(json.loads, api.get(f"{where}/results").text.splitlines())
    assert lines == [{"id": request["id"], **library_reply(request)} for request in sent]
    assert (bad["id"], bad["error"]["code"]) == (5502, "invalid_json")
    assert api.get(where).json() == accepted.json() | {
        "status": "done",
        "marked": 5501,
        "errors": 1,
    }


def test_the_key_guards_all_but_the_open_routes(served):
    document = requests.get(f"{served.http}/openapi.json").json()
    unguarded = set()
    for path, operations in document["paths"].items():
        for method, operation in operations.items():
            reply = requests.request(method, served.http + path, headers={"api-key": "wrong"})
            assert str(reply.status_code) in operation["responses"]
            if reply.status_code not in (401, 403):
                unguarded.add(path)
    assert unguarded == {"/health", "/evaluate/health", "/.well-known/jwks.json"}
    assert requests.get(f"{served.http}/metrics", headers={"Authorization": f"Bearer {KEY}"}).ok


def test_metrics_status_and_logs(served, api):
    def metrics():
        families = text_string_to_metric_families(api.get("/metrics").text)
        return {(s.name, *s.labels.values()): s.value for f in families for s in f.samples}

    before = metrics()
    job = api.post("/v1/jobs", json={"response": "studentswork", "answer": "x"}).json()["id"]
    api.get(f"/v1/jobs/{job}?wait=60")
    after = metrics()
    for key in [("grader_submissions_total", "incorrect"), ("grader_job_seconds_count", "live")]:
        assert after[key] == before[key] + 1
    assert after["grader_workers", "bulk"] == 1
    assert len(json.loads(served.run("status", "--json").stdout)["workers"]) == 4
    assert "Failed deliveries" in served.run("status", "--healthy").stdout
    until(lambda: served.log.read_text().count(f'"job": "{job}"') == 2)
    assert "studentswork" not in served.log.read_text() and KEY not in served.log.read_text()


def test_with_no_workers_a_full_queue_and_then_no_redis():
    with Rig(max_queued=2, retention_days=1) as rig, Client(rig.http) as api:
        rig.start_service()
        assert api.get("/evaluate/health").status_code == 503
        assert api.post("/", json=REQUEST).status_code == 503
        where = api.post("/v1/batches", data=as_lines([REQUEST] * 3)).headers["Location"]
        assert api.delete(where).json()["status"] == "cancelled"
        assert api.get(f"{where}/results").text.count('"cancelled"') == 3
        replies = [api.post("/v1/jobs", json=REQUEST) for _ in range(3)]
        assert [reply.status_code for reply in replies] == [202, 202, 429]
        assert api.get(replies[0].headers["Location"] + "?wait=0.1").json()["status"] == "queued"
        lasting = {key for key in rig.client.scan_iter() if not 0 < rig.client.ttl(key) <= 86_400}
        assert all(key.startswith(b"grader:celery:_kombu.binding") for key in lasting)
        rig.redis.kill()
        rig.redis.wait()
        down = api.post("/v1/jobs", json=REQUEST)
        assert down.status_code == 503
        assert down.headers["Retry-After"] == replies[2].headers["Retry-After"] == "5"
        assert api.get("/health").json() == {"status": "ok"}
