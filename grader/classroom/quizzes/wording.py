"""What a question asks, as far as its source tells. Nothing here is worked out."""

import hashlib
import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Any, NamedTuple

from grader.classroom.quizzes.names import Mentions
from grader.classroom.quizzes.quiz import Draw, Problem, Quiz, QuizQuestion
from grader.classroom.quizzes.text import variables_shown
from grader.limits import Limits
from grader.syntax import jsonio

_HAS_OWN_DATA = re.compile(r"\d|\{@")
_REFERS_BACK = re.compile(
    r"\b(?:its?|this|these|their|your|hence|now|above|previous|same|part)\b", re.IGNORECASE
)
# The f of "f(x) = ...", or the A of "A = ...".
_DEFINED = re.compile(r"(\\?[^\W\d_]+)\}?(?:\([^()=]{0,20}\))?\s{0,9}=")
_NAME = re.compile(r"\\?[^\W\d_]+")


class Wording(NamedTuple):
    # The quiz's, the problem's and its own, with its labels and choices.
    texts: tuple[str, ...]
    # Those of the earlier questions that it may rest on.
    earlier_texts: tuple[str, ...]
    # The variables that all these show.
    shows: frozenset[str]


class Asked(NamedTuple):
    """What one student was asked. Mending the key or the cases changes none of it."""

    # Of the texts and their numbers.
    digest: str
    # The ids of the questions whose responses bear on its mark.
    follows: tuple[str, ...]

    def likeness(self, question: str, typed: Mapping[str, Any]) -> str:
        """The same for two responses only if one mark must be right for both."""
        return digest([self.digest, [typed.get(each) for each in (question, *self.follows)]])


def digest(value: Any) -> str:
    return hashlib.blake2b(jsonio.dumps(value), digest_size=16).hexdigest()


@lru_cache(maxsize=4096)
def wording_of(quiz: Quiz, question: QuizQuestion, limits: Limits) -> Wording:
    problem = quiz.problem_of(question)
    before = problem.questions[: problem.questions.index(question)]
    earlier = [each.text.strip() for each in before if _may_rest_on(question, each)]
    texts: tuple[str, ...] = (quiz.text.strip(), problem.text.strip(), question.text.strip())
    texts += (*question.labels, *question.choice_texts)
    shows = variables_shown("\n".join([*texts[1:], *earlier]), problem, limits)
    return Wording(texts, tuple(filter(None, earlier)), frozenset(shows))


def _may_rest_on(question: QuizQuestion, earlier: QuizQuestion) -> bool:
    """As "Find its determinant" does. A needless yes only has the teacher asked at a regrade."""
    text = question.text
    if earlier.name in question.follows or _REFERS_BACK.search(text):
        return True
    defined = set(_DEFINED.findall(earlier.text)) - set(_DEFINED.findall(text))
    return not _HAS_OWN_DATA.search(text) or not defined.isdisjoint(_NAME.findall(text))


def asked(quiz: Quiz, question: QuizQuestion, draw: Draw, limits: Limits) -> Asked:
    problem = quiz.problem_of(question)
    wording = wording_of(quiz, question, limits)

    values = {name: problem.variables[name].value for name in wording.shows}
    for name in wording.shows | _behind_the_answer(question, problem, limits):
        if name in draw:
            values[name] = draw[name]
    shown = [question.id, wording.texts, wording.earlier_texts, _listed(values, problem)]
    return Asked(digest(shown), tuple(quiz.question(name).id for name in question.follows))


@lru_cache(maxsize=4096)
def _behind_the_answer(question: QuizQuestion, problem: Problem, limits: Limits) -> frozenset[str]:
    mentions = Mentions(problem.variables, question.params, limits)
    keys = ("criteria", "variables", "cell_params", "properties", "choices")
    found = mentions.within(question.answer, *map(question.params.get, keys))
    # With no answer of its own, or one that builds on others, any of them may decide its mark.
    is_indirect = question.answer is None or question.builds_on
    return frozenset(question.uses if is_indirect else problem.needed(found))


def _listed(values: Mapping[str, Any], problem: Problem) -> list[tuple[str, Any]]:
    return [(problem.short(name), values[name]) for name in sorted(values)]
