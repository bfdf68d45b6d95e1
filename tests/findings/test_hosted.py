"""Guest functions that Java calls, and that Truffle compiles only as part of that call."""

import shutil

import pytest

from irlsp.compilers.graal.entries import times_entered
from irlsp.ir.graph import Block
from irlsp.ir.sites import Event, EventKind, GuestEntry, Kind, Run
from irlsp.results.current import Results
from irlsp.results.expectations import check as check_expectations
from irlsp.results.newest import Newest
from irlsp.sources.workspace import Sources
from tests.command import irlsp_json
from tests.findings.check import GUEST, LOOP, STEP, analysis_of, compiled, foreign, guest, new_vec, site
from tests.programs import DATA

EXECUTE = "org.graalvm.polyglot.Value<Function>.execute"
VEC = "`new Vec(p)` allocates an Instance on every call (56 bytes per call)"
WARNED = [("step", "warning", VEC)]
IN_LOOP = guest("step(1)")
VALUE = site(Kind.ALLOCATION, "org.graalvm.polyglot.Value", foreign("org.graalvm.polyglot.Engine", "wrap"))


def entry(function=STEP, counted=1.0, frequency=1.0, inlined=()):
    return GuestEntry(function, "loop" if function == LOOP else "step", counted, frequency, inlined)


def execute(entries, *sites, **fields):
    inlined = tuple(each.function for each in entries)
    return compiled(None, VALUE, *sites, name=EXECUTE, entries=tuple(entries), inlined=inlined, **fields)


def megamorphic():
    return execute([], site(Kind.INDIRECT_CALL, "", *VALUE.position.host))


def shown(root, *compilations, **options):
    findings = analysis_of(root, *compilations, **options).findings
    return [(each.function, each.severity, each.message) for each in findings if not each.place.library]


def verdict(root, expectation, *compilations, **options):
    results = analysis_of(root, *compilations, **options)
    (root / "main.js").write_text(f"// irlsp: expect {expectation}\n{GUEST}", encoding="utf-8")
    sources = Sources(root.resolve(), results.settings)
    newest = Newest([each.analysis for each in results.newest.runs], sources)
    today = Results(newest, sources, results.settings)
    [found] = check_expectations(today, no_graph, [root.resolve() / "main.js"])
    return found


def no_graph(path):
    raise OSError(f"asked for {path.name}")


def test_a_real_call_from_java(tmp_path):
    shutil.copy(DATA / "guests/handlers.js", tmp_path)
    shutil.copytree(DATA / "guests/handlers", tmp_path / "graal_dumps")
    _, report = irlsp_json(tmp_path, "report")
    found = {
        each["function"]: (each["severity"], each["line"], pytest.approx(each["frequency"]))
        for each in report["findings"]
        if each["rule"] == "allocation" and not each["library"]
    }
    assert found == {"keeps": ("warning", 8, 2), "once": ("information", 3, 1)}
    assert report["notices"] == []
    _, checked = irlsp_json(tmp_path, "check")
    assert [each["status"] for each in checked["expectations"]] == ["fails", "holds", "fails"]


def test_its_findings_outlast_the_root_that_inlined_it(tmp_path):
    assert shown(tmp_path, execute([entry()], new_vec()), megamorphic()) == WARNED


def test_later_code_that_is_clean_takes_the_warning_away(tmp_path):
    assert shown(tmp_path, execute([entry()], new_vec()), execute([entry()]), megamorphic()) == []
    assert shown(tmp_path, execute([entry()], new_vec()), megamorphic(), compiled(STEP)) == []
    assert shown(tmp_path, compiled(STEP, new_vec(), target="own"), execute([entry()])) == []


def test_a_guest_caller_that_removes_the_work_counts_only_once_java_no_longer_calls_it(tmp_path):
    def severities(*later):
        first, caller = execute([entry()], new_vec()), compiled(LOOP, inlined=(STEP,))
        return [each[1] for each in shown(tmp_path, first, caller, *(make() for make in later))]

    assert severities() == severities(megamorphic) == ["warning"]
    assert severities(lambda: execute([])) == ["hint"]


def test_each_function_has_its_own_work_for_one_of_its_own_calls(tmp_path):
    entries = [entry(frequency=0.25), entry(LOOP, frequency=0.5, inlined=(STEP,))]
    root = execute(entries, new_vec(frequency=0.25), new_vec(IN_LOOP, frequency=1.5))
    found = analysis_of(tmp_path, root).findings
    assert {each.function: each.frequency for each in found} == {"step": 1, "loop": 3, EXECUTE: 1}


def test_storage_stays_with_its_object(tmp_path):
    storage = site(Kind.ALLOCATION, "int[]", size=24, part_of=1)
    [(_, _, message)] = shown(tmp_path, execute([entry()], new_vec(), storage))
    assert message.endswith("(80 bytes per call)")


def test_a_function_that_may_have_run_once_is_no_warning(tmp_path):
    once = [entry(counted=1e-4)]
    assert shown(tmp_path, execute(once, new_vec())) == [
        ("step", "information", f"{VEC}, though that is uncertain")
    ]
    assert shown(tmp_path, compiled(STEP), execute(once, new_vec())) == WARNED


def test_the_roots_recompilations_are_not_the_functions(tmp_path):
    assert shown(tmp_path, *(execute([entry()]) for _ in range(6))) == []


def test_the_roots_time_ranks_the_work_but_is_not_said_to_be_the_functions(tmp_path):
    root = execute([entry()], new_vec())
    ran = Event(EventKind.RAN_OPTIMIZED, Run("run"), EXECUTE, time=root.time + 1, samples=500, seconds=2)
    [finding, _] = analysis_of(tmp_path, root, events=[ran]).findings
    assert (finding.message, finding.samples) == (VEC, 500)


def test_own_code_in_a_librarys_compilation_is_not_called_library_code(tmp_path):
    def says_so(compilation):
        return any("Only library code" in each for each in analysis_of(tmp_path, compilation).notices)

    assert says_so(megamorphic())
    assert not says_so(execute([entry()]))
    assert not says_so(compiled(None, VALUE, name="Array.prototype.map", inlined=(STEP,)))


def test_an_expectation_is_judged_on_the_newest_code(tmp_path):
    def status(*compilations, **options):
        return verdict(tmp_path, "no allocation", *compilations, **options).status

    assert status(execute([entry()])) == "holds"
    assert status(compiled(STEP), execute([entry(counted=1e-4)], new_vec()), megamorphic()) == "fails"
    assert status(execute([entry()], site(Kind.ALLOCATION, "int[]"))) == "fails"  # it may be the function's
    failed = Event(EventKind.FAILED, Run("run"), EXECUTE, lasting=True)
    assert status(execute([entry()]), events=[failed]) == "unjudged"


def test_nodes_are_counted_only_in_a_graph_of_the_functions_own(tmp_path):
    shared = verdict(tmp_path, "no Invoke nodes", execute([entry()]))
    assert (shared.status, "no graph to count in" in shared.message) == ("unjudged", True)
    assert (
        "asked for 0.bgv" in verdict(tmp_path, "no Invoke nodes", compiled(STEP), execute([entry()])).message
    )


def test_a_function_is_entered_at_each_copy_of_its_start_and_not_at_each_turn():
    shape = [([1, 2, 3], 1), ([4], 0.25), ([2, 4], 5), ([4], 0.5), ([], 1)]
    blocks = [Block(at, [], successors, frequency=each) for at, (successors, each) in enumerate(shape)]
    assert times_entered(blocks, {1, 3, 4}) == 0.75
    blocks[0] = Block(0, [], [2], frequency=1)
    assert times_entered([blocks[0], blocks[2]], {2}) == 1
