import gzip

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from irlsp.formats.jfr import file
from irlsp.formats.jfr.scanner import Scanner
from irlsp.profiles import stacks
from tests.fuzz.jfr import exercise
from tests.hotspot.support import read, saved
from tests.jfr.support import chunk_starts, content, total

WHOLE = content("jdk-25")
LAST = chunk_starts(WHOLE)[-1]


def summary_of(data, name="till.jfr"):
    with saved(name, data) as path:
        return read(path, data)


@pytest.fixture(scope="module")
def before_last():
    return summary_of(WHOLE[:LAST]).profile


def changed(at, new):
    return WHOLE[:at] + new + WHOLE[at + len(new) :]


@pytest.mark.parametrize(
    ("data", "message", "cut"),
    [
        (b"", "the recording is empty", True),
        (b"FL", "ends early, at byte 2", True),
        (b"PK\3\4" + bytes(100), "not a flight recording", False),
        (changed(4, b"\0\3"), "has format 3.", False),
    ],
    ids=["empty", "cut", "foreign", "newer"],
)
def test_a_file_with_no_whole_chunk_has_no_profile(data, message, cut):
    summary = summary_of(data)
    (problem,) = summary.problems
    assert (summary.profile, problem.cut) == (None, cut)
    assert message in problem.message


@pytest.mark.parametrize(
    ("at", "new", "message", "cut"),
    [
        (0, b"X", f"damaged at byte {LAST}: no chunk starts here", False),
        (8, bytes(8), f"unfinished from byte {LAST}", True),
        (8, b"\1", "past the limit", False),
        (24, (68).to_bytes(8), "not where the header says", False),
        (16, (69).to_bytes(8), "damaged at byte", False),
        (24, b"\xff", "header of a chunk makes no sense", False),
        (56, bytes(8), "header of a chunk makes no sense", False),
        (68, bytes(4), "an event of 0 bytes", False),
    ],
)
def test_damage_keeps_the_chunks_before_it(before_last, at, new, message, cut):
    summary = summary_of(changed(LAST + at, new))
    (problem,) = summary.problems
    assert message in problem.message
    assert problem.cut == cut
    assert summary.profile == before_last


@settings(max_examples=15)
@given(st.integers(LAST + 1, len(WHOLE) - 1))
def test_a_cut_keeps_the_chunks_before_it(before_last, size):
    summary = summary_of(WHOLE[:size])
    assert [(each.message, each.cut) for each in summary.problems] == [
        (f"the recording ends early, at byte {size}", True)
    ]
    assert summary.profile == before_last


def test_cut_gzip_data_keeps_the_chunks_before_it(before_last):
    summary = summary_of(gzip.compress(WHOLE)[:-200], "till.jfr.gz")
    assert [problem.cut for problem in summary.problems] == [True]
    assert summary.profile == before_last


def test_constants_that_a_damaged_link_leaves_out_are_still_found():
    assert summary_of(changed(LAST + 16, (68).to_bytes(8))).profile == summary_of(WHOLE).profile


def test_what_a_running_vm_has_flushed_is_read(before_last):
    summary = summary_of(changed(LAST + 64, b"\3") + b"half an event")
    assert [problem.cut for problem in summary.problems] == [True]
    assert summary.profile == summary_of(WHOLE).profile != before_last


@pytest.mark.parametrize(("module", "limit"), [(stacks, "MAX_STACKS"), (file, "MAX_CHUNK_BYTES")])
def test_a_limit_is_named(monkeypatch, module, limit):
    monkeypatch.setattr(module, limit, 20)
    summary = summary_of(WHOLE)
    assert "limit of 20" in summary.problems[0].message
    assert not summary.profile or total(summary.profile.allocations) < 10**7


@settings(max_examples=150)
@given(st.lists(st.tuples(st.integers(0, 10**6), st.binary(min_size=1, max_size=9)), min_size=1, max_size=4))
def test_any_damage_is_at_most_one_problem(changes):
    data = bytearray(content("async-profiler"))
    for at, new in changes:
        at = at * 7919 % len(data)
        data[at : at + len(new)] = new
    assert len(exercise(bytes(data)).problems) <= 1


@given(st.integers(-(2**63), 2**63 - 1))
def test_numbers_take_up_to_nine_bytes(number):
    rest, stored = number % 2**64, []
    while rest > 127 and len(stored) < 8:
        stored.append(rest & 127 | 128)
        rest >>= 7
    assert Scanner(bytes([*stored, rest])).int64() == number


@pytest.mark.parametrize(
    ("stored", "text"),
    [
        (b"\0", ""),
        (b"\3\6\xed\xa0\xbd\xed\xb8\x80", "😀"),
        (b"\4\2\xbd\xb0\3\x80\xbc\3", "😀"),
        (b"\4\1\xbd\xb0\3", "\ufffd"),
        (b"\5\1\xf6", "ö"),
    ],
)
def test_strings_have_several_encodings(stored, text):
    assert Scanner(stored).string() == text
