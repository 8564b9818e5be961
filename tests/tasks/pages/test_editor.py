"""The editor, in Chromium, as teachers use it."""

import secrets
import tomllib
import zipfile

import pytest

from tests.rig import ROOT, until
from tests.tasks.school import MARKUP

playwright = pytest.importorskip("playwright.sync_api")
expect = playwright.expect
expect.set_options(timeout=60_000)
# The other files here save drafts on both databases.
pytestmark = pytest.mark.parametrize("campus", ["sqlite"], indirect=True)

TWO = """title = "Two"
[[problems]]
title = "First"
# About the matrix
[[problems.questions]]
text = "Type it"
answer = '''[1 2
3 4]'''

# About the number
[[problems.questions]]
text = "Say 5"
answer = "5"

[[problems]]
title = "Second"
[[problems.questions]]
text = "Say 7"
answer = "7"
"""


class Editor:
    def __init__(self, page):
        self.page, self.tool = page, page.frame("tool")

    def field(self, label, position=0):
        return self.tool.get_by_label(label, exact=True).nth(position)

    def control(self, name):
        kinds = (self.tool.get_by_role(kind, name=name, exact=True) for kind in ("button", "link"))
        return next(kinds).or_(next(kinds)).first

    def click(self, name):
        self.control(name).click()

    def unfold(self, words, position=0):
        self.tool.locator("summary", has_text=words).nth(position).click()

    def type(self, *texts):
        """With Tab between them, and no pause."""
        for k, text in enumerate(texts):
            if k:
                self.page.keyboard.press("Tab")
            self.page.keyboard.type(text)

    def wait_until_saved(self):
        expect(self.tool.locator("#draft-state")).not_to_contain_text("Saving")

    def reload(self):
        with self.tool.expect_navigation():
            self.tool.evaluate("location.reload()")


@pytest.fixture
def edit(campus, window):
    def open_editor(link, user="teacher", **hint):
        editor = Editor(window(campus.address(user, role="Instructor", link=link, **hint), 1300))
        editor.page.on("dialog", lambda dialog: dialog.accept())
        editor.tool.goto(editor.tool.url.rpartition("/")[0] + "/edit")
        return editor

    return open_editor


def drafted(teacher):
    return tomllib.loads(teacher.draft())


@pytest.mark.long
def test_a_new_teacher_writes_a_problem_with_follow_through(campus, edit):
    editor = edit(link := secrets.token_hex(4))
    tool = editor.tool
    editor.click("Start a new quiz")
    editor.field("Title of the problem").fill(MARKUP)
    tool.get_by_label("Text: Markdown").first.fill("A square has side {@a@}.")
    editor.field("Name").click()
    editor.type("a", "2 to 900", "a", "5")
    expect(tool.locator(".variable-rows .finding")).to_contain_text("Another variable is called a")
    editor.click("Remove variable 2")
    editor.field("What it asks").fill("Find its area.")
    editor.field("Answer").fill("a^2")
    editor.control("Add a question to this problem").dblclick()
    editor.type("Find the diagonal.")
    expect(editor.field("What it asks", 1)).to_have_value("Find the diagonal.")
    editor.field("Answer", 1).fill("a*sqrt(2)")
    editor.field("Follow-through").fill("sqrt(Q1)")
    expect(tool.get_by_text("does not give this answer")).to_be_visible()
    editor.field("Follow-through").fill("sqrt(2*Q1)")
    expect(tool.locator(".solution").nth(1)).to_contain_text("≈")
    editor.unfold("Marking: tolerance", 1)
    tolerance = tool.locator(".question-part").nth(1).get_by_label("Relative tolerance")
    expect(tolerance).to_have_attribute("placeholder", "Default: none")
    tolerance.fill("some")
    expect(tool.locator(".finding")).to_have_text(
        ["error: “Relative tolerance” must be a number that is not negative."]
    )
    tolerance.fill("1%")
    tolerance.press("Enter")
    expect(tool.locator(".finding")).to_have_count(0)
    expect(tool.locator("#draft-state")).to_contain_text("Students see nothing")

    values = tool.locator("#values").text_content()
    editor.click("Other numbers")
    expect(tool.locator("#values")).not_to_have_text(values)
    editor.field("Problem 1(a)").fill("3")
    editor.field("Problem 1(b)").fill("2.45")
    expect(tool.locator(".why").nth(1)).to_contain_text("follows through")
    tool.get_by_text("Keep as a test").nth(1).dblclick()
    expect(tool.get_by_text("Kept as a test")).to_be_visible()
    expect(tool.locator("summary", has_text="1 test")).to_have_count(1)
    editor.click("Publish…")
    editor.click("Publish")
    expect(tool.locator("h1")).to_have_text("Published as version 1")
    student = campus.enter("follower", link=link)
    form = student.fields("quiz") | {"cell.0.0": "3", "cell.1.0": "2.45"}
    student.ask("submit", **form).raise_for_status()
    until(lambda: campus.school.grade("follower") == 1)


@pytest.mark.long
def test_arranging_and_undo_touch_nothing_else(campus, edit):
    link, teacher = campus.activity(TWO)
    editor, published = edit(link), teacher.draft()
    headings = editor.tool.locator("#problems .button")
    editor.field("Title of the quiz").fill("Three")
    editor.wait_until_saved()
    assert teacher.draft() == published.replace('"Two"', '"Three"')
    editor.control("Remove question (a)").dblclick()
    expect(editor.field("What it asks")).to_have_value("Say 5")
    assert "About the number" in teacher.draft() and "About the matrix" not in teacher.draft()
    editor.click("Duplicate this problem")
    expect(headings).to_have_text(["1. First", "2. First", "3. Second"])
    editor.field("Title of the problem").fill("Copy")
    editor.click("Move down this problem")
    expect(headings).to_have_text(["1. First", "2. Second", "3. Copy"])
    editor.click("Remove this problem")
    expect(headings).to_have_count(2)
    editor.reload()
    editor.click("Undo")
    expect(editor.field("Title of the problem")).to_have_value("Copy")
    for _ in range(5):
        editor.click("Undo")
    expect(editor.tool.locator("#draft-state")).to_contain_text("This is what students see")
    assert teacher.draft() == published
    editor.click("Redo")
    expect(editor.field("Title of the quiz")).to_have_value("Three")

    editor.click("2. Second")
    expect(editor.field("Answer")).to_have_value("7")
    editor.field("Rows").click()
    editor.page.keyboard.press("Control+a")
    editor.type("2", "2", "a", "b", "c", "d")
    editor.wait_until_saved()
    assert drafted(teacher)["problems"][1]["questions"][0]["answer"] == [["a", "b"], ["c", "d"]]


def test_no_typing_is_lost(campus, edit):
    link, teacher = campus.activity(TWO)
    editor, held = edit(link), []
    title = editor.field("Title of the problem")
    editor.page.route("**/edit", lambda route: held.append(route), times=1)
    title.fill("Typed")
    until(lambda: editor.page.wait_for_timeout(20) or held)
    editor.type(" during a save")
    held[0].continue_()
    editor.wait_until_saved()
    assert drafted(teacher)["problems"][0]["title"] == "Typed during a save"

    editor.type(", a reload")
    editor.reload()
    expect(title).to_have_value("Typed during a save, a reload")
    editor.wait_until_saved()
    # The service takes these, but their replies are lost.
    editor.page.route("**/edit", lambda route: (route.fetch(), route.abort()))
    title.fill("Unanswered")
    expect(editor.tool.locator("#draft-state")).to_contain_text("Not saved")
    editor.page.unroute_all(behavior="ignoreErrors")
    title.fill("Then Back")
    with editor.tool.expect_navigation():
        editor.tool.evaluate("history.back()")
    until(lambda: drafted(teacher)["problems"][0]["title"] == "Then Back")
    assert "Two of you" not in teacher.ask("edit").text


def test_two_teachers_keep_their_work_and_choose(campus, edit):
    link, teacher = campus.activity(TWO)
    for user in ("ann", "bob"):
        # Somebody who has added an activity is a teacher, and not an assistant.
        campus.enter(user, role="Instructor")
    ann, bob = edit(link, "ann"), edit(link, "bob")
    bob.click("2. Second")
    expect(bob.field("Answer")).to_have_value("7")
    # Neither page hears of the other's change before it is typed in.
    for each in (ann, bob):
        each.page.route("**/edit-checks", lambda route: route.abort())
    ann.field("What it asks", 1).fill("Say five")
    ann.field("Title of the quiz").fill("Ann's")
    ann.wait_until_saved()
    bob.field("Answer").fill("8")
    bob.field("Title of the quiz").fill("Bob's")
    expect(bob.tool.locator(".clash pre")).to_have_text(["Bob's", "Ann's"])
    expect(bob.tool.locator(".clash")).to_contain_text("from ann")
    assert "Two of you" in teacher.followed(teacher.ask("publish", **teacher.fields("edit")))
    bob.control("Use this").dblclick()
    expect(bob.field("Title of the quiz")).to_have_value("Ann's")
    first, second = drafted(teacher)["problems"]
    assert (first["questions"][1]["text"], second["questions"][0]["answer"]) == ("Say five", "8")

    ann.click("Publish…")
    expect(ann.tool.get_by_text("Problem 2: the answer changed")).to_be_visible()
    bob.field("Answer").fill("9")
    bob.wait_until_saved()
    ann.click("Publish")
    expect(ann.tool.get_by_text("the draft changed while you were reading")).to_be_visible()
    ann.click("Back to the draft")
    ann.click("Undo")
    expect(ann.tool.locator("#notes")).to_contain_text("Undid")
    assert drafted(teacher)["problems"][1]["questions"][0]["answer"] == "9"


@pytest.mark.long
def test_problems_figures_and_files_come_and_go(campus, edit, tmp_path):
    campus.activity(TWO.replace("Two", "Last year"), course="last-year")
    stranger = campus.enter("stranger", role="Instructor", link="theirs", course="elsewhere")
    stranger.publish(TWO.replace("Two", "Not yours"))
    link, teacher = campus.activity('[[questions]]\ntext = "Say x"\nanswer = "x"')
    editor = edit(link)
    tool = editor.tool
    editor.click("Take one from another quiz")
    expect(tool.locator("main")).not_to_contain_text("Not yours")
    tool.get_by_text("Last year").click()
    tool.get_by_text("Take this problem").nth(1).dblclick()
    expect(editor.field("Answer")).to_have_value("7")
    editor.unfold("Figures")
    tool.get_by_label("Add a figure").set_input_files(ROOT / "examples/pulley.svg")
    expect(tool.locator("#paper img")).to_have_attribute("alt", "pulley")
    editor.click("Take one from another quiz")
    tool.get_by_text("Mechanics: forces").click()
    tool.get_by_text("Take this problem").nth(1).click()
    expect(tool.locator("#problems .button")).to_have_text(
        ["Problem 1", "2. Second", "3. A pulley"]
    )
    expect(tool.locator(".solution").first).to_contain_text("T=")

    editor.unfold("File")
    with editor.page.expect_download() as download:
        editor.click("Download")
    download.value.save_as(archive := tmp_path / "quiz.zip")
    assert zipfile.ZipFile(archive).namelist() == ["pulley.svg", "quiz.toml"]
    before, upload = drafted(teacher), tool.get_by_label("Upload")
    for content, words in ((b"", "it is empty"), (b"name,mark\nAda,3", "no quiz file")):
        upload.set_input_files({"name": "q.toml", "mimeType": "text/plain", "buffer": content})
        expect(tool.locator("#complaint")).to_contain_text(words)
    editor.click("Discard the draft")
    expect(tool.locator("#draft-state")).to_contain_text("This is what students see")
    upload.set_input_files(archive)
    expect(tool.locator("#notes")).to_contain_text("quiz.zip is now the draft")
    assert drafted(teacher) == before

    editor.click("Publish…")
    editor.click("Publish")
    expect(tool.locator("h1")).to_have_text("Published as version 2")
    editor.click("History")
    editor.click("Edit from version 1")
    expect(editor.field("Answer")).to_have_value("x")
    editor.click("Undo")
    expect(tool.locator("#problems .button")).to_have_count(3)
    editor.reload()
    expect(tool.locator("#draft-state")).to_contain_text("This is what students see")
