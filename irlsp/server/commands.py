"""The commands that lenses, hover links and code actions run."""

from irlsp.findings.model import Evidence

SHOW_GRAPH = "irlsp.showGraph"
RUN_AGAIN = "irlsp.runAgain"


def graph_target(evidence: Evidence) -> dict[str, object]:
    compilation = evidence.compiled.compilation
    target: dict[str, object] = {"dump": evidence.compiled.dump, "unit": compilation.unit}
    if compilation.phase is not None:
        target["phase"] = compilation.phase
    if evidence.nodes:
        target["nodes"] = list(evidence.nodes)
    return target
