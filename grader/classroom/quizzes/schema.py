"""Every key of a quiz file, declared once.

The reader, the checker, the editor's fields, the JSON Schema and the manual's table come from here.
A field's title is its label in the editor, and its description is its line in the manual.
"""

from collections.abc import Collection
from typing import Annotated, Any, Literal, Self

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Discriminator,
    Field,
    Tag,
    TypeAdapter,
    ValidationError,
    model_validator,
)

from grader.classroom.quizzes import keys
from grader.classroom.quizzes.keys import TOML_ADVICE, FaultError, must_be, one_of, tables
from grader.question.params import KNOWN
from grader.question.variables import MOST_VARIABLES
from grader.syntax.jsonio import Json

FORMAT = 1
MOST_QUESTIONS = 100
# A question file may have keys of its owner's, but none that looks like one of these.
_QUESTION_FILE_KEYS = ("answer", "params", "title", "points", "tests", "format")
_NEVER_IN_CASES = ("title", "points", "tests", "follow_through")
_TEXT_LABEL = "Text: Markdown, with $mathematics$ and {@values@}"
_TEXT_HELP = (
    "Markdown with `$...$` mathematics. `{@a*x + b@}` shows a value, with no `1x` or `+ -3`. "
    "HTML stays text"
)


def key(default: Any, label: str, help: str, alias: str | None = None) -> Any:
    return Field(default, title=label, description=help, alias=alias)


class Table(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    @classmethod
    def key_names(cls) -> list[str]:
        return [field.alias or name for name, field in cls.model_fields.items()]

    @classmethod
    def known(cls, given: Json) -> Json:
        """The keys that mean something here. Raises FaultError at one that is misplaced."""
        keys.check_keys(given, cls.key_names())
        return given

    @model_validator(mode="before")
    @classmethod
    def _without_nulls(cls, given: Json) -> Json:
        known = cls.known(given)
        return {name: known[name] for name in known if known[name] is not None or name == "answer"}


# Cases and tests are kept as they are written. A faulty one is a finding of `check`, and does
# not stop the file from being read.


class CaseTable(Table):
    answer: Any = key(None, "If the response is", "The response that you expect")
    when: str = key(
        "", "Or if", "A condition on `response`, the variables and the problem's other questions"
    )
    feedback: str = key("", "Say", "What the student is told")
    note: str = key("", "Note", "For yourself")
    mark: float | None = key(None, "Share of the points, 0 to 1", "The share that it earns")
    params: Json = key({}, "Parameters", "They overlay the question's")


class TestTable(Table):
    response: Any = key(..., "Response", "What is typed. For several questions, a table by name")
    variables: Json = key({}, "Numbers", "Fixes these variables")
    earlier: Json = key({}, "Earlier responses", "For follow-through, by question name")
    note: Any = key("", "Note", "For yourself")


class _Expecting(TestTable):
    is_correct: bool | None = key(None, "Is correct", "Expects full marks, or not")


class QuestionTest(_Expecting):
    matched_case: int | bool | None = key(None, "Case", "Expects this case, or false for none")
    score: float | None = key(None, "Score", "Expects this share")
    hint: str | bool | None = key(None, "Hint", "Expects the hint with this code")
    feedback: str | None = key(None, "Feedback", "Expects feedback with these words in it")
    error: str | bool | None = key(None, "Error", "Expects the error with this code")


class QuizTest(_Expecting):
    points: float | None = key(None, "Points", "Expects these points in all")
    needs_review: bool | None = key(None, "Needs review", "Expects it to go to review, or not")


def _check_not_stray(table: Any, allowed: Collection[str] = ()) -> None:
    for name in table if isinstance(table, dict) else ():
        if (name in KNOWN or name in _NEVER_IN_CASES) and name not in allowed:
            raise FaultError(f"`{name}` is inside a case or a test. {TOML_ADVICE}")


def _params(params: Any) -> Any:
    if not isinstance(params, dict):
        raise ValueError("must be a table of parameters")
    for name in (*_QUESTION_FILE_KEYS, "require", "column", "shown", *RuleKeys.key_names()):
        if name in params:
            raise FaultError(f"`{name}` is inside `params`. In TOML, put it above that heading.")
    cases = params.get("cases")
    for case in cases if isinstance(cases, list) else ():
        _check_not_stray(case)
    return params


def _tests_like(model: type[Table]) -> BeforeValidator:
    def check(value: Any) -> Any:
        tests = value or []
        are_tables = isinstance(tests, list) and all(isinstance(test, dict) for test in tests)
        if not are_tables or not all("response" in test for test in tests):
            raise ValueError("must be a list of tables, each with a `response`")
        for test in tests:
            _check_not_stray(test, model.key_names())
            if not isinstance(test.get("variables"), dict | None):
                raise FaultError("`variables` must be a table.")
        return tests

    return BeforeValidator(check, list[model])  # type: ignore[valid-type]


class VariableTable(Table):
    first: keys.Bound | None = key(None, "From", "The least number to draw", alias="from")
    to: keys.Bound | None = key(None, "To", "The greatest")
    step: keys.Bound = key(1, "Step", "The gap between them")
    choose: Annotated[list[Any], must_be(list, "a list")] = key([], "One of", "Values to draw from")
    column: keys.Text = key("", "Column", "The column of an export that gives it")
    pattern: keys.Pattern | None = key(
        None, "Pattern", "A regular expression that finds it in an export's question text"
    )

    @model_validator(mode="after")
    def _has_values(self) -> Self:
        given = self.model_fields_set
        if given.isdisjoint(("first", "to", "step")):
            if not self.choose and not self.column and self.pattern is None:
                raise FaultError("it needs `from` and `to`, `choose`, `column` or `pattern`.")
        elif self.first is None or self.to is None or "choose" in given:
            raise FaultError("`from`, `to` and `step` must be numbers, with no `choose`.")
        elif self.step <= 0 or self.to < self.first:
            raise FaultError("`to` must not be below `from`, and `step` must be positive.")
        return self


def _variables(given: Any) -> Any:
    if not isinstance(given, dict):
        raise ValueError("must be a table")
    if len(given) > MOST_VARIABLES:
        raise ValueError(f"is over the limit of {MOST_VARIABLES}")
    for name in ("require", "title", "clues"):
        if not isinstance(given.get(name, {}), dict):
            raise FaultError(f"`{name}` is inside `variables`. {TOML_ADVICE}")
    return given


def _value(value: Any) -> Any:
    if not isinstance(value, str | int | float | list):
        raise FaultError(f"it must be a number, an expression, an array or a table. {TOML_ADVICE}")
    return value


_Value = Annotated[Any, BeforeValidator(_value, str | float | list[Any])]
_Variable = Annotated[
    Annotated[VariableTable, Tag("table")] | Annotated[_Value, Tag("value")],
    Discriminator(lambda given: "table" if isinstance(given, dict) else "value"),
]
_Variables = Annotated[dict[keys.VariableName, _Variable], BeforeValidator(_variables)]
_Params = Annotated[Json, BeforeValidator(_params)]
_QuestionTests = Annotated[list[Json], _tests_like(QuestionTest)]
_QuizTests = Annotated[list[Json], _tests_like(QuizTest)]


class RuleKeys(Table):
    """An activity takes those that the file gives when it is published."""

    attempts: keys.Count = key(0, "Attempts allowed", "How many, or 0 for any number")
    counts: Annotated[Literal["best", "first", "last"], one_of("best", "first", "last")] = key(
        "best", "The attempt that counts", "`best`, `first` or `last`"
    )
    new_numbers: keys.Flag = key(
        False, "New numbers at each attempt", "Whether each attempt has a new draw"
    )
    opens: keys.Moment = key(None, "Opening time", "Written as `closes` is")
    closes: keys.Moment = key(
        None, "Closing time", "Such as `2027-03-02T17:00:00+01:00`. With no zone it is UTC"
    )
    late_until: keys.Moment = key(
        None, "Late work is taken until", "The end of a late period, which begins at `closes`"
    )
    late_penalty: keys.Percentage = key(
        0.0, "Late penalty (%)", "The percentage of its mark that a late attempt loses"
    )
    time_limit: keys.Minutes = key(
        0.0, "Time limit (minutes)", "For each attempt, from Start. 0 for none"
    )
    results: Annotated[
        Literal["at_once", "after_close", "withheld"], one_of("at_once", "after_close", "withheld")
    ] = key("at_once", "Results show", "`at_once`, `after_close` or `withheld`")
    shows_feedback: Annotated[
        Literal["with_results", "after_close"], one_of("with_results", "after_close")
    ] = key(
        "with_results",
        "Feedback shows",
        "`with_results`, or `after_close`, before which a result is only its total",
    )
    practice: keys.Flag = key(
        False, "Practice", "Whether students check, reveal and redraw one problem at a time"
    )
    shows_clues: keys.Flag = key(False, "Show clues", "Whether clues show outside practice")
    shows_solutions: Annotated[
        Literal["after_close", "after_attempt", "never"],
        one_of("after_close", "after_attempt", "never"),
    ] = key("after_close", "Solutions show", "`after_close`, `after_attempt` or `never`")

    @model_validator(mode="after")
    def _can_release(self) -> Self:
        for name in ("results", "shows_feedback"):
            if getattr(self, name) == "after_close" and not self.closes:
                raise FaultError(f"`{name}` after_close needs `closes`.")
        if self.opens and self.closes and self.closes <= self.opens:
            raise FaultError("`closes` must be later than `opens`.")
        if self.late_until and not (self.closes and self.closes < self.late_until):
            raise FaultError("`late_until` needs a `closes` that is earlier.")
        return self


class Section(Table):
    """What a quiz, a problem and a question all have."""

    title: keys.Title = key("", "Title", "A quiz's or a problem's heading")
    text: keys.Text = key("", _TEXT_LABEL, _TEXT_HELP)
    params: _Params = key({}, "Marking", "A question's overlay its problem's, and those the quiz's")


class _Named(Table):
    name: keys.Name = key("", "Name", "By default `P1`, `P2`, ... or `Q1`, `Q2`, ...")
    id: keys.Id = key("", "Id", "What students' work knows it by. By default its full name")


class Drawing(Table):
    variables: _Variables = key({}, "Variables", "Drawn for each student, or worked out")
    require: keys.Conditions = key([], "Conditions", "A draw that fails one is made again")


class _Helping(Table):
    solution: keys.Text = key(
        "", "Solution", "A worked solution, shown once it can give nothing away"
    )
    clues: keys.Texts = key([], "Clues", "Texts that a student opens one at a time")


class PlainQuestion(_Named, Section):
    """All that a question file has."""

    answer: Any = key(..., "Answer", "An expression, an array of them, or one that gives an array")
    points: keys.Points = key(1.0, "Points", "By default 1. It may be 0")
    tests: _QuestionTests = key([], "Tests", "Responses, with what they should earn")
    column: keys.Columns = key([], "Column", "Where its responses are in an export")
    input: keys.Text = key("", "Input", "Which of a STACK question's inputs it is, in an export")
    parts: keys.Positions = key([], "Parts", "Which of a Cloze question's parts it is")
    shown: keys.Text = key("", "Shown", "Words of its text that pick it from random questions")


class QuestionTable(_Helping, PlainQuestion):
    answer: Any = key(
        None, "Answer",
        "An expression, an array of them, or one that gives an array. With none, the question has "
        "no input and its cases mark it",
    )  # fmt: skip
    label: keys.Texts = key([], "Label", "What stands before the input; a list for several arrays")
    choices: Annotated[Any, must_be(list | str, "a list, or an expression that gives one")] = key(
        [], "Choices",
        "Values, tables of `value` and `text`, or an expression that gives a list. If `answer` is "
        "a list, a student may choose several",
    )  # fmt: skip
    shuffle: keys.Flag = key(
        False, "Shuffle", "Whether each student has the choices in their own order"
    )
    follow_through: Annotated[Any, must_be(bool | str | list, "true, or an expression")] = key(
        False, "Follow-through",
        "The answer in terms of earlier questions' names, which earns full marks from the "
        "student's own responses. `true` if `answer` is already written so",
    )  # fmt: skip


class ProblemTable(_Named, Drawing, _Helping, Section):
    pool: keys.Name = key("", "Pool", "Problems with the same one are alternatives")
    questions: Annotated[list[QuestionTable], tables("problems.questions", MOST_QUESTIONS)] = key(
        ..., "Questions", "What it asks"
    )
    tests: _QuizTests = key([], "Tests", "Responses, with what they should earn")


class _File(RuleKeys):
    format: int = key(FORMAT, "Format", f"The file's format, which is {FORMAT}")


class _Illustrated(_File):
    figures: keys.Figures = key(
        {},
        "Figures",
        "Each picture in base64, by name. It is filled from the files beside the quiz",
    )


class QuizFile(_Illustrated, Section):
    model_config = ConfigDict(title="A quiz of problems")

    pools: keys.Pools = key({}, "Pools", "How many of each pool a student gets, by default 1")
    problems: Annotated[list[ProblemTable], tables("problems", MOST_QUESTIONS)] = key(
        ..., "Problems", "Each is a text with its own variables and questions"
    )
    tests: _QuizTests = key([], "Tests", "Responses, with what they should earn")

    @classmethod
    def known(cls, given: Json) -> Json:
        for name in ("questions", *Drawing.key_names()):
            if name in given:
                raise FaultError(f"`{name}` belongs in a problem, since the file has `problems`.")
        return super().known(given)


class ProblemFile(_Illustrated, Drawing, _Helping, Section):
    model_config = ConfigDict(title="A quiz of one problem")

    questions: Annotated[list[QuestionTable], tables("questions", MOST_QUESTIONS)] = key(
        ..., "Questions", "What it asks"
    )
    tests: _QuizTests = key([], "Tests", "Responses, with what they should earn")


class QuestionFile(_File, Drawing, PlainQuestion):
    model_config = ConfigDict(title="A question file", extra="ignore")

    @classmethod
    def known(cls, given: Json) -> Json:
        allowed = set(cls.key_names()) - set(_Named.key_names())
        for name in given:
            # Its owner may have used a quiz's other keys for notes.
            if name not in allowed and name not in QuestionTable.key_names():
                keys.check_not_misspelt(name, _QUESTION_FILE_KEYS)
        allowed -= {name for name in _LATER_RULES if name in given and _is_a_note(name, given)}
        return {name: value for name, value in given.items() if name in allowed}


# A question file could have notes under these names before they were rules.
_LATER_RULES = ("opens", "late_until", "late_penalty", "time_limit", "shows_feedback")


def _is_a_note(name: str, given: Json) -> bool:
    try:
        TypeAdapter(RuleKeys.model_fields[name].rebuild_annotation()).validate_python(given[name])
    except ValidationError:
        return True
    return False


AnyFile = QuizFile | ProblemFile | QuestionFile


def kind_of(data: Json) -> type[AnyFile]:
    # In a question file, `problems` may be its owner's note.
    if "problems" in data and "answer" not in data:
        return QuizFile
    return ProblemFile if "questions" in data else QuestionFile
