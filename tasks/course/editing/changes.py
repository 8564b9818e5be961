"""What each of the editor's forms does to the draft."""

from collections.abc import Sequence
from copy import deepcopy
from typing import Any, NamedTuple

from sqlalchemy import select

from grader.classroom.quizzes.documents import Document
from grader.classroom.quizzes.kinds import as_kind, largest
from grader.classroom.quizzes.lines import KeyPath
from grader.classroom.quizzes.pairing import paired
from grader.errors import FileError, GraderError
from grader.syntax import jsonio
from grader.syntax.jsonio import Json
from tasks.course.database import CourseError, Database
from tasks.course.editing import drafts
from tasks.course.editing.arranging import arranged, new_id
from tasks.course.editing.drafts import Change, Draft, Sending
from tasks.course.editing.form import form_of, problems_in
from tasks.course.editing.merging import Clash, Merge, are_same
from tasks.course.editing.opening import Opened, address_of, opened
from tasks.course.editing.parts import Typed, put
from tasks.course.tables import DraftStep

_KEPT = "One of you removed something that the other was changing. It has been kept."
_NO_FORM = "Someone has made the draft a file that the form cannot show. Open Edit in a new tab."


class Editor(NamedTuple):
    """A teacher at work on a draft."""

    database: Database
    member: int
    name: str


def must_open(database: Database, draft: Draft) -> Opened:
    if (found := opened(database, draft.activity, draft.source)) is None:
        raise CourseError(_NO_FORM)
    return found


def _merged(base: Json, mine: Json, theirs: Json) -> tuple[Json, Merge]:
    kind = largest(base, mine, theirs)
    merge = Merge()
    data = merge.table(as_kind(base, kind), as_kind(mine, kind), as_kind(theirs, kind))
    return data, merge


def _sending(editor: Editor, draft: Draft, typed: Typed) -> tuple[Sending, Sending | None]:
    """This one, and the last that was taken from the same page."""
    digits = typed.get("sequence", "")
    sequence = int(digits) if digits.isascii() and digits.isdigit() and len(digits) < 10 else 0
    page = typed.get("page", "")[:100]
    return Sending(page, sequence), drafts.last_sending(editor.database, draft.activity, page)


def from_form(editor: Editor, typed: Typed, draft: Draft) -> Change:
    """The form has the quiz as it was shown, so only what was changed in it is taken."""
    sending, last = _sending(editor, draft, typed)
    try:
        shown = jsonio.loads(typed["shown"].encode())
        form = form_of(shown, int(typed["position"]), typed)
    except (GraderError, LookupError, ValueError, TypeError, AttributeError):
        raise CourseError("The form did not arrive whole. Reload the page.", 400) from None
    current = must_open(editor.database, draft)

    edited = deepcopy(shown)
    form.take(edited, typed)
    mine, position, words = arranged(edited, form, typed, sending.page)

    base = jsonio.loads(last.sent.encode()) if last else shown
    if last and last.sequence > sending.sequence:
        base = mine  # A later sending has overtaken this one.
    data, merge = _merged(base, mine, current.data)
    data = deepcopy(data)

    clashes = _chosen(data, _with_clashes(editor, draft, merge), typed)
    removed_figures = [name for name in data.get("figures") or () if figure_button(name) in typed]
    for name in removed_figures:
        put(data, ("figures", name), None)

    changed = [each for each in form.fields if each.typed_value(typed) != each.value]
    buttons = [name.split(".")[1] for name in typed if name.startswith("do.")]
    last_field = changed[-1].place.name if changed else ""
    problems = problems_in(data)
    merged_position = paired(problems, problems_in(mine)).get(position, 0)
    return Change(
        current.text_with(data),
        words or _words_for(buttons, [each.label for each in changed]),
        _still_open(clashes, data),
        topic="" if buttons else f"{last_field}{position}",
        sending=sending._replace(sent=jsonio.dumps(mine).decode()),
        problem=address_of(problems[merged_position]) if problems else "",
        notes=[_KEPT] if merge.has_kept else [],
    )


def _words_for(buttons: Sequence[str], labels: Sequence[str]) -> str:
    for verb, words in (("remove", "the removal"), ("up", "the move"), ("take", "the choice")):
        if verb in buttons:
            return words
    return f"the change to {labels[-1].partition(':')[0]}" if labels else "the last change"


def figure_button(name: str) -> str:
    return f"do.remove.figure.{new_id(name)}"


def clash_button(verb: str, clash: Clash) -> str:
    """`verb` is "take" for the other value, or "leave"."""
    return f"do.{verb}.{new_id(jsonio.dumps([clash.path, clash.value]))}"


def _with_clashes(editor: Editor, draft: Draft, merge: Merge) -> list[Clash]:
    if not merge.clashes:
        return list(draft.clashes)
    author = drafts.other_author(editor.database, draft, editor.name)
    paths = [clash.path for clash in merge.clashes]
    # Each of the two has since typed more in that field.
    both = (author, editor.name)
    outdated = [clash for clash in draft.clashes if clash.path in paths and clash.author in both]
    kept = [clash for clash in draft.clashes if clash not in outdated]
    return kept + [clash._replace(author=author) for clash in merge.clashes]


def _chosen(data: Json, clashes: Sequence[Clash], typed: Typed) -> list[Clash]:
    """Takes each value that was chosen into `data`, and gives the other clashes."""
    undecided = []
    for clash in clashes:
        if clash_button("take", clash) in typed and (path := clash.position_in(data)):
            tables = max((k + 1 for k, step in enumerate(path) if isinstance(step, int)), default=0)
            put(value_in(data, path[:tables]), list(map(str, path[tables:])), clash.value)
        elif clash_button("leave", clash) not in typed:
            undecided.append(clash)
    return undecided


def value_in(data: Any, path: KeyPath) -> Any:
    for step in path:
        if isinstance(data, dict):
            data = data.get(step)
        elif data:
            data = data[step]
    return data


def _still_open(clashes: Sequence[Clash], data: Json) -> list[Clash]:
    still_open = []
    for clash in clashes:
        path = clash.position_in(data)
        if path and not are_same(value_in(data, path), clash.value):
            still_open.append(clash)
    return still_open


def _merged_texts(editor: Editor, draft: Draft, base: str, mine: str, words: str) -> Change:
    """The change from `base` to `mine`, made to a draft that may no longer be `base`."""
    if draft.source in (base, mine):
        found = opened(editor.database, draft.activity, mine) if draft.clashes else None
        clashes = _still_open(draft.clashes, found.data) if found else draft.clashes
        return Change(mine, words, clashes)

    old = opened(editor.database, draft.activity, base)
    new = opened(editor.database, draft.activity, mine)
    current = opened(editor.database, draft.activity, draft.source)
    if not (old and new and current):
        raise CourseError(
            f"{draft.author} changed the quiz while you were editing. "
            "Your changes can be brought together only when both files can be read."
        )
    data, merge = _merged(old.data, new.data, current.data)
    clashes = _still_open(_with_clashes(editor, draft, merge), data)
    return Change(new.text_with(data), words, clashes, notes=[_KEPT] if merge.has_kept else [])


def from_file(editor: Editor, typed: Typed, draft: Draft) -> Change:
    sending, last = _sending(editor, draft, typed)
    source = typed.get("source", "")
    if last and last.sequence > sending.sequence:
        return Change(draft.source, "", draft.clashes)
    base = last.sent if last else typed.get("shown", "")
    change = _merged_texts(editor, draft, base, source, "the change to the file")
    return change._replace(topic="file", sending=sending._replace(sent=source))


def replaced(source: str, words: str, based_on: int, draft: Draft) -> Change:
    """`based_on` is the revision that the teacher was looking at."""
    if based_on != draft.revision and source != draft.source:
        raise CourseError(
            f"{draft.author} changed the quiz while you were editing, so nothing was replaced. "
            "Reload the page to see it, and then try again."
        )
    return Change(source, words)


def discarded(based_on: int, draft: Draft) -> Change:
    return replaced(draft.published, "discarding the draft", based_on, draft)


def reversed_step(
    editor: Editor, revision: int, is_redo: bool, address: str, draft: Draft
) -> Change:
    """It leaves alone whatever others have done since."""
    with editor.database.reading() as db:
        steps = drafts.reversible(db, draft.activity, editor.member)
        step = steps.redo if is_redo else steps.undo
        if step is None or step.revision != revision:
            return Change(draft.source, "", draft.clashes, problem=address)
        texts = select(DraftStep.before, DraftStep.after)
        before, after = db.execute(
            texts.filter_by(activity_id=draft.activity, revision=revision)
        ).one()
    base, mine = (before, after) if is_redo else (after, before)
    change = _merged_texts(editor, draft, base, mine, step.words)
    notes = [f"{'Redid' if is_redo else 'Undid'} {step.words}.", *change.notes]
    problem = _changed_problem(base, mine) or address
    return change._replace(reverses=revision, problem=problem, notes=notes)


def _changed_problem(old: str, new: str) -> str:
    """The address of the only one that differs, so that the teacher sees what happened."""
    try:
        before, after = (Document(text).data.get("problems") or [] for text in (old, new))
        changed = [address_of(each) for each in after if each not in before]
    except (FileError, TypeError, AttributeError):
        return ""
    return changed[0] if len(changed) == 1 else ""
