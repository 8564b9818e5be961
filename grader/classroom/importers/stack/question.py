"""One of STACK's questions as a problem."""

import re
from collections.abc import Mapping
from itertools import accumulate, pairwise
from typing import NamedTuple
from xml.etree.ElementTree import Element

from grader.classroom.importers.drafts import Draft, DraftQuestion, LeftOutError, without_blanks
from grader.classroom.importers.elements import number_of, text_of
from grader.classroom.importers.stack import functions  # noqa: F401
from grader.classroom.importers.stack.inputs import Input, read_input
from grader.classroom.importers.stack.maxima import Node, parse_statements
from grader.classroom.importers.stack.scope import Scope
from grader.classroom.importers.stack.texts import Texts
from grader.classroom.importers.stack.translating import Translator
from grader.classroom.importers.stack.trees import (
    Tree,
    for_one_input,
    for_several_inputs,
    read_tree,
)
from grader.compare.verdict import TooLargeError
from grader.language.table import FUNCTIONS
from grader.language.values import cells_of
from grader.limits import Limits
from grader.question.variables import bare_name
from grader.syntax import tree
from grader.syntax.characters import GREEK_LETTERS
from grader.syntax.jsonio import Json

_CREDIT = re.compile(r"/\*(.*?)\*/", re.DOTALL)
_IS_CREDIT = re.compile(r"copyright|licen[cs]e|author|written by|created by|©", re.IGNORECASE)


class Translated(NamedTuple):
    draft: Draft
    translator: Translator
    inputs: Mapping[str, Input]
    # The points of each of its response trees.
    points: Mapping[str, float]


def translate(element: Element, limits: Limits, reverses_roots: bool = False) -> Translated:
    """Raises LeftOutError."""
    names = frozenset(text_of(each, "name") for each in element.findall("input"))
    try:
        first = _translated(element, names, limits, reverses_roots)
        scope = first.translator.scope
        # Only now is it known which variables have a symbol's name, and whether i is used.
        if scope.symbols.isdisjoint(scope.variables) and not scope.is_complex:
            return first
        return _translated(element, names | scope.symbols, limits, reverses_roots, scope.is_complex)
    except (TooLargeError, RecursionError):
        raise LeftOutError("its Maxima is too large to translate") from None


def _assigned(node: Node) -> set[str]:
    own = {node.parts[0].value} if node.is_a("operator", ":") else set()
    return own.union(*map(_assigned, node.parts))


def _translated(
    element: Element,
    reserved: frozenset[str],
    limits: Limits,
    reverses_roots: bool,
    is_complex: bool = False,
) -> Translated:
    source = text_of(element, "questionvariables")
    statements = parse_statements(source)
    scope = Scope(
        limits,
        reserved,
        assigned=frozenset(_assigned(Node("block", "", tuple(statements)))),
        simplifies=text_of(element, "questionsimplify") != "0",
        imaginary=text_of(element, "complexno") or "i",
        reverses_roots=reverses_roots,
        is_complex=is_complex,
    )
    translator = Translator(scope)
    translator.statements(statements)

    draft = Draft(title=text_of(element, "name"))
    texts = Texts(translator, draft)
    draft.text = texts.of(element.find("questiontext"), is_needed=True)
    draft.solution = texts.of(element.find("generalfeedback"))

    found = [read_input(each, translator) for each in element.findall("input")]
    found.sort(key=lambda each: draft.text.find(f"[[{each.name}]]"))
    inputs = {each.name: each for each in found}
    for each in found:
        scope.stands_for(each.name, each.answer)

    trees = _trees(element, inputs, texts)
    draft.questions = _questions(inputs, trees, set(scope.variables))
    draft.params = _params(element, scope, inputs)
    draft.variables = {name: _as_data(formula) for name, formula in scope.variables.items()}
    for name in scope.variables:
        if name in FUNCTIONS and f"{name}(" in str(draft.as_table()):
            raise LeftOutError(
                f"its random variable `{name}` has the name of a function that it needs"
            )

    comments = [*_CREDIT.findall(source), text_of(element, "questiondescription")]
    draft.credits = [each for each in comments if _IS_CREDIT.search(each)]
    draft.notes += scope.notes

    points: dict[str, float] = {}
    for part in trees:
        points[part.name] = points.get(part.name, 0) + part.value
    return Translated(draft, translator, inputs, points)


def _trees(element: Element, inputs: Mapping[str, Input], texts: Texts) -> list[Tree]:
    """Their values add up to the question's points."""
    trees = []
    for source in element.findall("prt"):
        trees += read_tree(source, inputs, texts)

    total = sum(each.value for each in trees)
    points = number_of(element, "defaultgrade", 1) or 1
    if not total or not inputs:
        raise LeftOutError("nothing in it is marked")

    # Rounding each running total keeps the sum exact.
    running = accumulate((each.value for each in trees), initial=0.0)
    rounded = [round(each * points / total, 6) for each in running]
    values = [after - before for before, after in pairwise(rounded)]
    return [each._replace(value=value) for each, value in zip(trees, values, strict=True)]


def _as_data(formula: str) -> int | str:
    return int(formula) if re.fullmatch(r"-?[1-9]\d{0,14}", formula) else formula


def _questions(
    inputs: Mapping[str, Input], trees: list[Tree], variables: set[str]
) -> list[DraftQuestion]:
    questions = {
        name: DraftQuestion(
            name=name,
            answer=each.answer.text,
            choices=each.choices.text if each.choices else "",
            points=0,
            params=each.reading | each.rules,
        )
        for name, each in inputs.items()
    }
    for each in trees:
        is_alone = sum(other.inputs == each.inputs for other in trees) == 1
        if len(each.inputs) == 1 and is_alone:
            [name] = each.inputs
            keys = for_one_input(each, inputs[name])
        else:
            is_taken = each.name in questions or each.name in variables
            name = f"{each.name}_{len(questions)}" if is_taken else each.name
            questions[name] = DraftQuestion(name=name)
            keys = for_several_inputs(each, [inputs[used] for used in each.inputs])

        questions[name]["points"] = round(each.value, 6)
        questions[name].update(keys)
    return list(questions.values())


def _params(element: Element, scope: Scope, inputs: Mapping[str, Input]) -> Json:
    cells = cells_of([scope.samples(each.answer) for each in inputs.values()])
    parts = [part for cell in cells for part in tree.walk(cell) if tree.symbols(part)]
    has_modulus = any(part[:2] == ("call", "Abs") for part in parts)
    # STACK takes log(x*y) for log(x) + log(y), and the like, which hold only for positive symbols.
    needs_positive = any(map(_is_branched, parts)) and not has_modulus
    is_positive = needs_positive or text_of(element, "assumepositive") == "1"

    params = {
        "assume": "positive" if is_positive else "real",
        "symbols": _symbols(scope, inputs),
        "symbol_assumptions": dict.fromkeys(sorted(scope.unknown_functions), "function"),
        "complexNumbers": True if scope.is_complex else None,
    }
    return without_blanks(params)


def _symbols(scope: Scope, inputs: Mapping[str, Input]) -> dict[str, dict[str, str | list[str]]]:
    symbols: dict[str, dict[str, str | list[str]]] = {}
    if not any(each.kind == "units" for each in inputs.values()):
        symbols = {name: {} for name in sorted(scope.symbols) if _needs_declaring(name)}

    if scope.is_complex:
        if "I" in scope.symbols:
            raise LeftOutError("it has both complex numbers and a symbol `I`")
        letter = scope.imaginary.removeprefix("sym")
        if letter not in scope.symbols and letter not in scope.variables:
            symbols["I"] = {"aliases": [letter], "latex": rf"\mathrm{{{letter}}}"}
    return symbols


def _is_branched(node: tree.Node) -> bool:
    if node[0] == "pow":
        exponent = node[3][2] if node[3][0] == "neg" else node[3]
        return bool(tree.symbols(node[2])) and (exponent[0] != "num" or exponent[2] > 1)
    return node[:2] in (("call", "log"), ("call", "sqrt"))


def _needs_declaring(name: str) -> bool:
    if name == "e":
        return True
    if len(name) <= 1 or name in GREEK_LETTERS:
        return False
    bare = bare_name(name)
    return len(bare) > 1 or "_" in bare
