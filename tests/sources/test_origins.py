import os

import pytest

from irlsp.ir.frames import GuestFrame
from irlsp.settings import Settings
from irlsp.sources.place import Origin, Precision
from tests.files import write
from tests.sources.check import Placing, compilation, compiled_text, java_frame, section, shown, workspace

GUESTS = dict.fromkeys(
    ["src/util.py", "tests/util.py", "größe 1%.py", "random.py", "kernel.rb", "index.js"], "x"
)


def guest(uri):
    return GuestFrame(uri, "python", 1, 0, 1)


@pytest.mark.parametrize(
    ("uri", "name"),
    [
        ("file:///app/src/util.py", "src/util.py"),
        ("file:/home/me/tools/../tests/util.py", "tests/util.py"),
        ("file:///C:/Users/me/project/src/util.py", "src/util.py"),
        ("file://server/share/src/util.py", "src/util.py"),
        ("c:\\project\\tests\\util.py", "tests/util.py"),
        ("../../src/util.py", "src/util.py"),
        ("file:///app/gr%C3%B6%C3%9Fe%201%25.py", "größe 1%.py"),
        ("file:///app/gro%CC%88%C3%9Fe%201%25.py", "größe 1%.py"),
        ("truffle:9f86d081/index.js", "index.js"),
        ("jar:file:///app/lib.jar!/src/util.py", "src/util.py"),
    ],
)
def test_a_guest_file_is_found_wherever_the_dump_was_made(tmp_path, uri, name):
    assert workspace(tmp_path, GUESTS).origin(guest(uri)) == Origin(name, tmp_path / name)


@pytest.mark.parametrize(
    "uri",
    [
        "file:///opt/graalpy/lib/jvm/languages/python/lib/python3.10/random.py",
        "file:///C:/graalpy-24.1.0-windows-amd64/Lib/random.py",
        "file:///home/me/.cache/org.graalvm.polyglot/python/python-home/ab12/lib-python/3/random.py",
        "file:///app/venv/lib/python3.11/site-packages/src/util.py",
        "file:///app/node_modules/left-pad/index.js",
        "file:///opt/ruby/lib/gems/gems/rack-3.0.8/lib/kernel.rb",
        "file:///work/truffleruby/src/main/ruby/truffleruby/core/kernel.rb",
        "truffle:3f877dac/resource:/truffleruby/core/kernel.rb",
        "truffle:e3b0c442/(core)",
        "truffle:e3b0c442/%3Cinternal%3E",
    ],
)
def test_a_library_never_matches_a_users_file_of_its_name(tmp_path, uri):
    origin = workspace(tmp_path, GUESTS).origin(guest(uri))
    assert (origin.file, origin.library) == (None, True)


def test_a_package_installed_in_the_workspace_is_found_and_is_a_library(tmp_path):
    name = "node_modules/left-pad/index.js"
    sources = workspace(tmp_path, {name: "x", "index.js": "x"})
    for uri in (f"file:///app/{name}", (tmp_path / name).as_uri()):
        assert sources.origin(guest(uri)) == Origin(name, tmp_path / name, library=True)


def test_a_library_that_is_opened_as_the_workspace_is_the_users(tmp_path):
    root = tmp_path / "site-packages" / "mine"
    assert not workspace(root, {"a.py": "x"}).origin(guest((root / "a.py").as_uri())).library


def test_a_missing_source_keeps_the_dumps_path_and_line(tmp_path):
    sources = workspace(tmp_path, {})
    for frame, name in [
        (guest("file:///a%20b/../c/d.py"), "/c/d.py"),
        (java_frame("p.q.A$B.f", 1), "p/q/A.java"),
    ]:
        place = sources.place(frame, compilation())
        assert (place.name, place.line, place.precision) == (name, 1, Precision.LINE)
        assert not (place.file or place.span or place.stale or place.library)


def test_files_that_fit_equally_are_named_not_guessed(tmp_path):
    sources = workspace(tmp_path, GUESTS)
    assert shown(sources, sources.place(guest("file:///app/util.py"), compilation())) == "unresolved"
    assert sources.problems() == [
        "/app/util.py could be src/util.py or tests/util.py. Set pathMappings to say which."
    ]


def test_the_compiled_text_decides_between_files(tmp_path):
    content = "def f():\n  return [1]"
    sources = workspace(tmp_path, {"a/m.py": content.replace("1", "2"), "b/m.py": content})
    text = compiled_text(content, content, uri="file:///app/m.py")
    place = sources.place(section(content, "[1]", uri="file:///app/m.py"), compilation(texts=[text]))
    assert (place.name, sources.problems()) == ("b/m.py", [])


def test_a_file_that_shares_only_its_name_is_not_taken(tmp_path):
    content = "def f():\n  return [1]"
    sources = workspace(tmp_path, {"mine/m.py": "def g():\n  return [1]"})
    text = compiled_text(content, content, uri="file:///theirs/m.py")
    assert shown(sources, sources.place(text.section, compilation(texts=[text]))) == "unresolved"
    inlined = GuestFrame("file:///theirs/m.py", "python", 40, 900, 910)
    assert sources.origin(inlined, compilation()).file is None


@pytest.mark.parametrize(
    ("prefix", "uri"), [("/app", "file:///app/util.py"), ("c:\\my app\\", "file:///C:/my%20app/util.py")]
)
def test_path_mappings(tmp_path, prefix, uri):
    sources = workspace(tmp_path, GUESTS, path_mappings={"/": "src", prefix: "tests"})
    assert sources.origin(guest(uri)).name == "tests/util.py"
    assert sources.origin(guest("file:///apple/util.py")).file is None


def test_source_paths(tmp_path):
    write(tmp_path, {"lib/p/A.java": "package p;", "lib/m.py": "x"})
    sources = workspace(tmp_path / "root", {"b.py": ""}, source_paths=("../lib", "gone"))
    assert sources.origin(java_frame("p.A.f", 1)) == Origin("../lib/p/A.java", tmp_path / "lib/p/A.java")
    assert [sources.name(file) for file in sources.files()] == ["../lib/m.py", "../lib/p/A.java", "b.py"]
    assert sources.problems() == ["sourcePaths: gone is not a folder."]


@pytest.mark.parametrize(
    ("method", "name", "library"),
    [
        ("demo.geo.Point.f", "src/demo/geo/Point.java", False),
        ("demo.text.Point$1.f", "flat/Point.java", False),
        ("Point.f", "Point.java", False),
        ("geo.Point.f", None, False),
        ("java.awt.Point.f", None, True),
        ("com.oracle.truffle.sl.Point.f", "sl/Point.java", False),
        ("com.oracle.truffle.api.Point.f", None, True),
        ("demo.geo.Point$$Lambda/0x01.f", None, True),
    ],
)
def test_a_java_file_is_told_by_its_package(tmp_path, method, name, library):
    files = {
        "src/demo/geo/Point.java": "/* Not\npackage geo; */\npackage demo.geo;",
        "target/copied/demo/geo/Point.java": "package demo.geo;",
        "flat/Point.java": "\ufeffpackage demo.text;",
        "sl/Point.java": "// Licence\rpackage com.oracle.truffle.sl;",
        "Point.java": "class Point {}",
    }
    origin = workspace(tmp_path, files).origin(java_frame(method, 1))
    assert (origin.file, origin.library) == (name and tmp_path / name, library)


def test_an_enums_values_is_left_to_its_caller(tmp_path):
    sources = workspace(tmp_path, {"p/E.java": "package p; enum E {}"})
    assert sources.origin(java_frame("p.E.values", 1, descriptor="()[Lp/E;")) == Origin(
        "p/E.java", library=True
    )
    assert sources.origin(java_frame("p.E.values", 1, descriptor="()[I")).file


def test_modules_with_one_class_are_told_apart_by_the_method(tmp_path):
    sources = workspace(
        tmp_path, {f"{name}/A.java": f"class A {{ void {name}() {{}} void both() {{}} }}" for name in "fg"}
    )
    in_g = java_frame("A.g", 1)
    assert sources.place(in_g, compilation(function=in_g, run="g")).name == "g/A.java"
    assert sources.place(java_frame("A.both", 1), compilation()).file is None
    assert "could be f/A.java or g/A.java" in sources.problems()[0]
    assert (
        workspace(tmp_path, {}, path_mappings={"A.java": "f/A.java"}).origin(java_frame("A.both", 1)).name
        == "f/A.java"
    )


def test_no_path_in_a_dump_leads_outside(tmp_path):
    write(tmp_path, {"outside/private.py": "x", "outside/A.java": "class A {}", "root-2/near.py": "x"})
    root, outside = tmp_path / "root", tmp_path / "outside"
    sources = workspace(root, {"a.py": "x"}, path_mappings={"/app": ".", "/out": "../outside"})
    for name in ("private.py", "A.java"):
        (root / name).symlink_to(outside / name)
    (root / "linked").symlink_to(outside, target_is_directory=True)
    uris = [
        (outside / "private.py").as_uri(),
        (tmp_path / "root-2" / "near.py").as_uri(),
        "../outside/private.py",
        f"{root.as_uri()}/%2E%2E/outside/private.py",
        f"{root.as_uri()}/private.py",
        f"{root.as_uri()}/linked/private.py",
        "file:///app/linked/private.py",
        "file:///app/../outside/private.py",
        "file:///out/private.py",
        f"{root.as_uri()}/nul%00.py",
        f"{root.as_uri()}/{'long' * 2000}.py",
    ]
    hosts = [
        java_frame("A.f", 1, file=file) for file in ("A.java", "../outside/A.java", str(outside / "A.java"))
    ]
    for frame in [*map(guest, uris), *hosts]:
        assert sources.place(frame, compilation()).file is None, frame
    sources.edit(outside / "private.py", "x")
    assert sources.text(outside / "private.py") is sources.text(root / "private.py") is None
    assert sources.files() == [root / "a.py"]
    assert sources.problems() == [
        "pathMappings: ../outside is outside the workspace: add it to sourcePaths too."
    ]


def test_links_inside_the_workspace_give_one_file_under_the_root_as_given(tmp_path):
    write(tmp_path, {"real/src/a.py": "x"})
    (tmp_path / "real" / "a.py").symlink_to("src/a.py")
    (tmp_path / "real" / "src" / "loop").symlink_to("..", target_is_directory=True)
    (tmp_path / "root").symlink_to("real", target_is_directory=True)
    sources = Placing(tmp_path / "root", Settings())
    for uri in ("file:///app/a.py", (tmp_path / "real" / "a.py").as_uri()):
        assert sources.origin(guest(uri)) == Origin("src/a.py", tmp_path / "root" / "src" / "a.py")


def test_folders_are_listed_once_and_only_when_a_path_is_not_enough(tmp_path, monkeypatch):
    sources = workspace(tmp_path, {"src/a.py": "x", "node_modules/big/b.js": "x", ".git/objects/c": "x"})
    listed, scandir = [], os.scandir
    monkeypatch.setattr(os, "scandir", lambda folder: listed.append(folder) or scandir(folder))
    assert sources.origin(guest((tmp_path / "src" / "a.py").as_uri())).file
    assert sources.origin(java_frame("java.lang.Long.valueOf", 1)).library
    assert listed == []
    assert sources.origin(guest("file:///app/a.py")).file
    sources.changed(tmp_path / "src" / "a.py")
    assert sources.origin(guest("file:///other/a.py")).file
    assert listed == [str(tmp_path), str(tmp_path / "src")]


def test_a_source_that_is_not_utf_8_is_named_and_still_used(tmp_path):
    sources = workspace(tmp_path, {"A.java": "class A { /* Größe */ void f() {} }".encode("latin-1")})
    assert shown(sources, sources.place_function(java_frame("A.f", 1), compilation())) == "f"
    assert sources.problems() == [
        "A.java is not UTF-8 text, so findings in it may be missing: save it as UTF-8."
    ]


def test_a_replacement_character_is_utf8_like_any_other(tmp_path):
    sources = workspace(tmp_path, {"a.py": "UNKNOWN = '\ufffd'\n"})
    assert "\ufffd" in sources.text(tmp_path / "a.py").content
    assert sources.problems() == []
