"""A few properties of every node in many graphs. Most nodes are the same as in the graph before."""

import re
from collections.abc import Callable, Iterable
from typing import Generic, TypeVar

from irlsp.formats.igv.graph import Properties, parse_properties

T = TypeVar("T")

_ID = re.compile(rb"""id=['"](\d{1,9})['"]""")
_FIRST_INPUT = re.compile(rb"""<edge from=['"](\d{1,9})['"] to=['"](\d{1,9})['"] (?:toI|i)ndex=['"]1['"]""")


class Skimmer(Generic[T]):
    def __init__(self, names: Iterable[str], make: Callable[[Properties], T]) -> None:
        """`make` is called once for all nodes that agree in the named properties."""
        self._wanted = re.compile(rb"""<p name=['"](?:%s)['"]>[^<]*</p>""" % "|".join(names).encode())
        self._make = make
        self._made: dict[bytes, T] = {}
        self._last: dict[bytes, tuple[int, T]] = {}

    def nodes(self, graph: bytes) -> dict[int, T]:
        last, self._last = self._last, {}
        for text in graph[: max(graph.find(b"</nodes>"), 0)].split(b"<node ")[1:]:
            if found := last.get(text) or self._read(text):
                self._last[text] = found
        return dict(self._last.values())

    def first_inputs(self, graph: bytes) -> dict[int, int]:
        """Each node's input at index 1."""
        return {int(target): int(source) for source, target in _FIRST_INPUT.findall(graph)}

    def _read(self, text: bytes) -> tuple[int, T] | None:
        number, wanted = _ID.match(text), b"".join(self._wanted.findall(text))
        if wanted not in self._made:
            self._made[wanted] = self._make(parse_properties(b"<properties>%s</properties>" % wanted))
        return (int(number[1]), self._made[wanted]) if number else None
