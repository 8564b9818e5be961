"""What the editor's page shows."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from grader.classroom.quizzes.lines import KeyPath
from grader.classroom.text.figures import as_address
from grader.errors import FileError
from grader.syntax import jsonio
from grader.syntax.jsonio import Json
from tasks.course.database import Database
from tasks.course.editing import drafts, spellings
from tasks.course.editing.changes import Editor, clash_button, figure_button, value_in
from tasks.course.editing.checking import Found, across_problems, checked
from tasks.course.editing.drafts import Draft, Reversible
from tasks.course.editing.form import Form, form_of, problems_in
from tasks.course.editing.merging import Clash
from tasks.course.editing.opening import address_of, opened, position_of, with_one_problem
from tasks.course.editing.parts import Field, Part, Typed
from tasks.course.editing.preview import Preview, other_seed, preview

# The quiz's own tests mark every problem, so the editor tries them in few draws.
_DRAWS_ACROSS = 2


class Tab(NamedTuple):
    address: str
    title: str
    pool: str
    has_clash: bool


class Figure(NamedTuple):
    name: str
    # Empty if it is damaged.
    address: str
    remove_button: str


class ShownClash(NamedTuple):
    author: str
    theirs: str
    current: str
    take_button: str
    leave_button: str


class FormView(NamedTuple):
    form: Form
    # The quiz as the form has it, which the form sends back.
    shown: str
    address: str
    tabs: list[Tab]
    has_problems: bool
    figures: list[Figure]
    # By the name of a part.
    clashes: Mapping[str, list[ShownClash]]


class EditorView(NamedTuple):
    source: str
    revision: int
    is_published: bool
    steps: Reversible
    # None if only the file can be shown.
    form: FormView | None


class Checks(NamedTuple):
    # By the name of a part.
    findings: Mapping[str, list[Found]]
    preview: Preview | None = None
    seed: int = 1
    revision: int | None = None
    is_too_slow: bool = False


def editor_view(editor: Editor, activity: int, address: str, typed: Typed | None) -> EditorView:
    """`typed` is None for the page that shows the file."""
    draft = drafts.draft_of(editor.database, activity)
    with editor.database.reading() as db:
        steps = drafts.reversible(db, activity, editor.member)
    found = None if typed is None else opened(editor.database, activity, draft.source)
    form = _form_view(found.data, draft, address, typed or {}) if found else None
    return EditorView(draft.source, draft.revision, draft.source == draft.published, steps, form)


def _form_view(data: Json, draft: Draft, address: str, typed: Typed) -> FormView:
    position = position_of(data, address)
    shown = jsonio.dumps(with_one_problem(data, position))
    form = form_of(jsonio.loads(shown), position, typed)
    for part in form.walk():
        part.keep_typing(typed)

    clashes = defaultdict(list)
    in_problems = set()
    for clash in draft.clashes:
        path = clash.position_in(data)
        if path is None:
            continue
        in_problems.add(path[:2])
        if path[0] != "problems" or path[1:2] == (position,):
            part = part_at(form, path)
            clashes[part.place.name].append(_shown_clash(clash, value_in(data, path), path, part))

    tabs = [
        Tab(
            address_of(each),
            str(each.get("title") or ""),
            str(each.get("pool") or ""),
            ("problems", k) in in_problems,
        )
        for k, each in enumerate(problems_in(data))
    ]
    figures = data["figures"] if isinstance(data.get("figures"), dict) else {}
    return FormView(
        form=form,
        shown=shown.decode(),
        address=tabs[position].address,
        tabs=tabs,
        has_problems="problems" in data,
        figures=[Figure(n, _picture(n, figures[n]), figure_button(n)) for n in figures],
        clashes=dict(clashes),
    )


def _picture(name: str, encoded: Any) -> str:
    with suppress(FileError):
        return as_address(name, str(encoded))
    return ""


def _shown_clash(clash: Clash, current: Any, path: KeyPath, part: Part) -> ShownClash:
    if isinstance(part, Field):
        spelling = part.spelling
    elif path[-1] == "answer":
        spelling = spellings.ARRAY
    elif "variables" in path[-2:-1]:
        spelling = spellings.VARIABLE
    else:
        spelling = spellings.LINES

    return ShownClash(
        author=clash.author,
        theirs="" if clash.value is None else spelling.show(clash.value),
        current="" if current is None else spelling.show(current),
        take_button=clash_button("take", clash),
        leave_button=clash_button("leave", clash),
    )


def part_at(form: Form, path: KeyPath) -> Part:
    """The smallest that holds this place of the file."""
    parts = {part.place.path: part for part in form.walk()}
    nearest = (parts[path[:k]] for k in range(len(path), 0, -1) if path[:k] in parts)
    return next(nearest, form.problem)


def checks(database: Database, activity: int, typed: Typed, most_draws: int) -> Checks:
    """`typed` is what the form of the student's view sent."""
    draft = drafts.draft_of(database, activity)
    if (current := opened(database, activity, draft.source)) is None:
        return Checks({})
    data = current.data
    position = position_of(data, typed.get("problem", ""))

    found = checked(data, position, most_draws)
    findings: Sequence[Found] = found.findings
    if "problems" in data:
        general = across_problems(data, draft.source, _DRAWS_ACROSS)
        findings = [*findings, *(each for each in general if _is_on_page(each.path, position))]

    form = form_of(data, position, {})
    by_part = defaultdict(list)
    for each in findings:
        by_part[part_at(form, each.path).place.name].append(each)

    seed = spellings.as_number(typed.get("seed", ""))
    seed = seed if isinstance(seed, int) else 1
    if "redraw" in typed:
        seed = other_seed(found, seed)
        # What was typed was for the old numbers.
        typed = {}
    shown = preview(found, position + 1, str(seed), typed)
    return Checks(dict(by_part), shown, seed, draft.revision)


def _is_on_page(path: KeyPath, position: int) -> bool:
    return path[0] != "problems" or path[1:2] in ((), (position,))
