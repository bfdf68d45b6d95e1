"""What a Truffle AST says of the function that was compiled, and of those inlined into it."""

import re
from dataclasses import dataclass
from typing import Any

from irlsp.formats.bgv.nodes import RawGraph, RawNode
from irlsp.ir.frames import GuestFrame, SourceText

_SECTION = re.compile(
    r"SourceSection\(source=(?P<source>.*?) \[(?P<line>\d{1,9}):\d+ - \d+:\d+\], "
    r"index=(?P<start>\d{1,10}), length=(?P<length>\d{1,10}), characters=(?P<text>.*)\)",
    re.DOTALL,
)
_DESCRIBED_URI = re.compile(r"(\S+) \d+:\d+")
_SOURCE_URI = re.compile(r"\bURI=(\S+),")


@dataclass(frozen=True, slots=True)
class Root:
    node: RawNode
    source: SourceText | None

    def field(self, name: str) -> Any:
        return _field(self.node, name)

    @property
    def name(self) -> str:
        return str(self.field("callTarget") or self.node.get("rootName") or "")

    @property
    def identity(self) -> str:
        """Differs between splits, and between functions of one name."""
        return str(self.field("lock") or "").partition("[")[0].rpartition(".")[2]


def _field(node: RawNode, name: str) -> Any:
    return node.get(name) or node.get(f"field.{name}")  # the prefix came with 23.1


def find_roots(ast: RawGraph) -> list[Root]:
    """The compiled function comes first. From 23.1, an AST leaves out the roots of inlined functions."""
    first = next(iter(ast.nodes.values()), None)
    inlined = [node for node in ast.nodes.values() if node is not first and node.get("frameDescriptor")]
    return [Root(node, _source(node)) for node in ([first, *inlined] if first else [])]


def _only_section(root: RawNode) -> re.Match[str] | None:
    """A language may call its field anything. Where it has several, such as a name's, none is sure."""
    sections = {value for value in root.properties().values() if isinstance(value, str)}
    matches = list(filter(None, map(_SECTION.fullmatch, sections)))
    return matches[0] if len(matches) == 1 else None


def _source(root: RawNode) -> SourceText | None:
    match = _SECTION.fullmatch(str(_field(root, "sourceSection"))) or _only_section(root)
    if not match:
        return None
    uri = _DESCRIBED_URI.fullmatch(str(root.get("sourceDescription"))) or _SOURCE_URI.search(
        str(_field(root, "source"))
    )
    start = int(match["start"])
    section = GuestFrame(
        uri[1] if uri else match["source"],
        str(root.get("sourceLanguage") or ""),
        int(match["line"]),
        start,
        start + int(match["length"]),
        whole_function=True,
    )
    return SourceText(section, match["text"])
