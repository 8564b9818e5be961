"""`make chaos`: jobs with webhooks and a large batch, while processes are killed at random."""

import argparse
import json
import random
import time
from collections import Counter, defaultdict
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any

import psutil
import requests
from standardwebhooks import Webhook

from benchmarks.make_cohort import cohort
from tasks.store.jobs import open_key
from tests.conftest import library_reply
from tests.rig import GRADER, SECRET, Receiver, Rig, pool_children, read_lines, until, write_lines


def persistently(call: Callable[[], requests.Response]) -> requests.Response:
    """As a client should: repeat until the service has answered for itself."""
    for _ in range(600):
        with suppress(requests.RequestException):
            if (reply := call()).status_code not in (429, 503):
                reply.raise_for_status()
                return reply
        time.sleep(0.3)
    raise AssertionError("The service never came back.")


def kill_one(rig: Rig, victim: str, rng: random.Random) -> None:
    if victim in ("child", "worker"):
        found = until(
            lambda: pool_children(rig.worker) if victim == "child" else rig.worker.children()
        )
        with suppress(psutil.NoSuchProcess):
            rng.choice(found).kill()
        return
    process, restart = {
        "redis": (rig.redis, rig.start_redis),
        "service": (rig.service, rig.start_service),
        "supervisor": (rig.worker, lambda: rig.start_worker(wait=False)),
    }[victim]
    process.kill()
    process.wait()
    time.sleep(rng.uniform(0, 1))
    restart()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name, default in (("jobs", 2000), ("batch", 100_000), ("kills", 40), ("seed", 1)):
        parser.add_argument(f"--{name}", type=int, default=default)
    options = parser.parse_args()
    rng = random.Random(options.seed)
    singles = [request for request, _ in cohort(options.jobs, True, options.seed)]
    bulk = [request for request, _ in cohort(options.batch, False, options.seed)]
    victims = ["child", "child", "worker", "worker", "supervisor", "service", "redis", "redis"]
    victims = rng.sample((victims * options.kills)[: options.kills], options.kills)
    with Receiver() as receiver, Rig(webhook_secret=SECRET, callback_hosts=receiver.host) as rig:
        rig.start_worker()
        rig.start_service()
        started, verified = time.monotonic(), Webhook(SECRET)
        receiver.answer = lambda _, headers, body: (
            200 if verified.verify(body, headers) else 400,
            {},
            b"",
        )
        source = write_lines(rig.folder / "in.jsonl", bulk)
        upload = source.read_bytes()
        batch = persistently(lambda: requests.post(f"{rig.http}/v1/batches", upload)).json()["id"]
        # The command feeds its own batch, so it takes part too, with a fifth as many.
        part = write_lines(rig.folder / "part.jsonl", bulk[: len(bulk) // 5])
        command = rig.start(GRADER, "batch", part, "-o", rig.folder / "out.jsonl")

        def submit(request: dict[str, Any]) -> str:
            body = {key: request[key] for key in ("response", "answer", "params")}
            body["callback_url"], headers = receiver.url, {"Idempotency-Key": request["id"]}
            time.sleep(0.15)
            url = f"{rig.http}/v1/jobs"
            return persistently(
                lambda: requests.post(url, json=body, headers=headers, timeout=30)
            ).json()["id"]

        with ThreadPoolExecutor(2) as pool:
            accepted = pool.map(submit, singles)
            for victim in victims:
                time.sleep(rng.uniform(1, 6))
                kill_one(rig, victim, rng)
            last_kill = time.monotonic()
            jobs = list(accepted)
        indices = (open_key("live"), open_key("bulk"), "grader:deliveries")
        until(lambda: not rig.client.exists(*indices), seconds=900)
        assert command.wait(300) == 0
        finished = time.monotonic()

        events = defaultdict(list)
        for _, headers, body in receiver.received:
            data = json.loads(body)["data"]
            events[data["id"]].append((headers["webhook-id"], data))
        assert set(events) == set(jobs) and len(events) == len(singles)
        for job, request in zip(jobs, singles, strict=True):
            expected = {"id": job, "status": "done", **library_reply(request)}
            stored = requests.get(f"{rig.http}/v1/jobs/{job}").json()
            assert stored.pop("deliveries")["webhook"]["status"] == "delivered"
            assert stored == expected
            assert all(event == (events[job][0][0], expected) for event in events[job])
        expected_lines = [{"id": request["id"], **library_reply(request)} for request in bulk]
        streamed = requests.get(f"{rig.http}/v1/batches/{batch}/results").content.splitlines()
        assert list(map(json.loads, streamed)) == expected_lines
        assert read_lines(rig.folder / "out.jsonl") == expected_lines[: len(bulk) // 5]
        print(f"Kills: {dict(Counter(victims))}")
        print(f"{len(jobs):,} jobs and {len(bulk):,} batch rows equal the library's results,")
        print(f"as do the command's {len(bulk) // 5:,} rows.")
        print(f"{len(receiver.received):,} webhooks arrived, under one id for each job.")
        print(f"{rig.log.read_text().count('Overdue')} jobs or slices were driven again.")
        print(
            f"It took {finished - started:.0f} s; the last kill was at {last_kill - started:.0f} s."
        )


if __name__ == "__main__":
    main()
