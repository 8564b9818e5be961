"""A class that opens a quiz at once, and one that submits at once: python -m benchmarks.rush"""

import argparse
import json
import random
import re
import statistics
import time
import tomllib
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress
from http.client import HTTPConnection
from urllib.parse import urlencode, urlsplit

import psutil
import requests

from tests.rig import GRADER, ROOT, Postgres, free_port, until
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
SUBMITTING_EACH_SECOND, OPENING_EACH_SECOND = 100, 50
_MOST_CLIENTS = 1000
# In seconds, for the clients' threads to be made.
_HEAD_START = 3
# In seconds, from the last launch.
_NOTICE = 10
_LONE_SUBMISSIONS = 30
_FIELD = re.compile(r'<input[^>]* name="([^"]+)"[^>]* value="([^"]*)"')


def cells(a: int, b: int, rng: random.Random) -> tuple[list[str], int]:
    """A response, and its points."""
    right = [f"{a}y", f"x*{a}", "0", "0", f"{b}z^2", f"{2 * b}yz", f"{a}cos(x)", "0", "z+z"]
    wrong = rng.sample(range(9), rng.choice([0, 0, 1, 2]))
    given = [
        f"{text} + {rng.randint(1, 3)}" if k in wrong else text for k, text in enumerate(right)
    ]
    return given, 9 - len(wrong)


class Browser:
    """Far lighter than `requests`, since real students' browsers take none of the server's CPU."""

    def __init__(self, session: Session, service: str) -> None:
        self.host, self.base = urlsplit(service).netloc, urlsplit(session.base).path
        self.headers = {"Cookie": "; ".join(map("=".join, session.cookies.items()))}

    def ask(self, path: str, **form: str) -> str:
        """A page, or the address that a form leads to."""
        headers = self.headers | ({"X-Requested-With": "fetch"} if form else {})
        with closing(HTTPConnection(self.host)) as connection:
            connection.request(
                "POST" if form else "GET", self.base + path, urlencode(form), headers
            )
            reply = connection.getresponse()
            body = reply.read().decode()
        assert reply.status < 400, body
        if reply.status == 303:
            return self.ask(reply.headers["location"])
        return reply.headers["Go-To"] or body

    def result(self, attempt: str) -> str:
        while "Marking…" in (page := self.ask(attempt)):
            self.ask(f"marked?attempt={attempt.removeprefix('attempt-')}")
        return page


class Student:
    """With an open attempt, and a response ready to send."""

    def __init__(self, campus: Campus, link: str, name: str, services: Sequence[str]) -> None:
        self.name, rng = name, random.Random(name)
        self.browser = Browser(campus.enter(name, link=link), rng.choice(services))
        page = self.browser.ask("quiz")
        a, b = map(int, re.findall("<mn>([0-9]+)</mn>", page)[:2])
        given, self.points = cells(a, b, rng)
        self.form = dict(_FIELD.findall(page)) | {"has_no_slips": "yes"}
        self.form |= {f"cell.0.{n}": text for n, text in enumerate(given)}

    def submit(self) -> None:
        attempt = self.browser.ask("submit", **self.form)
        assert f"<b>{self.points} / 9</b>" in self.browser.result(attempt)


def waits(campus: Campus, students: Sequence[Student], each_second: float) -> tuple[float, ...]:
    """The medians, for the result and for the gradebook, and when the last result was shown."""
    started = time.time() + _HEAD_START
    times = [started + k / each_second for k in range(len(students))]

    def take(student: Student, due: float) -> float:
        time.sleep(max(0, due - time.time()))
        student.submit()
        return time.time()

    with ThreadPoolExecutor(min(len(students), _MOST_CLIENTS)) as pool:
        shown = list(pool.map(take, students, times))
    until(lambda: all(campus.school.grade(each.name) == each.points for each in students), 600)
    arrived = [campus.school.arrived[each.name] for each in students]
    result, gradebook = (
        statistics.median(end - due for end, due in zip(ends, times, strict=True))
        for ends in (shown, arrived)
    )
    return result, gradebook, max(shown) - started


def peak_megabytes(process: psutil.Process) -> int:
    """Of it and its children together."""
    total = 0
    for each in (process, *process.children(recursive=True)):
        with suppress(OSError), open(f"/proc/{each.pid}/status") as status:
            total += int(re.findall(r"VmHWM:\s*([0-9]+)", status.read())[0])
    return total // 1024


def submitting(campus: Campus, count: int, services: Sequence[str]) -> None:
    link, _ = campus.activity(QUIZ)
    names = [f"s{k}" for k in range(count + _LONE_SUBMISSIONS)]
    with ThreadPoolExecutor(16) as pool:
        students = list(pool.map(lambda name: Student(campus, link, name, services), names))
    result, gradebook, _ = waits(campus, students[count:], 4)
    print(f"One at a time: the median wait is {result:.3f} s, and {gradebook:.3f} s for its score.")
    result, gradebook, last = waits(campus, students[:count], SUBMITTING_EACH_SECOND)
    print(
        f"{count:,} students in {count / SUBMITTING_EACH_SECOND:g} s: the median wait is", end=" "
    )
    print(f"{result:.1f} s, and {gradebook:.1f} s for the gradebook.")
    print(f"The last result is shown at {last:.1f} s.")
    print(f"Peak MB: the service and its helpers {peak_megabytes(campus.service)},", end=" ")
    print(f"Redis {peak_megabytes(campus.redis)}.", flush=True)


def five_problems() -> str:
    """The calculus sheet, and the first problem of the linear algebra one."""
    sheet, other = (
        tomllib.loads((ROOT / f"examples/{name}.toml").read_text())
        for name in ("calculus", "linear-algebra")
    )
    fifth = other["problems"][0]
    fifth["params"] = other.get("params", {}) | fifth.get("params", {})
    sheet["problems"].append(fifth)
    return json.dumps(sheet)


def opening(campus: Campus, count: int, is_just_published: bool) -> None:
    """They have launched. Each opens the quiz, and types three things, two seconds apart."""
    link, teacher = campus.activity(five_problems())
    with ThreadPoolExecutor(16) as pool:
        sessions = list(pool.map(lambda k: campus.enter(f"o{k}", link=link), range(count)))
    if is_just_published:
        # Nothing that was dealt ahead is then of use.
        teacher.publish(five_problems().replace("Calculus", "Test"))
    else:
        time.sleep(_NOTICE)
    pages, readings = [], []
    started = time.time() + (0 if is_just_published else _HEAD_START)

    def take(k: int, session: Session) -> None:
        browser = Browser(session, campus.http)
        time.sleep(max(0, (due := started + k / OPENING_EACH_SECOND) - time.time()))
        form = dict(_FIELD.findall(browser.ask("quiz")))
        pages.append(time.time() - due)
        for field in [name for name in form if name.startswith("cell.")][:3]:
            time.sleep(2)
            asked = time.time()
            browser.ask("readings", attempt=form["attempt"], **{field: f"{k}x^2"})
            readings.append(time.time() - asked)

    with ThreadPoolExecutor(min(count, _MOST_CLIENTS)) as pool:
        list(pool.map(take, range(count), sessions))
    page, reading = (statistics.quantiles(each, n=20)[-1] for each in (pages, readings))
    print(f"{count:,} students open a quiz in {count / OPENING_EACH_SECOND:g} s:", end=" ")
    print(f"at the 95th percentile, a page takes {page:.2f} s and a reading {reading:.2f} s.")


def another_service(campus: Campus) -> str:
    campus.start(GRADER, "serve", "--port", port := free_port(), "--data-dir", campus.folder)
    until(lambda: requests.get(f"http://127.0.0.1:{port}/health").ok)
    return f"http://127.0.0.1:{port}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--students", type=int, default=500)
    parser.add_argument("--services", type=int, help="so many, on PostgreSQL")
    parser.add_argument("--only", choices=["submitting", "opening"])
    parser.add_argument("--just-published", action="store_true", help="for opening")
    given = parser.parse_args()
    with ExitStack() as stack:
        settings = {"database_url": stack.enter_context(Postgres()).url} if given.services else {}
        campus = stack.enter_context(Campus(**settings))
        campus.start_worker()
        campus.start_service()
        others = [another_service(campus) for _ in range((given.services or 1) - 1)]
        requests.get(campus.invitation()).raise_for_status()
        if given.only != "opening":
            submitting(campus, given.students, [campus.http, *others])
        if given.only != "submitting":
            opening(campus, given.students, given.just_published)


if __name__ == "__main__":
    main()
