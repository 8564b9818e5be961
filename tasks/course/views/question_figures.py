"""What went wrong in each question, for *Class*."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum, auto
from typing import NamedTuple

from markupsafe import Markup

from grader.classroom.mistakes.search import Found, Search, as_payload, with_numbers
from grader.classroom.mistakes.wrongs import Wrong
from grader.classroom.quizzes.marks import Mark
from grader.classroom.quizzes.papers import Paper
from grader.classroom.quizzes.quiz import QuizQuestion
from grader.classroom.quizzes.wording import digest
from grader.classroom.regrade.edits import with_id
from grader.classroom.reports.tally import Findings, GridCell, Tally
from grader.classroom.text.figures import with_figures
from grader.errors import GraderError
from grader.syntax import jsonio
from tasks.course import records
from tasks.course.attempts import stored_typing
from tasks.course.orders import with_responses
from tasks.course.policy.lineage import Lineage
from tasks.course.policy.scores import AttemptMark, QuestionMark
from tasks.course.searches import searches_of
from tasks.course.tables import Attempt
from tasks.course.versions import Versions

# Of each question's distinct wrong responses, the commonest so many are read.
_MOST_READ = 300


class Searching(Enum):
    """What becomes of searches for mistakes."""

    NONE = auto()
    READ = auto()
    # Those that are out of date will be asked for too.
    ASK = auto()


class QuestionFigures(NamedTuple):
    id: str
    # Such as "Problem 2(b)", and what its problem is called.
    title: str
    topic: str
    points: float
    # As one student saw it.
    text: Markup
    tally: Tally
    findings: Findings
    # Stands for its wrong responses, if those have not been searched for mistakes.
    unsearched: str = ""
    # Whether a search has been asked for, or is about to be.
    is_searching: bool = False
    is_cut_short: bool = False

    @property
    def share_correct(self) -> float:
        return self.tally.correct / self.tally.marked


@dataclass
class _Alike:
    """Equal responses that have one mark, by the first of them."""

    attempt: int
    record: QuestionMark
    times: int = 0


def figures(
    versions: Versions,
    lineage: Lineage,
    counted: Sequence[AttemptMark],
    seen: Mapping[int, int],
    is_practice: bool,
    searching: Searching,
) -> list[QuestionFigures]:
    """For the questions that anyone has a mark for. `seen` has each attempt's version."""
    quiz = versions.quiz(lineage.newest)
    groups = _grouped(lineage, counted, seen)
    with versions.database.reading() as db:
        marks = records.Marks(db, (each.record for alike in groups.values() for each in alike))
        searches = {} if searching is Searching.NONE else searches_of(db, versions.activity)

    found = []
    for question in quiz.questions:
        if not question.points:
            continue  # It is only an input to another.

        marked = _marked(groups.get(question.id, ()), marks, is_practice)
        stored = searches.get(question.id)
        search = Search()
        if stored and stored.result and stored.version == lineage.newest:
            search = Search.of(stored.result.encode())

        shown = _figures(versions, lineage, question, marked, search.found)
        if not shown.tally.marked:
            continue

        current = _digest(lineage.newest, marked)
        unsearched = "" if stored and stored.searched == current else current
        will_be_asked_for = bool(unsearched) and searching is Searching.ASK
        was_asked_for = stored is not None and stored.wanted != stored.searched
        shown = shown._replace(
            unsearched=unsearched,
            is_searching=will_be_asked_for or was_asked_for,
            is_cut_short=search.is_cut_short,
        )
        found.append(shown)
    return found


def _marked(
    groups: Sequence[_Alike], marks: records.Marks, is_practice: bool
) -> list[tuple[_Alike, Mark]]:
    marked = [(each, marks.of(each.record)) for each in groups]
    # A student who practises one problem has not got the others wrong.
    return [(each, mark) for each, mark in marked if not (is_practice and _is_blank(mark))]


def _wrong(marked: Sequence[tuple[_Alike, Mark]]) -> list[_Alike]:
    decided = ((each, mark) for each, mark in marked if mark.cells and mark.share is not None)
    return [each for each, mark in decided if not mark.is_correct and not _is_blank(mark)]


def _digest(version: int, marked: Sequence[tuple[_Alike, Mark]]) -> str:
    """Empty if nothing is wrong."""
    wrong = sorted([each.attempt, each.times] for each in _wrong(marked))
    return digest([version, wrong]) if wrong else ""


def search_payload(
    versions: Versions,
    lineage: Lineage,
    counted: Sequence[AttemptMark],
    seen: Mapping[int, int],
    question_id: str,
) -> bytes:
    """Empty if there is nothing to look into."""
    quiz = versions.quiz(lineage.newest)
    question = with_id(quiz, question_id)
    if question is None:
        return b""

    groups = _grouped(lineage, counted, seen).get(question_id, [])
    with versions.database.reading() as db:
        marks = records.Marks(db, (each.record for each in groups))
        marked = _marked(groups, marks, is_practice=True)
        wrong = _wrong(marked)
        attempts = {each.id: each for each in with_responses(db, {each.attempt for each in wrong})}

    problem = quiz.problem_of(question)
    wrongs = []
    for each in wrong:
        attempt = attempts[each.attempt]
        given = (question_id, lineage.newest, attempt.version, attempt.numbers)
        numbers = {problem.short(name): value for name, value in versions.draw(*given).items()}
        if request := versions.request(*given, stored_typing(attempt)):
            wrongs.append(Wrong(with_numbers(request, numbers), each.times))
    if not wrongs:
        return b""

    responses = sum(each.times for each, _ in marked)
    return as_payload(wrongs, responses, quiz.varies(question))


def _grouped(
    lineage: Lineage, counted: Sequence[AttemptMark], seen: Mapping[int, int]
) -> dict[str, list[_Alike]]:
    """By question id, commonest first."""
    alike: dict[tuple[str, int], dict[object, _Alike]] = defaultdict(dict)
    for attempt in counted:
        version = seen[attempt.attempt.id]
        for question, mark in attempt.questions.items():
            marking = mark.marking
            key = (mark.response.likeness, marking.version, marking.share, mark.response.decision)
            known = alike[question, version]
            if key not in known:
                known[key] = _Alike(attempt.attempt.id, mark)
            known[key].times += 1

    groups: dict[str, list[_Alike]] = defaultdict(list)
    for (question, version), known in alike.items():
        # A response to what the question once asked says nothing of what it asks now.
        if lineage.obstacle(question, version) is None:
            groups[question] += known.values()

    for group in groups.values():
        group.sort(key=lambda each: -each.times)
    return dict(groups)


def _is_blank(mark: Mark) -> bool:
    return bool(mark.cells) and all(cell.code == "blank" for cell in mark.cells)


def _figures(
    versions: Versions,
    lineage: Lineage,
    question: QuizQuestion,
    marked: list[tuple[_Alike, Mark]],
    found: Sequence[Found],
) -> QuestionFigures:
    quiz = versions.quiz(lineage.newest)
    tally = Tally(question.name, quiz.varies(question))
    usable = [each for each, mark in marked if mark.cells and mark.share is not None]
    # The answer shown is the latest that has marked anyone.
    example = max(usable, key=lambda each: each.record.marking.version, default=None)
    wrong = (each for each, mark in marked if mark.cells and not mark.is_correct)
    read = [] if tally.varies else list(wrong)[:_MOST_READ]
    wanted = {each.attempt for each in (example, *read) if each}
    with versions.database.reading() as db:
        attempts = {attempt.id: attempt for attempt in with_responses(db, wanted)}
        shown = db.get_one(Attempt, example.attempt).paper if example else None

    def request(each: _Alike, version: int) -> bytes:
        attempt = attempts[each.attempt]
        given = (attempt.version, attempt.numbers, stored_typing(attempt))
        return jsonio.dumps(versions.request(question.id, version, *given))

    tally.example = request(example, example.record.marking.version) if example else b""
    for each, mark in marked:
        if each.attempt not in attempts:
            tally.add(b"", mark, each.times, room=False)
            continue

        version = each.record.marking.version
        seen = attempts[each.attempt].version
        source = request(each, version)
        tally.add(source, mark, each.times)
        if lineage.is_outdated(question.id, seen, version):
            tally.newer[source] = request(each, lineage.marker(question.id, seen))

    findings = Findings([], [], [], 0)
    with suppress(GraderError):
        findings = tally.findings(versions.limits, found)
    # The page needs only the counts, and these would be slow to send.
    tally.wrong_marks.clear()

    text = ""
    if shown:
        problem, asked = Paper.model_validate(shown).find(question.id)
        text = problem.html + asked.html
        if asked.options:
            texts = {
                each.key: Markup(with_figures(each.html, quiz.figures)) for each in asked.options
            }
            findings = _with_choices_in_words(findings, texts)
    if question.answer is None:
        findings = findings._replace(heat=[])

    return QuestionFigures(
        id=question.id,
        title=quiz.title_of(question),
        topic=quiz.problem_of(question).title,
        points=question.points,
        text=Markup(with_figures(text, quiz.figures)),
        tally=tally,
        findings=findings,
    )


def _with_choices_in_words(findings: Findings, texts: Mapping[str, Markup]) -> Findings:
    """A choice's key means nothing to a reader, and it has no cells to tell apart."""
    mistakes = []
    for each in findings.mistakes:
        keys = f", {each.mistake.cells[0][1]}, ".lower()
        grid = [
            [GridCell(text, 1, "")] for key, text in texts.items() if f", {key.lower()}, " in keys
        ]
        mistakes.append(each._replace(grid=grid or each.grid))
    return findings._replace(heat=[], mistakes=mistakes)
