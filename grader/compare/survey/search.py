"""A search of the whole domain for a difference, when no exact proof was found.

Two analytic expressions that agree at a generic point are equal. Others are analytic piece by
piece, and a piece is known by the signs of the expressions' switches. The survey walks along lines
through the domain to reach every piece, and requires strict agreement in each.
"""

from collections import Counter
from collections.abc import Hashable, Iterator
from contextlib import suppress
from itertools import islice, pairwise
from math import inf

from flint import acb, arb, fmpq

from grader.compare.numeric.balls import NoValueError, Precision, approximate
from grader.compare.numeric.domains import Assumptions, scatter
from grader.compare.numeric.evaluation import Evaluator
from grader.compare.survey import landmarks
from grader.compare.survey.probe import Axis, Position, Probe, point_at
from grader.compare.survey.signs import Sign, sign_of
from grader.syntax import tree
from grader.syntax.tree import Node

# The signs of each switch's real and imaginary parts.
Pattern = tuple[int, ...]

_UNKNOWN = 2
_SIZES = [fmpq(2) ** k for k in (-20, -9, -4, -2, -1, 0, 1, 2, 3, 4, 6, 10, 20)]
_SIZES += [fmpq(n, 4) for n in (3, 5, 7, 11, 14, 19, 23, 28, 42)]
_INTEGERS = [*range(14), 15, 16, 17, 20, 24, 25, 30, 37, 60, 101, 210, 1009]
_MOST_STARTS = 40
_MOST_COMPLEX_STARTS = 8
_BISECTIONS = 150
_MOST_CUT_VISITS = 6


class Survey:
    def __init__(self, probe: Probe, assumptions: Assumptions) -> None:
        self.probe = probe
        self.assumptions = assumptions
        self.both = both = tree.add(*probe.sides)
        names = sorted(tree.symbols(both))
        self.axes = [(name, part) for name in names for part in assumptions.of(name).parts]
        self.complex = len(self.axes) > len(names)
        self.integers = [axis for axis in self.axes if assumptions.of(axis[0]).integer]
        # Points depend on the expressions, so that no response can be written to suit them.
        self.seed = str(scatter(_outline(both)))
        self.complete = True
        self.switches: list[Node] = []
        # Those that might change sign, the explicit ones, and those whose far side must be seen.
        self.open: set[int] = set()
        self.explicit: set[int] = set()
        self.two_sided: set[int] = set()
        for switch in dict.fromkeys(landmarks.switches(both)):
            self._add_switch(switch, set(names))
        turns = (turn for node in self.switches for turn in landmarks.turns(node))
        for turn in list(dict.fromkeys(turns)) if not self.complex else ():
            varies = tree.symbols(turn) and sign_of(turn, assumptions) != Sign.POSITIVE
            if varies and turn not in self.switches and tree.symbols(turn) <= set(names):
                self.switches.append(turn)
        self.switch_size = sum(map(tree.size, self.switches))
        self.signs_seen: list[set[int]] = [set() for _ in self.switches]
        self.patterns: set[Pattern] = set()
        self.pieces: dict[Hashable, list[Position]] = {}
        self.starts: list[Position] = []
        self.descents = 0
        self.cut_visits: Counter[Pattern] = Counter()

    def _add_switch(self, switch: landmarks.Switch, names: set[str]) -> None:
        node = switch.node
        index = len(self.switches)
        self.probe.budget.spend(3 * tree.size(node))
        # No path through the domain can make an arbitrary function take every value.
        self.complete &= not tree.has(node, "fn")
        used = tree.symbols(node)
        sign = sign_of(node, self.assumptions)
        if not used or (sign == Sign.POSITIVE and not switch.explicit):
            return
        if not used <= names:
            # It varies with a sum's index.
            self.complete &= not self.axes
            return
        if sign < Sign.NONNEGATIVE:
            self.open.add(index)
        if switch.explicit:
            self.explicit.add(index)
        # Lines through a space of several real symbols can miss a narrow valley.
        valley = switch.modulus and len(used) > 1 and landmarks.is_rational(node)
        if switch.explicit or (valley and tree.IMAGINARY not in tree.walk(node)):
            self.two_sided.add(index)
        self.switches.append(node)

    def agrees(self) -> bool:
        """Whether agreement was shown everywhere. Raises RefutedError at a difference."""
        if not self.axes:
            return bool(self.probe.confirm({})) and self.complete
        generic = [self._generic(turn) for turn in range(6)]
        for position in generic:
            self.probe.glance(position)
        if not self.switches and not self.integers:
            return self.complete and self._confirm_anywhere(generic)
        self._explore(generic)
        return self._confirm_pieces()

    def _confirm_anywhere(self, generic: list[Position]) -> bool:
        """Any two generic points will do, and those where values stay ordinary are cheapest."""
        nearer = [{a: v / 2**k for a, v in generic[k % 6].items()} for k in (3, 4, 9, 10, 17, 18)]
        for largest_scale in (150, inf):
            confirmed = (p for p in generic[:2] + nearer if self.probe.confirm(p, largest_scale))
            if len(list(islice(confirmed, 2))) == 2:
                return True
        return False

    def _generic(self, turn: int) -> Position:
        return {axis: self.assumptions.generic(*axis, self.seed, turn) for axis in self.axes}

    def _explore(self, generic: list[Position]) -> None:
        first = generic[0]
        self.starts = [first, generic[1]]
        if self.complex:
            # Most branch cuts lie on the axes, where a generic point never falls.
            on_axis = [self._projected(position, part) for part in (0, 1) for position in generic]
            self.starts = [on_axis[0], on_axis[6], first]
            generic = generic + on_axis
        for position in generic:
            self._visit(position, self._pattern(position)[0])
        scales = landmarks.scales(self.both)
        self.complete &= scales is not None
        sizes = [size * scatter(self.seed, k) for k, size in enumerate(_SIZES + (scales or []))]
        sizes += [size * 3 for size in scales or []]
        for size in (fmpq(1), max(sizes) * 2, max(sizes) * -2):
            # Where symbols are all alike, which lines along the axes seldom reach.
            alike = {axis: self.assumptions.of(axis[0]).nearest(size) for axis in self.axes}
            self._visit(alike, self._pattern(alike)[0])
        moving = {name for node in self.switches for name in tree.symbols(node)}
        axes = [axis for axis in self.axes if axis[0] in moving or axis in self.integers]
        walked = set()
        most = _MOST_COMPLEX_STARTS if self.complex else _MOST_STARTS
        for count, start in enumerate(self.starts):  # The list grows as pieces are found.
            if count == most:
                self.complete &= self.complex and not self.explicit
                break
            for axis in axes:
                line = (axis, *(str(start[other]) for other in axes if other != axis))
                if line not in walked:
                    walked.add(line)
                    self._walk(start, axis, sizes)
        self.complete &= not any(map(self._one_sided, self.open & self.two_sided))

    def _projected(self, position: Position, part: int) -> Position:
        kept = {a for a in position if a[1] == part or len(self.assumptions.of(a[0]).parts) == 1}
        return {axis: value if axis in kept else fmpq(0) for axis, value in position.items()}

    def _one_sided(self, index: int) -> bool:
        return index in self.open and not {1, -1} <= self.signs_seen[index]

    def _walk(self, start: Position, axis: Axis, sizes: list[fmpq]) -> None:
        stops = self._stops(start, axis, sizes)
        found = {t: self._pattern({**start, axis: t}) for t in stops}
        for index in filter(self._one_sided, range(len(self.switches))):
            self._hunt(start, axis, index, found)
        self._bisect(start, axis, found)
        for t in sorted(found, key=_oddness):
            self._visit({**start, axis: t}, found[t][0])

    def _stops(self, start: Position, axis: Axis, sizes: list[fmpq]) -> list[fmpq]:
        """Where to stop along a line: at landmarks, beside them, and at every scale."""
        name, part = axis
        domain = self.assumptions.of(name)
        marks = {fmpq(0), fmpq(1), fmpq(-1)}
        with Precision(self.probe.precision(start) + 64):
            point = point_at(start)
            line = landmarks.Line(name, point, self.probe.budget)
            for node in dict.fromkeys([*self.switches, *landmarks.arguments(self.both)]):
                used = tree.symbols(node)
                # What varies with a sum's index has no one place on the line.
                if part == 0 and name in used and node[0] != "sym" and used <= point.keys():
                    roots = line.roots(node)
                    marks.update(roots or ())
                    if roots is not None and len(self.axes) == 1 and node in self.switches:
                        self.open.discard(self.switches.index(node))  # All its roots are known.
            if self.complex and not domain.real:
                marks.update(self._crossings(start, axis))
        marks.update(value for other, value in start.items() if other in self.integers)
        far = [*sizes, *self._ends()]
        stops = {sign * size for size in far for sign in (1, -1)} | marks
        if domain.integer:
            stops = {fmpq(t.floor() + k) for t in marks for k in (-1, 0, 1, 2)}
            stops |= {fmpq(sign * n) for n in _INTEGERS for sign in (1, -1)}
            stops |= {domain.nearest(sign * size) for size in far if size > 60 for sign in (1, -1)}
        else:
            for low, high in pairwise(sorted(stops)):
                if low in marks or high in marks:
                    step = (high - low) * scatter(self.seed) / 2
                    stops.add(low + step)
                    # A piece that ends at a landmark may be far narrower than the gap.
                    if low in marks:
                        stops.add(low + step / 2**14)
                    if high in marks:
                        stops.add(high - step / 2**14)
            stops |= {2 * min(stops) - 1, 2 * max(stops) + 1}
        return sorted(filter(domain.admits, stops))

    def _crossings(self, start: Position, axis: Axis) -> Iterator[fmpq]:
        """Where each switch would be exactly real if it were linear: a cut that is off the axes."""
        for node in self.switches:
            self.probe.budget.spend(2 * tree.size(node))
            with suppress(NoValueError):
                ends = (point_at({**start, axis: fmpq(t)}) for t in (1, 2))
                first, second = (acb(Evaluator(point).value(node)).imag for point in ends)
                if first.is_exact() and second.is_exact() and first != second:
                    low, high = approximate(acb(first)), approximate(acb(second))
                    if low is not None and high is not None:
                        yield 1 - low / (high - low)

    def _ends(self) -> list[fmpq]:
        """Three ever larger sizes, then three ever smaller ones."""
        bits = 24 + min(self.probe.digits, 40)
        return [fmpq(2) ** (sign * bits * k) for sign in (1, -1) for k in (1, 2, 4)]

    def _pattern(self, position: Position) -> tuple[Pattern, list[arb | None]]:
        """The piece that a position is in, and the value of each switch that is real there."""
        bits = self.probe.precision(position)
        self.probe.charge(self.switch_size + 8, bits)
        signs: list[int] = []
        values: list[arb | None] = []
        with Precision(bits):
            evaluator = Evaluator(point_at(position))
            for node, seen in zip(self.switches, self.signs_seen, strict=True):
                try:
                    value = acb(evaluator.value(node))
                except NoValueError:
                    signs += [_UNKNOWN, _UNKNOWN]
                    values.append(None)
                    continue
                signs += [_sign(value.real), _sign(value.imag)]
                values.append(value.real if value.imag.contains(0) else None)
                seen.add(signs[-2])
        self.probe.budget.spend(evaluator.summed)
        return tuple(signs), values

    def _hunt(
        self,
        start: Position,
        axis: Axis,
        index: int,
        found: dict[fmpq, tuple[Pattern, list[arb | None]]],
    ) -> None:
        """Look for the far side of a switch that has kept one sign, where it comes closest."""
        domain = self.assumptions.of(axis[0])

        def distance(t: fmpq) -> arb:
            if t not in found and domain.admits(t):
                found[t] = self._pattern({**start, axis: t})
            value = found[t][1][index] if t in found else None
            return arb.pos_inf() if value is None else abs(value).mid()

        for sizes in (self._ends()[:3], self._ends()[3:]):
            for sign in (1, -1):
                a, b, c = (distance(sign * size) for size in sizes)
                # Still heading for zero at the end of the line, as log(log(x)) - 1000 is.
                if a.is_finite() and a > b > c and (b - c) * 1000 > a - b:
                    self.complete = False
        stops = sorted(found)
        dips = [
            (low, middle, high)
            for low, middle, high in zip(stops, stops[1:], stops[2:], strict=False)
            if distance(middle) < distance(low) and distance(middle) < distance(high)
        ]
        for low, best, high in sorted(dips, key=lambda dip: _oddness(dip[1]))[:2]:
            for _ in range(30):
                if not self._one_sided(index):
                    return
                t = (best + (low if best - low > high - best else high)) / 2
                t = fmpq(t.floor()) if domain.integer else t
                if distance(t) < distance(best):
                    low, best, high = (low, t, best) if t < best else (best, t, high)
                else:
                    low, high = (t, high) if t < best else (low, t)
            if self.descents < 3 and len(self.axes) > 1:
                self.descents += 1
                self.starts.append({**start, axis: best})

    def _bisect(
        self, start: Position, axis: Axis, found: dict[fmpq, tuple[Pattern, list[arb | None]]]
    ) -> None:
        """Where two switches change between neighbouring stops, a narrow piece may lie between."""
        domain = self.assumptions.of(axis[0])
        gaps = sorted(pairwise(sorted(found)), key=lambda gap: -_oddness(gap[0]))
        finest = fmpq(1, 2 ** (16 + min(self.probe.digits, 100)))
        steps = _BISECTIONS
        while gaps and steps:
            low, high = gaps.pop()
            changes = sum(a * b == -1 for a, b in zip(found[low][0], found[high][0], strict=True))
            middle = (low + high) / 2
            middle = fmpq(middle.floor()) if domain.integer else middle
            if changes > 1 and high - low > finest and middle != low and domain.admits(middle):
                steps -= 1
                found[middle] = self._pattern({**start, axis: middle})
                gaps += [(low, middle), (middle, high)]

    def _visit(self, position: Position, pattern: Pattern) -> None:
        close = self.probe.glance(position)
        if close is None:
            return
        if not close and _UNKNOWN in pattern and self.cut_visits[pattern] < _MOST_CUT_VISITS:
            # A ball astride a branch cut holds the values of both banks, and so refutes nothing.
            self.cut_visits[pattern] += 1
            self.complete &= not self.probe.differs_on_cut(position)
        discrete = len(self.integers) == len(self.axes)
        on_boundary = _UNKNOWN in pattern or (0, 0) in _pairs(pattern)
        if pattern not in self.patterns and (not on_boundary or (discrete and self.explicit)):
            self.patterns.add(pattern)
            self.starts.append(position)
        piece: Hashable = pattern
        if self.integers:
            residue = sum(k * position[axis].p for k, axis in enumerate(self.integers, 1)) % 6
            piece = (pattern, int(residue))
            if not close and all(abs(position[axis]) < 14 for axis in self.integers) and discrete:
                piece = str(position)
        if discrete or not on_boundary:
            self.pieces.setdefault(piece, []).append(position)

    def _confirm_pieces(self) -> bool:
        confirmed = False
        for positions in self.pieces.values():
            positions.sort(key=lambda position: sum(map(_oddness, position.values())))
            # A landmark can make the sides agree by accident, so generic points go first.
            tried = sorted(positions[:8], key=lambda p: sum(map(_special, p.values())))[:3]
            outcomes = []
            for position in tried:
                outcomes.append(self.probe.confirm(position))
                if outcomes[-1]:
                    break
            confirmed |= True in outcomes
            # Off the real line a piece may be a branch cut, which rounding cannot stay on.
            if True not in outcomes and False in outcomes and (self.explicit or not self.complex):
                self.complete = False
        return confirmed and self.complete


def _outline(node: Node) -> list[object]:
    return [part[1] % (2**61 - 1) if part[0] == "num" else part[:2] for part in tree.walk(node)]


def _sign(part: arb) -> int:
    if part > 0:
        return 1
    if part < 0:
        return -1
    return 0 if part.is_zero() else _UNKNOWN


def _pairs(pattern: Pattern) -> Iterator[tuple[int, int]]:
    return zip(pattern[::2], pattern[1::2], strict=True)


def _oddness(t: fmpq) -> int:
    """How far a value is from an ordinary size."""
    return abs(int(t.p.bit_length()) - int(t.q.bit_length()))


def _special(t: fmpq) -> bool:
    return bool(t.q < 1000 and abs(t) < 2)
