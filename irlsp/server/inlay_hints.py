"""Good news after an expression: work that the compiler removed."""

import asyncio

from lsprotocol import types

from irlsp.server.core import Server
from irlsp.server.markup import one_line


def register(server: Server) -> None:
    server.feature(types.TEXT_DOCUMENT_INLAY_HINT)(inlay_hints)


async def inlay_hints(server: Server, params: types.InlayHintParams) -> list[types.InlayHint]:
    file = server.positions.file(params.text_document.uri)
    hints = await asyncio.to_thread(server.results.hints_in, file) if file else ()
    return [
        types.InlayHint(range_.end, one_line(hint.label), tooltip=one_line(hint.tooltip), padding_left=True)
        for hint in hints
        if (span := hint.place.span)
        and params.range.start.line < span.end_line <= params.range.end.line + 1
        and (range_ := server.positions.range(hint.place))
        and params.range.start <= range_.end <= params.range.end
    ]
