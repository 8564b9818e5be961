"""Giving a student or a group other rules, and taking them away."""

from datetime import datetime
from typing import NamedTuple

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from tasks.course.activities import locked, note
from tasks.course.attempts import own_work
from tasks.course.database import CourseError
from tasks.course.gradebook import touch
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
        self.db = db
        self.author = author
        self.now = now
        self.activity = locked(db, activity)

    def give(self, holder: Holder, grant: Grant, is_standing: bool) -> None:
        """In place of any that they have. One that is standing is for every quiz of the course."""
        if grant == Grant():
            raise CourseError("Fill in at least one thing to give.", 400)
        self._check_is_here(holder)

        course = self.activity.course_id
        activity = None if is_standing else self.activity.id
        earlier = delete(Extension).filter_by(course_id=course, activity_id=activity)
        earlier = earlier.filter_by(member_id=holder.member_id, group_id=holder.group_id)
        self.db.execute(earlier.filter_by(is_from_lms=False))

        rules = self.activity.rules
        if holder.member_id:
            rules = rules_for(self.db, self.activity, holder.member_id)
        grant = _checked(grant, rules, self._usual_close(holder))

        extension = Extension(
            course_id=course,
            activity_id=activity,
            member_id=holder.member_id,
            group_id=holder.group_id,
            opens=grant.opens,
            closes=grant.closes,
            late_until=grant.late_until,
            closes_early=grant.closes_early,
            extra_minutes=grant.extra_minutes,
            extra_percent=grant.extra_percent,
            extra_attempts=grant.extra_attempts,
        )
        self.db.add(extension)
        self._announce(extension, f"Gave an extension{{}}: {_grant_in_words(grant)}.")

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
        db = self.db
        course = self.activity.course_id
        work = None
        whom = ""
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
        if extension.activity_id:
            moved = moved.where(Work.activity_id == extension.activity_id)
        touch(db, self.now, Score.work_id.in_(moved))


def _checked(grant: Grant, own: Rules, usual_close: datetime) -> Grant:
    """`own` are the rules that its holder would have without it."""
    if grant.closes:
        grant = grant._replace(closes_early=grant.closes < usual_close)
    after = own_rules(own, [grant])
    if after.opens and after.opens != NEVER and after.closes and after.closes <= after.opens:
        raise CourseError("With that, the quiz would close for them before it opens.", 400)
    return grant


def _grant_in_words(grant: Grant) -> str:
    said = []
    if grant.opens:
        said.append(f"opens {in_words(grant.opens)}")
    if grant.closes:
        said.append(f"closes {in_words(grant.closes)}")
    if grant.extra_minutes:
        said.append(f"{grant.extra_minutes:g} more minutes")
    if grant.extra_percent:
        said.append(f"{grant.extra_percent:g}% more time")
    if grant.extra_attempts:
        said.append(f"{grant.extra_attempts} more attempts")
    return ", ".join(said)


def keep_lms_dates(
    db: Session, activity: Activity, member: Member, dates: Grant, now: datetime
) -> None:
    """A teacher's are kept too, being the latest that any student has."""
    query = select(Extension).filter_by(activity_id=activity.id, member_id=member.id)
    known = db.scalar(query.filter_by(is_from_lms=True))
    no_dates = Grant(Grantor.LMS)
    if dates == (known.grant if known else no_dates):
        return

    if known:
        db.delete(known)
    if dates != no_dates:
        extension = Extension(
            course_id=activity.course_id,
            activity_id=activity.id,
            member_id=member.id,
            is_from_lms=True,
            opens=dates.opens,
            closes=dates.closes,
            late_until=dates.late_until,
        )
        db.add(extension)

    own = select(Work.id).filter_by(activity_id=activity.id, member_id=member.id)
    touch(db, now, Score.work_id.in_(own))
