"""Fuzzes a parser: python -m benchmarks.fuzz plain|latex [libFuzzer's options]. Needs atheris.

Any text must give a tree or a typed error, and a tree must print.
"""

import sys
import tempfile
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["grader.syntax"]):
    from grader.limits import DEFAULT_LIMITS
    from grader.question.params import options_from
    from grader.syntax.cell import parse
    from grader.syntax.printing import as_latex, as_text
    from grader.syntax.tokens import UnreadableError

SYMBOLS = {"qd": {"latex": r"\dot{q}", "aliases": ["q'"]}, "V_m": {"latex": "V_{max}"}}
VOCABULARIES = [
    options_from(params, DEFAULT_LIMITS).language.vocabulary
    for params in (
        {},
        {"strict_syntax": False},
        {"strict_syntax": False, "elementary_functions": True, "symbols": SYMBOLS},
        {"strict_syntax": False, "convention": "implicit_higher_precedence", "plus_minus": "+-"},
        {"complexNumbers": True, "specialFunctions": True, "symbols": SYMBOLS},
    )
]


def read(data: bytes, is_latex: bool) -> None:
    text = data.decode(errors="replace")
    for vocabulary in VOCABULARIES:
        try:
            node = parse(text, vocabulary, DEFAULT_LIMITS, is_latex).tree
        except UnreadableError as error:
            assert error.remark() and 0 <= error.offset <= len(text)
        else:
            assert as_text(node) and as_latex(node, vocabulary.latex)


def main() -> None:
    is_latex = sys.argv[1] == "latex"
    table = (Path(__file__).parent.parent / "tests/grader/verdicts.txt").read_text().splitlines()
    with tempfile.TemporaryDirectory() as corpus:
        for number, line in enumerate(table):
            Path(corpus, str(number)).write_text(line.split(" ; ")[0])
        atheris.Setup([sys.argv[0], corpus, *sys.argv[2:]], lambda data: read(data, is_latex))
        atheris.Fuzz()


if __name__ == "__main__":
    main()
