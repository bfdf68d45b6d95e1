import gzip
import math
import struct
import subprocess
import sys

import pytest

from irlsp.formats.bgv.document import Document
from irlsp.formats.stream import CutError
from irlsp.ir.dump import DumpError
from irlsp.ir.limits import MAX_NESTING, MAX_NODES, MAX_STRING_BYTES
from tests.bgv import writer as w
from tests.command import IRLSP

ONE_NODE = w.body(w.node(7, w.node_class(0, "demo.AddNode")))


def nodes_of(document, index=0):
    return document.graph(document.entries[index]).nodes


@pytest.mark.parametrize("version", [(6, 1), (7, 0), (8, 0)])
def test_reads_each_version(version):
    document = Document(w.file(w.graph("first", ONE_NODE), version=version))
    assert document.error is None
    assert nodes_of(document)[7].name == "AddNode"


@pytest.mark.parametrize("version", [(5, 0), (8, 1), (9, 0)])
def test_names_an_unknown_version(version):
    assert "version {}.{}".format(*version) in str(Document(w.file(version=version)).error)


def test_refuses_another_kind_of_file():
    with pytest.raises(DumpError, match="not a Graal dump"):
        Document(b"<html></html>")


@pytest.mark.parametrize("content", [b"", b"BI", b"BIGV\x07"])
def test_a_file_that_was_just_begun_is_only_cut(content):
    assert isinstance(Document(content).error, CutError)


def test_fills_a_title_with_its_arguments():
    arguments = [w.pooled(w.string(9, "100% Inlining")), b"\x01" + w.int32(3)]
    document = Document(w.file(w.graph("After %s, round %d", ONE_NODE, arguments)))
    assert document.entries[0].name == "After 100% Inlining, round 3"


def test_a_reference_means_what_its_id_held_at_that_place():
    def graph(value):
        first = w.node(1, w.node_class(0, "A"), (w.string(2, "name"), w.pooled(value)))
        second = w.node(2, w.node_class(0, "A"), (w.string_reference(2), w.pooled(w.string_reference(3))))
        return w.graph("g", w.body(first, second))

    document = Document(w.file(*(graph(w.string(3, word)) for word in ("old", "middle", "new"))))
    assert [nodes_of(document, index)[2].get("name") for index in (2, 0, 1)] == ["new", "old", "middle"]


def test_a_property_may_take_the_id_of_its_own_nodes_class():
    node = w.node(1, w.node_class(0, "A"), (w.string(0, "name"), b"\x05"))
    assert nodes_of(Document(w.file(w.graph("g", w.body(node)))))[1].properties() == {"name": True}


def test_decodes_each_kind_of_value():
    values = {
        "int": b"\x01" + w.int32(-5),
        "long": b"\x02" + struct.pack(">q", 2**40),
        "double": b"\x03" + struct.pack(">d", math.inf),
        "float": b"\x04" + struct.pack(">f", 0.5),
        "false": b"\x06",
        "null": b"\0\x05",
        "ints": b"\x07\x01" + w.int32(2) + w.int32(1) + w.int32(2),
        "no doubles": b"\x07\x03" + w.int32(-1),
        "words": b"\x07\0" + w.int32(1) + w.string(50, "面积 🙂"),
    }
    pairs = [(w.string(10 + index, name), value) for index, (name, value) in enumerate(values.items())]
    document = Document(w.file(w.graph("g", w.body(w.node(1, w.node_class(0, "A"), *pairs)))))
    assert list(nodes_of(document)[1].properties().values()) == [
        *(-5, 2**40, math.inf, 0.5, False, None),
        *([1, 2], [], ["面积 🙂"]),
    ]


@pytest.mark.parametrize(
    ("version", "prefix", "count"),
    [((8, 0), w.uint16(0xFFFF) + w.int32(70_000), 70_000), ((7, 0), w.uint16(40_000), 40_000)],
)
def test_counts_many_properties(version, prefix, count):
    many = prefix + b"".join(w.string(5, f"p{index}") + b"\x05" for index in range(count))
    document = Document(w.file(w.graph("g", w.body(graph_properties=many)), version=version))
    assert len(document.graph_properties(document.entries[0])) == count


def test_reads_files_that_were_joined():
    one = w.file(w.graph("g", ONE_NODE))
    assert len(Document(one + one).entries) == 2


def nested_graphs(depth):
    inner = w.body()
    for _ in range(depth):
        inner = w.body(graph_properties=w.properties((w.string(0, "ir"), b"\x08" + inner)))
    return w.graph("g", inner)


@pytest.mark.parametrize(
    ("record", "limit"),
    [
        (b"\x01" + w.int32(0) + w.int32(MAX_STRING_BYTES + 1), MAX_STRING_BYTES),
        (w.graph("g", w.properties() + w.int32(MAX_NODES + 1)), MAX_NODES),
        (nested_graphs(MAX_NESTING + 1), MAX_NESTING),
        ((b"\0\x05\x05\x05" + w.int32(0) + w.properties()) * (MAX_NESTING + 1), MAX_NESTING),
    ],
    ids=["string", "nodes", "graphs", "groups"],
)
def test_a_limit_is_named_and_earlier_graphs_stay(record, limit):
    document = Document(w.file(w.graph("first", ONE_NODE), record))
    assert f"limit of {limit}" in str(document.error)
    assert [entry.name for entry in document.entries] == ["first"]


def test_a_constant_that_contains_itself_is_damage():
    looping_enum = w.define(4, 2, b"\x02" + w.uint16(4) + w.int32(0))
    document = Document(w.file(w.graph("first", ONE_NODE), w.graph("%s", ONE_NODE, [w.pooled(looping_enum)])))
    assert "damaged at byte" in str(document.error)
    assert len(document.entries) == 1


@pytest.mark.skipif(sys.platform != "linux", reason="lacks a reliable cap on a process's memory")
def test_a_gzip_bomb_is_refused_under_a_cap_on_memory_and_time(tmp_path):
    bomb = tmp_path / "bomb.bgv.gz"
    sound = b"\x03" + w.properties((w.string(0, "name"), w.pooled(w.string(1, "x" * 2**24))))
    bomb.write_bytes(gzip.compress(w.file()) + gzip.compress(sound) * 500)
    caps = "ulimit -v 600000 -t 120"
    command = ["bash", "-c", f'{caps}; exec "$@"', "-", *IRLSP, "list", bomb]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert result.returncode == 2
    assert "past the limit of 200 times" in result.stderr
