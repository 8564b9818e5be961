"""A plot or a diagram, drawn as SVG."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from html import escape
from itertools import groupby

Place = tuple[float, float]
Span = tuple[float, float]

_WIDTH = 460
_HEIGHT = 320
_MARGIN = 36
# Each curve differs in its dashes too, for print and for those who cannot tell the colours.
_STROKES = (("#0b5cad", "none"), ("#b3261e", "7 4"), ("#1b7a3d", "2 3"), ("#7a3db8", "9 3 2 3"))


@dataclass(frozen=True)
class Part:
    # "curve", "line", "arrow", "point" or "label".
    kind: str
    # A curve has None where it has no value.
    places: tuple[Place | None, ...]
    words: str = ""


@dataclass(frozen=True)
class Plot:
    parts: tuple[Part, ...]
    # For those who cannot see it.
    words: str
    # A diagram has no variable, and so no axes.
    variable: str = ""
    across: Span | None = None
    up: Span | None = None


def as_svg(plot: Plot) -> str:
    frame = _Frame(plot)
    shapes = list(frame.axes(plot.variable)) if plot.variable else []
    curves = [part for part in plot.parts if part.kind == "curve"]
    for part in plot.parts:
        is_coloured = plot.variable and part.kind == "curve"
        stroke = _STROKES[curves.index(part) % len(_STROKES)] if is_coloured else ("#222", "none")
        shapes += frame.drawn(part, *stroke)
    size = f'width="{_WIDTH}" height="{frame.height}" viewBox="0 0 {_WIDTH} {frame.height}"'
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="13">'
        f'<rect width="100%" height="100%" fill="#fff"/>{"".join(shapes)}</svg>'
    )


def _span(numbers: list[float]) -> Span:
    low = min(numbers, default=0)
    high = max(numbers, default=1)
    has_extent = high - low > 1e-9 * max(abs(low), 1e-9)
    gap = (high - low) / 16 if has_extent else max(abs(low) / 8, 1)
    return low - gap, high + gap


def _heights(plot: Plot) -> list[float]:
    """Without those near a pole, which would flatten all the rest."""
    found = []
    for part in plot.parts:
        heights = sorted(place[1] for place in part.places if place)
        if part.kind == "curve" and heights:
            low = heights[len(heights) // 10]
            high = heights[-1 - len(heights) // 10]
            reach = 2 * (high - low)
            heights = [each for each in heights if low - reach <= each <= high + reach]
        found += heights
    return [*found, 0] if plot.variable else found


def _ticks(span: Span) -> list[float]:
    rough = (span[1] - span[0]) / 10
    unit = 10 ** math.floor(math.log10(rough))
    step = next(unit * k for k in (1, 2, 5, 10) if unit * k >= rough)
    return [k * step for k in range(math.ceil(span[0] / step), math.floor(span[1] / step) + 1)]


def _text(x: float, y: float, words: str, anchor: str = "start") -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}">{escape(words)}</text>'


def _line(points: list[Place], colour: str, width: float, dashes: str = "none") -> str:
    listed = " ".join(f"{x:.1f},{y:.1f}" for x, y in points)
    stroke = f'stroke="{colour}" stroke-width="{width}" stroke-dasharray="{dashes}"'
    return f'<polyline points="{listed}" fill="none" {stroke}/>'


class _Frame:
    def __init__(self, plot: Plot) -> None:
        widths = [place[0] for part in plot.parts for place in part.places if place]
        self.across = plot.across or _span(widths)
        self.up = plot.up or _span(_heights(plot))
        wide = self.across[1] - self.across[0]
        tall = self.up[1] - self.up[0]
        self.scales = ((_WIDTH - 2 * _MARGIN) / wide, (_HEIGHT - 2 * _MARGIN) / tall)
        if not plot.variable:
            self.scales = (min(self.scales), min(self.scales))
        self.height = round(tall * self.scales[1]) + 2 * _MARGIN

    def at(self, x: float, y: float) -> Place:
        right = (x - self.across[0]) * self.scales[0]
        down = (self.up[1] - y) * self.scales[1]
        return _MARGIN + right, _MARGIN + down

    def axes(self, variable: str) -> Iterator[str]:
        left, right = self.across
        bottom, top = self.up
        x0, y0 = min(max(0, left), right), min(max(0, bottom), top)
        for x in _ticks(self.across):
            yield _line([self.at(x, bottom), self.at(x, top)], "#e2e2e2", 1)
            yield _text(self.at(x, y0)[0], self.at(x, bottom)[1] + 17, f"{x:.6g}", "middle")
        for y in _ticks(self.up):
            yield _line([self.at(left, y), self.at(right, y)], "#e2e2e2", 1)
            yield _text(_MARGIN - 4, self.at(x0, y)[1] + 4, f"{y:.4g}", "end")
        yield _line([self.at(left, y0), self.at(right, y0)], "#555", 1.2)
        yield _line([self.at(x0, bottom), self.at(x0, top)], "#555", 1.2)
        yield _text(self.at(right, y0)[0] + 6, self.at(right, y0)[1] + 4, variable)

    def drawn(self, part: Part, colour: str, dashes: str) -> Iterator[str]:
        if part.kind == "curve":
            for is_seen, run in groupby(part.places, self._is_seen):
                if is_seen:
                    yield _line([self.at(*place) for place in run if place], colour, 2, dashes)
            return
        points = [self.at(*place) for place in part.places if place]
        x, y = points[-1]
        if part.kind == "point":
            yield f'<circle cx="{x:.1f}" cy="{y:.1f}" r="4" fill="{colour}"/>'
        elif part.kind == "label":
            yield _text(x + 6, y - 6, part.words)
        else:
            yield _line(points, colour, 2)
        if part.kind == "arrow":
            angle = math.atan2(y - points[0][1], x - points[0][0])
            barbs = [
                (x - 11 * math.cos(a), y - 11 * math.sin(a)) for a in (angle - 0.4, angle + 0.4)
            ]
            yield _line([barbs[0], (x, y), barbs[1]], colour, 2)
            yield _text(
                x + 14 * math.cos(angle), y + 14 * math.sin(angle) + 4, part.words, "middle"
            )

    def _is_seen(self, place: Place | None) -> bool:
        margin = (self.up[1] - self.up[0]) / 10
        return place is not None and self.up[0] - margin <= place[1] <= self.up[1] + margin
