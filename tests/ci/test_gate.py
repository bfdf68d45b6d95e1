"""`diff` on a large program, whose runs differ even where its code does not."""

import json

import pytest
from msgspec import UNSET, to_builtins
from msgspec.structs import replace

from irlsp.results.current import Results
from irlsp.results.diff.baseline import as_run, line_digests
from irlsp.results.diff.changes import compare
from irlsp.results.diff.side import AsRun, BenchmarkTotal, Reported, ReportedFunction, RunSummary, Side
from irlsp.results.diff.totals import caveats, totals
from irlsp.results.newest import Newest
from irlsp.settings import Settings
from irlsp.sources.workspace import Sources
from tests.command import irlsp, irlsp_json
from tests.findings.check import analysis_of, compiled, java, new_item

PATH = "src/Shop.java"
TEXT = """\
class Shop {
    int total() {
        var seen = new HashMap<>();
        return count(seen);
    }
    String label() {
        var text = new StringBuilder();
        return text.toString();
    }
    void last() {
    }
}
"""
PLANTED = TEXT.replace("return count", "sink = new int[2];\n        return count")
RUN = RunSummary(waited=True, samples=100_000, whole_bytes=10**9, command="c", small_program=False)


def finding(text, expression, function="total", **facts):
    """In the function whose first line is the last one above the expression."""
    lines = text.splitlines()
    line = next(at for at, each in enumerate(lines, 1) if expression in each)
    first = max(at for at, each in enumerate(lines[:line], 1) if each.endswith("() {"))
    usual = Reported(
        rule="allocation",
        severity="hint",
        small=True,
        compiled_severity="warning",
        message="allocates",
        function=f"Shop.{function}()",
        written_in=f"Shop.{function}",
        path=PATH,
        line=line,
        expression=expression,
        subject=expression.partition("(")[0],
        frequency=1.0,
        bytes_share=0.0005,
        cause_kind="passed-to-call",
        as_run=AsRun(line, expression, ((PATH, first, lines.index("    }", line) + 1),)),
    )
    return replace(usual, **facts)


def side(text, *findings, **run):
    functions = [
        ReportedFunction(f"Shop.{each.split()[1]}", PATH, True, line, optimized=True)
        for line, each in enumerate(text.splitlines(), 1)
        if each.endswith("() {")
    ]
    sources = {PATH: line_digests(PATH, text)}
    return Side(findings=list(findings), functions=functions, run=replace(RUN, **run), sources=sources)


def of_first_release(old):
    findings = [
        replace(
            each, severity=each.level, compiled_severity=UNSET, as_run=None, bytes_share=None, written_in=None
        )
        for each in old.findings
    ]
    return Side(findings=findings, functions=[replace(each, optimized=None) for each in old.functions])


def failing(old, new, **settings):
    return [
        each.finding.expression for each in compare(old, new, Settings(**settings)) if each.is_new_warning
    ]


BASELINES = pytest.mark.parametrize(
    "saved", [lambda each: each, of_first_release], ids=["today", "first release"]
)


@BASELINES
@pytest.mark.parametrize(
    "facts",
    [
        {},
        {"cause_kind": "stored-in-array", "in_callee": True},
        {"cause_kind": "stored-in-field", "frequency": 0.02},
        {"cause_kind": "stored-in-field", "function": "Shop.neverOptimized()"},
        {"cause_kind": "stored-in-field", "written_in": "Shop.neverInlined"},
        {"compiled_severity": None},
        {"rule": "indirect-call", "cause_kind": None},
    ],
    ids=str,
)
def test_what_the_compiler_or_the_samples_vary_does_not_fail(saved, facts):
    assert failing(saved(side(TEXT)), side(TEXT, finding(TEXT, "new HashMap<>()", **facts))) == []


@BASELINES
def test_an_edit_elsewhere_does_not_make_it_fail(saved):
    text = "// A comment.\n" + TEXT.replace("return text", "text.append(1);\n        return text")
    assert failing(saved(side(TEXT)), side(text, finding(text, "new HashMap<>()"))) == []


@BASELINES
def test_a_small_new_allocation_fails(saved):
    new = side(PLANTED, finding(PLANTED, "new int[2]", frequency=0.02))
    assert failing(saved(side(TEXT)), new) == ["new int[2]"]


@BASELINES
def test_an_unchanged_new_that_starts_to_escape_fails(saved):
    text = TEXT.replace("return count", "sink = seen; return count")
    new = side(text, finding(text, "new HashMap<>()", cause_kind="stored-in-field"))
    assert failing(saved(side(TEXT)), new) == ["new HashMap<>()"]


def test_a_new_allocation_that_only_samples_show_fails_unless_its_rule_is_lowered():
    new = side(PLANTED, finding(PLANTED, "new int[2]", compiled_severity=None))
    assert failing(side(TEXT), new) == ["new int[2]"]
    assert failing(side(TEXT), new, severity={"allocation": "information"}) == []


def test_a_twin_that_happens_to_be_missing_does_not_hide_a_new_one():
    text = TEXT.replace("return text", "sink = new HashMap<>(); // twin\n        return text")
    twin = replace(finding(text, "sink = new HashMap<>()", "label"), subject="new HashMap<>")
    twin = replace(
        twin, expression="new HashMap<>()", as_run=replace(twin.as_run, expression="new HashMap<>()")
    )
    assert failing(side(TEXT, finding(TEXT, "new HashMap<>()")), side(text, twin)) == ["new HashMap<>()"]


def test_a_large_share_fails_with_no_edit():
    large = finding(TEXT, "new HashMap<>()", severity="warning", bytes_share=0.2)
    assert failing(side(TEXT), side(TEXT, large)) == ["new HashMap<>()"]


@BASELINES
def test_code_is_followed_into_another_method(saved):
    text = TEXT.replace(
        "String label() {", "String label() {\n        return built();\n    }\n    String built() {"
    )
    old = side(TEXT, finding(TEXT, "new StringBuilder()", "label"))
    assert compare(saved(old), side(text, finding(text, "new StringBuilder()", "built")), Settings()) == []


@pytest.mark.parametrize(
    ("run", "expected"),
    [
        ({"whole_bytes": 8 * 10**8}, []),
        ({}, ["new int[2]"]),
        ({"whole_bytes": 8 * 10**8, "waited": False}, ["new int[2]"]),
    ],
    ids=["less", "as much", "less, but without waiting"],
)
def test_a_new_allocation_passes_where_the_whole_run_allocates_less(run, expected):
    assert failing(side(TEXT), side(PLANTED, finding(PLANTED, "new int[2]"), **run)) == expected


def test_a_run_that_only_did_less_work_excuses_nothing():
    steady = [
        replace(finding(TEXT, "new StringBuilder()", "label"), column=n, bytes_share=0.1) for n in range(6)
    ]
    moved = [replace(each, as_run=replace(each.as_run, line=each.line + 1)) for each in steady]
    new = side(PLANTED, *moved, finding(PLANTED, "new int[2]"), whole_bytes=8 * 10**8)
    assert failing(side(TEXT, *steady), new) == ["new int[2]"]


def test_a_smaller_allocation_in_the_place_of_a_larger_one_passes():
    text = TEXT.replace("new HashMap<>()", "new int[2]")
    old = side(TEXT, finding(TEXT, "new HashMap<>()", bytes_share=0.01))
    assert failing(old, side(text, finding(text, "new int[2]"))) == []
    assert failing(old, side(text, finding(text, "new int[2]", bytes_share=0.02))) == ["new int[2]"]


def test_a_finding_of_old_dumps_whose_code_is_gone_did_not_go_by_chance():
    old = replace(side(TEXT, finding(TEXT, "new HashMap<>()", stale=True)), sources={})
    assert [(each.direction, each.by_chance) for each in compare(old, side(TEXT), Settings())] == [
        ("went", False)
    ]


def saved(folder, old, new):
    for name, each in (("old.json", old), ("new.json", new)):
        (folder / name).write_text(json.dumps({"version": 1, **to_builtins(each)}))
    return folder, "diff", "old.json", "new.json"


def test_an_improvement_starts_with_the_total_and_fits_a_screen(tmp_path):
    gone = [finding(TEXT, "new HashMap<>()", column=n, bytes_share=n / 5000) for n in range(1, 41)]
    new = side(TEXT.replace("new HashMap<>()", "SEEN"), whole_bytes=84 * 10**7)
    done = irlsp(*saved(tmp_path, side(TEXT, *gone), new))
    lines = done.stdout.splitlines()
    assert (done.returncode, len(lines) < 40) == (0, True)
    assert lines[0].startswith("allocated: 1 GB -> 840 MB (-16.0%, better)")
    assert lines[3].startswith(f"{PATH}:3:40: went")
    assert lines[-2:] == ["30 smaller changes: irlsp diff --all", "0 came, 0 grew, 40 went: no new warning."]


def test_runs_of_two_commands_have_no_total_and_a_difference_in_waiting_is_named(tmp_path):
    _, report = irlsp_json(*saved(tmp_path, side(TEXT), side(TEXT, command="other", waited=False)))
    other_command, waiting = report["notices"]
    assert (report["totals"], "one command" in other_command) == ([], True)
    assert waiting.startswith("Only the old run waited for its compilations")


def test_benchmarks_are_compared_per_operation(tmp_path):
    old = (
        BenchmarkTotal("B.f", (10, 11), "ns/op", 48),
        BenchmarkTotal("B.g", (5, 7), "ops/s", 16, bytes_measured=True),
    )
    new = (
        BenchmarkTotal("B.f", (7, 8), "ns/op", 24),
        BenchmarkTotal("B.g", (6, 8), "ops/s", 32, bytes_measured=True),
    )
    done = irlsp(*saved(tmp_path, side(TEXT, benchmarks=old), side(TEXT, benchmarks=new)))
    assert done.stdout.splitlines()[:4] == [
        "B.f: 10.5 ns/op -> 7.5 ns/op (-28.6%, better), measured by JMH.",
        "B.f: 48 bytes/op -> 24 bytes/op (-50.0%, better), the compiler's estimate for the benchmark method.",
        "B.g: 6 ops/s -> 7 ops/s (+16.7%, no clear change), measured by JMH.",
        "B.g: 16 bytes/op -> 32 bytes/op (+100.0%, worse), measured by JMH.",
    ]


def program_in(path, text=TEXT, *, shown_in=None, also=None):
    """A small program's side, whose one file ran at `path`. `also` has other files that ran."""
    found = finding(text, "new HashMap<>()", path=shown_in or path, severity="warning")
    found = replace(found, as_run=replace(found.as_run, path=path))
    sources = {name: line_digests(name, each) for name, each in ({path: text} | (also or {})).items()}
    return replace(side(text, found, small_program=True), sources=sources)


@pytest.mark.parametrize("text", [TEXT, "import a.B;\n" + TEXT], ids=["same", "edited"])
@pytest.mark.parametrize("followed", [True, False], ids=["run", "saved report"])
def test_a_file_that_moved_to_another_folder_is_no_change(text, followed):
    moved = "src/main/java/Shop.java"
    old = program_in(PATH, shown_in=moved if followed else PATH)
    assert compare(old, program_in(moved, text), Settings()) == []


def test_a_file_that_moved_with_its_namesake_or_was_renamed_is_no_change():
    old = program_in("a/Shop.java", also={"b/Shop.java": "class Other {}"})
    new = program_in("src/a/Shop.java", also={"src/b/Shop.java": "class Other {}"})
    assert compare(old, new, Settings()) == []
    assert compare(program_in("shop.js"), program_in("store.js"), Settings()) == []


def test_new_work_in_a_file_that_moved_still_fails():
    moved = "src/main/java/Shop.java"
    new = program_in(moved, PLANTED)
    new = replace(new, findings=[*new.findings, finding(PLANTED, "new int[2]", path=moved)])
    assert failing(program_in(PATH, shown_in=moved), new) == ["new int[2]"]


def test_a_report_tells_where_a_moved_file_ran(tmp_path):
    ran = analysis_of(tmp_path, compiled(java("add"), new_item())).newest.runs[0].analysis
    (tmp_path / "src").rename(tmp_path / "lib")
    sources = Sources(tmp_path.resolve(), Settings())
    results = Results(Newest([ran], sources), sources, Settings())
    [now] = results.findings
    assert (now.place.name, as_run(results)[id(now)].path) == ("lib/app/Cart.java", "src/app/Cart.java")


def test_work_that_was_too_small_for_a_warning_fails_once_it_is_large():
    small = finding(TEXT, "new HashMap<>()", bytes_share=0.004)
    large = replace(small, severity="warning", small=False, bytes_share=0.3)
    assert failing(side(TEXT, small), side(TEXT, large)) == ["new HashMap<>()"]
    assert failing(side(TEXT, small), side(TEXT, replace(large, bytes_share=0.02))) == []
    assert failing(side(TEXT, replace(large, bytes_share=0.02)), side(TEXT, large)) == []
    # Its bytes are the same, and all else has gone.
    assert failing(side(TEXT, small), side(TEXT, large, whole_bytes=14 * 10**6, waited=False)) == []


def test_a_run_that_failed_early_is_no_improvement():
    old, new = replace(RUN, status=0), replace(RUN, status=1, whole_bytes=1000)
    assert totals(old, new) == []
    assert "statuses 0 and 1" in next(caveats(old, new))
    assert [each.verdict for each in totals(replace(old, status=1), new)] == ["better"]
