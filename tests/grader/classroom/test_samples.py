"""Exports from a running Moodle, and samples of other layouts, with their right marks."""

import csv

import pytest

from grader.classroom.quizzes.bundles import load_quiz
from grader.errors import FileError
from grader.limits import DEFAULT_LIMITS
from tests.grader.classroom.helpers import DATA, marked, quiz_from

MORE, REAL = DATA / "more", DATA / "real-moodle"
OTHER, DAMAGED = "different_question", "damaged_response"
TRIES = "++++, ++++, ++++, +++-, ____, +--+, ++++"
WEEK_1 = """
[params]
strict_syntax = false
elementary_functions = true
[[questions]]
name = "jacobian"
answer = [["2*x*y", "x^2"], ["-sin(x)", "1/2"]]
[[questions]]
name = "derivative"
answer = "-2*sin(2*x)"
"""
RESPONSES = f"++++ +, ++++ +, ++-+ -, +--+ -, +_++ _, ____ _, {DAMAGED} +, ++++ +"
LAST_TRIES = "++++ +, ++-+ -, ++++ +, ++++ +"


def verdicts(path, quiz, *columns):
    rows = [row.partition(" ")[2] for row in marked(path, quiz, *columns).split(", ")]
    return ", ".join(row for row in rows if row != "skipped")


@pytest.mark.parametrize(
    ("name", "question", "column", "expected"),
    [
        ("moodle-all-tries", "jacobian", "Response 1", TRIES),
        ("moodle-all-tries-de", "jacobian", "Antwort 1", TRIES),
        ("moodle-random", "inverse", "", f"++++, {OTHER}, ++-+, {OTHER}, {OTHER}, ____, ++++"),
        ("moodle-random", "", "", "++++, ++++, ++-+, ++++, ----, ____, ++++"),
        (
            "moodle-stack-seeds",
            "inverse",
            "",
            f"++++, {OTHER}, {OTHER}, {OTHER}, +-++, ____, {OTHER}",
        ),
        ("moodle-stack-seeds", "determinant", "", f"+, {OTHER}, {OTHER}, {OTHER}, +, +, {OTHER}"),
        ("moodle-stack-seeds", "", "", "++++ +, ++++ +, ++++ -, ---- -, +-++ +, ____ +, +_++ _"),
        ("moodle-formulas", "inverse", "Response 1", "++++, ++++, -+++, +_++, +++_, +!++, ____"),
        ("moodle-formulas", "solution", "Response 2", "++, ++, +-, _+, +_, --, __"),
        ("canvas-group", "jacobian", "4201", "++++, +++-, ____, ++-+"),
        ("canvas-group", "inverse", "4202", "++++, ++++, ____, ----"),
        ("canvas-new-quizzes", "jacobian", "7302", "++++, ++++, +++-, ++++, ____, +--+, ++++"),
        ("gradescope-online", "jacobian", "1.1", "++++, ++++, +++-, ____, +--+"),
        ("gradescope-online", "inverse", "1.2", "++++, ++++, +--+, +_++, ____"),
        ("brightspace-attempts", "jacobian", "2", "++++, ++++, +++-, ____, +--+, ++++"),
        ("brightspace-attempts", "inverse", "3", "++++, ----, ++++, ++-+, ____, ____"),
    ],
)
def test_other_layouts(name, question, column, expected):
    quiz = load_quiz(MORE / f"{question}.toml", DEFAULT_LIMITS) if question else None
    assert verdicts(MORE / f"{name}.csv", quiz, *filter(None, [column])) == expected


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        ("responses.*", RESPONSES),
        ("responses-[efi]*", RESPONSES),
        ("responses-4.5.csv", f"{RESPONSES}, ++++ +"),
        ("tries-[al]*", LAST_TRIES),
        ("tries-first.csv", "++++ +, ++++ +, ++-+ -, ++-+ +"),
    ],
)
def test_a_running_moodle(pattern, expected):
    assert {verdicts(path, quiz_from(WEEK_1)) for path in REAL.glob(pattern)} == {expected}


@pytest.mark.parametrize(("kind", "formula"), [("csv", "+"), ("xlsx", DAMAGED)])
def test_right_answers_make_a_quiz(kind, formula):
    assert verdicts(REAL / f"responses-full.{kind}", None) == (
        "++++ + + +, ++++ + + +, ++-+ - - -, +--+ - + +, +_++ _ _ +, ____ _ _ _, "
        f"{DAMAGED} + + {formula}, ++++ + + +"
    )


def test_an_essay_that_moodle_flattened_goes_to_review():
    quiz = quiz_from(WEEK_1.rpartition("[[questions]]")[0])
    assert verdicts(REAL / "essay.csv", quiz) == f"++++, ++++, {DAMAGED}, {DAMAGED}, ++++, ++-+"


def test_a_file_with_no_responses_is_refused_with_what_it_has():
    with pytest.raises(FileError, match="Grade/10"):
        marked(REAL / "grades.csv", quiz_from(WEEK_1))


def changed(tmp_path, name, old, new):
    text = (MORE / name).read_text("utf-8")
    assert old in text
    (tmp_path / name).write_text(text.replace(old, new, 1), "utf-8")
    return tmp_path / name


@pytest.mark.parametrize(
    ("name", "column", "old", "new"),
    [
        ("canvas-group.csv", "4201", '",4.0,', '",n/a,'),
        ("canvas-group.csv", "4201", '",4.0,', '",4.0E+00,'),
        ("canvas-new-quizzes.csv", "7302", "ItemID,ItemType", "Item Id,Item Type"),
    ],
)
def test_a_respelt_heading_changes_no_mark(tmp_path, name, column, old, new):
    quiz = load_quiz(MORE / "jacobian.toml", DEFAULT_LIMITS)
    expected = marked(MORE / name, quiz, column)
    assert marked(changed(tmp_path, name, old, new), quiz, column) == expected


def test_a_students_row_is_not_taken_for_the_header(tmp_path):
    quiz = load_quiz(MORE / "jacobian.toml", DEFAULT_LIMITS)
    with pytest.raises(FileError, match="Attempt #"):
        marked(changed(tmp_path, "brightspace-attempts.csv", "Q #", "Number"), quiz, "2")


def test_moodles_questions_keep_their_order_when_columns_move(tmp_path):
    with (REAL / "responses.csv").open(encoding="utf-8-sig") as original:
        rows = [row[::-1] for row in csv.reader(original)]
    with (tmp_path / "moved.csv").open("w", encoding="utf-8") as moved:
        csv.writer(moved).writerows(rows)
    assert verdicts(tmp_path / "moved.csv", quiz_from(WEEK_1)) == RESPONSES


def test_an_export_without_names_still_skips_unfinished_attempts(tmp_path):
    with (REAL / "responses.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = [row[2:] for row in csv.reader(file)]
    with (tmp_path / "a.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(rows)
    quiz = quiz_from(WEEK_1)
    assert marked(tmp_path / "a.csv", quiz) == marked(REAL / "responses.csv", quiz)
    assert "gus skipped" in marked(tmp_path / "a.csv", quiz)
