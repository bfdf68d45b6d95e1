import gzip
import os
import shutil
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from irlsp.compilers import ClassPath
from irlsp.index import cache
from irlsp.index.stamps import UNSETTLED
from tests.files import java_dump
from tests.index.dumps import methods, put, read_folder, reads, summary
from tests.paths import EXAMPLES
from tests.waiting import wait_until

pytestmark = pytest.mark.usefixtures("faults")


def test_only_what_changed_is_read_again(tmp_path):
    put(tmp_path / "a.bgv")
    (tmp_path / "pom.xml").write_text("<project/>")
    first = read_folder(tmp_path)
    assert read_folder(tmp_path) == first
    put(tmp_path / "b.bgv", "boxes")
    read_folder(tmp_path)
    assert reads(tmp_path) == ["a.bgv", "b.bgv"]


def test_with_all_in_the_cache_no_process_is_started(tmp_path):
    put(tmp_path / "a.bgv")
    command = [sys.executable, "-X", "importtime", "-m", "irlsp", "report", "."]
    cold, warm = (subprocess.run(command, cwd=tmp_path, capture_output=True, check=True) for _ in range(2))
    assert cold.stdout == warm.stdout
    assert (b"multiprocessing" in cold.stderr, b"multiprocessing" in warm.stderr) == (True, False)


def test_a_rewrite_that_keeps_size_and_time_is_noticed(tmp_path):
    dump = put(tmp_path / "a.bgv")
    before = dump.stat()
    read_folder(tmp_path)
    dump.write_bytes(java_dump("escapes").replace(b"escapes", b"ESCAPES"))
    os.utime(dump, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert methods([read_folder(tmp_path)["a.bgv"]]) == ["ESCAPES"]


def test_the_earlier_summary_is_offered_only_for_a_file_that_grew(tmp_path):
    dump, whole = tmp_path / "a.bgv", java_dump("escapes")
    for data in (whole[:-100], whole, java_dump("allocatesInLoop")):
        dump.write_bytes(data)
        read_folder(tmp_path)
    assert reads(tmp_path) == ["a.bgv", "a.bgv extended", "a.bgv"]


def test_a_companion_that_turns_up_voids_the_entry(tmp_path):
    main, asts = sorted((EXAMPLES / "python" / "graal_dumps").glob("*-5983*"))
    (tmp_path / "a.bgv").write_bytes(gzip.decompress(main.read_bytes()))
    assert not summary(read_folder(tmp_path)["a.bgv"]).compilations[0].texts
    shutil.copy(asts, tmp_path / "a_1.bgv.gz")
    assert summary(read_folder(tmp_path)["a.bgv"]).compilations[0].texts
    assert "a.bgv extended" not in reads(tmp_path)


def test_a_companion_that_is_newer_than_the_read_is_not_trusted_at_once(tmp_path):
    for dump in (EXAMPLES / "python" / "graal_dumps").glob("*-5983*"):
        os.utime(shutil.copy(dump, tmp_path), (2**32, 2**32))
    name = min(path.name for path in tmp_path.iterdir())
    assert UNSETTLED in [file.stamp for file in read_folder(tmp_path)[name].files]
    wait_until(lambda: read_folder(tmp_path)[name].is_current(ClassPath()))


def test_a_change_of_the_readers_code_voids_every_entry(tmp_path, monkeypatch):
    package = tmp_path / "irlsp"
    (package / "compilers").mkdir(parents=True)
    monkeypatch.setattr("irlsp.__file__", str(package / "__init__.py"))
    monkeypatch.setattr(cache, "_code_checksum", cache._code_checksum.__wrapped__)
    put(tmp_path / "a.bgv")
    for code in ("old", "", "newer"):
        if code:
            (package / "compilers" / "reader.py").write_text(code)
        read_folder(tmp_path)
    assert reads(tmp_path) == ["a.bgv", "a.bgv"]


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: data[: len(data) // 2],
        lambda data: data.replace(b"escapes", b"ESCAPES"),
        lambda data: b"cos\nsystem\n(S'false'\ntR.",
    ],
)
def test_a_damaged_entry_is_made_again(tmp_path, cache_folder, damage):
    put(tmp_path / "a.bgv")
    first = read_folder(tmp_path)
    (stored,) = cache_folder.iterdir()
    stored.write_bytes(damage(stored.read_bytes()))
    assert read_folder(tmp_path) == first
    assert methods(first.values()) == ["escapes"]
    assert cache.Cache().summary(str(tmp_path / "a.bgv"))


def test_no_change_of_one_byte_gives_another_summary(tmp_path, cache_folder):
    dump = put(tmp_path / "a.bgv")
    read_folder(tmp_path)
    (stored,) = cache_folder.iterdir()
    encoded, whole = stored.read_bytes(), cache.Cache().summary(str(dump))

    @given(st.integers(0, len(encoded) - 1), st.integers(1, 255))
    def is_refused(at, flip):
        stored.write_bytes(encoded[:at] + bytes([encoded[at] ^ flip]) + encoded[at + 1 :])
        assert cache.Cache().summary(str(dump)) in (None, whole)

    is_refused()


def test_the_bound_evicts_the_longest_unused_and_nothing_foreign(tmp_path, cache_folder, monkeypatch):
    monkeypatch.setattr(cache, "BLOCK_BYTES", 10**6)
    monkeypatch.setattr(cache, "MAX_BYTES", 2 * 10**6)
    for name in "abc":
        put(tmp_path / name / "x.bgv")
    read_folder(tmp_path / "a")
    read_folder(tmp_path / "b")
    (cache_folder / "notes.txt").write_text("mine")
    for file in cache_folder.iterdir():
        os.utime(file, (0, 0))
    for name in "acab":
        read_folder(tmp_path / name)
    assert [len(reads(tmp_path / name)) for name in "abc"] == [1, 2, 1]
    assert len(list(cache_folder.iterdir())) == 3
    assert (cache_folder / "notes.txt").exists()
