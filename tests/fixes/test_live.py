"""The real server's quick fixes: the result compiles, prints the same, and loses its warning."""

import re
from pathlib import Path

import pytest

from irlsp.fixes import FIXERS
from irlsp.sources.text import Text
from tests import tools
from tests.command import findings, irlsp
from tests.programs import javac
from tests.server.editor import Editor

pytestmark = pytest.mark.live

NAME = "Orders.java"
COMMANDS = ("quiet", "dontinline,shop.*::test*", "exclude,shop.*::main")


def run(folder, text):
    """What it prints, the idioms of each case that have a fix, and the cases that allocate."""
    (folder / NAME).write_bytes(text.encode())
    javac(tools.jdk(17), folder, ["-encoding", "UTF-8", NAME])
    flags = ["-Xbatch", *(f"-XX:CompileCommand={each}" for each in COMMANDS)]
    done = irlsp(folder, "run", "--", tools.jdk(17), *flags, "-cp", "classes", "shop.Orders")
    assert done.returncode == 0, done.stderr
    cases = [each for each in findings(folder) if ".test" in each["function"] and each["path"] == NAME]
    fixable = {(each["function"], each["idiom"]) for each in cases if each.get("idiom") in FIXERS}
    heap = (each["function"] for each in cases if each["rule"] in ("allocation", "boxing"))
    allocating = {re.search(r"test\w+", function)[0] for function in heap}
    return re.search("SUM .*", done.stdout)[0], fixable, allocating


def first_fix(editor):
    everything = {"start": {"line": 0, "character": 0}, "end": {"line": 999, "character": 0}}
    actions = editor.ask(
        "codeAction", NAME, range=everything, context={"diagnostics": [], "only": ["quickfix"]}
    )
    return next((each for each in actions if each.get("isPreferred")), None)


def applied(content, action):
    text = Text(content)
    (edits,) = action["edit"]["changes"].values()
    for edit in reversed(edits):
        start, end = (
            text.offset(at["line"] + 1, text.from_units(at["line"] + 1, at["character"], "utf-16"))
            for at in (edit["range"]["start"], edit["range"]["end"])
        )
        content = content[:start] + edit["newText"] + content[end:]
    return content


def test_each_fix_keeps_the_output_and_removes_its_warning(tmp_path):
    text = Path(__file__).with_name(NAME).read_text(encoding="utf-8").replace("\n", "\r\n")
    (tmp_path / "irlsp.toml").write_text("shareThreshold = 0\n")
    output, fixable, _ = run(tmp_path, text)
    assert {idiom for _, idiom in fixable} == set(FIXERS)
    cases = len({function for function, _ in fixable})
    assert cases == len(re.findall(r"\w test\w+\(.*\{", text))

    with Editor(tmp_path) as editor:
        editor.indexed().open(NAME)
        for _ in range(cases):
            action = first_fix(editor)
            assert action["diagnostics"]
            text = applied(text, action)
            editor.edit(NAME, text)
        assert first_fix(editor) is None

    assert text.count("\n") == text.count("\r\n")
    new_output, fixable, allocating = run(tmp_path, text)
    assert (new_output, fixable) == (output, set())
    assert allocating <= {"testCode", "testEarly"}  # their matchers
