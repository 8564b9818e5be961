"""`grader try`: the pages of one quiz on loopback, with no LMS, and nothing kept."""

import logging
import tempfile
from pathlib import Path

from grader.classroom.decoding import read_file
from grader.errors import FileError
from tasks.course.activities import save_version
from tasks.course.tables import Activity, Course, Person
from tasks.service.pages.editor import findings_in
from tasks.service.pages.site import Site
from tasks.service.server import run_service
from tasks.settings import load_settings


def try_quiz(path: Path, port: int) -> None:
    source = read_file(path, load_settings().limits.request_bytes).text.replace("\r\n", "\n")
    for finding in findings_in(source, 20):
        if finding.is_fatal:
            raise FileError(f"{path}: {finding.message}")

    def set_up(site: Site) -> None:
        with site.database.writing() as db:
            db.add(activity := Activity(course=Course(lms_id="trial"), link_id="trial", version=0))
            db.flush()
            save_version(db, activity, source, 0, "Teacher")
            roles = ("Teacher", "Student")
            people = [Person(course_id=activity.course_id, lms_id=r.lower(), name=r) for r in roles]
            db.add_all(people)
        for person in people:
            address = site.address(person, activity, person.name == "Teacher")
            print(f"{person.name}: {address}", flush=True)
        logging.disable(logging.INFO)

    with tempfile.TemporaryDirectory(prefix="grader-try-") as folder:
        run_service("127.0.0.1", port, Path(folder), set_up)
