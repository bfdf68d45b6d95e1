"""What C2 and Graal must agree on, in one run of each. `scripts/make_dumps.py` builds the Kotlin classes."""

import re
import shutil
import subprocess

import pytest

from tests import tools
from tests.command import findings, irlsp
from tests.paths import DATA
from tests.programs import javac

pytestmark = pytest.mark.live

KOTLIN = DATA / "kotlin" / "marked"
MARKED = (KOTLIN / "Marked.kt").read_text(encoding="utf-8").split("\n")
MARKS = {number: re.findall("«(.*?)»", line) for number, line in enumerate(MARKED, 1) if "«" in line}
COMMANDS = ("quiet", "dontinline,marked.*::test*", "dontinline,marked.*::keep*", "exclude,marked.*::main")
JAVA = """package marked;
import java.util.*;

public class Main {
    static final List<String> ARRAY = new ArrayList<>(List.of("a")), LINKED = new LinkedList<>(ARRAY);
    static Long counter = 1000L;
    static Object sink;

    static void testCounter() { counter++; }
    @SuppressWarnings("removal") static void testNew(int i) { sink = new Long(i); }
    static void testEither(List<String> all) { sink = all.iterator(); }

    public static void main(String[] arguments) {
        for (int i = 0; i < 40_000; i++) {
            testCounter(); testNew(i); testEither(i % 2 == 0 ? ARRAY : LINKED);
        }
        MarkedKt.main();
    }
}
"""


def arguments(folder, main):
    """Copies the Kotlin program there."""
    for pattern, place in (("*.kt", folder), ("*.class", folder / "classes" / "marked")):
        place.mkdir(parents=True, exist_ok=True)
        for file in KOTLIN.glob(pattern):
            shutil.copy(file, place)
    library = [each for each in tools.maven_jars(tools.KOTLIN) if each.name.startswith("kotlin-stdlib")]
    flags = ["-Xbatch", *(f"-XX:CompileCommand={each}" for each in COMMANDS)]
    return [*flags, "-cp", tools.search_path(["classes", *library]), main]


def of_the_cases(folder):
    rules = ("allocation", "boxing", "lock")
    return [each for each in findings(folder) if each["rule"] in rules and ".test" in each["function"]]


@pytest.fixture(scope="module", params=[lambda: tools.jdk(17), tools.graal23_java], ids=["c2", "graal"])
def found(request, tmp_path_factory):
    folder, java = tmp_path_factory.mktemp("both"), request.param()
    rest = arguments(folder, "marked.Main")
    (folder / "Main.java").write_text(JAVA)
    javac(java, folder, ["Main.java"], ["classes"])
    assert irlsp(folder, "run", "--", java, *rest).returncode == 0
    return of_the_cases(folder)


def said(found, function):
    return [each["message"].partition(" (")[0] for each in found if f"Main.{function}(" in each["function"]]


def marked_lines(found):
    """Each finding in the Kotlin program must be on one of its line's marks."""
    shown = [
        (each["line"], MARKED[each["line"] - 1][each["column"] - 1 : each["end_column"] - 1])
        for each in found
        if each["path"] == "Marked.kt"
    ]
    assert [(line, text) for line, text in shown if text not in MARKS.get(line, ())] == []
    return {line for line, _ in shown}


def test_a_box_is_a_box_however_it_is_made(found):
    assert said(found, "testCounter") == ["`counter++` boxes a long on every call"]
    assert said(found, "testNew") == ["`new Long(i)` boxes a long on every call"]


def test_one_of_two_iterators_is_always_made(found):
    types = "an ArrayList.Itr", "a LinkedList.ListItr"
    assert said(found, "testEither") in (
        [f"`all.iterator()` allocates {' or '.join(each)} on every call"] for each in (types, types[::-1])
    )


def test_kotlin_is_on_its_expression(found):
    # Only samples may show what a library's `split` makes.
    assert marked_lines(found) >= {line for line in MARKS if "split" not in MARKED[line - 1]}


def test_graals_dumps_made_by_hand_take_inline_functions_from_the_workspaces_classes(tmp_path):
    options = ["Dump=:1", "TrackNodeSourcePosition=true", "MethodFilter=MarkedKt.testInlineTwo"]
    flags = [f"-Dgraal.{each}" for each in (*options, "DumpPath=graal_dumps")]
    command = [tools.graal23_java(), *flags, *arguments(tmp_path, "marked.MarkedKt")]
    subprocess.run(command, cwd=tmp_path, check=True)
    assert [MARKS[line] for line in sorted(marked_lines(of_the_cases(tmp_path)))] == [
        ["wrapped(i)"],
        ["wrapped(i + 1)"],
    ]
