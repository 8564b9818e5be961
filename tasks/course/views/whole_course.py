"""The *Course* page and its CSV: every activity by every student."""

import csv
import io
from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import select
from sqlalchemy.orm import Session

from grader.classroom.exports.sheets import inert
from tasks.course.activities import title_of
from tasks.course.copies import requests_to
from tasks.course.database import Database
from tasks.course.people import Group, group_names, groups_in, members_of, staff_of, teachers_names
from tasks.course.policy.gradebook import Delivery
from tasks.course.policy.people import Audience
from tasks.course.tables import Activity, Course, Member
from tasks.course.views.listing import Paging
from tasks.course.views.roll import Entry, covered, folded, is_in_figures, roll, standing_of

_TROUBLES = (Delivery.FAILED, Delivery.LOCKED, Delivery.DIFFERS, Delivery.UNSENT)


class Cell(NamedTuple):
    work: int | None = None
    share: float | None = None
    # In place of a share.
    words: str = "Not started"


class Column(NamedTuple):
    activity: Activity
    title: str
    # By the member's id.
    cells: dict[int, Cell]
    # How many attempts wait for a decision, and how many scores the gradebook may lack.
    waiting: int
    troubles: int


class Row(NamedTuple):
    member: Member
    standing: str
    cells: list[Cell]


class Request(NamedTuple):
    """Another course asks for this one's quizzes."""

    course: Course
    teachers: list[str]


class CourseView(NamedTuple):
    course: Course
    columns: list[Column]
    rows: list[Row]
    students: int
    page: int
    pages: int
    groups: list[Group]
    left_out: int
    teachers: list[str]
    requests: list[Request]


def course_view(
    database: Database, course_id: int, now: datetime, audience: Audience, page: int
) -> CourseView:
    in_any_group = audience._replace(group="")
    with database.reading() as db:
        course = db.get_one(Course, course_id)
        members = members_of(db, course_id)
        columns = _columns(db, course_id, now, in_any_group)
        groups = groups_in(db, course_id, members, audience.within)
        teachers = teachers_names(staff_of(db, course_id))
        requests = [
            Request(each, teachers_names(staff_of(db, each.id))) for each in requests_to(db, course)
        ]

    everyone = _rows(members, columns, in_any_group)
    rows = [row for row in everyone if is_in_figures(row.member, audience)]
    paging = Paging.of(len(rows), page)
    return CourseView(
        course=course,
        columns=[each._replace(cells={}) for each in columns],
        rows=rows[paging.shown],
        students=len(rows),
        page=paging.page,
        pages=paging.pages,
        groups=groups,
        left_out=sum(not row.member.is_in_class for row in everyone),
        teachers=teachers,
        requests=requests,
    )


def running_in(db: Session, course: int) -> list[Activity]:
    """Those that have a link and a quiz, the oldest first."""
    query = select(Activity).filter_by(course_id=course).order_by(Activity.id)
    found = db.scalars(query.where(Activity.version > 0, Activity.link_id.is_not(None)))
    return [each for each in found if not each.was_chosen_again]


def _columns(db: Session, course: int, now: datetime, audience: Audience) -> list[Column]:
    columns = []
    for activity in running_in(db, course):
        entries = covered(roll(db, activity, now), audience)
        marks = (mark for entry in entries for mark in entry.score.attempts)
        in_class = (entry for entry in entries if entry.member.is_in_class)
        column = Column(
            activity,
            title_of(db, activity),
            {entry.member.id: _cell(entry) for entry in entries if entry.has_opened},
            waiting=sum(mark.needs_review for mark in marks),
            troubles=sum(entry.delivery in _TROUBLES for entry in in_class),
        )
        columns.append(column)
    return columns


def _cell(entry: Entry) -> Cell:
    score = entry.score
    if score.counted:
        words = "In review"
    elif score.attempts:
        words = "Marking…"
    else:
        words = "Not submitted"
    return Cell(entry.work, score.share, words)


def _rows(members: Sequence[Member], columns: Sequence[Column], audience: Audience) -> list[Row]:
    """The class, and anybody else who has opened something."""
    rows = []
    for member in sorted(members, key=lambda each: folded(each.label)):
        cells = [column.cells.get(member.id, Cell()) for column in columns]
        is_listed = member.is_in_class or any(cell.work for cell in cells)
        if is_listed and audience.covers(member.groups, member.is_in_class):
            rows.append(Row(member, standing_of(member), cells))
    return rows


def as_csv(database: Database, course: int, now: datetime, audience: Audience) -> bytes:
    """Each score is a percentage."""
    with database.reading() as db:
        members = members_of(db, course)
        columns = _columns(db, course, now, audience)
        names = group_names(db, course, {group for each in members for group in each.groups})

    text = io.StringIO()
    writer = csv.writer(text)
    titles = (inert(f"{column.title} (%)") for column in columns)
    writer.writerow(["id", "name", "email", "groups", "left out as", *titles])
    for member, standing, cells in _rows(members, columns, audience):
        groups = "; ".join(names[group] for group in member.groups)
        about = (member.lms_id, member.name, member.email, groups, standing)
        writer.writerow([*map(inert, about), *map(_field, cells)])
    return text.getvalue().encode("utf-8-sig", errors="replace")


def _field(cell: Cell) -> str:
    if cell.share is not None:
        return f"{round(100 * cell.share, 2):g}"
    return cell.words
