"""Explains places in the examples, in this process."""

import asyncio
import gc
from functools import cache
from pathlib import Path

from irlsp.cli import workspace
from irlsp.compilers import open_dump
from irlsp.ir.frames import Span
from irlsp.view.explain.explainer import Explainer
from irlsp.view.explain.expression import Spot
from tests.paths import DATA, EXAMPLES
from tests.server.workspaces import CASES

JAVA = EXAMPLES / "java"
GRAAL = (JAVA / "graal_dumps",)
C2 = (DATA / "java" / "c2-26",)
C2_PHASES = (DATA / "java" / "c2-26-phases",)
LOG = (DATA / "java" / "log-25",)


@cache
def loaded(paths, root):
    try:
        return workspace.load(paths, root)
    finally:
        gc.enable()  # a command turns it off


def explain(paths, line, column=None, *, file=CASES, root=JAVA):
    found = loaded(paths, root)
    spot = Spot(found.root / file, line, column and Span(line, column, line, column))
    return asyncio.run(Explainer(found.results, found.entries, found.classes).explain(spot))


def steps(timeline, change):
    return [step for step in timeline.steps if step.change == change]


def told(timeline):
    return "\n".join(f"{step.phase}: {step.change}: {step.text}" for step in timeline.steps)


def graph(timeline, phase):
    return open_dump(Path(timeline.dump)).graph(phase)


def classes(timeline, step):
    """Of the step's nodes, from the whole graph in which they are said to be."""
    nodes = graph(timeline, step.before if step.change == "removed" else step.graph).nodes
    return [nodes[node].class_name for node in step.nodes]
