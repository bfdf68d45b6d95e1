import errno
import gzip
import os
import shutil
import sys
from pathlib import Path

import psutil
import pytest
from watchdog.observers.api import EventEmitter

from irlsp.index import catalog, pool, tracker
from irlsp.index.live import LiveIndex
from irlsp.settings import Settings
from tests.files import java_dump
from tests.index.dumps import methods, put, reads, summary
from tests.paths import DATA
from tests.waiting import wait_until


class Index(LiveIndex):
    def __init__(self, root, settings):
        self.changes, self.progress, self.shown, self.told = [], [], [], []
        super().__init__(root, settings, self._note, lambda *counts: self.progress.append(counts))

    def _note(self, changes):
        if changes.dumps:
            self.shown = self.entries()
            self.told += self.problems()
        self.changes.append(changes)

    def shows(self, *names):
        """Waits until the owner has been told of just these methods."""
        wait_until(lambda: self.changes and methods(self.shown) == sorted(names))


@pytest.fixture
def start(tmp_path, caplog):
    started = []

    def start(root=tmp_path, prefer=(), **settings):
        started.append(index := Index(root, Settings(**settings)))
        index.prefer(prefer)
        index.start()
        return index

    yield start
    for index in started:
        index.stop()
    assert not caplog.get_records("call")


@pytest.fixture(params=["events", "polling"])
def either_way(request, monkeypatch):
    """Each must be enough without the other."""
    if request.param == "events":
        monkeypatch.setattr(tracker, "POLL_SECONDS", 3600)
        monkeypatch.setattr(tracker, "SEARCH_SECONDS", 3600)
    else:
        request.getfixturevalue("no_watches")


@pytest.fixture
def no_watches(monkeypatch):
    def refuse(emitter):
        raise OSError(errno.ENOSPC, "inotify watch limit reached")

    monkeypatch.setattr(EventEmitter, "start", refuse)


@pytest.mark.parametrize("folder", ["graal_dumps/2025", "app/core/compiler_graphs", ".irlsp/dumps/1"])
def test_folders_appear_late_are_deleted_and_are_made_again(tmp_path, start, either_way, folder):
    index = start()
    index.shows()
    assert not index.indexing
    for method in ("escapes", "boxes"):
        put(tmp_path / folder / "a.bgv", method)
        index.shows(method)
        put(tmp_path / folder / "b.bgv", "locks")
        index.shows(method, "locks")
        shutil.rmtree(tmp_path / folder.partition("/")[0])
        index.shows()


def test_a_folder_is_swapped_for_another(tmp_path, start, either_way):
    put(tmp_path / "graal_dumps" / "a.bgv")
    put(tmp_path / "next" / "a.bgv", "boxes")
    index = start()
    index.shows("escapes")
    (tmp_path / "graal_dumps").rename(tmp_path / "old")
    (tmp_path / "next").rename(tmp_path / "graal_dumps")
    index.shows("boxes")
    put(tmp_path / "graal_dumps" / "b.bgv", "locks")
    index.shows("boxes", "locks")


def test_the_limit_on_watches_is_named(start, no_watches):
    index = start()
    (problem,) = wait_until(index.problems)
    assert "fs.inotify.max_user_watches" in problem.message


def test_settings_change_the_folders_even_to_one_outside_that_is_not_there_yet(tmp_path, start):
    put(tmp_path / "root" / "graal_dumps" / "a.bgv")
    index = start(tmp_path / "root")
    index.shows("escapes")
    index.configure(Settings(dump_paths=("../far/away",)))
    index.shows()
    put(tmp_path / "far" / "away" / "b.bgv", "boxes")
    index.shows("boxes")
    assert {Path(each.file).name for each in index.told} == {"away"}


def test_a_growing_file_is_no_problem_until_it_is_left_cut(tmp_path, start, monkeypatch):
    monkeypatch.setattr(catalog, "QUIET_SECONDS", 3600)
    dump, whole = put(tmp_path / "graal_dumps" / "a.bgv"), java_dump("escapes")
    dump.write_bytes(b"")
    index = start()
    for end in (0, 3, 1000, len(whole) // 2, len(whole)):
        seen = len(index.changes)
        with dump.open("ab") as writer:
            writer.write(whole[dump.stat().st_size : end])
        wait_until(lambda seen=seen, end=end: any(each.dumps for each in index.changes[seen if end else 0 :]))
    wait_until(lambda: index.shown and methods(index.shown) and summary(index.shown[0]).compilations[0].sites)
    assert index.told == []

    os.truncate(dump, len(whole) // 2)
    monkeypatch.setattr(catalog, "QUIET_SECONDS", 0.5)
    assert wait_until(lambda: index.told)[0].file == str(dump)


def test_the_last_bytes_come_while_the_rest_is_read(tmp_path, start, either_way, faults):
    os.truncate(put(tmp_path / "graal_dumps" / "grows.bgv"), 20_000)
    index = start()
    wait_until(lambda: index.shown and not index.shown[0].all_problems)
    assert summary(index.shown[0]).compilations[0].sites


def test_a_new_dump_is_the_only_one_read_and_a_second_index_reads_none(tmp_path, start, faults):
    folder = put(tmp_path / "graal_dumps" / "a.bgv").parent
    index = start()
    index.shows("escapes")
    put(tmp_path / "b.bgv", "boxes").rename(folder / "b.bgv")
    index.shows("boxes", "escapes")
    start().shows("boxes", "escapes")
    assert reads(folder) == ["a.bgv", "b.bgv"]


def test_faults_while_reading_end_in_what_is_on_disk(tmp_path, start, faults):
    for fault in ("killed", "replaced", "renamed", "always-killed"):
        put(tmp_path / "graal_dumps" / f"{fault}.bgv")
    index = start()
    index.shows("boxes", "escapes", "escapes")
    wait_until(lambda: [Path(each.file).name for each in index.problems()] == ["always-killed.bgv"])


def test_dumps_of_open_files_are_read_first(tmp_path, start, faults, monkeypatch):
    monkeypatch.setattr(pool, "MAX_WORKERS", 1)
    folder = tmp_path / "graal_dumps"
    os.utime(put(folder / "HotSpotCompilation-1[Cases.escapes(int)int].bgv"), (0, 0))
    for number in range(2, 6):
        put(folder / f"HotSpotCompilation-{number}[Other.run()void].bgv")
    start(prefer=[tmp_path / "Cases.java"]).shows(*["escapes"] * 5)
    assert "Cases" in reads(folder)[0]


def test_changes_of_sources_and_settings_are_told(tmp_path, start):
    source = tmp_path / "src" / "A.java"
    for file in (source, tmp_path / "src" / "node_modules" / "b.js", tmp_path / ".git" / "index"):
        file.parent.mkdir(exist_ok=True)
    index = start()
    index.shows()
    for file in (tmp_path / "src" / "node_modules" / "b.js", tmp_path / ".git" / "index", source):
        file.write_text("changed")
    wait_until(lambda: any(source in each.sources for each in index.changes))
    assert {file for each in index.changes for file in each.sources} == {source}
    assert not any(each.settings for each in index.changes)
    (tmp_path / "irlsp.toml").write_text("hotThreshold = 1")
    wait_until(lambda: any(each.settings for each in index.changes))


@pytest.mark.skipif(sys.platform != "linux", reason="lacks inotify, where each folder takes a watch")
def test_folders_of_tools_take_no_watches_at_any_depth(tmp_path, start):
    def is_watched(folder):
        lists = [each for each in Path("/proc/self/fd").iterdir() if "inotify" in os.path.realpath(each)]
        watches = "".join(Path("/proc/self/fdinfo", each.name).read_text() for each in lists)
        return f" ino:{folder.stat().st_ino:x} " in watches

    def make(package):
        folders = [tmp_path / "web" / package / name / "deep" for name in ("node_modules", ".git", "src")]
        for folder in folders:
            folder.mkdir(parents=True)
        return folders

    early = make("early")
    start().shows()
    for folders in (early, make("late")):
        wait_until(lambda folders=folders: is_watched(folders[2]))
        assert [is_watched(each) or is_watched(each.parent) for each in folders] == [False, False, True]


@pytest.mark.parametrize("goes", [shutil.rmtree, lambda root: root.rename(root.with_name("old"))])
def test_the_workspace_itself_is_replaced(tmp_path, start, monkeypatch, goes):
    monkeypatch.setattr(tracker, "SEARCH_SECONDS", 3600)
    root = tmp_path.resolve() / "root"
    put(root / "graal_dumps" / "a.bgv")
    put(tmp_path / "next" / "module" / "graal_dumps" / "a.bgv", "boxes")
    index = start(root)
    index.shows("escapes")
    goes(root)
    index.shows()
    index.changes.clear()
    (tmp_path / "next").rename(root)
    index.shows("boxes")
    wait_until(lambda: any(root in each.sources for each in index.changes))
    (root / "A.java").touch()
    wait_until(lambda: any(root / "A.java" in each.sources for each in index.changes))


def test_a_log_is_read_again_when_its_classes_are_built(tmp_path, start, either_way):
    def lacks_classes():
        return any("demo.Cases" in problem.message for problem in index.problems())

    index = start()
    index.shows()
    (tmp_path / "hotspot_pid1.log").write_bytes(
        gzip.decompress((DATA / "java/log-17/hotspot.log.gz").read_bytes())
    )
    wait_until(lacks_classes)
    shutil.copytree(DATA / "java" / "classes", tmp_path / "out")
    wait_until(lambda: not lacks_classes())
    assert str(tmp_path / "out") in index.classes.entries


def test_5000_files_at_once(tmp_path, start):
    index = start()
    index.shows()
    (tmp_path / "graal_dumps").mkdir()
    data = java_dump("boxRemoved")
    for number in range(5000):
        (tmp_path / "graal_dumps" / f"{number}.bgv").write_bytes(data)
    wait_until(lambda: len(index.shown) == 5000 and not index.indexing, 600)
    wait_until(lambda: index.progress[-1][0] == index.progress[-1][1])
    assert any(done < total for done, total in index.progress)
    assert methods(index.entries()) == ["boxRemoved"] * 5000
    assert index.told == []
    shutil.rmtree(tmp_path / "graal_dumps")
    index.shows()


def test_100000_other_files(tmp_path, start):
    for number in range(1000):
        folder = tmp_path / ("node_modules", "src")[number % 2] / f"package{number}"
        folder.mkdir(parents=True)
        (folder / "first.xml").touch()
        for name in range(99):
            os.link(f"{folder}/first.xml", f"{folder}/{name}.java")
    index = start()
    index.shows()
    put(tmp_path / "src" / "package501" / "graal_dumps" / "a.bgv")
    index.shows("escapes")
    assert index.progress[-1][1] <= 3


def test_stopping_leaves_no_worker(tmp_path, start):
    def workers():
        return {child for child in psutil.Process().children() if "--multiprocessing-fork" in child.cmdline()}

    before = workers()
    put(tmp_path / "graal_dumps" / "a.bgv")
    index = start()
    index.shows("escapes")
    assert workers() - before
    index.stop()
    assert not workers() - before


def test_a_source_folder_under_home_is_watched(start, tmp_path, monkeypatch):
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path))
    for folder in ("root", "library"):
        (tmp_path / folder).mkdir()
    index = start(tmp_path / "root", source_paths=("~/library",))
    index.shows()
    source = tmp_path.resolve() / "library" / "Node.java"
    source.touch()
    wait_until(lambda: any(source in each.sources for each in index.changes))
