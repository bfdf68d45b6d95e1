"""`irlsp report` on real dumps, with the sources as users save and change them."""

import shutil
import subprocess

import pytest

from tests import command, programs, tools
from tests.files import write
from tests.paths import EXAMPLES

AWKWARD = "\ufeff{comment} Größe, 面积 and 🙂🙂\n{code}"


def allocations(findings, function):
    own = [each for each in findings if function in each["function"] and each["rule"] == "allocation"]
    return {"stale" if each["stale"] else (each["line"], each["column"], each["expression"]) for each in own}


@pytest.mark.parametrize(
    ("name", "old", "new", "expected"),
    [
        ("python/src/shapes.py", "\n", "\r\n", (15, 9, "Vec(scaled, i + 1)")),
        ("python/src/shapes.py", "class Vec", "import os\n\nclass Vec", (17, 9, "Vec(scaled, i + 1)")),
        ("python/src/shapes.py", "Vec(scaled, i + 1)", "max(scaled, i + 1)", "stale"),
        ("javascript/src/particles.js", "class Vec", "// 🙂\nclass Vec", (14, 13, "new Vec(i, i + 1)")),
        ("javascript/src/particles.js", "world.last = v", "world.last = i", "stale"),
        ("java/src/demo/Cases.java", "\n", "\r\n", (12, 19, "new Point(i, i + 1)")),
        ("java/src/demo/Cases.java", "package demo;", "package demo;\n", "stale"),
    ],
)
def test_a_fresh_process_on_a_changed_source(tmp_path, name, old, new, expected):
    example = EXAMPLES / name.partition("/")[0]
    shutil.copytree(example / "src", tmp_path / example.name / "src")
    write(tmp_path, {name: (EXAMPLES / name).read_text(encoding="utf-8").replace(old, new)})
    findings = command.findings(tmp_path, example / "graal_dumps")
    found = allocations(findings, "escapes(" if example.name == "java" else "escapes")
    assert expected in found
    assert (found == {"stale"}) == (expected == "stale")


@pytest.mark.live
def test_graalpy_with_a_bom_crlf_and_astral_characters(tmp_path):
    code = (
        'def hot(i):\n\ts = "é🙂\\n"; kept[0] = [i, s]\n\treturn i\n'
        "from first import hot_first, kept\nfor i in range(3000): hot(i); hot_first(i)\n"
    )
    files = {
        "mäin 1.py": AWKWARD.format(comment="#", code=code).replace("\n", "\r\n"),
        "first.py": "\ufeffdef hot_first(i): kept[0] = [i]\nkept = [0]\n",
    }
    write(tmp_path, files)
    engine = [
        "--engine.NodeSourcePositions",
        "--engine.BackgroundCompilation=false",
        "--engine.CompileOnly=hot",
    ]
    dump = ["--vm.Dgraal.Dump=Truffle:1", "--vm.Dgraal.DumpPath=dumps"]
    subprocess.run(
        [tools.graalpy(), "--experimental-options", *engine, *dump, "mäin 1.py"], cwd=tmp_path, check=True
    )
    found = allocations(command.findings(tmp_path, tmp_path / "dumps"), "hot")
    assert {(3, 24, "[i, s]"), (1, 29, "[i]")} <= found


@pytest.mark.live
def test_graaljs_with_a_bom_crlf_and_astral_characters(tmp_path):
    arguments = programs.javascript_example(tmp_path)
    code = (
        'const kept = {};\nfunction hot(i) {\n\tconst s = "é🙂\\n"; kept.last = { i, s };\n}\n'
        "for (let i = 0; i < 3000; i++) hot(i);\n"
    )
    write(tmp_path, {arguments[-1]: AWKWARD.format(comment="//", code=code).replace("\n", "\r\n")})
    polyglot = [
        "engine.AllowExperimentalOptions=true",
        "compiler.NodeSourcePositions=true",
        "engine.BackgroundCompilation=false",
        "engine.CompileOnly=hot",
    ]
    flags = [
        "-Djdk.graal.Dump=Truffle:1",
        "-Djdk.graal.DumpPath=dumps",
        *(f"-Dpolyglot.{each}" for each in polyglot),
    ]
    subprocess.run([*tools.graal25_java(jit=False), *flags, *arguments], cwd=tmp_path, check=True)
    assert (4, 32, "{ i, s }") in allocations(command.findings(tmp_path, tmp_path / "dumps"), "hot")
