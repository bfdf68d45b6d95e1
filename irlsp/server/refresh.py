"""Tells the editor to ask for lenses and inlay hints again when they have changed."""

from collections.abc import Callable

from lsprotocol import types

from irlsp.server.core import Server


def register(server: Server) -> None:
    _follow(server, "code_lens", types.WORKSPACE_CODE_LENS_REFRESH, lambda: server.snapshot.functions)
    _follow(server, "inlay_hint", types.WORKSPACE_INLAY_HINT_REFRESH, lambda: server.snapshot.hints)


def _follow(server: Server, capability: str, request: str, shown: Callable[[], object]) -> None:
    before: object = {}

    async def refresh() -> None:
        nonlocal before
        if shown() != before and server.client_supports(f"workspace.{capability}.refresh_support"):
            server.protocol.send_request(request)
        before = shown()

    server.on_snapshot.append(refresh)
