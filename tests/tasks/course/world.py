"""A real record, queue and gradebook, with a clock and loops that a test turns by hand."""

import json
import shutil
import tempfile
from datetime import UTC, datetime
from pathlib import Path

from sqlalchemy import select

from tasks.course import preparing, publishing, upkeep
from tasks.course.activities import locked
from tasks.course.database import open_database, sqlite_in
from tasks.course.tables import Activity, Course, Member, Registration, Work
from tasks.lti.keys import signing_keys
from tasks.queue.dispatch import Dispatcher
from tasks.settings import Settings
from tasks.workers.course_marking import AttemptMarker, Regrader
from tests.rig import Receiver


class Gradebook(Receiver):
    """It can be down, or can store a score and then report a failure."""

    def __init__(self):
        super().__init__(self.respond)
        self.shares, self.fault = {}, None

    def respond(self, path, headers, body):
        if path == "/token":
            return 200, {}, b'{"access_token": "token", "expires_in": 3600}'
        if self.fault != "down":
            score = json.loads(body)
            is_given = score["gradingProgress"] == "FullyGraded"
            share = round(score["scoreGiven"] / score["scoreMaximum"], 4) if is_given else None
            self.shares[score["userId"]] = share
        return 503 if self.fault else 200, {}, b""


def write_empty_course(folder, lms):
    database = open_database(sqlite_in(folder))
    urls = dict.fromkeys(("url", "issuer", "auth_url", "jwks_url"), lms.url)
    registration = Registration(
        kind="canvas", client_id="tool", token_url=f"{lms.url}/token", **urls
    )
    with database.writing() as db:
        course = Course(registration=registration, lms_id="course")
        db.add(Activity(id=1, course=course, link_id="link", line_item=f"{lms.url}/item"))
    signing_keys(database)
    database.engine.dispose()


class World:
    activity = 1
    settings = Settings(delivery_hours=10**6)

    def __init__(self, rig, lms, empty_course):
        self.rig, self.lms = rig, lms
        lms.shares, lms.fault = {}, None
        self._temporary = tempfile.TemporaryDirectory(
            dir="/dev/shm" if Path("/dev/shm").is_dir() else None
        )
        self.data = Path(self._temporary.name) / "data"
        self.backup = self.data.with_name("backup")
        shutil.copytree(empty_course, self.data)
        self.dispatcher = Dispatcher.to(rig.url, self.settings)
        self.now = datetime(2027, 3, 1, tzinfo=UTC)
        self.start()

    def start(self):
        self.database = open_database(sqlite_in(self.data))
        self.marker = AttemptMarker(self.database, self.dispatcher, self.maths)
        self.regrader = Regrader(self.database, self.dispatcher, self.maths)

    def stop(self):
        self.database.engine.dispose()

    def close(self):
        self.stop()
        self._temporary.cleanup()

    def maths(self, work, *arguments):
        assert self.database.engine.pool.checkedout() == 0, "Promise 10: maths in a transaction"
        return work(*arguments)

    def view(self, work, *arguments):
        return self.maths(work, self.database, self.activity, *arguments)

    def try_to_publish(self, source):
        with self.database.writing() as db:
            activity = locked(db, self.activity)
            publishing.replace_draft(activity, source, activity.draft_revision, "T")
            revision = activity.draft_revision
        prepared = self.view(preparing.prepare, source, ())
        if prepared.content:
            with self.database.writing() as db:
                what = (revision, prepared.content, prepared.rule_keys)
                publishing.publish_draft(db, self.activity, *what, "T", self.now)
        return bool(prepared.content)

    def enrol(self, name):
        with self.database.writing() as db:
            db.add(Member(course_id=1, lms_id=name, name=name))

    def member(self, name):
        with self.database.reading() as db:
            return db.scalars(select(Member).filter_by(lms_id=name)).one()

    def work_of(self, name):
        with self.database.reading() as db:
            return db.scalar(select(Work.id).join(Member).where(Member.lms_id == name))

    def stored_activity(self):
        with self.database.reading() as db:
            return db.get_one(Activity, self.activity)

    def back_up(self):
        self.backup.unlink(missing_ok=True)
        upkeep.back_up(self.database, self.backup)

    def restore(self):
        self.stop()
        for path in self.data.iterdir():
            path.unlink()
        shutil.copyfile(self.backup, sqlite_in(self.data).database)
        self.start()
