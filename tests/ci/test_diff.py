import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from irlsp.results.diff.changes import compare
from irlsp.results.diff.side import Reported, Side
from irlsp.settings import Settings
from tests.ci.projects import CASES, edit
from tests.command import irlsp, irlsp_json

POINT = Reported(
    rule="allocation",
    severity="warning",
    message="allocates",
    function="A.f()",
    path="src/A.java",
    line=3,
    expression="new Point(a, b)",
    subject="Point",
    frequency=1.0,
    bytes_per_call=24,
)


def changes(old, new, old_text_known=True):
    found = compare(Side(findings=old), Side(findings=new), Settings(), old_text_known=old_text_known)
    return [f"{change.direction}{'!' * change.is_new_warning}" for change in found]


@pytest.mark.parametrize(
    ("difference", "expected"),
    [
        ({"line": 90, "path": "moved/A.java", "message": "reworded"}, []),
        ({"expression": "new Point(a,\r\n\tb)"}, []),
        ({"expression": None, "stale": True}, []),
        ({"frequency": 1.1}, []),
        ({"frequency": 0.1}, ["shrank"]),
        ({"frequency": 2.0}, ["grew"]),
        ({"bytes_per_call": 32}, ["grew"]),
        ({"expression": "new Point(c, d)"}, ["came!", "went"]),
        ({"function": "A.g()"}, []),
        ({"function": "B.g()", "path": "src/B.java", "line": 40}, []),
        ({"rule": "lock", "severity": "information"}, ["went", "came"]),
        ({"severity": "hint"}, ["went"]),
    ],
)
def test_one_difference(difference, expected):
    assert changes([POINT], [replace(POINT, **difference)]) == expected


def test_a_second_copy_of_an_expression_is_new():
    assert changes([POINT], [POINT, replace(POINT, line=9)]) == ["came!"]


def test_work_that_starts_to_survive_in_one_more_function_is_new():
    assert changes([POINT], [POINT, replace(POINT, function="A.g()")]) == ["came!"]


def test_an_expression_is_one_entry_however_many_functions_inline_it():
    assert changes([], [POINT, replace(POINT, function="A.g()")]) == ["came!"]


@pytest.mark.parametrize("saved", [{"compiled_severity": "hint"}, {}], ids=["today", "first release"])
@pytest.mark.parametrize("stale", [False, True])
def test_a_hint_whose_line_moved_is_no_warning(saved, stale):
    hint = replace(POINT, severity="hint", **saved)
    moved = replace(hint, line=9, stale=stale, expression=None if stale else hint.expression)
    assert "came!" not in changes([hint], [moved]) + changes([], [moved])


def test_a_small_share_does_not_hide_a_new_warning_and_a_large_one_makes_none():
    assert changes([], [replace(POINT, severity="hint", compiled_severity="warning")]) == ["came!"]
    assert changes([replace(POINT, severity="hint", compiled_severity="warning")], [POINT]) == []


def test_information_that_becomes_a_warning_is_a_new_warning():
    assert changes([replace(POINT, severity="information")], [POINT]) == ["grew!"]


def test_old_dumps_in_new_sources_are_matched_by_what_they_do():
    assert changes([replace(POINT, expression="new Point(c, d)")], [POINT], old_text_known=False) == []


def test_the_numbers_of_lambdas_are_no_change():
    old = replace(POINT, function="A.lambda$f$0()", subject="A$$Lambda$14/0x000000080100", expression=None)
    new = replace(old, function="A.lambda$f$3()", subject="A$$Lambda/0x00007f0c")
    assert changes([old], [new]) == []


FINDINGS = st.builds(
    replace,
    st.just(POINT),
    expression=st.sampled_from([None, "a", "b"]),
    subject=st.sampled_from([None, "X", "Y"]),
    frequency=st.sampled_from([None, 0.5, 1.0, 1.4, 100.0]),
)


@settings(max_examples=300)
@given(st.lists(FINDINGS, max_size=6), st.data())
def test_order_is_no_change_and_one_more_is_one_that_came(findings, data):
    findings = [replace(each, line=line) for line, each in enumerate(findings, 10)]
    assert changes(findings, data.draw(st.permutations(findings))) == []
    assert changes(findings, [data.draw(FINDINGS), *findings]) == ["came!"]


def test_dumps_against_a_saved_report_and_the_reverse(java):
    (boxes,) = (java / "graal_dumps").glob("*.boxes(*")
    boxes.rename(java / boxes.name)
    (java / "old.json").write_text(irlsp(java, "report", "--format=json").stdout, encoding="utf-16")
    assert irlsp(java, "diff", "old.json", "graal_dumps").stdout == "No change.\n"

    (java / boxes.name).rename(boxes)
    worse = irlsp(java, "diff", "old.json", "graal_dumps")
    assert worse.returncode == 1
    assert f"{CASES}:50:22: came: warning" in worse.stdout
    status, report = irlsp_json(java, "diff", "graal_dumps", "old.json")
    assert (status, [(each["change"], each["rule"]) for each in report["changes"]]) == (
        0,
        [("went", "boxing")],
    )


def test_hints_stay_hints_when_the_lines_of_old_dumps_move(java):
    (java / "irlsp.toml").write_text('severity = {allocation = "hint"}')
    (java / "old.json").write_text(irlsp(java, "report", "--format=json").stdout, encoding="utf-8")
    (java / CASES).write_text("\n" + (java / CASES).read_text())
    status, report = irlsp_json(java, "diff", "old.json", "graal_dumps")
    assert (status, [each for each in report["changes"] if each["rule"] == "allocation"]) == (0, [])


def test_a_new_warning_counts_though_the_checkout_has_moved_on(java):
    (java / "old.json").write_text('{"version": 1, "findings": []}')
    (boxes,) = (java / "graal_dumps").glob("*.boxes(*")
    edit(java / CASES, "Long boxed = i + 1000L;\n        sink = boxed;", "i++;\n        i++;")
    status, report = irlsp_json(java, "diff", "old.json", boxes)
    assert (status, report["changes"][0]["stale"]) == (1, True)


@pytest.mark.parametrize(
    "content", [None, "", "[]", '{"version": 2, "findings": []}', "[" * 100_000], ids=range(5)
)
def test_a_file_that_is_no_report_is_named(java, content):
    if content is not None:
        (java / "old.json").write_text(content)
    done = irlsp(java, "diff", "old.json", "graal_dumps")
    assert (done.returncode, done.stdout) == (2, "")
    assert done.stderr.startswith("irlsp: old.json: ")


def test_a_function_that_the_new_run_never_compiled_is_named(java):
    (java / "old.json").write_text(irlsp(java, "report", "--format=json").stdout, encoding="utf-8")
    (boxes,) = (java / "graal_dumps").glob("*.boxes(*")
    boxes.unlink()
    done = irlsp(java, "diff", "old.json", "graal_dumps")
    assert done.returncode == 0
    assert "did not optimize demo.Cases.boxes(int), so" in done.stderr
