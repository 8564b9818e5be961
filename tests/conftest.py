import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, Phase, settings

import grader
from grader.syntax import jsonio
from tasks.queue.dispatch import Dispatcher
from tasks.queue.feeder import Feeder
from tasks.settings import Settings
from tasks.workers.private_host import redis_program
from tests.rig import ROOT, Rig

settings.register_profile(
    "seeded",
    derandomize=True,
    phases=[Phase.generate],
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items):
    # The library's files are short, so they go last and fill the gaps beside the long ones.
    items.sort(key=lambda item: item.path.is_relative_to(ROOT / "tests/grader"))


def pytest_itemcollected(item):
    through_queue = getattr(item, "callspec", None) and "queue" in item.callspec.params.values()
    in_process = item.path.is_relative_to(ROOT / "tests/grader") or item.path.name in (
        "test_policy.py",
        "test_timing.py",
        "test_views.py",
    )
    if through_queue or not in_process or "queue" in item.fixturenames:
        item.add_marker("processes")


def missing(what):
    """Skip for want of a service or program, which CI must have."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}")


@pytest.fixture(scope="session")
def real_redis():
    if redis_program() is None:
        missing("redis-server or valkey-server")


@pytest.fixture(scope="session")
def reference():
    """Other projects' test cases and schemas, which may not be copied into this one."""
    folder = Path(os.environ.get("REFERENCE_DATA") or ROOT.parent / "shared")
    if not (folder / "conformance").is_dir():
        pytest.skip("needs third-party reference data; set REFERENCE_DATA")
    return folder


@pytest.fixture(scope="session")
def queue():
    with Rig() as rig:
        rig.start_worker("live", "bulk")
        rig.dispatcher = Dispatcher.to(rig.url, Settings())
        yield rig


def library_reply(request):
    try:
        return {
            "result": grader.evaluate(request["response"], request["answer"], request.get("params"))
        }
    except grader.GraderError as error:
        return {"error": error.as_json()}


@pytest.fixture(params=["library", "queue"])
def mark(request):
    """Gives a request's reply, in process and through the queue."""

    def reply(response, answer, **params):
        body = {"response": response, "answer": answer, "params": params}
        if request.param == "library":
            return library_reply(body)
        feeder = Feeder(request.getfixturevalue("queue").dispatcher, "live")
        return jsonio.loads(feeder.mark_one(jsonio.dumps(body)))

    return reply
