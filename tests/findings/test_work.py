"""Which sites become findings, where they go, and in what order."""

import pytest
from msgspec.structs import replace

from irlsp.ir.frames import GuestFrame, HostFrame, Method
from irlsp.ir.sites import Cause, Compiler, Kind, Tier, Why
from irlsp.results.current import Results
from irlsp.results.merge import by_range, for_editor
from irlsp.settings import InlayHints, Settings
from irlsp.sources.place import Precision
from tests.findings.check import (
    JAVA,
    LOOP,
    NEW_NODE,
    STEP,
    WITH_INTERPRETER,
    analysis_of,
    at,
    check,
    compiled,
    foreign,
    guest,
    hints_of,
    java,
    new_item,
    new_vec,
    site,
)

ADD, TOTAL = java("add"), java("total")
ITEM = "Cart.java:7 warning allocation: `new Item(price)` allocates an Item"
EVERY = f"{ITEM} on every call (16 bytes per call)"
VEC = "main.js:2 warning allocation: `new Vec(p)` allocates an Instance on every call (56 bytes per call)"
NODE = VEC.replace("main.js:2", "NewNode.java:5").replace("Vec(p)", "Instance()")


@pytest.mark.parametrize(
    ("fields", "amount"),
    [
        ({"frequency": 0.125}, " on 12% of calls (2 bytes per call)"),
        ({"frequency": 2}, " twice per call (32 bytes per call)"),
        ({"frequency": 100.5, "loop_depth": 1}, " about 100 times per call, in a loop (1.6 kB per call)"),
        ({"frequency": 0.5, "estimated": True}, " on 50% of calls (8 bytes per call, estimated)"),
        ({"frequency": None}, " (16 bytes each)"),
        ({"size": None}, " on every call (size not known)"),
    ],
)
def test_how_often_and_how_much(tmp_path, fields, amount):
    check(tmp_path, [compiled(ADD, new_item(**fields))], [ITEM + amount])


def test_cold_work_is_no_finding(tmp_path):
    check(tmp_path, [compiled(ADD, new_item(frequency=0), new_item(frequency=0.009))], [])
    check(tmp_path, [compiled(ADD, new_item(frequency=0.3))], [], hot_threshold=0.5)


def test_copies_add_up_before_the_threshold(tmp_path):
    copies = [new_item(frequency=0.005, nodes=(node,)) for node in range(4)]
    [finding] = check(tmp_path, [compiled(ADD, *copies)], [f"{ITEM} on 2% of calls (0.32 bytes per call)"])
    assert finding.evidence[0].nodes == (0, 1, 2, 3)


def test_parts_add_their_bytes_to_their_owner_and_have_no_finding(tmp_path):
    call = guest("next(v.x)")
    sites = (
        site(Kind.INDIRECT_CALL, "", call, nodes=(1,)),
        site(Kind.ALLOCATION, "java.lang.Object[]", call, size=24, part_of=0, nodes=(2,)),
        site(Kind.ALLOCATION, "long[]", call, size=16, part_of=1, nodes=(3,)),
    )
    message = "`next(v.x)` makes an indirect call on every call (allocating 40 bytes per call)"
    [finding] = check(tmp_path, [compiled(STEP, *sites)], [f"main.js:4 warning indirect-call: {message}"])
    assert finding.evidence[0].nodes == (1, 2, 3)


def test_a_finding_sits_on_the_innermost_frame_of_the_users(tmp_path):
    grow = foreign("java.util.ArrayList", "grow"), foreign("java.util.ArrayList", "add")
    array = site(Kind.ALLOCATION, "java.lang.Object[]", *grow, java("total", 13), java("buy", 19))
    [finding] = analysis_of(tmp_path, compiled(java("buy"), array)).findings
    assert (finding.place.name, finding.place.line) == ("src/app/Cart.java", 13)
    assert "It happens in ArrayList.grow, which is inlined here." in finding.notes
    assert [(each.place.line, each.message) for each in finding.callers] == [(19, "inlined into Cart.buy")]


def test_without_sources_it_sits_on_the_innermost_frame_outside_the_jdk(tmp_path):
    box = site(Kind.BOX, "int", foreign("java.lang.Integer", "valueOf"), java("total", 13))
    analysis = analysis_of(tmp_path, compiled(TOTAL, box), files={})
    [finding] = analysis.findings
    assert (finding.place.name, finding.place.line, finding.place.file) == ("app/Cart.java", 13, None)
    assert "sourcePaths" in analysis.notices[0]


def test_work_with_no_position_goes_on_the_function_and_says_so(tmp_path):
    advice = "Dump with -Dgraal.TrackNodeSourcePosition=true."
    analysis = analysis_of(tmp_path, compiled(ADD, site(Kind.ALLOCATION, "app.Item"), advice=(advice,)))
    [finding] = analysis.findings
    assert (finding.place.line, finding.place.precision) == (6, "function")
    assert finding.message.startswith("Something in this function allocates an Item")
    assert analysis.notices == [advice]


def test_the_users_code_ranks_first_then_severity_then_cost(tmp_path):
    library = foreign("java.util.HashMap", "put")
    findings = analysis_of(
        tmp_path,
        compiled(library, site(Kind.ALLOCATION, "int[]", library, frequency=1e6, size=99)),
        compiled(TOTAL, site(Kind.LOCK, "app.Item", java("total", 14), frequency=1e3)),
        compiled(ADD, new_item()),
        compiled(STEP, new_vec()),
    ).findings
    assert [each.subject for each in findings] == ["lang.Instance", "app.Item", "app.Item", "int[]"]
    assert [each.rule for each in findings[1:3]] == ["allocation", "lock"]


def test_the_editor_has_one_finding_a_range_and_a_count_a_library_file(tmp_path):
    put, get = foreign("java.util.HashMap", "put", 10), foreign("java.util.HashMap", "get", 20)
    findings = analysis_of(
        tmp_path,
        compiled(java("buy"), new_item(java("buy", 19))),
        compiled(java("browse"), new_item(java("browse", 20), frequency=3)),
        *(compiled(frame, site(Kind.ALLOCATION, "int[]", frame)) for frame in (put, get)),
    ).findings
    own, library = for_editor(findings, Settings())
    assert (own.frequency, [each.place.line for each in own.callers], len(own.evidence)) == (3, [20, 19], 2)
    assert (library.message, library.severity) == ("2 findings in this library file", "hint")
    assert len(for_editor(findings, Settings(show_library=True))) == 3


def test_a_whole_function_speaks_for_a_range_before_a_loop_that_inlines_it(tmp_path):
    findings = analysis_of(
        tmp_path,
        compiled(java("buy"), new_item(java("buy", 19))),
        compiled(java("browse"), new_item(java("browse", 20), frequency=1e6), osr=True),
    ).findings
    assert [each.frequency for each in for_editor(findings, Settings())] == [1]


def test_folded_library_code_is_not_read(tmp_path):
    files = {".venv/lib/python3.10/site-packages/lib.py": "x = 1\n"}
    frame = GuestFrame((tmp_path / next(iter(files))).as_uri(), "python", 1, 0, 5)
    library = compiled(frame, site(Kind.ALLOCATION, "Thing", frame))
    [folded] = analysis_of(tmp_path, library, files=files).findings
    [shown] = analysis_of(tmp_path, library, files=files, show_library=True).findings
    assert folded.place.library and folded.place.span is None
    assert shown.place.library and shown.place.span is not None


def test_inlined_code_is_judged_in_each_caller(tmp_path):
    keeps = compiled(java("buy"), new_item(java("buy", 19)), inlined=(ADD,))
    others = [compiled(java(name), inlined=(ADD,)) for name in ("browse", "peek")]
    in_buy = EVERY.replace("every call", "every call of Cart.buy")
    findings = check(tmp_path, [compiled(ADD, new_item()), keeps, *others], [EVERY, in_buy])
    assert {each.notes for each in findings} == {("Survives in 1 of 3 callers that inline it: Cart.buy.",)}


def test_work_that_every_caller_removes_is_only_a_hint(tmp_path):
    compilations = compiled(ADD, new_item()), compiled(java("buy"), inlined=(ADD,))
    hint = EVERY.replace("warning", "hint") + ", but only where it is not inlined"
    check(tmp_path, compilations, [hint])
    assert analysis_of(tmp_path, *compilations).functions[1].summary == "clean where inlined"


def test_the_same_holds_for_guest_functions(tmp_path):
    own = compiled(STEP, new_vec())
    [removed] = analysis_of(tmp_path, own, compiled(LOOP, inlined=(STEP,))).findings
    assert removed.severity == "hint"
    keeps = compiled(LOOP, new_vec(guest("step(1)")), inlined=(STEP,))
    check(tmp_path, [own, keeps], [VEC.replace("every call", "every call of loop"), VEC])


@pytest.mark.parametrize(
    "doubt",
    [
        site(Kind.DIRECT_CALL, "app.Cart.add", java("peek", 21)),
        site(Kind.INDIRECT_CALL, "app.Basket.add", java("peek", 21)),
        new_item(java("peek", 21), frequency=0.001),
        site(Kind.ALLOCATION, "app.Item"),
    ],
    ids=["called", "called through a supertype", "kept on a cold path", "kept with no position"],
)
def test_but_not_where_a_caller_may_still_do_it(tmp_path, doubt):
    compilations = compiled(ADD, new_item()), compiled(java("peek"), doubt, inlined=(ADD,))
    findings = analysis_of(tmp_path, *compilations).findings
    assert [each.severity for each in findings if each.function == "app.Cart.add(int)"] == ["warning"]


def test_views(tmp_path):
    step = [compiled(STEP, new_vec())]
    [finding] = check(tmp_path, step, [VEC])
    assert [each.message for each in finding.interpreter] == ["NewNode.execute"]
    check(tmp_path, step, [NODE.replace("`new Instance()` a", "A")], view="host")
    check(tmp_path, step, [VEC], view="guest", files=WITH_INTERPRETER)
    check(tmp_path, step, [NODE], view="host", files=WITH_INTERPRETER)


def test_a_workspace_with_the_interpreter_gets_both_but_counts_once(tmp_path):
    step = compiled(STEP, new_vec())
    on_guest, on_node = check(tmp_path, [step], [VEC, NODE], files=WITH_INTERPRETER)
    assert (on_guest.mirror, on_node.mirror) == (False, True)
    assert on_node.callers[0].place == on_guest.place
    assert analysis_of(tmp_path, step).functions[0].summary == "1 allocation · ~56 B/call (estimate)"


def test_a_language_with_no_sections_is_judged_on_its_interpreter(tmp_path):
    nameless = compiled(None, site(Kind.ALLOCATION, "lang.Instance", NEW_NODE, size=56))
    check(tmp_path, [nameless], [NODE], files=WITH_INTERPRETER)


def test_severities_are_settings(tmp_path):
    add = [compiled(ADD, new_item())]
    check(tmp_path, add, [EVERY.replace("warning", "error")], severity={"allocation": "error"})
    check(tmp_path, add, [], severity={"allocation": "off"})
    [notice] = analysis_of(tmp_path, *add, severity={"alocation": "off"}).notices
    assert "no rule `alocation`" in notice


@pytest.mark.parametrize(
    ("above", "after", "ignored"),
    [
        ("", " // irlsp: ignore allocation", True),
        ("", " /* irlsp: ignore lock, allocation */", True),
        ("", " // irlsp: ignore allocation -- callers keep it", True),
        ("// irlsp: ignore allocation", "", True),
        ("", " // irlsp: ignore boxing", False),
        ("", " // irlsp: ignore boxing since the allocation is the point", False),
        ("int a; // irlsp: ignore allocation", "", False),
    ],
)
def test_ignore_comments(tmp_path, above, after, ignored):
    line = "        Item item = new Item(price);"
    files = {"src/app/Cart.java": JAVA.replace(line, f"{above}\n{line}{after}")}
    allocation = site(Kind.ALLOCATION, "app.Item", java("add", 8))
    assert len(analysis_of(tmp_path, compiled(ADD, allocation), files=files).findings) == (not ignored)


def test_findings_follow_edits_and_go_stale_with_their_text(tmp_path):
    ran = analysis_of(tmp_path, compiled(ADD, new_item()))

    def after(text):
        ran.sources.edit(tmp_path / "src/app/Cart.java", text)
        return Results(ran.newest, ran.sources, ran.settings)

    assert after("\n\n" + JAVA).findings[0].place.line == 9
    analysis = after(JAVA.replace("new Item(price)", "pool.take()"))
    assert [each.place.stale for each in analysis.findings] == [True]
    assert for_editor(analysis.findings, Settings()) == []
    assert analysis.functions[0].summary == "edited since it was compiled"


def test_good_news(tmp_path):
    wins = (
        site(Kind.REMOVED_ALLOCATION, "app.Item", java("add", 7), java("buy", 19)),
        site(Kind.INLINED_CALL, "app.Cart.add", java("buy", 19)),
        site(
            Kind.INLINED_CALL,
            "java.util.ArrayList.grow",
            foreign("java.util.ArrayList", "add"),
            java("total", 13),
        ),
    )

    def labels(*compilations, **settings):
        return [
            (each.place.line, each.label)
            for each in hints_of(analysis_of(tmp_path, *compilations, **settings))
        ]

    buy = compiled(java("buy"), *wins, inlined=(ADD,))
    assert labels(buy) == [(7, "allocation removed"), (19, "inlined")]
    assert labels(buy, inlay_hints=InlayHints(call_inlined=False)) == [(7, "allocation removed")]
    assert labels(buy, compiled(java("peek"), new_item(java("peek", 21)))) == [(19, "inlined")]


def test_silence_is_explained(tmp_path):
    assert analysis_of(tmp_path).notices[0].startswith("No dumps yet")
    library = compiled(foreign("java.util.HashMap", "put"))
    assert analysis_of(tmp_path, library).notices[0].startswith("Only library code was compiled")
    assert analysis_of(tmp_path, compiled(ADD)).notices == []


def test_a_box_with_no_expression_of_its_own_goes_on_the_one_that_needs_it(tmp_path):
    box = site(Kind.BOX, "int", STEP, size=16, cause=Cause(Why.GUEST_ARGUMENT, "", at(guest("next(v.x)"))))
    expected = "main.js:4 warning boxing: `next(v.x)` boxes an int on every call (16 bytes per call)"
    check(tmp_path, [compiled(STEP, box)], [expected])


def test_a_box_stays_in_its_function_when_its_holder_escapes_in_the_caller(tmp_path):
    call = guest("step(1)")
    box = site(Kind.BOX, "int", STEP, call, size=16, cause=Cause(Why.HELD_BY_OBJECT, "Vec", at(call)))
    (finding,) = analysis_of(tmp_path, compiled(LOOP, box)).findings
    assert (finding.place.line, finding.place.precision) == (1, "function")


def test_a_box_stays_in_its_function_when_its_holder_escapes_in_a_sibling(tmp_path):
    make, loop = "function make(p) { return new Vec(p); }", "function loop() { keep(make(1)); }"
    source = f"{make}\nfunction keep(v) {{ last[0] = v; }}\n{loop}\n"
    make, loop = (guest(each, source, whole_function=True) for each in (make, loop))
    stored = Cause(
        Why.HELD_BY_OBJECT, "Vec", at(guest("last[0] = v", source), guest("keep(make(1))", source))
    )
    box = site(Kind.BOX, "int", make, guest("make(1)", source), size=16, cause=stored)
    (finding,) = analysis_of(tmp_path, compiled(loop, box), files={"main.js": source}).findings
    assert (finding.place.line, finding.place.precision) == (1, "function")


def test_objects_that_are_made_together_are_made_once_a_call(tmp_path):
    array = site(Kind.ALLOCATION, "int[]", foreign("app.Item", "<init>"), java("add", 7, bci=5), size=8)
    expected = f"{ITEM} and an int[] on every call (24 bytes per call)"
    [finding] = check(tmp_path, [compiled(ADD, array, new_item())], [expected])
    assert finding.frequency == 2


def test_a_languages_built_in_functions_are_library_code(tmp_path):
    built_in = site(Kind.ALLOCATION, "int[]", foreign("com.oracle.truffle.js.ArrayNode", "execute"))
    analysis = analysis_of(tmp_path, compiled(None, built_in))
    assert analysis.findings[0].place.library and analysis.functions[0].place.library


def test_doubtful_work_is_no_warning_and_adds_nothing_to_sure_work(tmp_path):
    doubtful = new_item(doubtful=True)
    expected = EVERY.replace("warning", "information") + ", though that is uncertain"
    check(tmp_path, [compiled(ADD, doubtful, new_item(frequency=0.001))], [expected])
    check(tmp_path, [compiled(ADD, doubtful, new_item())], [EVERY])


def test_a_loop_that_is_seldom_entered_does_not_outrank_a_function_that_is_often_called(tmp_path):
    loop = compiled(STEP, new_vec(frequency=100), osr=True)
    findings = analysis_of(tmp_path, loop, compiled(ADD, new_item())).findings
    assert [each.subject for each in findings] == ["app.Item", "lang.Instance"]


def test_a_hint_carries_what_the_compiler_noted(tmp_path):
    removed = site(Kind.REMOVED_ALLOCATION, "app.Item", java("add", 7), notes=("It is NoEscape.",))
    [hint] = hints_of(analysis_of(tmp_path, compiled(ADD, removed)))
    assert hint.tooltip.endswith("in Cart.add. It is NoEscape.")


def test_what_one_compilation_shows_of_a_line_places_the_others_work_too(tmp_path):
    files = {"Cart.java": JAVA.replace("new Item(price);", "new Item(price), other = new Item(0);")}
    first, second = (site(Kind.ALLOCATION, "app.Item", java("add", 7, bci)) for bci in (0, 9))
    knows_both = compiled(ADD, first, replace(second, kind=Kind.REMOVED_ALLOCATION))
    knows_one = compiled(java("buy"), new_item(java("buy", 19), frequency=5))
    [same] = by_range(analysis_of(tmp_path, knows_both, knows_one, files=files).findings)
    assert [each.place.span.column for each in same] == [21, 21]


def test_a_finding_known_only_to_its_line_joins_the_one_on_its_expression(tmp_path):
    [exact] = analysis_of(tmp_path, compiled(ADD, new_item())).findings
    line = replace(exact.place, precision=Precision.LINE, span=replace(exact.place.span, column=9))
    assert by_range([replace(exact, place=line), exact]) == [[exact, replace(exact, place=line)]]


def test_an_exceptions_size_is_a_lower_bound(tmp_path):
    thrown = site(Kind.ALLOCATION, "app.SoldOutException", java("add", 7), size=40, size_range=(720, None))
    files = {"Cart.java": JAVA.replace("new Item(", "new SoldOutException(")}
    [finding] = analysis_of(tmp_path, compiled(ADD, thrown), files=files).findings
    assert finding.message.endswith("(at least 720 bytes per call)")


def test_work_in_a_method_that_was_built_again_is_stale(tmp_path):
    analysis = analysis_of(tmp_path, compiled(ADD, new_item(outdated=True)))
    assert [each.place.stale for each in analysis.findings] == [True]
    assert analysis.functions[0].summary == "edited since it was compiled"


def test_types_that_are_made_less_often_than_others_make_the_count_a_bound(tmp_path):
    inside = foreign("java.util.List", "add"), java("total", 13)
    node = site(Kind.ALLOCATION, "java.util.Node", *inside, frequency=2.0)
    storage = site(Kind.ALLOCATION, "int[]", *inside)
    (finding,) = analysis_of(tmp_path, compiled(java("total", 13), node, storage)).findings
    assert "a Node and an int[] up to twice per call" in finding.message


def test_work_in_a_case_classs_own_methods_is_on_their_call(tmp_path):
    source = (
        "package app\ncase class Vec(x: Int)\nobject Vec:\n  def apply() =\n    new Vec(0)\ndef f = Vec(1)\n"
    )

    def frame(holder, name, descriptor, line):
        return HostFrame(Method(holder, name, descriptor), 0, "Vec.scala", line)

    caller = frame("app.Vec$package$", "f", "()V", 6)
    made = [
        site(Kind.ALLOCATION, "app.Vec", frame("app.Vec$", "apply", descriptor, line), caller)
        for descriptor, line in (("(I)Lapp/Vec;", 2), ("()Lapp/Vec;", 5))
    ]
    found = analysis_of(tmp_path, compiled(caller, *made), files={"Vec.scala": source}).findings
    assert sorted(each.place.line for each in found) == [5, 6]


def test_an_enums_values_does_not_make_its_other_methods_a_library(tmp_path):
    values = HostFrame(Method("app.Cart", "values", "()[Lapp/Cart;"), 0, "Cart.java", 3)
    caller = foreign("other.Caller", "run")
    made = site(Kind.ALLOCATION, "app.Cart[]", values, caller), new_item(caller)
    found = analysis_of(tmp_path, compiled(caller, *made)).findings
    assert ("src/app/Cart.java", 7) in [(each.place.name, each.place.line) for each in found]


def test_a_dependency_that_stayed_in_c1_is_not_named(tmp_path):
    unfinished = {"tier": Tier.FIRST, "compiler": Compiler.C1}
    runner = compiled(foreign("org.tests.Runner", "next"), **unfinished)
    assert analysis_of(tmp_path, compiled(ADD), runner).notices == []
    assert (
        "stayed in C1" in analysis_of(tmp_path, compiled(ADD), compiled(java("buy"), **unfinished)).notices[0]
    )
