import gzip
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from irlsp.compilers import NotADumpError, open_dump
from irlsp.formats import records
from irlsp.formats.classfile import java_text
from irlsp.formats.stream import CutError
from irlsp.ir.dump import DumpError
from irlsp.ir.limits import MAX_NESTING
from tests.fuzz import classfile, hotspot_log, igv, jimage
from tests.hotspot.support import JAVA, content, findings, messages, read

sampled = settings(max_examples=40)
LOG = hotspot_log.seeds()[0]
XML = b"<graphDocument>\n" + b"".join(re.findall(rb"(?s)<group>.*?</group>\n", content("c2-26"))[7:9])
XML += b"</graphDocument>\n"
FILES = pytest.mark.parametrize(
    ("name", "data"), [("hotspot.log", LOG), ("graphs.xml", XML)], ids=["log", "xml"]
)
EDITS = st.lists(
    st.tuples(
        st.floats(0, 1),
        st.integers(0, 40),
        st.sampled_from([b"", b"<", b"'", b"\xff", b"-1", b"9" * 30, b"\0"]),
    ),
    min_size=1,
    max_size=4,
)


def edited(data, edits):
    for share, length, new in edits:
        at = int(share * len(data))
        data = data[:at] + new + data[at + length :]
    return data


def told(summary):
    return {each.id: each.sites for each in summary.compilations if each.judged}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("bad")


@pytest.mark.parametrize("name", ["hotspot.log", "graphs.xml"])
@sampled
@given(share=st.floats(0.01, 0.999))
def test_a_cut_file_gives_a_part_of_the_truth_and_says_so(folder, name, share):
    data = LOG if name.endswith("log") else XML
    cut = read(folder / name, data[: int(share * len(data))])
    assert told(cut).items() <= told(read(folder / name, data)).items()
    assert any(problem.cut for problem in cut.problems)


@pytest.mark.parametrize("harness", [hotspot_log, igv, classfile, jimage], ids=lambda module: module.__name__)
@sampled
@given(edits=EDITS)
def test_damage_gives_a_result_or_a_named_error(harness, edits):
    harness.exercise(edited(harness.seeds()[0], edits))


@FILES
@pytest.mark.parametrize(
    "save",
    [lambda data: data.replace(b"\n", b"\r\n"), lambda data: b"\xef\xbb\xbf" + data],
    ids=["crlf", "bom"],
)
def test_another_way_of_saving_changes_nothing(folder, name, data, save):
    assert findings(read(folder / name, save(data))) == findings(read(folder / name, data))


@FILES
def test_a_cut_gzip_gives_what_is_whole(folder, name, data):
    packed = gzip.compress(data)
    cut = read(folder / f"{name}.gz", packed[: len(packed) * 9 // 10])
    assert told(cut)
    assert [problem.cut for problem in cut.problems if "gzip" in problem.message] == [True]


@FILES
def test_utf16_is_named(folder, name, data):
    with pytest.raises(DumpError, match="UTF-16"):
        read(folder / name, data.decode().encode("utf-16"))


@pytest.mark.parametrize("name", ["pom.xml", "build.log"])
@pytest.mark.parametrize("data", [b"<?xml version='1.0'?>\n<project><group/></project>", b"INFO started\n"])
def test_other_programs_files_are_not_dumps(folder, name, data):
    with pytest.raises(NotADumpError):
        read(folder / name, data)


@pytest.mark.parametrize(
    "data", [b"", b"<?xml vers", b"<?xml version='1.0'?>\n", b"<?xml version='1.0'?>\n<hotsp"]
)
def test_a_file_too_short_to_tell_may_still_grow(folder, data):
    with pytest.raises(CutError):
        read(folder / "hotspot.log", data)


@pytest.mark.parametrize(
    ("name", "root"), [("hotspot.log", b"hotspot_log"), ("graphs.xml", b"graphDocument")]
)
def test_a_document_that_declares_entities_is_refused(folder, name, root):
    with pytest.raises(DumpError, match="no entity is expanded"):
        read(folder / name, b"<!DOCTYPE %s [<!ENTITY a 'b'>]><%s>&a;</%s>" % (root, root, root))


def test_an_entity_declared_further_in_is_not_expanded(folder):
    secret = folder / "secret.txt"
    secret.write_text("the secret")
    declared = b"<graphDocument><!DOCTYPE x [<!ENTITY a SYSTEM '%s'>]>" % secret.as_uri().encode()
    summary = read(
        folder / "graphs.xml", XML.replace(b"<graphDocument>", declared).replace(b"\nRoot<", b"&a;<")
    )
    assert all("undefined entity" in message for message in messages(summary))
    assert len(summary.problems) == 2


@FILES
def test_an_element_past_the_limit_is_refused(folder, name, data, monkeypatch):
    monkeypatch.setattr(records, "MAX_RECORD_BYTES", 2**20)
    endless = data[: data.rindex(b"</task>" if name.endswith("log") else b"</graph>")] + b" " * 2**22
    summary = read(folder / name, endless)
    assert any("past the limit" in message for message in messages(summary))
    assert told(summary)


def test_inlining_past_the_limit_is_refused(folder):
    opening = re.search(rb"<parse method='\d+' uses[^>]*>", LOG)[0]
    deep = opening * (MAX_NESTING + 1) + b"</parse>" * MAX_NESTING
    assert "nested past the limit" in messages(read(folder / "hotspot.log", LOG.replace(opening, deep, 1)))[0]


def test_inlining_up_to_the_limit_is_read(folder):
    opening = re.search(rb"<parse method='(\d+)' uses[^>]*>", LOG)
    level = b"<bc code='184' bci='0'/><call method='%s' count='-1'/>%s" % (opening[1], opening[0])
    deep = opening[0] + level * (MAX_NESTING - 10) + b"</parse>" * (MAX_NESTING - 10)
    summary = read(folder / "hotspot.log", LOG.replace(opening[0], deep, 1))
    assert (
        max(len(site.position.host) for each in summary.compilations for site in each.sites) > MAX_NESTING / 2
    )


def test_a_gzip_bomb_is_refused(folder):
    bomb = gzip.compress(LOG[:2000] + bytes(80 * 2**20), 9)
    assert any(
        "expands past the limit" in message for message in messages(read(folder / "hotspot.log.gz", bomb))
    )


def test_a_damaged_class_file_is_a_missing_one(folder):
    (folder / "classes" / "demo").mkdir(parents=True)
    (folder / "classes/demo/Cases.class").write_bytes((JAVA / "classes/demo/Cases.class").read_bytes()[:900])
    (folder / "damaged.log").write_bytes(LOG)
    assert "no class files for demo.Cases" in messages(open_dump(folder / "damaged.log").summarize())[0]


@sampled
@given(st.text())
def test_modified_utf8_comes_back_as_it_was(text):
    units = text.encode("utf-16-be")
    halves = "".join(chr(int.from_bytes(units[at : at + 2])) for at in range(0, len(units), 2))
    assert java_text(halves.encode("utf-8", "surrogatepass").replace(b"\0", b"\xc0\x80")) == text
