"""Causes and wins that the shipped example lacks, on real Graal."""

import subprocess

import pytest

from irlsp.compilers import open_dump
from irlsp.ir.sites import Why
from tests import tools
from tests.programs import javac

pytestmark = pytest.mark.live

PROGRAM = """
import java.util.ArrayList;
import java.util.function.IntConsumer;

public class Kinds {
    record Pair(Object left, int right) {}
    static Object sink;
    static final Object[] SINKS = new Object[1];
    static final Pair FIXED = new Pair(null, 0);
    static final ArrayList<String> REUSED = new ArrayList<>(4);

    static void opaque(Object value) { sink = value; }
    static int square(int n) { int total = 0; for (int k = 0; k < n; k++) total += n; return total; }

    static Object testReturned(int i) { return new Pair(null, i); }
    static void testPassed(int i) { opaque(new Pair(null, i)); }
    static void testInArray(int i) { SINKS[0] = new Pair(null, i); }
    static void testHeld(int i) { sink = new Pair(new int[] {i}, i); }
    static int testMerged(int i) {
        Pair either = i % 2 == 0 ? FIXED : new Pair(null, i);
        opaque("");
        return either.right;
    }
    static int testVariable(int i) {
        int[] cells = new int[4 + i % 3 * 500];
        cells[1] = i;
        return cells[i & 3];
    }
    static void testChar(int i) { sink = "abc".charAt(i % 3); }
    static void testCached(int i) { sink = i & 63; }
    static void testReused(int i) { REUSED.clear(); REUSED.add(""); }
    static void grow() { var list = new ArrayList<String>(); list.add(""); sink = list; }
    static int testLock(int i) { synchronized (new Pair(null, i)) { return i + 1; } }
    static int testFolded(int i) { return square(3); }

    public static void main(String[] arguments) {
        IntConsumer lambda = i -> sink = new long[] {i};
        for (int i = 0; i < 40_000; i++) {
            testReturned(i); testPassed(i); testInArray(i); testHeld(i); testMerged(i); testVariable(i);
            testChar(i); testCached(i); testLock(i); testFolded(i); lambda.accept(i);
            testReused(i); for (int k = 0; k < 6; k++) grow();
        }
    }
}
"""


@pytest.fixture(scope="module")
def compilations(tmp_path_factory):
    folder = tmp_path_factory.mktemp("kinds")
    (folder / "Kinds.java").write_text(PROGRAM)
    java = tools.graal23_java()
    javac(java, folder, ["Kinds.java"])
    commands = ["quiet", "dontinline,Kinds::test*", "dontinline,Kinds::opaque", "exclude,Kinds::main"]
    options = ["Dump=:1", "TrackNodeSourcePosition=true", "MethodFilter=Kinds*.*", "DumpPath=dumps"]
    flags = [*(f"-XX:CompileCommand={each}" for each in commands), *(f"-Dgraal.{each}" for each in options)]
    subprocess.run([java, "-Xbatch", *flags, "-cp", "classes", "Kinds"], cwd=folder, check=True)
    return [each for path in folder.glob("dumps/*.bgv") for each in open_dump(path).summarize().compilations]


def sites(compilations, method, kind):
    (compilation,) = [each for each in compilations if each.function.method.name == method]
    return [site for site in compilation.sites if site.kind == kind]


@pytest.mark.parametrize(
    ("method", "causes"),
    [
        ("testReturned", [(Why.RETURNED, "")]),
        ("testPassed", [(Why.PASSED_TO_CALL, "Kinds.opaque")]),
        ("testInArray", [(Why.STORED_IN_ARRAY, "")]),
        ("testHeld", [(Why.STORED_IN_FIELD, "Kinds.sink"), (Why.HELD_BY_OBJECT, "Kinds$Pair")]),
        ("testMerged", [(Why.MERGED, "")]),
        ("testVariable", [(Why.NOT_REPLACEABLE, "its length is not a constant")]),
    ],
)
def test_causes(compilations, method, causes):
    assert [
        (site.cause.why, site.cause.detail) for site in sites(compilations, method, "allocation")
    ] == causes


def test_boxes_that_may_or_must_come_from_the_cache(compilations):
    assert [site.doubtful for site in sites(compilations, "testChar", "box")] == [True]
    assert sites(compilations, "testCached", "box") == []


def test_a_list_is_not_blamed_for_the_growth_of_others(compilations):
    grown = [site for site in sites(compilations, "testReused", "allocation") if site.frequency > 0.1]
    assert [site.doubtful for site in grown] == [True]


def test_wins(compilations):
    assert len(sites(compilations, "testLock", "removed-lock")) == 1
    assert [site.subject for site in sites(compilations, "testFolded", "folded")] == ["9"]


def test_a_lambdas_class_is_compiled_as_its_body(compilations):
    names = {each.name for each in compilations if any(site.subject == "long[]" for site in each.sites)}
    assert names == {"Kinds.lambda$main$0(int)"}
