"""What a student meets, with script on and off, and whether every page is accessible."""

import re
from datetime import UTC, datetime, timedelta

import pytest
import requests

from tests.rig import until
from tests.tasks.pages.test_browser import PASTE, UNDECIDED, click
from tests.tasks.school import fields_in

playwright = pytest.importorskip("playwright.sync_api")
axe = pytest.importorskip("axe_playwright_python.sync_playwright")
expect = playwright.expect
pytestmark = pytest.mark.parametrize("campus", ["sqlite"], indirect=True)

SHEET = r"""title = "Week 1"
[params]
strict_syntax = false
partial_credit = true

[[problems]]
name = "inner_sum"
text = 'Let $\theta = {@a@}$.'
variables.a = { from = 1000, to = 9999 }
clues = ["Add one."]
solution = "It is one more."
[[problems.questions]]
name = "Q6"
text = 'Give $\theta + 1$.'
answer = "a + 1"

[[problems]]
name = "inner_vector"
text = "Let $b = {@b@}$."
variables.b = "random(1000, 9999)"
[[problems.questions]]
name = "Q7"
text = "Give $(2x, x, 0)$."
answer = ["2x", "x", "0"]
points = 3
[[problems.questions]]
name = "Q8"
text = "Is 4 even?"
answer = "yes"
choices = ["yes", "no"]
"""


def in_own_tab(campus, window, user, link, **options):
    """Signed in as after a launch, with no frame around the page."""
    session = campus.enter(user, link=link, role=options.pop("role", "Learner"))
    page = window("about:blank", **options)
    page.context.add_cookies(
        [{"name": each.name, "value": each.value, "url": session.base} for each in session.cookies]
    )
    page.goto(session.base)
    return page


def number_in(page, problem):
    return int(page.locator(f"#problem-{problem} mn").first.text_content())


def test_the_whole_way_with_no_script(campus, window):
    link, _ = campus.activity("attempts = 2\n" + SHEET)
    page = window(campus.address("plain", link=link), java_script_enabled=False)
    page.get_by_role("button", name="Go").click()
    student = page.frame_locator("iframe")
    student.get_by_role("button", name="Go").click()
    expect(student.get_by_text("Problem 2 of 2")).to_be_visible()
    shown = student.locator("body").inner_text()
    assert "2 attempts left" in shown and "1 point\n" in shown
    assert not any(hidden in shown for hidden in ("Q6", "inner", "clue", "Check"))

    student.get_by_label("Problem 1").fill(str(number_in(student, 1) + 1))
    student.get_by_label("entry 1").fill("2x(")
    student.get_by_label("yes").press("Enter")
    expect(student.get_by_text("Draft saved")).to_be_visible()
    click(student, "Submit attempt 1")
    expect(student.locator("#slips li")).to_contain_text(
        ["entry 1 cannot be read", "entry 2 is blank", "entry 3 is blank", "2(b) has nothing"]
    )
    student.get_by_label("entry 1", exact=False).fill("2x")
    click(student, "Submit attempt 1")
    expect(student.locator(".result b")).to_have_text("2 / 5")
    expect(student.locator(".solution")).to_have_count(0)
    click(student, "Try again")
    expect(student.get_by_label("entry 1")).to_have_value("2x")
    expect(student.get_by_text("1 attempt left")).to_be_visible()


def test_no_attempt_is_spent_by_accident(campus, window):
    link, _ = campus.activity("attempts = 2\n" + SHEET)
    page = in_own_tab(campus, window, "hasty", link, width=390, has_touch=True)
    page.get_by_label("Problem 1").tap()
    for key in ("θ", "^", "√"):
        page.locator(".keys").get_by_text(key).tap()
    page.keyboard.type("4")
    expect(page.get_by_label("Problem 1")).to_have_value("θ^sqrt(4)")
    page.get_by_label("entry 1").evaluate(PASTE, "1\n2")
    expect(page.get_by_text("is 2 by 1, but this array is 3 by 1")).to_be_visible()
    page.keyboard.press("Control+z")
    expect(page.get_by_label("entry 1")).to_have_value("")
    page.get_by_label("entry 1").evaluate(PASTE, "2x\nx\n0(")
    page.get_by_label("yes").check()
    page.get_by_label("yes").press("Enter")
    page.get_by_label("entry 2").press("Shift+Enter")
    expect(page.get_by_label("entry 1")).to_be_focused()
    page.get_by_label("Problem 1").fill("1")
    page.get_by_role("button", name="Submit").dblclick()
    expect(page.locator("#slips")).to_contain_text("Problem 2(a), entry 3 cannot be read")
    expect(page.get_by_label("entry 3")).to_be_focused()
    page.get_by_label("entry 3").fill("0")
    expect(page.locator("#slips")).to_have_count(0)

    click(page, "Submit attempt 1")
    expect(page.locator(".result b")).to_have_text("4 / 5")
    expect(page.locator(".result b")).to_be_in_viewport()
    click(page, "Try again")
    expect(page.get_by_role("button", name="Submit attempt 2")).to_be_visible()
    page.go_back()
    expect(page.locator(".result b")).to_have_text("4 / 5")


def test_practice(campus, window):
    link, teacher = campus.activity("practice = true\nattempts = 1\n" + SHEET)
    page = in_own_tab(campus, window, "keen", link)
    first, before = page.locator("#problem-1"), (number_in(page, 1), number_in(page, 2))
    page.get_by_label("entry 1").fill("2x")
    first.get_by_text("A clue").click()
    expect(first.get_by_text("Add one.")).to_be_visible()
    first.get_by_label("Problem 1").fill(str(before[0] + 1))
    click(first, "Check")
    expect(page.locator(".verdict")).to_have_text(["✓ Correct"])
    click(first, "Show the solution")
    expect(page.locator(".solution")).to_contain_text([str(before[0] + 1), "It is one more."])

    click(first, "New numbers")
    expect(first.get_by_label("Problem 1")).to_have_value("")
    assert number_in(page, 1) != before[0] and number_in(page, 2) == before[1]
    expect(page.get_by_label("entry 1")).to_have_value("2x")
    expect(page.locator(".solution, .verdict")).to_have_count(0)
    until(lambda: "2 / 5" in teacher.ask("class").text)
    assert teacher.ask("retry", all="yes").status_code == 409
    assert "keen" not in campus.school.grades

    marked = {
        "based_on": teacher.fields("rules")["based_on"],
        "counts": "best",
        "results": "at_once",
    }
    assert "1 student has opened this quiz, and practice" in teacher.ask("rules", **marked).text
    teacher.set_rules(practice="on", sends_practice="on")
    until(lambda: campus.school.grade("keen") == 2)


def test_outside_practice_nothing_can_be_checked_or_revealed(campus):
    link, teacher = campus.activity(SHEET)
    student = campus.enter("sly", link=link)
    form = student.filled("1", "2x", "x", "0")
    for action in ("check", "solve", "redraw"):
        assert student.ask("practise", **form, **{action: 0}).headers["Go-To"] == "attempt-1"
    page = student.ask("attempt-1?checked=1&solved=0").text
    assert fields_in(page)["attempt"] == form["attempt"]
    assert not any(secret in page for secret in ("Correct", "one more", "Add one"))
    assert "one more" not in student.result(student.submit("1", "2x", "x", "0"))
    teacher.set_rules(closes="2001-01-01")
    assert "one more" in student.ask("attempt-1").text


@pytest.mark.parametrize(
    ("params", "verdicts"),
    [
        ("{}", (2, 1)),
        ('{ match = "properties", properties = [{ holds = "response[3] = 3" }] }', (0, 1)),
    ],
)
def test_cells_that_are_marked_together_get_one_verdict(campus, params, verdicts):
    link, _ = campus.activity(f'answer = ["1", "2", "3"]\nparams = {params}')
    student = campus.enter("whole", link=link)
    page = student.result(student.submit("1", "2", "4"))
    assert (page.count("✓ Correct"), page.count("✗ Incorrect")) == verdicts


def test_a_result_names_the_mark_that_counts_and_only_its_teacher_sees_the_answer(campus):
    link, teacher = campus.activity('answer = "7654"')
    student = campus.enter("twice", link=link)
    assert "the one that counts" not in student.result(student.submit("7654"))
    page = student.result(student.submit("1"))
    assert "Attempt 1 is the one that counts: 1 / 1" in page and "The answer:" not in page
    assert "The answer:" in teacher.ask(teacher.page_of("twice")).text


def test_a_solution_follows_the_key_that_marked_the_attempt(campus):
    quiz = 'attempts = 1\nshows_solutions = "after_attempt"\n[[questions]]\nname = "A"\n'
    quiz += 'text = "{}"\nanswer = "{}"\nsolution = "{}"\n'
    link, teacher = campus.activity(quiz.format("Say it.", 1111, "First."))
    student = campus.enter("reader", link=link)
    student.result(student.submit("x"))

    def shown():
        page = student.ask("attempt-1").text
        return re.findall(r"<mn>(\d{4})</mn>|<p>(First|Better|Mended|Other)\.", page)

    teacher.publish(quiz.format("Say it.", 1111, "Better."))
    assert shown() == [("1111", ""), ("", "Better")]
    teacher.publish(quiz.format("Say it.", 2222, "Mended."))
    assert shown()[0] == ("1111", "")
    teacher.apply(teacher.preview())
    assert shown() == [("2222", ""), ("", "Mended")]
    teacher.publish(quiz.format("Say another.", 3333, "Other."))
    assert shown() == [("2222", ""), ("", "Mended")]


def test_the_key_is_not_listed_as_a_wrong_answer(campus):
    link, teacher = campus.activity('answer = "x"')
    for user in ("k1", "k2", "k3"):
        student = campus.enter(user, link=link)
        student.result(student.submit("y"))
    assert "Commonest wrong answers" in teacher.ask("class").text
    teacher.publish('answer = "y"')
    assert "Commonest wrong answers" not in teacher.ask("class").text


def test_a_page_notices_the_close(campus, window):
    link, teacher = campus.activity(SHEET)
    page = in_own_tab(campus, window, "late", link, timezone_id="Asia/Tokyo", locale="en-GB")
    page.get_by_label("entry 1").fill("2x")
    expect(page.get_by_text("Draft saved")).to_be_visible()
    teacher.set_rules(closes=(datetime.now(UTC) + timedelta(seconds=3)).isoformat())
    page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
    expect(page.locator(".result")).to_contain_text("submitted for you at the close")
    expect(page.locator("#deadline")).to_contain_text("GMT+9")


def test_a_timed_attempt_has_a_clock_that_runs_out(campus, window):
    link, teacher = campus.activity("time_limit = 90\n" + SHEET)
    page = in_own_tab(campus, window, "timed", link)
    click(page, "Start")
    expect(page.get_by_role("timer")).to_contain_text(re.compile(r"1:(29|30):\d\d left"))
    page.get_by_label("entry 1").fill("2x")
    expect(page.get_by_text("Draft saved")).to_be_visible()
    teacher.set_rules(time_limit=0.01)
    page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
    expect(page.locator(".result")).to_contain_text("submitted for you when its time ended")


def test_a_frame_with_no_cookie_offers_a_tab_and_no_other_site_can_post(campus):
    link, _ = campus.activity(SHEET)
    _, state, claims = campus.login("framed", link=link)
    (frame := requests.Session()).headers["Origin"] = campus.school.url
    offer = campus.launch(frame, state, claims).text
    address, form = offer.partition('action="')[2].partition('"')[0], fields_in(offer)
    assert "Open in a new tab" in offer and form["token"] not in address
    assert frame.post(address, form).status_code == 403
    assert requests.get(address, {"link": form["token"]}).status_code == 401

    opened = (tab := requests.Session()).post(address, form)
    assert opened.url.endswith("/attempt-1")
    cookie = opened.history[0].headers["set-cookie"]
    assert "HttpOnly; SameSite=None; Secure; Partitioned" in cookie
    typed = fields_in(opened.text) | {"cell.0.0": "my working"}
    submit = address.replace("enter", "submit")
    assert tab.post(submit, typed, headers={"Sec-Fetch-Site": "cross-site"}).status_code == 403
    ended = requests.post(submit, typed)
    assert ended.status_code == 401 and fields_in(ended.text) == typed


def faults_in(page):
    found = []
    for scheme, rules in (("light", {}), ("dark", {"runOnly": ["color-contrast"]})):
        page.emulate_media(color_scheme=scheme)
        results = axe.Axe().run(page, options={"resultTypes": ["violations"], **rules})
        found += [
            (page.url, scheme, each["id"], [node["html"] for node in each["nodes"]])
            for each in results.response["violations"]
            if each["impact"] in ("serious", "critical")
        ]
    if page.evaluate("document.documentElement.scrollWidth > innerWidth"):
        found.append((page.url, "is wider than the screen"))
    return found


@pytest.mark.long
def test_every_page_is_accessible_on_a_phone(campus, window):
    matrix = '[[problems.questions]]\nname = "M"\ntext = "Give $I$."\nanswer = "identity(4)"\n'
    link, session = campus.activity("practice = true\n" + SHEET + matrix)
    for user, cell in (("a1", "x"), ("a2", "x"), ("a3", "x"), ("a4", UNDECIDED)):
        student = campus.enter(user, link=link)
        student.result(student.submit("1", cell, "x", "0", *"1" * 16))
    page = in_own_tab(campus, window, "a1", link, width=390)
    faults = faults_in(page)
    click(page, "Try again")
    page.get_by_label("entry 2").fill("x(")
    page.locator("#problem-2").get_by_text("Check").click()
    expect(page.locator(".verdict").first).to_be_visible()
    faults += faults_in(page)
    assert page.locator(".blocks").evaluate_all(
        "all => all.every(b => b.scrollWidth <= b.clientWidth)"
    )

    session.publish(SHEET.replace('"2x"', '"x"') + matrix)
    session.preview()
    page = in_own_tab(campus, window, "teacher", link, width=390, role="Instructor")
    paths = "class review edit rules try regrade history student-0".split()
    paths += "extensions course people term".split()
    for path in (*paths, session.page_of("a4")):
        page.goto(session.base + path)
        faults += faults_in(page)
    assert faults == []


def test_typing_in_the_last_second_is_saved_at_once(campus, window):
    link, _ = campus.activity("time_limit = 90\n" + SHEET)
    page = in_own_tab(campus, window, "hurried", link)
    page.clock.install()
    click(page, "Start")
    expect(page.get_by_role("timer")).to_be_visible()
    # Only the browser's clock moves on, and then none of its timers runs.
    page.route("**/deadline?*", lambda route: route.abort())
    ends = datetime.fromisoformat(page.locator("#deadline time").get_attribute("datetime"))
    page.clock.pause_at(ends - timedelta(seconds=1))
    page.get_by_label("entry 1").fill("2x")
    expect(page.get_by_text("Draft saved")).to_be_visible()
