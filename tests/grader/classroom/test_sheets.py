"""Problem sheets: draws, pools, follow-through, figures, findings and printing."""

import base64
import io
import json
import zipfile

import pytest

from grader.classroom.exports.lines import parts_of
from grader.classroom.quizzes.answers import written_answer
from grader.classroom.quizzes.bundles import load_quiz, source_in
from grader.classroom.quizzes.check import check
from grader.classroom.quizzes.dealing import deal, dealt_problems
from grader.classroom.quizzes.draws import draw
from grader.classroom.quizzes.files import read_quiz
from grader.classroom.quizzes.lines import line_of
from grader.classroom.quizzes.testing import reply_to
from grader.classroom.quizzes.text import as_markdown
from grader.classroom.regrade.edits import Edit, edit_of
from grader.classroom.sheets.printing import as_sheets
from grader.errors import FileError, GraderError
from grader.limits import DEFAULT_LIMITS as LIMITS
from tests.rig import ROOT

SHEETS = ["linear-algebra", "calculus", "mechanics", "statistics"]
PNG = b"\x89PNG\r\n\x1a\n" + bytes(20)


def problem(top, *questions):
    asked = "".join(f"[[problems.questions]]\n{each}\n" for each in questions)
    return f"params.strict_syntax = false\n[[problems]]\n{top}\n{asked}"


def quiz_of(*parts):
    return read_quiz(problem(*parts), LIMITS)


def results(quiz, **record):
    parts = parts_of(record, quiz, (), LIMITS)
    return {n: reply_to(json.loads(part.request), LIMITS)["result"] for n, part in parts.items()}


@pytest.mark.parametrize("name", SHEETS)
def test_a_sheet_prints_with_a_key_that_earns_full_marks(name):
    quiz = load_quiz(ROOT / f"examples/{name}.toml", LIMITS)
    for seed in range(4):
        dealt = dealt_problems(quiz, deal(quiz, str(seed), LIMITS).numbers)
        key = {
            question.name: written_answer(quiz, question, numbers, LIMITS)
            for each, numbers in dealt
            for question in each.questions
        }
        marked = results(quiz, response=key, seed=seed)
        assert {name for name in marked if marked[name]["is_correct"]} == key.keys()
    sheets, with_keys = (as_sheets(quiz, range(2), keys, LIMITS) for keys in (False, True))
    assert (sheets.count("<article"), with_keys.count("<article")) == (2, 4)
    assert "data:image/svg" in sheets
    assert not any(left in with_keys for left in ("{@", "[[", "<code>", "data-figure"))


def test_decimal_steps_are_exact():
    quiz = quiz_of("variables.m = { from = 0.1, to = 0.4, step = 0.05 }", 'answer = "m"')
    drawn = {draw(quiz, seed, LIMITS)["P1.m"] for seed in range(80)}
    assert drawn == {0.1, 0.15, 0.2, 0.25, 0.3, 0.35, 0.4}


def test_a_drawn_value_is_stored_and_can_be_given_alone():
    top = 'variables = { v = "random_vector(n, 1, 9)", n = "random(2, 3)" }'
    quiz = quiz_of(top, 'answer = "sum(v)"')
    # Students' numbers must not change between releases.
    assert draw(quiz, 1, LIMITS) == {"P1.n": 2, "P1.v": [3, 9]}
    assert results(quiz, response={"Q1": "5"}, variables={"v": [1, 4]})["P1.Q1"]["is_correct"]


def test_a_draw_with_no_value_is_made_again():
    top = 'variables = { a = "random(0, 1)", b = "choose([1/a, 2/a])" }'
    quiz = quiz_of(top, 'answer = "b"')
    assert {draw(quiz, seed, LIMITS)["P1.a"] for seed in range(12)} == {1}


def test_a_costly_draw_that_is_never_met_stops_early():
    top = 'require = "sum(v) < 0"\nvariables.v = "random_vector(9000, 1, 9)"'
    with pytest.raises(FileError, match=r"no draw in \d\d? met"):
        draw(quiz_of(top, 'answer = "1"'), 0, LIMITS)


POOL = "".join(
    f'[[problems]]\nname = "{n}"\npool = "p"\n[[problems.questions]]\nanswer = "1"\n' for n in "abc"
)


def test_each_student_gets_some_of_a_pool_and_keeps_them():
    quiz = read_quiz(f"pools.p = 2\n{POOL}", LIMITS)
    deals = [deal(quiz, str(seed), LIMITS) for seed in range(20)]
    assert {tuple(each.numbers) for each in deals} == {("a", "b"), ("a", "c"), ("b", "c")}
    assert quiz.out_of == deals[0].paper.out_of == 2
    assert all(deal(quiz, "x", LIMITS, each.numbers).numbers == each.numbers for each in deals)
    assert [question.number for question in deals[0].paper.questions] == ["1", "2"]


def test_a_response_is_never_marked_against_a_problem_that_it_was_not_to():
    quiz = read_quiz(POOL, LIMITS)
    (dealt,) = results(quiz, response={}, seed=3)
    other = next(name for name in quiz.points if name != dealt)
    assert list(results(quiz, response={other: "1"})) == [other]
    with pytest.raises(GraderError, match="not to the problems that were dealt"):
        results(quiz, response={other: "1"}, seed=3)


def test_a_pool_is_of_equal_problems():
    with pytest.raises(FileError, match="must be the same"):
        read_quiz(POOL + "points = 2", LIMITS)


@pytest.mark.parametrize(
    "second",
    [
        'answer = "4"\nfollow_through = "subs(Q1, x, 2)"',
        'answer = "subs(Q1, x, 2)"\nfollow_through = true',
    ],
)
def test_follow_through_outranks_a_mistake_that_it_resembles(second):
    mistake = '\nparams.cases = [{ answer = "6", feedback = "No." }]'
    quiz = quiz_of("", 'answer = "2x"', second + mistake)
    for first, last, is_correct in [("3x", "6", True), ("3x", "4", True), ("2x", "6", False)]:
        marked = results(quiz, response={"Q1": first, "Q2": last})
        assert marked["P1.Q2"]["is_correct"] is is_correct


def test_cell_params_suit_an_answer_that_is_worked_out():
    params = "params.cell_params = [{ rtol = 0.1 }, {}]\ntext = 'Double it.'"
    case = '\nparams.cases = [{ answer = "v", feedback = "Double it." }]'
    for answer in ("2*v", "map(2k, k, v)", "[2v[1], 2v[2]]"):
        quiz = quiz_of('variables.v = "[random(9, 11), 3]"', f'answer = "{answer}"\n{params}{case}')
        assert check(quiz, LIMITS) == []
        assert deal(quiz, "1", LIMITS).paper.questions[0].shape == (None, None)
        for typed, is_correct in ((["21", "6"], True), (["20", "6.1"], False)):
            marked = results(quiz, response={"Q1": typed}, variables={"v": [10, 3]})
            assert marked["P1.Q1"]["is_correct"] is is_correct


def test_a_question_files_own_notes_stay_notes():
    quiz = read_quiz('answer = "x"\nchoices = ["a"]\nsolution = 3\nfollow_through = true', LIMITS)
    assert quiz.request(quiz.questions[0], {}, {})["params"] == {}


def test_removing_a_choice_changes_the_question_and_mending_its_key_does_not():
    def version(choices, answer):
        return quiz_of("", f'choices = {json.dumps(choices)}\nanswer = "{answer}"')

    old = version(["odd", "even", "neither"], "odd")
    assert edit_of("P1.Q1", old, version(["odd", "even", "neither"], "even"), LIMITS) is Edit.SAME
    assert edit_of("P1.Q1", old, version(["odd", "even"], "odd"), LIMITS) is Edit.CHANGED


ASKS = 'text = "Find it."\n'
DRAWS = "variables.a = { from = 0, to = 3 }"


@pytest.mark.parametrize(
    ("top", "question", "severity", "words", "line"),
    [
        ('variables.a = "2-9"', ASKS + 'answer = "a"', "warning", "is no range", 3),
        ('text = "Take {@c@}."', 'answer = "1"', "warning", "`c` is not a variable", 3),
        ("", 'answer = "1"', "warning", "no text", 4),
        ("", ASKS + 'answer = "1"\nparams.forbidden = ["sqtr"]', "warning", "mean `sqrt`", 7),
        (
            "",
            ASKS + 'answer = "1"\nparams.cases = [{answer = "Q7", feedback = "", mark = 1}]',
            "warning",
            "`Q_7`",
            7,
        ),
        ("", ASKS + 'answer = "grad(x*y)"', "error", "is written `grad(f, [x, y])`", 6),
        ('variables.b = "expnad(x)"', ASKS + 'answer = "b"', "error", "mean `expand`", 3),
        (DRAWS, ASKS + 'answer = "a"\nchoices = [0, 1, 2]', "error", "a = 3", 6),
        ("text = '$\\frac{1}{2$'", 'answer = "1"', "error", "braces", 3),
        ("", "text = '$\\nosuch$'\nanswer = '1'", "error", "`\\nosuch`", 5),
        ('text = "$2 \\times 3$"', 'answer = "1"', "error", "single quotes", 3),
        ("", ASKS + 'answer = "5*sin(30)"', "advice", "radians", 4),
        ('solution = "![a](a.png)"', ASKS + 'answer = "1"', "error", "`a.png` is missing", 3),
        ("text = '$x = [[Q1]]$'", ASKS + 'answer = "1"', "error", "outside any `$`", 3),
        ("", ASKS + 'answer = "1"\nparams.cases = [{ when = "response >" }]', "error", "`when`", 7),
        (DRAWS, ASKS + 'answer = "a"', "advice", "can be zero", 6),
        (DRAWS, ASKS + 'answer = "5"\nchoices = [5, "a", "2a"]', "advice", "the same", 7),
        (
            'require = "a < 4"\nvariables.a = "random(1, 1200)"',
            ASKS + 'answer = "1"',
            "advice",
            "keeps only",
            3,
        ),
        ("", "text = 'Expand $(x + 1)^2$.'\nanswer = 'x^2 + 2x + 1'", "advice", "`form`", 6),
    ],
)
def test_check_finds_a_slip_and_names_its_line(top, question, severity, words, line):
    (finding,) = check(quiz_of(top, question), LIMITS, 8)
    assert (finding.severity, finding.line) == (severity, line)
    assert words in finding.message


def test_lines_are_found_past_long_texts_and_in_json():
    source = "[[a]]\nt = '''\n[[a]]\n'''\n[[a]]\nb = [\n {c = 1},\n {c = 2}]\n[a.d]\n'e.f' = 1"
    assert line_of(source, ("a", 1, "b", 1, "c")) == 8
    assert line_of(source, ("a", 1, "d", "e.f")) == 10
    assert line_of(source, ("a", 1, "absent")) == 5
    assert line_of('{"a": [\n{"b": 1},\n{"b":\n2}]}', ("a", 1, "b")) == 3


FIGURED = problem(
    'text = "![A slope](img/a%20b.png) ![Far](https://example.org/x.png)"', 'answer = "1"'
)


def test_a_folder_and_a_zip_give_the_same_quiz(tmp_path):
    (tmp_path / "week/img").mkdir(parents=True)
    (tmp_path / "week/img/a b.png").write_bytes(PNG)
    (tmp_path / "week/quiz.toml").write_text(FIGURED)
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        archive.writestr("week/quiz.toml", FIGURED)
        archive.writestr("__MACOSX/week/._quiz.toml", "x")
        archive.writestr("week/img/a b.png", PNG)
    quiz = load_quiz(tmp_path / "week", LIMITS)
    assert quiz.source == source_in(packed.getvalue(), 10**6)
    assert quiz.figures == {
        "img/a b.png": "data:image/png;base64," + base64.b64encode(PNG).decode()
    }
    assert as_sheets(quiz, [0], False, LIMITS).count("<img") == 1


def test_a_figure_comes_only_from_beside_the_quiz(tmp_path):
    (tmp_path / "week").mkdir()
    (tmp_path / "private.png").write_bytes(PNG)
    (tmp_path / "week/quiz.toml").write_text(problem('text = "![x](../private.png)"', "answer = 1"))
    assert load_quiz(tmp_path / "week", LIMITS).figures == {}


def test_an_svg_loses_its_scripts():
    drawing = '<svg xmlns="http://www.w3.org/2000/svg" onload="a()"><script>b()</script><g/></svg>'
    encoded = base64.b64encode(drawing.encode()).decode()
    quiz = read_quiz(f'figures."a.svg" = "{encoded}"\n' + problem("", "answer = 1"), LIMITS)
    kept = base64.b64decode(quiz.figures["a.svg"].partition(",")[2]).decode()
    assert "g />" in kept and "()" not in kept


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        (
            "Take 5 - {@p@}, 2{@k@} or {@b@}^2.",
            r"Take $5 -\left(x + 1\right)$, $2\cdot 3$ or $\left(-4\right)^{2}$.",
        ),
        ("A {@k@}-sided die, the {@k@}rd of {@a@}m", "A $3$-sided die, the $3$rd of $1$m"),
        ("${@a@} m$ and ${@a@} x$", "$1 m$ and $ x$"),
        ("| $P(A|B)$ | $5 | $6 |", r"| $P(A\vert{}B)$ | $5 | $6 |"),
    ],
)
def test_values_among_words(text, shown):
    quiz = quiz_of('variables = { p = "x + 1", b = -4, k = 3, a = 1 }', "answer = 1")
    assert as_markdown(text, quiz.problems[0], {}, LIMITS).replace(" ", "") == shown.replace(
        " ", ""
    )
