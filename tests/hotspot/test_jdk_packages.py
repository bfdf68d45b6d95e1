"""A class under `com.sun` or `javax` is the JDK's only if its file is."""

import re
import shutil
import subprocess

import pytest

from irlsp.compilers import ClassPath, open_dump
from irlsp.ir.sites import Kind
from tests import tools
from tests.hotspot.support import LOGGING, PROGRAMS, javac, messages, newest, sites

pytestmark = pytest.mark.live

PATCH = """package javax.lang.model;
public class SourceVersion {
    static Object sink;
    public static int rarely(int i) {
        if (i % 4 == 0) sink = new int[2];
        return i;
    }
}
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("packages")
    source = folder / "src" / "javax" / "lang" / "model" / "SourceVersion.java"
    source.parent.mkdir(parents=True)
    source.write_text(PATCH)
    javac(source, folder / "patch", f"--patch-module=java.compiler={folder / 'src'}")
    patching = f"--patch-module=java.compiler={folder / 'patch'}"
    javac(PROGRAMS / "Packages.java", folder / "classes", patching)
    flags = (patching, "-cp", "classes", "-Xbatch", *LOGGING)
    subprocess.run([tools.jdk(17), *flags, "com.sun.demo.Packages"], cwd=folder, check=True)
    return folder


@pytest.fixture(scope="module")
def summary(folder):
    return open_dump(folder / "hotspot.log", ClassPath((str(folder / "patch"),))).summarize()


@pytest.mark.parametrize(("method", "line"), [("own", 11), ("patched", 5)])
def test_the_programs_classes_are_its_own(summary, method, line):
    (array,) = sites(summary, method)
    assert (array.position.host[0].line, array.doubtful) == (line, False)
    assert [site.position.host[0].method.name for site in sites(summary, method, Kind.INLINED_CALL)] == [
        method
    ]
    assert newest(summary, method).function.line
    assert messages(summary) == []


def test_the_jdks_classes_stay_the_jdks(summary):
    functions = [each.function for each in summary.compilations if each.name.startswith("javax.naming.")]
    assert {function.line for function in functions} == {None}


def test_the_programs_missing_classes_are_named(folder, tmp_path):
    moved = open_dump(tmp_path / shutil.copy(folder / "hotspot.log", tmp_path)).summarize()
    assert "no class files for com.sun.demo.Packages" in messages(moved)[0]
    assert newest(moved, "own").incomplete


def test_a_second_build_of_a_jdk_class_asks_for_no_setting(folder):
    log = (folder / "hotspot.log").read_text()
    size = max(map(int, re.findall(r"<task [^>]*method='javax\.naming\.[^>]* bytes='(\d+)'", log)))
    (folder / "second.log").write_text(log.replace(f" bytes='{size}'", f" bytes='{size + 1}'"))
    second = open_dump(folder / "second.log", ClassPath((str(folder / "patch"),))).summarize()
    incomplete = [each for each in second.compilations if each.incomplete]
    assert incomplete
    assert not [advice for each in incomplete for advice in each.advice if "classPath" in advice]
