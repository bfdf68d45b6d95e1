"""Readers hold no more of a file than they have use for."""

import gzip
import random
import re
import tracemalloc

import pytest
from hypothesis import given
from hypothesis import strategies as st

from irlsp.compilers import open_dump
from irlsp.formats import stream
from irlsp.formats.bgv.document import Document
from tests.files import java_dump, put

MEGABYTE = 2**20


@pytest.fixture
def small_limits(monkeypatch):
    monkeypatch.setattr(stream, "FIRST_LOOK_BYTES", MEGABYTE)
    monkeypatch.setattr(stream, "MAX_STRING_BYTES", MEGABYTE)


@pytest.mark.parametrize(
    ("name", "start", "filler", "problem"),
    [
        ("a.bgv.gz", java_dump("escapes"), b"\xff", "damaged at byte"),
        ("a.trace.gz", b"[engine] a message\n", b"\0", "a line past the limit"),
        ("a.trace.gz", b"[engine] a message\n", b"no entry\n", "an entry past the limit"),
        ("a.inlining.gz", b"compilation of a.A.f()\n", b"\0", "a line past the limit"),
    ],
    ids=["graphs", "trace line", "trace entry", "inlining log"],
)
def test_a_packed_file_is_unpacked_little_further_than_its_damage(
    tmp_path, small_limits, name, start, filler, problem
):
    # With some noise, it stays under the limit on the ratio.
    noise = random.Random(0).randbytes(8000).replace(b"\n", b" ")
    megabyte = gzip.compress(filler * (MEGABYTE // len(filler)) + noise)
    path = put(tmp_path / name, gzip.compress(start) + megabyte * 200)
    tracemalloc.start()
    try:
        dump = open_dump(path)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert [(problem in each.message, each.cut) for each in dump.problems] == [(True, False)]
    assert peak < 20 * MEGABYTE
    assert bool(dump.units) == ("bgv" in name)


def test_a_sound_file_is_read_whole_through_every_look(tmp_path, monkeypatch):
    monkeypatch.setattr(stream, "FIRST_LOOK_BYTES", 1)
    monkeypatch.setattr(stream, "CHUNK_BYTES", 3)
    content = java_dump("escapes")
    document = Document.read(put(tmp_path / "a.bgv.gz", gzip.compress(content)))
    assert document.error is None
    assert [each.name for each in document.entries] == [each.name for each in Document(content).entries]


@given(st.lists(st.sampled_from(["\n", "\r\n", "> ", " ", "é"])).map("".join), st.integers(1, 9))
def test_entries_do_not_depend_on_where_chunks_end(tmp_path_factory, text, chunk_bytes):
    between = re.compile(r"\n(?=> )")
    text = f"> first\n{text}"
    path = put(tmp_path_factory.getbasetemp() / "entries.log", text.encode("utf-8-sig"))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(stream, "CHUNK_BYTES", chunk_bytes)
        entries = list(stream.read_entries(path, between))
    assert entries == between.split(text.replace("\r\n", "\n").rpartition("\n")[0])
