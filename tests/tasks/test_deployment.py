"""The Compose file's own commands and health checks, run as local processes."""

import os
import re
import shutil
import sys
import tomllib
from pathlib import Path

import pytest
import requests
import yaml

from tests.rig import ROOT, SECRET, Rig, free_port, until

SECRETS = {
    "REDIS_PASSWORD": "redis-password",
    "GRADER_API_KEY": "api-key-value",
    "GRADER_WEBHOOK_SECRET": SECRET,
    "GRADER_FLOWER_LOGIN": "operator:flower-password",
}
STEPS = ("evaluate", "compare_cells", "assemble", "evaluate_case", "merge")
SOURCE = (ROOT / "docker-compose.yml").read_text()


def test_secrets_have_no_default_and_redis_is_not_published():
    assert set(re.findall(r"\$\{(\w+):\?", SOURCE)) == set(SECRETS)
    services = yaml.safe_load(SOURCE)["services"]
    assert "ports" not in services["redis"] and "ports" not in services["postgres"]
    assert all({"healthcheck", "restart"} <= set(service) for service in services.values())


def test_the_image_is_given_all_that_the_wheel_holds():
    build = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["hatch"]["build"]
    wheel = build["targets"]["wheel"]
    given = re.findall(r"^!(.*)", (ROOT / ".dockerignore").read_text(), re.MULTILINE)
    for path in [*wheel["only-include"], *wheel["force-include"]]:
        assert any(Path(path).match(pattern) for pattern in given), path


@pytest.mark.long
def test_the_services_work_together_and_flower_shows_no_students_work(real_redis, tmp_path):
    ports = {"6379": free_port(), "8080": free_port(), "5555": free_port()}
    local = {
        **ports,
        "0.0.0.0": "127.0.0.1",
        "@redis:": "@127.0.0.1:",
        " /data,": f" {tmp_path}, --bind, 127.0.0.1,",
    }
    if not shutil.which("redis-server"):
        local |= {"redis-server": "valkey-server", "redis-cli": "valkey-cli"}
    text = re.sub("|".join(map(re.escape, local)), lambda match: str(local[match[0]]), SOURCE)
    text = re.sub(r"\$\{(\w+):[^}]*\}+", lambda match: SECRETS.get(match[1], ""), text)
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    api, flower = (f"http://127.0.0.1:{ports[port]}" for port in ("8080", "5555"))
    login = tuple(SECRETS["GRADER_FLOWER_LOGIN"].split(":"))

    with Rig() as rig:
        rig.settings = {"PATH": path}
        services = yaml.safe_load(text)["services"]
        del services["postgres"]  # Only the pages use it, and they have their own tests.
        for service in services.values():
            service["environment"] = {k: v or "" for k, v in service["environment"].items()}
            rig.start(*service["command"], **service["environment"])
            check, env = service["healthcheck"]["test"][1:], service["environment"]
            until(lambda check=check, env=env: rig.start(*check, **env).wait() == 0)

        def tasks_shown():
            cases = [{"answer": ["teachersword", "b"], "feedback": "teachersword"}]
            body = {
                "response": ["studentsword", "b"],
                "answer": ["a", "b"],
                "params": {"cases": cases},
            }
            requests.post(api, json=body, headers={"api-key": SECRETS["GRADER_API_KEY"]})
            tasks = requests.get(f"{flower}/api/tasks", auth=login).json()
            names = {task["name"] for task in tasks.values()}
            return {f"grader.{step}" for step in STEPS} <= names and tasks

        pages = ["/", "/tasks", "/api/tasks", "/api/workers?refresh=1"]
        for name, task in until(tasks_shown).items():
            pages += [f"/task/{name}", f"/api/task/result/{name}", f"/worker/{task['worker']}"]
        shown = "".join(
            requests.get(flower + page, auth=login).text for page in dict.fromkeys(pages)
        )
        assert "grader.evaluate_case" in shown
        for hidden in ("studentsword", "teachersword", SECRETS["REDIS_PASSWORD"]):
            assert hidden not in shown
        for page in ("/api/tasks", "/metrics"):
            assert requests.get(flower + page).status_code == 401
            assert requests.get(flower + page, auth=login).ok
        assert not requests.post(f"{flower}/api/task/send-task/grader.evaluate", auth=login).ok
