"""The types that a chunk describes. Their fields differ from release to release, so none is assumed."""

from dataclasses import dataclass, field
from typing import Any

from irlsp.formats.jfr import kinds
from irlsp.formats.jfr.scanner import Layout, Scanner

_METADATA_EVENT = 0

_Element = tuple[str, dict[str, str], list[Any]]


@dataclass(eq=False, slots=True)
class Type:
    name: str = ""
    layout: Layout = field(default_factory=Layout)
    """A primitive's has one field, which is its value."""
    fields: dict[str, "Field"] = field(default_factory=dict)

    def place(self, name: str) -> int:
        return self.fields[name].place if name in self.fields else -1

    def held(self, name: str) -> "Type":
        """The type of a field, or of its elements."""
        return self.fields[name].type if name in self.fields else NO_TYPE


NO_TYPE = Type()


@dataclass(frozen=True, slots=True)
class Field:
    place: int
    type: Type


class Metadata:
    def __init__(self, scanner: Scanner) -> None:
        """The scanner is where `find_metadata` left it."""
        strings = [str(scanner.string()) for _ in range(scanner.count())]
        root = scanner.element(strings, 0)
        classes = [each for part in _children(root, "metadata") for each in _children(part, "class")]
        declared = {each[1].get("id", ""): each for each in classes}
        types = {id_: Type(element[1].get("name", "")) for id_, element in declared.items()}
        for id_, element in declared.items():
            _define(types[id_], [attributes for _, attributes, _ in _children(element, "field")], types)
        self.types = {int(id_): type_ for id_, type_ in types.items() if id_.isdecimal() and len(id_) < 20}
        self.ids = {type_.name: id_ for id_, type_ in self.types.items()}


def find_metadata(scanner: Scanner, at: int) -> bytes:
    """Its bytes, which most chunks of a recording share."""
    if scanner.open_event(at) != _METADATA_EVENT:
        raise scanner.damage("the description of its types is not where the header says")
    for _ in ("start", "duration", "id"):
        scanner.int64()
    return scanner.content[scanner.at : scanner.end]


def _children(element: _Element, name: str) -> list[_Element]:
    return [child for child in element[2] if child[0] == name]


def _define(type_: Type, fields: list[dict[str, str]], types: dict[str, Type]) -> None:
    stored = []
    for place, attributes in enumerate(fields):
        held = types.get(attributes.get("class", "")) or Type(layout=_single(kinds.UNKNOWN))
        pooled = "constantPool" in attributes
        kind = kinds.LONG if pooled else kinds.OF_PRIMITIVES.get(held.name, kinds.RECORD)
        part = held.layout
        if attributes.get("dimension", "0") != "0":
            kind, part = kinds.ARRAY, _single(kinds.LONG) if pooled else part
        stored.append((kind, part))
        type_.fields[attributes.get("name", "")] = Field(place, held)
    # Every value takes a byte or more, which bounds the work on a damaged file.
    stored = stored or [(kinds.OF_PRIMITIVES.get(type_.name, kinds.UNKNOWN), type_.layout)]
    type_.layout.kinds = bytes(kind for kind, _ in stored)
    type_.layout.parts = [part for _, part in stored]


def _single(kind: int) -> Layout:
    layout = Layout()
    layout.kinds = bytes([kind])
    return layout
