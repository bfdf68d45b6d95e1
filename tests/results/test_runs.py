"""Which run shows a function, and what is said of the others."""

import msgspec
import pytest

from irlsp.findings.analysis import analyse
from irlsp.ir.sites import Cause, Kind, Run, Summary, Why
from irlsp.results.current import Results
from irlsp.results.newest import Newest
from irlsp.runs.contents import runs_in
from irlsp.runs.files import Ties, together
from irlsp.runs.record import RunRecord
from irlsp.settings import Settings
from irlsp.sources.workspace import Sources
from tests.files import put, write
from tests.findings.check import (
    FILES,
    JAVA,
    LOOP,
    STEP,
    analysis_of,
    at,
    compiled,
    guest,
    java,
    new_item,
    new_vec,
    site,
)

ADD, BUY = java("add"), java("buy")
CART = "src/app/Cart.java"


def run(root, name, *compilations, command="shop", **fields):
    record = RunRecord(1, 0, 0, **{"command_key": command, "title": f"java {command}", "status": 0} | fields)
    put(root / name / "run.json", msgspec.json.encode(record))
    return Summary(str(root / name / "a.log"), compilations)


def results_of(root, *summaries):
    write(root, FILES)
    sources = Sources(root, Settings())
    analyses = [analyse(each, sources, Settings()) for each in runs_in(summaries)]
    return Results(Newest(analyses, sources), sources, Settings())


def edited(results, text):
    results.sources.edit(results.sources.folders.root / CART, text)
    return Results(results.newest, results.sources, results.settings)


@pytest.mark.parametrize(
    ("fields", "stays"),
    [
        ({}, False),
        ({"status": 130}, False),
        ({"command": "other"}, True),
        ({"status": 1}, True),
        ({"ended": False, "status": None}, True),
    ],
    ids=["again", "stopped by hand", "another command", "crashed", "still going"],
)
def test_a_run_of_the_same_command_takes_the_older_ones_warnings_away(tmp_path, fields, stays):
    older = run(tmp_path, "1", compiled(ADD, new_item()))
    results = results_of(tmp_path, older, run(tmp_path, "2", compiled(BUY), **fields))
    assert bool(results.findings) == stays
    assert (older.path in results.newest.quiet_files) == (not stays)
    assert {each.short_name for each in results.all_functions} == {"Cart.add", "Cart.buy"}


def test_a_finding_of_another_programs_run_names_that_run(tmp_path):
    runs = run(tmp_path, "1", compiled(ADD, new_item()), command="Tool"), run(tmp_path, "2", compiled(BUY))
    results = results_of(tmp_path, *runs)
    [finding] = results.findings
    assert finding.earlier_run.startswith("java Tool") and finding.earlier_run in finding.notes[-1]
    assert results.functions[-1].summary.endswith("from an earlier run")


def test_the_lens_compares_with_a_run_that_was_replaced(tmp_path):
    runs = run(tmp_path, "1", compiled(ADD, new_item())), run(tmp_path, "2", compiled(ADD))
    assert [each.summary for each in results_of(tmp_path, *runs).functions] == ["clean · 1 allocation fewer"]


def test_an_older_log_of_the_same_main_class_has_no_complaints_but_keeps_its_findings(tmp_path):
    older = compiled(ADD, new_item(), run=Run("1", command="app.Main"))
    results = analysis_of(tmp_path, older, compiled(BUY, run=Run("2", command="app.Main")))
    assert (len(results.findings), results.newest.quiet_files) == (1, {"0.bgv"})


def test_a_silenced_allocation_is_not_clean(tmp_path):
    runs = compiled(ADD, run="earlier"), compiled(ADD, new_item(), run="later")
    silenced = JAVA.replace("new Item(price);", "new Item(price); // irlsp: ignore allocation")
    results = edited(analysis_of(tmp_path, *runs), silenced)
    assert results.findings == []
    assert [each.summary for each in results.functions] == ["1 allocation ignored · 1 allocation more"]


@pytest.mark.parametrize(
    ("old", "new", "summary"),
    [
        ("last = item;", "last = item;  // kept\n        /* too */", "clean"),
        ("last = item;", "last = new int[9];", "edited since it was compiled"),
        ("prices.add(n);", "prices.clear();", "clean"),
    ],
)
def test_a_function_whose_code_was_edited_is_no_longer_called_clean(tmp_path, old, new, summary):
    results = edited(analysis_of(tmp_path, compiled(ADD)), JAVA.replace(old, new))
    assert [each.summary for each in results.functions] == [summary]


def test_the_line_that_a_reason_names_moves_too(tmp_path):
    stored = new_item(cause=Cause(Why.STORED_IN_FIELD, "app.Cart.last", at(java("add", 8))))
    results = analysis_of(tmp_path, compiled(ADD, stored))
    assert edited(results, "\n" + JAVA).findings[0].why == "It is stored in `Cart.last` on line 9."
    [finding] = edited(results, JAVA.replace("last = item;", "")).findings
    assert (finding.why, finding.cause) == ("It is stored in `Cart.last`.", None)


def test_findings_follow_a_file_that_is_moved(tmp_path):
    results = analysis_of(tmp_path, compiled(ADD, new_item()))
    moved = (tmp_path / "src").rename(tmp_path / "lib")
    for folder in (tmp_path / "src", moved):
        results.sources.changed(folder)
    [finding] = Results(results.newest, results.sources, results.settings).findings_in(
        moved / "app/Cart.java"
    )
    assert (finding.place.name, finding.place.line, finding.place.stale) == ("lib/app/Cart.java", 7, False)


def test_a_guest_function_that_an_indirect_call_may_reach_keeps_its_warning(tmp_path):
    calls = compiled(LOOP, site(Kind.INDIRECT_CALL, "", guest("step(1)")), inlined=(STEP,))
    findings = analysis_of(tmp_path, compiled(STEP, new_vec()), calls).findings
    [own] = [each for each in findings if each.rule == "allocation"]
    assert (own.severity, own.advice.startswith("Nothing to do")) == ("warning", False)


def test_files_are_analysed_together_only_where_they_must_be(tmp_path):
    put(tmp_path / "run" / "run.json", b"{}")
    files = {
        "hotspot_pid1.log": Ties(("one",), ("1",)),
        "hotspot_pid2.log": Ties(("two",), ("2",)),
        "a/x.bgv": Ties(("three",)),
        "b/y.bgv": Ties(("three",)),
        "b/truffle.trace": Ties(needs_folder=True),
        "c/app.jfr": Ties(("jfr",), ("2",), is_recording=True, needs_folder=True),
        "run/a.log": Ties(("one",), ("1",)),
        "run/b.log": Ties(("four",), ("4",)),
    }
    names = {str(tmp_path / name): name for name in files}
    groups = together({path: files[name] for path, name in names.items()})
    assert [[names[path] for path in group] for group in groups] == [
        ["hotspot_pid1.log"],
        ["hotspot_pid2.log", "c/app.jfr"],
        ["a/x.bgv", "b/y.bgv", "b/truffle.trace"],
        ["run/a.log", "run/b.log"],
    ]
