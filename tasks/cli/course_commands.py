"""The commands that look after LMS registrations and the course's record."""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from tasks.errors import CannotRunError

if TYPE_CHECKING:
    from tasks.course.database import Database

lti = typer.Typer(
    no_args_is_help=True, rich_markup_mode=None, help="Connect an LMS through LTI 1.3."
)
record = typer.Typer(rich_markup_mode=None)

DataDir = Annotated[Path, Option(help="The service's, unless GRADER_DATABASE_URL is set.")]
DATA = Path("grader-data")


class Kind(StrEnum):
    moodle = "moodle"
    canvas = "canvas"


class ChosenRole(StrEnum):
    teacher = "teacher"
    assistant = "assistant"
    student = "student"
    lms = "lms"


def _database(data: Path, may_be_new: bool = False) -> "Database":
    from tasks.course.database import SQLITE_NAME, database_url, open_database
    from tasks.settings import load_settings

    if not (may_be_new or load_settings().database_url or (data / SQLITE_NAME).exists()):
        raise CannotRunError(f"{data} has no database. Give the service's --data-dir.")
    return open_database(database_url(load_settings(), data))


def _public_url() -> str:
    from tasks.settings import load_settings

    if not (url := load_settings().public_url):
        raise CannotRunError("Set GRADER_PUBLIC_URL to the address at which browsers reach this.")
    return url


def _secure(url: str) -> str:
    from tasks.outbound import is_secure

    if not is_secure(url):
        raise CannotRunError(f"{url} must start with https://, or be http:// on loopback.")
    return url


@lti.command()
def invite(lms_url: str, data_dir: DataDir = DATA) -> None:
    """Print an address for the LMS's dynamic registration. It works once, within a day."""
    from tasks.lti import registration

    public_url = _public_url()
    lms_url = _secure(lms_url)
    token = registration.invite(_database(data_dir, may_be_new=True), lms_url)
    print(f"{public_url}/lti/register?invite={token}")


@lti.command()
def add(
    lms_url: str,
    kind: Annotated[Kind, Option()],
    client_id: Annotated[str, Option()],
    auth_url: Annotated[str, Option()],
    token_url: Annotated[str, Option()],
    jwks_url: Annotated[str, Option()],
    issuer: Annotated[str, Option(help="[default: LMS_URL]")] = "",
    audience: Annotated[str, Option(help="[default: the token URL]")] = "",
    data_dir: DataDir = DATA,
) -> None:
    """Register an LMS by hand, and print what to enter there."""
    from tasks.lti import registration

    public_url = _public_url()
    lms_url = _secure(lms_url).rstrip("/")
    urls = {
        "auth_url": _secure(auth_url),
        "token_url": _secure(token_url),
        "jwks_url": _secure(jwks_url),
    }
    names = {"issuer": issuer or lms_url, "client_id": client_id, "audience": audience}
    database = _database(data_dir, may_be_new=True)
    registration.register(database, kind=kind.value, url=lms_url, **urls, **names)
    print(f"Login URL: {public_url}/lti/login")
    print(f"Tool, redirect and content selection URL: {public_url}/lti/launch")
    print(f"Public keys: {public_url}/.well-known/jwks.json")
    _print_needs(kind)


def _print_needs(kind: Kind) -> None:
    from tasks.lti.registration import SCOPES
    from tasks.lti.variables import ASKED_FOR

    print("Scopes:", *SCOPES, sep="\n  ")
    print("Custom parameters:")
    for name, variable in ASKED_FOR[kind].items():
        print(f"  {name}={variable}")


@lti.command()
def needs(kind: Kind) -> None:
    """Print the scopes and custom parameters that a registration should have."""
    _print_needs(kind)


@lti.command("list")
def list_registrations(data_dir: DataDir = DATA) -> None:
    """List each LMS and its courses, with their numbers."""
    from sqlalchemy import select

    from tasks.course.tables import Course, Registration

    with _database(data_dir).reading() as db:
        for lms in db.scalars(select(Registration).order_by(Registration.id)):
            state = ", removed" if lms.is_removed else ""
            print(f"{lms.id}: {lms.url} ({lms.kind}, client id {lms.client_id!r}{state})")
            for course in db.scalars(select(Course).filter_by(registration_id=lms.id)):
                term = f", archived {course.archived:%Y-%m-%d}" if course.archived else ""
                print(f"  course {course.id}: {course.title!r}{term}")


@lti.command()
def role(
    person: Annotated[str, Argument(help="An email, or the LMS's user id.")],
    role: Annotated[ChosenRole, Argument(help="`lms` leaves it to the LMS again.")],
    course: Annotated[int, Option(help="Its number in `list`.")],
    data_dir: DataDir = DATA,
) -> None:
    """Set somebody's role in a course, as its teachers can under People."""
    from tasks.course import upkeep
    from tasks.course.policy.people import Role
    from tasks.course.tables import Member

    database = _database(data_dir)
    [(found, _)] = upkeep.find_student(database, person, course)
    with database.writing() as db:
        member = db.get_one(Member, found.id)
        member.chosen_role = None if role is ChosenRole.lms else Role(role)
    print(f"{member.label!r} is now a course {member.role}.")


@lti.command()
def remove(number: Annotated[int, Argument(help="From `list`.")], data_dir: DataDir = DATA) -> None:
    """Refuse an LMS's launches and sessions from now on. Its courses are kept."""
    from tasks.course.tables import Registration

    with _database(data_dir).writing() as db:
        if (lms := db.get(Registration, number)) is None:
            raise CannotRunError(f"There is no LMS {number}. See `grader lti list`.")
        lms.is_removed = True
    print(f"Removed {lms.url}.")


@lti.command()
def rotate(data_dir: DataDir = DATA) -> None:
    """Sign with a new key. The last one stays published until the next rotation."""
    from tasks.lti import keys

    keys.rotate(_database(data_dir))
    print("A new key is in use.")


@record.command()
def backup(file: Path, data_dir: DataDir = DATA) -> None:
    """Copy the database, even while the service runs.

    \b
    Example:
      grader backup monday.backup --data-dir /var/lib/grader
    """
    from tasks.course.upkeep import back_up

    back_up(_database(data_dir), file)
    print(f"Wrote {file}.")


@record.command()
def export(
    file: Path,
    student: Annotated[str, Option(help="An email, or the LMS's user id.")],
    course: Annotated[int | None, Option(help="Its number in `grader lti list`.")] = None,
    data_dir: DataDir = DATA,
) -> None:
    """Write all that is held on one student, as JSON.

    \b
    Example:
      grader export ada.json --student ada@example.org
    """
    from tasks.course.held_data import write_held_data
    from tasks.course.upkeep import find_student

    database = _database(data_dir)
    members = [member.id for member, _ in find_student(database, student, course)]
    write_held_data(database, members, file)
    print(f"Wrote {file}.")


@record.command()
def erase(
    student: Annotated[str | None, Option(help="An email, or the LMS's user id.")] = None,
    course: Annotated[int | None, Option(help="Its number in `grader lti list`.")] = None,
    yes: Annotated[bool, Option("--yes", help="Do not ask.")] = False,
    data_dir: DataDir = DATA,
) -> None:
    """Erase a student, everywhere or in one course, or a whole course.

    \b
    Example:
      grader erase --student ada@example.org
    """
    from tasks.course import upkeep
    from tasks.course.columns import right_now
    from tasks.course.tables import Course
    from tasks.workers.scrubbing import scrub_redis

    database = _database(data_dir)
    if student is not None:
        found = upkeep.find_student(database, student, course)
        what = ", ".join(f"{member.label!r} in {each.title!r}" for member, each in found)
        members = [member.id for member, _ in found]
    else:
        with database.reading() as db:
            whole = None if course is None else db.get(Course, course)
        if whole is None:
            raise CannotRunError("Give --student, or a --course from `grader lti list`.")
        what = f"the course {whole.title!r}"

    if not yes:
        typer.confirm(f"Erase {what}, for good?", abort=True)

    try:
        if student is not None:
            upkeep.erase_members(database, members, right_now())
        elif course is not None:
            upkeep.erase_course(database, course)
    finally:
        scrub_redis(data_dir)
    print(f"Erased {what}.")
