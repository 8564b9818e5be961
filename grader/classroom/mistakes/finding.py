"""Finding candidates that explain a sample of wrong responses, and choosing among them."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

from grader.classroom.mistakes import pieces
from grader.classroom.mistakes.building import (
    UnsuitedError,
    as_node,
    minus,
    neatened,
    parts_of,
    replaced,
)
from grader.classroom.mistakes.candidates import Variant, givens_of, stages_of, variants
from grader.classroom.mistakes.cells import Cells, CostlyError
from grader.classroom.mistakes.changes import Change, in_place_of
from grader.classroom.mistakes.piecing import Piecing
from grader.classroom.mistakes.responses import WrongResponse, expressions_in
from grader.classroom.mistakes.sample import Candidate, Sample, has_values
from grader.classroom.mistakes.working import Working
from grader.language.table import FUNCTIONS
from grader.syntax import tree
from grader.syntax.tree import Node

# A candidate's evidence must pass its cost by this much: odds of about 50 to 1.
_MARGIN = 4.0
_MOST_MISTAKES = 8
_MOST_FITTED = 110
_CHECKED = 4
_LONGEST_QUOTED = 40
# So that the simpler of two equal formulas wins.
_FOR_A_CHARACTER = 0.03
_FOR_A_STAGE = 0.3
# For starting from a mistake that has been found already.
_FOR_A_KNOWN = 2.0

HasTime = Callable[[], bool]


class Chosen(NamedTuple):
    candidate: Candidate
    explained: list[int]


class Finder:
    """Raises UnsuitedError if the question's answer is no formula."""

    def __init__(
        self, responses: Sequence[WrongResponse], fewest: int, have_own_numbers: bool
    ) -> None:
        self.working = Working(responses)
        self.cells = Cells(self.working, responses)
        self.sample = Sample(responses, self.cells)
        self.givens = givens_of(self.cells)
        self.have_own_numbers = have_own_numbers
        self.fewest = fewest if have_own_numbers else 1
        self._keep_whole_what_goes_wrong()
        self.key = self.cells.of(self.working.formula)
        self.stages = stages_of(self.working.formula, self.cells)
        if worked := self.working.worked_out:
            self.stages = list(dict.fromkeys([*self.stages, *stages_of(worked, self.cells)]))
        self.cells.takes_new_wholes = False
        self._piecing: Piecing | None = None
        self._fitted_to: list[int] = []

    def _keep_whole_what_goes_wrong(self) -> None:
        """By hand, a limit can come to 0/0, and an integral to another constant."""
        few = self.sample.of(range(min(len(self.sample.responses), _CHECKED)))
        functions = [part for part in parts_of(self.working.formula) if part[0] == "apply"]
        for part in [*sorted(functions, key=tree.size), self.working.formula]:
            with suppress(UnsuitedError):
                if few.gives_the_key(self.working.formula):
                    return
            with suppress(UnsuitedError):
                if not few.is_right_by_hand(part):
                    self.cells.keep_whole(part)

    def chosen(self, candidates: Iterable[Candidate]) -> list[Chosen]:
        """The best, then the best for the students who are left, and so on."""
        self.cells.takes_new_wholes = True
        explained = {each: set(self.sample.explained_by(each.formula)) for each in candidates}
        self.cells.takes_new_wholes = False
        left = set(range(len(self.sample.responses)))
        found: list[Chosen] = []

        def value_of(candidate: Candidate) -> float:
            own = explained[candidate] & left
            # With shared numbers, it is one response that is to be described.
            among = len(left) if self.have_own_numbers else len(own)
            is_enough = self._are_enough(candidate, own)
            return self.sample.evidence(own, among) - candidate.cost if is_enough else -math.inf

        while explained and len(found) < _MOST_MISTAKES:
            best = max(explained, key=value_of)
            if value_of(best) < (_MARGIN if self.have_own_numbers else -_MARGIN):
                break
            own = sorted(explained.pop(best) & left)
            if not (self.have_own_numbers and self.sample.is_a_special_case(best, own)):
                found.append(Chosen(best, own))
                left.difference_update(own)
        return found

    def _are_enough(self, candidate: Candidate, explained: set[int]) -> bool:
        responses = [self.sample.responses[k] for k in explained]
        if not self.have_own_numbers:
            return sum(each.wrong.times for each in responses) > 1 and not candidate.is_far_fetched
        draws = len({each.numbers for each in responses})
        fewest = 2 * self.fewest - 2 if candidate.is_far_fetched else self.fewest
        return sum(each.wrong.times for each in responses) >= fewest and draws >= 2

    def left_by(self, known: Sequence[Candidate]) -> set[int]:
        explained = (k for each in self.chosen(known) for k in each.explained)
        return set(range(len(self.sample.responses))).difference(explained)

    def as_answer(self, formula: Node) -> Any:
        """Its shortest spelling that is quick to mark with, as a case's `answer`."""
        self.cells.takes_new_wholes = True
        explained = self.sample.explained_by(formula)
        spellings = [formula]
        by_hand = neatened(as_node(self.cells.of(formula)))
        for other in (neatened(formula), self.working.collected(formula), by_hand):
            with suppress(UnsuitedError):
                if other and self.sample.explained_by(other) == explained:
                    spellings.append(other)
        shortest = min(
            spellings, key=lambda each: (_may_use_sympy(each), len(self.working.text(each)))
        )
        return self.working.as_answer(shortest, self.cells.of(shortest))

    def _words(self, change: Change) -> str:
        texts = [self.working.text(neatened(part)) for part in change.parts]
        if any(len(text) > _LONGEST_QUOTED for text in texts):
            is_whole = len(texts) == 1 and change.parts[0] in self.stages
            texts = ["the answer" if is_whole else "one part"] * len(texts)
            return (
                change.words.replace("the term {}", "a term")
                .replace("the factor {}", "a factor")
                .format(*texts)
            )
        return change.words.format(*(f"`{text}`" for text in texts))

    def _variants(self, stages: Sequence[Node]) -> list[Variant]:
        """The likeliest first, each with its whole cost."""
        found: dict[Node, Variant] = {}
        for position, stage in enumerate(stages):
            own = list(variants(stage, self.cells, self.givens))
            for formula, unlikeliness, change in own:
                cost = math.log(len(own)) - 1 + unlikeliness + _FOR_A_STAGE * position
                if formula not in found or cost < found[formula].unlikeliness:
                    found[formula] = Variant(formula, cost, change)
        return sorted(found.values(), key=lambda each: each.unlikeliness)

    def _screened(
        self,
        sample: Sample,
        changed: Iterable[Variant],
        has_time: HasTime,
        costly: list[Variant] | None = None,
    ) -> Iterator[Candidate]:
        for variant in changed:
            if not has_time():
                return
            try:
                explained = sample.explained_by(variant.formula, min(self.fewest, 2))
            except UnsuitedError as error:
                if isinstance(error, CostlyError) and costly is not None:
                    costly.append(variant)
                continue
            among = len(sample.responses) if self.have_own_numbers else len(explained)
            if explained and sample.evidence(explained, among) > variant.unlikeliness - _MARGIN:
                cost = variant.unlikeliness + min(
                    _FOR_A_CHARACTER * len(self.working.text(variant.formula)), 3
                )
                yield Candidate(variant.formula, cost, self._words(variant.change))

    def with_one_change(self, known: Sequence[Candidate], has_time: HasTime) -> Iterator[Candidate]:
        costly: list[Variant] = []
        yield from self._screened(self.sample, self._variants(self.stages), has_time, costly)
        self.cells.takes_new_wholes = True
        quick = (each for each in costly if not _may_use_sympy(each.formula))
        yield from self._screened(self.sample, quick, has_time)
        self.cells.takes_new_wholes = False

    def with_two_changes(
        self, known: Sequence[Candidate], has_time: HasTime, half: int = 0
    ) -> Iterator[Candidate]:
        """First on top of the mistakes that are known, one of which may be the true answer."""
        left = self.left_by(known)
        if len(left) < self.fewest:
            return

        sample = self.sample.of(left)
        seen = set()
        firsts = [] if half else [(each.formula, _FOR_A_KNOWN, each.words) for each in known]
        firsts += [
            (v.formula, v.unlikeliness, self._words(v.change))
            for v in self._variants(self.stages)[half:400:2]
        ]
        for formula, cost, words in firsts:
            with suppress(UnsuitedError):
                columns = list(map(sample.as_compared, expressions_in(self.cells.of(formula))))
                fits = len(columns) == len(sample.response_columns)
                likeness = repr([[f"{z:.9g}" for z in column[:4]] for column in columns])
                if likeness in seen or not fits or not all(map(has_values, columns)):
                    continue
                seen.add(likeness)

                stages = stages_of(formula, self.cells) if cost == _FOR_A_KNOWN else [formula]
                seconds = (
                    v._replace(unlikeliness=v.unlikeliness + cost) for v in self._variants(stages)
                )
                for each in self._screened(sample, seconds, has_time):
                    is_long = len(self.working.text(each.formula)) > _LONGEST_QUOTED
                    is_told = words and each.words and is_long
                    yield each._replace(words=f"{words}, and {each.words}" if is_told else "")
            if not has_time():
                return

    def by_cells(self, known: Sequence[Candidate], has_time: HasTime) -> Iterator[Candidate]:
        return self._fitted(known, has_time, pieces.cells)

    def by_coefficients(self, known: Sequence[Candidate], has_time: HasTime) -> Iterator[Candidate]:
        with_more_terms = partial(pieces.coefficients, has_more_terms=True)
        for split in (pieces.coefficients, pieces.exponents, with_more_terms):
            found = list(self._fitted(known, has_time, split))
            known = [*known, *found]
            yield from found

    def _fitted(
        self,
        known: Sequence[Candidate],
        has_time: HasTime,
        split: Callable[[Sample, Sequence[Node]], pieces.Split],
    ) -> Iterator[Candidate]:
        unexplained = self.left_by(known)
        if len(unexplained) < self.fewest or not pieces.can_be_pieced(self.sample, self.key):
            return
        if self._piecing is None:
            self._fitted_to = sorted(unexplained)[:_MOST_FITTED]
            self._piecing = Piecing(self.sample.of(self._fitted_to), self.key, self.fewest)
        piecing = self._piecing
        sample = piecing.sample
        piecing.has_time = has_time
        left = {k for k, own in enumerate(self._fitted_to) if own in unexplained}
        with suppress(UnsuitedError):
            for candidate in piecing.candidates(split(sample, expressions_in(self.key)), left):
                explained = left.intersection(sample.explained_by(candidate.formula))
                if sample.evidence(explained, len(left)) > candidate.cost:
                    left -= explained
                    yield candidate

    def with_a_part_fitted(
        self, known: Sequence[Candidate], has_time: HasTime
    ) -> Iterator[Candidate]:
        """The working, with a short formula in place of one part, such as an exponent."""
        left = self.left_by(known)
        if len(left) < self.fewest:
            return

        sample = self.sample.of(sorted(left)[:_MOST_FITTED])
        parts = [
            (stage, part)
            for stage in (*self.stages[:2], *(each.formula for each in known))
            for part in parts_of(stage)
            if part[0] not in ("neg", "inv") and part != stage and self._is_a_number(part)
        ]
        fitter = (self._piecing or Piecing(sample, self.key, self.fewest)).fitter
        changed = (
            Variant(
                replaced(stage, part, new),
                entry.cost + math.log(len(parts)) + 2,
                in_place_of(part, new),
            )
            for entry in fitter.table
            for new in (entry.formula, minus(entry.formula))
            for stage, part in parts
        )
        yield from self._screened(sample, changed, has_time)

    def _is_a_number(self, part: Node) -> bool:
        with suppress(UnsuitedError):
            value = self.cells.of(part)
            return isinstance(value, tuple) and not self.cells.symbols(value)
        return False


def _may_use_sympy(formula: Node) -> bool:
    return any(
        part[0] == "apply" and FUNCTIONS[part[1]].may_use_sympy for part in tree.walk(formula)
    )
