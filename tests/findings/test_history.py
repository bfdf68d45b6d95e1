"""Which compilation speaks for a function."""

import pytest
from msgspec.structs import replace

from irlsp.cli.report_text import _by_benchmark
from irlsp.ir.frames import GuestFrame, HostFrame, Method
from irlsp.ir.sites import Compiler, Event, EventKind, Kind, Run, Tier
from tests.findings.check import (
    FILES,
    GUEST,
    LOOP,
    STEP,
    analysis_of,
    check,
    compiled,
    guest,
    java,
    new_item,
    new_vec,
    site,
)

ADD = java("add")
ITEM = "Cart.java:7 warning allocation: `new Item(price)` allocates an Item on every call (16 bytes per call)"
VEC = "main.js:2 warning allocation: `new Vec(p)` allocates an Instance on every call (56 bytes per call)"


def summaries(root, *compilations, **options):
    return [function.summary for function in analysis_of(root, *compilations, **options).functions]


def test_the_newest_compilation_speaks(tmp_path):
    check(tmp_path, [compiled(ADD, new_item()), compiled(ADD)], [])
    check(tmp_path, [compiled(ADD), compiled(ADD, new_item())], [ITEM])


def test_a_later_run_replaces_an_earlier_one_whatever_the_ids(tmp_path):
    later = compiled(ADD, run="later", id=1, time=200)
    earlier = compiled(ADD, new_item(), run="earlier", id=900, time=100)
    check(tmp_path, [later, earlier], [])
    assert summaries(tmp_path, later, earlier) == ["clean · 1 allocation fewer"]


def test_the_lens_says_when_sizes_are_not_known(tmp_path):
    unknown = new_item(size=None)
    assert summaries(tmp_path, compiled(ADD, unknown)) == ["1 allocation · size not known"]
    assert summaries(tmp_path, compiled(ADD, unknown, new_item())) == [
        "1 allocation · at least 16 B/call (estimate)"
    ]


def test_a_warning_that_was_turned_down_is_not_clean(tmp_path):
    assert summaries(tmp_path, compiled(ADD, new_item()), severity={"allocation": "hint"}) == ["only hints"]


def test_the_lens_tells_of_a_regression(tmp_path):
    runs = compiled(ADD, run="earlier"), compiled(ADD, new_item(), run="later")
    assert summaries(tmp_path, *runs) == ["1 allocation · ~16 B/call (estimate) · 1 allocation more"]


def test_a_run_that_is_still_being_dumped_does_not_silence_the_one_before(tmp_path):
    check(
        tmp_path, [compiled(ADD, new_item(), run="earlier"), compiled(ADD, run="now", judged=False)], [ITEM]
    )


def test_a_cut_dump_is_never_clean(tmp_path):
    analysis = analysis_of(tmp_path, compiled(ADD, judged=False))
    assert analysis.functions[0].summary == "not judged: the dump ends too early"
    assert "end before there is anything to judge" in analysis.notices[0]


def test_the_last_tier_speaks_though_the_first_came_after_it(tmp_path):
    check(tmp_path, [compiled(STEP, new_vec()), compiled(STEP, tier=Tier.FIRST)], [VEC])


def test_the_first_tier_only_informs_and_says_why(tmp_path):
    first = compiled(STEP, new_vec(), tier=Tier.FIRST)
    [finding] = check(tmp_path, [first], [VEC.replace("warning", "information") + ", in first-tier code"])
    assert "the last tier may remove this work" in finding.notes[0]
    assert summaries(tmp_path, compiled(STEP, tier=Tier.FIRST)) == ["first tier only"]


def test_a_method_that_stayed_in_c1_says_so(tmp_path):
    analysis = analysis_of(tmp_path, compiled(ADD, compiler=Compiler.C1, tier=Tier.FIRST))
    assert analysis.functions[0].summary == "compiled by C1 only, not judged"
    assert analysis.notices[0].startswith("Only C1 compiled your code")


def test_osr_speaks_only_where_there_is_no_whole_compilation(tmp_path):
    check(tmp_path, [compiled(ADD), compiled(ADD, new_item(), osr=True)], [])
    [finding] = check(tmp_path, [compiled(ADD, new_item(), osr=True), compiled(ADD, tier=Tier.FIRST)], [ITEM])
    assert "OSR" in finding.notes[0]


def test_splits_are_judged_together_and_are_no_recompilations(tmp_path):
    splits = [compiled(STEP, *[new_vec()] * (index < 2), target=str(index)) for index in range(7)]
    [finding] = check(tmp_path, splits, [VEC])
    assert finding.notes == ("Survives in 2 of the function's 7 splits.",)
    assert len(finding.evidence) == 2


def test_work_counts_that_any_vm_of_the_run_has(tmp_path):
    first, second, third = (Run("run", process=each) for each in "123")
    allocating = compiled(ADD, new_item(), run=first)
    unfinished = compiled(ADD, run=third, tier=Tier.FIRST)
    analysis = analysis_of(tmp_path, allocating, compiled(ADD, run=second), unfinished)
    assert [each.severity for each in analysis.findings] == ["warning"]
    assert [each.compilation.run.process for each in analysis.functions[0].chosen] == ["2", "1"]
    assert not analysis_of(tmp_path, allocating, compiled(ADD, run=first)).findings


def test_forks_are_judged_apart_and_per_operation(tmp_path):
    small = compiled(ADD, new_item(), run=Run("run", "Cart.add (size = 1)"), benchmark=True)
    large = compiled(ADD, new_item(frequency=10), run=Run("run", "Cart.add (size = 10)"), benchmark=True)
    analysis = analysis_of(tmp_path, small, large)
    assert [(each.function, each.message.partition(" Item ")[2]) for each in analysis.findings] == [
        ("app.Cart.add(int) [Cart.add (size = 10)]", "10 times per operation (160 bytes per operation)"),
        ("app.Cart.add(int) [Cart.add (size = 1)]", "on every operation (16 bytes per operation)"),
    ]
    assert analysis.functions[0].summary == "1 allocation · ~160 B/op (estimate)"
    assert _by_benchmark(analysis.findings) == (
        "Cart.add (size = 10), 160 bytes per operation; Cart.add (size = 1), 16 bytes per operation"
    )


def test_a_compilation_in_two_files_counts_once(tmp_path):
    once = compiled(ADD, new_item())
    assert len(analysis_of(tmp_path, once, once).functions[0].history) == 1


def test_overloads_are_different_functions(tmp_path):
    overload = HostFrame(Method("app.Cart", "add", "(J)Lapp/Item;"), file="Cart.java")
    check(tmp_path, [compiled(ADD, new_item()), compiled(overload)], [ITEM])


def test_a_hidden_class_is_the_same_function_in_the_next_run(tmp_path):
    def proxy(address):
        return HostFrame(Method(f"app.Cart$$Lambda/0x{address}", "run", "()V"))

    earlier = compiled(proxy("7f01"), new_item(), run="earlier", inlined=(ADD,))
    check(tmp_path, [earlier], [ITEM])
    check(tmp_path, [earlier, compiled(proxy("7f99"), run="later", inlined=(ADD,))], [])


def test_guest_functions_of_one_name_stay_apart(tmp_path):
    other = guest("function loop() { step(1); }", whole_function=True)
    check(tmp_path, [compiled(STEP, new_vec()), compiled(other, name="step")], [VEC])


def test_a_guest_function_is_the_same_after_an_edit_moved_it(tmp_path):
    edited = "// a new first line\n" + GUEST
    moved = guest(GUEST[: GUEST.index("\nfunction loop")], edited, whole_function=True)
    earlier = compiled(STEP, site(Kind.ALLOCATION, "lang.Instance"), run="earlier")
    runs = earlier, compiled(moved, run="later")
    assert summaries(tmp_path, *runs, files=FILES | {"main.js": edited}) == ["clean · 1 allocation fewer"]


def test_a_method_that_is_only_inlined_points_to_its_caller(tmp_path):
    c1 = compiled(ADD, compiler=Compiler.C1, tier=Tier.FIRST)
    caller = compiled(java("buy"), inlined=(ADD,))
    assert summaries(tmp_path, c1, caller) == ["clean", "judged where it is inlined: Cart.buy"]


def test_what_was_not_fully_seen_is_not_clean_and_clears_no_callee(tmp_path):
    caller = compiled(java("buy"), inlined=(ADD,), incomplete=True)
    assert summaries(tmp_path, caller) == ["not fully judged"]
    check(tmp_path, [compiled(ADD, new_item()), caller], [ITEM])


def test_the_first_tier_gives_way_to_a_last_tier_caller_that_inlines_it(tmp_path):
    first = compiled(STEP, new_vec(), tier=Tier.FIRST)
    caller = compiled(LOOP, new_vec(guest("step(1)")), inlined=(STEP,))
    findings = analysis_of(tmp_path, first, caller).findings
    assert [(each.function, each.severity) for each in findings] == [("loop", "warning"), ("step", "hint")]


def failure(function, run="run", **fields):
    traced = GuestFrame("main.js", "", function.line, 0, 0)
    return Event(EventKind.FAILED, Run(run, process=run), "step", "Too deep", function=traced, **fields)


FAILED = "main.js:1 warning compilation-failed: `step` failed to compile"


def test_a_failure_with_no_dump_replaces_an_older_run_but_not_a_newer_one(tmp_path):
    dumped = [compiled(STEP, new_vec(), time=5)]
    check(
        tmp_path, dumped, [f"{FAILED}, and stays in the interpreter"], events=[failure(STEP, "new", time=6)]
    )
    check(tmp_path, dumped, [VEC], events=[failure(STEP, "old", time=4)])


def test_a_namesakes_failure_is_not_the_functions(tmp_path):
    analysis = analysis_of(tmp_path, compiled(STEP, tier=Tier.FIRST), events=[failure(LOOP)])
    assert [function.summary for function in analysis.functions] == ["first tier only"]


def test_a_failure_after_the_judged_graph_counts_if_it_lasts(tmp_path):
    check(tmp_path, [compiled(STEP)], [], events=[failure(STEP)])
    check(tmp_path, [compiled(STEP)], [FAILED], events=[failure(STEP, lasting=True)])


def test_the_class_behind_a_pattern_switch_is_not_the_users(tmp_path):
    switch = HostFrame(Method("app.Cart$$TypeSwitch/0x8d24b320", "typeSwitch", "(Ljava/lang/Object;I)I"))
    (function,) = analysis_of(tmp_path, compiled(switch)).functions
    assert (function.place.library, function.summary) == (True, "clean")


@pytest.mark.parametrize("run", ["run", "new"])
def test_a_failure_in_another_file_leaves_its_namesake_alone(tmp_path, run):
    elsewhere = replace(
        failure(STEP, run, lasting=True, time=6), function=GuestFrame("other.js", "", 1, 0, 0)
    )
    (function,) = analysis_of(tmp_path, compiled(STEP, new_vec(), time=5), events=[elsewhere]).functions
    assert function.summary.startswith("1 allocation · ~56 B/call")


def test_a_late_failure_is_never_clean(tmp_path):
    off = {"compilation-failed": "off"}
    (function,) = analysis_of(
        tmp_path, compiled(STEP), events=[failure(STEP, lasting=True)], severity=off
    ).functions
    assert (function.summary, function.failed_late) == ("compilation failed", True)
