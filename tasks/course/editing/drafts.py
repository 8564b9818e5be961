"""The one draft of an activity in the record, with each teacher's steps for *Undo*."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from grader.syntax import jsonio
from tasks.course import publishing
from tasks.course.activities import locked
from tasks.course.database import CourseError, Database
from tasks.course.editing.merging import Clash
from tasks.course.maths import Maths
from tasks.course.preparing import as_draft
from tasks.course.publishing import DraftConflictError
from tasks.course.tables import Activity, DraftStep, Member, Version

MOST_STEPS = 30
_MOST_TRIES = 8


class Draft(NamedTuple):
    """What the editor opens with: the draft, or else the published version."""

    activity: int
    source: str
    # As a draft. Empty if there is none.
    published: str
    revision: int
    clashes: Sequence[Clash]
    author: str


class Sending(NamedTuple):
    """A page's whole form. The page sends it again and again, as it is typed in."""

    page: str = ""
    sequence: int = 0
    # The quiz as that page has it.
    sent: str = ""


class Change(NamedTuple):
    source: str
    # They complete "Undo ...".
    words: str
    clashes: Sequence[Clash] = ()
    # The fields that were typed in. Changes to the same ones, one after another, are one step.
    topic: str = ""
    sending: Sending = Sending()
    # The problem to show next, and what to say above it.
    problem: str = ""
    notes: Sequence[str] = ()
    # The revision of the step that this undoes or redoes.
    reverses: int | None = None


def draft_of(database: Database, activity_id: int) -> Draft:
    with database.reading() as db:
        activity = db.get_one(Activity, activity_id)
        # In one query, so that the revision is that of this text.
        source, revision, clashes, version = db.execute(
            select(
                Activity.draft, Activity.draft_revision, Activity.draft_clashes, Activity.version
            ).filter_by(id=activity_id)
        ).one()
        published = db.scalar(
            select(Version.source).filter_by(activity_id=activity_id, number=version)
        )
    published = as_draft(published) if published else ""
    return Draft(
        activity_id,
        published if source is None else source,
        published,
        revision,
        [Clash(tuple(path), value, author) for path, value, author in clashes or ()],
        activity.draft_author,
    )


class _Proposal(NamedTuple):
    change: Change
    based_on: int
    before: str
    is_published: bool
    is_news: bool


def _proposed(database: Database, activity: int, work: Callable[[Draft], Change]) -> _Proposal:
    draft = draft_of(database, activity)
    change = work(draft)
    is_news = change.source != draft.source or list(change.clashes) != list(draft.clashes)
    is_published = change.source == draft.published and not change.clashes
    return _Proposal(change, draft.revision, draft.source, is_published, is_news)


def change_draft(
    database: Database, maths: Maths, activity: int, member: Member, work: Callable[[Draft], Change]
) -> Change:
    """`work` runs in a helper process, and again if a colleague saves meanwhile."""
    for _ in range(_MOST_TRIES):
        proposal = maths(_proposed, database, activity, work)
        try:
            if proposal.is_news or proposal.change.reverses is not None:
                with database.writing() as db:
                    _store(db, activity, member, proposal)
        except DraftConflictError:
            continue
        return proposal.change
    raise CourseError("The draft is busy. Your change will be sent again.", 503)


def _store(db: Session, activity_id: int, member: Member, proposal: _Proposal) -> None:
    change = proposal.change
    activity = locked(db, activity_id)
    source = None if proposal.is_published else change.source
    publishing.replace_draft(activity, source, proposal.based_on, member.label)
    activity.draft_clashes = jsonio.loads(jsonio.dumps(list(map(list, change.clashes))))

    steps = steps_of(db, activity_id, member.id)
    if change.reverses is not None:
        for step in steps:
            if step.revision == change.reverses:
                step.is_undone = not step.is_undone
        return

    last = next((step for step in steps if not step.is_undone), None)
    if last and last.revision == proposal.based_on and change.topic and last.topic == change.topic:
        step = last
    else:
        step = DraftStep(activity_id=activity_id, member_id=member.id, before=proposal.before)
        db.add(step)
    step.revision = activity.draft_revision
    step.after = change.source
    step.words = change.words
    step.topic = change.topic
    step.page, step.sequence, step.sent = change.sending

    spent = [each.id for k, each in enumerate(steps) if each.is_undone or k >= MOST_STEPS - 1]
    db.execute(delete(DraftStep).where(DraftStep.id.in_(spent)))


def steps_of(db: Session, activity: int, member: int) -> Sequence[DraftStep]:
    """The newest first."""
    query = select(DraftStep).filter_by(activity_id=activity, member_id=member)
    return db.scalars(query.order_by(DraftStep.revision.desc())).all()


class Step(NamedTuple):
    revision: int
    words: str


class Reversible(NamedTuple):
    undo: Step | None
    redo: Step | None


def reversible(db: Session, activity: int, member: int) -> Reversible:
    steps = steps_of(db, activity, member)
    done = (Step(each.revision, each.words) for each in steps if not each.is_undone)
    undone = (Step(each.revision, each.words) for each in reversed(steps) if each.is_undone)
    return Reversible(next(done, None), next(undone, None))


def last_sending(database: Database, activity: int, page: str) -> Sending | None:
    columns = select(DraftStep.page, DraftStep.sequence, DraftStep.sent)
    query = columns.filter_by(activity_id=activity, page=page).order_by(DraftStep.revision.desc())
    with database.reading() as db:
        found = db.execute(query).first() if page else None
    return Sending(*found) if found else None


def other_author(database: Database, draft: Draft, own_name: str) -> str:
    """Whoever else last changed the draft. It may be this teacher, in another tab."""
    if draft.author != own_name:
        return draft.author
    authors = select(Member).join(DraftStep).where(DraftStep.activity_id == draft.activity)
    with database.reading() as db:
        names = [each.label for each in db.scalars(authors.order_by(DraftStep.revision.desc()))]
    return next((name for name in names if name != own_name), own_name)
