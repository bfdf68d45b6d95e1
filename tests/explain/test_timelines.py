"""Expressions through the phases of recorded dumps."""

import re
from contextlib import suppress

import pytest

from irlsp.ir.sites import Kind
from irlsp.view.explain.explainer import NoNodesError
from tests.explain.support import (
    C2,
    C2_PHASES,
    GRAAL,
    JAVA,
    LOG,
    classes,
    explain,
    graph,
    loaded,
    steps,
    told,
)
from tests.paths import EXAMPLES
from tests.view import code_logs

SAYS_REMOVED = re.compile(r"The (allocation|box|lock) .* is removed")


def test_a_coarse_dump_names_two_graphs_and_the_run_that_would_tell_more():
    timeline = explain(GRAAL, 18, 19)
    (removal,) = steps(timeline, "removed")
    assert classes(timeline, removal) == ["NewInstanceNode"]
    assert removal.between == ("After parsing", "Before phase HighTierLoweringPhase")
    assert timeline.only == "demo.Cases.staysLocal"


def test_an_allocation_is_followed_through_escape_analysis_and_two_lowerings():
    timeline = explain(GRAAL, 12, 19)
    assert timeline.expression == "new Point(i, i + 1)"
    assert [step.change for step in timeline.steps] == ["created", "changed", "lowered", "lowered"]
    created, kept, first, second = (classes(timeline, step) for step in timeline.steps)
    assert (created[0], kept[0], first[0]) == ("NewInstanceNode", "CommitAllocationNode", "NewInstanceNode")
    assert "ForeignCallNode" in second
    assert "stored in `Cases.sink` on line 13" in timeline.steps[1].text


def test_a_partial_escape_is_a_move():
    (move,) = steps(explain(GRAAL, 23), "moved")
    assert "on 13% of calls" in move.text


def test_a_column_chooses_among_the_expressions_of_a_line():
    assert "Point.plus" in told(explain(GRAAL, 33, 30))
    assert explain(GRAAL, 33, 9).expression == "Point sum = ORIGIN.plus(step);"


def test_a_method_that_is_only_inlined_is_followed_in_its_caller():
    timeline = explain(GRAAL, 5, file="src/demo/geo/Point.java")
    assert "escapesFromCallee" in timeline.compilation
    assert "`Alloc Point`" in timeline.steps[0].text


def test_c2_names_the_phase_of_each_escape_state_and_of_the_removal():
    local = explain(C2_PHASES, 18, 19)
    (removal,) = steps(local, "removed")
    assert (removal.phase, removal.between, local.only) == ("After Macro Elimination", None, None)
    assert classes(local, removal) == ["Allocate"]
    assert re.search(
        r"EA: 1.*NoEscape.*\nEA: 2.*GlobalEscape\)\. It is stored in `sink`", told(explain(C2_PHASES, 33))
    )


def test_c2s_macro_node_is_followed_into_its_fast_path_and_its_machine_nodes():
    timeline = explain(C2, 12, 19)
    expansion, matching = steps(timeline, "lowered")
    assert expansion.phase == "After Macro Expansion"
    assert {"CallStaticJava", "If", "StoreP"} <= set(classes(timeline, expansion))
    assert "CallStaticJavaDirect" in classes(timeline, matching)


def test_registers_and_spills_are_those_of_the_final_graph():
    timeline = explain(C2_PHASES, 86)
    registers, spills = timeline.steps[-2:]
    nodes = graph(timeline, spills.graph).nodes
    first = nodes[registers.nodes[0]]
    assert f"`{first.label}` in {first.badges['register']}" in registers.text
    assert (spills.change, {nodes[node].badges["spill"] for node in spills.nodes}) == ("moved", {"store"})


def test_a_log_tells_its_decisions_as_steps():
    assert [(step.phase, step.change) for step in explain(LOG, 18, 19).steps] == [
        ("Parsing", "created"),
        ("Inlining", "changed"),
        ("Escape analysis", "removed"),
    ]
    assert "stays a virtual call" in told(explain(LOG, 61))


def test_machine_code_is_the_last_step_and_the_only_one_of_plain_arithmetic(tmp_path):
    root = code_logs.workspace(tmp_path, "jdk-25")
    receipt = explain((), 24, file=code_logs.ORDERS, root=root)
    assert [step.phase for step in receipt.steps[-2:]] == ["Escape analysis", "Machine code"]
    assert any("Receipt" in row for row in receipt.steps[-1].code)
    assert [step.phase for step in explain((), 19, file=code_logs.ORDERS, root=root).steps] == [
        "Machine code"
    ]


@pytest.mark.parametrize(
    ("language", "file", "line", "store"),
    [("javascript", "src/particles.js", 13, "world.last"), ("python", "src/shapes.py", 15, "last[0]")],
)
def test_a_guests_object_is_followed_to_its_slow_path(language, file, line, store):
    timeline = explain((), line, file=file, root=EXAMPLES / language)
    assert f"stored in `{store}`" in told(timeline)
    late = [step for step in timeline.steps if "tier" in step.phase.split()]
    assert "removed" not in [step.change for step in late]
    assert "ForeignCallNode" in classes(timeline, steps(timeline, "lowered")[-1])


@pytest.mark.parametrize("dumps", [GRAAL, C2], ids=["graal", "c2"])
def test_work_is_called_removed_just_where_the_analysis_says_so(dumps):
    """The analysis compares only two graphs, and shares no code with the timeline."""
    results = loaded(dumps, JAVA).results
    file = next(each for each in results.files if each.name == "Cases.java")
    kinds = (Kind.REMOVED_ALLOCATION, Kind.REMOVED_BOX, Kind.REMOVED_LOCK)
    removed = {hint.place.line for hint in results.hints_in(file) if hint.kind in kinds}
    said = set()
    for line in (12, 18, 23, 32, 33, 41, 50, 56, 76):
        with suppress(NoNodesError):
            said |= {line for step in explain(dumps, line).steps if SAYS_REMOVED.search(step.text)}
    assert {18, 32, 56} <= said == removed
