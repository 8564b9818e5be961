import json
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from standardwebhooks import Webhook

from tasks.delivery.retries import gap
from tasks.outbound import is_allowed
from tests.rig import SECRET, until

RIGHT = {"response": ["x", "1"], "answer": ["x", "1"]}
HALF = {"response": ["x", "("], "answer": ["x", "1"], "params": {"partial_credit": True}}


def settled(api, job, channel):
    def state():
        found = api.get(f"/v1/jobs/{job}").json()["deliveries"][channel]
        return found if found["status"] != "pending" else None

    return until(state)


def with_callback(served, api, path, *statuses, headers=None):
    replies = list(statuses)
    served.receiver.answer = lambda *_: (replies.pop(0) if replies else 200, headers or {}, b"")
    return api.post("/v1/jobs", json=RIGHT | {"callback_url": served.receiver.url + path}).json()[
        "id"
    ]


def test_a_webhook_is_signed_and_retried_under_one_id(served, api):
    job = with_callback(served, api, "/flaky", 500)
    assert settled(api, job, "webhook")["attempts"] == 2
    received = served.receiver.at("/flaky")
    assert len({(headers["webhook-id"], body) for _, headers, body in received}) == 1
    event = Webhook(SECRET).verify(received[1][2], received[1][1])
    stored = api.get(f"/v1/jobs/{job}").json()
    assert event["data"] == {key: stored[key] for key in ("id", "status", "result")}


def test_a_redirect_is_not_followed_and_a_failure_can_be_replayed(served, api):
    job = with_callback(served, api, "/moved", *[307] * 9, headers={"location": "/elsewhere"})
    assert settled(api, job, "webhook")["status"] == "failed"
    assert not served.receiver.at("/elsewhere")
    assert job in [delivery["job"] for delivery in api.get("/v1/deliveries/failed").json()]
    served.receiver.answer = lambda *_: (204, {}, b"")
    assert api.post(f"/v1/jobs/{job}/replay").status_code == 202
    assert settled(api, job, "webhook")["status"] == "delivered"
    assert job not in api.get("/v1/deliveries/failed").text


def test_gone_fails_at_once_and_the_command_replays_it(served, api):
    job = with_callback(served, api, "/gone", 410)
    assert settled(api, job, "webhook")["attempts"] == 1
    assert job in served.run("deliveries").stdout
    served.run("deliveries", "--replay", job)
    assert settled(api, job, "webhook")["status"] == "delivered"


def test_a_slow_lms_does_not_hold_up_marking(served, api):
    released = threading.Event()
    served.receiver.answer = lambda *_: (200 if released.wait(60) else 500, {}, b"")
    for _ in range(20):
        api.post("/v1/jobs", json=RIGHT | {"callback_url": f"{served.receiver.url}/slow"})
    until(lambda: len(served.receiver.at("/slow")) >= 16)
    assert api.post("/", json=RIGHT).json()["result"]["is_correct"]
    released.set()
    until(lambda: len(served.receiver.at("/slow")) >= 20)


def test_gaps_grow_and_honour_retry_after():
    assert gap(1, 0) < gap(2, 0) < gap(6, 0) < gap(50, 0) == 4 * 3600
    assert gap(1, 120) == 120


@pytest.mark.parametrize(
    ("url", "allowed"),
    [
        ("https://lms.example/hook?a=1", True),
        ("http://LMS.example:8080/", True),
        ("https://other.example/", True),
        ("http://other.example/", False),
        ("https://lms.example.evil.example/", False),
        ("https://lms.example@evil.example/", False),
        ("https://evil.example\\@lms.example/", False),
        ("https://evil.example#@lms.example/", False),
        ("ftp://lms.example/", False),
        ("https://lms.example/\r\nx: y", False),
        ("https://", False),
    ],
)
def test_only_listed_hosts_are_allowed(url, allowed):
    assert is_allowed(url, ["lms.example", " other.example:443"]) is allowed
    assert not is_allowed(url, [""])


def lti(served, kind, user):
    line_item = f"{served.platforms[kind].url}/items/7/lineitem?type_id=3"
    return {"platform": kind, "line_item": line_item, "user_id": user, "score_maximum": 4}


def test_other_hosts_are_refused_at_submission(served, api):
    target = lti(served, "moodle", "1")
    for extra in (
        {"callback_url": served.platforms["moodle"].url},
        {"lti": target | {"platform": "canvas"}},
        {"lti": target | {"platform": "unknown"}},
    ):
        assert api.post("/v1/jobs", json=RIGHT | extra).status_code == 422


@pytest.fixture(params=["moodle", "canvas"])
def platform(request, served, api):
    def passed_back(body, user):
        job = api.post("/v1/jobs", json=body | {"lti": lti(served, request.param, user)}).json()
        return settled(api, job["id"], "lti")

    served.platforms[request.param].passed_back = passed_back
    return served.platforms[request.param]


def test_a_score_and_an_immediate_regrade(platform):
    platform.passed_back(RIGHT, "ada")
    tokens = len(platform.at("/token"))
    assert platform.passed_back(HALF, "ada")["status"] == "delivered"
    score = platform.grades["ada"]
    assert (score["scoreGiven"], score["scoreMaximum"], score["gradingProgress"]) == (
        2,
        4,
        "FullyGraded",
    )
    assert score["comment"].startswith("Entry 2")
    assert ("new_submission" in json.dumps(score)) is (platform.kind == "canvas")
    assert len(platform.at("/token")) == tokens


def test_nothing_is_posted_without_a_mark(platform):
    undecided = {"response": "sin(x+exp(-10**9))", "answer": "sin(x)"}
    for body in (undecided, RIGHT | {"answer": "x"}):
        assert platform.passed_back(body, "ben")["status"] == "skipped"
    assert "ben" not in platform.grades


def test_a_refusal_fails_with_its_reason(platform):
    state = platform.passed_back(RIGHT, "stranger")
    assert (state["status"], state["attempts"]) == ("failed", 1)
    assert state["detail"].endswith(("Incorrect score received", "No user"))


def test_a_retried_score_never_replaces_a_newer_one(platform):
    platform.interruptions.append((503, {"Retry-After": "3"}, b""))
    with ThreadPoolExecutor() as pool:
        older = pool.submit(platform.passed_back, HALF, "cy")
        until(lambda: not platform.interruptions)
        assert platform.passed_back(RIGHT, "cy")["status"] == "delivered"
        assert older.result()["status"] in ("skipped", "delivered")
    assert platform.grades["cy"]["scoreGiven"] == 4


def test_throttling_and_a_revoked_token_are_retried_with_a_new_timestamp(platform):
    platform.passed_back(RIGHT, "warm-up")
    if platform.kind == "canvas":
        platform.interruptions.append((403, {}, b"403 Forbidden (Rate Limit Exceeded)"))
    else:
        platform.tokens.clear()
    assert platform.passed_back(RIGHT, "dev")["attempts"] == 2
    assert len({body for _, _, body in platform.received if b'"dev"' in body}) == 2
