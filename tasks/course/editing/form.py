"""The editor's form: the quiz's own fields, and one problem with its questions."""

from collections.abc import Iterator, Sequence
from copy import deepcopy
from dataclasses import dataclass
from functools import partial

from grader.classroom.quizzes import schema
from grader.classroom.quizzes.kinds import OFF_WITHOUT_PROBLEMS
from grader.classroom.quizzes.pairing import are_tables
from grader.classroom.quizzes.quiz import letter_at
from grader.syntax.jsonio import Json
from tasks.course.editing import rows, spellings
from tasks.course.editing.fields import (
    IN_ROWS,
    Owner,
    Settings,
    own_params,
    wants_all,
    with_own_params,
)
from tasks.course.editing.parts import Field, Grid, Group, Part, Place, Typed

QUIZ = Place((), "quiz")
_VARIABLES_HELP = (
    "Each student draws their own. Type `2 to 9`, `0.5 to 3 step 0.5` or `one of 2, 3, 5`, or a "
    "formula such as `a*b`. To show a value in a text, type `{@a@}`"
)
_ANSWER_HELP = (
    "Such as `a*x^2`, `diff(f, x)` or `inverse(A)`. For a unit, as in `a*b m/s`, switch on "
    "With units, under Marking"
)
_CHOICES_HELP = (
    "The student picks from these. Type the right one's value as the answer. If several are right, "
    "give the answer a row for each"
)
_CASES_HELP = "Responses that you expect, each with its feedback. The first that matches is used"
_PROPERTIES_HELP = (
    "For a question with many right responses: what each must satisfy, such as "
    "`A*response = 2*response`. The answer is then one example. They are tried in order, and "
    "partial credit is the weight of those before the first that fails"
)
_POOL_HELP = "Give several problems the same word here, and each student gets one of them"
_CLUES_HELP = "Rules says when students see these. At first, clues show only in practice"
_TESTS_HELP = "Responses with what they should earn. Nothing is published while one fails"


@dataclass
class QuestionForm(Group):
    # Such as "Question (a)".
    heading: str = ""
    name: str = ""

    def take(self, table: Json, typed: Typed) -> None:
        before = deepcopy(table)
        super().take(table, typed)
        if table != before:
            _keep_consistent(table, before)

    def walk(self) -> Iterator[Part]:
        yield self
        yield from super().walk()


def _keep_consistent(question: Json, before: Json) -> None:
    params = own_params(question)
    old_params = own_params(before)
    is_by_properties = params.get("match") == "properties"
    if params.get("properties") and not old_params.get("properties"):
        params.setdefault("match", "properties")
    elif old_params.get("properties") and not params.get("properties") and is_by_properties:
        del params["match"]
    # With no answer, a question has no input and its conditions mark it.
    cases = params["cases"] if are_tables(params.get("cases")) else []
    if question.get("answer") == "" and any(case.get("when") for case in cases):
        del question["answer"]


@dataclass
class Form:
    quiz: Group
    problem: Group
    questions: list[QuestionForm]
    # What follows the questions.
    ending: Group
    # The problem's, among the quiz's.
    position: int

    def take(self, data: Json, typed: Typed) -> None:
        problem = problems_in(data)[self.position]
        self.quiz.take(data, typed)
        self.problem.take(problem, typed)
        self.ending.take(problem, typed)
        for form, question in zip(self.questions, problem["questions"], strict=True):
            form.take(question, typed)

    def walk(self) -> Iterator[Part]:
        for group in (self.quiz, self.problem, *self.questions, self.ending):
            yield from group.walk()

    @property
    def fields(self) -> list[Field]:
        return [part for part in self.walk() if isinstance(part, Field)]


def problems_in(data: Json) -> list[Json]:
    problems: list[Json] = data.get("problems", [data])
    return problems


def has_a_form(data: Json) -> bool:
    """Otherwise only the file can show what is wrong with it."""
    problems = problems_in(data)
    return are_tables(problems) and all(are_tables(each.get("questions")) for each in problems)


def form_of(data: Json, position: int, typed: Typed) -> Form:
    """`typed` only says which of the rarer fields the page has."""
    if "problems" not in data:
        problem = Owner(schema.ProblemFile, data, QUIZ)
        quiz = Group(QUIZ, [problem.field("title", label="Title of the quiz", help="")])
        inherited: Json = {}
        first = []
        last = _rules(problem)
    else:
        whole = Owner(schema.QuizFile, data, QUIZ)
        inherited = dict.fromkeys(OFF_WITHOUT_PROBLEMS, True)
        quiz = Group(QUIZ, _of_quiz(whole, inherited, typed))
        inherited = with_own_params(inherited, data)
        place = Place(("problems", position), "problem")
        problem = Owner(schema.ProblemTable, data["problems"][position], place)
        first = [problem.field("title", label="Title of the problem", help="")]
        last = [problem.field("pool", help=_POOL_HELP), *_identity(problem, f"P{position + 1}")]

    variables, export = _variables(problem, typed)
    start = [
        *first,
        problem.field(
            "text", help="What all its questions share, such as `Let $f(x) = {@a*x^2@}$.`"
        ),
        variables,
    ]
    ending = [
        problem.fold("help", "The problem's clues and solution", _help(problem), _CLUES_HELP),
        problem.fold("params", "Marking of all its questions", _marking(problem, inherited, typed)),
        problem.fold("tests", "Tests of the whole problem", [_joint_tests(problem)], _TESTS_HELP),
        problem.fold(
            "more",
            "Pool of alternatives, name and more" if first else "More",
            [*last, export, *problem.strays()],
        ),
    ]

    inherited = with_own_params(inherited, problem.table)
    questions = [
        _question(problem, k, inherited, typed) for k in range(len(problem.table["questions"]))
    ]
    return Form(
        quiz, Group(problem.place, start), questions, Group(problem.place, ending), position
    )


def _of_quiz(quiz: Owner, inherited: Json, typed: Typed) -> list[Part]:
    pools_help = "How many problems of each pool a student gets, such as `integrals = 2`"
    rest = [
        quiz.field("text", label="Introduction", help=""),
        quiz.field("pools", help=pools_help, default="1 of each"),
        quiz.fold("params", "Marking of every question", _marking(quiz, inherited, typed)),
        quiz.fold("tests", "Tests of the whole quiz", [_joint_tests(quiz)], _TESTS_HELP),
        *_rules(quiz),
        *quiz.strays(),
    ]
    return [
        quiz.field("title", label="Title of the quiz", help=""),
        quiz.fold("whole", "The quiz's introduction, pools, marking and tests", rest),
    ]


def _rules(file: Owner) -> list[Part]:
    """Rules have a page of their own. An uploaded file may also set some, when it is published."""
    given = [
        file.field(key, default="") for key in schema.RuleKeys.key_names() if key in file.table
    ]
    help = "Publishing gives these to the activity. Empty one to leave that rule as it is"
    return [file.fold("rules", "Rules that the file sets", given, help)] if given else []


def _identity(owner: Owner, usual_name: str) -> list[Part]:
    return [
        owner.field("name", default=usual_name, help="What formulas and tests call it"),
        owner.field("id", is_fixed=True, help="What students' work knows it by"),
    ]


def _variables(problem: Owner, typed: Typed) -> tuple[Part, Part]:
    """Few quizzes mark an export, so those fields come only when they are asked for."""
    place = problem.place.at("from_export")

    def variable(row: Owner) -> list[Part]:
        has_all = wants_all(place, typed) or not row.table.keys().isdisjoint(rows.FROM_EXPORT)
        return [
            row.plain("name", "Name", is_short=True),
            row.plain("value", "Value", spellings.VARIABLE),
            *(row.field(key, help="") for key in rows.FROM_EXPORT if has_all),
        ]

    listed = problem.rows(("variables",), rows.VARIABLES, variable, schema.VariableTable)
    conditions = problem.field(
        "require", help="One to a line, such as `a != b`. Every draw meets them"
    )
    export = Settings.asking(place, [], typed, "Take variables from an export's columns")
    drawing = Group(problem.place.at("drawing"), [listed, conditions], "Variables", _VARIABLES_HELP)
    return drawing, export


def _help(owner: Owner) -> list[Part]:
    clues = owner.rows(("clues",), rows.CLUES, lambda row: [row.plain("text", "Clue")])
    return [clues, owner.field("solution")]


def _marking(owner: Owner, inherited: Json, typed: Typed) -> list[Part]:
    """Cases and properties that its questions share show only if the file has them."""
    shared = zip(IN_ROWS, _cases_and_properties(owner, inherited, typed), strict=True)
    return [
        owner.params(inherited, typed),
        *(fold for key, fold in shared if key in own_params(owner.table)),
    ]


def _cases_and_properties(owner: Owner, inherited: Json, typed: Typed) -> list[Part]:
    is_array = isinstance(owner.table.get("answer"), list)
    case = partial(_case, with_own_params(inherited, owner.table), is_array, typed)
    cases = owner.rows(("params", "cases"), rows.CASES, case, schema.CaseTable)
    properties = owner.rows(("params", "properties"), rows.PROPERTIES, _property)
    replaces = ". Any here replace those that it shares with other questions"
    cases_help = _CASES_HELP + (replaces if inherited.get("cases") else "")
    return [
        owner.fold("cases", "Cases: feedback on mistakes", [cases], cases_help),
        owner.fold("properties", "Properties", [properties], _PROPERTIES_HELP),
    ]


def _expression_or_array(row: Owner, key: str, is_array: bool) -> Field:
    is_array = is_array or isinstance(row.table.get(key), list)
    spelling = spellings.ARRAY if is_array else spellings.EXPRESSION
    return row.field(key, spelling, help="An array, such as `[1, 2]`" if is_array else "")


def _case(inherited: Json, is_array: bool, typed: Typed, row: Owner) -> list[Part]:
    rest = [row.field("when"), row.field("note"), row.params(inherited, typed, ()), *row.strays()]
    return [
        _expression_or_array(row, "answer", is_array),
        row.field("mark", help="", default="unchanged"),
        row.field("feedback", help=""),
        row.fold("more", "A condition, a note or its own marking", rest),
    ]


def _property(row: Owner) -> list[Part]:
    return [
        row.plain("holds", "Must hold"),
        row.plain("weight", "Weight", default="1", is_short=True),
        row.plain("feedback", "If it does not, say"),
    ]


def _choice(row: Owner) -> list[Part]:
    return [
        row.plain("value", "Value"),
        row.plain("text", "Shown as", spellings.LINE, default="the value"),
    ]


def _test(row: Owner, response: Field, common: Sequence[str]) -> list[Part]:
    numbers = row.field("variables", help="Such as `a = 2, b = 3`", default="every draw")
    shown = ("response", "variables", *common)
    rest: list[Part] = [
        row.field(key, spellings.LINE if key == "feedback" else None)
        for key in row.model.key_names()
        if key not in shown and not (key == "earlier" and row.model is schema.QuizTest)
    ]
    expected = [row.field(key, help="") for key in common]
    return [response, *expected, numbers, row.fold("more", "More", [*rest, *row.strays()])]


def _joint_tests(owner: Owner) -> Part:
    def test(row: Owner) -> list[Part]:
        help = "One to a line, such as `Q1 = 2x`"
        response = row.field("response", spellings.RESPONSES_BY_NAME, label="Responses", help=help)
        return _test(row, response, ["points"])

    return owner.rows(("tests",), rows.TESTS, test, schema.QuizTest)


def _question_tests(question: Owner) -> Part:
    def test(row: Owner) -> list[Part]:
        is_array = isinstance(question.table.get("answer"), list)
        return _test(row, _expression_or_array(row, "response", is_array), ["is_correct"])

    return question.rows(("tests",), rows.TESTS, test, schema.QuestionTest)


def _choices(question: Owner) -> list[Part]:
    listed = question.rows(("choices",), rows.CHOICES, _choice)
    label = "Or an expression that gives the list"
    formula = question.field("choices", label=label, help="")
    formula.place = formula.place._replace(name=f"{formula.place.name}.expression")
    shuffle = question.field("shuffle")

    if listed.summary:
        return [listed, shuffle]
    if formula.value:
        return [formula, shuffle]
    formula.value = None
    return [listed, formula, shuffle]


def name_of(questions: Sequence[Json], position: int) -> str:
    return str(questions[position].get("name") or f"Q{position + 1}")


def _question(problem: Owner, position: int, inherited: Json, typed: Typed) -> QuestionForm:
    tables = problem.table["questions"]
    question = Owner(
        schema.QuestionTable, tables[position], problem.place.at("questions", position)
    )
    answer = Grid.of(question.place.at("answer"), question.table.get("answer"), _ANSWER_HELP)
    parts: list[Part] = [
        question.field("text", label="What it asks", help=""),
        answer or question.field("answer", spellings.ARRAY, help=_ANSWER_HELP),
        question.field("points", help="", is_short=True),
        question.field("label", label="Label before the box", help="Such as `$v =$`"),
    ]
    if position or "follow_through" in question.table:
        earlier = name_of(tables, max(position - 1, 0))
        help = (
            f"The answer again, in terms of earlier questions, such as `2*{earlier}`. A student "
            f"who works on correctly from a wrong {earlier} then earns these points"
        )
        if with_own_params(inherited, tables[max(position - 1, 0)]).get("physical_quantity"):
            help += f". {earlier} brings its unit with it, as in `{earlier}*(9.81 m/s^2)`"
        parts.append(question.field("follow_through", help=help, default="none"))
    cases, properties = _cases_and_properties(question, inherited, typed)
    export = [
        question.field("column", spellings.LINES),
        *(question.field(key) for key in ("input", "parts", "shown")),
    ]
    more = [
        *_identity(question, f"Q{position + 1}"),
        question.fold("export", "Where its responses are in an export", export),
        *question.strays(),
    ]
    parts += [
        question.fold(
            "params", "Marking: tolerance, units, form", [question.params(inherited, typed)]
        ),
        cases,
        question.fold("choices", "Choices", _choices(question), _CHOICES_HELP),
        properties,
        question.fold("help", "Clues (hints) and solution", _help(question), _CLUES_HELP),
        question.fold("tests", "Tests", [_question_tests(question)], _TESTS_HELP),
        question.fold("more", "Name and more", more),
    ]
    heading = f"Question {position + 1}"
    if problem.model is schema.ProblemTable:
        heading = f"Question ({letter_at(position)})"
    return QuestionForm(question.place, parts, heading=heading, name=name_of(tables, position))
