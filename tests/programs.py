"""The programs that real compilers are given: each is copied to a folder and built there."""

import os
import shutil
import subprocess
from pathlib import Path

from tests import tools
from tests.paths import DATA, EXAMPLES

_MADE = shutil.ignore_patterns("*dumps*", "compiler_graphs", ".irlsp", "classes")


def javac(java, folder, sources, class_path=(), into="classes"):
    """Compiles with the `javac` beside `java`."""
    compiler = shutil.which("javac", path=Path(java).parent)
    path = tools.search_path(class_path) or "."
    subprocess.run([compiler, "-cp", path, "-d", into, *sources], cwd=folder, check=True)


def _build(origin, folder, java, jars=()):
    shutil.copytree(origin, folder, ignore=_MADE, dirs_exist_ok=True)
    javac(java, folder, sorted(folder.rglob("*.java")), jars)


def java_example(folder):
    """The arguments for any `java`. Each case stays a compilation of its own, and none is late."""
    _build(EXAMPLES / "java", folder, tools.jdk(17))
    cases = ["-XX:CompileCommand=quiet", "-XX:CompileCommand=dontinline,demo.Cases::*"]
    return ["-Xbatch", *cases, "-cp", "classes", "demo.Main"]


def truffle_options(class_path):
    quiet = ["--enable-native-access=ALL-UNNAMED", "--sun-misc-unsafe-memory-access=allow"]
    return [*quiet, "-cp", tools.search_path(class_path)]


def javascript_example(folder):
    """The arguments for Graal 25's `java`."""
    jars = tools.maven_jars(*tools.GRAALJS)
    _build(EXAMPLES / "javascript", folder, tools.jdk(25), jars)
    return [*truffle_options([*jars, "classes"]), "RunJs", "src/particles.js"]


def tiny_language(folder):
    """The arguments for Graal 25's `java`, but for the program's name."""
    jars = tools.maven_jars(*tools.TRUFFLE)
    _build(DATA / "tiny", folder, tools.jdk(25), jars)
    return [*truffle_options([*jars, "classes", "resources"]), "tiny.Main"]


def bytecode_program(folder, name):
    """The arguments for Graal 25's `java`. Each function is compiled once, and soon."""
    language, needed = ("sl", tools.SIMPLE_LANGUAGE) if name.endswith(".sl") else ("python", tools.GRAALPY)
    jars = tools.maven_jars(*needed)
    shutil.copy(DATA / "bytecode" / name, folder)
    javac(tools.jdk(25), folder, [DATA / "guests" / "Embed.java"], jars)
    options = ["engine.MultiTier=false", "engine.SingleTierCompilationThreshold=1500", "engine.OSR=false"]
    options += ["sl.UseBytecode=true"] if language == "sl" else []
    properties = [f"-Dpolyglot.{option}" for option in options]
    return [*properties, *truffle_options([*jars, "classes"]), "Embed", language, name]


def maven(folder, *goals):
    environment = {**os.environ, "JAVA_HOME": str(tools.jdk(17).parent.parent)}
    subprocess.run([tools.program("mvn"), "-B", "-q", *goals], cwd=folder, env=environment, check=True)
