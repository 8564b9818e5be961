"""`grader try`: the pages of one quiz on loopback, with no LMS, and nothing kept."""

import logging
import tempfile
import threading
import time
from dataclasses import asdict
from pathlib import Path

from grader.classroom.quizzes.bundles import source_at
from grader.errors import FileError
from tasks.cli.output import say
from tasks.course import made_up, preparing, publishing
from tasks.course.columns import right_now
from tasks.course.database import CourseError
from tasks.course.maths import OverrunError
from tasks.course.opening import start_afresh
from tasks.course.policy.people import Role
from tasks.course.policy.rules import Rules
from tasks.course.preparing import Prepared
from tasks.course.tables import Activity, Course, Member
from tasks.service.pages.sessions import TRIAL_LINK, Identity
from tasks.service.pages.site import TEACHING_SECONDS, Site
from tasks.service.server import run_service
from tasks.settings import load_settings
from tasks.workers.helpers import Helpers

_DRAWS = 20
_LOOK_SECONDS = 1


def try_quiz(path: Path, port: int, class_size: int = 0) -> None:
    source = _source(path)
    prepared = _prepared(path, source)

    def set_up(site: Site) -> None:
        with site.database.writing() as db:
            activity = Activity(course=Course(lms_id="trial"), link_id="trial")
            db.add(activity)
            db.flush()
            members = {
                role: Member(course_id=activity.course_id, lms_id=name.lower(), name=name)
                for role, name in ((Role.TEACHER, "Teacher"), (Role.STUDENT, "Student"))
            }
            members[Role.TEACHER].assumed_role = Role.TEACHER
            db.add_all(members.values())

        _publish(site, activity.id, prepared)
        maths = site.for_students.within(TEACHING_SECONDS)
        for number in range(1, class_size + 1):
            made_up.add_student(site.database, maths, activity, number, right_now())

        for role, member in members.items():
            print(f"{member.name}: {_link(site, member, activity, role)}", flush=True)
        logging.disable(logging.INFO)
        threading.Thread(target=_watch, args=(site, activity.id, path, source), daemon=True).start()

    with tempfile.TemporaryDirectory(prefix="grader-try-") as folder:
        run_service("127.0.0.1", port, Path(folder), set_up)


def _publish(site: Site, activity_id: int, prepared: Prepared) -> None:
    """The file's rules alone hold, so that taking a key out of it takes the rule away."""
    with site.database.writing() as db:
        revision = db.get_one(Activity, activity_id).draft_revision
        keys = asdict(Rules()) | dict(prepared.rule_keys)
        publishing.publish_draft(
            db, activity_id, revision, prepared.content, keys, "Teacher", right_now()
        )


def _watch(site: Site, activity_id: int, path: Path, source: str) -> None:
    """Publishes the file again whenever it, or one of its figures, changes."""
    while True:
        time.sleep(_LOOK_SECONDS)
        try:
            latest = _source(path)
        except (FileError, OSError):
            continue  # An editor may be in the middle of saving it.
        if latest == source or not latest.strip():
            continue
        source = latest
        try:
            _publish(site, activity_id, _prepared(path, source))
            start_afresh(site.database, site.for_teachers.within(TEACHING_SECONDS), activity_id)
            say(f"{path} changed. Reload the page to see it.")
        except (FileError, CourseError) as error:
            say(f"{error} The pages keep the quiz as it was.")


def _source(path: Path) -> str:
    return source_at(path, load_settings().limits.request_bytes).replace("\r\n", "\n")


def _link(site: Site, member: Member, activity: Activity, role: Role) -> str:
    identity = Identity(member.key, activity.key, role is Role.TEACHER)
    return f"{site.sessions.home(identity)}enter?link={site.sessions.token(identity, TRIAL_LINK)}"


def _prepared(path: Path, source: str) -> Prepared:
    """An author may try a quiz that still has errors, so long as it can be dealt and marked."""
    helpers = Helpers(1)
    try:
        prepared = helpers.within(TEACHING_SECONDS)(preparing.for_a_trial, source, _DRAWS)
    except OverrunError:
        raise FileError(f"{path}: checking it took too long, and was stopped.") from None
    finally:
        helpers.stop()
    for finding in prepared.findings:
        if finding.is_fatal:
            raise FileError(f"{path}: {finding.message}")
    if prepared.has_errors:
        say(f"{path} has errors, which would stop it from being published. See `grader check`.")
    return prepared
