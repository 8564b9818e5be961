from flint import fmpq

from grader.compare.numeric import balls
from grader.compare.numeric.balls import NoValueError, Precision
from grader.compare.numeric.evaluation import Evaluator
from grader.language.arguments import Anything, Expression, Real, Symbol, Words, items, misfit, real
from grader.language.plots import Part, Place, Plot
from grader.language.table import Group
from grader.language.values import MisfitError, Value, is_expression, is_kind
from grader.language.working import Worker
from grader.syntax import tree
from grader.syntax.tree import Node

function = Group("Figures")
_POINTS = 161
_LARGEST = 1e12


def _number(node: Node, values: dict[str, balls.Value] | None = None) -> float | None:
    try:
        value = Evaluator(values or {}).value(node)
    except (NoValueError, ZeroDivisionError):
        return None
    exact = balls.approximate(value)
    return float(exact) if exact is not None and abs(exact) < int(_LARGEST) else None


def _coordinate(work: Worker, value: Value) -> float:
    found = _number(real(work, value))
    return misfit("a smaller number", value) if found is None else found


def _place(work: Worker, value: Value) -> Place:
    coordinates = items(work, value)
    if len(coordinates) != 2:
        misfit("a point, such as (1, 2)", value)
    return _coordinate(work, coordinates[0]), _coordinate(work, coordinates[1])


def _range(work: Worker, first: Node, last: Node) -> tuple[float, float]:
    low, high = _coordinate(work, first), _coordinate(work, last)
    return (low, high) if low < high else misfit("a range that ends above its start", last)


def _traced(work: Worker, x: Node, y: Node, name: str, ends: tuple[float, float]) -> Part:
    both = tree.add(x, y)
    if tree.symbols(both) - {name} or tree.has(both, "unit") or tree.has(both, "pm"):
        misfit(f"a function of {name} alone", y)
    work.budget.spend(_POINTS * tree.size(both))
    places: list[Place | None] = []
    with Precision(64):
        for step in range(_POINTS):
            at = ends[0] + (ends[1] - ends[0]) * step / (_POINTS - 1)
            values = {name: fmpq(*at.as_integer_ratio())}
            across, up = _number(x, values), _number(y, values)
            places.append(None if across is None or up is None else (across, up))
    return Part("curve", tuple(places))


def _parts(work: Worker, value: Value, name: str = "", ends: tuple[float, float] = (0, 1)) -> Value:
    if isinstance(value, list):
        return [part for entry in value for part in _parts(work, entry, name, ends)]
    if is_kind(value, "point"):
        return [Part("point", (_place(work, value),))]
    if is_kind(value, "figure") and isinstance(value[1], Part):
        return [value[1]]
    if not name or not is_expression(value):
        misfit("points, arrows, lines, curves or labels", value)
    return [_traced(work, ("sym", name), value, name, ends)]


@function(
    "plot(what, x, from, to, bottom, top)",
    "For a text: axes with a function, or a list of functions, points such as `(1, 2)`, arrows, "
    "lines, curves and labels. The last two, and a last text that describes it, are optional",
    'plot([x^2, (1, 1)], x, -2, 2, "A parabola")',
    "a figure",
)
def plot(
    work: Worker, what: Anything, name: Symbol, first: Real, last: Real, *options: Anything
) -> Node:
    words = options[-1][1] if options and is_kind(options[-1], "text") else None
    heights = options[: len(options) - (words is not None)]
    if len(heights) not in (0, 2):
        raise MisfitError("needs both a bottom and a top")
    across = _range(work, first, last)
    up = _range(work, *heights) if heights else None
    parts = tuple(_parts(work, what, name, across))
    return ("figure", Plot(parts, words or "A graph", name, across, up))


@function(
    "diagram(list, words)",
    "The same with no axes and no functions, and to scale",
    'diagram([arrow((0, 0), (3, 4), "F")], "A force")',
    "a figure",
)
def diagram(work: Worker, what: Anything, words: Words = "A diagram") -> Node:
    return ("figure", Plot(tuple(_parts(work, what)), words))


@function(
    "arrow(from, to, label)", "A vector. Its label is optional", "arrow((0, 0), (1, 2))", "a figure"
)
def arrow(work: Worker, start: Anything, end: Anything, label: Words = "") -> Node:
    return ("figure", Part("arrow", (_place(work, start), _place(work, end)), label))


@function(
    "line(point, point, ...)", "Straight lines through them", "line((0, 0), (1, 2))", "a figure"
)
def line(work: Worker, first: Anything, second: Anything, *others: Anything) -> Node:
    return ("figure", Part("line", tuple(_place(work, each) for each in (first, second, *others))))


@function(
    "curve(x, y, t, from, to)",
    "A curve with a parameter",
    "curve(cos(t), sin(t), t, 0, pi)",
    "a figure",
)
def curve(
    work: Worker, x: Expression, y: Expression, name: Symbol, first: Real, last: Real
) -> Node:
    return ("figure", _traced(work, x, y, name, _range(work, first, last)))


@function("label(point, words)", "Words beside a point", 'label((1, 2), "A")', "a figure")
def label(work: Worker, place: Anything, words: Words) -> Node:
    return ("figure", Part("label", (_place(work, place),), words))
