"""The tables. A change here needs a migration. Times are seconds since 1970."""

import secrets
import time
from typing import Annotated, Any, ClassVar

from sqlalchemy import JSON, Double, ForeignKey, Text, UniqueConstraint
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column, relationship

from grader.syntax.jsonio import Json

Id = Annotated[int, mapped_column(primary_key=True)]
Now = Annotated[float, mapped_column(insert_default=time.time)]
Blank = Annotated[str, mapped_column(insert_default="")]
Zero = Annotated[int, mapped_column(insert_default=0)]
Off = Annotated[bool, mapped_column(insert_default=False)]
Unguessable = Annotated[
    str, mapped_column(insert_default=lambda: secrets.token_hex(16), unique=True)
]


def owner(table: str) -> Mapped[int]:
    return mapped_column(ForeignKey(f"{table}.id", ondelete="CASCADE"), index=True)


class Table(DeclarativeBase):
    type_annotation_map: ClassVar[dict[Any, Any]] = {
        Json: JSON(none_as_null=True),
        str: Text,
        float: Double,
    }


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


class Person(Table):
    __tablename__ = "person"
    __table_args__ = (UniqueConstraint("course_id", "lms_id"),)
    id: Mapped[Id]
    # Names them in a session. An id could be used again after an erasure.
    key: Mapped[Unguessable]
    course_id: Mapped[int] = owner("course")
    lms_id: Mapped[str]
    name: Mapped[Blank]
    email: Mapped[Blank]
    has_taught: Mapped[Off]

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
    # The newest version's number, or 0.
    version: Mapped[Zero]
    line_item: Mapped[Blank]
    line_items: Mapped[Blank]
    course: Mapped[Course] = relationship()


class Version(Table):
    __tablename__ = "version"
    activity_id: Mapped[int] = mapped_column(
        ForeignKey("activity.id", ondelete="CASCADE"), primary_key=True
    )
    number: Mapped[int] = mapped_column(primary_key=True)
    # The quiz file.
    source: Mapped[str]
    author: Mapped[str]
    created: Mapped[Now]


class Work(Table):
    """One student's work on one activity, and the score that the LMS should have for it."""

    __tablename__ = "work"
    __table_args__ = (UniqueConstraint("activity_id", "person_id"),)
    id: Mapped[Id]
    activity_id: Mapped[int] = owner("activity")
    person_id: Mapped[int] = owner("person")
    attempts: Mapped[Zero]
    # These three belong to the next attempt.
    numbers: Mapped[Json | None]
    draft: Mapped[Json | None]
    seen_version: Mapped[Zero]
    # The number of the attempt that counts, or 0.
    counted: Mapped[Zero]
    # From 0 to 1.
    score: Mapped[float | None]
    comment: Mapped[Blank]
    # "", "pending", "delivered" or "failed", with the reason.
    delivery: Mapped[Blank]
    delivery_detail: Mapped[Blank]
    delivery_tries: Mapped[Zero]
    delivery_started: Mapped[float | None]
    delivery_due: Mapped[float | None] = mapped_column(index=True)
    # Until then, someone is sending a score.
    delivery_lease: Mapped[float] = mapped_column(insert_default=0)
    person: Mapped[Person] = relationship()
    activity: Mapped[Activity] = relationship()


class Attempt(Table):
    __tablename__ = "attempt"
    __table_args__ = (UniqueConstraint("work_id", "number"),)
    id: Mapped[Id]
    key: Mapped[Unguessable]
    activity_id: Mapped[int] = owner("activity")
    work_id: Mapped[int] = owner("work")
    number: Mapped[int]
    created: Mapped[Now]
    numbers: Mapped[Json]
    # By question, for each that the student was given.
    responses: Mapped[Json]
    # The version that marked it.
    version: Mapped[int]
    is_marked: Mapped[Off] = mapped_column(index=True)
    # By question, before any decision.
    replies: Mapped[Json | None]
    # With decisions. None while a question waits for one.
    points: Mapped[float | None]
    out_of: Mapped[float] = mapped_column(insert_default=0)
    is_regraded: Mapped[Off]


class Decision(Table):
    """A teacher's mark for one question: of one attempt, or of all that gave one response."""

    __tablename__ = "decision"
    __table_args__ = (UniqueConstraint("activity_id", "question", "subject"),)
    id: Mapped[Id]
    activity_id: Mapped[int] = owner("activity")
    # Set for an override, so that it is erased with its student.
    work_id: Mapped[int | None] = mapped_column(ForeignKey("work.id", ondelete="CASCADE"))
    question: Mapped[str]
    # An attempt's key, or a response's digest.
    subject: Mapped[str]
    share: Mapped[float]
    comment: Mapped[str]


class Regrade(Table):
    __tablename__ = "regrade"
    id: Mapped[Id]
    activity_id: Mapped[int] = owner("activity")
    version: Mapped[int]
    # "running", "ready", "applied", "undone" or "dropped".
    status: Mapped[str] = mapped_column(index=True)
    total: Mapped[int]


class Regraded(Table):
    """What a regrade makes of one attempt, and what undoing it puts back."""

    __tablename__ = "regraded"
    regrade_id: Mapped[int] = mapped_column(
        ForeignKey("regrade.id", ondelete="CASCADE"), primary_key=True
    )
    attempt_id: Mapped[int] = mapped_column(
        ForeignKey("attempt.id", ondelete="CASCADE"), primary_key=True, index=True
    )
    replies: Mapped[Json]
    points: Mapped[float | None]
    out_of: Mapped[float]
    # The cells that turn, in words.
    turned: Mapped[str]
    earlier: Mapped[Json | None]


class Event(Table):
    """Who changed what, and when."""

    __tablename__ = "event"
    id: Mapped[Id]
    activity_id: Mapped[int] = owner("activity")
    # The student whom it concerns, if it is one.
    work_id: Mapped[int | None] = mapped_column(ForeignKey("work.id", ondelete="CASCADE"))
    author: Mapped[str]
    text: Mapped[str]
    created: Mapped[Now]
    work: Mapped[Work | None] = relationship()
