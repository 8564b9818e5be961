"""What the reading parameters come to: a vocabulary, assumptions, and a reader for each side."""

import re
from collections.abc import Hashable, Mapping
from contextlib import suppress
from dataclasses import replace

from flint import fmpq

from grader.compare.numeric import balls
from grader.compare.numeric.balls import NoValueError, Precision
from grader.compare.numeric.domains import PREDICATES, Assumptions, Domain
from grader.compare.numeric.evaluation import SAMPLE_PRECISION, Evaluator
from grader.limits import Limits
from grader.messages import quote
from grader.question.declarations import Declaration, Range
from grader.question.memory import Memories
from grader.question.params import Params
from grader.question.reading import Reader, Sampler
from grader.question.values import invalid
from grader.syntax import tree
from grader.syntax.cell import parse
from grader.syntax.tokens import UnreadableError
from grader.syntax.vocabulary import Context, Dimensions, Vocabulary, Wanted


class Language:
    def __init__(
        self,
        params: Params,
        reading_params: Mapping[str, object],
        limits: Limits,
        memories: Memories,
    ) -> None:
        self.reading_params = reading_params

        signs = {"plus_minus": params.plus_minus, "minus_plus": params.minus_plus}
        declarations = [*params.symbols, *params.input_symbols]
        declarations += [Declaration(word, (text,)) for word, text in signs.items() if text]
        declared = {alias: each.code for each in declarations[::-1] for alias in each.aliases}
        declared |= {each.code: each.code for each in declarations}

        def declare(name: str) -> str:
            """Its code. A parameter declares a name by using it."""
            return declared.setdefault(name, name)

        facts: dict[str, list[str]] = {}
        for name, predicate in params.assumptions:
            facts.setdefault(declare(name), []).append(predicate)
        self.variables = tuple(map(declare, params.up_to_constant))
        self.constants = frozenset(map(declare, params.constants))
        self.integration_variable = declare(params.antiderivative) if params.antiderivative else ""
        ranges = {declare(each.name): each for each in params.over}

        self.assumptions = _assumptions(facts, params.assume)
        self.vocabulary = Vocabulary(
            strict=params.strict_syntax,
            elementary=params.elementary,
            complex_numbers=params.complex_numbers,
            special=params.special,
            implicit_first=params.convention != "equal_precedence",
            antiderivatives=bool(self.variables),
            answers_integrate=bool(params.antiderivative),
            arbitrary_constants=self.constants,
            allows_label=params.allow_label,
            full_language=params.full_language,
            angle=params.angle,
            declared=declared,
            latex={each.code: each.latex for each in declarations if each.latex},
            functions=frozenset(name for name in facts if "function" in facts[name]),
            unit_sets=params.unit_sets if params.physical_quantity else frozenset(),
            unit_strictness=params.strictness,
        )
        self.vocabulary = _with_expressions(self.vocabulary, limits)
        self.ranges = tuple((name, _ends(each, limits)) for name, each in ranges.items())

        self.limits = limits
        self.memories = memories
        self._sampler = Sampler(self.assumptions, memories.passing)
        self._readers: dict[Hashable, Reader] = {}

    def teachers_context(self, variables: frozenset[str]) -> Context:
        vocabulary = self.vocabulary
        has_unit = vocabulary.full_language and vocabulary.complex_numbers
        is_free = has_unit and "i" not in variables and "i" not in vocabulary.declared
        constants = (("i", tree.IMAGINARY),) if is_free else ()
        return Context(is_answer=True, constants=constants, variables=variables)

    def teachers_reader(self, variables: frozenset[str]) -> Reader:
        return self.reader(self.teachers_context(variables))

    def reader(self, context: Context) -> Reader:
        if (reader := self._readers.get(context)) is None:
            vocabulary = self.vocabulary.given(context)
            reader = Reader(
                vocabulary, self._sampler, self.limits, self.memories, self.reading_params
            )
            self.memories.lasting.keep(self._readers, context, reader, 500)
        return reader

    def response_reader(
        self, names: frozenset[str], wants: Wanted = Wanted.VALUE, dimensions: Dimensions = ()
    ) -> Reader:
        """For responses to an answer with these names."""
        key = (names, wants, dimensions)
        if (reader := self._readers.get(key)) is None:
            letters = {"e": tree.EULER}
            if self.vocabulary.complex_numbers:
                letters |= dict.fromkeys("ij", tree.IMAGINARY)
            taken = names | self.vocabulary.declared.keys()
            constants = tuple(pair for pair in letters.items() if pair[0] not in taken)
            reader = self.reader(Context(names, False, wants, constants, dimensions=dimensions))
            self.memories.lasting.keep(self._readers, key, reader, 0)
        return reader


def _with_expressions(vocabulary: Vocabulary, limits: Limits) -> Vocabulary:
    """A code such as `Derivative(T(x,t),t)` stands for that expression."""
    codes = {code for code in vocabulary.declared.values() if re.search(r"[-+*/^(]", code)}
    names = {text: code for text, code in vocabulary.declared.items() if code not in codes}
    expressions = {}
    for code in codes:
        with suppress(UnreadableError):  # Then it is only an odd name.
            node = parse(code, replace(vocabulary, declared=names), limits).tree
            if node[0] not in tree.STATEMENTS:
                expressions[code] = node
    return replace(vocabulary, expressions=expressions)


def _ends(given: Range, limits: Limits) -> tuple[fmpq, fmpq]:
    with suppress(UnreadableError, NoValueError, KeyError), Precision(SAMPLE_PRECISION):
        nodes = (parse(text, Vocabulary(False, True), limits).tree for text in given[1:])
        low, high = (balls.approximate(Evaluator({}).value(node)) for node in nodes)
        if low is not None and high is not None and low < high:
            return low, high
    raise invalid("over", f"needs two real numbers for {quote(given.name)}, the smaller first")


def _assumptions(facts: Mapping[str, list[str]], for_others: str) -> Assumptions:
    domains = {}
    for name, stated in facts.items():
        predicates = [each for each in stated if each in PREDICATES]
        if predicates:
            domains[name] = _domain(name, predicates)

    default = _domain("", [for_others] if for_others else [])
    constants = frozenset(name for name in facts if "constant" in facts[name])
    return Assumptions(domains, default, constants)


def _domain(name: str, predicates: list[str]) -> Domain:
    if (domain := Domain.where(predicates)) is None:
        raise invalid("symbol_assumptions", f"contradicts itself about {quote(name)}")
    return domain
