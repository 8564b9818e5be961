"""An activity's versions, read as quizzes. That is work for a helper process."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import lru_cache
from typing import Any

from sqlalchemy import select

from grader.classroom.quizzes.dealing import Deal, deal, draw_of, paper_again, with_new_numbers
from grader.classroom.quizzes.files import read_quiz
from grader.classroom.quizzes.identities import Known, known_in
from grader.classroom.quizzes.papers import Numbers, Paper
from grader.classroom.quizzes.quiz import Draw, Quiz
from grader.classroom.regrade.edits import with_id
from grader.language.values import shape_of
from grader.marking.json_types import RequestJson
from tasks.course.database import Database
from tasks.course.policy.lineage import Lineage, Ruling
from tasks.course.tables import Attempt, Version
from tasks.settings import load_settings


@lru_cache(maxsize=256)
def parsed(source: str) -> Quiz:
    quiz = read_quiz(source, load_settings().limits, "Quiz")
    if not quiz.is_single:
        return quiz
    # Its name would be the title, which is no heading for a question or a column.
    [problem] = quiz.problems
    [question] = quiz.questions
    problem = replace(problem, questions=[replace(question, name=question.id)])
    return replace(quiz, problems=[problem])


class Versions:
    def __init__(self, database: Database, activity: int) -> None:
        self.database = database
        self.activity = activity
        self.limits = load_settings().limits
        self._quizzes: dict[int, Quiz] = {}

    def source(self, number: int) -> str:
        query = select(Version.source).filter_by(activity_id=self.activity, number=number)
        with self.database.reading() as db:
            return db.scalars(query).one()

    def quiz(self, number: int) -> Quiz:
        if number not in self._quizzes:
            self._quizzes[number] = parsed(self.source(number))
        return self._quizzes[number]

    def history(self, newest: int) -> list[list[Known]]:
        """Each version's questions, the newest first, for `give_ids`."""
        return [known_in(self.quiz(number)) for number in range(newest, 0, -1)]

    def lineage(self, newest: int, rulings: Iterable[Ruling]) -> Lineage:
        return Lineage(self.quiz, newest, frozenset(rulings), self.limits)

    def draw(self, question: str, version: int, seen: int, numbers: Numbers) -> Draw:
        """The numbers that a student had for a question, as a later version names them."""
        old, new = self.quiz(seen), self.quiz(version)
        before, after = with_id(old, question), with_id(new, question)
        if before is None or after is None:
            return {}
        return draw_of(new.problem_of(after), numbers.get(old.problem_of(before).id, {}))

    def request(
        self, question: str, version: int, seen: int, numbers: Numbers, typed: Mapping[str, Any]
    ) -> RequestJson | None:
        """None if the version lacks the question. `typed` is by question id."""
        quiz = self.quiz(version)
        if (found := with_id(quiz, question)) is None:
            return None
        asked = [found, *map(quiz.question, found.follows)]
        responses = {each.name: typed.get(each.id) for each in asked}
        return quiz.request(found, self.draw(question, version, seen, numbers), responses)

    def paper(self, attempt: Attempt) -> Paper:
        if attempt.paper:
            return Paper.model_validate(attempt.paper)
        shapes = {each.question: shape_of(each.typed) for each in attempt.responses}
        return paper_again(self.quiz(attempt.version), attempt.numbers, shapes, self.limits)


def dealt(source: str, seed: str, earlier: Numbers | None) -> Deal:
    return deal(parsed(source), seed, load_settings().limits, earlier)


def redrawn(source: str, seed: str, earlier: Numbers, problem: str) -> tuple[str, Numbers]:
    return with_new_numbers(parsed(source), seed, load_settings().limits, earlier, problem)
