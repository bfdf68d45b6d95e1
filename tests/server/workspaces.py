"""Workspaces made from the shipped examples, and places in their sources."""

import gzip
import shutil

from tests.paths import EXAMPLES

CASES = "src/demo/Cases.java"
SHAPES = "src/shapes.py"
ERROR, WARNING, INFORMATION = 1, 2, 3
WHOLE = {"start": {"line": 0, "character": 0}, "end": {"line": 9999, "character": 0}}


def example(name, folder, dumps=True):
    ignored = shutil.ignore_patterns(".irlsp", *([] if dumps else ["graal_dumps"]))
    shutil.copytree(EXAMPLES / name, folder, ignore=ignored, dirs_exist_ok=True)
    return folder.resolve()


def java_dump(method):
    """The bytes of Graal's dump of one method of `Cases`."""
    folder = EXAMPLES / "java" / "graal_dumps"
    (packed,) = folder.glob(f"HotSpotCompilation-*.{method}(*")
    return gzip.decompress(packed.read_bytes())


def put(file, content):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(content)
    return file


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
