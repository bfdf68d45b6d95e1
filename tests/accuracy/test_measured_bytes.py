"""Holds the figures in docs/accuracy.md: warnings against the bytes that the same run counted."""

from typing import NamedTuple

import pytest

from tests.accuracy.measure import compare, run

pytestmark = pytest.mark.live


class Score(NamedTuple):
    missed_by_dumps: int
    far_off: int
    """Methods whose bytes are not within 25%."""


# Each compiler has the third program, or one of the others. All pairs would take too long.
SCORES = {
    ("program", "jdk-17"): Score(1, 1),
    ("held_out", "graal-23"): Score(3, 7),
    ("service", "jdk-25"): Score(3, 3),
    ("service", "graal-25"): Score(3, 5),
}
# Profiles and samples differ a little from run to run, which can tip a method.
SLACK = 1
SLACK_OF_BYTES = 3


@pytest.fixture(scope="module", params=SCORES, ids="-".join)
def pair(request):
    return request.param


@pytest.fixture(scope="module")
def cases(pair, tmp_path_factory):
    folder = tmp_path_factory.mktemp("-".join(pair))
    run(*pair, folder)
    return compare(folder)


def test_every_method_that_allocates_has_a_warning(cases):
    allocating = [case for case in cases if case.allocates]
    assert len(allocating) >= 15
    assert [case.name for case in allocating if not case.warnings] == []


def test_the_dumps_alone_miss_no_more(pair, cases):
    missed = [case.name for case in cases if case.allocates and not case.dumps_warn]
    assert len(missed) <= SCORES[pair].missed_by_dumps + SLACK, missed


def test_no_other_method_has_a_warning(cases):
    clean = [case for case in cases if not case.allocates]
    assert len(clean) >= 20
    assert [case.name for case in clean if case.warnings] == []


def test_no_more_figures_are_off_by_a_quarter(pair, cases):
    far_off = [case.name for case in cases if case.allocates and not case.close]
    assert len(far_off) <= SCORES[pair].far_off + SLACK_OF_BYTES, far_off


def test_nothing_is_stale_and_nearly_all_warnings_are_on_their_expression(cases):
    assert [finding for case in cases for finding in case.findings if finding["stale"]] == []
    exact = [warning["precision"] == "expression" for case in cases for warning in case.warnings]
    assert sum(exact) >= 0.9 * len(exact)
