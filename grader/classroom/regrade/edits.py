"""Whether an edited quiz can mark work that was done on an earlier version.

Responses and numbers are kept by name, so they must not meet a version whose names have moved.
"""

from collections.abc import Iterator
from functools import lru_cache

from grader.classroom.quizzes.quiz import Quiz, QuizQuestion


@lru_cache(maxsize=1024)
def why_it_cannot_mark(new: Quiz, old: Quiz) -> str:
    """Empty if `new` can mark responses that were given to `old`."""
    return next(_moved_questions(new, old), "") or next(_unseen_numbers(new, old), "")


def _moved_questions(new: Quiz, old: Quiz) -> Iterator[str]:
    def wording(question: QuizQuestion | None) -> tuple[str, object]:
        return (question.text, question.answer) if question else ("", None)

    before, after = ({each.name: each for each in quiz.questions} for quiz in (old, new))
    edited = [each for each in new.questions if wording(each) != wording(before.get(each.name))]
    for name, question in before.items():
        now = wording(after.get(name))
        lost_its_text = question.text and question.text != now[0]
        for other in edited if wording(question) != now else ():
            has_its_text = lost_its_text and other.text == question.text
            if other.name != name and (has_its_text or wording(other) == wording(question)):
                yield f"question {name} is now called {other.name}"


def _unseen_numbers(new: Quiz, old: Quiz) -> Iterator[str]:
    drawn = {name for name, variable in old.variables.items() if variable.varies}
    for question in new.questions:
        for name in question.uses if question.name in old.points else ():
            if name not in drawn and name in new.variables and new.variables[name].varies:
                yield f"question {question.name} needs {name}, which students had no number for"
