"""What went wrong in each question, for *Class*."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

from markupsafe import Markup

from grader.classroom.quizzes.marks import Mark
from grader.classroom.quizzes.papers import Paper
from grader.classroom.quizzes.quiz import QuizQuestion
from grader.classroom.reports.tally import Findings, GridCell, Tally
from grader.classroom.text.figures import with_figures
from grader.errors import GraderError
from grader.syntax import jsonio
from tasks.course import records
from tasks.course.attempts import stored_typing
from tasks.course.orders import with_responses
from tasks.course.policy.lineage import Lineage
from tasks.course.policy.scores import AttemptMark, QuestionMark
from tasks.course.tables import Attempt
from tasks.course.versions import Versions

# Of each question's distinct wrong responses, the commonest so many are read.
_MOST_READ = 300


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
) -> list[QuestionFigures]:
    """For the questions that anyone has a mark for. `seen` has each attempt's version."""
    quiz, groups = versions.quiz(lineage.newest), _grouped(lineage, counted, seen)
    with versions.database.reading() as db:
        marks = records.Marks(db, (each.record for alike in groups.values() for each in alike))
    found = []
    # One that is worth nothing is only an input to another.
    for question in (each for each in quiz.questions if each.points):
        marked = [(each, marks.of(each.record)) for each in groups.get(question.id, ())]
        # A student who practises one problem has not got the others wrong.
        marked = [pair for pair in marked if not (is_practice and _is_blank(pair[1]))]
        if (each := _figures(versions, lineage, question, marked)).tally.marked:
            found.append(each)
    return found


def _grouped(
    lineage: Lineage, counted: Sequence[AttemptMark], seen: Mapping[int, int]
) -> dict[str, list[_Alike]]:
    """By question id, commonest first."""
    alike: dict[tuple[str, int], dict[object, _Alike]] = defaultdict(dict)
    for attempt in counted:
        version = seen[attempt.attempt.id]
        for question, mark in attempt.questions.items():
            marking, response, known = mark.marking, mark.response, alike[question, version]
            key = (response.likeness, marking.version, marking.share, response.decision)
            known.setdefault(key, _Alike(attempt.attempt.id, mark)).times += 1
    groups: dict[str, list[_Alike]] = defaultdict(list)
    for (question, version), known in alike.items():
        # A response to what the question once asked says nothing of what it asks now.
        if lineage.obstacle(question, version) is None:
            groups[question] += known.values()
    return {name: sorted(each, key=lambda a: -a.times) for name, each in groups.items()}


def _is_blank(mark: Mark) -> bool:
    return bool(mark.cells) and all(cell.code == "blank" for cell in mark.cells)


def _figures(
    versions: Versions, lineage: Lineage, question: QuizQuestion, marked: list[tuple[_Alike, Mark]]
) -> QuestionFigures:
    quiz = versions.quiz(lineage.newest)
    tally = Tally(question.name, quiz.varies(question))
    usable = [each for each, mark in marked if mark.cells and mark.share is not None]
    # The answer shown is the latest that has marked anyone.
    example = max(usable, key=lambda each: each.record.marking.version, default=None)
    wrong = (each for each, mark in marked if mark.cells and not mark.is_correct)
    read = [each for each in wrong if each.times > 1 or not tally.varies][:_MOST_READ]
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
        version, seen = each.record.marking.version, attempts[each.attempt].version
        tally.add(source := request(each, version), mark, each.times)
        if lineage.is_outdated(question.id, seen, version):
            tally.newer[source] = request(each, lineage.marker(question.id, seen))
    findings = Findings([], [], [], 0)
    with suppress(GraderError):
        findings = tally.findings(versions.limits)
    # The page needs only the counts, and these would be slow to send.
    tally.wrong_marks.clear()
    text = ""
    if shown:
        problem, asked = Paper.model_validate(shown).find(question.id)
        text = problem.html + asked.html
        if texts := {o.key: Markup(with_figures(o.html, quiz.figures)) for o in asked.options}:
            findings = _with_choices_in_words(findings, texts)
    if question.answer is None:
        findings = findings._replace(heat=[])
    title, topic = quiz.title_of(question), quiz.problem_of(question).title
    text = Markup(with_figures(text, quiz.figures))
    return QuestionFigures(question.id, title, topic, question.points, text, tally, findings)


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
