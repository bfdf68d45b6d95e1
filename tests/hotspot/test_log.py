import os
import re
import shutil
import zipfile

import pytest

from irlsp.compilers import ClassPath, open_dump
from irlsp.compilers.hotspot_log import builds
from irlsp.compilers.hotspot_log import dump as log_dump
from irlsp.formats import records, tiers
from irlsp.formats.hotspot_log import scan
from irlsp.ir.sites import Kind, Why
from tests.hotspot.support import (
    CLASSES,
    JAVA,
    content,
    dump_path,
    findings,
    messages,
    newest,
    read,
    sites,
    summary,
)

LOG = content("log-25")
THREADS = re.findall(rb"<compilation_log thread='(\d+)'>\n(.*?)</compilation_log>", LOG, re.DOTALL)
NO_JDK = LOG.replace(b"java.vm.version=", b"java.vm.version=0.")
ESCAPES = re.search(rb"<task compile_id='100'.*?</task>\n", LOG, re.DOTALL)[0]


@pytest.fixture
def log(tmp_path):
    return tmp_path / "hotspot.log"


def running_vm(log, share):
    """The files as they are when the compiler threads have written this share of their output."""
    head = LOG[: LOG.index(b"<tty_done") - 20]
    log.write_bytes(
        head.replace(b"/tmp/", os.fsencode(log.parent) + b"/").replace(b"time_ms='1", b"time_ms='")
    )
    for thread, text in THREADS:
        log.with_name(f"hs_c{thread.decode()}_pid18772.log").write_bytes(text[: int(len(text) * share)])


def exit_vm(log):
    with log.open("ab") as growing:
        growing.write(LOG[LOG.index(b"<tty_done") - 20 :])
    for thread_file in log.parent.glob("hs_c*"):
        thread_file.unlink()


@pytest.fixture
def calls(monkeypatch):
    """Notes the first argument of each call of a module's function."""

    def watch(module, name):
        noted, function = [], getattr(module, name)
        monkeypatch.setattr(module, name, lambda *given: noted.append(given[0]) or function(*given))
        return noted

    return watch


def work(summary):
    return [(each.id, each.name, each.judged, each.sites) for each in summary.compilations]


def test_a_running_vm_is_read_from_its_threads_files(log):
    running_vm(log, 1)
    live = open_dump(log, CLASSES).summarize()
    assert work(live) == work(summary("log-25"))
    assert not [problem for problem in live.problems if problem.cut]
    assert {str(path) for path in log.parent.glob("hs_c*")} <= set(live.companions)


def test_growing_files_are_read_only_where_they_grew(log, monkeypatch):
    running_vm(log, 0.5)
    earlier = open_dump(log, CLASSES).summarize()
    running_vm(log, 1)
    fresh = open_dump(log, CLASSES).summarize()
    starts, read_chunks = [], records.read_chunks
    dump = open_dump(log, CLASSES)
    monkeypatch.setattr(records, "read_chunks", lambda path, at: starts.append(at) or read_chunks(path, at))
    assert findings(dump.summarize(earlier)) == findings(fresh) != findings(earlier)
    assert len(starts) == 3
    assert min(starts) > 50_000


def test_a_live_summary_goes_on_into_the_finished_log(log):
    running_vm(log, 0.5)
    earlier = open_dump(log, CLASSES).summarize()
    exit_vm(log)
    assert findings(open_dump(log, CLASSES).summarize(earlier)) == findings(
        open_dump(log, CLASSES).summarize()
    )


def test_each_task_is_judged_once_and_each_class_parsed_once(log, calls):
    judged, parsed = calls(log_dump, "parse_task"), calls(builds, "ClassFile")
    earlier = None
    for share in (0.3, 0.6, 1):
        running_vm(log, share)
        earlier = open_dump(log, CLASSES).summarize(earlier)
    assert len(set(judged)) == len(judged) > 10
    assert len(set(parsed)) == len(parsed) > 10
    judged.clear()
    outlined, scanned = calls(log_dump, "outline"), calls(scan, "_task")
    exit_vm(log)
    assert work(open_dump(log, CLASSES).summarize(earlier)) == work(earlier)
    assert judged == outlined == scanned == []


@pytest.mark.parametrize("newline", [b"\n", b"\r\n"], ids=["copied", "copied as text"])
def test_tasks_of_a_threads_file_are_found_again_in_the_log(log, newline):
    running_vm(log, 0.7)
    for file in log.parent.glob("hs_c*"):
        file.write_bytes(file.read_bytes().replace(b"\n", newline))
    without_classes = open_dump(log, ClassPath()).summarize()
    exit_vm(log)
    later, fresh = open_dump(log, CLASSES).summarize(without_classes), open_dump(log, CLASSES).summarize()
    assert (later.compilations, later.problems) == (fresh.compilations, fresh.problems)


def test_newer_code_and_later_traps_reach_a_live_summary(log):
    running_vm(log, 1)
    earlier = open_dump(log, CLASSES).summarize()
    trap = re.search(rb"(?s)<uncommon_trap thread[^>]*compile_id='103'.*?</uncommon_trap>\n", LOG)[0]
    log.write_bytes(log.read_bytes() + b"\n" + trap)
    (c2,) = (file for file in log.parent.glob("hs_c*") if ESCAPES in file.read_bytes())
    c2.write_bytes(c2.read_bytes() + ESCAPES.replace(b"'100'", b"'900'").replace(b"stamp='0.", b"stamp='9."))
    later = open_dump(log, CLASSES).summarize(earlier)
    assert findings(later) == findings(open_dump(log, CLASSES).summarize())
    assert [each.judged for each in later.compilations if each.id in (100, 900)] == [False, True]
    assert [s.count for c in later.compilations if c.id == 103 for s in c.sites if s.kind is Kind.DEOPT] == [
        2
    ]


def test_classes_that_were_moved_or_built_again_alike_cost_no_judging(log, calls):
    earlier = read(log, LOG)
    moved = shutil.copytree(JAVA / "classes", log.with_name("moved"), copy_function=shutil.copy)
    judged, parsed = calls(log_dump, "parse_task"), calls(builds, "ClassFile")
    later = open_dump(log, ClassPath((str(moved), *CLASSES.entries))).summarize(earlier)
    assert (later.compilations, later.problems) == (earlier.compilations, earlier.problems)
    assert str(moved / "demo" / "Cases.class") in later.companions
    assert judged == parsed == []


def test_other_bytes_of_the_same_size_and_time_are_read_again(log):
    classes = ClassPath((str(shutil.copytree(JAVA / "classes", log.with_name("built"))),))
    earlier = read(log, LOG, classes)
    file = log.with_name("built") / "demo" / "Cases.class"
    status = file.stat()
    file.write_bytes(file.read_bytes().replace(b"Cases.java", b"Other.java"))
    os.utime(file, ns=(status.st_atime_ns, status.st_mtime_ns))
    later = open_dump(log, classes).summarize(earlier)
    assert sites(later, "escapes")[0].position.host[0].file == "Other.java"


def test_a_killed_vm_whose_files_are_gone_says_so(log):
    running_vm(log, 1)
    for thread_file in log.parent.glob("hs_c*"):
        thread_file.unlink()
    empty = open_dump(log, CLASSES).summarize()
    assert empty.compilations == ()
    assert any("did not exit normally" in message for message in messages(empty))


def test_escapes_in_a_name_are_its_characters(log):
    with_escapes = LOG.replace(b"escapesSometimes", rb"esc\u00e4pes\ud835\udcb3")
    assert newest(read(log, with_escapes), "esc\u00e4pes\U0001d4b3").sites


def test_a_log_cannot_have_any_other_file_read(log):
    running_vm(log, 1)
    for thread_file in list(log.parent.glob("hs_c*")):
        thread_file.rename(thread_file.with_suffix(".txt"))
    named = read(log, log.read_bytes().replace(b"_pid18772.log", b"_pid18772.txt"))
    assert named.compilations == ()


def test_an_older_process_of_the_same_id_is_not_this_one(log):
    running_vm(log, 1)
    for thread_file in log.parent.glob("hs_c*"):
        os.utime(thread_file, (1, 1))
    assert open_dump(log, CLASSES).summarize().compilations == ()


@pytest.mark.parametrize("thread", [0, 1])
def test_a_fragment_loses_only_its_own_task(log, thread):
    fragment = b"<fragment>\n<![CDATA[\n" + ESCAPES[:400].replace(b"'100'", b"'999'") + b"]]>\n</fragment>\n"
    end = THREADS[thread][1][-300:] + b"</compilation_log>"
    cut = read(log, LOG.replace(end, end.replace(b"</compilation_log>", fragment + b"</compilation_log>")))
    assert work(cut) == work(summary("log-25"))
    assert messages(cut) == messages(summary("log-25"))


def test_a_failure_has_its_reason_but_a_withdrawn_task_is_none(log):
    def failing(reason):
        task = ESCAPES.replace(
            b"<task_done success='1'", b"<failure reason='%s'/><task_done success='0'" % reason
        )
        return [each for each in read(log, LOG.replace(ESCAPES, task)).compilations if each.id == 100]

    assert [(each.failure, each.judged) for each in failing(b"out of nodes")] == [("out of nodes", False)]
    assert failing(b"stale task") == []


def test_a_retry_forgets_what_the_first_try_removed(log):
    parse = ESCAPES[ESCAPES.index(b"<parse ") : ESCAPES.rindex(b"</parse>") + 8]
    first_try = b"<eliminate_allocation type='1389'><jvms bci='0' method='1387'/></eliminate_allocation>"
    assert sites(read(log, LOG.replace(parse, parse + first_try)), "escapes") == []
    retried = parse + first_try + b"<failure reason='retry without escape analysis'/>" + parse
    assert len(sites(read(log, LOG.replace(parse, retried)), "escapes")) == 1


def test_only_the_newest_of_repeated_compilations_is_judged(log):
    again = ESCAPES.replace(b"'100'", b"'900'").replace(b"stamp='0.", b"stamp='9.")
    both = read(log, LOG.replace(ESCAPES, ESCAPES + again)).compilations
    assert [(each.id, each.judged) for each in both if each.id in (100, 900)] == [(100, False), (900, True)]


def test_traps_are_counted_on_the_compilation_that_hit_them():
    hit = [site for each in summary("log-25").compilations if each.id == 103 for site in each.sites]
    (trap,) = [site for site in hit if site.kind is Kind.DEOPT]
    assert (trap.subject, trap.cause.why, trap.position.host[0].line) == ("unloaded", Why.TRAP_HIT, 42)


def test_without_class_files_what_the_log_shows_remains_with_one_message(log):
    bare = read(log, NO_JDK, ClassPath())
    (message,) = messages(bare)
    assert "classPath" in message
    for method in ("escapes", "staysLocal", "escapesFromCallee", "boxes", "boxRemoved", "megamorphic"):
        found, full = sites(bare, method), sites(summary("log-25"), method)
        assert [(site.kind, site.subject) for site in found] == [(site.kind, site.subject) for site in full]
        assert all(site.position.host[0].line is None and site.frequency > 0.9 for site in found)
    assert newest(bare, "allocatesInLoop").incomplete
    assert not newest(read(log, NO_JDK), "escapes").incomplete


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (b"name='escapes' return='1210' arguments='1210' flags='8' bytes='21'", None),
        (b"<bc code='183' bci='8'/>", b"<bc code='183' bci='7'/>"),
        (b"name='x'", b"name='y'"),
    ],
    ids=["length", "index", "callee"],
)
def test_class_files_that_differ_are_reported_and_not_used(log, old, new):
    changed = read(log, LOG.replace(ESCAPES, ESCAPES.replace(old, new or old.replace(b"'21'", b"'22'"))))
    assert any(
        "demo.Cases" in message and "not the ones that ran" in message for message in messages(changed)
    )
    assert [site.position.host[0].line for site in sites(changed, "escapes")] == [None]
    assert sites(changed, "boxes")[0].position.host[0].line == 50


@pytest.mark.parametrize(("built", "outdated"), [(0, False), (2**32, True)], ids=["an agent", "an edit"])
def test_a_method_that_differs_is_outdated_if_it_was_built_after_the_run(log, tmp_path, built, outdated):
    for file in shutil.copytree(JAVA / "classes", tmp_path / "classes").rglob("*.class"):
        os.utime(file, (built, built))
    changed = LOG.replace(ESCAPES, ESCAPES.replace(b"name='x'", b"name='y'"))
    found = read(log, changed, ClassPath((str(tmp_path / "classes"),)))
    assert [site.outdated for site in sites(found, "escapes") + sites(found, "boxes")] == [outdated, False]


def test_the_log_names_its_class_path_relative_to_a_folder_above_it(tmp_path):
    shutil.copytree(JAVA / "classes", tmp_path / "classes")
    (tmp_path / "logs").mkdir()
    found = read(tmp_path / "logs" / "hotspot.log", LOG, ClassPath())
    assert sites(found, "escapes")[0].position.host[0].line == 12


@pytest.mark.parametrize("folder", ["", "BOOT-INF/classes/", "META-INF/versions/17/"])
def test_classes_come_from_the_jars_that_a_manifest_names(log, folder):
    with zipfile.ZipFile(log.with_name("app.jar"), "w") as jar:
        jar.writestr("META-INF/MANIFEST.MF", "Class-Path: gone.jar my%20\r\n lib.jar\r\n")
    with zipfile.ZipFile(log.with_name("my lib.jar"), "w") as jar:
        for file in (JAVA / "classes").rglob("*.class"):
            jar.write(file, folder + file.relative_to(JAVA / "classes").as_posix())
    found = read(log, LOG.replace(b"java.class.path=classes", b"java.class.path=app.jar"), ClassPath())
    assert sites(found, "escapes")[0].position.host[0].line == 12
    assert {str(log.with_name(name)) for name in ("my lib.jar", "gone.jar")} <= set(found.companions)


def test_a_missing_package_is_one_companion(log):
    empty = log.with_name("empty")
    empty.mkdir()
    companions = read(log, LOG, ClassPath((str(empty), *CLASSES.entries))).companions
    assert [name for name in companions if name.startswith(str(empty / "demo"))] == [str(empty / "demo")]
    assert str(JAVA / "classes" / "demo" / "Cases.class") in companions


def test_classes_that_appear_are_used_although_the_log_only_grew(log):
    running_vm(log, 1)
    classes = ClassPath((str(log.with_name("built")),))
    earlier = open_dump(log, classes).summarize()
    shutil.copytree(JAVA / "classes", classes.entries[0])
    assert sites(open_dump(log, classes).summarize(earlier), "escapes")[0].position.host[0].line == 12


def test_the_inlining_tree_holds_the_sites_under_their_methods():
    compilation = newest(summary("log-25"), "escapesFromCallee")
    dump = open_dump(dump_path("log-25"), CLASSES)
    assert dump.units[compilation.unit].judged == compilation.phase
    tree = dump.graph(compilation.phase)
    parent = {edge.target: tree.nodes[edge.source].label for edge in tree.edges}
    objects = [site.nodes[0] for site in compilation.sites if site.subject == "demo.geo.Point"]
    assert [(parent[node], tree.nodes[node].label, tree.nodes[node].badges["state"]) for node in objects] == [
        ("Cases.escapesFromCallee", "new Point", "removed"),
        ("Point.plus", "new Point", "allocated"),
    ]
    assert dump.counts(compilation.phase).allocations == 1


def test_every_tree_can_be_read_in_any_order():
    dump = open_dump(dump_path("log-17"), CLASSES)
    trees = [dump.graph(unit.judged) for unit in reversed(dump.units)]
    assert trees
    assert all(len(tree.edges) == len(tree.nodes) - 1 for tree in trees)
    assert len(trees) > 200


@pytest.mark.parametrize(
    ("version", "said"), [("1.7", "JDK 7, which is older"), ("31", "JDK 31, which is newer")]
)
def test_a_release_that_is_too_old_or_too_new_is_named(tmp_path, version, said):
    key = b"java.vm.specification.version="
    found = read(tmp_path / "hotspot.log", content("log-17").replace(key + b"17", key + version.encode()))
    assert said in newest(found, "escapes").advice[0]
    assert not any("irlsp knows" in each for each in newest(summary("log-17"), "escapes").advice)


@pytest.mark.parametrize(
    ("flags", "limit"),
    [
        ("-Xmx1g -XX:TieredStopAtLevel=1", "-XX:TieredStopAtLevel=1"),
        ("-XX:TieredStopAtLevel=1 -XX:TieredStopAtLevel=4", ""),
        ("-Xint -Xmixed", ""),
        ("-XX:+NeverActAsServerClassMachine", "-XX:+NeverActAsServerClassMachine"),
        ("-XX:CompilationMode=quick-only", "-XX:CompilationMode=quick-only"),
    ],
)
def test_the_last_flag_decides_whether_the_compiler_is_held_back(flags, limit):
    assert tiers.limiting_flag(flags.split()) == limit
