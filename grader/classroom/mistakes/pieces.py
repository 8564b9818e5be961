"""Mistakes that are fitted piece by piece: an array's cells, or the coefficients of terms."""

import cmath
import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from grader.classroom.mistakes.building import (
    UnsuitedError,
    as_node,
    factors_of,
    minus,
    neatened,
    over,
    parts_of,
    plus,
    terms_of,
    times,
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
from grader.classroom.mistakes.sample import Candidate, Sample, has_values, within
from grader.classroom.mistakes.students import surprise
from grader.classroom.mistakes.values import NO_VALUE, Column, size_of, value_at
from grader.language.values import Value, cells_of, each_cell
from grader.syntax import tree
from grader.syntax.tree import ONE, ZERO, Node

_MOST_PIECES = 16
_MOST_TERMS = 6
_MOST_WITH_NEIGHBOURS = 7
_MOST_PARTS = 30
_MOST_STARTS = 450
_SHORT_STARTS = 250


class Piece(NamedTuple):
    cell: int
    # What it is the coefficient of. For a whole cell, 1.
    term: Node
    key: Node
    responses: Column
    tolerances: Sequence[float]


def whole_cells(sample: Sample, keys: Sequence[Node]) -> list[Piece]:
    return [
        Piece(k, ONE, key, sample.responses[k], sample.tolerances[k]) for k, key in enumerate(keys)
    ]


def coefficients(sample: Sample, keys: Sequence[Node], has_more_terms: bool = False) -> list[Piece]:
    """A response that has other terms than the answer has no value for any."""
    pieces = []
    for cell, key in enumerate(keys):
        by_term = _by_term(sample, key)
        if not sample.cells.symbols(key) or len(by_term) > _MOST_TERMS:
            pieces.append(whole_cells(sample, keys)[cell])
            continue
        if has_more_terms:
            by_term |= {term: [] for term in _neighbours(sample, list(by_term))}
        points = range(len(by_term) + 1)
        columns = [[sample.column(term, point) for term in by_term] for point in points]
        solved = [
            _solved(
                [[*(c[k] for c in columns[p]), value_at(student.typed[cell], p)] for p in points]
            )
            for k, student in enumerate(sample.students)
        ]
        for position, (term, own) in enumerate(by_term.items()):
            values = [row[position] for row in solved]
            tolerances = [1e-6 * size_of(value) + 1e-7 for value in values]
            if term != ONE or not sample.comparing.is_up_to_constant:
                pieces.append(Piece(cell, term, plus(*own), values, tolerances))
    return pieces


def _by_term(sample: Sample, key: Node) -> dict[Node, list[Node]]:
    """The coefficients of each distinct term in the answer's symbols."""
    found: dict[Node, list[Node]] = {}
    known: dict[str, Node] = {}
    for term in (*terms_of(key), ZERO):
        is_negated, factors = factors_of(term)
        factors = [part for each in factors for part in _divisors_apart(each)]
        varying = times(*filter(sample.cells.symbols, factors))
        constant = times(*(each for each in factors if not sample.cells.symbols(each)))
        varying = known.setdefault(fingerprint(sample.column(varying)), varying)
        found.setdefault(varying, []).append(minus(constant) if is_negated else constant)
    return found


def _neighbours(sample: Sample, terms: list[Node]) -> list[Node]:
    """The terms times or over a symbol, where no sum of the others gives that."""
    symbols = [("sym", name) for name in sorted(sample.cells.symbols(tree.add(*terms)))]
    known = list(terms)
    for term in (join(each, x) for join in (times, over) for x in symbols for each in terms):
        points = range(len(known) + 1)
        columns = [[sample.column(each, point) for each in (*known, term)] for point in points]
        solved = (
            _solved([[c[k] for c in row] for row in columns])
            for k in range(min(7, len(sample.students)))
        )
        if sum(cmath.isfinite(row[0]) for row in solved) < 4 and len(known) < _MOST_WITH_NEIGHBOURS:
            known.append(neatened(term))
    return known[len(terms) :]


def _divisors_apart(factor: Node) -> list[Node]:
    is_product = factor[0] == "inv" and factor[2][0] == "mul"
    return [("inv", None, each) for each in factor[2][2:]] if is_product else [factor]


def _solved(rows: list[list[complex]]) -> list[complex]:
    """By elimination. There is one equation more than is needed, which must hold too."""
    count, largest = len(rows) - 1, max(size_of(row[-1]) for row in rows)
    for k in range(count):
        rows[k:] = sorted(rows[k:], key=lambda row: -size_of(row[k]))
        if not size_of(pivot := rows[k][k]) > 1e-11:
            return [NO_VALUE] * count
        rows[k] = [z / pivot for z in rows[k]]
        for j in (j for j in range(len(rows)) if j != k):
            rows[j] = [z - rows[j][k] * top for z, top in zip(rows[j], rows[k], strict=True)]
    holds = size_of(rows[-1][-1]) <= 1e-8 * largest + 1e-12
    return [row[-1] if holds else NO_VALUE for row in rows[:-1]]


class Piecing:
    """Finds a formula for one piece, and then for each other piece among the same students."""

    def __init__(self, sample: Sample, key: Value, fewest: int) -> None:
        self.sample, self.key, self.fewest = sample, key, fewest
        self.has_time: Callable[[], bool] = lambda: True
        self.givens = givens_of(sample.cells)
        self._pools: dict[Node, list[Entry]] = {}

    @cached_property
    def fitter(self) -> Fitter:
        cells, stages = self.sample.cells, [as_node(self.key)]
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
        return Fitter(
            short_formulas(self.sample, self.givens, sorted(constant, key=tree.size)[:_MOST_PARTS])
        )

    def _column(self, piece: Piece, formula: Node) -> Column:
        cell = self.sample.cells.of(formula)
        if isinstance(cell, list):
            raise UnsuitedError
        is_whole = piece.term == ONE and piece.responses is self.sample.responses[piece.cell]
        return self.sample.as_compared(cell) if is_whole else self.sample.column(cell)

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
                    if has_values(column := self._column(piece, formula)):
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
        pool, table = self._pool(piece, pieces), self.fitter.table
        has_symbols = bool(self.sample.cells.symbols(piece.key))
        singles = [
            *pool,
            *(e._replace(cost=e.cost + 1) for e in table[: 0 if has_symbols else 1000]),
        ]
        fits = [fit for entry in singles for fit in _with_either_sign(entry, target)]
        best = max(
            (fit for fit in fits if len(fit.explained) >= fewest or fit is fits[0]), key=value_of
        )
        if len(best.explained) >= enough:
            return best
        starts = [*pool[:_MOST_STARTS], *table[: 0 if has_symbols else _SHORT_STARTS]]
        starts.sort(key=lambda entry: entry.cost)
        fits = [best, *self.fitter.fits(target, starts, fewest, self.has_time)]
        fits += [fit for start in starts for fit in scaled(target, start, fewest)]
        return max(fits, key=value_of)

    def candidates(self, pieces: Sequence[Piece], left: set[int]) -> Iterator[Candidate]:
        """Among the students who are `left`, whom the caller may take out meanwhile."""
        if len(pieces) > _MOST_PIECES:
            return
        wrong = {}
        for position, piece in enumerate(pieces):
            keys = self._column(piece, piece.key)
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
                if len(worth) < self.fewest or not (first := self._first(pieces, position, worth)):
                    break
                yield from self._completed(pieces, position, first)
                worth = {k: value for k, value in worth.items() if k not in first.explained}

    def _first(self, pieces: Sequence[Piece], position: int, worth: dict[int, float]) -> Fit | None:
        piece, surprises = (
            pieces[position],
            [worth.get(k, 0.0) for k in range(len(self.sample.students))],
        )

        def value_of(fit: Fit) -> float:
            return self.sample.evidence(fit.explained, len(worth), surprises) - fit.entry.cost

        target = Target(piece.responses, piece.tolerances, worth)
        first = self._best(
            piece, pieces, target, value_of, self.fewest, max(2 * self.fewest, len(worth) // 3)
        )
        return first if len(first.explained) >= self.fewest and value_of(first) > -1 else None

    def _completed(self, pieces: Sequence[Piece], position: int, first: Fit) -> Iterator[Candidate]:
        fits, students = {position: first}, first.explained
        for other in (k for k in range(len(pieces)) if k != position):
            own = Target(
                pieces[other].responses, pieces[other].tolerances, dict.fromkeys(students, 4.0)
            )
            fewest = max(self.fewest, len(students) // 3)
            fits[other] = self._best(
                pieces[other],
                pieces,
                own,
                lambda fit: 3 * len(fit.explained) - fit.entry.cost,
                fewest,
                0.75 * len(students),
            )
            if len(students := fits[other].explained) < self.fewest:
                return
        cells: list[list[Node]] = [[] for _ in self.sample.responses]
        for k, each in enumerate(pieces):
            cells[each.cell].append(times(fits[k].entry.formula, each.term))
        new = (plus(*terms) for terms in cells)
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
        return f"took the answer and {words.format(f'`{self.sample.cells.working.text(part)}`')}"


def can_be_pieced(sample: Sample, key: Value) -> bool:
    """Each cell must be an expression, or one like `y = ...`."""
    cells = cells_of(key)
    statements = (cell for cell in cells if cell[0] in tree.STATEMENTS)
    is_plain = all(cell[0] == "eq" and cell[2][0] == "sym" for cell in statements)
    return sample.comparing.is_by_cell and is_plain and len(cells) == len(sample.responses)


def _in_place_of(old: Node, new: Node) -> Node:
    return (*old[:3], new) if old[0] == "eq" else new


def _with_either_sign(entry: Entry, target: Target) -> Iterator[Fit]:
    rows = [(k, entry.column[k], target.responses[k], target.tolerances[k]) for k in target.worth]
    with suppress(OverflowError):
        yield Fit(entry, [k for k, value, response, most in rows if abs(value - response) <= most])
        if negated := [k for k, value, response, most in rows if abs(value + response) <= most]:
            yield Fit(Entry(minus(entry.formula), entry.cost + 1, []), negated)
