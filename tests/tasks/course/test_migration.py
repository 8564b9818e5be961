"""A course that the release with revision 0001 wrote: see tests/data/revision-0001/write.py."""

import csv
import io
import json
import sqlite3
from contextlib import ExitStack, closing

import psycopg
import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import inspect, make_url, select, text

from tasks.course import attempts, gradebook, regrades, upkeep
from tasks.course.columns import Table, right_now
from tasks.course.database import Database, open_database, sqlite_in
from tasks.course.opening import open_attempt
from tasks.course.policy.saving import Sending
from tasks.course.tables import Activity, Decision, Event, Member, RegradeState, Version
from tasks.course.views import export, overview, regrading, work
from tasks.course.views.listing import Listing
from tasks.errors import CannotRunError
from tests.conftest import missing
from tests.rig import ROOT, Postgres

DATA = ROOT / "tests/data/revision-0001"


def in_process(work, *arguments):
    return work(*arguments)


@pytest.fixture(scope="module")
def postgres():
    if Postgres.programs is None:
        missing("PostgreSQL's server")
    with Postgres() as server:
        yield server


@pytest.fixture(params=["sqlite", "postgresql"])
def released(request, tmp_path):
    """Its address, and what that release's class pages gave."""
    dump = (DATA / f"{request.param}.sql").read_text()
    if request.param == "sqlite":
        url = sqlite_in(tmp_path)
        with closing(sqlite3.connect(url.database)) as connection:
            connection.executescript(dump)
    else:
        server = request.getfixturevalue("postgres")
        with psycopg.connect(server.url) as connection:
            connection.execute("DROP SCHEMA public CASCADE; CREATE SCHEMA public;" + dump)
        url = make_url(server.url).set(drivername="postgresql+psycopg")
    return url, json.loads((DATA / f"{request.param}.json").read_text())


class Course:
    def __init__(self, database):
        self.database = database
        with database.reading() as db:
            self.activities = {each.link_id: each.id for each in db.scalars(select(Activity))}
            self.members = {each.lms_id: each for each in db.scalars(select(Member))}

    def rows(self, link):
        return rows_of(export.as_csv(self.database, self.activities[link], right_now()).decode())

    def overview(self, link):
        return overview.overview(self.database, self.activities[link], right_now(), Listing())

    def regrade(self, link):
        return regrading.regrade_view(self.database, self.activities[link])

    def quiz(self, link, user):
        activity, member = self.activities[link], self.members[user]
        attempt = open_attempt(self.database, in_process, activity, member, right_now())
        return attempt, work.view_of(self.database, activity, work.Wanted(member.id), right_now())


@pytest.fixture
def course(released):
    with ExitStack() as stack:
        database = open_database(released[0])
        stack.callback(database.engine.dispose)
        yield Course(database)


def rows_of(sheet):
    return list(csv.DictReader(io.StringIO(sheet.removeprefix("\ufeff"))))


def without(rows, *columns):
    return [{name: row[name] for name in row if name not in columns} for row in rows]


def test_the_migrations_make_the_tables(course):
    with course.database.engine.connect() as connection:
        assert not compare_metadata(MigrationContext.configure(connection), Table.metadata)


@pytest.mark.parametrize("link", ["numbers", "held"])
def test_the_class_csv_is_as_it_was(course, released, link):
    assert course.rows(link) == rows_of(released[1]["csv"][link])


def test_nothing_is_sent_and_other_scores_are_listed(course, released):
    assert gradebook.due(course.database, right_now(), 100) == {}
    before = rows_of(released[1]["csv"]["best"])
    assert without(course.rows("best"), "counts", "delivery") == without(
        before, "counts", "delivery"
    )
    rows = {row.name.split()[0]: row for row in course.overview("best").listed.rows}
    found = {name: (row.share, row.told.share, row.delivery) for name, row in rows.items()}
    assert found == {
        "gil": (0.5, 0, "unsent"),
        "hal": (None, 0.75, "unsent"),
        "ida": (0.25, 0.25, "delivered"),
    }
    with course.database.writing() as db:
        gradebook.send_again(db, course.activities["best"], False, "Teacher", right_now())
    postings = gradebook.take(course.database, [row.work for row in rows.values()], right_now())
    assert [(each.user, each.share) for each in postings] == [("gil", 0.5), ("hal", None)]


def test_comments_in_the_gradebook_need_no_sending_again(course):
    with course.database.writing() as db:
        gradebook.touch(db, right_now(), gradebook.in_activity(course.activities["numbers"]))
    works = [row.work for row in course.overview("numbers").listed.rows]
    assert len(works) == 7 and gradebook.take(course.database, works, right_now()) == []


def test_the_regrade_can_still_be_undone(course, released):
    view = course.regrade("numbers")
    assert (view.outdated, view.applied.status) == (0, RegradeState.APPLIED)
    with course.database.writing() as db:
        regrades.undo(db, course.activities["numbers"], view.applied.id, "Teacher", right_now())
    assert course.rows("numbers") == rows_of(released[1]["undone"])


def test_drafts_numbers_and_rules_are_kept(course, released):
    attempt, view = course.quiz("numbers", "ed")
    cells = [question.cells[0].text for question in view.paper.problems[0].questions]
    assert cells == ["half typed", "2x"]
    assert (view.rules.attempts, view.rules.submits_at_close) == (3, False)
    sending = Sending("page", 0, view.hidden["revision"], right_now(), is_submission=True)
    with course.database.writing() as db:
        assert attempts.receive(db, attempt, {"cell.0.0": "1"}, sending).refusal is None

    _, view = course.quiz("numbers", "ben")
    number = rows_of(released[1]["csv"]["numbers"])[2]["Variable a"]
    assert view.number == 2 and number in view.paper.problems[0].questions[0].text
    assert course.quiz("numbers", "flo")[1].number == 1


def test_questions_that_had_moved_keep_their_work(course):
    kim, lee = course.rows("moved")
    assert (kim["points"], kim["Response Q1"], kim["Response Q2"]) == ("3.0", "2", "3")
    assert (lee["points"], lee["Response Q1"], lee["Response Q2"]) == ("1.0", "2", "0")
    assert course.regrade("moved").outdated == 0


def test_a_decision_that_a_regrade_dropped_stands_again(course):
    [row] = course.overview("dropped").listed.rows
    assert (row.points, row.delivery) == (3, "delivered")


def test_history_and_versions_are_kept_until_their_student_is_erased(course):
    def said():
        with course.database.reading() as db:
            texts = (db.scalars(select(each)).all() for each in (Event.text, Decision.comment))
            return " ".join(word for each in texts for word in each)

    with course.database.reading() as db:
        assert len(db.scalars(select(Version)).all()) == 9
    assert all(words in said() for words in ("Saved version 2", "Ida, see me", "Hal, see me"))
    erased = [course.members[user].id for user in ("ida", "hal")]
    upkeep.erase_members(course.database, erased, right_now())
    assert "see me" not in said() and "Nearly." in said()


def test_an_attempt_that_stopped_all_marking_is_ready_to_mark(course):
    [row] = course.rows("unmarked")
    assert row["Response Q1"] == '["2x\ufffd","y"]'


def test_a_failed_migration_leaves_the_database_as_it_was(released):
    old = Database(released[0])

    def everything():
        with old.engine.connect() as connection:
            names = inspect(connection).get_table_names()
            return {n: connection.execute(text(f'SELECT * FROM "{n}"')).all() for n in names}

    with old.writing() as db:
        last = "(SELECT max(activity_id) FROM version)"
        db.execute(text(f"UPDATE version SET source = 'not a quiz' WHERE activity_id = {last}"))
    before = everything()
    with pytest.raises(CannotRunError, match="was not upgraded"):
        open_database(released[0])
    assert everything() == before and "person" in before
    old.engine.dispose()
