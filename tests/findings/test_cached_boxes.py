"""A box with no samples stays a warning unless chance can't explain that."""

import pytest
from msgspec.structs import replace

from irlsp.ir.sites import Kind
from tests.findings.check import analysis_of, compiled, foreign, java, site
from tests.findings.sampled import STARTED, inlined, made, recording

TOTAL = java("total", 13)
BESIDE = java("total", 15, bci=9)
TLAB = 40_000


def box_in(root, *others, short=2, count=400, primitive="int", **fields):
    """There are three boxes for each Item. `short` TLABs are cut short in each second but the first."""
    sites = (
        site(Kind.BOX, primitive, TOTAL, frequency=3, size=16),
        site(Kind.ALLOCATION, "app.Item", BESIDE, size=32),
    )
    profile = recording(made("app.Item", count, BESIDE, size=32), *others)
    weighed = (
        replace(
            each, weight=each.count * TLAB - (short * (TLAB - 4000) if each.time and each.size == 32 else 0)
        )
        for each in profile.allocations
    )
    profile = replace(profile, allocations=tuple(weighed))
    results = analysis_of(root, compiled(TOTAL, *sites, **fields), profile=profile)
    (box,) = (each for each in results.findings if each.rule == "boxing" and not each.sampled_only)
    return box, next(each.summary for each in results.functions if each.chosen)


def test_a_box_that_many_independent_samples_miss_is_a_hint(tmp_path):
    box, lens = box_in(tmp_path)
    assert (box.severity, box.compiled_severity, box.is_doubtful) == ("hint", "warning", True)
    assert any("probably all cached" in note for note in box.notes)
    assert "box" not in lens


VALUE_OF = foreign("java.lang.Integer", "valueOf")


@pytest.mark.parametrize(
    ("others", "options"),
    [
        pytest.param([], {"short": 0, "count": 40_000}, id="the loop may repeat exactly"),
        pytest.param([], {"count": 10}, id="few samples"),
        pytest.param([], {"primitive": "double"}, id="never cached"),
        pytest.param([], {"benchmark": True}, id="JMH's loop may have its samples"),
        pytest.param(
            [made("java.lang.Integer", 1, inlined(VALUE_OF), TOTAL, during=[0])], {}, id="one sample"
        ),
        pytest.param([made("java.lang.Integer", 1, BESIDE, during=[5])], {}, id="one at another instruction"),
    ],
)
def test_it_stays_a_warning_where_their_absence_proves_little(tmp_path, others, options):
    box, _ = box_in(tmp_path, *others, **options)
    assert box.severity == "warning"


BUY, BROWSE = java("buy", 19), java("browse", 20)


@pytest.mark.parametrize(
    ("turns", "others", "time", "severity"),
    [
        (10_000, [], 2.5, "hint"),
        pytest.param(100, [], 2.5, "warning", id="a call may fit in one TLAB"),
        pytest.param(10_000, [made("app.Item", 50, BUY)], 2.5, "warning", id="others may take its samples"),
        pytest.param(10_000, [], -0.5, "warning", id="it ran before the recording"),
    ],
)
def test_a_call_that_would_fill_many_tlabs_has_samples(tmp_path, turns, others, time, severity):
    own = compiled(TOTAL, site(Kind.BOX, "int", TOTAL, size=16))
    boxes = site(Kind.BOX, "int", TOTAL, BUY, frequency=turns, size=16)
    caller = compiled(BUY, boxes, inlined=(TOTAL,), time=STARTED + time)
    results = analysis_of(tmp_path, own, caller, profile=recording(made("app.Item", 99, BROWSE), *others))
    assert [each.severity for each in results.findings if each.rule == "boxing"] == [severity] * 2
