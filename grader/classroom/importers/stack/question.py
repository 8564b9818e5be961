"""One of STACK's questions as a problem."""

import re
from collections.abc import Mapping
from itertools import accumulate, pairwise
from typing import NamedTuple
from xml.etree.ElementTree import Element

from grader.classroom.importers.drafts import Draft, LeftOutError, without_blanks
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
    translator, draft = Translator(scope), Draft({})
    translator.statements(statements)
    texts = Texts(translator, draft)
    text = texts.of(element.find("questiontext"), is_needed=True)
    solution = texts.of(element.find("generalfeedback"))

    found = [read_input(each, translator) for each in element.findall("input")]
    found.sort(key=lambda each: text.find(f"[[{each.name}]]"))
    inputs = {each.name: each for each in found}
    for each in found:
        scope.stands_for(each.name, each.answer)
    trees = [t for each in element.findall("prt") for t in read_tree(each, inputs, texts)]
    total, grade = sum(each.value for each in trees), number_of(element, "defaultgrade", 1) or 1
    if not total or not inputs:
        raise LeftOutError("nothing in it is marked")
    # Rounding each running total keeps the sum exact.
    sums = [
        round(each * grade / total, 6) for each in accumulate((t.value for t in trees), initial=0.0)
    ]
    trees = [each._replace(value=b - a) for each, (a, b) in zip(trees, pairwise(sums), strict=True)]
    questions = _questions(inputs, trees, set(scope.variables))
    draft.problem = {
        "title": text_of(element, "name"),
        "text": text,
        "clues": texts.clues,
        "solution": solution,
        "params": _params(element, scope, inputs),
        "variables": {name: _as_data(formula) for name, formula in scope.variables.items()},
        "questions": questions,
    }
    comments = [*_CREDIT.findall(source), text_of(element, "questiondescription")]
    for name in (name for name in scope.variables if name in FUNCTIONS):
        if f"{name}(" in str(draft.problem):
            raise LeftOutError(
                f"its random variable `{name}` has the name of a function that it needs"
            )
    draft.notes += scope.notes
    draft.credits = [each for each in comments if _IS_CREDIT.search(each)]
    points = {t.name: sum(each.value for each in trees if each.name == t.name) for t in trees}
    return Translated(draft, translator, inputs, points)


def _as_data(formula: str) -> int | str:
    return int(formula) if re.fullmatch(r"-?[1-9]\d{0,14}", formula) else formula


def _questions(inputs: Mapping[str, Input], trees: list[Tree], variables: set[str]) -> list[Json]:
    questions: dict[str, Json] = {
        name: {
            "name": name,
            "answer": each.answer.text,
            "choices": each.choices and each.choices.text,
            "points": 0,
            "params": each.reading | each.rules,
        }
        for name, each in inputs.items()
    }
    for each in trees:
        name, points = each.inputs[0], round(each.value, 6)
        if not each.inputs[1:] and sum(t.inputs == each.inputs for t in trees) == 1:
            questions[name] |= for_one_input(each, inputs[name]) | {"points": points}
        else:
            own = (
                each.name
                if each.name not in {*questions, *variables}
                else f"{each.name}_{len(questions)}"
            )
            keys = for_several_inputs(each, [inputs[name] for name in each.inputs])
            questions[own] = {"name": own, "points": points} | keys
    return [without_blanks(each) for each in questions.values()]


def _params(element: Element, scope: Scope, inputs: Mapping[str, Input]) -> Json:
    cells = cells_of([scope.samples(each.answer) for each in inputs.values()])
    parts = [part for cell in cells for part in tree.walk(cell) if tree.symbols(part)]
    has_modulus = any(part[:2] == ("call", "Abs") for part in parts)
    # STACK takes log(x*y) for log(x) + log(y), and the like, which hold only for positive symbols.
    is_positive = text_of(element, "assumepositive") == "1" or (
        any(map(_is_branched, parts)) and not has_modulus
    )
    has_units = any(each.kind == "units" for each in inputs.values())
    long = (name for name in sorted(scope.symbols) if _needs_declaring(name) and not has_units)
    symbols: Json = {name: {} for name in long}
    if scope.is_complex:
        if "I" in scope.symbols:
            raise LeftOutError("it has both complex numbers and a symbol `I`")
        letter = scope.imaginary.removeprefix("sym")
        if letter not in scope.symbols and letter not in scope.variables:
            symbols["I"] = {"aliases": [letter], "latex": rf"\mathrm{{{letter}}}"}
    params: Json = {"assume": "positive" if is_positive else "real", "symbols": symbols}
    params["symbol_assumptions"] = dict.fromkeys(sorted(scope.unknown_functions), "function")
    return without_blanks(params | {"complexNumbers": scope.is_complex or None})


def _is_branched(node: tree.Node) -> bool:
    if node[0] == "pow":
        exponent = node[3][2] if node[3][0] == "neg" else node[3]
        return bool(tree.symbols(node[2])) and (exponent[0] != "num" or exponent[2] > 1)
    return node[:2] in (("call", "log"), ("call", "sqrt"))


def _needs_declaring(name: str) -> bool:
    stem = bare_name(name).partition("_")[0]
    return name == "e" or (
        bool(name[1:]) and name not in GREEK_LETTERS and (len(stem) > 1 or "_" in bare_name(name))
    )
