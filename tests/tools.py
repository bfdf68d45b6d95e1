"""Real compilers and editors. Each is found, or installed on first use, or its test is skipped.

`python -m tests.tools` installs them all.
"""

import hashlib
import os
import re
import shutil
import subprocess
import sys
import tempfile
import tomllib
from functools import cache
from pathlib import Path

import pytest

TOOLS = Path(os.environ.get("IRLSP_TOOLS_DIR") or Path.home() / ".cache" / "irlsp-tools")

JDKS = (8, 11, 17, 21, 25)
INSTALLED_JDKS = (8, 11, 21)
GRAAL_25 = "25.0.3"
GRAAL_COMPILER = f"org.graalvm.compiler:compiler:{GRAAL_25}"
TRUFFLE = (f"org.graalvm.polyglot:polyglot:{GRAAL_25}", f"org.graalvm.truffle:truffle-runtime:{GRAAL_25}")
GRAALJS = (*TRUFFLE, f"org.graalvm.js:js-language:{GRAAL_25}")
GRAALPY = (*TRUFFLE, *(f"org.graalvm.python:python-{part}:{GRAAL_25}" for part in ("language", "resources")))
TRUFFLERUBY = (*TRUFFLE, *(f"org.graalvm.ruby:ruby-{part}:25.0.0" for part in ("language", "resources")))
SIMPLE_LANGUAGE = (*TRUFFLE, "org.graalvm.truffle:truffle-sl:25.0.4")
NEWEST_COMPILER = "org.graalvm.compiler:compiler:25.4.4.1.1"
NEWEST_TRUFFLE = "org.graalvm.truffle:truffle-runtime:25.4.4.1.1"
NATIVE_IMAGE = "org.graalvm.nativeimage:svm:25.0.4"
NEWER_GRAALPY = tuple(
    f"org.graalvm.{name}:25.2.4"
    for name in ("python:python-language", "python:python-resources", "truffle:truffle-runtime")
)
ASYNC_PROFILER = "tools.profiler:async-profiler:4.1"
KOTLIN = "org.jetbrains.kotlin:kotlin-compiler:2.4.21"
JMH = ("org.openjdk.jmh:jmh-core:1.37", "org.openjdk.jmh:jmh-generator-annprocess:1.37")


def program(*names):
    """The first of these programs that is on PATH."""
    for name in names:
        if found := shutil.which(name):
            return Path(found)
    pytest.skip(f"lacks {names[0]} on PATH")


def _install(what, command):
    done = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
    if done.returncode:
        pytest.skip(f"lacks {what}, and could not install it: {(done.stdout + done.stderr)[-2000:]}")


def _conda(name, version, inside, folder=None, more=()):
    """A file of a conda-forge package, which gets a prefix of its own."""
    prefix = TOOLS / (folder or name)
    if not (prefix / inside).exists():
        create = [program("micromamba"), "create", "-y", "-p", prefix, "-c", "conda-forge"]
        _install(f"{name} {version}", [*create, *more, f"{name}={version}"])
    return prefix / inside


def graalpy():
    """GraalPy 23.0's launcher."""
    return _conda("graalpy", "23.0.0", "bin/graalpy")


def graal23_java():
    """`java` of GraalVM 23.0, a JDK 17 with the Graal JIT. `javac` is beside it."""
    return _conda("graalpy", "23.0.0", "bin/java")


def nvim():
    return _conda("nvim", "0.12", "bin/nvim")


def code_server():
    """A command prefix. The package's own `bin/code-server` would take the Node on PATH."""
    entry = _conda("code-server", "4.114.0", "share/code-server/out/node/entry.js")
    return [str(TOOLS / "code-server" / "bin" / "node"), str(entry)]


def gradle():
    return _conda("gradle", "9", "bin/gradle")


def windows():
    """The folder of a Windows Python, with a JDK. It has irlsp's dependencies as on ARM: no pygraphviz."""
    prefix = _conda("python", "3.11", "python.exe", "windows", ["--platform", "win-64", "openjdk=21"]).parent
    project = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text())["project"]
    needed = [each for each in project["dependencies"] if not each.startswith("pygraphviz")] + ["pytest"]
    installed = prefix / "installed.txt"
    if not installed.is_file() or installed.read_text() != str(needed):
        target = ["--target", prefix / "Lib" / "site-packages", "--python-version", "3.11"]
        pip = [sys.executable, "-m", "pip", "install", "--upgrade", "--no-compile", "--only-binary=:all:"]
        # pip reads markers as for this system, so it misses the one that brings colorama.
        _install("Windows wheels", [*pip, *target, "--platform", "win_amd64", *needed, "colorama"])
        installed.write_text(str(needed))
    return prefix


def chromium():
    return program("chromium", "chromium-browser", "google-chrome")


@cache
def jdk(version):
    """`java` of a stock JDK of this feature version. `javac` is beside it."""
    named = [Path(home) for name, home in os.environ.items() if name.startswith("JAVA_HOME")]
    usual = [
        *Path("/usr/lib/jvm").glob("*"),
        *Path("/Library/Java/JavaVirtualMachines").glob("*/Contents/Home"),
    ]
    for home in [*named, *sorted(usual)]:
        release = (home / "release").read_text() if (home / "release").is_file() else ""
        stock = re.search(rf'^JAVA_VERSION="(1\.)?{version}\b', release, re.M) and "GRAALVM" not in release
        if stock and shutil.which("javac", path=home / "bin"):
            return Path(shutil.which("java", path=home / "bin"))
    if version in INSTALLED_JDKS:
        return _conda("openjdk", version, "bin/java", f"openjdk-{version}").resolve()
    pytest.skip(f"lacks a JDK {version}: install one, or name its folder in JAVA_HOME_{version}")


def maven_jars(*coordinates):
    """The jars of these `group:artifact:version`s, with all that they need at run time."""
    folder = TOOLS / "jars" / hashlib.sha256(" ".join(sorted(coordinates)).encode()).hexdigest()[:16]
    if not folder.is_dir():
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            project, jars = Path(scratch, "pom.xml"), Path(scratch, "jars")
            project.write_text(pom(coordinates))
            goal = "org.apache.maven.plugins:maven-dependency-plugin:3.6.1:copy-dependencies"
            copy = [program("mvn"), "-B", "-q", "-f", project, goal, f"-DoutputDirectory={jars}"]
            _install(", ".join(coordinates), copy)
            if not folder.is_dir():
                jars.rename(folder)
    return sorted(folder.glob("*.jar"))


def pom(coordinates):
    entry = "<dependency><groupId>{}</groupId><artifactId>{}</artifactId><version>{}</version></dependency>"
    dependencies = "".join(entry.format(*coordinate.split(":")) for coordinate in coordinates)
    return (
        "<project><modelVersion>4.0.0</modelVersion>"
        "<groupId>irlsp</groupId><artifactId>jars</artifactId><version>1</version>"
        f"<dependencies>{dependencies}</dependencies></project>"
    )


def search_path(entries):
    return os.pathsep.join(map(str, entries))


def graal25_java(jit=True, compiler=GRAAL_COMPILER):
    """A command prefix: JDK 25 with Graal 25, which compiles Truffle languages and, with `jit`, Java."""
    return [
        str(jdk(25)),
        "-XX:+UnlockExperimentalVMOptions",
        "-XX:+EnableJVMCI",
        *(["-XX:+UseJVMCICompiler"] if jit else []),
        f"--upgrade-module-path={search_path(maven_jars(compiler))}",
    ]


def main():
    installers = [graalpy, gradle, windows, nvim, code_server, chromium, graal25_java]
    installers += [lambda version=version: jdk(version) for version in JDKS]
    installers += [
        lambda jars=jars: maven_jars(*jars) for jars in (GRAALJS, TRUFFLE, JMH, [ASYNC_PROFILER], [KOTLIN])
    ]
    installers += [lambda jar=jar: maven_jars(jar) for jar in (NEWEST_COMPILER, NEWEST_TRUFFLE, NATIVE_IMAGE)]
    installers += [lambda: maven_jars(*TRUFFLERUBY)]
    installers += [lambda jars=jars: maven_jars(*jars) for jars in (SIMPLE_LANGUAGE, NEWER_GRAALPY)]
    lacking = []
    for install in installers:
        try:
            install()
        except pytest.skip.Exception as reason:
            lacking.append(str(reason))
    sys.exit("\n".join(lacking) or None)


if __name__ == "__main__":
    main()
