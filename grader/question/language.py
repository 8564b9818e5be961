"""What the reading parameters come to: a vocabulary, assumptions, and a reader for each side."""

from grader.compare.numeric.domains import Assumptions, Domain
from grader.limits import Limits
from grader.messages import quote
from grader.question.declarations import Declaration
from grader.question.memory import Memory
from grader.question.params import Params
from grader.question.reading import Reader
from grader.question.values import invalid
from grader.syntax.vocabulary import Vocabulary


class Language:
    def __init__(self, params: Params, limits: Limits, memory: Memory) -> None:
        signs = {"plus_minus": params.plus_minus, "minus_plus": params.minus_plus}
        declarations = [*params.symbols, *params.input_symbols]
        declarations += [Declaration(word, (text,)) for word, text in signs.items() if text]
        declared = {alias: each.code for each in declarations[::-1] for alias in each.aliases}
        declared |= {each.code: each.code for each in declarations}
        facts: dict[str, list[str]] = {}
        for name, predicate in params.assumptions:
            facts.setdefault(declared.setdefault(name, name), []).append(predicate)
        # The variables of `up_to_constant`, which are declared by being named there.
        self.variables = tuple(declared.setdefault(name, name) for name in params.up_to_constant)
        self.assumptions = Assumptions({name: _domain(name, each) for name, each in facts.items()})
        self.vocabulary = Vocabulary(
            strict=params.strict_syntax,
            elementary=params.elementary,
            complex_numbers=params.complex_numbers,
            special=params.special,
            implicit_first=params.convention != "equal_precedence",
            declared=declared,
            latex={each.code: each.latex for each in declarations if each.latex},
        )
        self.limits = limits
        self.memory = memory
        self.answer_reader = Reader(self.vocabulary, self.assumptions, limits, memory)
        self._readers: dict[frozenset[str], Reader] = {}

    def response_reader(self, names: frozenset[str]) -> Reader:
        """The reader of responses to an answer that uses these names."""
        if (reader := self._readers.get(names)) is None:
            reader = Reader(
                self.vocabulary.given(names), self.assumptions, self.limits, self.memory
            )
            self.memory.keep(self._readers, names, reader, 500)
        return reader


def _domain(name: str, predicates: list[str]) -> Domain:
    if (domain := Domain.where(predicates)) is None:
        raise invalid("symbol_assumptions", f"contradicts itself about {quote(name)}")
    return domain
