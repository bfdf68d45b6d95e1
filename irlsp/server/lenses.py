"""A lens on each compiled function: its counts, its graph, and another run."""

from collections.abc import Iterator

from lsprotocol import types

from irlsp.findings.model import Evidence, Function
from irlsp.server.commands import RUN_AGAIN, SHOW_GRAPH, graph_target
from irlsp.server.core import Server
from irlsp.server.markup import one_line


def register(server: Server) -> None:
    server.feature(types.TEXT_DOCUMENT_CODE_LENS)(code_lenses)


async def code_lenses(server: Server, params: types.CodeLensParams) -> list[types.CodeLens]:
    file = await server.settled(params.text_document.uri)
    functions = server.snapshot.functions.get(file, ()) if file else ()
    return [
        types.CodeLens(range_, command)
        for function in functions
        if (range_ := server.positions.range(function.place))
        for command in _commands(function, can_run=server.client_offers("irlspRun"))
    ]


def _commands(function: Function, can_run: bool) -> Iterator[types.Command]:
    target = [graph_target(_worst(function))]
    yield types.Command(title=one_line(function.summary), command=SHOW_GRAPH, arguments=target)
    yield types.Command(title="Show graph", command=SHOW_GRAPH, arguments=target)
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
