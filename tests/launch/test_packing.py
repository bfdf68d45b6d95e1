import gzip

from irlsp.launch.packing import pack_graphs

LARGE = b"BIGV" * 2**20


def test_only_large_graphs_are_packed(tmp_path):
    for name, content in {"a[f].bgv": LARGE, "b.bgv": b"BIGV", "truffle.trace": LARGE}.items():
        (tmp_path / name).write_bytes(content)
    pack_graphs(tmp_path)
    assert {each.name for each in tmp_path.iterdir()} == {"a[f].bgv.gz", "b.bgv", "truffle.trace"}
    assert gzip.decompress((tmp_path / "a[f].bgv.gz").read_bytes()) == LARGE


def test_a_graph_that_cannot_be_packed_stays(tmp_path):
    (tmp_path / "a.bgv").write_bytes(LARGE)
    (tmp_path / "a.bgv.gz").mkdir()
    pack_graphs(tmp_path)
    assert {each.name for each in tmp_path.iterdir()} == {"a.bgv", "a.bgv.gz"}
    assert (tmp_path / "a.bgv").read_bytes() == LARGE
