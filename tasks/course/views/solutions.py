"""An attempt's answers and solutions, which must agree with the key that marked it."""

from collections import defaultdict
from collections.abc import Collection, Mapping

from grader.classroom.quizzes.dealing import Solutions, solutions_to
from grader.classroom.quizzes.papers import Paper, PaperProblem
from grader.classroom.regrade.edits import with_id
from grader.classroom.text.figures import with_figures
from tasks.course.policy.lineage import Lineage
from tasks.course.tables import Attempt
from tasks.course.versions import Versions


def solutions_for(
    attempt: Attempt,
    versions: Versions,
    lineage: Lineage,
    marked_by: Mapping[str, int],
    solved: Collection[str],
) -> Solutions:
    """For the problems with these ids. `marked_by` has the version behind each mark."""
    paper = versions.paper(attempt)
    problems: dict[str, str] = {}
    questions: dict[str, str] = {}
    answers: dict[str, str] = {}
    for problem in (each for each in paper.problems if each.id in solved):
        by_version = _by_version(problem, attempt.version, lineage, marked_by)
        for version, identities in by_version.items():
            found = _from_version(attempt, paper, versions, version, identities[0])
            questions |= {each: found.questions.get(each, "") for each in identities}
            answers |= {each: found.answers.get(each, "") for each in identities}
            # A later one may solve a part that this student was not asked.
            if version == min(by_version):
                problems[problem.id] = "".join(found.problems.values())
    return Solutions(problems, questions, answers)


def _by_version(
    problem: PaperProblem, seen: int, lineage: Lineage, marked_by: Mapping[str, int]
) -> dict[int, list[str]]:
    """Each question under the newest version that asks it as it was seen, with its mark's key."""
    found = defaultdict(list)
    for question in problem.questions:
        version = lineage.marker(question.id, seen)
        marker = marked_by.get(question.id)
        if marker is not None and lineage.is_outdated(question.id, seen, marker):
            version = marker

        is_removed = with_id(lineage.quiz_at(version), question.id) is None
        found[seen if is_removed else version].append(question.id)
    return found


def _from_version(
    attempt: Attempt, paper: Paper, versions: Versions, version: int, question: str
) -> Solutions:
    """For the problem that has this question, with that version's own figures."""
    quiz = versions.quiz(version)
    problem = quiz.problem_of(next(each for each in quiz.questions if each.id == question))
    draw = versions.draw(question, version, attempt.version, attempt.numbers)
    found = solutions_to(quiz, [(problem, draw)], paper, versions.limits)

    def illustrated(texts: Mapping[str, str]) -> dict[str, str]:
        return {key: with_figures(html, quiz.figures) for key, html in texts.items()}

    return Solutions(
        illustrated(found.problems), illustrated(found.questions), illustrated(found.answers)
    )
