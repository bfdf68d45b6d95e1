"""What hovers need of one graph. A worker process makes it, so this imports nothing of LSP."""

from collections.abc import Iterator

from msgspec import Struct

from irlsp.compilers import ClassPath
from irlsp.ir.frames import Frame, Position
from irlsp.ir.graph import Graph, Node, Resume, Role
from irlsp.sources.origins import may_be_in
from irlsp.sources.place import Wanted, wanted_along
from irlsp.view.editions import current_edition, dump_of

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


class ResumeNote(Struct, frozen=True, gc=False):
    position: Position
    locals: tuple[str, ...]
    stack: tuple[str, ...]


class NodeNote(Struct, frozen=True, gc=False):
    id: int
    class_name: str
    label: str
    role: Role
    stamp: str | None
    facts: dict[str, str]
    resume: ResumeNote | None


class Digest(Struct, frozen=True, gc=False):
    notes: dict[int, NodeNote]
    """The most telling first."""
    origins: dict[tuple[Frame, Wanted], list[int]]
    """The nodes that each place in the source became."""


def read_digest(dump: str, classes: ClassPath, phase: int, file_name: str) -> Digest:
    """Of the host frames, of which an interpreter has thousands, only those in `file_name` are kept."""
    graph = dump_of(current_edition(dump, classes)).graph(phase)
    nodes = [node for node in graph.nodes.values() if node.work or node.role in _BY_INTEREST]
    nodes.sort(key=lambda node: -1 if node.work else _BY_INTEREST.index(node.role))
    origins: dict[tuple[Frame, Wanted], list[int]] = {}
    for node in nodes:
        for origin in _origins(node, file_name):
            origins.setdefault(origin, []).append(node.id)
    return Digest({node.id: _note(node, graph) for node in nodes}, origins)


def _origins(node: Node, file_name: str) -> Iterator[tuple[Frame, Wanted]]:
    for guest in node.position.guest:
        yield guest, Wanted()
    for host, wanted in wanted_along(node.position.host, node.work):
        if may_be_in(host, file_name):
            yield host, wanted


def _note(node: Node, graph: Graph) -> NodeNote:
    resume = _resume(node.resume, graph) if node.resume else None
    return NodeNote(node.id, node.class_name, node.label, node.role, node.stamp, node.facts, resume)


def _resume(resume: Resume, graph: Graph) -> ResumeNote:
    def named(values: tuple[int | None, ...]) -> tuple[str, ...]:
        nodes = (None if value is None else graph.nodes.get(value) for value in values)
        return tuple(f"#{node.id} {node.label}" if node else "" for node in nodes)

    return ResumeNote(resume.position, named(resume.locals), named(resume.stack))
