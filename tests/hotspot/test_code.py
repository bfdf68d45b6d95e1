"""What a log's machine code says, against the bytes that the same run counted."""

import gzip
import random
import re
import shutil
from functools import cache

import pytest

from irlsp.compilers import ClassPath, open_dump
from irlsp.formats.hotspot_log.code import parse_calls, parse_code
from irlsp.formats.hotspot_log.messages import vm_messages
from irlsp.ir.dump import DumpError
from irlsp.ir.sites import Kind, Why
from tests import tools
from tests.command import irlsp
from tests.hotspot.support import PROGRAMS, newest, read, sites
from tests.hotspot.survivors import CASES, RECORDED, RELEASES

CLASSES = ClassPath((str(RECORDED / "classes"),))
PRINTED = re.compile(rb"(?s)<print_nmethod .*?</print_nmethod>")
SOURCE = (PROGRAMS / "Survivors.java").read_text().splitlines()

each_release = pytest.mark.parametrize("release", RELEASES)


@cache
def log(release):
    return gzip.decompress((RECORDED / f"jdk-{release}/hotspot.log.gz").read_bytes())


@cache
def summary(release):
    return open_dump(RECORDED / f"jdk-{release}/hotspot.log.gz", CLASSES).summarize()


def printed(release, method):
    return [each for each in PRINTED.findall(log(release)) if f"Survivors::{method} (".encode() in each][-1]


def hot(release, method, *kinds):
    return [site for site in sites(summary(release), method, *kinds) if site.frequency]


@each_release
def test_the_cases_that_allocate_are_those_whose_code_does(release):
    counted = dict(map(str.split, (RECORDED / f"jdk-{release}/bytes.txt").read_text().splitlines()))
    found = {name for name in CASES if hot(release, name, Kind.ALLOCATION, Kind.BOX)}
    assert found == {name for name in CASES if int(counted[name])}


@each_release
def test_an_array_that_went_without_a_word_is_good_news(release, tmp_path):
    assert [site.subject for site in hot(release, "unusedArray", Kind.REMOVED_ALLOCATION)] == ["int[]"]
    assert not any("inferred" in each for each in newest(summary(release), "unusedArray").advice)
    bare = read(tmp_path / "bare.log", PRINTED.sub(b"", log(release)), CLASSES)
    assert any("inferred" in each for each in newest(bare, "unusedArray").advice)
    assert newest(bare, "passesVector").incomplete


@each_release
def test_an_object_that_holds_itself_is_no_doubt(release):
    (site,) = hot(release, "holdsItself", Kind.ALLOCATION)
    assert (site.size, site.doubtful) == (24, False)


@pytest.mark.parametrize(("release", "boxes"), [(17, 1), (21, 0), (25, 2)])
def test_each_box_of_a_hash_is_told_apart(release, boxes):
    assert len(hot(release, "hashes", Kind.BOX)) == boxes


@each_release
def test_calls_and_locks(release):
    assert [site.subject for site in hot(release, "dispatches")] == ["Survivors$Step.next"]
    locks = hot(release, "locks", Kind.LOCK, Kind.REMOVED_LOCK)
    assert [site.kind for site in locks] == [Kind.REMOVED_LOCK, Kind.LOCK]


@each_release
def test_a_vector_that_is_passed_to_a_call_is_boxed(release):
    (site,) = hot(release, "passesVector", Kind.ALLOCATION)
    assert (site.subject, site.size) == ("jdk.incubator.vector.IntVector", 48)
    assert site.cause.why is Why.BOXED_VECTOR


@pytest.mark.live
def test_a_measured_run_keeps_a_vectors_cause(tmp_path):
    shutil.copy(PROGRAMS / "Survivors.java", tmp_path)
    flags = ["--add-modules=jdk.incubator.vector", "-XX:CompileCommand=dontinline,Survivors::*"]
    program = ["-cp", RECORDED / "classes", "Survivors", *["passesVector"] * 5]
    report = irlsp(tmp_path, "run", "--", tools.jdk(25), *flags, *program).stdout
    assert report.startswith("passesVector 48\n")
    assert "`add(i)` boxes an IntVector on every call" in report
    assert "is passed to a call that is not inlined" in report


@each_release
def test_only_a_loop_with_a_call_on_its_usual_path_spills(release):
    (site,) = hot(release, "callsInLoop", Kind.SPILL)
    assert "for (" in SOURCE[site.position.host[0].line - 1]
    assert site.count >= 2
    assert not hot(release, "plainLoop", Kind.SPILL)
    assert not hot(release, "allocatesInLoop", Kind.SPILL)


def test_code_that_comes_after_its_task_was_judged_counts(tmp_path):
    path, end = tmp_path / "growing.log", b"</hotspot_log>"
    begun = PRINTED.sub(b"", log(17)).partition(end)[0]
    earlier = read(path, begun, CLASSES)
    assert sites(earlier, "unusedArray", Kind.ALLOCATION)
    path.write_bytes(begun + printed(17, "unusedArray") + end)
    assert not sites(open_dump(path, CLASSES).summarize(earlier), "unusedArray", Kind.ALLOCATION)


@each_release
def test_other_threads_may_write_between_any_two_rows(release):
    chance = random.Random(release)
    whole, other = printed(release, "hashes"), printed(release, "locks")
    rows = [row.start() for row in re.finditer(rb"\n  0x", whole)]
    for _ in range(20):
        mixed = whole
        for at in sorted(chance.sample(rows, 3), reverse=True):
            theirs = chance.choice([other, b"<task_queued compile_id='9'/>"])
            mixed = b"%s\n<writer thread='2'/>\n%s\n<writer thread='1'/>%s" % (mixed[:at], theirs, mixed[at:])
        assert parse_code(mixed, "amd64") == parse_code(whole, "amd64")
        assert list(parse_calls(mixed, "amd64")) == list(parse_calls(whole, "amd64"))


def test_damaged_code_is_read_or_refused():
    chance, whole = random.Random(1), printed(25, "hashes")
    refused = 0
    for _ in range(200):
        at = chance.randrange(len(whole))
        damaged = whole[:at] + chance.randbytes(chance.randrange(4)) + whole[at + chance.randrange(200) :]
        try:
            list(parse_calls(damaged, "amd64"))
            code = parse_code(damaged, "amd64")
        except DumpError:
            refused += 1
        else:
            assert code.start + len(code.data) >= code.stubs
    assert 0 < refused < 200


def test_the_vms_own_words_are_told_from_its_code(tmp_path):
    path = tmp_path / "hotspot.log"
    path.write_bytes(
        log(25).replace(b"</print_nmethod>\n", b"</print_nmethod>\nFull thread dump &lt;1&gt;\n", 1)
    )
    assert [line for line in vm_messages(path) if "CompileCommand" not in line] == ["Full thread dump <1>"]
