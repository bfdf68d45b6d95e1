"""One program's dumps from JDK 17, 25 and a debug 26 must tell the same story."""

import pytest

from irlsp.ir.sites import Compiler, Kind, Tier, Why
from tests.hotspot.support import newest, sites, summary

DUMPS = pytest.mark.parametrize("dump", ["log-17", "log-25", "c2-26"])
LOGS = pytest.mark.parametrize("dump", ["log-17", "log-25"])
POINT = "demo.geo.Point"


@DUMPS
@pytest.mark.parametrize(
    ("method", "expected"),
    [
        ("escapes", [(Kind.ALLOCATION, POINT, [12], 24)]),
        ("staysLocal", []),
        ("escapesSometimes", [(Kind.ALLOCATION, POINT, [23], 24)]),
        ("escapesFromCallee", [(Kind.ALLOCATION, POINT, [5, 33], 24)]),
        ("allocatesInLoop", [(Kind.ALLOCATION, "int[]", [41], 32)]),
        ("boxes", [(Kind.BOX, "long", [50], 24)]),
        ("boxRemoved", []),
        ("megamorphic", [(Kind.INDIRECT_CALL, "demo.geo.Shape.area", [61], None)]),
        ("monomorphic", []),
        ("throwsNever", []),
    ],
)
def test_surviving_work(dump, method, expected):
    found = sites(summary(dump), method)
    assert [(s.kind, s.subject, [frame.line for frame in s.position.host], s.size) for s in found] == expected


@DUMPS
@pytest.mark.parametrize(
    ("method", "kind", "line"),
    [
        ("staysLocal", Kind.REMOVED_ALLOCATION, 18),
        ("escapesFromCallee", Kind.REMOVED_ALLOCATION, 32),
        ("boxRemoved", Kind.REMOVED_BOX, 56),
        ("monomorphic", Kind.INLINED_CALL, 65),
        ("locks", Kind.LOCK, 76),
    ],
)
def test_other_sites(dump, method, kind, line):
    assert [site.position.host[0].line for site in sites(summary(dump), method, kind)] == [line]


@DUMPS
def test_a_loop_runs_as_often_as_its_profile_says(dump):
    (site,) = sites(summary(dump), "allocatesInLoop")
    assert (site.frequency, site.loop_depth, site.estimated) == (pytest.approx(100.5, rel=0.02), 1, False)


@DUMPS
def test_a_cause_names_the_store_and_only_a_log_infers_it(dump):
    (site,) = sites(summary(dump), "escapesFromCallee")
    assert (site.cause.why, site.cause.position.host[0].line) == (Why.STORED_IN_FIELD, 34)
    assert site.cause.detail.endswith("sink")
    assert site.cause.inferred == dump.startswith("log")


@DUMPS
def test_receivers_have_their_share_of_all_calls(dump):
    (site,) = sites(summary(dump), "megamorphic")
    assert [share for _, share in site.receivers] == [pytest.approx(1 / 12, rel=0.05)] * 2


@DUMPS
def test_names_have_parameter_types(dump):
    assert newest(summary(dump), "spills").name == "demo.Cases.spills(long[])"


@LOGS
def test_c1_is_the_first_tier_and_has_no_sites(dump):
    first = [each for each in summary(dump).compilations if each.compiler is Compiler.C1]
    assert "demo.Cases.escapes(int)" in {each.name for each in first}
    assert {(each.tier, each.sites) for each in first} == {(Tier.FIRST, ())}


@LOGS
def test_a_call_that_was_not_inlined_has_the_reason(dump):
    calls = [
        site for each in summary(dump).compilations for site in each.sites if site.kind is Kind.DIRECT_CALL
    ]
    reasons = {site.cause.detail for site in calls if site.subject == "demo.Cases.megamorphic"}
    assert reasons == {"disallowed by CompileCommand"}


@LOGS
def test_a_loop_that_was_never_left_is_not_endless(dump):
    by_line = {site.position.host[0].line: site for site in newest(summary(dump), "measure").sites}
    assert by_line[36].frequency < 10
    assert 10_000 < by_line[38].frequency < 200_000


@LOGS
def test_no_name_holds_an_address(dump):
    assert not [each.name for each in summary(dump).compilations if "0x" in each.name]
