"""What a case's condition and the teacher's feedback can see: the variables, and the responses."""

from contextlib import suppress

from grader.compare.verdict import TooLargeError
from grader.errors import GraderError
from grader.language.showing import with_latex_values
from grader.language.values import AlgebraError, Value, text
from grader.limits import Guard
from grader.question.compiler import Question
from grader.question.follow_through import answer_value, typed_value
from grader.question.variables import UnreadableValueError, Variables
from grader.syntax.shapes import Texts


def in_view(question: Question, response: Texts, guard: Guard) -> Variables:
    answer = question.for_response(response, guard).answer(guard)
    sides = {"response": typed_value(response, answer, guard), "answer": answer_value(answer)}
    return answer.variables.plus(question.earlier_responses(as_typed=True) | sides)


def condition_holds(condition: str, question: Question, response: Texts, guard: Guard) -> bool:
    variables = in_view(question, response, guard)
    context = question.answer(guard).context._replace(variables=variables.names)
    return variables.holds(condition, question.scheme.language.reader(context))


def filled(feedback: str, question: Question, response: Texts, guard: Guard) -> str:
    """With the value of each `{@...@}`. A question mark stands for one that has none."""
    if "{@" not in feedback:
        return feedback

    def value_of(expression: str) -> Value:
        with suppress(AlgebraError, GraderError, TooLargeError, UnreadableValueError):
            return shown_value(expression, question, in_view(question, response, guard))
        return text("?")

    return guard.run(feedback, with_latex_values, feedback, value_of, False)


def shown_value(expression: str, question: Question, variables: Variables) -> Value:
    language = question.compiler.scheme(question.params() | {"strict_syntax": False}).language
    reader = language.teachers_reader(variables.names)
    return variables.value_of(expression, reader)
