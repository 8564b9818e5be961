"""A cell is read the same whether or not another like it came first."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.limits import DEFAULT_LIMITS
from grader.question.compiler import Compiler
from grader.syntax import templates
from grader.syntax.cell import parse
from grader.syntax.tokens import UnreadableError

PIECES = (
    "# # # x y e k1 x_# x_{#} + - * / ^ ** ^# ^-# #.5 .# #e# #e-# #E+# (#) (x+#) sin(#x) sin "
    "log_# log(#,#) sin^#(x) sin^-#(x) root(x,#) diff(x,x,#) Mod(#,#) d^#y/dx^# |#| ! % = < "
    "max(#,#) Rational(#,#) {#,#} ° m"
).split()
SYNTAXES = [
    {},
    {"strict_syntax": False, "elementary_functions": True, "complexNumbers": True},
    {"strict_syntax": False, "symbols": {"u": {"aliases": ["x^2", "3y"]}}},
    {"strict_syntax": False, "physical_quantity": True},
]
NUMBERS = st.sampled_from(["0", "1", "2", "3", "7", "10", "12", "02", "180", "9" * 15, "9" * 17])


def reader_for(params):
    language = Compiler(DEFAULT_LIMITS).scheme(params).language
    return language.response_reader(frozenset({"x", "y", "k_1"}))


@pytest.mark.parametrize("params", SYNTAXES)
@settings(max_examples=400)
@given(st.lists(st.sampled_from([*PIECES, " "]), min_size=1, max_size=5), st.data())
def test_it_is_read_as_the_parser_reads_it(params, pieces, data):
    reader, (first, *rest) = reader_for(params), "".join(pieces).split("#")
    for _ in range(6):
        text = first + "".join(data.draw(NUMBERS) + piece for piece in rest)
        try:
            expected = parse(text, reader.vocabulary, DEFAULT_LIMITS)[:5]
        except UnreadableError as error:
            expected = error.remark()
        assert reader.parsed(text)[:5] == expected


def test_only_numbers_that_stand_alone_are_left_open():
    text = "12x^2 - k12 + x_{34} + 1.25 + 2e-30 + 1 + 10/07"
    assert templates.NUMBER.findall(text) == ["12", "2", "10"]
    vocabulary = reader_for(SYNTAXES[1]).vocabulary
    template = templates.template_of(["", "x + sin(", "y)"], vocabulary, DEFAULT_LIMITS)
    assert (
        template.filled(["5", "6"]).tree == parse("5x + sin(6y)", vocabulary, DEFAULT_LIMITS).tree
    )
