"""Which published question each of a file's questions is, where the file gives no `id`."""

from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import count
from typing import Any, NamedTuple

from grader.classroom.quizzes.documents import Document
from grader.classroom.quizzes.quiz import Quiz


class Known(NamedTuple):
    id: str
    name: str
    text: str
    answer: Any
    problem_id: str


class Doubt(NamedTuple):
    """A name that now stands for other text."""

    name: str
    old_text: str
    new_text: str


def _is_unchanged(new: Known, old: Known) -> bool:
    return (new.text, new.answer) == (old.text, old.answer)


# Surest first.
_SIGNS: tuple[Callable[[Known, Known], bool], ...] = (
    lambda new, old: new.name == old.name and _is_unchanged(new, old),
    _is_unchanged,
    lambda new, old: new.name == old.name and bool(new.text) and new.text == old.text,
    lambda new, old: bool(new.text) and new.text == old.text,
)


def known_in(quiz: Quiz) -> list[Known]:
    return [
        Known(
            question.id,
            question.id if quiz.is_single else question.name,
            " ".join((question.text or (problem.text if problem.name else "")).split()),
            question.answer,
            problem.id,
        )
        for problem in quiz.problems
        for question in problem.questions
    ]


def give_ids(
    document: Document, quiz: Quiz, history: Sequence[list[Known]], new_names: Collection[str] = ()
) -> list[Doubt]:
    """Writes every id into the document of this quiz. `history` has the newest version first.

    A doubt is taken for the same question, unless it is among `new_names`.
    """
    if quiz.is_single:
        return []
    questions = list(zip(document.questions, known_in(quiz), strict=True))
    taken = {known.id for table, known in questions if table.get("id")}

    def match(olds: list[Known], fits: Callable[[Known, Known], bool]) -> Iterator[Doubt]:
        for table, new in questions:
            free = (old for old in olds if old.id not in taken and fits(new, old))
            if not table.get("id") and (old := next(free, None)):
                table["id"] = old.id
                taken.add(old.id)
                if old.text != new.text:
                    yield Doubt(new.name, old.text, new.text)

    doubts: list[Doubt] = []
    for olds in history:
        for sign in _SIGNS:
            doubts += match(olds, sign)
    if history:
        newest = history[0]
        doubts += match(newest, lambda new, old: new.name == old.name and new.name not in new_names)

    taken.update(old.id for olds in history for old in olds)
    for table, new in questions:
        if not table.get("id"):
            table["id"] = _unused(new.name, taken)
    _give_problem_ids(document, quiz, history)
    return doubts


def _give_problem_ids(document: Document, quiz: Quiz, history: Sequence[list[Known]]) -> None:
    """A problem has the id of the one that its questions were in, and so keeps its numbers."""
    if "problems" not in document.data:
        return
    homes = {old.id: old.problem_id for olds in reversed(history) for old in olds}
    taken = {str(table["id"]) for table in document.problems if table.get("id")}
    for table, problem in zip(document.problems, quiz.problems, strict=True):
        if not table.get("id"):
            earlier = (homes.get(str(question["id"])) for question in table["questions"])
            table["id"] = _unused(next(filter(None, earlier), problem.name), taken)


def _unused(name: str, taken: set[str]) -> str:
    spellings = (name if n == 1 else f"{name}-{n}" for n in count(1))
    found = next(each for each in spellings if each not in taken)
    taken.add(found)
    return found
