"""Which variables and earlier questions each of a quiz's texts mentions."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from graphlib import CycleError, TopologicalSorter
from typing import Any

from grader.classroom.quizzes.quiz import RIGHT_ANSWER, Problem, Quiz, QuizQuestion, Variable
from grader.errors import FileError, GraderError
from grader.language.neighbours import SHOWN
from grader.language.table import FUNCTIONS, Function
from grader.limits import Limits
from grader.marking.evaluation import compiler_for
from grader.question.formulas import callable_names, unknown_call, without_words
from grader.question.variables import bare_name, is_usable_name
from grader.syntax import plain
from grader.syntax.functions import ARRAY_FUNCTIONS
from grader.syntax.jsonio import Json
from grader.syntax.tokens import Token
from grader.syntax.vocabulary import Context, Vocabulary

_PROSE = ("feedback", "note", "text", "when")
_WORDS = frozenset({"response", "answer", "where"})


class Mentions:
    def __init__(self, names: Iterable[str], params: Json, limits: Limits) -> None:
        """`names` may be full names."""
        self.names = {bare_name(name.rpartition(".")[2]): name for name in names}
        try:
            language = compiler_for(limits).scheme(params).language
        except GraderError:
            language = compiler_for(limits).scheme({}).language  # Checking reports the fault.
        context = Context(is_answer=True, variables=_WORDS.union(self.names))
        functions = callable_names(language.reader(context).vocabulary)
        self.vocabulary = language.reader(context._replace(functions=functions)).vocabulary
        self._released = language.reader(context._replace(functions=ARRAY_FUNCTIONS)).vocabulary

    def within(self, *values: Any) -> frozenset[str]:
        return self._named(self._tokens(values, self.vocabulary))

    def possibly_within(self, *values: Any) -> frozenset[str]:
        """Also the letters of a call such as `div(x)`, which may turn out to be a product."""
        if self.vocabulary.full_language:
            return self.within(*values)
        return self.within(*values) | self._named(self._tokens(values, self._released))

    def calls(self, *values: Any) -> list[Function]:
        names = (
            name for kind, name, _, _ in self._tokens(values, self.vocabulary) if kind == "function"
        )
        return [FUNCTIONS[name] for name in names if name in FUNCTIONS]

    def _tokens(self, values: Any, vocabulary: Vocabulary) -> Iterator[Token]:
        for text in _texts(values):
            yield from plain.lex(without_words(text), vocabulary)[0]

    def _named(self, tokens: Iterable[Token]) -> frozenset[str]:
        found = {value[1] for kind, value, _, _ in tokens if kind == "name"}
        return frozenset(name for key, name in self.names.items() if key in found)


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict):
        yield from _texts([each for key, each in value.items() if key not in _PROSE])
    elif isinstance(value, list | tuple):
        for each in value:
            yield from _texts(each)


def feedback_of(params: Json) -> list[str]:
    """All the teacher's words that marking may say."""
    tables = tables_in(params.get("cases")) + tables_in(params.get("properties"))
    said = [table.get("feedback") for table in tables]
    said.append(params.get("feedback_for_incorrect_response"))
    custom = params.get("custom_feedback")
    if isinstance(custom, dict):
        said += custom.values()
    return [words for words in said if isinstance(words, str)]


def tables_in(value: object) -> list[Json]:
    """Those of a list that has not been checked, and may be no list."""
    return [each for each in value if isinstance(each, dict)] if isinstance(value, list) else []


def link(quiz: Quiz, limits: Limits) -> Quiz:
    """The quiz with its variables in order, and what each question uses. Raises FileError."""
    problems = []
    for problem in quiz.problems:
        problem = _in_order(problem, limits)
        # A question file's question is named by its title, which no text refers to.
        names = [] if quiz.is_single else [question.name for question in problem.questions]
        questions: list[QuizQuestion] = []
        for question in problem.questions:
            questions.append(_linked(question, problem, names, questions, limits))
        problems.append(replace(problem, questions=questions))
    return replace(quiz, problems=problems)


def _in_order(problem: Problem, limits: Limits) -> Problem:
    mentions = Mentions([RIGHT_ANSWER, *problem.variables], problem.params, limits)
    uses = {}
    for name, variable in problem.variables.items():
        listed = variable.choices if isinstance(variable.choices, list) else ()
        own = {problem.full(each.strip()) for each in re.split("[(,)]", name)[1:]}
        uses[name] = tuple(sorted(mentions.within(variable.value, listed) - own))
    try:
        order = [name for name in TopologicalSorter(uses).static_order() if name != RIGHT_ANSWER]
    except CycleError as error:
        raise _for_cycle(error.args[1], problem, mentions.vocabulary) from None

    variables = {}
    for name in order:
        variable = problem.variables[name]
        if not any(function.draws for function in mentions.calls(variable.value)):
            variables[name] = replace(variable, uses=uses[name])
        elif "(" in name:
            raise FileError(f"Variable {name}: a function cannot draw. Draw in another variable.")
        else:
            variables[name] = Variable(name, formula=variable.value, draws_with=uses[name])
    return replace(problem, variables=variables)


def _for_cycle(names: list[str], problem: Problem, vocabulary: Vocabulary) -> FileError:
    if vocabulary.full_language:
        # The letters of an unknown `rand(` are no variables.
        for name in names:
            if remark := unknown_call(str(problem.variables[name].value), vocabulary):
                return FileError(f"Variable {name}: {remark.words()}")
    cycle = " uses ".join(f"`{name}`" for name in reversed(names))
    return FileError(f"`variables` has a cycle: {cycle}.")


def _linked(
    question: QuizQuestion,
    problem: Problem,
    names: list[str],
    before: list[QuizQuestion],
    limits: Limits,
) -> QuizQuestion:
    """`names` are those of the problem's questions, and `before` are those already linked."""
    params = question.params
    where = f"Question {question.name}: "
    if names and question.name in problem.variables:
        raise FileError(f"{where}`name` is also a variable's.")

    with_input = {each.name for each in problem.questions if each.answer is not None}
    usable = [name for name in names if name in with_input and is_usable_name(problem.short(name))]
    mentions = Mentions([RIGHT_ANSWER, *problem.variables, *usable], params, limits)
    keys = ("criteria", "variables", "cell_params", "choices")
    in_answer = mentions.within(question.answer, *map(params.get, keys))
    in_cases = mentions.within(params.get("cases"), params.get("properties"))
    if params.get("choices"):
        in_cases -= in_answer.intersection(names)  # The choice B is not the question B.

    earlier = [each.name for each in before] if names else []
    followed = mentions.within(params["cases"][-1]) if question.follow_through else frozenset()
    if later := in_cases.intersection(names) - {*earlier, question.name} - in_answer:
        name = min(later)
        user = "`follow_through`" if name in followed else "a case or property"
        raise FileError(f"{where}{user} names `{name}`, which comes later.")
    if question.follow_through and followed.isdisjoint(earlier):
        written = "its `answer`" if question.follow_through is True else "it"
        known = ", ".join(f"`{problem.short(name)}`" for name in earlier)
        fault = f"`follow_through` needs an earlier question's name in {written}."
        raise FileError(f"{where}{fault}" + (f" Before it: {known}." if known else ""))

    # A condition or feedback may name any other question.
    conditions = [case.get("when") for case in tables_in(params.get("cases"))]
    shown = [re.findall(SHOWN, each) for each in feedback_of(params)]
    anywhere = mentions.within(conditions, shown)
    follows = in_cases.intersection(earlier) | (anywhere - {question.name})

    uses = in_answer | in_cases | anywhere
    uses |= mentions.possibly_within(question.answer, params.get("cases"))
    builds_on: set[str] = set()
    if question.follow_through is True:
        for each in before:
            if each.name in in_answer:
                builds_on |= {each.name, *each.builds_on}
                uses |= set(each.uses)
    return replace(
        question,
        uses=problem.needed(uses),
        follows=tuple(name for name in names if name in follows),
        builds_on=tuple(name for name in names if name in builds_on),
    )
