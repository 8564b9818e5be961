"""How to type one question's response: a few tips, and keys for a touch screen."""

import html
import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import repeat
from typing import NamedTuple

from grader.classroom.quizzes.quiz import QuizQuestion
from grader.marking.evaluation import compiler_for
from grader.question.scheme import Scheme
from grader.syntax.vocabulary import Wanted
from tasks.settings import load_settings

_LETTER = re.compile(r"<mi[^>]*>([^<]+)</mi>")
_MOST_SYMBOLS = 8


class Tip(NamedTuple):
    meaning: str
    example: str


class Key(NamedTuple):
    label: str
    # What it types before the cursor, and after it.
    before: str
    after: str = ""


class TypingHelp(NamedTuple):
    tips: Sequence[Tip] = ()
    keys: Sequence[Key] = ()
    is_latex: bool = False


_RELAXED = (
    Tip("Products and powers", "3x^2"),
    Tip("Fractions", "(x + 1)/(x - 2)"),
    Tip("Roots and functions", "sqrt(2) + sin(pi x) + exp(-x)"),
)
_STRICT = (
    Tip("Every product needs a star, and a power two", "3*x**2"),
    Tip("Fractions", "(x + 1)/(x - 2)"),
    Tip("Roots and functions", "sqrt(2) + sin(pi*x) + exp(-x)"),
)
_LATEX = (
    Tip("Type LaTeX, with no dollar signs", "3x^{2}"),
    Tip("Fractions", r"\frac{x + 1}{x - 2}"),
    Tip("Roots and functions", r"\sqrt{2} + \sin(\pi x)"),
)
_FOR_A_KIND = {
    Wanted.SET: Tip("A set", "{1, 2, 3}"),
    Wanted.POINTS: Tip("A set of points", "{(1, 0), (0, 2)}"),
    Wanted.EQUATION: Tip("An equation has both its sides", "y = 2*x + 1"),
    Wanted.INEQUALITY: Tip("An inequality", "x < 1 or x >= 3"),
}


class _Cell(NamedTuple):
    scheme: Scheme
    wants: Wanted


def help_for(question: QuizQuestion, wants: tuple[str, ...], text: str) -> TypingHelp:
    """`wants` is as a paper has it, and `text` is the HTML that the student sees.

    Nothing here comes from the answer's value, which need not be worked out.
    """
    letters = frozenset(map(html.unescape, _LETTER.findall(text)))
    return _help(question, wants, letters)


# It is nearly always the same for a whole class.
@lru_cache(maxsize=1024)
def _help(question: QuizQuestion, wants: tuple[str, ...], letters: frozenset[str]) -> TypingHelp:
    scheme = compiler_for(load_settings().limits).scheme(question.params)
    cells = map(_Cell, scheme.cells or repeat(scheme), (Wanted[name] for name in wants))
    maths = [cell for cell in cells if cell.wants not in (Wanted.TEXT, Wanted.TRUTH)]
    if not maths:
        return TypingHelp()
    tips = dict.fromkeys(tip for cell in maths for tip in _tips(cell))
    keys = [*_signs(maths[0]), *_symbols(maths[0], letters)]
    return TypingHelp(list(tips), keys, maths[0].scheme.params.is_latex)


def _tips(cell: _Cell) -> Iterator[Tip]:
    params = cell.scheme.params
    if params.is_latex:
        yield from _LATEX
    elif params.physical_quantity:
        example = "9.8*m/s**2" if params.strict_syntax else "9.8 m/s^2"
        yield Tip("Give the unit after the number", example)
        yield Tip("Powers of ten", "1.5e3*N" if params.strict_syntax else "1.5e3 N")
    else:
        yield from _STRICT if params.strict_syntax else _RELAXED

    wants = cell.wants
    if params.any_shape:
        yield Tip("A list has commas, and a vector brackets", "(1, 0), (0, 1)")
    elif wants in _FOR_A_KIND and not params.is_latex:
        yield _FOR_A_KIND[wants]

    if params.complex_numbers and not params.is_latex:
        yield Tip("A complex number", "2 + 3*I")
    for symbol in params.symbols[:_MOST_SYMBOLS]:
        yield Tip("A symbol that you may need", symbol.code)


def _signs(cell: _Cell) -> list[Key]:
    params = cell.scheme.params
    brackets = [Key("(", "("), Key(")", ")")]
    if params.is_latex:
        latex = [Key("^", "^{", "}"), Key("/", r"\frac{", "}{}"), Key("√", r"\sqrt{", "}")]
        return [*latex, *brackets]
    power = "**" if params.strict_syntax else "^"
    keys = [Key("^", power), Key("/", "/"), Key("×", "*"), *brackets, Key("√", "sqrt(", ")")]
    if cell.wants in (Wanted.SET, Wanted.POINTS):
        keys.append(Key("{ }", "{", "}"))
    return keys


def _symbols(cell: _Cell, letters: frozenset[str]) -> list[Key]:
    """Those that the teacher declared, and those of the text's letters that can be typed."""
    reader = cell.scheme.language.response_reader(frozenset(), cell.wants)
    single = sorted({letter for letter in letters if len(letter) == 1 and letter.isalpha()})
    # A phone has the Latin ones, so they give way.
    single.sort(key=str.isascii)
    names = dict.fromkeys([*(symbol.code for symbol in cell.scheme.params.symbols), *single])
    readable = [name for name in names if reader.read(name, False).branches]
    return [Key(name, name) for name in readable[:_MOST_SYMBOLS]]
