"""These comments are in users' sources: a row here may be added, but never changed."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from irlsp.findings.rules import RULES
from irlsp.results.expectations.syntax import (
    MalformedError,
    MaxBytes,
    NodeCount,
    NodeQuery,
    NoFindings,
    parse,
)

CLOSERS = ["", " */", "*/ int f() {", " -->", " *)", " -}", "|#", '"""', ".", " -- why", " # noqa", " // x"]


@pytest.mark.parametrize("closer", CLOSERS)
@pytest.mark.parametrize(
    ("text", "meaning"),
    [
        (" no allocation", NoFindings(("allocation",))),
        ("\tno  indirect-call ,boxing", NoFindings(("indirect-call", "boxing"))),
        (" at most 24 bytes per call", MaxBytes(24)),
        (" at most 0 bytes", MaxBytes(0)),
        (" no Invoke nodes", NodeCount(NodeQuery("Invoke"), 0, 0)),
        (" 1 BoxNode$AllocatingBoxNode node", NodeCount(NodeQuery("BoxNode$AllocatingBoxNode"), 1, 1)),
        (" no *Box* nodes with input Add", NodeCount(NodeQuery("*Box*", input="Add"), 0, 0)),
        (" at least 2 Add nodes in loops", NodeCount(NodeQuery("Add", in_loops=True), 2, None)),
        (
            ' at most 3 Add nodes at "After PartialEscape" with output Return with input Phi',
            NodeCount(NodeQuery("Add", False, "Phi", "Return", "After PartialEscape"), 0, 3),
        ),
    ],
)
def test_what_a_comment_means(text, meaning, closer):
    assert parse(text + closer, RULES) == (meaning, len(text))


@pytest.mark.parametrize(
    ("text", "hint"),
    [
        ("", "write `no RULE"),
        ("s no allocation", "write `no RULE"),
        (" at most -1 bytes", "write `no RULE"),
        (" at most 1.5 bytes", "write `no RULE"),
        (" no allocations", "no rule `allocations`"),
        (" no Invoke", "`no CLASS nodes`"),
        (" no allocation,", "`,` is no part"),
        (" no allocation and boxing", "`and boxing` is no part"),
        (" no allocation; boxing", "`; boxing` is no part"),
        (" no allocation in loops", "`in loops` is no part"),
        (" at most 8 bytes per second", "`per second` is no part"),
        (" no Add nodes at After Parsing", "`at After Parsing` is no part"),
        (' no Add nodes at "x" at "y"', "repeats"),
    ],
)
def test_half_an_expectation_is_never_taken_for_a_whole(text, hint):
    with pytest.raises(MalformedError, match=hint):
        parse(text, RULES)


WORDS = 'no|at|most|least|7|bytes|per call|nodes|in loops|with input|Add|lock|,|"x"|"|--|٣'


@settings(max_examples=500)
@given(st.lists(st.sampled_from(WORDS.split("|")) | st.text(max_size=3), max_size=8))
def test_any_text_is_refused_or_means_the_same_without_its_remark(words):
    text = " " + " ".join(words)
    try:
        meaning, length = parse(text, RULES)
    except MalformedError:
        return
    assert parse(text[:length], RULES) == (meaning, length)
