"""Which findings are warnings, in which order, and what of them the text report shows."""

import re

import pytest

from irlsp.cli import main
from irlsp.cli.report_text import Selection, print_text
from irlsp.ir.sites import Kind
from irlsp.runs.contents import RunContents
from irlsp.runs.record import RunRecord
from tests.findings.check import analysis_of, compiled, foreign, java, site
from tests.findings.sampled import LARGE, MAKERS, SMALL, made, ran, recording, shop
from tests.paths import EXAMPLES

PRICE = shop("price")
MANY = (("app.Book", 0.4), ("app.Toy", 0.3))


def makers(root, counts, *others, samples=(), files=LARGE, **settings):
    """Each `make` allocates, and has so many samples in a second."""
    frames = [shop(f"make{n}") for n in range(MAKERS)]
    compilations = [compiled(each, site(Kind.ALLOCATION, "app.Item", each, size=16)) for each in frames]
    own = [made("app.Item", count, frame) for frame, count in zip(frames, counts, strict=False)]
    profile = recording(*own, *samples)
    return analysis_of(root, *compilations, *others, profile=profile, files=files, **settings)


def warned(results):
    return [
        each.function.split(".")[2].split("(")[0] for each in results.findings if each.severity == "warning"
    ]


def names(*numbers):
    return [f"make{n}" for n in numbers]


def test_half_a_percent_of_the_bytes_makes_a_warning(tmp_path):
    results = makers(tmp_path, [*range(100, 112), 7, 6])
    assert warned(results) == names(*range(11, -1, -1), 12)
    assert {(each.severity, each.small) for each in results.findings[13:]} == {("hint", True)}
    assert {each.compiled_severity for each in results.findings} == {"warning"}


@pytest.mark.parametrize(("threshold", "count"), [(0, MAKERS), (0.001, 14), (0.5, 10)])
def test_the_threshold_is_a_setting_and_the_first_ten_need_none(tmp_path, threshold, count):
    assert len(warned(makers(tmp_path, [*range(100, 112), 7, 6], share_threshold=threshold))) == count


def test_next_to_nothing_is_no_warning_even_among_the_first_ten(tmp_path):
    assert warned(makers(tmp_path, [10_000, 30, 5])) == names(0, 1)


def test_a_few_samples_leave_ten_warnings(tmp_path):
    found = warned(makers(tmp_path, [1, 2]))
    assert (found[:2], len(found)) == (names(1, 0), 10)


def test_a_small_program_keeps_its_warnings(tmp_path):
    found = warned(makers(tmp_path, [1, 10_000], files=SMALL))
    assert (found[:2], len(found)) == (names(1, 0), MAKERS)


def test_so_does_a_run_with_only(tmp_path, monkeypatch):
    monkeypatch.setattr(
        RunContents, "record", RunRecord(irlsp=1, started=0, process=0, only=("make1", "make2"))
    )
    monkeypatch.setattr(RunContents, "kept", None)
    found = warned(makers(tmp_path, [10_000, 1]))
    assert found[0] == "make1" and "make2" in found


def two_on_a_line():
    return [made("app.Item", 30, shop("both", bci=1)), made("int[]", 25, shop("both", bci=2))]


def test_a_lines_first_expression_ranks_by_the_whole_line(tmp_path):
    both = compiled(shop("both"))
    results = makers(tmp_path, [60, 40, 28], both, samples=two_on_a_line())
    assert warned(results) == ["make0", "both", "make1", "make2", "both"]


def indirect(receivers):
    return compiled(PRICE, site(Kind.INDIRECT_CALL, "app.Item.price", PRICE, receivers=receivers))


@pytest.mark.parametrize(("samples", "expected"), [(50, ["make0", "price", "make1"]), (0, names(0, 1))])
def test_an_indirect_call_ranks_by_its_time(tmp_path, samples, expected):
    times = [ran(100 - samples, shop("words")), *([ran(samples, PRICE)] if samples else [])]
    assert warned(makers(tmp_path, [90, 10], indirect(MANY), samples=times)) == expected


@pytest.mark.parametrize("files", [SMALL, LARGE], ids=["small", "large"])
def test_an_indirect_call_with_no_profile_is_no_warning(tmp_path, files):
    other = compiled(
        java("total"), site(Kind.INDIRECT_CALL, "app.Item.price", java("total", 15), receivers=MANY)
    )
    results = makers(tmp_path, [90], indirect(()), other, samples=[ran(50, PRICE)], files=files)
    [finding] = (each for each in results.findings if each.place.line == PRICE.line)
    assert (finding.severity, finding.time_share) == ("information", 1)
    assert "no profile" in finding.why


def test_unless_the_dump_tells_of_no_profiles_at_all(tmp_path):
    assert warned(analysis_of(tmp_path, indirect(()), files=LARGE)) == ["price"]


def test_without_samples_frequencies_are_carried_along_calls(tmp_path, capsys):
    rare, hot, loop, top = (shop(f"make{n}") for n in range(4))

    def call(caller, callee, frequency):
        return site(Kind.DIRECT_CALL, callee.method.qualified_name, caller, frequency=frequency)

    results = analysis_of(
        tmp_path,
        compiled(rare, site(Kind.ALLOCATION, "app.Item", rare, size=272)),
        compiled(hot, site(Kind.ALLOCATION, "app.Item", hot, size=24), call(hot, top, 0.1)),
        compiled(loop, call(loop, hot, 10)),
        compiled(top, call(top, rare, 1), call(top, loop, 100)),
        compiled(PRICE, call(PRICE, top, 1)),
        files=SMALL,
    )
    assert warned(results) == names(1, 0)
    assert {(each.bytes_share, each.time_share) for each in results.findings} == {(None, None)}
    assert any("this order is an estimate" in line for line in printed(results, capsys))


def printed(results, capsys, **selection):
    print_text(results, results.findings, Selection(**selection))
    return capsys.readouterr().out.splitlines()


def entries(lines):
    return [int(found[1]) for line in lines if (found := re.match(r"\S+\.java:(\d+):\d+: ", line))]


def test_one_screen(tmp_path, capsys):
    results = makers(tmp_path, [50] * 20)
    lines = printed(results, capsys)
    assert lines[0] == (
        "1 MB/s, 4 MB allocated in the second half of the run (4.0 to 8.0 s); "
        "10 findings below make 50% of it."
    )
    assert len(entries(lines)) == 10
    assert "20 smaller findings: irlsp report --all" in lines
    assert "27 smaller findings: add --all" in printed(results, capsys, top=3, has_arguments=True)
    for selection, count in ({"top": 3}, 3), ({"top": 25}, 25), ({"everything": True}, MAKERS):
        assert len(entries(printed(results, capsys, **selection))) == count


def test_a_librarys_own_calls_go_with_what_it_allocates(tmp_path, capsys):
    words, split = shop("words"), foreign("java.lang.String", "split")
    inside = [foreign("java.util.regex.Pattern", "compile"), split, words]
    nodes = tuple((f"java.util.regex.Pattern${name}", 0.3) for name in ("Slice", "Start"))
    call = site(Kind.INDIRECT_CALL, "java.util.regex.Pattern$Node.match", *inside, receivers=nodes)
    samples = [made("int[]", 30, *inside), ran(30, *inside)]
    results = makers(tmp_path, [70], compiled(words, call), samples=samples)
    lines = printed(results, capsys)
    assert entries(lines).count(words.line) == 1
    assert "  also: 1 indirect call inside, with 100% of the time" in lines
    assert entries(printed(results, capsys, everything=True)).count(words.line) == 2


def test_a_filter_finds_small_findings_too(tmp_path, capsys):
    results = makers(tmp_path, [1000])
    print_text(results, results.findings[-1:], Selection(filtered=True))
    assert len(entries(capsys.readouterr().out.splitlines())) == 1


def test_a_line_is_one_entry_and_so_are_lines_that_share_a_fix(tmp_path, capsys):
    first, second = shop("twice", "add(first)", 1), shop("twice", "add(second)", 2)
    growth = [foreign("java.util.ArrayList", name) for name in ("grow", "add")]
    samples = [*two_on_a_line(), made("int[]", 25, *growth, first), made("int[]", 20, *growth, second)]
    lines = printed(analysis_of(tmp_path, profile=recording(*samples), files=LARGE), capsys)
    assert entries(lines) == [shop("both").line, first.line]
    assert [line.strip() for line in lines if "also:" in line] == [
        "also: `new int[2]`, with 25% more of the bytes",
        f"also: line {second.line}, with 20% more of the bytes",
    ]
    assert lines[0].endswith("2 findings below make 100% of it.")


@pytest.mark.parametrize(
    ("arguments", "lines"),
    [
        (["--rule", "boxing", "--rule", "indirect-call"], {50, 61}),
        (["--file", "geo/Point", "--rule", "allocation"], {5}),
        (["--function", "Cases.escapes(", "--file", "C*.java"], {12}),
        (["--function", "no such"], set()),
    ],
)
def test_filters(capsys, arguments, lines):
    assert main(["report", "--root", str(EXAMPLES / "java"), *arguments]) == 0
    assert set(entries(capsys.readouterr().out.splitlines())) == lines
