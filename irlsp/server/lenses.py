"""A lens on each compiled function: its counts, its graph, its code, and another run."""

import asyncio
from collections.abc import Iterator, Sequence
from itertools import accumulate

from lsprotocol import types

from irlsp.findings.model import SEVERITIES, Evidence, Function
from irlsp.grouping import grouped
from irlsp.server.commands import RUN_AGAIN, graph_target, is_in_code_only, show_assembly, show_graph
from irlsp.server.core import Server
from irlsp.server.markup import one_line
from irlsp.view.assembly.availability import with_code

_SHARED_WIDTH = 60
"""In characters. An editor neither wraps a line of lenses nor scrolls to its end."""
_SEPARATOR = len(" | ")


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
        for command in line_of_lenses(on_line, can_run=server.client_offers("irlspRun"))
    ]


def line_of_lenses(on_line: Sequence[Function], can_run: bool) -> Iterator[types.Command]:
    """Lambdas, or the methods of a record, may share a line. Then each is named, as far as there is room."""
    if on_line[1:]:
        yield from _shared(on_line)
    else:
        function = on_line[0]
        yield _summary(function, function.summary)
        if function.chosen:
            yield show_graph("Show graph", graph_target(_worst(function)[0]))
        yield from (show_assembly("Show assembly", each) for each in with_code(function)[:1])
    if can_run:
        yield types.Command(title="Run again", command=RUN_AGAIN)


def _shared(on_line: Sequence[Function]) -> Iterator[types.Command]:
    ranked = sorted(on_line, key=_need_of_attention, reverse=True)
    # Their class is named on that very line, or around it.
    titles = [f"{each.short_name.rpartition('.')[2] or each.short_name}: {each.summary}" for each in ranked]
    fitting = sum(end <= _SHARED_WIDTH for end in accumulate(len(title) + _SEPARATOR for title in titles))
    count = max(fitting, 1)
    yield from map(_summary, ranked[:count], titles)
    if rest := ranked[count:]:
        are_clean = all(each.summary == "clean" for each in rest)
        yield types.Command(title=f"{len(rest)} more{', clean' if are_clean else ''}", command="")
    for compiled in with_code(ranked[0])[:1]:
        yield show_assembly(f"Show assembly of {titles[0].partition(': ')[0]}", compiled)


def _need_of_attention(function: Function) -> tuple[int, float, bool]:
    worst = min((SEVERITIES.index(each.severity) for each in function.findings), default=len(SEVERITIES))
    return -worst, function.bytes_share or function.time_share or 0, function.summary != "clean"


def _summary(function: Function, title: str) -> types.Command:
    if not function.chosen:
        return types.Command(title=one_line(title), command="")
    evidence, in_code_only = _worst(function)
    return (
        show_assembly(title, evidence.compiled) if in_code_only else show_graph(title, graph_target(evidence))
    )


def _worst(function: Function) -> tuple[Evidence, bool]:
    """The nodes of its worst finding, or else its newest graph; and whether only its code shows that."""
    own = (
        (evidence, is_in_code_only(finding, evidence))
        for finding in function.findings
        if not finding.place.stale
        for evidence in finding.evidence
        if evidence.compiled in function.chosen
    )
    return next(own, (Evidence(function.chosen[0], ()), False))
