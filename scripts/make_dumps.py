"""Makes the examples' dumps and the tests' Graal dumps again: `python -m scripts.make_dumps [NAME...]`.

Programs run in a folder `demo` in the temporary folder, because dumps record absolute paths.
"""

import argparse
import gzip
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

from irlsp.launch import hotspot, instrument, truffle
from tests import programs, tools
from tests.command import IRLSP
from tests.paths import DATA, EXAMPLES

BY_HAND = [
    "-Djdk.graal.Dump=Truffle:1",
    "-Djdk.graal.PrintGraph=File",
    "-Djdk.graal.DumpPath=compiler_graphs",
]
# Waits for each compilation, so that every run makes the same ones.
IN_STEP = ["-Dpolyglot.engine.AllowExperimentalOptions=true", "-Dpolyglot.engine.BackgroundCompilation=false"]
POSITIONS = ["-Dpolyglot.compiler.NodeSourcePositions=true"]
TRACES = truffle.as_properties([*truffle.TRACES, "log.file=compiler_graphs/truffle.trace"])
# A Truffle language needs a compiler of its own release.
RUBY_COMPILER = "org.graalvm.compiler:compiler:25.0.0"
RUBY = [
    f"org.graalvm.{name}:25.0.0"
    for name in ("polyglot:polyglot", "truffle:truffle-runtime", "ruby:ruby-language", "ruby:ruby-resources")
]


def dump(command, folder, destination):
    """Runs the command, and replaces `destination` with what it dumped, gzipped."""
    made = folder / "compiler_graphs"
    made.mkdir()
    subprocess.run(command, cwd=folder, input=b"\n", check=True)  # one program waits for a line
    shutil.rmtree(destination, ignore_errors=True)
    destination.mkdir(parents=True)
    for file in [*made.glob("*.bgv"), *made.glob("*.trace"), *made.glob("*.inlining")]:
        portable = re.sub(r'[<>:"|?*]', "_", file.name)
        (destination / f"{portable}.gz").write_bytes(gzip.compress(file.read_bytes(), mtime=0))
    if (made / "tables").is_dir() and any((made / "tables").iterdir()):
        shutil.copytree(made / "tables", destination / "tables")
    shutil.rmtree(made)


def java_flags(prefix):
    options = ["Dump=:1", "TrackNodeSourcePosition=true", "MethodFilter=demo.Cases.*"]
    return [f"-D{prefix}.{option}" for option in [*options, "DumpPath=compiler_graphs"]]


def java(folder):
    command = [tools.graal23_java(), *java_flags("graal"), *programs.java_example(folder)]
    dump(command, folder, EXAMPLES / "java" / "graal_dumps")


def java_25(folder):
    flags = [*hotspot.wait_flags_for_jar_graal(), *java_flags("jdk.graal")]
    command = [*tools.graal25_java(), *flags, *programs.java_example(folder)]
    dump(command, folder, DATA / "java" / "graal-25")


def callees(folder):
    """At a level that has the graphs of the methods that are inlined."""
    options = ["Dump=:3", "TrackNodeSourcePosition=true", "MethodFilter=demo.Cases.monomorphic"]
    flags = [f"-Dgraal.{option}" for option in [*options, "DumpPath=compiler_graphs"]]
    dump([tools.graal23_java(), *flags, *programs.java_example(folder)], folder, DATA / "java" / "callees")


def inlining(folder):
    """With the log of why calls were not inlined."""
    source = Path(shutil.copy(DATA / "java" / "inlining" / "Calls.java", folder))
    programs.javac(tools.jdk(17), folder, [source])
    options = ["Dump=:1", "TrackNodeSourcePosition=true", "MethodFilter=Calls.calls", "TraceInlining=true"]
    options += ["DumpPath=compiler_graphs", "LogFile=compiler_graphs/graal-%p.inlining"]
    apart = [f"-XX:CompileCommand=dontinline,Calls::{name}" for name in ("calls", "excluded")]
    flags = ["-Xbatch", *apart, *(f"-Dgraal.{option}" for option in options), "-cp", "classes"]
    dump([tools.graal23_java(), *flags, "Calls"], folder, DATA / "java" / "inlining" / "graal_dumps")


def kotlin(folder):
    """No dump, but classes with source maps."""
    jars = tools.maven_jars("org.jetbrains.kotlin:kotlin-compiler:2.4.21")
    compiler = [tools.jdk(17), "-cp", tools.search_path(jars), "org.jetbrains.kotlin.cli.jvm.K2JVMCompiler"]
    options = ["-no-stdlib", "-no-reflect", "-cp", tools.search_path(jars), "-d", folder]
    subprocess.run([*compiler, *options, *sorted((DATA / "kotlin").rglob("*.kt"))], check=True)
    shutil.copytree(folder / "marked", DATA / "kotlin" / "marked", dirs_exist_ok=True)
    shutil.copy(folder / "InlineKt.class", DATA / "kotlin")


def graalpy(script, *engine):
    options = ["NodeSourcePositions", "BackgroundCompilation=false", *engine]
    flags = ["--experimental-options", "--vm.Dgraal.Dump=Truffle:1", "--vm.Dgraal.DumpPath=compiler_graphs"]
    return [tools.graalpy(), *flags, *(f"--engine.{option}" for option in options), script]


def graaljs(folder, *engine):
    """All but the script."""
    flags = [*BY_HAND, *IN_STEP, *POSITIONS, *(f"-Dpolyglot.engine.{option}" for option in engine)]
    return [*tools.graal25_java(jit=False), *flags, *programs.javascript_example(folder)[:-1]]


def python(folder):
    shutil.copytree(EXAMPLES / "python" / "src", folder / "src")
    command = graalpy("src/shapes.py", "CompileOnly=escapes,stays_local,dispatch,direct")
    dump(command, folder, EXAMPLES / "python" / "graal_dumps")


def javascript(folder):
    command = [*graaljs(folder, "CompileOnly=escapes,staysLocal,boxes,dispatch,clean"), "src/particles.js"]
    dump(command, folder, EXAMPLES / "javascript" / "graal_dumps")


def shop_py(folder):
    shutil.copy(DATA / "guests" / "shop.py", folder)
    command = graalpy("shop.py", "CompileOnly=labels,captures,appends", "MultiTier=false")
    dump(command, folder, DATA / "guests" / "python")


def shop_js(folder):
    shutil.copy(DATA / "guests" / "shop.js", folder)
    command = [*graaljs(folder, "CompileOnly=keeps,catches,runsOnce", "MultiTier=false"), "shop.js"]
    dump(command, folder, DATA / "guests" / "javascript")


def startup(folder):
    shutil.copy(DATA / "guests" / "startup.js", folder)
    command = [*graaljs(folder, "CompileOnly=prototype.map,often"), "startup.js"]
    destination = DATA / "guests" / "startup"
    dump(command, folder, destination)
    for name in ("map", "often"):
        oldest_first = sorted(destination.glob(f"*{name}*"), key=lambda file: (len(file.name), file.name))
        for superseded in oldest_first[:-1]:
            superseded.unlink()


def handlers(folder):
    for name in ("handlers.js", "Handlers.java"):
        shutil.copy(DATA / "guests" / name, folder)
    command = [*graaljs(folder, "MultiTier=false", "CompileOnly=.execute")[:-1], "Handlers.java"]
    dump(command, folder, DATA / "guests" / "handlers")


def shop_rb(folder):
    for name in ("shop.rb", "shelf.rb", "Embed.java"):
        shutil.copy(DATA / "guests" / name, folder)
    engine = [f"-Dpolyglot.engine.{each}" for each in ("CompileOnly=#label,#pair,.stock", "MultiTier=false")]
    java = [*tools.graal25_java(jit=False, compiler=RUBY_COMPILER), *BY_HAND, *IN_STEP, *POSITIONS, *engine]
    command = [*java, *programs.truffle_options(tools.maven_jars(*RUBY)), "Embed.java", "ruby", "shop.rb"]
    dump(command, folder, DATA / "guests" / "ruby")


def bytecode(folder):
    """With our instrument: two interpreters of the Bytecode DSL, and GraalPy's older one."""
    python = ("shapes.py", "inlined,several,boxes,stored,generated,comprehended,wide")
    for name, (program, only), flags in [
        ("sl", ("shapes.sl", "inlined,several,boxes"), [instrument.FLAG]),
        ("sl-alone", ("shapes.sl", "several"), []),
        ("python", python, [instrument.FLAG, "-Dpython.EnableBytecodeDSLInterpreter=true"]),
        ("older-python", python, [instrument.FLAG]),
    ]:
        flags += [*BY_HAND, *IN_STEP, *POSITIONS, f"-Dpolyglot.engine.CompileOnly={only}"]
        flags.append("-Djdk.graal.Dump=TruffleFinal:1,HighTierLoweringPhase:1")  # small, and with no AST
        command = [*tools.graal25_java(jit=False), *flags, *programs.bytecode_program(folder, program)]
        dump(command, folder, DATA / "bytecode" / name)


def tiny(folder):
    arguments = programs.tiny_language(folder)
    for name, flags in [
        ("positions", POSITIONS),
        ("no-sections", [*POSITIONS, "-Dtiny.sections=false"]),
        ("by-hand", []),
        ("by-hand-filtered", ["-Djdk.graal.MethodFilter=boxes,uncached,captures"]),
    ]:
        command = [*tools.graal25_java(jit=False), *BY_HAND, *IN_STEP, *flags, *arguments, "program.tiny"]
        dump(command, folder, DATA / "tiny" / "dumps" / name)


def unstable(folder, name="unstable"):
    flags = [*BY_HAND, *IN_STEP, *POSITIONS, *TRACES]
    command = [*tools.graal25_java(jit=False), *flags, *programs.tiny_language(folder), f"{name}.tiny"]
    dump(command, folder, DATA / "tiny" / "dumps" / name)


def stuck(folder):
    unstable(folder, "stuck")


def access_log(folder):
    """Only the recording and its classes: a log needs the classes of the very JDK that wrote it."""
    example = EXAMPLES / "access-log"
    shutil.copytree(example / "src", folder / "src")
    programs.javac(tools.jdk(17), folder, ["src/AccessLog.java"])
    subprocess.run(
        [*IRLSP, "run", "--", tools.jdk(17), "-cp", "classes", "AccessLog"], cwd=folder, check=True
    )
    (recording,) = folder.glob(".irlsp/dumps/*/*.jfr")
    (example / "samples.jfr.gz").write_bytes(gzip.compress(recording.read_bytes(), mtime=0))
    shutil.copytree(folder / "classes", example / "classes", dirs_exist_ok=True)


def main():
    on_java = (access_log, java, java_25, callees, inlining, kotlin)
    guests = (python, javascript, shop_py, shop_js, startup, handlers, shop_rb)
    on_truffle = (*guests, bytecode, tiny, unstable, stuck)
    makers = {maker.__name__: maker for maker in on_java + on_truffle}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"{', '.join(makers)} (default: all)")
    names = parser.parse_args().names or list(makers)
    if unknown := set(names) - set(makers):
        parser.error(f"unknown: {', '.join(unknown)}")
    for name in names:
        folder = Path(tempfile.gettempdir(), "demo", name)
        folder.mkdir(parents=True)
        try:
            makers[name](folder)
        finally:
            shutil.rmtree(folder)


if __name__ == "__main__":
    main()
