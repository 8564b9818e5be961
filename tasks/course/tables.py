"""The tables. A change here needs a migration."""

from dataclasses import fields
from datetime import datetime
from enum import StrEnum, auto
from typing import Any

from sqlalchemy import JSON, ForeignKey, Index, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column, relationship

from grader.syntax.jsonio import Json
from tasks.course.columns import Blank, Empty, Id, Now, Off, Table, Unguessable, Word, Zero, owner
from tasks.course.policy.access import Refusal
from tasks.course.policy.extensions import Grant, Grantor
from tasks.course.policy.gradebook import Told
from tasks.course.policy.people import Enrolment, Role, role_in_course
from tasks.course.policy.rules import Counts, Feedback, Results, Reveal, Rules
from tasks.course.policy.saving import State
from tasks.course.policy.steps import Latest
from tasks.course.policy.timing import Clock


class Secret(Table):
    __tablename__ = "secret"
    id: Mapped[Id]
    # "session", or "signing" for a private key.
    purpose: Mapped[str]
    value: Mapped[str]
    created: Mapped[Now]


class Invite(Table):
    __tablename__ = "invite"
    digest: Mapped[str] = mapped_column(primary_key=True)
    lms_url: Mapped[str]
    expires: Mapped[float]


class UsedNonce(Table):
    __tablename__ = "used_nonce"
    nonce: Mapped[str] = mapped_column(primary_key=True)
    created: Mapped[Now] = mapped_column(index=True)


class Registration(Table):
    """An LMS. Removing one only switches it off, so that its courses are kept."""

    __tablename__ = "registration"
    __table_args__ = (UniqueConstraint("issuer", "client_id"),)
    id: Mapped[Id]
    kind: Mapped[str]
    url: Mapped[str]
    issuer: Mapped[str]
    client_id: Mapped[str]
    auth_url: Mapped[str]
    token_url: Mapped[str]
    jwks_url: Mapped[str]
    audience: Mapped[Blank]
    is_removed: Mapped[Off]


class Course(Table):
    __tablename__ = "course"
    __table_args__ = (UniqueConstraint("registration_id", "lms_id"),)
    id: Mapped[Id]
    # None under `grader try`.
    registration_id: Mapped[int | None] = mapped_column(ForeignKey("registration.id"))
    lms_id: Mapped[str]
    title: Mapped[Blank]
    registration: Mapped[Registration | None] = relationship()

    # The ids of the courses whose teachers have let this one copy their quizzes.
    copies_from: Mapped[Empty]
    # For an earlier term: the LMS's id of the course, which `lms_id` gave up, and since when.
    archive_of: Mapped[str | None]
    archived: Mapped[datetime | None]
    # Its start date as Moodle gives it, and whether that or the roster suggests a new term.
    start_date: Mapped[Blank]
    seems_reset: Mapped[Off]

    # Whether launches say which groups a person is in.
    has_groups: Mapped[Off]
    # Empty unless the LMS offers its roster.
    roster_url: Mapped[Blank]
    roster_due: Mapped[datetime | None] = mapped_column(index=True)
    # When it was last asked for, and why that failed, if it did.
    roster_read: Mapped[datetime | None]
    roster_failure: Mapped[Blank]


class GroupName(Table):
    """LMSs give ids alone, so a teacher may name a group."""

    __tablename__ = "group_name"
    course_id: Mapped[int] = mapped_column(
        ForeignKey("course.id", ondelete="CASCADE"), primary_key=True
    )
    group_id: Mapped[str] = mapped_column(primary_key=True)
    name: Mapped[str]


class Seal(Table):
    """One row, by which a database that was restored from a backup is known."""

    __tablename__ = "seal"
    value: Mapped[str] = mapped_column(primary_key=True)


class Member(Table):
    __tablename__ = "member"
    __table_args__ = (UniqueConstraint("course_id", "lms_id"),)
    id: Mapped[Id]
    # Names them in a session. An id could be used again after an erasure.
    key: Mapped[Unguessable]
    course_id: Mapped[int] = owner("course")
    lms_id: Mapped[str]
    name: Mapped[Blank]
    email: Mapped[Blank]
    # As `role_in_course` takes them.
    chosen_role: Mapped[Role | None] = mapped_column(Word(Role))
    told_role: Mapped[Role | None] = mapped_column(Word(Role))
    assumed_role: Mapped[Role | None] = mapped_column(Word(Role))
    enrolment: Mapped[Enrolment] = mapped_column(Word(Enrolment), insert_default=Enrolment.LAUNCHED)
    # Canvas's Test Student.
    is_test: Mapped[Off]
    # Their ids, such as "group 12" or "section 3".
    groups: Mapped[Empty]
    # None for somebody who is known only from the roster.
    last_launch: Mapped[datetime | None]

    @property
    def role(self) -> Role:
        return role_in_course(self.chosen_role, self.told_role, self.assumed_role)

    @property
    def has_left(self) -> bool:
        return self.enrolment is Enrolment.LEFT

    @property
    def is_in_class(self) -> bool:
        return self.role is Role.STUDENT and not self.has_left and not self.is_test

    @property
    def label(self) -> str:
        return self.name or self.email or f"User {self.lms_id}"


class Activity(Table):
    """A quiz at one place in a course."""

    __tablename__ = "activity"
    __table_args__ = (UniqueConstraint("course_id", "link_id"),)
    id: Mapped[Id]
    # The LMS keeps this, also in copies of the activity.
    key: Mapped[Unguessable]
    course_id: Mapped[int] = owner("course")
    # None from deep linking until the first launch.
    link_id: Mapped[str | None]
    deep_link: Mapped[Json | None]
    # The link's title in the LMS, and the key that it holds, which a copy's is its original's.
    link_title: Mapped[Blank]
    link_key: Mapped[Blank]
    # While it has no quiz: the ids of the activities that it may be a copy of.
    originals: Mapped[Empty]
    # Where its quiz came from, in words, and whether a teacher has still to give it dates.
    copied_from: Mapped[Blank]
    needs_dates: Mapped[Off]
    line_item: Mapped[Blank]
    line_items: Mapped[Blank]
    # Whether the grader may have made the column. There, Moodle lets a score replace a teacher's.
    has_own_column: Mapped[Off]
    # Whether the LMS lets its grades be read. The rest is as for the course's roster.
    reads_grades: Mapped[Off]
    grades_due: Mapped[datetime | None] = mapped_column(index=True)
    grades_read: Mapped[datetime | None]
    grades_failure: Mapped[Blank]
    # How many of them are for people who have no work here.
    other_grades: Mapped[Zero]
    # The published version's number, or 0.
    version: Mapped[Zero]

    # The quiz file that teachers are working on, and the version that it began from.
    draft: Mapped[str | None] = mapped_column(deferred=True)
    draft_base: Mapped[Zero]
    draft_author: Mapped[Blank]
    # Counts every change to what the editor opens with.
    draft_revision: Mapped[Zero]
    # Fields that two teachers changed, each as a `Clash`, until one of them chooses.
    draft_clashes: Mapped[list[Any] | None] = mapped_column(deferred=True)

    attempts: Mapped[Zero]
    counts: Mapped[Counts] = mapped_column(Word(Counts), insert_default=Rules.counts)
    new_numbers: Mapped[Off]
    closes: Mapped[datetime | None]
    results: Mapped[Results] = mapped_column(Word(Results), insert_default=Rules.results)
    submits_at_close: Mapped[bool] = mapped_column(insert_default=Rules.submits_at_close)
    practice: Mapped[Off]
    sends_practice: Mapped[Off]
    shows_clues: Mapped[Off]
    shows_solutions: Mapped[Reveal] = mapped_column(
        Word(Reveal), insert_default=Rules.shows_solutions
    )
    shows_feedback: Mapped[Feedback] = mapped_column(
        Word(Feedback), insert_default=Rules.shows_feedback
    )
    opens: Mapped[datetime | None]
    time_limit: Mapped[float] = mapped_column(insert_default=Rules.time_limit)
    late_until: Mapped[datetime | None]
    late_penalty: Mapped[float] = mapped_column(insert_default=Rules.late_penalty)

    course: Mapped[Course] = relationship()

    @property
    def was_chosen_again(self) -> bool:
        """Whether it was only written to be the new content of a link that had some."""
        return self.link_id == f"replaced {self.key}"

    @property
    def rules(self) -> Rules:
        """Before any extension. `rules_for` gives a student's."""
        return Rules(**{field.name: getattr(self, field.name) for field in fields(Rules)})


class DraftStep(Table):
    """A change that a teacher made to a draft, and can undo until it is published."""

    __tablename__ = "draft_step"
    id: Mapped[Id]
    activity_id: Mapped[int] = owner("activity")
    member_id: Mapped[int] = owner("member")
    # The draft's, after it.
    revision: Mapped[int]
    words: Mapped[str]
    topic: Mapped[str]
    before: Mapped[str] = mapped_column(deferred=True)
    after: Mapped[str] = mapped_column(deferred=True)
    is_undone: Mapped[Off]
    # As `Sending`.
    page: Mapped[str]
    sequence: Mapped[int]
    sent: Mapped[str] = mapped_column(deferred=True)


class Version(Table):
    """A quiz as published. It never changes."""

    __tablename__ = "version"
    activity_id: Mapped[int] = mapped_column(
        ForeignKey("activity.id", ondelete="CASCADE"), primary_key=True
    )
    number: Mapped[int] = mapped_column(primary_key=True)
    # The quiz file.
    source: Mapped[str] = mapped_column(deferred=True)
    title: Mapped[str]
    points: Mapped[float]
    author: Mapped[str]
    created: Mapped[Now]


class Work(Table):
    """One student's part in one activity. Whatever changes their attempts locks this row."""

    __tablename__ = "work"
    __table_args__ = (UniqueConstraint("activity_id", "member_id"),)
    id: Mapped[Id]
    activity_id: Mapped[int] = owner("activity")
    member_id: Mapped[int] = owner("member")
    # How many of their attempts use none up, being void or going on from another.
    given_back: Mapped[Zero]
    member: Mapped[Member] = relationship()
    activity: Mapped[Activity] = relationship()


class Extension(Table):
    """Other rules for one student or one group."""

    __tablename__ = "extension"
    id: Mapped[Id]
    course_id: Mapped[int] = owner("course")
    # None for extra time in every quiz of the course.
    activity_id: Mapped[int | None] = owner("activity")
    member_id: Mapped[int | None] = owner("member")
    group_id: Mapped[Blank]
    # Whether these are a person's own dates in the LMS, as of their last launch.
    is_from_lms: Mapped[Off]
    # As `Grant`.
    opens: Mapped[datetime | None]
    closes: Mapped[datetime | None]
    late_until: Mapped[datetime | None]
    closes_early: Mapped[Off]
    extra_minutes: Mapped[float] = mapped_column(insert_default=0)
    extra_percent: Mapped[float] = mapped_column(insert_default=0)
    extra_attempts: Mapped[Zero]

    @property
    def grant(self) -> Grant:
        own = Grantor.GROUP if self.group_id else Grantor.STUDENT
        given = (getattr(self, name) for name in Grant._fields[1:])
        return Grant(Grantor.LMS if self.is_from_lms else own, *given)


class Attempt(Table):
    """Made when it is opened. Its version, numbers and paper stay as they were dealt."""

    __tablename__ = "attempt"
    id: Mapped[Id]
    key: Mapped[Unguessable]
    activity_id: Mapped[int] = owner("activity")
    work_id: Mapped[int] = owner("work")
    number: Mapped[int]
    state: Mapped[State] = mapped_column(Word(State), index=True)
    version: Mapped[int]
    seed: Mapped[str]
    # As `Numbers` and `Paper`. One from revision 0001 has no paper until it is next needed.
    numbers: Mapped[Json]
    paper: Mapped[Json | None]
    began: Mapped[datetime]
    submitted: Mapped[datetime | None]
    # Whether the deadline submitted it.
    is_automatic: Mapped[Off]
    # As `Clock`.
    started: Mapped[datetime | None]
    until: Mapped[datetime | None]
    # The time that decides whether it is late: its last typing, until its student submits it.
    handed_in: Mapped[datetime | None]
    # As `AttemptRecord`.
    continues: Mapped[int | None]

    # Counts the sendings that it has taken, and names the last.
    revision: Mapped[Zero]
    page: Mapped[Blank]
    sequence: Mapped[Zero]
    has_typing: Mapped[Off]

    activity: Mapped[Activity] = relationship()
    work: Mapped[Work] = relationship()
    responses: Mapped[list["Response"]] = relationship(order_by="Response.id", passive_deletes=True)

    @property
    def clock(self) -> Clock:
        return Clock(self.started, self.until)

    @property
    def as_latest(self) -> Latest:
        return Latest(self.state, self.number, self.clock, self.is_automatic)


class ReadyDeal(Table):
    """A first attempt that was dealt before its student came. It can be deleted at any time."""

    __tablename__ = "ready_deal"
    __table_args__ = (UniqueConstraint("activity_id", "member_id"),)
    id: Mapped[Id]
    activity_id: Mapped[int] = owner("activity", index=False)
    member_id: Mapped[int] = owner("member")
    version: Mapped[int]
    seed: Mapped[str]
    # A `Deal`, as JSON. None if it failed.
    deal: Mapped[str | None]


class Response(Table):
    """What was typed for one question of one attempt."""

    __tablename__ = "response"
    __table_args__ = (UniqueConstraint("attempt_id", "question"),)
    id: Mapped[Id]
    attempt_id: Mapped[int] = owner("attempt", index=False)
    # The question's id, and its name and points as it was dealt.
    question: Mapped[str]
    name: Mapped[str]
    points: Mapped[float]
    # As `Asked`.
    asked: Mapped[str]
    follows: Mapped[list[Any]]
    # A text, or nested lists of them.
    typed: Mapped[Any] = mapped_column(JSON, nullable=False)
    # The attempt's, when this last changed.
    revision: Mapped[Zero]
    # Once it is submitted: equal for equal responses to the question as it was shown.
    likeness: Mapped[str | None] = mapped_column(index=True)


class Unsent(Table):
    """Typing that one page sent and an attempt did not take, for its student to read."""

    __tablename__ = "unsent"
    __table_args__ = (UniqueConstraint("attempt_id", "page"),)
    id: Mapped[Id]
    attempt_id: Mapped[int] = owner("attempt", index=False)
    page: Mapped[str]
    sequence: Mapped[int]
    # By question id.
    typed: Mapped[Json]
    reason: Mapped[Refusal] = mapped_column(Word(Refusal))
    received: Mapped[datetime]


class RegradeState(StrEnum):
    RUNNING = auto()
    READY = auto()
    APPLIED = auto()
    UNDONE = auto()
    DROPPED = auto()


class Regrade(Table):
    """Its markings count for as long as it is applied."""

    __tablename__ = "regrade"
    id: Mapped[Id]
    activity_id: Mapped[int] = owner("activity")
    version: Mapped[int]
    status: Mapped[RegradeState] = mapped_column(Word(RegradeState), index=True)
    never_lower: Mapped[Off]
    # Each is a `Ruling`.
    rulings: Mapped[list[Any]]
    # How many attempts it has to go through, how many it has, and the id of the last.
    total: Mapped[int]
    done: Mapped[Zero]
    reached: Mapped[Zero]


class Marking(Table):
    """One response under one version. It never changes."""

    __tablename__ = "marking"
    id: Mapped[Id]
    response_id: Mapped[int] = owner("response")
    regrade_id: Mapped[int | None] = owner("regrade")
    version: Mapped[int]
    points: Mapped[float]
    is_left_out: Mapped[Off]
    # For marks that *Never lower* kept in revision 0001. Since then, that follows from the regrade.
    is_protected: Mapped[Off]

    # As the library's `Marking`.
    share: Mapped[float | None]
    is_correct: Mapped[bool]
    cells: Mapped[list[Any]]
    feedback: Mapped[str | None]
    matched_case: Mapped[int | None]
    hint: Mapped[str | None]
    error: Mapped[str | None]


class Decision(Table):
    """A teacher's mark: for one response, or for all that have one likeness."""

    __tablename__ = "decision"
    __table_args__ = (UniqueConstraint("activity_id", "likeness"), UniqueConstraint("response_id"))
    id: Mapped[Id]
    activity_id: Mapped[int] = owner("activity")
    response_id: Mapped[int | None] = owner("response", index=False)
    likeness: Mapped[str | None]
    share: Mapped[float]
    comment: Mapped[str]
    # The groups of the assistant who made it for all equal responses, each of which has a copy.
    scope: Mapped[Blank]
    # The work of the one student whom it covered when it was made, if it was one.
    written_for: Mapped[int | None] = mapped_column(ForeignKey("work.id", ondelete="SET NULL"))

    def copy_for(self, response: int) -> "Decision":
        kept = ("activity_id", "share", "comment", "scope", "written_for")
        return Decision(response_id=response, **{name: getattr(self, name) for name in kept})


class Score(Table):
    """What the LMS was last told of a student. What it should hold is always worked out."""

    __tablename__ = "score"
    __table_args__ = (Index("ix_score_due", "due"),)
    work_id: Mapped[int] = mapped_column(
        ForeignKey("work.id", ondelete="CASCADE"), primary_key=True
    )
    # As `Told`.
    share: Mapped[float | None]
    comment: Mapped[Blank]
    must_send: Mapped[Off]
    is_doubted: Mapped[Off]
    due: Mapped[datetime | None]
    failure: Mapped[Blank]
    is_locked: Mapped[Off]
    differs: Mapped[Off]
    found: Mapped[float | None]
    overwrites: Mapped[Off]

    # The number of the last attempt that Canvas was told of as a submission.
    announced: Mapped[Zero]
    # The share and the attempt of a post that may or may not have arrived.
    offered: Mapped[float | None]
    offered_attempt: Mapped[Zero]

    # Counts the changes that may have moved the score, so that none is missed while it is sent.
    revision: Mapped[Zero]
    # Whether a student is waiting for it.
    is_live: Mapped[Off]
    tries: Mapped[Zero]
    first_try: Mapped[datetime | None]
    # Until then, someone is sending it.
    lease: Mapped[datetime | None]

    @property
    def told(self) -> Told:
        return Told(*(getattr(self, name) for name in Told._fields))


class MistakeSearch(Table):
    """What was found in one question's wrong responses."""

    __tablename__ = "mistake_search"
    __table_args__ = (UniqueConstraint("activity_id", "question"),)
    id: Mapped[Id]
    activity_id: Mapped[int] = owner("activity", index=False)
    question: Mapped[str]
    # Digests of the responses. While they differ, a search is to be made.
    wanted: Mapped[str]
    searched: Mapped[Blank]
    # A `Search`, whose formulas are in the variables of this version.
    version: Mapped[Zero]
    result: Mapped[Blank]


class Event(Table):
    """Who changed what, and when."""

    __tablename__ = "event"
    id: Mapped[Id]
    activity_id: Mapped[int] = owner("activity")
    # The student or the responses that it concerns. It is erased with them.
    work_id: Mapped[int | None] = owner("work", index=False)
    likeness: Mapped[str | None]
    author: Mapped[str]
    text: Mapped[str]
    created: Mapped[Now]
