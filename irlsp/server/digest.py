"""What hovers need of one graph. A worker process makes it, so this imports nothing of LSP."""

import re
from collections.abc import Hashable, Iterator
from functools import lru_cache
from pathlib import Path

from msgspec import Struct

from irlsp.compilers import ClassPath, open_dump
from irlsp.compilers.plain_words import fact_words, value_words
from irlsp.ir.dump import Dump
from irlsp.ir.frames import Frame, Position
from irlsp.ir.graph import Graph, Node, Resume, Role
from irlsp.sources.origins import may_be_in
from irlsp.sources.place import Wanted, wanted_along

_DEEDS = ("allocates", "target", "reason")
_BY_INTEREST = (
    Role.GUARD,
    Role.CALL,
    Role.EFFECT,
    Role.VIRTUAL,
    Role.DATA,
    Role.CONTROL,
    Role.PHI,
    Role.CONSTANT,
)
_OPERATION = re.compile(r"[A-Za-z]+!?(?:\([^)]*\))?(?:[# ]|$)")


class ResumeNote(Struct, frozen=True, gc=False):
    position: Position
    locals: tuple[str, ...]
    stack: tuple[str, ...]


class NodeNote(Struct, frozen=True, gc=False):
    id: int
    class_name: str
    role: Role
    name: str
    """What its label adds to the rest: a field, a method, a constant's value."""
    words: tuple[str, ...]
    resume: ResumeNote | None


class Digest(Struct, frozen=True, gc=False):
    notes: dict[int, NodeNote]
    """The most telling first."""
    origins: dict[tuple[Frame, Wanted], list[int]]
    """The nodes that each place in the source became."""


def read_digest(dump: str, classes: ClassPath, reading: Hashable, phase: int, file_name: str) -> Digest:
    """Of the host frames, of which an interpreter has thousands, only those in `file_name` are kept."""
    graph = _opened(dump, classes, reading).graph(phase)
    nodes = [node for node in graph.nodes.values() if node.work or node.role in _BY_INTEREST]
    nodes.sort(key=lambda node: -1 if node.work else _BY_INTEREST.index(node.role))
    origins: dict[tuple[Frame, Wanted], list[int]] = {}
    for node in nodes:
        for origin in _origins(node, file_name):
            origins.setdefault(origin, []).append(node.id)
    return Digest({node.id: _note(node, graph) for node in nodes}, origins)


@lru_cache(maxsize=2)
def _opened(dump: str, classes: ClassPath, reading: Hashable) -> Dump:
    """Once for each `reading` by the index. Otherwise a growing log would be scanned for every graph."""
    return open_dump(Path(dump), classes)


def _origins(node: Node, file_name: str) -> Iterator[tuple[Frame, Wanted]]:
    for guest in node.position.guest:
        yield guest, Wanted()
    for host, wanted in wanted_along(node.position.host, node.work):
        if may_be_in(host, file_name):
            yield host, wanted


def _note(node: Node, graph: Graph) -> NodeNote:
    resume = _resume(node.resume, graph) if node.resume else None
    name, facts = _name(node), dict(node.facts)
    if node.role is Role.GUARD and name and "reason" not in facts:
        name, facts = "", {"reason": name, **facts}
    # The name is shorter than the fact that repeats it, unless that fact says what is done with it.
    words = [fact_words(fact, value) for fact, value in facts.items() if value != name or fact in _DEEDS]
    if node.stamp and node.role is not Role.CONSTANT:
        words.append(value_words(node.stamp))
    if facts.get("reason") == name or any(f" {name}," in f" {each}," for each in words):
        name = ""
    return NodeNote(node.id, node.class_name, node.role, name, tuple(filter(None, words)), resume)


def _name(node: Node) -> str:
    """A label starts with the operation, which the class says too: `StoreField#Cases.sink`, `+`."""
    if node.role is Role.CONSTANT:
        return node.label
    operation = _OPERATION.match(node.label)
    name = node.label[operation.end() :] if operation else node.label
    return name if re.search(r"\w", name) else ""


def _resume(resume: Resume, graph: Graph) -> ResumeNote:
    def named(values: tuple[int | None, ...]) -> tuple[str, ...]:
        nodes = (None if value is None else graph.nodes.get(value) for value in values)
        return tuple(f"#{node.id} {node.label}" if node else "" for node in nodes)

    return ResumeNote(resume.position, named(resume.locals), named(resume.stack))
