"""Fuzzes the reader of ideal graph XML: `python -m tests.fuzz.runner igv`."""

import re

from tests.hotspot.support import CLASSES, content, read_dump, saved

_UNUSED_GRAPH = rb"(?s)<graph name='(?!After Parsing|After Macro El|Final Code).*?</graph>"
_UNUSED_PROPERTY = (
    rb"<p name='(idx|\w+_type|alias\w+|is_(dead|shared|dont)\w*|old\w+|frame[^']*)'>[^<]*</p>\n"
)


def seeds():
    """Real groups, cut down to the graphs and properties that findings come from."""
    groups = re.findall(rb"(?s)<group>.*?</group>\n", content("c2-26"))
    names = b"<graph name='After Macro Expansion'></graph><graph name='Final Code'"
    small = (re.sub(_UNUSED_GRAPH, b"", groups[index]) for index in (5, 7, 8, 9))
    bare = (
        re.sub(_UNUSED_PROPERTY, b"", group.replace(b"<graph name='Final Code'", names)) for group in small
    )
    return [b"<graphDocument>" + group + b"</graphDocument>" for group in bare]


def exercise(data):
    with saved("graphs.xml", data) as path:
        read_dump(path, CLASSES)
