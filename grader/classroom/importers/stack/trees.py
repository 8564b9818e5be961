"""STACK's response trees as a question's parameters and its cases, in order."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple
from xml.etree.ElementTree import Element

from grader.classroom.importers.drafts import DraftCase, DraftQuestion, LeftOutError, without_blanks
from grader.classroom.importers.elements import as_number, number_of, text_of
from grader.classroom.importers.stack.answer_tests import Test, matches, read_test
from grader.classroom.importers.stack.formulas import AND, Formula
from grader.classroom.importers.stack.inputs import Input, Setting, Settings
from grader.classroom.importers.stack.maxima import names_in, parse_expression, parse_statements
from grader.classroom.importers.stack.texts import Texts

_MOST_PATHS = 64
# With more, a chain of nodes that each add their own score becomes a question for each.
_LONGEST_CHAIN = 3
_END = "-1"


class Branch(NamedTuple):
    mode: str
    score: float
    next: str
    feedback: str

    def after(self, score: float) -> float:
        return {"=": self.score, "+": score + self.score, "-": score - self.score}[self.mode]


class Step(NamedTuple):
    """One of a tree's nodes."""

    test: Test
    passed: Branch
    failed: Branch


class Path(NamedTuple):
    # Those that hold along it. The paths before it cover all that do not.
    tests: tuple[Test, ...]
    score: float
    feedback: str


class Tree(NamedTuple):
    name: str
    value: float
    inputs: tuple[str, ...]
    paths: list[Path]


def inputs_of(element: Element, inputs: Sequence[str]) -> tuple[str, ...]:
    sources = (text_of(node, key) for node in element.findall("node") for key in ("sans", "tans"))
    nodes = [
        *parse_statements(text_of(element, "feedbackvariables")),
        *map(parse_expression, sources),
    ]
    used = set().union(*map(names_in, nodes))
    return tuple(name for name in inputs if name in used)


def read_tree(element: Element, inputs: Mapping[str, Input], texts: Texts) -> list[Tree]:
    translator = texts.translator
    scope = translator.scope
    used = inputs_of(element, list(inputs))

    before = dict(scope.known)
    responses = {
        name: Formula(name, is_matrix=each.answer.is_matrix, varies=True)
        for name, each in inputs.items()
    }
    with scope.local(responses), translator.simplifying(text_of(element, "autosimplify") != "0"):
        translator.statements(parse_statements(text_of(element, "feedbackvariables")))
        steps = {text_of(n, "name"): _step(n, inputs, texts) for n in element.findall("node")}
    scope.known = before

    reached = {branch.next for step in steps.values() for branch in (step.passed, step.failed)}
    starts = [name for name in steps if name not in reached]
    if len(starts) != 1 or not reached <= {_END, *steps} or not used:
        raise LeftOutError("one of its response trees is incomplete")

    is_counted = text_of(element, "feedbackstyle") != "0"
    whole = Tree(text_of(element, "name"), number_of(element, "value", 1) * is_counted, used, [])
    if parts := _links(whole, steps, starts[0]):
        return parts
    paths = []
    for path in _paths(steps, starts[0], Path((), 0, ""), frozenset()):
        paths.append(path)
        if len(paths) > _MOST_PATHS:
            raise LeftOutError("one of its response trees has too many paths")
    return [whole._replace(paths=paths)]


def _step(node: Element, inputs: Mapping[str, Input], texts: Texts) -> Step:
    def branch(side: str) -> Branch:
        mode = text_of(node, f"{side}scoremode") or "="
        if mode not in ("=", "+", "-"):
            raise LeftOutError(f"one of its response trees has the mode `{mode[:10]}`")
        top, _, bottom = (text_of(node, f"{side}score") or "0").partition("/")
        score = as_number(top, "a score") / (as_number(bottom or "1", "a score") or 1)
        feedback = texts.of(node.find(f"{side}feedback"))
        return Branch(mode, score, text_of(node, f"{side}nextnode") or _END, feedback)

    return Step(read_test(node, inputs, texts.translator), branch("true"), branch("false"))


def _paths(
    steps: Mapping[str, Step], name: str, path: Path, seen: frozenset[str]
) -> Iterator[Path]:
    if name == _END:
        yield path._replace(score=round(min(max(path.score, 0), 1), 3))
        return
    if name in seen:
        raise LeftOutError("one of its response trees has a cycle")
    step = steps[name]
    for branch, tests in ((step.passed, (*path.tests, step.test)), (step.failed, path.tests)):
        feedback = " ".join(filter(None, (path.feedback, branch.feedback)))
        longer = Path(tests, branch.after(path.score), feedback)
        yield from _paths(steps, branch.next, longer, seen | {name})


def _links(whole: Tree, steps: Mapping[str, Step], name: str) -> list[Tree]:
    """A tree for each node, if each adds its own share for an input of its own."""
    parts: list[Tree] = []
    while name != _END and len(parts) < len(steps):
        test, passed, failed = steps[name]
        adds = not parts or (passed.mode == "+" and failed.mode != "=")
        if not adds or passed.next != failed.next or failed.score or not test.input:
            return []
        paths = [Path((test,), 1, passed.feedback), Path((), 0, failed.feedback)]
        parts.append(Tree(whole.name, whole.value * passed.score, (test.input,), paths))
        name = passed.next
    is_whole = abs(sum(part.value for part in parts) - whole.value) < 0.02 * whole.value
    is_each_own = len({part.inputs for part in parts}) == len(parts) == len(whole.inputs)
    if not is_whole or not is_each_own or len(parts) <= _LONGEST_CHAIN:
        return []
    scale = whole.value / sum(part.value for part in parts)
    return [part._replace(value=part.value * scale) for part in parts]


def _as_one(tests: Sequence[Test]) -> Test | None:
    """Tests of one input against one answer, such as its value and then its form."""
    if not tests or any(not each.input or each.answer != tests[0].answer for each in tests):
        return None
    kinds = [each.params for each in tests if each.params]
    if kinds[1:]:
        return None
    return tests[0]._replace(params=kinds[0] if kinds else {})


def _with_rules(params: Settings, own: Input) -> dict[str, Setting]:
    asked = params.get("form")
    forms = [*asked, *own.forms] if isinstance(asked, list) else [*own.forms]
    if params.keys() & {"decimal_places", "significant_figures"}:
        forms = [form for form in forms if form != "exact"]
    return without_blanks({**own.rules, **params, "form": forms})


def for_one_input(tree: Tree, own: Input) -> DraftQuestion:
    """The keys of that input's question."""
    first, *others = tree.paths
    main = _as_one(first.tests) if first.score == 1 else None
    params = _with_rules(main.params if main else {"cases_decide": True}, own)
    cases = _cases(others if main else tree.paths, [own], params, own.name)

    if len(cases) == 1 and cases[0].get("when") == "true" and "mark" not in cases[0]:
        params["feedback_for_incorrect_response"] = cases.pop()["feedback"]
    return DraftQuestion(
        answer=main.answer if main else own.answer.text,
        solution=first.feedback if main and own.name not in first.feedback else "",
        params=without_blanks({**own.reading, **params, "cases": cases}),
    )


def for_several_inputs(tree: Tree, inputs: Sequence[Input]) -> DraftQuestion:
    """The keys of a question with no input of its own."""
    all_answered = " and ".join(f"answered({each.name})" for each in inputs)
    cases = [DraftCase(when=f"not ({all_answered})"), *_cases(tree.paths, inputs, {}, "")]
    reading = {"physical_quantity": True} if any(each.kind == "units" for each in inputs) else {}
    return DraftQuestion(params={**reading, "cases": cases})


def _as_response(text: str, name: str) -> str:
    return re.sub(rf"\b{re.escape(name)}\b", "response", text) if name else text


def _cases(
    paths: Sequence[Path], inputs: Sequence[Input], params: Settings, own_name: str
) -> list[DraftCase]:
    """`own_name` is that of the question's input, if it has one."""
    paths = list(paths)
    while paths and not paths[-1].score and not paths[-1].feedback:
        paths.pop()

    can_have_answers = own_name and not inputs[0].choices and "cases_decide" not in params
    cases: list[DraftCase] = []
    for path in paths:
        test = _as_one(path.tests) if can_have_answers else None
        # A case that could repeat another's answer, or the question's, is no fault as a condition.
        if test and not _is_repeat(test, cases):
            case = _with_an_answer(test, inputs[0], params)
        else:
            case = DraftCase(when=_as_response(_condition(path, inputs), own_name))

        if path.score:
            case["mark"] = path.score
        if path.feedback or "answer" in case:
            case["feedback"] = _as_response(path.feedback, own_name)
        cases.append(case)
    return cases


def _with_an_answer(test: Test, own: Input, of_question: Settings) -> DraftCase:
    case = DraftCase(answer=test.answer)
    params = _with_rules(test.params, own)
    if params != of_question:
        unset = [name for name in of_question if name not in params]
        case["params"] = dict.fromkeys(unset, "") | params
    return case


def _condition(path: Path, inputs: Sequence[Input]) -> str:
    conditions = [test.condition for test in path.tests]
    if path.score:
        conditions += _validity(inputs)
    return " and ".join(each.within(AND + 1) for each in conditions) or "true"


def _is_repeat(test: Test, cases: Sequence[DraftCase]) -> bool:
    return any(case.get("answer") == test.answer for case in cases)


def _validity(inputs: Sequence[Input]) -> list[Formula]:
    """What STACK refuses as invalid earns nothing."""
    return [
        matches(Formula(each.name), Formula(each.name), each.rules) for each in inputs if each.rules
    ]
