"""Cuts and damages real dumps: the result is a prefix of the truth, or a named problem."""

import gzip

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from irlsp.compilers import open_dump
from irlsp.formats.bgv.document import Document
from tests.fuzz.bgv import exercise, seeds
from tests.paths import DATA

SAMPLES = seeds()
samples = st.sampled_from(range(len(SAMPLES))).map(SAMPLES.__getitem__)
sampled = settings(
    max_examples=80,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)


def outline(document):
    return [(entry.name, entry.node_count) for entry in document.entries]


@sampled
@given(samples, st.floats(0, 1))
def test_a_cut_file_gives_a_prefix(content, share):
    length = int(len(content) * share)
    cut = Document(content[:length])
    assert outline(cut) == outline(Document(content))[: len(cut.entries)]
    assert cut.error is None or str(cut.error) == f"ends early, at byte {length}"


@sampled
@given(samples, st.floats(0.01, 0.99), st.binary(min_size=1, max_size=4))
def test_damage_keeps_the_graphs_before_it(content, share, noise):
    at = int(len(content) * share)
    damaged = content[:at] + noise + content[at + len(noise) :]
    whole = outline(Document(content[:at]))
    document = Document(damaged)
    assert outline(document)[: len(whole)] == whole
    assert document.error is None or "at byte" in str(document.error)
    exercise(damaged)


def test_a_writer_that_failed_leaves_its_earlier_graphs_and_one_problem():
    path = next((DATA / "broken/writer-failed").glob("*].bgv.gz"))
    dump = open_dump(path)
    summary = dump.summarize()
    assert dump.units[0].phases
    assert [(problem.file, problem.cut) for problem in summary.problems] == [(str(path), False)]
    assert "damaged at byte 9426157" in summary.problems[0].message
    assert [(each.name, each.judged) for each in summary.compilations] == [("_find_and_load_unlocked", False)]


@pytest.mark.parametrize("name", ["cut.bgv", "cut.bgv.gz", "CUT.BGV.GZ"])
def test_a_file_cut_after_the_judged_graph_keeps_its_sites(tmp_path, name):
    content = SAMPLES[0] if name == "cut.bgv" else gzip.compress(SAMPLES[0])
    path = tmp_path / name
    path.write_bytes(content[:-200])
    summary = open_dump(path).summarize()
    assert [problem.cut for problem in summary.problems] == [True]
    assert [site.subject for site in summary.compilations[0].sites] == ["demo.geo.Point"]
