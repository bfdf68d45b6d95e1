"""A lens on each compiled function: its counts, its graph, and another run."""

from collections.abc import Iterator, Sequence

from lsprotocol import types

from irlsp.findings.grouping import grouped
from irlsp.findings.model import Evidence, Function
from irlsp.findings.wording import short_name
from irlsp.server.commands import RUN_AGAIN, graph_target, show_graph
from irlsp.server.core import Server


def register(server: Server) -> None:
    server.feature(types.TEXT_DOCUMENT_CODE_LENS)(code_lenses)


async def code_lenses(server: Server, params: types.CodeLensParams) -> list[types.CodeLens]:
    file = await server.settled(params.text_document.uri)
    functions = server.snapshot.functions.get(file, ()) if file else ()
    return [
        types.CodeLens(range_, command)
        for on_line in grouped(functions, lambda function: function.place.line)
        if (range_ := server.positions.range(on_line[0].place))
        for command in _commands(on_line, can_run=server.client_offers("irlspRun"))
    ]


def _commands(on_line: Sequence[Function], can_run: bool) -> Iterator[types.Command]:
    """Lambdas may share a line, and then each is named."""
    for function in on_line:
        name = f"{short_name(function.speaking[0].compilation)}: " if on_line[1:] else ""
        yield show_graph(name + function.summary, graph_target(_worst(function)))
    if not on_line[1:]:
        yield show_graph("Show graph", graph_target(_worst(on_line[0])))
    if can_run:
        yield types.Command(title="Run again", command=RUN_AGAIN)


def _worst(function: Function) -> Evidence:
    """The nodes of its worst finding, or else its newest graph as a whole."""
    own = (
        evidence
        for finding in function.findings
        if not finding.place.stale
        for evidence in finding.evidence
        if evidence.compiled in function.speaking
    )
    return next(own, Evidence(function.speaking[0], ()))
