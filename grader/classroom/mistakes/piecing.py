"""Mistakes that are fitted piece by piece."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property

from grader.classroom.mistakes.building import (
    UnsuitedError,
    as_node,
    minus,
    parts_of,
)
from grader.classroom.mistakes.candidates import givens_of, stages_of, variants
from grader.classroom.mistakes.fitting import (
    Entry,
    Fit,
    Fitter,
    Target,
    fingerprint,
    scaled,
    short_formulas,
)
from grader.classroom.mistakes.pieces import Piece, Split
from grader.classroom.mistakes.responses import surprise
from grader.classroom.mistakes.sample import Candidate, Sample, has_values, within
from grader.classroom.mistakes.values import Column, size_of
from grader.language.values import Value, each_cell
from grader.syntax import tree
from grader.syntax.tree import Node

_MOST_PIECES = 16
_MOST_PARTS = 30
_MOST_STARTS = 450
_SHORT_STARTS = 250
_SHORT_SINGLES = 1000


class Piecing:
    """Finds a formula for one piece, and then for each other piece among the same students."""

    def __init__(self, sample: Sample, key: Value, fewest: int) -> None:
        self.sample = sample
        self.key = key
        self.fewest = fewest
        self.has_time: Callable[[], bool] = lambda: True
        self.givens = givens_of(sample.cells)
        self._pools: dict[Node, list[Entry]] = {}

    @cached_property
    def fitter(self) -> Fitter:
        cells = self.sample.cells
        stages = [as_node(self.key)]
        with suppress(UnsuitedError):
            if worked := cells.working.worked_out:
                stages.append(as_node(cells.of(worked)))
        parts = (
            part
            for stage in stages
            for part in parts_of(stage)
            if part[0] not in ("neg", "inv", "array")
        )
        constant = [
            p for p in dict.fromkeys(parts) if p not in self.givens and not cells.symbols(p)
        ]
        constant += map(tree.number, (10, 100) if cells.working.is_measured else ())
        shortest = sorted(constant, key=tree.size)[:_MOST_PARTS]
        return Fitter(short_formulas(self.sample, self.givens, shortest))

    def _column(self, piece: Piece, formula: Node) -> Column:
        cell = self.sample.cells.of(formula)
        if isinstance(cell, list):
            raise UnsuitedError
        return self.sample.as_compared(cell) if piece.is_a_cell else self.sample.column(cell)

    def _pool(self, piece: Piece, pieces: Sequence[Piece]) -> list[Entry]:
        """Its key, the other pieces', and its key with one thing changed."""
        if piece.key not in self._pools:
            cells = self.sample.cells
            changed = [
                v
                for stage in stages_of(piece.key, cells)
                for v in variants(stage, cells, self.givens)
            ]
            usual = math.log(len(changed) + 1) - 1
            changed.sort(key=lambda each: each.unlikeliness)
            formulas = [(piece.key, 0.0)]
            formulas += [(each.key, math.log(len(pieces)) + 1) for each in pieces]
            formulas += [(each.formula, usual + each.unlikeliness) for each in changed]
            pool: dict[str, Entry] = {}
            for formula, cost in formulas[: 4 * _MOST_STARTS]:
                with suppress(UnsuitedError):
                    column = self._column(piece, formula)
                    if has_values(column):
                        pool.setdefault(fingerprint(column), Entry(formula, cost, column))
            self._pools[piece.key] = list(pool.values())
        return self._pools[piece.key]

    def _best(
        self,
        piece: Piece,
        pieces: Sequence[Piece],
        target: Target,
        value_of: Callable[[Fit], float],
        fewest: int,
        enough: float,
    ) -> Fit:
        """Pairs are tried only if no single formula explains `enough`."""
        pool = self._pool(piece, pieces)
        table = self.fitter.table
        if self.sample.cells.symbols(piece.key):
            table = ()  # Its formulas are plain numbers.

        singles = [*pool, *(each._replace(cost=each.cost + 1) for each in table[:_SHORT_SINGLES])]
        fits = [fit for entry in singles for fit in _with_either_sign(entry, target)]
        best = max(
            (fit for fit in fits if len(fit.explained) >= fewest or fit is fits[0]), key=value_of
        )
        if len(best.explained) >= enough:
            return best

        starts = [*pool[:_MOST_STARTS], *table[:_SHORT_STARTS]]
        starts.sort(key=lambda entry: entry.cost)
        fits = [best, *self.fitter.fits(target, starts, fewest, self.has_time)]
        fits += [fit for start in starts for fit in scaled(target, start, fewest)]
        return max(fits, key=value_of)

    def candidates(self, split: Split, left: set[int]) -> Iterator[Candidate]:
        """Among the students who are `left`, whom the caller may take out meanwhile."""
        pieces = split.pieces
        if len(pieces) > _MOST_PIECES:
            return

        wrong = {}
        for position, piece in enumerate(pieces):
            keys = piece.keys
            right = set(within(keys, piece.responses, piece.tolerances))
            wrong[position] = {
                k: surprise(piece.responses[k], keys[k], piece.tolerances[k])
                for k in left - right
                if math.isfinite(size_of(piece.responses[k] - keys[k]))
            }
        for position in sorted(wrong, key=lambda position: -len(wrong[position])):
            worth = wrong[position]
            while self.has_time():
                worth = {k: value for k, value in worth.items() if k in left}
                if len(worth) < self.fewest:
                    break
                first = self._first(pieces, position, worth)
                if first is None:
                    break
                yield from self._completed(split, position, first)
                worth = {k: value for k, value in worth.items() if k not in first.explained}

    def _first(self, pieces: Sequence[Piece], position: int, worth: dict[int, float]) -> Fit | None:
        piece = pieces[position]
        surprises = [worth.get(k, 0.0) for k in range(len(self.sample.responses))]

        def value_of(fit: Fit) -> float:
            return self.sample.evidence(fit.explained, len(worth), surprises) - fit.entry.cost

        target = Target(piece.responses, piece.tolerances, worth)
        first = self._best(
            piece, pieces, target, value_of, self.fewest, max(2 * self.fewest, len(worth) // 3)
        )
        return first if len(first.explained) >= self.fewest and value_of(first) > -1 else None

    def _completed(self, split: Split, position: int, first: Fit) -> Iterator[Candidate]:
        pieces = split.pieces
        fits = {position: first}
        explained = first.explained
        for other, piece in enumerate(pieces):
            if other == position:
                continue

            fits[other] = self._best(
                piece,
                pieces,
                Target(piece.responses, piece.tolerances, dict.fromkeys(explained, 4.0)),
                value_of=lambda fit: 3 * len(fit.explained) - fit.entry.cost,
                fewest=max(self.fewest, len(explained) // 3),
                enough=0.75 * len(explained),
            )
            explained = fits[other].explained
            if len(explained) < self.fewest:
                return

        new = iter(split.joined([fits[k].entry.formula for k in range(len(pieces))]))
        formula = as_node(each_cell(lambda old: _in_place_of(old, next(new)), self.key))
        # Its other pieces are fitted to the same students, but each is also evidence of its own.
        others = sum(fit.entry.cost for fit in fits.values()) - first.entry.cost
        yield Candidate(
            formula,
            first.entry.cost + math.log(len(pieces)) + others / 2 + 1,
            self._words(pieces, fits),
        )

    def _words(self, pieces: Sequence[Piece], fits: dict[int, Fit]) -> str:
        [fit, *others] = fits.values()
        if others or fit.start is None or fit.start.formula != pieces[0].key:
            return ""
        words, part = fit.step
        if words == "added {}" and part[0] == "neg":
            words, part = "subtracted {}", part[2]
        quoted = f"`{self.sample.cells.working.text(part)}`"
        return f"took the answer and {words.format(quoted)}"


def _in_place_of(old: Node, new: Node) -> Node:
    return (*old[:3], new) if old[0] == "eq" else new


def _with_either_sign(entry: Entry, target: Target) -> Iterator[Fit]:
    rows = [(k, entry.column[k], target.responses[k], target.tolerances[k]) for k in target.worth]
    with suppress(OverflowError):
        yield Fit(entry, [k for k, value, response, most in rows if abs(value - response) <= most])
        if negated := [k for k, value, response, most in rows if abs(value + response) <= most]:
            yield Fit(Entry(minus(entry.formula), entry.cost + 1, []), negated)
