"""Holds the figures in docs/accuracy.md of the program that the rules were not written for."""

import pytest

from tests.accuracy.measure import COMPILERS, HELD_OUT, compare, run

pytestmark = pytest.mark.live

# The worst of four runs each. A profile differs a little from run to run, which can tip one method.
MISSED = {"graal-23": 3, "graal-25": 2, "jdk-17": 5, "jdk-25": 3}
CLOSE = {"graal-23": 8, "graal-25": 12, "jdk-17": 6, "jdk-25": 5}
SLACK = 1
# Its helper has one profile for two callers, and allocates for the other.
FALSE_WARNINGS = {("graal-25", "orElseShared")}


@pytest.fixture(scope="module", params=COMPILERS)
def compiler(request):
    return request.param


@pytest.fixture(scope="module")
def cases(compiler, tmp_path_factory):
    folder = tmp_path_factory.mktemp(compiler)
    run(compiler, folder, HELD_OUT)
    return compare(folder)


def test_no_more_allocating_methods_are_missed(compiler, cases):
    allocating = [case for case in cases if case.allocates]
    assert len(allocating) >= 15
    missed = [case.name for case in allocating if not case.warnings]
    assert len(missed) <= MISSED[compiler] + SLACK, missed


def test_no_false_warning_is_new(compiler, cases):
    clean = [case for case in cases if not case.allocates]
    assert len(clean) >= 30
    assert {(compiler, case.name) for case in clean if case.warnings} <= FALSE_WARNINGS


def test_as_many_estimates_are_within_a_quarter(compiler, cases):
    close = [case.name for case in cases if case.allocates and case.close]
    assert len(close) >= CLOSE[compiler] - SLACK, close


def test_warnings_are_on_their_expression(cases):
    inexact = [case.name for case in cases for each in case.warnings if each["precision"] != "expression"]
    assert len(inexact) <= SLACK, inexact
