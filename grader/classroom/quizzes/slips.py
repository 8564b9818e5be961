"""Slips in writing a quiz that leave it readable, but not what the teacher meant."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import repeat

from grader.classroom.quizzes.answers import compiled, symbols_in
from grader.classroom.quizzes.draws import in_words, tries_to_draw
from grader.classroom.quizzes.findings import Finding, Severity
from grader.classroom.quizzes.quiz import Draw, Problem, Quiz, QuizQuestion
from grader.classroom.quizzes.testing import mark_of
from grader.classroom.quizzes.text import as_markdown
from grader.errors import FileError, GraderError
from grader.language.values import cells_of
from grader.limits import Limits
from grader.marking.evaluation import mark
from grader.marking.json_types import RequestJson
from grader.question.answers import Answer
from grader.question.compiler import Case, Question
from grader.question.values import did_you_mean
from grader.syntax import tree
from grader.syntax.characters import GREEK_LETTERS
from grader.syntax.functions import CIRCULAR, OTHER_SPELLINGS, SPECIAL, SPELLINGS
from grader.syntax.printing import as_text
from grader.syntax.shapes import fill
from grader.syntax.vocabulary import first_letter

_RANGE = re.compile(r"\s*(-?\d+)\s*(?:-|–|\.\.|to)\s*(\d+)\s*")
_DRAWS_SAMPLED = 3
# An angle of this many radians was probably meant in degrees.
_LEAST_DEGREES = 10
# A draw that takes more tries than this, on average, is slow, and has few outcomes.
_MANY_TRIES = 100
_DRAWS_COUNTED = 8
_FUNCTION_NAMES = frozenset({*SPELLINGS, *OTHER_SPELLINGS, *SPECIAL})
# A response may have these, and is then worked out.
_LEFT_TO_US = ("diff", "integrate", "sum")


def in_variables(problem: Problem, fixed: Draw, limits: Limits) -> Iterator[Finding]:
    for name, variable in problem.variables.items():
        span = _RANGE.fullmatch(variable.value) if isinstance(variable.value, str) else None
        if span and int(span[1]) < int(span[2]):
            table = f"{{ from = {span[1]}, to = {span[2]} }}"
            words = f"Variable {name}: `{variable.value}` is no range. For one, write `{table}`."
            yield Finding(Severity.WARNING, words, key="variables", problem=problem.name)
    with suppress(FileError):
        seeds = range(_DRAWS_COUNTED if problem.require else 0)
        tries = sum(tries_to_draw(problem, seed, limits, fixed).tries for seed in seeds)
        if tries > _MANY_TRIES * _DRAWS_COUNTED:
            words = (
                f"{problem.where}`require` keeps only about one draw in {tries // _DRAWS_COUNTED}. "
                "Draw the answer first, and work out the question from it."
            )
            yield Finding(Severity.ADVICE, words, key="require", problem=problem.name)


def in_forbidden(question: Question) -> Iterator[str]:
    for cell in question.answer().cells:
        vocabulary = cell.reader.vocabulary
        known = _FUNCTION_NAMES | vocabulary.declared.keys() | vocabulary.context.names
        for word in cell.scheme.params.forbidden:
            is_a_symbol = first_letter(word) in GREEK_LETTERS or not re.match(r"[^\W\d_]{2}", word)
            if word not in known and not is_a_symbol and vocabulary.token(word)[1][0] == "sym":
                advice = did_you_mean(word, _FUNCTION_NAMES)
                yield f"`forbidden` has `{word}`, which is no function that we know.{advice}"


def in_numbers(answer: Answer) -> Iterator[str]:
    for cell in answer.cells:
        if (cell.scheme.params.rtol or 0) >= 1:
            yield "`rtol` is a share, so 5% is 0.05. You can also write `5%`."
        for part in tree.walk(cell.reading.tree or tree.ZERO):
            if part[0] != "call" or part[1] not in CIRCULAR:
                continue
            _, name, angle, *_ = part
            if angle[0] == "num" and angle[1] >= _LEAST_DEGREES * angle[2]:
                call = f"{name}({as_text(angle)})"
                yield f"An angle in the answer is in radians, unless it has `°`: `{call}`."


def in_case(case: Case, question: Question) -> Iterator[str]:
    """A case that names a question which is gone has only a symbol there, and never matches."""
    if not case.mark or not case.has_answer or question.scheme.allows_new_symbols:
        return
    declared = question.scheme.language.vocabulary.declared.keys()
    own = symbols_in(case.question.answer()) - symbols_in(question.answer())
    for name in sorted(own - declared):
        if name[0].isupper():
            yield f"`{name}` is not a variable or an earlier question, so it is only a symbol."


def degenerate(answer: Answer) -> Iterator[str]:
    """In one draw."""
    if answer.choices:
        keys = [choice.key for choice in answer.choices.options]
        for key in dict.fromkeys(key for key in keys if keys.count(key) > 1):
            yield f"Two of its choices can be the same, so one is not shown: `{key}`."
    elif answer.cells[0].reading.tree == ("set", None):
        yield "Its answer can be the empty set. For complex solutions, set `complexNumbers`."
    elif all(cell.reading.branches == (tree.ZERO,) for cell in answer.cells):
        yield "Its answer can be zero, which many mistakes also give. `require` can rule that out."


def ways_round(
    quiz: Quiz, question: QuizQuestion, draws: Sequence[Draw], limits: Limits
) -> Iterator[Finding]:
    """Full marks with no work, by typing back what the question shows."""
    with suppress(GraderError, FileError):
        earned = [_typed_back(quiz, question, draw, limits) for draw in draws[:_DRAWS_SAMPLED]]
        if all(earned):
            words = f"Typing the question back earns full marks: {earned[0]}"
            yield Finding(Severity.ADVICE, words + in_words(draws[0]), question.name, "answer")


def for_zeros(own: Question) -> Iterator[str]:
    """Zeros satisfy any linear property."""
    answer = own.answer()
    if own.scheme.params.properties:
        zeros = fill(answer.shape, repeat("0"))
        request = RequestJson(response=zeros, answer=own.texts.nested(), params=own.params())
        share = mark_of(request, own.compiler.limits).share
        if share is not None and 0 < share < 1:
            yield (
                f"A response of zeros earns {share:.0%} of the points. To give it none, put a "
                "property that rules it out first, with a weight of 0."
            )


def in_pools(quiz: Quiz) -> Iterator[Finding]:
    for pool, (only, *others) in quiz.pool_members.items():
        if not others:
            advice = did_you_mean(pool, quiz.pool_members.keys() - {pool})
            words = (
                f"No other problem is in the pool `{pool}`, so every student gets this one.{advice}"
            )
            yield Finding(Severity.ADVICE, only.where + words, key="pool", problem=only.name)


def _typed_back(quiz: Quiz, question: QuizQuestion, draw: Draw, limits: Limits) -> str:
    request = quiz.request(question, draw, {})
    answer = compiled(request, limits).answer()
    if answer.cells[0].is_words:
        return ""

    def is_right(latex: str) -> bool:
        params = request["params"] | {"cases": None, "is_latex": True}
        with suppress(GraderError):
            return mark(request | {"response": latex, "params": params}, limits).is_correct
        return False

    problem = quiz.problem_of(question)
    shown = as_markdown(f"{problem.text}\n\n{question.text}", problem, draw, limits)
    for latex in dict.fromkeys(re.findall(r"\$+([^$]+)\$", shown)):
        side = latex.rpartition("=")[2].strip().rstrip(".,")
        # A lone number or letter is the answer only by chance, or by design.
        if re.search(r"[-+^(]|frac|sqrt", side.removeprefix("-")) and is_right(side):
            return f"`{side}`. Ask for a `form` that it lacks, or use `forbidden`."

    params = answer.cells[0].scheme.params
    forbidden = [SPELLINGS.get(word, OTHER_SPELLINGS.get(word)) for word in params.forbidden]
    for name in _LEFT_TO_US:
        is_used = re.match(rf"\s*{name}\(", str(cells_of(question.answer)[0])) is not None
        is_workable = name != "integrate" or not symbols_in(answer)
        if is_used and is_workable and name not in forbidden and not params.form:
            return f"a student can write `{name}(...)` too. Add `{name}` to `forbidden`."
    return ""
