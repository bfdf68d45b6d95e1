"""What each rule says."""

import re

import pytest

from irlsp.findings.rule import Explanation, WorkRule
from irlsp.findings.rules import RULES
from irlsp.ir.sites import Cause, Compiler, Event, EventKind, Kind, Refusal, Run, Tier, Why
from tests.findings.check import (
    JAVA,
    NEW_NODE,
    STEP,
    WITH_INTERPRETER,
    analysis_of,
    at,
    check,
    compiled,
    foreign,
    guest,
    java,
    new_item,
    new_vec,
    site,
)
from tests.paths import ROOT

ADD, TOTAL = java("add"), java("total")
LINE_8 = at(java("add", 8))


def finding_of(root, function, *sites, **options):
    return analysis_of(root, compiled(function, *sites), **options).findings[0]


def test_every_rule_has_its_section_in_the_manual():
    headings = re.findall(r"^## ([a-z-]+)$", (ROOT / "docs/rules.md").read_text(encoding="utf-8"), re.M)
    assert sorted(headings) == sorted(RULES)


@pytest.mark.parametrize(
    ("cause", "why"),
    [
        (Cause(Why.STORED_IN_FIELD, "app.Cart.last", LINE_8), "It is stored in `Cart.last` on line 8."),
        (Cause(Why.RETURNED, "", at(java("add", 9))), "It is returned on line 9."),
        (Cause(Why.THROWN), "It is thrown."),
        (Cause(Why.MERGED), "It is merged with another value, where branches or loop iterations join."),
        (Cause(Why.HELD_BY_OBJECT, "app.Order"), "It escapes as part of an Order."),
        (
            Cause(Why.PASSED_TO_CALL, "app.Log.write", LINE_8, inferred=True),
            "It is passed to `Log.write` on line 8, and that call is not inlined "
            "(inferred from the bytecode).",
        ),
        (
            Cause(Why.STORED_IN_ARRAY, "", at(foreign("java.util.ArrayList", "add"), java("total", 13))),
            "It is stored in an array inside `ArrayList.add` on line 13.",
        ),
        (
            Cause(Why.NOT_REPLACEABLE, "its length varies"),
            "The compiler can't split it into its fields: its length varies.",
        ),
    ],
)
def test_an_allocation_says_how_it_escapes(tmp_path, cause, why):
    finding = finding_of(tmp_path, ADD, new_item(cause=cause))
    assert finding.why == why
    assert (finding.cause is not None) == ("line" in why)


def test_a_guest_programmer_hears_of_their_program_not_of_the_interpreter(tmp_path):
    stored = Cause(Why.STORED_IN_FIELD, "lang.Storage.object1", at(guest("last[0]"), NEW_NODE))
    finding = finding_of(tmp_path, STEP, new_vec(cause=stored))
    assert finding.why == "It is stored in `last[0]` on line 3."
    assert (finding.cause.place.line, finding.cause.message) == (3, "escapes here")


@pytest.mark.parametrize("why", [Why.GUEST_ARGUMENT, Why.GUEST_RESULT])
def test_a_box_that_the_calling_convention_forces_points_to_inlining(tmp_path, why):
    box = site(Kind.BOX, "double", guest("next(v.x)"), NEW_NODE, cause=Cause(why))
    programmer = finding_of(tmp_path, STEP, box)
    implementer = finding_of(tmp_path, STEP, box, files=WITH_INTERPRETER)
    assert "Truffle's calling convention" in programmer.why
    assert "inlining" in programmer.advice and "@Cached" not in programmer.advice
    assert "not a specialization" in implementer.advice


def test_another_box_points_an_implementer_to_specializations(tmp_path):
    box = site(Kind.BOX, "double", guest("v.x"), NEW_NODE, cause=Cause(Why.STORED_IN_FIELD))
    assert "primitive specialization" in finding_of(tmp_path, STEP, box, files=WITH_INTERPRETER).advice


def test_an_unbox_is_information_and_gives_way_to_a_box(tmp_path):
    unbox, box = (site(kind, "int", guest("v.x")) for kind in (Kind.UNBOX, Kind.BOX))
    expected = ["main.js:4 information boxing: `v.x` unboxes an int on every call"]
    check(tmp_path, [compiled(STEP, unbox)], expected, severity={"boxing": "error"})
    expected = ["main.js:4 warning boxing: `v.x` boxes an int on every call (size not known)"]
    check(tmp_path, [compiled(STEP, unbox, box)], expected)


def test_an_indirect_call_names_its_method_and_receivers(tmp_path):
    receivers = (("app.Toy", 0.25), ("app.Book", 0.5))
    call = site(Kind.INDIRECT_CALL, "app.Item.price", java("total", 15), receivers=receivers)
    finding = finding_of(tmp_path, TOTAL, call)
    assert finding.message == "`item.price()` calls Item.price indirectly on every call"
    assert finding.why.endswith("Book 50%, Toy 25%, others 25%.")


def refused(reason, callee="app.Cart.price"):
    return Cause(Why.INLINING_REFUSED, reason, refusal=Refusal(callee, reason))


@pytest.mark.parametrize(
    ("cause", "why"),
    [
        (refused("hot method too big", "java.util.HashMap.resize"), "`HashMap.resize` is too big"),
        (
            refused("already compiled into a big method", "org.jar.NeverCompiled.run"),
            "machine code is too big",
        ),
        (refused("a reason from a later release"), "The compiler's reason: a reason from a later release."),
        (Cause(Why.BOUNDARY), "Truffle boundary"),
    ],
)
def test_there_is_no_advice_where_nothing_of_the_users_can_help(tmp_path, cause, why):
    finding = finding_of(tmp_path, TOTAL, site(Kind.DIRECT_CALL, "a.B.c", java("total", 15), cause=cause))
    assert why in finding.why and not finding.advice


@pytest.mark.parametrize(
    ("cause", "why", "advice"),
    [
        (refused("hot method too big"), "is too big to inline", "rare paths of `Cart.price`"),
        (refused("recursive inlining is too deep"), "is recursive", "use a loop"),
        (refused("size > DesiredMethodLimit"), "as much as it may", "small method of its own"),
        (
            refused("relevance-based (bonus=1.0, nodes=412 > 300.0)"),
            "412 nodes, and the limit here is 300",
            "rare",
        ),
        (Cause(Why.INLINING_REFUSED, "the callee did not fit the inlining budget"), "budget", "rare paths"),
    ],
)
def test_a_call_that_stayed_gives_the_reason(tmp_path, cause, why, advice):
    finding = finding_of(
        tmp_path, TOTAL, site(Kind.DIRECT_CALL, "app.Item.price", java("total", 15), cause=cause)
    )
    assert (finding.rule, finding.severity) == ("not-inlined", "information")
    assert why in finding.why and advice in finding.advice


def test_an_exceptions_baggage_gets_the_exceptions_advice(tmp_path):
    trace = new_vec(cause=Cause(Why.STORED_IN_FIELD))
    raised = site(Kind.ALLOCATION, "lang.RaiseException", guest("new Vec(p)"))
    assert "instead of an exception" in finding_of(tmp_path, STEP, trace, raised).advice


def test_a_frame(tmp_path):
    frame = site(Kind.FRAME, "", guest("next(v.x)"), size=96, cause=Cause(Why.RETURNED))
    message = "`next(v.x)` materializes a frame on every call (96 bytes per call)"
    [finding] = check(tmp_path, [compiled(STEP, frame)], [f"main.js:4 warning frame-escape: {message}"])
    assert finding.why.startswith("The frame is returned, so its local variables live on the heap")


def test_a_lock(tmp_path):
    finding = finding_of(tmp_path, TOTAL, site(Kind.LOCK, "app.Item", java("total", 14)))
    assert (finding.rule, finding.severity) == ("lock", "information")
    assert finding.message.endswith("ocks an Item on every call")


def test_a_spill_is_told_once_with_its_count(tmp_path):
    main, post = (site(Kind.SPILL, "", java("total", 15), frequency=f, count=n) for f, n in ((8, 12), (1, 5)))
    [finding] = analysis_of(tmp_path, compiled(TOTAL, post, main)).findings
    assert (finding.rule, finding.severity) == ("spill", "information")
    assert "12 moves to or from the stack" in finding.message


def trap(count):
    hit = Cause(Why.TRAP_HIT, "reinterpret")
    return site(Kind.DEOPT, "unstable_if", java("total", 15), frequency=0, count=count, cause=hit)


def test_traps_are_gathered_over_the_run(tmp_path):
    [finding] = analysis_of(
        tmp_path, compiled(TOTAL, trap(2)), compiled(TOTAL, trap(1)), compiled(TOTAL)
    ).findings
    assert (finding.rule, finding.severity) == ("deopt", "information")
    assert finding.message.endswith("back to the interpreter 3 times in this run")
    assert finding.why == "A branch was taken that had not been taken before (unstable_if)."


def test_one_trap_is_only_a_hint_and_a_guard_is_nothing(tmp_path):
    assert finding_of(tmp_path, TOTAL, trap(1)).severity == "hint"
    check(tmp_path, [compiled(TOTAL, site(Kind.DEOPT, "NullCheck", java("total", 15), frequency=1e-5))], [])


def test_recompiled_names_the_reason_and_line(tmp_path):
    event = Event(EventKind.INVALIDATED, Run("run"), "step", "shape changed", position=at(guest("v.x")))
    expected = ["main.js:1 warning recompiled: `step` was compiled 5 times in one run"]
    [finding] = check(tmp_path, [compiled(STEP) for _ in range(5)], expected, events=[event] * 4)
    assert (
        finding.why == "Its code was thrown away because of: shape changed (4 times). It happened on line 4."
    )


def test_tiers_runs_and_forks_are_no_recompilations(tmp_path):
    check(tmp_path, [compiled(STEP, tier=tier) for tier in (Tier.FIRST, Tier.LAST) for _ in range(3)], [])
    check(tmp_path, [compiled(ADD, run=str(index)) for index in range(6)], [])
    check(tmp_path, [compiled(ADD, run=Run("run", process=str(index))) for index in range(6)], [])
    check(tmp_path, [compiled(ADD, compiler=Compiler.C1, tier=Tier.FIRST) for _ in range(6)], [])


FAILED = "main.js:1 warning compilation-failed: `step` failed to compile, and "


def test_a_failed_compilation_is_never_clean(tmp_path):
    failed = compiled(STEP, failure="")
    [finding] = check(tmp_path, [failed], [FAILED + "stays in the interpreter"])
    assert "does not record the reason" in finding.why
    for compilations in ([failed], [compiled(STEP, time=0), failed]):
        analysis = analysis_of(tmp_path, *compilations, severity={"compilation-failed": "off"})
        assert analysis.functions[0].summary == "compilation failed"


def test_only_a_retry_in_the_last_tier_makes_up_for_a_failure(tmp_path):
    check(tmp_path, [compiled(STEP, failure="retry"), compiled(STEP)], [])
    then_first_tier = [compiled(STEP, failure="too big"), compiled(STEP, tier=Tier.FIRST)]
    check(tmp_path, then_first_tier, [FAILED + "keeps its earlier code"])


def test_a_trace_gives_a_failure_its_reason_and_line(tmp_path):
    dumped = compiled(STEP, new_vec(), failure="")
    event = Event(EventKind.FAILED, Run("run"), "step", "Code too large", at(guest("v.x")))
    [finding] = check(tmp_path, [dumped], [FAILED + "stays in the interpreter"], events=[event])
    assert finding.why == "The compiler's reason: Code too large. It happened on line 4."


def test_a_failure_that_left_no_dump_is_still_told(tmp_path):
    event = Event(EventKind.FAILED, Run("run"), "step", "Too deep inlining", position=at(guest("v.x")))
    check(tmp_path, [], [FAILED.replace(":1", ":4") + "stays in the interpreter"], events=[event])


def test_unboxing_its_own_argument_leaves_a_function_clean(tmp_path):
    unbox = site(Kind.UNBOX, "int", guest("(p)"), cause=Cause(Why.GUEST_ARGUMENT))
    [function] = analysis_of(tmp_path, compiled(STEP, unbox)).functions
    assert (function.summary, function.findings) == ("clean", ())


@pytest.mark.parametrize(
    ("text", "why"),
    [
        ("last[0] = v", "It is stored in `last[0]` on line 3."),
        ("next(v.x)", "It is stored by `next(v.x)` on line 4."),
    ],
)
def test_a_store_is_named_by_its_target_or_its_call(tmp_path, text, why):
    assert (
        finding_of(tmp_path, STEP, new_vec(cause=Cause(Why.STORED_IN_ARRAY, "", at(guest(text))))).why == why
    )


@pytest.mark.parametrize(
    ("holder", "name", "advice"),
    [
        ("java.util.ArrayList", "grow", "that capacity"),
        ("java.util.stream.ReferencePipeline", "map", "write a loop"),
        ("java.time.Instant", "now", "the work of `Instant.now`"),
    ],
)
def test_work_inside_the_jdk_gets_advice_that_its_caller_can_follow(tmp_path, holder, name, advice):
    inside = site(Kind.ALLOCATION, "java.lang.Object", foreign(holder, name), java("total", 13))
    assert advice in finding_of(tmp_path, TOTAL, inside).advice


def test_a_new_rule_can_share_a_kind_and_pass_over_some_work(tmp_path, monkeypatch):
    def explain(scene):
        return Explanation("is huge") if scene.work.sites[0].size > 1000 else None

    huge = WorkRule(
        name="huge",
        severity="error",
        meaning="",
        noun=("giant", "giants"),
        costs={Kind.ALLOCATION: 1},
        explain=explain,
    )
    monkeypatch.setitem(RULES, "huge", huge)
    analysis = analysis_of(tmp_path, compiled(ADD, new_item(size=2000)), compiled(STEP, new_vec()))
    assert [each.rule for each in analysis.findings] == ["huge", "allocation", "allocation"]
    assert analysis.functions[1].summary.startswith("1 giant · 1 allocation")


def test_a_lambdas_class_is_not_named_by_its_address(tmp_path):
    proxy = foreign("app.Cart$$Lambda$7/0x0000000801005000", "apply", line=None)
    to_its_body = site(Kind.DIRECT_CALL, "app.Cart.total", proxy)
    [finding] = analysis_of(tmp_path, compiled(proxy, new_item(proxy), to_its_body)).findings
    assert "on every call of a lambda in Cart (" in finding.message


def test_a_member_class_in_a_script_without_capitals(tmp_path):
    call = site(Kind.INDIRECT_CALL, "app.Cart$品目.price", java("total", 15))
    assert "calls Cart.品目.price" in finding_of(tmp_path, TOTAL, call).message


def test_a_call_that_may_never_run_is_only_a_hint(tmp_path):
    call = site(Kind.DIRECT_CALL, "app.Item.price", java("total", 15), doubtful=True)
    assert finding_of(tmp_path, TOTAL, call).severity == "hint"


def test_a_call_to_an_overload_is_not_said_to_be_inside_itself(tmp_path):
    inside = at(foreign("java.lang.String", "split"), java("add", 8))
    passed = new_item(cause=Cause(Why.PASSED_TO_CALL, "java.lang.String.split", inside))
    files = {"Cart.java": JAVA.replace("last = item;", 'last = "a".split(item);')}
    why = finding_of(tmp_path, ADD, passed, files=files).why
    assert why.startswith("It is passed to `String.split` on line 8,")


def test_advice_fits_the_jdk_class_that_needs_the_work(tmp_path):
    key = site(Kind.BOX, "int", java("total", 13), cause=Cause(Why.PASSED_TO_CALL, "HashMap.putVal"))
    optional = site(
        Kind.ALLOCATION, "java.util.Optional", foreign("java.util.Optional", "of"), java("total", 15)
    )
    findings = analysis_of(tmp_path, compiled(java("total"), key, optional)).findings
    assert {each.rule: each.advice for each in findings} == {
        "boxing": "Use an array, or a collection made for primitives.",
        "allocation": "Test for null where this is hot, in place of an Optional.",
    }
