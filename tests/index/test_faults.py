"""Each fault loses at most its own file."""

import json
import os
import resource
import subprocess
import sys
from contextlib import closing

import pytest

from irlsp.compilers import ClassPath
from irlsp.index import pool
from irlsp.index.cache import Cache
from irlsp.index.entry import Outcome
from irlsp.index.workers import Worker
from tests.command import IRLSP
from tests.files import java_dump
from tests.index.dumps import methods, put, read_folder, reads

# Root reads and writes anything, unless it gives up the right to.
AS_USER = ["setpriv", "--bounding-set=-dac_override,-dac_read_search"] if os.geteuid() == 0 else []


def command(folder, *paths):
    return [*AS_USER, *IRLSP, "report", "--format=json", "--root", folder, *paths]


def report(folder, **options):
    done = subprocess.run(command(folder, folder), capture_output=True, text=True, **options)
    assert (done.returncode, done.stderr) == (0, "")
    found = json.loads(done.stdout)
    problems = {os.path.relpath(each["file"], folder): each["message"] for each in found["problems"]}
    return [finding["rule"] for finding in found["findings"]], problems


def suffer(folder, fault):
    put(folder / "good.bgv", "locks")
    put(folder / f"{fault}.bgv")
    entries = read_folder(folder)
    assert methods([entries["good.bgv"]]) == ["locks"]
    return entries[f"{fault}.bgv"]


def test_a_worker_killed_mid_file_is_replaced_and_the_file_read_again(tmp_path, faults):
    entry = suffer(tmp_path, "killed")
    assert (methods([entry]), entry.all_problems) == (["escapes"], ())


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ("always-killed", "the worker process ended"),
        ("raises", "KeyError: 'a bug in a reader'"),
        ("recurses", "RecursionError"),
    ],
)
def test_a_reader_that_fails_gives_one_problem_which_is_not_cached(tmp_path, faults, fault, message):
    (problem,) = suffer(tmp_path, fault).all_problems
    assert message in problem.message
    assert problem.file == str(tmp_path / f"{fault}.bgv")
    before = len(reads(tmp_path))
    read_folder(tmp_path)
    assert set(reads(tmp_path)[before:]) == {f"{fault}.bgv"}


def test_a_dump_replaced_while_it_is_read_gives_the_new_one(tmp_path, faults):
    assert methods([suffer(tmp_path, "replaced")]) == ["boxes"]


def test_a_dump_truncated_while_it_is_read_is_read_as_cut(tmp_path, faults):
    (problem,) = suffer(tmp_path, "truncated").all_problems
    assert problem.cut


def test_a_dump_renamed_while_it_is_read_is_found_under_its_new_name(tmp_path, faults):
    assert suffer(tmp_path, "renamed").outcome is Outcome.FAILED
    assert read_folder(tmp_path).keys() == {"good.bgv", "elsewhere.bgv"}


def test_with_no_process_to_be_had_each_file_says_so(tmp_path, monkeypatch):
    def refuse(worker):
        raise BlockingIOError(11, "Resource temporarily unavailable")

    monkeypatch.setattr(Worker, "start", refuse)
    for number in range(3):
        put(tmp_path / f"{number}.bgv")
    messages = [entry.all_problems[0].message for entry in read_folder(tmp_path).values()]
    assert len(messages) == 3
    assert all("no worker process could be started" in message for message in messages)


def test_large_dumps_are_not_held_at_the_same_time(tmp_path, monkeypatch):
    monkeypatch.setattr(pool, "_cores", lambda: 2)
    large, small = put(tmp_path / "large.bgv", "allocatesInLoop"), put(tmp_path / "small.bgv")
    monkeypatch.setattr(pool, "MAX_HELD_BYTES", large.stat().st_size + small.stat().st_size)
    with closing(pool.Pool(Cache())) as workers:
        workers.submit(str(large), ClassPath())
        assert [workers.has_room_for(str(file)) for file in (large, small)] == [False, True]
    monkeypatch.setattr(pool, "MAX_HELD_BYTES", 1)
    assert methods(read_folder(tmp_path).values()) == [
        "allocatesInLoop",
        "escapes",
    ]


def test_unreadable_files_and_folders_are_named(tmp_path):
    put(tmp_path / "good.bgv")
    put(tmp_path / "secret.bgv", "boxes").chmod(0)
    put(tmp_path / "closed" / "a.bgv", "locks").parent.chmod(0)
    denied = "can't be read: Permission denied"
    assert report(tmp_path) == (["allocation"], {"secret.bgv": denied, "closed": denied})
    (tmp_path / "secret.bgv").chmod(0o600)
    (tmp_path / "closed").chmod(0o700)
    assert sorted(report(tmp_path)[0]) == ["allocation", "boxing", "lock"]


def test_a_name_that_is_not_utf8_is_a_problem_of_its_own(tmp_path):
    put(tmp_path / "good.bgv")
    put(tmp_path / os.fsdecode(b"caf\xe9.bgv"), "boxes")
    rules, problems = report(tmp_path)
    assert rules == ["allocation"]
    assert ["rename it" in message for message in problems.values()] == [True]


def test_a_full_disk_leaves_no_half_entry(tmp_path, cache_folder):
    put(tmp_path / "a.bgv")
    found = report(tmp_path, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (64, 64)))
    assert found == (["allocation"], {})
    assert list(cache_folder.iterdir()) == []


def test_a_read_only_cache_is_still_read(tmp_path, cache_folder):
    put(tmp_path / "a.bgv")
    report(tmp_path)
    cache_folder.chmod(0o500)
    put(tmp_path / "b.bgv", "locks")
    assert report(tmp_path) == (["allocation", "lock"], {})
    assert len(list(cache_folder.iterdir())) == 2  # a summary and an analysis


def test_a_file_in_the_way_of_the_cache_is_left_alone(tmp_path, cache_folder):
    put(tmp_path / "a.bgv")
    cache_folder.write_text("mine")
    assert report(tmp_path) == (["allocation"], {})
    assert cache_folder.read_text() == "mine"


def test_three_processes_fill_one_cache_at_once(tmp_path, cache_folder):
    for number in range(40):
        put(tmp_path / f"{number}.bgv", ("escapes", "boxes")[number % 2])
    processes = [subprocess.Popen(command(tmp_path, tmp_path), stdout=subprocess.PIPE) for _ in range(3)]
    (output,) = {process.communicate()[0] for process in processes}
    assert len(json.loads(output)["findings"]) == 2
    assert subprocess.check_output(command(tmp_path, tmp_path)) == output
    assert len(list(cache_folder.iterdir())) == 41


@pytest.mark.skipif(sys.platform != "linux", reason="lacks Linux, which tells whether a file has a writer")
def test_a_cut_dump_is_a_problem_only_once_its_writer_has_gone(tmp_path):
    put(tmp_path / "good.bgv", "locks")
    with (tmp_path / "a.bgv").open("wb", buffering=0) as writer:
        assert report(tmp_path)[1] == {}
        writer.write(java_dump("escapes")[:20_000])
        assert report(tmp_path)[1] == {}
    assert "byte" in report(tmp_path)[1]["a.bgv"]
