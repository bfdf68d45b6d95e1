"""Stamps and facts in words. All inputs are from real dumps."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from irlsp.compilers.plain_words import fact_words, value_words


@pytest.mark.parametrize(
    ("stamp", "words"),
    [
        ("a!# demo.geo.Point", "exactly Point, never null"),
        ("a# long[]", "exactly long[], may be null"),
        ("a! java.lang.Object", "any object, never null"),
        ("a java.lang.Object[]", "an Object[], may be null"),
        ("a java.lang.Object NULL", "always null"),
        ("i32 [0 - 3] bits:0...0xx", "an int from 0 to 3"),
        ("i32 [-2]", "an int, always -2"),
        ("i64 [-2147483648 - 2147483647]", "a long"),
        ("f64! [0.5]", "a double, always 0.5"),
        ("instptr:demo/geo/Point:NotNull:exact+0,iid=26", "exactly Point, never null"),
        ("narrowoop: instptr:java/lang/Object:BotPTR+0,iid=bot", "any object, may be null"),
        ("instptr:demo/geo/Point:NotNull:exact+12,iid=bot", "an address inside a Point"),
        ("aryptr:int[int:4] (java/lang/Cloneable):NotNull:exact,iid=bot", "exactly int[], never null"),
        ("int:0..maxint-1, widen: 3", "an int, at least 0"),
        ("int:>=1, widen: 3", "an int, at least 1"),
        ("long:minint+1000..maxint+1000, 0u..maxulong, widen: 3", "a long"),
        ("rawptr:BotPTR", ""),
        ("void", ""),
    ],
)
def test_a_stamp(stamp, words):
    assert value_words(stamp) == words


def test_facts():
    assert (
        fact_words("profile", "PROFILED designatedSuccessorProbability: 0.125024") == "true 12.5% of the time"
    )
    assert fact_words("profile", "UNKNOWN designatedSuccessorProbability: 0.5") == ""
    assert fact_words("reason", "range_check") == fact_words("reason", "BoundsCheckException")
    assert fact_words("reason", "OfALaterRelease") == "reason OfALaterRelease"


@given(st.sampled_from(["a", "a!# ", "i32 [", "int:", "int:>=", "instptr:", "aryptr:"]), st.text())
def test_any_text_is_taken(start, text):
    assert isinstance(value_words(start + text) + fact_words(text, text), str)
