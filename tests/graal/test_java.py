import pytest

from irlsp.ir.sites import Why
from tests.graal.dumps import JAVA, JAVA_25, NO_POSITIONS, compiled, find, sites

releases = pytest.mark.parametrize("folder", [JAVA, JAVA_25], ids=["23", "25"])
MEASURED_BYTES = {
    "escapes": 24,
    "staysLocal": 0,
    "escapesSometimes": 3,
    "escapesFromCallee": 24,
    "allocatesInLoop": 3216,
    "boxes": 24,
    "boxRemoved": 0,
    "throwsNever": 0,
}


def lines(site):
    return [frame.line for frame in site.position.host]


@pytest.mark.parametrize("folder", [JAVA, JAVA_25, NO_POSITIONS], ids=["23", "25", "no positions"])
@pytest.mark.parametrize(("method", "measured"), MEASURED_BYTES.items())
def test_frequency_times_size_is_what_the_program_measured(folder, method, measured):
    made = sites(folder, method, "allocation") + sites(folder, method, "box")
    assert sum(site.frequency * site.size for site in made) == pytest.approx(measured, rel=0.05)


@releases
def test_an_allocation_is_where_it_was_written_and_its_cause_where_it_escapes(folder):
    (site,) = sites(folder, "escapesFromCallee", "allocation")
    assert (site.subject, lines(site)) == ("demo.geo.Point", [5, 33])
    assert (site.cause.why, site.cause.detail, lines(site.cause)) == (Why.STORED_IN_FIELD, "Cases.sink", [34])


@releases
def test_a_virtual_call_has_its_receivers(folder):
    (site,) = sites(folder, "megamorphic", "indirect-call")
    assert (site.subject, lines(site)) == ("demo.geo.Shape.area", [61])
    assert all(type_.startswith("demo.geo.Shape$") and 0 < share < 0.2 for type_, share in site.receivers)
    assert len(site.receivers) > 2


@releases
@pytest.mark.parametrize(
    ("method", "kind", "line"),
    [
        ("staysLocal", "removed-allocation", 18),
        ("escapesFromCallee", "removed-allocation", 32),
        ("boxRemoved", "removed-box", 56),
        ("monomorphic", "inlined-call", 65),
        ("locks", "lock", 76),
    ],
)
def test_other_sites(folder, method, kind, line):
    assert [lines(site)[-1] for site in sites(folder, method, kind)] == [line]


@releases
def test_what_survives_is_never_called_removed(folder):
    for method in ("escapes", "escapesSometimes", "boxes", "locks", "megamorphic", "allocatesInLoop"):
        kinds = {site.kind for site in find(folder, method)[1].sites}
        assert not kinds & {"removed-allocation", "removed-box", "removed-lock", "inlined-call"}


def test_without_positions_states_give_a_calls_line_and_the_flag_is_named():
    assert lines(sites(NO_POSITIONS, "megamorphic", "indirect-call")[0]) == [61]
    assert lines(sites(NO_POSITIONS, "escapes", "allocation")[0]) == []
    compilation = find(NO_POSITIONS, "escapes")[1]
    assert compilation.function.line == 12
    assert "TrackNodeSourcePosition" in compilation.advice[0]
    assert find(JAVA, "escapes")[1].advice == ()


def test_an_osr_compilation_is_marked_and_shares_its_run():
    loops = [each for _, each in compiled(JAVA) if "allocatesInLoop" in each.name]
    assert sorted(each.osr for each in loops) == [False, True]
    assert len({each.run for _, each in compiled(JAVA)}) == 1
