"""Where we need pygls's message handling to differ."""

from typing import Any

from cattrs import Converter
from lsprotocol import converters
from pygls.exceptions import JsonRpcException
from pygls.protocol import JsonRPCNotification, JsonRPCRequestMessage, LanguageServerProtocol
from pygls.protocol.json_rpc import RPCMessage


def plain_converter() -> Converter:
    """Leaves the parameters of our own requests as JSON: pygls would make named tuples of them."""
    converter = converters.get_converter()
    for message in (JsonRPCRequestMessage, JsonRPCNotification):
        converter.register_structure_hook(message, lambda data, made: made(**{"params": {}, **data}))
    return converter


class Protocol(LanguageServerProtocol):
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
