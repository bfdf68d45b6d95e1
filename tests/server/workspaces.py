"""Places and warnings in the examples' sources."""

import shutil

from tests.files import put
from tests.jfr.recordings import PROGRAMS, RECORDED
from tests.jfr.support import content

CASES = "src/demo/Cases.java"
TILL = "src/shop/Till.java"
SHAPES = "src/shapes.py"
ERROR, WARNING, INFORMATION = 1, 2, 3
WHOLE = {"start": {"line": 0, "character": 0}, "end": {"line": 9999, "character": 0}}


def with_till(root):
    """Adds the program of the recorded samples, and gives a recording of it outside the workspace."""
    put(root / TILL, (PROGRAMS / "shop/Till.java").read_bytes())
    shutil.copytree(RECORDED / "classes", root / "classes", dirs_exist_ok=True)
    return put(root.parent / "elsewhere" / "till.jfr", content("jdk-17"))


def position(text, snippet, after=""):
    """Of the snippet's start, on an ASCII line."""
    before = text[: text.index(snippet, text.index(after))]
    return {"line": before.count("\n"), "character": len(before.rpartition("\n")[2])}


def span(text, snippet, after=""):
    start = position(text, snippet, after)
    return {"start": start, "end": {**start, "character": start["character"] + len(snippet)}}


def warnings(editor, name=CASES):
    """As (rule, line from 1)."""
    return {(each["code"], each["range"]["start"]["line"] + 1) for each in editor.shown(name, WARNING)}


def expect_warnings(editor, expected, name=CASES):
    editor.until(lambda: warnings(editor, name) == set(expected))


ESCAPES = ("allocation", 12)
BOXES = ("boxing", 50)
MEGAMORPHIC = ("indirect-call", 61)
