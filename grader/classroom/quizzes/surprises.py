"""Ways in which an answer is read that its teacher may not expect."""

from collections.abc import Iterator, Sequence

from grader.classroom.quizzes.answers import symbols_in
from grader.compare.numeric.domains import COMPLEX
from grader.language.values import is_kind
from grader.question.compiler import Question
from grader.question.formulas import callable_names, has_arrays, without_words
from grader.question.language import Language
from grader.syntax import plain, tree
from grader.syntax.cell import Parsed
from grader.syntax.tree import Node
from grader.syntax.vocabulary import Vocabulary, symbol_name

_BRANCHED = {"sqrt": "root", "cbrt": "root", "root": "root", "log": "logarithm", "Abs": "modulus"}


def in_question(question: Question) -> Iterator[str]:
    answer = question.answer()
    for reading, scheme, *_ in answer.cells:
        if is_kind(reading.tree, "text", "truth"):
            continue
        language = scheme.language
        node = reading.tree or tree.ZERO
        found = answer.variables.understand(reading.text, language.reader(answer.context))
        # With no array to work on, `trace` is five letters.
        has_calls = not isinstance(found, Parsed) or has_arrays(found)
        functions = callable_names(language.vocabulary) if has_calls else frozenset()
        context = answer.context._replace(functions=functions)
        yield from _in_text(without_words(reading.text or ""), language.reader(context).vocabulary)

        is_real = node[0] in tree.INEQUALITIES or scheme.params.antiderivative or language.ranges
        if not is_real:
            yield from _without_assumptions(node, language)

    language = question.scheme.language
    named = {
        "up_to_constant": set(language.variables),
        "antiderivative": {language.integration_variable} - {""},
        "constants": set() if question.is_case else set(language.constants),
    }
    for parameter, names in named.items():
        for name in sorted(names - symbols_in(answer)):
            yield f"`{parameter}` names `{name}`, not in the answer."


def in_names(question: Question, earlier: Sequence[str]) -> Iterator[str]:
    """`earlier` are the names of the questions before it."""
    declared = question.scheme.language.vocabulary.declared
    undeclared = symbols_in(question.answer()) - declared.keys()
    for name in earlier:
        if symbol_name(name) in undeclared:
            yield (
                f"`{name}` is only a symbol in this answer. It stands for the response to question "
                f"{name} in a case or a property. If you mean a symbol, add it to `symbols`."
            )


def _without_assumptions(node: Node, language: Language) -> Iterator[str]:
    for part in tree.walk(node):
        kind = _branched(part)
        if kind is None:
            continue
        for name in sorted(tree.symbols(part[2])):
            if language.assumptions.of(name) == COMPLEX:
                yield (
                    f"`{name}` is inside a {kind} and has no assumption, so it ranges over the "
                    "complex numbers. Set `assume` to real or positive, or give it one in "
                    "`symbol_assumptions`."
                )


def _in_text(text: str, vocabulary: Vocabulary) -> Iterator[str]:
    for run, tokens in plain.runs(text, vocabulary):
        pieces = [t for t in tokens if t[0] in ("name", "num") and t[3] not in vocabulary.declared]
        if len(tokens) > 1 and pieces and tokens[1][0] != "base":
            parts = " ".join(token[3] for token in tokens)
            yield f"`{run}` is split into {parts}. If it is one name, add it to `symbols`."
        if any(token[1] == tree.EULER and token[3] == "E" for token in tokens):
            yield "`E` is read as Euler's number. If it is a symbol, add it to `symbols`."


def _branched(node: Node) -> str | None:
    if node[0] == "pow" and not tree.symbols(node[3]):
        parts = tree.walk(node[3])
        fractional = any(n[0] == "inv" or (n[0] == "num" and n[1] % n[2]) for n in parts)
        return "root" if fractional else None
    return _BRANCHED.get(node[1]) if node[0] == "call" else None
