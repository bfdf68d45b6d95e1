"""Hover text, as Markdown or plain. Whatever comes from a dump or a source passes through here."""

import json
import re
from collections.abc import Callable, Mapping
from pathlib import Path
from urllib.parse import quote

from lsprotocol import types

from irlsp.sources.place import Place

MAX_TEXT = 1000
MAX_CODE = 80

_BLANKS = re.compile(r"[\s\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]+")
# Some editors show backslashes, so only what could start markup or a bare link gets one.
_ACTIVE = re.compile(
    r"""(?<!`) `(?P<code>[^`]+)` (?!`) | (?P<harmless> \[\](?=[ ,]|$) ) | ^(?P<number>\d+)[.)] | ^[-+#>=]
    | [\\`*\[\]<&|] | (?<=\S)@ | (?<![^\W_])_ | _(?![^\W_]) | (?<![ ])~ | \$(?=\(|.*\$)
    | :(?=//) | (?<=www)\.""",
    re.VERBOSE | re.IGNORECASE,
)


def one_line(text: str, limit: int = MAX_TEXT) -> str:
    line = _BLANKS.sub(" ", text).strip()
    return line if len(line) <= limit else line[: limit - 1] + "…"


def unlinked(message: str) -> str:
    """For a notification, where VS Code makes a button of `[text](command:...)`."""
    return one_line(message).replace("](", "] (")


class Plain:
    kind = types.MarkupKind.PlainText
    rule = "\n\n"

    def __init__(self, uri_of: Callable[[Path], str]) -> None:
        self._uri_of = uri_of

    def text(self, text: str) -> str:
        return one_line(text)

    def strong(self, text: str) -> str:
        return self.text(text)

    def code(self, text: str) -> str:
        return one_line(text, MAX_CODE)

    def link(self, text: str, uri: str) -> str:
        return self.text(text)

    def place(self, place: Place, words: str = "") -> str:
        name = place.name.rpartition("/")[2]
        words = words or (f"{name}:{place.line}" if place.line else name)
        if place.file and place.span:
            return self.link(words, f"{self._uri_of(place.file)}#L{place.span.line}")
        return self.text(words)

    def command(self, text: str, name: str, argument: Mapping[str, object]) -> str:
        return self.link(text, f"command:{name}?{quote(json.dumps([argument]), safe='')}")


class Markdown(Plain):
    kind = types.MarkupKind.Markdown
    rule = "\n\n---\n\n"

    def text(self, text: str) -> str:
        """Findings quote code in backticks, which stay. All other markup is escaped."""
        return _ACTIVE.sub(self._escaped, one_line(text))

    def strong(self, text: str) -> str:
        return f"**{self.text(text)}**"

    def code(self, text: str) -> str:
        # Without backticks of its own the text can't end the span, whatever stands around it.
        return "`" + (one_line(text, MAX_CODE).replace("`", "'") or " ") + "`"

    def link(self, text: str, uri: str) -> str:
        return f"[{self.text(text)}]({quote(uri, safe='%/:?#,')})"

    def _escaped(self, match: re.Match[str]) -> str:
        if match["code"]:
            return self.code(match["code"])
        return match["harmless"] or f"{match['number'] or ''}\\{match[0][-1]}"
