"""Checking a quiz file, and making it ready to publish. That is work for a helper process."""

from collections.abc import Collection, Mapping
from contextlib import suppress
from functools import lru_cache
from typing import Any, NamedTuple

from sqlalchemy import select

from grader.classroom.quizzes.answers import compiled, covers
from grader.classroom.quizzes.check import MOST_DRAWS, check
from grader.classroom.quizzes.documents import Document
from grader.classroom.quizzes.draws import draw
from grader.classroom.quizzes.findings import Finding, Severity
from grader.classroom.quizzes.identities import Doubt, give_ids, known_in
from grader.classroom.quizzes.quiz import RIGHT_ANSWER, Quiz
from grader.classroom.regrade.edits import with_id
from grader.errors import FileError, GraderError
from grader.question.compiler import Case
from grader.syntax.jsonio import Json
from tasks.course.database import CourseError, Database
from tasks.course.publishing import Content
from tasks.course.tables import Activity, Attempt
from tasks.course.versions import Versions, dealt, parsed
from tasks.settings import load_settings

# Enough to tell a case that is broken in every draw.
_DRAWS_FOR_A_CASE = 20


class Prepared(NamedTuple):
    findings: list[Finding]
    # None if it has an error, or says what the published version does.
    content: Content | None = None
    rule_keys: Mapping[str, Any] = {}
    doubts: Collection[Doubt] = ()

    @property
    def has_errors(self) -> bool:
        return any(finding.severity is Severity.ERROR for finding in self.findings)


def findings_in(source: str, most_draws: int = MOST_DRAWS) -> list[Finding]:
    try:
        quiz = parsed(source)
        if any(RIGHT_ANSWER in question.uses for question in quiz.questions):
            raise FileError("`right_answer` comes from an export, and there is none here.")
    except FileError as error:
        return [Finding(Severity.ERROR, str(error), is_fatal=True)]
    findings = check(quiz, load_settings().limits, most_draws)
    try:
        dealt(source, "", None)
    except FileError as error:
        errors = [
            each._replace(is_fatal=True) for each in findings if each.severity is Severity.ERROR
        ]
        return errors or [Finding(Severity.ERROR, str(error), is_fatal=True)]
    return findings


def prepare(database: Database, activity: int, source: str, new_names: Collection[str]) -> Prepared:
    """`new_names` are of the questions that the teacher says are not those that had the name."""
    found = Prepared(findings_in(source))
    if found.has_errors:
        return found
    with database.reading() as db:
        newest = db.get_one(Activity, activity).version
        has_work = db.scalar(select(Attempt.id).filter_by(activity_id=activity).limit(1))
    versions = Versions(database, activity)
    quiz = parsed(source)
    document = Document(source)
    doubts = give_ids(document, quiz, versions.history(newest), new_names)
    document.set_rules({})
    content = _content(document.text(), quiz)
    is_unchanged = newest and content.source == as_draft(versions.source(newest))
    return Prepared(
        found.findings,
        None if is_unchanged else content,
        _rule_keys(quiz),
        doubts if has_work else (),
    )


def for_a_trial(source: str, most_draws: int) -> Prepared:
    """It has content unless a finding is fatal."""
    findings = findings_in(source, most_draws)
    if any(finding.is_fatal for finding in findings):
        return Prepared(findings)
    quiz = parsed(source)
    return Prepared(findings, _content(as_draft(source), quiz), _rule_keys(quiz))


def _rule_keys(quiz: Quiz) -> Json:
    return quiz.rules.model_dump(exclude_unset=True, exclude_none=True)


def _content(source: str, quiz: Quiz) -> Content:
    return Content(source, quiz.title, quiz.out_of)


@lru_cache(maxsize=16)
def as_draft(published: str) -> str:
    """With every id written, and no rules, which are the activity's."""
    document = Document(published)
    quiz = parsed(published)
    give_ids(document, quiz, [known_in(quiz)])
    document.set_rules({})
    return document.text()


def as_download(database: Database, activity: int, source: str, rule_keys: Json) -> str:
    """With its ids, and the activity's rules where it gives none of its own."""
    with database.reading() as db:
        newest = db.get_one(Activity, activity).version
    try:
        quiz = parsed(source)
        document = Document(source)
    except FileError:
        return source
    give_ids(document, quiz, Versions(database, activity).history(newest))
    for key, value in rule_keys.items():
        document.data.setdefault(key, value)
    return document.text()


class NewCase(NamedTuple):
    question: str
    answer: Any
    feedback: str
    # None leaves the mark as it is.
    points: float | None
    is_accepted: bool
    # The case that these responses match now.
    matched: int | None
    note: str = ""


def with_case(published: str, draft: str | None, new: NewCase) -> tuple[Content, str | None]:
    """The published version with a case added, and the draft too if it has that question."""
    try:
        source = _with_case(as_draft(published), new)
    except FileError as error:
        raise CourseError(f"The case was not added. {error}") from None
    for finding in findings_in(source, _DRAWS_FOR_A_CASE):
        if finding.severity is Severity.ERROR:
            where = f"Question {finding.question}: " if finding.question else ""
            raise CourseError(f"The case was not added. {where}{finding.message}")
    with suppress(FileError, CourseError):
        return _content(source, parsed(source)), draft and _with_case(draft, new)
    return _content(source, parsed(source)), None


def _with_case(source: str, new: NewCase) -> str:
    quiz = parsed(source)
    document = Document(source)
    if (question := with_id(quiz, new.question)) is None:
        raise CourseError("That question is no longer in the quiz.")
    points = question.points if new.is_accepted else new.points
    if points is not None and not 0 <= points <= question.points:
        raise CourseError(f"The points must be a number from 0 to {question.points:g}.", 400)
    if points is None and not new.feedback.strip():
        raise CourseError("Give some feedback, or points, or both.", 400)
    case = {"answer": new.answer, "feedback": new.feedback}
    if new.note:
        case["note"] = new.note
    if points is not None:
        case["mark"] = points / question.points if question.points else int(new.is_accepted)
    cases = document.cases(document.questions[quiz.questions.index(question)])
    # The first case that matches wins, so it goes before any that these responses matched.
    position = len(cases) if new.matched is None else min(new.matched, len(cases))
    cases.insert(position, case)
    repeats = _repeats(parsed(document.text()), question.name, position)
    if repeats:
        # A field that is left empty must not take away what the earlier case gave.
        earlier = cases[repeats[0]]
        if points is None and "mark" in earlier:
            cases[position]["mark"] = earlier["mark"]
        if not new.is_accepted and not new.feedback.strip():
            cases[position]["feedback"] = earlier.get("feedback", "")
    for index in reversed(repeats):
        del cases[index]
    return document.text()


def _repeats(quiz: Quiz, name: str, position: int) -> list[int]:
    """The question's other cases that have this one's answer, and which it replaces."""
    limits = load_settings().limits
    question = quiz.question(name)
    repeats = set(range(len(question.params["cases"]))) - {position}
    try:
        # In one draw it could be chance.
        for seed in range(_DRAWS_FOR_A_CASE):
            request = quiz.request(question, draw(quiz, seed, limits), {})
            cases = compiled(request, limits).cases()
            repeats = {k for k in repeats if _are_equal(cases[position], cases[k])}
    except (FileError, GraderError):
        return []
    return sorted(repeats)


def _are_equal(first: Case | GraderError, second: Case | GraderError) -> bool:
    if not isinstance(first, Case) or not isinstance(second, Case):
        return False
    with suppress(GraderError):
        is_alike = first.question.scheme is second.question.scheme
        return is_alike and covers(first.question, second.question, exactly=True)
    return False
