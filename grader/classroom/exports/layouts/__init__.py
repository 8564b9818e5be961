"""The layouts of sheets. Each is one file and one line here. A sheet is never guessed at."""

from pathlib import Path

from grader.classroom.exports.layouts.base import Headings, Layout, number_in
from grader.classroom.exports.layouts.brightspace import Brightspace
from grader.classroom.exports.layouts.canvas import CanvasClassic
from grader.classroom.exports.layouts.class_page import ClassSheet
from grader.classroom.exports.layouts.gradescope import Gradescope
from grader.classroom.exports.layouts.moodle import Moodle
from grader.classroom.exports.layouts.new_quizzes import CanvasNewQuizzes
from grader.classroom.exports.layouts.plain import Plain
from grader.classroom.exports.rows import Columns
from grader.classroom.exports.sheets import Cells, read_sheet
from grader.classroom.quizzes.quiz import Quiz

# The first that matches is used.
LAYOUTS: tuple[type[Layout], ...] = (
    Brightspace,
    Gradescope,
    CanvasNewQuizzes,
    CanvasClassic,
    Moodle,
    ClassSheet,
    Plain,
)


def open_export(path: Path, columns: Columns, quiz: Quiz | None) -> Layout:
    named = list(columns.responses)
    if quiz:
        for question in quiz.questions:
            named += question.placement.columns

    def looks_like_header(cells: Cells) -> int:
        headings = Headings(cells)
        known = max(len(layout.places(headings)) for layout in LAYOUTS)
        # A number, such as a question's id, may as well be in a student's row.
        found = sum(bool(headings.named(name)) for name in named if known or not number_in(name))
        found += any(layout.matches(headings) for layout in LAYOUTS)
        return 100 * found + known if found or known > 1 else 0

    sheet = read_sheet(path, looks_like_header)
    headings = Headings(sheet.header)
    layout = next((each for each in LAYOUTS if each.matches(headings)), Plain)
    return layout(sheet, columns)
