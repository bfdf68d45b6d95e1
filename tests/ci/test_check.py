import shutil

import pytest

from irlsp.cli.workspace import load
from irlsp.compilers import open_dump
from irlsp.results.expectations import check
from tests.ci.projects import CASES, edit, expect
from tests.command import irlsp, irlsp_json
from tests.files import example
from tests.paths import DATA, EXAMPLES

GRAAL = EXAMPLES / "java" / "graal_dumps"
CALLEES = DATA / "java" / "callees"
C2 = DATA / "java" / "c2-26"
LOG = DATA / "java" / "log-17"


def verdicts(root, *dumps, file=CASES):
    workspace = load(dumps, root)
    return check(workspace.results, open_dump, [root / file])


# A log's boxes are only known with the classes of the JDK that wrote it.
@pytest.mark.parametrize(
    "dumps", [GRAAL, C2, pytest.param(LOG, marks=pytest.mark.live)], ids=lambda path: path.name
)
def test_rules_are_judged_alike_on_every_compiler(java, dumps):
    shutil.copytree(DATA / "java" / "classes", java / "classes")
    cases = {
        "escapes": ("no boxing, allocation", "fails"),
        "staysLocal": ("no allocation, boxing, lock", "holds"),
        "boxes": ("no boxing", "fails"),
        "boxRemoved": ("no boxing", "holds"),
        "megamorphic": ("no indirect-call", "fails"),
        "monomorphic": ("no indirect-call", "holds"),
        "throwsNever": ("at most 0 bytes per call", "holds"),
    }
    for method, (expectation, _) in cases.items():
        expect(java, method, expectation)
    assert [each.status for each in verdicts(java, dumps)] == [status for _, status in cases.values()]


@pytest.mark.parametrize(
    ("dumps", "method", "expectation", "status", "said"),
    [
        (GRAAL, "escapes", "at most 24 bytes per call", "holds", "24 bytes"),
        (GRAAL, "escapes", "at most 23 bytes per call", "fails", "24 bytes"),
        (GRAAL, "escapesSometimes", "at most 3 bytes", "holds", "3 bytes"),
        (GRAAL, "escapes", "1 CommitAllocation node", "holds", "1 such node"),
        (GRAAL, "escapes", "at least 2 commitallocationnode nodes", "fails", "1 such node"),
        (GRAAL, "escapes", "no CommitAllocation nodes in loops", "holds", "0 such"),
        (GRAAL, "allocatesInLoop", "no CommitAllocation nodes in loops", "fails", "such node"),
        (GRAAL, "staysLocal", 'no NewInstance nodes at "after parsing"', "fails", "After parsing"),
        (GRAAL, "staysLocal", "no NewInstance nodes", "holds", "0 such"),
        (GRAAL, "boxes", "1 AllocatingBox node with input Add", "holds", "1 such"),
        (GRAAL, "boxes", "1 AllocatingBox node with input Mul", "fails", "0 such"),
        (GRAAL, "boxes", "1 Add node with output AllocatingBox", "holds", "1 such"),
        (GRAAL, "boxes", "no Box nodes", "holds", "called `Box`, but it has BoxNode$AllocatingBoxNode"),
        (GRAAL, "escapes", "no ComitAllocation nodes", "holds", "but it has CommitAllocationNode"),
        (GRAAL, "megamorphic", "no Invoke* nodes", "fails", "1 such"),
        (GRAAL, "boxes", 'no Add nodes at "Tea Time"', "unjudged", 'no phase "Tea Time"'),
        (CALLEES, "monomorphic", 'no Invoke* nodes at "After GraphBuilder"', "fails", "After phase"),
        (C2, "escapes", "1 Allocate node", "holds", "1 such"),
        (C2, "allocatesInLoop", "no AllocateArray nodes in loops", "fails", "such node"),
        (LOG, "escapes", "no Allocate nodes", "unjudged", "has no graph"),
        (GRAAL, "escapes", "no alloc", "malformed", "no rule `alloc`"),
    ],
)
def test_verdict(java, dumps, method, expectation, status, said):
    expect(java, method, expectation)
    (verdict,) = verdicts(java, dumps)
    assert (verdict.status, verdict.expectation) == (status, f"expect {expectation}")
    assert said in verdict.message


@pytest.mark.parametrize(
    ("above", "bound"),
    [
        ("// irlsp: expect no lock\n", True),
        ("/* irlsp: expect no lock */ ", True),
        ("/** Doc.\n * irlsp: expect no lock\n */\n", True),
        ('// irlsp: expect no lock\n// More.\n@SuppressWarnings("all")\n', True),
        ('@SuppressWarnings("all") // irlsp: expect no lock\n', True),
        ("// irlsp: expect no lock\n\n", False),
        ("// irlsp: expect no lock\n@Deprecated static int neverRun() { return 1; }\n", False),
        ("static int neverRun() { return 1; } // irlsp: expect no lock\n", False),
    ],
)
def test_which_function_a_comment_speaks_of(java, above, bound):
    workspace, file = load([GRAAL], java), java / CASES
    sources, head = workspace.sources, "static int staysLocal"
    sources.edit(file, sources.text(file).content.replace(head, above + head))
    (verdict,) = check(workspace.results, open_dump, [file])
    assert verdict.function == ("demo.Cases.staysLocal(int)" if bound else None)
    assert verdict.status == ("holds" if bound else "unjudged")


def test_a_source_with_a_bom_and_crlf_is_judged_the_same(java):
    expect(java, "escapes", "no allocation")
    clean = verdicts(java, GRAAL)
    (java / CASES).write_bytes(b"\xef\xbb\xbf" + (java / CASES).read_bytes().replace(b"\n", b"\r\n"))
    assert verdicts(java, GRAAL) == clean


def test_ignored_findings_pass_the_rule_but_not_the_bytes(java):
    expect(java, "boxes", "no boxing // irlsp: expect at most 0 bytes")
    edit(java / CASES, "i + 1000L;", "i + 1000L; // irlsp: ignore boxing")
    assert [each.status for each in verdicts(java, GRAAL)] == ["holds", "fails"]


@pytest.mark.parametrize("expectation", ["no allocation", "at most 0 bytes"])
def test_a_log_without_its_class_files_passes_nothing(java, expectation):
    expect(java, "staysLocal", expectation)
    (verdict,) = verdicts(java, shutil.copytree(LOG, java / "log"))
    assert verdict.status == "unjudged"
    assert "class files" in verdict.message


def test_a_rule_that_is_off_passes_nothing(java):
    expect(java, "boxes", "no boxing")
    (java / "irlsp.toml").write_text('severity = { boxing = "off" }')
    assert verdicts(java, GRAAL)[0].status == "unjudged"


def test_a_dump_of_other_code_is_not_judged(java):
    expect(java, "boxes", "no boxing")
    edit(java / CASES, "Long boxed = i + 1000L;\n        sink = boxed;", "i++;\n        i++;")
    (verdict,) = verdicts(java, GRAAL)
    assert verdict.status == "unjudged"
    assert "recompile, and run the program again" in verdict.message


def test_a_guest_function_passes_only_in_its_last_tier(tmp_path):
    root = example("python", tmp_path)
    edit(root / "src/shapes.py", "\n\ndef stays_local", "\n# irlsp: expect no allocation\ndef stays_local")
    assert verdicts(root, root / "graal_dumps", file="src/shapes.py")[0].status == "holds"
    (verdict,) = verdicts(root, *(root / "graal_dumps").glob("*-5769*"), file="src/shapes.py")
    assert verdict.status == "unjudged"
    assert "only by the first tier" in verdict.message


def test_javascript(tmp_path):
    root = example("javascript", tmp_path)
    file = root / "src/particles.js"
    edit(file, "}\n\nfunction clean", "}\n// irlsp: expect no allocation\nfunction clean")
    edit(file, "}\n\nfunction dispatch", "}\n// irlsp: expect no indirect-call\nfunction dispatch")
    found = verdicts(root, file="src/particles.js")
    assert [(each.function, each.status) for each in found] == [("dispatch", "fails"), ("clean", "holds")]


def test_an_editor_that_asks_again_decodes_nothing(java):
    expect(java, "escapes", "no CommitAllocation nodes")
    workspace, opened = load([GRAAL], java), []

    def graphs(path):
        opened.append(path)
        return open_dump(path)

    for _ in range(2):
        (verdict,) = check(workspace.results, graphs, [java / CASES])
    assert (verdict.status, len(opened)) == ("fails", 1)


def test_exit_statuses_and_what_a_failure_prints(java):
    nothing = irlsp(java, "check")
    assert (nothing.returncode, "nothing to check" in nothing.stderr) == (2, True)
    expect(java, "staysLocal", "no allocation")
    assert irlsp(java, "check").returncode == 0

    expect(java, "escapes", "no allocation")
    failed = irlsp(java, "check")
    assert failed.returncode == 1
    for part in (
        f"{CASES}:11:36: failed",
        f"{CASES}:12:19",
        "CommitAllocationNode",
        "Point p = new Point(i, i + 1);",
    ):
        assert part in failed.stdout

    expect(java, "locks", "nothing")
    status, report = irlsp_json(java, "check")
    assert status == 2
    found = [(each["status"], each["path"], each["line"]) for each in report["expectations"]]
    assert found == [("fails", CASES, 11), ("holds", CASES, 17), ("malformed", CASES, 75)]
    assert report["expectations"][0]["culprits"][0]["line"] == 12


def test_a_file_of_which_nothing_was_compiled_does_not_pass(java):
    (java / "cold.rb").write_text("# irlsp: expect no allocation\ndef cold\nend\n")
    status, report = irlsp_json(java, "check")
    assert (status, report["expectations"][0]["status"]) == (2, "unjudged")


def test_a_wrong_setting_is_named_though_no_dump_can_be_read(tmp_path):
    (tmp_path / "irlsp.toml").write_text('dumpPaths = ["gone"]\nhot_threshold = 1')
    done = irlsp(tmp_path, "check")
    assert done.returncode == 2
    assert "hot_threshold" in done.stderr and "gone" in done.stderr


@pytest.mark.parametrize(
    "slip",
    [
        "irlsp: Expect",
        "IRLSP: expect",
        "irlsp expect",
        "irlsp : expect",
        "irlsp: exepct",
        "irlsp\uff1aexpect",
    ],
)
def test_a_mistyped_marker_is_malformed(java, slip):
    edit(java / CASES, "int escapes(int i) {", f"int escapes(int i) {{ // {slip} no allocation")
    edit(
        java / CASES,
        "int staysLocal(int i) {",
        "int staysLocal(int i) { // irlsp exits 2, as irlsp expects no arguments here",
    )
    assert [each.status for each in verdicts(java, GRAAL)] == ["malformed"]


def test_a_rule_that_holds_names_what_cold_paths_allocate(java):
    (java / "irlsp.toml").write_text("hotThreshold = 0.5\n")
    expect(java, "escapesSometimes", "no allocation")
    (verdict,) = verdicts(java, GRAAL)
    assert (verdict.status, verdict.message.partition(", ")[2]) == (
        "holds",
        "though its cold paths allocate 3 bytes per call.",
    )


def test_nodes_finds_the_phase_that_an_expectation_does(java):
    _, listed = irlsp_json(java, "list", CALLEES)
    callees = {phase["callee"] for phase in listed["compilations"][0]["phases"]}
    assert callees >= {None, "demo.geo.Shape$Square.area()"}
    done = irlsp(java, "nodes", CALLEES, "--phase", "After GraphBuilder", "--class", "Invoke*", "--count")
    assert done.stdout.split()[2] == "1"


@pytest.mark.parametrize(("rule", "status"), [("compilation-failed", "fails"), ("allocation", "unjudged")])
def test_a_function_that_failed_before_any_dump_says_so(tmp_path, rule, status):
    program = shutil.copy(DATA / "tiny/stuck.tiny", tmp_path)
    edit(tmp_path / program, "(def recurses", f"; irlsp: expect no {rule}\n(def recurses")
    (verdict,) = verdicts(tmp_path, DATA / "tiny/dumps/stuck", file=program)
    assert (verdict.status, "failed to compile" in verdict.message) == (status, True)
