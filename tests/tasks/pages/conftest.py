import shutil
from contextlib import ExitStack

import pytest
import requests

from tests.conftest import missing
from tests.rig import ROOT, Postgres
from tests.tasks.school import Campus


@pytest.fixture(
    scope="module", params=["sqlite", pytest.param("postgresql", marks=pytest.mark.long)]
)
def campus(request):
    """A service on each kind of database, with an LMS registered."""
    with ExitStack() as stack:
        settings, postgres = {"api_key": "the-api-key", "stall_seconds": 5}, None
        settings["PYTHONPATH"] = ROOT / "tests/tasks/no_maths"
        if request.param == "postgresql":
            if Postgres.programs is None:
                missing("PostgreSQL's server")
            postgres = stack.enter_context(Postgres())
            settings["database_url"] = postgres.url
        campus = stack.enter_context(Campus(**settings))
        campus.postgres = postgres
        campus.start_worker("live", "bulk", wait=False)
        campus.start_service()
        campus.used_invitation = campus.invitation()
        assert requests.get(campus.used_invitation).ok
        yield campus


@pytest.fixture(scope="module")
def browser():
    if (program := shutil.which("chromium")) is None:
        missing("Chromium")
    from playwright.sync_api import sync_playwright

    flags = ["--test-third-party-cookie-phaseout"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=flags)


@pytest.fixture
def window(browser):
    """Opens an address as a new person. A script's error or an injected tag fails the test."""
    faults, pages = [], []

    def open_window(address, width=1100, **options):
        page = browser.new_context(viewport={"width": width, "height": 900}, **options).new_page()
        page.set_default_timeout(60_000)
        page.on("pageerror", lambda error: faults.append(error))
        page.on("request", lambda sent: sent.url.endswith("/x") and faults.append(sent.url))
        page.on(
            "console", lambda said: "Content Security" in said.text and faults.append(said.text)
        )
        page.goto(address)
        if (tool := page.frame("tool")) and options.get("java_script_enabled", True):
            # A launched page shows its fields before its scripts have come.
            tool.wait_for_url("**/course/**")
        pages.append(page)
        return page

    yield open_window
    for page in pages:
        page.context.close()
    assert not faults
