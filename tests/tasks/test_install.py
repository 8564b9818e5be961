"""The product as users install it: a wheel and its pinned dependencies, with no test tools."""

import json
import shutil
import subprocess
import sys
from contextlib import suppress
from importlib import metadata

import openpyxl
import pytest
import requests

from tests.rig import ROOT, Rig, environment, free_port, until


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def link_dependencies(packages):
    for pin in (ROOT / "requirements.txt").read_text().splitlines():
        with suppress(metadata.PackageNotFoundError):  # It is for another platform.
            distribution = metadata.distribution(pin.partition("==")[0])
            for name in {file.parts[0] for file in distribution.files} - {"..", "__pycache__"}:
                if not (packages / name).exists():
                    (packages / name).symlink_to(distribution.locate_file(name))


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("installed")
    run(sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder, cwd=ROOT)
    run(sys.executable, "-m", "venv", "--without-pip", folder / "env")
    python, (wheel,) = folder / "env/bin/python", folder.glob("*.whl")
    pip = [sys.executable, "-m", "pip", "--python", python]
    run(*pip, "install", "--no-deps", "--no-index", wheel)
    link_dependencies(*folder.glob("env/lib/*/site-packages"))
    return python.with_name("grader")


def test_it_regrades_in_a_folder_with_somebody_elses_modules(installed, tmp_path):
    for name in ("tasks", "celeryconfig", "grader"):
        (tmp_path / f"{name}.py").write_text("raise SystemExit('the wrong module')")
    shutil.copy(ROOT / "examples/jacobian.toml", tmp_path)
    book = openpyxl.Workbook()
    book.active.append(["id", "response"])
    book.active.append(["007", "[2xy, x^2; -sin x, 1/2]"])
    book.save(tmp_path / "in.xlsx")
    arguments = ["batch", "in.xlsx", "-q", "jacobian.toml", "--report", "report.html"]
    output = run(installed, *arguments, cwd=tmp_path, env=environment())
    assert json.loads(output)["result"]["is_correct"]


@pytest.mark.long
def test_the_worker_service_and_flower_run(installed):
    with Rig() as rig:
        flower = free_port()
        rig.start(installed, "worker")
        rig.start(installed, "serve", "--port", rig.port)
        rig.start(installed, "flower", "--port", flower)
        until(lambda: requests.get(f"{rig.http}/health").ok)
        reply = requests.post(rig.http, json={"response": ["x + x"], "answer": ["2*x"]})
        assert reply.json()["result"]["is_correct"]
        assert requests.post(rig.http, json={}, headers={"command": "docs"}).ok
        until(lambda: requests.get(f"http://127.0.0.1:{flower}/healthcheck").ok)
