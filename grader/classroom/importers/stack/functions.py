"""Maxima's and STACK's functions, each as a formula of ours. Importing this fills `CALLS`."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from string import ascii_lowercase

from grader.classroom.importers.drafts import LeftOutError
from grader.classroom.importers.stack import formulas
from grader.classroom.importers.stack.formulas import (
    RELATION,
    Formula,
    as_matrix,
    as_whole,
    call,
    drawing,
    joined,
    listed,
    made_of,
    part_of,
    whole,
)
from grader.classroom.importers.stack.maxima import Node, parse_expression
from grader.classroom.importers.stack.translating import CALLS, Translator
from grader.language.values import cells_of, is_kind
from grader.syntax import tree

# Our formula for each, with its arguments' values in the numbered places.
_TEMPLATES = {
    "expand": "expand(#1)", "ratexpand": "expand(#1)", "factor": "factor(#1)",
    "ratsimp": "together(#1)", "fullratsimp": "together(#1)", "rat": "together(#1)",
    "simplify": "simplify(#1)", "trigsimp": "simplify(#1)", "radcan": "simplify(#1)",
    "partfrac": "partial_fractions(#1, #2)", "num": "numerator(#1)", "denom": "denominator(#1)",
    "hipow": "degree(#1, #2)", "taylor": "taylor(#1, #2, #3, #4)", "laplace": "laplace(#1, #2, #3)",
    "ilt": "inverse_laplace(#1, #2, #3)", "listofvars": "symbols(#1)", "rationalize": "#1",
    "floor": "floor(#1)", "ceiling": "ceiling(#1)", "mod": "mod(#1, #2)", "gcd": "gcd(#1, #2)",
    "primep": "is_prime(#1)", "next_prime": "next_prime(#1)", "lmax": "max(#1)", "lmin": "min(#1)",
    "evenp": "holds(mod(#1, 2) = 0)", "oddp": "holds(mod(#1, 2) = 1)", "is": "holds(#1)",
    "equal": "holds(#1 = #2)", "integerp": "holds(symbols(#1) = [] and mod(#1, 1) = 0)",
    "constantp": "holds(symbols(#1) = [])", "freeof": "holds(not member(#1, symbols(#2)))",
    "significantfigures": "round_figures(#1, #2)", "dispsf": "round_figures(#1, #2)",
    "round": "round_even(#1)", "decimalplaces": "round_even(#1, #2)",
    "dispdp": "round(#1, #2)", "displaydp": "round(#1, #2)",
    "realpart": "real_part(#1)", "imagpart": "imaginary_part(#1)",
    "conjugate": "real_part(#1) - I*imaginary_part(#1)",
    "rectform": "real_part(#1) + I*imaginary_part(#1)",
    "cabs": "collect(sqrt(real_part(#1)^2 + imaginary_part(#1)^2))",
    "carg": "atan2(imaginary_part(#1), real_part(#1))",
    "determinant": "det(#1)", "rank": "rank(#1)", "mat_trace": "trace(#1)",
    "matrix_size": "size(#1)",
    "dotproduct": "dot(#1, #2)", "list_matrix_entries": "list(#1)", "flatten": "list(#1)",
    "charpoly": "expand((-1)^length(#1)*characteristic_polynomial(#1, #2))",
    "length": "length(#1)", "cardinality": "length(#1)", "emptyp": "holds(length(#1) = 0)",
    "setify": "set(#1)", "listify": "join(#1)", "unique": "join(set(#1))", "reverse": "reverse(#1)",
    "member": "member(#1, #2)", "elementp": "member(#1, #2)", "delete": "without(#2, [#1])",
    "setdifference": "without(#1, #2)", "intersection": "intersection(#1, #2)",
    "intersect": "intersection(#1, #2)", "subsetp": "holds(length(without(#1, #2)) = 0)",
    "cons": "join([#1], #2)", "endcons": "join(#2, [#1])", "last": "reverse(#1)[1]",
    "mean": "mean(#1)", "median": "median(#1)", "std": "population_stdev(#1)", "std1": "stdev(#1)",
    "var1": "variance(#1)", "var": "population_stdev(#1)^2", "stackunits": "#1*#2",
    "pdf_binomial": "binomial_pmf(#1, #2, #3)", "cdf_binomial": "binomial_cdf(#1, #2, #3)",
    "pdf_poisson": "poisson_pmf(#1, #2)", "cdf_poisson": "poisson_cdf(#1, #2)",
    "pdf_normal": "normal_pdf(#1, #2, #3)", "cdf_normal": "normal_cdf(#1, #2, #3)",
    "quantile_normal": "normal_quantile(#1, #2, #3)", "cdf_student_t": "t_cdf(#1, #2)",
    "quantile_student_t": "t_quantile(#1, #2)", "cdf_exp": "1 - exp(-#1*#2)",
    "unary_minus_sort": "#1", "copy": "#1", "copymatrix": "#1", "copylist": "#1",
    "numberp": "holds(symbols(#1) = [])", "lowesttermsp": 'matches(#1, #1, "form", "cancelled")',
    "divide": "divide(#1, #2, symbols(#2)[1])", "quotient": "divide(#1, #2, symbols(#2)[1])[1]",
    "remainder": "divide(#1, #2, symbols(#2)[1])[2]",
    "quantile_exp": "-ln(1 - #1)/#2", "cosec": "csc(#1)", "cosech": "csch(#1)",
}  # fmt: skip
_OF_MATRICES = {
    "invert": "inverse(#1)", "ident": "identity(#1)", "zeromatrix": "zeros(#1, #2)",
    "rref": "rref(#1)", "row": "[#1[#2]]", "col": "transpose([column(#1, #2)])",
    "crossproduct": "transpose([cross(#1, #2)])", "adjoint": "det(#1)*inverse(#1)",
}  # fmt: skip
_DRAWS = {
    "rand_with_step": "random(#1, #2, #3)",
    "rand_selection": "sample(#1, #2)", "random_permutation": "shuffle(#1)",
    "rand_zero": "random(0, max(#1 - 1, 0))",
}  # fmt: skip
# These take any number of arguments, and need only another name.
_RENAMED = {"max": "max", "min": "min", "lcm": "lcm", "append": "join", "union": "union"}
_RENAMED |= {"diff": "diff", "int": "integrate", "integrate": "integrate", "coeff": "coeff"}
_RENAMED |= {"rand_range": "random", "addrow": "stack", "addcol": "augment", "sort": "sort"}
# These give back what they were given, so their arguments keep their form.
_KEEP_FORM = frozenset(
    "setify listify reverse append cons endcons last delete rand_selection random_permutation "
    "unary_minus_sort copy lowesttermsp".split()
)
# They change only how Maxima prints.
_IGNORED = "ordergreat orderless make_multsgn stack_unit_si_declare assume".split()
_PLACE = re.compile(r"#(\d)")


def _arguments(translator: Translator, name: str, nodes: Sequence[Node]) -> list[Formula]:
    return list(map(translator.formula if name in _KEEP_FORM else translator.value, nodes))


def _filled(name: str, template: str, translator: Translator, nodes: Sequence[Node]) -> Formula:
    arguments = _arguments(translator, name, nodes)
    places = _PLACE.findall(template)
    if len(arguments) != int(max(places)):
        raise LeftOutError(f"it uses `{name}` with arguments that we do not know")
    for k, argument in enumerate(arguments):
        if argument.draws and places.count(str(k + 1)) > 1:
            arguments[k] = translator.scope.assign("argument", argument)
    translator.scope.is_complex |= "I*" in template

    def argument_at(place: re.Match[str]) -> str:
        argument = arguments[int(place[1]) - 1]
        before = template[: place.start()].rstrip()[-1:]
        after = template[place.end() :][:1]
        stands_alone = before in "([," and after in ")],"
        return argument.text if stands_alone else argument.within(formulas.ATOM)

    is_one_call = re.fullmatch(r"\w+\([^()]*\)|holds\(.*\)|\[.*\]", template)
    found = made_of(
        _PLACE.sub(argument_at, template), arguments, formulas.ATOM if is_one_call else RELATION
    )
    is_matrix = name in _OF_MATRICES or (
        arguments[0].is_matrix
        and template.endswith(("#1)", "#2)"))
        and _is_array(translator, found)
    )
    is_written = found.is_written and name in _KEEP_FORM
    found = found._replace(is_matrix=is_matrix, is_written=is_written, is_series=name == "taylor")
    return found._replace(draws=True, varies=True) if name in _DRAWS else found


def _is_array(translator: Translator, formula: Formula) -> bool:
    value = translator.scope.sample(formula)
    return isinstance(value, list) and bool(value) and isinstance(value[0], list)


def _renamed(name: str, translator: Translator, nodes: Sequence[Node]) -> Formula:
    arguments = _arguments(translator, name, nodes)
    if name == "append" and all(each.entries is not None and not each.draws for each in arguments):
        return listed(entry for each in arguments for entry in each.entries or ())
    found = (drawing if name == "rand_range" else call)(_RENAMED[name], *arguments)
    is_matrix = name.startswith("add") or (name in ("diff", "int") and arguments[0].is_matrix)
    return found._replace(is_matrix=is_matrix, is_written=found.is_written and name in _KEEP_FORM)


for _name, _template in (_TEMPLATES | _OF_MATRICES | _DRAWS).items():
    CALLS[_name] = partial(_filled, _name, _template)
for _name in _RENAMED:
    CALLS[_name] = partial(_renamed, _name)
for _name in _IGNORED:
    CALLS[_name] = lambda *_: Formula("true")

Translation = Callable[..., Formula]


def translates(*names: str) -> Callable[[Translation], Translation]:
    def declare(function: Translation) -> Translation:
        for name in names:
            CALLS[name] = lambda translator, nodes: function(translator, *nodes)
        return function

    return declare


for _position, _name in enumerate("first second third fourth fifth".split(), 1):
    translates(_name)(lambda t, node, k=_position: part_of(t.formula(node), whole(k)))


@translates("rand")
def _rand(translator: Translator, node: Node) -> Formula:
    bound = translator.formula(node) if node.kind in ("list", "set") else translator.value(node)
    value = translator.scope.sample(bound)
    if bound.is_matrix:
        return translator.each_cell(bound, _below)
    if translator.is_array(bound) or is_kind(value, "set"):
        is_matrix = bool(bound.entries and bound.entries[0].is_matrix)
        return drawing("choose", bound)._replace(is_matrix=is_matrix)
    if node.kind == "number" and not node.value.isdecimal():
        return joined("*", bound, drawing("random", *map(Formula, ("0", "0.9999", "0.0001"))))
    return _below(bound)


def _below(bound: Formula) -> Formula:
    number = as_whole(bound)
    greatest = joined("-", bound, whole(1)) if number is None else whole(number - 1)
    return drawing("random", whole(0), greatest)


@translates("rand_with_prohib")
def _rand_except(translator: Translator, low: Node, high: Node, listing: Node) -> Formula:
    first, last, excluded = map(translator.value, (low, high, listing))
    if excluded.entries is not None and excluded.text[0] == "[":
        # A name that is only a symbol excludes nothing.
        excluded = listed(
            each for each in excluded.entries if each.text not in translator.scope.symbols
        )
    return drawing("random", first, last, excluded)


@translates("texboldatoms")
def _bold(translator: Translator, *_: Node) -> Formula:
    translator.scope.notes.append("The bold type of `texboldatoms` is dropped.")
    return Formula("true")


@translates("rand_selection_with_replacement")
def _with_replacement(translator: Translator, entries: Node, count: Node) -> Formula:
    choice = drawing("choose", translator.formula(entries))
    return translator.mapped(call("range", whole(1), translator.value(count)), lambda _: choice)


@translates("stack_reset_vars")
def _reset(translator: Translator, *_: Node) -> Formula:
    translator.scope.has_constants = False
    return Formula("true")


@translates("block")
def _block(translator: Translator, *nodes: Node) -> Formula:
    if not nodes or nodes[0].kind != "list" or not nodes[1:]:
        return translator.statements(_returned(nodes))
    own: dict[str, Formula | None] = {}
    simplifies = translator.scope.simplifies
    for each in nodes[0].parts:
        name = each.parts[0].value if each.is_a("operator", ":") else each.value
        own[name] = None
    with translator.scope.local(own), translator.simplifying(simplifies):
        given = [each for each in nodes[0].parts if each.kind == "operator"]
        return translator.statements([*given, *_returned(nodes[1:])])


def _returned(nodes: Sequence[Node]) -> Sequence[Node]:
    return [*nodes[:-1], *nodes[-1].parts] if nodes and nodes[-1].is_a("call", "return") else nodes


def _substituted(translator: Translator, target: Formula, settings: Formula) -> Formula:
    if settings.sides:
        old, new = settings.sides
    elif not translator.is_array(settings):
        old = call("lhs", settings)
        new = call("rhs", settings)
    else:
        old = _side(translator, settings, "lhs")
        new = _side(translator, settings, "rhs")
    found = call("subs", target, old, new)
    if not translator.scope.simplifies:
        return call("as_written", found)._replace(is_matrix=target.is_matrix, is_written=True)
    return found._replace(is_matrix=target.is_matrix, is_written=False)


def _side(translator: Translator, equations: Formula, name: str) -> Formula:
    if equations.entries and all(each.sides for each in equations.entries):
        return listed((each.sides or ())[name == "rhs"] for each in equations.entries)
    return translator.mapped(equations, partial(call, name))


@translates("subst")
def _subst(translator: Translator, first: Node, second: Node, *rest: Node) -> Formula:
    *settings, target = map(translator.formula, (first, second, *rest))
    setting = joined("=", settings[1], settings[0]) if settings[1:] else settings[0]
    # Maxima makes them one after another.
    for each in setting.entries if setting.entries and not setting.draws else [setting]:
        target = _substituted(translator, target, each)
    return target


@translates("at")
def _at(translator: Translator, target: Node, settings: Node) -> Formula:
    return _substituted(translator, translator.value(target), translator.value(settings))


@translates("ev")
def _ev(translator: Translator, target: Node, *options: Node) -> Formula:
    flags = {
        each.value
        for each in options
        if each.kind == "name" and each.value not in translator.scope.known
    }
    settings = [each for each in options if each.value not in flags]
    simplifies = translator.scope.simplifies or "simp" in flags
    for each in list(settings):
        if each.kind == "operator" and each.parts[0].is_a("name", "simp"):
            simplifies = each.parts[1].is_a("name", "true")
            settings.remove(each)
    with translator.simplifying(simplifies):
        found = translator.shown(target)
        if settings:
            equations = [translator.value(_as_equation(each)) for each in settings]
            found = _substituted(
                translator, found, listed(equations) if equations[1:] else equations[0]
            )
        for flag in sorted(flags - {"simp", "nouns", "eval", "pred"}):
            with translator.scope.local({"value ": found}):
                found = translator.called(
                    "float" if flag == "numer" else flag, [Node("name", "value ")]
                )
    return found


def _as_equation(node: Node) -> Node:
    return node._replace(value="=") if node.is_a("operator", ":") else node


@translates("float", "bfloat")
def _float(translator: Translator, node: Node) -> Formula:
    formula = translator.value(node)
    cells = cells_of(translator.scope.samples(formula))
    inputs = translator.scope.reserved - translator.scope.symbols
    if inputs.intersection(re.findall(r"\w+", formula.text)):
        return formula  # A response may be anything, and its value is the same.
    if any(tree.symbols(cell) or tree.IMAGINARY in tree.walk(cell) for cell in cells):
        raise LeftOutError("it turns an expression's numbers into decimals")
    return call("decimal", formula)._replace(is_matrix=formula.is_matrix, is_written=False)


@translates("lg")
def _lg(translator: Translator, node: Node, base: Node | None = None) -> Formula:
    return call("log", translator.formula(node), translator.formula(base) if base else whole(10))


@translates("limit")
def _limit(translator: Translator, *nodes: Node) -> Formula:
    sides = [formulas.words("+" if each.value == "plus" else "-") for each in nodes[3:]]
    return call("limit", *map(translator.value, nodes[:3]), *sides)


def _one_side(name: str, translator: Translator, nodes: Sequence[Node]) -> Formula:
    equation = translator.formula(nodes[0])
    if equation.sides and not equation.draws:
        return equation.sides[name == "rhs"]
    return call(name, equation)


CALLS |= {name: partial(_one_side, name) for name in ("lhs", "rhs")}


@translates("solve", "algsys")
def _solve(translator: Translator, equation: Node, unknown: Node | None = None) -> Formula:
    """A list of equations such as x = 2, or for a system a list that holds one such list."""
    scope = translator.scope
    equations = translator.value(equation)
    if unknown is None:
        found = call("symbols", equations)
        names = found if translator.is_array(equations) else part_of(found, whole(1))
    else:
        names = translator.value(unknown)
    if translator.is_array(names) and len(scope.entries_of(names)) > 1:
        values = call("solve", equations, names)
        pairs = enumerate(scope.entries_of(names), 1)
        return listed([listed(joined("=", name, part_of(values, whole(k))) for k, name in pairs)])

    if translator.is_array(equations):
        equations = part_of(equations, whole(1))
    name = part_of(names, whole(1)) if translator.is_array(names) else names
    roots = call("solve", equations, name)
    scope.has_roots |= any(len(each) > 3 for each in scope.samples(roots))
    roots = call("reverse", roots) if scope.reverses_roots else roots
    return translator.mapped(roots, partial(joined, "=", name))


CALLS["linsolve"] = lambda translator, nodes: part_of(_solve(translator, *nodes), whole(1))


@translates("matrix")
def _matrix(translator: Translator, *rows: Node) -> Formula:
    return as_matrix(listed(map(translator.formula, rows)))


@translates("transpose")
def _transpose(translator: Translator, node: Node) -> Formula:
    array = translator.formula(node)
    if not _is_array(translator, array):
        array = listed([array])
    return as_matrix(call("transpose", array))


@translates("set")
def _set(translator: Translator, *members: Node) -> Formula:
    return translator.formula(Node("set", "", members))


@translates("args")
def _args(translator: Translator, node: Node) -> Formula:
    formula = translator.formula(node)
    if not translator.is_array(formula) and not is_kind(translator.scope.sample(formula), "set"):
        raise LeftOutError("it takes an expression apart with `args`")
    return call("join", formula)


@translates("submatrix")
def _submatrix(translator: Translator, *nodes: Node) -> Formula:
    parts = list(map(translator.value, nodes))
    at = next((k for k, part in enumerate(parts) if translator.is_array(part)), len(parts))
    matrix = parts[at]

    def kept(size: int, dropped: list[Formula]) -> Formula:
        every = call("range", whole(1), part_of(call("size", matrix), whole(size)))
        return call("without", every, listed(dropped))

    def row(i: Formula) -> Formula:
        return translator.mapped(kept(2, parts[at + 1 :]), lambda j: part_of(matrix, i, j))

    return as_matrix(translator.mapped(kept(1, parts[:at]), row))


@translates("genmatrix")
def _genmatrix(translator: Translator, function: Node, rows: Node, columns: Node) -> Formula:
    down, across = (call("range", whole(1), translator.value(each)) for each in (rows, columns))

    def row(i: Formula) -> Formula:
        return translator.mapped(across, lambda j: translator.applied(function, [i, j]))

    return as_matrix(translator.mapped(down, row))


def _for_each(translator: Translator, body: Node, counter: Node, entries: Formula) -> Formula:
    def value(entry: Formula) -> Formula:
        with translator.scope.local({counter.value: entry}):
            return translator.formula(body)

    return translator.mapped(entries, value)


@translates("makelist", "create_list")
def _makelist(translator: Translator, body: Node, counter: Node, *ends: Node) -> Formula:
    if not ends:
        ends = (counter,)
        counter = Node("name", "counter ")
    bounds = list(map(translator.value, ends))
    if not bounds[1:] and translator.is_array(bounds[0]):
        return _for_each(translator, body, counter, bounds[0])
    bounds = bounds if bounds[1:] else [whole(1), *bounds]
    return _for_each(translator, body, counter, call("range", *bounds))


@translates("sum")
def _sum(translator: Translator, body: Node, counter: Node, first: Node, last: Node) -> Formula:
    ends = [translator.value(first), translator.value(last)]
    with (
        translator.scope.each_of(listed(ends)) as index,
        translator.scope.local({counter.value: index}),
    ):
        term = translator.value(body)
    if not translator.scope.simplifies:
        raise LeftOutError("it leaves a sum unsimplified")
    return call("sum", term, index, *ends)


@translates("product")
def _product(translator: Translator, *nodes: Node) -> Formula:
    return call("product", _makelist(translator, *nodes))


@translates("map", "maplist", "zip_with")
def _map(translator: Translator, function: Node, *nodes: Node) -> Formula:
    lists = list(map(translator.formula, nodes))
    if lists[1:] or (lists[0].entries is not None and not lists[0].draws):
        rows = zip(*map(translator.scope.entries_of, lists), strict=False)
        return listed(translator.applied(function, list(row)) for row in rows)
    found = translator.mapped(lists[0], lambda entry: translator.applied(function, [entry]))
    return call("set", found) if is_kind(translator.scope.sample(lists[0]), "set") else found


@translates("matrixmap", "fullmap")
def _matrixmap(translator: Translator, function: Node, node: Node) -> Formula:
    return translator.each_cell(
        translator.formula(node), lambda c: translator.applied(function, [c])
    )


@translates("apply")
def _apply(translator: Translator, function: Node, node: Node) -> Formula:
    entries = translator.formula(node)
    folds = {"+": "sum", "*": "product", "max": "max", "min": "min"}
    if function.value == "matrix":
        return as_matrix(entries)
    if function.value in folds and translator.scope.simplifies:
        return call(folds[function.value], entries)
    if function.value in ("+", "*"):
        return call("as_written", call(folds[function.value], entries))._replace(is_written=True)
    return translator.applied(function, list(translator.scope.entries_of(entries)))


def _filtered(
    translator: Translator, entries: Formula, test: Callable[[Formula], Formula]
) -> Formula:
    with translator.scope.each_of(entries) as entry:
        return call("filter", test(entry), entry, entries)


@translates("sublist")
def _sublist(translator: Translator, node: Node, test: Node) -> Formula:
    return _filtered(translator, translator.formula(node), lambda e: translator.applied(test, [e]))


@translates("sublist_indices")
def _sublist_indices(translator: Translator, node: Node, test: Node) -> Formula:
    entries = translator.formula(node)
    positions = call("range", whole(1), call("length", entries))
    return _filtered(
        translator, positions, lambda k: translator.applied(test, [part_of(entries, k)])
    )


def marked(translator: Translator, choices: Formula, is_right: bool) -> Formula:
    """The values of STACK's `[value, is right, text]` choices that are right, or that are not."""
    spelt = [each.entries or () for each in choices.entries or ()]
    if spelt and all(each[1:] and each[1].text in ("true", "false") for each in spelt):
        return listed(each[0] for each in spelt if (each[1].text == "true") == is_right)

    def test(choice: Formula) -> Formula:
        flag = part_of(choice, whole(2))
        return flag if is_right else formulas.denied(flag)

    return translator.mapped(_filtered(translator, choices, test), lambda c: part_of(c, whole(1)))


CALLS["mcq_correct"] = lambda t, nodes: marked(t, t.formula(nodes[0]), True)
CALLS["mcq_incorrect"] = lambda t, nodes: marked(t, t.formula(nodes[0]), False)


@translates("multiselqn")
def _multiselqn(translator: Translator, *nodes: Node) -> Formula:
    source = (
        "block([options: random_permutation(append("
        "map(lambda([v], [v, true]), rand_selection(right, r)),"
        "map(lambda([v], [v, false]), rand_selection(wrong, w))))], [options, map(first, options)])"
    )
    given = zip(("right", "r", "wrong", "w"), map(translator.formula, nodes), strict=False)
    with translator.scope.local(dict(given)):
        return translator.formula(parse_expression(source))


@translates("multiselqnalpha")
def _multiselqnalpha(translator: Translator, *nodes: Node) -> Formula:
    """The same, with "(a)", "(b)" and so on as the values."""
    options = part_of(_multiselqn(translator, *nodes[:4]), whole(1))
    labelled = []
    for letter, option in zip(ascii_lowercase, translator.scope.entries_of(options), strict=False):
        value = part_of(option, whole(1))
        is_right = part_of(option, whole(2))
        text = call("text", formulas.words(f"({letter}) "), value)
        labelled.append(listed([formulas.words(f"({letter})"), is_right, text]))
    values = translator.mapped(options, lambda option: part_of(option, whole(1)))
    return listed([listed(labelled), values])


@translates("sconcat", "concat")
def _sconcat(translator: Translator, *nodes: Node) -> Formula:
    parts = list(map(translator.formula, nodes))
    if any(
        tree.size(cell) > 2 for part in parts for cell in cells_of(translator.scope.samples(part))
    ):
        raise LeftOutError("it writes an expression into a string")
    return call("text", *parts)


@translates("plot")
def _plot(translator: Translator, what: Node, *options: Node) -> Formula:
    ranges = [each for each in options if len(each.parts) == 3 and each.parts[0].kind == "name"]
    ranges = [each for each in ranges if len(each.parts[0].value) == 1 or each is options[0]]
    named = {each.parts[0].value: each.parts[1:] for each in options if each.parts}
    if "legend" in named and not named["legend"][0].is_a("name", "false"):
        raise LeftOutError("one of its plots has a legend")
    is_dotted = "points" in str(named.get("style"))
    parts = what.parts if what.kind == "list" and not _is_one_graph(what) else [what]
    graphs = listed(_graph(translator, each, is_dotted) for each in parts)

    # Only the first range keeps the name of its variable.
    ends: list[Formula] = []
    for each in ranges[:2]:
        ends += map(translator.value, each.parts if each is ranges[0] else each.parts[1:])
    return call("plot", graphs, *ends, *map(translator.value, named.get("alt", ())))


def _is_one_graph(node: Node) -> bool:
    return (
        node.kind == "list"
        and bool(node.parts)
        and node.parts[0].is_a("name", "discrete", "parametric")
    )


def _graph(translator: Translator, node: Node, is_dotted: bool) -> Formula:
    if not _is_one_graph(node):
        return translator.value(node)
    if node.parts[0].value == "parametric":
        return call("curve", *map(translator.value, (*node.parts[1:3], *node.parts[3].parts)))
    lists = [translator.scope.entries_of(translator.value(each)) for each in node.parts[1:]]
    points = [listed(pair) for pair in zip(*lists, strict=False)] if lists[1:] else lists[0]
    if is_dotted or not points[1:]:
        return listed(listed(translator.scope.entries_of(point), "()") for point in points)
    return call("line", *points)
