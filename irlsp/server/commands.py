"""The commands that lenses, hover links and code actions run."""

from lsprotocol import types

from irlsp.findings.model import Evidence, Finding
from irlsp.runs.history import Compiled
from irlsp.server.markup import one_line

SHOW_GRAPH = "irlsp.showGraph"
SHOW_ASSEMBLY = "irlsp.showAssembly"
EXPLAIN = "irlsp.explain"
RUN_AGAIN = "irlsp.runAgain"


def show_graph(title: str, target: dict[str, object]) -> types.Command:
    return types.Command(title=one_line(title), command=SHOW_GRAPH, arguments=[target])


def show_assembly(title: str, compiled: Compiled) -> types.Command:
    return types.Command(title=one_line(title), command=SHOW_ASSEMBLY, arguments=[code_target(compiled)])


def is_in_code_only(finding: Finding, evidence: Evidence) -> bool:
    """A log's spills are read from the machine code, and its inlining tree has no trace of them."""
    return finding.rule == "spill" and not evidence.nodes and evidence.compiled.compilation.has_code


def code_target(compiled: Compiled) -> dict[str, object]:
    return {"dump": compiled.dump, "unit": compiled.compilation.unit}


def graph_target(evidence: Evidence) -> dict[str, object]:
    target = code_target(evidence.compiled)
    if evidence.phase is not None:
        target["phase"] = evidence.phase
    if evidence.nodes:
        target["nodes"] = list(evidence.nodes)
    return target
