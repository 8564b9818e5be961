"""A whole term through the pages: rules, people, the gradebook, and next year."""

import base64
import csv
import io
import json
import re
import time
from datetime import UTC, datetime

import pytest
from bs4 import BeautifulSoup

from tests.rig import until
from tests.tasks.college import College, Person
from tests.tasks.school import fields_in

pytestmark = pytest.mark.parametrize("campus", ["postgresql"], indirect=True)

QUIZ = """solution = "Worked out"
[[questions]]
answer = ["x + 7654", "y"]
points = 4
params.partial_credit = true
params.cases = [{ answer = ["x", "y"], feedback = "Mind the constant" }]
"""
RIGHT, HALF, WRONG = ("x + 7654", "y"), ("x", "y"), ("1", "x")
UNDECIDED = ("x + 7654 + sin(x + exp(-10**9)) - sin(x)", "y")
HOUR = 3600


@pytest.fixture(scope="module")
def moodle(campus):
    with College(campus, "moodle") as college:
        yield college


@pytest.fixture(scope="module")
def canvas(campus):
    with College(campus, "canvas") as college:
        yield college


def after(seconds):
    return datetime.fromtimestamp(time.time() + seconds, UTC).isoformat()


def words(page):
    html = page if isinstance(page, str) else page.text
    return " ".join(BeautifulSoup(html, "html.parser").get_text(" ").split())


def sits(student, cells):
    return words(student.result(student.submit(*cells)))


def option(page, name):
    """The value for this person in one of the page's lists."""
    return re.search(rf'<option value="([^"]+)"[^>]*>{name} ', page.text)[1]


def extend(teacher, user, **terms):
    holder = user if " " in user else option(teacher.ask("extensions"), user)
    reply = teacher.ask("extensions", holder=holder, **terms)
    assert reply.ok, reply.text
    return words(teacher.followed(reply))


def change_attempt(teacher, user, action, position=0, **form):
    page = BeautifulSoup(teacher.ask(teacher.page_of(user)).text, "html.parser")
    fields = fields_in(str(page.select("form[action=attempt]")[position]))
    return teacher.ask("attempt", **fields | form, action=action)


def refreshed(teacher):
    return words(teacher.followed(teacher.ask("refresh", now="yes")))


def rows_of(reply):
    return list(csv.DictReader(io.StringIO(reply.content.decode("utf-8-sig"))))


def test_opening_a_late_period_and_what_shows_when(moodle):
    course = moodle.course(ada="student", ben="student")
    link, teacher = course.add_quiz(f"opens = {after(HOUR)}\n" + QUIZ)
    ada, ben = (course.enter(user, link) for user in ("ada", "ben"))
    assert "not open yet" in words(ada.ask("quiz")) and "cell.0.0" not in ada.fields("quiz")
    backwards = {"counts": "best", "results": "at_once", "opens": after(9), "closes": after(1)}
    based_on = teacher.fields("rules")["based_on"]
    assert "later than the opening" in teacher.ask("rules", based_on=based_on, **backwards).text

    late = {"late_until": after(HOUR), "late_penalty": 25, "shows_feedback": "after_close"}
    teacher.set_rules(closes=after(60), **late)
    result = sits(ada, HALF)
    assert "2 / 4" in result and "Mind the constant" not in result
    teacher.set_rules(closes=(due := after(0)), **late)
    assert "loses 25%" in words(ben.ask("quiz"))
    assert "3 / 4" in (result := sits(ben, RIGHT)) and "25% is taken off" in result
    until(lambda: moodle.gradebook[link].grades == {"ada": 50, "ben": 75})

    teacher.set_rules(closes=due, **late | {"late_until": after(0)})
    assert "Mind the constant" in (result := words(ada.ask("attempt-1"))) and "Worked out" in result
    extend(teacher, "ben", closes=after(HOUR))
    assert "Worked out" not in words(ada.ask("attempt-1"))
    until(lambda: moodle.gradebook[link].grades["ben"] == 100)
    teacher.set_rules(results="withheld")
    until(lambda: not moodle.gradebook[link].grades)
    assert "when your teacher releases them" in words(ada.ask("attempt-1"))


def test_a_time_limit_runs_out_and_extra_time_reaches_it(moodle):
    course = moodle.course(ada="student", ben="student", cy="student")
    link, teacher = course.add_quiz("attempts = 1\ntime_limit = 60\n" + QUIZ)
    students = ada, ben, cy = [course.enter(user, link) for user in ("ada", "ben", "cy")]
    extend(teacher, "ben", is_standing="yes", extra_percent=50)
    assert "90 minutes" in words(ben.ask("quiz")) and "cell.0.0" not in ben.fields("quiz")
    for student in (*students, ada):
        assert student.ask("begin", attempt=1).ok
    ada.ask("draft", **(form := ada.filled(*HALF)))
    assert 59 * 60 < ada.ask("deadline?attempt=1").json()["milestone"]["seconds_left"] <= HOUR

    teacher.set_rules(attempts=1, time_limit=0.001)
    until(lambda: moodle.gradebook[link].grades == {"ada": 50})
    assert ada.ask("deadline?attempt=1").json()["is_over"]
    assert ada.ask("submit", **form | {"cell.0.0": "x + 7654", "sequence": 5}).status_code == 403
    assert "when its time ended" in (page := words(ada.ask("quiz"))) and "Not submitted" in page
    assert "used all your attempts" in words(cy.ask("quiz"))

    extend(teacher, "ada", extra_minutes=30)
    assert ada.fields("quiz")["cell.0.0"] == "x"
    assert "4 / 4" in sits(ada, RIGHT) and "used all your attempts" in words(ada.ask("quiz"))
    extend(teacher, "cy", extra_attempts=1)
    assert cy.fields("quiz")["attempt"] == "2"


def test_reopening_and_voiding(moodle):
    course = moodle.course(ada="student")
    link, teacher = course.add_quiz('attempts = 1\ncounts = "first"\n' + QUIZ)
    ada, grades = course.enter("ada", link), moodle.gradebook[link].grades
    sits(ada, HALF)
    teacher.set_rules(attempts=1, counts="first", closes=after(0))
    assert "until when" in change_attempt(teacher, "ada", "reopen").text
    assert change_attempt(teacher, "ada", "reopen", until=after(HOUR)).ok
    assert change_attempt(teacher, "ada", "reopen", until=after(HOUR)).status_code == 409
    assert "2 / 4" in words(teacher.ask("class")) and "Worked out" not in ada.ask("attempt-1").text
    assert ada.fields("quiz")["cell.0.0"] == "x"
    sits(ada, RIGHT)
    until(lambda: grades == {"ada": 100})

    change_attempt(teacher, "ada", "void")
    until(lambda: not grades)
    teacher.set_rules(attempts=1, counts="first")
    assert "voided by a teacher" in (page := words(ada.ask("quiz"))) and "1 attempt left" in page
    change_attempt(teacher, "ada", "restore", position=1)
    until(lambda: grades == {"ada": 100})


def test_the_roster_says_who_is_in_the_class(moodle):
    crowd = {f"s{k}": "student" for k in range(600)}
    course = moodle.course(ada="student", ben="student", **crowd)
    link, teacher = course.add_quiz(QUIZ)
    ada, ben = (course.enter(user, link) for user in ("ada", "ben"))
    sits(ada, RIGHT)
    sits(course.enter("tess", link, role="student"), WRONG)
    form = ben.filled(*HALF)
    page = refreshed(teacher)
    assert "600 students not started" in page and "2 opened it" in page and "4 mean" in page

    away = course.people.pop("ben")
    assert "1 opened it" in refreshed(teacher)
    assert "has left" in words(teacher.ask("class?group=left-out"))
    assert ben.ask("quiz").status_code == ben.ask("submit", **form).status_code == 403
    course.people["ben"] = away
    assert "Not submitted" in words(course.enter("ben", link).ask("quiz"))

    course.people.clear()
    assert "could not be read" in refreshed(teacher) and ada.ask("quiz").ok


def test_an_assistant_has_their_own_groups(campus, moodle):
    ones = {user: Person(groups="1") for user in ("ada", "cy")}
    course = moodle.course(tom=Person("assistant", "1"), ben=Person(groups="2"), **ones)
    link, teacher = course.add_quiz(QUIZ)
    for user in ("ada", "ben"):
        sits(course.enter(user, link), UNDECIDED)
    tom, grades = course.enter("tom", link), moodle.gradebook[link].grades
    assert course.launch("tom", "").status_code == 403
    for path in ("edit", "rules", "regrade", "history", "extensions", "people", "term", "download"):
        assert tom.ask(path).status_code == 403
    for path in ("case", "regrade", "retry", "attempt", "extensions", "role", "term", "allow-copy"):
        assert tom.ask(path, action="start").status_code == 403
    for path in ("class", "review", "course", "marks.csv", "course.csv"):
        assert "ada" in tom.ask(path).text
        assert "ben " not in tom.ask(path).text + tom.ask(f"{path}?group=group+2").text
    assert "ask tess" in words(tom.ask("class")) and tom.ask("try").ok
    assert tom.ask(teacher.page_of("ben")).status_code == 403
    bens = teacher.fields(teacher.page_of("ben"))["response"]
    assert tom.ask("decide", response=bens, points=4).status_code == 403

    tom.ask("decide", **tom.fields("review") | {"points": 3})
    assert "3 / 4" in sits(course.enter("cy", link), UNDECIDED)
    until(lambda: grades == {"ada": 75, "cy": 75})
    teacher.ask("groups", **{"name.group 2": "Friday"})
    assert "Nothing waits" in teacher.ask("review?group=group+1").text
    assert "From ben" in words(teacher.ask("review?group=group+2"))
    assert "1 opened it" in words(teacher.ask("class?group=group+2"))
    tom.decide("cy", action="take-back")
    until(lambda: not grades)
    tom.ask("decide", **tom.fields("review") | {"points": 0})
    teacher.ask("decide", **teacher.fields("review") | {"points": 1})
    until(lambda: grades == dict.fromkeys(("ada", "ben", "cy"), 25))

    teacher.set_rules(closes=after(0))
    extend(teacher, "group 2", closes=after(HOUR))
    assert "4 / 4" in sits(course.enter("ben", link), RIGHT)
    assert "has closed" in words(course.enter("ada", link).ask("quiz"))
    member = fields_in(teacher.ask("people").text, "form[action=role] input")["member"]
    teacher.ask("role", member=member, role="teacher")
    assert tom.ask("edit").ok
    number = re.findall(r"course (\d+)", campus.command("lti", "list").stdout)
    chosen = campus.command("lti", "role", "tom", "lms", "--course", max(map(int, number)))
    assert "assistant" in chosen.stdout and tom.ask("edit").status_code == 403


def test_one_page_has_the_whole_course(campus, moodle, tmp_path):
    course = moodle.course(ann=Person(groups="1"), bo="student")
    first, teacher = course.add_quiz(QUIZ, "=Week 1")
    second, _ = course.add_quiz(QUIZ, "Week 2")
    sits(course.enter("ann", first), HALF)
    sits(course.enter("ann", second), UNDECIDED)
    page = teacher.ask("course")
    assert "50% In review bo Listed Not started Not started" in words(page)
    ann, bo = rows_of(teacher.ask("course.csv"))
    assert list(ann.values())[3:] == ["Group 1", "", "50", "In review"]
    assert list(bo.items())[-2:] == [("'=Week 1 (%)", "Not started"), ("Week 2 (%)", "Not started")]
    review = BeautifulSoup(page.text, "html.parser").find(string="1 attempt to review").parent
    assert "From ann" in words(teacher.moved(teacher.ask(review["href"])))

    teacher.ask("decide", **teacher.fields("review") | {"points": 1, "comment": "See me"})
    assert campus.command("export", tmp_path / "ann.json", "--student", "ann").returncode == 0
    [held] = json.loads(text := (tmp_path / "ann.json").read_text())["courses"]
    assert [each["share"] for each in held["activities"]] == [0.5, 0.25]
    assert all(each in text for each in ("See me", UNDECIDED[0], "ann@example.org"))
    assert "bo@" not in text and (tmp_path / "ann.json").stat().st_mode & 0o077 == 0


def test_moodles_gradebook_is_read_back(moodle):
    course = moodle.course(ada="student", ben="student", cy="student")
    link, teacher = course.add_quiz(QUIZ)
    column = moodle.gradebook[link]
    for user in ("ada", "ben"):
        sits(course.enter(user, link), HALF)
    until(lambda: "2 scores delivered" in words(teacher.ask("class")))
    column.overridden.add("ada")
    column.grades = {"ada": 90, "cy": 10}
    page = refreshed(teacher)
    assert "the gradebook has 90%" in page and "the gradebook has no grade" in page
    assert "Delivered" not in page and "1 grade for people with no work here" in page
    teacher.ask("retry", overwrite="yes")
    until(lambda: "Delivered" in (page := words(teacher.ask("class"))) and "has 90%" in page)

    column.is_locked = True
    sits(course.enter("ben", link), RIGHT)
    until(lambda: "1 grade locked" in words(teacher.ask("class")))
    column.is_locked = False
    teacher.ask("retry", send="yes")
    until(lambda: column.grades["ben"] == 100 and "locked" not in words(teacher.ask("class")))


def test_canvas_gets_one_submission_for_each_attempt_and_keeps_a_teachers_grade(canvas):
    course = canvas.course(ada="student")
    link, teacher = course.add_quiz(QUIZ)
    ada, column = course.enter("ada", link), canvas.gradebook[link]
    column.allowed_attempts, canvas.lost_reply = 2, (502, {}, b"")
    began = after(0)
    sits(ada, HALF)
    until(lambda: "Delivered" in teacher.ask("class").text)
    teacher.ask("retry", all="yes")
    until(lambda: column.posts == 3)
    [(_, submitted)], [(_, comment)] = column.submissions, column.comments
    assert began < submitted < after(0) and "Mind the constant" in comment
    sits(ada, WRONG)
    until(lambda: len(column.submissions) == 2 and "Delivered" in teacher.ask("class").text)

    column.grades["ada"] = 80
    sits(ada, RIGHT)
    until(lambda: "the gradebook has 80%" in teacher.ask("class").text)
    assert column.grades["ada"] == 80
    teacher.ask("retry", overwrite="yes", work=teacher.page_of("ada").removeprefix("student-"))
    until(lambda: column.grades["ada"] == 100 and "Delivered" in teacher.ask("class").text)
    assert len(column.submissions) == 2


def test_canvas_tells_of_roles_sections_and_dates(canvas):
    crowd = {f"s{k}": Person(groups="2") for k in range(120)}
    staff = {"tom": Person("assistant", "1", True), "una": "assistant", "root": "administrator"}
    ada = Person(groups="1", dates={"dueAt": after(-HOUR), "lockAt": after(HOUR)})
    ben = Person(groups="1", dates={"unlockAt": after(HOUR)})
    course = canvas.course(ada=ada, ben=ben, dummy="test", **staff, **crowd)
    link, teacher = course.add_quiz(f"closes = {after(-HOUR)}\nlate_penalty = 50\n" + QUIZ)
    assert "2 / 4" in sits(course.enter("ada", link), RIGHT)
    assert "not open yet" in words(course.enter("ben", link).ask("quiz"))
    assert "has closed" in words(course.enter("dummy", link).ask("quiz"))
    root, tom, una = (course.enter(user, link) for user in ("root", "tom", "una"))
    page = refreshed(teacher)
    assert "121 students not started" in page and "Tutorial 1" in page and "dummy" not in page
    assert "1 student not started" in words(tom.ask("class"))
    assert "121 students not started" in words(una.ask("class"))
    extend(teacher, "ada", closes=after(HOUR))
    ada.dates = {"dueAt": after(9 * HOUR), "lockAt": after(9 * HOUR)}
    assert course.enter("ada", link).ask("deadline").json()["milestone"]["seconds_left"] > 8 * HOUR
    assert (root.ask("edit").status_code, una.ask("edit").status_code) == (200, 403)


def test_a_registration_from_before_keeps_working(campus):
    with College(campus, "canvas") as old:
        old.tool["scope"] = " ".join(old.tool["scope"].split()[:2])
        old.tool["https://purl.imsglobal.org/spec/lti-tool-configuration"]["custom_parameters"] = {}
        course = old.course(ada=Person(groups="1"), tom=Person("assistant", "2", True))
        link, teacher = course.add_quiz(QUIZ)
        sits(course.enter("ada", link), RIGHT)
        until(lambda: old.gradebook[link].grades == {"ada": 100})
        assert "ada" in course.enter("tom", link).ask("class").text
        page = words(teacher.ask("class"))
    assert "assistants see everyone" in page and "a new score replaces it" in page


def test_a_copy_of_a_copy_has_the_quiz_that_was_copied(moodle):
    svg = b'<svg xmlns="http://www.w3.org/2000/svg"><circle r="9"/></svg>'
    figure = f'[figures]\n"a.svg" = "{base64.b64encode(svg).decode()}"'
    dates = f'opens = {after(-HOUR)}\ncloses = {after(0)}\nresults = "after_close"\n'
    first = moodle.course()
    first.add_quiz(dates + QUIZ)
    second = first.copy(ada="student")
    [link] = second.links
    teacher = second.enter("tess", link)
    assert (
        "needs new dates" in (page := words(teacher.ask("class")))
        and "stay with the original" in page
    )
    assert "still to set its dates" in words(second.enter("ada", link).ask("quiz"))
    teacher.publish('text = "![A circle](a.svg)"\n' + QUIZ.replace("7654", "1111") + figure)
    twin = second.add_link("Quiz (copy)", second.links[link][1])
    second.enter("tess", twin).publish(QUIZ.replace("7654", "2222"))

    third = second.copy(ada="student")
    link, twin = third.links
    teacher = third.enter("tess", link)
    teacher.set_rules()
    ada = third.enter("ada", link)
    assert "data:image/svg" in ada.ask("quiz").text and "4 / 4" in sits(ada, ("x + 1111", "y"))
    assert "needs new dates" not in teacher.ask("class").text
    third.links[twin] = "Renamed", third.links[twin][1]
    teacher = third.enter("tess", twin)
    page = BeautifulSoup(teacher.ask("edit").text, "html.parser")
    [choice] = [each for each in page.select("[name=original]") if "(copy)" in each.text]
    teacher.ask("original", original=choice["value"])
    assert "2222" in teacher.ask("edit").text


def test_a_copy_is_no_way_to_read_answers(moodle):
    first = moodle.course(eve="student", tom="assistant")
    link, owner = first.add_quiz(QUIZ)
    first.enter("tom", link)
    for user in ("eve", "tom"):
        forged = first.copy(**{user: "teacher"})
        [link] = forged.links
        forged.enter(user, link, role="student")
        heir = forged.enter(user, link)
        assert "did not teach" in heir.ask("edit").text
        assert all("7654" not in heir.ask(path).text for path in ("edit", "download", "take"))
        assert {heir.ask("original", original=k).status_code for k in range(1, 40)} == {403}
    assert "asks for its quizzes" in owner.ask("class").text
    buttons = BeautifulSoup(owner.ask("course").text, "html.parser").select("button[name=course]")
    owner.ask("allow-copy", course=buttons[-1]["value"])
    assert "7654" in heir.ask("edit").text and len(buttons) == 2


def test_a_new_term_archives_the_last(moodle):
    course = moodle.course(ada="student", ben="student", cy="student")
    link, teacher = course.add_quiz(f"attempts = 1\ncloses = {after(HOUR)}\n" + QUIZ)
    for user in ("ada", "ben", "cy"):
        sits(ada := course.enter(user, link), HALF)
    until(lambda: len(moodle.gradebook[link].grades) == 3)
    moodle.gradebook[link].grades.clear()
    del course.people["ben"], course.people["cy"]
    assert "seems to have been reset" in refreshed(teacher)
    teacher.ask("term", action="dismiss")
    assert "seems to have been reset" not in refreshed(teacher)
    course.start = "2027-09-01T00:00:00+00:00"
    other_tab = course.enter("tess", link)
    assert "seems to have been reset" in other_tab.ask("class").text

    assert "Set its dates" in teacher.moved(teacher.ask("term", action="start"))
    assert other_tab.ask("term", action="start").status_code == ada.ask("quiz").status_code == 401
    assert "No student has opened" in words(teacher.ask("class"))
    assert "0 / 4" in sits(course.enter("ada", link), WRONG)
    until(lambda: moodle.gradebook[link].grades == {"ada": 0})
    page = BeautifulSoup(teacher.ask("term").text, "html.parser")
    scores, attempts = (rows_of(teacher.ask(a["href"])) for a in page.select("a[href^='term.csv']"))
    assert [row["Quiz (%)"] for row in scores] == ["50"] * 3 and len(attempts) == 3
    teacher.moved(teacher.ask("term", action="go-back", term=teacher.fields("term")["term"]))
    assert "2 / 4" in words(course.enter("ada", link).ask("quiz"))
    assert "the gradebook has 0%" in refreshed(teacher)


def released_into_a_reset_course(moodle):
    """Ada takes it again, and last term's result is released."""
    course = moodle.course(ada="student")
    link, teacher = course.add_quiz('results = "withheld"\n' + QUIZ)
    sits(course.enter("ada", link), HALF)
    until(lambda: "1 score held" in words(teacher.ask("class")))
    course.start = "2027-09-01T00:00:00+00:00"
    teacher = course.enter("tess", link)
    teacher.set_rules(results="at_once")

    # One LMS's scores are sent in turn, so Ada's would have gone before this one.
    other = moodle.course(ben="student")
    other_link, _ = other.add_quiz(QUIZ)
    sits(other.enter("ben", other_link), HALF)
    until(lambda: moodle.gradebook[other_link].grades)
    return course, link, teacher


def test_last_terms_results_stay_out_of_a_reset_gradebook(moodle):
    _, link, teacher = released_into_a_reset_course(moodle)
    assert moodle.gradebook[link].grades == {}
    assert "nothing was sent" in teacher.ask("retry", send="yes").text

    teacher.moved(teacher.ask("term", action="start"))
    assert "people with no work here" not in refreshed(teacher)
    assert moodle.gradebook[link].posts == 0


def test_results_go_once_it_is_said_to_be_the_same_term(moodle):
    _, link, teacher = released_into_a_reset_course(moodle)
    assert "1 score waiting to be sent" in words(teacher.ask("class"))

    teacher.ask("term", action="dismiss")
    until(lambda: moodle.gradebook[link].grades == {"ada": 50})


def test_a_submission_is_sent_while_a_course_seems_reset(moodle):
    course, link, _ = released_into_a_reset_course(moodle)
    sits(course.enter("ada", link), RIGHT)
    until(lambda: moodle.gradebook[link].grades == {"ada": 100})
