"""`irlsp explain`, as a user runs it."""

import gc
import gzip
import json

import pytest

from irlsp.cli import main
from tests import programs, tools
from tests.command import irlsp, irlsp_json
from tests.files import dump_of, example, java_dump, put
from tests.server.workspaces import CASES


@pytest.fixture(scope="module")
def java(tmp_path_factory):
    return example("java", tmp_path_factory.mktemp("java"))


@pytest.fixture
def run(capsys):
    def explain(root, *arguments):
        status = main(["explain", *map(str, arguments), "--root", str(root)])
        gc.enable()
        printed = capsys.readouterr()
        return status, printed.out + printed.err

    return explain


def test_json_has_the_steps(java):
    status, timeline = irlsp_json(java, "explain", f"{CASES}:18:19")
    removal = next(step for step in timeline["steps"] if step["change"] == "removed")
    assert (status, timeline["version"], removal["nodes"]) == (0, 1, [3])
    assert "between “After parsing” and" in removal["text"]
    assert all(step["phase"] and step["text"] for step in timeline["steps"])


@pytest.mark.parametrize("what", ["escapesFromCallee", "Cases.java:31"])
def test_a_function_lists_what_was_removed_beside_what_was_kept(run, java, what):
    (function,) = json.loads(run(java, what, "--format", "json")[1])["functions"]
    assert [(each["kind"], each["line"]) for each in function["removed"]] == [
        ("allocation", 32),
        ("call", 33),
    ]
    assert [(each["kind"], each["file"]) for each in function["kept"]] == [
        ("allocation", "src/demo/geo/Point.java")
    ]


def test_a_file_lists_each_function_and_what_is_silenced_too(run, tmp_path):
    root = example("java", tmp_path)
    text = (root / CASES).read_text(encoding="utf-8")
    put(root / CASES, text.replace("1000L;", "1000L; // irlsp: ignore").encode())
    printed = run(root, CASES)[1]
    assert "kept     50:22  `i + 1000L` boxes" in printed
    assert "removed  56:25" in printed


@pytest.mark.parametrize(
    ("what", "message"),
    [
        ("Cases.java:3", "No dump has a compiled function"),
        ("Cases.java:70", "never ran"),
        ("Cases.java:0", "count from 1"),
        ("Cases.java:999", "has no line 999"),
        ("gone/Cases.java:1", "no such file"),
        ("nothing", "no function matches"),
    ],
)
def test_what_cannot_be_explained_says_why(run, java, what, message):
    status, printed = run(java, what)
    assert status == 2
    assert message in printed


def test_a_dump_that_is_cut_tells_the_phases_that_it_has(run, tmp_path):
    root = example("java", tmp_path, dumps=False)
    dump = put(root / dump_of("escapes").name, gzip.compress(java_dump("escapes")[:-2000]))
    status, printed = run(root, "Cases.java:12", dump)
    assert status == 0
    assert "After mid tier" in printed
    assert "ends early" in printed
    assert "After low tier" not in printed


LOOP = """
public class Loop {
    static int sum(int[] values, Loop scale) {
        int total = 0;
        for (int i = 0; i < values.length; i++) {
            total += values[i & 7] * scale.factor;
        }
        return total;
    }

    int factor = 3;

    public static void main(String[] arguments) throws Exception {
        var local = Class.forName("demo.Cases").getDeclaredMethod("staysLocal", int.class);
        local.setAccessible(true);
        for (int i = 0; i < 30000; i++) {
            sum(new int[40], new Loop());
            local.invoke(null, i);
        }
    }
}
"""


@pytest.mark.live
def test_with_all_phases_graal_names_the_one_that_removes_an_allocation(tmp_path):
    put(tmp_path / "src" / "Loop.java", LOOP.encode())
    *options, _ = programs.java_example(tmp_path)
    # What is not named here would not be inlined.
    methods = (
        "demo.Cases::staysLocal",
        "Loop::sum",
        "demo.geo.Point::*",
        "java.lang.Record::*",
        "java.lang.Object::*",
    )
    only = [f"-XX:CompileCommand=compileonly,{each}" for each in methods]
    command = [tools.graal23_java(), *options, *only, "Loop"]
    irlsp(
        tmp_path,
        "run",
        "--phases",
        "all",
        "--no-profile",
        "--only",
        "Cases.staysLocal,Loop.sum",
        "--",
        *command,
        check=True,
    )

    _, timeline = irlsp_json(tmp_path, "explain", f"{CASES}:18:19")
    assert [(step["phase"], step["change"]) for step in timeline["steps"]][1:] == [
        ("InliningPhase", "changed"),
        ("FinalPartialEscapePhase", "removed"),
    ]
    assert timeline["only"] is None

    _, timeline = irlsp_json(tmp_path, "explain", "Loop.java:6")
    assert any(step["change"] == "moved" and "outside any loop" in step["text"] for step in timeline["steps"])
    assert any("imul" in row for row in timeline["steps"][-1]["code"])
