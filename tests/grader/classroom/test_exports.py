import csv
import datetime
import io
import json

import openpyxl
import pytest

from grader.classroom.quizzes.bundles import load_quiz
from grader.errors import FileError
from grader.limits import DEFAULT_LIMITS
from tests.grader.classroom.helpers import DATA, question_file
from tests.grader.classroom.helpers import marked as marked_against
from tests.rig import ROOT

JACOBIAN = load_quiz(ROOT / "examples/jacobian.toml", DEFAULT_LIMITS)


def marked(path, *columns, question=JACOBIAN, id_column=None):
    return marked_against(path, question, *columns, id_column=id_column)


@pytest.mark.parametrize(
    ("name", "columns", "expected"),
    [
        (
            "moodle-cloze",
            (),
            "s001 ++++, s002 ++++, s003 ++-+, s003 ++++, s004 +--+, s005 ++++, "
            "s006 +_++, s007 ++!+, s008 ____, s009 skipped",
        ),
        (
            "moodle-stack",
            (),
            "s001 ++++, s002 ++++, s003 +++-, s004 ++++, s005 ++_+, s006 ++++, "
            "s007 +!++, s008 ____, s009 -+-+, s010 skipped",
        ),
        (
            "moodle-short-answer",
            (),
            "s001 ++++, s002 ++++, s003 ++++, s004 +-++, s005 ++_+, s006 ++++, "
            "s007 !+++, s008 +++!, s009 ____, s010 ----",
        ),
        (
            "canvas-student-analysis",
            ("4101",),
            "s003 ++++, s001 ++++, s002 ++++, s003 ++-+, s004 +++!, "
            "s005 +_++, s006 ____, s007 ++++, s008 shape_mismatch, s009 +++-",
        ),
        (
            "canvas-student-analysis",
            ("4102",),
            "s003 ++++, s001 ++++, s002 ++++, s003 ++-+, s004 +--+, "
            "s005 shape_mismatch, s006 ____, s007 !!!!, s008 shape_mismatch, s009 ++++",
        ),
    ],
)
def test_the_sample_exports(name, columns, expected):
    assert marked(DATA / f"{name}.csv", *columns) == expected


def cloze_rows():
    with (DATA / "moodle-cloze.csv").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


def save_xlsx(path, rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.save(path)
    return path


@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize(
    ("encoding", "end"), [("utf-16", "\r\n"), ("cp1252", "\r"), ("utf-8-sig", "\n")]
)
def test_a_file_as_people_save_it(tmp_path, separator, encoding, end):
    header, *rows = cloze_rows()
    text = io.StringIO()
    padded = [
        ["Quiz 3: responses"],
        [],
        [h.upper() for h in header],
        *rows[:3],
        [""] * 10,
        *rows[3:],
        [],
    ]
    csv.writer(text, delimiter=separator, lineterminator=end).writerows(padded)
    (tmp_path / "a.csv").write_bytes(text.getvalue().encode(encoding))
    assert marked(tmp_path / "a.csv") == marked(DATA / "moodle-cloze.csv")


def test_xlsx(tmp_path):
    path = save_xlsx(tmp_path / "a.xlsx", [["A title"], *cloze_rows()])
    assert marked(path) == marked(DATA / "moodle-cloze.csv")


def test_what_a_spreadsheet_destroyed_goes_to_review(tmp_path):
    half = question_file("1/2")
    spoilt = ["2-Jan", "Jan-02", "01/02/2026", "2026-01-02", "#NAME?", "=-sin(x)"]
    (tmp_path / "a.csv").write_text("id,response\n" + "".join(f"007,{text}\n" for text in spoilt))
    assert marked(tmp_path / "a.csv", question=half) == ", ".join(["007 damaged_response"] * 6)
    rows = [["id", "response"], ["007", datetime.date(2026, 1, 2)], [8, 0.5], [9, "=1/2"]]
    assert (
        marked(save_xlsx(tmp_path / "a.xlsx", rows), question=half)
        == "007 damaged_response, 8 +, 9 damaged_response"
    )
    (tmp_path / "b.csv").write_bytes("id,response\nChloé,1−1/2\n".encode("cp1252", "replace"))
    assert marked(tmp_path / "b.csv", question=half) == "Chloé damaged_response"


def test_no_row_vanishes_or_shifts(tmp_path):
    (tmp_path / "a.csv").write_text("id,response\na,[2xy, x^2; -sin x, 1/2]\nb\n")
    assert marked(tmp_path / "a.csv") == "a damaged_row, b ____"
    (tmp_path / "a.csv").write_text('id,response\na,"x\nb,y\nc,z\n')
    with pytest.raises(FileError, match="line 2"):
        marked(tmp_path / "a.csv")


def test_several_possible_columns_are_listed(tmp_path):
    with pytest.raises(FileError, match=r"(?s)--column.*4101.*4102"):
        marked(DATA / "canvas-student-analysis.csv")
    (tmp_path / "a.csv").write_text("Nom;Réponse a;Réponse b\nZoé;2;1\n")
    with pytest.raises(FileError, match="Réponse a"):
        marked(tmp_path / "a.csv")
    pair = question_file(["1", "2"])
    assert (
        marked(tmp_path / "a.csv", "réponse b", "Réponse a", question=pair, id_column="Nom")
        == "Zoé ++"
    )


def test_only_the_last_of_all_tries_is_marked(tmp_path):
    (tmp_path / "a.csv").write_text(
        "Last name,First name,Email address,Status,Response 1\n"
        "Ash,Ada,a@example.org,,1\n,,,Finished,2\n"
    )
    assert marked(tmp_path / "a.csv", question=question_file("2")) == "a skipped, a +"


@pytest.mark.parametrize("indent", [None, 2])
def test_a_json_array(tmp_path, indent):
    rows = [{"id": f"{k:03}", "response": "x" + " " * 30_000} for k in range(9)]
    (tmp_path / "a.json").write_text(json.dumps(rows, indent=indent))
    assert marked(tmp_path / "a.json", question=question_file("x")) == ", ".join(
        f"00{k} +" for k in range(9)
    )
    (tmp_path / "a.json").write_text(json.dumps(rows, indent=indent)[:-40])
    with pytest.raises(FileError, match="record 9"):
        marked(tmp_path / "a.json")


MATRIX, VECTOR = [["a", "b"], ["c", "Max(d, 1)"]], ["a", "b"]


@pytest.mark.parametrize(
    ("text", "answer"),
    [
        ('[["a", "b"], ["c", "Max(d, 1)"]]', MATRIX),
        ("[['a', 'b'], ['c', Max(d, 1)]]", MATRIX),
        (" [[a, b], [c, Max(d, 1)]] ", MATRIX),
        ("[a, b; c, Max(d, 1)]", MATRIX),
        ("((a, b), (c, Max(d, 1)))", MATRIX),
        ("matrix([a,b],[c,Max(d, 1)])", MATRIX),
        ("Matrix([[a, b], [c, Max(d, 1)]])", MATRIX),
        (r"$\begin{pmatrix} a & \frac{2b}{2} \\ c & \max(d, 1) \\ \end{pmatrix}$", MATRIX),
        (r"\begin{bmatrix}a\\b\end{bmatrix}", VECTOR),
        ("[a; b]", VECTOR),
        ("a, b", VECTOR),
        ("[a; b]", [["a"], ["b"]]),
        ("[a, b]", [VECTOR]),
        ("[a + b]*1", "a + b"),
    ],
)
def test_an_array_in_one_field(tmp_path, text, answer):
    with (tmp_path / "a.csv").open("w") as file:
        csv.writer(file).writerows([["id", "response"], ["a", text]])
    question = question_file(answer, strict_syntax=False)
    assert set(marked(tmp_path / "a.csv", question=question)[2:]) == {"+"}


def test_one_unclosed_bracket_spoils_only_its_cell(tmp_path):
    (tmp_path / "a.csv").write_text('id,response\na,"[[2xy, sin(b], [-sin x, 1/2]]"')
    assert marked(tmp_path / "a.csv") == "a +!++"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Seed: 1; ans1: matrix([2,3]) [score]; ans2: 6 [score]; prt1: # = 1", "++"),
        ("Seed: 1; ans1: [2] [score]; ans2: [3] [score]; prt1: # = 1", "++"),
        ("Seed: 1; ans1: {2,3} [score]; prt1: # = 1", "++"),
        ("Seed: 1; ans2: 3 [score]; prt1: !", "_+"),
        ("Seed: 1; ans1: [2,3] [score]; ans2: [4,5] [score]", "shape_mismatch"),
        ("2,3", "shape_mismatch"),
        ("part 1: 2; part 2: ?3", "damaged_response"),
    ],
)
def test_a_doubtful_field_is_reviewed_and_never_guessed(tmp_path, text, expected):
    (tmp_path / "a.csv").write_text(f'id,response\na,"{text}"\n')
    assert marked(tmp_path / "a.csv", question=question_file(["2", "3"])) == f"a {expected}"


def test_a_no_break_space_does_not_hide_a_canvas_question(tmp_path):
    original = DATA / "canvas-student-analysis.csv"
    (tmp_path / "a.csv").write_text(original.read_text().replace("4101: ", "4101:\xa0"))
    assert marked(tmp_path / "a.csv", "4101") == marked(original, "4101")
    with pytest.raises(FileError, match="Several columns"):
        marked(tmp_path / "a.csv")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("id,response,mark\nTotal,,7\nb,2,1", "Total skipped, b +"),
        ("name,id,1: Two?,1.0\nClass average:,,,0.5", "Class average: skipped"),
        ("name,id,response\nSum,17,\nMean,,2", "17 _, Mean +"),
    ],
)
def test_a_row_of_totals_is_not_a_student(tmp_path, text, expected):
    (tmp_path / "a.csv").write_text(text)
    assert marked(tmp_path / "a.csv", question=question_file(["2"])) == expected
