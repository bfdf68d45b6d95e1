"""The advice on an object follows from what the source and the sampled callers do with it."""

import pytest

from irlsp.ir.frames import HostFrame, Method
from tests.findings.check import analysis_of
from tests.findings.sampled import made, recording

PATH = """\
package app;
class Path {
    final int[] steps;
    Path(int[] steps) { this.steps = steps; }
    Path longer(int n) {
        int[] more = new int[n];
        return new Path(more);
    }
    Path under() { return new Path(this); }
    int size() { return steps.length; }
    static int measure(Path path) { return path.size(); }
    static void remember(Path path) { last = path; }
    String text() { return "/" + steps.length; }
    Path withRoot() { return new Path(null); }
    List<Path> parts() {
        List<Path> found = new ArrayList<>();
        found.add(this);
        return found;
    }
}
"""
DESCRIPTORS = {"measure": "(Lapp/Path;)I", "remember": "(Lapp/Path;)V", "longer": "(I)Lapp/Path;"}


def frame(name, text):
    line = PATH.count("\n", 0, PATH.index(text)) + 1
    return HostFrame(Method("app.Path", name, DESCRIPTORS.get(name, "()V")), 0, "Path.java", line)


ARRAY = "int[]", frame("longer", "new int")
NEW_PATH = "app.Path", frame("longer", "new Path(more)")
CHAINED = "app.Path", frame("under", "new Path(this)")
TEXT = "java.lang.String", frame("text", '"/"')
ROOTED = "app.Path", frame("withRoot", "new Path(null)")
PARTS = "java.util.ArrayList", frame("parts", "new ArrayList")
OTHERS = [frame(name, f" {name}(") for name in ("size", "measure", "remember", "under")]


def advice_on(tmp_path, what, *bodies, folder="src", line_end="\n"):
    """Each body is a caller's, on one line, and has twice the samples of the next."""
    methods = "".join(f"  Object use{at}(Path p) {{ {body} }}\n" for at, body in enumerate(bodies))
    fields = "  java.util.List<Object> all;\n  Path mine;\n  volatile Path shared;\n"
    user = f"package app;\nclass User {{\n{methods}{fields}}}\n"
    callers = [HostFrame(Method("app.User", f"use{at}"), 0, "User.java", at + 3) for at in range(len(bodies))]
    samples = [made(what[0], 40 >> at, what[1], each, size=400) for at, each in enumerate(callers)]
    profile = recording(*samples, *(made("", 1, each, size=None) for each in OTHERS))
    files = {"src/app/Path.java": PATH, f"{folder}/app/User.java": user}
    files = {name: text.replace("\n", line_end) for name, text in files.items()}
    [finding] = analysis_of(tmp_path, files=files, profile=profile).findings
    return finding.advice


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize("what", [ARRAY, NEW_PATH])
def test_a_loop_that_replaces_its_variable_is_named(tmp_path, what, line_end):
    body = 'String é = "😀"; while (p.size() < 9) p = p.longer(2); return null;'
    advice = advice_on(tmp_path, what, body, line_end=line_end)
    assert advice.startswith("`User.use0` puts a new Path in `p` on each turn of a loop (User.java:3).")
    assert "in place" in advice


@pytest.mark.parametrize(
    ("what", "body", "keeper"),
    [
        (NEW_PATH, "all.add(p.longer(2));", "`User.use0` keeps it in `all`"),
        (ARRAY, "all.add(p.longer(2));", "keeps the Path that holds it in `all`"),
        (NEW_PATH, "Path q = p.longer(2); q.size(); Path.remember(q);", "`Path.remember` keeps it in `last`"),
        (NEW_PATH, "while (true) { p = p.longer(2); all.add(p); }", "keeps it in `all`"),
        (NEW_PATH, "root.compareAndSet(p, p.longer(2));", "keeps it in `root`"),
        (CHAINED, "while (true) p = p.under();", "keeps the Path that holds it in `p`"),
    ],
)
def test_the_keeper_of_what_is_kept_is_named(tmp_path, what, body, keeper):
    assert keeper in advice_on(tmp_path, what, body)


@pytest.mark.parametrize(
    ("body", "advice"),
    [
        ("root.compareAndSet(p, p.longer(2));", "each update needs a new one"),
        ("shared = p.longer(2);", "each update needs a new one"),
        ("mine = p.longer(2);", "update that one in place"),
        ("if (mine == null) mine = p.longer(2);", "only on demand"),
        ("Path q = mine; if (q == null) { q = p.longer(2); mine = q; }", "only on demand"),
        ("if (p == null) mine = p.longer(2);", "update that one in place"),
        ("Path q = p.longer(2); if (q.size() > 3) all.add(q);", "test before making it"),
        ("Path q = p.longer(2); if (q.size() > 3) Path.remember(q);", "test before making it"),
    ],
)
def test_the_advice_on_what_is_kept_goes_by_its_store(tmp_path, body, advice):
    assert advice in advice_on(tmp_path, NEW_PATH, body)


@pytest.mark.parametrize(
    "body",
    [
        "Path q = p.longer(2); mine = q; all.add(q);",
        "Path q = p.longer(2); if (q.size() > 3) rare.add(q); all.add(q);",
        "Path q = p.longer(2); if (q.size() > 3) all.add(q); else all.add(0, q);",
        "if (p.size() > 3) all.add(p.longer(2));",
        "Path q = p.longer(2); if (q != null) all.add(q);",
        "all.push(p.longer(2));",
    ],
)
def test_the_collection_that_gets_all_of_them_is_the_keeper(tmp_path, body):
    advice = advice_on(tmp_path, NEW_PATH, body)
    assert "keeps it in `all`" in advice and advice.endswith("must have them all.")


def test_what_a_holder_of_one_value_gets_is_not_to_be_changed(tmp_path):
    assert advice_on(tmp_path, NEW_PATH, "current.set(p.longer(2));").endswith("(User.java:3).")


@pytest.mark.parametrize(
    ("body", "is_temporary"),
    [
        ("all.addAll(p.parts());", True),
        ("for (Path q : p.parts()) q.size();", True),
        ("all = p.parts();", False),
    ],
)
def test_a_list_that_its_caller_only_reads_is_not_called_needed(tmp_path, body, is_temporary):
    assert ("or a Consumer" in advice_on(tmp_path, PARTS, body)) is is_temporary


def test_what_a_with_method_returns_is_not_to_be_reset(tmp_path):
    assert "take several steps in one" in advice_on(tmp_path, ROOTED, "p.withRoot().size();")


def test_a_chain_that_a_loop_builds_can_be_a_stack(tmp_path):
    assert "linked list" in advice_on(tmp_path, CHAINED, "while (true) p = p.under();")


@pytest.mark.parametrize(
    "body",
    [
        "Other.take(p.longer(2));",
        "Path q = p.longer(2); Runnable later = () -> q.size();",
        "Path q = p.longer(2); Runnable later = q::size;",
        "while (true) { p = p.longer(2); Other.take(p); }",
        "return p.longer(2);",
        "Arrays.fill(paths, p.longer(2));",
        "Path q = p.longer(2); if (seen.get(q) == null) seen.put(q, 1);",
    ],
)
def test_what_can_not_be_followed_is_not_called_a_temporary(tmp_path, body):
    assert advice_on(tmp_path, NEW_PATH, body).startswith("It goes into the result of")


def test_the_caller_that_drops_most_of_them_is_named_with_its_share(tmp_path):
    advice = advice_on(tmp_path, NEW_PATH, "Path.measure(p.longer(2));", "all.add(p.longer(2));")
    assert advice.startswith("`User.use0` only uses it for `measure` (User.java:3, for 67% of these bytes).")


def test_a_test_stands_for_callers_that_may_do_anything(tmp_path):
    advice = advice_on(tmp_path, NEW_PATH, "p.longer(2).size();", folder="src/test/java")
    assert advice.startswith("It goes into the result of `Path.longer`. It is needed, unless")


def test_text_that_its_caller_only_appends_is_to_be_written_there(tmp_path):
    advice = advice_on(tmp_path, TEXT, "out.append(p.text());")
    assert advice.endswith("(User.java:3). Let `Path.text` write there itself.")


def test_an_array_that_a_caller_gets_is_filled_again_only_if_nothing_keeps_its_holder(tmp_path):
    assert advice_on(tmp_path, ARRAY, "p.longer(2).size();") == (
        "`User.use0` only uses the Path that holds it for `size` (User.java:3). "
        "If nothing keeps that Path, a variant of `Path.longer` can fill one that is passed in."
    )
