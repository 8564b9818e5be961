"""An activity's draft, its rules, and publishing a version."""

from collections.abc import Mapping
from dataclasses import asdict, replace
from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import delete, func, select
from sqlalchemy.orm import Session

from grader.classroom.quizzes.schema import RuleKeys
from grader.syntax.jsonio import Json
from tasks.course import regrades
from tasks.course.activities import locked, note, published
from tasks.course.database import CourseError
from tasks.course.gradebook import in_activity, touch
from tasks.course.policy import rules as policy
from tasks.course.policy.rules import Counts, Feedback, Results, Reveal, Rules, in_words
from tasks.course.tables import Activity, DraftStep, Version, Work


class Content(NamedTuple):
    """A quiz file that has passed `check`, with its ids written and its rules taken out."""

    source: str
    title: str
    points: float


class DraftConflictError(CourseError):
    pass


def replace_draft(activity: Activity, source: str | None, based_on: int, author: str) -> None:
    """`activity` is locked. `based_on` is the revision that the change was made to."""
    _check_unchanged(activity, based_on)
    if activity.draft is None:
        activity.draft_base = activity.version
    _set_draft(activity, source, author)


def _check_unchanged(activity: Activity, based_on: int) -> None:
    if based_on != activity.draft_revision:
        raise DraftConflictError(
            f"{activity.draft_author} changed the quiz while you were editing."
        )


def _set_draft(activity: Activity, source: str | None, author: str) -> None:
    activity.draft = source
    activity.draft_author = author
    activity.draft_revision += 1


def publish_draft(
    db: Session,
    activity_id: int,
    based_on: int,
    content: Content | None,
    rule_keys: Mapping[str, Any],
    author: str,
    now: datetime,
) -> int:
    """`content` is None if only the rules differ. Gives the published version's number."""
    activity = locked(db, activity_id)
    _check_unchanged(activity, based_on)
    if content:
        _add_version(db, activity, content, author)
    set_rules(db, activity_id, with_keys(activity.rules, rule_keys), author, now)
    _set_draft(activity, None, author)
    activity.draft_clashes = None
    db.execute(delete(DraftStep).filter_by(activity_id=activity_id))
    return activity.version


def publish_edit(
    db: Session, activity_id: int, based_on: int, content: Content, draft: str | None, author: str
) -> None:
    """For a change to the published version. `draft` is the draft with the same change, if any."""
    activity = locked(db, activity_id)
    _check_unchanged(activity, based_on)
    was_current = activity.draft_base == activity.version
    _add_version(db, activity, content, author)
    if draft is not None and was_current:
        activity.draft_base = activity.version
    _set_draft(activity, activity.draft if draft is None else draft, author)


def copy_quiz(db: Session, original: Activity, activity_id: int, rules: Rules, author: str) -> None:
    """`rules` may lack the closing time that they rest on, which holds results until one is set."""
    activity = locked(db, activity_id)
    version = published(db, original)
    _add_version(db, activity, Content(version.source, version.title, version.points), author)
    _store_rules(db, activity, rules, author)
    _set_draft(activity, activity.draft, author)


def _add_version(db: Session, activity: Activity, content: Content, author: str) -> None:
    activity.version += 1
    db.add(
        Version(
            activity_id=activity.id, number=activity.version, author=author, **content._asdict()
        )
    )
    note(db, activity.id, author, publication(activity.version))
    regrades.drop_unapplied(db, activity.id)
    db.flush()


def publication(version: int) -> str:
    """The words of its event, by which *History* also knows it."""
    return f"Published version {version}."


def with_keys(rules: Rules, keys: Mapping[str, Any]) -> Rules:
    """A key that a file does not give changes nothing."""
    changed = replace(rules, **keys)
    return replace(
        changed,
        counts=Counts(changed.counts),
        results=Results(changed.results),
        shows_solutions=Reveal(changed.shows_solutions),
        shows_feedback=Feedback(changed.shows_feedback),
    )


def as_keys(rules: Rules) -> Json:
    """For a file: those that it can hold, unless they are the defaults."""
    if rules.closes is None:
        # It is a copy that waits for its dates, and a file cannot say that.
        results = Results.WITHHELD if rules.results is Results.AFTER_CLOSE else rules.results
        rules = replace(rules, results=results, shows_feedback=Feedback.WITH_RESULTS)
    changed = [each for each in policy.changes(Rules(), rules) if each.after != policy.NEVER]
    keys = {each.name: each.after for each in changed if each.name in RuleKeys.model_fields}
    return {name: str(value) if isinstance(value, str) else value for name, value in keys.items()}


def consequences_of(
    db: Session, activity_id: int, before: Rules, after: Rules, now: datetime
) -> list[str]:
    students = db.scalars(select(func.count(Work.id)).filter_by(activity_id=activity_id)).one()
    return policy.consequences(before, after, students, now)


def set_rules(db: Session, activity_id: int, rules: Rules, author: str, now: datetime) -> None:
    activity = locked(db, activity_id)
    if rules == activity.rules:
        return
    if fault := policy.fault_in(rules):
        raise CourseError(fault, 400)
    if (rules.opens, rules.closes) != (activity.opens, activity.closes):
        activity.needs_dates = False
    _store_rules(db, activity, rules, author)
    touch(db, now, in_activity(activity_id))


def _store_rules(db: Session, activity: Activity, rules: Rules, author: str) -> None:
    if not (changes := policy.changes(activity.rules, rules)):
        return
    for name, value in asdict(rules).items():
        setattr(activity, name, value)
    said = "; ".join(
        f"{each.label}: {in_words(each.before)} → {in_words(each.after)}" for each in changes
    )
    note(db, activity.id, author, f"Changed the rules. {said}.")
    db.flush()
