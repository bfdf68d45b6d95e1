"""Makes whole programs of the Java and Kotlin entries, and runs them all in one JVM."""

import re
import shutil
import subprocess
from pathlib import Path
from typing import NamedTuple

from tests import tools
from tests.command import findings, irlsp
from tests.programs import javac

_PACKAGES = (
    "io lang.reflect math net nio nio.charset security text time time.format "
    "util util.concurrent util.concurrent.atomic util.function util.regex util.stream"
)
_JAVA = """\
package idioms;
{imports}
public class {name} extends Examples implements IntUnaryOperator {{
public int applyAsInt(int i) {{
    try {{ return run(i); }} catch (Exception e) {{ throw new AssertionError(e); }}
}}
{code}}}
"""
_KOTLIN = """\
package idioms
import idioms.Examples.*
class {name} : java.util.function.IntUnaryOperator {{
override fun applyAsInt(i: Int) = run(i)
{code}}}
"""


class Outcome(NamedTuple):
    results: int
    bytes: float
    findings: list[dict]


def class_name(idiom, side):
    return re.sub("[/-]", "", f"{idiom.name}-{side}".title())


def run_all(idioms, folder, java):
    """The outcome of each program, by its class's name."""
    shutil.copytree(Path(__file__).with_name("programs"), folder / "idioms", dirs_exist_ok=True)
    names = [_write(folder, idiom, side) for idiom in idioms for side in ("before", "after")]
    names.append("Lookalikes")
    javac(java, folder, sorted(folder.rglob("*.java")))
    class_path = ["classes", *_compile_kotlin(folder)]
    apart = ["-XX:CompileCommand=quiet", "-XX:CompileCommand=dontinline,idioms.*::run"]
    done = irlsp(
        folder, "run", "--", java, *apart, "-cp", tools.search_path(class_path), "idioms.Measure", *names
    )
    assert done.returncode == 0, done.stderr
    found = findings(folder)
    return {
        name: Outcome(int(results), float(size), [each for each in found if Path(each["path"]).stem == name])
        for name, results, size in re.findall(r"^MEASURED (\w+) (\S+) (\S+)", done.stdout, re.M)
    }


def _write(folder, idiom, side):
    name = class_name(idiom, side)
    template, suffix = (_KOTLIN, "kt") if idiom.language == "kotlin" else (_JAVA, "java")
    imports = " ".join(f"import java.{each}.*;" for each in _PACKAGES.split())
    text = template.format(name=name, imports=imports, code=getattr(idiom, side))
    (folder / "idioms" / f"{name}.{suffix}").write_text(text, encoding="utf-8")
    return name


def _compile_kotlin(folder):
    """The jars that the classes need."""
    sources = sorted(folder.rglob("*.kt"))
    if not sources:
        return []
    jars = tools.maven_jars(tools.KOTLIN)
    library = [each for each in jars if each.name.startswith("kotlin-stdlib")]
    compiler = [tools.jdk(17), "-XX:TieredStopAtLevel=1", "-cp", tools.search_path(jars)]
    options = ["-no-stdlib", "-no-reflect", "-nowarn", "-cp", tools.search_path(["classes", *library])]
    main = "org.jetbrains.kotlin.cli.jvm.K2JVMCompiler"
    subprocess.run([*compiler, main, *options, "-d", "classes", *sources], cwd=folder, check=True)
    return library
