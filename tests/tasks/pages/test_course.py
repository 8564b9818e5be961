"""Who gets in, the quiz's rules, and a record that survives faults."""

import time
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

import pytest
import requests
from cryptography.hazmat.primitives.asymmetric import rsa

from tasks.lti.launches import CLAIM
from tests.rig import kill_tree, until

QUIZ = 'answer = ["x + 7654", "y"]\npoints = 2\n[params]\npartial_credit = true\n'
RIGHT, HALF, WRONG = ("x + 7654", "y"), ("x", "y"), ("x", "x")


def test_an_invitation_works_once_and_for_its_lms(campus):
    assert requests.get(campus.used_invitation).status_code == 403
    invitation = campus.invitation()
    elsewhere = invitation.replace("localhost", "127.0.0.1")
    assert requests.get(elsewhere).status_code == 403
    assert requests.get(f"{invitation}%3Fissuer%3Dhttps://other.example").status_code == 403
    assert requests.get(invitation).ok


@pytest.mark.parametrize(
    "change",
    [
        {"iss": "https://other.example"},
        {"aud": "other"},
        {"aud": ["tool", "other"]},
        {"nonce": "other"},
        {"exp": 1},
        {"sub": None},
        {f"{CLAIM}version": "1.1"},
        {f"{CLAIM}roles": ["http://purl.imsglobal.org/vocab/lis/v2/institution/person#Instructor"]},
    ],
)
def test_a_wrong_launch_is_refused(campus, change):
    browser, state, claims = campus.login("ada", link="a")
    assert 400 <= campus.launch(browser, state, claims | change).status_code < 500


def test_a_launch_is_signed_used_once_and_in_its_own_browser(campus):
    browser, state, claims = campus.login("ada", link="a")
    assert (
        campus.launch(browser, state, claims, rsa.generate_private_key(65537, 2048)).status_code
        == 401
    )
    assert campus.launch(requests.Session(), state, claims).status_code == 401
    assert campus.launch(browser, state, claims).status_code == 303
    again = campus.launch(browser, state, claims)
    assert again.status_code == 401 and "open the activity again" in again.text
    assert "default-src 'self'" in again.headers["content-security-policy"]


@pytest.mark.parametrize("campus", ["sqlite"], indirect=True)
def test_a_session_is_for_one_person_role_and_activity(campus):
    link, teacher = campus.activity(QUIZ)
    ada, ben = (campus.enter(user, link=link) for user in ("ada", "ben"))
    seen = ada.ask("quiz").text + ada.ask("readings", **ada.filled(*HALF)).text
    seen += ada.result(ada.submit(*HALF))
    assert "7654" not in seen and "the-api-key" not in seen
    assert ben.ask("attempt-1").status_code == 404
    work = teacher.ask("class").text.partition('href="student-')[2].partition('"')[0]
    for path in (
        "class",
        "edit",
        "rules",
        "try",
        "review",
        "regrade",
        "history",
        "marks.csv",
        f"student-{work}",
    ):
        assert (ada.ask(path).status_code, teacher.ask(path).status_code) == (403, 200)
    for path in (
        "edit",
        "publish",
        "rules",
        *("edit-file", "edit-checks", "undo", "keep-test", "figure", "take"),
        *("start", "upload", "discard", "bring-back"),
        "try",
        "decide",
        "case",
        "regrade",
        "retry",
    ):
        assert ada.ask(path, action="save").status_code == 403
        assert requests.post(ada.base + path).status_code == 401
    _, other = campus.activity(QUIZ, course="c2")
    response = teacher.fields(f"student-{work}")["response"]
    assert other.ask(f"student-{work}").status_code == 404
    assert other.ask("decide", response=response, points=2).status_code == 404
    form = ben.filled(*HALF)
    assert ada.ask("draft", **form).status_code == 404
    assert 429 in {ben.ask("submit", **form).status_code for _ in range(40)}


@pytest.mark.parametrize("campus", ["sqlite"], indirect=True)
def test_a_bare_link_gets_a_column_and_keys_can_be_rotated(campus):
    link, _ = campus.activity(QUIZ, bare="yes")
    until(lambda: campus.school.columns)
    assert campus.command("lti", "rotate").returncode == 0
    campus.school.tokens.clear()
    campus.enter("eve", link=link, bare="yes").submit(*RIGHT)
    until(lambda: campus.school.grade("eve") == 2)
    assert [column["resourceLinkId"] for column in campus.school.columns] == [link]


def test_the_server_keeps_the_rules(campus):
    rules = 'attempts = 2\ncounts = "first"\nresults = "after_close"\ncloses = {}\n'
    link, teacher = campus.activity(rules.format("2999-01-01") + QUIZ)
    student, late = (campus.enter(user, link=link) for user in ("fay", "gus"))
    form, late_form = student.filled(*HALF), late.filled(*RIGHT)
    with ThreadPoolExecutor(4) as pool:
        sent = pool.map(lambda _: student.ask("submit", **form).headers["Go-To"], range(4))
        assert set(sent) == {"attempt-1"}
    assert student.submit(*RIGHT) == "attempt-2"
    assert student.ask("quiz").url.endswith("/attempt-2")
    until(lambda: "1 / 2" in teacher.ask("class").text)
    assert "orrect" not in student.ask("attempt-1").text and campus.school.grade("fay") is None
    past = datetime.fromtimestamp(time.time() - 1, UTC).isoformat()
    assert "as version 1" in teacher.publish(rules.format(past) + QUIZ)
    assert late.ask("submit", **late_form).status_code == 403
    assert "1 / 2" in student.ask("attempt-1").text
    until(lambda: campus.school.grade("fay") == 1)


def test_an_edit_keeps_numbers_and_drafts_and_overwrites_nobody(campus):
    quiz = 'text = "Say {@a@}"\nanswer = "a"\n[variables]\na = {from = 1000, to = 9999}\n'
    link, teacher = campus.activity(quiz)
    student = campus.enter("hal", link=link)
    number = student.ask("quiz").text.partition("<mn>")[2][:4]
    student.ask("draft", **student.filled(number))
    stale = teacher.fields("edit")["based_on"]
    assert "version 2" in teacher.publish('title = "New"\n' + quiz.replace("1000", "1") + "b = 2")
    assert "while you were editing" in teacher.ask("bring-back", version=1, based_on=stale).text
    assert student.fields("quiz")["cell.0.0"] == number
    assert "1 / 1" in student.result(student.submit(number))


def test_the_newest_score_arrives_after_an_outage(campus):
    link, teacher = campus.activity('counts = "last"\n' + QUIZ)
    campus.school.is_down = True
    for user in ("i1", "i2"):
        student = campus.enter(user, link=link)
        for cells in (WRONG, HALF):
            student.result(student.submit(*cells))
    until(lambda: "HTTP 503" in teacher.ask("class").text)
    campus.school.is_down = False
    until(lambda: campus.school.grade("i1") == campus.school.grade("i2") == 1)
    assert "`" not in campus.school.grades["i1"].get("comment", "")


def test_kills_and_an_emptied_redis_lose_no_attempt_or_regrade(campus):
    link, teacher = campus.activity(QUIZ)
    campus.enter("j1", link=link).submit(*HALF)
    until(lambda: campus.school.grade("j1") == 1)
    kill_tree(campus.worker)
    campus.enter("j2", link=link).submit(*HALF)
    teacher.publish(QUIZ.replace(" + 7654", ""))
    teacher.ask("regrade", action="start")
    until(lambda: campus.client.zcard("grader:open:bulk"))
    kill_tree(campus.service)
    campus.client.flushall()
    campus.start_worker("live", "bulk", wait=False)
    campus.start_service()
    until(lambda: campus.school.grade("j2") == 2)
    preview = until(lambda: "would change" in (text := teacher.ask("regrade").text) and text)
    assert teacher.apply(preview).ok
    assert teacher.apply(preview).status_code == 409
    until(lambda: campus.school.grade("j1") == 2)


def test_backup_and_erase(campus, tmp_path):
    link, teacher = campus.activity(QUIZ, course="c9")
    kim, lee = (campus.enter(user, link=link, course="c9") for user in ("kim", "lee"))
    kim.result(kim.submit(*RIGHT))
    assert campus.command("backup", tmp_path / "copy").returncode == 0
    assert (tmp_path / "copy").read_bytes()[:5] in (b"SQLit", b"PGDMP")
    assert campus.command("erase", "--student", "KIM@example.org", "--yes").returncode == 0
    assert (kim.ask("quiz").status_code, lee.ask("quiz").status_code) == (401, 200)
    assert "kim" not in teacher.ask("marks.csv").text
    course = campus.command("lti", "list").stdout.rpartition("course ")[2].partition(":")[0]
    assert campus.command("erase", "--course", course, "--yes").returncode == 0
    assert teacher.ask("class").status_code == 401
