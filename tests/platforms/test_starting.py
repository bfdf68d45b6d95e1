"""The ways in which people start Java programs, and the true reason where one shows nothing."""

import os
import re
import shutil
from pathlib import Path

import pytest

from tests import programs, tools
from tests.command import irlsp, irlsp_json
from tests.paths import DATA

pytestmark = pytest.mark.live

IN_MODULES = {
    ("core/src/main/java/shop/core/Prices.java", "new long[] {cents, cents / 100}"),
    ("app/src/main/java/shop/app/Main.java", "Pair.of(item, item)"),
}
SCRIPT = """\
public class Shop {
    static Object sink;
    static int square(int k) { return k * k; }
    static void keep(int i) { sink = new int[8]; }
    static int warm(int i) { sink = new long[1]; for (int k = 0; k < 4; k++) i += square(k); return i; }

    public static void main(String[] arguments) {
        for (int i = 0; i < 1_500; i++) warm(i);
        for (int i = 0; i < 100_000; i++) if (arguments.length == 0) keep(i); else square(i);
    }
}
"""


@pytest.fixture
def modules(tmp_path):
    return shutil.copytree(DATA / "modules", tmp_path / "my shop")


@pytest.fixture
def shop(tmp_path):
    (tmp_path / "Shop.java").write_text(SCRIPT)
    programs.javac(tools.jdk(17), tmp_path, ["Shop.java"])
    return tmp_path


def run(folder, *command, options=()):
    """What was printed, and the user's warnings."""
    environment = {**os.environ, "JAVA_HOME": str(tools.jdk(17).parents[1])}
    done = irlsp(folder, "run", *options, "--", *command, env=environment)
    assert done.returncode == 0, done.stdout + done.stderr
    _, report = irlsp_json(folder, "report")
    assert report["problems"] == []
    assert "irlsp: not kept" not in done.stderr
    own = [each for each in report["findings"] if each["severity"] == "warning" and each["resolved"]]
    return done.stdout + done.stderr, {(each["path"], each["expression"]) for each in own}


def test_mavens_tests_in_two_modules(modules):
    assert run(modules, tools.program("mvn"), "-B", "-q", "test")[1] == IN_MODULES


def test_a_spring_boot_jar_with_jars_inside(modules):
    programs.maven(modules, "package", "-DskipTests")
    jar = shutil.move(modules / "app" / "target" / "app-1.jar", modules)
    for module in ("app", "core"):
        shutil.rmtree(modules / module / "target")
    assert run(modules, tools.jdk(17), "-jar", jar)[1] == IN_MODULES


def test_gradle_with_two_projects(modules):
    (modules / "lib").mkdir()
    shutil.copy(*tools.maven_jars("org.apache.commons:commons-lang3:3.14.0"), modules / "lib")
    assert run(modules, tools.gradle(), "--offline", "-q", "run")[1] == IN_MODULES


@pytest.mark.parametrize("release", [11, 25])
def test_a_source_file_needs_no_class_files(tmp_path, release):
    (tmp_path / "my-script.java").write_text(SCRIPT)
    _, found = run(tmp_path, tools.jdk(release), "my-script.java", options=["--no-profile"])
    assert found == {("my-script.java", "new int[8]")}


def test_a_function_that_stayed_in_c1_is_named(shop):
    said, found = run(shop, tools.jdk(17), "-cp", "classes", "Shop", "squares", options=["--no-profile"])
    assert not found
    assert "`Shop.warm` stayed in C1" in said


@pytest.mark.parametrize("flag", ["-XX:TieredStopAtLevel=1", "-Xint"])
def test_a_flag_that_a_script_adds_is_named_as_the_cause(shop, flag):
    done = irlsp(shop, "run", "--no-profile", "--", "sh", "-c", f"{tools.jdk(17)} {flag} -cp classes Shop")
    said = done.stdout + done.stderr
    assert f"The VM ran with {flag}" in said
    assert "longer" not in said
    assert "more work" not in said


def test_a_shells_operator_is_named_as_the_cause(shop):
    done = irlsp(shop, "run", "--", tools.jdk(17).with_name("javac"), "Shop.java", "&&", "java", "Shop")
    assert "got `&&` as an argument" in done.stderr
    assert "more work" not in done.stderr


def test_a_killed_vms_compilations_are_kept_with_its_run(shop):
    killed = SCRIPT.replace("    }\n}", "        new ProcessBuilder(arguments).start().waitFor();\n    }\n}")
    killed = killed.replace("arguments) {", "arguments) throws Exception {").replace("== 0", "> 0")
    (shop / "Shop.java").write_text(killed)
    programs.javac(tools.jdk(17), shop, ["Shop.java"])
    command = [tools.jdk(17), "-cp", "classes", "Shop", "sh", "-c", "kill -9 $PPID"]
    assert irlsp(shop, "run", "--no-profile", "--", *command).returncode == 137
    (log,) = shop.glob(".irlsp/dumps/*/hotspot-*.log")
    for name in re.findall(r"<thread_logfile [^>]*filename='([^']+)'", log.read_text(errors="replace")):
        Path(name).unlink()
    assert "`new int[8]` allocates" in irlsp(shop, "report").stdout
