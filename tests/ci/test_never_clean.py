"""What can't be bounded gives neither `holds` nor `clean`."""

import gzip
import re
import shutil

import pytest

from irlsp.cli.workspace import load
from irlsp.compilers import open_dump
from irlsp.ir.samples import Optimized
from irlsp.ir.sites import Kind, Tier
from irlsp.results.expectations import check
from tests import tools
from tests.ci.projects import CASES, expect
from tests.command import irlsp
from tests.files import dump_of
from tests.findings.check import JAVA, analysis_of, compiled, foreign, java, new_item, site
from tests.findings.sampled import STARTED, inlined, interpreted, made, recording
from tests.paths import DATA
from tests.programs import javac

CART = "src/app/Cart.java"
ADD = HERE = java("add", 7)
BUY, PEEK = java("buy", 19), java("peek", 21)
SPLIT = foreign("java.lang.String", "split")
REFERENCE = foreign("app.Cart$$Lambda", "apply")
CALLING = JAVA.replace("new Item(price);", "new Item(price); peek();")


def verdict_of(root, expectation, *sites, samples=(), text=CALLING, others=(), recorded=None, **fields):
    """With the lens."""
    files = {CART: text.replace("add(int price) {", f"add(int price) {{ // irlsp: expect {expectation}")}
    profile = recording(*samples, **recorded or {}) if samples else None
    results = analysis_of(root, compiled(ADD, *sites, **fields), *others, files=files, profile=profile)
    (verdict,) = check(results, open_dump, [root.resolve() / CART])
    return verdict, next(each.summary for each in results.functions if each.short_name == "Cart.add")


def judged(*arguments, **options):
    """The expectation's status, and the end of the lens."""
    verdict, summary = verdict_of(*arguments, **options)
    return verdict.status, summary.rpartition(" · ")[2]


def call(frequency, callee="java.lang.String.split"):
    return site(Kind.DIRECT_CALL, callee, HERE, frequency=frequency)


@pytest.mark.parametrize(
    ("work", "most", "status", "lens"),
    [
        (new_item(), 16, "holds", "~16 B/call (estimate)"),
        (new_item(size=None), 99, "unjudged", "size not known"),
        (new_item(size=None, frequency=0.001), 99, "unjudged", "cold paths allocate"),
        (new_item(size=None, frequency=0), 0, "holds", "clean"),
        (new_item(size_range=(700, None)), 699, "fails", "at least 700 B/call (estimate)"),
        (new_item(size_range=(700, None)), 9999, "unjudged", "at least 700 B/call (estimate)"),
        (new_item(size=48, size_range=(16, 80)), 15, "fails", "~48 B/call (estimate)"),
        (new_item(size=48, size_range=(16, 80)), 64, "unjudged", "~48 B/call (estimate)"),
        (new_item(size=48, size_range=(16, 80)), 80, "holds", "~48 B/call (estimate)"),
        (new_item(doubtful=True), 0, "unjudged", "~16 B/call (estimate)"),
    ],
)
def test_a_bound_holds_or_fails_only_where_that_is_sure(tmp_path, work, most, status, lens):
    assert judged(tmp_path, f"at most {most} bytes", work) == (status, lens)


@pytest.mark.parametrize(
    ("sites", "samples", "fields", "contradicts"),
    [
        ([], made("app.Item", 5, HERE), {}, True),
        ([new_item(frequency=0)], made("app.Item", 5, HERE), {}, True),
        ([call(1)], made("byte[]", 5, SPLIT, HERE), {}, True),
        ([], made("app.Item", 1, HERE), {}, False),
        ([], made("app.Item", 99, interpreted(HERE)), {}, False),
        ([], made("app.Item", 99, HERE, during=range(4)), {"time": STARTED + 3.5}, False),
        ([], made("app.Item", 99, inlined(HERE), java("buy", 19)), {}, False),
        ([], made("app.Item", 99, inlined(java("peek", 21)), HERE), {}, False),
        ([call(0.001)], made("byte[]", 99, SPLIT, HERE), {}, True),
        ([call(0.001)], made("byte[]", 1, SPLIT, HERE), {}, False),
        ([call(1)], made("byte[]", 1, SPLIT, HERE, during=[n / 2 for n in range(12)]), {}, True),
        ([call(1)], made("byte[]", 12, SPLIT, HERE, during=[3]), {}, False),
        ([call(1)], made("byte[]", 5, SPLIT, inlined(HERE), BUY), {}, True),
        ([call(1)], made("byte[]", 5, inlined(SPLIT), inlined(HERE), BUY), {}, True),
        ([], made("byte[]", 5, SPLIT, inlined(HERE), BUY), {}, False),
        ([call(1)], made("byte[]", 5, SPLIT, HERE), {"osr": True}, True),
        ([], made("app.Item", 99, HERE), {"osr": True}, False),
        ([], made("app.Item", 5, inlined(HERE), REFERENCE), {"called_as": "apply"}, True),
        ([call(1, "app.Cart.peek")], made("app.Item", 5, PEEK, HERE), {}, True),
        ([call(1, "app.Cart.peek")], made("app.Item", 5, interpreted(PEEK), inlined(HERE), BUY), {}, True),
        ([call(1, "app.Cart.peek")], made("app.Item", 99, PEEK, BUY), {}, False),
    ],
)
def test_only_many_lasting_samples_contradict_the_code(tmp_path, sites, samples, fields, contradicts):
    status, lens = judged(tmp_path, "no allocation", *sites, samples=[samples], **fields)
    assert status == ("fails" if contradicts else "holds")
    assert not (contradicts and "clean" in lens)
    status, _ = judged(tmp_path, "at most 99 bytes", *sites, samples=[samples], **fields)
    assert status == ("unjudged" if contradicts else "holds")


def test_samples_in_an_inlined_method_count_against_its_caller(tmp_path):
    peek = java("peek", 21)
    samples = [made("byte[]", 5, SPLIT, inlined(peek), HERE)]
    found = judged(tmp_path, "no allocation", samples=samples, inlined=(peek,))
    assert found == ("fails", "samples show allocation")


@pytest.mark.parametrize("stack", [[HERE], [inlined(HERE), BUY]])
@pytest.mark.parametrize(("count", "status"), [(5, "fails"), (1, "holds")])
def test_a_cold_path_with_many_samples_counts_and_stays_bounded(tmp_path, stack, count, status):
    rare, samples = new_item(frequency=0.005, size=1000), [made("app.Item", count, *stack)]
    found, lens = judged(tmp_path, "no allocation", rare, samples=samples)
    assert found == status
    assert not (status == "fails" and "clean" in lens)
    assert judged(tmp_path, "at most 5 bytes", rare, samples=samples)[0] == "holds"


def test_a_few_samples_count_where_the_objects_are_large(tmp_path, monkeypatch):
    monkeypatch.setattr("tests.findings.sampled.WEIGHT", 10**6)
    rare = new_item(frequency=0.005, size=10**6)
    assert judged(tmp_path, "no allocation", rare, samples=[made("app.Item", 1, HERE)])[0] == "fails"
    once = made("app.Item", 1, HERE, during=[3])
    assert judged(tmp_path, "no allocation", rare, samples=[once])[0] == "holds"


@pytest.mark.parametrize(("time", "status"), [(STARTED + 0.5, "fails"), (STARTED + 7.5, "holds")])
def test_a_branch_that_only_a_later_caller_has_counts_once_that_is_compiled(tmp_path, time, status):
    caller = compiled(BUY, new_item(BUY), inlined=(ADD,), time=time)
    samples = [made("app.Item", 9, inlined(HERE), BUY)]
    found, lens = judged(tmp_path, "no allocation", samples=samples, others=[caller])
    assert found == status
    assert not (status == "fails" and "clean" in lens)


@pytest.mark.parametrize(("last", "status"), [(4, "holds"), (8, "fails")])
def test_a_callees_warm_up_does_not_count(tmp_path, last, status):
    callee = compiled(PEEK, time=STARTED + 3.5)
    samples = [made("app.Item", 99, PEEK, HERE, during=range(last))]
    found, _ = judged(tmp_path, "no allocation", call(1, "app.Cart.peek"), samples=samples, others=[callee])
    assert found == status


@pytest.mark.parametrize(
    ("event", "status"),
    [
        (Optimized(ADD.method, 0.5, id=77), "fails"),
        (Optimized(ADD.method, 2.5, id=77), "holds"),
        (Optimized(ADD.method, 0.5, id=76), "holds"),
        (Optimized(BUY.method, 0.5, id=77), "holds"),
    ],
)
def test_the_recording_tells_when_graal_finished_and_a_share_is_never_clean(tmp_path, event, status):
    rare, samples = new_item(frequency=0.005), [made("app.Item", 99, HERE, during=[1, 2])]
    options = {"samples": samples, "recorded": {"optimized": (event,)}, "id": 77, "time": STARTED}
    found, lens = judged(tmp_path, "no allocation", rare, **options)
    assert found == status
    assert "clean" not in lens


@pytest.mark.parametrize(
    ("fields", "status"), [({}, "fails"), ({"moved": True}, "holds"), ({"doubtful": True}, "holds")]
)
def test_the_slice_of_the_compilation_counts_where_all_tiers_are_alike(tmp_path, fields, status):
    rare, samples = new_item(frequency=0.005, **fields), [made("app.Item", 99, HERE, during=[3])]
    options = {"samples": samples, "recorded": {"slice_seconds": 1}, "time": STARTED + 3.5}
    assert judged(tmp_path, "no allocation", rare, **options)[0] == status


@pytest.mark.parametrize(("moved", "status"), [(False, "fails"), (True, "holds")])
def test_a_slower_caller_tells_nothing_of_an_object_that_was_moved(tmp_path, moved, status):
    rare, caller = new_item(frequency=0.005, moved=moved), compiled(BUY, inlined=(ADD,), time=STARTED + 7.5)
    samples = [made("app.Item", 99, inlined(HERE), BUY)]
    assert judged(tmp_path, "no allocation", rare, samples=samples, others=[caller])[0] == status


@pytest.mark.parametrize(("frequency", "most"), [(1e-6, 99), (1e-3, 0)])
def test_a_bound_does_not_round_away_what_samples_show(tmp_path, frequency, most):
    rare, expectation = new_item(frequency=frequency), f"at most {most} bytes"
    assert judged(tmp_path, expectation, rare)[0] == "holds"
    assert judged(tmp_path, expectation, rare, samples=[made("app.Item", 5, HERE)])[0] == "unjudged"


def test_a_function_with_a_callers_warning_in_it_is_not_clean(tmp_path):
    caller = compiled(BUY, new_item(BUY, frequency=50, loop_depth=1), inlined=(ADD,))
    found = judged(tmp_path, "no allocation", new_item(frequency=0.005), others=[caller])
    assert found == ("holds", "has work where it is inlined: Cart.buy")


@pytest.mark.parametrize(
    ("frequency", "time", "fields", "status"),
    [
        (80, 3.5, {}, "unjudged"),
        (15, 3.5, {}, "holds"),  # two profiles never quite agree
        (80, 1.5, {}, "holds"),  # it has become rarer
        (80, 3.5, {"doubtful": True}, "holds"),
    ],
)
def test_a_later_callers_profile_can_outdate_a_bound(tmp_path, frequency, time, fields, status):
    entry = site(Kind.INLINED_CALL, "app.Cart.add", BUY, frequency=100)
    caller = compiled(BUY, entry, new_item(BUY, frequency=frequency, **fields), inlined=(ADD,), time=time)
    own, options = new_item(frequency=0.1, **fields), {"others": [caller], "time": 2.5}
    verdict, _ = verdict_of(tmp_path, "at most 2 bytes", own, **options)
    assert verdict.status == status
    assert ("13 by the later profile of Cart.buy" in verdict.message) == (status == "unjudged")
    assert judged(tmp_path, "at most 16 bytes", own, **options)[0] == "holds"


@pytest.mark.parametrize(
    ("work", "ending"),
    [
        (new_item(), "16 bytes per call."),
        (new_item(loop_depth=1), "if its loops still run as they did before it was compiled."),
        (new_item(frequency=0.5), "if its branches still run as they did before it was compiled."),
        (call(1, "app.Cart.peek"), "the calls that it does not inline: Cart.peek."),
        (site(Kind.INDIRECT_CALL, "app.Cart.peek", HERE), "the calls that it does not inline: Cart.peek."),
        (call(0.001), "0 bytes per call."),
    ],
)
def test_a_bound_that_holds_says_what_it_rests_on(tmp_path, work, ending):
    verdict, _ = verdict_of(tmp_path, "at most 16 bytes", work)
    assert verdict.status == "holds"
    assert verdict.message.endswith(ending)


@pytest.mark.parametrize(("rule", "named"), [("allocation", True), ("boxing", True), ("lock", False)])
def test_a_rule_that_holds_names_the_calls_that_could_hide_its_work(tmp_path, rule, named):
    verdict, _ = verdict_of(tmp_path, f"no {rule}", call(1, "app.Cart.peek"))
    assert (verdict.status, "Cart.peek" in verdict.message) == ("holds", named)


def test_a_method_that_is_inlined_before_it_is_hot_is_not_to_be_run_for_longer(tmp_path):
    def remedy(*callers):
        others = [compiled(each, inlined=(ADD,)) for each in callers]
        return verdict_of(tmp_path, "no allocation", tier=Tier.FIRST, others=others)[0].message

    assert remedy().endswith("run it for longer.")
    assert remedy(SPLIT, BUY).endswith("it is inlined into Cart.buy, so put the expectation there.")


def test_uncertain_work_fails_and_the_message_says_how_to_allow_it(tmp_path):
    def verdict(text, **fields):
        files = {CART: text.replace("add(int price) {", "add(int price) { // irlsp: expect no allocation")}
        profile = recording(made("app.Item", 999, PEEK))
        results = analysis_of(tmp_path, compiled(ADD, new_item(**fields)), files=files, profile=profile)
        return check(results, open_dump, [tmp_path.resolve() / CART])[0]

    uncertain = verdict(JAVA, doubtful=True)
    assert uncertain.status == "fails"
    comment = re.search("`(irlsp: .*?)`", uncertain.message)[1]
    allowed = JAVA.replace("new Item(price);", f"new Item(price); // {comment}")
    assert verdict(allowed, doubtful=True).status == "holds"
    assert "irlsp: ignore" not in verdict(JAVA).message


def test_a_comment_silences_a_contradiction_too(tmp_path):
    text = JAVA.replace("new Item(price);", "new Item(price); // irlsp: ignore allocation")
    assert judged(tmp_path, "no allocation", samples=[made("app.Item", 5, HERE)], text=text)[0] == "holds"


@pytest.mark.parametrize(
    ("dump", "method", "old", "new"),
    [
        (dump_of("escapes"), "escapes", b"CommitAllocationNode", b"FutureAllocationNode"),
        (dump_of("boxes"), "boxes", b"$AllocatingBoxNode", b"$SomeWrapperOfNode"),
        (next((DATA / "java/c2-26").glob("*.xml.gz")), "escapes", b"\nAllocate<", b"\nAllocateValue<"),
    ],
)
def test_a_node_of_a_later_release_is_not_taken_for_nothing(java, dump, method, old, new):
    shutil.copytree(DATA / "java" / "classes", java / "classes")
    changed = java / dump.name.removesuffix(".gz")
    changed.write_bytes(gzip.decompress(dump.read_bytes()).replace(old, new))
    expect(java, method, "no allocation, boxing")
    results = load([changed], java).results
    (verdict,) = check(results, open_dump, [java / CASES])
    assert verdict.status == "unjudged"
    assert new.decode().strip("\n<") in verdict.message
    assert [each.summary for each in results.functions if f".{method}(" in each.name] == ["not fully judged"]


EXCEPTIONS = """
import java.lang.management.ManagementFactory;

public class Failing {
    static class Refusal extends IllegalStateException {}
    static class Signal extends RuntimeException { Signal() { super(null, null, false, false); } }
    static class QuietException extends Exception { public Throwable fillInStackTrace() { return this; } }
    static class ParseError { int line; }
    static Object kept;

    static void ofTheJdk(int i) { // irlsp: expect at most 64 bytes
        try { if (i % 2 == 1) throw new IllegalArgumentException("odd"); } catch (RuntimeException e) { }
    }
    static void byAncestry(int i) { kept = new Refusal(); } // irlsp: expect at most 64 bytes
    static void ofAnyDepth(int i) { kept = new Refusal(); } // irlsp: expect at most 5000 bytes
    static void switchedOff(int i) { kept = new Signal(); } // irlsp: expect at most 64 bytes
    static void overridden(int i) { kept = new QuietException(); } // irlsp: expect at most 64 bytes
    static void onlyByName(int i) { kept = new ParseError(); } // irlsp: expect at most 64 bytes
    // irlsp: expect at most 32 bytes
    static void joined(int i) { kept = new StringBuilder().append("n=").append(i).toString(); }

    public static void main(String[] arguments) {
        for (int i = 0; i < 30_000; i++) {
            ofTheJdk(i); byAncestry(i); ofAnyDepth(i); switchedOff(i); overridden(i); onlyByName(i);
            joined(i);
        }
        var threads = (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
        long before = threads.getCurrentThreadAllocatedBytes();
        for (int i = 0; i < 1000; i++) byAncestry(i);
        System.out.println("counted " + (threads.getCurrentThreadAllocatedBytes() - before) / 1000);
    }
}
"""


def exceptions_judged(folder, command):
    """The verdicts, and the bytes that the program counted for one exception."""
    (folder / "Failing.java").write_text(EXCEPTIONS)
    javac(tools.jdk(17), folder, ["Failing.java"])
    apart = ["-XX:CompileCommand=dontinline,Failing::*", "-cp", "classes", "Failing"]
    done = irlsp(folder, "run", "--only", "Failing.*", "--", command, *apart)
    assert "not the ones that ran" not in done.stderr
    verdicts = check(load([], folder).results, open_dump, [folder / "Failing.java"])
    return verdicts, int(re.search(r"counted (\d+)", done.stdout)[1])


@pytest.mark.live
def test_class_files_tell_whether_there_is_a_stack_trace(tmp_path):
    (*verdicts, joined), counted = exceptions_judged(tmp_path, tools.jdk(17))
    assert [each.status for each in verdicts] == ["fails", "fails", "unjudged", "holds", "holds", "holds"]
    assert joined.status == "unjudged"
    assert f"allocates at least {counted // 2} bytes per call" in verdicts[0].message
    assert f"allocates at least {counted} bytes per call" in verdicts[1].message


@pytest.mark.live
def test_graals_graph_tells_where_it_inlines_the_constructor(tmp_path):
    (*verdicts, _), counted = exceptions_judged(tmp_path, tools.graal23_java())
    of_the_jdk, by_ancestry, any_depth, switched_off, overridden, by_name = (each.status for each in verdicts)
    assert (of_the_jdk, any_depth, switched_off, by_name) == ("fails", "unjudged", "holds", "holds")
    assert f"allocates at least {counted // 2} bytes per call" in verdicts[0].message
    assert by_ancestry != "holds"
    assert overridden != "fails"


INLINED = """
import java.util.*;

public class Counts {
    static final Map<String, Integer> COUNTS = new HashMap<>();
    static final Random SIZES = new Random(1);
    static Object kept;

    static int count(String key) { return COUNTS.merge(key, 1, Integer::sum); } // irlsp: expect no boxing
    static void rare(int i) { if (i % 200 == 0) kept = new byte[2000]; } // irlsp: expect no allocation
    static void calling(int i) { apart(i); } // irlsp: expect no allocation
    static void apart(int i) { kept = new long[SIZES.nextInt(4)]; }
    static int twice(int i) { return Math.max(i, 1) * 2; } // irlsp: expect no allocation, boxing

    static int batch(int from) {
        int sum = 0;
        for (int i = from; i < from + 100; i++) { sum += count("k") + twice(i); rare(i); calling(i); }
        return sum;
    }

    public static void main(String[] arguments) {
        for (int i = 0; i < 30_000; i++) { count("k"); twice(i); rare(i); calling(i); }
        for (int i = 0; i < 20_000; i++) batch(100 * i);
    }
}
"""


@pytest.mark.live
def test_a_method_answers_for_its_samples_whoever_inlines_it(tmp_path):
    """Each makes 20 MB or more, where one is enough. The sizes vary, so that samples fall evenly."""
    (tmp_path / "Counts.java").write_text(INLINED)
    javac(tools.jdk(17), tmp_path, ["Counts.java"])
    apart = ["-XX:CompileCommand=dontinline,Counts::apart", "-XX:-TieredCompilation"]
    irlsp(tmp_path, "run", "--", tools.jdk(17), *apart, "-cp", "classes", "Counts")
    results = load([], tmp_path).results
    verdicts = check(results, open_dump, [tmp_path / "Counts.java"])
    assert [each.status for each in verdicts] == ["fails", "fails", "fails", "holds"]
    clean = {each.short_name for each in results.functions if "clean" in each.summary}
    assert clean & {"Counts.count", "Counts.rare", "Counts.calling", "Counts.twice"} == {"Counts.twice"}


COLD = """
public class Cold {
    record Pair(int a, int b) {}
    static Object kept;

    static void rare(int i) { if (i % 200 == 0) kept = new long[1000]; } // irlsp: expect no allocation
    static int caught(int i) { // irlsp: expect at most 0 bytes
        try { return 100 / (i & 1); } catch (ArithmeticException e) { kept = new Pair(i, 1); return 0; }
    }
    static int moved(int i) { // irlsp: expect no allocation
        Pair one = new Pair(i, 2), other = new Pair(i, 3);
        if (i % 2000 == 0) { kept = one; return 0; }
        return one.b + other.a;
    }

    public static void main(String[] arguments) throws InterruptedException {
        for (int i = 0; i < 1_000_000; i++) {
            rare(i); caught(i); moved(i);
            if (i == 500_000) Thread.sleep(300);
        }
    }
}
"""


@pytest.mark.live
def test_graals_cold_paths_count_in_a_run_that_ends_soon_after_they_are_compiled(tmp_path):
    """The second half makes 20 MB, 6 MB and 6 kB, in a slice of time after the compilations."""
    (tmp_path / "Cold.java").write_text(COLD)
    javac(tools.jdk(17), tmp_path, ["Cold.java"])
    apart = ["-XX:CompileCommand=dontinline,Cold::*", "-cp", "classes", "Cold"]
    irlsp(tmp_path, "run", "--only", "Cold.*", "--", tools.graal23_java(), *apart)
    results = load([], tmp_path).results
    verdicts = check(results, open_dump, [tmp_path / "Cold.java"])
    assert [each.status for each in verdicts] == ["fails", "unjudged", "holds"]
    lenses = {each.short_name: each.summary for each in results.functions}
    assert "clean" not in lenses["Cold.rare"] + lenses["Cold.caught"]
