"""A run's copy of its sources and classes, made from a real log."""

import json
import os
import shutil
import time
import zipfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from irlsp.cli.workspace import load
from irlsp.compilers import ClassPath, named_classes, open_dump
from irlsp.compilers.hotspot_log.search import ClassSearch
from irlsp.formats import stream
from irlsp.formats.kept import KeptSource, digest_of, read_kept
from irlsp.index.class_paths import ClassPaths
from irlsp.index.discovery import list_dumps
from irlsp.ir.frames import GuestFrame, in_jdk
from irlsp.ir.sites import Compilation, Compiler, Run, Summary
from irlsp.launch import file_history
from irlsp.launch.folders import RunFolder
from irlsp.launch.keeper import Keeper
from irlsp.launch.store import Store
from irlsp.results.expectations import check
from irlsp.settings import Settings
from tests.ci.projects import expect
from tests.command import findings
from tests.files import dump_of, example, write
from tests.hotspot.support import CLASSES, JAVA, content, summary
from tests.paths import DATA
from tests.waiting import wait_until

CASES = "src/demo/Cases.java"
JAVA_COMMAND = ("java", "-cp", "classes", "demo.Main")


@pytest.fixture
def root(tmp_path, monkeypatch):
    folder = example("java", tmp_path / "project", dumps=False)
    shutil.copytree(JAVA / "classes", folder / "classes")
    for age, pattern in ((200, "*.java"), (100, "*.class")):
        for file in folder.rglob(pattern):
            set_age(file, age)
    monkeypatch.chdir(folder)
    return folder


def set_age(file, seconds):
    os.utime(file, (time.time() - seconds,) * 2)


def start_vm(folder, class_path=b"classes"):
    """Leaves a real log, as of a VM that starts now."""
    time.sleep(0.02)  # file times are coarse
    before, _, rest = content("log-17").partition(b"time_ms='")
    log = b"%stime_ms='%d%s" % (before, time.time() * 1000, rest[rest.index(b"'") :])
    (folder / "hotspot-pid18798.log").write_bytes(
        log.replace(b"class.path=classes", b"class.path=" + class_path)
    )
    time.sleep(0.02)


def keep(root, program=start_vm, command=JAVA_COMMAND, limit=None, summaries=None, **attached):
    """The run's folder, its copy, and what is said of that."""
    folder = RunFolder(root, (), command)
    folder.path = folder.path.with_name(f"{folder.path.name}{time.time_ns()}")
    folder.create()
    keeper = Keeper(
        root, Settings(), folder.path, command, Path(shutil.which(command[0]) or command[0]), **attached
    )
    keeper._store.limit = limit or keeper._store.limit
    with keeper.watching():
        wait_until(lambda: keeper._history.looks)
        program(folder.path, *[keeper._history] * (command != JAVA_COMMAND))
    keeper.keep_classes()
    dumps = [*folder.path.glob("*.log"), *folder.path.glob("*.gz")]
    keeper.keep_sources(
        summaries(folder.path) if summaries else [open_dump(each).summarize() for each in dumps]
    )
    folder.end(0, optimized=True)
    return folder.path, read_kept(folder.path), keeper.message()


def log_in(folder):
    return next(folder.glob("*.log"))


def own_sites(found):
    return [each.sites for each in found.compilations if not in_jdk(each.name)]


def edit(file):
    file.write_text("// edited\n" + file.read_text())


def test_a_log_is_read_against_the_copy_alone(root, tmp_path):
    folder, kept, message = keep(root)
    assert (message, kept.files["demo/Cases.java"]) == (None, CASES)
    assert kept.source(CASES) == (root / CASES).read_bytes()
    assert all(source.compiled and not source.edited for source in kept.sources.values())
    elsewhere = shutil.copytree(folder, tmp_path / "elsewhere")
    shutil.rmtree(root)
    found = open_dump(log_in(elsewhere)).summarize()
    assert own_sites(found) == own_sites(summary("log-17"))
    assert [name for name in found.companions if "jdk" not in name] == []


def test_a_run_with_a_copy_does_not_depend_on_the_workspaces_classes(root):
    folder, _, _ = keep(root)
    paths = ClassPaths(root, Settings(class_path=("extra",)))
    assert paths.for_dump(str(log_in(folder))) == ClassPath((str(root / "extra"),), kept=True)
    (folder / "kept.json").write_text("{")
    assert str(root / "classes") in paths.for_dump(str(log_in(folder))).entries


def test_a_file_of_the_copy_that_is_missing_voids_the_summary_when_it_comes(root):
    folder, kept, _ = keep(root)
    pack = kept.folder / kept.classes["demo.Cases"][0].pack
    pack.unlink()
    found = open_dump(log_in(folder)).summarize()
    assert str(pack) in found.companions
    assert own_sites(found) == own_sites(summary("log-17"))


@pytest.mark.parametrize("change", [edit, os.unlink])
def test_what_changes_during_the_run_is_kept_as_it_ran(root, change):
    built = root / "classes/demo/Cases.class"
    text, code = (root / CASES).read_bytes(), built.read_bytes()

    def program(folder):
        start_vm(folder)
        change(root / CASES)
        built.unlink() if change is os.unlink else built.write_bytes(code + b"rebuilt")

    _, kept, message = keep(root, program)
    assert (kept.source(CASES), kept.sources[CASES].compiled, message) == (text, True, None)
    assert kept.class_files("demo.Cases")[0] == code


def test_a_source_that_changed_and_was_not_in_memory_is_named(root, monkeypatch):
    monkeypatch.setattr(file_history, "MAX_BYTES", 0)
    _, kept, message = keep(root, lambda folder: (start_vm(folder), edit(root / CASES)))
    assert f"{CASES} (changed while the program ran)" in message
    assert CASES not in kept.sources
    assert "src/demo/Main.java" in kept.sources


def test_what_a_build_makes_before_the_vm_starts_is_what_ran(root):
    built, generated = root / "classes/demo/Cases.class", root / "src/demo/geo/Point.java"
    code, point = built.read_bytes(), generated.read_bytes()
    built.write_bytes(code + b"stale")
    generated.unlink()
    edit(root / CASES)
    text = (root / CASES).read_bytes()

    def build_and_run(folder, watched):
        generated.write_bytes(point)
        built.write_bytes(code)
        start_vm(folder)
        wait_until(lambda: watched.looks == 2)
        edit(root / CASES)
        built.write_bytes(code + b"rebuilt")

    _, kept, _ = keep(root, build_and_run, ["mvn", "test"])
    assert kept.class_files("demo.Cases") == [code, code + b"rebuilt"]
    assert (kept.source(CASES), kept.sources[CASES].compiled) == (text, True)
    assert kept.source("src/demo/geo/Point.java") == point


@pytest.mark.parametrize(
    ("packed", "compiled"), [(time.localtime()[:6], True), ((2001, 1, 1, 0, 0, 0), False)]
)
def test_classes_are_kept_from_a_jar_that_is_replaced(root, packed, compiled):
    with zipfile.ZipFile(root / "app.jar", "w") as jar:
        for file in root.rglob("*.class"):
            jar.writestr(
                zipfile.ZipInfo(file.relative_to(root / "classes").as_posix(), packed), file.read_bytes()
            )
    for file in root.rglob("*.java"):
        set_age(file, 86_400)
    shutil.rmtree(root / "classes")
    _, kept, _ = keep(
        root, lambda folder: (start_vm(folder, b"app.jar"), (root / "app.jar").write_text("new"))
    )
    assert kept.class_files("demo.Cases") == [(JAVA / "classes/demo/Cases.class").read_bytes()]
    assert kept.sources[CASES].compiled is compiled


def graal(folder):
    shutil.copy(dump_of("escapes"), folder)


@pytest.mark.parametrize("program", [start_vm, graal])
@pytest.mark.parametrize("age", [0, 500])  # as when an old file is moved into place
def test_a_source_that_was_not_compiled_gives_way_to_the_text_that_was(root, program, age):
    text = (root / CASES).read_bytes()
    keep(root, program)
    edit(root / CASES)
    set_age(root / CASES, age)
    for _ in range(2):
        _, kept, _ = keep(root, program)
        assert (kept.source(CASES), kept.sources[CASES].compiled, kept.sources[CASES].edited) == (
            text,
            True,
            True,
        )
    set_age(root / CASES, 0)
    (root / "classes/demo/Cases$1.class").write_bytes(b"another build")
    _, kept, _ = keep(root, program)
    assert kept.source(CASES) == (root / CASES).read_bytes()
    assert (kept.sources[CASES].compiled, kept.sources[CASES].edited) == (False, False)


def test_a_source_that_was_only_touched_is_still_what_was_compiled(root):
    keep(root)
    set_age(root / CASES, 0)
    source = keep(root)[1].sources[CASES]
    assert (source.compiled, source.edited, source.newer) == (True, False, False)


def test_a_source_that_is_newer_than_its_classes_is_doubted_and_withdraws_nothing(root):
    expect(root, "staysLocal", "no allocation")
    keep(root)
    doubt = f"{CASES} is newer than the classes that ran"
    results = load([], root).results
    assert sum(doubt in each for each in results.notices) == 1
    assert any(each.severity == "warning" and not each.place.stale for each in results.findings)
    (verdict,) = check(results, open_dump, [root / CASES])
    assert (verdict.status, doubt in verdict.message) == ("holds", True)
    lenses = {each.short_name: each.summary for each in results.functions}
    assert lenses["Cases.staysLocal"] == "clean · its classes may be out of date"
    assert "out of date" not in lenses["Point.x"]


@pytest.mark.parametrize(("uptime", "late"), [(50, False), (150, True)])
def test_classes_that_are_newer_than_a_running_jvm_are_doubted(root, uptime, late):
    source = keep(root, running_since=time.time() - uptime)[1].sources[CASES]
    assert (source.late, source.compiled) == (late, not late)
    assert any("restart the JVM" in each for each in load([], root).results.notices) is late


@pytest.mark.parametrize(("age", "newer"), [(100, False), (300, True)])
def test_a_reproducible_jar_is_as_old_as_its_file(root, age, newer):
    with zipfile.ZipFile(root / "app.jar", "w") as jar:
        for file in root.rglob("*.class"):
            jar.writestr(zipfile.ZipInfo(file.relative_to(root / "classes").as_posix()), file.read_bytes())
    set_age(root / "app.jar", age)
    _, kept, _ = keep(root, lambda folder: start_vm(folder, b"app.jar"))
    assert kept.sources[CASES].newer is newer


def test_without_classes_no_text_is_known_to_have_run(root):
    shutil.rmtree(root / "classes")
    assert not keep(root, graal)[1].sources[CASES].compiled


def test_a_guests_sources_are_found_from_where_it_ran(root, monkeypatch):
    write(root, {"a/main.tiny": "ran", "b/main.tiny": "other", "node_modules/x/i.js": "lib"})
    monkeypatch.chdir(root / "a")
    names = ["main.tiny", (root / "node_modules/x/i.js").as_uri(), "<internal>"]

    def summaries(folder):
        functions = (GuestFrame(uri, "tiny", 1, 0, 1) for uri in names)
        made = tuple(Compilation(0, Compiler.TRUFFLE, 1, Run(""), 0, "f", each) for each in functions)
        return [Summary(str(folder / "f.bgv"), made)]

    def program(*_):
        time.sleep(0.02)
        edit(root / "a/main.tiny")

    _, kept, _ = keep(root, program, ["java", "tiny.Main", "main.tiny"], summaries=summaries)
    assert kept.files == {names[0]: "a/main.tiny", names[1]: "node_modules/x/i.js"}
    assert kept.sources["a/main.tiny"] == KeptSource(digest_of(b"ran"), compiled=True)
    assert kept.sources["node_modules/x/i.js"].library


def test_the_copy_tells_the_jdks_classes_from_the_programs(tmp_path, monkeypatch):
    (folder := tmp_path / "run").mkdir()
    own, jdks = ((JAVA / f"classes/demo/{name}.class").read_bytes() for name in ("Cases", "Main"))
    store = Store(folder)
    store.add_classes({"com.sun.A": [(own, False), (jdks, True)], "sun.Generated": []}, 0)
    store.save()
    monkeypatch.setattr(ClassSearch, "jdk", None)
    search = ClassSearch([], {}, folder / "hotspot.log")
    assert search.from_copy("com.sun.A") == [(own, False), (jdks, True)]
    assert (search.has_jdk_for("sun.Generated"), search.has_jdk_for("sun.Other")) == (True, False)


def test_runs_share_their_files_unless_those_are_damaged(root):
    first, kept, _ = keep(root)
    (kept.folder / kept.sources[CASES].digest).write_bytes(b"x" * len(kept.source(CASES)))
    built = root / "classes/demo/geo/Point.class"
    built.write_bytes(built.read_bytes() + b"rebuilt")
    _, kept, _ = keep(root)
    unshared = {file.read_bytes() for file in kept.folder.iterdir() if file.stat().st_nlink == 1}
    assert unshared == {(root / CASES).read_bytes(), built.read_bytes()}
    shutil.rmtree(first)
    assert all(map(read_kept(kept.folder.parent).source, kept.sources))


def test_files_are_copied_where_they_cant_be_linked(root, monkeypatch):
    keep(root)
    monkeypatch.setattr(os, "link", lambda *_: open(root / "no/such/file"))  # noqa: SIM115, PTH123
    _, kept, message = keep(root)
    assert (kept.source(CASES), message) == ((root / CASES).read_bytes(), None)


def test_the_limit_holds_and_is_named(root):
    _, kept, message = keep(root, limit=12_000)
    assert sum(file.stat().st_size for file in kept.folder.iterdir()) <= 12_000
    assert "past the limit" in message
    assert kept.source(CASES)
    assert kept.class_files("demo.Cases")


def test_an_error_is_one_line(root):
    _, kept, message = keep(root, lambda folder: (start_vm(folder), (folder / "kept").touch()))
    assert kept is None
    assert message.startswith("not kept with this run: its classes (")


@pytest.mark.parametrize(
    "manifest",
    [
        {"version": 2},
        {"version": 1, "sources": {"a": {"digest": "../run.json"}}},
        {"version": 1, "classes": {"a": [["/etc/passwd", 0, 9]]}},
        {"version": 1, "classes": {"a": [["0" * 64, -5, 9]]}},
        {"version": 1, "files": {"a": "unlisted"}},
        [],
    ],
)
def test_a_bad_manifest_is_no_copy(tmp_path, manifest):
    (tmp_path / "kept.json").write_text(json.dumps(manifest))
    assert read_kept(tmp_path) is None


@settings(max_examples=60)
@given(at=st.integers(0, 400), junk=st.binary(max_size=4))
def test_a_damaged_manifest_gives_a_source_whole_or_not_at_all(tmp_path_factory, at, junk):
    folder = tmp_path_factory.mktemp("dumps") / "run"
    folder.mkdir()
    store = Store(folder)
    store.add_source(["A.java"], "A.java", KeptSource(digest_of(b"text")), b"text")
    store.add_classes({"A": [(b"code", False)]}, 0)
    store.save()
    data = (folder / "kept.json").read_bytes()
    (folder / "kept.json").write_bytes(data[:at] + junk + data[at + len(junk) :])
    if kept := read_kept(folder):
        assert kept.source("A.java") in (b"text", None)
        assert all(each in b"code" for each in kept.class_files("A"))


def test_only_a_runs_copy_is_passed_over(tmp_path):
    write(tmp_path, {"run/run.json": "", "run/kept/a.bgv": "", "mine/kept/b.bgv": ""})
    assert list(list_dumps([tmp_path]).files) == [str(tmp_path / "mine/kept/b.bgv")]


@pytest.mark.parametrize("name", ["log-17", "log-25", "c2-26"])
def test_a_dump_names_all_the_users_classes_that_reading_it_asks_for(name, monkeypatch):
    path = next((JAVA / name).glob("*.gz"))
    asked = {file for file in open_dump(path, CLASSES).summarize().companions if file.endswith(".class")}
    named = named_classes(path)
    assert asked
    assert asked <= {str(JAVA / "classes" / f"{each.replace('.', '/')}.class") for each in named.names}
    monkeypatch.setattr(stream, "CHUNK_BYTES", 4099)
    assert named_classes(path) == named


def test_a_run_folder_of_the_first_release_opens(tmp_path):
    root = shutil.copytree(DATA / "runs/first-release", tmp_path / "demo")
    (root / ".irlsp").mkdir()
    (root / "dumps").rename(root / ".irlsp/dumps")
    found = [(each["path"], each["expression"]) for each in findings(root) if each["severity"] == "warning"]
    assert found == [("Main.java", "new int[] {n, n}")]
