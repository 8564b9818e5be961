"""A regrade is marked aside, shown, and only then applied, in one transaction."""

from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

from sqlalchemy import ColumnElement, func, select
from sqlalchemy.orm import Session

from grader.classroom.quizzes.marks import total
from grader.classroom.regrade.changes import compare, counted, never_lower
from grader.syntax.jsonio import Json
from tasks.course.activities import note, quiz_of
from tasks.course.database import CourseError
from tasks.course.marks import Marker, share_of
from tasks.course.tables import Activity, Attempt, Person, Regrade, Regraded, Work


class StudentChange(NamedTuple):
    work: int
    name: str
    # Shares of the quiz's points. None while a response waits for a decision.
    before: float | None
    after: float | None
    turned: str

    @property
    def kind(self) -> str:
        if self.after is None or self.before is None:
            return "same" if self.after == self.before else "review"
        return (
            "gain" if self.after > self.before else "loss" if self.after < self.before else "same"
        )


def outdated(activity: Activity) -> tuple[ColumnElement[bool], ...]:
    """The attempts that an earlier version marked."""
    is_ours = Attempt.activity_id == activity.id
    return is_ours, Attempt.is_marked.is_(True), Attempt.version < activity.version


def count_outdated(db: Session, activity: Activity) -> int:
    return db.scalar(select(func.count(Attempt.id)).where(*outdated(activity))) or 0


def latest(db: Session, activity: Activity, *statuses: str) -> Regrade | None:
    query = select(Regrade).filter_by(activity_id=activity.id).where(Regrade.status.in_(statuses))
    return db.scalar(query.order_by(Regrade.id.desc()).limit(1))


def start(db: Session, activity: Activity) -> None:
    if unapplied := latest(db, activity, "running", "ready"):
        unapplied.status = "dropped"
    if count := count_outdated(db, activity):
        db.add(
            Regrade(
                activity_id=activity.id, version=activity.version, status="running", total=count
            )
        )


def progress(db: Session, regrade: Regrade) -> int:
    return db.scalar(select(func.count()).where(Regraded.regrade_id == regrade.id)) or 0


def result(marker: Marker, regrade: Regrade, attempt: Attempt, replies: Json) -> Json:
    """A row of `Regraded`."""
    marks, points = marker.marks(attempt, replies), marker.quiz().points
    turned = []
    if replies != attempt.replies and (change := compare(marker.marks(attempt), marks, points)):
        turned += [f"{place} now right" for place in change.now_right]
        turned += [f"{place} now wrong" for place in change.now_wrong]
    return {
        "regrade_id": regrade.id,
        "attempt_id": attempt.id,
        "replies": replies,
        "points": total(marks, points),
        "out_of": sum(points[name] for name in marks),
        "turned": "; ".join(turned),
    }


def changes(db: Session, activity: Activity, regrade: Regrade) -> list[StudentChange]:
    """For each student, the attempt that counts now against the one that would."""
    is_new = (Regraded.attempt_id == Attempt.id) & (Regraded.regrade_id == regrade.id)
    columns = (Attempt.points, Attempt.out_of, Regraded.points, Regraded.out_of, Regraded.turned)
    query = select(Attempt.work_id, *columns).outerjoin(Regraded, is_new)
    query = query.where(Attempt.activity_id == activity.id, Attempt.is_marked)
    shares = defaultdict(list)
    for work, points, out_of, new, new_out_of, turned in db.execute(query.order_by(Attempt.number)):
        before = share_of(points, out_of)
        shares[work].append((before, share_of(new, new_out_of) if new_out_of else before, turned))
    policy, names, found = quiz_of(db, activity).rules.counts, _names(db, activity), []
    for work, attempts in shares.items():
        olds, news, words = zip(*attempts, strict=True)
        was, now = counted(olds, policy, 1), counted(news, policy, 1)
        found.append(StudentChange(work, names[work], olds[was], news[now], words[now] or ""))
    return sorted(found, key=lambda change: change.name)


def _names(db: Session, activity: Activity) -> Mapping[int, str]:
    query = select(Work.id, Person).join(Person).where(Work.activity_id == activity.id)
    return {work: person.label for work, person in db.execute(query)}


def _results(db: Session, regrade: Regrade) -> list[tuple[Regraded, Attempt]]:
    query = select(Regraded, Attempt).join(Attempt).where(Regraded.regrade_id == regrade.id)
    return list(db.execute(query).tuples())


def apply(db: Session, activity: Activity, number: int, keep_higher: bool, author: str) -> None:
    regrade = latest(db, activity, "ready")
    if regrade is None or regrade.id != number:
        raise CourseError("This preview is out of date, or was already applied. Regrade again.")
    marker, results = Marker(db, activity), _results(db, regrade)
    for new, attempt in results:
        before, earlier = share_of(attempt.points, attempt.out_of), attempt.replies or {}
        undo = {"replies": earlier, "version": attempt.version, "is_regraded": attempt.is_regraded}
        new.earlier, replies = undo, new.replies
        if keep_higher:
            replies = {name: never_lower(r, earlier.get(name)) for name, r in replies.items()}
        attempt.replies, attempt.version = replies, regrade.version
        marker.add_up(attempt)
        after = share_of(attempt.points, attempt.out_of)
        if keep_higher and before is not None and (after is None or after < before):
            # The points or the questions changed, so only the whole attempt can be kept.
            _restore(marker, attempt, undo)
        elif after != before:
            attempt.is_regraded = True
    regrade.status = "applied"
    marker.rescore()
    how = ", never lowering a mark" if keep_higher else ""
    note(
        db,
        activity,
        author,
        f"Regraded {len(results):,} attempts by version {regrade.version}{how}.",
    )


def undo(db: Session, activity: Activity, number: int, author: str) -> None:
    regrade = latest(db, activity, "applied")
    if regrade is None or regrade.id != number:
        raise CourseError("Only the last regrade can be undone, and only once.")
    marker = Marker(db, activity)
    for new, attempt in _results(db, regrade):
        _restore(marker, attempt, new.earlier or {})
    regrade.status = "undone"
    if unapplied := latest(db, activity, "running", "ready"):
        unapplied.status = "dropped"
    marker.rescore()
    note(db, activity, author, f"Undid the regrade by version {regrade.version}.")


def _restore(marker: Marker, attempt: Attempt, earlier: Json) -> None:
    attempt.replies, attempt.version = earlier["replies"], earlier["version"]
    attempt.is_regraded = earlier["is_regraded"]
    marker.add_up(attempt)
