"""Fuzzes a grammar: python -m benchmarks.fuzz plain|latex|arrays|language|maxima
[libFuzzer's options].

Any text must give a tree or a typed error, and a tree must print. It needs atheris.
"""

import json
import sys
import tempfile
from contextlib import suppress
from functools import partial
from pathlib import Path

import atheris

with atheris.instrument_imports(
    include=["grader.syntax", "grader.language", "grader.question", "grader.classroom.importers"]
):
    from grader.classroom.importers.drafts import LeftOutError
    from grader.classroom.importers.stack import functions  # noqa: F401
    from grader.classroom.importers.stack.maxima import parse_statements
    from grader.classroom.importers.stack.scope import Scope
    from grader.classroom.importers.stack.translating import CALLS, Translator
    from grader.compare.verdict import TooLargeError
    from grader.errors import GraderError
    from grader.language.parsing import Names, parse_formula
    from grader.language.showing import as_words
    from grader.language.table import FUNCTIONS
    from grader.language.values import AlgebraError, as_data
    from grader.limits import DEFAULT_LIMITS, Limits, deep_recursion
    from grader.marking.evaluation import compiler_for
    from grader.question.variables import UnreadableValueError, read_variables
    from grader.syntax.arrays import Expectation, read_array
    from grader.syntax.cell import parse
    from grader.syntax.printing import as_latex, as_text
    from grader.syntax.shapes import paths
    from grader.syntax.tokens import UnreadableError
    from grader.syntax.vocabulary import Context

SYMBOLS = {"qd": {"latex": r"\dot{q}", "aliases": ["q'"]}, "V_m": {"latex": "V_{max}"}}
VOCABULARIES = [
    compiler_for(DEFAULT_LIMITS).scheme(params).language.vocabulary
    for params in (
        {},
        {"strict_syntax": False},
        {"strict_syntax": False, "elementary_functions": True, "symbols": SYMBOLS},
        {"strict_syntax": False, "convention": "implicit_higher_precedence", "plus_minus": "+-"},
        {"complexNumbers": True, "specialFunctions": True, "symbols": SYMBOLS},
        {"strict_syntax": False, "physical_quantity": True},
    )
]
SHAPES = (None, (None, None), ((None, None), (None, None)), ((None,), (None,), (None,)))
TESTS = Path(__file__).parent.parent / "tests"


def read(data: bytes, is_latex: bool) -> None:
    text = data.decode(errors="replace")
    for vocabulary in VOCABULARIES:
        try:
            node = parse(text, vocabulary, DEFAULT_LIMITS, is_latex).tree
        except UnreadableError as error:
            assert error.remark() and 0 <= error.offset <= len(text)
        else:
            assert as_text(node) and as_latex(node, vocabulary.latex)


def read_arrays(data: bytes) -> None:
    text = data.decode(errors="replace")
    for shape in SHAPES:
        with suppress(GraderError):
            found = read_array(text, Expectation(shape), DEFAULT_LIMITS, lambda *_: True)
            assert found is None or len(found.texts.cells) == len(paths(found.texts.shape))
    with suppress(GraderError, UnreadableError):
        parse_formula(text, VOCABULARIES[2], DEFAULT_LIMITS, Names(arrays=frozenset("A")))


VARIABLES = {"a": 2, "A": [[1, 2], [3, 4]], "v": [1, 2], "f(x)": "a*x", "w": '"t"', "S": "{1, 2}"}
LANGUAGES = [
    compiler_for(Limits(steps=20_000)).scheme(params).language
    for params in ({}, {"strict_syntax": False, "full_language": True})
]


def work_out(data: bytes) -> None:
    for language in LANGUAGES:
        variables = read_variables(VARIABLES, language)
        reader = language.reader(Context(is_answer=True, variables=variables.names))
        with suppress(AlgebraError, GraderError, TooLargeError, UnreadableValueError):
            value = variables.value_of(
                data.decode(errors="replace"), reader, random=lambda n: n // 2
            )
            as_words(value)
            as_data(value)


def translate(data: bytes) -> None:
    with suppress(LeftOutError, TooLargeError):
        statements = parse_statements(data.decode(errors="replace"))
        scope = Scope(Limits(steps=5000), frozenset(), frozenset(), simplifies=len(data) % 2 == 0)
        Translator(scope).statements(statements)


MAXIMA = "a: rand(5); f(x) := x^2; for k: 1 thru 2 do L[k]: if a > 1 then [1, 2] else {3}"


def main() -> None:
    grammar = sys.argv[1]
    target = read_arrays if grammar == "arrays" else partial(read, is_latex=grammar == "latex")
    table, typed = (TESTS / "grader/verdicts.txt", TESTS / "data/typed.jsonl")
    seeds = [line.split(" ; ")[0] for line in table.read_text().splitlines()]
    seeds += [str(json.loads(line)["response"]) for line in typed.read_text().splitlines()]
    if grammar == "language":
        target, seeds = work_out, [*seeds[::20], *(each.example for each in FUNCTIONS.values())]
    if grammar == "maxima":
        target, seeds = translate, [MAXIMA, *(f"b: {name}([x = 1, 2], x)" for name in CALLS)]
    with tempfile.TemporaryDirectory() as corpus, deep_recursion:
        for number, seed in enumerate(seeds):
            Path(corpus, str(number)).write_text(seed)
        atheris.Setup([sys.argv[0], corpus, *sys.argv[2:]], target)
        atheris.Fuzz()


if __name__ == "__main__":
    main()
