"""Where new symbols are allowed, `idk` could pass for a factor or a constant."""

import re

from grader.question.answers import AnswerCell
from grader.question.reading import Reading
from grader.syntax.characters import GREEK_LETTERS

_TEXT = re.compile(r"(?<!_)(?<!_\{)\\(?:text[a-z]*|mbox)\s*\{([^{}]*)\}")


def has_word(response: Reading, answer: AnswerCell) -> bool:
    parsed = response.parsed
    if parsed is None:
        return False

    vocabulary = answer.reader.vocabulary
    new = parsed.names - vocabulary.context.names - set(vocabulary.declared.values())
    if not new:
        return False
    if any(not new.isdisjoint(text) for text in _TEXT.findall(response.text or "")):
        return True

    letters = 0
    for kind, value, spaces, _ in parsed.tokens:
        if spaces or kind not in ("name", "function"):
            letters = 0
        if kind == "name" and value[0] == "sym" and value[1] in new and "/" not in value[1]:
            word = value[1].partition("_")[0]
            letters += 0 if word in GREEK_LETTERS else sum(map(str.isalpha, word))
            if letters > 1:
                return True
    return False
