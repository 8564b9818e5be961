"""A changed file keeps its comments, and all else that did not change."""

import tomllib
from pathlib import Path

import pytest

from grader.classroom.quizzes.documents import Document
from grader.classroom.quizzes.kinds import as_kind, as_question_file
from grader.classroom.quizzes.schema import ProblemFile, QuizFile

EXAMPLES = sorted((Path(__file__).parents[3] / "examples").glob("*.toml"))
SOURCE = """# About the quiz
title = "Week 1"  # beside the title
params.rtol = 1e-2

# Above one
[[questions]]
name = "one"
answer = '''[1 2
3 4]'''
# Below one

# Above two
[[questions]]  # beside two
name = "two"
answer = [
  "x",  # inside two
  "y",
]
[[questions.params.cases]]  # beside a case
answer = "0"

# Above three
[[questions]]
name = "three"
answer = 3
# The end
"""


def comments(text):
    return [line.partition("# ")[2] for line in text.splitlines() if "# " in line]


@pytest.mark.parametrize("source", [SOURCE, *(path.read_text() for path in EXAMPLES)])
def test_a_new_title_changes_one_line(source):
    document = Document(source)
    document.data["title"] = "Another"
    pairs = zip(source.splitlines(), document.text().splitlines(), strict=True)
    assert [new.partition("  #")[0] for old, new in pairs if old != new] == ['title = "Another"']


def test_a_removed_question_takes_only_its_own_comments():
    document = Document(SOURCE)
    del document.data["questions"][0]
    gone = SOURCE[SOURCE.index("\n# Above one") : SOURCE.index("\n# Above two")]
    assert document.text() == SOURCE.replace(gone, "")


def test_comments_move_with_their_question():
    document = Document(SOURCE)
    document.data["questions"].reverse()
    assert comments(document.text())[2:-1] == [
        *("Above three", "Above two", "beside two", "inside two", "beside a case"),
        *("Above one", "Below one"),
    ]


def test_a_changed_value_keeps_the_comments_in_it():
    document = Document(SOURCE)
    document.data["questions"][1]["answer"][1] = "z"
    document.data["params"] |= {"atol": 1, "cases": [{"answer": r"\frac12"}]}
    assert comments(document.text()) == comments(SOURCE)
    assert tomllib.loads(document.text()) == document.data


def test_comments_go_into_a_larger_kind_of_file():
    document = Document(SOURCE)
    document.data = as_kind(document.data, QuizFile)
    assert comments(document.text()) == comments(SOURCE)
    assert tomllib.loads(document.text())["problems"][0]["questions"][2]["answer"] == 3


def test_a_question_file_stays_one_for_as_long_as_it_can():
    original = {"owner": "a note", "answer": "x", "variables": {"a": 1}}
    data = as_kind(original, ProblemFile)
    data["questions"][0]["points"] = 2
    assert as_question_file(data, original) == original | {"points": 2}
    data["questions"][0]["solution"] = "It is x."
    assert as_question_file(data, original) == data
