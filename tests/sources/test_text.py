import pytest
from hypothesis import given
from hypothesis import strategies as st

from irlsp.ir.frames import Span
from irlsp.sources.text import Text

contents = st.lists(
    st.sampled_from(["a", " ", "\t", "é", "面", "🙂", "\n", "\r\n", "\r", "\f", "\u2028"])
).map("".join)


@pytest.mark.parametrize(("encoding", "units"), [("utf-8", 9), ("utf-16", 4), ("utf-32", 3)])
def test_units(encoding, units):
    text = Text("\ufeffé面🙂x")
    assert text.to_units(1, 4, encoding) == units
    assert text.from_units(1, units, encoding) == 4
    assert text.from_units(1, units - 1, encoding) == 3
    assert text.from_units(1, 99, encoding) == 5


def test_only_the_line_ends_of_lsp_end_a_line():
    assert Text("a\r\nb\rc\n\fd\u2028e").lines == ["a", "b", "c", "\fd\u2028e"]


def test_positions_past_the_end_mean_the_end():
    text = Text("ab\r\ncd")
    assert text.slice(Span(1, 2, 1, 80)) == "b"
    assert text.slice(Span(2, 1, 9, 1)) == "cd"
    assert (text.line(0), text.line(3), text.line_span(3)) == ("", "", None)


@given(contents, st.sampled_from(["utf-8", "utf-16", "utf-32"]))
def test_every_position_comes_back(content, encoding):
    text = Text(content)
    for number, line in enumerate(text.lines, 1):
        for column in range(1, len(line) + 2):
            assert text.position(text.offset(number, column)) == (number, column)
            assert content[text.offset(number, column) :].startswith(line[column - 1 :])
            assert text.from_units(number, text.to_units(number, column, encoding), encoding) == column
