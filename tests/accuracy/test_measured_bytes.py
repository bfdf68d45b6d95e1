"""Warnings against the bytes that the same run of a real JVM measured."""

import pytest

from tests.accuracy.measure import COMPILERS, compare, run

pytestmark = pytest.mark.live

# JDK 17 drops some objects without logging it, so its log can't show which of these two boxes is left.
ONLY_INFORMATION = {("jdk-17", "hashOfBoxes")}


@pytest.fixture(scope="module", params=COMPILERS)
def compiler(request):
    return request.param


@pytest.fixture(scope="module")
def cases(compiler, tmp_path_factory):
    folder = tmp_path_factory.mktemp(compiler)
    run(compiler, folder)
    return compare(folder)


def test_every_method_that_allocates_has_a_warning(compiler, cases):
    allocating = [case for case in cases if case.allocates]
    assert len(allocating) >= 20
    missed = [case for case in allocating if not case.warnings]
    assert {(compiler, case.name) for case in missed} <= ONLY_INFORMATION
    assert all(any(finding["rule"] == "boxing" for finding in case.findings) for case in missed)


def test_no_other_method_has_one(cases):
    clean = [case for case in cases if not case.allocates]
    assert len(clean) >= 20
    assert [case.name for case in clean if case.warnings] == []


def test_most_estimates_are_within_a_quarter(cases):
    close = [case.close for case in cases if case.allocates]
    assert sum(close) > len(close) / 2


def test_nothing_is_stale_and_nearly_all_warnings_are_on_their_expression(cases):
    assert [finding for case in cases for finding in case.findings if finding["stale"]] == []
    exact = [warning["precision"] == "expression" for case in cases for warning in case.warnings]
    assert sum(exact) >= 0.9 * len(exact)
