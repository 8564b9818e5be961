"""Ways in which a course once mis-marked, lost work or stalled, each through the pages."""

import csv
import io
import json
import re
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import psycopg
import pytest
import requests

from tests.rig import GRADER, free_port, kill_tree, until
from tests.tasks.school import fields_in

# What differs between the two databases is tested in test_course.py and test_migration.py.
pytestmark = pytest.mark.parametrize("campus", ["postgresql"], indirect=True)

RELAXED = "[params]\nstrict_syntax = false\npartial_credit = true\n"
PAIR = f'answer = ["2x", "y"]\npoints = 4\n{RELAXED}'
UNDECIDED = "2x + sin(x + exp(-10**9)) - sin(x)"


def question(name, text, answer):
    return f'[[questions]]\nname = "{name}"\ntext = "{text}"\nanswer = "{answer}"\n'


def answer(campus, link, user, *cells):
    student = campus.enter(user, link=link)
    return student.result(student.submit(*cells))


def sheet(teacher):
    return list(csv.DictReader(io.StringIO(teacher.ask("marks.csv").content.decode("utf-8-sig"))))


def from_now(seconds):
    return (datetime.now(UTC) + timedelta(seconds=seconds)).isoformat()


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ('text = "Give 2×3"\nanswer = "6"', 'text = "Give 5×3"\nanswer = "15"'),
        [f'text = "Give {{@k@}}×3"\nanswer = "3*k"\nvariables.k = {k}' for k in (2, 5)],
    ],
)
def test_1_a_student_is_marked_on_what_they_saw(campus, before, after):
    link, teacher = campus.activity(f"attempts = 1\n{before}")
    student = campus.enter("seen", link=link)
    form = student.filled("6")
    teacher.publish(after)
    assert "<b>1 / 1</b>" in student.result(student.ask("submit", **form).headers["Go-To"])
    assert "<b>0</b> lose" in teacher.preview()
    assert "<b>1 / 1</b>" in answer(campus, link, "later", "15")


def test_1_a_corrected_range_reaches_a_student_who_only_looked(campus):
    quiz = 'text = "Say {@a@}"\nanswer = "a"\nvariables.a = { from = 100, to = 199 }'
    link, teacher = campus.activity(quiz)
    student = campus.enter("looker", link=link)
    old_page = student.filled("777")
    teacher.publish(quiz.replace("= 1", "= 5"))
    number = re.search(r"<mn>(5\d\d)<", student.ask("quiz").text)[1]
    refused = student.ask("submit", **old_page)
    assert (refused.status_code, refused.headers["Refusal"]) == (409, "quiz_changed")
    page = student.ask("quiz").text
    assert "Submit attempt 1" in page and "<code>777</code>" in page and number in page
    assert "changed this quiz since you opened it" in page
    assert "<b>1 / 1</b>" in student.result(student.submit(number))
    page = student.ask("quiz").text
    assert number in page and "changed this quiz" not in page


def test_1_a_teacher_can_say_that_a_reworded_question_is_the_same(campus):
    link, teacher = campus.activity(question("A", "Giv 2×3", 5))
    answer(campus, link, "typo", "6")
    teacher.publish(question("A", "Give 2×3", 6))
    preview = teacher.preview()
    assert "Giv 2×3" in preview and "Give 2×3" in preview and "<b>0</b> gain" in preview
    teacher.apply(teacher.preview(**fields_in(preview, "[name^=ruling]")))
    until(lambda: campus.school.grade("typo") == 1)


def test_2_questions_are_known_by_id(campus):
    link, teacher = campus.activity(question("A", "Say 1", 1) + question("Q6", "Say 6", 6))
    answer(campus, link, "ids", "0", "6")
    teacher.publish(question("A", "Say 1", 1))
    teacher.publish(question("Q6", "Say 7", 7) + question("Renamed", "Say 1", 1))
    teacher.apply(preview := teacher.preview())
    [row] = sheet(teacher)
    assert (row["Response Renamed"], row["Response Q6"], row["points"]) == ("0", "", "1.0")

    assert "Question Q6 was removed" in preview
    teacher.apply(teacher.preview(**fields_in(preview, "[name^=ruling]")))
    assert [(row["points"], row["out of"]) for row in sheet(teacher)] == [("0.0", "1.0")]


def test_2_an_upload_asks_whether_a_name_is_the_same_question(campus):
    link, teacher = campus.activity(question("A", "Say 1", 1))
    answer(campus, link, "asked", "1")
    teacher.edit(question("A", "Say 2", 2))
    # The form leaves the question open.
    teacher.ask("edit", **teacher.fields("edit") | {"quiz.title": "Renamed"}).raise_for_status()
    asked = teacher.ask("publish").text
    assert "Is A the same question?" in asked
    assert "version 2" in teacher.followed(
        teacher.ask("publish", **fields_in(asked) | {"is.A": "new"})
    )
    assert sheet(teacher)[0]["Response A"] == ""


def test_3_an_older_tab_overwrites_nothing_and_loses_nothing(campus):
    link, _ = campus.activity(PAIR)
    student = campus.enter("tabs", link=link)
    older = student.filled("old", "tab")
    student.submit("2x", "0")
    rival = student.filled("rival", "tab")
    assert student.ask("draft", **student.filled("newer", "typing")).ok
    assert student.ask("submit", **older).headers["Refusal"] == "already_submitted"
    refused = student.ask("submit", **rival)
    assert refused.headers["Refusal"] == "newer_typing"
    page = student.ask("quiz").text
    assert fields_in(page)["cell.0.0"] == "newer" and page.count("Not submitted") == 2
    assert "<code>old</code>" in page and "<code>rival</code>" in page

    chosen = {"revision": refused.headers["Revision"], "replaces": "yes"}
    assert student.ask("draft", **rival | chosen).ok
    page = student.ask("quiz").text
    assert fields_in(page)["cell.0.0"] == "rival" and "<code>newer</code>" in page


def test_4_a_submission_counts_from_when_it_came(campus):
    """They all wait for the database until the quiz has closed."""
    link, _ = campus.activity(PAIR)
    students = [campus.enter(f"rush{k}", link=link) for k in range(12)]
    forms = [student.filled("2x", "y") for student in students]
    typist, *hurried = zip(students, forms, strict=True)
    typist[0].ask("draft", **typist[1] | {"cell.0.1": ""})
    with ThreadPoolExecutor(12) as pool, psycopg.connect(campus.postgres.url) as blocker:
        blocker.execute("LOCK TABLE response IN EXCLUSIVE MODE")
        replies = [pool.submit(student.ask, "submit", **form) for student, form in hurried]
        until(lambda: blocker.execute("SELECT 1 FROM pg_locks WHERE NOT granted").fetchone())
        time.sleep(2)
        blocker.execute("UPDATE activity SET closes = %s WHERE link_id = %s", [time.time(), link])
    assert [reply.result().status_code for reply in replies] == [204] * 11
    assert typist[0].ask("draft", **typist[1] | {"sequence": 5}).headers["Refusal"] == "closed"
    until(lambda: [campus.school.grade(f"rush{k}") for k in range(12)] == [2] + [4] * 11)
    page = typist[0].ask("attempt-1").text
    assert "submitted for you at the close" in page and "Not submitted" in page


@pytest.mark.parametrize(
    "broken",
    [
        'answer = "a*b*x^(a-1*y + x^a*sin(x)"\nvariables.a = { from = 2, to = 9 }',
        'answer = "x"\nparams.strict_sintax = false',
        'answer = "v40"\n[variables]\nv0 = 3\n'
        + "".join(f'v{k + 1} = "v{k}*v{k}"\n' for k in range(40)),
    ],
    ids=["bracket", "misspelt", "vast"],
)
def test_5_only_a_working_quiz_is_published(campus, broken):
    link, teacher = campus.activity(PAIR)
    assert "Not published" in teacher.publish(broken)
    assert broken.splitlines()[0].split('"')[1] in teacher.ask("edit").text
    assert "<b>4 / 4</b>" in answer(campus, link, "safe", "2x", "y")


def test_5_rules_in_a_file_are_shown_first_and_come_back(campus):
    _, teacher = campus.activity(PAIR)
    teacher.set_rules(attempts=2, counts="last")
    teacher.edit("attempts = 5\n" + PAIR)
    asked = teacher.ask("publish").text
    assert re.search(r"Attempts allowed</td>\s*<td>2</td>\s*<td>5<", asked)
    assert teacher.fields("rules")["attempts"] == "2"
    assert "as version 1" in teacher.followed(teacher.ask("publish", **fields_in(asked)))
    assert re.findall(r"attempts = 5|counts = .last", teacher.ask("download").text) == [
        "attempts = 5",
        'counts = "last',
    ]


def test_6_review_does_not_hold_back_the_best_of_the_others(campus):
    link, _ = campus.activity(PAIR)
    for cells in (("0", "0"), (UNDECIDED, "y"), ("0", "y")):
        answer(campus, link, "best", *cells)
    until(lambda: campus.school.grade("best") == 2)


def test_6_marks_out_of_different_totals_are_shown_as_shares(campus):
    link, teacher = campus.activity(question("A", "Say 1", 1) + question("B", "Say 2", 2))
    answer(campus, link, "early", "1", "0")
    teacher.publish(
        question("A", "Say 1", 1) + question("B", "Say 2", 2) + question("C", "Say 3", 3)
    )
    assert "<b>1</b> mean, out of 2" in teacher.ask("class").text
    answer(campus, link, "late", "1", "2", "3")
    page = teacher.ask("class").text
    assert "<b>75%</b> mean" in page and "1 / 2 (50%)" in page


def test_7_a_mark_that_is_taken_back_undone_or_held_is_withdrawn(campus):
    def holds(points):
        until(lambda: campus.school.grade("back") == points)

    link, teacher = campus.activity(PAIR)
    answer(campus, link, "back", UNDECIDED, "y")
    teacher.decide("back", points=3)
    holds(3)
    teacher.decide("back", action="take-back")
    holds(None)
    assert "Delivered" not in teacher.ask("class").text

    teacher.publish(PAIR.replace('"2x"', f'"{UNDECIDED}"'))
    teacher.apply(teacher.preview())
    holds(4)
    teacher.set_rules(results="after_close", closes=from_now(3600))
    holds(None)
    until(lambda: "Held until the close" in teacher.ask("class").text)
    teacher.ask("regrade", action="undo", regrade=teacher.fields("regrade")["regrade"])
    teacher.set_rules(results="after_close", closes=from_now(0))
    answer(campus, campus.activity(PAIR)[0], "witness", "2x", "y")
    until(lambda: campus.school.grade("witness") == 4)
    assert campus.school.grade("back") is None


def test_8_decisions_and_protected_marks_outlive_regrades(campus):
    variables = "[variables]\nk = { from = 3, to = 9 }\n"
    link, teacher = campus.activity(PAIR + variables)
    answer(campus, link, "decided", UNDECIDED, "y")
    answer(campus, link, "protected", "2x", "y")
    teacher.ask("decide", **teacher.fields("review") | {"points": 3})
    case = '[[params.cases]]\nanswer = ["k*x", "y"]\nfeedback = "No."\n'
    teacher.publish(PAIR.replace('"y"]', '"z"]') + case + variables)
    teacher.apply(teacher.preview(), never_lower="on")
    teacher.publish(PAIR.replace('"y"]', '"w"]') + case + variables)
    teacher.apply(teacher.preview())
    assert [row["points"] for row in sheet(teacher)] == ["3.0", "4.0"]
    page = teacher.ask(teacher.page_of("protected")).text
    assert "kept from before a regrade" in page and "✓ Correct" not in page


def test_9_a_regrade_applies_only_what_it_showed(campus):
    link, teacher = campus.activity(PAIR)
    for user in ("nine1", "nine2"):
        answer(campus, link, user, "2x", "z")
    teacher.publish(PAIR.replace('"y"]', '"z"]'))
    preview = teacher.preview()
    assert "<b>2</b> gain" in preview
    teacher.decide("nine1", points=1)
    again = teacher.ask(teacher.apply(preview, never_lower="on").headers["Go-To"]).text
    assert 'name="never_lower" checked' in again
    assert "nothing was applied" in again and "<b>1</b> gain" in again
    assert [row["points"] for row in sheet(teacher)] == ["1.0", "2.0"]
    teacher.apply(again)
    assert [row["points"] for row in sheet(teacher)] == ["1.0", "4.0"]


def test_a_second_case_for_an_answer_changes_only_what_is_given(campus):
    link, teacher = campus.activity(question("A", "Say x.", "x"))
    form = {"question": "A", "answer": '"-x"'}
    assert teacher.ask("case", version=1, **form).status_code == 400
    steps = [
        ({"feedback": "The sign.", "points": 0.5}, "0.5 / 1", "The sign."),
        ({"feedback": "Look again."}, "0.5 / 1", "Look again."),
        ({"points": 0}, "0 / 1", "Look again."),
    ]
    for version, (given, mark, feedback) in enumerate(steps, 1):
        teacher.ask("case", version=version, **form, **given).raise_for_status()
        page = answer(campus, link, f"case{version}", "-x")
        assert f"<b>{mark}</b>" in page and feedback in page


def test_10_a_lone_surrogate_stops_nothing(campus):
    link, teacher = campus.activity(PAIR)
    assert "<b>2 / 4</b>" in answer(campus, link, "odd", "2x\ud800\0", "y")
    until(lambda: campus.school.grade("odd") == 2)
    assert teacher.ask(teacher.page_of("odd")).ok and len(sheet(teacher)) == 1


def test_10_long_cells_cost_their_sender_alone(campus):
    link, _ = campus.activity(PAIR)
    student = campus.enter("long", link=link)
    form = student.filled("x+" * 9000 + "x", "y+" * 9000 + "y")
    replies = [student.ask("readings", **form) for _ in range(60)]
    assert "Too long to show" in replies[0].text and 429 in {each.status_code for each in replies}
    assert student.ask("submit", **form).ok


def test_10_a_rare_draw_can_be_published(campus):
    entries = "".join(f"{name} = {{ from = -5, to = 5 }}\n" for name in "abcdfghkm")
    matrix = 'A = "[[a, b, c], [d, f, g], [h, k, m]]"'
    link, _ = campus.activity(
        f'answer = "det(A)"\nrequire = "det(A) = 1"\n[variables]\n{entries}{matrix}'
    )
    assert "<b>1 / 1</b>" in answer(campus, link, "rare", "1")


def test_10_a_class_starts_together_and_waits_for_nobodys_lock(campus):
    link, teacher = campus.activity(PAIR)
    teacher.set_rules(time_limit=30)
    held, *others = [campus.enter(f"starter{k}", link=link) for k in range(8)]
    with ThreadPoolExecutor(16) as pool:
        with psycopg.connect(campus.postgres.url) as blocker:
            blocker.execute("SELECT 1 FROM member WHERE lms_id = 'starter0' FOR UPDATE")
            waiting = pool.submit(held.ask, "begin", attempt=1)
            # Each of them clicks twice.
            assert all(pool.map(lambda student: student.ask("begin", attempt=1).ok, others * 2))
            assert not waiting.done()
        assert waiting.result().ok
    assert all("Time ends" in student.ask("quiz").text for student in (held, *others))
    with psycopg.connect(campus.postgres.url) as record:
        query = "SELECT count(*) FROM attempt, activity a WHERE a.id=activity_id AND link_id = %s"
        assert record.execute(query, [link]).fetchone() == (8,)


def test_two_services_mark_a_rush_once_and_share_sessions_and_limits(campus):
    link, _ = campus.activity('answer = "2*x"')
    other = campus.start(
        GRADER, "serve", "--port", port := free_port(), "--data-dir", campus.folder
    )
    until(lambda: requests.get(f"http://127.0.0.1:{port}/health").ok)
    students = [campus.enter(f"pair{k}", link=link) for k in range(12)]
    slow = "sum(sum(binomial(k*999,j*x),(j,1,200)),(k,1,200))"
    forms = [each.filled(["x", "x+x"][k % 2] if k else slow) for k, each in enumerate(students)]
    for student in students[::3]:
        student.base = student.base.replace(str(campus.port), str(port))

    def sit(student, form):
        attempt = student.ask("submit", **form).headers["Go-To"]
        return student is students[0] or "1 / 1" in student.result(attempt)

    with ThreadPoolExecutor(len(students)) as pool:
        assert list(pool.map(sit, students, forms))[1:] == [k % 2 == 1 for k in range(1, 12)]
    until(lambda: all(campus.school.grade(f"pair{k}") == k % 2 for k in range(1, 12)))
    posts = [body for *_, body in campus.school.received if b'"pair' in body]
    assert len(posts) == len({json.loads(body)["userId"] for body in posts})

    student, form = students[1], forms[1]
    until(lambda: student.ask("submit", **form).status_code == 429)
    student.base = student.base.replace(str(campus.port), str(port))
    taken = [time.sleep(0.1) or student.ask("submit", **form).ok for _ in range(9)]
    kill_tree(other)
    assert not all(taken)
