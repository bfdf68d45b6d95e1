"""A lens on each compiled function: its counts, its graph, its code, and another run."""

import asyncio
from collections.abc import Iterator, Sequence

from lsprotocol import types

from irlsp.findings.model import Evidence, Function
from irlsp.grouping import grouped
from irlsp.server.commands import RUN_AGAIN, graph_target, show_assembly, show_graph
from irlsp.server.core import Server
from irlsp.server.markup import one_line
from irlsp.view.assembly.availability import with_code


def register(server: Server) -> None:
    server.feature(types.TEXT_DOCUMENT_CODE_LENS)(code_lenses)


async def code_lenses(server: Server, params: types.CodeLensParams) -> list[types.CodeLens]:
    file = server.positions.file(params.text_document.uri)
    functions = await asyncio.to_thread(server.results.functions_in, file) if file else []
    functions = [each for each in functions if each.place.span]
    return [
        types.CodeLens(range_, command)
        for on_line in grouped(functions, lambda function: function.place.line)
        if (range_ := server.positions.range(on_line[0].place))
        for command in _commands(on_line, can_run=server.client_offers("irlspRun"))
    ]


def _commands(on_line: Sequence[Function], can_run: bool) -> Iterator[types.Command]:
    """Lambdas may share a line, and then each is named."""
    for function in on_line:
        name = f"{function.short_name}: " if on_line[1:] else ""
        if function.chosen:
            yield show_graph(name + function.summary, graph_target(_worst(function)))
        else:
            yield types.Command(title=one_line(name + function.summary), command="")
    if not on_line[1:] and on_line[0].chosen:
        yield show_graph("Show graph", graph_target(_worst(on_line[0])))
    for function in on_line:
        for compiled in with_code(function)[:1]:
            yield show_assembly(
                "Show assembly" + (f" of {function.short_name}" if on_line[1:] else ""), compiled
            )
    if can_run:
        yield types.Command(title="Run again", command=RUN_AGAIN)


def _worst(function: Function) -> Evidence:
    """The nodes of its worst finding, or else its newest graph as a whole."""
    own = (
        evidence
        for finding in function.findings
        if not finding.place.stale
        for evidence in finding.evidence
        if evidence.compiled in function.chosen
    )
    return next(own, Evidence(function.chosen[0], ()))
