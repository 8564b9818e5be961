"""Restoring and erasing, on a service with its own Redis and files."""

import shutil
import subprocess

import pytest
import requests

from tests.conftest import missing
from tests.rig import Postgres, kill_tree, until
from tests.tasks.school import Campus

QUIZ = 'answer = ["2*x", "y"]\npoints = 4\n[params]\npartial_credit = true\n'
UNDECIDED = "2*x + sin(x + exp(-10**9)) - sin(x)"


def started(campus):
    campus.start_service()
    requests.get(campus.invitation()).raise_for_status()
    return campus


def files_with(words, folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return [path.name for path in files if words.encode() in path.read_bytes()]


@pytest.mark.long
def test_erasing_leaves_nothing_and_the_files_are_private(real_redis):
    with Campus() as campus:
        data = campus.folder / "data"
        data.mkdir()
        (data / "named.db").touch(0o644)
        campus.settings |= {"redis_url": "", "database_url": f"sqlite:///{data}/named.db"}
        link, teacher = started(campus).activity(QUIZ)
        for user, secret in (("kim", "918273645"), ("lee", "546372819")):
            student = campus.enter(user, link=link)
            student.result(student.submit(secret, "y"))
        kim = campus.enter("kim", link=link)
        kim.result(kim.submit(UNDECIDED, "y"))
        teacher.ask("decide", **teacher.fields("review") | {"points": 3, "comment": "See me today"})
        until(lambda: campus.school.grade("kim") == 3)
        assert len(files_with("918273645", data)) >= 2

        assert campus.command("erase", "--student", "kim", "--yes").returncode == 0
        for words in ("918273645", "See me today", "kim@example.org"):
            assert files_with(words, data) == []
        other = campus.enter("max", link=link)
        assert "Waiting for your teacher" in other.result(other.submit(UNDECIDED, "y"))
        assert [path for path in data.rglob("*") if path.stat().st_mode & 0o077] == []

        campus.service.terminate()
        campus.service.wait(60)
        assert campus.command("erase", "--student", "lee", "--yes").returncode == 0
        assert files_with("546372819", data) == []

        campus.start_service(keep_work_days=1e-6)
        until(lambda: other.ask("quiz").status_code == 401)
        assert "No student has opened" in teacher.ask("class").text


@pytest.mark.long
def test_a_restored_postgresql_is_not_taken_for_delivered(tmp_path):
    """SQLite's is among the steps of the stateful test."""
    if Postgres.programs is None or not shutil.which("pg_restore"):
        missing("PostgreSQL")
    with Postgres() as postgres, Campus(database_url=postgres.url) as campus:
        campus.start_worker("live", "bulk", wait=False)
        link, teacher = started(campus).activity(QUIZ)
        campus.enter("ada", link=link).submit("2*x", "z")
        until(lambda: "Delivered" in teacher.ask("class").text)
        assert campus.command("backup", tmp_path / "copy").returncode == 0
        assert "Delivered" in teacher.ask("class").text
        teacher.publish(QUIZ.replace('"y"', '"z"'))
        teacher.apply(teacher.preview())
        until(lambda: campus.school.grade("ada") == 4)

        kill_tree(campus.service)
        subprocess.run(["pg_restore", "--clean", "-d", postgres.url, tmp_path / "copy"], check=True)
        campus.start_service()
        page = teacher.ask("class").text
        assert "Not confirmed since a backup" in page and "Delivered" not in page
        assert campus.school.grade("ada") == 4
        teacher.ask("retry", send="yes")
        until(lambda: campus.school.grade("ada") == 2 and "Delivered" in teacher.ask("class").text)
        del campus.school.grades["ada"]
        teacher.ask("retry", all="yes")
        until(lambda: campus.school.grade("ada") == 2)
