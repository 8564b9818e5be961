import tomlkit

from grader.classroom.exports.rows import Columns
from grader.classroom.exports.submissions import read_submissions
from grader.classroom.quizzes.files import read_quiz
from grader.classroom.quizzes.marks import Mark
from grader.errors import GraderError
from grader.limits import DEFAULT_LIMITS
from grader.syntax import jsonio
from tests.conftest import library_reply
from tests.rig import ROOT

DATA = ROOT / "tests/data"


def quiz_from(text):
    return read_quiz(text, DEFAULT_LIMITS, "Quiz")


def question_file(answer, **params):
    return quiz_from(tomlkit.dumps({"answer": answer, "params": params}))


def signs(part):
    """For each cell + right, - wrong, _ blank or ! with a remark. Or the error's code."""
    if isinstance(part.request, GraderError):
        return part.request.code
    mark = Mark.of(library_reply(jsonio.loads(part.request)))
    cells = ("+" if c.is_correct else {"": "-", "blank": "_"}.get(c.code, "!") for c in mark.cells)
    return mark.error or "".join(cells)


def described(row):
    who = str(row.id).removesuffix("@example.org")
    if row.error:
        return f"{who} {row.error.code}"
    if row.skipped:
        return f"{who} skipped"
    return " ".join([who, *map(signs, row.parts.values())])


def marked(path, quiz, *columns, id_column=None):
    source = read_submissions(path, quiz, Columns(columns, id_column), DEFAULT_LIMITS)
    return ", ".join(map(described, source.rows))
