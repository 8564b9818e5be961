"""The documentation's examples run."""

import doctest
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import jsonschema
import pytest
import requests

import grader
from grader.classroom.quizzes import reference
from grader.classroom.quizzes.files import parse_document
from tasks.settings import Settings
from tests.rig import ROOT, SECRET, Rig, environment, free_port, until
from tests.rig import grader as run_grader

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
SYNTAXES = {"Relaxed syntax": {"strict_syntax": False}, "LaTeX": {"is_latex": True}}


def syntax_rows():
    for section in (ROOT / "docs/syntax.md").read_text().split("\n## ")[1:]:
        heading = section.partition("\n")[0]
        for typed, read in re.findall(r"^\| `(.+?)` \| `(.+?)` \|", section, re.MULTILINE):
            yield typed.replace("\\|", "|"), read, SYNTAXES.get(heading, {})


@pytest.mark.parametrize(("typed", "read", "given"), list(syntax_rows()))
def test_the_syntax_tables(typed, read, given):
    try:
        assert grader.preview(typed, given)["preview"]["sympy"] == read
    except grader.ResponseError as error:
        assert error.code == read


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_python_examples_and_links(page):
    assert doctest.testfile(str(page), module_relative=False, encoding="utf-8").failed == 0
    for link in re.findall(r"\]\((?!http|#)([^)#]+)", re.sub("`!.*?`", "", page.read_text())):
        assert (page.parent / link).exists(), link


def test_every_setting_is_documented():
    operations = (ROOT / "docs/operations.md").read_text()
    assert [name for name in Settings.model_fields if f"`{name.upper()}`" not in operations] == []


def test_the_reference_is_as_the_schema_and_the_parameters_say():
    page, stored = (
        (ROOT / "docs" / name).read_text() for name in ("reference.md", "quiz.schema.json")
    )
    assert (page, stored) == (reference.with_tables(page), reference.json_schema()), (
        "make reference"
    )
    for path in ROOT.glob("examples/*.toml"):
        jsonschema.validate(parse_document(path.read_text()), json.loads(stored))
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate({"questions": [{"anser": "x"}]}, json.loads(stored))


@pytest.mark.parametrize(
    "source", re.findall(r"```toml\n(.*?)```", (ROOT / "docs/quizzes.md").read_text(), re.DOTALL)
)
def test_the_quiz_examples(tmp_path, source):
    (tmp_path / "quiz.toml").write_text(source)
    assert (checked := run_grader("check", "--strict", tmp_path / "quiz.toml")).returncode == 0, (
        checked
    )


@pytest.fixture(scope="module")
def service():
    with Rig(api_key="key", webhook_secret=SECRET, callback_hosts="127.0.0.1") as rig:
        rig.start_worker()
        rig.start_service()
        yield rig


@pytest.mark.parametrize(
    "page", [p for p in PAGES if "```sh" in p.read_text()], ids=lambda p: p.name
)
def test_shell_examples(service, page, tmp_path):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    script = "\n".join(re.findall(r"```sh\n(.*?)```", page.read_text(), re.DOTALL))
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    env = environment(**service.settings, url=service.http, PATH=path)
    command = ["bash", "-euo", "pipefail", "-c", script]
    run = subprocess.run(command, env=env, cwd=tmp_path, capture_output=True, text=True)
    assert run.returncode == 0, run.stderr


def test_the_receiver_example(service):
    port = free_port()
    service.start(sys.executable, ROOT / "examples/receiver.py", port)
    until(lambda: requests.post(f"http://127.0.0.1:{port}", "{}").status_code == 401)
    body = {"response": "x", "answer": "x", "callback_url": f"http://127.0.0.1:{port}"}
    job = requests.post(f"{service.http}/v1/jobs", json=body, headers={"api-key": "key"}).json()
    assert until(lambda: f"{job['id']} correct" in service.log.read_text())
