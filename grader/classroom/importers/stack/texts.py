"""STACK's CASText as our Markdown."""

import html
import re
from xml.etree.ElementTree import Element

from grader.classroom.importers.drafts import Draft, LeftOutError
from grader.classroom.importers.elements import files_in, format_of
from grader.classroom.importers.markup import Markup
from grader.classroom.importers.stack.formulas import Formula, call
from grader.classroom.importers.stack.maxima import parse_expression
from grader.classroom.importers.stack.translating import Translator
from grader.language.neighbours import SHOWN
from grader.language.values import cells_of, is_kind

_VALUE = re.compile(r"\{@(.*?)@\}|\{#(.*?)#\}", re.DOTALL)
_INPUT = re.compile(r"\[\[\s*input\s*:\s*(\w+)\s*\]\]")
_UNSEEN = re.compile(
    r"\[\[\s*(?:validation|feedback)\s*:\s*\w+\s*\]\]|<!--.*?-->|"
    r"\[\[\s*(comment|todo)\s*\]\].*?\[\[\s*/\s*\1\s*\]\]",
    re.DOTALL,
)
_HINT = re.compile(r"\[\[\s*hint\b[^\]]*\]\](.*?)\[\[\s*/\s*hint\s*\]\]", re.DOTALL)
_FACTS = re.compile(r"\[\[\s*facts\s*:\s*(\w+)\s*\]\]|<hint>\s*(\w+)\s*</hint>")
_GRAPH = re.compile(r"\[\[\s*jsxgraph\b.*?\[\[\s*/\s*jsxgraph\s*\]\]", re.DOTALL)
_BLOCK = re.compile(r"\[\[\s*/?\s*([a-z]{2,})(?:\s+[\w-]+\s*=|\s*/?\s*\]\])")


class Texts:
    def __init__(self, translator: Translator, draft: Draft) -> None:
        self.translator = translator
        self.draft = draft

    def of(self, element: Element | None, is_needed: bool = False) -> str:
        """A text that `is_needed` to answer the question may lose nothing."""
        source = "" if element is None else element.findtext("text") or ""
        return self._converted(_UNSEEN.sub("", source), element, is_needed)

    def _converted(self, source: str, element: Element | None, is_needed: bool) -> str:
        if is_needed:
            for hint in _HINT.findall(source):
                self.draft.clues.append(self._converted(hint, element, is_needed=False))
        source = _HINT.sub("" if is_needed else r"\1", source)
        for names in _FACTS.findall(source):
            self.draft.notes.append(f"STACK's fact sheet `{''.join(names)}` is dropped.")
        source = _FACTS.sub("", source)
        if not is_needed and _GRAPH.search(source):
            self.draft.notes.append("A JSXGraph in its solution or feedback is dropped.")
            source = _GRAPH.sub("<p><i>(A figure is left out here.)</i></p>", source)
        if block := _BLOCK.search(_VALUE.sub("", source)):
            raise LeftOutError(f"its text has a `{block[1]}` block")
        markup = Markup(self.draft, files_in(element))
        source = _VALUE.sub(lambda found: markup.aside(self._value(found[1] or found[2])), source)
        source = _INPUT.sub(lambda found: markup.aside(f"[[{found[1]}]]"), source)
        source = markup.with_maths_aside(source, self._check_maths)
        return markup.as_markdown(source, format_of(element))

    def _value(self, source: str | None) -> str:
        translator = self.translator
        with translator.scope.local({}), translator.simplifying(translator.scope.simplifies):
            formula = translator.shown(parse_expression(html.unescape(source or "")))
        if formula.draws:
            raise LeftOutError("its text draws a random value")
        value = translator.scope.sample(formula)
        if any(
            is_kind(cell, "text") and re.search("</?[a-z]", cell[1]) for cell in cells_of(value)
        ):
            raise LeftOutError("it builds its text from strings of HTML")
        is_flat = isinstance(value, list) and value == cells_of(value) and not formula.is_matrix
        # Ours would be a column.
        shown = call("bracketed", formula) if is_flat else formula
        return f"{{@{shown.text}@}}" + (" + ⋯" if formula.is_series else "")

    def _check_maths(self, latex: str) -> None:
        for expression in re.findall(SHOWN, latex):
            for value in self.translator.scope.samples(Formula(expression)):
                if is_kind(value, "figure") or (
                    is_kind(value, "text") and re.search(r"[\\^_]", value[1])
                ):
                    raise LeftOutError("it builds its mathematics from strings of LaTeX")
