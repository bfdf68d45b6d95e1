"""Follows the text of open files."""

from lsprotocol import types

from irlsp.server.core import Server


def register(server: Server) -> None:
    server.feature(types.TEXT_DOCUMENT_DID_OPEN)(opened)
    server.feature(types.TEXT_DOCUMENT_DID_CHANGE)(edited)
    server.feature(types.TEXT_DOCUMENT_DID_SAVE)(saved)
    server.feature(types.TEXT_DOCUMENT_DID_CLOSE)(closed)


def opened(server: Server, params: types.DidOpenTextDocumentParams) -> None:
    server.positions.note_opened(params.text_document.uri)
    edited(server, params)
    for listener in server.on_open:
        listener()


def edited(
    server: Server, params: types.DidOpenTextDocumentParams | types.DidChangeTextDocumentParams
) -> None:
    uri = params.text_document.uri
    if file := server.positions.file(uri):
        server.analyser.edit(file, server.workspace.get_text_document(uri).source)


def saved(server: Server, params: types.DidSaveTextDocumentParams) -> None:
    """The index hears of a save too, but not on a network folder or past the limit on watches."""
    if file := server.positions.file(params.text_document.uri):
        server.analyser.reread([file])


def closed(server: Server, params: types.DidCloseTextDocumentParams) -> None:
    if file := server.positions.file(params.text_document.uri):
        server.analyser.close(file)
    for listener in server.on_open:
        listener()
