"""Where we need pygls's message handling to differ."""

from collections.abc import Generator
from functools import cache
from typing import Any

from cattrs import Converter
from lsprotocol import converters, types
from pygls.exceptions import JsonRpcException
from pygls.protocol import JsonRPCNotification, JsonRPCRequestMessage, LanguageServerProtocol, lsp_method
from pygls.protocol.json_rpc import RPCMessage


@cache
def plain_converter() -> Converter:
    """Leaves the parameters of our own requests as JSON: pygls would make named tuples of them."""
    converter = converters.get_converter()
    for message in (JsonRPCRequestMessage, JsonRPCNotification):
        converter.register_structure_hook(message, lambda data, made: made(**{"params": {}, **data}))
    return converter


class Protocol(LanguageServerProtocol):
    @lsp_method(types.INITIALIZE)
    def lsp_initialize(self, params: types.InitializeParams) -> Generator[Any, Any, types.InitializeResult]:
        """pygls always offers several folders, and an editor would then start no server for its second."""
        result = yield from super().lsp_initialize(params)
        if workspace := result.capabilities.workspace:
            workspace.workspace_folders = types.WorkspaceFoldersServerCapabilities(supported=False)
        return result

    def notify_plainly(self, method: str, params: object) -> None:
        """For parameters that are JSON already."""
        self._send_data({"jsonrpc": self.VERSION, "method": method, "params": params})

    def structure_message(self, data: dict[str, Any]) -> Any:
        """Answers a malformed request, which pygls would leave waiting."""
        try:
            return super().structure_message(data)
        except JsonRpcException as error:
            if "id" in data and "method" in data:
                self._send_response(data["id"], error=error.to_response_error())
            raise

    def handle_message(self, message: RPCMessage) -> None:
        """Drops finished futures: pygls keeps one for each notification, and so for each keystroke."""
        super().handle_message(message)
        for key in [key for key, future in self._request_futures.items() if future.done()]:
            del self._request_futures[key]
