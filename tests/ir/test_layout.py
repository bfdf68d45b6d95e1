"""Sizes follow the VM that ran."""

import re
import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

from irlsp.formats import layouts
from irlsp.ir.layout import ASSUMED, Layout
from tests import tools
from tests.command import findings, irlsp
from tests.paths import EXAMPLES
from tests.programs import javac

PROGRAM = """
import java.lang.management.ManagementFactory;

public class Shapes {
    record Pair(int a, int b) {}
    record Links(Object a, Object b, Object c) {}
    static Object kept;
    static void pair(int i) { kept = new Pair(i, i); }
    static void links(int i) { kept = new Links("a", "b", "c"); }
    static void box(int i) { kept = i + 0.5; }
    static void ints(int i) { kept = new int[3]; }
    static void rows(int i) { kept = new String[5]; }
    static void count(String name, java.util.function.IntConsumer work) {
        var threads = (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
        for (int i = 0; i < 30_000; i++) work.accept(i);
        long before = threads.getCurrentThreadAllocatedBytes();
        for (int i = 0; i < 10_000; i++) work.accept(i);
        long bytes = threads.getCurrentThreadAllocatedBytes() - before;
        System.out.println("counted " + name + " " + bytes / 10_000);
    }
    public static void main(String[] arguments) {
        count("pair", Shapes::pair);
        count("links", Shapes::links);
        count("box", Shapes::box);
        count("ints", Shapes::ints);
        count("rows", Shapes::rows);
    }
}
"""


def test_the_default_sizes_are_hotspots():
    layout = Layout()
    assert list(map(layout.object_size, ([], ["int"], ["long"], ["int", "a.B"]))) == [16, 16, 24, 24]
    assert list(map(layout.array_size, ("byte", "int", "long[]"), (1, 4, 3))) == [24, 32, 32]


@pytest.mark.parametrize(
    ("arguments", "release", "layout"),
    [
        ("-Xmx31g -Dnote=-XX:+UseZGC", 17, Layout()),
        ("-Xmx32g", 17, Layout(reference=8)),
        ("-Xms40G", 11, Layout(16, 24, 8, fills_gaps=False)),
        ("-Xmx40g -XX:MaxHeapSize=1073741824", 21, Layout()),
        ("-Xmx40g -XX:ObjectAlignmentInBytes=16", 21, Layout(alignment=16)),
        ("-XX:+UseZGC -XX:-UseZGC", 21, Layout()),
        ("+UseZGC", 21, Layout(reference=8)),
        ("-XX:-UseCompressedClassPointers", 25, Layout(16, 20)),
        ("-XX:MaxRAMPercentage=75 -Xmx2g", 21, Layout()),
        ("-XX:MaxRAMPercentage=75", 21, ASSUMED),
        ("-Xmx32736m", 21, ASSUMED),
    ],
)
def test_arguments_choose_the_layout(arguments, release, layout):
    assert layouts.from_arguments(arguments.split(), release) == layout


@given(st.sampled_from(["", "-Xmx", "-XX:ObjectAlignmentInBytes=", "-XX:MaxHeapSize="]), st.text())
def test_any_argument_gives_a_layout(start, text):
    assert layouts.from_arguments([start + text], 17).object_size([]) >= 16


@pytest.mark.parametrize("kept", [None, b"", b'{"alignment": 0}'])
def test_a_finding_says_what_is_assumed(tmp_path, kept):
    shutil.copytree(EXAMPLES / "java", tmp_path, dirs_exist_ok=True)
    if kept is not None:
        (tmp_path / "graal_dumps" / layouts.LAYOUT_FILE).write_bytes(kept)
    sized = [each for each in findings(tmp_path, "graal_dumps") if each["bytes_per_call"]]
    note = "Sizes assume 12-byte headers and 4-byte references, as the dump doesn't tell."
    assert sized
    assert all(note in each["notes"] for each in sized)


@pytest.mark.live
@pytest.mark.parametrize(
    ("java", "flags"),
    [
        (lambda: [tools.jdk(25)], "-XX:+UseCompactObjectHeaders"),
        (lambda: [tools.jdk(25)], "-XX:+UseZGC -XX:ObjectAlignmentInBytes=16"),
        (lambda: [tools.jdk(17)], "-XX:MaxRAM=200g -Xms64m -XX:-UseCompressedClassPointers"),
        (lambda: [tools.graal23_java()], "-XX:-UseCompressedOops"),
    ],
)
def test_sizes_are_those_that_the_vm_counts(tmp_path, java, flags):
    (tmp_path / "Shapes.java").write_text(PROGRAM)
    javac(tools.jdk(17), tmp_path, ["Shapes.java"])
    apart = ["-XX:CompileCommand=dontinline,Shapes::*", "-cp", "classes", "Shapes"]
    done = irlsp(tmp_path, "run", "--no-profile", "--only", "Shapes.*", "--", *java(), *flags.split(), *apart)
    counted = {f"Shapes.{name}(int)": int(n) for name, n in re.findall(r"counted (\w+) (\d+)", done.stdout)}
    sized = [each for each in findings(tmp_path) if each["function"] in counted]
    assert len(counted) == 5
    assert {each["function"]: each["bytes_per_call"] for each in sized} == counted
    assert not any("assume" in note for each in sized for note in each["notes"])
