"""A guest program's findings are ranked by the time of their functions."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from irlsp.compilers import NotADumpError, open_dump
from irlsp.ir.frames import GuestFrame
from irlsp.ir.sites import Event, EventKind, Kind, Run
from tests.findings.check import LOOP, STEP, analysis_of, compiled, guest, new_vec, site

SAMPLES = """\
["irlsp-samples"]
["function",0,"<bytecode gr\\u00f6\\u00dfe at 6f210cf8> <split-12>","main.py",3]
["function",1,"Array.prototype.map","",0]
["sample",0,1700000000000,4000,false]
["sample",1,1700000000500,2500,true]
["sample",7,1700000000600,2500,true]
["sample",1,17000"""


def ran(function, time, samples, kind=EventKind.RAN_OPTIMIZED):
    name = "loop" if function == LOOP else "step"
    traced = GuestFrame("main.js", "", function.line, 0, 0, whole_function=True)
    return Event(kind, Run("run"), name, function=traced, time=time, samples=samples, seconds=samples / 250)


def program(*, inlined=()):
    """By estimate, the work of `step` is the larger."""
    small = site(Kind.ALLOCATION, "lang.Instance", guest("step(1)"), size=16)
    return compiled(STEP, new_vec(), time=10), compiled(LOOP, small, time=10, inlined=inlined)


def order(results):
    return [each.function for each in results.findings]


def shares(results):
    return {each.name: each.time_share for each in results.functions}


def test_time_overrules_the_estimate(tmp_path):
    results = analysis_of(tmp_path, *program(), events=[ran(STEP, 11, 10), ran(LOOP, 11, 90)])
    assert order(results) == ["loop", "step"]
    assert shares(results) == pytest.approx({"loop": 0.9, "step": 0.1})
    assert results.findings[0].message.endswith(": `loop` takes 90% of the time")
    assert results.findings[0].time_share is None


def test_an_expression_is_shown_for_the_function_that_takes_the_time(tmp_path):
    inlining = compiled(LOOP, new_vec(guest("step(1)"), frequency=0.5), time=10, inlined=(STEP,))
    results = analysis_of(tmp_path, program()[0], inlining, events=[ran(LOOP, 11, 90)])
    assert order(results) == ["loop", "step"]


def test_a_few_samples_decide_nothing(tmp_path):
    results = analysis_of(tmp_path, *program(), events=[ran(LOOP, 11, 9)])
    assert order(results) == ["step", "loop"]
    assert shares(results) == {"loop": None, "step": None}


@pytest.mark.parametrize(
    ("early", "inlined"),
    [
        (ran(STEP, 10.5, 900, EventKind.RAN_SLOWLY), ()),
        (ran(STEP, 5, 900), ()),  # in code that was thrown away
        (ran(STEP, 10.5, 900), (STEP,)),  # before the caller that inlines it was ready
    ],
)
def test_warm_up_counts_only_if_the_window_says_so(tmp_path, early, inlined):
    events = [early, ran(STEP, 11, 10), ran(LOOP, 11, 90)]
    for window, share in [("auto", 0.1), ("all", 0.91), ("0-0.1", 1)]:
        results = analysis_of(tmp_path, *program(inlined=inlined), events=events, window=window)
        assert shares(results)["step"] == pytest.approx(share)


@pytest.mark.parametrize("measured", [False, True])
@pytest.mark.parametrize(("times", "first"), [(6, "allocation"), (25, "recompiled")])
def test_only_endless_recompilation_heads_the_list(tmp_path, times, first, measured):
    earlier = [compiled(STEP, time=number / 10) for number in range(times)]
    events = [ran(STEP, 11, 50), ran(LOOP, 11, 50)] if measured else []
    findings = analysis_of(tmp_path, *earlier, *program(), events=events).findings
    assert findings[0].rule == first
    assert "recompiled" in {each.rule for each in findings}


def read(path, text):
    path.write_text(text)
    return open_dump(path).summarize().events


def test_a_file_that_is_still_being_written(tmp_path):
    slow, fast = read(tmp_path / "truffle-1.samples", SAMPLES)
    assert (slow.kind, slow.name, slow.function.line) == (EventKind.RAN_SLOWLY, "größe", 3)
    assert (fast.kind, fast.function, fast.time) == (EventKind.RAN_OPTIMIZED, None, 1700000000.5)
    with pytest.raises(NotADumpError):
        read(tmp_path / "audio.samples", "1 2 3\n")


@settings(max_examples=20)
@given(
    st.lists(st.tuples(st.integers(0, 1), st.integers(0, 10**6), st.booleans()), max_size=8),
    st.integers(1, 300),
)
def test_slices_lose_no_sample(tmp_path_factory, samples, repeats):
    lines = [json.dumps(["sample", number, 1, *rest]) for number, *rest in samples * repeats]
    events = read(
        tmp_path_factory.mktemp("run") / "a.samples", "\n".join(SAMPLES.split("\n")[:3] + lines + [""])
    )
    assert sum(each.samples for each in events) == len(lines)
    assert sum(each.seconds for each in events) == pytest.approx(sum(s[1] for s in samples) * repeats / 1e6)
    assert len(events) <= 4 * 200
