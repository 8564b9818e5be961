"""The *Regrade* page: what is left to regrade, and what a regrade would change."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from typing import NamedTuple

from markupsafe import Markup
from sqlalchemy import select
from sqlalchemy.orm import Session

from grader.classroom.quizzes.draws import draw_problem
from grader.classroom.quizzes.layout import typeset
from grader.classroom.quizzes.quiz import Quiz
from grader.classroom.quizzes.wording import wording_of
from grader.classroom.regrade.changes import compare
from grader.classroom.regrade.edits import Edit, with_id
from grader.classroom.text.html import as_html
from grader.errors import FileError
from grader.limits import Limits
from tasks.course import records, regrades
from tasks.course.database import Database
from tasks.course.orders import failed_markings, outdated
from tasks.course.policy.effects import Effect, Trend, fingerprint
from tasks.course.policy.lineage import Lineage, Ruling
from tasks.course.policy.scores import AttemptMark, AttemptRecord, QuestionMark, Score
from tasks.course.tables import Activity, Attempt, Member, Regrade, RegradeState, Work
from tasks.course.versions import Versions
from tasks.course.views.roll import folded


class Backlog(NamedTuple):
    # How many attempts a regrade would mark again.
    outdated: int
    # How many it would leave as they are, by the question and the version that they saw.
    obstacles: Counter[tuple[str, int]]


class Standing(NamedTuple):
    """What the record says about regrading, before any quiz is read."""

    rulings: list[Ruling]
    # The version that each attempt was dealt from, by its id.
    seen: Mapping[int, int]
    failed: set[int]

    @classmethod
    def of(cls, db: Session, activity: Activity) -> "Standing":
        query = select(Attempt.id, Attempt.version).filter_by(activity_id=activity.id)
        seen = dict(db.execute(query).all())
        return cls(
            records.rulings_in_force(db, activity.id), seen, failed_markings(db, activity.id)
        )

    def backlog(self, lineage: Lineage, attempts: Iterable[AttemptRecord]) -> Backlog:
        count = 0
        asked: Counter[tuple[str, int]] = Counter()
        for attempt in attempts:
            seen = self.seen[attempt.id]
            if seen < lineage.newest or self.failed:
                count += bool(outdated(lineage, attempt, seen, self.failed))
                asked.update((response.question, seen) for response in attempt.responses)
        obstacles = Counter({pair: asked[pair] for pair in asked if lineage.obstacle(*pair)})
        return Backlog(count, obstacles)


class Obstacle(NamedTuple):
    """A question that the newest version does not ask as some students saw it."""

    title: str
    edit: Edit
    attempts: int
    old_text: Markup
    new_text: Markup
    ruling: Ruling
    is_ruled: bool


class ShownScore(NamedTuple):
    points: float | None
    out_of: float


class Change(NamedTuple):
    work: int
    name: str
    before: ShownScore
    after: ShownScore
    never_lowered: ShownScore
    why: str


class RegradeView(NamedTuple):
    # Running or ready, if there is one.
    regrade: Regrade | None
    applied: Regrade | None
    outdated: int = 0
    obstacles: Iterable[Obstacle] = ()
    changes: Iterable[Change] = ()
    trends: Mapping[Trend, int] = {}
    fingerprint: str = ""


def progress(db: Session, activity: int) -> RegradeView:
    """All that a page needs while a regrade is running."""
    regrade = regrades.latest(db, activity, *regrades.UNAPPLIED)
    return RegradeView(regrade, regrades.latest(db, activity, RegradeState.APPLIED))


def regrade_view(database: Database, activity_id: int) -> RegradeView:
    with database.reading() as db:
        activity = db.get_one(Activity, activity_id)
        view = progress(db, activity_id)
        standing = Standing.of(db, activity)

        found = []
        if view.regrade and view.regrade.status is RegradeState.READY:
            found = regrades.effects_of(db, activity, view.regrade.id)
        scores = [effect.before for effect in found]
        if not scores:
            scores = list(records.scores(db, activity).values())

        changed = [effect for effect in found if effect.changes_anything]
        marks = records.Marks(db, _compared_marks(changed))
        query = select(Work.id, Member).join(Member).where(Work.activity_id == activity_id)
        names = {work: member.label for work, member in db.execute(query)}

    versions = Versions(database, activity_id)
    lineage = versions.lineage(activity.version, standing.rulings)
    attempts = (mark.attempt for score in scores for mark in score.attempts)
    backlog = standing.backlog(lineage, attempts)
    ruled = {Ruling(*each) for each in view.regrade.rulings} if view.regrade else set()

    quiz = versions.quiz(activity.version)
    question_names = {question.id: question.name for question in quiz.questions}
    titles = {question.name: quiz.title_of(question) for question in quiz.questions}
    changes = [
        Change(
            effect.work,
            names[effect.work],
            _shown(effect.before),
            _shown(effect.after),
            _shown(effect.never_lowered),
            _why(effect, marks, question_names, titles),
        )
        for effect in changed
    ]
    return view._replace(
        outdated=backlog.outdated,
        obstacles=_obstacles(lineage, backlog, ruled),
        changes=sorted(changes, key=lambda change: folded(change.name)),
        trends=Counter(effect.trend for effect in found),
        fingerprint=fingerprint(found),
    )


def _shown(score: Score) -> ShownScore:
    mark = score.counted
    return ShownScore(mark.points, mark.out_of) if mark else ShownScore(None, 0)


def _same_attempt(effect: Effect) -> tuple[AttemptMark, AttemptMark] | None:
    """Before and after, the one that moves the score: that which counted, if it is a loss."""
    score = effect.after if effect.trend is Trend.GAIN else effect.before
    for before, after in zip(effect.before.attempts, effect.after.attempts, strict=True):
        if score.counted and before.attempt is score.counted.attempt:
            return before, after
    return None


def _compared_marks(effects: Iterable[Effect]) -> Iterator[QuestionMark]:
    """Those whose cells `_why` looks at."""
    for effect in effects:
        for attempt in _same_attempt(effect) or ():
            yield from attempt.questions.values()


def _why(
    effect: Effect, marks: records.Marks, names: Mapping[str, str], titles: Mapping[str, str]
) -> str:
    """`names` is by question id, and `titles` by name."""
    pair = _same_attempt(effect)
    if effect.trend is Trend.REVIEW or pair is None:
        return "A response enters or leaves review"

    def by_name(attempt: AttemptMark) -> dict[str, QuestionMark]:
        return {names.get(question, question): mark for question, mark in attempt.questions.items()}

    old, new = map(by_name, pair)
    before = marks.by_question(old)
    after = marks.by_question(new)
    points = {name: mark.points for name, mark in new.items()}

    said = [f"Question {name} is left out" for name in before if name not in after]
    if change := compare(before, after, points, titles):
        said += [f"{place} now right" for place in change.now_right]
        said += [f"{place} now wrong" for place in change.now_wrong]
    return "; ".join(said) or "A case, or the points"


def _obstacles(lineage: Lineage, backlog: Backlog, ruled: set[Ruling]) -> list[Obstacle]:
    found: dict[tuple[Ruling, Edit], Obstacle] = {}
    new = lineage.quiz_at(lineage.newest)
    for (identity, seen), count in backlog.obstacles.items():
        old = lineage.quiz_at(seen)
        edit = lineage.obstacle(identity, seen) or Edit.CHANGED
        ruling = lineage.ruling_for(identity, seen, lineage.newest)
        if known := found.get((ruling, edit)):
            found[ruling, edit] = known._replace(attempts=known.attempts + count)
        elif question := with_id(new, identity) or with_id(old, identity):
            # The place of one that was removed is another's by now.
            is_removed = edit is Edit.REMOVED
            title = f"Question {question.name}" if is_removed else new.title_of(question)
            found[ruling, edit] = Obstacle(
                title=title,
                edit=edit,
                attempts=count,
                old_text=_in_context(old, identity, lineage.limits),
                new_text=_in_context(new, identity, lineage.limits),
                ruling=ruling,
                is_ruled=ruling in ruled,
            )
    return list(found.values())


def _in_context(quiz: Quiz, identity: str, limits: Limits) -> Markup:
    """A question's text, after those that it may rest on, with some student's numbers."""
    question = with_id(quiz, identity)
    if question is None:
        return Markup()

    problem = quiz.problem_of(question)
    wording = wording_of(quiz, question, limits)
    *above, own = wording.texts
    text = "\n\n".join([*above, *wording.earlier_texts, own])
    with suppress(FileError):
        return Markup(typeset(text, problem, draw_problem(problem, 0, limits, {}), limits))
    return Markup(as_html(text))
