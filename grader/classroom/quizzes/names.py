"""Which variables and earlier questions each of a quiz's texts mentions."""

from collections.abc import Iterator
from dataclasses import replace
from graphlib import CycleError, TopologicalSorter
from typing import Any

from grader.classroom.quizzes.quiz import RIGHT_ANSWER, Quiz, QuizQuestion
from grader.errors import FileError, GraderError
from grader.limits import Limits
from grader.question.compiler import compiler_for
from grader.question.variables import is_usable_name
from grader.syntax import plain
from grader.syntax.jsonio import Json
from grader.syntax.vocabulary import Context, symbol_name

_WORDS = frozenset({"response", "answer", "where"})


class Mentions:
    def __init__(self, names: list[str], params: Json, limits: Limits) -> None:
        self.names = {symbol_name(name): name for name in names}
        try:
            language = compiler_for(limits).scheme(params).language
        except GraderError:
            language = compiler_for(limits).scheme({}).language  # Checking reports the fault.
        context = Context(is_answer=True, variables=_WORDS.union(self.names), array_functions=True)
        self.vocabulary = language.reader(context).vocabulary

    def within(self, *values: Any) -> frozenset[str]:
        tokens = (token for text in _texts(values) for token in plain.lex(text, self.vocabulary)[0])
        found = {value[1] for kind, value, _, _ in tokens if kind == "name"}
        return frozenset(name for key, name in self.names.items() if key in found)


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict):
        yield from _texts([each for key, each in value.items() if key != "feedback"])
    elif isinstance(value, list | tuple):
        for each in value:
            yield from _texts(each)


def link(quiz: Quiz, limits: Limits) -> Quiz:
    """The quiz with its variables in order, and what each question uses. Raises FileError."""
    mentions = Mentions([RIGHT_ANSWER, *quiz.variables], quiz.params, limits)
    uses = {name: mentions.within(v.value, v.choices) for name, v in quiz.variables.items()}
    try:
        order = list(TopologicalSorter({name: sorted(uses[name]) for name in uses}).static_order())
    except CycleError as error:
        cycle = " uses ".join(f"`{name}`" for name in reversed(error.args[1]))
        raise FileError(f"`variables` has a cycle: {cycle}.") from None
    variables = {n: replace(quiz.variables[n], uses=uses[n]) for n in order if n != RIGHT_ANSWER}
    quiz = replace(quiz, variables=variables)
    return replace(quiz, questions=[_linked(each, quiz, limits) for each in quiz.questions])


def _linked(question: QuizQuestion, quiz: Quiz, limits: Limits) -> QuizQuestion:
    params, where = question.params, f"Question {question.name}: "
    names = [] if quiz.is_single else [each.name for each in quiz.questions]
    if not quiz.is_single and question.name in quiz.variables:
        raise FileError(f"{where}`name` is also a variable's.")
    mentions = Mentions(
        [RIGHT_ANSWER, *quiz.variables, *filter(is_usable_name, names)], params, limits
    )
    own = mentions.within(
        question.answer, *map(params.get, ("criteria", "variables", "cell_params"))
    )
    later = mentions.within(params.get("cases"), params.get("properties"))
    earlier = names[: names.index(question.name)] if names else []
    for name in sorted(later.intersection(names) - {*earlier, question.name} - own):
        raise FileError(f"{where}a case or property names `{name}`, which comes later.")
    follows = tuple(name for name in earlier if name in later)
    return replace(question, uses=quiz.needed(own | later), follows=follows)
