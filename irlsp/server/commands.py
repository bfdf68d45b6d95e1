"""The commands that lenses, hover links and code actions run."""

from lsprotocol import types

from irlsp.findings.model import Evidence
from irlsp.runs.history import Compiled
from irlsp.server.markup import one_line

SHOW_GRAPH = "irlsp.showGraph"
SHOW_ASSEMBLY = "irlsp.showAssembly"
RUN_AGAIN = "irlsp.runAgain"


def show_graph(title: str, target: dict[str, object]) -> types.Command:
    return types.Command(title=one_line(title), command=SHOW_GRAPH, arguments=[target])


def show_assembly(title: str, compiled: Compiled) -> types.Command:
    target = {"dump": compiled.dump, "unit": compiled.compilation.unit}
    return types.Command(title=one_line(title), command=SHOW_ASSEMBLY, arguments=[target])


def graph_target(evidence: Evidence) -> dict[str, object]:
    compilation = evidence.compiled.compilation
    target: dict[str, object] = {"dump": evidence.compiled.dump, "unit": compilation.unit}
    if compilation.phase is not None:
        target["phase"] = compilation.phase
    if evidence.nodes:
        target["nodes"] = list(evidence.nodes)
    return target
