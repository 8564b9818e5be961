"""The example sheets, taken in Chromium with each kind of input."""

import pytest
from sqlalchemy import select

from grader.classroom.quizzes.answers import written_answer
from grader.classroom.quizzes.bundles import load_quiz
from grader.classroom.quizzes.dealing import dealt_problems
from grader.classroom.quizzes.papers import Paper
from grader.language.values import cells_of
from grader.limits import DEFAULT_LIMITS as LIMITS
from tasks.course.database import Database, sqlite_in
from tasks.course.tables import Attempt
from tests.grader.classroom.test_importing import stack
from tests.rig import ROOT

playwright = pytest.importorskip("playwright.sync_api")
expect = playwright.expect
expect.set_options(timeout=60_000)


def answer_everything(page, quiz, attempt):
    positions = {q.id: (k, q) for k, q in enumerate(Paper.model_validate(attempt.paper).questions)}
    for problem, numbers in dealt_problems(quiz, attempt.numbers):
        for question in (each for each in problem.questions if each.answer is not None):
            (k, shown), key = (
                positions[question.id],
                written_answer(quiz, question, numbers, LIMITS),
            )
            cells = [", ".join(key)] if shown.input == "list" else cells_of(key)
            for j, option in enumerate(shown.options):
                if option.key in cells:
                    page.locator(
                        f"[name='choice.{k}'][value='{j}'], [name='choice.{k}.{j}']"
                    ).check()
            for j, cell in enumerate(() if shown.options else cells):
                page.locator(f"[name='cell.{k}.{j}']").fill(cell)


@pytest.mark.parametrize("campus", ["sqlite"], indirect=True)
@pytest.mark.parametrize("name", ["linear-algebra", "calculus", "mechanics"])
@pytest.mark.long
def test_a_sheet_is_taken(campus, window, name):
    quiz = load_quiz(ROOT / f"examples/{name}.toml", LIMITS)
    link, _ = campus.activity('attempts = 1\nshows_solutions = "after_attempt"\n' + quiz.source)
    page = window(campus.address(name, link=link)).frame_locator("iframe")
    expect(page.locator(".text img").first).to_be_visible()
    assert page.locator(".text img").evaluate_all("all => all.every(each => each.naturalWidth)")
    expect(page.locator(".solution")).to_have_count(0)
    with Database(sqlite_in(campus.folder / "data")).reading() as db:
        attempt = db.scalar(select(Attempt).order_by(Attempt.id.desc()))
    answer_everything(page, quiz, attempt)
    expect(page.get_by_text("Draft saved")).to_be_visible()

    chosen = page.locator(".options :checked").count()
    page = window(campus.address(name, link=link)).frame_locator("iframe")
    expect(page.locator(".options :checked")).to_have_count(chosen)
    page.get_by_role("button", name="Submit").click()
    expect(page.locator(".result b")).to_have_text(f"{quiz.out_of:g} / {quiz.out_of:g}")
    expect(page.locator(".solution math").first).to_be_visible()
    loaded = "() => [...document.fonts].some(font => font.status == 'loaded')"
    assert page.locator("main").evaluate(f"() => document.fonts.ready.then({loaded})")


@pytest.mark.parametrize("campus", ["sqlite"], indirect=True)
@pytest.mark.long
def test_the_editor_imports_an_upload(campus, window):
    teacher = window(campus.address("importer", role="Instructor", link="new")).frame_locator(
        "iframe"
    )
    bank = f"<quiz>{stack('ta: 2*x')}{stack('ta: mystery(1)')}</quiz>"
    upload = {"name": "bank.xml", "mimeType": "text/xml", "buffer": bank.encode()}
    teacher.get_by_label("Quiz file").set_input_files(upload)
    expect(teacher.get_by_text("1 of 2 questions imported")).to_be_visible()
    expect(teacher.get_by_text("it uses mystery")).to_be_visible()
    teacher.get_by_text("File", exact=True).click()
    for refused, words in ((b"<quiz><que", "not well-formed"), (b"\x89PNG\0", "no quiz file")):
        teacher.get_by_label("Upload").set_input_files(upload | {"buffer": refused})
        expect(teacher.get_by_text(words)).to_be_visible()
    teacher.get_by_role("link", name="Publish").click()
    teacher.get_by_role("button", name="Publish").click()
    expect(teacher.get_by_text("Published as version 1")).to_be_visible()
