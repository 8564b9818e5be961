"""The editor's form and its merging, with no record and no browser."""

import base64
import io
import zipfile
from copy import deepcopy

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.classroom.quizzes import bundles, schema
from grader.classroom.quizzes.documents import Document
from grader.classroom.quizzes.files import parse_document, validated
from grader.classroom.quizzes.kinds import as_kind
from grader.classroom.quizzes.rewriting import rewritten
from grader.errors import FileError
from grader.question.params import PARAMETERS
from grader.syntax import jsonio
from tasks.course.columns import storable
from tasks.course.editing import spellings
from tasks.course.editing.arranging import arranged
from tasks.course.editing.checking import checked
from tasks.course.editing.form import form_of, problems_in
from tasks.course.editing.merging import Clash, Merge
from tasks.course.editing.opening import Opened, with_one_problem
from tasks.course.editing.preview import preview
from tasks.course.editing.views import part_at
from tests.rig import ROOT

EXAMPLES = [bundles.source_at(path, 10**6) for path in sorted(ROOT.glob("examples/*.toml"))]

texts = st.text("ab1 \n\r\t'\"\\#[],=%$é\u2028\0", max_size=8) | st.sampled_from(
    ["[1 2\n3 4]", "2 to 9", "none", "yes", " x ", "1.50"]
)
cells = texts | st.integers(-9, 9) | st.sampled_from([0.5, 1e-7, True])
arrays = st.recursive(cells, lambda inner: st.lists(inner, min_size=1, max_size=3), max_leaves=6)
answers = arrays.filter(lambda answer: answer != "")
names = st.sampled_from(["a", "b", "text", "params", "f(x)"])


def some_of(required=None, **optional):
    return st.fixed_dictionaries(required or {}, optional=optional)


def few(entries):
    return st.lists(entries, max_size=2)


cases = some_of(answer=arrays, feedback=texts, mark=st.sampled_from([0, 0.5, "1"]), when=texts)
params = some_of(
    rtol=st.sampled_from([0.01, "1%", ""]),
    absolute_tolerance=st.just(2),
    strict_syntax=st.sampled_from([False, "true", 1]),
    forbidden=st.sampled_from([[], "sin, cos", ["+"]]),
    symbols=st.just({"rho": {"aliases": ["p"]}}),
    over=st.just({"t": [0, "pi"]}),
    cases=few(cases),
    properties=few(texts | some_of({"holds": texts}, weight=st.just(2))),
)
variables = st.dictionaries(
    names,
    arrays
    | some_of({"from": st.just(1), "to": st.just(2.5)}, step=st.just(0.5), column=texts)
    | some_of({"choose": st.lists(arrays, min_size=1, max_size=2)}),
    max_size=3,
)
plain = {
    "text": texts,
    "params": params,
    "points": st.sampled_from([2, 0.5, "3"]),
    "tests": few(some_of({"response": arrays}, is_correct=st.booleans(), matched_case=st.just(0))),
}
helping = {"solution": texts, "clues": texts | few(texts)}
drawing = {"variables": variables, "require": texts | few(texts)}
questions = some_of(
    {"answer": answers},
    label=texts | few(texts),
    choices=texts | few(cells | some_of({"value": cells}, text=texts)),
    follow_through=st.just(True) | texts,
    **plain | helping,
)
problems = some_of({"questions": st.lists(questions, min_size=1, max_size=2)}, **helping | drawing)
quizzes = (
    some_of({"answer": answers}, owner=texts, **plain | drawing)
    | problems
    | some_of({"problems": st.lists(problems, min_size=1, max_size=2)}, title=texts, params=params)
)


def opened(source):
    document = Document(source)
    return Opened(document, deepcopy(as_kind(document.data, schema.ProblemFile)))


def as_sent(field):
    """What a browser sends for a field that nobody has touched."""
    return storable(field.text.replace("\r\n", "\n").replace("\r", "\n"))


def saved(source, position=0, **edits):
    current = opened(source)
    shown = jsonio.loads(jsonio.dumps(with_one_problem(current.data, position)))
    form = form_of(shown, position, edits)
    typed = {field.place.name: as_sent(field) for field in form.fields} | edits
    form.take(mine := deepcopy(shown), typed)
    mine = arranged(mine, form, typed, "page").data
    return current.text_with(Merge().table(shown, mine, current.data))


def differing(old, new, path=()):
    if isinstance(old, dict) and isinstance(new, dict):
        keys = old.keys() | new.keys()
        return [p for key in keys for p in differing(old.get(key), new.get(key), (*path, key))]
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return [p for k in range(len(old)) for p in differing(old[k], new[k], (*path, k))]
    return [] if repr(old) == repr(new) else [path]


def edit_one_field(source, position, choose):
    before = opened(source).data
    field = choose([each for each in form_of(before, position, {}).fields if not each.is_fixed])
    text = "no" if field.spelling.options and field.text != "no" else "77"
    after = opened(saved(source, position, **{field.place.name: text})).data
    paths, own = differing(before, after), field.place.path
    if {"variables", "answer"}.intersection(own[-3:-2]):
        # A variable is known by its name, and a cell may be the whole answer.
        own = own[:-2]
    elif {"clues", "choices", "properties"}.intersection(own[-3:-2]):
        # An entry may be a text or a table, and the first property sets the match.
        own, paths = own[:-1], [path for path in paths if path[-1] != "match"]
    # A table or a list may have had to be made for it.
    assert paths and all(own[: len(path)] == path[: len(own)] for path in paths)
    now = form_of(after, position, {}).fields
    untouched = [each.text for each in form_of(before, position, {}).fields if each.text]
    for each in (each.text for each in now if each.text in untouched):
        untouched.remove(each)
    assert untouched in ([], [field.text])
    assert field.read(text) in [each.value for each in now] or "variables" in own


@settings(max_examples=150)
@given(quizzes, st.data())
def test_any_quiz_is_saved_as_it_was_and_one_edit_changes_one_thing(quiz, chance):
    validated(quiz)
    source = "# A comment\n\n" + rewritten("", {}, quiz, {})
    assert parse_document(source) == quiz
    position = chance.draw(st.integers(0, len(problems_in(quiz)) - 1))
    assert saved(source, position) == source
    edit_one_field(source, position, lambda fields: chance.draw(st.sampled_from(fields)))


@pytest.mark.parametrize("source", EXAMPLES, ids=range(len(EXAMPLES)))
def test_an_example_is_saved_as_it_was_and_has_a_preview(source):
    data = opened(source).data
    for position in range(len(problems_in(data))):
        assert saved(source, position) == source
    if "right_answer" not in source:
        found = checked(data, 0, 1)
        assert [each for each in found.findings if each.severity == "error"] == []
        assert not preview(found, 1, "1", {}).broken


def test_every_key_and_parameter_has_a_field():
    question = {"answer": "1", "params": {"cases": [{}]}}
    rules = dict.fromkeys(schema.RuleKeys.key_names(), 1)
    data = {"problems": [{"questions": [question, question]}], **rules}
    typed = {"problem.questions.0.params.all": "", "problem.from_export.all": ""}
    keys = {key for part in form_of(data, 0, typed).walk() for key in part.place.path}
    models = (schema.QuizFile, schema.ProblemTable, schema.QuestionTable, schema.CaseTable)
    models += (schema.VariableTable, schema.QuestionTest, schema.QuizTest)
    wanted = {key for model in models for key in model.key_names()}
    wanted |= {each.names[0] for each in PARAMETERS.values()}
    # These are typed as a variable's value, are uploaded, or mean nothing in a quiz.
    others = {"from", "to", "step", "choose", "figures", "format"}
    assert wanted - keys == others | {"earlier_responses", "numerical", "input_symbols"}


def test_a_default_shows_what_holds():
    data = {"params": {"rtol": "2%"}, "problems": [{"questions": [{"answer": "1"}]}]}
    defaults = {
        each.label: each.default
        for each in form_of(data, 0, {}).questions[0].walk()
        if each.kind == "field"
    }
    assert (defaults["Relative tolerance"], defaults["Match"], defaults["Points"]) == (
        "2%",
        "entries",
        "1",
    )


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("2 to 9", {"from": 2, "to": 9}),
        ("from −1,5 to 3 step 0.5", {"from": -1.5, "to": 3, "step": 0.5}),
        ("1..6", {"from": 1, "to": 6}),
        ("a + 1 to 9", "random(a + 1, 9)"),
        ("one of 2, [1, x], 2.50, f(a, b)", {"choose": [2, [1, "x"], "2.50", "f(a, b)"]}),
        ('"next to it"', '"next to it"'),
        ("9.81", 9.81),
    ],
)
def test_a_variable_is_typed_in_words(text, value):
    assert spellings.VARIABLE.read(text) == value


PAIR = """[[problems]]
name = "P"
text = "{@a@}"
require = ["a > 2"]
variables.a = { from = 2, to = 9 }
[[problems.questions]]
text = "One"
answer = "a"
[[problems.questions]]
text = "Two"
answer = "2*a"
"""
Q1 = "problem.questions.0"


Q2, CASE, TEST = "problem.questions.1", f"{Q1}.params.cases.0", f"{Q1}.tests.0"
OLD, NEW = "problem.variables.0", "problem.variables.1"
USES_B = {"problem.text": "{@b@}", f"{Q1}.answer.0.0": "b", f"{NEW}.name": "b"}


@pytest.mark.parametrize(
    ("edits", "field", "words"),
    [
        ({"problem.params.rtol": "1%"}, None, None),
        ({"quiz.params.rtol": "few"}, "quiz.params.rtol", "“Relative tolerance” must be a number"),
        ({f"{Q1}.params.atol": "1%"}, f"{Q1}.params.atol", "goes in “Relative tolerance”"),
        ({f"{NEW}.name": "a", f"{NEW}.value": "5"}, NEW, "Another variable is called `a`"),
        ({f"{NEW}.value": "5"}, NEW, "Give this variable a name"),
        ({f"{OLD}.value": "9 to 2"}, OLD, "smaller number first"),
        ({f"{OLD}.value": "a + 1"}, OLD, "cycle"),
        (USES_B | {f"{NEW}.value": "2*(a"}, NEW, "never closed"),
        ({"problem.require": "a >"}, "problem.require", "unreadable"),
        ({f"{Q1}.answer.0.0": ""}, f"{Q1}.answer", "Give the answer"),
        ({f"{Q1}.answer.0.0": "(a"}, f"{Q1}.answer", "never closed"),
        ({f"{Q1}.points": "lots"}, f"{Q1}.points", "“Points” must be"),
        ({f"{Q1}.text": "{@a +@}"}, f"{Q1}.text", "unreadable"),
        ({f"{CASE}.answer": "a", f"{CASE}.feedback": "No"}, CASE, "equals the answer"),
        ({f"{Q1}.params.properties.0.holds": "response = 10"}, f"{Q1}.answer", "lacks"),
        ({f"{TEST}.response": "0", f"{TEST}.is_correct": "yes"}, TEST, "is marked wrong"),
        ({f"{Q2}.follow_through": "2*Z"}, f"{Q2}.follow_through", "Before it: `Q1`"),
        ({f"{Q2}.follow_through": "2*Q1", f"do.up.{Q2}": ""}, f"{Q1}.follow_through", "later"),
        ({f"{Q2}.name": "Q1"}, f"{Q2}.name", "its own"),
    ],
)
def test_a_finding_stands_once_beside_its_field(edits, field, words):
    data = opened(saved(PAIR, **edits)).data
    found, form = checked(data, 0, 8), form_of(data, 0, {})
    errors = [each for each in found.findings if each.severity == "error"]
    places = [part_at(form, each.path).place.name for each in errors]
    assert places == ([field] if field else []), errors
    assert all(words in each.words for each in errors), errors
    assert "Two" in "".join(each.text for each in preview(found, 1, "1", {}).paper.questions)


def test_moving_a_question_keeps_the_name_that_others_follow():
    moved = opened(saved(PAIR, **{f"do.down.{Q1}": ""})).data["problems"][0]["questions"]
    assert [(each["name"], each["text"]) for each in moved] == [("Q2", "Two"), ("Q1", "One")]


def merged(base, mine, theirs):
    merge = Merge()
    return merge.table(base, mine, theirs), merge.clashes


def with_cases(*entries):
    return {"questions": [{"id": "q", "params": {"cases": list(entries)}}]}


def test_an_edit_follows_its_case_when_a_colleague_removes_another():
    first, second = {"answer": "1", "feedback": "One"}, {"answer": "2", "feedback": "Two"}
    marked = second | {"mark": 0.5}
    sides = (with_cases(first, second), with_cases(first, marked), with_cases(second))
    assert merged(*sides) == (with_cases(marked), [])


def test_what_both_brought_back_is_there_once():
    first, old, edited = {"id": "p"}, {"id": "q", "text": "Old"}, {"id": "q", "text": "New"}
    sides = [{"questions": each} for each in ([first], [first, old], [first, edited])]
    assert merged(*sides) == (sides[2], [])


def test_a_variable_is_one_field():
    sides = [{"variables": {"a": {"from": a, "to": b}}} for a, b in ((1, 5), (4, 5), (1, 3))]
    assert merged(*sides) == (sides[1], [Clash(("variables", "a"), {"from": 1, "to": 3})])


@given(st.permutations("abcd"), st.sampled_from("abcd"), st.sampled_from("abcd"))
def test_moving_removing_adding_and_editing_all_survive(order, removed, edited):
    def quiz(ids, changed=""):
        return {"problems": [{"id": each, "text": str(each == changed)} for each in ids]}

    mine, theirs = quiz([each for each in order if each != removed]), quiz("abcde", edited)
    for sides in ((mine, theirs), (theirs, mine)):
        data, clashes = merged(quiz("abcd"), *sides)
        texts = {each["id"]: each["text"] for each in data["problems"]}
        assert not clashes and texts[edited] == "True" and "e" in texts
        assert (removed in texts) == (removed == edited)
        assert [k for k in texts if k not in (removed, "e")] == [k for k in order if k != removed]


def zipped(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return content.getvalue()


def test_a_download_unpacks_only_inside_its_folder_and_comes_back_whole():
    names = ["a.png", "sub/b.png", "../c.png", "/d.png"]
    text = " ".join(f"![x]({name})" for name in names)
    figures = dict.fromkeys([*names, "unused.png"], base64.b64encode(b"\x89PNG").decode())
    data = {"text": text, "figures": figures, "questions": [{"answer": "1"}]}
    archive = bundles.as_zip(rewritten("", {}, data, {}))
    assert zipfile.ZipFile(io.BytesIO(archive)).namelist() == ["a.png", "sub/b.png", "quiz.toml"]
    assert parse_document(bundles.source_in(archive, 10**6)) == data


def test_a_zip_cannot_swell():
    figures = {f"{k}.png": bytes(600_000) for k in range(3)}
    text = " ".join(f"![x]({name})" for name in figures)
    with pytest.raises(FileError, match="over the limit"):
        bundles.source_in(zipped(figures | {"q.toml": f'text = "{text}"\n[[questions]]'}), 10**6)
