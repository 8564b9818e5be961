"""`grader try`: the pages of one quiz on loopback, with no LMS, and nothing kept."""

import logging
import tempfile
from pathlib import Path

from grader.classroom.quizzes.bundles import source_at
from grader.errors import FileError
from tasks.cli.output import say
from tasks.course import preparing, publishing
from tasks.course.columns import right_now
from tasks.course.maths import OverrunError
from tasks.course.policy.access import Role
from tasks.course.preparing import Prepared
from tasks.course.tables import Activity, Course, Member
from tasks.service.pages.site import TEACHING_SECONDS, Site
from tasks.service.server import run_service
from tasks.settings import load_settings
from tasks.workers.helpers import Helpers

_DRAWS = 20


def try_quiz(path: Path, port: int) -> None:
    prepared = _prepared(path)

    def set_up(site: Site) -> None:
        with site.database.writing() as db:
            db.add(activity := Activity(course=Course(lms_id="trial"), link_id="trial"))
            db.flush()
            what = (prepared.content, prepared.rule_keys)
            publishing.publish_draft(db, activity.id, 0, *what, "Teacher", right_now())
            members = {
                role: Member(course_id=activity.course_id, lms_id=name.lower(), name=name)
                for role, name in ((Role.TEACHER, "Teacher"), (Role.STUDENT, "Student"))
            }
            db.add_all(members.values())
        for role, member in members.items():
            print(f"{member.name}: {site.address(member, activity, role)}", flush=True)
        logging.disable(logging.INFO)

    with tempfile.TemporaryDirectory(prefix="grader-try-") as folder:
        run_service("127.0.0.1", port, Path(folder), set_up)


def _prepared(path: Path) -> Prepared:
    """An author may try a quiz that still has errors, so long as it can be dealt and marked."""
    source = source_at(path, load_settings().limits.request_bytes).replace("\r\n", "\n")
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
