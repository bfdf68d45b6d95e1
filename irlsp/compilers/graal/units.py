"""Sorts a file's graphs into compilations, and picks the one to judge."""

import re
from dataclasses import dataclass, field
from typing import Any

from irlsp.compilers.graal import releases
from irlsp.formats.bgv.document import Document, GraphOutline, Group

_THROWN = re.compile(r"Exception: (?:\w+[.$])*(?P<type>[^:]*)(?:: (?P<message>.*))?", re.DOTALL)
_IDENTIFIER = re.compile(r"Compilation-(\d{1,18})\[(.*)\]", re.DOTALL)
_JAVA_GROUP = re.compile(r"(\d{1,18})(%?):(.*)", re.DOTALL)


@dataclass(slots=True)
class Graphs:
    """The graphs under one outermost group."""

    top: Group | None
    graphs: list[GraphOutline] = field(default_factory=list)
    asts: list[GraphOutline] = field(default_factory=list)
    call_trees: list[GraphOutline] = field(default_factory=list)
    properties: dict[str, Any] = field(default_factory=dict)

    @property
    def title(self) -> str:
        return self.top.name if self.top else "graphs"

    @property
    def is_truffle(self) -> bool:
        return releases.TRUFFLE_GROUP.fullmatch(self.title) is not None

    @property
    def is_ahead_of_time(self) -> bool:
        return str(self.properties.get("compilationId")).startswith(releases.AHEAD_OF_TIME)

    @property
    def is_compilation(self) -> bool:
        is_analysis = releases.ANALYSED_GRAPH.match(str(self.properties.get("graph")))
        return bool(self.graphs or self.call_trees) and not is_analysis

    @property
    def identifier(self) -> re.Match[str] | None:
        return _IDENTIFIER.search(str(self.properties.get("compilationId")))

    @property
    def number(self) -> int:
        match = self.identifier or _JAVA_GROUP.fullmatch(self.title)
        return int(match[1]) if match else 0

    @property
    def name(self) -> str:
        """As the runtime prints it."""
        if truffle := releases.TRUFFLE_GROUP.fullmatch(self.title):
            # The group's name has lost its spaces and dots.
            return self.identifier[2] if self.identifier else truffle["name"]
        java = _JAVA_GROUP.fullmatch(self.title)
        return java[3] if java else self.title

    @property
    def judged(self) -> GraphOutline | None:
        return next((entry for entry in self.graphs if releases.JUDGED_GRAPH.match(entry.name)), None)

    @property
    def failure(self) -> str | None:
        """Graal dumps the graph once more when a compilation throws."""
        thrown = next(filter(None, (_THROWN.fullmatch(entry.name) for entry in self.graphs)), None)
        if thrown is None or thrown["type"] in releases.NO_FAILURES:
            return None
        return thrown["message"] or thrown["type"]

    @property
    def callees(self) -> dict[GraphOutline, str]:
        """The graphs of methods and snippets that are prepared for inlining, in groups of their own."""
        judged = self.judged
        own = judged.group if judged else None if self.is_truffle else self.top
        return {
            entry: entry.group.name for entry in self.graphs if entry.group and _is_below(entry.group, own)
        }

    def named(self, name: str) -> GraphOutline | None:
        return next((entry for entry in self.graphs if entry.name == name), None)

    @property
    def entries(self) -> list[GraphOutline]:
        return sorted(self.graphs + self.asts + self.call_trees, key=lambda entry: entry.index)


def sort_graphs(document: Document) -> list[Graphs]:
    units: dict[Group | None, Graphs] = {}
    for group in document.groups:
        top = _outermost(group)
        unit = units.setdefault(top, Graphs(top))
        unit.properties = group.properties | unit.properties
    for entry in document.entries:
        outermost = entry.group and _outermost(entry.group)
        unit = units.setdefault(outermost, Graphs(outermost))
        group_name = entry.group.name if entry.group else ""
        if group_name == "AST" or unit.title.startswith("TruffleAST"):
            unit.asts.append(entry)
        elif group_name == "Call Tree":
            unit.call_trees.append(entry)
        else:
            unit.graphs.append(entry)
    for unit in units.values():
        if "compilationId" not in unit.properties and unit.graphs:  # as in 21.2
            unit.properties["compilationId"] = document.graph_properties(unit.graphs[0]).get(
                "compilationIdentifier"
            )
    return list(units.values())


def _outermost(group: Group) -> Group:
    while group.parent:
        group = group.parent
    return group


def _is_below(group: Group, other: Group | None) -> bool:
    return group.parent is not None and (group.parent is other or _is_below(group.parent, other))
