"""Joining samples to the compilers' work."""

import pytest
from msgspec.structs import replace

from irlsp.ir.samples import NotInlined, Optimized
from irlsp.ir.sites import Cause, Kind, Why
from irlsp.runs.jmh import Fork, warm_from
from irlsp.runs.window import window_of
from tests.findings.check import analysis_of, at, check, compiled, foreign, java, new_item, site
from tests.findings.sampled import (
    LARGE,
    SMALL,
    STARTED,
    inlined,
    interpreted,
    made,
    ran,
    recording,
    shop,
)

ADD, NEW_ITEM = java("add", 7), java("add", 7)
BUY, BROWSE = java("buy", 19), java("browse", 20)
MAKE, WORDS = shop("make0"), shop("words")
FIRST_ADD, SECOND_ADD = shop("twice", "add(first)", 1), shop("twice", "add(second)", 2)
GROWTH = [
    foreign("java.util.Arrays", "copyOf"),
    *(foreign("java.util.ArrayList", n) for n in ("grow", "add")),
]
SPLIT, COMPILE = foreign("java.lang.String", "split"), foreign("java.util.regex.Pattern", "compile")


def findings_of(root, *compilations, samples, files=SMALL, **options):
    profile = samples if not isinstance(samples, list) else recording(*samples)
    return analysis_of(root, *compilations, profile=profile, files=files, **options).findings


def test_samples_join_by_method_and_index_and_those_of_cold_sites_count(tmp_path):
    cold = site(Kind.ALLOCATION, "app.Item", MAKE, frequency=0.001, size=16, cause=Cause(Why.RETURNED))
    findings = check(
        tmp_path,
        [compiled(ADD, new_item()), compiled(MAKE, cold)],
        [
            "Shop.java:3 warning allocation: `new Item(0)` allocates an Item (16 bytes each time): "
            "75% of all bytes",
            "Cart.java:7 warning allocation: `new Item(price)` allocates an Item on every call "
            "(16 bytes per call): 25% of all bytes",
        ],
        profile=recording(made("app.Item", 10, NEW_ITEM), made("app.Item", 30, MAKE)),
        files=SMALL,
    )
    assert findings[0].why == "It is returned."
    assert [each.compiled_severity for each in findings] == [None, "warning"]


def test_each_compiled_copy_has_its_own_part_and_the_parts_add_up(tmp_path):
    compilations = [
        compiled(ADD, new_item()),
        compiled(BUY, new_item(BUY), inlined=(ADD,)),
        compiled(BROWSE, new_item(BROWSE), inlined=(ADD,)),
    ]
    samples = [
        made("app.Item", 6, inlined(NEW_ITEM), BUY),
        made("app.Item", 3, inlined(NEW_ITEM), BROWSE),
        made("app.Item", 1, interpreted(NEW_ITEM), java("peek", 21)),
        made("byte[]", 10, foreign("java.lang.Thread", "run")),
        ran(1, inlined(NEW_ITEM), BUY),
        ran(3, java("total", 14)),
    ]
    results = analysis_of(tmp_path, *compilations, profile=recording(*samples))
    parts = [(each.function.split("(")[0], each.bytes_share, each.time_share) for each in results.findings]
    assert parts == [("app.Cart.buy", 0.3, 0.25), ("app.Cart.browse", 0.15, 0), ("app.Cart.add", 0.05, 0)]
    assert [each.message for each in results.findings[0].hot_callers] == [
        "60% from Cart.buy",
        "30% from Cart.browse",
        "10% from Cart.peek",
    ]
    assert results.newest.runs[0].analysis.totals.elsewhere_share == 0.5


def test_a_share_that_was_not_measured_is_none_and_demotes_nothing(tmp_path):
    [finding] = findings_of(tmp_path, compiled(ADD, new_item()), samples=[ran(100, MAKE)], files=LARGE)
    assert (finding.severity, finding.bytes_share, finding.time_share) == ("warning", None, 0)


def test_work_in_a_library_is_on_the_users_call_with_its_types_and_place(tmp_path):
    samples = [made("int[]", 6, COMPILE, SPLIT, WORDS), made("java.lang.String", 4, SPLIT, WORDS)]
    [finding] = findings_of(tmp_path, compiled(WORDS), samples=samples)
    assert finding.message.startswith('`text.split(", +")` allocates')
    assert finding.why == (
        "Most of it is made in `Pattern.compile`, under `String.split`: int[] (60%) and String (40%). "
        "The pattern is constant, but is compiled again on every call."
    )
    assert "static final Pattern" in finding.advice


def test_a_list_that_the_library_keeps_to_itself_gets_no_advice_to_size_it(tmp_path):
    [finding] = findings_of(tmp_path, compiled(WORDS), samples=[made("int[]", 9, *GROWTH, SPLIT, WORDS)])
    assert finding.idiom == "java/split"


def test_the_bytes_of_a_call_count_objects_that_no_sample_hit(tmp_path):
    """Each call makes 100 + 300 bytes for sure, and as much again in a loop."""
    first, second, looped = (type(SPLIT)(SPLIT.method, bci, SPLIT.file, 100) for bci in (1, 2, 3))
    library = compiled(
        SPLIT,
        site(Kind.ALLOCATION, "A", first, size=100),
        site(Kind.ALLOCATION, "B", second, size=300),
        site(Kind.ALLOCATION, "C", looped, size=100, frequency=4),
    )
    caller = compiled(WORDS, site(Kind.DIRECT_CALL, "java.lang.String.split", WORDS))
    samples = [made("A", 10, first, WORDS, size=100), made("C", 10, looped, WORDS, size=100)]
    finding = findings_of(tmp_path, library, caller, samples=samples)[0]
    assert (finding.bytes_per_call, finding.size_measured, finding.size_unknown) == (800, True, False)

    samples[1] = made("C", 1000, looped, WORDS, size=100)
    assert findings_of(tmp_path, library, caller, samples=samples)[0].bytes_per_call is None


@pytest.mark.parametrize(("during", "severity"), [(range(8), "warning"), (range(2), "hint")])
def test_samples_of_the_compiled_code_settle_a_doubt(tmp_path, during, severity):
    adds = [
        site(Kind.ALLOCATION, "java.lang.Object[]", *GROWTH, frame, frequency=0.5, doubtful=True)
        for frame in (FIRST_ADD, SECOND_ADD)
    ]
    samples = [made("java.lang.Object[]", 1, *GROWTH, FIRST_ADD, during=list(during) * 3)]
    samples.append(made("app.Item", 10_000, NEW_ITEM))
    findings = findings_of(tmp_path, compiled(FIRST_ADD, *adds, time=STARTED + 2.5), samples=samples)
    by_line = {each.place.line: each for each in findings}
    assert [by_line[each.line].severity for each in (FIRST_ADD, SECOND_ADD)] == [severity, "hint"]
    assert ("uncertain" in by_line[FIRST_ADD.line].message) == (severity == "hint")


@pytest.mark.parametrize(("during", "warnings"), [(range(2), 0), (range(8), 1)])
def test_what_the_last_tier_removed_is_warm_up_unless_it_goes_on(tmp_path, during, warnings):
    profile = recording(made("app.Item", 50, NEW_ITEM, during=during))
    results = analysis_of(tmp_path, compiled(ADD, time=STARTED + 2.5), profile=profile)
    assert [each.severity for each in results.findings] == ["warning"] * warnings
    assert results.newest.runs[0].analysis.totals.warm_up_share == 1 - warnings


def test_loading_a_class_is_warm_up(tmp_path):
    loading = made("byte[]", 50, foreign("java.lang.ClassLoader", "loadClass"), MAKE, during=[0])
    assert findings_of(tmp_path, samples=[loading]) == []


def test_a_box_in_code_that_was_never_optimized_is_no_warning(tmp_path):
    box = made("java.lang.Integer", 50, foreign("java.lang.Integer", "valueOf"), java("total", 13))
    [finding] = findings_of(tmp_path, compiled(ADD), samples=[box])
    assert (finding.rule, finding.severity, finding.why) == ("boxing", "information", "")


@pytest.mark.parametrize(
    ("frame", "during", "optimized", "severity"),
    [
        (NEW_ITEM, range(8), (), "warning"),
        (NEW_ITEM, range(2), (), "information"),
        (NEW_ITEM, range(2), (Optimized(ADD.method, 0.5),), "warning"),
        (interpreted(NEW_ITEM), range(8), (), "information"),
    ],
)
def test_a_recording_alone_warns_of_what_outlasts_the_warm_up(tmp_path, frame, during, optimized, severity):
    profile = recording(made("app.Item", 50, frame, during=during), ran(9, BUY), optimized=optimized)
    assert [each.severity for each in findings_of(tmp_path, samples=profile)] == [severity]


def test_a_recording_with_the_optimizing_compiler_off_names_the_flag_and_not_the_warm_up(tmp_path):
    profile = recording(made("app.Item", 50, NEW_ITEM), ran(9, BUY), limit="-Xint")
    results = analysis_of(tmp_path, profile=profile)
    (finding,) = results.findings
    assert finding.severity == "information"
    assert "with the optimizing compiler off" in finding.message
    assert "warm" not in " ".join([finding.message, *finding.notes])
    assert sum("The VM ran with -Xint" in each for each in results.notices) == 1


@pytest.mark.parametrize("refused", [False, True])
def test_a_recording_alone_blames_a_call_only_if_the_compiler_refused_it(tmp_path, refused):
    call, callee = java("add", 8, bci=9), foreign("app.Log", "write").method
    profile = recording(
        made("app.Item", 50, NEW_ITEM),
        causes={NEW_ITEM: Cause(Why.PASSED_TO_CALL, "app.Log.write", at(call))},
        not_inlined=(NotInlined(call.method, 9, callee, "too big"),) * refused,
    )
    [finding] = findings_of(tmp_path, samples=profile)
    assert finding.why.startswith("It is passed to `Log.write` on line 8")
    assert ("not inlined" in finding.why) == refused
    assert ("The compiler did not inline Log.write: too big." in finding.notes) == refused


def phases(*seconds):
    """A place of its own allocates in each."""
    return [made("app.Item", 10, shop(f"make{n}"), during=each) for n, each in enumerate(seconds)]


@pytest.mark.parametrize(
    ("samples", "setting", "words"),
    [
        (phases(range(8)), "auto", "the second half of the run (4.0 to 8.0 s)"),
        (phases(range(4), range(4, 8)), "auto", "the second half of the run (4.0 to 8.0 s)"),
        (phases(range(6), range(6, 8)), "auto", "the last quarter of the run (6.0 to 8.0 s)"),
        (phases(*([second] for second in range(8))), "auto", "the whole recording (8.0 s)"),
        (phases([0] * 200, range(8)), "auto", "the whole recording (8.0 s)"),
        ([], "auto", "the whole recording (8.0 s)"),
        (phases(range(8)), "all", "the whole recording (8.0 s)"),
        (phases(range(8)), "1-2.5", "seconds 1.0 to 2.5 of the run"),
        (phases(range(8)), "20-", "the window 20-, as only seconds 0.0 to 8.0 were recorded"),
        (phases(range(8)), "3-", "seconds 3.0 to 8.0 of the run"),
    ],
)
def test_the_window(samples, setting, words):
    assert window_of(recording(*samples), setting, whole=False).words == words


def test_a_benchmarks_window_starts_after_its_warm_up_iterations():
    profile = recording(*phases(range(8)))
    forks = [Fork(STARTED + 20 * at - 21, "B.f", warm=STARTED + 20 * at - 17) for at in range(3)]
    warm = warm_from(forks, profile.started)
    assert window_of(profile, "auto", whole=True, warm=warm)[:2] == (3, 8)
    assert window_of(profile, "all", whole=True, warm=warm)[:2] == (0, 8)


def test_a_recording_of_a_vm_that_was_already_warm_counts_whole():
    profile = recording(*phases(range(8)), vm_started=STARTED - 100)
    assert window_of(profile, "auto", whole=False)[:2] == (0, 8)
    assert window_of(profile, "102-104", whole=False)[:2] == (2, 4)


@pytest.mark.parametrize(
    ("files", "window", "lines"),
    [(LARGE, "auto", [4]), (LARGE, "0-2", [3]), (LARGE, "20-", []), (SMALL, "auto", [4, 3])],
)
def test_only_the_windows_samples_count(tmp_path, files, window, lines):
    findings = findings_of(tmp_path, samples=phases(range(3), range(3, 8)), files=files, window=window)
    assert [each.place.line for each in findings] == lines


def test_samples_at_a_stand_in_frame_go_to_the_allocation(tmp_path):
    entry, first, second = shop("twice", bci=0), FIRST_ADD, SECOND_ADD
    sites = [
        site(Kind.ALLOCATION, "app.Item", frame, frequency=frequency, size=16, recorded_at=(entry,))
        for frame, frequency in ((first, 3), (second, 1))
    ]
    found = findings_of(tmp_path, compiled(entry, *sites), samples=[made("app.Item", 10, entry)])
    assert [(each.place.line, each.bytes_share) for each in found] == [
        (first.line, 0.75),
        (second.line, 0.25),
    ]


@pytest.mark.parametrize(
    ("sure", "growths", "expected"),
    [
        ({16: 10}, 10, 64),  # in rotation
        ({16: 10}, 26, None),  # neither way gives a whole number
        ({16: 10, 32: 20}, 10, 16),  # by bytes, so on a quarter of the calls
        ({16: 10, 32: 10}, 5, 32),  # in rotation, on half of them
        ({16: 10, 32: 90}, 10, None),
    ],
)
def test_sure_objects_count_the_calls_of_their_function(tmp_path, sure, growths, expected):
    sites = [site(Kind.ALLOCATION, f"app.Item{size}", FIRST_ADD, size=size) for size in sure]
    sites.append(site(Kind.ALLOCATION, "long[]", *GROWTH, SECOND_ADD, frequency=0.3, doubtful=True))
    samples = [made(f"app.Item{size}", count, FIRST_ADD, size=size) for size, count in sure.items()]
    samples.append(made("long[]", growths, *map(inlined, GROWTH), SECOND_ADD, size=64))
    found = findings_of(tmp_path, compiled(shop("twice"), *sites), samples=samples)
    growth = next(each for each in found if each.place.line == SECOND_ADD.line)
    assert growth.bytes_per_call == (expected and pytest.approx(expected))


def test_a_large_array_stands_for_itself_where_small_objects_rotate(tmp_path):
    sites = [site(Kind.ALLOCATION, "app.Item", FIRST_ADD, size=16)]
    sites.append(site(Kind.ALLOCATION, "long[]", *GROWTH, SECOND_ADD, frequency=0.3, doubtful=True))
    profile = recording(
        made("app.Item", 1000, FIRST_ADD),
        made("long[]", 1, *map(inlined, GROWTH), SECOND_ADD, size=500_000),
    )
    weighed = (replace(each, weight=max(each.weight, each.size)) for each in profile.allocations)
    profile = replace(profile, allocations=tuple(weighed))
    found = findings_of(tmp_path, compiled(shop("twice"), *sites), samples=profile)
    assert next(each for each in found if each.place.line == SECOND_ADD.line).bytes_per_call == pytest.approx(
        8
    )


def test_the_copies_of_a_finally_are_not_added_up(tmp_path):
    copies = [shop("make0", bci=bci) for bci in (8, 22)]
    sites = [site(Kind.ALLOCATION, "app.Item", each, frequency=0.5, size=16) for each in copies]
    samples = [made("app.Item", 10, inlined(each), BUY) for each in copies]
    (finding,) = findings_of(tmp_path, compiled(MAKE, *sites), samples=samples)
    assert (finding.frequency, finding.bytes_per_call) == (1, 16)


@pytest.mark.parametrize(
    ("names", "optimized", "expected"),
    [
        (["iterator"] * 3, 3, 32),
        (["iterator"] * 3, 2, 24),  # the third is taken to be like these
        (["first", "second", "third"], 3, 96),  # under a hidden frame
    ],
)
def test_the_receivers_of_a_call_are_not_added_up(tmp_path, names, optimized, expected):
    callees = {16 * n: foreign(f"java.util.List{n}", name) for n, name in enumerate(names, 1)}
    code = [
        compiled(each, site(Kind.ALLOCATION, "java.util.Itr", each, size=size))
        for size, each in callees.items()
    ]
    caller = compiled(WORDS, site(Kind.INDIRECT_CALL, "java.util.List.iterator", WORDS))
    samples = [made("java.util.Itr", size, each, WORDS, size=size) for size, each in callees.items()]
    found = findings_of(tmp_path, caller, *code[:optimized], samples=samples)
    made_here = next(each for each in found if each.rule == "allocation" and not each.place.library)
    assert made_here.bytes_per_call == pytest.approx(expected)


def test_the_vms_linker_is_not_named_as_a_callee(tmp_path):
    link = foreign("java.lang.invoke.Invokers$Holder", "linkToTargetMethod")
    samples = [
        made("byte[]", 10, foreign("java.lang.Long", "toString"), link, WORDS),
        made("app.Item", 9, link, MAKE),
    ]
    text, item = findings_of(tmp_path, samples=samples)
    assert "`Long.toString`" in text.why
    assert "linkToTargetMethod" not in text.message + text.why + item.message + item.why
