"""From registration to the gradebook, in Chromium, inside an LMS's frame."""

import json
import re
import subprocess

import psutil
import pytest

from tests.rig import GRADER, ROOT, environment, kill_tree, until
from tests.tasks.school import MARKUP

playwright = pytest.importorskip("playwright.sync_api")
expect = playwright.expect
expect.set_options(timeout=60_000)
# For tests whose routes the other files here take on both databases.
on_sqlite = pytest.mark.parametrize("campus", ["sqlite"], indirect=True)

QUIZ = """title = "Gradient"
# The key is wrong on purpose.
[params]
strict_syntax = false
partial_credit = true
[[questions]]
name = "G"
text = "Differentiate $x^2 y$. <img src=x>"
answer = ["2*x*y", "2*x"]
points = 4
tests = [{response = ["2xy", "7"], score = 0.5}]
"""
UNDECIDED = "2x + sin(x + exp(-10**9)) - sin(x)"
PASTE = """(field, text) => {
  const clipboardData = new DataTransfer();
  clipboardData.setData("text", text);
  const options = {clipboardData, bubbles: true, cancelable: true};
  field.dispatchEvent(new ClipboardEvent("paste", options));
}"""


@pytest.fixture
def enter(campus, window):
    return lambda user, **hint: window(campus.address(user, **hint)).frame_locator("iframe")


def click(tool, name):
    tool.locator("a, button").get_by_text(name, exact=True).first.click()


@on_sqlite
def test_from_registration_to_a_score(campus, window, enter):
    school = campus.school
    expect(window(campus.invitation()).locator("h1")).to_have_text("Done")
    teacher = enter("teacher", role="Instructor")
    saved = {"name": "q.toml", "mimeType": "text/plain", "buffer": QUIZ.encode("utf-16")}
    teacher.get_by_label("Quiz file").set_input_files(saved)
    click(teacher, "Publish…")
    click(teacher, "Publish")
    click(teacher, "Add to the course")
    expect(teacher.locator("h1")).to_have_text("Added")
    assert school.linked["lineItem"]["scoreMaximum"] == 4
    hint = {"link": "linked", **school.linked["custom"]}

    student = enter("ada", **hint)
    first, second = (student.get_by_label(f"entry {n}") for n in (1, 2))
    click(student, "Submit attempt 1")
    expect(student.get_by_text("Your answer is blank")).to_be_visible()
    first.fill("2x(y")
    expect(student.locator(".unreadable:visible")).to_contain_text("never closed")
    first.press("ArrowDown")
    expect(second).to_be_focused()
    second.evaluate(PASTE, "[2xy; x^3]")
    expect(first).to_have_value("2xy")
    expect(student.locator(".reading msup")).to_be_visible()
    expect(student.get_by_text("Draft saved")).to_be_visible()

    student = enter("ada", **hint)
    expect(student.get_by_label("entry 2")).to_have_value("x^3")
    student.get_by_role("button", name="Submit").dblclick()
    expect(student.locator(".result b")).to_have_text("2 / 4")
    expect(student.locator(".verdict")).to_have_text(["✓ Correct", "✗ Incorrect"])
    until(lambda: school.grade("ada") == 2)
    click(student, "Try again")
    student.get_by_label("entry 2").fill("x+x")
    click(student, "Submit attempt 2")
    until(lambda: school.grade("ada") == 4)


@on_sqlite
def test_from_a_common_answer_to_corrected_marks_and_back(campus, enter):
    school, (link, _) = campus.school, campus.activity(QUIZ)
    given = {"b1": "x^2", "b2": "x*x", "b3": "x²", "b4": MARKUP, "b5": "2x"}
    for user, text in given.items():
        campus.enter(user, link=link).submit("2xy", text)
    until(lambda: [school.grade(user) for user in ("b1", "b2", "b3", "b5")] == [2, 2, 2, 4])
    teacher = enter("teacher", role="Instructor", link=link)
    expect(teacher.get_by_text("Check the answer key")).to_be_visible()
    click(teacher, f"b3 {MARKUP}")
    expect(teacher.locator("h1")).to_have_text(f"b3 {MARKUP}")
    teacher.get_by_text("Change this mark").click()
    teacher.get_by_label("Points").fill("1")
    teacher.get_by_label("Comment").fill(f"Late {MARKUP}")
    click(teacher, "Override for this student")
    until(lambda: school.grade("b3") == 1)
    expect(enter("b3", link=link).locator(".feedback")).to_contain_text(f"Late {MARKUP}")

    click(teacher, "Class")
    click(teacher, "Accept as correct")
    expect(teacher.locator(".tile").first).to_have_text("2 gain")
    assert school.grade("b1") == 2
    untouched = school.grades["b5"]
    click(teacher, "Apply, and send the changed scores")
    until(lambda: school.grade("b1") == school.grade("b2") == 4)
    assert school.grade("b3") == 1 and school.grades["b5"] is untouched
    expect(enter("b1", link=link).locator(".result")).to_contain_text("regraded")
    click(teacher, "Undo it for everyone")
    until(lambda: school.grade("b1") == school.grade("b2") == 2)
    expect(teacher.get_by_text("That regrade is undone")).to_be_visible()
    click(teacher, "History")
    expect(teacher.locator("li").first).to_contain_text("Undid the regrade")
    expect(teacher.get_by_text("Question 1: the cases changed")).to_be_visible()
    expect(teacher.get_by_text("The response: 2xy, x²")).to_be_visible()


@on_sqlite
@pytest.mark.long
def test_the_editor_then_a_regrade_that_never_lowers(campus, enter):
    school, (link, _) = campus.school, campus.activity(QUIZ)
    campus.enter("c1", link=link).submit("2xy", "2x")
    campus.enter("c2", link=link).submit("2xy", "x^2")
    until(lambda: (school.grade("c1"), school.grade("c2")) == (4, 2))
    teacher = enter("teacher", role="Instructor", link=link)
    click(teacher, "Edit")
    teacher.get_by_label("Answer, row 2").fill("x^(2")
    click(teacher, "Publish…")
    expect(teacher.locator("h1")).to_contain_text("Not published")
    click(teacher, "The quiz, Question 1")
    expect(teacher.locator(".answer .finding")).to_contain_text("Entry 2")
    teacher.get_by_label("Answer, row 2").fill("x^2")
    teacher.get_by_label("What it asks").fill("Find $\\frac{1}{2}$")
    expect(teacher.locator("#paper mfrac")).to_be_visible()
    teacher.get_by_text("Cases: feedback on mistakes").click()
    teacher.get_by_label("If the response is").fill("[0, 0]")
    teacher.get_by_label("Say", exact=True).first.fill("Not zero.")
    click(teacher, "Publish…")
    expect(teacher.get_by_text("the text, the answer and the cases changed")).to_be_visible()
    expect(teacher.get_by_text("A regrade is worth a look")).to_be_visible()
    teacher.get_by_role("button", name="Publish").dblclick()
    expect(teacher.get_by_text("Published as version 2")).to_be_visible()
    click(teacher, "Go on editing")
    teacher.get_by_text("File", exact=True).click()
    click(teacher, "Edit as a file")
    source = teacher.get_by_label("The quiz file").input_value()
    assert "# The key is wrong" in source and "score = 0.5" in source and "Not zero." in source

    click(teacher, "Try as a student")
    teacher.get_by_label("entry 1").evaluate(PASTE, "0\n0")
    click(teacher, "Mark")
    expect(teacher.locator(".feedback")).to_contain_text("Not zero.")
    click(teacher, "Regrade")
    teacher.get_by_label("It is the same question").check()
    click(teacher, "Preview a regrade")
    expect(teacher.locator("tr").last).to_contain_text("Entry 2 now right")
    teacher.get_by_label("Never lower").check()
    click(teacher, "Apply, and send the changed scores")
    until(lambda: school.grade("c2") == 4)
    assert school.grade("c1") == 4


@on_sqlite
def test_one_decision_covers_all_and_a_failed_score_is_sent_again(campus, window, tmp_path):
    school, (link, _) = campus.school, campus.activity(QUIZ)
    for user in ("d1", "d2", "stranger"):
        student = campus.enter(user, link=link)
        assert "Waiting for your teacher" in student.result(student.submit("2xy", UNDECIDED))
    page = window(campus.address("teacher", role="Instructor", link=link), width=380)
    teacher = page.frame_locator("iframe")
    click(teacher, "Review")
    expect(teacher.locator("h1")).to_have_text("Review")
    expect(teacher.get_by_role("button", name="Decide for 3 students")).to_be_visible()
    expect(teacher.get_by_label("Points")).to_be_focused()
    page.keyboard.type("2,5\n")
    expect(teacher.get_by_text("Nothing waits")).to_be_visible()
    until(lambda: school.grade("d1") == school.grade("d2") == 2.5)
    click(teacher, "See it, or take it back.")
    expect(teacher.get_by_role("button", name="Take back for all 3 students")).to_be_visible()
    until(
        lambda: (
            click(teacher, "Class")
            or teacher.locator("#students").wait_for()
            or teacher.get_by_text("Incorrect score received").count()
        )
    )
    tries = len([sent for sent in school.received if b"stranger" in sent[2]])
    click(teacher, "Send 1 score now")
    until(lambda: len([sent for sent in school.received if b"stranger" in sent[2]]) > tries)

    with page.expect_download() as download:
        click(teacher, "Download CSV")
    download.value.save_as(tmp_path / "marks.csv")
    (tmp_path / "q.toml").write_text(QUIZ.replace('"2*x"]', f'"{UNDECIDED}"]'))
    lines = campus.run("batch", "marks.csv", "-q", "q.toml", cwd=tmp_path).stdout.splitlines()
    assert [json.loads(line)["result"]["points"] for line in lines] == [4, 4, 4]


@pytest.mark.long
def test_with_no_lms(window, tmp_path):
    quiz = tmp_path / "quiz.toml"
    quiz.write_text(source := (ROOT / "examples/diagonalisation.toml").read_text())
    command = [GRADER, "try", quiz, "--class", "3"]
    process = psutil.Popen(command, stdout=subprocess.PIPE, text=True, env=environment())
    try:
        addresses = dict(process.stdout.readline().split() for _ in range(2))
        student = window(addresses["Student:"])
        student.get_by_label("Question 1, row 1, column 1").evaluate(PASTE, "1\t1\n-1\t1")
        click(student, "Submit attempt 1")
        click(student, "Submit anyway")
        expect(student.locator(".result b")).to_have_text("3 / 5")
        student.reload()
        expect(student.locator(".result b")).to_have_text("3 / 5")
        assert student.url.endswith("/attempt-1")

        # One browser can be the teacher's too.
        teacher = student.context.new_page()
        teacher.goto(addresses["Teacher:"])
        expect(teacher.locator("tr").last).to_contain_text("3 / 5")
        expect(teacher.get_by_text("Made-up student")).to_have_count(3)
        quiz.write_text(source.replace('title = "', 'title = "Edited '))
        until(lambda: teacher.reload() and "Edited" in teacher.title())
        click(student, "Try again")
        expect(student.locator("h1")).to_contain_text("Edited")
        process.terminate()
        assert process.wait(60) == 0
    finally:
        kill_tree(process)
        process.stdout.close()


@on_sqlite
def test_two_windows_and_a_lost_connection(campus, window):
    link, _ = campus.activity(QUIZ)
    pages = [window(campus.address("e1", link=link)) for _ in range(2)]
    older, newer = (page.frame_locator("iframe") for page in pages)
    expect(older.get_by_label("entry 1")).to_be_visible()
    expect(newer.get_by_label("entry 1")).to_be_visible()
    pages[1].context.set_offline(True)
    newer.get_by_label("entry 1").fill("offline")
    expect(newer.get_by_text("Draft not saved")).to_be_visible()
    pages[1].context.set_offline(False)
    expect(newer.get_by_text("Draft saved")).to_be_visible()

    older.get_by_label("entry 1").fill("2xy")
    click(older, "Use this window’s typing")
    expect(older.get_by_text("Draft saved")).to_be_visible()
    click(older, "Submit attempt 1")
    click(older, "Submit anyway")
    expect(older.locator(".result b")).to_have_text("2 / 4")
    expect(older.locator(".unsent code").first).to_have_text("offline")


@on_sqlite
def test_a_closing_time_is_entered_in_the_teachers_zone(campus, window):
    link, session = campus.activity(QUIZ)
    address = campus.address("teacher", role="Instructor", link=link)
    teacher = window(address, timezone_id="America/New_York").frame_locator("iframe")
    click(teacher, "Rules")
    teacher.get_by_label("Closing time (in America/New_York)").fill("2001-01-08T17:00")
    click(teacher, "Save the rules")
    expect(teacher.get_by_text("in the past")).to_be_visible()
    teacher.get_by_label("Closing time").fill("2999-01-08T17:00")
    click(teacher, "Save the rules")
    expect(teacher.get_by_text("The rules are saved")).to_be_visible()
    assert session.fields("rules")["closes"] == "2999-01-08T22:00:00+00:00"


@on_sqlite
def test_a_missing_unit_is_pointed_out_before_the_attempt_is_spent(campus, enter):
    link, _ = campus.activity('answer = "3 m/s"\nparams.physical_quantity = true')
    student = enter("unitless", link=link)
    student.get_by_label("answer").fill("3")
    click(student, "Submit attempt 1")
    expect(student.get_by_text("may lose marks. The unit is missing")).to_be_visible()
    expect(student.locator(".advice:visible")).to_have_text("The unit is missing.")
    student.get_by_label("answer").fill("3 ms^-1")
    expect(student.locator(".advice:visible, #slips")).to_have_count(0)
    click(student, "Submit attempt 1")
    until(lambda: campus.school.grade("unitless") == 1)


@on_sqlite
def test_from_a_found_mistake_to_a_case_and_its_regrade(campus, enter):
    quiz = 'text = "{@a@}, {@b@}"\nanswer = "a*b + a"\n[variables]\n'
    quiz += "a = { from = 100, to = 999 }\nb = { from = 100, to = 999 }\n"
    link, author = campus.activity(quiz)
    for k in range(6):
        student = campus.enter(f"own{k}", link=link)
        a, b = map(int, re.findall(r"<mn>(\d+)", student.ask("quiz").text)[:2])
        student.submit(str(a * b - a if k else a * b + a))
    until(lambda: all(campus.school.grade(f"own{k}") is not None for k in range(6)))
    author.edit('title = "Not yet"\n' + quiz)
    teacher = enter("teacher", role="Instructor", link=link)
    mistake = teacher.locator(".mistake")
    expect(mistake).to_contain_text("5 students used a*b - a in place of a*b + a")
    expect(mistake.locator("li")).to_have_count(3)
    expect(teacher.get_by_text("Check the answer key")).to_be_visible()
    mistake.get_by_label("Feedback").fill("Mind the sign.")
    mistake.get_by_label("Points").fill("0.5")
    click(teacher, "History")
    expect(teacher.locator("h1")).to_have_text("History")
    teacher.locator("h1").evaluate("() => history.back()")
    expect(mistake.get_by_label("Feedback")).to_have_value("Mind the sign.")
    mistake.get_by_text("Add as a case").dblclick()
    expect(teacher.locator(".tile").first).to_have_text("5 gain")
    click(teacher, "Apply, and send the changed scores")
    until(lambda: campus.school.grade("own1") == 0.5)
    assert "Not yet" in author.draft() and author.draft().count("Mind the sign.") == 1
    seen = campus.enter("own1", link=link).ask("attempt-1").text
    assert "Mind the sign." in seen and "in place of" not in seen and "Not yet" not in seen
