"""Feedback cases: the teacher's words for an anticipated wrong response."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from grader import messages
from grader.errors import GraderError, QuestionError
from grader.marking.plans import Comparison, Plan, as_json
from grader.question.memory import Memo
from grader.question.params import options_from
from grader.question.values import truth
from grader.syntax import jsonio
from grader.syntax.jsonio import Json
from grader.syntax.shapes import flatten

# These shape a reply, and say nothing about whether a case matches.
_REPLY_ONLY = ("explain", "hints", "partial_credit", "weights")


class Case(NamedTuple):
    options_key: str
    # As JSON.
    answer: str
    feedback: str
    mark: bool | None
    override: bool
    warning: str | None


class FollowUp(NamedTuple):
    """The second round of comparisons, for an incorrect result."""

    # Each case, or why it cannot be evaluated.
    cases: Sequence[Case | str]
    # As JSON.
    response: str
    hint: Comparison | None

    def comparisons(self) -> list[Comparison]:
        found: list[Comparison] = [
            ("case", case.options_key, self.response, case.answer, "")
            for case in self.cases
            if isinstance(case, Case)
        ]
        return [*found, self.hint] if self.hint else found


_known: Memo[Sequence[Case | str]] = Memo(500_000)


def follow_up(plan: Plan, result: Json) -> FollowUp | None:
    hinting = plan.options.hints and "needs_review" not in result
    if result["is_correct"] or not (plan.cases or hinting):
        return None
    response = as_json(plan.response, plan.response_shape)
    return FollowUp(_cases(plan), response, plan.whole("hint") if hinting else None)


def _cases(plan: Plan) -> Sequence[Case | str]:
    written = jsonio.dumps(plan.cases)
    if (known := _known.get((plan.options, written))) is not None:
        return known
    cases: list[Case | str] = []
    for case in plan.cases:
        try:
            cases.append(_read(case, plan))
        except GraderError as error:
            cases.append(error.message)
    size = len(written) + len(plan.options.key) * len(cases)
    return _known.keep((plan.options, written), cases, size)


def case_params(case: Any, params: Mapping[str, Any]) -> Json:
    """The parameters under which a case is matched. Raises an error if the case is malformed."""
    if not isinstance(case, Mapping):
        raise QuestionError("invalid_case", "A case must be an object.")
    for key in ("answer", "feedback"):
        if case.get(key) is None:
            raise QuestionError("invalid_case", f"The case has no `{key}`.")
    if not isinstance(case["feedback"], str):
        raise QuestionError("invalid_case", "The case's `feedback` must be text.")
    own = case.get("params") or {}
    if not isinstance(own, Mapping):
        raise QuestionError("invalid_case", "The case's `params` must be an object.")
    merged = {**params, **own}
    for name in (*_REPLY_ONLY, "cases"):
        merged.pop(name, None)
    # A tolerance has two names, and the case's must replace the request's under either.
    for names in (("atol", "absolute_tolerance"), ("rtol", "relative_tolerance")) if own else ():
        merged |= {name: own.get(name) for name in names if not own.keys().isdisjoint(names)}
    return merged


def _read(case: Any, plan: Plan) -> Case:
    limits = plan.options.language.limits
    options = options_from(case_params(case, plan.params), limits)
    answer = as_json(*flatten(case["answer"], limits, "case's answer", QuestionError))
    mark = None if case.get("mark") is None else truth(case["mark"])
    invalid = mark is None and case.get("mark") is not None
    return Case(
        options.key,
        answer,
        case["feedback"],
        mark,
        options.override_eval_feedback,
        "The case's `mark` must be 0 or 1, so it was ignored." if invalid else None,
    )


def merge(result: Json, follow: FollowUp, outcomes: Sequence[Json]) -> Json:
    """The final result, given the outcomes of the follow-up's comparisons."""
    result, pending = dict(result), iter(outcomes)
    warnings: list[Json] = []
    matches: list[tuple[int, Case, Json]] = []
    mark_in_doubt = False
    for index, case in enumerate(follow.cases):
        if isinstance(case, str):
            warnings.append({"case": index, "message": case})
            continue
        outcome = next(pending)
        problems = [case.warning]
        if "error" in outcome:
            problems.append(outcome["error"]["message"])
        elif outcome["is_correct"]:
            matches.append((index, case, outcome))
        elif "needs_review" in outcome:
            problems.append("Whether the response matches this case is undecided.")
            mark_in_doubt |= case.mark is not None and not matches
        warnings += [{"case": index, "message": problem} for problem in problems if problem]
    if matches:
        _apply(result, *matches[0])
    elif follow.hint and (code := next(pending).get("hint")):
        said = [result.get("feedback"), messages.HINTS[code]]
        result |= {"feedback": messages.LINE_BREAK.join(filter(None, said)), "hint": code}
    if len(matches) > 1:
        indices = ", ".join(str(index) for index, _, _ in matches)
        message = f"Cases {indices} all matched. Only the first is used, as cases apply in order."
        warnings.append({"case": matches[0][0], "message": message})
    if mark_in_doubt:
        result["needs_review"] = True
    if warnings:
        result["warnings"] = warnings
    return result


def _apply(result: Json, index: int, case: Case, outcome: Json) -> None:
    result["matched_case"] = index
    result["feedback"] = case.feedback
    if not case.override and outcome.get("feedback"):
        result["feedback"] += messages.LINE_BREAK + outcome["feedback"]
    if case.mark is not None:
        result["is_correct"] = case.mark
        if "score" in result:
            result["score"] = float(case.mark)
    if case.mark:
        result.pop("needs_review", None)
