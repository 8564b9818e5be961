"""The library's steps over many submissions at once, in a form that processes can share.

Each step takes and gives bytes. A question and a response are written once, however many
submissions or cases use them, and equal comparisons and equal submissions are numbered alike.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

from grader.errors import GraderError, as_grader_error
from grader.limits import Limits
from grader.marking.cases import follow_up, merge
from grader.marking.comparisons import (
    ArrayComparison,
    CaseComparison,
    CellComparison,
    Comparison,
    HintComparison,
    Outcome,
)
from grader.marking.outcomes import as_tuples, decode_error, encode_error
from grader.marking.plans import Plan, assemble, plan_request
from grader.marking.previews import preview
from grader.marking.results import Result
from grader.question.compiler import Compiler
from grader.question.scheme import Scheme
from grader.syntax import jsonio
from grader.syntax.shapes import Shape, Texts

# A comparison, as its plan's number and then a cell's or a case's. WHOLE stands for the whole
# array in the first round, and for the hint in the second.
Step = Sequence[int]
WHOLE = -1


class Reply(NamedTuple):
    json: bytes
    # "correct", "incorrect", "needs_review" or "error".
    outcome: str

    @classmethod
    def of(cls, result: Result | GraderError) -> "Reply":
        if isinstance(result, GraderError):
            return cls(jsonio.dumps({"error": result.as_json()}), "error")

        data = jsonio.dumps({"result": result.as_json()})
        if result.needs_review:
            return cls(data, "needs_review")
        return cls(data, "correct" if result.is_correct else "incorrect")


def plan_lines(lines: Iterable[bytes | GraderError], compiler: Compiler) -> tuple[bytes, int]:
    """The plans of these requests, and how many comparisons their first round has."""
    questions: dict[bytes, int] = {}
    numbers: dict[Plan, int] = {}
    comparisons: dict[Comparison, int] = {}
    # Plans that agree in these are assembled and followed up in the same way.
    models: dict[tuple[Scheme, Shape, int], int] = {}
    plans: list[list[Any]] = []
    steps: list[Step] = []
    # For each line, the number of its plan.
    rows = []
    for line in lines:
        try:
            if isinstance(line, GraderError):
                raise line
            if len(line) > compiler.limits.request_bytes:
                raise compiler.limits.too_large()
            plan = plan_request(jsonio.loads(line), compiler)
        except Exception as error:
            rows.append(len(plans))
            plans.append(encode_error(as_grader_error(error)))
            continue

        number = numbers.setdefault(plan, len(plans))
        rows.append(number)
        if number < len(plans):
            continue

        needed = []
        for cell, comparison in enumerate(plan.comparisons()):
            index = comparisons.setdefault(comparison, len(steps))
            needed.append(index)
            if index == len(steps):
                steps.append((number, cell if type(comparison) is CellComparison else WHOLE))

        question, (cells, shape) = plan
        source = questions.setdefault(question.source, len(questions))
        answer_shape = question.texts.shape
        model = models.setdefault((question.scheme, answer_shape, question.case_count), number)
        # A response's shape is nearly always its answer's, and need not be written again.
        stored_shape = True if shape == answer_shape else [shape]
        plans.append([model, needed, source, cells, stored_shape])

    return b"\n".join([jsonio.dumps([rows, plans, steps]), *questions]), len(steps)


def preview_line(line: bytes, limits: Limits) -> Reply:
    try:
        request = jsonio.loads(line)
        result = preview(request["response"], request.get("params"), limits=limits)
    except Exception as error:
        return Reply.of(as_grader_error(error))
    return Reply(jsonio.dumps({"result": result}), "correct")


dump_steps = jsonio.dumps
load_steps = jsonio.loads_own


class Plans:
    """What `plan_lines` wrote. A question is compiled only if it is used."""

    def __init__(self, data: bytes, compiler: Compiler) -> None:
        head, *self._sources = data.split(b"\n")
        self._rows, self._plans, steps = jsonio.loads_own(head)
        self.first_steps: Sequence[Step] = steps
        self._compiler = compiler
        self._opened: dict[int, Plan] = {}

    def _plan(self, number: int) -> Plan:
        if (plan := self._opened.get(number)) is None:
            _, _, source, cells, stored_shape = self._plans[number]
            question = self._compiler.from_source(self._sources[source])
            shape = question.texts.shape if stored_shape is True else as_tuples(stored_shape[0])
            plan = self._opened[number] = Plan(question, Texts(tuple(cells), shape))
        return plan

    def first_comparison(self, step: Step) -> Comparison:
        number, cell = step
        question, response = self._plan(number)
        if cell == WHOLE:
            return ArrayComparison(question, response)
        return CellComparison(question, response.cells[cell], cell)

    def second_comparison(self, step: Step) -> Comparison:
        number, case = step
        question, response = self._plan(number)
        if case == WHOLE:
            return HintComparison(question, response)
        return CaseComparison(question, response, case)

    def assembled(self, outcomes: Sequence[Outcome]) -> list[Result | GraderError]:
        """Each plan's result before cases. Plans that come out alike share one."""
        identities = list(map(id, outcomes))
        known: dict[tuple[int, ...], Result | GraderError] = {}
        results: list[Result | GraderError] = []
        for stored in self._plans:
            model, needed = stored[:2]
            if isinstance(model, str):
                results.append(decode_error(stored))
                continue

            key = (model, *[identities[index] for index in needed])
            if key not in known:
                try:
                    known[key] = assemble(self._plan(model), [outcomes[index] for index in needed])
                except Exception as error:
                    known[key] = as_grader_error(error)
            results.append(known[key])
        return results

    def second_steps(self, results: Sequence[Result | GraderError]) -> list[Step]:
        known: dict[int, list[int]] = {}
        steps: list[Step] = []
        for number, result in enumerate(results):
            if not isinstance(result, Result):
                continue
            if id(result) not in known:
                model = self._plans[number][0]
                known[id(result)] = [
                    comparison.case if type(comparison) is CaseComparison else WHOLE
                    for comparison in follow_up(self._plan(model), result)
                ]
            steps += [(number, case) for case in known[id(result)]]
        return steps

    def replies(
        self,
        results: Sequence[Result | GraderError],
        steps: Sequence[Step] = (),
        outcomes: Sequence[Outcome] = (),
        write: Callable[[Result | GraderError], Reply] = Reply.of,
    ) -> list[Reply]:
        """Each submission's final reply, given the second round's steps and their outcomes."""
        followed: dict[int, list[Outcome]] = {}
        for (number, _), outcome in zip(steps, outcomes, strict=True):
            followed.setdefault(number, []).append(outcome)

        known: dict[tuple[int, ...], Reply] = {}
        replies = []
        for number, result in enumerate(results):
            second_round = followed.get(number, ())
            key = (id(result), *map(id, second_round))
            if key not in known:
                if second_round and isinstance(result, Result):
                    known[key] = write(merge(result, second_round))
                else:
                    known[key] = write(result)
            replies.append(known[key])
        return [replies[number] for number in self._rows]
