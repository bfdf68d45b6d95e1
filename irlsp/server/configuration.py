"""Settings from `irlsp.toml`, `initializationOptions` and the `irlsp` section, without a restart."""

import asyncio
from contextlib import suppress

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from irlsp.server.core import Server

SECTION = "irlsp"
PATIENCE_SECONDS = 3


def register(server: Server) -> None:
    server.on_start.append(lambda: _start(server))
    server.feature(types.WORKSPACE_DID_CHANGE_CONFIGURATION)(changed)


async def _start(server: Server) -> None:
    if server.client_supports("workspace.did_change_configuration.dynamic_registration"):
        changes = types.Registration(SECTION, types.WORKSPACE_DID_CHANGE_CONFIGURATION, {"section": SECTION})
        server.client_register_capability(types.RegistrationParams([changes]))
    # The first scan waits for the answer, so that it looks in the right folders, but not for ever.
    await asyncio.wait([server.spawn(_ask(server))], timeout=PATIENCE_SECONDS)


async def changed(server: Server, params: types.DidChangeConfigurationParams) -> None:
    if isinstance(params.settings, dict) and SECTION in params.settings:
        server.configure(params.settings[SECTION])
    else:
        await _ask(server)


async def _ask(server: Server) -> None:
    if server.client_supports("workspace.configuration"):
        item = types.ConfigurationItem(server.positions.uri(server.root), SECTION)
        with suppress(JsonRpcException):
            for section in await server.workspace_configuration_async(types.ConfigurationParams([item])):
                server.configure(section)
