"""Has the release with database revision 0001 teach a small course, and dumps what it wrote.

Run it from a checkout of commit aed146a: `.venv/bin/python -m pytest PATH/write.py --rootdir .`
The dumps leave out the private signing key, which the service makes again.
"""

import json
import re
import sqlite3
import subprocess
from contextlib import ExitStack
from pathlib import Path

import pytest
import requests

from tests.rig import Postgres, kill_tree, until
from tests.tasks.school import Campus

HERE = Path(__file__).parent
UNDECIDED = "2x + sin(x + exp(-10**9)) - sin(x)"
PARAMS = "[params]\nstrict_syntax = false\npartial_credit = true\n"
NUMBERS = f"""title = "Numbers"
attempts = 3
{PARAMS}[variables]
a = {{ from = 1000, to = 9999 }}
[[questions]]
name = "A"
text = "Say {{@a@}}."
answer = "a"
points = 2
[[questions]]
name = "B"
text = "Differentiate $x^2$."
answer = "x"
points = 2
"""
PAIR = f'text = "Give both."\nanswer = ["2*x", "y"]\npoints = 4\n{PARAMS}'
CASE = '[[params.cases]]\nanswer = ["k*x", "y"]\nfeedback = "No."\n'


def decide(teacher, user, question, **form):
    work = re.search(rf'student/(\d+)">{user} ', teacher.ask("class").text)[1]
    attempt = re.search(r'name="attempt" value="(\d+)"', teacher.ask(f"student/{work}").text)[1]
    teacher.ask("decide", attempt=attempt, question=question, **form).raise_for_status()


def regrade(teacher, **form):
    teacher.ask("regrade", action="start")
    until(lambda: "would change" in teacher.ask("regrade").text)
    number = re.search(r'name="regrade" value="(\d+)"', teacher.ask("regrade").text)[1]
    teacher.ask("regrade", action="apply", regrade=number, **form).raise_for_status()
    return number


def teach(campus):
    """Each activity's teacher, by its link, and the regrade that can be undone."""
    teachers = {}

    def activity(link, source):
        teachers[link] = campus.enter("teacher", role="Instructor", link=link)
        assert "Saved as version 1" in teachers[link].save(source)
        return teachers[link]

    def submit(link, user, *cells):
        student = campus.enter(user, link=link)
        number = student.ask("quiz").text.partition("<mn>")[2][:4]
        student.result(student.submit(*(cell.replace("#", number) for cell in cells)))
        until(lambda: link == "held" or "pending" not in teachers[link].ask("marks.csv").text)

    teacher = activity("numbers", NUMBERS)
    for user, cells in {"ada": ("#", "2x"), "ben": ("#", "x"), "di": ("0", "2x(")}.items():
        submit("numbers", user, *cells)
    submit("numbers", "ada", "0", "0")
    for user in ("cy", "cz"):
        submit("numbers", user, "#", UNDECIDED.replace("2x", "x", 1))
    decide(teacher, "cy", "B", points=1, comment="Nearly.", **{"for": "all"})
    decide(teacher, "di", "A", points=0.5, comment="As we agreed.")
    typist = campus.enter("ed", link="numbers")
    typist.ask("draft", **typist.filled("half typed", "2x"))
    campus.enter("flo", link="numbers").ask("quiz")
    teacher.save(NUMBERS.replace('answer = "x"', 'answer = "2x"'), 1)
    undoable = regrade(teacher, never_lower="on")

    teacher = activity("best", PAIR)
    for cells in (("0", "0"), (UNDECIDED, "y"), ("0", "y")):
        submit("best", "gil", *cells)
    submit("best", "hal", UNDECIDED, "0")
    decide(teacher, "hal", "Q1", points=3, comment="Hal, see me.", **{"for": "all"})
    until(lambda: campus.school.grade("hal") == 3)
    decide(teacher, "hal", "Q1", action="take-back")
    submit("best", "ida", UNDECIDED, "1")
    decide(teacher, "ida", "Q1", points=1, comment="Ida, see me.", **{"for": "all"})

    activity("held", f'results = "after_close"\ncloses = 2999-01-01\ncounts = "last"\n{PAIR}')
    submit("held", "jo", "2x", "y")

    questions = [f'[[questions]]\nanswer = "{n}"\n' for n in (1, 2, 3)]
    teacher = activity("moved", "".join(questions))
    submit("moved", "kim", "1", "2", "3")
    teacher.save("".join(questions[1:]), 1)
    submit("moved", "lee", "2", "0")

    variable = "[variables]\nk = { from = 3, to = 9 }\n"
    teacher = activity("dropped", PAIR + variable)
    submit("dropped", "max", UNDECIDED, "y")
    decide(teacher, "max", "Q1", points=3, comment="Good enough.", **{"for": "all"})
    until(lambda: campus.school.grade("max") == 3)
    teacher.save(PAIR + CASE + variable, 1)
    regrade(teacher)

    activity("unmarked", PAIR)
    return teachers, undoable


def dump(campus, postgres):
    if postgres:
        command = ["pg_dump", "--inserts", "--no-owner", "--no-comments", postgres.url]
        text = subprocess.run(command, check=True, capture_output=True, text=True).stdout
        text = re.sub(r"(?m)^(--|\\|SET |SELECT pg_catalog.set_config).*\n", "", text)
    else:
        text = "\n".join(sqlite3.connect(campus.folder / "data/course.sqlite3").iterdump())
    text = re.sub(r"INSERT INTO \S+ VALUES ?\(\d+, ?'signing'[^;]*;", "", text)
    return re.sub(r"\n+", "\n", text).strip() + "\n"


@pytest.mark.parametrize("kind", ["sqlite", "postgresql"])
def test_write(kind):
    with ExitStack() as stack:
        postgres = stack.enter_context(Postgres()) if kind == "postgresql" else None
        campus = stack.enter_context(Campus(**{"database_url": postgres.url} if postgres else {}))
        campus.start_worker()
        campus.start_service()
        requests.get(campus.invitation()).raise_for_status()
        teachers, undoable = teach(campus)
        for link in teachers.keys() - {"held"}:
            until(lambda link=link: "pending" not in teachers[link].ask("marks.csv").text)
        seen = {"csv": {link: each.ask("marks.csv").text for link, each in teachers.items()}}
        kill_tree(campus.worker)
        campus.enter("ned", link="unmarked").submit("2x\ud800", "y")
        (HERE / f"{kind}.sql").write_text(dump(campus, postgres))
        teachers["numbers"].ask("regrade", action="undo", regrade=undoable).raise_for_status()
        seen["undone"] = teachers["numbers"].ask("marks.csv").text
        (HERE / f"{kind}.json").write_text(json.dumps(seen, indent=1) + "\n")
