import shutil

import pytest

from irlsp.compilers import open_dump
from tests import tools
from tests.command import irlsp, irlsp_json
from tests.jfr import recordings
from tests.jfr.support import TLAB_EVENTS, ours, theirs, total
from tests.programs import javac

pytestmark = pytest.mark.live


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("till")
    recordings.build(folder)
    return folder


def check(folder, counted_bytes):
    summary = open_dump(folder / "till.jfr").summarize()
    read, reference = summary.profile, recordings.reference(folder, folder / "till.jfr")
    assert summary.problems == ()
    assert ours(read, read.allocations) == theirs(reference, *TLAB_EVENTS)
    assert ours(read, read.executions) == theirs(reference, "jdk.ExecutionSample")
    # The VM's start allocates too, before the program begins to count.
    assert 0.8 * counted_bytes < total(read.allocations) < 1.2 * counted_bytes + 5_000_000
    return read


@pytest.mark.parametrize("release", [17, 25])
def test_the_jdks_recording(folder, release):
    check(folder, recordings.with_jfr(folder, release, recordings.TLAB))


def test_async_profilers_recording_which_names_its_class_path(folder):
    read = check(folder, recordings.with_async_profiler(folder, 25, "event=itimer,alloc=32k"))
    assert read.run.command == "shop.Till 1000"
    assert read.causes


def test_wall_time_counts_only_threads_that_run(folder):
    recordings.with_async_profiler(folder, 17, "event=wall,interval=10ms", milliseconds=300)
    read = open_dump(folder / "till.jfr").summarize().profile
    weights, _ = ours(read, read.executions)
    running = {method for _, stack in weights for (_, method, *_), _ in stack}
    assert "main" in running
    assert sum(weights[key] for key in weights if "waitForReferencePendingList" in str(key)) < 5


@pytest.mark.parametrize("length", [2048, 8192])
def test_arrays_that_often_fit_a_tlab_have_their_share(tmp_path, length):
    javac(tools.jdk(17), tmp_path, [shutil.copy(recordings.PROGRAMS / "Mixed.java", tmp_path)])
    irlsp(tmp_path, "run", "--", tools.jdk(17), "-cp", "classes", "Mixed", str(length), check=True)
    _, report = irlsp_json(tmp_path, "report")
    arrays = (each for each in report["findings"] if each["expression"] == "new byte[length]")
    assert sum(each["bytes_share"] for each in arrays) == pytest.approx(0.5, abs=0.06)
