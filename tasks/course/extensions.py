"""Giving a student or a group other rules, and taking them away."""

from datetime import datetime
from typing import NamedTuple

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from tasks.course.activities import locked, note
from tasks.course.attempts import own_work
from tasks.course.database import CourseError
from tasks.course.gradebook import in_activity, touch
from tasks.course.own_rules import extensions_at, rules_for
from tasks.course.people import group_names, members_of
from tasks.course.policy.extensions import Grant, Grantor, own_rules
from tasks.course.policy.rules import NEVER, Rules, in_words
from tasks.course.tables import Activity, Extension, Member, Score, Work


class Holder(NamedTuple):
    """A student or a group."""

    member_id: int | None = None
    group_id: str = ""


class Granting:
    """One teacher, at one activity."""

    def __init__(self, db: Session, activity: int, author: str, now: datetime) -> None:
        self.db, self.author, self.now = db, author, now
        self.activity = locked(db, activity)

    def give(self, holder: Holder, grant: Grant, is_standing: bool) -> None:
        """In place of any that they have. One that is standing is for every quiz of the course."""
        if grant == Grant():
            raise CourseError("Fill in at least one thing to give.", 400)
        self._check_is_here(holder)
        place = {"course_id": self.activity.course_id, **holder._asdict()}
        place["activity_id"] = None if is_standing else self.activity.id
        self.db.execute(delete(Extension).filter_by(is_from_lms=False, **place))
        rules = self.activity.rules
        if holder.member_id:
            rules = rules_for(self.db, self.activity, holder.member_id)
        grant = _checked(grant, rules, self._usual_close(holder))
        given = {name: getattr(grant, name) for name in Grant._fields[1:]}
        self.db.add(extension := Extension(**place, **given))
        self._announce(extension, f"Gave an extension{{}}: {grant_in_words(grant)}.")

    def withdraw(self, identifier: int) -> None:
        query = select(Extension).filter_by(id=identifier, course_id=self.activity.course_id)
        extension = self.db.scalar(query.filter_by(is_from_lms=False))
        # A second click finds it gone, which is what was wanted.
        if extension and extension.activity_id in (None, self.activity.id):
            self.db.delete(extension)
            self._announce(extension, "Removed an extension{}.")

    def _usual_close(self, holder: Holder) -> datetime:
        """With no extension. Where the LMS's dates for them are not known, the earliest."""
        dated = [each for each in extensions_at(self.db, self.activity) if each.is_from_lms]
        dated = [each for each in dated if each.member_id == holder.member_id] or dated
        general = self.activity.rules
        usual = [own_rules(general, [each.grant]) for each in dated] or [general]
        return min(each.closes or NEVER for each in usual)

    def _check_is_here(self, holder: Holder) -> None:
        for member in members_of(self.db, self.activity.course_id):
            if member.id == holder.member_id or holder.group_id in member.groups:
                return
        raise CourseError("Choose a student or a group of this course.", 400)

    def _announce(self, extension: Extension, words: str) -> None:
        """`words` has a place for whom and where it was for."""
        db, course = self.db, self.activity.course_id
        work, whom = None, ""
        if extension.member_id:
            work = own_work(db, self.activity.id, extension.member_id).id
        else:
            [name] = group_names(db, course, [extension.group_id]).values()
            whom = f" for {name}"
        where = "" if extension.activity_id else " in every quiz"
        note(db, self.activity.id, self.author, words.format(whom + where), work)
        moved = select(Work.id).join(Activity).where(Activity.course_id == course)
        if extension.member_id:
            moved = moved.where(Work.member_id == extension.member_id)
        here = (in_activity(self.activity.id),) if extension.activity_id else ()
        touch(db, self.now, Score.work_id.in_(moved), *here)


def _checked(grant: Grant, own: Rules, usual_close: datetime) -> Grant:
    """`own` are the rules that its holder would have without it."""
    if grant.closes:
        grant = grant._replace(closes_early=grant.closes < usual_close)
    after = own_rules(own, [grant])
    if after.opens and after.closes and after.closes <= after.opens != NEVER:
        raise CourseError("With that, the quiz would close for them before it opens.", 400)
    return grant


def grant_in_words(grant: Grant) -> str:
    said = [
        grant.opens and f"opens {in_words(grant.opens)}",
        grant.closes and f"closes {in_words(grant.closes)}",
        grant.extra_minutes and f"{grant.extra_minutes:g} more minutes",
        grant.extra_percent and f"{grant.extra_percent:g}% more time",
        grant.extra_attempts and f"{grant.extra_attempts} more attempts",
    ]
    return ", ".join(str(each) for each in said if each)


def keep_lms_dates(
    db: Session, activity: Activity, member: Member, dates: Grant, now: datetime
) -> None:
    """A teacher's are kept too, being the latest that any student has."""
    place = {"activity_id": activity.id, "member_id": member.id, "is_from_lms": True}
    known = db.scalar(select(Extension).filter_by(**place))
    none = Grant(Grantor.LMS)
    if dates == (known.grant if known else none):
        return
    if known:
        db.delete(known)
    if dates != none:
        given = {"opens": dates.opens, "closes": dates.closes, "late_until": dates.late_until}
        db.add(Extension(course_id=activity.course_id, **place, **given))
    own = select(Work.id).filter_by(activity_id=activity.id, member_id=member.id)
    touch(db, now, Score.work_id.in_(own))
