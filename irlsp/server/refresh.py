"""Tells the editor to ask for lenses and inlay hints again. After an edit it does so by itself."""

from lsprotocol import types

from irlsp.server.analyser import Outdated
from irlsp.server.core import Server

_REQUESTS = {"code_lens": types.WORKSPACE_CODE_LENS_REFRESH, "inlay_hint": types.WORKSPACE_INLAY_HINT_REFRESH}


def register(server: Server) -> None:
    had_any = False

    async def refresh(outdated: Outdated) -> None:
        nonlocal had_any
        has_any = bool(server.results.newest.rows)
        if (outdated.everything and (has_any or had_any)) or any(map(server.results.knows, outdated.saved)):
            for capability, request in _REQUESTS.items():
                if server.client_supports(f"workspace.{capability}.refresh_support"):
                    server.protocol.send_request(request)
        had_any = has_any

    server.on_outdated.append(refresh)
