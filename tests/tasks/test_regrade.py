import csv
import shutil
import tomllib

import pytest

from tests.rig import ROOT, read_lines, write_lines

DATA, NEW, OLD = (
    ROOT / "tests/data",
    ROOT / "examples/jacobian.toml",
    ROOT / "examples/jacobian-old.toml",
)


@pytest.fixture
def regrade(queue, tmp_path):
    def run(source, *more, question=NEW):
        outputs = ["-o", "out.jsonl", "--gradebook", "marks.csv", "--report", "report.html"]
        finished = queue.run("batch", source, "--question", question, *outputs, *more, cwd=tmp_path)
        assert finished.returncode in (0, 1), finished.stderr
        with (tmp_path / "marks.csv").open(newline="") as file:
            return finished.stderr, list(csv.reader(file))

    return run


def test_moodle_round_trip(regrade, tmp_path):
    said, marks = regrade(DATA / "moodle-cloze.csv", "--before", OLD)
    assert marks[0] == ["Email address", "Jacobian", "Feedback"]
    assert {row[0][:4]: row[1] for row in marks[1:]} == {
        **{"s001": "4", "s002": "4", "s003": "4", "s004": "2"},
        **{"s005": "4", "s006": "3", "s007": "3", "s008": "0"},
    }
    assert "5 gain, 1 lose" in said
    assert "Gradebook: " in said
    assert "s003@example.org: 4 to 3 (Row 2, column 1 now wrong)" in said
    assert "skipped" in read_lines(tmp_path / "out.jsonl")[-1]


@pytest.mark.parametrize(("attempt", "mark"), [("best", "1"), ("first", "0.75"), ("last", "1")])
def test_canvas_round_trip(regrade, attempt, mark):
    said, marks = regrade(
        DATA / "canvas-student-analysis.csv", "--column", "4101", "--attempt", attempt
    )
    assert marks[:3] == [
        ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "Jacobian"],
        ["Points Possible", "", "", "", "", "2"],
        ["Chloé Cedar", "1003", "s003", "", "Group A", mark],
    ]
    assert "s008" not in str(marks)
    assert "s008" in said.partition("Left out")[2]


def test_never_lower_against_earlier_results(regrade, tmp_path):
    regrade(DATA / "moodle-cloze.csv", question=OLD)
    shutil.move(tmp_path / "out.jsonl", tmp_path / "old.jsonl")
    _, marks = regrade(
        DATA / "moodle-cloze.csv", "--before", "old.jsonl", "--never-lower", "--attempt", "first"
    )
    assert marks[3][:2] == ["s003@example.org", "4"]
    kept = read_lines(tmp_path / "out.jsonl")[2]
    assert (kept["result"]["score"], kept["regraded"]["score"]) == (1, 0.75)


def test_an_attempt_under_review_keeps_a_lower_one_out_of_the_gradebook(regrade, tmp_path):
    right, wrong = "[2xy, x^2; -sin x, 1/2]", "[0, 0; 0, 0]"
    rows = [("a", wrong), ("a", "[1]"), ("b", right), ("b", "[1]")]
    source = write_lines(tmp_path / "in.jsonl", [{"id": i, "response": r} for i, r in rows])
    assert [row[:2] for row in regrade(source)[1][1:]] == [["b", "4"]]


def test_typed_text_stays_text(regrade, tmp_path):
    rows = [
        {"id": "=1+1", "response": [["<script>x</script>", "x"], ["x", "x"]]},
        {"id": "<img src=x>\x1b[2J", "response": [["x"]]},
    ]
    said, marks = regrade(write_lines(tmp_path / "in.jsonl", rows))
    page = (tmp_path / "report.html").read_text()
    assert marks[1][0] == "'=1+1"
    assert "<script" not in page and "<img" not in page and "&lt;img" in page
    assert "\x1b" not in said


def test_the_report_groups_equivalent_answers_and_doubts_the_key(regrade, tmp_path):
    spellings = ["-sin x", "sin(-x)", "cos(x+pi/2)", "-sin(x)*1"]
    rows = [{"id": f"s{k}", "response": f"[2xy, x^2; {s}, 1/2]"} for k, s in enumerate(spellings)]
    regrade(write_lines(tmp_path / "in.jsonl", rows), question=OLD)
    page = (tmp_path / "report.html").read_text()
    assert "4 of 4 responses agree" in page and "in 4 spellings" in page
    assert "<math" in page and "http" not in page.replace("http-equiv", "")


def test_a_new_canvas_attempt_does_not_inherit_an_old_mark(regrade, tmp_path):
    header, first = "name,id,attempt,1: J\n", 'A,1,1,"2xy,x^2,-sin x,1/2"\n'
    (tmp_path / "a.csv").write_text(header + first)
    regrade("a.csv")
    shutil.move(tmp_path / "out.jsonl", tmp_path / "old.jsonl")
    (tmp_path / "a.csv").write_text(f'{header}A,1,2,"0,0,0,0"\n{first}')
    said, marks = regrade("a.csv", "--before", "old.jsonl", "--never-lower", "--attempt", "last")
    assert marks[2][-1] == "0"
    assert "0 gain, 0 lose, 1 same" in said


def test_an_id_column_identifies_students_in_the_gradebook(regrade, tmp_path):
    (tmp_path / "a.csv").write_text('Adresse,Antwort\na@example.org,"[2xy, x^2; -sin x, 1/2]"\n')
    _, marks = regrade("a.csv", "--column", "Antwort", "--id-column", "Adresse")
    assert [row[:2] for row in marks] == [["Email address", "Jacobian"], ["a@example.org", "4"]]


def test_broken_cases_and_mixed_questions_are_reported(queue, tmp_path):
    params = {"cases": [{"answer": "(", "feedback": "", "mark": 1}]}
    rows = [{"id": "s1", "response": "x", "answer": a, "params": params} for a in "xy"]
    source = write_lines(tmp_path / "in.jsonl", rows)
    said = queue.run("batch", source, "--gradebook", tmp_path / "marks.csv").stderr
    assert "Note: Case 0: The answer cannot be used" in said
    assert "s1: The rows answer different questions" in said


QUIZ, EXPORT = ROOT / "examples/jacobian-quiz.toml", ROOT / "examples/quiz-export.csv"
REAL = DATA / "real-moodle"


def test_a_quiz_with_own_numbers_against_the_marks_that_students_saw(regrade):
    said, marks = regrade(EXPORT, "--before", EXPORT, question=QUIZ)
    with EXPORT.open() as file:
        seen = {row[2]: (float(row[4]), row[6]) for row in list(csv.reader(file))[1:]}
    assert len(marks) == 201 and " 0 lose" in said
    for email, mark, *_ in marks[1:]:
        assert round(float(mark), 2) >= seen[email][0]
        assert float(mark) == 10 or "-sin x" not in seen[email][1]


def test_questions_that_we_do_not_mark_keep_the_marks_of_the_lms(regrade):
    options = ["--column", "Response 1", "--grades", REAL / "grades.csv"]
    _, marks = regrade(REAL / "responses.csv", *options)
    totals = {row[0].partition("@")[0]: float(row[1]) for row in marks[1:]}
    assert totals["ada"] == 10 and totals["ben"] == 5.71 and "zoe" not in totals
    said, marks = regrade(REAL / "responses.csv", "--column", "Response 1")
    assert marks[1][1] == "4" and "grade item" in said


def test_decisions_in_the_review_file_outrank_the_marking(regrade, tmp_path):
    source = REAL / "responses-full.csv"
    run = lambda: regrade(source, "--column", "Response 1", "--review", "review.csv")[1]  # noqa: E731
    assert "zoe" not in str(run())
    with (tmp_path / "review.csv").open(encoding="utf-8-sig") as file:
        header, doubt = list(csv.reader(file))
    doubt[1], doubt[4] = "2-Jan", "2,5"
    appeal = [doubt[0], "", "", "Fay@example.org", "1", "On appeal"]
    with (tmp_path / "review.csv").open("w", encoding="utf-16") as file:
        csv.writer(file, delimiter=";").writerows([header, doubt, appeal])
    for _ in range(2):
        marks = {row[0][:3]: row[1:] for row in run()}
        assert marks["zoe"][0] == "2.5"
        assert marks["fay"][0] == "1" and "On appeal" in marks["fay"][-1]


def test_an_appeal_can_pick_one_attempt(regrade, tmp_path):
    options = [REAL / "responses-full.csv", "--column", "Response 1", "--review", "review.csv"]
    header = "question,response,reason,students,mark,comment\n"
    for reason, best in (("", "1"), ("[row 1]", "4")):
        (tmp_path / "review.csv").write_text(f"{header}Jacobian,,{reason},cyd@example.org,1,\n")
        said, marks = regrade(*options)
        assert {row[0][:3]: row[1] for row in marks}["cyd"] == best
        assert ("in all their attempts" in said) == (not reason)


def test_the_rounding_of_an_lms_moves_no_total(regrade, tmp_path):
    quiz = "[params]\nstrict_syntax = false\npartial_credit = true\n[[questions]]\npoints = 4\n"
    quiz += 'answer = "[2xy, x^2; -sin(x), 1/2]"\n[[questions]]\nanswer = "-2sin(2x)"\n'
    (tmp_path / "q.toml").write_text(quiz)
    options = ["--grades", REAL / "grades.csv", "--before", REAL / "grades.csv"]
    said, marks = regrade(REAL / "responses-idnumber.csv", *options, question="q.toml")
    assert " 0 lose" in said
    assert {row[0][:3]: row[1] for row in marks}["eli"] == "4.29"


def test_an_attempt_that_the_grades_report_lacks_is_named(regrade, tmp_path):
    lines = (REAL / "grades.csv").read_text("utf-8").splitlines(keepends=True)
    (tmp_path / "g.csv").write_text("".join(each for each in lines if "ben@" not in each), "utf-8")
    said, _ = regrade(REAL / "responses.csv", "--column", "Response 1", "--grades", "g.csv")
    assert "such as those of ben@example.org." in said


def test_the_class_pages_csv_gives_numbers_and_earlier_marks(regrade, tmp_path):
    right = '"[[""2xy"",""x^2""],[""-sin x"",""3""]]"'
    (tmp_path / "class.csv").write_text(
        "id,name,email,attempt,submitted,counts,points,out of,delivery,Variable a,Variable b,"
        "Response J,Points J,Response D,Points D\n"
        f"1,Ada,ada@example.org,1,2027-01-08T10:00:00+00:00,yes,4,6,,2,3,{right},4,6xy+x^2sin x,0\n"
        f"2,Ben,ben@example.org,1,2027-01-08T10:00:00+00:00,yes,4,4,,2,3,{right},4,,\n"
        "Total,,,,,,8,10,,,,,8,,0\n"
    )
    quiz = tmp_path / "quiz.toml"
    source = (ROOT / "examples/jacobian-quiz.toml").read_text()
    quiz.write_text(source.replace('name = "D"', 'name = "D"\ncolumn = "Response 2"'))
    said, marks = regrade("class.csv", "--before", "class.csv", question=quiz)
    assert "1 gain, 0 lose" in said and "4 to 6" in said and "is marked afresh" in said
    # Ben was never given the second question.
    assert [row[1] for row in marks[1:]] == ["6", "6"]


@pytest.mark.parametrize(("more", "mark"), [((), "0"), (("--attempt", "best"), "1")])
def test_the_quiz_says_which_attempt_counts_unless_the_command_does(regrade, tmp_path, more, mark):
    (tmp_path / "class.csv").write_text("id,attempt,response\n7,1,2\n7,2,3\n")
    (quiz := tmp_path / "quiz.toml").write_text('counts = "last"\nanswer = "2"\n')
    _, marks = regrade("class.csv", *more, question=quiz)
    assert marks[1][1] == mark


def test_suggest_adds_a_case_for_each_mistake_and_changes_nothing_else(regrade, tmp_path):
    quiz = ROOT / "examples/jacobian-quiz.toml"
    said, _ = regrade(ROOT / "examples/quiz-export.csv", "--suggest", "new.toml", question=quiz)
    assert "Question J: 34 students differentiated cos to sin." in said
    assert "34 students differentiated cos to sin" in (tmp_path / "report.html").read_text()
    written = (tmp_path / "new.toml").read_text()
    lines = iter(written.splitlines())
    assert all(line in lines for line in quiz.read_text().splitlines())
    _, first, *_ = tomllib.loads(written)["questions"][0]["params"]["cases"]
    assert first.keys() == {"answer", "feedback", "note"} and "cos" not in first["feedback"]


def test_a_question_that_is_worth_nothing_adds_nothing_to_the_total(regrade, tmp_path):
    quiz = '[[questions]]\nanswer = "1"\npoints = 0\n[[questions]]\nanswer = "2"\npoints = 3\n'
    (tmp_path / "q.toml").write_text(quiz)
    (tmp_path / "class.csv").write_text("id,Response 1,Response 2\n7,5,2\n8,1,5\n")
    said, marks = regrade("class.csv", question="q.toml")
    assert [row[:2] for row in marks[1:]] == [["7", "3"], ["8", "0"]]
    assert "the whole quiz's total, out of 3" in said


def test_a_question_that_is_worth_nothing_keeps_the_mark_of_the_lms(regrade, tmp_path):
    quiz = "[params]\nstrict_syntax = false\npartial_credit = true\n[[questions]]\npoints = 4\n"
    quiz += 'answer = "[2xy, x^2; -sin(x), 1/2]"\n[[questions]]\nanswer = "7"\npoints = 0\n'
    (tmp_path / "q.toml").write_text(quiz)
    _, marks = regrade(REAL / "responses.csv", "--grades", REAL / "grades.csv", question="q.toml")
    assert {row[0][:3]: row[1] for row in marks}["ada"] == "10"
