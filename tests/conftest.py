"""What all tests share: their own cache, seeded examples, one build of the package, and no skips in CI."""

import os
import signal

import pytest
from hypothesis import settings

from scripts.package import build_distributions
from tests.paths import CORPUS, needs_corpus

IN_CI = os.environ.get("CI", "").lower() in ("true", "1")

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def _own_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("IRLSP_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session", autouse=True)
def _heeded_interrupt():
    """A shell's background job ignores Ctrl-C, and so would every program that a test starts."""
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True)
def _usual_import_path():
    """An earlier test that started a worker in this process has left the variable set."""
    os.environ.pop("PYTHONSAFEPATH", None)


@pytest.fixture(scope="session")
def distributions(tmp_path_factory):
    """A folder with the sdist and both wheels of the working tree."""
    folder = tmp_path_factory.mktemp("dist")
    build_distributions(folder)
    return folder


@pytest.hookimpl(tryfirst=True)  # xdist reads the groups in a hook of the same name
def pytest_collection_modifyitems(config, items):
    for item in items:
        # A file's tests share runs of a JVM, and two builds of the package in one tree would collide.
        group = "distributions" if "distributions" in item.fixturenames else item.nodeid.partition("::")[0]
        item.add_marker(pytest.mark.xdist_group(group))
    # Long tests go first, or one worker would be left with them at the end.
    live_files = {item.path for item in items if item.get_closest_marker("live")}
    items.sort(key=lambda item: item.path not in live_files)
    # The corpus is not part of the project, so CI may lack it.
    if IN_CI and not CORPUS.is_dir():
        left_out = [item for item in items if needs_corpus.mark in item.iter_markers()]
        config.hook.pytest_deselected(items=left_out)
        items[:] = [item for item in items if item not in left_out]


def _fail_skip_in_ci(report):
    if IN_CI and report.skipped and not hasattr(report, "wasxfail"):
        _, _, reason = report.longrepr
        report.outcome, report.longrepr = "failed", f"CI skips nothing. {reason}"
    return report


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return _fail_skip_in_ci((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return _fail_skip_in_ci((yield))
