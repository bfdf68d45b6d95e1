"""Neither an expectation nor a lens vouches for other code than what was compiled."""

import os
import time

import pytest

from irlsp.cli.workspace import load
from irlsp.compilers import open_dump
from irlsp.ir.frames import HostFrame, Method
from irlsp.ir.method_sizes import Limits, Size
from irlsp.results.current import Results
from irlsp.results.expectations import check
from tests import tools
from tests.ci.projects import CASES, expect
from tests.command import irlsp
from tests.files import example
from tests.findings.check import analysis_of, compiled, guest
from tests.launch.test_keeping import keep, root, set_age  # noqa: F401 (a fixture)
from tests.paths import DATA, EXAMPLES

EXPECT = "// irlsp: expect no allocation"
BYTECODE = "at most 9 bytes of bytecode"
POINT = "src/demo/geo/Point.java"


def seen(results, file):
    """The file's one verdict, and the lens of its function."""
    (verdict,) = check(results, open_dump, [file])
    lenses = (each.summary for each in results.functions_in(file) if each.name == verdict.function)
    return verdict, next(lenses, None)


def typed(results, file, old, new):
    sources = results.sources
    text = sources.text(file).content
    assert text.count(old) == 1
    sources.edit(file, text.replace(old, new))
    return Results(results.newest, sources, results.settings)


@pytest.mark.parametrize(
    ("file", "line", "method", "bound"),
    [
        (
            "M.java",
            "static Op adder(int n) { keep(new int[9]); return x -> x + n; }",
            "lambda$adder$0",
            False,
        ),
        ("M.java", 'M(@A("a") int n) throws E { op = x -> x; }', "lambda$new$0", False),
        ("M.java", "void cold(Map<A, B> m) { } void hot() { }", "hot", False),
        ("M.java", "void hot() { } void cold() { }", "hot", True),
        ("M.java", '@A("f() { ->") /* g() { */ void hot() { }', "hot", True),
        ("M.java", "static final Op function = x -> x + 1;", "lambda$static$0", True),
        ("M.java", "{ if (on()) { op = x -> x; } }", "lambda$new$0", True),
        ("M.java", "Op op = new Op() { public void run() { } };", "$1.run", True),
        ("M.java", 'enum E { PLUS("+", 1) { void run() { } } }', "$E$1.run", True),
        ("M.kt", "fun adder(n: Int) = { x: Int -> x + n }", "adder$lambda$0", False),
        ("M.kt", "fun adder(n: Int) = { x: Int -> x + n }", "$adder$1.invoke", False),
        ("M.kt", "fun adder(n: Int) = { x: Int -> x + n }", "adder", True),
        ("M.kt", "val op = times(3) { x: Int -> x }", "op$lambda$0", True),
        ("M.scala", "def adder(n: Int) = (x: Int) => x + n", "$anonfun$adder$1", False),
    ],
)
def test_a_comment_speaks_of_the_first_function_on_its_line(tmp_path, file, line, method, bound):
    inner, _, name = method.rpartition(".")
    frame = HostFrame(Method(f"M{inner}", name), 0, file, 3)
    files = {file: f"class M {{\n{EXPECT}\n{line}\n}}\n"}
    results, path = analysis_of(tmp_path, compiled(frame), files=files), tmp_path.resolve() / file
    assert seen(results, path)[0].status == ("holds" if bound else "unjudged")
    assert [each.summary for each in results.functions_in(path)] == ["clean" if bound else f"{name}: clean"]


@pytest.mark.parametrize(
    ("file", "line", "function", "bound"),
    [
        ("main.js", "function adder(n) { return (x) => x + n; }", "(x) => x + n", False),
        ("main.js", "const adder = (n) => (x) => x + n;", "(x) => x + n", False),
        ("main.js", "const adder = (n) => (x) => x + n;", "(n) => (x) => x + n", True),
        ("main.js", "rows.forEach(function (x) { use(x); });", "function (x) { use(x); }", True),
        ("main.js", "class A { static get(x) { return x; } }", "get(x) { return x; }", True),
    ],
)
def test_the_same_in_a_guest_program(tmp_path, file, line, function, bound):
    text = f"{EXPECT}\n{line}\n"
    results = analysis_of(tmp_path, compiled(guest(function, text, whole_function=True)), files={file: text})
    assert seen(results, tmp_path.resolve() / file)[0].status == ("holds" if bound else "unjudged")


@pytest.mark.parametrize("dumps", [EXAMPLES / "java/graal_dumps", DATA / "java/c2-26", None])
def test_an_edit_to_an_inlined_method_outdates_its_caller(root, dumps):  # noqa: F811
    expect(root, "staysLocal", "no allocation")
    if dumps is None:
        set_age(root / CASES, 200)
        keep(root)
    results = load([dumps] if dumps else [], root).results
    assert root / CASES in results.referring_to([root / POINT])

    def after(old, new):
        now = typed(results, root / POINT, old, new)
        verdict, lens = seen(now, root / CASES)
        typed(now, root / POINT, new, old)
        return verdict.status, lens, verdict.message

    assert after("int y) {", "int y) {\n  // Immutable.")[:2] == ("holds", "clean")
    assert after("demo.geo;", "demo.geo; import a.B;")[:2] == ("holds", "clean")
    status, lens, message = after("int y) {", "int y) {\n    public Point { keep(new int[x]); }")
    assert (status, lens) == ("unjudged", "inlines code that was edited since")
    assert "inlines Point." in message


@pytest.mark.parametrize(
    ("expectation", "old", "status"),
    [("no lock", "help() {", "unjudged"), ("no lock", "other() {", "holds"), (BYTECODE, "help() {", "holds")],
)
def test_only_what_is_inlined_counts(tmp_path, expectation, old, status):
    text = f"class M {{\n// irlsp: expect {expectation}\nvoid hot() {{ help(); other(); }}\n"
    text += "void help() { }\nvoid other() { }\n}\n"
    hot, inlined = HostFrame(Method("M", "hot"), 0, "M.java", 3), (HostFrame(Method("M", "help")),)
    size = Size(9, Limits())
    results = analysis_of(tmp_path, compiled(hot, inlined=inlined, size=size), files={"M.java": text})
    file = tmp_path.resolve() / "M.java"
    assert seen(typed(results, file, old, f"{old} keep(new int[9]);"), file)[0].status == status


def test_check_names_an_edit_outside_any_function(root):  # noqa: F811
    expect(root, "staysLocal", "no allocation")
    keep(root)
    assert "What held" not in irlsp(root, "check").stdout
    (root / CASES).write_text(
        (root / CASES).read_text("utf-8").replace("Point(0, 0)", "Point(0, 1)"), "utf-8"
    )
    assert (
        f"What held is the code that ran, and you have edited {CASES} since." in irlsp(root, "check").stdout
    )


def test_a_lambda_that_cant_be_told_from_another_goes_by_its_file(tmp_path):
    text = f"class M {{\n{EXPECT}\nvoid hot() {{ a.run(); }}\n"
    text += "void set() { a = () -> f(); b = () -> g(); }\n}\n"
    hot = HostFrame(Method("M", "hot"), 0, "M.java", 3)
    inlined = (HostFrame(Method("M", "lambda$set$0")),)
    results = analysis_of(tmp_path, compiled(hot, inlined=inlined), files={"M.java": text})
    file = tmp_path.resolve() / "M.java"
    assert seen(typed(results, file, "void set", "/* Twice. */ void set"), file)[0].status == "holds"
    assert "inlines code from M.java" in seen(typed(results, file, "f()", "new F()"), file)[0].message


@pytest.mark.parametrize(
    ("new", "status"),
    [
        ("self.y = [y]\n", "unjudged"),
        ("self.y = y\n\n        # More.\n        last[0] = self\n", "unjudged"),
        ("self.y = y\n\n    def other(self):\n        pass\n", "holds"),
    ],
)
def test_an_edit_to_an_inlined_python_function(tmp_path, new, status):
    file = example("python", tmp_path).resolve() / "src/shapes.py"
    results = load([], file.parents[1]).results
    results = typed(results, file, "\n\ndef stays_local", "\n# irlsp: expect no allocation\ndef stays_local")
    assert seen(typed(results, file, "self.y = y\n", new), file)[0].status == status


def test_check_names_an_edit_to_a_file_that_no_compiled_code_is_from(root):  # noqa: F811
    expect(root, "staysLocal", "no allocation")
    (constants := root / "src/demo/Limits.java").write_text("class Limits { static final int MOST = 1; }")
    set_age(constants, 60)
    keep(root)
    assert "What held" not in irlsp(root, "check").stdout
    os.utime(constants, (time.time() + 60,) * 2)
    assert "src/demo/Limits.java changed on disk since" in irlsp(root, "check").stdout


@pytest.mark.live
def test_check_and_diff_say_that_the_newest_run_failed(root):  # noqa: F811
    expect(root, "staysLocal", "no allocation")
    keep(root)
    (root / "old.json").write_text(irlsp(root, "report", "--format", "json").stdout, "utf-8")
    irlsp(root, "run", "--", tools.jdk(17), "Mian")
    for command in (["check"], ["diff", "old.json", ".irlsp/dumps"]):
        assert "`java Mian` failed with status 1, so" in irlsp(root, *command).stdout
