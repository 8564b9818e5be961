"""What publishing the draft would do."""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from sqlalchemy import func, select

from grader.classroom.quizzes.findings import Finding, Severity
from grader.classroom.quizzes.kinds import moves
from grader.classroom.quizzes.lines import KeyPath
from grader.classroom.quizzes.quiz import Problem, Quiz, QuizQuestion
from grader.classroom.quizzes.schema import kind_of
from grader.classroom.regrade.differences import differences
from grader.classroom.regrade.edits import Edit, edit_of, key_digest
from grader.syntax.jsonio import Json
from tasks.course import preparing
from tasks.course.database import Database
from tasks.course.editing import drafts
from tasks.course.editing.checking import Found, across_problems, checked, in_field_words
from tasks.course.editing.form import form_of, problems_in
from tasks.course.editing.opening import Opened, address_of, opened
from tasks.course.editing.parts import Field, Row
from tasks.course.editing.rows import typed_name
from tasks.course.editing.views import part_at
from tasks.course.policy.saving import SPENT, State
from tasks.course.preparing import Prepared
from tasks.course.tables import Attempt
from tasks.course.versions import parsed
from tasks.settings import load_settings

_CLASH = "Two of you changed this. Choose which to keep."
_FEW_DRAWS = 3
_ROWS: dict[str | int, str] = {"cases": "Case", "tests": "Test", "properties": "Property"}


class Listed(NamedTuple):
    """A finding, with the way to its field."""

    severity: Severity
    words: str
    # Such as "Problem 2, Question (b), Answer". Empty if it has no field.
    where: str = ""
    problem: str = ""
    part: str = ""

    @property
    def is_allowed(self) -> bool:
        return self.severity is not Severity.ERROR


class Effects(NamedTuple):
    """On earlier work. Each list has the titles of questions."""

    remarked: Sequence[str] = ()
    reworded: Sequence[str] = ()
    changed: Sequence[str] = ()
    removed: Sequence[str] = ()


class Outlook(NamedTuple):
    revision: int
    prepared: Prepared
    findings: Sequence[Listed]
    changes: Sequence[str] = ()
    effects: Effects = Effects()
    # Open attempts that have typing, those that have none, and those that are submitted.
    under_way: int = 0
    only_opened: int = 0
    submitted: int = 0
    has_clues: bool = False
    has_solutions: bool = False

    @property
    def is_blocked(self) -> bool:
        return self.prepared.has_errors or not all(each.is_allowed for each in self.findings)

    @property
    def suggests_regrade(self) -> bool:
        effects = self.effects
        return bool(self.submitted and (effects.remarked or effects.reworded or effects.removed))


def outlook(database: Database, activity: int, new_names: Collection[str]) -> Outlook:
    draft = drafts.draft_of(database, activity)
    prepared = preparing.prepare(database, activity, draft.source, new_names)
    if current := opened(database, activity, draft.source):
        paths = (clash.position_in(current.data) for clash in draft.clashes)
        found = [Found(Severity.ERROR, _CLASH, path) for path in paths if path]
        findings = [_listed(each, current.data) for each in found]
        findings += _with_fields(prepared.findings, current)
    else:
        findings = [Listed(each.severity, each.message) for each in prepared.findings]
    if not prepared.content:
        return Outlook(draft.revision, prepared, findings)

    new = parsed(prepared.content.source)
    owners: list[Problem | QuizQuestion] = [*new.problems, *new.questions]
    first = Outlook(
        draft.revision,
        prepared,
        findings,
        has_clues=any(owner.clues for owner in owners),
        has_solutions=any(owner.solution for owner in owners),
    )
    if not draft.published:
        return first

    old = parsed(draft.published)
    attempts = select(func.count(Attempt.id)).filter_by(activity_id=activity)
    open_attempts = attempts.where(Attempt.state == State.OPEN)
    with database.reading() as db:
        under_way = db.scalars(open_attempts.where(Attempt.has_typing)).one()
        only_opened = db.scalars(open_attempts.where(~Attempt.has_typing)).one()
        submitted = db.scalars(attempts.where(Attempt.state.in_(SPENT))).one()
    effects = _effects(old, new) if under_way or submitted else Effects()
    return first._replace(
        changes=differences(old, new),
        effects=effects,
        under_way=under_way,
        only_opened=only_opened,
        submitted=submitted,
    )


def _effects(old: Quiz, new: Quiz) -> Effects:
    titles: dict[Edit, list[str]] = {edit: [] for edit in Edit}
    new_titles = {each.id: new.title_of(each) for each in new.questions}
    for question in old.questions:
        edit = edit_of(question.id, old, new, load_settings().limits)
        has_new_key = key_digest(question.id, old) != key_digest(question.id, new)
        if has_new_key or edit in (Edit.CHANGED, Edit.REMOVED):
            titles[edit].append(new_titles.get(question.id, old.title_of(question)))
    return Effects(
        remarked=titles[Edit.SAME],
        reworded=titles[Edit.REWORDED],
        changed=titles[Edit.CHANGED],
        removed=titles[Edit.REMOVED],
    )


def _with_fields(findings: Sequence[Finding], current: Opened) -> Iterator[Listed]:
    data = current.data
    if any(each.is_fatal for each in findings):
        # A quiz that cannot be read has only its first fault reported, and with no place.
        positions = range(len(problems_in(data)))
        found = [each for k in positions for each in checked(data, k, _FEW_DRAWS).findings]
        found += across_problems(data, current.document.source, _FEW_DRAWS)
        if any(each.severity is Severity.ERROR for each in found):
            yield from dict.fromkeys(_listed(each, data) for each in found)
            return
    moved = moves(kind_of(current.document.data), kind_of(data)) if "problems" not in data else {}
    for each in findings:
        path = (*moved.get(str(each.path[0]), ()), *each.path) if each.path else ()
        words = in_field_words(each.message, problems_in(data)[_position(path)])
        yield _listed(Found(each.severity, words, path), data)


def _position(path: KeyPath) -> int:
    return int(path[1]) if path[:1] == ("problems",) and path[1:] else 0


def _listed(found: Found, data: Json) -> Listed:
    path = found.path
    position = _position(path)
    form = form_of(data, position, {})
    part = part_at(form, path)

    where = [f"Problem {position + 1}" if path[:1] == ("problems",) else "The quiz"]
    where += [q.heading for q in form.questions if path[: len(q.place.path)] == q.place.path]
    if "variables" in path[:-1]:
        where.append(f"Variable {typed_name(str(path[path.index('variables') + 1]))}")
    elif isinstance(part, Row) and len(part.place.path) > 1:
        where.append(f"{_ROWS.get(part.place.path[-2], 'Row')} {part.number}")
    elif isinstance(part, Field):
        where.append(part.label.partition(":")[0])
    address = address_of(problems_in(data)[position])
    return Listed(found.severity, found.words, ", ".join(where), address, part.place.name)
