"""Awkward programs, compiled and run before and after their fix."""

import subprocess
import tomllib
from pathlib import Path

import pytest

from irlsp.settings import Settings
from irlsp.sources.workspace import Sources
from tests import tools
from tests.files import write
from tests.fixes.marked import HASH, PATTERN, VALUES, apply, unmarked
from tests.programs import javac

CASES = tomllib.loads(Path(__file__).with_name("awkward.toml").read_text(encoding="utf-8"))


def files_of(name):
    case, head = CASES[name], f"package {name}; import java.util.*; import java.util.regex.*;\n"
    texts = {file: text for file, text in case.items() if file[0].isupper()}
    texts["Run"] = f"public class Run {{ public static Object run() {{ return {case['run']}; }} }}"
    return {f"{name}/{file}.java": head + text for file, text in texts.items()}


@pytest.fixture(scope="module")
def programs(tmp_path_factory):
    """All files before, and each `C` after its fix."""
    root = tmp_path_factory.mktemp("awkward")
    marked = {path: text for name in CASES for path, text in files_of(name).items()}
    before = {path: unmarked(text) for path, text in marked.items()}
    write(root, before)
    sources, after = Sources(root, Settings()), {}
    for name in CASES:
        text = marked[f"{name}/C.java"]
        idiom = HASH if "«Objects" in text else VALUES if "values()»" in text else PATTERN
        after[name] = apply(idiom, text, sources)
    return before, after


@pytest.mark.parametrize("name", CASES)
def test_what_is_offered(programs, name):
    fixed = programs[1][name]
    if "writes" in CASES[name]:
        assert CASES[name]["writes"] in fixed
    else:
        assert fixed is None


def output(folder, files):
    prints = (f'System.out.println("{name} " + {name}.Run.run());' for name in CASES)
    files = {
        **files,
        "Main.java": f"class Main {{ public static void main(String[] a) {{ {''.join(prints)} }} }}",
    }
    write(folder, files)
    javac(tools.jdk(17), folder, ["-J-XX:TieredStopAtLevel=1", *files])
    command = [tools.jdk(17), "-cp", "classes", "Main"]
    return subprocess.run(
        command, cwd=folder, stdout=subprocess.PIPE, text=True, check=True
    ).stdout.splitlines()


@pytest.mark.live
def test_each_result_stays_the_same(programs, tmp_path):
    before, after = programs
    fixed = {f"{name}/C.java": text for name, text in after.items() if text}
    expected = output(tmp_path / "before", before)
    assert len(expected) == len(CASES)
    assert output(tmp_path / "after", before | fixed) == expected
