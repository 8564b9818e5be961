"""The letters that a problem has, so that a student can be warned of any other."""

import re
from contextlib import suppress
from functools import lru_cache

from grader.classroom.quizzes.answers import answer_to
from grader.classroom.quizzes.draws import FrozenDraw
from grader.classroom.quizzes.quiz import Draw, Problem, Quiz
from grader.classroom.quizzes.text import as_markdown
from grader.errors import FileError, GraderError
from grader.language.showing import PLOT
from grader.limits import Limits
from grader.syntax.characters import GREEK_LETTERS, GREEK_NAMES
from grader.syntax.trailing_units import prose_without_units
from grader.syntax.vocabulary import first_letter

# Of a plot, whose whole drawing it holds.
_ADDRESS = re.compile(rf"\]\({PLOT}[^)]*\)")


def letters_of(quiz: Quiz, problem: Problem, draw: Draw, limits: Limits) -> frozenset[str]:
    """Those in its text. None at all if an answer has others, which a warning would give away."""
    return _letters_of(quiz, problem, FrozenDraw.of(problem, draw), limits)


# Every reading asks, as the student types.
@lru_cache(maxsize=8192)
def _letters_of(quiz: Quiz, problem: Problem, frozen: FrozenDraw, limits: Limits) -> frozenset[str]:
    draw = frozen.values
    texts = [quiz.text, problem.text, *(question.text for question in problem.questions)]
    with suppress(FileError, GraderError):
        shown = " ".join(as_markdown(text, problem, draw, limits) for text in texts)
        letters = _in_text(shown) | {"e"}
        used: set[str] = set()
        for question in problem.questions:
            for cell in answer_to(quiz, question, draw, limits).cells:
                vocabulary = cell.reader.vocabulary
                letters.update(map(first_letter, vocabulary.declared.values()))
                if not cell.scheme.allows_new_symbols:
                    used |= vocabulary.context.names
        if shown.strip() and all(name[0] == "#" or first_letter(name) in letters for name in used):
            return frozenset(letters)
    return frozenset()


def _in_text(markdown: str) -> set[str]:
    markdown = prose_without_units(_ADDRESS.sub("]", markdown))
    pieces = re.split(r"\$+", markdown)
    maths = re.sub(r"\\[A-Za-z]+", " ", " ".join(pieces[1::2]))
    # Outside the dollar signs, a word of one or two letters may be mathematics too.
    short_words = re.findall(r"(?<![^\W\d])[^\W\d_]{1,2}(?![^\W\d_])", " ".join(pieces[::2]))
    letters = {GREEK_NAMES.get(c, c) for c in maths + "".join(short_words) if c.isalpha()}
    words = (word.removeprefix("var") for word in re.findall("[A-Za-z]+", markdown))
    return letters | {word for word in words if word in GREEK_LETTERS}
